"""Choosing what to tell a student from the evidence. It names a line and a kind of mistake, never the correction."""

import ast
import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..diagnostics import Diagnostic, create_diagnostic
from ..invocation import Outcome
from .source import Source, get_body, list_names
from .static_checks import find_static_mistakes

# A repair that changes more is a different approach, and says little about where the student went wrong.
MAX_CHANGED_LINES, MAX_PATCH_SIZE = 3, 14
MAX_REGION_LENGTH, MAX_REGION_FRACTION = 5, 0.7


class Change(NamedTuple):
    line: int
    kind: str  # as in `Edit`


@dataclass
class Repair:
    text: str
    changes: Sequence[Change]
    size: float  # about the number of tokens changed


@dataclass
class Explanation:
    code: str  # of the most specific of `diagnostics`; empty if they only name the line
    diagnostics: list[Diagnostic]
    line: int | None


def explain_failure(
    source: Source | None, outcome: Outcome, relation: Diagnostic | None, repair: Repair | None, is_known: bool
) -> Explanation | None:
    """`outcome` is that of the input shown. A mistake that `is_known` has its own hint, and gets only the line."""
    changes = _select_changes(repair, is_known)
    cause, line = _find_cause(source, outcome, repair, changes) if source else (None, None)
    if is_known and changes:  # the hint describes what the repair changes
        line = changes[0].line
    if source and repair and not (line or is_known) and (region := _find_region(source, Source(repair.text))):
        line, cause = region[0], create_diagnostic("region" if len(region) > 1 else "region-line", last_line=region[-1])
    diagnostics = [] if is_known else [diagnostic for diagnostic in (relation, cause) if diagnostic]
    code = diagnostics[-1].code if diagnostics else ""
    if source and line:
        diagnostics.insert(len(diagnostics) - bool(cause and not is_known), _describe_line(source, line))
        if len({change.line for change in changes}) > 1:
            diagnostics.append(create_diagnostic("several-changes"))
    return Explanation(code, diagnostics, line) if diagnostics else None


def _select_changes(repair: Repair | None, is_known: bool) -> list[Change]:
    """Return the changes that point at the mistake. Of several lines, a hint may mean any."""
    if not repair or repair.size > MAX_PATCH_SIZE:
        return []
    line_count = len({change.line for change in repair.changes})
    # Beside other changes, an inserted statement usually replaces one of the student's, which is the one to look at.
    changes = [change for change in repair.changes if change.kind != "missing-statement"] or list(repair.changes)
    return changes if line_count <= (1 if is_known else MAX_CHANGED_LINES) else []


def _find_cause(
    source: Source, outcome: Outcome, repair: Repair | None, changes: list[Change]
) -> tuple[Diagnostic | None, int | None]:
    findings, error_line = find_static_mistakes(source), _find_line(source, outcome.line)
    if repair and len({change.line for change in changes}) == 1:  # what such a repair leaves is not the cause
        remaining = [finding.diagnostic for finding in find_static_mistakes(Source(repair.text))]
        findings = [finding for finding in findings if finding.diagnostic not in remaining]
    # Beside other changes, a new `for` header usually only supplies a variable for them.
    header_lines = {node.lineno for node in ast.walk(source.tree) if isinstance(node, ast.For)}
    change = min(
        changes, key=lambda item: (item.line != error_line, item.line in header_lines, item.line), default=None
    )
    if findings:
        return findings[0].diagnostic, findings[0].line or (change.line if change else error_line)
    if change:
        return create_diagnostic(f"edit-{change.kind}"), change.line
    return create_diagnostic("loop-never-ends") if outcome.error == "EndlessLoop" else None, error_line


def _find_region(source: Source, repaired: Source) -> range | None:
    """Return the lines that a larger repair changes or makes useless, if they are a small part of the function."""
    function, lines = source.functions[0], set[int]()
    for tag, start, end, _, _ in difflib.SequenceMatcher(None, source.lines, repaired.lines, False).get_opcodes():
        lines.update(() if tag == "equal" else range(start + 1, end + 1) or [start + 1])
    changed_lines = frozenset(lines)
    unused_names = set(list_names(function, ast.Load)) - set(list_names(repaired.tree, ast.Load))
    stored = [node for node in ast.walk(function) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    for node in (node for node in stored if node.id in unused_names):
        # The whole loop that computed such a variable is useless too.
        spans = [
            range(item.lineno, (item.end_lineno or 0) + 1)
            for item in source.iterate_ancestors(node)
            if isinstance(item, ast.stmt)
        ]
        lines = lines.union(*(span for span in spans if changed_lines.isdisjoint(span)))
    last_line = function.end_lineno or 0
    region = range(min(lines, default=1), max(lines, default=0) + 1)
    max_length = min(MAX_REGION_LENGTH, MAX_REGION_FRACTION * (last_line - get_body(function)[0].lineno + 1))
    # Any function can be mended in its last line alone.
    return region if 0 < len(region) <= max_length and region[0] < last_line >= region[-1] else None


def _find_line(source: Source, text: str) -> int | None:
    lines = [number for number, line in enumerate(source.lines, 1) if text and line.strip()[:200] == text]
    return lines[0] if len(lines) == 1 else None


def _describe_line(source: Source, line: int) -> Diagnostic:
    function: ast.FunctionDef = next(
        (item for item in reversed(source.functions) if item.lineno <= line), source.functions[0]
    )
    if function is source.functions[0]:
        return create_diagnostic("look-at-line", line=line)
    return create_diagnostic("look-at-helper", line=line - function.lineno + 1, name=function.name)
