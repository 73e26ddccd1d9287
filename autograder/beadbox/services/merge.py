"""Merging another course into this one, as a class. The other course is read from a copy, so it never changes."""

import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from beadbox.core.course import Course
from beadbox.core.errors import ConfigurationError, UsageError
from beadbox.core.settings import SETTINGS_FILE_NAME, compute_class_id
from beadbox.core.settings_editor import edit_settings, set_table
from beadbox.gradebook import course_merging
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.deadlines import Deadlines
from beadbox.gradebook.lesson_results import list_outcomes, read_course_results
from beadbox.gradebook.merging import copy_directory
from beadbox.gradebook.participation import Participation
from beadbox.lessons.editions import copy_editions
from beadbox.services.refresh import refresh_course, refresh_outputs
from beadbox.services.roster import write_roster
from beadbox.services.synchronization import open_gradebook
from beadbox.submissions.roster import get_roster_class, list_roster_files

# A difference in one of these would change a class's scores or grades.
SHARED_SETTINGS = ("late", "grades", "attempts", "missing", "terms")


@dataclass
class MergeSummary:
    student_count: int
    added_lessons: list[str]
    differing_lessons: list[str] = field(default_factory=list)
    namesakes: list[str] = field(default_factory=list)
    changed_results: list[str] = field(default_factory=list)


def merge_course(course: Course, other_directory: Path, class_name: str = "", own_class_name: str = "") -> MergeSummary:
    """Add the students of the course in `other_directory`. Each class name is for a course's students who have none."""
    other = Course.find_course(other_directory)
    _check_courses(course, other)
    with tempfile.TemporaryDirectory() as temporary_directory:
        ignore = shutil.ignore_patterns(".git", ".venv", "exports", "pages", "lock")
        copy = Course(
            shutil.copytree(other.root, Path(temporary_directory, other.root.name), symlinks=True, ignore=ignore)
        )
        with open_gradebook(copy) as source, course.acquire_lock(), open_gradebook(course) as gradebook:
            source_outcomes = list_outcomes(refresh_outputs(source).lessons.values())
            outcomes = list_outcomes(read_course_results(gradebook).values())
            _require_class(source, class_name, "--class")
            _require_class(gradebook, own_class_name, "--own-class")
            course_merging.confine_to_classes(source, class_name)
            summary = _copy_course(source, gradebook, class_name, own_class_name)
            ids = course_merging.finish_merge(source, gradebook)
    results = refresh_course(Course(course.root))
    outcomes |= {(lesson, ids[student]): outcome for (lesson, student), outcome in source_outcomes.items()}
    index, new_outcomes = results.index, list_outcomes(results.lessons.values())
    for (lesson, student), outcome in outcomes.items():
        if outcome != (new_outcome := new_outcomes.get((lesson, student), "not set")):
            summary.changed_results.append(f"{lesson}, {index.names[student]}: {outcome} to {new_outcome}")
    namesakes = [index.find_students(index.names[student]) for student in ids.values()]
    summary.namesakes = sorted({" and ".join(map(index.describe_student, found)) for found in namesakes if found[1:]})
    return summary


def _copy_course(source: Gradebook, gradebook: Gradebook, class_name: str, own_class_name: str) -> MergeSummary:
    """Copy the records in one transaction and then the files, or only the files after an interruption."""
    course, ids = gradebook.course, course_merging.get_merged_ids(source, gradebook)
    own_classes = {*gradebook.students.classes.values(), compute_class_id(own_class_name)}
    if ids.keys() != source.students.names.keys() and (taken := own_classes & source.students.class_names.keys()):
        raise UsageError(f"This course already has the class {source.students.class_names[min(taken)]}.")
    summary = MergeSummary(len(source.students.names), _copy_lessons(source.course, course))
    if not ids:
        with gradebook.begin_transaction():
            course_merging.confine_to_classes(gradebook, own_class_name)
            _add_dates(gradebook, Course(course.root), {})
            gradebook.course = Course(course.root)  # with the new settings
            ids = course_merging.copy_records(source, gradebook)
            for lesson in source.course.list_lessons():
                if course_merging.adopt_results(source, gradebook, lesson, ids):
                    summary.differing_lessons.append(lesson)
    _copy_work(source.course, course, ids)
    _add_dates(source, Course(course.root), ids)
    _split_rosters(course, course, own_class_name)
    _split_rosters(source.course, course, class_name)
    return summary


def _check_courses(course: Course, other: Course) -> None:
    if course.root.is_relative_to(other.root):
        raise UsageError(f"{other.root} is this course, or holds it. Name another course.")
    if not all(path.is_relative_to(other.root) for path in other.list_protected_paths()):
        raise ConfigurationError(f"{other.root} keeps some of its data outside its folder. Move that inside first.")
    names = [name for name in SHARED_SETTINGS if getattr(course.settings, name) != getattr(other.settings, name)]
    names += ["time_zone"] * (str(course.settings.get_time_zone()) != str(other.settings.get_time_zone()))
    if names:
        advice = f"Make that the same in both {SETTINGS_FILE_NAME} files, since it applies to every class."
        raise ConfigurationError(f"The two courses differ in {', '.join(names)}. {advice}")


def _require_class(gradebook: Gradebook, class_name: str, option: str) -> None:
    has_classless_students = bool(gradebook.students.names) and not gradebook.students.classes
    if (has_classless_students or class_name) and not compute_class_id(class_name):
        raise UsageError(f"The students of {gradebook.course.root.name} have no class. Name it with {option}.")


def _copy_lessons(source: Course, course: Course) -> list[str]:
    """Copy the lessons that `course` lacks, and return their names. Every lesson gets the editions of both."""
    added_lessons = sorted(set(source.list_lessons()).difference(course.list_lessons()))
    for name in ("datasets", "notebooks/common", ".beadbox/masters") if added_lessons else ():
        copy_directory(source.root / name, course.root / name)
    for lesson in source.list_lessons():
        copy_editions(source, course, lesson)
    for lesson in added_lessons:
        for get_directory in (Course.get_authored_directory, Course.get_release_directory, Course.get_source_directory):
            copy_directory(get_directory(source, lesson), get_directory(course, lesson))
    return added_lessons


def _copy_work(source: Course, course: Course, ids: Mapping[str, str]) -> None:
    copy_directory(source.root / "unplaced", course.root / "unplaced")
    for student, target in ids.items():
        for directory, target_directory in zip(
            *map(Course.list_student_directories, (source, course), (student, target), strict=True), strict=True
        ):
            for lesson_directory in directory.glob("*/"):
                if not any((target_directory / lesson_directory.name).glob("[!.]*")):
                    copy_directory(lesson_directory, target_directory / lesson_directory.name)


def _add_dates(source: Gradebook, course: Course, ids: Mapping[str, str]) -> None:
    """Write the dates of `source` into the settings of `course`: deadlines by class, and extensions by id."""
    is_own, settings = source.course == course, course.settings
    classes = {name: {"deadlines": dict(item.deadlines)} for name, item in settings.classes.items() if not is_own}
    extensions = {} if is_own else {lesson: dict(table) for lesson, table in settings.extensions.items()}
    for lesson in source.course.list_lessons():
        deadlines = Deadlines(Participation(source, lesson))
        for class_id, name in source.students.class_names.items():
            if deadline := deadlines.get_class_deadline(class_id):
                classes.setdefault(name, {"deadlines": {}})["deadlines"][lesson] = f"{deadline:%Y-%m-%d %H:%M}"
        for student, deadline in (deadlines.extensions | deadlines.unmatched_extensions).items():
            extensions.setdefault(lesson, {})[ids.get(student, student)] = f"{deadline:%Y-%m-%d %H:%M}"
    with edit_settings(course) as document:
        for name, values in {"deadlines": {}, "classes": classes, "extensions": extensions}.items():
            set_table(document, name, values)


def _split_rosters(source: Course, course: Course, class_name: str) -> None:
    """Copy the rosters of `source` into `course` as those of single classes. A course's roster is of `class_name`."""
    for path in list_roster_files(source):
        if source != course:
            write_roster(course, get_roster_class(path) or class_name or source.root.name, path.read_bytes())
        elif class_name and not get_roster_class(path):
            write_roster(course, class_name, path.read_bytes())
            path.unlink()
