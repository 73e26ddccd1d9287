"""Migrating a gradebook to the current format, in one transaction and after a backup."""

import sqlite3
from pathlib import Path

import msgspec

from beadbox.core.course import Course
from beadbox.core.errors import StorageError
from beadbox.core.files import read_files, write_file
from beadbox.core.results import Result
from beadbox.core.settings import FORMAT
from beadbox.gradebook.attempts import Attempt, read_attempt_files, summarize_submission
from beadbox.gradebook.backups import get_backup_path
from beadbox.gradebook.lesson_key import compute_lesson_key
from beadbox.gradebook.migrations.format_1 import has_graded_answers, is_lesson_edited
from beadbox.gradebook.tables.attempts import AttemptTables
from beadbox.gradebook.versions import list_versions, remove_timestamp
from beadbox.notebook.identity import compute_work_digest


def migrate_gradebook(course: Course, connection: sqlite3.Connection) -> None:
    """Migrate to `FORMAT`. Version 0 is an empty database, or one that only nbgrader has used."""
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        # Another command may have migrated it meanwhile.
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        columns = connection.execute("PRAGMA table_info(assignment)").fetchall()
        if 0 < len(columns) < 4:
            raise StorageError(f"{course.gradebook_path} is from an older nbgrader. First run `nbgrader db upgrade`.")
        if columns and version < FORMAT:
            write_file(get_backup_path(course, f"format-{version}"), connection.serialize())
        if version < 1:
            _run_script(connection, "format_1.sql")
        if version < 2:
            _run_script(connection, "format_2.sql")
            _create_current_attempts(course, connection)
            _link_results_to_attempts(course, connection)
        if version < 3:
            _run_script(connection, "format_3.sql")
            _link_versions_to_attempts(course, connection)
        connection.execute(f"PRAGMA user_version = {max(version, FORMAT)}")


def _run_script(connection: sqlite3.Connection, name: str) -> None:
    """Run the SQL file `name` within the open transaction, which `executescript` would commit."""
    for statement in Path(__file__).with_name(name).read_text(encoding="utf-8").split(";\n"):
        connection.execute(statement)


def _create_current_attempts(course: Course, connection: sqlite3.Connection) -> None:
    """Move times and late flags to attempts, so that `beadbox_hand_in` keeps only the feedback addresses."""
    for lesson, student, late in connection.execute("SELECT lesson, student, late FROM beadbox_hand_in").fetchall():
        if files := read_attempt_files(course, course.get_submitted_directory(student, lesson)):
            AttemptTables(connection).record_attempt(lesson, student, Attempt(*summarize_submission(files), late))
    connection.execute("ALTER TABLE beadbox_hand_in DROP COLUMN stamp")
    connection.execute("ALTER TABLE beadbox_hand_in DROP COLUMN late")


def _link_results_to_attempts(course: Course, connection: sqlite3.Connection) -> None:
    """Add the keys, which format 1 lacks, to each result whose lesson and files have not changed."""
    for (lesson,) in connection.execute("SELECT DISTINCT lesson FROM beadbox_result").fetchall():
        lesson_key = compute_lesson_key(course, lesson)
        if is_lesson_edited(course, connection, lesson):
            continue
        query = "SELECT student, result FROM beadbox_result WHERE lesson = ? AND digest > ''"
        for student, encoded in connection.execute(query, [lesson]).fetchall():
            files = read_attempt_files(course, course.get_submitted_directory(student, lesson))
            result = msgspec.json.decode(encoded, type=Result)
            if has_graded_answers(result, files, read_files(course.get_autograded_directory(student, lesson))):
                query = "UPDATE beadbox_result SET digest = ?, lesson_key = ? WHERE lesson = ? AND student = ?"
                connection.execute(query, [summarize_submission(files).digest, lesson_key, lesson, student])


def _link_versions_to_attempts(course: Course, connection: sqlite3.Connection) -> None:
    """Give each attempt from format 1 the digest of its files in `versions/`, unless they are the current work."""

    def compute_work(directory: Path) -> str:
        return compute_work_digest(remove_timestamp(read_files(directory)).values())

    query = "SELECT DISTINCT lesson, student FROM beadbox_attempt WHERE digest = '' AND work > ''"
    for lesson, student in connection.execute(query).fetchall():
        directories = {compute_work(directory): directory for directory in list_versions(course, student, lesson)}
        if directories:
            directories.pop(compute_work(course.get_submitted_directory(student, lesson)), None)
        for work, directory in directories.items():
            digest = summarize_submission(read_attempt_files(course, directory)).digest
            query = "UPDATE beadbox_attempt SET digest = ? WHERE (lesson, student, work, digest) = (?, ?, ?, '')"
            connection.execute(query, [digest, lesson, student, work])
