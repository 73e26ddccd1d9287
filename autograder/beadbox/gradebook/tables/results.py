"""The grader's results, in `beadbox_result` and in nbgrader's tables."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

import msgspec

from beadbox.core.datetimes import format_timestamp
from beadbox.core.results import Result
from beadbox.gradebook.adjustments import CellKey
from beadbox.gradebook.tables import CELL_VALUES, SUBMITTED_NOTEBOOKS, TableGroup

CELLS = """SELECT notebook.id, notebook.name, base_cell.id, base_cell.name, base_cell.type FROM base_cell
    JOIN notebook ON notebook.id = base_cell.notebook_id WHERE notebook.assignment_id = ?"""
NOTEBOOKS = f"""SELECT submission.id, student_id, submitted_notebook.id, notebook.name, timestamp,
    late_submission_penalty FROM {SUBMITTED_NOTEBOOKS} WHERE assignment.name = ?"""
CLEAR_SCORES = f"""UPDATE grade SET auto_score = NULL, needs_manual_grade = 1 WHERE notebook_id IN (
    SELECT submitted_notebook.id FROM {SUBMITTED_NOTEBOOKS} WHERE assignment.name = ? AND student_id = ?)"""
CREDITS_DECODER = msgspec.json.Decoder(list[tuple[str, str, float]])


class ResultKey(NamedTuple):
    """The digests of everything that a result depends on."""

    submission_digest: str
    lesson_key: str
    grader_key: str  # of all other inputs of grading; empty after an internal error


class StoredResult(NamedTuple):
    """An attempt's result as the grader returned it. Only `attempt_scoring.py` decides whether it is current."""

    key: ResultKey
    encoded: bytes

    def decode_result(self) -> Result:
        return msgspec.json.decode(self.encoded, type=Result)


class MirroredAttempt(NamedTuple):
    """The attempt whose scores nbgrader's tables hold."""

    digest: str
    credits: list[tuple[str, str, float]]  # the notebook, cell and points of each part credit

    def get_auto_scores(self, result: Result) -> dict[tuple[str, str], float | None]:
        scores = {(task.notebook, task.cell): task.score for task in result.tasks}
        return scores | {(notebook, cell): points for notebook, cell, points in self.credits}


class Lateness(NamedTuple):
    submitted_at: datetime | None
    penalties: dict[str, float]  # by notebook, since nbgrader stores one for each and sums them


class ResultTables(TableGroup):
    def read_results(self, lesson: str, student: str = "") -> defaultdict[str, dict[str, StoredResult]]:
        """Return the results of `student`, or else of everyone, by student and the attempt's digest."""
        query = "SELECT student, result, digest, lesson_key, grader_key FROM beadbox_result WHERE lesson = ?"
        results = defaultdict[str, dict[str, StoredResult]](dict)
        for submitter, encoded, *key in self._run_query(f"{query} AND ? IN (student, '')", lesson, student):
            results[submitter][key[0]] = StoredResult(ResultKey(*key), encoded)
        return results

    def read_mirrored_attempts(self, lesson: str) -> dict[str, MirroredAttempt]:
        query = "SELECT student, digest, mirrored FROM beadbox_result WHERE lesson = ? AND mirrored IS NOT NULL"
        rows = self._run_query(query, lesson)
        return {student: MirroredAttempt(digest, CREDITS_DECODER.decode(text)) for student, digest, text in rows}

    def read_mirrored_result(self, lesson: str, student: str) -> Result | None:
        query = "SELECT result FROM beadbox_result WHERE lesson = ? AND student = ? AND mirrored IS NOT NULL"
        rows = self._read_column(query, lesson, student)
        return msgspec.json.decode(rows[0], type=Result) if rows else None

    def has_results(self, lesson: str) -> bool:
        return bool(self._run_query("SELECT 1 FROM beadbox_result WHERE lesson = ? LIMIT 1", lesson))

    def has_any_result(self) -> bool:
        return bool(self._run_query("SELECT 1 FROM beadbox_result LIMIT 1"))

    def list_unscored_students(self, lesson: str) -> list[str]:
        """Return the submitters none of whose attempts could be read."""
        query = "SELECT student FROM beadbox_result WHERE lesson = ? GROUP BY student"
        return self._read_column(f"{query} HAVING NOT count(json_extract(CAST(result AS TEXT), '$.score'))", lesson)

    def read_auto_scores(self, lesson: str) -> dict[CellKey, float]:
        rows = self._run_query(CELL_VALUES.format(table="grade", columns="auto_score"), lesson)
        return {row[:3]: row[3] for row in rows}

    def record_result(self, lesson: str, result: Result, key: ResultKey, is_mirrored: bool = True) -> None:
        self._replace_row("beadbox_result", lesson, result.id, *key, None, msgspec.json.encode(result))
        if is_mirrored:
            self.mirror_result(lesson, result, MirroredAttempt(key.submission_digest, []))

    def replace_result(self, lesson: str, old: StoredResult, result: Result, grader_key: str) -> None:
        """Store `result`, which has the scores of `old`, unless another command has changed that row meanwhile."""
        query = (
            "UPDATE beadbox_result SET result = ?, grader_key = ? WHERE (lesson, student, digest, grader_key, result)"
        )
        row = (lesson, result.id, old.key.submission_digest, old.key.grader_key, old.encoded)
        self._run_query(f"{query} = (?, ?, ?, ?, ?)", msgspec.json.encode(result), grader_key, *row)

    def mirror_result(self, lesson: str, result: Result, attempt: MirroredAttempt) -> None:
        """Write `result`, which is that of `attempt`, to nbgrader's tables."""
        query = "UPDATE beadbox_result SET mirrored = iif(digest = ?, ?, NULL) WHERE lesson = ? AND student = ?"
        self._run_query(query, attempt.digest, msgspec.json.encode(attempt.credits).decode(), lesson, result.id)
        self._upsert_row("student", {"id": result.id})
        if result.score is None:
            self._run_query(CLEAR_SCORES, lesson, result.id)
        else:
            self._record_auto_scores(lesson, result.id, attempt.get_auto_scores(result))

    def _record_auto_scores(self, lesson: str, student: str, scores: Mapping[tuple[str, str], float | None]) -> None:
        (lesson_id,) = self._read_column("SELECT id FROM assignment WHERE name = ?", lesson)
        submission_id = self._upsert_row("submitted_assignment", {"assignment_id": lesson_id, "student_id": student})
        submitted_ids: dict[str, str] = {}
        for notebook_id, notebook, cell_id, cell, role in self._run_query(CELLS, lesson_id):
            if notebook_id not in submitted_ids:
                key = {"notebook_id": notebook_id, "assignment_id": submission_id}
                submitted_ids[notebook_id] = self._upsert_row("submitted_notebook", key)
            key = {"cell_id": cell_id, "notebook_id": submitted_ids[notebook_id]}
            if role != "SolutionCell":
                score = scores.get((notebook, cell))
                grade_id = self._upsert_row("grade", key, auto_score=score, needs_manual_grade=False)
                if score is None:
                    self._run_query("UPDATE grade SET needs_manual_grade = manual_score IS NULL WHERE id = ?", grade_id)
            if role != "GradeCell":
                self._upsert_row("comment", key)

    def delete_result(self, lesson: str, student: str, digest: str) -> None:
        """Delete the result but keep manual scores and comments, in case the submission is restored."""
        query = "DELETE FROM beadbox_result WHERE (lesson, student, digest) = (?, ?, ?) RETURNING mirrored"
        if any(self._read_column(query, lesson, student, digest)):
            self._run_query(CLEAR_SCORES, lesson, student)

    def replace_lesson_key(self, lesson: str, old_key: str, new_key: str, student: str = "") -> None:
        """Move the results of `student`, or else everyone's, to `new_key`."""
        query = "UPDATE beadbox_result SET lesson_key = ? WHERE lesson = ? AND lesson_key = ? AND ? IN (student, '')"
        self._run_query(query, new_key, lesson, old_key, student)

    def update_lateness(self, lesson: str, lateness: Mapping[str, Lateness]) -> None:
        """Copy each submitter's time and penalty to nbgrader's columns, which beadbox never reads.

        Only a differing value is written, so that an unchanged gradebook needs no new backup.
        """
        for submission_id, student, notebook_id, notebook, old_time, old_penalty in self._run_query(NOTEBOOKS, lesson):
            if student not in lateness:
                continue
            submitted_at, penalties = lateness[student]
            if (time := submitted_at and format_timestamp(submitted_at).removesuffix(" UTC")) != old_time:
                self._run_query("UPDATE submitted_assignment SET timestamp = ? WHERE id = ?", time, submission_id)
            if (penalty := penalties.get(notebook)) != old_penalty:
                query = "UPDATE submitted_notebook SET late_submission_penalty = ? WHERE id = ?"
                self._run_query(query, penalty, notebook_id)
