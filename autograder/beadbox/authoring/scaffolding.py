"""Creating a course, or a lesson in a course."""

import re
from collections.abc import Sequence
from pathlib import Path

from beadbox.authoring.builder import build_lesson
from beadbox.authoring.upgrade import install_shipped_files, read_shipped_files
from beadbox.core.course import Course
from beadbox.core.errors import UsageError
from beadbox.core.files import read_files, write_files
from beadbox.core.settings import SETTINGS_FILE_NAME, TEMPLATE
from beadbox.gradebook.database import Gradebook
from beadkit.resources import MANIFEST

# Exists until `init` has finished. It is a directory, so that creating it is a single step.
INIT_MARKER = ".beadbox-init-incomplete"
GITIGNORE = """\
# Students' work and marks, and the secret seed, stay out of git.
.beadbox/
submitted/
versions/
unplaced/
autograded/
feedback/
reports/
exports/
my-work/
handouts/
gradebook.db
roster.*
rosters/
__pycache__/
.ipynb_checkpoints/
"""
NBGRADER_CONFIG = """\
# Lets stock nbgrader work on this course. beadbox's own settings are in beadbox.toml.
c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "default_course"
"""


def init_course(directory: Path, lessons: Sequence[str] | None = None) -> Course:
    """Create a course with the shipped lessons in `directory`, and build `lessons`, by default all."""
    course = Course(directory.resolve())
    marker = course.root / INIT_MARKER
    if directory.exists() and not marker.is_dir() and (not directory.is_dir() or any(directory.iterdir())):
        advice = "To complete or update the course in it, run `beadbox upgrade` there"
        advice = advice if (directory / SETTINGS_FILE_NAME).is_file() else "Choose a new name"
        raise UsageError(f"{directory} is already there and is not an empty folder. {advice}.")
    marker.mkdir(parents=True, exist_ok=True)
    defaults = {SETTINGS_FILE_NAME: TEMPLATE, ".gitignore": GITIGNORE, "nbgrader_config.py": NBGRADER_CONFIG}
    write_files(course.root, {name: defaults[name].encode() for name in defaults if not (directory / name).exists()})
    shipped_files = read_shipped_files()
    install_shipped_files(course, shipped_files)
    course.get_seed()
    with Gradebook.open(course):
        pass
    for name in course.list_authored_lessons() if lessons is None else lessons:
        files = read_files(course.get_authored_directory(name))
        is_unedited = all(shipped_files.get(f"notebooks/{name}/{path}") == files[path] for path in files)
        build_lesson(course, name, verify=not is_unedited)  # shipped lessons were verified before their release
    marker.rmdir()
    return course


def create_lesson(course: Course, name: str) -> Path:
    """Copy the starter lesson to `name`, build it and return its directory. It also completes an interrupted call."""
    if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,60}", name):
        raise UsageError(f"{name!r} cannot name a lesson. Use letters, digits and hyphens, like 17-my-lesson.")
    directory, starter = course.get_authored_directory(name), read_files(Path(__file__).with_name("starter"))
    is_unedited = name != "common" and directory.is_dir() and read_files(directory).items() <= starter.items()
    is_interrupted = is_unedited and not (course.get_source_directory(name) / MANIFEST).is_file()
    is_taken = directory.exists() or name.casefold() in map(str.casefold, ["common", *course.list_lessons()])
    if is_taken and not is_interrupted:
        raise UsageError(f"There is a {name} already. Choose a new name.")
    write_files(directory, starter)
    build_lesson(course, name)
    return directory
