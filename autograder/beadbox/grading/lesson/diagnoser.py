"""Diagnosing one wrong function in workers.

Values and text for the student come only from a worker that never holds a solution. From the worker that searches for
a repair, a student gets only a line number and a kind of edit.
"""

import contextlib
import json
import pickle
from dataclasses import replace
from typing import NamedTuple

from beadbox.core.files import compute_digest
from beadbox.core.messages import render_message
from beadbox.core.results import Diagnosis
from beadbox.execution.protocol import CallFunction, TraceFunction, WorkerStoppedError
from beadbox.grading.diagnosis.initial import add_explanation, parse_functions
from beadbox.grading.diagnosis.shrinking import InputShrinker
from beadbox.grading.lesson.failed_answers import FailedFunction
from beadbox.grading.lesson.repair_finder import RepairFinder
from beadbox.grading.lesson.session import ExecutionHistory, Session, WorkerSetup
from beadbox.lessons.named_mistakes import encode_outcome
from beadbox.lessons.test_suite import TestSuite, format_call
from beadkit.diagnosis.explanation import explain_failure
from beadkit.diagnosis.relations import find_relation
from beadkit.diagnostics import Diagnostic, create_diagnostic
from beadkit.invocation import STOP_ERRORS, Outcome
from beadkit.verdict import Case, check_outcome, format_comparison

MAX_SHRINK_ROUNDS = 16
GUARDED_SECONDS = 5


class Failure(NamedTuple):
    case: Case
    seed: int
    outcome: Outcome
    reason: Diagnostic


def open_own_session(answer: FailedFunction, suite: TestSuite, setup: WorkerSetup) -> contextlib.closing[Session]:
    """Its worker holds only the student's code."""
    return contextlib.closing(
        Session(replace(setup, files=answer.files), suite.lesson, answer.steps, ExecutionHistory())
    )


def run_inputs(
    session: Session, suite: TestSuite, pickled_inputs: list[bytes], is_guarded: bool = True
) -> list[Outcome]:
    """If the call `is_guarded`, an endless loop raises instead of timing out, but all code is slower."""
    steps = min(suite.reference_steps) if is_guarded else None
    request = CallFunction(suite.task.rules, pickled_inputs, suite.seed, [], steps)
    return session.send_request(request, GUARDED_SECONDS if is_guarded else None).outcomes


def diagnose_function(answer: FailedFunction, finder: RepairFinder) -> None:
    """Add the diagnosis to the task's result, whose status and score stay."""
    task, suite, text = answer.task, finder.suite, "\n\n\n".join([answer.task.answer, *answer.helpers])
    source = parse_functions(text) if text.startswith(("def ", "@")) else None
    repair = finder.find_repair(answer, source) if source else None
    relation, failure = None, None
    with open_own_session(answer, suite, finder.setup) as session, contextlib.suppress(WorkerStoppedError):
        # A result has no reason if grading met a limit.
        outcomes = run_inputs(session, suite, suite.pickled_inputs, is_guarded=not task.reason)
        reasons = suite.check_outcomes(outcomes)
        failure = _select_failure(answer, suite, outcomes, reasons)
        if failure and not answer.has_failed_dependency:
            # A known mistake cannot match a timeout, and one exception on every input has too many causes.
            if task.reason and not task.mistake and not all(outcome.error for outcome in outcomes):
                task.behavior = _compute_behavior(outcomes)
            relation = None if suite.task.rules.accept else find_relation(suite.cases, outcomes, reasons)
            with finder.open_session(answer, repair.text) if repair else contextlib.nullcontext() as repaired_session:
                failure = FailureShrinker(answer, suite, session, repaired_session).shrink_failure(failure)
        if failure and source:
            request = TraceFunction(suite.task.rules, [pickle.dumps(failure.case.arguments)], failure.seed, source.text)
            task.trace = session.send_request(request)
    outcome = failure.outcome if failure else Outcome()
    add_explanation(task, explain_failure(source, outcome, relation, repair, bool(task.mistake)))
    if repair:
        _store_repair(answer, repair.text.rstrip("\n"))


def _select_failure(
    answer: FailedFunction, suite: TestSuite, outcomes: list[Outcome], reasons: list[Diagnostic | None]
) -> Failure | None:
    """Return the failure that the result shows. After a timeout it shows none, so show that of the endless loop."""
    task = answer.task
    for index, (outcome, reason) in enumerate(zip(outcomes, reasons, strict=True)):
        if reason and (suite.format_call(index) == task.call if task.call else outcome.error == "EndlessLoop"):
            task.call = suite.format_call(index)
            return Failure(suite.cases[index], suite.seed + index, outcome, reason)
    return None


class FailureShrinker(NamedTuple):
    answer: FailedFunction
    suite: TestSuite
    session: Session
    repaired_session: Session | None

    def shrink_failure(self, failure: Failure) -> Failure:
        """Return the smallest similar failure that is found, and show it in the task's result."""
        task, rules = self.answer.task, self.suite.task.rules
        if rules.accept or rules.draws or rules.probe or failure.outcome.error in STOP_ERRORS:
            return failure
        shrinker = InputShrinker([case.arguments for case in self.suite.cases])
        for _ in range(MAX_SHRINK_ROUNDS):
            if not (smaller := self._find_similar_failure(shrinker.list_variants(failure.case.arguments), failure)):
                break
            failure, task.call = smaller, format_call(task.name, smaller.case.arguments)
            task.actual, task.expected = format_comparison(rules, failure.case, failure.outcome)
            task.set_message(*(failure.reason if item == task.reason_diagnostic else item for item in task.diagnostics))
            task.set_reason(failure.reason)
        return failure

    def _find_similar_failure(self, variants: list[tuple], failure: Failure) -> Failure | None:
        suite, pickled_inputs = self.suite, list(map(pickle.dumps, variants))
        outcomes = run_inputs(self.session, suite, pickled_inputs) if variants else []
        for seed, (variant, outcome) in enumerate(zip(variants, outcomes, strict=True), suite.seed):
            is_similar = (outcome.error, outcome.line) == (failure.outcome.error, failure.outcome.line)
            case = suite.create_case(variant) if is_similar else None
            if case and (case.expected is None) == (failure.case.expected is None):
                reason = check_outcome(suite.context, suite.task.rules, case, outcome)
                if reason and self._is_valid_input(case):
                    return Failure(case, seed, outcome, reason)
        return None

    def _is_valid_input(self, case: Case) -> bool:
        """An input that the repaired code fails too is probably one that the task excludes."""
        if not self.repaired_session:
            return True
        (outcome,) = run_inputs(self.repaired_session, self.suite, [pickle.dumps(case.arguments)])
        return not check_outcome(self.suite.context, self.suite.task.rules, case, outcome)


def _store_repair(answer: FailedFunction, text: str) -> None:
    if not answer.task.diagnosis:
        diagnostic = create_diagnostic("larger-change")
        answer.task.diagnosis = Diagnosis(
            code=diagnostic.code, message=render_message(diagnostic), diagnostics=[diagnostic]
        )
    helpers = "".join(f"\n\n\n{helper}" for helper in answer.helpers)
    answer.task.diagnosis.repair = text.removesuffix(helpers)
    answer.task.diagnosis.helpers = "" if text.endswith(helpers) else helpers


def _compute_behavior(outcomes: list[Outcome]) -> str:
    """Floats are rounded, and tuples count as lists, as they do in grading."""
    text = json.dumps(list(map(encode_outcome, outcomes)))
    data = json.loads(text, parse_float=_round_number, parse_int=_round_number, object_hook=_normalize_container)
    return compute_digest({}, data)[:6]


def _normalize_container(encoded: dict) -> object:
    return sorted(zip(*encoded["dict"], strict=True), key=repr) if "dict" in encoded else encoded.get("tuple", encoded)


def _round_number(text: str) -> str:
    return f"{round(float(text), 9) + 0.0:.6g}"
