"""Manual scores and comments, stored in the columns that nbgrader's formgrader uses."""

from collections.abc import Mapping

from beadbox.core.errors import NotFoundError
from beadbox.core.results import TaskResult
from beadbox.gradebook.adjustments import Adjustments, CellKey, ScoreContext
from beadbox.gradebook.tables import CELL_VALUES, SUBMITTED_NOTEBOOKS, TableGroup

CELL_ROLES = f"""SELECT base_cell.type, base_cell.id AS cell_id, submitted_notebook.id AS notebook_id
    FROM {SUBMITTED_NOTEBOOKS}
    JOIN base_cell ON base_cell.notebook_id = notebook.id
    WHERE (assignment.name, student_id, notebook.name, base_cell.name) = (?, ?, ?, ?)"""
UNSCORED_CELL = f"""SELECT 1 FROM grade
    WHERE manual_score IS NULL AND (cell_id, notebook_id) IN (SELECT cell_id, notebook_id FROM ({CELL_ROLES}))"""
CELL_CONDITION = "(lesson, student, notebook, cell) = (?, ?, ?, ?)"


class AdjustmentTables(TableGroup):
    def read_adjustments(self, lesson: str) -> Adjustments:
        scores = self._run_query(CELL_VALUES.format(table="grade", columns="manual_score, extra_credit"), lesson)
        comments = self._run_query(CELL_VALUES.format(table="comment", columns="manual_comment"), lesson)
        query = "SELECT student, notebook, cell, answer, score, outcome FROM {} WHERE lesson = ?"
        other_scores: dict[CellKey, dict[str, ScoreContext]] = {}
        for row in self._run_query(query.format("beadbox_other_score"), lesson):
            other_scores.setdefault(row[:3], {})[row[3]] = ScoreContext(*row[3:])
        return Adjustments(
            scores={row[:3]: row[3:] for row in scores},
            comments={row[:3]: row[3] for row in comments},
            contexts={row[:3]: ScoreContext(*row[3:]) for row in self._run_query(query.format("beadbox_seen"), lesson)},
            other_scores=other_scores,
        )

    def set_score(self, lesson: str, key: CellKey, context: ScoreContext) -> None:
        """Store the manual score in `context`, or remove it if that is None. Another answer keeps its own score."""
        row_keys = self._find_row_keys(lesson, *key)
        row_key = row_keys.get("GradeCell") or row_keys["TaskCell"]
        self.delete_orphaned_context(lesson, key)
        grade_id = self._upsert_row("grade", row_key, manual_score=context.score, needs_manual_grade=False)
        query = "UPDATE grade SET needs_manual_grade = coalesce(manual_score, auto_score) IS NULL WHERE id = ?"
        self._run_query(query, grade_id)
        self.record_contexts(lesson, {key: context})
        if context.score is None:
            self._run_query(f"DELETE FROM beadbox_seen WHERE {CELL_CONDITION}", lesson, *key)
            self._replace_row("beadbox_other_score", lesson, *key, *context)

    def delete_orphaned_context(self, lesson: str, key: CellKey) -> None:
        """Delete the context of `key` if its score was removed in the formgrader."""
        query = f"DELETE FROM beadbox_seen WHERE {CELL_CONDITION} AND EXISTS ({UNSCORED_CELL})"
        self._run_query(query, lesson, *key, lesson, *key)

    def set_comment(self, lesson: str, student: str, task: TaskResult, comment: str) -> None:
        row_keys = self._find_row_keys(lesson, student, task.notebook, task.name)
        # nbgrader creates no comment row for a test cell, but its table can hold one.
        row_key = row_keys.get("SolutionCell") or row_keys.get("TaskCell") or row_keys["GradeCell"]
        self._upsert_row("comment", row_key, manual_comment=comment.strip() or None)

    def record_contexts(self, lesson: str, contexts: Mapping[CellKey, ScoreContext]) -> None:
        for key, context in contexts.items():
            query = f"REPLACE INTO beadbox_other_score SELECT * FROM beadbox_seen WHERE {CELL_CONDITION}"
            self._run_query(f"{query} AND score IS NOT NULL", lesson, *key)
            query = f"DELETE FROM beadbox_other_score WHERE {CELL_CONDITION} AND answer IN ('', ?)"
            self._run_query(query, lesson, *key, context.answer_digest)
            self._replace_row("beadbox_seen", lesson, *key, *context)

    def _find_row_keys(self, lesson: str, student: str, notebook: str, cell: str) -> dict[str, dict[str, str]]:
        """Return the key in `grade` and `comment` for each role of `cell`."""
        if not (rows := self._run_query(CELL_ROLES, lesson, student, notebook, cell)):
            raise NotFoundError(f"The gradebook has no task {cell} for {student}. Run `beadbox grade {lesson}` first.")
        return {role: {"cell_id": cell_id, "notebook_id": notebook_id} for role, cell_id, notebook_id in rows}
