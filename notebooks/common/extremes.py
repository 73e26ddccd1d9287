"""Inputs of extreme scale or length, which expose a solution's tolerance, rounding, sentinel or fixed bound."""

from collections.abc import Callable, Iterable, Iterator
from random import Random

# TINY is above the comparison's absolute tolerance of 1e-9, and so is the square of SMALL.
TINY, SMALL, HUGE = 1e-7, 1e-4, 1e12
# Above a round bound of 100, yet short enough for a correct solution that takes cubic time.
LENGTH = 120

InputGenerator = Callable[[Random], Iterable[tuple]]


def chain_inputs(*generators: InputGenerator) -> InputGenerator:
    """Return a generator that yields the inputs of each of `generators` in order."""
    return lambda rng: (arguments for generate in generators for arguments in generate(rng))


def sample_numbers(rng: Random, count: int, scale: float = 1) -> list[float]:
    """Return numbers of alternating sign, from 1 to 9 times `scale` in magnitude.

    They are not rounded: rounded ones can cancel exactly, and at a huge scale the rounding error of such a result
    exceeds the absolute tolerance.
    """
    return [(-1) ** index * rng.uniform(1, 9) * scale for index in range(count)]


def sample_rows(rng: Random, row_count: int, column_count: int, scale: float = 1) -> list[list[float]]:
    columns = [rng.sample(sample_numbers(rng, row_count, scale), row_count) for _ in range(column_count)]
    return [list(row) for row in zip(*columns, strict=True)]


def generate_extreme_pairs(rng: Random) -> Iterator[tuple[list[tuple[float, float]]]]:
    """Yield lists of (x, y) pairs: four short ones at extreme scales, and a long one."""
    for count, x_scale, y_scale in [(5, SMALL, SMALL), (5, 1, TINY), (5, HUGE, HUGE), (5, SMALL, HUGE), (LENGTH, 1, 1)]:
        xs, ys = sample_numbers(rng, count, x_scale), sample_numbers(rng, count, y_scale)
        yield (list(zip(xs, rng.sample(ys, count), strict=True)),)


def generate_extreme_pairs_and_lines(rng: Random) -> Iterator[tuple[list[tuple[float, float]], float, float]]:
    """Yield those lists, each with the intercept and the slope of a line on the same scale."""
    yield [(1, 1), (2, 2)], 1.4 * SMALL, 1 + 1.4 * SMALL  # a line that nearly fits
    for (points,) in generate_extreme_pairs(rng):
        x, y = points[0]
        yield points, y * rng.uniform(0.5, 2), y / x * rng.uniform(0.5, 2)


def list_names(prefix: str, count: int = LENGTH) -> list[str]:
    """Return `count` distinct strings in alphabetical order."""
    return [f"{prefix}{index:03}" for index in range(count)]


def generate_long_label_lists(_rng: Random) -> Iterator[tuple[list[str]]]:
    """Yield a list with many classes and one with high counts. In both, the last item decides the majority."""
    # Both are as short as they can be: a correct entropy that recounts in each loop takes quartic time.
    names = list_names("c", 30)
    yield ([*names, names[-1]],)
    yield (["green", *["red", "blue"] * 52, "blue"],)


def build_tall_table() -> list[list[str]]:
    """Return LENGTH rows, with 30 values in column 0, 2 in column 1, and 32 classes of unequal size."""
    return [[f"v{index // 4}", "ab"[index % 2], f"c{index**2 // 450}"] for index in range(LENGTH)]


def build_wide_table() -> list[list[str]]:
    """Return 3 rows of LENGTH attributes, of which only the last is not constant."""
    return [[*"a" * (LENGTH - 1), value, label] for value, label in [("a", "No"), ("a", "Yes"), ("b", "Yes")]]


def generate_large_tables(_rng: Random) -> Iterator[tuple[list[list[str]]]]:
    yield from [(build_tall_table(),), (build_wide_table(),)]


def generate_large_tables_and_indexes(_rng: Random) -> Iterator[tuple[list[list[str]], int]]:
    yield from [(build_tall_table(), 0), (build_tall_table(), 1), (build_wide_table(), LENGTH - 1)]
