"""Turning a group of wrong answers that behave alike into a known mistake."""

import json
from dataclasses import replace

from beadbox.authoring.builder import load_or_build_lesson
from beadbox.core.course import Course
from beadbox.core.errors import NotFoundError, StateError, UsageError
from beadbox.core.results import TaskResult
from beadbox.execution.backends import find_configured_backend, read_backend_config
from beadbox.execution.protocol import WorkerStoppedError
from beadbox.gradebook.attempt_scoring import LessonRecords
from beadbox.gradebook.attempts import read_attempt_files
from beadbox.gradebook.students import split_words
from beadbox.grading.lesson.assignment import LessonAssignment
from beadbox.grading.lesson.diagnoser import open_own_session, run_inputs
from beadbox.grading.lesson.scoring import EXAMPLES_ONLY, LIBRARY_SHORTCUT
from beadbox.grading.pipeline import SubmissionFiles
from beadbox.lessons.lesson import Lesson
from beadbox.lessons.named_mistakes import (
    NamedMistake,
    compute_input_digest,
    encode_outcome,
    read_named_mistakes,
    write_named_mistakes,
)
from beadbox.lessons.test_suite import TestSuite
from beadbox.services.lookup import find_task
from beadbox.services.synchronization import open_gradebook
from beadkit.verdict import convert_to_pattern

MAX_NAME_LENGTH, MAX_HINT_LENGTH = 60, 2000
# Longer outcomes are not stored, unless the mistake fails on no other input.
MAX_OUTCOME_LENGTH = 2000


def name_mistake(
    course: Course, lesson_name: str, task_name: str, name: str, hint: str, group: str, trusted: bool
) -> bool:
    """Store the mistake, or with no `group` only change its hint. Return whether a self-check can recognize it."""
    if not (hint := hint.strip()) or len(hint) > MAX_HINT_LENGTH or hint == "YOUR HINT":  # the report's placeholder
        raise UsageError(
            f'Give the hint that students will read, in at most {MAX_HINT_LENGTH} characters: --hint "TEXT".'
        )
    with course.acquire_lock():
        lesson, mistakes = load_or_build_lesson(course, lesson_name), read_named_mistakes(course, lesson_name)
        task_name, name = _find_function(lesson, task_name), _normalize_name(name)
        if name in (EXAMPLES_ONLY, LIBRARY_SHORTCUT, *(mistake.id for mistake in lesson.tasks[task_name].mistakes)):
            raise UsageError(f"{task_name} has a mistake called {name} already. Choose another name.")
        namesakes = [mistake for mistake in mistakes if (mistake.task, mistake.name) == (task_name, name)]
        if group:  # a second group under one name shares its hint and its part credit
            mistakes.append(
                NamedMistake(task_name, name, hint, _record_outcomes(lesson, task_name, group.strip().lower(), trusted))
            )
        elif not namesakes:
            raise UsageError("Say which answers you mean with --group CODE. The class report has the code.")
        for mistake in namesakes:
            mistake.hint = hint
        write_named_mistakes(course, lesson_name, mistakes)
        encoded_task = load_or_build_lesson(course, lesson_name).context.read_manifest()["tasks"][task_name]
    return any(mistake["id"] == name and any(mistake["is_failure"]) for mistake in encoded_task["mistakes"])


def delete_mistake(course: Course, lesson_name: str, task_name: str, name: str) -> None:
    with course.acquire_lock():
        key = _find_function(load_or_build_lesson(course, lesson_name), task_name), _normalize_name(name)
        mistakes = read_named_mistakes(course, lesson_name)
        if len(remaining := [mistake for mistake in mistakes if (mistake.task, mistake.name) != key]) == len(mistakes):
            raise NotFoundError(f"You have named no mistake {key[1]} in {key[0]}.")
        write_named_mistakes(course, lesson_name, remaining)


def _find_function(lesson: Lesson, task_name: str) -> str:
    tasks = [TaskResult(name=name, notebook=lesson.name, max_score=task.points) for name, task in lesson.tasks.items()]
    return find_task(tasks, task_name).name


def _normalize_name(name: str) -> str:
    if not 0 < len(name := "-".join(split_words(name))) <= MAX_NAME_LENGTH:
        raise UsageError(f"A mistake's name needs from 1 to {MAX_NAME_LENGTH} letters or digits.")
    return name


def _find_member_files(lesson: Lesson, task_name: str, group: str) -> SubmissionFiles:
    with open_gradebook(lesson.course) as gradebook:
        records = LessonRecords(gradebook, lesson.name)
    for student, attempts in records.stored_attempts.items():
        for attempt in attempts:
            stored = records.get_current_result(student, attempt.submission.digest)
            if stored and (task_name, group) in [(task.name, task.behavior) for task in stored.decode_result().tasks]:
                return read_attempt_files(lesson.course, attempt.directory)
    raise NotFoundError(
        f"{task_name} has no group {group[:20]!r}. It may have a name already. Copy the code from the class report."
    )


def _record_outcomes(lesson: Lesson, task_name: str, group: str, trusted: bool) -> dict:
    """Run one answer of `group` in a worker, on the inputs of grading and of the self-check."""
    files, course = _find_member_files(lesson, task_name, group), lesson.course
    examples = lesson.context.read_manifest()["tasks"][task_name]["examples"]
    suite = TestSuite(lesson, replace(lesson.tasks[task_name], examples=examples), course.get_seed(lesson.name))
    config = read_backend_config(course, find_configured_backend(course, lesson.name), trusted)
    with LessonAssignment(lesson, config).open_grader() as grader:
        answers = {answer.task.name: answer for answer in grader.grade_submission("", files).failed_answers}
        try:
            with open_own_session(answers[task_name], suite, grader.worker_setup) as session:
                outcomes = run_inputs(session, suite, suite.pickled_inputs)
        except KeyError, WorkerStoppedError:
            raise StateError(
                f"The group {group} does not fail in the same way each time. Nothing was stored."
            ) from None
    encoded = {
        compute_input_digest(case): (bool(failure), encode_outcome(convert_to_pattern(outcome, case)))
        for case, outcome, failure in zip(suite.cases, outcomes, suite.check_outcomes(outcomes), strict=True)
    }
    short = {digest: row for digest, row in encoded.items() if len(json.dumps(row)) <= MAX_OUTCOME_LENGTH}
    return short if any(is_failure for is_failure, _ in short.values()) else encoded
