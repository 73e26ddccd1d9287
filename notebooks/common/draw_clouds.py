"""Scatter plots with a colour and a marker for each class."""

from beadkit.draw import COLOURS, MARKERS


def dots(ax, points: list, labels: list, kinds, size: float = 22, **look) -> None:
    """Plot the first two coordinates of `points` on `ax`, as one series for each class in `kinds`."""
    for kind, colour, marker in zip(kinds, COLOURS, MARKERS, strict=False):
        class_points = [point for point, label in zip(points, labels, strict=True) if label == kind]
        xs, ys = [point[0] for point in class_points], [point[1] for point in class_points]
        ax.scatter(xs, ys, s=size, color=colour, marker=marker, label=str(kind), **{"linewidths": 0} | look)
