"""Copying the students and records of another course into a gradebook, as one or more classes."""

from collections.abc import Mapping

from beadbox.core.files import compute_digest
from beadbox.gradebook.attempt_scoring import LessonRecords
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.deadlines import Deadlines
from beadbox.gradebook.decisions import ALL_CLASSES, ClassDecisions
from beadbox.gradebook.merging import copy_decisions
from beadbox.gradebook.participation import Participation
from beadbox.gradebook.schedule import compute_schedule
from beadbox.gradebook.students import MEMBER_KEY, SHARED_WORK_KEY

# A kind of key: the id that a student had in a merged course. It lets an interrupted merge be run again.
MERGED_KEY = "merged {}"


def confine_to_classes(gradebook: Gradebook, class_name: str) -> None:
    """Put the students with no class into `class_name`, and turn each decision for all classes into one for each.

    The decisions of two courses then do not reach each other's students.
    """
    index = gradebook.students
    if class_name:
        index.assign_classless_students(index.add_class(class_name))
    for lesson in gradebook.course.list_lessons():
        participation = Participation(gradebook, lesson)
        rules = [rule for rule in gradebook.decisions.read_task_rules(lesson) if rule.class_id == ALL_CLASSES]
        own_rules = set(gradebook.decisions.read_task_rules(lesson)).difference(rules)
        schedule = compute_schedule(Deadlines(participation))
        for rule in rules:
            gradebook.decisions.delete_task_rule(lesson, rule)
        for rule in [
            *(rule._replace(class_id=class_id) for class_id in schedule if class_id for rule in rules),
            *own_rules,
        ]:
            gradebook.decisions.set_task_rule(lesson, rule)
        if ALL_CLASSES in participation.class_decisions:
            gradebook.decisions.update_class(lesson, ALL_CLASSES, **vars(ClassDecisions()))
        for class_id, entry in schedule.items():
            changes = vars(participation.get_class_decisions(class_id))
            if entry.is_released or entry.has_work:
                changes["released"] = changes["released"] or ""
                changes["is_closed"] = changes["is_closed"] or not (entry.is_released or entry.open_period)
            if class_id and changes != vars(ClassDecisions()):
                gradebook.decisions.update_class(lesson, class_id, **changes)


def get_merged_ids(source: Gradebook, gradebook: Gradebook) -> dict[str, str]:
    """Return the ids in `gradebook` of the students of `source`, if an interrupted merge has copied them."""
    return gradebook.students.get_owners(_get_key_kind(source))


def finish_merge(source: Gradebook, gradebook: Gradebook) -> dict[str, str]:
    """Return the merged ids, and forget them."""
    ids, kind = get_merged_ids(source, gradebook), _get_key_kind(source)
    for student in ids:
        gradebook.students.delete_key(kind, student)
    return ids


def _get_key_kind(source: Gradebook) -> str:
    # A course that began as a copy of another has its seed.
    return MERGED_KEY.format(compute_digest({}, source.course.get_seed(), sorted(source.students.class_names)))


def copy_records(source: Gradebook, gradebook: Gradebook) -> dict[str, str]:
    """Add each student of `source` as a new one, with all their rows. Return the new ids by the old."""
    index, tables, ids = gradebook.students, gradebook.records, {}
    tables.copy_assignments(source.records)
    tables.copy_unplaced_files(source.records)
    for name in source.students.class_names.values():
        index.add_class(name)
    copied_tables = set(tables.list_student_tables()) - {"beadbox_key", "beadbox_student_decision"}
    for student in source.students.names:
        ids[student] = index.reserve_id(student)
        tables.copy_student_columns(source.records, student, ids[student])
        tables.copy_student_rows(source.records, copied_tables, student, ids[student])
        index.record_key(ids[student], _get_key_kind(source), student)
    for (kind, value), student in source.students.owners.items():
        value = ids.get(value, value) if kind.startswith((MEMBER_KEY.format(""), SHARED_WORK_KEY.format(""))) else value
        if (kind, value) not in index.owners and student in ids:
            index.record_key(ids[student], kind, value)
    for lesson in source.course.list_lessons():
        _copy_lesson_records(source, gradebook, lesson, ids)
    index.load_index()
    return ids


def _copy_lesson_records(source: Gradebook, gradebook: Gradebook, lesson: str, ids: Mapping[str, str]) -> None:
    for student, target in ids.items():
        gradebook.records.copy_nbgrader_rows(source.records, lesson, student, target)
    for student in source.decisions.read_student_decisions(lesson):
        copy_decisions(source, gradebook, lesson, student, ids[student])
    for class_id, decisions in source.decisions.read_class_decisions(lesson).items():
        if class_id:
            gradebook.decisions.update_class(lesson, class_id, **vars(decisions))
    for rule in source.decisions.read_task_rules(lesson):
        gradebook.decisions.set_task_rule(lesson, rule)


def adopt_results(source: Gradebook, gradebook: Gradebook, lesson: str, ids: Mapping[str, str]) -> bool:
    """Return whether `lesson` differs between the courses. If its tasks are the same, the copied results stay final."""
    source_records, records = LessonRecords(source, lesson), LessonRecords(gradebook, lesson)
    if not source_records.stored_results or source_records.lesson_key == records.lesson_key:
        return False
    if source_records.task_points == records.task_points:
        for student in ids.values():
            gradebook.results.replace_lesson_key(lesson, source_records.lesson_key, records.lesson_key, student)
    return True
