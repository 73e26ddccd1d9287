"""3 × 3 game boards, as static SVG and as interactive widgets."""

import contextlib
import html
import random
import sys

import ipywidgets

from beadkit.draw import INK
from beadkit.showing import trouble


def svg(width, height, body, alt):
    """Return an SVG element around `body`, with a white background so that it is legible in a dark theme too."""
    return (
        f'<svg role="img" aria-label="{html.escape(alt)}" width="{width}" viewBox="0 0 {width} {height}" '
        f'style="max-width:100%;background:#fff" font-family="sans-serif" text-anchor="middle">{body}</svg>'
    )


def words(x, y, text, size=13, colour=INK):
    """Return an SVG text element centred at (`x`, `y`)."""
    return f'<text x="{x:g}" y="{y + size * 0.35:g}" font-size="{size}" fill="{colour}">{html.escape(str(text))}</text>'


def at(x, y, body):
    """Return the SVG `body` translated by (`x`, `y`)."""
    return f'<g transform="translate({x:g} {y:g})">{body}</g>'


def middle(square, side):
    """Return the centre of the square with index `square`, where each square is `side` pixels wide."""
    return (square % 3 + 0.5) * side, (square // 3 + 0.5) * side


def grid(side):
    """Return the SVG grid lines of a board whose squares are `side` pixels wide."""
    path = "".join(f"M{index * side} 0v{3 * side}M0 {index * side}h{3 * side}" for index in range(4))
    return f'<path d="{path}" stroke="#999" fill="none"/>'


def row(pictures, gap=10):
    """Return HTML that lays out `pictures` horizontally, and wraps them when they exceed the width."""
    return f'<div style="display:flex;flex-wrap:wrap;gap:{gap}px">{"".join(pictures)}</div>'


@contextlib.contextmanager
def same_luck(seed):
    """Seed `random`, and restore its state on exit: a picture is reproducible, and the student's games stay random."""
    state = random.getstate()
    random.seed(seed)
    try:
        yield
    finally:
        random.setstate(state)


class Table:
    """A widget with nine board buttons and a button for each of `actions`.

    A subclass implements `click(square)` and `redraw()`.
    """

    def __init__(self, actions):
        self.squares = [
            self.button(lambda square=square: self.click(square), width="68px", height="68px", margin="1px")
            for square in range(9)
        ]
        for button in self.squares:
            button.style.font_size, button.style.text_color = "36px", INK
            button.add_class("beadbox-square")
        self.message, self.view = ipywidgets.HTML(), ipywidgets.HTML()
        buttons = [self.button(action, text, width="auto") for text, action in actions.items()]
        board = ipywidgets.GridBox(self.squares, layout={"grid_template_columns": "70px 70px 70px", "flex": "none"})
        side_panel = [ipywidgets.HBox(buttons, layout={"flex_flow": "row wrap"}), self.message]
        controls = ipywidgets.HBox([board, ipywidgets.VBox(side_panel, layout={"margin": "0 0 0 16px"})])
        self.widget = ipywidgets.VBox([controls, self.view])
        self.redraw()

    def button(self, action, text="", **layout):
        """Return a button that calls `action` and then redraws."""

        def handle_click(_button):
            try:
                action()
                self.redraw()
            except Exception as error:  # ipywidgets would only log a callback's exception, unseen by the student
                self.message.value = trouble("game", error, vars(sys.modules["__main__"]))["text/html"]

        button = ipywidgets.Button(description=text, layout=layout | {"padding": "0 8px"})
        button.on_click(handle_click)
        return button

    def paint(self, square, sign, colour, said):
        """Set the text of the button `square` to `sign`, its background to `colour`, and its tooltip from `said`."""
        button = self.squares[square]
        button.description, button.style.button_color, button.tooltip = sign, colour, f"Square {square}: {said}"

    def say(self, *lines):
        """Display the non-empty `lines` as the status message."""
        text = "".join(f"<p style='margin:.4em 0'>{line}</p>" for line in lines if line)
        self.message.value = f"<div role='status' style='line-height:1.4'>{text}</div>"
