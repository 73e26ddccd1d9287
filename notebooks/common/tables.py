"""Random labels and tables, for the lessons that classify."""

from collections.abc import Iterator
from random import Random

KINDS_OF_LABEL = (["Yes", "No"], ["red", "blue", "green"], [1, 2, 3, 4, 5, 6], ["cat", "dog", "fox", "owl"])
# The attributes share values, so that reading the wrong column changes the result.
ATTRIBUTES = (["a", "b"], ["a", "b", "c"], ["low", "high"], ["low", "mid", "high"], ["x", "y", "z"])


def labels(rng: Random, count: int) -> list:
    """Return `count` labels from one set of classes, with unequal class frequencies."""
    classes = rng.choice(KINDS_OF_LABEL)
    return rng.choices(classes, [rng.uniform(0.2, 1) for _ in classes], k=count)


def label_lists(rng: Random) -> Iterator[tuple[list]]:
    """Yield argument tuples of one label list, with 1 to 40 labels."""
    yield (["red"],)
    yield ([rng.randint(1, 6)] * rng.randint(2, 5),)
    for count in [*range(2, 16), 40]:
        yield (labels(rng, count),)


def table(rng: Random, rows: int, attributes: int) -> list[list]:
    """Return a random table of `rows` rows, each with `attributes` attribute values and a label."""
    columns = [rng.choices(rng.choice(ATTRIBUTES), k=rows) for _ in range(attributes)]
    return [list(row) for row in zip(*columns, labels(rng, rows), strict=True)]


def tables(rng: Random) -> Iterator[tuple[list[list]]]:
    """Yield argument tuples of one table, with 1 to 14 rows and 1 to 4 attributes."""
    for row_count in [1, 2, 3, 3, 4, 4, 5, 6, 7, 8, 9, 10, 12, 14]:
        yield (table(rng, row_count, rng.randint(1, 4)),)
