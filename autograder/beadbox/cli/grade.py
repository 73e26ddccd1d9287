"""The `grade` command."""

import contextlib
import functools
import sys
from collections import Counter
from collections.abc import Callable
from typing import Annotated, Any, Literal

import typer
lazy import msgspec

from beadbox.cli.progress import show_download_progress, show_progress
from beadbox.cli.shared import (
    CourseDirectory,
    LessonName,
    OptionalLesson,
    TaskName,
    Undo,
    abbreviate_names,
    ask_confirmation,
    open_course,
    print_section,
)
from beadbox.core.errors import NoSandboxError, UsageError
lazy from beadbox.core.course import Course
lazy from beadbox.execution.runtime import install_runtime
lazy from beadbox.reports.class_report import summarize_tasks
lazy from beadbox.services import grade, named_mistakes

MAX_ALERT_COUNT = 15
Trusted = Annotated[
    bool, typer.Option("--trust-students", help="If a lesson has to run without a sandbox, do not ask.")
]


def grade_lessons(
    lesson: OptionalLesson = None,
    directory: CourseDirectory = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print only the results, as JSON.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Ignore cached results, and grade everyone.")] = False,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask cluster.")] = None,
    backend: Annotated[
        Literal["process", "wasm"] | None,
        typer.Option(case_sensitive=False, help="Where students' code runs. By default wasm, except on Linux."),
    ] = None,
    trusted: Trusted = False,
    class_name: Annotated[str, typer.Option("--class", metavar="NAME", help="Show only this class's results.")] = "",
) -> None:
    """Mark the hand-ins, and write the feedback and the class report.

    With no LESSON: each lesson that has work which is not graded.
    """
    if not lesson and (as_json or force):
        raise UsageError("--json and --force need a LESSON.")
    course = open_course(directory)
    names = [course.resolve_lesson(lesson)] if lesson else grade.find_ungraded_lessons(course)
    if not names:
        print("All that is handed in is graded.")
        return
    options = {"scheduler": scheduler, "backend": backend, "force": force, "class_name": class_name}
    run_grading(course, names, trusted, as_json, **options)


def run_grading(course: Course, lessons: list[str], trusted: bool, as_json: bool = False, **options: Any) -> None:
    """Mark all `lessons` before diagnosing any."""

    def store_marks(run: grade.GradingRun, trusted: bool) -> grade.GradingSummary:
        with show_progress() as progress, show_download_progress() as download_progress:
            return run.store_marks(progress=progress, download_progress=download_progress, trusted=trusted, **options)

    with contextlib.ExitStack() as resources:
        runs = [resources.enter_context(contextlib.closing(grade.GradingRun(course, lesson))) for lesson in lessons]
        for run in runs:
            summary = _run_with_consent(course, trusted, functools.partial(store_marks, run))
            if not as_json:
                print_summary(course, run.lesson, summary)
                sys.stdout.flush()
        for run in runs:
            if run.undiagnosed_count:
                with show_progress("The marks are saved. Explaining the wrong answers") as progress:
                    summary = run.store_diagnoses(progress)
    if as_json:
        sys.stdout.buffer.write(msgspec.json.encode({"lesson": lessons[0], "students": summary.results}) + b"\n")


def download_runtime() -> None:
    """Download the sandbox's runtime now, and print its directory.

    Copy its files to a computer that has no network.
    """
    with show_download_progress() as progress:
        directory = install_runtime(progress)
    print(directory)


def name_mistake(
    lesson: LessonName,
    task_name: TaskName,
    name: Annotated[str, typer.Argument(metavar="NAME", help="A name of your choice, such as forgets-last.")],
    group: Annotated[str, typer.Option(metavar="CODE", help="The group's code in the class report.")] = "",
    hint: Annotated[str, typer.Option(metavar="TEXT", help="What a student with this mistake reads.")] = "",
    undo: Undo = False,
    directory: CourseDirectory = None,
    trusted: Trusted = False,
) -> None:
    """Turn a group of wrong answers that behave alike into a known mistake with your hint."""
    course = open_course(directory)
    lesson = course.resolve_lesson(lesson)
    if undo:
        named_mistakes.delete_mistake(course, lesson, task_name, name)
        print(f"{name} is no longer a known mistake.")
    else:
        store_mistake = functools.partial(named_mistakes.name_mistake, course, lesson, task_name, name, hint, group)
        is_in_self_check = _run_with_consent(course, trusted, store_mistake)
        scope = "Feedback, and the self-check of later handouts, show" if is_in_self_check else "Feedback shows"
        print(f"{name} is now a known mistake. {scope} your hint.")
    if course.list_submitters(lesson):
        run_grading(course, [lesson], trusted)


def _run_with_consent[T](course: Course, trusted: bool, run_service: Callable[..., T]) -> T:
    """Call `run_service(trusted=...)`. If it has no sandbox, warn each time, and ask once for a course."""
    try:
        return run_service(trusted=False)
    except NoSandboxError as error:
        warning = "Accidents are stopped, but a determined student could reach your files."
        print(f"Note: {error.reason}. {warning}", file=sys.stderr)
        if not (trusted or grade.has_consent(course)):
            if not ask_confirmation("Run students' code on this computer without a sandbox?"):
                raise
            grade.record_consent(course)
    return run_service(trusted=True)


def print_summary(course: Course, lesson: str, summary: grade.GradingSummary) -> None:
    results = summary.results
    tasks = [*result.tasks for result in results]
    names = summary.lesson_results.format_names()
    cached_count = summary.submission_count - summary.graded_count
    cache_note = f"; {cached_count} had not changed" if cached_count else ""
    print(f"{lesson}: marked {summary.graded_count} of {summary.submission_count} hand-ins{cache_note}.")
    if scores := [result.score for result in results if result.score is not None and result.tasks]:
        print(f"Mean so far: {sum(scores) / len(scores):.1f} of {max(result.max_score for result in results):g}.")
    mistakes = Counter(f"{task.name}: {task.mistake}" for task in tasks if task.mistake)
    print_section("Commonest mistakes", [f"{mistake} ({count})" for mistake, count in mistakes.most_common(3)])
    finals = summary.lesson_results.students
    suffixes = {final.id: " so far" for final in finals if final.list_candidate_results() and final.score is None}
    changes = [
        f"{names.get(student, student)}: {_format_score(old)} to {_format_score(new)}{suffixes.get(student, '')}"
        for student, (old, new) in summary.changed_scores.items()
    ]
    print_section("Changed marks", changes)
    alerts = [f"{names[result.id]}: {alert}" for result in results for alert in result.alerts]
    print_section("Look at these", alerts[:MAX_ALERT_COUNT])
    if untimed_students := summary.lesson_results.untimed_students:
        print_section("The time is unknown, so the late rule is not applied", [abbreviate_names(untimed_students)])
    print(f"Class report: {summary.report_path.as_uri()}")
    waiting_count = sum(task.pending_count for task in summarize_tasks(summary.lesson_results))
    manual_step = f"`beadbox mark {lesson}` for the {waiting_count} answers that wait for you, then "
    print(f"Next: {manual_step if waiting_count else ''}`beadbox export {lesson}`.")


def _format_score(score: float | None) -> str:
    return "no mark" if score is None else f"{score:g}"
