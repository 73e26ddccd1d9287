"""Attempts: a record of each version that a student has submitted.

The files in `submitted/` decide which attempt is current, so a submission that arrives by any route is detected.
"""

import itertools
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from beadbox.core.course import METADATA_FILES, TIMESTAMP_FILE, Course
from beadbox.core.datetimes import format_timestamp, parse_timestamp
from beadbox.core.files import compute_digest, list_files


def get_current_timestamp() -> str:
    return format_timestamp(datetime.now(UTC))


def normalize_timestamp(text: str) -> str:
    """Return the `text` of a `timestamp.txt` as `format_timestamp` writes it, or "" if it is not a time."""
    try:
        return format_timestamp(parse_timestamp(text)) if text else ""
    except ValueError, OverflowError:
        return ""


@dataclass(frozen=True)
class Attempt:
    """A row of `beadbox_attempt`. Times are from `format_timestamp`, and sort as text. An empty time is unknown."""

    digest: str  # of the files, byte for byte
    stamp: str = ""  # the effective submission time
    late: bool = False  # Canvas reports this, and no time
    work: str = ""  # a digest that ignores outputs and file names; only `collect` computes it
    platform: str = ""  # empty if the files were found in submitted/
    origin: str = ""  # the path in the platform's download
    platform_stamp: str = ""  # the time that the platform reported
    accepted: bool = True  # false if a newer submission was already in submitted/
    recorded: str = field(default_factory=get_current_timestamp, compare=False)
    local_time: str = ""  # `platform_stamp` as Moodle wrote it, with no zone

    @property
    def is_collected(self) -> bool:
        """False for a submission that is known only from its time in Moodle's worksheet."""
        return bool(self.digest or self.work)


class Submission(NamedTuple):
    """The state of one student's directory in `submitted/`."""

    digest: str
    timestamp: str  # the text of timestamp.txt, which need not be a time


def read_attempt_files(course: Course, directory: Path) -> dict[str, bytes | None]:
    """Return the files, with None past `limits.notebook_mb`. The smallest come first, so a video hides no notebook."""
    remaining_bytes, files = course.settings.limits.notebook_mb * 10**6, {}
    paths = list_files(directory)
    for size, name in sorted((path.stat().st_size, name) for name, path in paths.items()):
        remaining_bytes -= size
        files[name] = paths[name].read_bytes() if remaining_bytes >= 0 else None
    return files


def summarize_submission(files: Mapping[str, bytes | None]) -> Submission:
    digest = compute_digest({name: content or b"" for name, content in files.items() if name not in METADATA_FILES})
    return Submission(digest, (files.get(TIMESTAMP_FILE) or b"").decode("utf-8-sig", "replace").strip()[:80])


def read_submission(course: Course, student: str, lesson: str) -> Submission:
    return summarize_submission(read_attempt_files(course, course.get_submitted_directory(student, lesson)))


def read_submissions(course: Course, students: Sequence[str], lesson: str) -> dict[str, Submission]:
    """Return the submission of each of `students`. Reading and hashing release the GIL, and take most of the time."""

    def read_batch(batch: Sequence[str]) -> dict[str, Submission]:
        return {student: read_submission(course, student, lesson) for student in batch}

    batch_size = len(students) // (os.cpu_count() or 1) + 1
    with ThreadPoolExecutor() as pool:
        batches = itertools.batched(students, batch_size, strict=False)
        return {**submissions for submissions in pool.map(read_batch, batches)}


def find_attempt(attempts: Sequence[Attempt], submission: Submission) -> Attempt:
    """Return the latest attempt with the files of `submission`, or an unrecorded one if they bypassed `collect`.

    A file that replaces another inherits the platform's late flag, as it inherits the `timestamp.txt` beside it.
    """
    accepted = [attempt for attempt in attempts if attempt.accepted]
    is_late = bool(accepted and accepted[-1].late)
    unrecorded = Attempt(submission.digest, normalize_timestamp(submission.timestamp), is_late)
    return next((attempt for attempt in reversed(accepted) if attempt.digest == submission.digest), unrecorded)
