"""Matching each submission to a student, and finding those whose `my_name` is a classmate's."""

import itertools
import unicodedata
from collections.abc import Mapping

from beadbox.core.errors import UsageError
from beadbox.gradebook.claims import split_author
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.students import Person, StudentIndex, format_names
from beadbox.gradebook.tables.students import StudentRegistry
from beadbox.submissions.importers.base import IncomingSubmission
from beadbox.submissions.notebooks import NotebookInspector


def identify_submissions(
    gradebook: Gradebook, students: StudentRegistry, submissions: list[IncomingSubmission], owners: Mapping[str, str]
) -> dict[str, IncomingSubmission]:
    """Return `submissions` merged by student id, adding new students. Each one left out has an `unplaced_reason`.

    `owners` are the `--place` options: a student for each text in an origin.
    """
    assigned = _assign_owners(students, submissions, owners)
    pending = [item for item in submissions if item not in assigned and not item.unplaced_reason]
    # Namesakes in one class with no attempt and no key are interchangeable.
    distinguishable = {*gradebook.attempts.list_students(), *students.owners.values()}
    for submission, candidates in zip(pending, students.match_persons([item.person for item in pending]), strict=True):
        has_several_classes = len({students.classes.get(student) for student in candidates if student}) > 1
        if has_several_classes or (len(candidates) > 1 and distinguishable.intersection(candidates)):
            alternatives = " or ".join(students.describe_student(student) or "a namesake" for student in candidates)
            advice = "; say which with --class" if has_several_classes else submission.importer.duplicate_name_advice
            submission.unplaced_reason = f"it could be {alternatives}{advice}"
            continue
        if len(candidates) > 1:
            candidates = [student for student in candidates if student and student not in assigned.values()]
        person = submission.person
        assigned[submission] = student = candidates[0] if candidates else students.add_student(person)
        students.record_keys(student, person.keys)
        if student not in students.enrolled and " " not in students.names[student] and " " in person.name:
            students.set_name(student, person)
    identified: dict[str, IncomingSubmission] = {}
    for submission, student in assigned.items():
        if (first := identified.setdefault(student, submission)) is not submission:
            first.files |= {(submission.origin, *path): content for path, content in submission.files.items()}
            first.origin += f", {submission.origin}"
    return identified


def _assign_owners(
    students: StudentRegistry, submissions: list[IncomingSubmission], owners: Mapping[str, str]
) -> dict[IncomingSubmission, str]:
    """Return the student id for each submission that `owners` names, adding new students."""
    pairs = []
    for text, owner in owners.items():
        submission, candidates = _find_submission(submissions, text), students.find_students(owner)
        if len(candidates) > 1:
            raise UsageError(
                f"--place: {owner} could be {' or '.join(map(students.describe_student, candidates))}. Write an id."
            )
        student = candidates[0] if candidates else students.add_student(Person(submission.person.name or owner), owner)
        students.record_keys(student, submission.person.keys)
        submission.unplaced_reason = ""
        pairs.append((submission, student))
    for (item, student), (other_item, other) in itertools.combinations(pairs, 2):
        if item is other_item and student != other:
            raise UsageError(f"--place gives {item.origin} to both {student} and {other}. Give it to one student.")
    return dict(pairs)


def _find_submission(submissions: list[IncomingSubmission], text: str) -> IncomingSubmission:
    text = unicodedata.normalize("NFC", text)
    exact_matches = [submission for submission in submissions if submission.origin == text]
    found = exact_matches or [submission for submission in submissions if text in submission.origin]
    if len(found) != 1:
        raise UsageError(f"--place: {len(found)} hand-ins have {text!r} in their name. Give a part that only one has.")
    return found[0]


def check_authors(
    submissions: Mapping[str, IncomingSubmission], students: StudentIndex, inspector: NotebookInspector
) -> list[str]:
    """Return a note for each `my_name` that names other students only. `submissions` are keyed by student id."""
    members, notes = students.get_group_members(inspector.lesson), []
    for student, submission in submissions.items():
        if submission.is_anonymous:
            continue
        owners = {student, *(member for member, group in members.items() if group == student)}
        owners |= {peer for peer in submissions if submission.group and submissions[peer].group == submission.group}
        for author in inspector.list_authors(submission.files):
            named_students = {*students.find_named_students(name) for name in split_author(author, students)}
            if named_students and named_students.isdisjoint(owners):
                owner, *names = format_names(students.names, [student, *sorted(named_students)])
                classmates = " or ".join(names)
                notes.append(f"Check {owner}: my_name in {submission.origin} says {author!r}, which is {classmates}.")
    return notes
