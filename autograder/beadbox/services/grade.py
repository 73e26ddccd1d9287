"""Grading the files in `submitted/` into the gradebook, the feedback and the class report."""

import contextlib
import functools
import itertools
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from beadbox.authoring.builder import load_or_build_lesson
from beadbox.core.course import Course
from beadbox.core.errors import StateError
from beadbox.core.files import write_file
from beadbox.core.results import Result
from beadbox.execution.backends import find_configured_backend, prepare_backend, read_backend_config, require_sandbox
from beadbox.execution.protocol import BackendConfig, BackendName
from beadbox.gradebook.attempt_scoring import LessonRecords
from beadbox.gradebook.attempt_selection import State
from beadbox.gradebook.attempts import read_attempt_files
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.history import read_last_scores
from beadbox.gradebook.lesson_results import LessonResults, read_started_lessons
from beadbox.gradebook.nbgrader_state import find_diverged_students, find_superseded_scores
from beadbox.gradebook.result_writer import UNDIAGNOSED_SUFFIX, ResultWriter
from beadbox.gradebook.snapshots import get_snapshot_path
from beadbox.gradebook.terms import CourseResults
from beadbox.gradebook.versions import list_stored_attempts, record_current_attempt
from beadbox.grading.lesson.assignment import LessonAssignment
from beadbox.grading.pipeline import Assignment, Grader, compute_grader_key
from beadbox.grading.scheduling import GraderPool, open_pool
from beadbox.services.lookup import find_class
from beadbox.services.refresh import refresh_outputs, write_outputs
from beadbox.services.synchronization import open_gradebook
lazy from beadbox.grading.nbgrader.assignment import NbgraderAssignment

# Finished results are committed at this interval, since each commit waits for the disk.
COMMIT_INTERVAL_SECONDS = 0.5
# Exists once the teacher has agreed to run submissions without a sandbox.
CONSENT_FILE = "runs-without-sandbox"
# How long the pages with the diagnoses wait for a command that was started meanwhile.
REFRESH_TIMEOUT_SECONDS = 300

type Progress = Callable[[int, int], None]


class PendingAttempt(NamedTuple):
    student: str
    directory: Path
    is_latest: bool


@dataclass
class GradingSummary:
    lesson_results: LessonResults
    submission_count: int
    graded_count: int  # the other submissions' results were cached
    changed_scores: dict[str, tuple[float | None, float | None]]  # by student: the final score before and after
    report_path: Path

    @property
    def results(self) -> list[Result]:
        return sorted(self.lesson_results.results, key=lambda result: result.id)


def has_consent(course: Course) -> bool:
    return (course.private_directory / CONSENT_FILE).exists()


def record_consent(course: Course) -> None:
    write_file(course.private_directory / CONSENT_FILE, "Delete this file to be asked again.\n")


def grade_lesson(course: Course, lesson: str, **options: Any) -> GradingSummary:
    """Grade and diagnose, with the `options` of `GradingRun.store_marks`."""
    with contextlib.closing(GradingRun(course, lesson)) as run:
        summary = run.store_marks(**options)
        return run.store_diagnoses() if run.undiagnosed_count else summary


class GradingRun:
    """One grading of a lesson. Its marks are final and published before any diagnosis starts."""

    _pool: GraderPool
    _writer: ResultWriter
    _summarize: Callable[[CourseResults], GradingSummary]

    def __init__(self, course: Course, lesson: str) -> None:
        self.course, self.lesson, self._resources = course, lesson, contextlib.ExitStack()

    def close(self) -> None:
        self._resources.close()

    @property
    def undiagnosed_count(self) -> int:
        return len(self._writer.undiagnosed)

    def store_marks(
        self,
        *,
        scheduler: str | None = None,
        progress: Progress = lambda completed, total: None,
        download_progress: Progress = lambda completed, total: None,
        backend: BackendName | None = None,
        trusted: bool = False,
        force: bool = False,
        class_name: str = "",
    ) -> GradingSummary:
        """Grade the changed submissions, or all if `force`. `backend` replaces this computer's default.

        Raises NoSandboxError if they would run without a sandbox, unless `trusted`.
        `class_name` limits only the summary.
        """
        course, lesson = self.course, self.lesson
        if not course.list_submitters(lesson) and not course.get_report_path(lesson).is_file():
            raise StateError(f"Nothing is handed in for {lesson}. First run `beadbox collect {lesson} THE_ZIP`.")
        backend = backend or find_configured_backend(course, lesson)
        with course.acquire_lock():
            assignment = _load_assignment(
                course, lesson, read_backend_config(course, backend, trusted and not scheduler)
            )
            if not scheduler:  # each of a cluster's workers does this for itself
                require_sandbox(assignment.backend_config)
            with open_gradebook(course) as gradebook:
                class_id = find_class(gradebook, class_name)
                old_scores = read_last_scores(gradebook, lesson)
                records = _prepare_gradebook(gradebook, assignment)
                diverged = find_diverged_students(records)
            writer = self._writer = ResultWriter(
                course, lesson, records.lesson_key, compute_grader_key(assignment, scheduler)
            )
            pending = [
                PendingAttempt(student, stored.directory, stored is attempts[-1])
                for student, attempts in records.stored_attempts.items()
                for stored in attempts
                if force
                or student in diverged
                or not writer.is_cached(stored.submission, records.stored_results[student])
            ]
            self._summarize = functools.partial(_summarize_grading, records, class_id, old_scores, pending)
            try:
                if pending and not scheduler:
                    prepare_backend(assignment.backend_config, download_progress)
                if pending:
                    self._grade_attempts(assignment, pending, scheduler, progress)
            finally:  # after Ctrl-C too, so that finished results are kept and no page shows a replaced one
                writer.commit_results()
                with open_gradebook(course) as gradebook:
                    course_results = refresh_outputs(gradebook, lesson)
        return self._summarize(course_results)

    def _grade_attempts(
        self, assignment: Assignment, attempts: list[PendingAttempt], scheduler: str | None, progress: Progress
    ) -> None:
        jobs = ((item, item.student, read_attempt_files(self.course, item.directory)) for item in attempts)
        with contextlib.ExitStack() as resources:
            self._pool = resources.enter_context(open_pool(assignment, scheduler))
            for batch in self._pool.run_jobs(Grader.grade_isolated, jobs, COMMIT_INTERVAL_SECONDS):
                for attempt, files, graded in batch:
                    self._writer.add_result(files, graded, attempt.is_latest)
                    progress(self._writer.result_count, len(attempts))
                self._writer.commit_results(after_seconds=COMMIT_INTERVAL_SECONDS)
            if self.undiagnosed_count:
                self._resources = resources.pop_all()

    def store_diagnoses(self, progress: Progress = lambda completed, total: None) -> GradingSummary:
        """Explain the wrong answers. The course is not locked meanwhile, so its marks can be exported or changed."""
        completed_counts = itertools.count(1)
        try:
            with self._resources:
                jobs = self._writer.undiagnosed
                for batch in self._pool.run_jobs(Grader.diagnose_isolated, jobs, COMMIT_INTERVAL_SECONDS):
                    for stored, _, diagnosed in batch:
                        self._writer.add_diagnoses(stored, diagnosed)
                        progress(next(completed_counts), len(jobs))
                    self._writer.commit_results(after_seconds=COMMIT_INTERVAL_SECONDS)
        finally:
            self._writer.commit_results()
            course = Course(self.course.root)  # its settings may have changed
            with course.acquire_lock(REFRESH_TIMEOUT_SECONDS), open_gradebook(course) as gradebook:
                course_results = refresh_outputs(gradebook)
        return self._summarize(course_results)


def _summarize_grading(
    records: LessonRecords,
    class_id: str,
    old_scores: Mapping[str, float | None],
    attempts: list[PendingAttempt],
    course_results: CourseResults,
) -> GradingSummary:
    results, participation = course_results.lessons[records.lesson], records.participation
    new_scores = {result.id: result.score for result in results.results}
    scores = {student: (old_score, new_scores.get(student)) for student, old_score in old_scores.items()}
    results, students = results.select_class(class_id), {*participation.submitters, *old_scores}
    students = {student for student in students if class_id in ("", participation.get_class(student))}
    page_id = class_id if course_results.list_class_pages() else ""
    return GradingSummary(
        results,
        submission_count=len(students & participation.submitters),
        graded_count=len(students.intersection(attempt.student for attempt in attempts)),
        changed_scores={key: (old, new) for key, (old, new) in scores.items() if old != new and key in students},
        report_path=records.gradebook.course.get_report_path(records.lesson, page_id),
    )


def find_ungraded_lessons(course: Course) -> list[str]:
    """Return the lessons that have an ungraded or undiagnosed submission, or the result of a deleted one.

    If none has, refresh the outputs.
    """

    def is_ungraded(records: LessonRecords, results: LessonResults) -> bool:
        latest = [(student, attempts[-1].submission.digest) for student, attempts in records.stored_attempts.items()]
        if records.stored_results.keys() - records.stored_attempts or not all(
            itertools.starmap(records.get_current_result, latest)
        ):
            return True
        keys = [stored.key.grader_key for rows in records.stored_results.values() for stored in rows.values()]
        return bool(results.get_names(State.NOT_GRADED)) or any(key.endswith(UNDIAGNOSED_SUFFIX) for key in keys)

    with course.acquire_lock(), open_gradebook(course) as gradebook:
        lessons = list(read_started_lessons(gradebook))
        if not (names := [records.lesson for records, results in lessons if is_ungraded(records, results)]):
            write_outputs(gradebook, lessons)
    return names


def _prepare_gradebook(gradebook: Gradebook, assignment: Assignment) -> LessonRecords:
    """Record what grading is about to replace, and delete the results of attempts whose files are gone."""
    course, lesson = assignment.course, assignment.name
    records = LessonRecords(gradebook, lesson)
    records.record_formgrader_edits()
    for student, stored_attempts in records.stored_attempts.items():
        if student not in records.stored_results:
            contexts = find_superseded_scores(course, lesson, student, records.adjustments)
            gradebook.adjustments.record_contexts(lesson, contexts)
        attempts = records.attempts[student]
        record_current_attempt(gradebook, student, lesson, attempts, stored_attempts[-1].submission)
        if len(attempts) > 1:  # one that was overwritten is now in `versions/`
            stored_attempts[:] = list_stored_attempts(course, student, lesson, attempts, stored_attempts[-1].submission)
    for student, results in records.stored_results.items():
        for digest in results.keys() - {
            stored.submission.digest for stored in records.stored_attempts.get(student, [])
        }:
            gradebook.results.delete_result(lesson, student, digest)
            if digest:  # a result of format 1 can lack it
                get_snapshot_path(course, student, lesson, digest).unlink(missing_ok=True)
        if student not in records.stored_attempts:
            shutil.rmtree(course.get_autograded_directory(student, lesson), ignore_errors=True)
    notebooks, course_id = assignment.get_notebooks(), ""
    if lesson not in course.list_authored_lessons():
        # A notebook that was removed from `source/` keeps its row, without cells.
        known_names = gradebook.lessons.list_notebooks(lesson)
        notebooks = {name: {"metadata": {}, "cells": []} for name in known_names} | notebooks
        course_id = course.nbgrader_config.get("CourseDirectory.course_id", "")
    gradebook.lessons.register_notebooks(lesson, notebooks, course_id=course_id)
    return records


def _load_assignment(course: Course, name: str, config: BackendConfig) -> Assignment:
    if name in course.list_authored_lessons():
        return LessonAssignment(load_or_build_lesson(course, name), config)
    return NbgraderAssignment(course, name, config)
