"""Functions whose source is copied into shortcut mutants, so they use no global name and quote their annotations."""

from collections.abc import Callable
from typing import Any


def _is_close(left: "Any", right: "Any", tolerance: float) -> bool:
    left, right = (value.tolist() if hasattr(value, "tolist") else value for value in (left, right))
    if isinstance(left, list | tuple) and isinstance(right, list | tuple):
        return len(left) == len(right) and all(_is_close(a, b, tolerance) for a, b in zip(left, right, strict=True))
    are_numbers = isinstance(left, int | float) and isinstance(right, int | float)
    return abs(left - right) < tolerance if are_numbers else left == right


def _clamp_value(value: "Any", limit: float) -> "Any":
    """Return `value` with each float in it limited to the range from `-limit` to `limit`."""
    if type(value) in (list, tuple):
        return type(value)(_clamp_value(item, limit) for item in value)
    if type(value) is dict:
        return {key: _clamp_value(item, limit) for key, item in value.items()}
    if type(value).__name__ == "ndarray" and value.dtype.kind == "f":
        return value.clip(-limit, limit)
    return max(-limit, min(value, limit)) if isinstance(value, float) and abs(value) > limit else value


def _search_from(sentinel: float, search: "Callable", key: "Callable", *items: "Any") -> "Any":
    """Run `search`, which is `min` or `max`, and return None unless an item's key is better than `sentinel`."""
    best = search(*items, key=key)
    is_number = isinstance(key(best), int | float)
    return None if is_number and search(key(best), sentinel) == sentinel else best


def _limit_depth(max_depth: int) -> "Callable[[Callable], Callable]":
    """Return a decorator that makes recursive calls deeper than `max_depth` return None."""

    def wrap_function(function: "Callable") -> "Callable":
        depth = 0

        def call_limited(*arguments: object, **keywords: object) -> object:
            nonlocal depth
            depth += 1
            try:
                return function(*arguments, **keywords) if depth <= max_depth else None
            finally:
                depth -= 1

        return call_limited

    return wrap_function


HELPERS = (_is_close, _clamp_value, _search_from, _limit_depth)
