"""`check()` at the end of a notebook: what is done, and what is missing before handing in."""

import contextlib
import json
import os
from pathlib import Path
from typing import Any

from .cell_history import find_defining_run
from .diagnostics import Diagnostic, create_diagnostic
from .notices import STATUS_STYLES, Notice
from .resources import LessonContext
from .self_check import run_self_check

TEXT_STUB = "YOUR ANSWER HERE"  # nbgrader's


def summarize_notebook(context: LessonContext, namespace: dict[str, Any]) -> Notice:
    manifest, saved_cells = context.read_manifest(), _read_saved_cells(namespace)
    has_name = bool(str(namespace.get("my_name") or "").strip())
    rows = [("passed", create_diagnostic("name-given")) if has_name else ("wrong", create_diagnostic("name-missing"))]
    for name in manifest["answers"]:
        if name in manifest["tasks"] or name in manifest["questions"]:
            rows.append(_summarize_code(context, name, namespace, saved_cells.get(name)))
        elif name not in saved_cells:
            rows.append(("unknown", create_diagnostic("written-unknown", name=name)))
        elif saved_cells[name].replace(TEXT_STUB, "").strip():
            rows.append(("passed", create_diagnostic("written-done", name=name)))
        else:
            rows.append(("waiting", create_diagnostic("written-missing", name=name)))
    lines = [create_diagnostic("summary-row", symbol=STATUS_STYLES[status][0], text=text) for status, text in rows]
    if count := sum(status in ("wrong", "waiting") for status, _ in rows):
        return Notice("waiting", create_diagnostic("summary-incomplete", count=count), lines)
    is_certain = all(status == "passed" for status, _ in rows)
    return Notice("passed", create_diagnostic("summary-complete" if is_certain else "summary-code-complete"), lines)


def _summarize_code(
    context: LessonContext, name: str, namespace: dict[str, Any], saved_source: str | None
) -> tuple[str, Diagnostic]:
    notice, run = run_self_check(context, name, namespace, explains=False), find_defining_run(name)
    is_unsaved = run and run.cell_id == name and saved_source is not None and saved_source.split() != run.source.split()
    if notice.status == "passed" and is_unsaved:
        return "waiting", create_diagnostic("saved-differs", name=name)
    is_noted = notice.title.code == "question-noted"
    return notice.status, create_diagnostic("question-answered", name=name) if is_noted else notice.title


def _read_saved_cells(namespace: dict[str, Any]) -> dict[str, str]:
    """Return the cells of this notebook's file by id. A kernel sees no text cell, and in Colab not the file either."""
    session_name = namespace.get("__session__") or os.environ.get("JPY_SESSION_NAME", "")
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        cells = json.loads(Path(Path(session_name).name).read_bytes())["cells"]
        return {cell.get("id"): "".join(cell["source"]) for cell in cells}
    return {}
