"""Each lesson's deadlines and cells in nbgrader's tables."""

import json
from collections.abc import Mapping
from datetime import datetime, timedelta

from beadbox.core.datetimes import parse_timestamp
from beadbox.gradebook.tables import TableGroup
from beadbox.notebook.cells import Cell, Notebook, compute_checksum, get_nbgrader_metadata, get_source, is_locked

# SQLAlchemy stores a duration in SQLite as the date that long after this one.
EPOCH = datetime(1970, 1, 1)
EXTENSIONS = """SELECT student_id, extension FROM submitted_assignment
    JOIN assignment ON assignment.id = assignment_id WHERE assignment.name = ? AND extension IS NOT NULL"""
TASK_POINTS = """SELECT notebook.name, base_cell.name, max_score FROM base_cell
    JOIN (SELECT id, max_score FROM grade_cells UNION ALL SELECT id, max_score FROM task_cells) USING (id)
    JOIN notebook ON notebook.id = notebook_id JOIN assignment ON assignment.id = assignment_id
    WHERE assignment.name = ?"""
CELL_ROLES = ("grade", "solution", "task")
ADJUSTMENT_COLUMNS = frozendict(grade="manual_score, extra_credit", comment="manual_comment")
ARCHIVE_ADJUSTMENTS = """INSERT INTO beadbox_set_aside (notebook, cell, type, handed, {columns})
    SELECT base_cell.notebook_id, name, type, entry.notebook_id, {columns} FROM {table} AS entry
    JOIN base_cell ON base_cell.id = entry.cell_id WHERE base_cell.id = ? AND coalesce({columns}, NULL) IS NOT NULL"""
RESTORABLE_ADJUSTMENTS = """SELECT aside.rowid, base_cell.id, handed, manual_score, extra_credit, manual_comment
    FROM beadbox_set_aside AS aside JOIN base_cell ON (notebook_id, name, base_cell.type) = (notebook, cell, aside.type)
    WHERE notebook = ?"""


class LessonTables(TableGroup):
    def read_task_points(self, lesson: str) -> dict[tuple[str, str], float]:
        """Return the points by notebook and cell, as `lesson` was last built or graded."""
        return {(notebook, cell): points for notebook, cell, points in self._run_query(TASK_POINTS, lesson)}

    def read_due_date(self, lesson: str) -> datetime | None:
        due_dates = self._read_column("SELECT duedate FROM assignment WHERE name = ? AND duedate > ''", lesson)
        return parse_timestamp(due_dates[0]) if due_dates else None

    def read_extensions(self, lesson: str) -> dict[str, timedelta]:
        return {student: datetime.fromisoformat(end) - EPOCH for student, end in self._run_query(EXTENSIONS, lesson)}

    def list_notebooks(self, lesson: str) -> list[str]:
        query = "SELECT notebook.name FROM notebook JOIN assignment ON assignment.id = assignment_id"
        return self._read_column(f"{query} WHERE assignment.name = ?", lesson)

    def register_notebooks(
        self, lesson: str, notebooks: Mapping[str, Notebook], *, delete_obsolete: bool = True, course_id: str = ""
    ) -> None:
        """Store the cells of `notebooks`, which have no solutions, as nbgrader's `generate_assignment` would.

        A cell that remains keeps its rows, and so its scores and comments. `delete_obsolete` deletes the other cells.
        """
        course_ids = self._read_column("SELECT course_id FROM assignment WHERE name = ?", lesson)
        course_ids += [course_id] if course_id else [*self._read_column("SELECT id FROM course"), "default_course"]
        self._upsert_row("course", {"id": course_ids[0]})
        assignment_id = self._upsert_row("assignment", {"name": lesson}, course_id=course_ids[0])
        for name, notebook in notebooks.items():
            kernel = json.dumps(notebook["metadata"].get("kernelspec", {}))
            notebook_id = self._upsert_row(
                "notebook", {"name": name, "assignment_id": assignment_id}, kernelspec=kernel
            )
            cells = [cell for cell in notebook["cells"] if get_nbgrader_metadata(cell).get("grade_id")]
            row_ids = {*self._register_cell(notebook_id, cell) for cell in cells}
            self._restore_adjustments(notebook_id)
            if delete_obsolete:
                self._delete_obsolete_cells(notebook_id, row_ids)

    def _register_cell(self, notebook_id: str, cell: Cell) -> list[str]:
        """Store `cell`, and return the ids of its rows."""
        metadata, cell_type = get_nbgrader_metadata(cell), cell["cell_type"]
        key = {"name": metadata["grade_id"], "notebook_id": notebook_id}
        source = {"cell_type": cell_type, "source": get_source(cell), "checksum": compute_checksum(cell)}
        row_ids = [self._upsert_row("source_cell", key, locked=is_locked(cell), **source)]
        for role in filter(metadata.get, CELL_ROLES):
            row_ids.append(self._upsert_row("base_cell", key | {"type": f"{role.title()}Cell"}))
            values = {} if role == "solution" else {"max_score": float(metadata["points"]), "cell_type": cell_type}
            self._upsert_row(f"{role}_cells", {"id": row_ids[-1]}, **values)
        return row_ids

    def _delete_obsolete_cells(self, notebook_id: str, current_ids: set[str]) -> None:
        query = "SELECT id FROM base_cell WHERE notebook_id = ? UNION SELECT id FROM source_cell WHERE notebook_id = ?"
        obsolete_rows = [row for row in self._run_query(query, notebook_id, notebook_id) if row[0] not in current_ids]
        for table, columns in ADJUSTMENT_COLUMNS.items():
            self._connection.executemany(ARCHIVE_ADJUSTMENTS.format(table=table, columns=columns), obsolete_rows)
            self._connection.executemany(f"DELETE FROM {table} WHERE cell_id = ?", obsolete_rows)
        for table in (*(f"{role}_cells" for role in CELL_ROLES), "base_cell", "source_cell"):
            self._connection.executemany(f"DELETE FROM {table} WHERE id = ?", obsolete_rows)

    def _restore_adjustments(self, notebook_id: str) -> None:
        """Give cells that were deleted and exist again their archived scores and comments."""
        rows = self._run_query(RESTORABLE_ADJUSTMENTS, notebook_id)
        for row_id, cell_id, submitted_notebook_id, score, extra_credit, comment in rows:
            key = {"cell_id": cell_id, "notebook_id": submitted_notebook_id}
            if comment is None:
                self._upsert_row("grade", key, manual_score=score, extra_credit=extra_credit, needs_manual_grade=False)
            else:
                self._upsert_row("comment", key, manual_comment=comment)
            self._run_query("DELETE FROM beadbox_set_aside WHERE rowid = ?", row_id)
