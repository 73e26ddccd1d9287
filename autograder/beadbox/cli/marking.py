"""Commands for manual scores, excuses, part credit and dropped tasks."""

import contextlib
from typing import Annotated
lazy import threading
lazy import webbrowser

import typer

from beadbox.cli.shared import (
    ClassName,
    CourseDirectory,
    LessonName,
    StudentName,
    TaskName,
    Undo,
    abbreviate_names,
    format_count,
    open_course,
)
lazy from beadbox.gradebook.final_results import Basis, FinalResult
lazy from beadbox.services import excuse, override, task_rules
lazy from beadbox.web.marking import MarkingServer

Points = Annotated[str, typer.Argument(metavar="POINTS", help="Your mark, or `auto` to take it back.")]


def serve_marking_page(
    lesson: LessonName,
    directory: CourseDirectory = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the page's address.")] = False,
    class_name: ClassName = "",
) -> None:
    """Mark written answers, or change any mark, in the browser."""
    course = open_course(directory)
    lesson = course.resolve_lesson(lesson)
    with MarkingServer(course, lesson, class_name) as server, contextlib.suppress(KeyboardInterrupt):
        print(f"Mark at {server.url}\nAll is saved as you go. Press Ctrl-C here when you have finished.", flush=True)
        if not no_browser:
            # With some browsers, `open` blocks until they exit.
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()
    server.refresh_pages()
    print(f"\nThe feedback and {course.get_report_path(lesson)} are up to date. Next: `beadbox export {lesson}`.")


def override_score(
    lesson: LessonName,
    student: StudentName,
    task_name: Annotated[str, typer.Argument(metavar="TASK", help="The task's name, or `total` for the lesson.")],
    points: Points,
    comment: Annotated[str | None, typer.Option(metavar="TEXT", help="Shown in the student's feedback.")] = None,
    directory: CourseDirectory = None,
    class_name: ClassName = "",
) -> None:
    """Give your own mark for one task of one student, or for their whole lesson."""
    course = open_course(directory)
    lesson = course.resolve_lesson(lesson)
    final, task = override.override_score(course, lesson, student, task_name, points, comment, class_name)
    description = f"the lesson has {describe_score(final)}"
    if task:
        state = "waits for your mark" if task.score is None else f"has {task.score:g} of {task.max_score:g}"
        description = f"{task.name} {state}; {description}"
    print(f"{final.name}: {description}. The feedback and the report are up to date.")
    if task and len(final.attempts) > 1:
        print(f"There are {len(final.attempts)} attempts. `beadbox attempts {lesson} {final.id}` shows which counts.")
    if task and final.partners:
        print("A task's mark is the whole group's. To change one member's score, give them a `total`.")
    if task and final.basis is Basis.TOTAL:
        print(f"Your total stays. `beadbox override {lesson} {final.id} total auto` takes it back.")
    if (old_comment := task.comment if task else final.comment) and comment is None:
        print(f"Your earlier comment stays: {old_comment}")


def describe_score(final: FinalResult) -> str:
    if not final.result or final.result.score is None:
        return f"no mark ({final.state})"
    return f"{final.result.score:g} of {final.result.max_score:g}{' so far' if final.score is None else ''}"


def excuse_students(
    lesson: LessonName,
    students: Annotated[list[str] | None, typer.Argument(metavar="[STUDENT]...", help="Ids or full names.")] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Shown in the feedback and with the term grade.")] = "",
    undo: Undo = False,
    directory: CourseDirectory = None,
    class_name: ClassName = "",
) -> None:
    """Excuse a student, or a whole class, and leave the lesson out of their term grade."""
    course = open_course(directory)
    lesson = course.resolve_lesson(lesson)
    names = excuse.excuse_students(course, lesson, students or [], reason, class_name, undo)
    print(f"{'No longer excused' if undo else 'Excused'} from {lesson}: {abbreviate_names(names) or 'nobody'}.")


def credit_mistake(
    lesson: LessonName,
    task_name: TaskName,
    mistake: Annotated[str, typer.Argument(metavar="MISTAKE", help="Its name in the report.")],
    points: Points,
    directory: CourseDirectory = None,
    class_name: ClassName = "",
) -> None:
    """Give part credit to everyone who made one mistake, also in later hand-ins."""
    course = open_course(directory)
    task, names = task_rules.credit_mistake(
        course, course.resolve_lesson(lesson), task_name, mistake, points, class_name
    )
    students = f"{format_count(len(names), 'student')}{': ' if names else ''}{abbreviate_names(names)}"
    print(f"{task.name}, {mistake}: part credit now goes to {students}. Your own marks stay as they are.")


def drop_task(
    lesson: LessonName,
    task_name: TaskName,
    undo: Undo = False,
    directory: CourseDirectory = None,
    class_name: ClassName = "",
) -> None:
    """Leave a task out of the scores and the maximum, for one class or for all."""
    course = open_course(directory)
    task, _ = task_rules.drop_task(course, course.resolve_lesson(lesson), task_name, class_name, undo)
    outcome = "counts again" if undo else "is dropped"
    print(f"{task.name} ({format_count(task.max_score, 'point')}) {outcome} for {class_name or 'everyone'}.")
