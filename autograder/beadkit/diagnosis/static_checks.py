"""Patterns that are almost always mistakes. They are reported only for a function that fails."""

import ast
import difflib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..diagnostics import Diagnostic, create_diagnostic
from .expression_edits import is_literal
from .source import LOOP_TYPES, Source, is_docstring, list_names, list_parameters, list_variables

MUTATING_METHODS = frozenset({"append", "extend", "insert", "remove", "sort", "reverse", "shuffle", "update", "clear"})
LIBRARY_NAMES = ("np", "numpy")  # whose `append` and `sort` return a new array
RESIZING_METHODS = frozenset({"append", "extend", "insert", "remove", "pop"})
PURE_CALLABLES = frozenset("sorted reversed abs round sum min max len list replace lower upper strip split".split())  # noqa: SIM905


class Finding(NamedTuple):
    diagnostic: Diagnostic
    line: int | None


def find_static_mistakes(source: Source) -> list[Finding]:
    """Return the findings in the order of `STATIC_CHECKS`, which is that of their certainty."""
    return [finding for check in STATIC_CHECKS for function in source.functions for finding in check(source, function)]


def _iterate_nodes(root: ast.AST, kinds: Any) -> Iterator[Any]:
    return (node for node in ast.walk(root) if isinstance(node, kinds))


def _get_method_name(node: ast.AST) -> str:
    return node.func.attr if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) else ""


def _get_receiver(method_call: Any) -> str:
    return ast.unparse(method_call.func.value)


def _find_unconditional_return(block: list[Any]) -> Any:
    """Return the statement of `block` from which every path returns, or None."""
    for statement in block:
        if isinstance(statement, ast.Return):
            return statement
        if any(_iterate_nodes(statement, ast.Continue | ast.Break)):
            return None
        if isinstance(statement, ast.If) and all(map(_find_unconditional_return, (statement.body, statement.orelse))):
            return statement
    return None


def check_return_in_loop(source: Source, function: ast.FunctionDef) -> Iterator[Finding]:
    for loop in _iterate_nodes(function, LOOP_TYPES):
        if statement := _find_unconditional_return(loop.body):
            yield Finding(create_diagnostic("return-in-loop"), statement.lineno)


def check_loop_condition(source: Source, function: ast.FunctionDef) -> Iterator[Finding]:
    for loop in _iterate_nodes(function, ast.While):
        calls = [
            call for call in _iterate_nodes(loop.test, ast.Call) if getattr(call.func, "id", "") not in PURE_CALLABLES
        ]
        if calls or any(_iterate_nodes(loop, ast.Break | ast.Return | ast.Raise | ast.Yield)):
            continue
        changed_names = set(list_names(loop, ast.Store))
        for node in _iterate_nodes(loop, ast.Call | ast.Subscript | ast.Attribute):
            if isinstance(node, ast.Call):
                is_pure = getattr(node.func, "id", "") in (*PURE_CALLABLES, "print")
                parts = (
                    []
                    if is_pure
                    else [node.func]
                    if _get_method_name(node) in MUTATING_METHODS
                    else [node.func, *node.args]
                )
            else:
                parts = [] if isinstance(node.ctx, ast.Load) else [node.value]
            changed_names.update(*map(list_names, parts))
        if changed_names.isdisjoint(list_names(loop.test)):
            yield Finding(create_diagnostic("constant-condition"), loop.lineno)


def check_none_result(source: Source, function: ast.FunctionDef) -> Iterator[Finding]:
    for call in _iterate_nodes(function, ast.Call):
        is_mutating = (name := _get_method_name(call)) in MUTATING_METHODS and _get_receiver(call) not in LIBRARY_NAMES
        if is_mutating and isinstance(source.parents[call], ast.Assign | ast.Return):
            yield Finding(create_diagnostic("none-result", name=name), call.lineno)


def check_discarded_value(source: Source, function: ast.FunctionDef) -> Iterator[Finding]:
    for statement in _iterate_nodes(function, ast.Expr):
        value = statement.value
        name = _get_method_name(value) or getattr(getattr(value, "func", None), "id", "")
        if isinstance(value, ast.Attribute):
            yield Finding(create_diagnostic("method-not-called", name=value.attr), statement.lineno)
        elif name in PURE_CALLABLES or isinstance(value, ast.BinOp | ast.Compare):
            yield Finding(create_diagnostic("discarded-value"), statement.lineno)


def check_constant_alternative(source: Source, function: ast.FunctionDef) -> Iterator[Finding]:
    for statement in _iterate_nodes(function, ast.If | ast.While):
        match statement.test:
            case ast.BoolOp(_, [ast.Compare(), ast.Constant() | ast.List() | ast.Tuple(), *_]):
                yield Finding(create_diagnostic("incomplete-comparison"), statement.lineno)


def check_repeated_list(source: Source, function: ast.FunctionDef) -> Iterator[Finding]:
    for node in _iterate_nodes(function, ast.BinOp):
        match node:
            case ast.BinOp(ast.List([ast.List() | ast.Dict() | ast.BinOp(ast.List())]), ast.Mult()):
                yield Finding(create_diagnostic("repeated-list"), node.lineno)


def check_resizing_in_loop(source: Source, function: ast.FunctionDef) -> Iterator[Finding]:
    for loop in _iterate_nodes(function, ast.For):
        for call in () if any(_iterate_nodes(loop, ast.Break)) else _iterate_nodes(loop, ast.Call):
            if _get_method_name(call) in RESIZING_METHODS and _get_receiver(call) == ast.unparse(loop.iter):
                yield Finding(create_diagnostic("resized-in-loop", name=_get_receiver(call)), call.lineno)


def check_shared_state(source: Source, function: ast.FunctionDef) -> Iterator[Finding]:
    defaults = zip(reversed(list_parameters(function)), reversed(function.args.defaults), strict=False)
    local_names = set(list_variables(function)) - {name for name, value in defaults if isinstance(value, ast.List)}
    local_names.update(list_names(function, ast.Store))
    for call in _iterate_nodes(function, ast.Call):
        name = _get_receiver(call) if _get_method_name(call) in ("append", "extend") else ""
        # A name that resembles a local one is a typing error.
        if name.isidentifier() and not difflib.get_close_matches(name, [*local_names, *LIBRARY_NAMES]):
            yield Finding(create_diagnostic("shared-state", name=name), call.lineno)


def check_reset_in_loop(source: Source, function: ast.FunctionDef) -> Iterator[Finding]:
    for loop in _iterate_nodes(function, LOOP_TYPES):
        for statement in loop.body:
            match statement:
                case ast.Assign([ast.Name(name)], value) if is_literal(value):
                    uses = [node for node in _iterate_nodes(function, ast.Name) if node.id == name]
                    later_uses = [node for node in uses if node.lineno > loop.end_lineno]
                    if later_uses and isinstance(min(later_uses, key=lambda node: node.lineno).ctx, ast.Load):
                        yield Finding(create_diagnostic("reset-in-loop", name=name), statement.lineno)


def check_missing_return(source: Source, function: ast.FunctionDef) -> Iterator[Finding]:
    last = function.body[-1]
    has_result = any(_iterate_nodes(function, ast.Return | ast.Yield | ast.Raise))
    if not has_result and isinstance(last, ast.Expr) and not is_docstring(last) and "print" in list_names(last):
        yield Finding(create_diagnostic("prints-without-return"), last.lineno)


def check_unused_parameter(source: Source, function: ast.FunctionDef) -> Iterator[Finding]:
    used_names = list_names(function, ast.Load) + [
        ast.unparse(n.target) for n in _iterate_nodes(function, ast.AugAssign)
    ]
    for name in list_parameters(function):
        if name not in used_names and not name.startswith("_"):
            yield Finding(create_diagnostic("unused-parameter", name=name), None)


STATIC_CHECKS: tuple[Callable[[Source, ast.FunctionDef], Iterator[Finding]], ...] = (
    check_loop_condition,
    check_none_result,
    check_return_in_loop,
    check_discarded_value,
    check_constant_alternative,
    check_reset_in_loop,
    check_repeated_list,
    check_resizing_in_loop,
    check_shared_state,
    check_missing_return,
    check_unused_parameter,
)
