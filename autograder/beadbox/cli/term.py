"""Commands for the term: bonus points, a grade's explanation, and the history of scores."""

from typing import Annotated

import typer

from beadbox.cli.shared import (
    ClassName,
    CourseDirectory,
    OptionalLesson,
    StudentName,
    TermName,
    open_course,
    print_table,
)
lazy from beadbox.services import history, term


def set_bonus(
    student: StudentName,
    points: Annotated[str, typer.Argument(metavar="POINTS", help="Percentage points. 0 takes the bonus back.")],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Each reason has its own bonus.")] = "",
    directory: CourseDirectory = None,
    term_name: TermName = "",
    class_name: ClassName = "",
) -> None:
    """Add percentage points to a student's term grade."""
    bonus = term.set_bonus(open_course(directory), student, points, reason, term_name, class_name)
    amount = f"+{bonus.points:g} percentage points" if bonus.points else "no bonus"
    print(f"{bonus.student}: {amount}{f' for {bonus.reason}' * bool(bonus.reason)} in {bonus.term or 'the course'}.")


def explain_term_grade(
    student: StudentName, directory: CourseDirectory = None, term_name: TermName = "", class_name: ClassName = ""
) -> None:
    """Explain a student's term grade, line by line."""
    name, statement, path = term.explain_term_grade(open_course(directory), student, term_name, class_name)
    print(f"{', '.join(filter(None, [name, statement.class_name]))}: {statement.title}. {statement.method}")
    rows = [(line.lesson, line.score, line.contribution, line.explanation) for line in statement.lines]
    print_table([("Lesson", "Points", "Counts as", ""), *rows])
    print_table(statement.steps)
    if path.is_file():
        print(f"To print: {path.as_uri()}")


def show_history(
    lesson: OptionalLesson = None,
    student: Annotated[str, typer.Argument(metavar="[STUDENT]", help="The student's id or full name.")] = "",
    student_option: Annotated[str, typer.Option("--student", metavar="STUDENT", help="In every lesson.")] = "",
    directory: CourseDirectory = None,
    class_name: ClassName = "",
) -> None:
    """List each change to a score: what, when, from which value, and why."""
    course = open_course(directory)
    lesson = course.resolve_lesson(lesson) if lesson else ""
    if not (changes := history.list_changes(course, lesson, student or student_option, class_name)):
        print("No score has changed yet.")
        return
    rows = [
        (f"{change.time:%Y-%m-%d %H:%M:%S}", name, change.lesson or "bonus", *change[3:]) for name, change in changes
    ]
    print_table([("When", "Student", "Lesson", "What", "From", "To", "Why"), *rows])
