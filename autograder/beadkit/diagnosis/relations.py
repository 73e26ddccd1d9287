"""How wrong results relate to the expected ones. A relation is named only if it holds for every failing case."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from ..compare import Tolerance, find_mismatch
from ..diagnostics import Diagnostic, create_diagnostic
from ..formatting import format_value
from ..invocation import Outcome
from ..serialization import AnyOrder, OneOf, decode_value, encode_value
from ..verdict import Case

MAX_CASE_COUNT, MAX_LENGTH = 30, 3000
# By code: whether each actual number is this function of the expected one.
NUMBER_RELATIONS: dict[str, Callable[[float], float]] = {
    "negated": lambda expected: -expected,
    "truncated": math.floor,
    "rounded-to-integer": round,
    "absolute": abs,
    "complement": lambda expected: 1 - expected,
    "reciprocal": lambda expected: 1 / expected,
    "squared": lambda expected: expected**2,
    "square-root": math.sqrt,
}
# By code: whether the actual list is this function of the expected one.
LIST_RELATIONS: dict[str, Callable[[Sequence], Any]] = {
    "reversed": lambda expected: expected[::-1],
    "reordered": lambda expected: AnyOrder(list(expected)),
    "last-item-missing": lambda expected: expected[:-1],
    "first-item-missing": lambda expected: expected[1:],
    "first-item-only": lambda expected: expected[:1],
    "last-item-only": lambda expected: expected[-1:],
    "nested": lambda expected: [expected],
    "transposed": lambda expected: list(zip(*expected, strict=True)),
}
KIND_NAMES = {bool: "True or False", str: "text", dict: "a dictionary", set: "a set"}
KIND_NAMES |= dict.fromkeys((int, float), "a number") | dict.fromkeys((list, tuple), "a list")


def find_relation(cases: Sequence[Case], outcomes: Sequence[Outcome], failures: Sequence[object]) -> Diagnostic | None:
    rows = zip(cases, outcomes, failures, strict=True)
    failing = [(case, outcome) for case, outcome, failure in rows if failure and len(str(outcome.value)) <= MAX_LENGTH]
    pairs = [(outcome.value, _get_plain_value(case.expected)) for case, outcome in failing[:MAX_CASE_COUNT]]
    # An exception, a missing result or a changed input is a better explanation.
    if not pairs or any(actual is None or not find_mismatch(actual, expected) for actual, expected in pairs):
        return None
    actual_kinds = {KIND_NAMES.get(type(outcome.value)) for outcome in outcomes}
    expected_kinds = {KIND_NAMES.get(type(_get_plain_value(case.expected))) for case in cases}
    kinds = actual_kinds | expected_kinds
    if len(actual_kinds) == len(expected_kinds) == 1 and len(kinds - {None}) == 2 and kinds != {"a set", "a list"}:
        return create_diagnostic("wrong-kind", actual=actual_kinds.pop(), expected=expected_kinds.pop())
    if kinds == {KIND_NAMES[bool]} and all(failures) and len(set(pairs)) == 2:
        return create_diagnostic("inverted")
    if len(set(map(repr, pairs))) < 2:  # one case could be a coincidence
        return None
    if len(outcomes) > 2 and all(outcome.value == pairs[0][0] for outcome in outcomes):
        return create_diagnostic("constant-result", value=format_value(pairs[0][0], 60))
    first_arguments = [decode_value(encode_value(case.arguments[:1])) for case, _ in failing[:MAX_CASE_COUNT]]
    if _is_equal([[actual] for actual, _ in pairs], first_arguments):
        return create_diagnostic("input-returned")
    return _relate_lists(pairs) or _relate_numbers(pairs, [case for case, _ in failing[:MAX_CASE_COUNT]])


def _get_plain_value(expected: Any) -> Any:
    return expected.options[0] if isinstance(expected, OneOf) and len(expected.options) == 1 else expected


def _is_equal(actual: Any, expected: Any) -> bool:
    return not find_mismatch(actual, expected, Tolerance(1e-6, 1e-12))


def _holds_for_all(pairs: Sequence[tuple[Any, Any]], transform: Callable[[Any], Any]) -> bool:
    try:
        return all(_is_equal(actual, transform(expected)) for actual, expected in pairs)
    except (ArithmeticError, TypeError, ValueError):
        return False


def _relate_lists(pairs: list[tuple[Any, Any]]) -> Diagnostic | None:
    if not all(isinstance(value, list | tuple) for pair in pairs for value in pair):
        return None
    for code, transform in LIST_RELATIONS.items():
        if _holds_for_all(pairs, transform):
            return create_diagnostic(code)
    differences = {len(actual) - len(expected) for actual, expected in pairs}
    if differences in ({1}, {-1}):
        return create_diagnostic("one-item-extra" if differences == {1} else "one-item-short")
    return None


def _pair_numbers(actual: Any, expected: Any) -> Iterator[tuple[float, float]]:
    """Raises ValueError if the values differ in anything but their numbers."""
    if type(actual) in (int, float) and type(expected) in (int, float):
        yield float(actual), float(expected)
    elif isinstance(actual, dict) and isinstance(expected, dict) and actual.keys() == expected.keys():
        yield from _pair_numbers([actual[key] for key in expected], list(expected.values()))
    elif isinstance(actual, list | tuple) and isinstance(expected, list | tuple):
        for pair in zip(actual, expected, strict=True):
            yield from _pair_numbers(*pair)
    elif actual != expected:
        raise ValueError


def _relate_numbers(pairs: list[tuple[Any, Any]], cases: list[Case]) -> Diagnostic | None:
    try:
        numbers_by_case = [list(_pair_numbers(*pair)) for pair in pairs]
    except (ValueError, OverflowError):
        return None
    numbers = [pair for case_numbers in numbers_by_case for pair in case_numbers]
    distinct = sorted({pair for pair in numbers if pair[0] != pair[1] and all(map(math.isfinite, pair))})
    if len(distinct) < 2:
        return None
    for code, transform in NUMBER_RELATIONS.items():
        if _holds_for_all(numbers, transform) and len({actual for actual, _ in distinct}) > 1:
            return create_diagnostic(code)
    first_actual, first_expected = min(distinct, key=lambda pair: abs(math.log(abs(pair[1]) or 1e-300)))
    offset, factor = first_actual - first_expected, first_actual / (first_expected or math.nan)
    if _holds_for_all(numbers, lambda expected: expected + offset):
        return create_diagnostic("too-large-by" if offset > 0 else "too-small-by", amount=f"{abs(offset):.4g}")
    if factor and _holds_for_all(numbers, lambda expected: expected * factor):
        fraction = Fraction(factor).limit_denominator(100)
        return create_diagnostic("scaled", factor=str(fraction) if math.isclose(fraction, factor) else f"{factor:.4g}")
    return _relate_to_length(numbers_by_case, cases)


def _relate_to_length(numbers_by_case: list[list[tuple[float, float]]], cases: list[Case]) -> Diagnostic | None:
    for arguments in zip(*(case.arguments for case in cases), strict=False):
        if all(getattr(argument, "ndim", 1) and hasattr(argument, "__len__") for argument in arguments):
            rows = [
                (*pair, len(argument))
                for numbers, argument in zip(numbers_by_case, arguments, strict=True)
                for pair in numbers
            ]
            if all(_is_equal(actual, expected * length) for actual, expected, length in rows):
                return create_diagnostic("multiplied-by-length")
            if all(_is_equal(actual * length, expected) for actual, expected, length in rows):
                return create_diagnostic("divided-by-length")
    return None
