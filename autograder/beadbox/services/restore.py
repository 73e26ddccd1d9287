"""Replacing the gradebook by a backup."""

from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from beadbox.core.course import Course
from beadbox.core.errors import InputFileError, NotFoundError, UsageError
from beadbox.core.files import compute_digest, write_file
from beadbox.gradebook.backups import get_backup_path, is_intact_gradebook, list_backups
from beadbox.gradebook.database import Gradebook
from beadbox.services.refresh import refresh_outputs
from beadbox.services.synchronization import open_gradebook


class RestoreSummary(NamedTuple):
    source: Path | None  # None for an empty gradebook, like `saved_at`
    saved_at: datetime | None
    replaced_copies: list[Path]


def restore_gradebook(course: Course, backup: Path | None = None, empty: bool = False) -> RestoreSummary:
    """Restore `backup`, by default the newest intact one, or else an `empty` gradebook."""
    if backup and empty:
        raise UsageError("Give either FILE or --empty.")
    with course.acquire_lock():
        source, saved_at, content = None, None, b""
        if not empty:
            source = _select_backup(course, backup)
            saved_at = datetime.fromtimestamp(source.stat().st_mtime, course.settings.get_time_zone())
            content = source.read_bytes()
        # The refresh below may overwrite the newest backup too.
        replaced_paths = filter(Path.is_file, [course.gradebook_path, *list_backups(course)[:1]])
        old_contents = dict.fromkeys(path.read_bytes() for path in replaced_paths)
        copies = [_save_copy(course, old_content) for old_content in old_contents if old_content not in (content, b"")]
        Gradebook.replace_file(course, content)
        with open_gradebook(course) as gradebook:
            refresh_outputs(gradebook)
    return RestoreSummary(source, saved_at, copies)


def _select_backup(course: Course, backup: Path | None) -> Path:
    if source := next(filter(is_intact_gradebook, [backup] if backup else list_backups(course)), None):
        return source
    if backup:
        raise InputFileError(f"{backup} is not an intact gradebook.")
    raise NotFoundError(f"{course.root} has no intact backup.")


def _save_copy(course: Course, content: bytes) -> Path:
    path = get_backup_path(course, f"replaced-{datetime.now(UTC):%Y-%m-%dT%H%M%SZ}-{compute_digest({'': content})[:6]}")
    write_file(path, content)
    return path
