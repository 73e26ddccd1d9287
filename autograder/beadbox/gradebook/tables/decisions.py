"""The teacher's decisions about classes, students, tasks and bonuses."""

import secrets
from collections.abc import Iterable
from dataclasses import astuple, replace
from typing import Any

from beadbox.gradebook.decisions import ALL_CLASSES, NO_DECISIONS, Bonus, ClassDecisions, StudentDecisions, TaskRule
from beadbox.gradebook.tables import TableGroup


class DecisionTables(TableGroup):
    def read_class_decisions(self, lesson: str) -> dict[str, ClassDecisions]:
        rows = self._run_query("SELECT * FROM beadbox_class_decision WHERE lesson = ?", lesson)
        return {class_id: ClassDecisions(*values) for _, class_id, *values in rows}

    def update_class(self, lesson: str, class_id: str, **changes: Any) -> None:
        """Store `changes`. A change for `ALL_CLASSES` replaces each class's own value, except its release time."""
        if class_id == ALL_CLASSES:
            for column in changes.keys() - {"released"}:
                self._run_query(f"UPDATE beadbox_class_decision SET {column} = NULL WHERE lesson = ?", lesson)
        decisions = replace(self.read_class_decisions(lesson).get(class_id, ClassDecisions()), **changes)
        self._replace_row("beadbox_class_decision", lesson, class_id, *astuple(decisions))

    def read_student_decisions(self, lesson: str) -> dict[str, StudentDecisions]:
        rows = self._run_query("SELECT * FROM beadbox_student_decision WHERE lesson = ?", lesson)
        return {student: StudentDecisions(*values) for _, student, *values in rows}

    def update_student(self, lesson: str, student: str, **changes: Any) -> None:
        rows = self._run_query(
            "SELECT * FROM beadbox_student_decision WHERE (lesson, student) = (?, ?)", lesson, student
        )
        decisions = replace(StudentDecisions(*rows[0][2:]) if rows else NO_DECISIONS, **changes)
        self._replace_row("beadbox_student_decision", lesson, student, *astuple(decisions))

    def set_group(self, lesson: str, students: Iterable[str]) -> None:
        """Make `students` a group of their own. Any others in their earlier groups stay together."""
        group_id = secrets.token_hex(8)
        for student in students:
            self.update_student(lesson, student, group_id=group_id)

    def list_lessons(self) -> list[str]:
        """Return the lessons in which a student has a total or an excuse, or once had a score."""
        query = "SELECT lesson FROM beadbox_student_decision WHERE coalesce(total, excuse) IS NOT NULL"
        return self._read_column(f"{query} UNION SELECT DISTINCT lesson FROM beadbox_history")

    def read_task_rules(self, lesson: str) -> list[TaskRule]:
        rows = self._run_query("SELECT * FROM beadbox_task_rule WHERE lesson = ?", lesson)
        return [TaskRule(*values) for _, *values in rows]

    def delete_task_rule(self, lesson: str, rule: TaskRule) -> bool:
        """Delete `rule`, whatever its points; for `ALL_CLASSES`, also each class's own. Return whether one existed."""
        query = "DELETE FROM beadbox_task_rule WHERE ? IN (class_id, '') AND (notebook, cell, mistake, lesson) = "
        return bool(self._run_query(f"{query} (?, ?, ?, ?) RETURNING 1", *rule[:4], lesson))

    def set_task_rule(self, lesson: str, rule: TaskRule) -> None:
        self.delete_task_rule(lesson, rule)
        self._replace_row("beadbox_task_rule", lesson, *rule)

    def read_reviewed_claims(self, lesson: str) -> set[tuple[str, str]]:
        """Return each pair of a submitter and a name in their notebook that the teacher has decided on."""
        return set(self._run_query("SELECT student, name FROM beadbox_reviewed_claim WHERE lesson = ?", lesson))

    def record_reviewed_claim(self, lesson: str, student: str, name: str) -> None:
        self._replace_row("beadbox_reviewed_claim", lesson, student, name)

    def read_bonuses(self) -> list[Bonus]:
        return [Bonus(*row) for row in self._run_query("SELECT * FROM beadbox_bonus ORDER BY rowid")]

    def set_bonus(self, bonus: Bonus) -> None:
        """Store `bonus` in place of one with the same reason. Zero points remove it."""
        self._replace_row("beadbox_bonus", *bonus)
        self._run_query("DELETE FROM beadbox_bonus WHERE points = 0")
