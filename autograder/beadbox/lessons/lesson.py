"""One lesson: its master notebook joined to its declarations."""

import ast
import contextlib
import functools
import json
import textwrap
import traceback
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from beadbox.core.course import Course
from beadbox.core.errors import BeadboxError, LessonError
from beadbox.declare import Checks, Mistake, Question, Task, WrittenQuestion
from beadbox.lessons.editions import Edition, list_edition_files
from beadbox.notebook.cells import (
    SOLUTION_REGION,
    WRITING_INSTRUCTION,
    Cell,
    Notebook,
    clear_solution,
    create_release_cell,
    get_source,
)
from beadbox.notebook.statements import Statement, parse_code
from beadkit.calling import quiet
from beadkit.resources import LessonContext, run_file


@contextlib.contextmanager
def add_error_context(location: str) -> Iterator[None]:
    """Turn an error in an author's code into a one-line LessonError that starts with `location`."""
    try:
        yield
    except BeadboxError as error:
        raise LessonError(f"{location}: {error}") from error
    except Exception as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if "notebooks" in Path(f.filename).parts]
        line = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
        raise LessonError(f"{location}: {type(error).__name__}: {error}{line}") from error


def read_checks(course: Course, name: str) -> Checks:
    with add_error_context(f"notebooks/{name}/checks.py"):
        checks = run_file(course.get_authored_directory(name) / "checks.py", course.root / "notebooks").get("lesson")
        if not isinstance(checks, Checks):
            raise LessonError("it must set `lesson = Checks()`")
    for dataset_name, dataset in checks.datasets.items():
        dataset.path = course.root / "datasets" / f"{dataset_name}.csv"
    return checks


def _parse_cells(cells: Iterable[Cell]) -> list[Statement]:
    sources = [get_source(cell) for cell in cells if cell["cell_type"] == "code"]
    return [statement for source in sources for statement in parse_code(source).statements]


@dataclass
class Lesson:
    course: Course
    name: str
    checks: Checks
    master: Notebook
    directory: Path  # holds the files beside the notebook
    _solution_namespace: dict[str, Any] | None = field(default=None, init=False, repr=False)

    @classmethod
    def load_built(cls, course: Course, name: str) -> Self:
        path = course.get_source_directory(name) / f"{name}.ipynb"
        with add_error_context(course.format_path(path)):
            master = json.loads(path.read_bytes())
        return cls(course, name, read_checks(course, name), master, path.parent)

    @property
    def context(self) -> LessonContext:
        return LessonContext(self.directory)

    @functools.cached_property
    def answer_cells(self) -> dict[str, Cell]:
        return Edition.from_notebook(self.master).answer_cells

    @functools.cached_property
    def items(self) -> dict[str, Task | Question | WrittenQuestion]:
        """Everything that earns points, in the notebook's order."""
        return {name: self.checks.items[name] for name in self.answer_cells}

    @functools.cached_property
    def tasks(self) -> dict[str, Task]:
        return {name: item for name, item in self.items.items() if isinstance(item, Task)}

    @functools.cached_property
    def code_answer_names(self) -> list[str]:
        return [name for name, item in self.items.items() if not isinstance(item, WrittenQuestion)]

    @functools.cached_property
    def release(self) -> Notebook:
        return self.master | {"cells": [create_release_cell(cell) for cell in self.master["cells"]]}

    @property
    def unsolved_master(self) -> Notebook:
        """The master with its hidden tests and without its solutions, as the gradebook registers it."""
        return self.master | {"cells": [clear_solution(cell) for cell in self.master["cells"]]}

    @functools.cached_property
    def edition(self) -> Edition:
        """The edition of the current build."""
        return Edition.from_notebook(self.release)

    @functools.cached_property
    def editions(self) -> list[Edition]:
        """Every edition that students may hold, oldest first."""
        archived = []
        for path in list_edition_files(self.course, self.name):
            with add_error_context(str(path)):
                archived.append(Edition.from_notebook(json.loads(path.read_bytes())))
        return [
            *(edition for edition in archived if edition.release_digest != self.edition.release_digest),
            self.edition,
        ]

    @functools.cached_property
    def carried_sets(self) -> list[set[str]]:
        """For each lesson that carries solutions of this one, their names. Its `checks.py` is parsed, not run."""
        carried_sets = []
        for path in (self.course.root / "notebooks").glob("*/checks.py"):
            source, names = path.read_bytes(), set[str]()
            with contextlib.suppress(SyntaxError, ValueError):
                for node in ast.walk(ast.parse(source)) if self.name.encode() in source else ():
                    match node:
                        case ast.Call(ast.Attribute(attr="carry"), [ast.Constant(self.name), *arguments]):
                            names.update(map(ast.literal_eval, arguments))
            carried_sets.append(names)
        return list(filter(None, carried_sets))

    @functools.cached_property
    def given_statements(self) -> list[Statement]:
        """The code that students are given, without the stubs."""
        return [s for s in _parse_cells(self.release["cells"]) if s.bound_names.isdisjoint(self.items)]

    @functools.cached_property
    def given_sources(self) -> set[str]:
        return {statement.text for statement in self.given_statements}

    @functools.cached_property
    def stub_sources(self) -> set[str]:
        """The unwritten answers of every edition."""
        cells = [cell for edition in self.editions for cell in edition.answer_cells.values()]
        return {statement.text for statement in _parse_cells(cells) if statement.bound_names & self.items.keys()}

    @functools.cached_property
    def setup_statements(self) -> list[Statement]:
        """The given code that tasks may depend on."""
        return [statement for statement in self.given_statements if not statement.is_display_only]

    @functools.cached_property
    def references(self) -> dict[str, Statement]:
        """The statement that defines each reference answer."""
        cells = self.answer_cells.items()
        return {name: s for name, cell in cells for s in _parse_cells([cell]) if name in s.bound_names}

    @property
    def solution_statements(self) -> list[Statement]:
        return [*self.setup_statements, *self.references.values()]

    def run_solution(self) -> dict[str, Any]:
        """Return the variables of the solved notebook, which runs in this process on the first call."""
        if self._solution_namespace is None:
            namespace: dict[str, Any] = {"__name__": "__main__"}
            with add_error_context(f"notebooks/{self.name}/lesson.md"), self.context.make_current(), quiet():
                for statement in self.solution_statements:
                    exec(statement.text, namespace)
            vars(self.checks.solution).update(namespace)
            self._solution_namespace = namespace
        return self._solution_namespace

    def create_variant_namespace(self, name: str, body: str | Mistake) -> dict[str, Any]:
        """Return the solved notebook's variables, with `body` in the function `name`."""
        namespace = dict(self.run_solution())
        with self.context.make_current():
            exec(self.render_answer_cell(name, body), namespace)
        return namespace

    def get_prompt(self, name: str) -> str:
        """Return the text above the answer cell `name`, from its last heading on."""
        cells_above = self.master["cells"][: self.master["cells"].index(self.answer_cells[name])]
        text = next((get_source(cell) for cell in reversed(cells_above) if cell["cell_type"] == "markdown"), "")
        return text[text.rfind("\n#") + 1 :].removesuffix(WRITING_INSTRUCTION.format(name=name))

    def get_solution_body(self, name: str) -> str:
        """Return the part of the answer `name` that the student writes."""
        return textwrap.dedent(next(SOLUTION_REGION.finditer(get_source(self.answer_cells[name])))[2])

    def render_answer_cell(self, name: str, body: str | Mistake) -> str:
        """Return the source of the answer cell `name` with `body` instead of the solution."""
        lines = textwrap.dedent(body if isinstance(body, str) else self._get_mistake_body(name, body)).strip("\n")
        return SOLUTION_REGION.sub(lambda match: textwrap.indent(lines, match[1]), get_source(self.answer_cells[name]))

    def _get_mistake_body(self, name: str, mistake: Mistake) -> str:
        if mistake.body is not None:
            return mistake.body
        if not mistake.swap or mistake.swap[0] not in self.get_solution_body(name):
            raise LessonError(
                f"mistake {mistake.id}: it needs a `body`, or a `swap` whose first text is in the solution"
            )
        return self.get_solution_body(name).replace(*mistake.swap)
