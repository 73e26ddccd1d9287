"""A student's functions as text and syntax tree. Edits splice the text, so that comments and layout stay."""

import ast
import functools
import itertools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

CONDITIONAL, OR, AND, NOT, COMPARISON, BITWISE, SUM, PRODUCT, UNARY, POWER, ATOM = range(11)
PRECEDENCES: dict[type, int] = {
    **dict.fromkeys((ast.IfExp, ast.Lambda, ast.NamedExpr, ast.Starred, ast.Slice), CONDITIONAL),
    **{ast.Or: OR, ast.And: AND, ast.Not: NOT, ast.Compare: COMPARISON, ast.Pow: POWER},
    **dict.fromkeys((ast.BitAnd, ast.BitOr, ast.BitXor, ast.LShift, ast.RShift), BITWISE),
    **dict.fromkeys((ast.Add, ast.Sub), SUM),
    **dict.fromkeys((ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.MatMult), PRODUCT),
    **dict.fromkeys((ast.USub, ast.UAdd, ast.Invert), UNARY),
}
OPERATOR = re.compile(r"not\s+in|is\s+not|[a-z]+|[-+*/%@^&|<>=!]+")
LOOP_TYPES = (ast.For, ast.While)


class Edit(NamedTuple):
    cost: float  # about the number of tokens that it changes; lower for a common mistake
    start: int
    end: int
    text: str
    kind: str  # a key of `messages.EDIT_TEMPLATES`
    line: int  # the one to look at


def get_precedence(node: ast.AST) -> int:
    return PRECEDENCES.get(type(getattr(node, "op", node)), ATOM)


def is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


class Source:
    """Raises SyntaxError if `text` is invalid."""

    def __init__(self, text: str) -> None:
        self.text = text if text.endswith("\n") else f"{text}\n"
        self.tree, self.lines = ast.parse(self.text), [f"{line}\n" for line in self.text.split("\n")[:-1]]
        self._offsets = [0, *itertools.accumulate(map(len, self.lines))]
        self.parents: dict[Any, Any] = {
            child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)
        }
        self.functions = [node for node in self.tree.body if isinstance(node, ast.FunctionDef)]

    def apply_edits(self, *edits: Edit) -> str:
        """`edits` must not overlap. Insertions at one offset keep their order."""
        text = self.text
        for edit in sorted(edits, key=lambda edit: (edit.start, edit.end))[::-1]:
            text = text[: edit.start] + edit.text + text[edit.end :]
        return text

    def get_span(self, node: Any) -> tuple[int, int]:
        return self._get_offset(node.lineno, node.col_offset), self._get_offset(node.end_lineno, node.end_col_offset)

    def _get_offset(self, line: int, byte_count: int) -> int:
        return self._offsets[line - 1] + len(self.lines[line - 1].encode()[:byte_count].decode())

    def get_line_span(self, first: Any, last: Any = None) -> tuple[int, int]:
        """Return the span of the whole lines from the statement `first` to `last`."""
        return self._offsets[first.lineno - 1], self._offsets[(last or first).end_lineno]

    def get_text(self, node: Any, min_precedence: int = CONDITIONAL) -> str:
        """Return the source of `node`, in brackets if it binds less tightly than `min_precedence`."""
        start, end = self.get_span(node)
        return f"({self.text[start:end]})" if get_precedence(node) < min_precedence else self.text[start:end]

    def get_indent(self, statement: Any) -> str:
        line = self.lines[statement.lineno - 1]
        return line[: len(line) - len(line.lstrip())]

    def get_lines(self, first: Any, last: Any = None, indent: str | None = None) -> str:
        """Return the lines of the statements from `first` to `last`, moved to `indent`."""
        text, old_indent = "".join(self.lines[first.lineno - 1 : (last or first).end_lineno]), self.get_indent(first)
        return text if indent is None else re.sub(rf"(?m)^{old_indent}(?=.*\S)", indent, text)

    def find_operator(self, left: Any, right: Any) -> tuple[int, int]:
        """Return the span of the operator between the operands `left` and `right`."""
        start, end = self.get_span(left)[1], self.get_span(right)[0]
        match = OPERATOR.search(self.text, start, end)
        return match.span() if match else (start, end)

    def replace_node(self, node: Any, text: str, kind: str, cost: float, precedence: int = ATOM) -> Edit:
        """Return the edit that puts `text`, whose operator has `precedence`, in place of `node`."""
        (start, end), parent = self.get_span(node), self.parents[node]
        if isinstance(parent, ast.Attribute | ast.Subscript | ast.Call):
            required = ATOM if node is getattr(parent, "value", None) or node is getattr(parent, "func", None) else 0
        elif isinstance(parent, ast.BinOp | ast.BoolOp | ast.UnaryOp | ast.Compare):
            is_associative = isinstance(parent, ast.BinOp) and node is parent.left and get_precedence(parent) != POWER
            required = get_precedence(parent) + (not is_associative)
        else:
            required = CONDITIONAL
        has_brackets = self.text[start - 1] + self.text[end] == "()"
        return Edit(
            cost, start, end, f"({text})" if precedence < required and not has_brackets else text, kind, node.lineno
        )

    def replace_name(self, function: ast.AST, old_name: str, new_name: str, kind: str, cost: float) -> Edit:
        """Return the edit that renames each use of a variable in `function`."""
        nodes = [node for node in ast.walk(function) if isinstance(node, ast.Name) and node.id == old_name]
        edits = [self.replace_node(node, new_name, kind, cost) for node in nodes]
        return Edit(cost, 0, len(self.text), self.apply_edits(*edits), kind, min(edit.line for edit in edits))

    def iterate_ancestors(self, node: ast.AST) -> Iterator[Any]:
        while node in self.parents:
            yield (node := self.parents[node])

    def find_statement(self, node: ast.AST) -> Any:
        return next(item for item in (node, *self.iterate_ancestors(node)) if isinstance(item, ast.stmt))

    def find_loop(self, node: ast.AST) -> Any:
        """Return the innermost loop around `node` in its function, or None."""
        scope = next(item for item in self.iterate_ancestors(node) if isinstance(item, (*LOOP_TYPES, ast.FunctionDef)))
        return scope if isinstance(scope, LOOP_TYPES) else None

    @functools.cached_property
    def indent_unit(self) -> str:
        return self.get_indent(self.functions[0].body[-1]) or "    "

    def is_elif(self, node: Any) -> bool:
        return isinstance(node, ast.If) and self.text.startswith("elif", self.get_span(node)[0])

    def iterate_blocks(self, function: ast.AST) -> Iterator[tuple[Any, list[Any]]]:
        """Yield each indented list of statements in `function`, with the statement that owns it."""
        for owner in ast.walk(function):
            for name in ("body", "orelse") if isinstance(owner, ast.stmt) else ():
                block = [item for item in getattr(owner, name, []) if not is_docstring(item)]
                if block and not self.is_elif(block[0]) and len(self.get_indent(block[0])) == block[0].col_offset:
                    yield owner, block


def list_parameters(function: ast.FunctionDef) -> list[str]:
    return [argument.arg for argument in (*function.args.posonlyargs, *function.args.args)]


def list_names(node: ast.AST, context: type = ast.expr_context) -> list[str]:
    """Return the distinct variables that `node` uses in `context`, such as `ast.Store`."""
    names = (item.id for item in ast.walk(node) if isinstance(item, ast.Name) and isinstance(item.ctx, context))
    return list(dict.fromkeys(names))


def list_variables(function: ast.FunctionDef, include_comprehensions: bool = True) -> list[str]:
    """Return the parameters of `function`, then its other local variables."""
    loops = [node for node in ast.walk(function) if isinstance(node, ast.comprehension) and not include_comprehensions]
    excluded = {node for loop in loops for node in ast.walk(loop.target)}
    names = [node for node in ast.walk(function) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    names = sorted((node for node in names if node not in excluded), key=lambda node: (node.lineno, node.col_offset))
    return list(dict.fromkeys([*list_parameters(function), *(node.id for node in names)]))


def get_body(function: ast.FunctionDef) -> list[Any]:
    """Return the statements of `function` without its docstring, unless it has no others."""
    return [statement for statement in function.body if not is_docstring(statement)] or function.body


def count_statements(function: ast.FunctionDef) -> int:
    """Return the number of statements inside `function`, at any depth and without docstrings."""
    return sum(isinstance(node, ast.stmt) and not is_docstring(node) for node in ast.walk(function)) - 1
