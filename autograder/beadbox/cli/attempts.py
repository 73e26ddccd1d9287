"""Commands that decide which submission counts for a student: `group` and `attempts`."""

from typing import Annotated

import typer

from beadbox.cli.shared import ClassName, CourseDirectory, LessonName, open_course, print_section, print_table
from beadbox.core.errors import UsageError
lazy from beadbox.core.course import Course
lazy from beadbox.gradebook.attempt_selection import State
lazy from beadbox.gradebook.claims import Claim
lazy from beadbox.gradebook.final_results import Basis, FinalResult
lazy from beadbox.gradebook.students import StudentIndex, format_names
lazy from beadbox.reports.feedback import describe_attempt
lazy from beadbox.services import attempts, groups


def manage_groups(
    lesson: LessonName,
    students: Annotated[
        list[str] | None, typer.Argument(metavar="[STUDENT]...", help="A group's members, or one who worked alone.")
    ] = None,
    confirm: Annotated[bool, typer.Option("--confirm", help="Accept the partners that notebooks name.")] = False,
    directory: CourseDirectory = None,
    class_name: ClassName = "",
) -> None:
    """List or set pairs and groups. One hand-in credits each member."""
    if confirm and students:
        raise UsageError("Give either the students of one group, or --confirm.")
    course = open_course(directory)
    lesson = course.resolve_lesson(lesson)
    if students:
        summary = groups.set_group(course, lesson, students, class_name)
    else:
        summary = (groups.confirm_claims if confirm else groups.list_groups)(course, lesson, class_name)
    index = summary.index
    if not summary.groups:
        print(f"{lesson} has no groups.")
    print_section(f"Groups in {lesson}", [", ".join(format_names(index.names, group)) for group in summary.groups])
    print_section("Rejected", [_describe_claim(claim, index) for claim in summary.rejected_claims])
    print_section("Not confirmed", [_describe_claim(claim, index) for claim in summary.claims])
    if summary.claims:
        print(f"`beadbox group {lesson} --confirm` accepts each name that means one student.")
        print(
            f"`beadbox group {lesson} STUDENT...` sets one group, or rejects the claim if you name one student alone."
        )


def _describe_claim(claim: Claim, index: StudentIndex) -> str:
    candidates = " or ".join(map(index.describe_student, claim.candidates)) or "no known student"
    return f"the notebook of {format_names(index.names, [claim.submitter])[0]} names {claim.name!r}: {candidates}"


def manage_attempts(
    lesson: LessonName,
    student: Annotated[str, typer.Argument(metavar="[STUDENT]", help="The student's id or full name.")] = "",
    choice: Annotated[
        str, typer.Option("--count", metavar="WHICH", help="`best`, `latest`, an attempt's number, or `auto`.")
    ] = "",
    directory: CourseDirectory = None,
    class_name: ClassName = "",
) -> None:
    """List the attempts of a student or a lesson, and choose which count."""
    course = open_course(directory)
    lesson = course.resolve_lesson(lesson)
    if choice:
        attempts.choose_attempt(course, lesson, choice, student, class_name)
    if not (finals := attempts.list_attempts(course, lesson, student, class_name)):
        print(f"Nobody has more than one attempt at {lesson}.")
    for final in finals:
        remark = describe_attempt(final) if final.basis is Basis.ATTEMPT else f"Your {final.basis} counts."
        print(f"{final.name} ({final.id}). {remark if final.attempts else 'No attempt.'}".rstrip())
        print_table([_format_attempt(course, lesson, final, number) for number in range(1, len(final.attempts) + 1)])


def _format_attempt(course: Course, lesson: str, final: FinalResult, number: int) -> list[str]:
    attempt = final.attempts[number - 1]
    directory = course.get_submitted_directory(attempt.submitter, lesson)
    if attempt.version:
        directory = course.get_versions_directory(attempt.submitter, lesson) / attempt.version
    score = (
        f"{attempt.score:g}{' so far' * (attempt.state is State.WAITING)}"
        if attempt.score is not None
        else attempt.state
    )
    return [
        f"{'*' if number == final.attempt_number else ' '} {number}",
        f"{attempt.submitted_at:%Y-%m-%d %H:%M}" if attempt.submitted_at else "time unknown",
        "late" if attempt.days_late else "",
        score,
        course.format_path(directory),
    ]
