"""Parameters, prompts and formatting that several commands use."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

lazy from beadbox.core.course import Course
lazy from beadbox.services.log import attach_log

MAX_LISTED_NAMES = 8
LessonName = Annotated[str, typer.Argument(metavar="LESSON", help="A lesson's name, or a part of it.")]
OptionalLesson = Annotated[str | None, typer.Argument(metavar="[LESSON]", help="A lesson's name, or a part of it.")]
CourseDirectory = Annotated[
    Path | None, typer.Option("--course", metavar="DIR", help="The course, if you are not in its folder.")
]
StudentName = Annotated[str, typer.Argument(metavar="STUDENT", help="The student's id or full name.")]
ClassName = Annotated[str, typer.Option("--class", metavar="NAME", help="One class of the course.")]
TermName = Annotated[str, typer.Option("--term", metavar="NAME", help="By default the latest term that has begun.")]
TaskName = Annotated[str, typer.Argument(metavar="TASK", help="The task's name.")]
Undo = Annotated[bool, typer.Option("--undo", help="Take it back.")]


def open_course(directory: Path | None) -> Course:
    course = Course.find_course(directory)
    attach_log(course)
    return course


def sanitize_line(line: str) -> str:
    """Return `line` without control characters, which students' text must not send to the terminal."""
    return "".join(character if character.isprintable() else " " for character in line)


def print_section(title: str, lines: Sequence[str]) -> None:
    if lines:
        print(f"{title}:", *map(sanitize_line, lines), sep="\n  ")


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(sanitize_line("  ".join(map(str.ljust, row, widths, strict=True))).rstrip())


def abbreviate_names(names: list[str]) -> str:
    text = ", ".join(names[:MAX_LISTED_NAMES])
    return f"{text} and {len(names) - MAX_LISTED_NAMES} more" if len(names) > MAX_LISTED_NAMES else text


def format_count(count: float, noun: str) -> str:
    return f"{count:g} {noun}" if count == 1 else f"{count:g} {noun}s"


def ask_confirmation(question: str) -> bool:
    """Return the answer to `question`, or False if there is no input, as in a script."""
    try:
        return typer.confirm(question, err=True)
    except typer.Abort:
        typer.echo(err=True)
        return False
