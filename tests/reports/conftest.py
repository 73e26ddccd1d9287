import shutil

import pytest

from beadbox.authoring.builder import built
from beadbox.core.course import Course
from beadbox.services.grade import grade
from support import ENTROPY, hand_in, solved

ROSTER = "id,name\nana,Ana Ruiz\nbold,<b>x</b>\nempty,Empty File\nsum,=1+1\naway,Not Here\n"
LONG_LINE = "# " + "long" * 60


@pytest.fixture(scope="session")
def graded_once(small_course, tmp_path_factory):
    course = Course(shutil.copytree(small_course.root, tmp_path_factory.mktemp("pages") / "course"))
    lesson = built(course, ENTROPY)
    slip = lesson.rewritten("entropy", lesson.tasks["entropy"].mistakes[0]).replace(
        "return", f"{LONG_LINE}\n    return"
    )
    (course.root / "roster.csv").write_text(ROSTER, encoding="utf-8")
    hand_in(course, ENTROPY, "ana", solved(lesson, entropy=slip, rare_bead="It is low."), "Copy of it.ipynb")
    hand_in(course, ENTROPY, "bold", solved(lesson, entropy=slip, rare_bead="<b>x</b> **y** </textarea><img src=x>"))
    hand_in(course, ENTROPY, "sum", solved(lesson, rare_bead="=1+1"))
    hand_in(course, ENTROPY, "empty", b"")
    grade(course, ENTROPY)
    return course


@pytest.fixture
def graded(graded_once, tmp_path):
    """A test's own copy of a small graded class."""
    return Course(shutil.copytree(graded_once.root, tmp_path / "3.b (jesen) #1 [2027]"))


@pytest.fixture
def page(browser):
    with browser.new_page() as page:
        yield page
