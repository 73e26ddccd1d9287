"""Grading one answer: as submitted, then with each retry strategy, so that a wrong dependency fails only one task.

To add a retry, list it in `TASK_STRATEGIES` or `QUESTION_STRATEGIES`. They run in order until one passes.
"""

from collections.abc import Callable
from typing import NamedTuple

from beadbox.core.results import TaskResult
from beadbox.declare import Question, Task
from beadbox.grading.lesson.evaluator import TaskEvaluator
from beadbox.grading.lesson.parsed_submission import Step
from beadbox.grading.lesson.programs import (
    find_called_tasks,
    list_alternatives,
    modifies_given_names,
    substitute_references,
)
from beadbox.grading.lesson.scoring import create_result
from beadbox.grading.lesson.session import ExecutionHistory
from beadbox.notebook.statements import find_dependencies
from beadkit.diagnostics import create_diagnostic, wrap_text

SHORT_TIMEOUT_FRACTION = 0.05  # of `limits.seconds`


class Evaluation(NamedTuple):
    result: TaskResult
    definition: Step  # the one that `result` describes


def grade_answer(evaluator: TaskEvaluator, item: Task | Question) -> TaskResult:
    submission, name, result = evaluator.submission, item.name, create_result(item)
    invalid_source, syntax_error = submission.find_syntax_error(name) or ("", "")
    if definitions := submission.find_definitions(name):
        evaluation = Evaluation(result, definitions[-1])
        for strategy in TASK_STRATEGIES if isinstance(item, Task) else QUESTION_STRATEGIES:
            if evaluation.result.status != "passed":
                evaluation = strategy(evaluator, evaluation)
        result, definition = evaluation
        result.answer = definition.statement.text
        if result.status == "passed":
            evaluator.environment_causes.pop(name, None)
        elif cause := evaluator.environment_causes.get(name):
            evaluator.defer_answer(result, cause)
        elif syntax_error:
            result.set_message(*result.diagnostics, create_diagnostic("other-definition-invalid", error=syntax_error))
        if (count := len(definitions)) > 1:
            cell_number = definition.cell_index + 1
            evaluator.notes.append(
                create_diagnostic("several-definitions", name=name, count=count, cell_number=cell_number)
            )
    elif syntax_error:
        result.answer = invalid_source.strip()
        result.set_status("error", wrap_text(syntax_error))
    else:
        result.answer = submission.get_added_text(name)
        result.set_message(create_diagnostic("name-undefined" if result.answer else "not-started", name=name))
    if isinstance(item, Question) and result.answer and result.status in ("error", "not_started"):
        result.set_status("needs_teacher", *result.diagnostics)  # a person may understand the answer
    evaluator.results[name] = result
    return result


def skip_timed_out_dependencies(evaluator: TaskEvaluator, current: Evaluation) -> Evaluation:
    """A function that calls one which has timed out would time out too, so try the references first."""
    name = current.result.name
    has_timeout = any(result.status == "timeout" for result in evaluator.results.values())
    if has_timeout and evaluator.get_failed_dependencies(name, "timeout"):
        is_passed, _ = evaluator.run_with_reference_dependencies(name, evaluator.submission.steps)
        if is_passed:
            return Evaluation(_pass_despite_dependencies(evaluator, name), current.definition)
    return current


def run_task_as_submitted(evaluator: TaskEvaluator, current: Evaluation) -> Evaluation:
    """A wrong dependency can make a right function loop, so after a short time try the references first."""
    name = current.result.name
    if evaluator.get_failed_dependencies(name):
        result = evaluator.run_task(evaluator.main_session, name, SHORT_TIMEOUT_FRACTION * evaluator.limits.seconds)
        if result.status != "timeout":
            return Evaluation(result, current.definition)
        evaluator.main_session.refund_load_time()
        if evaluator.run_with_reference_dependencies(name, evaluator.submission.steps)[0]:
            return Evaluation(_pass_despite_dependencies(evaluator, name), current.definition)
    return Evaluation(evaluator.run_task(evaluator.main_session, name), current.definition)


def retry_other_definitions(evaluator: TaskEvaluator, current: Evaluation) -> Evaluation:
    name = current.result.name
    for definition, steps in list_alternatives(evaluator.submission, name):
        with evaluator.open_session(steps, evaluator.history) as session:
            result = evaluator.run_task(session, name)
        if result.status == "passed":
            evaluator.notes.append(
                create_diagnostic("passed-earlier", name=name, cell_number=definition.cell_index + 1)
            )
            return Evaluation(result, definition)
        if (
            definition.statement.is_function and not current.definition.statement.is_function
        ):  # feedback on a variable would not help
            current = Evaluation(result, definition)
    return current


def retry_task_with_references(evaluator: TaskEvaluator, current: Evaluation) -> Evaluation:
    submission, result, name = evaluator.submission, current.result, current.result.name
    if not (find_called_tasks(submission, name) or modifies_given_names(submission)):
        return current
    failed_dependencies = evaluator.get_failed_dependencies(name)
    as_submitted = (submission.find_definitions(name)[-1], submission.steps)
    for definition, steps in [as_submitted, *list_alternatives(submission, name)]:
        is_passed, mistake = evaluator.run_with_reference_dependencies(name, steps)
        if is_passed:
            return Evaluation(_pass_despite_dependencies(evaluator, name, result.status == "timeout"), definition)
        # A wrong dependency hides a known mistake, and so can a right one that orders or breaks ties differently.
        may_be_hidden = failed_dependencies or (result.status == "wrong" and not result.mistake)
        if mistake and definition is current.definition and may_be_hidden:
            result.mistake = mistake.id
            result.set_message(wrap_text(mistake.hint))
    if failed_dependencies:
        result.set_message(*result.diagnostics, create_diagnostic("fails-with-references", names=failed_dependencies))
    return current


def run_question_as_submitted(evaluator: TaskEvaluator, current: Evaluation) -> Evaluation:
    return Evaluation(evaluator.run_question(evaluator.main_session, current.result.name), current.definition)


def retry_question_with_references(evaluator: TaskEvaluator, current: Evaluation) -> Evaluation:
    name = current.result.name
    if not evaluator.get_failed_dependencies(name):
        return current
    steps = substitute_references(evaluator.submission, name, evaluator.submission.steps)
    required = find_dependencies([name], [step.statement for step in steps])[1]
    # With no dropped statements, since one that hung in the student's function may finish with the reference.
    history = ExecutionHistory(elapsed_seconds=evaluator.history.elapsed_seconds)
    with evaluator.open_session([step for step in steps if step.statement in required], history) as session:
        is_passed = evaluator.run_question(session, name).status == "passed"
    return Evaluation(_pass_despite_dependencies(evaluator, name), current.definition) if is_passed else current


def _pass_despite_dependencies(evaluator: TaskEvaluator, name: str, has_timed_out: bool = False) -> TaskResult:
    result, failed_names = (
        create_result(evaluator.submission.lesson.items[name]),
        evaluator.get_failed_dependencies(name),
    )
    if has_timed_out and not failed_names:
        evaluator.notes.append(create_diagnostic("kept-despite-timeout", name=name))
        return result.set_status("passed", create_diagnostic("passed-but-slow"))
    cause = create_diagnostic("names" if failed_names else "unknown-dependency", names=failed_names)
    evaluator.notes.append(create_diagnostic("kept-despite-dependency", name=name, cause=cause))
    return result.set_status("passed", create_diagnostic("passed-with-references", cause=cause))


type Strategy = Callable[[TaskEvaluator, Evaluation], Evaluation]

TASK_STRATEGIES: tuple[Strategy, ...] = (
    skip_timed_out_dependencies,
    run_task_as_submitted,
    retry_other_definitions,
    retry_task_with_references,
)
QUESTION_STRATEGIES: tuple[Strategy, ...] = (run_question_as_submitted, retry_question_with_references)
