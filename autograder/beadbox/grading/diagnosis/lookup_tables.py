"""Distinguishing a lookup table of the visible examples from a general implementation that passes only on them."""

import ast
import contextlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from beadbox.lessons.test_suite import TestSuite
from beadbox.notebook.statements import PARSE_ERRORS, Statement, find_dependencies
from beadkit.compare import find_mismatch
from beadkit.serialization import decode_value, encode_value


def is_lookup_table(suite: TestSuite, program: Sequence[Statement]) -> bool:
    """Whether the task's code in `program` has an argument or the result of two examples, or of the only one."""
    lesson, examples = suite.lesson, suite.cases[: len(suite.task.examples)]
    sources = {statement.text for statement in find_dependencies([suite.task.name], program)[1]} - lesson.given_sources
    ignored_literals: list[Any] = [
        0,
        1,
        -1,
        2,
        None,
        "",
        [],
        {},
        *_read_literals(s.text for s in lesson.references.values()),
    ]
    literals = [literal for literal in _read_literals(sources) if literal not in ignored_literals]
    matches = [
        {repr(literal) for literal in literals if any(not find_mismatch(literal, value) for value in values)}
        for values in ([case.expected, *decode_value(encode_value(case.arguments))] for case in examples)
    ]
    # One constant that several examples share is no table.
    return min(sum(map(bool, matches)), len(set().union(*matches))) >= min(2, len(examples))


def _read_literals(sources: Iterable[str]) -> Iterator[Any]:
    nodes: list[ast.AST] = []
    for source in sources:
        with contextlib.suppress(*PARSE_ERRORS):
            nodes += ast.walk(ast.parse(source))
    for node in nodes:
        with contextlib.suppress(ValueError, TypeError, ArithmeticError, RecursionError):
            match node:
                case ast.BinOp(ast.Constant(int(numerator)), ast.Div(), ast.Constant(int(denominator))):
                    yield numerator / denominator
                case ast.Constant() | ast.UnaryOp() | ast.List() | ast.Tuple() | ast.Set() | ast.Dict():
                    yield ast.literal_eval(node)
