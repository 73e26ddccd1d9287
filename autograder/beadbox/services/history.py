"""Reading the history of scores."""

from beadbox.core.course import Course
from beadbox.gradebook.history import Change, read_changes
from beadbox.gradebook.students import format_names
from beadbox.services.lookup import find_class, find_student
from beadbox.services.refresh import refresh_outputs
from beadbox.services.synchronization import open_gradebook


def list_changes(course: Course, lesson: str = "", student: str = "", class_name: str = "") -> list[tuple[str, Change]]:
    """Return each change with its student's name, oldest first. An empty argument selects everything."""
    with course.acquire_lock(), open_gradebook(course) as gradebook:
        index, class_id = gradebook.students, find_class(gradebook, class_name)
        students = [find_student(gradebook, student, class_name)] if student else [*index.names]
        students = [student for student in students if not class_id or index.is_member(student, class_id)]
        refresh_outputs(gradebook)  # records any edit of the settings or in the formgrader
        names = dict(zip(students, format_names(index.names, students), strict=True))
        changes = [change for change in read_changes(gradebook) if lesson in ("", change.lesson)]
    return [(names[change.student], change) for change in changes if change.student in names]
