"""Copies of the gradebook in `.beadbox/backups/`. Each is a whole SQLite database."""

import contextlib
import sqlite3
from datetime import UTC, datetime
from pathlib import Path

from beadbox.core.course import Course
from beadbox.core.files import write_file

RECENT_BACKUP_COUNT, DAILY_BACKUP_COUNT = 3, 7
REVISION_FILE = "backups/revision"


def get_backup_path(course: Course, label: str) -> Path:
    return course.private_directory / "backups" / f"gradebook-{label}.db"


def list_backups(course: Course) -> list[Path]:
    """Return the periodic backups, newest first, followed by those made before a migration."""
    patterns = (get_backup_path(course, label) for label in ("[0-9]*", "format-*"))
    return [path for pattern in patterns for path in sorted(pattern.parent.glob(pattern.name), reverse=True)]


def write_backup(course: Course, connection: sqlite3.Connection) -> None:
    """Write this hour's backup if the gradebook has changed, and delete the backups that have expired."""
    backups, revision_path = list_backups(course), course.private_directory / REVISION_FILE
    if backups and revision_path.is_file() and _read_header(backups[0]) == _read_header(course.gradebook_path):
        return
    _check_integrity(connection)
    with connection:
        revision = connection.execute("INSERT INTO beadbox_revision VALUES (NULL)").lastrowid
    write_file(get_backup_path(course, f"{datetime.now(UTC):%Y-%m-%dT%HZ}"), connection.serialize())
    write_file(revision_path, str(revision))
    periodic = [path for path in list_backups(course) if "format" not in path.name]
    last_by_day = {path.name.partition("T")[0]: path for path in reversed(periodic)}
    for path in set(periodic[RECENT_BACKUP_COUNT:]) - set(sorted(last_by_day.values())[-DAILY_BACKUP_COUNT:]):
        path.unlink()


def _read_header(path: Path) -> tuple[bytes, int]:
    """Return the database's header, whose change counter rises with each transaction, and its size."""
    with path.open("rb") as file:
        return file.read(100), path.stat().st_size


def is_older_than_backup(course: Course, connection: sqlite3.Connection) -> bool:
    """Return whether the gradebook lacks the latest backup's revision, as after a sync conflict or deleted rows."""
    path = course.private_directory / REVISION_FILE
    text = path.read_bytes() if path.is_file() else b""  # before the query, since a backup commits first
    (revision,) = connection.execute("SELECT coalesce(max(revision), 0) FROM beadbox_revision").fetchone()
    return text.isdigit() and revision < int(text)


def is_intact_gradebook(path: Path) -> bool:
    content = path.read_bytes()
    with contextlib.closing(sqlite3.connect(":memory:")) as connection, contextlib.suppress(sqlite3.DatabaseError):
        connection.deserialize(content or b"not a database")
        _check_integrity(connection)
        connection.execute("SELECT 1 FROM assignment")
        return True
    return False


def _check_integrity(connection: sqlite3.Connection) -> None:
    """Raise the error that SQLite raises when a query reads a corrupt page."""
    (report,) = connection.execute("PRAGMA quick_check(1)").fetchone()
    if report != "ok":
        error = sqlite3.DatabaseError("its integrity check failed")
        error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
        raise error
