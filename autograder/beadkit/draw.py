"""Figures, colours and widgets for a lesson's `pictures.py`."""

import base64
import html
import io
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import ipywidgets
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from .showing import trouble

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, RED, GREEN, ORANGE, SKY, PINK, YELLOW = (
    "#0072B2", "#D55E00", "#009E73", "#E69F00", "#56B4E9", "#CC79A7", "#F0E442",
)  # fmt: skip
COLOURS = [BLUE, RED, GREEN, ORANGE, SKY, PINK, YELLOW]
GREY, INK = "#999999", "#222222"
MARKERS = "os^DvPX"


def figure(
    columns: int = 1, rows: int = 1, size: tuple[float, float] = (8, 3.4), widths: list[float] | None = None
) -> tuple[Figure, Any]:
    """A figure and its axes. Margins are fixed, because an automatic layout doubles the time to draw."""
    width, height = size
    fig = Figure(figsize=size, dpi=90)
    FigureCanvasAgg(fig)
    axes = fig.subplots(rows, columns, width_ratios=widths)
    gaps = {"wspace": 1.0 * columns / width, "hspace": 1.25 * rows / height}
    fig.subplots_adjust(0.8 / width, 0.6 / height, 1 - 0.2 / width, 1 - 0.4 / height, **gaps)
    for ax in fig.axes:
        ax.spines[["top", "right"]].set_visible(False)
        ax.set_prop_cycle(color=COLOURS)
        ax.set_title("", y=1.0)  # a fixed position avoids measuring every tick
        ax.locator_params(nbins=5)
    return fig, axes


@dataclass
class Picture:
    """A figure, with alternative text for screen readers."""

    figure: Figure
    alt: str

    def _repr_html_(self) -> str:
        png = io.BytesIO()
        self.figure.canvas.print_png(png, pil_kwargs={"compress_level": 2})  # type: ignore[attr-defined]
        data = base64.b64encode(png.getvalue()).decode()
        return f'<img alt="{html.escape(self.alt)}" style="max-width:100%" src="data:image/png;base64,{data}">'

    def __repr__(self) -> str:
        return self.alt


def slider(label: str, low: float, high: float, start: float, step: float = 1) -> Any:
    widget_class = (
        ipywidgets.IntSlider if all(isinstance(n, int) for n in (low, high, step)) else ipywidgets.FloatSlider
    )
    return widget_class(start, min=low, max=high, step=step, **_create_widget_options(label))


def steps(label: str, values: Any, start: Any) -> Any:
    """A slider over listed values, or over a dict from words to values."""
    options = list(values.items()) if isinstance(values, dict) else list(values)
    return ipywidgets.SelectionSlider(options=options, value=start, **_create_widget_options(label))


def menu(label: str, values: Any) -> Any:
    """A drop-down over listed values, or over a dict from words to values."""
    options = list(values.items()) if isinstance(values, dict) else list(values)
    return ipywidgets.Dropdown(options=options, **_create_widget_options(label))


def text_box(label: str, start: str) -> Any:
    return ipywidgets.Text(start, **_create_widget_options(label))


def _create_widget_options(label: str) -> dict[str, Any]:
    return {
        "description": label,
        "style": {"description_width": "9em"},
        "layout": {"width": "32em", "max_width": "98%"},
    }


def explore(draw: Callable[..., Any], **controls: Any) -> Any:
    """Controls above a picture that follows them. `draw` returns a Picture, or HTML as text."""
    namespace = vars(sys.modules["__main__"])

    def render_picture() -> str:
        picture = draw(**{name: control.value for name, control in controls.items()})
        return picture if isinstance(picture, str) else picture._repr_html_()

    def update_view(_change: Any) -> None:
        try:
            view.value = render_picture()
        except Exception as error:
            view.value = trouble("picture", error, namespace)["text/html"]

    view = ipywidgets.HTML(render_picture())
    for control in controls.values():
        control.observe(update_view, "value")
    return ipywidgets.VBox([*controls.values(), view])
