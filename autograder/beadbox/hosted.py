"""Grading inside another grader's kernel. Stock nbgrader's hidden tests and Otter's tests call these functions."""

import functools
from pathlib import Path
from typing import Any

from beadbox import kit_loader  # noqa: F401 (it must precede every import of beadkit)
from beadbox.core.course import Course
from beadbox.core.results import TaskResult
from beadbox.declare import Question
from beadbox.grading.lesson.scoring import score_in_process, score_question
from beadbox.lessons.lesson import Lesson
from beadbox.lessons.test_suite import TestSuite
from beadkit.invocation import Outcome, Rules, invoke_function

# Both graders start the kernel in the submission's directory.
SUBMISSION_DIRECTORY = Path.cwd()

_load_lesson = functools.cache(Lesson.load_built)


def mark(name: str, namespace: dict[str, Any]) -> float:
    """Return the score of the answer `name`. nbgrader reads a built-in float, and most other values as full score."""
    try:
        course, lesson = Course.find_course(SUBMISSION_DIRECTORY), SUBMISSION_DIRECTORY.name
        result = _score_answer(_load_lesson(course, lesson), course.get_seed(lesson), name, namespace)
    except Exception as error:  # a traceback would put our source into the student's feedback
        print(f"beadbox could not mark this task, so the teacher must: {error}")
        return 0.0
    print(_format_result(result))
    return float(result.score or 0)


def get_otter_failure(root: Path, lesson: str, seed: str, name: str, namespace: dict[str, Any]) -> str | None:
    result = _score_answer(_load_lesson(Course(root), lesson), seed, name, namespace)
    return None if result.status == "passed" else _format_result(result)


def _score_answer(lesson: Lesson, seed: str, name: str, namespace: dict[str, Any]) -> TaskResult:
    if isinstance(item := lesson.items[name], Question):
        outcome = Outcome.from_reply(invoke_function(lesson.context, namespace, Rules(name), tuple, 0))
        return score_question(item, outcome, lesson.run_solution()[name], lesson.get_prompt(name))
    return score_in_process(TestSuite(lesson, lesson.tasks[name], seed), namespace)


def _format_result(result: TaskResult) -> str:
    rows = {"Call": result.call, "Yours": result.actual, "Wanted": result.expected}
    verdict = "Passed." if result.status == "passed" else "Not passed."
    return "\n".join([f"{verdict} {result.message}", *(f"{label}: {text}" for label, text in rows.items() if text)])
