"""Statistical checks of random results. The bounds are wide enough that a correct solution does not fail by chance."""

from beadkit.compare import Odds, differs


def is_improbable(events, probability):
    return bool(events) and differs(events, Odds({True: probability, False: 1 - probability}))


def flatten_rows(rows):
    return [cell for row in rows for cell in row]


def check_mutation(children, _expected, design, rate):
    """Return an error message, or None if `children`, the results of two calls, flip cells independently at `rate`."""
    if any(list(map(len, child)) != list(map(len, design)) or set(flatten_rows(child)) - {0, 1} for child in children):
        return "The child should be a design of the same size, made of 0 and 1."
    original_cells, width = flatten_rows(design), len(design[0])
    first_flips, second_flips = (
        [a != b for a, b in zip(original_cells, flatten_rows(child), strict=True)] for child in children
    )
    for cell_value, material in enumerate(["air", "wood"]):
        flips = [
            flip
            for flip, cell in zip(first_flips + second_flips, original_cells + original_cells, strict=True)
            if cell == cell_value
        ]
        if is_improbable(flips, rate):
            flip_count_text = "none" if not any(flips) else sum(flips)
            return (
                f"Of {len(flips)} cells of {material}, {flip_count_text} flipped. About {rate * len(flips):.0f} should."
            )
    flip_rows = [first_flips[start : start + width] for start in range(0, len(first_flips), width)]
    paired_flips = {
        "Cells in one row flip together": (first_flips[::2], first_flips[1::2]),
        "Cells above each other flip together": (flatten_rows(flip_rows[::2]), flatten_rows(flip_rows[1::2])),
        "Two calls flip the same cells": (first_flips, second_flips),
    }
    for description, (left_flips, right_flips) in paired_flips.items():
        if is_improbable([a == b for a, b in zip(left_flips, right_flips, strict=False)], rate**2 + (1 - rate) ** 2):
            return f"{description} more or less often than chance would give."
    return None


def check_generation(actual, expected, designs, _scores, _rate):
    """Return an error message, or None if `actual` is a plausible next generation.

    `expected` holds the designs that may be at index 0, and the probability of each possible child.
    """
    best_designs, child_distribution = expected
    if len(actual) != len(designs):
        return f"The new generation has {len(actual)} designs, but should have {len(designs)}."
    if differs(actual[0], best_designs):
        return "The first design should be the one with the highest score, unchanged."
    children = [tuple(map(tuple, child)) for child in actual[1:]]
    if reason := children and differs(children, child_distribution):
        return f"The children are not those that selection, crossover and mutation give. {reason}"
    return None
