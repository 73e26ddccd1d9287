"""Canvas's gradebook import and feedback files."""

import json
import re

from beadbox.core.course import Course
from beadbox.core.errors import InputFileError, UsageError
from beadbox.core.files import create_zip
from beadbox.core.results import Diagnosis
from beadbox.core.tables import Table, encode_csv, escape_formula, normalize_heading, normalize_text
from beadbox.core.worksheets import parse_decimal
from beadbox.gradebook.attempt_selection import State
from beadbox.gradebook.final_results import FinalResult
from beadbox.gradebook.students import Person, split_words
from beadbox.reports.exporters import ScoreSheet, SheetRequest
from beadbox.reports.feedback import FEEDBACK_LABELS, Feedback, render_feedback
from beadbox.submissions.importers.canvas import get_feedback_prefix

EXCUSED = "EX"


def create_score_sheet(request: SheetRequest) -> ScoreSheet:
    """Return only the rows that have a score, since a blank would erase Canvas's grade."""
    if request.worksheet:
        title, rows = _fill_gradebook(request, request.worksheet)
    else:
        title, rows = request.column_title or request.lesson, {}
        for student, final in request.finals.items():
            if canvas_id := request.student_index.keys[student].get("canvas"):
                rows[student] = [escape_formula(final.name), canvas_id, "", _format_score(final)]
        if not rows:
            raise UsageError("Give Canvas's own export of the gradebook with --worksheet, for the students' IDs.")
    return encode_csv([["Student", "ID", "Section", title], *rows.values()]), set(rows)


def _fill_gradebook(request: SheetRequest, table: Table) -> tuple[str, dict[str, list[str]]]:
    """Return the heading of the lesson's column in `table`, and the rows to import by student id."""
    if table.find_column("student|lastname") is None:
        raise InputFileError(f"{table.path} has no column Student. Export the gradebook again.")
    column = _find_assignment_column(table, request.lesson, request.column_title)
    title = table.header[column]
    maximum_cell = next((row[column] for row in table.rows if "pointspossible" in map(normalize_heading, row)), "")
    if (maximum := parse_decimal(maximum_cell)) is None:
        raise InputFileError(f"{table.path} has no Points Possible for {title}. Export the gradebook again.")
    student_rows, persons, rows = [row for row in table.rows if table.get_cell(row, "id")], list_persons(table), {}
    for row, person, matches in zip(student_rows, persons, request.student_index.match_persons(persons), strict=True):
        final = request.finals.get(matches[0]) if len(matches) == 1 else None
        if final and final.id not in rows and normalize_text(row[column]).upper() != EXCUSED:
            section = escape_formula(table.get_cell(row, "section"))
            rows[final.id] = [
                escape_formula(person.name),
                person.keys["canvas"],
                section,
                _format_score(final, maximum),
            ]
    return title, rows


def _format_score(final: FinalResult, maximum: float = 0) -> str:
    if final.state is State.EXCUSED:
        return EXCUSED
    return f"{final.scale_score(maximum) if maximum else final.score:.2f}"


def list_persons(table: Table) -> list[Person]:
    return [_read_person(table, row) for row in table.rows if table.get_cell(row, "id")]


def _read_person(table: Table, row: list[str]) -> Person:
    if not (canvas_id := table.get_cell(row, "id")).isdecimal():
        raise InputFileError(f"{table.path}: {canvas_id!r} is not a Canvas ID. Export the gradebook again.")
    name = table.get_cell(row, "student") or f"{table.get_cell(row, 'lastname')}, {table.get_cell(row, 'firstname')}"
    return Person(name, {"canvas": canvas_id.lstrip("0")})


def _find_assignment_column(table: Table, lesson: str, title: str) -> int:
    headings = {index: heading for index, heading in enumerate(table.header) if re.search(r"\(\d+\)$", heading)}
    words = {word for word in split_words(title or lesson) if title or not word.isdigit()}
    matches = [index for index, heading in headings.items() if words and words <= {*split_words(heading)}]
    if len(matches) != 1:
        titles = "; ".join(headings[index] for index in matches or headings)
        titles = titles or "there is none yet, so make it in Canvas"
        raise UsageError(f"Say with --column which assignment of {table.path.name} is {lesson}: {titles}.")
    return matches[0]


def create_feedback_files(course: Course, feedback: Feedback, address: str) -> dict[str, bytes]:
    """Return a file of the same type as the submitted file `address`, since Canvas shows it under that file's name."""
    prefix = get_feedback_prefix(address)
    extension, sections = address.rpartition(".")[2].lower(), _render_markdown_sections(feedback)
    if extension == "zip":
        page = render_feedback(course, feedback)
        return {f"{prefix}feedback.zip": create_zip({f"{feedback.lesson}-feedback.html": page})}
    if extension in ("py", "txt"):
        return {f"{prefix}feedback.{extension}": re.sub(r"(?m)^", "# ", "\n\n".join(sections)).encode()}
    cells = [{"cell_type": "markdown", "metadata": {}, "source": section} for section in sections]
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return {f"{prefix}feedback.ipynb": json.dumps(notebook, indent=1).encode()}


def _render_markdown_sections(feedback: Feedback) -> list[str]:
    has_total = feedback.state is State.MARKED and feedback.score is not None
    total = f"{feedback.score:g} of {feedback.max_score:g} points." if has_total else "No final mark yet."
    total = "" if feedback.state is State.EXCUSED else total
    penalty = f"Late: {feedback.penalty:g} taken off." if feedback.penalty else ""
    summary = _indent_lines(feedback.name, total, penalty, *feedback.remarks, *feedback.reasons)
    sections = [f"# Feedback on {feedback.lesson}\n{summary}"]
    for task, _, status in feedback.tasks:
        score = FEEDBACK_LABELS[status][1].lower() if task.score is None else f"{task.score:g} of {task.max_score:g}"
        diagnosis = task.diagnosis or Diagnosis(code="", message="")
        details = {"Your line": task.answer.split("\n")[diagnosis.line - 1].strip() if diagnosis.line else ""}
        details |= {"Call": task.call, "Got": task.actual, "Wanted": task.expected, "Your teacher": task.comment}
        lines = [f"{label}: {text}" for label, text in details.items() if text]
        sections.append(f"## `{task.name}`: {score}\n{_indent_lines(task.message, diagnosis.advice, *lines)}")
    return sections


def _indent_lines(*texts: str) -> str:
    """Return `texts` as a Markdown code block, which is shown literally whatever a student wrote."""
    return "".join(f"\n    {line}" for line in "\n".join(filter(None, texts)).splitlines())
