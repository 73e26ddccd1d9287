"""Detecting a library call that implements what a task asks the student to write."""

import builtins
import dis
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from .invocation import Rules

# Members of a forbidden package that do one step only: containers, constants, and what `math` and the built-ins do.
ELEMENTARY_NAMES = frozenset(
    """array asarray ndarray Series DataFrame zeros ones empty full zeros_like ones_like arange column_stack
    float32 float64 int32 int64 floating integer number generic pi e inf nan newaxis
    abs absolute sqrt square power exp log log2 log10 floor ceil round sign isnan isna notna isclose
    sum min max minimum maximum mean average fmean any all count_nonzero unique solve inv
    T shape size ndim dtype astype tolist to_list to_numpy item iloc loc""".split()  # noqa: SIM905
)
# With one of these keyword arguments, an elementary function does the loop as well.
VECTORIZING_KEYWORDS = frozenset({"axis", "return_counts"})
# These loop over an array. That is one step only inside a loop of the student's, and with no axis.
REDUCING_NAMES = frozenset({"sum", "mean", "average", "min", "max"})
BUILT_IN_METHODS = frozenset(name for kind in (list, dict, set, str, float) for name in dir(kind))
LOCAL_LOADS = ("LOAD_FAST", "LOAD_DEREF", "STORE_FAST_LOAD_FAST")
COMPUTING_OPERATIONS = ("BINARY_", "INPLACE_", "COMPARE_OP", "FOR_ITER")


def find_shortcut(namespace: dict[str, Any], rules: Rules, task_names: list[str]) -> str | None:
    """Return the name in `rules.forbid` that the function or its helpers use. Other tasks are not scanned."""
    function = namespace.get(rules.name)
    if not rules.forbid or not callable(function):
        return None
    usage = LibraryUsage(namespace, set(task_names))
    if path := usage.resolve_object(function):
        usage.paths.append(path)
    return next((name for name in rules.forbid if usage.uses_shortcut(name)), None)


def _has_positional_axis(instructions: list[dis.Instruction]) -> bool:
    """Whether the first call in `instructions` has an integer literal as its last argument, as in `sum(points, 0)`."""
    arguments = list(takewhile(lambda step: "CALL" not in step.opname, instructions))
    return any(step.opname in ("LOAD_CONST", "LOAD_SMALL_INT") and type(step.argval) is int for step in arguments[-1:])


@dataclass
class LibraryUsage:
    """What a student's function and its helpers take from libraries, read from their bytecode."""

    namespace: dict[str, Any]
    task_names: set[str]
    paths: list[list[str]] = field(default_factory=list)  # such as ["numpy", "linalg", "norm"]
    attributes: set[str] = field(default_factory=set)  # of objects whose type is unknown before the call
    own_attributes: set[str] = field(default_factory=set)  # defined by the student's code
    keywords: set[str] = field(default_factory=set)
    has_own_computation: bool = False
    has_own_loop: bool = False
    visited_ids: set[int] = field(default_factory=set)

    def uses_shortcut(self, name: str) -> bool:
        """Whether the code uses the library function or method `name`, or lets the package `name` do the task."""
        methods = self.attributes - self.own_attributes - self.keywords
        if name in methods or any(name in path[1:] for path in self.paths):
            return True
        members = {path[-1] for path in self.paths if path[0] == name}
        if not members:
            return False
        if name in ("numpy", "pandas"):  # their containers bring the rest of the package along as methods
            members |= methods - BUILT_IN_METHODS - ({"@"} if name == "pandas" else set())
            if members & REDUCING_NAMES and not self.has_own_loop:
                return True
        return bool(members - ELEMENTARY_NAMES or self.keywords & VECTORIZING_KEYWORDS) or not self.has_own_computation

    def resolve_object(self, value: Any) -> list[str] | None:
        """Return the dotted path of a library's module or callable. The student's own code is scanned instead."""
        value = getattr(value, "__wrapped__", value)
        kind = value if isinstance(value, type) else type(value)
        if isinstance(value, FunctionType) and self._is_own_module(value.__globals__):
            if self._visit_once(value):
                self._scan_code(value.__code__, value.__globals__, {})
        elif isinstance(value, ModuleType) and not self._is_own_module(vars(value)):
            return value.__name__.split(".")
        elif isinstance(value, ModuleType) or kind.__module__ == self.namespace.get("__name__"):
            members = vars(value if isinstance(value, ModuleType) else kind)
            self.own_attributes.update(members)
            if self._visit_once(members if isinstance(value, ModuleType) else kind):
                for member in [member for member in members.values() if isinstance(member, FunctionType)]:
                    self.resolve_object(member)
        elif callable(value):  # imported, perhaps under another name
            return [str(getattr(value, "__module__", "")).partition(".")[0], str(getattr(value, "__name__", ""))]
        return None

    def _visit_once(self, value: object) -> bool:
        is_new = id(value) not in self.visited_ids
        self.visited_ids.add(id(value))
        return is_new

    def _is_own_module(self, variables: dict[str, Any]) -> bool:
        """Whether `variables` belong to the notebook, or to a module that lies beside it."""
        return variables is self.namespace or Path(variables.get("__file__") or "/").parent == Path.cwd()

    def _scan_code(self, code: CodeType, variables: dict[str, Any], outer_imports: dict[str, list[str]]) -> None:
        imports, imported_module = dict(outer_imports), []
        path: list[str] | None = None  # of the value that the previous instruction loaded
        imported: list[str] | None = None
        instructions = list(dis.get_instructions(code))
        for index, instruction in enumerate(instructions):
            operation, argument = instruction.opname, instruction.argval
            if operation == "EXTENDED_ARG":
                continue
            if operation in ("LOAD_ATTR", "LOAD_METHOD"):
                (path.append if path else self.attributes.add)(argument)
                if argument in REDUCING_NAMES and _has_positional_axis(instructions[index + 1 :]):
                    self.keywords.add("axis")
                continue
            names = argument if isinstance(argument, tuple) and argument else (argument,)
            if imported and operation.startswith("STORE_"):
                imports[names[0]] = imported
            path = imported = None
            if operation == "IMPORT_NAME":
                imported_module = argument.split(".")
                imported = imported_module[:1]
            elif operation == "IMPORT_FROM":
                imported = [*imported_module, argument]
            elif operation.startswith(LOCAL_LOADS):
                path = imports.get(names[-1])
            elif operation == "LOAD_GLOBAL":
                path = self._resolve_global(argument, variables)
            elif operation in ("STORE_ATTR", "STORE_NAME"):
                self.own_attributes.add(argument)
            elif operation.startswith(COMPUTING_OPERATIONS):
                self._record_operator(f"{operation} {instruction.argrepr}")
            if path:
                path = list(path)
                self.paths.append(path)
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                self._scan_code(constant, variables, imports)
            elif isinstance(constant, tuple):
                self.keywords.update(item for item in constant if isinstance(item, str))

    def _resolve_global(self, name: str, variables: dict[str, Any]) -> list[str] | None:
        if name in self.task_names and variables is self.namespace:
            self.has_own_computation = True
            return None
        if name in variables:
            return self.resolve_object(variables[name])
        return ["builtins", name] if hasattr(builtins, name) else None

    def _record_operator(self, description: str) -> None:
        self.has_own_loop |= description.startswith("FOR_ITER")
        if "@" in description or "MATRIX" in description:
            self.attributes.add("@")
        if not any(word in description for word in ("SUBSCR", "SLICE", "[]")):
            self.has_own_computation = True
