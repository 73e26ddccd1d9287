"""The diagnosis that needs no further run, and extending it with an explanation."""

import ast
import contextlib

from beadbox.core.messages import render_message
from beadbox.core.results import Diagnosis, TaskResult
from beadbox.notebook.statements import PARSE_ERRORS
from beadkit.diagnosis.explanation import Explanation
from beadkit.diagnosis.source import Source

MAX_SOURCE_LENGTH = 10_000
# The codes that say only that the values differ, or that a test failed.
UNINFORMATIVE_CODES = frozenset(
    """wrong-value wrong-length missing-key extra-key missing-item extra-item impossible-draw wrong-frequency
    wrong-structure text test-failed hidden-test-failed partial-credit""".split()  # noqa: SIM905
)


def create_initial_diagnosis(task: TaskResult) -> Diagnosis | None:
    if not (task.has_failed and task.diagnostics):
        return None
    if task.kind == "function" and task.status == "error" and task.diagnostics[0].code == "text" and not task.call:
        return Diagnosis(code="syntax-error", message=task.message, line=_find_invalid_line(task.answer))
    code = "known-mistake" if task.mistake and task.diagnostics[0].code == "text" else task.diagnostics[0].code
    return None if code in UNINFORMATIVE_CODES else Diagnosis(code=code, message=task.message)


def _find_invalid_line(text: str) -> int | None:
    try:
        ast.parse(text)
    except PARSE_ERRORS as error:
        return getattr(error, "lineno", None)
    return None


def add_explanation(task: TaskResult, explanation: Explanation | None) -> None:
    """Extend the initial diagnosis of `task`."""
    task.diagnosis = initial = create_initial_diagnosis(task)
    if explanation:
        diagnostics = [item for item in explanation.diagnostics if item not in task.diagnostics]
        message = " ".join([*([initial.message] if initial else []), *map(render_message, diagnostics)])
        code = explanation.code or (initial.code if initial else "located")
        # A line past the answer is in a helper, which the message names.
        line = explanation.line if (explanation.line or 0) <= task.answer.count("\n") + 1 else None
        task.diagnosis = Diagnosis(code=code, message=message, line=line, diagnostics=diagnostics)


def parse_functions(text: str) -> Source | None:
    """Return None unless `text` is valid, defines a function, and is short enough to diagnose."""
    with contextlib.suppress(*PARSE_ERRORS):
        return source if len(text) <= MAX_SOURCE_LENGTH and (source := Source(text)).functions else None
    return None
