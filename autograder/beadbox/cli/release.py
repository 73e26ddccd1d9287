"""Commands that prepare, release and close a lesson."""

import sys
from typing import Annotated
lazy import subprocess

import typer

from beadbox.cli.shared import ClassName, CourseDirectory, LessonName, OptionalLesson, ask_confirmation, open_course
from beadbox.core.errors import StateError
lazy from beadbox.services import guide, release


def write_guides(lesson: OptionalLesson = None, directory: CourseDirectory = None) -> None:
    """Write the teacher's guide and worksheets, ready to print."""
    for path in guide.write_guides(open_course(directory), lesson):
        print(f"Open and print {path}")


def open_lab(
    lesson: OptionalLesson = None,
    directory: CourseDirectory = None,
    edit: Annotated[bool, typer.Option("--edit", help="Open the lesson as it is written, to change it.")] = False,
) -> int:
    """Open a working copy of the student's notebook in JupyterLab."""
    root, path = guide.prepare_lab(open_course(directory), lesson, edit)
    print(f"Opening {root}. Press Ctrl-C here when you have finished.", flush=True)
    try:
        return subprocess.call([sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={root}", path], cwd=root)
    except KeyboardInterrupt:
        return 0


def release_lesson(
    lesson: LessonName,
    directory: CourseDirectory = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask, even if it carries open tasks' solutions.")] = False,
    class_name: ClassName = "",
) -> None:
    """Write the handout that students get."""
    course = open_course(directory)
    lesson = course.resolve_lesson(lesson)
    warnings = "" if yes else " ".join(map(_describe_exposure, release.find_exposures(course, lesson)))
    if warnings and not ask_confirmation(f"{warnings} Release {lesson} all the same?"):
        raise StateError(f"{lesson} is not released. To release it all the same, add --yes.")
    (archive, notebook), open_period = release.release_lesson(course, lesson, class_name)
    print(f"Give students one of these:\n  {archive}  (for Jupyter)\n  {notebook}  (one file, for Colab)")
    print(lesson, f"is open {open_period}." if open_period else "is past its deadline, or everyone has handed it in.")
    print(f"Next, when they have handed in: `beadbox collect {lesson} THE_ZIP`.")


def _describe_exposure(exposure: release.Exposure) -> str:
    carrier, content, owner, open_period = exposure
    if open_period:
        return f"{carrier} carries {content} of {owner}, which is open {open_period}. `beadbox close {owner}` ends it."
    return f"{carrier} is already released, and carries {content} of {owner}."


def close_lesson(lesson: LessonName, directory: CourseDirectory = None, class_name: ClassName = "") -> None:
    """End an open lesson, so that its answers may go out."""
    course = open_course(directory)
    lesson = course.resolve_lesson(lesson)
    schedule, scope = release.close_lesson(course, lesson, class_name), f" for {class_name}" if class_name else ""
    if open_period := release.describe_open_period(schedule):
        print(f"Closed {lesson}{scope}. Its answers stay back, since it is open {open_period}.")
    else:
        print(
            f"Closed {lesson}{scope}. Its feedback explains every answer, and later handouts may carry its solutions."
        )
        if later_classes := [entry.name for entry in schedule if not (entry.is_released or entry.has_work)]:
            print(f"If {' or '.join(later_classes)} is still to have it, release it there before you return feedback.")
    advice = f" To open it again, run `beadbox release {lesson}`." if lesson in course.list_authored_lessons() else ""
    print(f"Late work is still collected and graded.{advice}")
