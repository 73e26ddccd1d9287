"""Writing submissions to `submitted/`, superseded versions to `versions/`, and unidentified files to `unplaced/`."""

import enum
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace

from beadbox.core.course import TIMESTAMP_FILE
from beadbox.core.files import compute_digest, read_files, write_files
from beadbox.gradebook.attempts import Attempt, read_submission, summarize_submission
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.versions import record_current_attempt, remove_timestamp, save_version
from beadbox.submissions.archive import sanitize_paths
from beadbox.submissions.importers.base import Importer, IncomingSubmission, is_submitted_after
from beadbox.submissions.notebooks import NotebookInspector


class StoreOutcome(enum.StrEnum):
    """How a collected submission relates to the one in `submitted/`."""

    NEW = "new"
    CHANGED = "changed"
    SAME = "as before"
    OLDER = "older than what is here"


class SubmissionStore:
    """`add_submission` records an attempt, and `write_submissions` moves the files once that is committed.

    In this order an interruption never leaves work in `submitted/` without its late flag.
    """

    def __init__(self, gradebook: Gradebook, inspector: NotebookInspector) -> None:
        self.gradebook, self.course, self.tables = gradebook, gradebook.course, gradebook.attempts
        self.inspector, self.lesson = inspector, inspector.lesson
        self.attempts = self.tables.read_attempts(self.lesson)
        self.unplaced_directory = self.course.root / "unplaced" / self.lesson
        self.pending_files: dict[str, Mapping[str, bytes]] = {}

    def add_submission(self, student: str, submission: IncomingSubmission) -> StoreOutcome:
        stored_files = read_files(self.course.get_submitted_directory(student, self.lesson))
        files, *versions = map(self.inspector.normalize_layout, [submission.files, *submission.earlier_versions])
        current = self._record_current_attempt(student, stored_files) if stored_files else None
        incoming, outcome = self._create_attempt(files, submission), StoreOutcome.SAME if current else StoreOutcome.NEW
        if current and current.work != incoming.work:
            is_superseded = current.work in map(self.inspector.compute_work_digest, versions)
            is_newer = is_superseded or self._is_newer(student, incoming, current, submission.importer)
            outcome = StoreOutcome.CHANGED if is_newer else StoreOutcome.OLDER
        self._resolve_unplaced_files(submission)
        for version in versions:
            self._archive_attempt(student, version, self._create_attempt(version, replace(submission, timestamp="")))
        if outcome is StoreOutcome.OLDER:
            self._archive_attempt(student, _add_timestamp(files, incoming.stamp), incoming)
            return outcome
        stored_timestamp = ""
        if current and outcome is StoreOutcome.SAME:  # the stored files stay, and so does their result
            if files != remove_timestamp(stored_files):
                save_version(self.course, student, self.lesson, files)
            files, incoming, stored_timestamp = stored_files, replace(incoming, digest=current.digest), current.stamp
        else:
            save_version(self.course, student, self.lesson, stored_files)
        accepted = self._accept_attempt(student, incoming, stored_timestamp, submission.importer)
        if (files := _add_timestamp(files, accepted.stamp)) != stored_files:
            self.pending_files[student] = files
        self.tables.record_address(self.lesson, student, incoming.platform, submission.address)
        return outcome

    def write_submissions(self) -> None:
        """Replace each student's directory by renaming, so that no submission is ever partly written."""
        staging, backup = self.course.private_directory / "staging", self.course.private_directory / "replaced"
        for student, files in self.pending_files.items():
            directory = self.course.get_submitted_directory(student, self.lesson)
            shutil.rmtree(staging, ignore_errors=True)
            shutil.rmtree(backup, ignore_errors=True)
            staging.mkdir()
            write_files(staging, files)
            directory.parent.mkdir(parents=True, exist_ok=True)
            try:
                if directory.exists():
                    directory.rename(backup)
                staging.rename(directory)
            finally:
                if backup.exists() and not directory.exists():
                    backup.rename(directory)
            shutil.rmtree(backup, ignore_errors=True)

    def _create_attempt(self, files: Mapping[str, bytes], submission: IncomingSubmission) -> Attempt:
        importer, timestamp = submission.importer, submission.timestamp
        origin = _replace_surrogates(submission.address or submission.origin)
        digest, work = summarize_submission(files).digest, self.inspector.compute_work_digest(files)
        local_time = importer.format_local_time(timestamp, self.course.settings.get_time_zone()) if timestamp else ""
        attempt = Attempt(digest, timestamp, submission.is_late, work, importer.platform, origin)
        return replace(attempt, platform_stamp=timestamp, local_time=local_time)

    def _record_current_attempt(self, student: str, stored_files: Mapping[str, bytes]) -> Attempt:
        """Return the attempt in `submitted/` with the time in its `timestamp.txt`. Record it if it is unknown."""
        submission = read_submission(self.course, student, self.lesson)
        work = self.inspector.compute_work_digest(stored_files)
        attempt = record_current_attempt(self.gradebook, student, self.lesson, self.attempts[student], submission, work)
        return replace(attempt, work=work)

    def _find_same_work(self, student: str, attempt: Attempt) -> list[Attempt]:
        return [old for old in self.attempts[student] if old.work == attempt.work or old.digest == attempt.digest]

    def _get_last_accepted(self, student: str) -> Attempt | None:
        return next((attempt for attempt in reversed(self.attempts[student]) if attempt.accepted), None)

    def _is_newer(self, student: str, incoming: Attempt, current: Attempt, importer: Importer) -> bool:
        """Compare times or upload numbers if both attempts have one. Otherwise, work that was seen before is older."""
        platform_timestamps = [attempt.platform_stamp for attempt in self._find_same_work(student, current)]
        current_timestamp = max([current.stamp, *platform_timestamps])
        if incoming.stamp and current_timestamp and incoming.stamp != current_timestamp:
            return incoming.stamp > current_timestamp
        incoming_number, current_number = map(importer.parse_upload_number, (incoming.origin, current.origin))
        if incoming.platform == current.platform and incoming_number and current_number not in (0, incoming_number):
            return incoming_number > current_number
        same_work = self._find_same_work(student, incoming)
        was_interrupted = self._get_last_accepted(student) in same_work
        return not same_work or was_interrupted or is_submitted_after(incoming.stamp, current)

    def _accept_attempt(self, student: str, incoming: Attempt, stored_timestamp: str, importer: Importer) -> Attempt:
        """Record and return `incoming` with its effective time and late flag. Work that was on time stays on time."""
        same_work = [old for old in self._find_same_work(student, incoming) if old.accepted]
        is_late = incoming.late
        if same_work:
            is_late = same_work[-1].late and (is_late or not importer.reports_lateness)
        attempt = replace(incoming, stamp=_compute_timestamp(same_work, incoming.stamp, stored_timestamp), late=is_late)
        if attempt != self._get_last_accepted(student):
            self._record_attempt(student, attempt)
        return attempt

    def _archive_attempt(self, student: str, files: Mapping[str, bytes], attempt: Attempt) -> None:
        save_version(self.course, student, self.lesson, files)
        if not self._find_same_work(student, attempt):
            self._record_attempt(student, replace(attempt, accepted=False))

    def _record_attempt(self, student: str, attempt: Attempt) -> None:
        self.tables.record_attempt(self.lesson, student, attempt)
        self.attempts[student].append(attempt)

    def add_unplaced(self, submission: IncomingSubmission) -> None:
        """Write `submission` to `unplaced/`, unless the teacher has already given this very file to a student."""
        digest = compute_digest({"": max(submission.files.values(), key=len)})
        if self.tables.is_file_resolved(self.lesson, digest, origin := _replace_surrogates(submission.origin)):
            return
        files = {(f"{origin[-50:]} {digest[:6]}", *path): content for path, content in submission.files.items()}
        names = sanitize_paths(files)
        write_files(self.unplaced_directory, {names[path]: content for path, content in files.items()})
        main_file = max(names.values(), key=lambda name: name.endswith(".ipynb"))
        self.tables.record_unplaced_file(self.lesson, main_file, origin, digest, submission.unplaced_reason)

    def _resolve_unplaced_files(self, submission: IncomingSubmission) -> None:
        if self.unplaced_directory.exists():
            for content in submission.files.values():
                digest, origin = compute_digest({"": content}), _replace_surrogates(submission.origin)
                for name in self.tables.resolve_unplaced_files(self.lesson, digest, origin):
                    shutil.rmtree(self.unplaced_directory / name.split("/")[0], ignore_errors=True)


def _replace_surrogates(text: str) -> str:
    return text.encode(errors="replace").decode()


def _add_timestamp(files: dict[str, bytes], timestamp: str) -> dict[str, bytes]:
    return files | {TIMESTAMP_FILE: timestamp.encode()} if timestamp else files


def _compute_timestamp(same_work: Sequence[Attempt], platform_timestamp: str, stored_timestamp: str) -> str:
    """Return the effective time. Resubmitted work keeps its first time, at the latest when it was first recorded.

    `stored_timestamp` is this work's `timestamp.txt` in `submitted/`. It overrides the attempts, as it can be edited.
    """
    earlier_timestamp = stored_timestamp or next((old.stamp for old in reversed(same_work) if old.stamp), "")
    if earlier_timestamp or not platform_timestamp:
        return min(filter(None, (earlier_timestamp, platform_timestamp)), default="")
    recorded_times = [old.recorded for old in same_work if is_submitted_after(platform_timestamp, old)]
    return min(recorded_times, default=platform_timestamp)
