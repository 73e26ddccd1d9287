"""A decision tree as SVG. A split is a dict with "ask", "otherwise" and "branches"; any other value is a leaf."""

import html

from beadkit.draw import COLOURS, GREY, INK

LEVEL, WIDEST, LEAF = 88, 860, 115  # pixels: level height, maximum tree width, maximum leaf width
SHAPES = "●■▲◆▼✚✖"


def leaves(tree) -> int:
    """Return the number of leaves of `tree`."""
    return sum(map(leaves, tree["branches"].values())) or 1 if isinstance(tree, dict) else 1


def levels(tree) -> int:
    """Return the depth of `tree`, which is 0 for a leaf."""
    return 1 + max(map(levels, tree["branches"].values()), default=0) if isinstance(tree, dict) else 0


def tree_in_words(tree, names: list[str]) -> str:
    """Return a description of `tree` for alt text. `names` are the column names."""
    if not isinstance(tree, dict):
        return str(tree)
    branch_text = "; ".join(f"if {value}, {tree_in_words(branch, names)}" for value, branch in tree["branches"].items())
    return f"ask {names[tree['ask']]} ({branch_text})"


def tree_svg(tree, names: list[str], kinds: list, title: str = "", level: int = LEVEL) -> str:
    """Return `tree` as SVG, omitting text that does not fit.

    `names` are the column names, `kinds` the classes, and `level` the height of a level in pixels.
    """
    leaf_width, edges, elements = min(LEAF, WIDEST / leaves(tree)), [], []

    def draw_text(x, y, text, colour=INK, size=13, border_colour=None):
        width = 0.58 * size * len(text) + (14 if border_colour else 2)
        if len(text) > 1 or border_colour:
            height, stroke = (24, f'stroke="{border_colour}" stroke-width="1.5"') if border_colour else (16, "")
            bounds = f'x="{x - width / 2:.0f}" y="{y - height / 2:.0f}" width="{width:.0f}" height="{height}"'
            elements.append(f'<rect {bounds} rx="6" fill="white" {stroke}/>')
        attributes = f'x="{x:.0f}" y="{y + size / 3:.0f}" font-size="{size}" text-anchor="middle"'
        elements.append(f'<text {attributes} fill="{colour}">{html.escape(text)}</text>')

    def draw_subtree(node, left, y):
        subtree_width = leaves(node) * leaf_width
        x = left + subtree_width / 2
        if not isinstance(node, dict):
            class_index = kinds.index(node) if node in kinds else len(kinds)
            text_fits = subtree_width > 7.5 * max(len(str(label)) for label in [node, *kinds]) + 32
            draw_text(
                x,
                y,
                SHAPES[class_index] + f" {node}" * text_fits,
                COLOURS[class_index],
                13 if text_fits else 16,
                COLOURS[class_index] if text_fits else None,
            )
            return x
        for value, branch in node["branches"].items():
            child_x = draw_subtree(branch, left, y + level)
            edges.append(f'<path d="M{x:.0f} {y}V{y + level * 0.36:.0f}H{child_x:.0f}V{y + level}"/>')
            if level == LEVEL and leaves(branch) * leaf_width > 7 * len(str(value)):
                draw_text(child_x, y + level * 0.62, str(value), size=12)
            left += leaves(branch) * leaf_width
        if subtree_width > 7.5 * len(names[node["ask"]]) + 22:
            draw_text(x, y, f"{names[node['ask']]}?", border_colour=INK)
        return x

    width, height = max(leaf_width * leaves(tree), 300) + 20, levels(tree) * level + 70
    draw_subtree(tree, (width - leaf_width * leaves(tree)) / 2, 48)
    draw_text(width / 2, 14, title, size=14)
    alt = f"A tree with {leaves(tree)} leaves. {title}. {tree_in_words(tree, names) if leaves(tree) < 13 else ''}"
    return (
        f'<svg role="img" aria-label="{html.escape(alt)}" viewBox="0 0 {width:.0f} {height}" width="{width:.0f}" '
        'font-family="sans-serif" style="max-width:100%;background:white;vertical-align:top">'
        f'<g fill="none" stroke="{GREY}" stroke-width="1.5">{"".join(edges)}</g>{"".join(elements)}</svg>'
    )
