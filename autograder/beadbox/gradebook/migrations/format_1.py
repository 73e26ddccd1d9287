"""Whether a result of format 1 was already stale, inferred from the files that grading left. Uncertain means stale."""

import json
import re
import sqlite3
from collections.abc import Mapping

from beadbox.core.course import Course
from beadbox.core.files import compute_digest, list_files, read_files
from beadbox.core.results import Result, TaskResult
from beadbox.gradebook.lesson_key import list_lesson_inputs
from beadbox.gradebook.nbgrader_state import parse_raw_cells
from beadbox.notebook.cells import PACKED_CELL_START, TEXT_STUB, Cell, get_nbgrader_metadata
from beadbox.notebook.statements import parse_code
from beadkit.resources import MANIFEST

TEST_CELLS = """SELECT notebook.name, source_cell.name, source FROM source_cell
    JOIN notebook ON notebook.id = notebook_id JOIN assignment ON assignment.id = assignment_id
    WHERE assignment.name = ? AND locked AND cell_type = 'code'"""
# What the grader's repairs drop from a function or change in it, and what they change in a value.
CODE_NOISE = re.compile(r"(?m)^ +raise NotImplementedError\(\)\s*\n|[ \r]+$|[\"'“”„‘’\u200b\ufeff]")
VALUE_NOISE = re.compile(rf"#.*|{TEXT_STUB}|[\s():=]")
# After these repairs the autograded notebook no longer holds each submitted statement.
MOVED_CODE_NOTE = re.compile("a text cell|outside its own cell|was not handed in|edited cells? of the teacher")


def is_lesson_edited(course: Course, connection: sqlite3.Connection, lesson: str) -> bool:
    """Return whether `lesson` differs from its last build or, for a plain assignment, from its stored test cells."""
    source = course.get_source_directory(lesson)
    if lesson not in course.list_authored_lessons():
        cells = [(path.stem, cell) for path in source.glob("*.ipynb") for cell in parse_raw_cells(path.read_bytes())]
        tests = {(stem, get_nbgrader_metadata(cell).get("grade_id")): cell["source"] for stem, cell in cells}
        rows = connection.execute(TEST_CELLS, [lesson])
        pairs = [(tests.get((stem, name), stored), stored) for stem, name, stored in rows]
        return any(current != stored and "AUTOTEST" not in current for current, stored in pairs)
    if not (source / MANIFEST).is_file():
        return False
    paths = [path for path in list_lesson_inputs(course, lesson) if path.name != "guide.md"]
    built_data = {path.name for path in source.glob("data/*")}
    paths = [path for path in paths if path.parent.name != "datasets" or path.name in built_data]
    paths += list_files(course.get_authored_directory("common")).values()
    files = {path.relative_to(course.root).as_posix(): path.read_bytes() for path in paths}
    build_key = compute_digest(files, compute_digest(read_files(source / "beadkit")), "0.1.0")
    return build_key != json.loads((source / MANIFEST).read_bytes())["recipe"]


def has_graded_answers(result: Result, submitted: Mapping[str, bytes | None], autograded: Mapping[str, bytes]) -> bool:
    """Return whether, for each graded notebook, a `submitted` file holds its answers and no other definition."""
    candidates = [parse_raw_cells(content or b"") for content in submitted.values()]
    if any(MOVED_CODE_NOTE.search(note) for note in result.notes):
        autograded = {}
    for notebook in {task.notebook for task in result.tasks}:
        graded = "\n".join(cell["source"] for cell in parse_raw_cells(autograded.get(f"{notebook}.ipynb", b"")))
        # A misspelt name or a bare value was rewritten, and a note says so.
        tasks = [task for task in result.tasks if task.notebook == notebook]
        tasks = [task for task in tasks if not any(f"as `{task.name}" in note for note in result.notes)]
        matches = (cells for cells in candidates if _contains_answers(cells, tasks))
        if not any(not graded or _is_graded(cells, graded) for cells in matches):
            return False
    return True


def _contains_answers(cells: list[Cell], tasks: list[TaskResult]) -> bool:
    text = _normalize_value("\n".join(cell["source"] for cell in cells))
    return all(_normalize_value(line) in text for task in tasks for line in task.answer.splitlines())


def _is_graded(cells: list[Cell], graded: str) -> bool:
    graded_code, graded_values = _normalize_code(graded), _normalize_value(graded)
    for cell in cells:
        if cell["cell_type"] != "code":
            parts = cell["source"].splitlines() if get_nbgrader_metadata(cell).get("solution") else []
        elif get_nbgrader_metadata(cell).get("locked") or PACKED_CELL_START in cell["source"]:
            parts = []
        else:
            statements = parse_code(cell["source"]).statements
            parts = [s.text for s in statements if s.bound_names and not s.is_stub and "get_ipython" not in s.text]
        for part in parts:
            is_function = part.startswith("def ")
            if not (_normalize_code(part) in graded_code if is_function else _normalize_value(part) in graded_values):
                return False
    return True


def _normalize_code(text: str) -> str:
    return CODE_NOISE.sub("", text.translate(str.maketrans("\xa0\u202f−–", "  --")).expandtabs(4))


def _normalize_value(text: str) -> str:
    return VALUE_NOISE.sub("", _normalize_code(text))
