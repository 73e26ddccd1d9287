"""The command line, which parses arguments, calls a service and prints. Lazy imports keep `--help` fast."""

import errno
import functools
import io
import sys
from collections.abc import Callable
from typing import Annotated
lazy import shlex

import typer

from beadbox import __version__
from beadbox.cli import attempts, author, collect, course, export, grade, marking, release, status, students, term
from beadbox.core.errors import DISK_FULL_ADVICE, BeadboxError, WorkerLostError
lazy from beadbox.core.log import logger
lazy from beadbox.services.log import detach_log, log_errors

INTERRUPTED_STATUS = 130  # typer's exit status after Ctrl-C
# In the order in which a teacher uses them. A command may return an exit status.
COMMANDS: frozendict[str, Callable[..., int | None]] = frozendict(
    demo=course.run_demo,
    init=course.create_course,
    guide=release.write_guides,
    lab=release.open_lab,
    release=release.release_lesson,
    collect=collect.collect_submissions,
    grade=grade.grade_lessons,
    mark=marking.serve_marking_page,
    override=marking.override_score,
    excuse=marking.excuse_students,
    mistake=grade.name_mistake,
    credit=marking.credit_mistake,
    drop=marking.drop_task,
    group=attempts.manage_groups,
    attempts=attempts.manage_attempts,
    close=release.close_lesson,
    export=export.export_results,
    status=status.show_status,
    bonus=term.set_bonus,
    term=term.explain_term_grade,
    history=term.show_history,
    new=author.create_lesson,
    build=author.build_lessons,
    prove=author.prove_lessons,
    otter=author.write_autograder_zip,
    runtime=grade.download_runtime,
    upgrade=course.upgrade_course,
    restore=course.restore_gradebook,
    merge=course.merge_course,
    new_year=course.start_new_year,
)
STUDENT_COMMANDS: frozendict[str, Callable[..., int | None]] = frozendict(
    {
        "list": students.list_students,
        "import": students.import_roster,
        "rename": students.rename_student,
        "merge": students.merge_students,
        "move": students.move_student,
        "allow": students.set_allowance,
        "erase": students.erase_student,
    }
)
app = typer.Typer(
    help="Machine learning from scratch, and the autograder that marks it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _register_command(group: typer.Typer, name: str, command: Callable[..., int | None]) -> None:
    # These must reject -1 as a score, not as an unknown option.
    @group.command(name, context_settings={"ignore_unknown_options": name in ("override", "credit", "bonus")})
    @functools.wraps(command)
    def run_command(**arguments: object) -> None:
        command_line = "beadbox student erase" if name == "erase" else shlex.join(["beadbox", *sys.argv[1:]])
        try:
            with log_errors(command_line):
                exit_status = command(**arguments) or 0
            if name not in ("status", "list"):  # they only read
                logger.info("Finished with status %d: %s", exit_status, command_line)
        finally:
            detach_log()
        raise typer.Exit(exit_status)


for name, command in COMMANDS.items():
    _register_command(app, name.replace("_", "-"), command)
app.add_typer(student_app := typer.Typer(no_args_is_help=True), name="student", help="List and correct the students.")
for name, command in STUDENT_COMMANDS.items():
    _register_command(student_app, name, command)


@app.callback(invoke_without_command=True)
def show_version(
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    if version:
        print(f"beadbox {__version__}")
        raise typer.Exit


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")  # Windows would drop characters when redirected
    try:
        app()
    except WorkerLostError as error:
        sys.exit(f"A worker process was lost ({error}). Run the same command again.")
    except BeadboxError as error:
        sys.exit(str(error))
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            sys.exit(f"The disk is full, so a file could not be written. {DISK_FULL_ADVICE}")
        cause = f"{error.strerror}: {error.filename}" if error.filename else str(error)
        sys.exit(f"{cause}. Everything saved so far is kept. Correct that, and run the same command again.")
    except SystemExit as exit_request:
        if exit_request.code == INTERRUPTED_STATUS:
            typer.echo("Stopped by Ctrl-C. Everything saved so far is kept. Run the same command to finish.", err=True)
        raise
