"""The small edits of one expression that undo a common mistake. They know nothing of any task."""

import ast
import difflib
import re
from collections.abc import Iterator
from typing import Any

from .source import (
    ATOM,
    COMPARISON,
    NOT,
    POWER,
    PRODUCT,
    SUM,
    UNARY,
    Edit,
    Source,
    get_precedence,
    list_parameters,
    list_variables,
)

# Any member of a group may have been written for another.
OPERATOR_GROUPS = ("< <= > >= == !=", "in not_in", "is == is_not !=", "+ - * /", "/ // %", "& |", "and or", "@ *")
CALLABLE_GROUPS = (
    *("min max sum len", "any all", "int float round abs", "list tuple set sorted reversed", "range enumerate"),
    *("append extend add", "pop remove", "keys values items", "sort reverse", "index count", "lower upper"),
    *("log log2 log10", "floor ceil", "mean sum median", "argmin argmax", "idxmin idxmax", "iloc loc"),
    *("choice choices sample", "randint randrange", "minimum maximum", "issubset issuperset"),
)
EMPTY_VALUES = ("[]", "()", "{}", "set()", "0", '""')
# Each with its precedence and that of its operand.
MISSING_STEPS = {
    **dict.fromkeys(("abs({})", "len({})", "sum({})", "list({})", "sorted({})", "tuple({})", "set({})"), (ATOM, 0)),
    **dict.fromkeys(("int({})", "str({})"), (ATOM, 0)),
    **dict.fromkeys(("{}.lower()", "{}[0]", "{}[-1]", "{}[1]", "{}[:-1]", "{}[1:]", "{}[::-1]"), (ATOM, ATOM)),
    **dict.fromkeys(("{} ** 2", "{} ** 0.5"), (POWER, ATOM)),
    **dict.fromkeys(("{} * 2", "{} / 2"), (PRODUCT, PRODUCT)),
    **{"-{}": (UNARY, UNARY), "1 - {}": (SUM, PRODUCT), "1 / {}": (PRODUCT, UNARY)},
}


def list_alternatives(groups: tuple[str, ...], member: str) -> list[str]:
    return list(
        dict.fromkeys(item for group in map(str.split, groups) if member in group for item in group if item != member)
    )


def classify_expression(source: Source, node: Any) -> str:
    """Return the kind of an edit that replaces `node`, by the role of `node` in its statement."""
    statement = source.find_statement(node)
    for child, parent in zip((node, *source.iterate_ancestors(node)), source.iterate_ancestors(node), strict=False):
        if isinstance(parent, ast.Subscript) and child is parent.slice:
            return "index"
        if child is getattr(parent, "iter", None):
            return "loop-range"
        if child is getattr(parent, "test", None) or child in getattr(parent, "ifs", []):
            return "condition"
    if isinstance(statement, ast.Return):
        return "returned-value"
    return "initial-value" if isinstance(statement, ast.Assign) and is_literal(statement.value) else "computation"


def is_literal(node: ast.AST) -> bool:
    return not any(isinstance(item, ast.Name) and item.id not in ("set", "float", "math") for item in ast.walk(node))


class ExpressionEditor:
    def __init__(self, source: Source, function: ast.FunctionDef, known_names: dict[str, Any]) -> None:
        """`known_names` are the globals and built-ins that `function` can read."""
        self.source, self.function, self.known_names = source, function, known_names
        self.variables, self.parameters = list_variables(function), list_parameters(function)

    def generate_edits(self, node: Any) -> Iterator[Edit]:
        parent = self.source.parents[node]
        match node:
            case ast.BinOp() | ast.BoolOp() | ast.Compare():
                yield from self._edit_operation(node)
            case ast.UnaryOp(operator, operand):
                yield self._keep_part(node, operand, "condition" if isinstance(operator, ast.Not) else "sign", 1)
            case ast.Call():
                yield from self._edit_call(node)
            case ast.Subscript():
                yield from self._edit_subscript(node)
            case ast.Attribute(value, name):
                for other in list_alternatives(CALLABLE_GROUPS, name):
                    yield self.source.replace_node(
                        node, f"{self.source.get_text(value, ATOM)}.{other}", "function", 1.5
                    )
                if node is not getattr(parent, "func", None):
                    yield self.source.replace_node(node, f"{self.source.get_text(node)}()", "brackets", 1.5)
            case ast.Name():
                yield from self._edit_name(node)
            case ast.List([item]) | ast.Tuple([item]):
                yield self._keep_part(node, item, "nesting", 2)
                yield self.source.replace_node(node, f"[{self.source.get_text(item)}]", "container", 2)
            case ast.List([first, second]) | ast.Tuple([first, second]):
                yield self._swap_nodes(first, second, "order")
            case ast.IfExp(_, first, second):
                yield self._swap_nodes(first, second, "condition")
        is_value = not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del) and not isinstance(node, ast.Slice)
        if is_value and node is not getattr(parent, "func", None) and not isinstance(parent, ast.Expr):
            yield from self._edit_literal(node) if is_literal(node) else self._extend_value(node)

    def _keep_part(self, node: Any, part: Any, kind: str, cost: float) -> Edit:
        return self.source.replace_node(node, self.source.get_text(part), kind, cost, get_precedence(part))

    def _swap_nodes(self, first: Any, second: Any, kind: str) -> Edit:
        first_edit, second_edit = self._keep_part(first, second, kind, 2), self._keep_part(second, first, kind, 2)
        between = self.source.text[first_edit.end : second_edit.start]
        return first_edit._replace(end=second_edit.end, text=first_edit.text + between + second_edit.text)

    def swap_operator(self, left: Any, right: Any, kind: str, suffix: str = "") -> Iterator[Edit]:
        start, end = self.source.find_operator(left, right)
        old = "_".join(self.source.text[start:end].removesuffix(suffix).split())
        has_unit_operand = getattr(right, "value", 0) == 1  # `* 1` only disguises a deletion
        for new in list_alternatives(OPERATOR_GROUPS, old):
            if has_unit_operand and new in ("*", "/", "//", "%"):
                continue
            is_boundary = old[0] == new[0] and old[0] in "<>"
            cost = 0.8 if is_boundary else 3 if new == "%" else 1  # `%` does nothing to a small number
            yield Edit(
                cost, start, end, new.replace("_", " ") + suffix, "boundary" if is_boundary else kind, left.end_lineno
            )
        if old in ("*", "^") and not suffix and isinstance(right, ast.Constant):
            yield Edit(1, start, end, "**", kind, left.end_lineno)

    def _edit_operation(self, node: Any) -> Iterator[Edit]:
        source = self.source
        if isinstance(node, ast.BinOp):
            operands, kind = [node.left, node.right], "operator"
            yield self._swap_nodes(node.left, node.right, "order")
            yield from self._regroup_operands(node)
        elif isinstance(node, ast.BoolOp):
            operands, kind = node.values, "condition"
        else:
            operands, kind = [node.left, *node.comparators], "comparison"
        for left, right in zip(operands, operands[1:], strict=False):
            yield from self.swap_operator(left, right, kind)
        if len(operands) == 3 and kind == "comparison":
            for first, last in ((operands[0], operands[1]), (operands[1], operands[2])):
                text = source.text[source.get_span(first)[0] : source.get_span(last)[1]]
                yield source.replace_node(node, text, "condition", 3, COMPARISON)
        role = classify_expression(source, node)
        if isinstance(node, ast.BoolOp):  # a guard must come first
            yield self._swap_nodes(operands[0], operands[-1], "condition")
        for operand in operands if kind != "comparison" else ():
            drops_literal = not is_literal(operand) and any(map(is_literal, operands))
            edit_kind = role if role in ("index", "loop-range", "condition") else "extra-step"
            yield self._keep_part(node, operand, edit_kind, 0.9 if drops_literal else 2)

    def _regroup_operands(self, node: ast.BinOp) -> Iterator[Edit]:
        source = self.source
        operator = source.text[slice(*source.find_operator(node.left, node.right))]
        for inner in (item for item in (node.left, node.right) if isinstance(item, ast.BinOp)):
            inner_operator = source.text[slice(*source.find_operator(inner.left, inner.right))]
            outer = node.right if inner is node.left else node.left
            left, right, other = (
                source.get_text(item, get_precedence(inner)) for item in (inner.left, inner.right, outer)
            )
            if inner is node.left:
                text = f"{left} {inner_operator} ({right} {operator} {other})"
            else:
                text = f"({other} {operator} {left}) {inner_operator} {right}"
            yield source.replace_node(node, text, "precedence", 1.8, get_precedence(inner))

    def _edit_call(self, node: ast.Call) -> Iterator[Edit]:
        source, name = self.source, getattr(node.func, "id", getattr(node.func, "attr", ""))
        function, arguments = source.get_text(node.func, ATOM), [*map(source.get_text, [*node.args, *node.keywords])]

        def replace_arguments(new_arguments: list[str], kind: str, cost: float) -> Edit:
            return source.replace_node(node, f"{function}({', '.join(new_arguments)})", kind, cost)

        for first, second in zip(node.args, node.args[1:], strict=False):
            yield self._swap_nodes(first, second, "order")
        kind = "loop-range" if name == "range" else "arguments"
        for index in range(len(arguments)):
            yield replace_arguments(arguments[:index] + arguments[index + 1 :], kind, 2)
        if node.args:
            yield self._keep_part(node, node.args[0], "loop-range" if name == "range" else "extra-step", 2.5)
        elif isinstance(node.func, ast.Attribute) and not isinstance(source.parents[node], ast.Expr):
            yield self._keep_part(node, node.func.value, "extra-step", 3)
        if len(node.args) == 1 and name in self.variables:
            yield source.replace_node(node, f"{function}[{arguments[0]}]", "brackets", 1.5)
        if name == "range" and len(arguments) == 1:
            yield replace_arguments(["1", *arguments], kind, 2)
        if name in ("sort", "sorted"):
            yield replace_arguments([*arguments, "reverse=True"], "order", 3)
        if name in ("sort", "reverse") and isinstance(node.func, ast.Attribute):
            receiver = source.get_text(node.func.value, ATOM)
            text = f"sorted({', '.join([receiver, *arguments])})" if name == "sort" else f"{receiver}[::-1]"
            yield source.replace_node(node, text, "none-assigned", 2)
        if name == "set" and arguments:
            yield source.replace_node(node, f"dict.fromkeys({arguments[0]})", "set-order", 2.5)
            yield source.replace_node(node, f"list(dict.fromkeys({arguments[0]}))", "set-order", 4)
        for variable in self.variables if name not in ("len", "range") else ():
            yield replace_arguments([*arguments, variable], kind, 4)

    def _edit_subscript(self, node: ast.Subscript) -> Iterator[Edit]:
        source, index = self.source, node.slice
        container = source.get_text(node.value, ATOM)
        yield self._keep_part(node, node.value, "index", 2.5)
        if isinstance(index, ast.Slice):
            for bound in filter(None, (index.lower, index.upper)):
                yield source.replace_node(bound, "", "index", 2)
                yield source.replace_node(index, source.get_text(bound), "index", 2)
                base = source.get_text(getattr(bound, "left", bound))
                yield source.replace_node(index, f":{base}" if bound is index.lower else f"{base}:", "index", 2.5)
        else:
            text = source.get_text(index)
            yield self._keep_part(node, index, "index-or-item", 2.5)
            yield source.replace_node(node, f"{container}({text})", "brackets", 2)
            for part in (f":{text}", f"{text}:"):
                yield source.replace_node(index, part, "index", 2.5)
        if isinstance(inner := node.value, ast.Subscript):
            yield self._swap_nodes(inner.slice, index, "index")

    def _edit_name(self, node: ast.Name) -> Iterator[Edit]:
        source, name, parent = self.source, node.id, self.source.parents[node]
        is_called, is_defined = (
            node is getattr(parent, "func", None),
            name in self.variables or name in self.known_names,
        )
        if not is_defined:
            for module in ("math", "random", "np"):
                if hasattr(self.known_names.get(module), name):
                    yield source.replace_name(self.function, name, f"{module}.{name}", "name", 0.5)
        if is_called and is_defined:
            for other in list_alternatives(CALLABLE_GROUPS, name):
                yield source.replace_node(node, other, "function", 1.5)
            return
        similar_names = difflib.get_close_matches(name, [*self.variables, *([] if is_defined else self.known_names)])
        for other in dict.fromkeys([*similar_names, *self.variables]):
            if other != name:
                cost = 2.5 if isinstance(node.ctx, ast.Store) else 1.2
                yield source.replace_node(node, other, "variable" if is_defined else "name", cost)
                if name not in self.variables or other in similar_names:
                    cost = 0.5 if not is_defined and other in similar_names else 1.1
                    yield source.replace_name(self.function, name, other, "variable" if is_defined else "name", cost)

    def _edit_literal(self, node: Any) -> Iterator[Edit]:
        source, text, kind = self.source, self.source.get_text(node), classify_expression(self.source, node)
        is_whole_value = isinstance(source.parents[node], ast.Assign | ast.Return)
        values: dict[str, float] = {}
        if text in ("True", "False"):
            values[str(text == "False")] = 1
        elif re.fullmatch(r"-?\d{1,9}", text):
            values = dict.fromkeys(("0", "1", "-1", "2"), 1.5) | {str(int(text) + step): 1 for step in (1, -1)}
            if kind == "initial-value":
                values |= dict.fromkeys(('float("inf")', '-float("inf")'), 0.7 if abs(int(text)) > 90 else 2.5)
        if is_whole_value:
            values = dict.fromkeys(EMPTY_VALUES, 2) | values
        if is_whole_value or values:
            values |= dict.fromkeys(self.variables, 2.5)
            values |= {
                form.format(name): 3.5 for name in self.parameters for form in ("len({})", "len({}) - 1", "{}[0]")
            }
        if kind == "computation" or (kind == "returned-value" and not is_whole_value):
            kind = "constant"
        for value, cost in values.items():
            yield source.replace_node(node, value, kind, cost, SUM if "-" in value else ATOM)

    def _extend_value(self, node: Any) -> Iterator[Edit]:
        source, parent, role = self.source, self.source.parents[node], classify_expression(self.source, node)

        def wrap_node(form: str, kind: str, cost: float, precedence: int = ATOM, operand_precedence: int = 0) -> Edit:
            text = form.format(source.get_text(node, operand_precedence))
            return source.replace_node(node, text, kind, cost, precedence)

        if node is getattr(parent, "test", None):
            yield wrap_node("not {}", "condition", 1.5, NOT, NOT)
        if isinstance(node, ast.Compare) and isinstance(node.comparators[0], ast.List | ast.Tuple):
            yield source.replace_node(node, f"not {source.get_text(node.left, NOT)}", "condition", 2.5, NOT)
        if isinstance(node, ast.Compare | ast.BoolOp) or isinstance(parent, ast.Attribute):
            return
        if node is getattr(parent, "iter", None):
            for form in ("range({})", "range(len({}))", "enumerate({})", "{}.items()", "{}.values()", "set({})"):
                yield wrap_node(form, role, 2.5, ATOM, ATOM if form[0] == "{" else 0)
            yield wrap_node("list({})", "changed-while-iterating", 2.5)
            yield wrap_node("reversed({})", role, 2.6)
        is_whole_value = isinstance(parent, ast.stmt)
        penalty = 0 if is_whole_value or role in ("index", "loop-range") else 1
        kind = role if role in ("index", "loop-range", "condition") else "missing-step"
        for form in ("{} + 1", "{} - 1"):
            yield wrap_node(
                form,
                "off-by-one" if kind == "missing-step" else kind,
                1.4 if role == "loop-range" else 2 + penalty,
                SUM,
                SUM,
            )
        if role == "index":
            return
        if isinstance(node, ast.Name) and isinstance(parent, ast.Assign):
            yield wrap_node("{}.copy()", "shared-list", 2.5)
        for form in ("[{}]", "({},)"):
            yield wrap_node(form, "nesting", 2.5 + penalty)
        for form, precedences in MISSING_STEPS.items():
            yield wrap_node(form, kind, 3 + 2 * penalty, *precedences)
        for name in self.variables if isinstance(node, ast.Name) else ():
            yield wrap_node(f"{name}[{{}}]", "index-or-item", 3 + penalty)
            yield wrap_node(f"{{}}[{name}]", "index", 3.5 + penalty)
        factors = [*self.variables, *(f"len({name})" for name in self.variables)]
        for factor in factors if is_whole_value else self.variables if isinstance(node, ast.BinOp) else ():
            for operator, precedence in {"/": PRODUCT, "*": PRODUCT, "+": SUM, "-": SUM}.items():
                yield wrap_node(f"{{}} {operator} {factor}", kind, 4 + (precedence == SUM), precedence, precedence)
