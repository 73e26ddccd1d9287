"""What became of the cells that the student has run, so that a self-check never tests a stale definition."""

import ast
import builtins
import re
import sys
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .diagnosis.source import list_names
from .diagnostics import Diagnostic, create_diagnostic
from .invocation import Outcome, describe_exception
from .verdict import diagnose_exception


@dataclass
class CellRun:
    cell_id: object
    source: str
    bound_names: set[str]  # by the whole cell, had it run
    skipped_names: set[str]  # of those, the ones whose statement failed or was not reached
    failure: Diagnostic | None
    is_invalid: bool


# The latest run of each cell, oldest first, by the cell's id. Where the editor sends none, each run has its own key.
_runs: dict[object, CellRun] = {}
_once_bound_names: set[str] = set()


def watch_cells() -> None:
    """Start recording, if this is a notebook."""
    if shell := getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)():
        shell.events.register("post_run_cell", lambda result: _record_run(shell, result))
        _record_run(shell, shell.last_execution_result)


def _record_run(shell: Any, result: Any) -> None:
    if not result or not result.info:
        return
    source, error, statements = result.info.raw_cell, result.error_before_exec or result.error_in_exec, []
    failure, error_line = None, sys.maxsize
    if isinstance(syntax_error := result.error_before_exec, SyntaxError):
        line = (syntax_error.text or "").strip()[:200]
        failure = create_diagnostic("syntax-error", number=syntax_error.lineno, line=line, reason=syntax_error.msg)
    elif not result.error_before_exec:
        statements = ast.parse(shell.transform_cell(source)).body
        if error:
            failure = diagnose_exception(Outcome.from_reply(describe_exception(error, shell.user_ns)))
            lines = [
                number for frame, number in traceback.walk_tb(error.__traceback__) if frame.f_globals is shell.user_ns
            ]
            error_line = lines[0] if lines else 0
    bindings = [(name, statement.end_lineno or 0) for statement in statements for name in list_bound_names(statement)]
    bound_names, skipped_names = {name for name, _ in bindings}, {name for name, line in bindings if line >= error_line}
    key = getattr(result.info, "cell_id", None) or object()
    _runs.pop(key, None)
    _once_bound_names.update(bound_names)
    if re.search(r"(?m)^\s*%", source):  # a magic such as `%%time` may bind any name in the cell
        bound_names.update(re.findall(r"\w+", source))
    _runs[key] = CellRun(key, source, bound_names, skipped_names, failure, bool(result.error_before_exec))


def list_bound_names(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    aliases = [
        node.asname or node.name.partition(".")[0] for node in ast.walk(statement) if isinstance(node, ast.alias)
    ]
    functions = [node.name for node in ast.walk(statement) if isinstance(node, ast.FunctionDef)]
    return [*aliases, *functions, *list_names(statement, ast.Store)]


def find_defining_run(name: str) -> CellRun | None:
    """Return the latest run of a cell that defines `name`, or was meant to."""
    pattern = re.compile(rf"(?m)^(\s?(?i:def)\s*{name}\b|{name}\s*(=|\(.*\):))")
    for run in reversed(_runs.values()):
        if name in run.bound_names or (run.is_invalid and (run.cell_id == name or pattern.search(run.source))):
            return run
    return None


def find_cell_failure(name: str) -> Diagnostic | None:
    """Return why the latest definition of `name` did not run, or None."""
    run = find_defining_run(name)
    return run.failure if run and (run.is_invalid or name in run.skipped_names) else None


def find_deleted_name(names: Iterable[str], namespace: dict[str, Any]) -> str | None:
    """Return one of `names` that only the kernel still has, since the cell that defined it no longer does."""
    if any("*" in run.bound_names for run in _runs.values()):  # `import *` may bind any name
        return None
    stale_names = (_once_bound_names & namespace.keys()) - vars(builtins).keys()
    return next((name for name in names if name in stale_names and not find_defining_run(name)), None)
