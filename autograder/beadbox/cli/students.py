"""The `student` commands."""

from pathlib import Path
from typing import Annotated

import typer

from beadbox.cli.shared import (
    ClassName,
    CourseDirectory,
    StudentName,
    ask_confirmation,
    open_course,
    print_section,
    print_table,
)
from beadbox.core.errors import StateError
lazy from beadbox.core.datetimes import format_duration
lazy from beadbox.services import erase, students
lazy from beadbox.services.refresh import refresh_course
lazy from beadbox.services.roster import set_roster


def list_students(directory: CourseDirectory = None, class_name: ClassName = "") -> None:
    """List the students by class and surname."""
    index, ids = students.list_students(open_course(directory), class_name)
    rows = [("Id", "Name", "Class", "Email", "")]
    for student in ids:
        remarks = ["not on the roster"] if index.enrolled and student not in index.enrolled else []
        remarks += [f"formerly {name}" for name in sorted(index.aliases[student] - {index.names[student]})]
        if student in index.allowances:
            remarks.append(f"{format_duration(index.allowances[student])} after every deadline")
        class_name, email = (
            index.class_names.get(index.classes.get(student, ""), ""),
            index.keys[student].get("email", ""),
        )
        rows.append((student, index.names[student], class_name, email, "; ".join(remarks)))
    print_table(rows if ids else [["There are no students yet. Add a roster with `beadbox student import FILE`."]])


def import_roster(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="A CSV or XLSX file.")],
    directory: CourseDirectory = None,
    class_name: ClassName = "",
) -> None:
    """Take in the roster of the course, or of one class."""
    course = open_course(directory)
    set_roster(course, path, class_name)
    index = refresh_course(course).index
    sizes = [f"{name} has {len(index.list_members(class_id))}" for class_id, name in index.class_names.items()]
    print("; ".join([f"Students on the rosters: {len(index.enrolled)}", *sizes]) + ".")


def rename_student(
    student: StudentName,
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="`Ana Novak`, or `Novak Horvat, Ana` to show the surname.")
    ],
    directory: CourseDirectory = None,
    class_name: ClassName = "",
) -> None:
    """Change a student's name. Hand-ins under the old one still reach them."""
    student, name = students.rename_student(open_course(directory), student, name, class_name)
    print(f"{student} is now {name}.")


def merge_students(
    duplicate: Annotated[str, typer.Argument(metavar="DUPLICATE", help="The entry that goes.")],
    student: Annotated[str, typer.Argument(metavar="STUDENT", help="The entry that stays.")],
    directory: CourseDirectory = None,
) -> None:
    """Make two entries one student, with the work and marks of both."""
    duplicate, student, changes = students.merge_students(open_course(directory), duplicate, student)
    print(f"{student} now has the work and marks of {duplicate}. In a lesson that both handed in, both are attempts.")
    print_section("Changed results", changes)


def move_student(
    student: StudentName,
    new_class: Annotated[str, typer.Argument(metavar="CLASS", help="The student's new class.")] = "",
    class_option: Annotated[str, typer.Option("--class", metavar="NAME", help="The same as CLASS.")] = "",
    correction: Annotated[bool, typer.Option("--correction", help="They have been in that class all along.")] = False,
    directory: CourseDirectory = None,
) -> None:
    """Move a student to another class. Lessons that they have had keep the old class's rules."""
    name, class_name = students.move_student(open_course(directory), student, new_class or class_option, correction)
    print(f"{name} is now in {class_name}.")


def set_allowance(
    student: StudentName,
    duration: Annotated[str, typer.Argument(metavar="TIME", help='Such as "2 days" or "36 hours". 0 ends it.')],
    directory: CourseDirectory = None,
    class_name: ClassName = "",
) -> None:
    """Give a student extra time after every deadline."""
    name, allowance = students.set_allowance(open_course(directory), student, duration, class_name)
    print(f"{name} has {format_duration(allowance) if allowance else 'no extra time'} after every deadline.")


def erase_student(
    student: StudentName,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    directory: CourseDirectory = None,
    class_name: ClassName = "",
) -> None:
    """Remove every trace of a student from the course, also from its backups."""
    course = open_course(directory)
    student, description = erase.describe_student(course, student, class_name)
    if not (
        yes or ask_confirmation(f"Erase {description}, with all their work and marks? Nothing can bring them back.")
    ):
        raise StateError("Nothing was erased. To erase without this question, add --yes.")
    print("Searching every file of the course...", flush=True)
    summary = erase.erase_student(course, student)
    print(f"Erased {description}. The log and any export that named them are deleted.")
    print_section("Removed from these files of yours", summary.edited_paths)
    print_section("These still hold the name, or could not be searched. Check them yourself", summary.remaining_paths)
