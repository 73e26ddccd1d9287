"""The files of a course that one lesson is built and graded from, by their path in the course."""

from pathlib import Path

from beadbox.core.course import LESSON_FILE_NAME, Course
from beadbox.core.datasets import find_dataset
from beadbox.core.files import list_files
from beadbox.core.settings import SETTINGS_FILE_NAME
from beadbox.declare import Checks
from beadbox.lessons.editions import list_edition_files
from beadbox.lessons.lesson import Lesson
from beadbox.lessons.named_mistakes import get_mistakes_path
from beadkit.resources import MANIFEST


def read_build_inputs(course: Course, name: str, checks: Checks) -> dict[str, bytes]:
    paths = [path for file, path in list_files(course.get_authored_directory(name)).items() if file != "guide.md"]
    paths += list_files(course.get_authored_directory("common")).values()
    paths += [find_dataset(dataset.path) for dataset in checks.datasets.values()]
    paths += [course.get_authored_directory(lesson) / LESSON_FILE_NAME for lesson in checks.carried_functions]
    return _read_paths(course, [*paths, get_mistakes_path(course, name)])


def create_bundle(lesson: Lesson) -> dict[str, bytes]:
    """Return what a grader on another computer needs, in the default layout whatever is configured here."""
    course, source = lesson.course, lesson.course.get_step_directory("source")
    paths = [*list_files(source / lesson.name).values(), *source.glob(f"*/{MANIFEST}")]
    files = {f"source/{path.relative_to(source).as_posix()}": path.read_bytes() for path in paths}
    paths = [course.root / SETTINGS_FILE_NAME, *list_edition_files(course, lesson.name)]
    paths += course.root.glob("notebooks/*/checks.py")  # they declare which of its solutions other handouts carry
    return files | _read_paths(course, paths) | read_build_inputs(course, lesson.name, lesson.checks)


def _read_paths(course: Course, paths: list[Path]) -> dict[str, bytes]:
    return {path.relative_to(course.root).as_posix(): path.read_bytes() for path in paths if path.is_file()}
