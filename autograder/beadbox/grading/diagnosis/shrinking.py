"""Smaller versions of a failing input. A task's preconditions are unwritten, so they are inferred from its inputs."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

MAX_CHUNK_COUNT = 8


class InputShrinker:
    def __init__(self, inputs: Sequence[tuple]) -> None:
        measurements = list(map(_measure_input, inputs))
        shared_keys = set(measurements[0]).intersection(*measurements)
        self._ranges = {
            key: (min(values), max(values)) for key in shared_keys for values in [[m[key] for m in measurements]]
        }

    def list_variants(self, arguments: tuple) -> list[tuple]:
        """Return simpler inputs whose every measurement is within the range of the task's own inputs."""
        variants, rounded = list(self._delete_items(arguments)), _round_numbers(arguments)
        if len(_collect_floats(rounded)) == len(_collect_floats(arguments)):  # the task may exclude ties
            variants.append(rounded)
        distinct = {repr(variant): variant for variant in variants}
        return [variant for text, variant in distinct.items() if text != repr(arguments) and self._is_typical(variant)]

    def _delete_items(self, arguments: tuple) -> Iterator[tuple]:
        for index, sequence in enumerate(arguments):
            if type(sequence) in (list, tuple):
                # Sequences that always have equal lengths lose the same items.
                linked = {
                    index,
                    *(i for i in range(len(arguments)) if self._ranges.get(("excess", index, i)) == (0, 0)),
                }
                length, sizes = len(sequence), (len(sequence) // 2, len(sequence) // MAX_CHUNK_COUNT)
                for size in dict.fromkeys(max(size, 1) for size in sizes):
                    for start in range(0, length, size):
                        yield tuple(
                            v[:start] + v[start + size :] if i in linked else v for i, v in enumerate(arguments)
                        )

    def _is_typical(self, arguments: tuple) -> bool:
        values = _measure_input(arguments)
        return all(low <= values.get(key, math.nan) <= high for key, (low, high) in self._ranges.items())


def _measure_input(arguments: tuple) -> dict[tuple, float]:
    sequences = {index: value for index, value in enumerate(arguments) if type(value) in (list, tuple)}
    values: dict[tuple, float] = {("value", i): v for i, v in enumerate(arguments) if type(v) in (int, float)}
    for index, sequence in sequences.items():
        values["length", index], values["distinct", index] = len(sequence), len(set(map(repr, sequence)))
        values["sums to 1", index] = all(type(item) in (int, float) for item in sequence) and math.isclose(
            sum(sequence), 1
        )
        for other_index, other in enumerate(arguments):
            if type(other) in (list, tuple, int):
                values["excess", index, other_index] = len(sequence) - (other if type(other) is int else len(other))
            if type(other) in (int, str):
                values["contains", index, other_index] = any(
                    type(item) is type(other) and item == other for item in sequence
                )
    return values


def _collect_floats(value: Any) -> set[float]:
    if type(value) in (list, tuple):
        return set().union(*map(_collect_floats, value))
    return {value} if type(value) is float else set()


def _round_numbers(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_round_numbers, value))
    return float(f"{value:.2g}") if type(value) is float else value
