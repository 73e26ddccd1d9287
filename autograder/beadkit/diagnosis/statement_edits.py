"""The edits of whole statements that undo a common mistake, and the list of all edits of a program."""

import ast
from collections.abc import Collection, Iterator
from typing import Any

from .expression_edits import ExpressionEditor, is_literal
from .source import LOOP_TYPES, Edit, Source, is_docstring, list_names


def list_edits(source: Source, known_names: dict[str, Any], covered_lines: Collection[int]) -> list[Edit]:
    """Return the edits that could change a run which executed `covered_lines`, cheapest first."""
    edits: list[Edit] = []
    for function in source.functions:
        expressions = ExpressionEditor(source, function, known_names)
        edits += StatementEditor(expressions, covered_lines).generate_edits()
        for node in iterate_expressions(source, function, covered_lines):
            edits += expressions.generate_edits(node)
    return sorted(edits)


def is_covered(statement: Any, covered_lines: Collection[int]) -> bool:
    return any(line in covered_lines for line in range(statement.lineno, statement.end_lineno + 1))


def iterate_expressions(source: Source, function: ast.FunctionDef, covered_lines: Collection[int]) -> Iterator[Any]:
    for statement in function.body:
        for node in () if is_docstring(statement) else ast.walk(statement):
            if not isinstance(node, ast.expr) or not is_covered(source.find_statement(node), covered_lines):
                continue
            # Before Python 3.12, the positions inside an f-string are wrong.
            if not any(isinstance(ancestor, ast.JoinedStr) for ancestor in source.iterate_ancestors(node)):
                yield node


class StatementEditor:
    def __init__(self, expressions: ExpressionEditor, covered_lines: Collection[int]) -> None:
        self.expressions, self.covered_lines = expressions, covered_lines
        self.source, self.function = expressions.source, expressions.function

    def generate_edits(self) -> Iterator[Edit]:
        for owner, block in self.source.iterate_blocks(self.function):
            yield from self._move_statements(owner, block)
            if owner is self.function:
                yield from self._complete_function(block)
            elif is_covered(block[-1], self.covered_lines):
                yield from self._complete_block(owner, block)
            for statement in block:
                if is_covered(statement, self.covered_lines):
                    yield from self._delete_statement(statement, block)
        for statement in ast.walk(self.function):
            if isinstance(statement, ast.stmt) and is_covered(statement, self.covered_lines):
                yield from self._rewrite_statement(statement)

    def _insert_after(self, statement: Any, text: str, kind: str, cost: float) -> Edit:
        end = self.source.get_line_span(statement)[1]
        return Edit(cost, end, end, f"{self.source.get_indent(statement)}{text}\n", kind, statement.end_lineno)

    def _delete_statement(self, statement: Any, block: list[Any]) -> Iterator[Edit]:
        source, indent = self.source, self.source.get_indent(statement)
        (start, end), line = source.get_line_span(statement), statement.lineno
        cost = 2 + len(source.get_text(statement).split()) / 2
        yield Edit(cost, start, end, "" if len(block) > 1 else f"{indent}pass\n", "extra-statement", line)
        for owner, branch in source.iterate_blocks(statement) if isinstance(statement, (ast.If, *LOOP_TYPES)) else ():
            if owner is statement:
                yield Edit(5, start, end, source.get_lines(branch[0], branch[-1], indent), "extra-statement", line)

    def _move_statements(self, owner: Any, block: list[Any]) -> Iterator[Edit]:
        source, outer_indent = self.source, self.source.get_indent(owner)
        for index, statement in enumerate(block):
            start, end, line = *source.get_line_span(statement), statement.lineno
            if owner is not self.function:
                kind = "inside-loop" if isinstance(owner, LOOP_TYPES) else "indentation"
                if owner.end_lineno == block[-1].end_lineno and index:
                    text = source.get_lines(statement, block[-1], outer_indent)
                    yield Edit(1, *source.get_line_span(statement, block[-1]), text, kind, line)
                loop_start = source.get_line_span(owner)[0]
                text = source.get_lines(statement, indent=outer_indent) + source.text[loop_start:start]
                if len(block) > 1 and isinstance(statement, ast.Assign) and not source.is_elif(owner):
                    yield Edit(2, loop_start, end, text, kind, line)
            if index:
                previous = block[index - 1]
                text = source.get_lines(statement) + source.get_lines(previous)
                yield Edit(3, *source.get_line_span(previous, statement), text, "statement-order", previous.lineno)
                yield from self._move_into(previous, statement)
                yield from self._join_swap(previous, statement)
        if block is not owner.body and block[0] in getattr(owner, "orelse", []):
            yield from self._remove_else(owner, block)

    def _join_swap(self, first: Any, second: Any) -> Iterator[Edit]:
        match first, second:
            case ast.Assign([target], value), ast.Assign([other_target], other_value):
                parts = list(map(self.source.get_text, (target, other_target, value, other_value)))
                span = self.source.get_span(first)[0], self.source.get_span(second)[1]
                yield Edit(4, *span, "{}, {} = {}, {}".format(*parts), "overwritten", first.lineno)

    def _move_into(self, previous: Any, statement: Any) -> Iterator[Edit]:
        source = self.source
        for owner, inner in source.iterate_blocks(previous):
            if inner[-1].end_lineno == previous.end_lineno:
                text = source.get_lines(statement, indent=source.get_indent(inner[0]))
                kind = "outside-loop" if isinstance(owner, LOOP_TYPES) else "indentation"
                yield Edit(1.2, *source.get_line_span(statement), text, kind, statement.lineno)
        if isinstance(statement, LOOP_TYPES) and isinstance(previous, ast.Assign) and statement.body[0].col_offset:
            first = statement.body[0]
            header = source.text[source.get_line_span(statement)[0] : source.get_line_span(first)[0]]
            text = header + source.get_lines(previous, indent=source.get_indent(first))
            span = source.get_line_span(previous)[0], source.get_line_span(first)[0]
            yield Edit(2, *span, text, "outside-loop", previous.lineno)

    def _remove_else(self, owner: Any, block: list[Any]) -> Iterator[Edit]:
        """Yield the edits that run an `else` block after its `if`, after the enclosing loop, or never."""
        source, line = self.source, block[0].lineno
        span = source.get_line_span(owner.body[-1])[1], source.get_line_span(block[-1])[1]
        yield Edit(4, *span, "", "extra-statement", line)
        yield Edit(2.5, *span, source.get_lines(block[0], block[-1], source.get_indent(owner)), "indentation", line)
        if (loop := source.find_loop(owner)) and loop.end_lineno == owner.end_lineno:
            yield Edit(2, *span, source.get_lines(block[0], block[-1], source.get_indent(loop)), "inside-loop", line)

    def _complete_function(self, block: list[Any]) -> Iterator[Edit]:
        source, variables, parameters = self.source, self.expressions.variables, self.expressions.parameters
        if not isinstance(block[-1], ast.Return):
            for value in [*reversed(variables), "True", "False", "0", *(f"len({name})" for name in parameters)]:
                yield self._insert_after(block[-1], f"return {value}", "missing-return", 2 + 2 * ("(" in value))
        start, indent, line = source.get_line_span(block[0])[0], source.get_indent(block[0]), block[0].lineno
        for name in parameters:
            yield Edit(5, start, start, f"{indent}{name} = {name}.copy()\n", "shared-list", line)
            for value in ("0", "[]", "None"):
                text = f"{indent}if not {name}:\n{indent}{source.indent_unit}return {value}\n"
                yield Edit(3.5, start, start, text, "empty-input", line)
        assigned = [target for node in ast.walk(self.function) for target in getattr(node, "targets", [])]
        initialized = {*parameters, *(getattr(target, "id", "") for target in assigned)}
        for name in list_names(self.function):
            if name not in initialized and not callable(self.expressions.known_names.get(name)):
                for value in ("0", "[]", "{}"):
                    yield Edit(4, start, start, f"{indent}{name} = {value}\n", "missing-initial-value", line)

    def _complete_block(self, owner: Any, block: list[Any]) -> Iterator[Edit]:
        if self.source.find_loop(block[-1]):
            yield self._insert_after(block[-1], "break", "missing-break", 2.5)
        for name in list_names(owner.test) if isinstance(owner, ast.While) else ():
            for operator in ("+=", "-="):
                yield self._insert_after(block[-1], f"{name} {operator} 1", "missing-update", 3)
            for variable in self.expressions.variables:
                yield self._insert_after(block[-1], f"{name}.remove({variable})", "missing-update", 5)

    def _rewrite_statement(self, statement: Any) -> Iterator[Edit]:
        source, text = self.source, self.source.get_text(statement)

        def replace_statement(new_text: str, kind: str, cost: float) -> Edit:
            return source.replace_node(statement, new_text, kind, cost)

        match statement:
            case ast.Expr(ast.Call(ast.Name("print"), [*_, value])):
                yield replace_statement(f"return {source.get_text(value)}", "missing-return", 1.5)
            case ast.Expr(ast.Compare(left, [ast.Eq()], [right])):
                yield Edit(0.8, *source.find_operator(left, right), "=", "discarded-value", statement.lineno)
            case ast.Expr(value) if not is_docstring(statement):
                yield replace_statement(f"return {text}", "missing-return", 1.5)
                for name in list_names(value):
                    yield replace_statement(f"{name} = {text}", "discarded-value", 2)
            case ast.Assign([target], value):
                start, end = source.find_operator(target, value)
                for operator in () if is_literal(value) and not source.find_loop(statement) else ("+=", "-=", "*="):
                    yield Edit(1, start, end, operator, "overwritten", statement.lineno)
                if isinstance(value, ast.Call):
                    yield replace_statement(source.get_text(value), "none-assigned", 2)
                if source.find_loop(statement):
                    new_text = f"{source.get_text(target)}.append({source.get_text(value)})"
                    yield replace_statement(new_text, "overwritten", 3)
            case ast.AugAssign(target, _, value):
                yield from self.expressions.swap_operator(target, value, "operator", "=")
                yield Edit(1, *source.find_operator(target, value), "=", "operator", statement.lineno)
            case ast.Break() | ast.Continue() | ast.Pass() | ast.Return() if source.find_loop(statement):
                for keyword in ("break", "continue"):
                    yield replace_statement(keyword, "loop-exit", 2.2)
            case ast.If(test) | ast.While(test):
                start, keyword = source.get_span(statement)[0], text[: text.index("e" if text[0] == "w" else "f") + 1]
                for other in ("if", "elif", "while"):
                    yield Edit(1.8, start, start + len(keyword), other, "branching", statement.lineno)
                if keyword == "elif":
                    yield Edit(4, start, source.get_span(test)[1], "else", "condition", statement.lineno)
        match statement:  # `sort` and `append` return None
            case ast.Return(ast.Call(ast.Attribute(ast.Name(name))) as call):
                new_text = f"{source.get_text(call)}\n{source.get_indent(statement)}return {name}"
                yield replace_statement(new_text, "none-assigned", 2)
