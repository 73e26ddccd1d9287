"""Finding, in a running notebook, the functions and variables that an answer rests on."""

import contextlib
import dis
import inspect
from collections.abc import Collection, Iterator
from types import CodeType, FunctionType
from typing import Any

from .diagnosis.source import Source


def list_used_names(name: str, namespace: dict[str, Any], boundary: Collection[str] = ()) -> list[str]:
    """Return `name` and the globals that it reads, directly or through functions that are not in `boundary`."""
    names = [name]
    for current in names:
        function = _get_own_function(current, namespace)
        if function and (current == name or current not in boundary):
            names += [other for other in dict.fromkeys(_iterate_globals(function.__code__)) if other not in names]
    return names


def _get_own_function(name: str, namespace: dict[str, Any]) -> FunctionType | None:
    value = getattr(namespace.get(name), "__wrapped__", namespace.get(name))
    return value if isinstance(value, FunctionType) and value.__globals__ is namespace else None


def _iterate_globals(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _iterate_globals(constant)


def read_own_source(name: str, namespace: dict[str, Any], lesson_names: Collection[str]) -> Source | None:
    """Return the function `name` and the student's helpers, or None if it has no `def` whose source is known."""
    texts = {}
    for used_name in list_used_names(name, namespace, lesson_names):
        function = _get_own_function(used_name, namespace)
        if function and function.__qualname__ == used_name and (used_name == name or used_name not in lesson_names):
            with contextlib.suppress(OSError, SyntaxError):
                texts[used_name] = Source(inspect.getsource(function)).text
    return Source("\n\n".join(texts.values())) if texts.get(name, "").startswith(("def ", "@")) else None
