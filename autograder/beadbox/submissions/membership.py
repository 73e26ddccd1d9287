"""The class and the groups to which the submissions in a download belong."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from beadbox.core.errors import InputFileError
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.decisions import NO_DECISIONS
from beadbox.gradebook.students import MOODLE_KEY, is_same_name
from beadbox.gradebook.tables.students import StudentRegistry
from beadbox.submissions.importers.base import IncomingSubmission
from beadbox.submissions.importers.moodle import Worksheet
from beadbox.submissions.roster import create_person


def select_download_class(
    gradebook: Gradebook,
    students: StudentRegistry,
    submissions: list[IncomingSubmission],
    worksheet: Worksheet | None,
    lesson: str,
) -> StudentRegistry:
    """Return `students` with the download's class selected, if it has one. Reject a download of another class."""
    if not students.class_names:
        return students
    persons = [submission.person for submission in submissions if not submission.unplaced_reason]
    if worksheet:
        persons += [create_person(row) for rows in worksheet.group_rows.values() for row in rows]
    key_kind, index, class_id = MOODLE_KEY.format(lesson), gradebook.students, students.selected_class
    if not class_id:
        return students.select_class(index.infer_class(persons))
    owners = [(person, index.owners.get((key_kind, person.keys.get(key_kind, "")), "")) for person in persons]
    outsiders = [
        (person, owner) for person, owner in owners if owner in index.classes and not index.is_member(owner, class_id)
    ]
    same_names = [index.classes[owner] for person, owner in outsiders if is_same_name(person.name, index.names[owner])]
    for person, _ in outsiders:  # two Moodle sites can give two students one number
        del person.keys[key_kind]
    other_class = same_names[0] if 2 * len(same_names) > len(persons) else ""
    if len(persons) > 2 and 2 * sum(map(bool, students.match_persons(persons))) < len(persons):
        other_class = other_class or index.infer_class(persons)
    if other_class not in ("", class_id):
        names = index.class_names[other_class], index.class_names[class_id]
        raise InputFileError("These are the hand-ins of {}, not of {}. Nothing was collected.".format(*names))
    return students


def record_copied_groups(gradebook: Gradebook, lesson: str, submissions: Mapping[str, IncomingSubmission]) -> None:
    """Record the groups whose members each have a copy of the files, unless the teacher has grouped them."""
    decisions, groups = gradebook.decisions.read_student_decisions(lesson), defaultdict(list)
    for student, submission in submissions.items():
        if submission.group and not decisions.get(student, NO_DECISIONS).group_id:
            groups[submission.group, *sorted(submission.files.values())].append(student)
    for members in (members for members in groups.values() if len(members) > 1):
        gradebook.decisions.set_group(lesson, members)


def assign_class(gradebook: Gradebook, lesson: str, submitters: Collection[str], class_id: str) -> None:
    """Put the students who have no class into `class_id`. One who has since left it had `lesson` there."""
    students, members = gradebook.students, gradebook.students.get_group_members(lesson)
    for student in {*submitters, *(member for member, group in members.items() if group in submitters)}:
        if student not in students.classes:
            students.set_class(student, class_id)
        elif students.former_classes[student] == class_id:
            gradebook.decisions.update_student(lesson, student, former_class_id=class_id, is_exempt=False)
