"""Values as JSON data, so that the grader can compare a function's result without running any of its code."""

import numbers
from collections.abc import Iterator, Mapping, MappingView, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from typing import Any

MAX_DEPTH = 100
MAX_ITEMS = 1_000_000
SCALAR_TYPES = {type(None), bool, int, float, str}


class ResultTooBig(Exception):
    pass


class ResultTooDeep(Exception):
    pass


class Series(list):
    """A decoded pandas Series. It matches a list, or a dict by its `labels`."""

    labels: list[Any]


@dataclass(frozen=True)
class OpaqueObject:
    """A decoded value that is not plain data. It matches no expected value."""

    type_name: str

    def __repr__(self) -> str:
        return f"<a {self.type_name} object>"


@dataclass
class OneOf:
    """Any one of these is right."""

    options: list[Any]


@dataclass
class AnyOrder:
    """These items, in any order."""

    items: list[Any]


@dataclass
class Between:
    """A number in this range, ends included."""

    low: float
    high: float


@dataclass
class Odds:
    """For a task with `draws`: each possible result and its probability."""

    chances: dict[Any, float]


# Expected values that match several actual ones.
PATTERN_TYPES = {kind.__name__: kind for kind in (OneOf, AnyOrder, Between, Odds)}


def encode_value(value: Any, max_depth: int = MAX_DEPTH, max_items: int = MAX_ITEMS) -> Any:
    """Raise ResultTooDeep or ResultTooBig if `value` exceeds `max_depth` or `max_items`."""
    remaining_count = max_items

    def encode_items(values: Any, depth: int) -> list[Any]:
        nonlocal remaining_count
        if depth == 0:
            raise ResultTooDeep
        items = list(islice(values, remaining_count + 1))
        remaining_count -= len(items)
        if remaining_count < 0:
            raise ResultTooBig
        return [item if type(item) in SCALAR_TYPES else encode_item(item, depth - 1) for item in items]

    def encode_item(value: Any, depth: int) -> Any:
        if isinstance(value, str) and len(value) > max_items:
            raise ResultTooBig
        if type(value) in SCALAR_TYPES:
            return value
        if type(value) is list:
            return encode_items(value, depth)
        if isinstance(value, tuple):
            return {"tuple": encode_items(value, depth)}
        if isinstance(value, Mapping):
            return {"dict": [encode_items(value.keys(), depth), encode_items(value.values(), depth)]}
        match type(value).__module__.partition(".")[0], type(value).__name__:
            case "pandas", "DataFrame":
                return encode_item(dict(value.items()), depth)
            case "pandas", "Series":
                return {"column": [encode_items(value.index, depth), encode_items(value, depth)]}
            case "pandas", "NAType":
                return None
            case "numpy" | "pandas", _ if hasattr(value, "tolist"):
                if value.size > remaining_count:
                    raise ResultTooBig
                return encode_item(value.tolist(), depth)
        if isinstance(value, str):
            return str(value)
        if isinstance(value, numbers.Real | Decimal):
            return int(value) if isinstance(value, numbers.Integral) else float(value)
        if isinstance(value, Sequence | MappingView | Iterator):
            return encode_items(value, depth)
        if isinstance(value, Set):
            return {"set": sorted(encode_items(value, depth), key=repr)}
        if type(value) in PATTERN_TYPES.values():
            return {type(value).__name__: encode_items(vars(value).values(), depth)}
        return {"other": type(value).__name__}

    return encode_item(value, max_depth)


def decode_value(data: Any, max_depth: int = MAX_DEPTH, *, patterns: bool = False) -> Any:
    """Invert `encode_value`, or raise ValueError. Set `patterns` only for trusted `data`."""

    def decode_items(items: Any) -> list[Any]:
        if type(items) is not list or max_depth == 0:
            raise ValueError(f"expected a list within max_depth, got {type(items).__name__} at depth {max_depth}")
        return [x if type(x) in SCALAR_TYPES else decode_value(x, max_depth - 1, patterns=patterns) for x in items]

    if type(data) in SCALAR_TYPES:
        return data
    if type(data) is list:
        return decode_items(data)
    match list(data.items()) if type(data) is dict else None:
        case [("tuple", items)]:
            return tuple(decode_items(items))
        case [("set", items)]:
            return set(map(make_hashable, decode_items(items)))
        case [("dict", [keys, values])]:
            return dict(zip(map(make_hashable, decode_items(keys)), decode_items(values), strict=True))
        case [("column", [labels, values])]:
            series = Series(decode_items(values))
            series.labels = [make_hashable(label) for label, _ in zip(decode_items(labels), series, strict=True)]
            return series
        case [("other", str(type_name))]:
            return OpaqueObject(type_name[:60])
        case [(name, items)] if patterns:
            return PATTERN_TYPES[name](*decode_items(items))
    raise ValueError(f"this {type(data).__name__} is not an encoded value")


def make_hashable(value: Any) -> Any:
    """Return the decoded `value` in a form that a set or a dict key can hold."""
    if isinstance(value, list | tuple):
        return tuple([item if type(item) in SCALAR_TYPES else make_hashable(item) for item in value])
    if isinstance(value, dict):
        return frozenset(map(make_hashable, value.items()))
    return frozenset(value) if isinstance(value, set) else value
