"""Making a program that passes as similar to the student's as it can be."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from beadbox.execution.worker.repair.patch_size import measure_patch
from beadbox.execution.worker.repair.tree_diff import TreeDiff
from beadkit.diagnosis.expression_edits import ExpressionEditor
from beadkit.diagnosis.source import Edit, Source, get_body
from beadkit.diagnosis.statement_edits import StatementEditor

MAX_COMBINED_EDITS = 10
MAX_ROUNDS = 8


@dataclass
class PatchMinimizer:
    student: Source
    is_passing: Callable[[str], bool]

    def measure_size(self, text: str) -> int:
        return measure_patch(self.student.text, text)

    def approach_reference(self, reference: Source) -> Iterator[str]:
        """Turn each block of the student's into `reference`, and yield those results without their needless edits."""
        student = self.student
        for _, block in student.iterate_blocks(student.functions[0]):
            if not student.find_loop(block[0]):
                edits = list(TreeDiff(student, reference).compare_blocks(block, get_body(reference.functions[0])))
                if self.is_passing(student.apply_edits(*edits)):
                    yield student.apply_edits(*self._drop_needless_edits(edits))

    def _drop_needless_edits(self, edits: list[Edit]) -> list[Edit]:
        for count in (1, 2, 1):
            for dropped in itertools.combinations(sorted(edits, reverse=True)[:MAX_COMBINED_EDITS], count):
                remaining = [edit for edit in edits if edit not in dropped]
                if len(remaining) == len(edits) - count and self.is_passing(self.student.apply_edits(*remaining)):
                    edits = remaining
        return edits

    def reduce_patch(self, text: str) -> str:
        """Apply the edits that bring `text` closer to the student's code and keep it passing."""
        for _ in range(MAX_ROUNDS):
            source, size = Source(text), self.measure_size(text)
            edits = [*TreeDiff(source, self.student).compare_functions(), *self._list_deletions(source)]
            candidates = sorted(set(map(source.apply_edits, edits)), key=lambda text: (self.measure_size(text), text))
            smaller = (text for text in candidates if self.measure_size(text) < size and self.is_passing(text))
            if not (reduced := next(smaller, None)):
                break
            text = reduced
        return text

    def _list_deletions(self, source: Source) -> list[Edit]:
        all_lines = range(len(source.lines) + 1)
        editors = [StatementEditor(ExpressionEditor(source, function, {}), all_lines) for function in source.functions]
        edits = (edit for editor in editors for edit in editor.generate_edits())
        return [edit for edit in edits if edit.kind == "extra-statement" and not edit.text]
