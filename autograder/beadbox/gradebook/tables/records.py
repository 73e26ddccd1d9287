"""All the rows of a student or a lesson, across tables: for merging and erasing.

The tables are found by their columns, so this also works on a backup of any format.
"""

from collections.abc import Callable, Collection, Iterator
from typing import Any, Self

import msgspec

from beadbox.gradebook.students import MEMBER_KEY
from beadbox.gradebook.tables import SUBMITTED_NOTEBOOKS, TableGroup

SUBMISSION_CONDITION = "student_id = ? AND ? IN (assignment.name, '')"
SUBMITTED_NOTEBOOK_IDS = f"SELECT submitted_notebook.id FROM {SUBMITTED_NOTEBOOKS} WHERE {SUBMISSION_CONDITION}"
SUBMISSIONS = f"""SELECT submission.id, timestamp, extension FROM submitted_assignment AS submission
    JOIN assignment ON assignment.id = assignment_id WHERE {SUBMISSION_CONDITION}"""
NOTEBOOK_ID = """SELECT notebook.id FROM notebook JOIN assignment ON assignment.id = assignment_id
    WHERE assignment.name = ? AND ? IN (notebook.name, '')"""
COMMENT_STUDENT = f"(SELECT student_id FROM {SUBMITTED_NOTEBOOKS} WHERE submitted_notebook.id = comment.notebook_id)"
CELL_COLUMNS = frozendict(
    grade=("auto_score", "manual_score", "extra_credit"), comment=("auto_comment", "manual_comment")
)
# The columns that can hold what a student or the teacher typed, or a digest of that.
TEXT_COLUMNS = frozenset(
    [
        "result",
        "state",
        "auto_comment",
        "manual_comment",
        "origin",
        "address",
        "file",
        "reason",
        "excuse",
        "total_comment",
        "digest",
        "work",
        "answer",
        "attempt_choice",
        "total_attempts",
        "beadbox_reviewed_claim.name",
    ]  # noqa: SIM905
)


class RecordTables(TableGroup):
    def _read_columns(self) -> dict[str, list[str]]:
        tables = self._read_column("SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB '[a-z]*'")
        return {table: self._read_column("SELECT name FROM pragma_table_info(?)", table) for table in tables}

    def list_student_tables(self) -> list[str]:
        return [table for table, columns in self._read_columns().items() if "student" in columns]

    def _read_rows(self, table: str, condition: str, *parameters: object) -> list[dict[str, Any]]:
        cursor = self._connection.execute(f"SELECT * FROM {table} WHERE {condition} ORDER BY rowid", parameters)
        return [dict(zip((column for column, *_ in cursor.description), row, strict=True)) for row in cursor]

    def _insert_row(self, table: str, row: dict[str, Any]) -> None:
        """Insert `row`, unless the table has one with its key."""
        query = f"INSERT OR IGNORE INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        self._run_query(query, *row.values())

    def copy_student_rows(
        self, source: Self, tables: Collection[str], student: str, target: str, lesson: str = ""
    ) -> None:
        """Give `target` the rows that `student` has in `tables` of `source`, or only those of `lesson`."""
        condition, parameters = (
            ("student = ? AND lesson = ?", [student, lesson]) if lesson else ("student = ?", [student])
        )
        for table in tables:
            for row in source._read_rows(table, condition, *parameters):
                row.pop("id", None)
                if "result" in row:
                    row["result"] = msgspec.json.encode(msgspec.json.decode(row["result"]) | {"id": target})
                self._insert_row(table, row | {"student": target})

    def copy_nbgrader_rows(self, source: Self, lesson: str, student: str, target: str, overwrite: bool = True) -> None:
        """Give `target` the scores and comments of `student` in `source`, whose cells are matched by name."""
        for submission_id, timestamp, extension in source._run_query(SUBMISSIONS, student, lesson):
            (assignment_id,) = self._read_column("SELECT id FROM assignment WHERE name = ?", lesson)
            new_id = self._upsert_row("submitted_assignment", {"assignment_id": assignment_id, "student_id": target})
            self._fill_row("submitted_assignment", new_id, {"timestamp": timestamp, "extension": extension}, overwrite)
            for row in source._read_rows("submitted_notebook", "assignment_id = ?", submission_id):
                (name,) = source._read_column("SELECT name FROM notebook WHERE id = ?", row["notebook_id"])
                for notebook_id in self._read_column(NOTEBOOK_ID, lesson, name):
                    key = {"notebook_id": notebook_id, "assignment_id": new_id}
                    submitted_id = self._upsert_row("submitted_notebook", key)
                    values = {column: row[column] for column in ("flagged", "late_submission_penalty")}
                    self._fill_row("submitted_notebook", submitted_id, values, overwrite)
                    self._copy_cell_rows(source, row["id"], notebook_id, submitted_id, overwrite)

    def _copy_cell_rows(
        self, source: Self, source_id: str, notebook_id: str, submitted_id: str, overwrite: bool
    ) -> None:
        rows = self._read_rows("base_cell", "notebook_id = ?", notebook_id)
        cell_ids, archive_key = (
            {(row["name"], row["type"]): row["id"] for row in rows},
            {"notebook": notebook_id, "handed": submitted_id},
        )
        for row in source._read_rows("beadbox_set_aside", "handed = ?", source_id):
            self._insert_row("beadbox_set_aside", row | archive_key)
        for table, columns in CELL_COLUMNS.items():
            query = f"SELECT name, type, {', '.join(columns)} FROM {table} JOIN base_cell ON base_cell.id = cell_id"
            for name, role, *row_values in source._run_query(f"{query} WHERE {table}.notebook_id = ?", source_id):
                values = dict(zip(columns, row_values, strict=True))
                if cell_id := cell_ids.get((name, role)):
                    defaults = {"needs_manual_grade": False} if table == "grade" else {}
                    row_id = self._upsert_row(table, {"cell_id": cell_id, "notebook_id": submitted_id}, **defaults)
                    self._fill_row(table, row_id, values, overwrite)
                elif manual_values := {key: values[key] for key in columns[1:] if values[key] is not None}:
                    self._insert_row("beadbox_set_aside", archive_key | {"cell": name, "type": role} | manual_values)
        query = "UPDATE grade SET needs_manual_grade = coalesce(manual_score, auto_score) IS NULL WHERE notebook_id = ?"
        self._run_query(query, submitted_id)

    def _fill_row(self, table: str, row_id: str, values: dict[str, Any], overwrite: bool) -> None:
        """Set those of `values` that are not None: in empty columns, and in the others if `overwrite`."""
        expression = "{0} = coalesce(?, {0})" if overwrite else "{0} = coalesce({0}, ?)"
        self._run_query(
            f"UPDATE {table} SET {', '.join(map(expression.format, values))} WHERE id = ?", *values.values(), row_id
        )

    def archive_scores(self, lesson: str, student: str) -> None:
        """Clear nbgrader's scores of `student` for another attempt's. Each manual score stays with its answer."""
        query = "REPLACE INTO beadbox_other_score SELECT * FROM beadbox_seen WHERE lesson = ? AND student = ?"
        self._run_query(f"{query} AND score IS NOT NULL", lesson, student)
        self._run_query("DELETE FROM beadbox_seen WHERE lesson = ? AND student = ?", lesson, student)
        self._run_query("UPDATE beadbox_result SET mirrored = NULL WHERE lesson = ? AND student = ?", lesson, student)
        query = (
            f"UPDATE grade SET auto_score = NULL, manual_score = NULL WHERE notebook_id IN ({SUBMITTED_NOTEBOOK_IDS})"
        )
        self._run_query(query, student, lesson)

    def copy_assignments(self, source: Self) -> None:
        """Copy nbgrader's rows of each lesson that only `source` has, without their due dates."""
        known_names = self._read_column("SELECT name FROM assignment")
        for assignment in source._read_rows("assignment", "true"):
            if assignment["name"] in known_names:
                continue
            self._insert_row("course", {"id": assignment["course_id"]})
            self._insert_row("assignment", assignment | {"duedate": None})
            cell_condition = f"notebook_id IN ({NOTEBOOK_ID})"
            conditions = {
                "notebook": f"id IN ({NOTEBOOK_ID})",
                "source_cell": cell_condition,
                "base_cell": cell_condition,
            }
            for table in ("grade_cells", "solution_cells", "task_cells"):
                conditions[table] = f"id IN (SELECT id FROM base_cell WHERE {cell_condition})"
            for table, condition in conditions.items():
                for row in source._read_rows(table, condition, assignment["name"], ""):
                    self._insert_row(table, row)

    def copy_unplaced_files(self, source: Self) -> None:
        for row in source._read_rows("beadbox_unplaced", "true"):
            self._insert_row("beadbox_unplaced", row)

    def copy_student_columns(self, source: Self, student: str, target: str) -> None:
        """Fill in the empty columns of `target` in nbgrader's table of students."""
        (row,) = source._read_rows("student", "id = ?", student)
        self._fill_row("student", self._upsert_row("student", {"id": target}), row | {"id": target}, overwrite=False)

    def delete_student(self, student: str) -> None:
        tables = self._read_columns()
        for table, column in {"grade": "notebook_id", "comment": "notebook_id", "beadbox_set_aside": "handed"}.items():
            if table in tables:
                self._run_query(f"DELETE FROM {table} WHERE {column} IN ({SUBMITTED_NOTEBOOK_IDS})", student, "")
        self._run_query(f"DELETE FROM submitted_notebook WHERE id IN ({SUBMITTED_NOTEBOOK_IDS})", student, "")
        self._run_query("DELETE FROM submitted_assignment WHERE student_id = ?", student)
        self._run_query("DELETE FROM student WHERE id = ?", student)
        for table in self.list_student_tables():
            self._run_query(f"DELETE FROM {table} WHERE student = ?", student)
        if "beadbox_key" in tables:
            self._run_query("DELETE FROM beadbox_key WHERE kind GLOB ? AND value = ?", MEMBER_KEY.format("*"), student)

    def read_stored_name(self, student: str) -> str:
        query = "SELECT trim(coalesce(first_name, '') || ' ' || coalesce(last_name, '')) FROM student WHERE id = ?"
        return next(iter(self._read_column(query, student)), "")

    def replace_texts(self, replace_text: Callable[[str | None, str], str]) -> None:
        """Rewrite each value in `TEXT_COLUMNS`. `replace_text` also gets the row's student, if it has one."""
        for table, column, owner in self._list_text_columns():
            query = f"SELECT rowid, {owner}, {column} FROM {table} WHERE {column} IS NOT NULL"
            for row_id, student, value in self._run_query(query):
                text = value.decode() if isinstance(value, bytes) else str(value)
                if (new_text := replace_text(student, text)) != text:
                    new_value = new_text.encode() if isinstance(value, bytes) else new_text
                    self._run_query(f"UPDATE OR REPLACE {table} SET {column} = ? WHERE rowid = ?", new_value, row_id)

    def _list_text_columns(self) -> Iterator[tuple[str, str, str]]:
        """Yield each table and column, with the expression for a row's student."""
        for table, columns in self._read_columns().items():
            owner = "student" if "student" in columns else COMMENT_STUDENT if table == "comment" else "NULL"
            yield from (
                (table, name, owner) for name in columns if not TEXT_COLUMNS.isdisjoint({name, f"{table}.{name}"})
            )

    def compact_database(self) -> None:
        """Commit, and rebuild the file without its free pages and the unused parts of the others."""
        self._connection.commit()
        self._run_query("PRAGMA secure_delete = ON")
        self._run_query("VACUUM")
