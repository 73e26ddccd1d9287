"""The files of earlier attempts, in `versions/<student>/<lesson>/<number>/`. Deleting one withdraws that attempt."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from beadbox.core.course import TIMESTAMP_FILE, Course
from beadbox.core.files import read_files, write_files
from beadbox.gradebook.attempts import (
    Attempt,
    Submission,
    find_attempt,
    normalize_timestamp,
    read_attempt_files,
    summarize_submission,
)
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.snapshots import get_snapshot_path, read_snapshot


class StoredAttempt(NamedTuple):
    """An attempt whose files exist."""

    directory: Path
    submission: Submission
    attempt: Attempt


def list_stored_attempts(
    course: Course, student: str, lesson: str, attempts: Sequence[Attempt], submission: Submission
) -> list[StoredAttempt]:
    """Return those of the recorded `attempts` that are in `versions/`, oldest first, and then that of `submission`."""
    directory = course.get_submitted_directory(student, lesson)
    current = StoredAttempt(directory, submission, find_attempt(attempts, submission))
    earlier: dict[str, Attempt] = {}
    for attempt in attempts:
        if attempt.digest not in ("", submission.digest) and (attempt.accepted or attempt.digest not in earlier):
            earlier.pop(attempt.digest, None)
            earlier[attempt.digest] = attempt
    if not earlier:
        return [current]
    versions = list_versions(course, student, lesson)
    submissions = {path: summarize_submission(read_attempt_files(course, path)) for path in versions}
    found = {version.digest: (path, version) for path, version in submissions.items()}
    stored = [StoredAttempt(*found[digest], attempt) for digest, attempt in earlier.items() if digest in found]
    if all(item.attempt.stamp for item in stored):
        stored.sort(key=lambda item: item.attempt.stamp)
    return [*stored, current]


def list_versions(course: Course, student: str, lesson: str) -> list[Path]:
    return sorted(course.get_versions_directory(student, lesson).glob("*/"))


def save_version(course: Course, student: str, lesson: str, files: Mapping[str, bytes]) -> None:
    """Write `files` to the next numbered directory, unless an existing one has them."""
    versions = list_versions(course, student, lesson)
    if files and all(remove_timestamp(read_files(path)) != remove_timestamp(files) for path in versions):
        last_number = max((int(path.name) for path in versions if path.name.isdecimal()), default=0)
        write_files(course.get_versions_directory(student, lesson) / str(last_number + 1), files)


def record_current_attempt(
    gradebook: Gradebook, student: str, lesson: str, attempts: list[Attempt], submission: Submission, work: str = ""
) -> Attempt:
    """Return the attempt in `submitted/`, and add it to `attempts` if its files or its time bypassed `collect`.

    An attempt that it overwrote is saved as a version. `work` is its work digest, if the caller has computed that.
    """
    course, known = gradebook.course, find_attempt(attempts, submission)
    last = next((attempt for attempt in reversed(attempts) if attempt.accepted and attempt.digest), None)
    is_overwritten = False
    if last and last.digest != submission.digest:  # one with no snapshot may be from an interrupted `collect`
        files = read_snapshot(get_snapshot_path(course, student, lesson, last.digest)).submitted
        save_version(course, student, lesson, files)
        is_overwritten = bool(files)
    attempt = replace(known, stamp=normalize_timestamp(submission.timestamp), work=known.work or work)
    if is_overwritten or attempt not in attempts:
        gradebook.attempts.record_attempt(lesson, student, attempt)
        attempts.append(attempt)
    return attempt


def remove_timestamp(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {name: content for name, content in files.items() if name != TIMESTAMP_FILE}
