"""The `export` command."""

import enum
from pathlib import Path
from typing import Annotated

import typer

from beadbox.cli.shared import (
    ClassName,
    CourseDirectory,
    OptionalLesson,
    TermName,
    abbreviate_names,
    format_count,
    open_course,
)
lazy from beadbox.gradebook.terms import Effect
lazy from beadbox.services import export
lazy from beadbox.services.export import ExportSummary, LessonResults, OmissionReason, State

OutputFormat = enum.StrEnum("OutputFormat", ["csv", "xlsx", "moodle", "canvas", "feedback"])
# Moodle skips a row whose grade record is newer than the row's date. Uploading feedback files creates such records,
# and Moodle cannot parse a date that is not in English, so that every existing record counts as newer.
UPLOAD_STEPS = frozendict(
    moodle=(
        "in the Moodle assignment,\n"
        '  1. first Upload grading worksheet (the .csv), and tick "Allow updating records that have been modified more '
        'recently in Moodle than in the spreadsheet", or Moodle may skip rows;\n'
        "  2. then Upload multiple feedback files in a zip (the .zip, if there is one).\n"
        "If grades or comments were edited in Moodle after the worksheet was downloaded, export with a fresh one first."
    ),
    canvas="in Canvas, Import the .csv in the gradebook, and Re-Upload Submissions in the assignment for the .zip.",
    feedback=(
        "upload a zip named for Moodle or Canvas as it is, in Moodle after the grading worksheet; "
        "return the pages in any other one by one."
    ),
)


def export_results(
    lesson: OptionalLesson = None,
    directory: CourseDirectory = None,
    output_format: Annotated[
        OutputFormat | None, typer.Option("--to", "--format", case_sensitive=False, help="[default: csv]")
    ] = None,
    worksheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Moodle's grading worksheet or Canvas's gradebook, to fill in.")
    ] = None,
    column: Annotated[str, typer.Option(metavar="TITLE", help="The assignment's title in Canvas.")] = "",
    class_name: ClassName = "",
    term_name: TermName = "",
) -> None:
    """Write marks and feedback for a spreadsheet or a platform.

    With no LESSON: the term grades.
    """
    course = open_course(directory)
    lesson = course.resolve_lesson(lesson) if lesson else None
    summary = export.export_results(course, lesson, str(output_format or ""), worksheet, column, class_name, term_name)
    print(f"Exported {format_count(summary.score_count, 'final mark')}:", *summary.files, sep="\n  ")
    for (name, reason), students in summary.omitted_students.items():
        print(f"Left without a mark ({reason if lesson else f'{name}, {reason}'}): {abbreviate_names(students)}.")
    for results in summary.lessons.values():
        _print_warnings(results, has_feedback=summary.output_format not in export.SPREADSHEET_FORMATS)
    if (lesson, State.UNREADABLE) in summary.omitted_students:
        print(f"Ask for an unreadable hand-in again, or run `beadbox override {lesson} STUDENT total POINTS`.")
    if course.settings.missing != "wait":
        _print_obstacles(summary)
    if summary.term:
        _print_term(summary.term)
    _print_next_step(summary, lesson)


def _print_obstacles(summary: ExportSummary) -> None:
    for lesson, results in summary.lessons.items():
        for obstacle in sorted({final.missing_rule_obstacle for final in results.students} - {""}):
            names = abbreviate_names(
                [final.name for final in results.students if final.missing_rule_obstacle == obstacle]
            )
            print(f"Check {lesson}: the rule for missing work is not applied to {names}, since {obstacle}.")


def _print_term(term: export.Term) -> None:
    final_count = sum(grade.is_final for grade in term.grades)
    print(f"{term.name or 'The course so far'}: {final_count} of {len(term.grades)} students have a term grade.")
    lines = [*grade.lines for grade in term.grades if not grade.is_final]
    if any(line.final and line.final.is_overdue and line.effect is Effect.PENDING for line in lines):
        print('Missing work waits for you: excuse it, give a total, or set missing = "zero" or "skip" in beadbox.toml.')


def _print_warnings(results: LessonResults, has_feedback: bool) -> None:
    warnings = [f"the extension for {name!r} matches no student" for name in results.unmatched_extensions]
    for result, task in results.get_unconfirmed_tasks():
        warnings.append(f"{task.name} of {result.name} changed after you marked it")
    if results.claims:
        warnings.append(
            f"{format_count(len(results.claims), 'partner')} named in my_name; see `beadbox group {results.lesson}`"
        )
    if names := [entry.name for entry in results.schedule.values() if not entry.has_work]:
        warnings.append("nothing is handed in" + (f" from {', '.join(names)}" if all(names) else ""))
    warnings += [f"not placed: {description}" for description in results.unplaced_files]
    if results.untimed_students:
        warnings.append(f"the late rule is not applied to {len(results.untimed_students)} whose time is unknown")
    for warning in warnings:
        print(f"Check {results.lesson}: {warning}.")
    if results.open_period and has_feedback:
        print(
            f"{results.lesson} is open {results.open_period}, so the feedback holds back the results of choice and "
            f"number questions. To send them, run `beadbox close {results.lesson}` and export again."
        )


def _print_next_step(summary: ExportSummary, lesson: str | None) -> None:
    reasons = {reason for _, reason in summary.omitted_students}
    upload_steps = UPLOAD_STEPS.get(summary.output_format)
    if OmissionReason.RESUBMITTED in reasons:
        print(f"Next: download again, and run `beadbox collect {lesson or 'LESSON'} THE_ZIP --worksheet FILE`.")
    elif State.NOT_GRADED in reasons:
        print(f"Next: `beadbox grade{f' {lesson}' if lesson else ''}`, then export again.")
    elif State.WAITING in reasons:
        print(f"Next: `beadbox mark {lesson or 'LESSON'}` for the answers that wait for you, then export again.")
    elif upload_steps:
        print(f"Next: {upload_steps}")
        return
    elif platform := summary.platform:
        print(f"Next, for {platform}: `beadbox export {lesson} --worksheet FILE`, with its own sheet of grades.")
    else:
        print(f"Next: `beadbox export {lesson or 'LESSON'} --to feedback` zips the students' feedback.")
    if upload_steps:
        print(f"What is final can be uploaded now: {upload_steps}")
