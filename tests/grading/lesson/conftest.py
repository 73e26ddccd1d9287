import json

import pytest

from beadbox.core.settings import Limits
from beadbox.execution.backends import create_backend
from beadbox.execution.protocol import BackendConfig
from beadbox.grading.lesson.grader import LessonGrader
from support import ENTROPY


@pytest.fixture(scope="package")
def lesson(lessons):
    return lessons(ENTROPY)


@pytest.fixture(scope="package")
def grader(lessons):
    lessons("03-growing-the-tree")  # the grader lists the course's other lessons only once, so build it first
    lesson = lessons(ENTROPY)
    backend = create_backend(BackendConfig([lesson.course.root], Limits(seconds=1)))
    yield LessonGrader(lesson, "tests", backend)
    backend.close()


@pytest.fixture(scope="package")
def grade_file(grader):
    def grade_file(notebook, file_name=f"{ENTROPY}.ipynb", **other_files):
        content = notebook if isinstance(notebook, bytes) else json.dumps(notebook).encode()
        return grader.grade_submission("s01", {file_name: content} | other_files).result

    return grade_file
