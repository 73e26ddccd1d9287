"""Moodle's grading worksheet and feedback files."""

import html

from beadbox.core.course import Course
from beadbox.core.errors import ConfigurationError, InputFileError
from beadbox.core.tables import Table, encode_csv, escape_formula, normalize_heading
from beadbox.core.worksheets import find_columns, parse_decimal, read_participants
from beadbox.gradebook.final_results import FinalResult
from beadbox.gradebook.students import MOODLE_KEY, Person
from beadbox.reports.exporters import ScoreSheet, SheetRequest
from beadbox.reports.feedback import Feedback, render_feedback
from beadbox.submissions.importers.moodle import match_participants, match_rows
from beadbox.submissions.roster import create_person

# Moodle finds these columns only by their exact spelling.
EXACT_HEADINGS = ("Identifier", "Grade", "Last modified (grade)", "Feedback comments")


def create_score_sheet(request: SheetRequest) -> ScoreSheet:
    """Fill in grades and comments.

    Other cells are kept: an emptied comment would erase Moodle's, and a changed date would block the row.
    """
    lesson, finals, student_index, table, _ = request
    assert table
    rows, columns, exported_ids = read_participants(table), find_columns(table), set()
    matches, comments = match_rows(rows, lesson, student_index), columns.comments
    if columns.grade is None or columns.maximum is None:
        raise InputFileError(f"{table.path} lacks the column Grade or Maximum grade. Download the worksheet again.")
    collected_ids = student_index.get_owners(MOODLE_KEY.format(lesson)).values()
    # Another assignment's worksheet still matches the students who submitted nothing.
    if not matches or (collected_ids and {*collected_ids, *finals}.isdisjoint(matches.values())):
        raise InputFileError(f"{table.path} is not the worksheet of the assignment that was collected as {lesson}.")
    spellings = {normalize_heading(heading): heading for heading in EXACT_HEADINGS}
    sheet = [[spellings.get(normalize_heading(heading), heading) for heading in table.header]]
    prefix, editable = f"<p>{html.escape(lesson)}: ", (columns.grade, comments)
    members = student_index.get_group_members(lesson)
    for row, candidates in zip(rows, match_participants(rows, student_index), strict=True):
        student = matches.get(row.number, "")
        if len(own_members := [member for member in candidates if members.get(member) == student]) == 1:
            student = own_members[0]  # whose score can differ from the group's
        cells = [cell if index in editable else escape_formula(cell) for index, cell in enumerate(row.cells)]
        if (final := finals.get(student)) and final.result and not row.is_locked:
            if final.score is not None:  # Moodle has no value for an excuse
                cells[columns.grade] = _format_grade(table, final, row.cells[columns.maximum])
            if comments is not None and (not cells[comments].strip() or cells[comments].startswith(prefix)):
                cells[comments] = f"{prefix}{_describe_score(final)}.</p>"
            exported_ids.add(final.id)
        sheet.append(cells)
    return encode_csv(sheet), exported_ids


def list_persons(table: Table) -> list[Person]:
    return [create_person(row) for row in read_participants(table)]


def _describe_score(final: FinalResult) -> str:
    if final.score is None or not final.result:
        return str(final.state)
    penalty_text = f", after {final.result.penalty:g} off for lateness" if final.result.penalty else ""
    return f"{final.score:g} of {final.result.max_score:g}{penalty_text}"


def _format_grade(table: Table, final: FinalResult, maximum_cell: str) -> str:
    labels = [label.strip() for label in maximum_cell.splitlines()]
    if len(labels) > 1 or table.find_column("scale") is not None:
        if final.result and final.result.grade in labels:
            return final.result.grade
        message = f"Moodle wants one of {', '.join(labels)}. List just these under [grades] in the settings."
        raise ConfigurationError(message)
    if not (maximum := parse_decimal(maximum_cell)):
        message = f"{table.path}: the maximum grade {maximum_cell!r} is not a number. Download the worksheet again."
        raise InputFileError(message)
    return f"{min(maximum, final.scale_score(maximum)):.2f}".replace(".", "," if "," in maximum_cell else ".")


def create_feedback_files(course: Course, feedback: Feedback, address: str) -> dict[str, bytes]:
    # Moodle reads only the participant number in `address`, and skips a name that starts with a dot or a tilde.
    # Up to version 4.0 it also skips a name of fewer than five parts, hence the last underscore.
    directory = f"{feedback.student.replace('_', ' ')}_{address.split('_', 1)[1]}_"
    return {f"{directory}/{feedback.lesson}-feedback.html": render_feedback(course, feedback)}
