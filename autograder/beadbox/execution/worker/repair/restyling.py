"""Rewriting a reference solution in a student's style, so that a repair can keep more of the student's code.

A rewriting need not preserve behaviour in every case, since each candidate is tested.
"""

import ast
import copy
import functools
from collections.abc import Callable
from typing import Any

from beadbox.execution.worker.repair.patch_size import measure_patch
from beadbox.execution.worker.repair.renaming import rename_reference
from beadkit.diagnosis.expression_edits import is_literal
from beadkit.diagnosis.source import Source, list_parameters

# It returns the source to put in place of a statement, or None.
Rewriting = Callable[[Any], "str | None"]


def adapt_references(references: list[str], student: Source) -> list[Source]:
    """Return the `references` in the names and the style of `student`, the most similar first."""

    def count_differences(source: Source) -> int:
        return measure_patch(student.text, source.text)

    adapted: dict[str, Source] = {}
    for text in references:
        original = best = rename_reference(Source(text), student)
        for rewritings in REWRITINGS:
            if (rewritten := functools.reduce(_apply_rewriting, rewritings, text)) != text:
                renamings = rename_reference(Source(rewritten), student)
                if count_differences(renamings[0]) < count_differences(best[0]):
                    best, text = renamings, rewritten
        adapted |= {source.text: source for source in (*best, original[0])}
    ranked = sorted(adapted.values(), key=count_differences)
    # Without temporary variables, the solution's expressions mean the same in any student's function.
    inlined = rename_reference(Source(_inline_variables(Source(references[0]))), student)[0]
    return [ranked[0], _reuse_variables(inlined, student), *ranked[1:]]


def _find_constant_variables(source: Source) -> dict[str, Any]:
    """Return the expression of each variable that is assigned once and never changed."""
    function, values = source.functions[0], dict[str, Any]()
    for node in ast.walk(function):
        match node:
            case ast.Assign([ast.Name(name)], value):
                values[name] = value
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(items)):
                values.update(zip(map(ast.unparse, targets), items, strict=False))
    stored = [node.id for node in ast.walk(function) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    stored += list_parameters(function)
    return {name: value for name, value in values.items() if stored.count(name) == 1 and not is_literal(value)}


def _inline_variables(source: Source) -> str:
    replacements: dict[str, str] = {}
    for name, value in _find_constant_variables(source).items():
        replacements[name] = f"({_substitute_nodes(value, replacements)})"
    return ast.unparse(ast.parse(_substitute_nodes(source.functions[0], replacements)))


def _reuse_variables(reference: Source, student: Source) -> Source:
    replacements = {ast.unparse(value): name for name, value in _find_constant_variables(student).items()}
    return Source(_substitute_nodes(reference.functions[0], replacements))


def _apply_rewriting(text: str, rewriting: Rewriting) -> str:
    class Transformer(ast.NodeTransformer):
        is_changed = False

        def visit(self, node: Any) -> Any:
            self.generic_visit(node)
            if isinstance(node, ast.stmt) and (replacement := rewriting(node)):
                self.is_changed = True
                return ast.parse(replacement).body
            return node

    tree = (transformer := Transformer()).visit(ast.parse(text))
    return ast.unparse(tree) if transformer.is_changed else text


def _indent_code(*parts: Any) -> str:
    text = "\n".join(part if isinstance(part, str) else ast.unparse(part) for part in parts)
    return "\n".join(f"    {line}" for line in text.split("\n"))


def _substitute_nodes(node: Any, replacements: dict[str, str]) -> str:
    """Return the source of `node`, with the expressions whose source is a key of `replacements` replaced."""

    class Transformer(ast.NodeTransformer):
        def visit(self, node: Any) -> Any:
            is_value = isinstance(node, ast.expr) and not isinstance(getattr(node, "ctx", None), ast.Store)
            replacement = is_value and replacements.get(ast.unparse(node))
            return ast.Name(replacement) if replacement else self.generic_visit(node)

    return ast.unparse(Transformer().visit(copy.deepcopy(node)))


def expand_comprehension(statement: Any) -> str | None:
    for node in ast.walk(statement) if isinstance(statement, ast.Return | ast.Assign) else ():
        name = f"result{statement.lineno}"
        match node:
            case ast.Call(ast.Name("sum"), [ast.GeneratorExp(item, loops) | ast.ListComp(item, loops)]):
                start, body = "0", f"{name} += {ast.unparse(item)}"
            case ast.ListComp(item, loops):
                start, body = "[]", f"{name}.append({ast.unparse(item)})"
            case ast.DictComp(key, ast.expr() as item, loops):
                start, body = "{}", f"{name}[{ast.unparse(key)}] = {ast.unparse(item)}"
            case _:
                continue
        for loop in reversed(loops):
            for condition in reversed(loop.ifs):
                body = f"if {ast.unparse(condition)}:\n{_indent_code(body)}"
            body = f"for {ast.unparse(loop.target)} in {ast.unparse(loop.iter)}:\n{_indent_code(body)}"
        return f"{name} = {start}\n{body}\n{_substitute_nodes(statement, {ast.unparse(node): name})}"
    return None


def index_loop(statement: Any) -> str | None:
    index = f"index{statement.lineno}"
    match statement:
        case ast.For(ast.Tuple([ast.Name(index), item]), ast.Call(ast.Name("enumerate"), [sequence])):
            pairs = [(item, sequence)]
        case ast.For(ast.Tuple(items), ast.Call(ast.Name("zip"), sequences)):
            pairs = list(zip(items, sequences, strict=False))
        case ast.For(ast.Name() as item, ast.Name() as sequence):
            pairs = [(item, sequence)]
        case _:
            return None
    replacements = {ast.unparse(item): f"{ast.unparse(sequence)}[{index}]" for item, sequence in pairs}
    body = _indent_code(*(_substitute_nodes(part, replacements) for part in statement.body))
    return f"for {index} in range(len({ast.unparse(pairs[0][1])})):\n{body}"


def convert_to_while(statement: Any) -> str | None:
    match statement:
        case ast.For(ast.Name(index), ast.Call(ast.Name("range"), [*start, stop]), body) if len(start) < 2:
            header = f"{index} = {ast.unparse(start[0]) if start else 0}\nwhile {index} < {ast.unparse(stop)}:"
            return f"{header}\n{_indent_code(*body, f'{index} += 1')}"
    return None


def concatenate_item(statement: Any) -> str | None:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"), [item])):
            return f"{name} += [{ast.unparse(item)}]"
    return None


def expand_augmented_assignment(statement: Any) -> str | None:
    match statement:
        case ast.AugAssign(target, operator, value):
            return f"{ast.unparse(target)} = {ast.unparse(ast.BinOp(target, operator, value))}"
    return None


def store_result(statement: Any) -> str | None:
    """Turn a `return` inside a loop into an assignment and a `break`."""

    def replace_return(node: Any) -> str | None:
        return f"found = {ast.unparse(node.value)}\nbreak" if isinstance(node, ast.Return) and node.value else None

    match statement:
        case ast.FunctionDef(
            name, arguments, [*head, ast.For() | ast.While() as loop, ast.Return(ast.expr() as default)]
        ):
            if (new_loop := _apply_rewriting(old_loop := ast.unparse(loop), replace_return)) != old_loop:
                body = _indent_code(*head, f"found = {ast.unparse(default)}", new_loop, "return found")
                return f"def {name}({ast.unparse(arguments)}):\n{body}"
    return None


REWRITINGS: tuple[list[Rewriting], ...] = (
    [expand_comprehension],
    [index_loop],
    [index_loop, convert_to_while],
    [concatenate_item],
    [expand_augmented_assignment],
    [store_result],
)
