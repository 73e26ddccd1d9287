"""The edits that turn one block of statements into another. Each is valid alone, so that any subset can be tried."""

import ast
import difflib
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from beadbox.execution.worker.repair.patch_size import measure_patch, split_tokens
from beadkit.diagnosis.expression_edits import classify_expression
from beadkit.diagnosis.source import Edit, Source, get_body, get_precedence

COMPOUND_TYPES = (ast.If, ast.For, ast.While)
MIN_SIMILARITY = 0.2


@dataclass
class TreeDiff:
    old: Source
    new: Source

    def compare_functions(self) -> list[Edit]:
        pairs = zip(self.old.functions, self.new.functions, strict=False)
        return [edit for pair in pairs for edit in self.compare_blocks(*map(get_body, pair))]

    def compare_blocks(self, old_block: list[Any], new_block: list[Any]) -> Iterator[Edit]:
        indent, line = self.old.get_indent(old_block[0]), old_block[0].lineno
        offset = self.old.get_line_span(old_block[0])[0]
        for old, new in self._align_statements(old_block, new_block):
            if old is None:
                text = self.new.get_lines(new, indent=indent)
                yield Edit(len(split_tokens(text)), offset, offset, text, "missing-statement", line)
                continue
            (start, offset), line = self.old.get_line_span(old), old.end_lineno
            if new is None:
                yield self._replace_span(start, offset, "", "extra-statement", old.lineno)
            else:
                yield from self._compare_statements(old, new)

    def _replace_span(self, start: int, end: int, text: str, kind: str, line: int) -> Edit:
        return Edit(measure_patch(self.old.text[start:end], text), start, end, text, kind, line)

    def _align_statements(self, old_block: list[Any], new_block: list[Any]) -> list[tuple[Any, Any]]:
        """Return the pairs with the highest total similarity, in order. An unpaired statement is paired with None."""

        @functools.cache
        def align_suffixes(i: int, j: int) -> tuple[float, list[tuple[Any, Any]]]:
            if i == len(old_block) or j == len(new_block):
                return 0, [*((old, None) for old in old_block[i:]), *((None, new) for new in new_block[j:])]
            old, new = old_block[i], new_block[j]
            options = [(0.0, (old, None), i + 1, j), (0.0, (None, new), i, j + 1)]
            if type(old) is type(new) or not (hasattr(old, "body") or hasattr(new, "body")):
                tokens = split_tokens(self.old.get_text(old)), split_tokens(self.new.get_text(new))
                ratio = difflib.SequenceMatcher(None, *tokens, autojunk=False).quick_ratio()
                if ratio >= MIN_SIMILARITY:
                    options.append((ratio * min(map(len, tokens)), (old, new), i + 1, j + 1))
            results = [
                (score + (rest := align_suffixes(*next_indexes))[0], [pair, *rest[1]])
                for score, pair, *next_indexes in options
            ]
            return max(results, key=lambda result: result[0])

        return align_suffixes(0, 0)[1]

    def _compare_statements(self, old: Any, new: Any) -> Iterator[Edit]:
        if not hasattr(old, "body"):
            yield from self._compare_nodes(old, new)
        elif (
            not isinstance(old, COMPOUND_TYPES) or old.body[0].lineno == old.lineno or new.body[0].lineno == new.lineno
        ):
            if ast.dump(old) != ast.dump(new):
                text = self.new.get_lines(new, indent=self.old.get_indent(old))
                yield self._replace_span(*self.old.get_line_span(old), text, "statement", old.lineno)
        else:
            for field in ("target", "iter") if isinstance(old, ast.For) else ("test",):
                yield from self._compare_nodes(getattr(old, field), getattr(new, field))
            yield from self.compare_blocks(old.body, new.body)
            yield from self._compare_else(old, new)

    def _compare_else(self, old: Any, new: Any) -> Iterator[Edit]:
        are_elifs = [
            source.is_elif(node.orelse[0]) for source, node in ((self.old, old), (self.new, new)) if node.orelse
        ]
        if are_elifs == [True, True]:
            yield from self._compare_statements(old.orelse[0], new.orelse[0])
        elif are_elifs == [False, False]:
            yield from self.compare_blocks(old.orelse, new.orelse)
        elif are_elifs:
            lines = self.new.get_lines(new, indent=self.old.get_indent(old)).split("\n")
            text = "\n".join(lines[new.body[-1].end_lineno - new.lineno + 1 :])
            span = self.old.get_line_span(old.body[-1])[1], self.old.get_line_span(old)[1]
            kind = "missing-statement" if not old.orelse else "statement" if new.orelse else "extra-statement"
            yield self._replace_span(*span, text, kind, old.orelse[0].lineno if old.orelse else old.end_lineno)

    def _compare_nodes(self, old: Any, new: Any) -> Iterator[Edit]:
        """Descend while the nodes have the same shape. Operators count as children."""
        if ast.dump(old) == ast.dump(new):
            return
        old_children, new_children = _list_children(old), _list_children(new)
        if old_children and _get_shape(old) == _get_shape(new):
            if _list_operators(old) != _list_operators(new):
                text = self.new.text[slice(*self.new.find_operator(*new_children))]
                kind = "comparison" if isinstance(old, ast.Compare) else "operator"
                start, end = self.old.find_operator(*old_children)
                yield Edit(
                    1,
                    start,
                    end,
                    text if self.old.text[start - 1] == " " == self.old.text[end] else f" {text} ",
                    kind,
                    old.lineno,
                )
            for pair in zip(old_children, new_children, strict=True):
                yield from self._compare_nodes(*pair)
        else:
            kind = "statement" if isinstance(old, ast.stmt) else classify_expression(self.old, old)
            edit = self.old.replace_node(old, self.new.get_text(new), kind, 0, get_precedence(new))
            yield self._replace_span(*edit[1:])


def _list_children(node: ast.AST) -> list[Any]:
    children = [item for child in ast.iter_child_nodes(node) for item in _unwrap_child(child)]
    return [] if isinstance(node, ast.JoinedStr | ast.Lambda) else children


def _unwrap_child(child: ast.AST) -> list[Any]:
    return _list_children(child) if isinstance(child, ast.comprehension) else [child] * hasattr(child, "lineno")


def _list_operators(node: Any) -> list[type]:
    return [type(operator) for operator in getattr(node, "ops", [getattr(node, "op", None)])]


def _get_shape(node: Any) -> tuple[Any, ...]:
    """Nodes of equal shape differ only in their children, or in one binary operator of the same precedence."""
    fields = [
        len(value) if isinstance(value, list) else isinstance(value, ast.AST) or value
        for _, value in ast.iter_fields(node)
    ]
    child_count = len(_list_children(node))
    return type(node), fields, child_count, get_precedence(node) if child_count == 2 else _list_operators(node)
