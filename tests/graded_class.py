"""Fixtures for the tests of pages: a small graded class, and a browser page."""

import shutil

import pytest

from beadbox.authoring.builder import load_or_build_lesson
from beadbox.core.course import Course
from beadbox.services.grade import grade_lesson
from support import ENTROPY, create_solved_notebook, write_submission

ROSTER = "id,name\nana,Ana Ruiz\nbold,<b>x</b>\nempty,Empty File\nsum,=1+1\naway,Not Here\n"
LONG_LINE = "# " + "long" * 60


@pytest.fixture(scope="session")
def shared_graded_course(small_course, tmp_path_factory):
    course = Course(shutil.copytree(small_course.root, tmp_path_factory.mktemp("pages") / "course"))
    lesson = load_or_build_lesson(course, ENTROPY)
    wrong_answer = lesson.render_answer_cell("entropy", lesson.tasks["entropy"].mistakes[0]).replace(
        "return", f"{LONG_LINE}\n    return"
    )
    (course.root / "roster.csv").write_text(ROSTER, encoding="utf-8")
    write_submission(
        course,
        ENTROPY,
        "ana",
        create_solved_notebook(lesson, entropy=wrong_answer, rare_bead="It is low."),
        "Copy of it.ipynb",
    )
    write_submission(
        course,
        ENTROPY,
        "bold",
        create_solved_notebook(lesson, entropy=wrong_answer, rare_bead="<b>x</b> **y** </textarea><img src=x>"),
    )
    write_submission(course, ENTROPY, "sum", create_solved_notebook(lesson, rare_bead="=1+1"))
    write_submission(course, ENTROPY, "empty", b"")
    grade_lesson(course, ENTROPY)
    return course


@pytest.fixture
def graded_course(shared_graded_course, tmp_path):
    """Return a copy that the test may modify."""
    return Course(shutil.copytree(shared_graded_course.root, tmp_path / "3.b (jesen) #1 [2027]"))


@pytest.fixture
def page(browser):
    with browser.new_page() as page:
        yield page
