"""More examples for the self-check, from a task's generator, so that it rejects what grading would reject."""

import json
import math
from dataclasses import replace
from typing import Any

from beadbox.core.errors import BeadboxError
from beadbox.lessons.lesson import Lesson, read_checks
from beadbox.lessons.test_suite import TestSuite
from beadkit.invocation import Outcome
from beadkit.serialization import decode_value, encode_value
from beadkit.verdict import Case, check_outcome

DIGIT_COUNTS = range(1, 7)
MAX_CALL_LENGTH = 1000
SEEDS = ("examples", "other examples")
MAX_EXTRA_COUNT, MAX_EXTRA_LENGTH = 12, 500


def add_extra_examples(lesson: Lesson, suites: list[TestSuite]) -> list[TestSuite]:
    """Return `suites`, which have only examples, each with some short generated inputs."""
    # The inputs are released, so they come from a separate instance of the generators that has no held-back row.
    public_lesson = replace(lesson, checks=read_checks(lesson.course, lesson.name))
    for name, dataset in public_lesson.checks.datasets.items():
        if dataset.hold_back:
            dataset.held = dataset.given = lesson.checks.datasets[name].given
    return [_add_examples(suite, public_lesson) for suite in suites]


def _add_examples(suite: TestSuite, public_lesson: Lesson) -> TestSuite:
    task = suite.task
    if task.rules.draws or task.rules.accept:
        return suite
    try:
        generated, other = (TestSuite(public_lesson, public_lesson.tasks[task.name], seed) for seed in SEEDS)
    except BeadboxError:  # a generator that needs the held-back rows
        return suite
    example_count = len(task.examples)
    all_calls, other_calls = ([_format_call(suite, case) or "" for case in item.cases] for item in (generated, other))
    short_calls = {call for call in all_calls if 0 < len(call) <= MAX_EXTRA_LENGTH} - set(all_calls[:example_count])
    # An input that two seeds share is one of grading's own, so most of those stay hidden.
    fixed_calls = sorted(short_calls.intersection(other_calls), key=lambda call: (len(call), call))
    random_calls = sorted(short_calls.difference(other_calls), key=lambda call: (len(call), call))
    calls = [*_list_empty_call(generated), *random_calls, *fixed_calls[: len(fixed_calls) // 3]]
    suite = _extend_suite(suite, list(dict.fromkeys(calls))[:MAX_EXTRA_COUNT])
    return _extend_suite(suite, _list_rounding_call(suite, generated))


def _extend_suite(suite: TestSuite, calls: list[str]) -> TestSuite:
    task = replace(suite.task, examples=[*suite.task.examples, *calls])
    return TestSuite(suite.lesson, task, None) if calls else suite


def _list_empty_call(generated: TestSuite) -> list[str]:
    """Return the first call with an empty argument, unless it is an example. That edge case is no secret."""
    for index, case in enumerate(generated.cases):
        if any(type(argument) in (list, tuple, dict, str) and not argument for argument in case.arguments):
            call = _format_call(generated, case)
            return [call] if call and index >= len(generated.task.examples) else []
    return []


def _list_rounding_call(suite: TestSuite, generated: TestSuite) -> list[str]:
    """Return the generated call that exposes most of the roundings which pass all examples of `suite`."""
    if not (undetected := set(DIGIT_COUNTS).difference(*_find_detected_roundings(suite))):
        return []
    candidates = []
    for case, detected in zip(generated.cases, _find_detected_roundings(generated), strict=True):
        if detected & undetected and (call := _format_call(suite, case)):
            candidates.append((len(undetected - detected), len(call), call))
    return [min(candidates)[2]] if candidates else []


def _find_detected_roundings(suite: TestSuite) -> list[set[int]]:
    """Return, for each case of `suite`, the digit counts at which the rounded solution fails."""

    def is_detected(case: Case, text: str, digit_count: int) -> bool:
        rounded = json.loads(text, parse_float=lambda number: round(float(number), digit_count))
        return bool(check_outcome(suite.context, suite.task.rules, case, Outcome(decode_value(rounded))))

    texts = [json.dumps(encode_value(outcome.value)) for outcome in suite.run_cases(suite.lesson.run_solution())]
    pairs = zip(suite.cases, texts, strict=True)
    return [{count for count in DIGIT_COUNTS if "." in text and is_detected(case, text, count)} for case, text in pairs]


def _format_call(suite: TestSuite, case: Case) -> str | None:
    """Return the source of the call in `case`, or None if it is too long or an argument has no literal form."""
    aliases = {getattr(value, "__name__", None): name for name, value in suite.lesson.run_solution().items()}

    def format_items(values: Any) -> str:
        return ", ".join(map(format_value, values))

    def format_value(value: Any) -> str:
        value_type = type(value)
        if value_type is list:
            return f"[{format_items(value)}]"
        if value_type is tuple:
            return f"({format_items(value)},)" if len(value) == 1 else f"({format_items(value)})"
        if value_type in (set, frozenset):
            return f"{value_type.__name__}([{format_items(sorted(value, key=repr))}])"
        if value_type is dict:
            return "{" + ", ".join(f"{format_value(key)}: {format_value(item)}" for key, item in value.items()) + "}"
        if value_type.__name__ == "ndarray" and "numpy" in aliases:
            return f"{aliases['numpy']}.array({format_value(value.tolist())})"
        if value_type.__name__ == "DataFrame" and "pandas" in aliases:
            columns = format_value(value.to_dict("list"))
            return f"{aliases['pandas']}.DataFrame({columns}, index={format_value(value.index.tolist())})"
        if value_type is float and not math.isfinite(value):
            return f"float('{value}')"
        if value_type in (int, float, str, bool, type(None)):
            return repr(value)
        raise TypeError(value_type)

    try:
        call = f"{suite.task.name}({format_items(case.arguments)})"
    except TypeError:
        return None
    return call if len(call) <= MAX_CALL_LENGTH else None
