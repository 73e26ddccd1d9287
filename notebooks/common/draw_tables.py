"""HTML tables, and plots of label counts."""

import html
from collections import Counter

from beadkit.draw import COLOURS, MARKERS


def table_html(names: list[str], rows: list[list], caption: str = "") -> str:
    """Return an HTML table of `rows`, with `names` as its header."""

    def render_row(cells: list, tag: str) -> str:
        return (
            "<tr>"
            + "".join(f"<{tag} style='padding:1px 12px'>{html.escape(str(cell))}</{tag}>" for cell in cells)
            + "</tr>"
        )

    caption_html = f"<caption>{html.escape(caption)}</caption>" if caption else ""
    return f"<table>{caption_html}{render_row(names, 'th')}{''.join(render_row(row, 'td') for row in rows)}</table>"


def beads(ax, labels: list, kinds: list, across: int = 4, size: float = 260, colours: list[str] = COLOURS) -> None:
    """Plot one marker per label, in rows of `across`. Each class in `kinds` has a distinct shape as well as colour."""
    start_index, counts = 0, Counter(labels)
    for kind, colour, marker in zip(kinds, colours, MARKERS, strict=False):
        indexes = range(start_index, start_index + counts[kind])
        xs, ys = [index % across for index in indexes], [index // across for index in indexes]
        ax.scatter(xs, ys, s=size, color=colour, marker=marker, linewidths=0, label=str(kind))
        start_index += counts[kind]
    ax.set(xlim=(-0.8, across - 0.2), ylim=(-0.8, max(across * 0.75, start_index / across) + 0.2), xticks=[], yticks=[])
    ax.spines["right"].set_visible(True)


def in_words(labels: list) -> str:
    """Format the count of each label, as in "3 red, 1 blue"."""
    return ", ".join(f"{count} {label}" for label, count in Counter(labels).items())
