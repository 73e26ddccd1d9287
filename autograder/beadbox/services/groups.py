"""Pairs and groups by the teacher's word, and the review of what notebooks claim."""

from collections.abc import Sequence
from dataclasses import dataclass

from beadbox.core.course import Course
from beadbox.gradebook.claims import Claim
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.decisions import ALONE
from beadbox.gradebook.lesson_results import read_lesson_results
from beadbox.gradebook.participation import Participation
from beadbox.gradebook.students import Person, StudentIndex
from beadbox.services.lookup import find_class, find_student
from beadbox.services.refresh import edit_gradebook
from beadbox.services.synchronization import open_gradebook


@dataclass
class GroupSummary:
    index: StudentIndex
    groups: list[list[str]]  # student ids
    claims: list[Claim]  # those that are still to be reviewed
    rejected_claims: list[Claim]


def list_groups(course: Course, lesson: str, class_name: str = "") -> GroupSummary:
    with open_gradebook(course) as gradebook:
        return _summarize_groups(gradebook, lesson, class_name, [])


def set_group(course: Course, lesson: str, students: Sequence[str], class_name: str = "") -> GroupSummary:
    """Make exactly `students` a group. That settles each claim by one of them, or on one of them."""
    with edit_gradebook(course) as gradebook:
        members = {find_student(gradebook, student, class_name) for student in students}
        old_claims = read_lesson_results(gradebook, lesson).claims
        gradebook.decisions.set_group(lesson, members)
        if len(members) == 1 and Participation(gradebook, lesson).get_partners(min(members)):
            gradebook.decisions.update_student(lesson, min(members), group_id=ALONE)
        sources = {*Participation(gradebook, lesson).get_sources(member) for member in members}
        rejected_claims = []
        # A claim that the earlier group satisfied is open again.
        new_claims = [claim for claim in read_lesson_results(gradebook, lesson).claims if claim not in old_claims]
        for claim in (*old_claims, *new_claims):
            is_own, is_named = claim.submitter in sources, not members.isdisjoint(claim.candidates)
            if is_own or (is_named and len(claim.candidates) == 1):
                gradebook.decisions.record_reviewed_claim(lesson, claim.submitter, claim.name)
                if is_own != is_named and (claim.candidates or len(members) == 1):
                    rejected_claims.append(claim)
        return _summarize_groups(gradebook, lesson, class_name, rejected_claims)


def confirm_claims(course: Course, lesson: str, class_name: str = "") -> GroupSummary:
    """Confirm each claim that names one student. Without a roster, an unknown full name becomes a student."""
    with edit_gradebook(course) as gradebook:
        results, index = read_lesson_results(gradebook, lesson), gradebook.students
        participation, groups = Participation(gradebook, lesson), dict[str, set[str]]()
        for submitter, name, candidates in results.select_class(find_class(gradebook, class_name)).claims:
            classmates = index.select_class(index.classes.get(submitter, ""))
            if not candidates and " " in name and submitter not in index.enrolled:
                candidates = classmates.find_students(name) or [classmates.add_student(Person(name))]
            if len(candidates) == 1:
                members = {submitter, *candidates}
                members |= {*(*groups.get(key, ()), *participation.get_partners(key)) for key in members}
                groups |= dict.fromkeys(members, members)
        for group in set(map(frozenset, groups.values())):
            gradebook.decisions.set_group(lesson, group)
        return _summarize_groups(gradebook, lesson, class_name, [])


def _summarize_groups(gradebook: Gradebook, lesson: str, class_name: str, rejected_claims: list[Claim]) -> GroupSummary:
    index, participation, class_id = (
        gradebook.students,
        Participation(gradebook, lesson),
        find_class(gradebook, class_name),
    )
    students = [student for student in index.names if class_id in ("", participation.get_class(student))]
    language, groups = gradebook.course.settings.language, {}
    for student in index.sort_students({*students} - participation.placeholders, language):
        if partners := participation.get_partners(student):
            groups[frozenset([student, *partners])] = index.sort_students([student, *partners], language)
    claims = read_lesson_results(gradebook, lesson).select_class(class_id).claims
    return GroupSummary(index, list(groups.values()), claims, rejected_claims)
