"""A submitted notebook whose cells are paired with those of its master."""

from dataclasses import dataclass, field

from beadbox.grading.nbgrader.masters import MasterCell, MasterNotebook
from beadbox.notebook.attachments import Attachments, select_referenced_attachments
from beadbox.notebook.statements import find_bound_names
from beadkit.diagnostics import Diagnostic


def normalize_whitespace(text: str) -> str:
    return " ".join(text.split())


@dataclass(eq=False)
class AlignedCell:
    text: str
    is_code: bool
    master: MasterCell | None = None  # None for a cell that the student added
    is_missing: bool = False  # it was not found in the submission
    ids: frozenset[str] = frozenset()  # as submitted
    attachments: Attachments = field(default_factory=dict)  # as submitted

    @property
    def is_answer(self) -> bool:
        return bool(self.master and self.master.is_answer)

    @property
    def is_test(self) -> bool:
        return bool(self.master and self.master.is_test)

    @property
    def is_graded(self) -> bool:
        return bool(self.master and self.master.is_graded)

    @property
    def is_locked(self) -> bool:
        """Whether the teacher's version replaces the student's."""
        return bool(self.master and self.master.name and not self.master.is_answer)

    @property
    def student_attachments(self) -> Attachments:
        """Without the teacher's, which `generate_assignment` leaves even in a cleared answer cell."""
        if self.is_locked or not self.attachments:
            return {}
        inherited = self.master.attachments if self.master else {}
        given = select_referenced_attachments(inherited, self.master.released_source) if self.master else {}
        added = select_referenced_attachments(self.attachments, self.text).keys() - given.keys()
        return {name: data for name, data in self.attachments.items() if data != inherited.get(name) or name in added}

    @property
    def is_edited(self) -> bool:
        """Whether the student wrote or attached something here."""
        unchanged = ("", normalize_whitespace(self.master.released_source) if self.master else "")
        return not self.is_locked and (
            normalize_whitespace(self.text) not in unchanged or bool(self.student_attachments)
        )


@dataclass
class AlignedNotebook:
    name: str
    master: MasterNotebook
    cells: list[AlignedCell]
    notes: list[Diagnostic] = field(default_factory=list)

    @property
    def answer_count(self) -> int:
        return sum(cell.is_answer and cell.is_edited for cell in self.cells)

    @property
    def content(self) -> tuple[tuple[str, str], ...]:
        """All that the student wrote or attached."""
        return tuple((cell.text.strip(), repr(cell.student_attachments)) for cell in self.cells if cell.is_edited)

    @property
    def defines_answer(self) -> bool:
        answers = [(cell.text, cell.master) for cell in self.cells if cell.master and cell.is_answer and cell.is_edited]
        return any(find_bound_names(text) & find_bound_names(master.solved_source) for text, master in answers)

    def find_cell(self, master: MasterCell) -> AlignedCell | None:
        return next((cell for cell in self.cells if cell.master is master), None)

    def find_gap(self, master: MasterCell) -> slice:
        """Return the range of the student's added cells at the position where `master` belongs."""
        indexes = {cell.master: index for index, cell in enumerate(self.cells)}
        earlier = reversed(self.master.cells[: self.master.cells.index(master)])
        start = next((indexes[other] + 1 for other in earlier if other in indexes), 0)
        return slice(
            start, next((i for i, cell in enumerate(self.cells[start:], start) if cell.master), len(self.cells))
        )
