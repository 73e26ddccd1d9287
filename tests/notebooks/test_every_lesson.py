"""Invariants of every lesson. Lesson-specific values are tested in one file per lesson."""

import json
import re
import subprocess
import sys

import jupytext
import nbformat
import pytest

from beadbox.authoring.builder import create_student_files
from beadbox.authoring.mutation_testing import prove_lesson
from beadbox.core.files import write_files
from beadbox.declare import Question, WrittenQuestion
from beadbox.execution import sandbox
from beadbox.execution.backends import read_backend_config, select_backend
from beadbox.grading.lesson.assignment import LessonAssignment
from beadbox.grading.lesson.grader import create_lesson_grader
from beadbox.notebook.cells import get_nbgrader_metadata, get_source
from support import CHECKOUT, LESSONS, create_solved_notebook, get_failed_tasks

pytestmark = pytest.mark.parametrize("name", LESSONS)


def test_it_needs_no_library_that_the_wasm_back_end_lacks(lessons, name, monkeypatch):
    monkeypatch.setattr(sandbox, "get_unavailable_reason", lambda: "there is no sandbox")
    lesson = lessons(name)
    assert select_backend(LessonAssignment(lesson, read_backend_config(lesson.course)).backend_config) == "wasm"


# Runs a notebook with IPython where beadbox cannot be imported, and sets every control to its minimum and maximum.
RUN_NOTEBOOK_SCRIPT = """
import json, sys
sys.modules["beadbox"] = None
sys.path.insert(0, ".")
import IPython, IPython.display, ipywidgets
shell = IPython.InteractiveShell.instance()
outputs = []
def record_output(output, raw=False):
    if isinstance(output, ipywidgets.Box):
        for child in output.children:
            record_output(child)
        for control in output.children:
            bounds = [getattr(control, "min", None), getattr(control, "max", None)]
            trait = "index" if hasattr(control, "options") else "value"
            for bound in [0, len(control.options) - 1] if trait == "index" else bounds if None not in bounds else []:
                setattr(control, trait, bound)
                record_output(output.children[-1])
    elif isinstance(output, ipywidgets.Widget):
        outputs.append(str(getattr(output, "value", "")))
    else:
        outputs.append(output["text/html"] if raw else output._repr_html_() if hasattr(output, "_repr_html_") else "")
IPython.display.display = record_output
for source in json.load(sys.stdin):
    shell.run_cell(source).raise_error()
import beadkit, os
assert os.path.samefile(os.path.dirname(beadkit.__file__), "beadkit")
json.dump(outputs, open("outputs.json", "w"))
"""


def run_notebook(lesson, notebook, directory):
    write_files(directory, create_student_files(lesson.course, lesson.name))
    sources = [get_source(cell) for cell in notebook["cells"] if cell["cell_type"] == "code"]
    process = subprocess.run(
        [sys.executable, "-c", RUN_NOTEBOOK_SCRIPT],
        input=json.dumps(sources),
        cwd=directory,
        capture_output=True,
        text=True,
    )
    assert (process.returncode, process.stderr) == (0, ""), process.stdout[-3000:]
    return json.loads((directory / "outputs.json").read_text())


def test_lesson_has_the_required_items_and_guide_sections(lessons, name):
    lesson = lessons(name)
    item_types = [type(item) for item in lesson.items.values()]
    assert 8 <= len(lesson.tasks) <= 10
    assert item_types.count(Question) >= 2
    assert item_types.count(WrittenQuestion) in (1, 2)
    assert all(task.also_right for task in lesson.tasks.values())
    assert sum(len(task.mistakes) < 2 for task in lesson.tasks.values()) <= 2
    assert max(len(re.sub(r"(?s)```.*?```", "", text).split()) for text in lesson.edition.prose) < 200
    guide = (lesson.course.get_authored_directory(name) / "guide.md").read_text(encoding="utf-8")
    for heading in ("Before the lesson", "Plan", "Unplugged", "Misconceptions", "Discussion"):
        assert f"## {heading}" in guide


def test_committed_notebooks_are_valid_and_up_to_date(lessons, name):
    course = lessons(name).course
    for directory in ("source", "release"):
        path = f"{directory}/{name}/{name}.ipynb"
        assert (course.root / path).read_bytes() == (CHECKOUT / path).read_bytes(), "run `beadbox build`"
        nbformat.validate(nbformat.read(course.root / path, 4))


def test_release_notebook_runs_and_reports_every_task_as_not_started(lessons, name, tmp_path):
    lesson = lessons(name)
    *outputs, summary = run_notebook(lesson, lesson.release, tmp_path)
    assert f"{len(lesson.code_answer_names) + 1} things to do" in summary
    assert [text for text in outputs if "<b>✗" in text or "<b>✓" in text] == []
    assert sum("is not started" in text for text in outputs) == len(lesson.tasks)


def test_solved_notebook_passes_its_checks_and_renders_its_pictures(lessons, name, tmp_path):
    lesson = lessons(name)
    *outputs, summary = run_notebook(lesson, create_solved_notebook(lesson, "Student A"), tmp_path)
    assert "All your code is done" in summary
    assert [text for text in outputs if "<b>✗" in text or "<b>…" in text] == []
    assert sum("is right on all" in text for text in outputs) == len(lesson.tasks)
    images = re.findall(r"<img[^>]*>", "".join(outputs))
    assert images or "<svg" in "".join(outputs)
    assert all(re.search(r'alt="[^"]{15,}"', image) for image in images)


def test_solved_notebook_gets_full_score_as_a_script_and_in_reverse_cell_order(lessons, name):
    notebook = create_solved_notebook(lessons(name))
    script = jupytext.writes(nbformat.from_dict(notebook), "py:percent")
    with create_lesson_grader(lessons(name), "tests") as grader:
        for content in (script, json.dumps(notebook | {"cells": notebook["cells"][::-1]})):
            assert get_failed_tasks(grader.grade_submission("s01", {"work": content.encode()}).result) == {}


def test_handout_contains_no_solution_hidden_check_or_seed(lessons, name):
    lesson = lessons(name)
    files = create_student_files(lesson.course, name)
    cells = json.loads(files.pop(f"{name}.ipynb"))["cells"]
    handout_text = "\n".join([*map(get_source, cells), *(data.decode(errors="replace") for data in files.values())])
    assert not re.search(r"BEGIN (SOLUTION|HIDDEN)|(import|from) beadbox|def inputs", handout_text)
    assert lesson.course.get_seed() not in handout_text
    compact_text = "".join(handout_text.split())
    for task, item in lesson.items.items():
        body = (
            get_source(lesson.answer_cells[task])
            if isinstance(item, WrittenQuestion)
            else lesson.get_solution_body(task)
        )
        assert "".join(body.split()) not in compact_text, task
        assert not isinstance(item, Question) or item.why not in handout_text
    for dataset_name, dataset in lesson.checks.datasets.items():
        assert lesson.run_solution() and files[f"data/{dataset_name}.csv"].count(b"\n") == len(dataset.given) + 1
    assert all("outputs" not in cell or cell["outputs"] == [] for cell in cells)
    assert {
        get_nbgrader_metadata(cell)["grade_id"] for cell in cells if get_nbgrader_metadata(cell).get("solution")
    } == set(lesson.items)


def test_checks_catch_a_sample_of_mutants_and_accept_correct_solutions(lessons, name):
    report = prove_lesson(lessons(name), seed_count=4, mutant_interval=12)
    assert report.killed_mutant_count
    assert len(report.missed_mutants) <= 1
    assert (report.rejected_answers, report.misidentified_mistakes, report.surviving_shortcuts) == ([], [], [])
    assert report.killed_shortcut_count or report.equivalent_shortcuts
