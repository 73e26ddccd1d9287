"""The `collect` command."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from beadbox.cli.shared import ClassName, CourseDirectory, LessonName, open_course
from beadbox.core.errors import UsageError
lazy from beadbox.services import collect
lazy from beadbox.services.collect import StoreOutcome
lazy from beadbox.services.roster import set_roster


def collect_submissions(
    lesson: LessonName,
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The platform's zip, or a folder.")],
    directory: CourseDirectory = None,
    roster: Annotated[Path | None, typer.Option(metavar="FILE", help="The class list. It is remembered.")] = None,
    worksheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Moodle's grading worksheet, for times and namesakes.")
    ] = None,
    owner_options: Annotated[
        list[str] | None,
        typer.Option("--place", metavar="TEXT=STUDENT", help="Whose the file with TEXT in its name is."),
    ] = None,
    assignment: Annotated[str, typer.Option(metavar="NAME", help="Which assignment, in a download from Teams.")] = "",
    class_name: ClassName = "",
) -> int:
    """Take in hand-ins from Moodle, Canvas, Teams, Drive or a folder."""
    course = open_course(directory)
    lesson, owners = course.resolve_lesson(lesson), _parse_owners(owner_options or [])
    if roster:
        set_roster(course, roster, class_name)
    summary = collect.collect_submissions(course, lesson, path, worksheet, owners, assignment, class_name)
    counts = Counter(summary.students.values())
    outcomes = ", ".join(f"{counts[outcome]} {outcome}" for outcome in StoreOutcome if counts[outcome]) or "none"
    scope = f" for {summary.class_name}" if summary.class_name else ""
    print(f"Collected {lesson}{scope} from {summary.platform or 'a folder of files'}. Hand-ins: {outcomes}.")
    if counts[StoreOutcome.CHANGED] or counts[StoreOutcome.OLDER]:
        print(f"Earlier versions are in {course.root / 'versions'}. `beadbox attempts {lesson}` shows which counts.")
    for note in summary.notes:
        print(note)
    if summary.absent_students:
        print(f"Nothing from {len(summary.absent_students)}: {', '.join(summary.absent_students)}.")
    if summary.unplaced_files:
        print(f"Not placed, and kept in {course.root / 'unplaced' / lesson}:", *summary.unplaced_files, sep="\n  ")
        print('To place one, run this command again with --place "PART OF ITS NAME=STUDENT".')
    if summary.refresh_error:
        raise summary.refresh_error
    if summary.students:
        print(f"Next: `beadbox grade {lesson}`.")
    return 0 if summary.students else 1


def _parse_owners(options: list[str]) -> dict[str, str]:
    """Return the student for each text in the `--place TEXT=STUDENT` options."""
    owners: dict[str, str] = {}
    for option in options:
        text, _, student = map(str.strip, option.partition("="))
        if not (text and student):
            raise UsageError('Write --place "TEXT=STUDENT", such as --place "Untitled3=Ana Ruiz".')
        if (owner := owners.setdefault(text, student)) != student:
            raise UsageError(f"--place gives {text!r} to both {owner} and {student}. Give each file its own text.")
    return owners
