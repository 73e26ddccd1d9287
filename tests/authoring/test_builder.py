"""The commands `init`, `new`, `build`, `release` and `upgrade`."""

import json
import os
import subprocess
import sys

import pytest

from beadbox.authoring import upgrade
from beadbox.authoring.builder import build_lesson, create_student_files
from beadbox.authoring.handout import create_working_copy
from beadbox.authoring.scaffolding import create_lesson
from beadbox.core.errors import LessonError
from beadbox.core.files import read_files
from beadbox.services.grade import grade_lesson
from support import ENTROPY, create_solved_notebook, run_beadbox, write_submission


def replace_once(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


@pytest.mark.parametrize(
    ("file_name", "old", "new", "expected_text"),
    [
        ("checks.py", 'lesson.choice("further"', 'lesson.choice("mean"', "task mean: it is declared twice"),
        ("checks.py", '"whole-division"', '"not-divided"', "task mean: two mistakes have one id"),
        ("checks.py", '(" / ", " // ")', '(" / ", " * 1 / ")', "task mean: the checks let the mistake whole-division"),
        ("checks.py", '(" / ", " // ")', '("nowhere", "")', "task mean: mistake whole-division: it needs"),
        (
            "checks.py",
            'body="return sum(numbers)"',
            'body="return sum(numbers[:100]) / len(numbers)"',
            "task mean: no example tells",
        ),
        ("checks.py", "number / len(numbers)", "number", "task mean: right answer 1 is rejected"),
        ("checks.py", "range(1, 12)", "range(0, 12)", "task mean: the solution fails on one of its inputs"),
        ("checks.py", "rng.randint", "rng.randit", "task mean: AttributeError"),
        ("lesson.md", "def mean(", "def average(", "task mean: it must be defined in one cell, not 0"),
        ("lesson.md", 'show("balance")', 'def mean(x):\n    "Again."\n    return 1', "task mean: it must be defined"),
        ("lesson.md", 'show("balance")', "middle = mean(throws)", "must stand under `with when_ready():`"),
        ("lesson.md", 'show("balance")', "show(", "Python cannot read the line"),
    ],
)
def test_an_authors_error_names_the_file_and_the_task(course, file_name, old, new, expected_text):
    directory = create_lesson(course, "17-mine")
    before = read_files(course.get_release_directory("17-mine"))
    replace_once(directory / file_name, old, new)
    with pytest.raises(LessonError) as error:
        build_lesson(course, "17-mine")
    assert f"notebooks/17-mine/{file_name}" in str(error.value) and expected_text in str(error.value)
    assert read_files(course.get_release_directory("17-mine")) == before


def test_an_edited_notebook_is_never_overwritten(course):
    path = course.get_release_directory(ENTROPY) / f"{ENTROPY}.ipynb"
    replace_once(path, "A friend holds", "Your teacher holds")
    edited = path.read_bytes()
    assert "was edited after it was built" in run_beadbox("build", "2", cwd=course.root, expect_success=False).stderr
    assert path.read_bytes() == edited
    run_beadbox("build", "2", "--force", cwd=course.root)
    assert list(read_files(course.private_directory / "edited").values()) == [edited] != [path.read_bytes()]


def test_a_working_copy_is_never_overwritten(course):
    create_working_copy(course, ENTROPY).write_text("my work")
    assert create_working_copy(course, ENTROPY).read_text() == "my work"


@pytest.mark.parametrize(
    ("arguments", "expected_text"),
    [
        (["grade", "calculus"], "There is no lesson 'calculus'"),
        (["release", "e"], "could mean"),
        (["grade", "entropy"], "Nothing is handed in"),
        (["build", "--course", "nowhere"], "There is no folder"),
        (["init", "."], "is not an empty folder"),
        (["new", ENTROPY], "already"),
        (["new", "../up"], "cannot name a lesson"),
    ],
)
def test_an_invalid_argument_gives_a_one_line_error(course, arguments, expected_text):
    (line,) = run_beadbox(*arguments, cwd=course.root, expect_success=False).stderr.splitlines()
    assert expected_text in line


def test_release_needs_confirmation_while_carried_solutions_are_still_open(course):
    run_beadbox("release", "entropy", cwd=course.root)
    assert (
        f"carries solutions of {ENTROPY}" in run_beadbox("release", "3", cwd=course.root, expect_success=False).stderr
    )
    assert not course.get_handout_path("03-growing-the-tree").exists()
    run_beadbox("close", "entropy", cwd=course.root)
    run_beadbox("release", "3", cwd=course.root)


def test_upgrade_keeps_edits_and_scores(course, lessons, monkeypatch):
    write_submission(course, ENTROPY, "s01", create_solved_notebook(lessons(ENTROPY)))
    grade_lesson(course, ENTROPY)
    run_beadbox("override", ENTROPY, "s01", "rare_bead", "1", cwd=course.root)
    guide, unedited_path = course.get_authored_directory(ENTROPY) / "guide.md", "notebooks/03-growing-the-tree/guide.md"
    replace_once(guide, "Students build", "My students build")
    lesson_path = f"notebooks/{ENTROPY}/lesson.md"
    newer_files = upgrade.read_shipped_files() | {unedited_path: b"new guide", "datasets/new.csv": b"a\n1\n"}
    newer_files[lesson_path] = newer_files[lesson_path].replace(b"A friend holds", b"Someone holds")
    monkeypatch.setattr(upgrade, "read_shipped_files", lambda: newer_files)
    monkeypatch.setattr(type(course), "list_authored_lessons", lambda _: [ENTROPY])
    assert len(upgrade.upgrade_lessons(course)) == 3 and upgrade.upgrade_lessons(course) == []
    assert (
        "My students" in guide.read_text(encoding="utf-8")
        and b"A friend holds" in (course.root / lesson_path).read_bytes()
    )
    assert (course.root / "newer" / lesson_path).read_bytes() == newer_files[lesson_path]
    assert (course.root / unedited_path).read_bytes() == b"new guide"
    assert grade_lesson(course, ENTROPY).results[0].score == 11


PRINT_INPUT_DIGESTS = """
from beadbox.authoring.builder import load_or_build_lesson
from beadbox.core.course import Course
from beadbox.core.files import compute_digest
from beadbox.lessons.test_suite import TestSuite
from beadkit.formatting import format_value
course = Course.find_course()
for name in course.list_authored_lessons():
    lesson = load_or_build_lesson(course, name)
    for task in lesson.tasks.values():
        inputs = [format_value(case.arguments, 10**6) for case in TestSuite(lesson, task, "1").cases]
        print(name, task.name, compute_digest({}, inputs))
"""


def test_a_seed_gives_the_same_inputs_in_every_process(full_course):
    def compute_input_digests(hash_seed):
        command, environment = [sys.executable, "-c", PRINT_INPUT_DIGESTS], os.environ | {"PYTHONHASHSEED": hash_seed}
        return subprocess.check_output(command, cwd=full_course.root, env=environment, text=True).splitlines()

    assert compute_input_digests("1") == compute_input_digests("2")


def test_loading_a_built_lesson_imports_no_build_step(course):
    script = (
        "import sys; from beadbox.authoring.builder import Course, load_or_build_lesson\n"
        f"load_or_build_lesson(Course.find_course(), {ENTROPY!r}); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], cwd=course.root, text=True).split()
    assert [name for name in modules if name.startswith(("beadbox.authoring.", "jupytext"))] == [
        "beadbox.authoring.builder"
    ]


def test_nothing_that_a_teacher_left_in_release_reaches_students(course, lessons):
    expected_files, path = (
        create_student_files(course, ENTROPY),
        course.get_release_directory(ENTROPY) / f"{ENTROPY}.ipynb",
    )
    for directory in (course.get_source_directory(ENTROPY), course.get_release_directory(ENTROPY)):
        (directory / "my solution.ipynb").write_text(json.dumps(create_solved_notebook(lessons(ENTROPY))))
    assert create_student_files(course, ENTROPY) == expected_files
    path.write_text(json.dumps(create_solved_notebook(lessons(ENTROPY))))
    assert "was edited" in run_beadbox("release", "2", cwd=course.root, expect_success=False).stderr
