"""The step-by-step table of a student's own variables during one call."""

import ast
import html
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from ..formatting import format_value
from ..tracing import LineTracer
from .runner import FILE_NAME, CandidateRunner
from .source import Source, list_names, list_variables

MAX_ROWS, MAX_COLUMNS, MAX_VALUE_LENGTH = 30, 8, 60
RESULT_COLUMN = "return"  # no variable can have this name
MAX_STEPS, MAX_TRACE_BYTES = 20_000, 50_000


@dataclass
class TraceRow:
    line: int
    values: dict[str, str] = field(default_factory=dict)  # of the variables that the line set or changed


@dataclass
class Trace:
    rows: list[TraceRow] = field(default_factory=list)
    is_truncated: bool = False


class VariableRecorder(LineTracer):
    """Records the first call of `function`, without the calls that it makes."""

    def __init__(self, namespaces: list[dict[str, Any]], function: ast.FunctionDef, timeout: float) -> None:
        super().__init__(*namespaces, max_steps=MAX_STEPS, timeout=timeout)
        self.trace, self._function = Trace(), function
        self._variables = list_variables(function, include_comprehensions=False)
        self._statements = {node.lineno: node for node in ast.walk(function) if isinstance(node, ast.stmt)}
        self._frame: FrameType | None = None
        self._values: dict[str, str] = {}

    def create_frame_tracer(self, frame: FrameType) -> Any:
        if not self._frame and (frame.f_code.co_filename, frame.f_code.co_name) == (FILE_NAME, self._function.name):
            self._frame = frame
        return self._record_step if frame is self._frame else self.count_step

    def _record_step(self, frame: FrameType, event: str, argument: Any) -> None:
        rows = self.trace.rows
        # A comprehension repeats its line, and a long statement has several.
        is_new_row = (
            event == "line" and frame.f_lineno in self._statements and not (rows and rows[-1].line == frame.f_lineno)
        )
        if not self.trace.is_truncated and (is_new_row or event == "return"):
            variables = frame.f_locals
            values = {name: _format_variable(variables[name]) for name in self._variables if name in variables}
            if rows:
                assigned = self._list_assigned_names(rows[-1].line, frame.f_lineno) if is_new_row else []
                rows[-1].values = {
                    name: text for name, text in values.items() if name in assigned or self._values.get(name) != text
                }
                if (
                    event == "return"
                    and isinstance(self._statements[rows[-1].line], ast.Return)
                    and argument is not None
                ):
                    rows[-1].values[RESULT_COLUMN] = _format_variable(argument)
            else:
                rows.append(TraceRow(self._function.lineno, values))
            self._values, self.trace.is_truncated = values, is_new_row and len(rows) == MAX_ROWS
            if is_new_row and not self.trace.is_truncated:
                rows.append(TraceRow(frame.f_lineno))
        self.count_step(frame, event, argument)

    def _list_assigned_names(self, line: int, next_line: int) -> list[str]:
        """Return the variables that `line` has just set, perhaps to the values that they had."""
        statement = self._statements[line]
        if isinstance(statement, ast.For):
            return list_names(statement.target) if next_line == statement.body[0].lineno else []
        return list_names(statement, ast.Store) if isinstance(statement, ast.Assign | ast.AugAssign) else []


def _format_variable(value: Any) -> str:
    if type(value).__module__.startswith(("numpy", "pandas")) and hasattr(value, "shape"):
        if len(value.shape) > 1 and value.size > 12 or not hasattr(value, "tolist"):
            return f"<{type(value).__name__} {' × '.join(map(str, value.shape))}>"
        value = (value[:MAX_VALUE_LENGTH] if value.shape else value).tolist()
    return format_value(value, MAX_VALUE_LENGTH, digits=5)


def record_trace(runner: CandidateRunner, source: Source, index: int) -> Trace:
    """Run case `index` on the first function of `source`."""
    namespace = runner.load_candidate(source.text) or {}
    recorder = VariableRecorder([runner.namespace, namespace], source.functions[0], runner.remaining_seconds)
    runner.score_case(namespace, index, recorder)
    return recorder.trace


def render_trace(trace: Trace, source_text: str) -> str:
    """Return a collapsed HTML table."""
    lines = dict(enumerate(source_text.split("\n"), 1))
    names = list({name: None for row in trace.rows for name in row.values})
    names[MAX_COLUMNS:-1] = []  # the result is last

    def render_row(tag: str, cells: list[str]) -> str:
        style = "text-align:left;white-space:pre;padding:.1em .7em;border-bottom:1px solid #8884;max-width:none"
        return f"<tr>{''.join(f'<{tag} style={style!r}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

    body = render_row("th", ["Line", "Your code", *names])
    for row in trace.rows:
        code = lines.get(row.line, "").strip()[:MAX_VALUE_LENGTH]
        body += render_row("td", [str(row.line), code, *(row.values.get(name, "") for name in names)])
    body += render_row("td", ["…", "and so on"]) if trace.is_truncated else ""
    table = (
        f"<table style='font:.85em monospace;border-collapse:collapse;table-layout:auto;margin:.3em 0'>{body}</table>"
    )
    summary = "<summary style='cursor:pointer'>Your variables, step by step</summary>"
    return (
        f"<details style='margin-top:.4em'>{summary}<div style='overflow-x:auto' tabindex='0'>{table}</div></details>"
    )
