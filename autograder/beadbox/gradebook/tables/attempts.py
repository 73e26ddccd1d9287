"""What `collect` records: attempts, each student's feedback address, and files with no known student."""

from collections import defaultdict
from dataclasses import astuple, fields

from beadbox.gradebook.attempts import Attempt
from beadbox.gradebook.tables import TableGroup

COLUMNS = ", ".join(field.name for field in fields(Attempt))


class AttemptTables(TableGroup):
    def read_attempts(self, lesson: str) -> defaultdict[str, list[Attempt]]:
        """Return each student's attempts, oldest first."""
        attempts = defaultdict(list)
        query = f"SELECT student, {COLUMNS} FROM beadbox_attempt WHERE lesson = ? ORDER BY id"
        for student, *values in self._run_query(query, lesson):
            attempts[student].append(Attempt(*values))
        return attempts

    def record_attempt(self, lesson: str, student: str, attempt: Attempt) -> None:
        row = [lesson, student, *astuple(attempt)]
        placeholders = ", ".join("?" * len(row))
        self._run_query(f"INSERT INTO beadbox_attempt (lesson, student, {COLUMNS}) VALUES ({placeholders})", *row)

    def list_students(self, lesson: str = "") -> list[str]:
        """Return the students who have an attempt in `lesson`, or else in any lesson."""
        condition, parameters = ("WHERE lesson = ?", [lesson]) if lesson else ("", [])
        return self._read_column(f"SELECT DISTINCT student FROM beadbox_attempt {condition}", *parameters)

    def read_local_times(self) -> list[tuple[str, str, str, str]]:
        """Return the lesson, student, `platform_stamp` and `local_time` of each attempt that has a local time."""
        query = "SELECT DISTINCT lesson, student, platform_stamp, local_time FROM beadbox_attempt WHERE local_time > ''"
        return self._run_query(query)

    def replace_timestamp(self, lesson: str, student: str, old_timestamp: str, new_timestamp: str) -> None:
        for column in ("stamp", "platform_stamp"):
            query = f"UPDATE beadbox_attempt SET {column} = ? WHERE lesson = ? AND student = ? AND {column} = ?"
            self._run_query(query, new_timestamp, lesson, student, old_timestamp)

    def read_addresses(self, lesson: str) -> dict[str, dict[str, str]]:
        """Return the feedback addresses by platform and student."""
        addresses: dict[str, dict[str, str]] = {}
        query = "SELECT platform, student, address FROM beadbox_hand_in WHERE lesson = ? AND address > ''"
        for platform, student, address in self._run_query(query, lesson):
            addresses.setdefault(platform, {})[student] = address
        return addresses

    def record_address(self, lesson: str, student: str, platform: str, address: str) -> None:
        """Store where the feedback of `student` goes. An empty `address` does not replace a known one."""
        query = "SELECT 1 FROM beadbox_hand_in WHERE lesson = ? AND student = ? AND address > ''"
        if address or not self._run_query(query, lesson, student):
            self._replace_row("beadbox_hand_in", lesson, student, platform, address)

    def read_unplaced_files(self, lesson: str) -> list[tuple[str, str, str]]:
        """Return each file's path in `unplaced/<lesson>/`, its origin, and the reason why it has no student."""
        query = "SELECT file, origin, reason FROM beadbox_unplaced WHERE lesson = ? ORDER BY file"
        return self._run_query(query, lesson)

    def record_unplaced_file(self, lesson: str, path: str, origin: str, digest: str, reason: str) -> None:
        self._replace_row("beadbox_unplaced", lesson, path, origin, digest, reason)

    def resolve_unplaced_files(self, lesson: str, digest: str, origin: str) -> list[str]:
        """Record that the files with `digest` whose origin is part of `origin` have a student. Return their paths."""
        query = "UPDATE beadbox_unplaced SET reason = '' WHERE lesson = ? AND digest = ? AND instr(?, origin)"
        return self._read_column(f"{query} RETURNING file", lesson, digest, origin)

    def is_file_resolved(self, lesson: str, digest: str, origin: str) -> bool:
        query = "SELECT 1 FROM beadbox_unplaced WHERE lesson = ? AND digest = ? AND origin = ? AND reason = ''"
        return bool(self._run_query(query, lesson, digest, origin))
