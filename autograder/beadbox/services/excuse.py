"""Excusing students from a lesson."""

from collections.abc import Sequence

from beadbox.core.course import Course
from beadbox.core.errors import UsageError
from beadbox.gradebook.participation import Participation
from beadbox.gradebook.students import format_names
from beadbox.services.lookup import find_class, find_student
from beadbox.services.override import validate_comment
from beadbox.services.refresh import edit_gradebook


def excuse_students(
    course: Course, lesson: str, students: Sequence[str], reason: str = "", class_name: str = "", undo: bool = False
) -> list[str]:
    """Excuse `students`, or else all who have `lesson` in the class `class_name`. Return their names."""
    if not students and not class_name:
        raise UsageError("Name a STUDENT, or give --class to excuse a whole class.")
    with edit_gradebook(course) as gradebook:
        index, class_id = gradebook.students, find_class(gradebook, class_name)
        ids = [find_student(gradebook, student, class_name) for student in students]
        if not ids:
            get_class = Participation(gradebook, lesson).get_class
            ids = [student for student in index.list_active_students() if get_class(student) == class_id]
        for student in ids:
            gradebook.decisions.update_student(lesson, student, excuse=None if undo else validate_comment(reason))
        return format_names(index.names, index.sort_students(set(ids), course.settings.language))
