"""`build` refuses a lesson whose handout would hold a solution or a held-back row."""

import re
import shutil

import pytest

from beadbox.authoring.builder import build_lesson
from beadbox.core.errors import LessonError
from beadbox.core.files import read_files, write_file
from starter_lesson import LESSON, append_text, create_course, replace_text
from support import ENTROPY, run_beadbox

SOLUTION = "sum(numbers) / len(numbers)"


def delete_declaration(course, name, lesson=LESSON):
    path = course.get_authored_directory(lesson) / "checks.py"
    pattern = rf'(?ms)^lesson\.\w+\(\s*"{name}",.*?(?=^lesson\.|\Z)'
    text, count = re.subn(pattern, "", path.read_text(encoding="utf-8"))
    assert count == 1
    write_file(path, text)


@pytest.fixture
def built_course(tmp_path):
    """A course with the starter lesson built, whose headings do not identify the answers."""
    course = create_course(tmp_path / "course")
    replace_text(course, "lesson.md", "### Task", "### Part")
    replace_text(course, "lesson.md", "### Question", "### Puzzle")
    build_lesson(course, LESSON, verify=False)
    return course


def test_no_command_releases_a_task_whose_declaration_was_deleted(course):
    before = read_files(course.get_release_directory(ENTROPY))
    delete_declaration(course, "loaded_die", ENTROPY)
    for command in (["build", "--force"], ["release"], ["lab"], ["otter"]):
        error = run_beadbox(*command, ENTROPY, cwd=course.root, expect_success=False).stderr
        assert f"{ENTROPY}/lesson.md: `loaded_die`" in error and "checks.py does not declare it" in error
    assert read_files(course.get_release_directory(ENTROPY)) == before and not course.get_handout_path(ENTROPY).exists()


@pytest.mark.parametrize("name", ["doubled_box", "spinner_bits", "rare_bead", "calmest"])
def test_the_heading_identifies_an_answer_when_no_earlier_build_is_left(course, name):
    delete_declaration(course, name, ENTROPY)
    for directory in ("source", "release", ".beadbox/masters"):
        shutil.rmtree(course.root / directory, ignore_errors=True)
    with pytest.raises(LessonError, match=f"`{name}` stands under the heading"):
        build_lesson(course, ENTROPY)


@pytest.mark.parametrize("deleted", [[], ["source", "release"], ["source", ".beadbox"]])
@pytest.mark.parametrize("name", ["mean", "further", "misleading"])
def test_an_earlier_build_identifies_an_answer(built_course, name, deleted):
    delete_declaration(built_course, name)
    for directory in deleted:
        shutil.rmtree(built_course.root / directory, ignore_errors=True)
    with pytest.raises(LessonError, match=f"`{name}` was an answer"):
        build_lesson(built_course, LESSON, force=True)


@pytest.mark.parametrize(("name", "suffix"), [("mean", "("), ("further", " ="), ("misleading", " =")])
def test_a_renamed_answer_is_recognised(built_course, name, suffix):
    delete_declaration(built_course, name)
    replace_text(built_course, "lesson.md", name + suffix, "renamed" + suffix)
    with pytest.raises(LessonError, match=f"`renamed` repeats the former answer `{name}`"):
        build_lesson(built_course, LESSON)


@pytest.mark.parametrize(
    ("file_name", "old", "new", "expected"),
    [
        ("checks.py", '"further"', '"furhter"', "furhter: it must be defined in one cell"),
        ("lesson.md", "Do not round.", "\n=== BEGIN MARK SCHEME ===\nA sum.", "MARK SCHEME ===` hides nothing"),
        ("lesson.md", "Do not round.", "\n### BEGIN SOLUTION\nAdd.\n### END SOLUTION", "SOLUTION` hides nothing"),
        ("lesson.md", 'show("balance")', "# BEGIN SOLUTION\nx = 1\n# END SOLUTION", "SOLUTION` hides nothing"),
        ("lesson.md", 'show("balance")', "### BEGIN HIDDEN TESTS\nx = 1", "TESTS` hides nothing"),
        ("lesson.md", SOLUTION, f"0\n\ndef mean(numbers):\n    return {SOLUTION}", "defines it more than once"),
        ("lesson.md", "def mean", "### GIVEN\ndef mean", "checks.py still declares it"),
        ("checks.py", "Checks()", "Checks()\nlesson.data('a')\nlesson.data('a', bool)", "a: it is declared twice"),
    ],
)
def test_other_leaks_are_refused(built_course, file_name, old, new, expected):
    write_file(built_course.root / "datasets/a.csv", "a\n1\n2\n")
    replace_text(built_course, file_name, old, new)
    with pytest.raises(LessonError, match=expected):
        build_lesson(built_course, LESSON)


def test_a_task_can_be_dropped_or_turned_into_given_code(course):
    path = course.get_authored_directory(ENTROPY) / "lesson.md"
    text = path.read_text(encoding="utf-8").replace("def column(", "### GIVEN\ndef column(")
    write_file(path, text.replace("```python\nspinner_bits = 5\n```", ""))
    delete_declaration(course, "column", ENTROPY)
    delete_declaration(course, "spinner_bits", ENTROPY)
    run_beadbox("release", ENTROPY, cwd=course.root)
    handout = course.get_handout_path(ENTROPY, ".ipynb").read_text(encoding="utf-8")
    assert "row[index] for row in table]" in handout and "GIVEN" not in handout and "spinner_bits" not in handout
    carried = build_lesson(course, "03-growing-the-tree", verify=False).run_solution()
    assert carried["column"]([[1, 2]], 1) == [2]


def test_given_code_needs_no_marker(tmp_path):
    course = create_course(tmp_path / "course")
    helper = '```python\ndef {}(x):\n    """Given."""\n    return x\n```'
    append_text(course, "lesson.md", "## A helper\n\n" + helper.format("first") + "\n\n```python\nlimit = 3\n```")
    append_text(course, "lesson.md", "### Task 2: guess\n\n```python\nmy_guess = 1\n```")
    replace_text(course, "lesson.md", "Add up the", helper.format("second") + "\n\nAdd up the")
    assert list(build_lesson(course, LESSON, verify=False).items) == ["mean", "further", "misleading"]


def test_code_that_the_previous_build_released_stays_given(built_course):
    append_text(
        built_course, "lesson.md", '## Extra\n\n```python\ndef twice(x):\n    """Given."""\n    return 2 * x\n```'
    )
    build_lesson(built_course, LESSON, verify=False)
    replace_text(built_course, "lesson.md", "## Extra", "## Task 2")
    assert build_lesson(built_course, LESSON, verify=False).run_solution()["twice"](2) == 4
