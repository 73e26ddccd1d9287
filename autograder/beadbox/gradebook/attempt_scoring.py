"""The score of each attempt: its stored result, if current, with the teacher's adjustments and the late rule."""

import functools
from datetime import datetime
lazy import difflib

from beadbox.core.datetimes import parse_timestamp
from beadbox.core.results import Result
from beadbox.gradebook.attempt_selection import AttemptSummary, ScoredAttempt, State
from beadbox.gradebook.attempts import Attempt, normalize_timestamp, read_submissions
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.deadlines import Deadlines
from beadbox.gradebook.decisions import TaskRules
from beadbox.gradebook.lesson_key import compute_lesson_key
from beadbox.gradebook.participation import Participation
from beadbox.gradebook.students import split_words
from beadbox.gradebook.tables.results import StoredResult
from beadbox.gradebook.versions import StoredAttempt, list_stored_attempts
from beadkit.diagnostics import create_diagnostic

# The similarity from which an unmatched name in [extensions] may be a misspelling of a student's.
MISSPELLING_RATIO = 0.8


class LessonRecords:
    """A snapshot of all that one lesson's final results are computed from."""

    def __init__(self, gradebook: Gradebook, lesson: str) -> None:
        self.gradebook, self.lesson, course = gradebook, lesson, gradebook.course
        self.settings, self.time_zone = course.settings, course.settings.get_time_zone()
        self.participation = Participation(gradebook, lesson)
        self.deadlines = Deadlines(self.participation)
        self.attempts = gradebook.attempts.read_attempts(lesson)
        submissions = read_submissions(course, sorted(self.participation.submitters), lesson)
        self.stored_attempts = {
            student: list_stored_attempts(course, student, lesson, self.attempts[student], submission)
            for student, submission in submissions.items()
        }
        self.stored_results = gradebook.results.read_results(lesson)
        self.adjustments = gradebook.adjustments.read_adjustments(lesson)
        read_mirrored = functools.cache(functools.partial(gradebook.results.read_mirrored_result, lesson))
        self._unrecorded_contexts = self.adjustments.complete_contexts(read_mirrored)
        self.get_task_rules = functools.cache(functools.partial(TaskRules, gradebook.decisions.read_task_rules(lesson)))

    @functools.cached_property
    def lesson_key(self) -> str:
        return compute_lesson_key(self.gradebook.course, self.lesson)

    def record_formgrader_edits(self) -> None:
        """Store which answers the formgrader's scores belong to, before nbgrader's tables hold other answers."""
        tables, adjustments = self.gradebook.adjustments, self.adjustments
        tables.record_contexts(self.lesson, self._unrecorded_contexts)
        for key in adjustments.contexts:
            if adjustments.scores.get(key, (None,))[0] is None:
                tables.delete_orphaned_context(self.lesson, key)

    def get_current_result(self, submitter: str, digest: str) -> StoredResult | None:
        """Return the result of the attempt with `digest`, unless it failed or the lesson has changed since."""
        stored = self.stored_results.get(submitter, {}).get(digest)
        return stored if stored and stored.key.lesson_key == self.lesson_key else None

    @functools.cached_property
    def task_points(self) -> dict[tuple[str, str], float]:
        """The points by notebook and cell. The gradebook's cells can be outdated, so a current result comes first."""
        for submitter, results in self.stored_results.items():
            for stored in filter(None, (self.get_current_result(submitter, digest) for digest in results)):
                if tasks := stored.decode_result().tasks:
                    return {(task.notebook, task.cell): task.max_score for task in tasks}
        return self.gradebook.lessons.read_task_points(self.lesson)

    def get_max_score(self, student: str) -> float:
        dropped_tasks = self.get_task_rules(self.participation.get_class(student)).dropped_tasks
        return round(sum(points for task, points in self.task_points.items() if task not in dropped_tasks), 6)

    def score_attempts(self, student: str, submitter: str) -> list[ScoredAttempt]:
        """Return the attempts of `submitter`, oldest first, under the deadline and the class's rules of `student`."""
        attempts = self.stored_attempts[submitter]
        return [self._score_attempt(student, submitter, stored, stored is attempts[-1]) for stored in attempts]

    def _score_attempt(self, student: str, submitter: str, stored: StoredAttempt, is_latest: bool) -> ScoredAttempt:
        directory, (digest, timestamp_text), attempt = stored
        if not is_latest:  # its timestamp.txt does not follow a change of the time zone
            timestamp_text = attempt.stamp
        summary = AttemptSummary(submitter, digest, "" if is_latest else directory.name, State.NOT_GRADED)
        if timestamp := normalize_timestamp(timestamp_text):
            summary.submitted_at = parse_timestamp(timestamp).astimezone(self.time_zone)
        summary.days_late = self._count_days_late(student, attempt, summary.submitted_at)
        if not (stored_result := self.get_current_result(submitter, digest)):
            return ScoredAttempt(summary, None)
        result = stored_result.decode_result()
        result.submitted_at, result.late, summary.author = summary.submitted_at, bool(summary.days_late), result.author
        if timestamp_text and not timestamp:
            result.add_notes(create_diagnostic("invalid-timestamp", text=timestamp_text))
        if result.score is None:
            summary.state = State.UNREADABLE if stored_result.key.grader_key else State.NOT_GRADED
            return ScoredAttempt(summary, result)
        partners = [source for source in self.participation.get_sources(student) if source != submitter]
        self.adjustments.adjust_result(result, is_latest, partners)
        self.get_task_rules(self.participation.get_class(student)).adjust_result(result)
        pending_points = self._apply_late_rule(result, summary)
        if misspelt_name := result.penalty and self._find_misspelt_extension(student):
            result.add_notes(create_diagnostic("extension-misspelt", name=misspelt_name))
            summary.reachable_score += result.penalty + pending_points
        summary.state = State.WAITING if result.is_pending or misspelt_name else State.MARKED
        return ScoredAttempt(summary, result)

    def _apply_late_rule(self, result: Result, summary: AttemptSummary) -> float:
        """Set the scores of `result` and `summary`, and return the points of the tasks that have no score."""
        earned_points = round(sum([task.score for task in result.tasks if task.score]), 6)
        pending_points = sum([task.max_score for task in result.tasks if task.score is None])
        fraction = self.settings.late.compute_penalty_fraction(summary.days_late or 0)
        result.penalty = min(earned_points, round(earned_points * fraction, 2))
        summary.score = result.score = round(earned_points - result.penalty, 6)
        summary.reachable_score = result.score + pending_points * (1 - fraction)
        return pending_points

    def has_uncollected_attempt(self, submitter: str) -> bool:
        """Return whether Moodle's worksheet shows a newer submission than the collected ones."""
        attempts = self.attempts[submitter]
        is_recorded = bool(attempts) and self.stored_attempts[submitter][-1].attempt in attempts
        return is_recorded and not attempts[-1].is_collected

    def _count_days_late(self, student: str, attempt: Attempt, submitted_at: datetime | None) -> int | None:
        deadline = self.deadlines.get_deadline(student)
        if deadline and submitted_at:
            return self.deadlines.count_days_late(submitted_at, deadline)
        if attempt.late:  # one day is the least that the flag can mean
            return int(not self.deadlines.has_extra_time(student))
        if not deadline or attempt.platform == "Canvas":
            return 0
        was_recorded_late = self.deadlines.count_days_late(parse_timestamp(attempt.recorded), deadline)
        return None if was_recorded_late else 0

    def _find_misspelt_extension(self, student: str) -> str:
        student_words = sorted(split_words(self.gradebook.students.names.get(student, student)))
        for name in self.deadlines.unmatched_extensions:
            words = sorted(split_words(name))
            ratio = difflib.SequenceMatcher(None, " ".join(words), " ".join(student_words)).ratio()
            if ratio >= MISSPELLING_RATIO or set(words) < set(student_words):
                return name
        return ""
