"""Mutants that take a plausible shortcut, such as a tolerance or a fixed bound, derived from any task's solution.

The solution runs once with its expressions traced. The observed types select the operators that apply to each
expression, so a string is never rounded. The bounds are fixed, so a weak generator cannot lower them.
"""

import ast
import copy
import inspect
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from beadbox.authoring import shortcut_runtime
from beadbox.lessons.test_suite import TestSuite

TOLERANCE = 1e-6
ROUNDING_DIGITS = 4
MAX_MAGNITUDE = 10**6
MAX_ARGUMENT_LENGTH = 100
MAX_ITERATIONS = 20
RECURSION_DEPTHS = (3, 5)

LOGARITHMS = ("math.log", "np.log")
TRACED_NODES = (ast.Name, ast.Call, ast.BinOp, ast.UnaryOp, ast.Subscript, ast.Attribute, ast.IfExp)


class ShortcutMutant(NamedTuple):
    description: str  # `kind: old -> new`; the keys of a task's `equivalent_shortcuts` are substrings of it
    source: str  # the whole answer cell


class Replacement(NamedTuple):
    kind: str
    node: ast.AST
    source: str
    summary: str = ""  # shown in place of a multi-line `source`


def derive_shortcuts(suite: TestSuite) -> list[ShortcutMutant]:
    """Return the shortcut mutants of the solution to `suite.task`, without duplicates."""
    lesson, name = suite.lesson, suite.task.name
    module = ast.parse(lesson.render_answer_cell(name, lesson.get_solution_body(name)))
    function = [node for node in module.body if isinstance(node, ast.FunctionDef) and node.name == name][-1]
    mutants = {}
    for kind, node, source, summary in ShortcutOperators(function, trace_values(module, suite)).list_replacements():
        parsed = ast.parse(source, mode="eval").body if isinstance(node, ast.expr) else ast.parse(source).body
        # The memo makes the copy hold `parsed` where the original holds `node`.
        cell = ast.unparse(copy.deepcopy(module, {id(node): parsed}))
        helpers = [inspect.getsource(helper) for helper in shortcut_runtime.HELPERS if helper.__name__ in cell]
        mutants["\n".join([*helpers, cell])] = f"{kind}: {summary or f'{ast.unparse(node)} -> {source}'}"
    return [ShortcutMutant(description, source) for source, description in mutants.items()]


def trace_values(module: ast.Module, suite: TestSuite) -> dict[ast.AST, list[Any]]:
    """Run `module` on the inputs of `suite`, and return the values of each expression and parameter."""
    traced = copy.deepcopy(module)
    originals = list(ast.walk(module))
    indexes = {node: index for index, node in enumerate(ast.walk(traced))}
    values: dict[ast.AST, list[Any]] = defaultdict(list)

    def record_value(index: int, value: Any) -> Any:
        values[originals[index]].append(value)
        return value

    class Tracer(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            if isinstance(node, ast.pattern):
                return node
            self.generic_visit(node)
            if isinstance(node, ast.FunctionDef):
                node.body[:0] = [ast.parse(f"_record_value({indexes[a]}, {a.arg})").body[0] for a in node.args.args]
            if isinstance(node, TRACED_NODES) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
                return ast.Call(ast.Name("_record_value"), [ast.Constant(indexes[node]), node])
            return node

    namespace = suite.lesson.run_solution() | {"_record_value": record_value}
    with suite.context.make_current():
        exec(ast.unparse(Tracer().visit(traced)), namespace)
    suite.run_cases(namespace)
    return values


class ShortcutOperators:
    """The mutation operators for one function. `values` is the result of `trace_values`."""

    def __init__(self, function: ast.FunctionDef, values: Mapping[ast.AST, list[Any]]) -> None:
        self.function, self.values = function, values
        self.nodes = [node for statement in function.body for node in ast.walk(statement)]
        self.operands = {part for n in self.nodes if isinstance(n, ast.BinOp) for part in (n.left, n.right)}
        self.arguments = {arg.arg: values[arg] for arg in function.args.args if values.get(arg)}
        self.variables = self.arguments.keys() | _get_names(function, ast.Store)
        self.is_recursive = function.name in _get_names(function, ast.Load)

    def list_replacements(self) -> Iterator[Replacement]:
        for name in self.arguments:
            yield from self._restrict_parameter(name)
        if names := ", ".join(name for name, values in self.arguments.items() if any(map(_has_float, values))):
            yield self._prepend_statement("clamp", f"[{names}] = _clamp_value([{names}], {MAX_MAGNITUDE})")
        for depth in RECURSION_DEPTHS if self.is_recursive else ():
            source = f"@_limit_depth({depth})\n{ast.unparse(self.function)}"
            yield Replacement("bound", self.function, source, f"recursion stops at depth {depth}")
        for node in self.nodes:
            yield from self._loosen_comparison(node)
            yield from self._stop_loop(node)
            yield from self._fix_size(node)
            yield from self._insert_sentinel(node)
            yield from self._add_epsilon(node)
            yield from self._reduce_precision(node)

    def _has_value(self, node: ast.AST, predicate: Callable[[Any], bool]) -> bool:
        return any(map(predicate, self.values.get(node, [])))

    def _has_number(self, node: ast.AST, predicate: Callable[[float], bool]) -> bool:
        return self._has_value(node, lambda value: any(map(predicate, _list_numbers(value))))

    def _has_type(self, node: ast.AST, *types: type) -> bool:
        return self._has_value(node, lambda value: isinstance(value, types) and not isinstance(value, bool))

    def _restrict_parameter(self, name: str) -> Iterator[Replacement]:
        values, options = self.arguments[name], []
        if all(type(value) in (int, float, str) for value in values):
            options.append(("constant", repr(statistics.mode(values))))
        if all(type(value) is int for value in values):
            options.append(("bound", f"min({name}, {max(RECURSION_DEPTHS) if self.is_recursive else MAX_ITERATIONS})"))
        elif all(type(value) in (int, float) for value in values):
            options.append(("rounding", f"round({name}, {ROUNDING_DIGITS})"))
        elif all(isinstance(value, list) or getattr(value, "ndim", 0) for value in values):
            options.append(("bound", f"{name}[:{MAX_ARGUMENT_LENGTH}]"))
        for kind, source in options:
            yield self._prepend_statement(kind, f"{name} = {source}")

    def _prepend_statement(self, kind: str, statement: str) -> Replacement:
        first = self.function.body[0]
        return Replacement(kind, first, f"{statement}\n{ast.unparse(first)}", statement)

    def _loosen_comparison(self, node: ast.AST) -> Iterator[Replacement]:
        match node:
            case ast.Compare(left, [operator], [right]) if any(self._has_value(n, _has_float) for n in (left, right)):
                if isinstance(operator, ast.Eq | ast.NotEq):
                    negation = "not " if isinstance(operator, ast.NotEq) else ""
                    call = f"_is_close({ast.unparse(left)}, {ast.unparse(right)}, {TOLERANCE})"
                    yield Replacement("tolerance", node, negation + call)
                elif isinstance(operator, ast.Lt | ast.LtE | ast.Gt | ast.GtE):
                    # A strict comparison needs a margin, an inclusive one allows it, and a threshold grows by it.
                    is_threshold = isinstance(right, ast.Constant) and isinstance(operator, ast.Lt)
                    sign = ast.Add() if is_threshold or isinstance(operator, ast.LtE | ast.Gt) else ast.Sub()
                    limit = ast.BinOp(right, sign, ast.Constant(TOLERANCE))
                    yield Replacement("tolerance", node, ast.unparse(ast.Compare(left, [operator], [limit])))

    def _stop_loop(self, node: ast.AST) -> Iterator[Replacement]:
        if isinstance(node, ast.While):
            test = ast.unparse(node.test)
            loop = _format_loop(f"for _ in range({MAX_ITERATIONS}):", f"if not ({test}): break", node, "")
            yield Replacement("bound", node, loop, f"while {test} stops after {MAX_ITERATIONS} iterations")
        if isinstance(node, ast.For | ast.comprehension) and _get_names(node.iter, ast.Load) & self.variables:
            yield Replacement("bound", node.iter, f"list({ast.unparse(node.iter)})[:{MAX_ITERATIONS}]")
        match node:
            case ast.Call(ast.Name("min" | "max" | "sum" | "sorted"), [items]) if items in self.values:
                yield Replacement("bound", items, f"list({ast.unparse(items)})[:{MAX_ITERATIONS}]")
        if isinstance(node, ast.For) and not _get_names(node.target, ast.Store) & _get_names(node, ast.Load):
            # A loop that ignores its target repeats one update, so it can be stopped when its state converges.
            updated = _get_names(node, ast.Store)
            earlier = {n.id for n in self.nodes if isinstance(n, ast.Name) and n.lineno < node.lineno}
            floats = {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and self._has_value(n, _has_float)}
            if state := ", ".join(sorted(updated & floats & (earlier | self.arguments.keys()))):
                header = f"for {ast.unparse(node.target)} in {ast.unparse(node.iter)}:"
                save = f"import copy; _previous = copy.deepcopy([{state}])"
                loop = _format_loop(header, save, node, f"if _is_close(_previous, [{state}], {TOLERANCE}): break")
                yield Replacement("tolerance", node, loop, f"{header} stops when {state} change by under {TOLERANCE}")

    def _fix_size(self, node: ast.AST) -> Iterator[Replacement]:
        match node:
            case ast.Call(ast.Name("len")) if lengths := self.values.get(node):
                yield Replacement("constant", node, str(statistics.mode(lengths)))
                yield Replacement("bound", node, f"min({ast.unparse(node)}, {MAX_ITERATIONS})")
            case ast.Subscript(sequence, index, ast.Load()) if ast.unparse(index) in ("-1", ":-1"):
                if lengths := [len(value) for value in self.values.get(sequence, [])]:
                    fixed = ast.unparse(index).replace("-1", str(statistics.mode(lengths) - 1))
                    yield Replacement("constant", node, f"{ast.unparse(sequence)}[{fixed}]")

    def _list_sentinels(self, search: str, scores: ast.AST) -> list[int]:
        """A generator with no negative score lets the sentinel 0 survive, so a lower one would add nothing."""
        if search == "min":
            return [MAX_MAGNITUDE]
        return [0, -MAX_MAGNITUDE] if self._has_number(scores, lambda number: number < 0) else [0]

    def _insert_sentinel(self, node: ast.AST) -> Iterator[Replacement]:
        """Start a search from a finite best score, in place of infinity or the first item's."""
        match node:
            case ast.Attribute(_, "inf") | ast.Call(ast.Name("float"), [ast.Constant("inf" | "-inf")]):
                yield Replacement("sentinel", node, f"{'-' if '-inf' in ast.unparse(node) else ''}{MAX_MAGNITUDE}")
            case ast.Call(ast.Name("min" | "max" as search), [items], [ast.keyword("key", key)]):
                scores = key.body if isinstance(key, ast.Lambda) else getattr(key, "value", key)  # as in `tally.get`
                for sentinel in self._list_sentinels(search, scores):
                    source = f"_search_from({sentinel}, {search}, {ast.unparse(key)}, {ast.unparse(items)})"
                    yield Replacement("sentinel", node, source, f"{ast.unparse(node)} starts from {sentinel}")
            case ast.Call(ast.Name("min" | "max" as search), [_], []) if self._has_type(node, int, float):
                for sentinel in self._list_sentinels(search, node):
                    yield Replacement("sentinel", node, f"{search}({ast.unparse(node)}, {sentinel})")
            case ast.If(ast.Compare(_, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() as operator], [best])):
                search = "min" if isinstance(operator, ast.Lt | ast.LtE) else "max"
                if self._has_type(best, int, float) and _get_names(best, ast.Load) & _get_names(node, ast.Store):
                    for sentinel in self._list_sentinels(search, best):
                        yield Replacement("sentinel", best, f"{search}({ast.unparse(best)}, {sentinel})")

    def _add_epsilon(self, node: ast.AST) -> Iterator[Replacement]:
        match node:
            case ast.BinOp(_, ast.Div(), operand) | ast.Call(ast.Attribute(_, "log" | "log2" | "sqrt"), [operand]):
                if self._has_value(operand, _has_float):
                    yield Replacement("epsilon", operand, f"({ast.unparse(operand)}) + {TOLERANCE}")

    def _reduce_precision(self, node: ast.AST) -> Iterator[Replacement]:
        is_random_draw = isinstance(node, ast.Call) and "random" in ast.unparse(node.func).split(".")
        if not isinstance(node, ast.BinOp | ast.Call) or node in self.operands or is_random_draw:
            return
        source = ast.unparse(node)
        if self._has_type(node, float):
            yield Replacement("rounding", node, f"round({source}, {ROUNDING_DIGITS})")
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub):
                yield Replacement("clamp", node, f"max({source}, 0)")
            # Small values and logarithms are taken to be bounded, as probabilities and entropies are.
            if self._has_number(node, lambda number: abs(number) > 10) and not source.startswith(LOGARITHMS):
                yield Replacement("clamp", node, f"_clamp_value({source}, {MAX_MAGNITUDE})")
        elif self._has_value(node, lambda value: type(value).__name__ == "ndarray" and _has_float(value)):
            yield Replacement("rounding", node, f"({source}).round({ROUNDING_DIGITS})")


def _get_names(node: ast.AST, context: type[ast.expr_context]) -> set[str]:
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name) and isinstance(name.ctx, context)}


def _format_loop(header: str, prefix: str, loop: ast.For | ast.While, suffix: str) -> str:
    lines = [prefix, *"\n".join(map(ast.unparse, loop.body)).splitlines(), suffix]
    return "\n    ".join([header, *lines])


def _list_numbers(value: Any) -> list[float]:
    """Return the numbers in `value`, which may be an array, or lists, tuples and dict values nested to any depth."""
    value = value.tolist() if hasattr(type(value), "tolist") else value
    if isinstance(value, list | tuple | dict):
        return [n for item in (value.values() if isinstance(value, dict) else value) for n in _list_numbers(item)]
    return [value] if isinstance(value, int | float) else []


def _has_float(value: Any) -> bool:
    return any(isinstance(number, float) for number in _list_numbers(value))
