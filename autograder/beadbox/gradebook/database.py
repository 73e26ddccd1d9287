"""`gradebook.db`. It uses plain SQL, because importing nbgrader takes longer than grading a class."""

import contextlib
import functools
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from beadbox.core.course import Course
from beadbox.core.errors import DISK_FULL_ADVICE, StorageError
from beadbox.core.files import write_file
from beadbox.core.settings import FORMAT
from beadbox.gradebook import backups
from beadbox.gradebook.tables.adjustments import AdjustmentTables
from beadbox.gradebook.tables.attempts import AttemptTables
from beadbox.gradebook.tables.decisions import DecisionTables
from beadbox.gradebook.tables.history import HistoryTables
from beadbox.gradebook.tables.lessons import LessonTables
from beadbox.gradebook.tables.records import RecordTables
from beadbox.gradebook.tables.results import ResultTables
from beadbox.gradebook.tables.students import StudentRegistry
lazy from beadbox.gradebook.migrations import migrate_gradebook


class Gradebook:
    """A connection to the gradebook of `course`, with an attribute for each group of tables."""

    def __init__(self, course: Course, connection: sqlite3.Connection) -> None:
        self.course, self._connection = course, connection
        self.lessons = LessonTables(connection)
        self.attempts = AttemptTables(connection)
        self.results = ResultTables(connection)
        self.adjustments = AdjustmentTables(connection)
        self.decisions = DecisionTables(connection)
        self.history = HistoryTables(connection)
        self.records = RecordTables(connection)

    @functools.cached_property
    def students(self) -> StudentRegistry:
        return StudentRegistry(self._connection)

    @classmethod
    @contextlib.contextmanager
    def open(cls, course: Course) -> Iterator[Self]:
        """Yield the migrated gradebook. Changes outside `begin_transaction` are committed if the block succeeds."""
        path = course.gradebook_path
        if not path.is_file():
            _require_new_course(course, "is missing")
        try:
            with contextlib.closing(sqlite3.connect(path, timeout=30)) as connection:
                # Until the commit the file is untouched, so a sync program never copies half a transaction.
                connection.execute("PRAGMA cache_spill = OFF")
                (version,) = connection.execute("PRAGMA user_version").fetchone()
                if version > FORMAT:
                    raise StorageError(f"{path} was made by a newer beadbox. Upgrade beadbox to open it.")
                if not version:
                    _require_new_course(course, "has been emptied or replaced")
                if version < FORMAT:
                    migrate_gradebook(course, connection)
                if backups.is_older_than_backup(course, connection):
                    keep_advice = f"To keep it as it is, run `beadbox restore {path.name}`."
                    raise StorageError(f"{path} is older than its backup. {_get_restore_advice(course)} {keep_advice}")
                with connection:
                    yield cls(course, connection)
        except sqlite3.DatabaseError as error:
            raise StorageError(_describe_error(course, error)) from error

    @staticmethod
    def replace_file(course: Course, content: bytes) -> None:
        """Make the database `content`, which may be empty or older than the backups, the gradebook of `course`."""
        # SQLite would apply a leftover journal to the new file.
        Path(f"{course.gradebook_path}-journal").unlink(missing_ok=True)
        write_file(course.gradebook_path, content)
        (course.private_directory / backups.REVISION_FILE).unlink(missing_ok=True)
        with contextlib.closing(sqlite3.connect(course.gradebook_path)) as connection:
            migrate_gradebook(course, connection)

    def begin_transaction(self) -> contextlib.AbstractContextManager[object]:
        """Return a context that commits at its end, or rolls back after an exception."""
        return self._connection

    def write_backup(self) -> None:
        backups.write_backup(self.course, self._connection)


def _require_new_course(course: Course, condition: str) -> None:
    """Refuse to replace a lost gradebook by an empty one, which would silently drop manual scores and late flags."""
    if backups.list_backups(course) or course.get_report_path("index").is_file():
        raise StorageError(f"{course.gradebook_path} {condition}. {_get_restore_advice(course)}")


def _get_restore_advice(course: Course) -> str:
    advice = "Run `beadbox restore` to bring back its latest backup."
    if not backups.list_backups(course):
        advice = "It has no backup here: run `beadbox restore FILE` with a copy of yours, or `beadbox restore --empty`."
    return f"It holds your own marks and comments; the students' files are not affected. {advice}"


def _describe_error(course: Course, error: sqlite3.DatabaseError) -> str:
    unchanged = f"{course.gradebook_path} was left as it was"
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return f"{course.gradebook_path} is damaged ({error}). {_get_restore_advice(course)}"
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            return f"{unchanged}: the disk is full or cannot be written. {DISK_FULL_ADVICE}"
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            return f"{unchanged}: another program has locked it. Close that program, and run the command again."
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
            return f"{unchanged}: it cannot be opened for writing. Check the permissions of it and its directory."
    return f"{unchanged}: {error}. If another program has edited it, `beadbox restore` brings back its latest backup."
