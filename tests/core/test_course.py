"""Finding a course and its lessons, the course lock, and the error class of each failure."""

import subprocess
import sys

import pytest

from beadbox.core.course import Course
from beadbox.core.errors import ConfigurationError, NotFoundError, StateError, UsageError
from beadbox.core.files import write_file


def test_a_directory_outside_a_course_raises_not_found_error(tmp_path):
    with pytest.raises(NotFoundError, match="is not in a course"):
        Course.find_course(tmp_path)


@pytest.mark.parametrize(("query", "error_class"), [("bayes", NotFoundError), ("tree", UsageError)])
def test_an_unknown_or_ambiguous_lesson_raises_its_error_class(tmp_path, query, error_class):
    for name in ("01-small-tree", "02-large-tree"):
        write_file(tmp_path / "notebooks" / name / "lesson.md", "")
    with pytest.raises(error_class, match=query):
        Course(tmp_path).resolve_lesson(query)


def test_an_unsupported_layout_raises_configuration_error(tmp_path):
    write_file(tmp_path / "nbgrader_config.json", '{"CourseDirectory": {"db_url": "postgresql:///grades"}}')
    with pytest.raises(ConfigurationError, match="other than SQLite"):
        Course(tmp_path).get_step_directory("source")


def test_the_lock_is_exclusive_until_its_block_ends(tmp_path):
    with Course(tmp_path).acquire_lock(), pytest.raises(StateError), Course(tmp_path).acquire_lock():
        pass
    with Course(tmp_path).acquire_lock():  # raises StateError if the first block did not release the lock
        pass


def test_importing_the_core_modules_defers_slow_libraries():
    modules = ["core.course", "core.worksheets", "declare", "notebook.statements"]
    code = "".join(f"import beadbox.{module}\n" for module in modules) + "import sys; print(*sys.modules)"
    imported = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "beadbox.core.tables" in imported
    assert not imported & {"IPython", "babel", "chardet", "dateutil", "filelock", "openpyxl", "traitlets"}
