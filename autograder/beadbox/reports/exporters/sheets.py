"""Scores as CSV and XLSX spreadsheets."""

import io
from collections.abc import Iterable, Mapping

lazy from openpyxl import Workbook
lazy from openpyxl.styles import Font
lazy from openpyxl.workbook.child import INVALID_TITLE_REGEX

from beadbox.core.tables import encode_csv, escape_formula, normalize_text
from beadbox.gradebook.attempt_selection import State
from beadbox.gradebook.final_results import FinalResult
from beadbox.gradebook.students import StudentIndex
from beadbox.gradebook.terms import CourseResults, Term, TermGrade
from beadbox.reports.rendering import format_number

type Row = list[str | float | None]
type Sheet = list[Row]


def create_sheets(results: CourseResults, lessons: Iterable[str], term: Term | None) -> dict[str, Sheet]:
    """Return the sheets by title: that of `term`, if it is given, and then one for each of `lessons`."""
    sheets = {"course": _create_term_sheet(term, results.index)} if term else {}
    sheets |= {lesson: _create_lesson_sheet(results.lessons[lesson].students, results.index) for lesson in lessons}
    return {title: [row + [None] * (len(sheet[0]) - len(row)) for row in sheet] for title, sheet in sheets.items()}


def _create_first_cells(student: FinalResult | TermGrade | None, index: StudentIndex) -> Row:
    """Return the cells that identify `student`, or their headings. Only a course with classes has the third."""
    cells: Row = (
        [student.id, student.name, index.class_names.get(student.class_id)] if student else ["id", "name", "class"]
    )
    return cells if index.class_names else cells[:2]


def _create_lesson_sheet(finals: list[FinalResult], index: StudentIndex) -> Sheet:
    keys = dict.fromkeys((task.notebook, task.name) for final in finals if final.result for task in final.result.tasks)
    has_several_notebooks = len({notebook for notebook, _ in keys}) > 1
    header = ["status", "score", "max_score", "percent", "grade", "handed_in", "late", "penalty"]
    header += [f"{notebook}: {name}" if has_several_notebooks else name for notebook, name in keys]
    sheet: Sheet = [[*_create_first_cells(None, index), *header]]
    for final in finals:
        sheet.append([*_create_first_cells(final, index), str(final.state), final.score])
        if result := final.result:
            percent, penalty = (None, None) if final.score is None else (final.scale_score(100), result.penalty)
            submitted_at = (
                f"{final.submitted_at:%Y-%m-%d %H:%M}" if final.submitted_at else "unknown" * bool(final.attempt)
            )
            sheet[-1] += [result.max_score, percent, result.grade, submitted_at, "late" if result.late else "", penalty]
            scores = {(task.notebook, task.name): task.score for task in result.tasks if not task.is_dropped}
            sheet[-1] += map(scores.get, keys)
    return sheet


def _create_term_sheet(term: Term, index: StudentIndex) -> Sheet:
    bonus_heading = ["bonus"] if any(grade.bonuses for grade in term.grades) else []
    header = [*term.lessons, "total", "max_score", *bonus_heading, "percent", "grade", "status"]
    sheet: Sheet = [[*_create_first_cells(None, index), *header]]
    for grade in term.grades:
        scores = [_create_score_cell(line.final) if line.final else None for line in grade.lines]
        sums: Row = [grade.earned, grade.possible, *[grade.bonus] * len(bonus_heading), grade.percent, grade.grade]
        sums = sums if grade.is_final else [None] * len(sums)
        sheet.append([*_create_first_cells(grade, index), *scores, *sums, grade.status])
    return sheet


def _create_score_cell(final: FinalResult) -> str | float | None:
    return str(final.state) if final.state is State.EXCUSED else final.score


def encode_first_sheet_as_csv(sheets: Mapping[str, Sheet]) -> bytes:
    def format_cell(cell: str | float | None) -> str:
        return escape_formula(cell or "") if cell is None or isinstance(cell, str) else format_number(cell)

    return encode_csv([map(format_cell, row) for row in next(iter(sheets.values()))])


def encode_xlsx(sheets: Mapping[str, Sheet]) -> bytes:
    workbook = Workbook()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(INVALID_TITLE_REGEX.sub(" ", title)[:30])
        for row in rows:
            sheet.append([normalize_text(cell) if isinstance(cell, str) else cell and round(cell, 2) for cell in row])
        for column in sheet.columns:
            for cell in column:
                if isinstance(cell.value, str):  # never a formula, even once the cell is edited
                    cell.data_type, cell.quotePrefix = "s", cell.value.startswith(tuple("=+-@"))
            column[0].font = Font(bold=True)
            width = max(len(str(cell.value or "")) for cell in column)
            sheet.column_dimensions[column[0].column_letter].width = min(40, width + 3)
        sheet.freeze_panes = "C2"
    workbook.save(buffer := io.BytesIO())
    return buffer.getvalue()
