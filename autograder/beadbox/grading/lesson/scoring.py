"""From the outcomes of one task or question to its score and feedback."""

import re
from collections.abc import Sequence
from typing import Any

from beadbox.core.results import TaskResult
from beadbox.core.settings import Limits
from beadbox.declare import Question, Task, WrittenQuestion
from beadbox.grading.diagnosis.lookup_tables import is_lookup_table
from beadbox.grading.limits import score_worker_stop
from beadbox.lessons.test_suite import TestSuite
from beadbox.notebook.statements import Statement
from beadkit.diagnostics import create_diagnostic, wrap_text
from beadkit.invocation import LIMIT_ERRORS, Outcome
from beadkit.questions import check_answer_format, read_choice, read_number, read_unit
from beadkit.shortcuts import find_shortcut
from beadkit.verdict import diagnose_exception, format_comparison, match_mistake

EXAMPLES_ONLY, LIBRARY_SHORTCUT = "examples-only", "library-shortcut"
# A lookup table of the examples fails at least this fraction of the generated cases.
LOOKUP_FAILURE_RATE = 0.4


def create_result(item: Task | Question | WrittenQuestion) -> TaskResult:
    return TaskResult(name=item.name, max_score=item.points)


def score_task(
    suite: TestSuite, outcomes: list[Outcome], shortcut: str | None, limits: Limits, program: Sequence[Statement] = ()
) -> TaskResult:
    """`program` is the code that produced `outcomes`, if its source is known."""
    task, result = suite.task, create_result(suite.task)
    if shortcut:
        result.mistake = LIBRARY_SHORTCUT
        return result.set_status("wrong", create_diagnostic(LIBRARY_SHORTCUT, name=shortcut))
    if limit := next((LIMIT_ERRORS[outcome.error] for outcome in outcomes if outcome.error in LIMIT_ERRORS), None):
        return score_worker_stop(result, limit, limits)
    failures = suite.check_outcomes(outcomes)
    if not any(failures):
        return result.set_status("passed")

    failed_calls = [(suite.format_call(index), index, failure) for index, failure in enumerate(failures) if failure]
    result.call, index, failure = min(failed_calls, key=lambda failed_call: len(failed_call[0]))
    result.actual, result.expected = format_comparison(task.rules, suite.cases[index], outcomes[index])
    result.set_status("error" if outcomes[index].error else "wrong", failure).set_reason(failure)
    generated_count = len(failures) - len(task.examples)
    fails_only_generated = failed_calls[0][1] >= len(task.examples)
    if mistake := match_mistake(task.rules, outcomes, failures, suite.run_known_mistakes()):
        result.mistake = mistake.id
        result.set_message(wrap_text(mistake.hint))
    elif (
        fails_only_generated
        and len(failed_calls) >= LOOKUP_FAILURE_RATE * generated_count
        and is_lookup_table(suite, program)
    ):
        result.mistake = EXAMPLES_ONLY
        result.set_message(create_diagnostic(EXAMPLES_ONLY))
    return result


def score_in_process(suite: TestSuite, namespace: dict[str, Any]) -> TaskResult:
    """Score without a worker: for an author's own code, or inside another grader's kernel."""
    shortcut = find_shortcut(namespace, suite.task.rules, list(suite.lesson.tasks))
    return score_task(suite, suite.run_cases(namespace), shortcut, suite.lesson.course.settings.limits)


def score_question(question: Question, outcome: Outcome, expected: Any, prompt: str = "") -> TaskResult:
    """`prompt` is the question's text, which may name the unit of a number."""
    result, actual = create_result(question), outcome.value
    if outcome.error:
        return result.set_status("error", diagnose_exception(outcome))
    if actual is None:
        return result.set_status("not_started", create_diagnostic("not-answered"))
    if failure := check_answer_format(actual, question.options):
        return result.set_status("error" if isinstance(actual, str | int) else "wrong", failure)
    if not question.options and (unit := read_unit(actual)) and not _is_expected_unit(unit, question, prompt):
        return result.set_status("error", create_diagnostic("unexpected-unit", unit=unit))

    def is_answer(value: Any) -> bool:
        if question.options:
            return read_choice(actual, question.options) == value
        return abs((read_number(actual) or 0) - value) <= question.within + 1e-9

    if is_answer(expected):
        return result.set_status("passed", wrap_text(question.why))
    for value, (mistake_id, hint) in question.mistakes.items():
        if is_answer(value):
            result.mistake = mistake_id
            result.set_reason(wrap_text(question.why))
            return result.set_status("wrong", wrap_text(hint))
    return result.set_status("wrong", wrap_text(question.why))


def _is_expected_unit(unit: str, question: Question, prompt: str) -> bool:
    """Whether `unit` is a form of a word in the question's name, or of the word after "in" or "how many"."""
    words = [*question.name.lower().split("_"), *re.findall(r"\b(?:in|many(?: more)?)\s+(\w+)", prompt.lower())]
    return any(re.fullmatch(rf"{word.removesuffix('s')}\w{{0,3}}", unit.lower()) for word in words if len(word) > 2)
