"""Finding answers that would reach the handout as given code, because `checks.py` does not declare them."""

import ast
import contextlib
import json
import re
from pathlib import Path

from beadbox.authoring.master import CARRIED_CELL_ID, find_given_names, read_authored_cells
from beadbox.core.course import LESSON_FILE_NAME
from beadbox.core.errors import LessonError
from beadbox.lessons.lesson import Lesson, add_error_context
from beadbox.notebook.cells import Cell, get_nbgrader_metadata, get_source
from beadbox.notebook.statements import Statement, parse_code

REGION_MARKER = re.compile(r"(?m)^[ \t]*(?:#|=|<!--)[#= ]*(?:BEGIN|END) (?:SOLUTION|HIDDEN TESTS|MARK SCHEME).*")
HEADING = re.compile(r"(?m)^#+ +(.*)")
ANSWER_HEADING = re.compile(r"(?i)\W*(\d+\W+)?(task|question|exercise|zadatak|pitanje|задатак|питање)\s*(\d|[:.(]|$)")


def check_for_leaks(lesson: Lesson) -> None:
    """Raise unless the student's copy is free of marked regions and of undeclared answers."""
    with add_error_context(f"notebooks/{lesson.name}/{LESSON_FILE_NAME}"):
        markers = [text.strip() for cell in lesson.release["cells"] for text in REGION_MARKER.findall(get_source(cell))]
        if markers:
            raise LessonError(f"`{markers[0]}` hides nothing where it stands, so students would get that text")
        previous_cells = _read_previous_cells(lesson)
        given_names = find_given_names(source for _, source in read_authored_cells(lesson.course, lesson.name))
        given_names |= {*s.bound_names for cell in previous_cells for s in _get_given_statements(cell)}
        for name, reason in (_find_former_answers(lesson, previous_cells) | _find_answers_by_heading(lesson)).items():
            if name not in given_names:
                raise LessonError(
                    f"`{name}` {reason}, but checks.py does not declare it, so students would get its solution. "
                    "Declare it, or delete its cell, or add the line `### GIVEN` to the cell to hand it out."
                )


def get_master_copy_path(lesson: Lesson) -> Path:
    """Return where a build saves the master for the next comparison, in case `source/` is deleted or moved."""
    return lesson.course.private_directory / "masters" / f"{lesson.name}.json"


def _read_previous_cells(lesson: Lesson) -> list[Cell]:
    """Return the cells of the previous build, from the first of its copies that is readable."""
    course, name = lesson.course, lesson.name
    paths = [course.get_source_directory(name) / f"{name}.ipynb", get_master_copy_path(lesson)]
    for path in [*paths, course.get_release_directory(name) / f"{name}.ipynb", course.get_handout_path(name, ".ipynb")]:
        with contextlib.suppress(FileNotFoundError, ValueError, LookupError, TypeError):
            cells = json.loads(path.read_bytes())["cells"]
            if any(map(_is_answer, cells)):
                return cells
    return []


def _is_answer(cell: Cell) -> bool:
    return get_nbgrader_metadata(cell).get("solution", False)


def _get_given_statements(cell: Cell) -> tuple[Statement, ...]:
    is_given = cell["cell_type"] == "code" and not get_nbgrader_metadata(cell) and cell.get("id") != CARRIED_CELL_ID
    return parse_code(get_source(cell)).statements if is_given else ()


def _get_fingerprint(statement: Statement) -> str | None:
    """Return a function's docstring or a variable's value, which identifies an answer after a rename."""
    match ast.parse(statement.text).body[0]:
        case ast.FunctionDef() as function:
            return ast.get_docstring(function)
        case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
            return str(value.value).strip() if isinstance(value, ast.Constant) else ast.unparse(value)
    return None


def _find_candidates(statements: tuple[Statement, ...]) -> list[Statement]:
    """Return the cell's `statements` that look like an answer: a function with a docstring, or a sole assignment."""
    return [s for s in statements if _get_fingerprint(s) and (s.is_function or len(statements) == 1)]


def _find_former_answers(lesson: Lesson, previous_cells: list[Cell]) -> dict[str, str]:
    """Return the reason for each given name that matches a no longer declared answer of the previous build."""
    answers = {get_nbgrader_metadata(cell).get("grade_id", ""): cell for cell in filter(_is_answer, previous_cells)}
    dropped = {name: cell for name, cell in answers.items() if name not in lesson.items}
    names_by_fingerprint: dict[str | None, str] = {}
    for name, cell in dropped.items():
        if cell["cell_type"] == "markdown":
            names_by_fingerprint[get_source(cell)] = name
        elif definitions := [s for s in parse_code(get_source(cell)).statements if name in s.bound_names]:
            names_by_fingerprint[_get_fingerprint(definitions[-1])] = name
    reasons: dict[str, str] = {}
    for cell in lesson.release["cells"]:
        # An answer cell may hold given code beside its stub.
        statements = parse_code(get_source(cell)).statements if _is_answer(cell) else _get_given_statements(cell)
        for statement in _find_candidates(statements):
            if old_name := names_by_fingerprint.get(_get_fingerprint(statement)):
                for name in statement.bound_names - lesson.items.keys():
                    reasons[name] = f"repeats the former answer `{old_name}`"
        for statement in statements:
            reasons |= dict.fromkeys(statement.bound_names & dropped.keys(), "was an answer in the previous build")
    return reasons


def _find_answers_by_heading(lesson: Lesson) -> dict[str, str]:
    """Return the reason for each name that looks like an answer, in a task or question section with no answer cell."""
    sections: list[tuple[str, list[Cell]]] = [("", [])]
    for cell in lesson.master["cells"]:
        if cell["cell_type"] == "markdown" and not get_nbgrader_metadata(cell):
            prose = re.sub(r"(?ms)^```.*?^```", "", get_source(cell))
            sections += [(heading, []) for heading in HEADING.findall(prose)]
        else:
            sections[-1][1].append(cell)
    read_names = {*statement.read_names for statement in [*lesson.given_statements, *lesson.references.values()]}
    return {
        name: f'stands under the heading "{heading}"'
        for heading, cells in sections
        if ANSWER_HEADING.match(heading) and not any(map(get_nbgrader_metadata, cells))
        for cell in cells
        for statement in _find_candidates(_get_given_statements(cell))
        for name in statement.bound_names
        # A variable that other code reads is data, and a short `my_guess` is for the student to change.
        if statement.is_function or not (name in read_names or (name.startswith("my_") and '"""' not in statement.text))
    }
