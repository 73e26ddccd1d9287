"""The shipped lessons under stock nbgrader and Otter. `ALL_LESSONS=1` tests every lesson, not only the core six."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
lazy import sqlalchemy
lazy from nbgrader.api import Gradebook

from beadbox.authoring.handout import write_handouts
from beadbox.authoring.otter import write_autograder_zip
from beadbox.authoring.scaffolding import init_course
from beadbox.core.files import read_files, write_file
from beadbox.notebook.cells import serialize_notebook
from beadbox.services.grade import grade_lesson
from support import ENTROPY, LESSONS, create_solved_notebook, run_beadbox, write_submission
lazy from browser_support import expect, open_jupyter_lab

CORE_LESSONS = [name for name in LESSONS if name[:2] in ("02", "03", "04", "07", "08", "13")]


def run_module(module, *arguments, cwd, **variables):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"} | variables
    command = [sys.executable, "-m", module, *map(str, arguments)]
    process = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def block_beadbox_import(directory):
    """Return environment variables under which `import beadbox` fails, as on a student's computer."""
    write_file(directory / "beadbox.py", "raise ImportError('not installed here')")
    return {"PYTHONPATH": str(directory)}


def read_nbgrader_scores(course, name):
    with Gradebook(f"sqlite:///{course.gradebook_path}") as gradebook:
        return {
            submission.student.id: {
                grade.name.removeprefix("check_"): grade.auto_score for grade in submission.notebooks[0].grades
            }
            for submission in gradebook.assignment_submissions(name)
        }


@pytest.mark.parametrize("name", LESSONS if os.environ.get("ALL_LESSONS") else CORE_LESSONS)
def test_three_graders_give_the_same_scores(lessons, name, tmp_path):
    lesson, course = lessons(name), init_course(tmp_path / "course", [name])
    last_task = [task for task in lesson.tasks.values() if task.mistakes][-1]
    mistaken_answers = {last_task.name: lesson.render_answer_cell(last_task.name, last_task.mistakes[0])}
    notebooks = {
        "solved": create_solved_notebook(lesson),
        "blank": lesson.release,
        "mistake": create_solved_notebook(lesson, **mistaken_answers),
    }
    paths = {
        student: write_submission(course, name, student, serialize_notebook(notebook))
        for student, notebook in notebooks.items()
    }
    run_module("nbgrader", "autograde", name, cwd=course.root)
    stock_scores = read_nbgrader_scores(course, name)
    assert last_task.mistakes[0].hint in "".join(
        "".join(output.get("text", ""))
        for cell in json.loads((course.get_autograded_directory("mistake", name) / f"{name}.ipynb").read_bytes())[
            "cells"
        ]
        for output in cell.get("outputs", [])
    )
    results = grade_lesson(course, name).results
    scores = {result.id: {task.name: task.score for task in result.tasks} for result in results}
    assert scores == stock_scores == read_nbgrader_scores(course, name)
    assert [task for task, score in scores["mistake"].items() if score == 0] == [last_task.name]
    assert set(scores["blank"].values()) == {0} and 0 not in scores["solved"].values()

    archive = write_autograder_zip(course, name)
    for result in results:
        arguments = ["run", "-a", archive, "-o", tmp_path, paths[result.id]]
        run_module("otter", *arguments, cwd=tmp_path, **block_beadbox_import(tmp_path / "none"))
        tests = [test for test in json.loads((tmp_path / "results.json").read_bytes())["tests"] if "score" in test]
        expected = {task.name: task.score for task in result.tasks if task.kind != "written"}
        assert {test["name"]: test["score"] for test in tests} == expected
        assert (last_task.mistakes[0].hint in "".join(test["output"] for test in tests)) == (result.id == "mistake")


def test_a_lesson_passes_through_the_whole_nbgrader_workflow(lessons, tmp_path):
    lesson, course = lessons(ENTROPY), init_course(tmp_path / "course", [ENTROPY])
    (exchange := tmp_path / "exchange").mkdir()
    (student_directory := tmp_path / "student").mkdir()
    exchange_options = [
        f"--Exchange.root={exchange}",
        f"--Exchange.cache={tmp_path / 'cache'}",
        "--course=default_course",
    ]
    student_environment = block_beadbox_import(tmp_path / "none")
    run_module("nbgrader", "generate_assignment", ENTROPY, "--force", cwd=course.root)
    run_beadbox("build", ENTROPY, cwd=shutil.copytree(course.root, tmp_path / "copy"))  # regenerating is not an edit
    run_module("nbgrader", "release_assignment", ENTROPY, *exchange_options, cwd=course.root)
    run_module("nbgrader", "fetch_assignment", ENTROPY, *exchange_options, cwd=student_directory, **student_environment)
    fetched = b"".join(read_files(student_directory).values()).decode()
    assert "total += p" not in fetched and "import mark" not in fetched and "Drawing blue" not in fetched

    path = student_directory / ENTROPY / f"{ENTROPY}.ipynb"
    assert "is not started" in run_module("nbgrader", "validate", path, cwd=student_directory, **student_environment)
    notebook = json.loads(path.read_bytes())
    answers = {cell["id"]: cell["source"] for cell in create_solved_notebook(lesson)["cells"]}
    for cell in notebook["cells"]:
        cell["source"] = answers[cell["id"]]
    path.write_bytes(serialize_notebook(notebook))
    assert "Success" in run_module("nbgrader", "validate", path, cwd=student_directory, **student_environment)
    run_module("nbgrader", "submit", ENTROPY, *exchange_options, cwd=student_directory, **student_environment)
    run_module("nbgrader", "collect", ENTROPY, *exchange_options, cwd=course.root)
    run_module("nbgrader", "autograde", ENTROPY, cwd=course.root)
    run_module("nbgrader", "generate_feedback", ENTROPY, cwd=course.root)
    run_module("nbgrader", "export", cwd=course.root)
    (row,) = csv.DictReader((course.root / "grades.csv").open())
    assert (row["score"], row["max_score"]) == ("10.0", "12.0")
    assert "label_lists" not in course.get_feedback_path(row["student_id"], ENTROPY).read_text(encoding="utf-8")
    assert [(result.score, result.alerts) for result in grade_lesson(course, ENTROPY).results] == [(10, [])]
    run_module("nbgrader", "release_feedback", ENTROPY, *exchange_options, cwd=course.root)


def read_schema(path):
    inspector = sqlalchemy.inspect(sqlalchemy.create_engine(f"sqlite:///{path}", poolclass=sqlalchemy.NullPool))
    with inspector.bind.connect() as connection:
        version = connection.exec_driver_sql("SELECT * FROM alembic_version").fetchall()
    return version, {
        table: [(column["name"], str(column["type"]), column["nullable"]) for column in inspector.get_columns(table)]
        for table in inspector.get_table_names()
        if not table.startswith("beadbox_")
    }


def test_the_gradebook_schema_equals_nbgraders(course, tmp_path):
    Gradebook(f"sqlite:///{tmp_path / 'nbgrader.db'}").close()
    actual = read_schema(shutil.copy(course.gradebook_path, tmp_path / "beadbox.db"))
    assert actual == read_schema(tmp_path / "nbgrader.db")


def test_a_score_entered_in_the_formgrader_is_exported(lessons, browser, tmp_path):
    course = init_course(tmp_path / "course", [ENTROPY])
    write_submission(course, ENTROPY, "s01", create_solved_notebook(lessons(ENTROPY)))
    grade_lesson(course, ENTROPY)
    write_file(blank_path := course.root / "blank.ipynb", serialize_notebook(lessons(ENTROPY).release))
    with open_jupyter_lab(browser, blank_path) as page:
        server_url = page.url.partition("/lab")[0]
        page.route(lambda url: not url.startswith(server_url), lambda route: route.abort())
        page.goto(f"{server_url}/formgrader/gradebook/{ENTROPY}/{ENTROPY}")
        page.goto(server_url + page.get_by_role("link", name="Submission #1").get_attribute("href"))
        expect(page.locator("body")).to_contain_text("Drawing blue is a big surprise")
        page.wait_for_load_state("networkidle")
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.locator("input#rare_bead").fill("1.5")
            page.keyboard.press("Tab")
    run_beadbox("export", ENTROPY, cwd=course.root)
    assert "11.5" in (course.root / "exports" / f"{ENTROPY}.csv").read_text(encoding="utf-8")


def test_the_one_file_handout_runs_standalone_and_is_graded(course, lessons, tmp_path):
    notebook = json.loads(write_handouts(course, ENTROPY)[1].read_bytes())
    answers = {cell["id"]: cell["source"] for cell in create_solved_notebook(lessons(ENTROPY))["cells"]}
    for cell in notebook["cells"]:
        cell["source"] = answers.get(cell["id"], cell["source"])
    write_file(path := tmp_path / "empty" / "lesson.ipynb", serialize_notebook(notebook))
    student_environment = block_beadbox_import(tmp_path / "none")
    write_file(tmp_path / "none/beadkit.py", "raise ImportError('not installed here')")
    run_module("nbconvert", "--execute", "--inplace", path, cwd=path.parent, **student_environment)
    executed_notebook = path.read_text(encoding="utf-8")
    assert executed_notebook.count("Grading tries more inputs") == 2 * 8  # as HTML and as text
    assert "✗ `" not in executed_notebook and "waits for" not in executed_notebook
    write_submission(course, ENTROPY, "s01", executed_notebook)
    assert [(result.score, result.notes) for result in grade_lesson(course, ENTROPY).results] == [(10, [])]
