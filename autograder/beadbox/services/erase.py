"""Erasing a student from every file of a course. Their rows go last, so an interrupted erasure can be run again."""

import functools
from dataclasses import dataclass

from beadbox.core.course import Course
from beadbox.core.errors import StateError
from beadbox.core.files import read_files
from beadbox.core.settings_editor import edit_settings
from beadbox.erasure.classmates import Redaction, keep_group_work, list_open_claims
from beadbox.erasure.course_files import erase_from_files, erase_from_rosters, find_remaining_files
from beadbox.erasure.files import FileEraser
from beadbox.erasure.traces import Traces
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.merging import delete_student_files
from beadbox.gradebook.participation import Participation
from beadbox.gradebook.students import MEMBER_KEY, is_same_name
from beadbox.gradebook.tables.records import RecordTables
from beadbox.services.lookup import find_student
from beadbox.services.refresh import refresh_course
from beadbox.services.synchronization import open_gradebook


@dataclass
class ErasureSummary:
    edited_paths: list[str]  # of the teacher's own files; some are deleted
    remaining_paths: list[str]


def describe_student(course: Course, student: str, class_name: str = "") -> tuple[str, str]:
    """Return the id of `student`, and a description that tells them from a namesake."""
    with open_gradebook(course) as gradebook:
        student, index = find_student(gradebook, student, class_name), gradebook.students
    return student, f"{index.names[student]}, {index.describe_student(student)}"


def erase_student(course: Course, student: str) -> ErasureSummary:
    with course.acquire_lock(), open_gradebook(course) as gradebook:
        student = find_student(gradebook, student)
        partners, ids = _list_partners(gradebook, student), _list_ids(gradebook, student)
        _require_reviewed_claims(gradebook, student)
        for lesson in course.list_lessons():
            with gradebook.begin_transaction():
                partners.update(filter(None, [keep_group_work(gradebook, lesson, student)]))
        traces = Traces(gradebook.students, student, partners)
        redaction = Redaction(gradebook, traces, ids)
        erase_records = functools.partial(_erase_records, traces, ids, redaction)
        eraser = FileEraser(traces, course.settings.limits, erase_records, *_read_own_work(gradebook, ids))
        _remove_extensions(gradebook, student)
        edited_paths = [*erase_from_rosters(gradebook, traces), *erase_from_files(course, eraser)]
        for erased_id in ids:
            delete_student_files(course, erased_id)
        with gradebook.begin_transaction():
            redaction.apply_changes(gradebook)
            for erased_id in ids:
                gradebook.records.delete_student(erased_id)
        gradebook.records.compact_database()
    refresh_course(Course(course.root))
    return ErasureSummary(edited_paths, find_remaining_files(course, eraser))


def _require_reviewed_claims(gradebook: Gradebook, student: str) -> None:
    for lesson in gradebook.course.list_lessons():
        for claim in list_open_claims(gradebook, lesson, student):
            advice = (
                f"First settle that with `beadbox group {lesson}`, after grading, or the partner would lose the work."
            )
            raise StateError(f"Nothing was erased: the notebook for {lesson} also names {claim.name!r}. {advice}")


def _list_partners(gradebook: Gradebook, student: str) -> set[str]:
    """Return those who share work with `student` in any lesson, and the ids under which it is stored."""
    participations = [Participation(gradebook, lesson) for lesson in gradebook.course.list_lessons()]
    return {*(*item.get_partners(student), *item.get_sources(student)) for item in participations}


def _list_ids(gradebook: Gradebook, student: str) -> set[str]:
    """Return `student`, and each id of a platform's group or of anonymous work that has no other member."""
    index, prefix = gradebook.students, MEMBER_KEY.format("")
    pairs = {(member, owner) for (kind, member), owner in index.owners.items() if kind.startswith(prefix)}
    shared_ids = {owner for member, owner in pairs if member != student} | index.enrolled
    return {student} | ({owner for member, owner in pairs if member == student} - shared_ids)


def _read_own_work(gradebook: Gradebook, ids: set[str]) -> tuple[set[str], set[bytes]]:
    """Return the paths that the submissions of `ids` had in their downloads, and the content of their files."""
    course, origins = gradebook.course, set[str]()
    for lesson in course.list_lessons():
        attempts = gradebook.attempts.read_attempts(lesson)
        origins |= {*attempt.origin.split(", ") for student in ids for attempt in attempts[student]}
        origins |= {
            by_id.get(student, "") for by_id in gradebook.attempts.read_addresses(lesson).values() for student in ids
        }
    getters = (course.get_submitted_directory, course.get_versions_directory)
    return origins - {""}, {
        *read_files(get_directory(student, "")).values() for student in ids for get_directory in getters
    }


def _erase_records(traces: Traces, ids: set[str], redaction: Redaction, tables: RecordTables) -> None:
    """Erase from a backup. An older one can have an entry that was merged into the student's since."""
    former_ids = [
        key
        for key in traces.names
        if any(is_same_name(tables.read_stored_name(key) or key, name) for name in traces.names)
    ]
    for student in ids | (set(former_ids) - traces.index.names.keys()):
        tables.delete_student(student)
    tables.replace_texts(redaction.rewrite_text)
    tables.compact_database()


def _remove_extensions(gradebook: Gradebook, student: str) -> None:
    with edit_settings(gradebook.course) as document:
        for lesson, table in gradebook.course.settings.extensions.items():
            for name in table:
                if gradebook.students.find_students(name) == [student]:
                    del document["extensions"][lesson][name]
