"""Commands that create and maintain a course."""

from pathlib import Path
from typing import Annotated

import typer

from beadbox.cli.grade import print_summary
from beadbox.cli.progress import show_progress
from beadbox.cli.shared import CourseDirectory, format_count, open_course, print_section
lazy from beadbox.core.datetimes import format_datetime
lazy from beadbox.services import build, demo, merge, new_year, restore, upgrade
lazy from beadbox.services.log import attach_log


def run_demo(directory: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="A new folder.")] = None) -> None:
    """Grade a simulated class in a new course, to see how it works."""
    course = demo.create_demo_course(directory)
    attach_log(course)
    print(f"Made a course in {course.root}, and collected a simulated class from a Moodle zip.")
    with show_progress() as progress:
        summary = demo.grade_demo_course(course, progress)
    print_summary(course, demo.LESSON, summary)
    print(f"Those commands work in the course's folder: `cd {directory or course.root.name}` first.")


def create_course(directory: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")]) -> None:
    """Make a course with every lesson built."""
    course = build.init_course(directory)
    attach_log(course)
    print(f"Made a course with {len(course.list_lessons())} lessons in {course.root}")
    print("Next, in that folder: `beadbox lab entropy` to try a lesson, `beadbox release entropy` to hand it out.")


def upgrade_course(directory: CourseDirectory = None) -> None:
    """Bring in this version's lessons, keeping your edits and marks."""
    print(*upgrade.upgrade_course(open_course(directory)) or ["The lessons are up to date."], sep="\n")


def restore_gradebook(
    backup: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="By default the latest backup.")] = None,
    directory: CourseDirectory = None,
    empty: Annotated[bool, typer.Option("--empty", help="Start an empty gradebook, without your own marks.")] = False,
) -> None:
    """Bring back a lost or damaged gradebook from a backup."""
    course = open_course(directory)
    source, saved_at, replaced_copies = restore.restore_gradebook(course, backup, empty)
    if saved_at:
        print(f"Restored {course.gradebook_path.name} as it was on {format_datetime(saved_at)}, from {source}")
    else:
        print("Started an empty gradebook.")
    for path in replaced_copies:
        print(f"What it replaces is kept as {path}")
    print("Next: `beadbox grade` for any work that is newer, and `beadbox status` for what waits for you.")


def merge_course(
    other_directory: Annotated[Path, typer.Argument(metavar="OTHER", help="Another course. It is not changed.")],
    class_name: Annotated[str, typer.Option("--class", metavar="NAME", help="The class of its students.")] = "",
    own_class_name: Annotated[
        str, typer.Option("--own-class", metavar="NAME", help="The class of this course's students, if they have none.")
    ] = "",
    directory: CourseDirectory = None,
) -> None:
    """Bring another course's students, work and marks into this one, as a class."""
    summary = merge.merge_course(open_course(directory), other_directory, class_name, own_class_name)
    print(f"Merged {format_count(summary.student_count, 'student')} from {other_directory}, which is unchanged.")
    print_section("Lessons added", summary.added_lessons)
    print_section(
        "Lessons that differ between the courses; grading one again applies this course's version",
        summary.differing_lessons,
    )
    print_section("Names that are also in another class; `beadbox student merge` joins two entries", summary.namesakes)
    print_section("Results that differ from before", summary.changed_results)
    print("Next: `beadbox status`." if summary.changed_results else "Every mark is as it was.")


def start_new_year(
    new_directory: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    directory: CourseDirectory = None,
) -> None:
    """Make next year's course from this one: your lessons and settings, and no students."""
    new_course, omitted_names = new_year.start_new_year(open_course(directory), new_directory)
    print(f"Made a course with your {format_count(len(new_course.list_lessons()), 'lesson')} in {new_course.root}")
    print("It has no students, classes, deadlines or extensions. This course is unchanged.")
    print_section("Files of yours that were not copied, since they may name students", omitted_names)
