"""The teacher's notebooks, prepared as nbgrader's `generate_assignment` would."""

import functools
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from beadbox.core.course import Course
from beadbox.core.errors import LessonError
from beadbox.core.nbgrader_config import get_setting
from beadbox.execution.protocol import BackendConfig
from beadbox.grading.nbgrader.autotests import instantiate_tests
from beadbox.notebook.attachments import Attachments, read_attachments
from beadbox.notebook.cells import TEXT_STUB, Cell, Notebook, get_nbgrader_metadata, get_source
from beadbox.notebook.regions import CODE_STUB, replace_regions
from beadbox.notebook.statements import Statement, parse_code

CELL_FLAGS = ("grade", "solution", "locked", "task")
# The setting of each region's delimiters, by the words that follow BEGIN and END by default.
DELIMITER_SETTINGS = frozendict(
    {
        "SOLUTION": "ClearSolutions.{}_solution_delimeter",
        "HIDDEN TESTS": "ClearHiddenTests.{}_test_delimeter",
        "MARK SCHEME": "ClearMarkScheme.{}_mark_scheme_delimeter",
    }
)


@dataclass(frozen=True, eq=False)
class MasterCell:
    cell: Cell  # without its solution, but with its hidden tests and its mark scheme
    solved_source: str
    released_source: str
    rubric: list[str]
    has_hidden_tests: bool
    is_shared: bool  # from the header or the footer

    def has_flag(self, flag: str) -> bool:
        return bool(get_nbgrader_metadata(self.cell).get(flag))

    @property
    def name(self) -> str:
        return get_nbgrader_metadata(self.cell).get("grade_id", "")

    @property
    def ids(self) -> set[str]:
        return {self.name, self.cell.get("id", "")} - {""}

    @property
    def is_code(self) -> bool:
        return self.cell["cell_type"] == "code"

    @property
    def is_answer(self) -> bool:
        return self.has_flag("solution")

    @property
    def is_graded(self) -> bool:
        return self.has_flag("grade") or self.has_flag("task")

    @property
    def is_test(self) -> bool:
        return self.is_code and self.has_flag("grade") and not self.is_answer

    @property
    def points(self) -> float:
        return get_nbgrader_metadata(self.cell).get("points", 0)

    @functools.cached_property
    def attachments(self) -> Attachments:
        return read_attachments(self.cell.get("attachments"))

    @functools.cached_property
    def statements(self) -> tuple[Statement, ...]:
        return parse_python(self.solved_source) if self.is_code else ()

    @functools.cached_property
    def solution_statements(self) -> tuple[Statement, ...]:
        """The statements that the student has to write or complete."""
        released = parse_python(self.released_source) if self.is_code and self.is_answer else self.statements
        return tuple(statement for statement in self.statements if statement not in released)

    @functools.cached_property
    def given_statements(self) -> tuple[Statement, ...]:
        return tuple(statement for statement in self.statements if statement not in self.solution_statements)


@dataclass(frozen=True)
class MasterNotebook:
    metadata: dict[str, Any]
    cells: list[MasterCell]


@dataclass(frozen=True)
class AssignmentSpec:
    """All that grading an assignment depends on, as data that can be sent to another computer."""

    masters: dict[str, MasterNotebook]
    side_files: dict[str, bytes]  # the teacher's; never a notebook
    student_file_names: list[str]  # the side files of which the student's version counts
    cell_timeout: float
    ignored_stderr: str  # a pattern for what a test may write
    backend_config: BackendConfig


def parse_python(source: str) -> tuple[Statement, ...]:
    """Return the statements of a cell without its magics and `!` lines, which need a slow import of IPython."""
    return parse_code(re.sub(r"(?m)^[%!].*", "", source)).statements


def read_master(course: Course, path: Path, side_files: dict[str, bytes]) -> MasterNotebook:
    config = course.nbgrader_config
    try:
        notebook = _read_notebook(path)
        _check_kernel(path, notebook["metadata"])
        header, footer = _read_shared_cells(course, "header"), _read_shared_cells(course, "footer")
        body_indexes = range(len(header), len(header) + len(notebook["cells"]))
        notebook = instantiate_tests(course, notebook | {"cells": header + notebook["cells"] + footer}, side_files)
        cells = [_prepare_cell(cell, config, index not in body_indexes) for index, cell in enumerate(notebook["cells"])]
    except (ValueError, KeyError, TypeError, OSError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise LessonError(f"{path} cannot be used: {cause}.") from error
    names = [cell.name for cell in cells if cell.name]
    if duplicates := [name for name in names if names.count(name) > 1]:
        raise LessonError(f"{path} has two cells with the id {duplicates[0]}.")
    return MasterNotebook(notebook["metadata"], cells)


def _read_notebook(path: Path) -> Notebook:
    notebook = json.loads(path.read_bytes())
    return notebook | {"cells": [_upgrade_cell(cell) for cell in notebook["cells"]]}


def _read_shared_cells(course: Course, key: str) -> list[Cell]:
    file = course.nbgrader_config.get(f"IncludeHeaderFooter.{key}")
    return _read_notebook(course.root / file)["cells"] if file else []


def _upgrade_cell(cell: Cell) -> Cell:
    """Return `cell` with nbgrader metadata of schema 3, and no outputs."""
    old, metadata = get_nbgrader_metadata(cell), {k: v for k, v in cell["metadata"].items() if k != "nbgrader"}
    if old.get("schema_version", 0) > 3:
        raise ValueError("it was made by a newer nbgrader")
    if any(old.get(flag) for flag in CELL_FLAGS):
        if not old["grade_id"]:
            raise ValueError("a cell has an empty id")
        new = {flag: bool(old.get(flag)) for flag in CELL_FLAGS} | {"schema_version": 3, "grade_id": old["grade_id"]}
        points = {"points": max(float(old.get("points") or 0), 0)} if new["grade"] or new["task"] else {}
        metadata["nbgrader"] = new | points
    cleared: Cell = {"outputs": [], "execution_count": None} if cell["cell_type"] == "code" else {}
    return cell | cleared | {"metadata": metadata, "source": get_source(cell)}


def _check_kernel(path: Path, metadata: dict[str, Any]) -> None:
    kernel = metadata.get("kernelspec", {})
    name = kernel.get("name", "")
    language = kernel.get("language") or metadata.get("language_info", {}).get("name") or name or "python"
    if not language.lower().startswith("python") or name.startswith(("python2", "sage")):
        raise LessonError(f"{path} is for the kernel {name or language}, and beadbox runs only Python 3. Use nbgrader.")


def _prepare_cell(cell: Cell, config: dict[str, Any], is_shared: bool) -> MasterCell:
    def remove_region(source: str, region: str, stub: str | None = None) -> tuple[str, list[str]]:
        begin, end = (
            config.get(DELIMITER_SETTINGS[region].format(e), f"{e.upper()} {region}") for e in ("begin", "end")
        )
        return replace_regions(source, begin, end, stub)

    solved, stub = get_source(cell), config.get("ClearSolutions.text_stub", TEXT_STUB)
    if cell["cell_type"] == "code":
        stubs = get_setting(config, "ClearSolutions.code_stub", {})
        stub = stubs if isinstance(stubs, str) else stubs.get("python", CODE_STUB)
    unsolved, _ = remove_region(solved, "SOLUTION", stub)
    if get_nbgrader_metadata(cell).get("solution") and unsolved == solved:
        unsolved = stub
    visible, _ = remove_region(unsolved, "HIDDEN TESTS")
    released, scheme = remove_region(visible, "MARK SCHEME")
    scheme = scheme or remove_region(solved, "MARK SCHEME")[1]  # it may be inside the solution
    rubric = [item for line in scheme if (item := line.strip().lstrip("#-* "))]
    return MasterCell(cell | {"source": unsolved}, solved, released, rubric, visible != unsolved, is_shared)
