"""The one routine that compares an actual value with an expected one, for the self-check and the grader."""

import functools
import math
import struct
from collections import Counter
from collections.abc import Callable, Set
from typing import Any, NamedTuple

from .diagnostics import Diagnostic, create_diagnostic, render_diagnostic
from .formatting import format_value
from .serialization import SCALAR_TYPES, AnyOrder, Between, Odds, OneOf, Series, make_hashable

# The probability that a right answer's frequency exceeds the bound in `_compare_frequencies`.
FALSE_REJECTION_RATE = 1e-10


class Tolerance(NamedTuple):
    relative: float = 1e-6
    absolute: float = 1e-9
    allows_rounding: bool = False  # only to diagnose a wrong answer


DEFAULT_TOLERANCE = Tolerance()
# It creates its diagnostic on demand, since most mismatches, such as those in unordered matching, are never shown.
Mismatch = Callable[[], Diagnostic]


def differs(actual: Any, expected: Any, tolerance: Tolerance = DEFAULT_TOLERANCE) -> str | None:
    """Return the mismatch as the sentence that an `accept` rule returns. Teachers' lessons import this name."""
    mismatch = find_mismatch(actual, expected, tolerance)
    return render_diagnostic(mismatch()) if mismatch else None


def find_mismatch(
    actual: Any, expected: Any, tolerance: Tolerance = DEFAULT_TOLERANCE, path: str = ""
) -> Mismatch | None:
    """Return the first mismatch, or None. `path` holds the subscripts that lead to these values."""
    if type(expected) in SCALAR_TYPES and type(actual) is type(expected) and actual == expected:
        return None
    match expected:
        case OneOf(options):
            mismatches = [find_mismatch(actual, option, tolerance, path) for option in options]
            if not all(mismatches):
                return None
            if len(options) == 1:
                return mismatches[0]
        case AnyOrder(items) if isinstance(actual, list | tuple | Set):
            return _compare_unordered(list(actual), items, tolerance, path)
        case set() | frozenset() if isinstance(actual, list | tuple | Set):
            return _compare_unordered(list(actual), sorted(expected, key=repr), tolerance, path)
        case Odds(chances) if isinstance(actual, list):
            return _compare_frequencies(actual, chances)
        case Between(low, high) if isinstance(actual, int | float) and low <= actual <= high:
            return None
        case dict() if isinstance(actual, dict | Series):
            mapping = dict(zip(actual.labels, actual, strict=True)) if isinstance(actual, Series) else actual
            return _compare_dicts(mapping, expected, tolerance, path)
        case list() if isinstance(actual, dict) and actual and all(isinstance(v, Series) for v in actual.values()):
            return find_mismatch(list(zip(*actual.values(), strict=False)), expected, tolerance, path)  # a DataFrame
        case list() | tuple() if isinstance(actual, list | tuple):
            if len(actual) != len(expected):
                return lambda: _create_mismatch("wrong-length", path, actual=len(actual), expected=len(expected))
            return _compare_items(actual, enumerate(expected), tolerance, path)
        case int() | float() if isinstance(actual, int | float) and _is_close(actual, expected, tolerance):
            return None
        case int() | float() if isinstance(actual, str) and not isinstance(expected, bool):
            return lambda: _create_mismatch("text-for-number", path, actual=actual, expected=expected)
        case str() | None if actual == expected:
            return None
    return lambda: _create_mismatch("wrong-value", path, actual=actual, expected=expected)


def _create_mismatch(code: str, path: str, **values: Any) -> Diagnostic:
    subject = create_diagnostic("answer-part", path=path) if path else create_diagnostic("whole-answer")
    if code != "wrong-length":
        values = {name: format_value(value, 80) for name, value in values.items()}
    return create_diagnostic(code, subject=subject, **values)


def _compare_items(actual: Any, expected_items: Any, tolerance: Tolerance, path: str) -> Mismatch | None:
    for key, expected in expected_items:
        if actual[key] != expected and (found := find_mismatch(actual[key], expected, tolerance, f"{path}[{key!r}]")):
            return found
    return None


def _is_close(actual: float, expected: float, tolerance: Tolerance) -> bool:
    if actual == expected or (actual != actual and expected != expected):
        return True
    if isinstance(actual, int) and (isinstance(expected, int) or actual.bit_length() > 1000):
        return False
    if math.isclose(actual, expected, rel_tol=tolerance.relative, abs_tol=tolerance.absolute):
        return True
    if tolerance.allows_rounding and isinstance(actual, float):
        for digits in range(1 if actual else 2, 9):
            if actual == round(actual, digits) and abs(actual - expected) <= 0.5001 / 10**digits:
                return True
    return tolerance[:2] == DEFAULT_TOLERANCE[:2] and _is_close_in_float32(actual, expected)


def _is_close_in_float32(actual: float, expected: float) -> bool:
    """Whether `actual` is a fraction that fits float32 exactly, and is off by no more than that precision explains."""
    if not (abs(actual) < 2**23 and actual % 1 and struct.unpack("f", struct.pack("f", actual)) == (actual,)):
        return False
    # Cancellation leaves an absolute error, which must stay below an expected value that is itself tiny.
    absolute = 1e-6 if abs(expected) < 1e-12 else min(1e-6, 1e-3 * abs(expected))
    return math.isclose(actual, expected, rel_tol=1e-5, abs_tol=absolute)


def _compare_dicts(actual: dict, expected: dict, tolerance: Tolerance, path: str) -> Mismatch | None:
    if missing_keys := [key for key in expected if key not in actual]:
        return lambda: _create_mismatch("missing-key", path, expected=missing_keys[0])
    if extra_keys := [key for key in actual if key not in expected]:
        return lambda: _create_mismatch("extra-key", path, actual=extra_keys[0])
    return _compare_items(actual, expected.items(), tolerance, path)


def _compare_unordered(actual: list, expected: list, tolerance: Tolerance, path: str) -> Mismatch | None:
    if len(actual) > 2 * len(expected) + 10:
        return lambda: _create_mismatch("wrong-length", path, actual=len(actual), expected=len(expected))
    is_match = functools.cache(lambda i, j: not find_mismatch(actual[i], expected[j], tolerance))
    matching: list[int | None] = [None] * len(actual)
    for index, item in enumerate(expected):
        if not _extend_matching(matching, index, is_match):
            return lambda: _create_mismatch("missing-item", path, expected=item)
    if None in matching:
        return lambda: _create_mismatch("extra-item", path, actual=actual[matching.index(None)])
    return None


def _extend_matching(matching: list[int | None], new_index: int, is_match: Callable[[int, int], bool]) -> bool:
    """Add the expected item `new_index` to a bipartite matching, along an augmenting path. False if there is none.

    `matching[i]` is the index of the expected item that actual item `i` is matched with.
    """
    unmatched_indexes = [actual for actual, expected in enumerate(matching) if expected is None]
    unvisited = {actual: expected for actual, expected in enumerate(matching) if expected is not None}
    queue: list[tuple[int, dict[int, int]]] = [(new_index, {})]
    for expected, reassignments in queue:
        if (end := next((actual for actual in unmatched_indexes if is_match(actual, expected)), None)) is not None:
            for actual, partner in (reassignments | {end: expected}).items():
                matching[actual] = partner
            return True
        for actual in [actual for actual in unvisited if is_match(actual, expected)]:
            queue.append((unvisited.pop(actual), reassignments | {actual: expected}))
    return False


def _compare_frequencies(draws: list, chances: dict[Any, float]) -> Mismatch | None:
    """Apply the Chernoff bound: in n draws, frequency f has probability below exp(-n KL(f, p))."""
    counts, draw_count = Counter(map(make_hashable, draws)), len(draws)
    if impossible := [value for value in counts if not chances.get(value)]:
        return lambda: create_diagnostic("impossible-draw", value=format_value(impossible[0], 80))
    for value, chance in chances.items():
        frequency = counts[value] / draw_count
        pairs = ((frequency, chance), (1 - frequency, 1 - chance))
        divergence = sum(f * math.log(f / p) if p > 0 else math.inf for f, p in pairs if f)
        if draw_count * divergence > -math.log(FALSE_REJECTION_RATE):
            numbers = {"draw_count": draw_count, "actual": counts[value], "expected": chance * draw_count}
            return lambda: create_diagnostic("wrong-frequency", value=format_value(value, 80), **numbers)
    return None
