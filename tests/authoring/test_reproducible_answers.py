"""`build` refuses a lesson whose expected answers differ between students or between runs."""

import pytest

from beadbox.authoring.builder import build_lesson
from beadbox.core.errors import LessonError
from beadbox.core.files import write_file
from starter_lesson import LESSON, append_text, create_course, replace_text
from support import run_beadbox

THROWS = "throws = [12, 15, 9, 14, 20]"


@pytest.mark.parametrize(
    ("given_code", "answer"),
    [
        ("", "personal = len(my_name)"),
        ("def count_letters():\n    return len(my_name)\nsize = count_letters()", "personal = size + 1"),
        ("size = 1\nif my_name:\n    size = 2", "personal = size"),
        ("from random import randint, seed\nseed(my_name)\nsize = randint(1, 99)", "personal = size"),
    ],
)
def test_an_answer_that_depends_on_the_students_name_is_refused(tmp_path, given_code, answer):
    course = create_course(tmp_path)
    replace_text(course, "lesson.md", THROWS, f"{THROWS}\n{given_code}")
    append_text(course, "lesson.md", f"How many?\n\n```python\n{answer}\n```")
    append_text(course, "checks.py", "lesson.number('personal', why='Count.')")
    with pytest.raises(LessonError, match="task personal: its answer depends on `my_name`"):
        build_lesson(course, LESSON)


def test_a_solution_that_depends_on_the_students_name_is_refused(tmp_path):
    replace_text(create_course(tmp_path), "lesson.md", "return sum(", "return len(my_name) + sum(")
    assert (
        "task mean: its answer depends on `my_name`" in run_beadbox("build", cwd=tmp_path, expect_success=False).stderr
    )


def test_the_name_and_sets_may_be_used_where_no_score_depends_on_them(tmp_path):
    course = create_course(tmp_path)
    greeting = "greeting = 'Hello ' + my_name\nif my_name:\n    print(greeting, len(throws))"
    replace_text(course, "lesson.md", THROWS, f"{THROWS}\n{greeting}")
    replace_text(course, "lesson.md", "return sum(", "return 0 * len(throws) + sum(")
    replace_text(course, "checks.py", "in range(1, 12)", "in map(len, sorted({'a', 'bb', 'ccc', 'dddd'}))")
    assert "Built" in run_beadbox("build", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("in range(1, 12)", "in map(len, {'a', 'bb', 'ccc', 'dddd'})", "task mean: the inputs"),
        ("rng.randint", "Random().randint", "task mean: the inputs"),
        ("Checks()", "Checks()\nlesson.data('a', lambda _: Random().random() < 0.5)", "set a: the held-back rows"),
    ],
)
def test_inputs_that_differ_from_run_to_run_are_refused(tmp_path, old, new, expected):
    replace_text(course := create_course(tmp_path), "checks.py", old, new)
    write_file(tmp_path / "datasets/a.csv", "\n".join(["a", *map(str, range(50))]))
    with pytest.raises(LessonError, match=f"{expected} differ from run to run"):
        build_lesson(course, LESSON)
