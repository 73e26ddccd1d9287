"""Deciding whether an outcome is right, and which known mistake a series of outcomes matches."""

import math
import random
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .compare import Odds, Tolerance, find_mismatch
from .diagnostics import Diagnostic, create_diagnostic, render_diagnostic, wrap_text
from .formatting import format_value
from .invocation import Outcome, Rules
from .resources import LessonContext
from .serialization import make_hashable

# Two implementations of one mistake can differ on an edge case, so agreement need not be complete.
MIN_AGREEMENT = 0.8
# The advice for a common exception, by a part of Python's message.
EXCEPTION_ADVICE = {
    "UnboundLocalError": "unbound-local",
    "object is not callable": "not-callable",
    "for ^:": "caret-for-power",
    "'NoneType' object": "none-operand",
    "index out of range": "index-out-of-range",
    "EOFError": "reads-input",
    "RecursionError": "infinite-recursion",
}
# The exceptions with which the kit stops a call. Their names would mean nothing to a student.
STOP_CODES = {"EndlessLoop": "endless-loop", "ExecutionStopped": "stopped", "PrintedTooMuch": "printed-too-much"}


@dataclass
class Case:
    arguments: tuple
    expected: Any


@dataclass
class KnownMistake:
    id: str
    hint: str
    outcomes: list[Outcome | None]  # None where it is unknown, for a mistake that the teacher took from a submission
    is_failure: list[bool]  # for each outcome
    reason: str | None = None


def check_outcome(context: LessonContext, rules: Rules, case: Case, outcome: Outcome) -> Diagnostic | None:
    """Return why `outcome` is wrong for `case`, or None if it is right."""
    if outcome.error:
        return diagnose_exception(outcome)
    actual = outcome.value
    if rules.draws and not (isinstance(actual, list) and len(actual) == rules.draws):
        return create_diagnostic("wrong-draw-count")
    if rules.accept:
        failure = _apply_accept_rule(context, rules.accept, case, actual)
    elif mismatch := find_mismatch(actual, case.expected, Tolerance(*rules.tolerance)):
        is_rounded = not find_mismatch(actual, case.expected, Tolerance(*rules.tolerance, allows_rounding=True))
        failure = create_diagnostic("rounded") if is_rounded else mismatch()
    else:
        failure = None
    if failure and actual == ([None] * rules.draws if rules.draws else None) and not rules.probe:
        return create_diagnostic("prints-without-return" if outcome.printed else "returns-none")
    return failure or (create_diagnostic("mutates-input") if outcome.mutates_input else None)


def is_accepted(context: LessonContext, rules: Rules, case: Case, outcome: Outcome) -> bool:
    """Whether `check_outcome` finds no failure. A plain mismatch is rejected without being described."""
    is_mismatch = not rules.accept and find_mismatch(outcome.value, case.expected, Tolerance(*rules.tolerance))
    return not is_mismatch and not check_outcome(context, rules, case, outcome)


def _apply_accept_rule(context: LessonContext, name: str, case: Case, actual: Any) -> Diagnostic | None:
    with context.make_current():
        rule = context.load_module("rules")[name]
        try:
            reason = rule(actual, case.expected, *case.arguments)
        except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError):
            return create_diagnostic("wrong-structure", actual=format_value(actual, 80))
    return wrap_text(str(reason)) if reason else None


def diagnose_exception(outcome: Outcome) -> Diagnostic:
    if outcome.error == "NotImplementedError" and outcome.function_name:
        return create_diagnostic("calls-stub", name=outcome.function_name)
    if outcome.error in STOP_CODES:
        return create_diagnostic(STOP_CODES[outcome.error])
    summary = f"{outcome.error}: {outcome.text.rstrip('.')}" if outcome.text else outcome.error
    advice = next((create_diagnostic(code) for text, code in EXCEPTION_ADVICE.items() if text in summary), None)
    name = match[1] if (match := re.match(r"name '(\w\w+)' is not defined", outcome.text)) else ""
    if module := next((module for module in (math, random) if hasattr(module, name) and name != "random"), None):
        advice = create_diagnostic("module-member", name=name, module=module.__name__)
    summary += "" if summary.endswith("?") else "."
    code = "exception-at-line" if outcome.line else "exception"
    return create_diagnostic(code, line=outcome.line, summary=summary, advice=advice)


def format_comparison(rules: Rules, case: Case, outcome: Outcome) -> tuple[str, str]:
    """Return the actual and the expected value as text. An `accept` rule's expected value may be secret."""
    actual = "" if outcome.error or rules.draws else format_value(outcome.value)
    return actual, "" if rules.accept else format_value(case.expected)


def match_mistake(
    rules: Rules, outcomes: Sequence[Outcome], failures: Sequence[Diagnostic | None], mistakes: Sequence[KnownMistake]
) -> KnownMistake | None:
    """Return the known mistake that fails on the same cases as `outcomes`, and in the same way."""

    def compute_agreement(mistake: KnownMistake) -> float:
        rows = zip(outcomes, failures, mistake.outcomes, mistake.is_failure, strict=True)
        matches = [
            bool(failure) and is_known_failure and _is_same_outcome(rules, outcome, known_outcome)
            for outcome, failure, known_outcome, is_known_failure in rows
            if known_outcome and (failure or is_known_failure)
        ]
        return sum(matches) / max(len(matches), 1)

    agreements = list(map(compute_agreement, mistakes))
    if max(agreements, default=0) >= MIN_AGREEMENT:
        return mistakes[agreements.index(max(agreements))]
    # Authors declare `reason` as a part of the English text, whatever language is displayed.
    for mistake in mistakes:
        if mistake.reason and any(mistake.reason in render_diagnostic(failure) for failure in failures if failure):
            return mistake
    return None


def _is_same_outcome(rules: Rules, actual: Outcome, known: Outcome) -> bool:
    if actual.error or known.error or actual.mutates_input != known.mutates_input:
        return actual.error == known.error != ""
    if isinstance(known.value, Odds) and not (isinstance(actual.value, list) and actual.value):
        return False
    return not find_mismatch(actual.value, known.value, Tolerance(*rules.tolerance))


def convert_to_pattern(outcome: Outcome, case: Case) -> Outcome:
    """Replace the draws of a random mistake by their frequencies, since no two runs are equal."""
    if outcome.error or not isinstance(case.expected, Odds):
        return outcome
    counts = Counter(map(make_hashable, outcome.value))
    frequencies = {value: count / counts.total() for value, count in counts.items()}
    return Outcome(Odds(frequencies), mutates_input=outcome.mutates_input)
