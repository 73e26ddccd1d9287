"""Giving one student the work and records of another entry, in the same course or in another."""

import shutil
import stat
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from beadbox.core.course import Course
from beadbox.core.files import read_files, write_files
from beadbox.gradebook.attempt_scoring import LessonRecords
from beadbox.gradebook.attempts import Attempt
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.decisions import NO_DECISIONS
from beadbox.gradebook.history import record_bonuses
from beadbox.gradebook.students import MEMBER_KEY
from beadbox.gradebook.versions import list_versions, record_current_attempt, save_version

WORK_TABLES = ("beadbox_attempt", "beadbox_result", "beadbox_seen", "beadbox_other_score", "beadbox_reviewed_claim")
# Their rows refer to other students, or must be combined with the target's.
COMBINED_TABLES = ("beadbox_person", "beadbox_key", "beadbox_student_decision")


def copy_work(gradebook: Gradebook, lesson: str, student: str, target: str) -> None:
    """Add the attempts of `student` to those of `target`."""
    course, records = gradebook.course, LessonRecords(gradebook, lesson)
    records.record_formgrader_edits()
    latest = {key: records.stored_attempts[key][-1] for key in (target, student) if key in records.stored_attempts}
    attempts = {
        key: record_current_attempt(gradebook, key, lesson, records.attempts[key], stored.submission)
        for key, stored in latest.items()
    }
    is_newer = _select_current(attempts) == student
    newer, older = (student, target) if is_newer else (target, student)
    for directory in [*list_versions(course, student, lesson), course.get_submitted_directory(older, lesson)]:
        save_version(course, target, lesson, read_files(directory))
    copy_directory(course.get_snapshot_directory(student, lesson), course.get_snapshot_directory(target, lesson))
    if is_newer:
        for get_directory in (course.get_submitted_directory, course.get_autograded_directory):
            shutil.rmtree(get_directory(target, lesson), ignore_errors=True)
            copy_directory(get_directory(student, lesson), get_directory(target, lesson))
    gradebook.records.archive_scores(lesson, older)
    gradebook.records.copy_student_rows(gradebook.records, WORK_TABLES, student, target, lesson)
    gradebook.records.copy_nbgrader_rows(gradebook.records, lesson, student, target, overwrite=is_newer)
    if len(attempts) == 2:
        gradebook.attempts.record_attempt(lesson, target, attempts[newer])


def _select_current(attempts: Mapping[str, Attempt]) -> str | None:
    """Return the key of the later of `attempts` or, if they are the same files, of the one that was first."""
    has_times = all(attempt.stamp for attempt in attempts.values())
    times = {key: (attempt.late, attempt.stamp if has_times else attempt.recorded) for key, attempt in attempts.items()}
    select = max if len({attempt.digest for attempt in attempts.values()}) > 1 else min
    return select(times, key=times.__getitem__, default=None)


def copy_directory(source: Path, target: Path) -> None:
    """Copy the files of `source` that `target` lacks."""
    write_files(target, {name: data for name, data in read_files(source).items() if not (target / name).exists()})


def copy_decisions(source: Gradebook, gradebook: Gradebook, lesson: str, student: str, target: str) -> None:
    """Give `target` each decision about `student` for which they have none of their own."""
    if decisions := source.decisions.read_student_decisions(lesson).get(student):
        own = gradebook.decisions.read_student_decisions(lesson).get(target, NO_DECISIONS)
        changes = {name: value for name, value in vars(own).items() if value != getattr(NO_DECISIONS, name)}
        if own.needs_no_submission:  # these belong together
            changes |= {name: value for name, value in vars(own).items() if name.startswith(("total", "excuse"))}
        gradebook.decisions.update_student(lesson, target, **vars(replace(decisions, **changes)))


def merge_students(gradebook: Gradebook, duplicate: str, student: str) -> None:
    """Give `student` all that `duplicate` has, and delete the rows of `duplicate`. The caller deletes their files."""
    registry, tables = gradebook.students, gradebook.records
    for lesson in gradebook.course.list_lessons():
        copy_work(gradebook, lesson, duplicate, student)
        copy_decisions(gradebook, gradebook, lesson, duplicate, student)
        if gradebook.course.get_submitted_directory(student, lesson).is_dir():  # one entry was taken for a newcomer
            gradebook.decisions.update_student(lesson, student, is_exempt=False)
        if group := registry.get_group_members(lesson).get(duplicate):
            registry.record_keys(group, {MEMBER_KEY.format(lesson): student})
    for (kind, value), owner in list(registry.owners.items()):
        if owner == duplicate:
            registry.record_key(
                student, kind, student if kind.startswith(MEMBER_KEY.format("")) and value == duplicate else value
            )
    other_tables = set(tables.list_student_tables()).difference(WORK_TABLES, COMBINED_TABLES)
    gradebook.history.separate_entries(duplicate)
    tables.copy_student_rows(tables, other_tables, duplicate, student)
    record_bonuses(gradebook, student)
    tables.copy_student_columns(tables, duplicate, student)
    for alias in {duplicate, registry.names[duplicate]}:  # the settings may name either
        registry.add_alias(student, alias)
    if student not in registry.classes and duplicate in registry.classes:
        registry.set_class(student, registry.classes[duplicate])
    if duplicate in registry.allowances and student not in registry.allowances:
        registry.set_allowance(student, registry.allowances[duplicate])
    tables.delete_student(duplicate)
    registry.set_roster(registry.read_listings(), registry.read_roster_digest())


def delete_student_files(course: Course, student: str) -> None:
    for directory in (*course.list_student_directories(student), course.get_step_directory("feedback") / student):
        if directory.exists():
            shutil.rmtree(directory, onexc=_delete_read_only)


def _delete_read_only(delete: Callable[[str], object], path: str, error: BaseException) -> None:
    """nbgrader's files are read-only, which Windows will not delete."""
    Path(path).chmod(stat.S_IWRITE | stat.S_IREAD)
    delete(path)
