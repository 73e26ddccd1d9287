"""A student's code as HTML: with the line to look at, or as a diff with its repair."""

import difflib
import re

from markupsafe import Markup, escape

from beadbox.core.results import TaskResult
from beadkit.diagnosis.trace_table import render_trace


def _render_lines(lines: list[tuple[str, object, str]]) -> Markup:
    """Each line is a CSS class, a label for the margin and the code."""
    spans = (Markup('<span class="{}" data-label="{}">{}\n</span>').format(*line) for line in lines)
    return Markup('<pre class="listing">{}</pre>').format(Markup().join(spans))


def render_listing(task: TaskResult) -> Markup:
    marked_line, lines = task.diagnosis and task.diagnosis.line, enumerate(task.answer.split("\n"), 1)
    return _render_lines([("marked" if number == marked_line else "", number, code) for number, code in lines])


def render_trace_table(task: TaskResult) -> Markup:
    return Markup(render_trace(task.trace, task.answer) if task.trace else "")


def render_repair(task: TaskResult) -> Markup:
    """For the teacher only."""
    assert task.diagnosis and task.diagnosis.repair
    old, new = (task.answer + task.diagnosis.helpers).split("\n"), task.diagnosis.repair.split("\n")
    lines: list[tuple[str, object, str]] = []
    for tag, i1, i2, j1, j2 in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag == "equal":
            lines += [("", number, code) for number, code in enumerate(old[i1:i2], i1 + 1)]
        else:
            lines += [("removed", "−", code) for code in _mark_changes(old[i1:i2], new[j1:j2])]
            lines += [("added", "+", code) for code in _mark_changes(new[j1:j2], old[i1:i2])]
    return _render_lines(lines)


def _mark_changes(lines: list[str], other_lines: list[str]) -> list[str]:
    """Emphasize the tokens that differ, where the lines correspond one to one."""
    if len(lines) != len(other_lines):
        return lines
    marked_lines: list[str] = []
    for pair in zip(lines, other_lines, strict=True):
        tokens, other_tokens = (re.findall(r"\w+|\s+|[<>=!*/]+|.", line) for line in pair)
        opcodes = difflib.SequenceMatcher(None, tokens, other_tokens, autojunk=False).get_opcodes()
        parts = [(tag, escape("".join(tokens[i1:i2]))) for tag, i1, i2, _, _ in opcodes]
        marked_lines.append(
            Markup().join(text if tag == "equal" else Markup(f"<mark>{text}</mark>") for tag, text in parts)
        )
    return marked_lines
