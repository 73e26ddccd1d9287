"""Keeping nbgrader's tables and `autograded/`, which hold one attempt of each submitter, on the one that counts."""

import shutil
import stat
from collections.abc import Mapping
from pathlib import Path

from beadbox.core.course import Course
from beadbox.core.files import write_files
from beadbox.core.results import Result
from beadbox.gradebook.adjustments import ScoreContext, compute_answer_digest
from beadbox.gradebook.attempt_scoring import LessonRecords
from beadbox.gradebook.attempt_selection import State
from beadbox.gradebook.final_results import FinalResult
from beadbox.gradebook.lesson_results import LessonResults
from beadbox.gradebook.snapshots import get_snapshot_path, read_snapshot
from beadbox.gradebook.tables.results import Lateness, MirroredAttempt


def update_mirror(records: LessonRecords, lesson_results: LessonResults) -> None:
    gradebook, lesson = records.gradebook, records.lesson
    records.record_formgrader_edits()
    mirrored, lateness = gradebook.results.read_mirrored_attempts(lesson), {}
    for final in (*lesson_results.students, *lesson_results.group_results):
        if not (own_attempt := _find_own_attempt(records, final)):
            continue
        digest, result = own_attempt
        credits = [(task.notebook, task.cell, task.score or 0) for task in result.tasks if task.is_credited]
        if (attempt := MirroredAttempt(digest, credits)) != mirrored.get(final.id):
            gradebook.results.mirror_result(lesson, records.stored_results[final.id][digest].decode_result(), attempt)
            if final.id not in mirrored or mirrored[final.id].digest != digest:
                files = read_snapshot(get_snapshot_path(gradebook.course, final.id, lesson, digest)).autograded
                write_autograded(gradebook.course, final.id, lesson, files)
        if records.adjustments.other_scores or len(final.attempts) > 1:
            _mirror_manual_scores(records, final.id, result, digest)
        lateness[final.id] = Lateness(result.submitted_at, _split_penalty(result))
    gradebook.results.update_lateness(lesson, lateness)


def _find_own_attempt(records: LessonRecords, final: FinalResult) -> tuple[str, Result] | None:
    """Return the digest and result of the attempt that counts or, if that is a partner's, of the latest own one."""
    if final.id not in records.stored_attempts or final.state is State.NOT_GRADED:
        return None
    if final.attempt and final.attempt.submitter == final.id and final.result and final.result.tasks:
        return final.attempt.digest, final.result
    summary, result = records.score_attempts(final.id, final.id)[-1]
    return (summary.digest, result) if result else None


def _mirror_manual_scores(records: LessonRecords, student: str, result: Result, digest: str) -> None:
    """Put the scores of the answers in `result` into nbgrader's column, which holds the one that was last given."""
    adjustments, is_latest = records.adjustments, digest == records.stored_attempts[student][-1].submission.digest
    for task in result.tasks:
        key = (student, task.notebook, task.cell)
        has_score, context = adjustments.scores.get(key, (None,))[0] is not None, adjustments.find_context(key, task)
        if context and context is not adjustments.contexts.get(key) and (has_score or context.score is not None):
            records.gradebook.adjustments.set_score(records.lesson, key, context)
        elif has_score and not context and not is_latest:
            empty_context = ScoreContext(compute_answer_digest(task), None, None)
            records.gradebook.adjustments.set_score(records.lesson, key, empty_context)


def _split_penalty(result: Result) -> dict[str, float]:
    penalties: dict[str, float] = {}
    for task in result.tasks if result.penalty else []:
        share = (task.score or 0) / ((result.score or 0) + result.penalty)
        penalties[task.notebook] = round(penalties.get(task.notebook, 0) + result.penalty * share, 9)
    return {notebook: round(penalty, 6) for notebook, penalty in penalties.items()}


def write_autograded(course: Course, student: str, lesson: str, files: Mapping[str, bytes]) -> None:
    directory = course.get_autograded_directory(student, lesson)
    if not files:  # the formgrader must not show another attempt
        shutil.rmtree(directory, ignore_errors=True)
        return
    for path in filter(Path.is_file, (directory / name for name in files)):
        path.chmod(path.stat().st_mode | stat.S_IWUSR)  # nbgrader's are read-only, which Windows will not replace
    write_files(directory, files)
