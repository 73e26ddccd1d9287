"""Storing results as grading produces them: in the gradebook, and in `autograded/` for nbgrader."""

import time
from collections.abc import Callable, Mapping

import msgspec

from beadbox.core.course import METADATA_FILES, Course
from beadbox.core.files import compute_digest
from beadbox.core.results import GradedSubmission
from beadbox.gradebook.attempts import Submission, summarize_submission
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.nbgrader_mirror import write_autograded
from beadbox.gradebook.snapshots import Snapshot, get_snapshot_path, write_snapshot
from beadbox.gradebook.tables.results import ResultKey, ResultTables, StoredResult

# In a grader key: the marks are final, but the next `grade` does not reuse the result, since it lacks diagnoses.
UNDIAGNOSED_SUFFIX = "-undiagnosed"


class ResultWriter:
    def __init__(self, course: Course, lesson: str, lesson_key: str, grader_key: str) -> None:
        self.course, self.lesson, self.lesson_key, self.grader_key = course, lesson, lesson_key, grader_key
        self.result_count = 0
        self.undiagnosed: list[tuple[StoredResult, str, GradedSubmission]] = []  # each with its student
        self._uncommitted: list[Callable[[ResultTables], None]] = []
        self._committed_at = time.monotonic()

    def _compute_key(self, submission: Submission) -> ResultKey:
        # The timestamp is in the grader key because `autograded/` holds a copy of it.
        return ResultKey(submission.digest, self.lesson_key, compute_digest({}, self.grader_key, submission.timestamp))

    def is_cached(self, submission: Submission, results: Mapping[str, StoredResult]) -> bool:
        return submission.digest in results and results[submission.digest].key == self._compute_key(submission)

    def add_result(self, files: Mapping[str, bytes | None], graded: GradedSubmission, is_latest: bool) -> None:
        """Add the result of the attempt with `files`. nbgrader gets it if it `is_latest`, until the next refresh."""
        student, key = graded.result.id, self._compute_key(summarize_submission(files))
        submitted = {name: content for name, content in files.items() if content is not None}
        # nbgrader's `release_feedback` expects these beside the notebook.
        metadata = {name: submitted[name] for name in METADATA_FILES if name in submitted}
        snapshot = Snapshot(submitted, graded.autograded and graded.autograded | metadata)
        write_snapshot(get_snapshot_path(self.course, student, self.lesson, key.submission_digest), snapshot)
        if is_latest:
            write_autograded(self.course, student, self.lesson, snapshot.autograded)
        key = key._replace(grader_key="") if graded.is_internal_error else key
        if graded.failed_answers:
            key = key._replace(grader_key=key.grader_key + UNDIAGNOSED_SUFFIX)
            stored = StoredResult(key, msgspec.json.encode(graded.result))
            self.undiagnosed.append((stored, student, msgspec.structs.replace(graded, autograded={})))
        self._uncommitted.append(lambda tables: tables.record_result(self.lesson, graded.result, key, is_latest))
        self.result_count += 1

    def add_diagnoses(self, stored: StoredResult, diagnosed: GradedSubmission) -> None:
        """Replace `stored`, which is one of `undiagnosed`."""
        key = stored.key.grader_key.removesuffix("" if diagnosed.is_internal_error else UNDIAGNOSED_SUFFIX)
        self._uncommitted.append(lambda tables: tables.replace_result(self.lesson, stored, diagnosed.result, key))

    def commit_results(self, after_seconds: float = 0) -> None:
        """Commit the added results if `after_seconds` have passed since the last commit."""
        if self._uncommitted and time.monotonic() - self._committed_at >= after_seconds:
            with Gradebook.open(self.course) as gradebook:  # each time, since a sync program may replace the file
                for write_result in self._uncommitted:
                    write_result(gradebook.results)
            self._uncommitted, self._committed_at = [], time.monotonic()
