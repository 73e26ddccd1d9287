"""The history of scores. `gradebook/history.py` encodes and compares the states."""

from beadbox.gradebook.attempts import get_current_timestamp
from beadbox.gradebook.tables import TableGroup


class HistoryTables(TableGroup):
    def is_empty(self) -> bool:
        return not self._run_query("SELECT 1 FROM beadbox_history LIMIT 1")

    def read_last_states(self, lesson: str) -> dict[str, bytes]:
        query = (
            "SELECT student, state, max(id) FROM beadbox_history WHERE (lesson, former_id) = (?, '') GROUP BY student"
        )
        return {student: state for student, state, _ in self._run_query(query, lesson)}

    def read_entries(self) -> list[tuple[str, str, str, str, bytes]]:
        """Return the lesson, student, former id, time and state of each entry, oldest first."""
        return self._run_query(
            "SELECT lesson, student, former_id, recorded, state FROM beadbox_history ORDER BY recorded, id"
        )

    def record_state(self, lesson: str, student: str, state: bytes) -> None:
        self._replace_row("beadbox_history", None, lesson, student, get_current_timestamp(), "", state)

    def separate_entries(self, student: str) -> None:
        """Keep the entries of `student` a sequence of their own when they go to another student."""
        self._run_query("UPDATE beadbox_history SET former_id = student WHERE student = ? AND former_id = ''", student)
