import pytest

from beadkit import resources


@pytest.fixture
def load_pictures():
    """Return a function that loads the namespace of a lesson's `pictures.py`."""
    return lambda lesson: resources.run_file(lesson.directory / "pictures.py", lesson.directory)


@pytest.fixture
def lesson(request, lessons):
    """The lesson that the test module names in `LESSON_NAME`, after its solution has run."""
    named_lesson = lessons(request.module.LESSON_NAME)
    assert named_lesson.run_solution()
    return named_lesson


@pytest.fixture
def solution(lesson):
    return lesson.checks.solution


@pytest.fixture
def pictures(lesson, load_pictures):
    return load_pictures(lesson)
