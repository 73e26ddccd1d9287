"""The coloured notices that the kit shows under a cell."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from .diagnostics import Diagnostic, render_diagnostic

STATUS_STYLES = {"passed": ("✓", "#009E73"), "wrong": ("✗", "#D55E00"), "waiting": ("…", "#888888")}
STATUS_STYLES["unknown"] = ("?", "#888888")


@dataclass
class Notice:
    status: Literal["passed", "wrong", "waiting"]
    title: Diagnostic
    details: Sequence[Diagnostic] = ()
    rows: dict[str, str] = field(default_factory=dict)  # code and values, by label
    hints: Sequence[str] = ()  # each stays collapsed until the student opens it
    trace_html: str = ""


def _convert_to_html(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text))


def render_notice(notice: Notice) -> dict[str, str]:
    """Return a MIME bundle with HTML and plain text."""
    symbol, colour = STATUS_STYLES[notice.status]
    title, *lines = map(render_diagnostic, (notice.title, *notice.details))
    rows = {label: value for label, value in notice.rows.items() if value}
    body = "".join(f"<div style='margin-top:.3em'>{_convert_to_html(line)}</div>" for line in lines)
    body += "".join(
        f"<div style='display:flex;margin-top:.2em'><span style='flex:0 0 6em'>{label}</span>"
        f"<code style='white-space:pre-wrap;overflow-wrap:anywhere'>{html.escape(value)}</code></div>"
        for label, value in rows.items()
    )
    body += notice.trace_html
    for index, hint in enumerate(map(_convert_to_html, notice.hints)):
        summary = "Another hint" if index else "Stuck? Click for a hint"
        body += f"<details style='margin-top:.4em'><summary style='cursor:pointer'>{summary}</summary>{hint}"
    body += "</details>" * len(notice.hints)
    style = f"border-left:5px solid {colour};background:{colour}18;padding:.5em .8em"
    return {
        "text/html": f"<div role='status' style='{style}'><b>{symbol} {_convert_to_html(title)}</b>{body}</div>",
        "text/plain": "\n".join([f"{symbol} {title}", *lines, *map(": ".join, rows.items())]),
    }


def display_notice(notice: Notice) -> None:
    import IPython.display

    IPython.display.display(render_notice(notice), raw=True)
