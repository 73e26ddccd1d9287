import pytest

from beadbox.core.course import Course
from beadbox.core.files import write_file
from beadbox.services.grade import grade_lesson
from nbgrader_course import write_course_files


@pytest.fixture
def course_root(tmp_path):
    """A course directory that does not exist yet. Its name contains glob and regex metacharacters."""
    return tmp_path / "3.b (jesen) [2027]"


@pytest.fixture
def grade_course(course_root):
    def grade_course(source_files, config="", scheduler=None, **submissions):
        """Write the assignment `ps1` and its `submissions` into `course_root`, and return the results by student id.

        `source_files` and each submission have the format that `write_course_files` accepts.
        """
        write_file(course_root / "nbgrader_config.py", config)
        course = Course(course_root)
        write_course_files(course.get_source_directory("ps1"), source_files)
        for student, files in submissions.items():
            write_course_files(course.get_submitted_directory(student, "ps1"), files)
        return {result.id: result for result in grade_lesson(course, "ps1", scheduler=scheduler).results}

    return grade_course
