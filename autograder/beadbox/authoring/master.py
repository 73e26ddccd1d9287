"""Converting `lesson.md` to the nbgrader master notebook."""

import ast
import hashlib
import itertools
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

lazy import jupytext

from beadbox.core.course import LESSON_FILE_NAME, Course
from beadbox.core.errors import LessonError
from beadbox.core.settings import FORMAT
from beadbox.declare import Checks, Question, Task, WrittenQuestion
from beadbox.lessons.lesson import add_error_context, read_checks
from beadbox.notebook import cells
from beadbox.notebook.cells import BEGIN_SOLUTION, END_SOLUTION, GIVEN_MARKER, Cell, Notebook, create_cell
from beadbox.notebook.statements import find_bound_names, find_dependencies, parse_code

NAME_CELL = 'my_name = ""  # Type your full name between the quotes.'
# The import keeps a check working in a new kernel. If it fails, its traceback shows the comment.
CHECK_IMPORT = "from beadkit import check  # Fails? Choose Run → Run All Cells."
CHECK_CELL = f"""{CHECK_IMPORT}
check("{{name}}")
### BEGIN HIDDEN TESTS
from beadbox.hosted import mark
mark("{{name}}", globals())
### END HIDDEN TESTS"""
SUMMARY_TEXT = """## Before you hand in

Save the notebook, then run this cell. It lists what is done and what is missing.
When you come back to this notebook, choose **Run → Run All Cells** first."""
CARRIED_CELL_ID = "carried"


def read_authored_cells(course: Course, lesson: str) -> list[tuple[str, str]]:
    """Return the type and the source of each cell in the `lesson.md` of `lesson`."""
    text = (course.get_authored_directory(lesson) / LESSON_FILE_NAME).read_text(encoding="utf-8-sig")
    return [(cell.cell_type, cell.source.strip("\n")) for cell in jupytext.reads(text, "md").cells if cell.source]


def find_given_names(sources: Iterable[str]) -> set[str]:
    """Return the names that are defined in those cell `sources` which have the `### GIVEN` marker."""
    return {*find_bound_names(source) for source in sources if GIVEN_MARKER.search(source)}


def create_master(course: Course, lesson: str, checks: Checks) -> Notebook:
    with add_error_context(f"notebooks/{lesson}/{LESSON_FILE_NAME}"):
        authored = read_authored_cells(course, lesson)
        name_index = next((index for index, (cell_type, _) in enumerate(authored) if cell_type == "code"), 0)
        authored.insert(name_index, ("code", NAME_CELL))
        master_cells = [*_convert_cell(cell_type, source, checks) for cell_type, source in authored]
        if checks.carried_functions:
            master_cells.insert(name_index + 2, _create_carried_cell(course, checks))
        _check_answer_cells(master_cells, checks)
    _add_writing_instructions(master_cells, checks)
    master_cells += [create_cell("markdown", SUMMARY_TEXT, ""), create_cell("code", f"{CHECK_IMPORT}\ncheck()", "")]
    _assign_cell_ids(master_cells)
    metadata: dict[str, Any] = {"kernelspec": cells.KERNELSPEC, "language_info": {"name": "python"}}
    metadata["beadbox"] = {"format": FORMAT, "lesson": lesson}
    return {"cells": master_cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def _convert_cell(cell_type: str, source: str, checks: Checks) -> list[Cell]:
    if cell_type != "code":
        return [create_cell("markdown", source, "")]
    if syntax_errors := parse_code(source).syntax_errors:
        raise LessonError(syntax_errors[0][1])
    names = sorted(find_bound_names(source) & checks.items.keys())
    if len(names) > 1:
        raise LessonError(f"tasks {' and '.join(names)} share a cell")
    if not names:
        if BEGIN_SOLUTION in source:
            raise LessonError(f"`{source.splitlines()[0]}` has a solution, but checks.py declares no such task")
        return [create_cell("code", GIVEN_MARKER.sub("", source), "")]
    with add_error_context(f"task {names[0]}"):
        if GIVEN_MARKER.search(source):
            raise LessonError("its cell is marked `### GIVEN`, but checks.py still declares it")
        return _create_answer_cells(checks.items[names[0]], source)


def _create_answer_cells(item: Task | Question | WrittenQuestion, source: str) -> list[Cell]:
    name, check_id = item.name, f"check_{item.name}"
    if isinstance(item, WrittenQuestion):
        model_answer = ast.literal_eval(source.partition("=")[2].strip()).strip()
        return [create_cell("markdown", model_answer, name, _create_metadata(name, item.points, solution=True))]
    if isinstance(item, Task):
        source = _delimit_solution(name, source)
    else:
        options = [f'"{letter}"' for letter in item.options]
        expected = f"{', '.join(options[:-1])} or {options[-1]}" if options else "a number"
        source = f"{name} = None  # Replace None with {expected}.\n{BEGIN_SOLUTION}\n{source}\n{END_SOLUTION}"
    check_metadata = _create_metadata(check_id, item.points, solution=False)
    # With this tag, Run All goes on after an error in a half-written answer.
    metadata = _create_metadata(name, None, solution=True) | {"tags": ["raises-exception"]}
    answer_cell = create_cell("code", source, name, metadata)
    return [answer_cell, create_cell("code", CHECK_CELL.format(name=name), check_id, check_metadata)]


def _add_writing_instructions(master_cells: list[Cell], checks: Checks) -> None:
    for question, answer in itertools.pairwise(master_cells):
        is_prose = question["cell_type"] == "markdown" and not question["id"]
        if is_prose and isinstance(checks.items.get(answer["id"]), WrittenQuestion):
            question["source"] += cells.WRITING_INSTRUCTION.format(name=answer["id"])


def _create_metadata(grade_id: str, points: float | None, *, solution: bool) -> dict[str, Any]:
    metadata = {"grade_id": grade_id, "schema_version": 3, "solution": solution, "locked": not solution, "task": False}
    return {"nbgrader": metadata | ({"grade": False} if points is None else {"grade": True, "points": points})}


def _delimit_solution(name: str, source: str) -> str:
    """Return `source` with a solution region, by default the body of the function `name` below its docstring."""
    function = next((n for n in ast.parse(source).body if isinstance(n, ast.FunctionDef) and n.name == name), None)
    if not function or not ast.get_docstring(function) or len(function.body) < 2:
        raise LessonError("its cell must define it with `def`, a docstring and a solution")
    if sum(name in statement.bound_names for statement in parse_code(source).statements) > 1:
        raise LessonError("its cell defines it more than once, and only the first definition would be hidden")
    lines = source.split("\n")
    if BEGIN_SOLUTION in source:
        body = "\n".join(lines[function.lineno : (function.end_lineno or 0) + 1])
        has_one_region = source.count(BEGIN_SOLUTION) == source.count(END_SOLUTION) == 1
        if not has_one_region or not re.search(f"(?s)    {BEGIN_SOLUTION}.*    {END_SOLUTION}", body):
            raise LessonError(f"it needs one `{BEGIN_SOLUTION}` and one `{END_SOLUTION}`, inside the function")
        return source
    indent, start, end = " " * function.body[1].col_offset, function.body[0].end_lineno, function.end_lineno
    return "\n".join([*lines[:start], indent + BEGIN_SOLUTION, *lines[start:end], indent + END_SOLUTION, *lines[end:]])


def _create_carried_cell(course: Course, checks: Checks) -> Cell:
    """Return a cell with the carried solutions of earlier lessons, and the given code that they depend on."""
    definitions: list[str] = []
    carried_names = {*names for names in checks.carried_functions.values()}
    for lesson, names in checks.carried_functions.items():
        declared = read_checks(course, lesson).items.keys()
        sources = [source for cell_type, source in read_authored_cells(course, lesson) if cell_type == "code"]
        statements = [s for source in sources for s in parse_code(source).statements if not s.is_display_only]
        required_names, required_statements = find_dependencies(names, statements)
        unknown_names = set(names) - declared - find_given_names(sources)
        if invalid := unknown_names | ((required_names & declared) - carried_names):
            raise LessonError(f"carrying from {lesson}: `{min(invalid)}` must be a task there, and be carried too")
        definitions += [cells.strip_solution_markers(s.text) for s in statements if s in required_statements]
    code = "\n\n\n".join(dict.fromkeys(definitions))
    source = f"{cells.CARRIED_CELL_TITLE} Run this cell; click it to read them.\n{code}"
    return create_cell("code", source, CARRIED_CELL_ID, {"jupyter": {"source_hidden": True}})


def _check_answer_cells(master_cells: list[Cell], checks: Checks) -> None:
    id_counts = Counter(cell["id"] for cell in master_cells)
    for name in checks.items:
        if id_counts[name] != 1:
            raise LessonError(f"task {name}: it must be defined in one cell, not {id_counts[name]}")
    carried_names = {*find_bound_names(cell["source"]) for cell in master_cells if cell["id"] == CARRIED_CELL_ID}
    if conflicts := carried_names & checks.items.keys():
        raise LessonError(f"task {min(conflicts)}: it is also carried, which would give its solution away")


def _assign_cell_ids(master_cells: list[Cell]) -> None:
    """Derive each missing id from the cell's first line, so that it is stable under most edits."""
    prefix_counts: Counter[str] = Counter()
    for cell in master_cells:
        if not cell["id"]:
            prefix = hashlib.sha256(cell["source"].partition("\n")[0].encode()).hexdigest()[:8]
            prefix_counts[prefix] += 1
            cell["id"] = f"{prefix}-{prefix_counts[prefix]}"
