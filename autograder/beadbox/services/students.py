"""Listing, renaming, merging and moving students, and their standing time allowance."""

from datetime import timedelta

from beadbox.core.course import Course
from beadbox.core.datetimes import parse_duration
from beadbox.core.errors import UsageError
from beadbox.core.tables import normalize_text
from beadbox.gradebook import merging, transfers
from beadbox.gradebook.lesson_results import list_outcomes
from beadbox.gradebook.students import Person, StudentIndex
from beadbox.services.lookup import find_class, find_student
from beadbox.services.refresh import edit_gradebook, refresh_outputs
from beadbox.services.synchronization import open_gradebook

MAX_NAME_LENGTH = 120


def list_students(course: Course, class_name: str = "") -> tuple[StudentIndex, list[str]]:
    """Return the index, and the ids of the students in order. A platform's group is no student."""
    with open_gradebook(course) as gradebook:
        index, class_id = gradebook.students, find_class(gradebook, class_name)
    students = (index.names.keys() - index.get_groups()) | index.enrolled
    students = {student for student in students if class_id in ("", index.classes.get(student))}
    return index, index.sort_students(students, course.settings.language)


def rename_student(course: Course, student: str, name: str, class_name: str = "") -> tuple[str, str]:
    """Give `student` the `name`, in which a comma follows the surname. Return their id and the name as it is shown."""
    last_name, _, first_name = map(normalize_text, name.encode(errors="replace").decode().partition(","))
    person = Person(f"{first_name} {last_name}", {}, first_name, last_name) if first_name else Person(last_name)
    if not any(map(str.isalnum, person.name)) or len(person.name) > MAX_NAME_LENGTH:
        raise UsageError(f"A name needs a letter, and has at most {MAX_NAME_LENGTH} characters.")
    with edit_gradebook(course) as gradebook:
        student = find_student(gradebook, student, class_name)
        gradebook.students.add_alias(student, gradebook.students.names[student])
        gradebook.students.set_name(student, person)
    return student, person.name


def merge_students(course: Course, duplicate: str, student: str) -> tuple[str, str, list[str]]:
    """Give `student` all that `duplicate` has, and delete `duplicate`. Return both ids, and the changed results."""
    with course.acquire_lock(), open_gradebook(course) as gradebook:
        duplicate, student = find_student(gradebook, duplicate), find_student(gradebook, student)
        if duplicate == student:
            raise UsageError(f"Both names mean {student}. `beadbox student list` shows the ids.")
        old = list_outcomes(refresh_outputs(gradebook).lessons.values())
        with gradebook.begin_transaction():
            merging.merge_students(gradebook, duplicate, student)
        merging.delete_student_files(course, duplicate)
        new = list_outcomes(refresh_outputs(gradebook).lessons.values())
    changes = [
        f"{key[0]}: {old.get(key, 'not set')} to {new[key]}"
        for key in new
        if key[1] == student and old.get(key) != new[key]
    ]
    return duplicate, student, changes


def move_student(course: Course, student: str, class_name: str, is_correction: bool = False) -> tuple[str, str]:
    """Return the names of the student and of the class."""
    if not class_name:
        raise UsageError("Name the new class: `beadbox student move STUDENT CLASS`.")
    with edit_gradebook(course) as gradebook:
        student, class_id = find_student(gradebook, student), find_class(gradebook, class_name, may_add=True)
        if is_correction:
            transfers.correct_class(gradebook, student, class_id)
        else:
            transfers.Transfers(gradebook).move_student(student, class_id)
    return gradebook.students.names[student], gradebook.students.class_names[class_id]


def set_allowance(course: Course, student: str, duration: str, class_name: str = "") -> tuple[str, timedelta]:
    """Give `student` the extra time `duration` after every deadline. Return their name and that time."""
    try:
        allowance = parse_duration(duration)
    except ValueError as error:
        raise UsageError(str(error)) from None
    with edit_gradebook(course) as gradebook:
        student = find_student(gradebook, student, class_name)
        gradebook.students.set_allowance(student, allowance)
    return gradebook.students.names[student], allowance
