"""Writing final scores and feedback into `exports/`."""

import enum
from dataclasses import dataclass, field
from pathlib import Path

from beadbox.core.course import Course
from beadbox.core.errors import StateError, UsageError
from beadbox.core.files import create_zip, write_files
from beadbox.core.tables import Table
from beadbox.core.worksheets import is_canvas_gradebook, read_worksheet
from beadbox.gradebook.attempt_selection import State
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.final_results import FinalResult
from beadbox.gradebook.lesson_results import LessonResults
from beadbox.gradebook.students import StudentIndex, split_words
from beadbox.gradebook.terms import Term, select_term
from beadbox.reports.exporters import Platform, SheetRequest, canvas, feedback_zip, get_export_prefix, moodle, sheets
from beadbox.reports.feedback import build_class_feedback
from beadbox.services.lookup import find_class
from beadbox.services.refresh import refresh_outputs
from beadbox.services.synchronization import open_gradebook
from beadbox.submissions.importers.moodle import apply_worksheet_times

SPREADSHEET_FORMATS = frozendict(csv=sheets.encode_first_sheet_as_csv, xlsx=sheets.encode_xlsx)
# By `Importer.platform` in lower case. The first that recognizes a worksheet fills it in, so Moodle comes last.
PLATFORMS = frozendict(
    canvas=Platform(canvas.create_feedback_files, canvas.create_score_sheet, is_canvas_gradebook, canvas.list_persons),
    moodle=Platform(
        is_worksheet=lambda table: True,  # its headings can be in any language
        create_score_sheet=moodle.create_score_sheet,
        create_feedback_files=moodle.create_feedback_files,
        list_persons=moodle.list_persons,
        import_worksheet=apply_worksheet_times,
        missing_worksheet_error="Give --worksheet FILE: in the Moodle assignment, choose Download grading worksheet.",
    ),
)


class OmissionReason(enum.StrEnum):
    """Why a score is not exported, where the result's `State` does not explain it."""

    NO_ROW = "no row that takes a mark"
    RESUBMITTED = "handed in again since the download"


@dataclass
class ExportSummary:
    output_format: str
    files: list[Path]
    lessons: dict[str, LessonResults]
    platform: str  # where the submissions came from, if one lesson was exported and it takes a sheet of scores
    term: Term | None  # None if one lesson was exported
    score_count: int = 0
    omitted_students: dict[tuple[str, State | OmissionReason], list[str]] = field(default_factory=dict)  # by lesson too


def export_results(
    course: Course,
    lesson: str | None,
    output_format: str = "",
    worksheet: Path | None = None,
    column: str = "",
    class_name: str = "",
    term_name: str = "",
) -> ExportSummary:
    """Export `lesson`, or else a term. `worksheet` is a platform's file to fill in, under Canvas's `column`."""
    table = read_worksheet(worksheet) if worksheet else None
    output_format = _select_format(output_format, table, lesson)
    if lesson and term_name:
        raise UsageError("Give either a LESSON or --term.")
    with course.acquire_lock(), open_gradebook(course) as gradebook:
        class_id, index = find_class(gradebook, class_name), gradebook.students
        if table and not class_id and len(index.class_names) > 1:
            class_id = index.infer_class(PLATFORMS[output_format].list_persons(table))
        students = index.select_class(class_id)
        if lesson and table and (import_worksheet := PLATFORMS[output_format].import_worksheet):
            import_worksheet(gradebook, students, lesson, table)
        all_results = refresh_outputs(gradebook, lesson)
        results = all_results.select_class(class_id)
        term = None if lesson else select_term(results.terms.values(), term_name)
        names = term.lessons if term else [name for name in results.lessons if name == lesson]
        lessons = {name: results.lessons[name] for name in names}
        if not any(lesson_results.is_graded for lesson_results in lessons.values()):
            raise StateError(f"Nothing is graded yet. First run `beadbox grade {lesson or 'LESSON'}`.")
        if lesson and output_format not in SPREADSHEET_FORMATS:
            files, exported_ids = _create_platform_files(
                gradebook, students, all_results.lessons[lesson], output_format, table, column
            )
        else:
            content = SPREADSHEET_FORMATS[output_format](sheets.create_sheets(results, lessons, term))
            stem = lesson or "-".join(["course", *split_words(term_name)])
            files, exported_ids = {f"{stem}.{output_format}": content}, None
        files = {get_export_prefix(class_id) + name: content for name, content in files.items()}
        write_files(course.root / "exports", files)
        platform = next(filter(_has_score_sheet, gradebook.attempts.read_addresses(lesson)), "") if lesson else ""
    summary = ExportSummary(output_format, [course.root / "exports" / name for name in files], lessons, platform, term)
    for name, lesson_results in lessons.items():
        display_names = lesson_results.format_names()
        for final in lesson_results.students:
            if reason := _get_omission_reason(final, exported_ids):
                summary.omitted_students.setdefault((name, reason), []).append(display_names[final.id])
            else:
                summary.score_count += 1
    return summary


def _has_score_sheet(platform: str) -> bool:
    return platform.lower() in PLATFORMS and bool(PLATFORMS[platform.lower()].create_score_sheet)


def _select_format(output_format: str, table: Table | None, lesson: str | None) -> str:
    if table:
        name = next(name for name, platform in PLATFORMS.items() if platform.is_worksheet(table))
        if output_format not in ("", name):
            raise UsageError(f"{table.path} is from {name.title()}, so it does not go with --to {output_format}.")
        output_format = name
    if not lesson and output_format not in ("", *SPREADSHEET_FORMATS):
        raise UsageError(f"Name the lesson: `beadbox export LESSON --to {output_format}`.")
    if not table and (platform := PLATFORMS.get(output_format)) and platform.missing_worksheet_error:
        raise UsageError(platform.missing_worksheet_error)
    return output_format or "csv"


def _get_omission_reason(final: FinalResult, exported_ids: set[str] | None) -> State | OmissionReason | None:
    if final.score is None:
        return OmissionReason.RESUBMITTED if final.is_superseded else final.state
    return None if exported_ids is None or final.id in exported_ids else OmissionReason.NO_ROW


def _create_platform_files(
    gradebook: Gradebook,
    index: StudentIndex,
    all_results: LessonResults,
    output_format: str,
    table: Table | None,
    column: str,
) -> tuple[dict[str, bytes], set[str] | None]:
    """Return the files by name and, if one of them is a platform's sheet, the students whose scores are in it."""
    results = all_results.select_class(index.selected_class)
    course, lesson, files, exported_ids = gradebook.course, results.lesson, {}, None
    if (platform := PLATFORMS.get(output_format)) and platform.create_score_sheet:
        # The class's worksheet may now list those who have joined it.
        joined = [final for final in all_results.students if index.classes.get(final.id) == index.selected_class]
        all_finals = (*results.students, *results.group_results, *joined)
        finals = {final.id: final for final in all_finals if final.score is not None or final.state is State.EXCUSED}
        request = SheetRequest(lesson, finals, index, table, column)
        files[f"{lesson}-{output_format}.csv"], exported_ids = platform.create_score_sheet(request)
    feedback = build_class_feedback(results, exported_ids or set())
    stored_addresses = gradebook.attempts.read_addresses(lesson)
    addresses = {name.lower(): by_id for name, by_id in stored_addresses.items() if name.lower() in PLATFORMS}
    for name, by_student in addresses.items():
        if output_format in ("feedback", name) and (students := sorted(feedback.keys() & by_student)):
            create_files = PLATFORMS[name].create_feedback_files
            entries = {**create_files(course, feedback[student], by_student[student]) for student in students}
            files[f"{lesson}-feedback-{name}.zip"] = create_zip(entries)
    addressed = {*by_student for by_student in addresses.values()}
    addressed |= {member for member, group in index.get_group_members(lesson).items() if group in addressed}
    addressed |= {final.id for final in results.group_results}
    if unaddressed := [feedback[student] for student in feedback.keys() - addressed]:
        files[f"{lesson}-feedback.zip"] = feedback_zip.create_archive(course, unaddressed)
    return files, exported_ids
