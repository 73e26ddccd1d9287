"""Static analysis of the code that a test cell depends on."""

import builtins
import functools
import re
from collections.abc import Iterable

from beadbox.grading.nbgrader.aligned_notebook import AlignedCell
from beadbox.grading.nbgrader.masters import MasterCell, parse_python
from beadbox.notebook.statements import Statement, find_dependencies

# `module.name = ...`, `setattr(module, "name", ...)` and `globals()["name"] = ...`: the root name and the attribute.
ATTRIBUTE_ASSIGNMENTS = (
    re.compile(r"(?<![\w.])(\w+)(?:\.\w+)*\.(\w+) *=(?!=)"),
    re.compile(r"""\bsetattr\( *(\w+)[\w.]* *, *["'](\w+)"""),
    re.compile(r"""(?<![\w.])(?:vars\()?(\w+)[\w.]*(?:\(?\)|\.__dict__|(?<=__))\[["'](\w+)["']\] *=(?!=)"""),
)
BUILTINS_MODULES = {"builtins", "__builtins__", "__builtin__"}
NAMESPACES = {"globals", "locals", "vars"}


class TestDependencies:
    """The statements in `cells`, which precede the test cell `test`."""

    def __init__(self, cells: list[AlignedCell], test: MasterCell) -> None:
        self.test = test
        self.masters = [cell.master for cell in cells if cell.master and cell.master.is_code]
        self.statements = [*parse_python(cell.text) for cell in cells if cell.is_code]

    @functools.cached_property
    def required(self) -> set[Statement]:
        """The statements that the test's result can depend on."""
        names, required = find_dependencies(_collect_read_names(self.test.statements), self.statements)
        # A failed `assert` of the teacher's skips the rest of its cell.
        groups = [master.given_statements for master in self.masters if required.intersection(master.given_statements)]
        asserts = [statement for group in groups for statement in group if statement.text.startswith("assert")]
        return (
            {*asserts, *find_dependencies(names | _collect_read_names(asserts), self.statements)[1]}
            if asserts
            else required
        )

    def find_replaced_helper(self) -> str:
        """Return the name of a teacher's, library or built-in function of the test's that the student replaced."""
        solution = [*master.solution_statements for master in self.masters]
        given = {*master.given_statements for master in self.masters}
        definitions = [statement for statement in given if _is_definition(statement)]
        teacher_code = [
            *self.test.statements,
            *find_dependencies(_collect_read_names(self.test.statements), definitions)[1],
        ]
        added = [statement for statement in self.statements if statement not in given and statement not in solution]
        answer_names = _collect_bound_names(statement for statement in solution if not statement.is_import)

        helpers = _collect_read_names(teacher_code) & {*_collect_bound_names(definitions), *vars(builtins)}
        helpers -= _collect_bound_names(self.test.statements) | answer_names
        defined_names = _collect_bound_names(statement for statement in definitions if not statement.is_import)
        bindings = {name: statement for statement in self.statements for name in statement.bound_names & helpers}
        # Students often import a library's name again, or NumPy's `abs` over the built-in one.
        replaced = {name for name, s in bindings.items() if s in added and (not s.is_import or name in defined_names)}

        roots = NAMESPACES | _collect_bound_names([*definitions, *(s for s in self.statements if s.is_import)])
        if patched := _find_patched(added, roots) - _find_patched(solution, roots) - answer_names:
            replaced |= patched & {name for s in teacher_code for name in re.findall(r"(\w+)\(", s.text)}
        # Libraries call the built-ins too.
        return min(replaced | _find_patched(added, BUILTINS_MODULES) & set(vars(builtins)), default="")


def _is_definition(statement: Statement) -> bool:
    return statement.is_import or statement.text.startswith(("def ", "class ", "async def ", "@"))


def _collect_read_names(statements: Iterable[Statement]) -> set[str]:
    return {*statement.read_names for statement in statements}


def _collect_bound_names(statements: Iterable[Statement]) -> set[str]:
    return {*statement.bound_names for statement in statements}


def _find_patched(statements: list[Statement], roots: set[str]) -> set[str]:
    """Return the attributes that `statements` assign on the modules, classes and namespaces named in `roots`."""
    text = "\n".join(statement.text for statement in statements)
    return {name for pattern in ATTRIBUTE_ASSIGNMENTS for root, name in pattern.findall(text) if root in roots}
