"""Applying the rule for missing work, but never while a student's work may exist and only be unseen."""

from collections.abc import Collection, Mapping

from beadbox.gradebook.attempt_scoring import LessonRecords
from beadbox.gradebook.attempt_selection import State
from beadbox.gradebook.final_results import FinalResult, get_or_create_result
from beadbox.gradebook.schedule import ClassSchedule


def apply_missing_rule(
    records: LessonRecords, finals: Collection[FinalResult], schedule: Mapping[str, ClassSchedule], has_unplaced: bool
) -> None:
    """Make each missing student for whom the lesson is over overdue, or else give the reason why they are not."""
    classes, missing = records.gradebook.students.classes, [final for final in finals if final.state is State.MISSING]
    obstacles = {
        key: _find_obstacle(records, finals, key, has_unplaced) for key in {final.class_id for final in missing}
    }
    for final in missing:
        # A student who has moved can still hand in with the new class.
        entries = [schedule[key] for key in (final.class_id, classes.get(final.id, "")) if key in schedule]
        if not entries or any(entry.open_period for entry in entries):
            continue
        attempts = records.attempts.get(final.id)
        is_uncollected = bool(attempts and not attempts[-1].is_collected)
        final.missing_rule_obstacle = "Moodle has their work" if is_uncollected else obstacles[final.class_id]
        final.is_overdue = not final.missing_rule_obstacle
        if final.is_overdue and records.settings.missing == "zero" and records.get_max_score(final.id):
            result = get_or_create_result(records, final)
            result.score, result.grade = 0, records.settings.compute_grade(0, result.max_score)


def _find_obstacle(records: LessonRecords, finals: Collection[FinalResult], class_id: str, has_unplaced: bool) -> str:
    participation, index = records.participation, records.gradebook.students
    if has_unplaced:
        return "an unplaced file may be theirs"
    if any(final.state is State.NOT_GRADED and final.class_id == class_id for final in finals):
        return "work that is not graded may name them as a partner"
    strangers = participation.submitters - participation.placeholders - index.ever_enrolled if index.enrolled else set()
    active_students = index.list_active_students()
    if strangers := {key for key in strangers - active_students if participation.get_class(key) in ("", class_id)}:
        return f"the work of {index.names.get(min(strangers), min(strangers))}, who is on no roster, may be theirs"
    work_counts, has_submitters = (
        participation.work_counts,
        class_id in map(participation.get_class, participation.submitters),
    )
    is_own_lesson = work_counts.keys() == {class_id} or (bool(class_id) and class_id in participation.class_decisions)
    if not (has_submitters and is_own_lesson) and 2 * work_counts[class_id] < len(index.list_members(class_id)):
        return "the work of most of the class is not collected"
    return ""
