"""A course whose only lesson is the starter of `beadbox new`, which is quick to build."""

import shutil
from pathlib import Path

import beadbox.authoring
from beadbox.core.course import Course
from beadbox.core.files import write_file

LESSON = "17-mean"
STARTER_DIRECTORY = Path(beadbox.authoring.__file__).with_name("starter")


def create_course(directory):
    """Return a course in `directory` whose lesson is authored but not built."""
    write_file(directory / "beadbox.toml", "format = 1\n")
    shutil.copytree(STARTER_DIRECTORY, directory / "notebooks" / LESSON, ignore=shutil.ignore_patterns("__pycache__"))
    return Course(directory)


def replace_text(course, file_name, old_text, new_text):
    path = course.get_authored_directory(LESSON) / file_name
    text = path.read_text(encoding="utf-8")
    assert old_text in text
    write_file(path, text.replace(old_text, new_text))


def append_text(course, file_name, text):
    path = course.get_authored_directory(LESSON) / file_name
    write_file(path, f"{path.read_text(encoding='utf-8')}\n{text}\n")
