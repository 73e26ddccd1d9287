"""One submitted notebook as a sequence of statements, and the queries that repairs and retries make on it."""

import builtins
import functools
import re
from dataclasses import dataclass, field

from beadbox.lessons.editions import Edition
from beadbox.lessons.lesson import Lesson
from beadbox.notebook.cells import Cell, create_cell
from beadbox.notebook.reader import SubmittedCell
from beadbox.notebook.statements import Statement, parse_code
from beadkit.diagnostics import Diagnostic

BUILTIN_NAMES = frozenset(vars(builtins))


@dataclass(frozen=True, eq=False)
class Step:
    """One occurrence of a statement."""

    statement: Statement
    cell_index: int = -1  # -1 for a statement that comes from the lesson
    is_given: bool = False

    @property
    def shadows_builtin(self) -> bool:
        """True for `sum = 0`."""
        is_variable = not self.statement.is_function and "import " not in self.statement.text
        return is_variable and not self.statement.bound_names.isdisjoint(BUILTIN_NAMES)


@dataclass(frozen=True)
class ParsedSubmission:
    lesson: Lesson
    cells: list[SubmittedCell]
    edition: Edition  # the one that the student was given, or the most similar
    is_unknown_edition: bool
    passed_self_checks: set[str]
    code_sources: dict[int, str]  # of the code cells, by index
    # The repair passes fill in the rest.
    steps: list[Step] = field(default_factory=list)
    code_size: int = 0
    syntax_errors: list[tuple[str, str]] = field(default_factory=list)  # source and message
    present_names: frozenset[str] = frozenset()  # the answers that it defines, if only as stubs
    discarded_names: frozenset[str] = frozenset()  # the answers for which it holds the teacher's solution
    misspellings: dict[str, str] = field(default_factory=dict)  # the student's name for a task, by the task's
    notes: list[Diagnostic] = field(default_factory=list)

    @property
    def answered_names(self) -> list[str]:
        return [name for name in self.lesson.code_answer_names if self.find_definitions(name)]

    @property
    def answer_count(self) -> int:
        return len(self.answered_names)

    @property
    def content(self) -> tuple[str, ...]:
        return tuple(cell.text for cell in self.cells)

    @functools.cached_property
    def variable_names(self) -> set[str]:
        """The names that the student's own code binds."""
        statements = [*parse_code(source).statements for source in self.code_sources.values()]
        return {*s.bound_names for s in statements if s.text not in self.lesson.given_sources}

    def is_stub(self, statement: Statement) -> bool:
        return statement.is_stub or statement.text in self.lesson.stub_sources

    def find_definitions(self, name: str) -> list[Step]:
        steps = (step for step in self.steps if name in step.statement.bound_names and not step.is_given)
        return [step for step in steps if not self.is_stub(step.statement)]

    def find_syntax_error(self, name: str) -> tuple[str, str] | None:
        """Return the source and the message of a definition of `name` that cannot be parsed."""
        pattern = rf"\s*(def +{name}\b|{name} *=)"
        return next((error for error in self.syntax_errors if re.match(pattern, error[0])), None)

    def get_question_cell(self, name: str) -> Cell:
        """Return the text cell that asks for `name`, as the student was given it."""
        question = self.edition.get_question(name) or self.lesson.edition.get_question(name)
        return question or create_cell("markdown", name, "")

    def find_cell_indexes(self, *cell_ids: str) -> list[int]:
        return [index for index, cell in enumerate(self.cells) if not cell.ids.isdisjoint(cell_ids)]

    def get_added_text(self, name: str) -> str:
        """Return the lines that the student added to the answer cell `name` and to its check cell."""
        cells = [self.cells[index] for index in self.find_cell_indexes(name, f"check_{name}")]
        lines = (line for cell in cells for line in cell.text.splitlines() if line.strip() not in self.edition.lines)
        return "\n".join(line.partition("# Replace None")[0] for line in lines).strip()
