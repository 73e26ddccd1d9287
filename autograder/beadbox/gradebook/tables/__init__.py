"""The SQL of `Gradebook`, with one class for each group of tables. The schema is in `migrations/`."""

import os
import sqlite3
from typing import Any

# The tables that link a lesson (`assignment`) to each student's notebooks.
SUBMITTED_NOTEBOOKS = """submitted_notebook
    JOIN submitted_assignment AS submission ON submission.id = submitted_notebook.assignment_id
    JOIN assignment ON assignment.id = submission.assignment_id
    JOIN notebook ON notebook.id = submitted_notebook.notebook_id"""
CELL_VALUES = """SELECT student_id, notebook.name, base_cell.name, {columns} FROM {table} AS entry
    JOIN base_cell ON base_cell.id = entry.cell_id
    JOIN notebook ON notebook.id = base_cell.notebook_id
    JOIN submitted_notebook ON submitted_notebook.id = entry.notebook_id
    JOIN submitted_assignment AS submission ON submission.id = submitted_notebook.assignment_id
    JOIN assignment ON assignment.id = notebook.assignment_id
    WHERE assignment.name = ? AND coalesce({columns}, NULL) IS NOT NULL"""


class TableGroup:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def _run_query(self, query: str, *parameters: object) -> list[Any]:
        return self._connection.execute(query, parameters).fetchall()

    def _read_column(self, query: str, *parameters: object) -> list[Any]:
        return [value for (value,) in self._run_query(query, *parameters)]

    def _replace_row(self, table: str, *values: object) -> None:
        self._run_query(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(values))})", *values)

    def _upsert_row(self, table: str, key: dict[str, Any], **values: Any) -> str:
        """Set `values` in the row with `key`, inserting it if necessary, and return its id."""
        row = {"id": os.urandom(16).hex()} | key | values
        updates = ", ".join(f"{column} = excluded.{column}" for column in values or key)
        query = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        query += f" ON CONFLICT ({', '.join(key)}) DO UPDATE SET {updates} RETURNING id"
        return self._run_query(query, *row.values())[0][0]
