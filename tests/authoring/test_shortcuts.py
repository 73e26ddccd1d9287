"""`grade` fails a solution that takes a shortcut, and `prove` finds the shortcuts that a lesson's inputs miss."""

import json
import os
import re

import pytest

from beadbox.core.files import write_file
from solution_variants import CORRECT_SOLUTIONS, SHORTCUTS, build_answer_cell
from support import ENTROPY, create_solved_notebook, run_beadbox, write_submission

CUSTOM_LESSON = "17-own"
NEWTON_LESSON = '''# Roots

```python
from beadkit import check
```

Return the square root of the lowest of the positive numbers.

```python
def lowest_root(numbers):
    """The root of the lowest number, by Newton's method."""
    lowest = min(numbers)
    root = lowest + 1
    for _ in range(60):
        root = (root + lowest / root) / 2
    return root
```
'''
NEWTON_CHECKS = """from beadbox.declare import Checks

lesson = Checks()
lesson.task("lowest_root", examples=["lowest_root([9, 4])"], inputs=lambda rng: {inputs}, {options})
"""
ORDINARY_INPUTS = "[([90.5, 7.5],), ([2.5],)]"


@pytest.mark.parametrize("name", ["04-guessing-weights", "11-sorting-toys", "16-rules-and-neurons"])
def test_grade_fails_each_shortcut_and_passes_each_correct_solution(course, lessons, name):
    lesson, variants = lessons(name), {}
    for kind, table in [("shortcut", SHORTCUTS), ("correct", CORRECT_SOLUTIONS)]:
        for index, (task_name, variant) in enumerate(table[name]):
            variants[student := f"{kind}-{index}"] = task_name
            write_submission(
                course,
                name,
                student,
                create_solved_notebook(lesson, **{task_name: build_answer_cell(lesson, task_name, variant)}),
            )
    students = json.loads(run_beadbox("grade", name, "--json", cwd=course.root).stdout)["students"]
    scores = {
        student["id"]: {task["name"]: task["score"] for task in student["tasks"]}[variants[student["id"]]]
        for student in students
    }
    assert scores == {student: int(student.startswith("correct")) for student in variants}


def run_prove(course, inputs, options=""):
    """Prove a lesson that has these `inputs`, and return the output's lines on shortcuts."""
    course.get_authored_directory(CUSTOM_LESSON).mkdir(exist_ok=True)
    (course.get_authored_directory(CUSTOM_LESSON) / "lesson.md").write_text(NEWTON_LESSON)
    (course.get_authored_directory(CUSTOM_LESSON) / "checks.py").write_text(
        NEWTON_CHECKS.format(inputs=inputs, options=options)
    )
    output = run_beadbox("prove", CUSTOM_LESSON, "--seeds", 8, cwd=course.root, expect_success=False).stdout
    return re.findall(r"(?m)^  (\w+) shortcut: lowest_root: (\w+): (.*)", output)


def test_prove_fails_and_names_each_shortcut_that_ordinary_inputs_miss(course):
    shortcuts = run_prove(course, ORDINARY_INPUTS)
    assert {status for status, _, _ in shortcuts} == {"surviving"}
    assert {kind for _, kind, _ in shortcuts} >= {"tolerance", "bound", "sentinel", "clamp", "epsilon"}


def test_prove_accepts_a_declared_shortcut_only_if_it_passes_on_every_seed(course):
    options = 'equivalent_shortcuts={"sentinel": "No number is huge.", "numbers[:100]": "No list is long."}'
    sometimes_long = "[([5.0] * rng.choice([1, 100]) + [2.0],)]"
    shortcuts = run_prove(course, f"{ORDINARY_INPUTS} + {sometimes_long}", options)
    assert [status for status, _, text in shortcuts if "No number is huge." in text] == ["equivalent"]
    assert [status for status, _, text in shortcuts if "numbers[:100]" in text] == ["surviving"]


def test_the_starter_lesson_proves(course):
    run_beadbox("new", CUSTOM_LESSON, cwd=course.root)
    output = run_beadbox("prove", CUSTOM_LESSON, "--seeds", 8, cwd=course.root).stdout
    assert re.search(r"caught [1-9]\d* shortcuts on every seed; 0 survive; 0 are declared", output)


def test_prove_names_the_extra_if_cosmic_ray_is_missing(course, tmp_path):
    write_file(tmp_path / "blocked/cosmic_ray.py", "raise ImportError('not installed here')")
    search_path = os.pathsep.join(filter(None, [str(tmp_path / "blocked"), os.environ.get("PYTHONPATH")]))
    options = {"cwd": course.root, "expect_success": False, "env": os.environ | {"PYTHONPATH": search_path}}
    assert "its `prove` extra" in run_beadbox("prove", ENTROPY, "--seeds", 2, **options).stderr
