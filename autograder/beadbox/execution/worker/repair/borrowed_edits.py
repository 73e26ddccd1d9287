"""The edits that put a part of the renamed reference solution into a student's function."""

import ast
import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from beadbox.execution.worker.repair.patch_size import split_tokens
from beadkit.diagnosis.expression_edits import classify_expression
from beadkit.diagnosis.source import AND, ATOM, OR, Edit, Source, get_precedence
from beadkit.diagnosis.statement_edits import is_covered, iterate_expressions

PLACEHOLDER = "…"


def count_changed_tokens(old_text: str, new_text: str) -> int:
    old_tokens, new_tokens = Counter(split_tokens(old_text)), Counter(split_tokens(new_text))
    return max(1, (old_tokens - new_tokens).total(), (new_tokens - old_tokens).total())


class BorrowingEditor:
    def __init__(self, reference: Source) -> None:
        self.reference, function = reference, reference.functions[0]
        self.statements = [statement for _, block in reference.iterate_blocks(function) for statement in block]
        nodes = iterate_expressions(reference, function, range(len(reference.lines) + 1))
        self.expressions = [(node, reference.get_text(node), _get_role(reference, node)) for node in nodes]
        self.operations = list(dict.fromkeys(self._collect_operations()))

    def generate_edits(self, source: Source, covered_lines: Collection[int]) -> Iterator[Edit]:
        for node in iterate_expressions(source, source.functions[0], covered_lines):
            yield from self._replace_expression(source, node)
            yield from self._extend_expression(source, node)
        for _, block in source.iterate_blocks(source.functions[0]):
            for statement in block:
                if is_covered(statement, covered_lines):
                    yield from self._edit_statement(source, statement, statement is block[-1])

    def _extend_expression(self, source: Source, node: Any) -> Iterator[Edit]:
        """Yield the edits that apply one of the reference's operations or functions to `node`."""
        role, kind = _get_role(source, node), classify_expression(source, node)
        kind = kind if kind in ("condition", "loop-range") else "missing-step"
        if role in ("value", "test", "iter", "Call.item", "BinOp.left", "Compare.left", "Subscript.slice"):
            for form, operand_precedence, precedence in self.operations:
                if (role == "test") == (precedence <= AND):
                    text = form.replace(PLACEHOLDER, source.get_text(node, operand_precedence))
                    yield source.replace_node(node, text, kind, len(split_tokens(form)) - 0.5, precedence)

    def _collect_operations(self) -> Iterator[tuple[str, int, int]]:
        """Yield each operation with a placeholder for one operand, that operand's precedence, and its own."""
        for node, text, role in self.expressions:
            precedence, start = get_precedence(node), self.reference.get_span(node)[0]
            if role == "test":
                for operator, precedence in (("and", AND), ("or", OR)):
                    yield f"{PLACEHOLDER} {operator} {self.reference.get_text(node, AND)}", AND, precedence
            elif isinstance(node, ast.BinOp):
                operator = self.reference.text[slice(*self.reference.find_operator(node.left, node.right))]
                yield (
                    f"{PLACEHOLDER} {operator} {self.reference.get_text(node.right, precedence + 1)}",
                    precedence,
                    precedence,
                )
                yield (
                    f"{self.reference.get_text(node.left, precedence)} {operator} {PLACEHOLDER}",
                    precedence + 1,
                    precedence,
                )
            elif isinstance(node, ast.Call):
                receivers = [node.func.value] if isinstance(node.func, ast.Attribute) else []
                for operand in (*receivers, *node.args):
                    first, last = (offset - start for offset in self.reference.get_span(operand))
                    yield text[:first] + PLACEHOLDER + text[last:], ATOM if operand in receivers else 0, ATOM

    def _replace_expression(self, source: Source, node: Any) -> Iterator[Edit]:
        text, role, kind = source.get_text(node), _get_role(source, node), classify_expression(source, node)
        for other, other_text, other_role in self.expressions:
            contains_other = "(" in text + other_text and (text in other_text or other_text in text)
            if other_text != text and role and other_role and (role == other_role or contains_other):
                cost = count_changed_tokens(text, other_text) + 0.5 * (role != other_role)
                yield source.replace_node(node, other_text, kind, cost, get_precedence(other))

    def _edit_statement(self, source: Source, statement: Any, is_last: bool) -> Iterator[Edit]:
        (start, end), indent, line = source.get_line_span(statement), source.get_indent(statement), statement.lineno
        old_text = source.text[start:end]
        for other in self.statements:
            if isinstance(other, ast.Return) and not is_last:  # it would leave the student's code after it dead
                continue
            text = self.reference.get_lines(other, indent=indent)
            size = len(split_tokens(text))
            yield Edit(count_changed_tokens(old_text, text) + 0.5, start, end, text, "statement", line)
            yield Edit(size, end, end, text, "missing-statement", statement.end_lineno)
            if not isinstance(other, ast.Return):
                yield Edit(size + 0.1, start, start, text, "missing-statement", line)
            if isinstance(other, ast.If):
                header = f"{indent}if {self.reference.get_text(other.test)}:\n"
                text = header + re.sub(r"(?m)^(?=.*\S)", source.indent_unit, old_text)
                yield Edit(len(split_tokens(header)), start, end, text, "missing-condition", line)
            if isinstance(other, ast.For) and isinstance(statement, ast.For | ast.While):
                span = source.get_span(statement)[0], source.text.index(":", source.get_span(_get_head(statement))[1])
                header = f"for {self.reference.get_text(other.target)} in {self.reference.get_text(other.iter)}"
                yield Edit(count_changed_tokens(source.text[slice(*span)], header), *span, header, "loop-range", line)


def _get_head(loop: Any) -> Any:
    return loop.iter if isinstance(loop, ast.For) else loop.test


def _get_role(source: Source, node: Any) -> str:
    """Expressions with the same role may replace each other. An empty role is never replaced."""
    parent = source.parents[node]
    if isinstance(getattr(node, "ctx", None), ast.Store) or node is getattr(parent, "func", None):
        return ""
    if node in getattr(parent, "ifs", []) or isinstance(parent, ast.BoolOp):
        return "test"
    field = next((name for name, value in ast.iter_fields(parent) if value is node), "item")
    if isinstance(parent, ast.stmt | ast.comprehension):
        return "" if isinstance(parent, ast.Expr) else field
    return f"{type(parent).__name__}.{field.replace('right', 'left')}"
