"""Scatter plots and p-values for the lessons on least squares."""

import numpy as np

from beadkit.draw import BLUE


def dots(ax, xs, ys, size: float = 5, colour: str = BLUE, marker: str = "o", **look) -> None:
    """Plot `ys` against `xs` as the markers of a single line, which renders much faster than `scatter`."""
    ax.plot(xs, ys, linestyle="", marker=marker, markersize=size, color=colour, markeredgewidth=0, **look)


def p_value(t: float, freedom: int) -> float:
    """Return the two-tailed p-value of `t` in Student's t-distribution with `freedom` degrees of freedom.

    As a function of the angle atan(t / √freedom), the density is a power of the cosine.
    """

    def integrate_tail(start_angle: float) -> float:
        width = (np.pi / 2 - start_angle) / 4000
        return width * np.sum(np.cos(start_angle + width * (np.arange(4000) + 0.5)) ** (freedom - 1))

    return float(integrate_tail(np.arctan(abs(t) / np.sqrt(freedom))) / integrate_tail(0))


def p_in_words(p: float) -> str:
    """Format the p-value `p` for display."""
    return "below 0.0001" if p < 0.0001 else f"{p:.5f}" if p < 0.001 else f"{p:.3f}"
