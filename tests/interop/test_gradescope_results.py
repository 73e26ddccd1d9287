"""What the Otter zip shows a student on Gradescope, and what it installs there."""

import json
import subprocess
import sys
import zipfile

import yaml

from beadbox.authoring.builder import load_or_build_lesson
from beadbox.core.files import write_file
from starter_lesson import LESSON, append_text, create_course, replace_text
from support import ENTROPY, create_solved_notebook, run_beadbox


def run_otter(course, name, notebook, directory):
    """Grade `notebook` with `otter run`, and return the `results.json` that Gradescope would read."""
    run_beadbox("otter", name, cwd=course.root)
    write_file(directory / "submission.ipynb", json.dumps(notebook))
    archive = course.root / "exports" / f"{name}-autograder.zip"
    command = [sys.executable, "-m", "otter", "run", "-a", archive, "submission.ipynb"]
    subprocess.run(command, cwd=directory, check=True, capture_output=True, timeout=600)
    return json.loads((directory / "results.json").read_bytes())


def test_scores_and_explanations_are_visible_only_once_published(course, tmp_path):
    notebook = create_solved_notebook(load_or_build_lesson(course, ENTROPY), spinner_bits="spinner_bits = 4")
    results = run_otter(course, ENTROPY, notebook, tmp_path)
    assert {test.get("visibility") for test in results["tests"]} == {"after_published"}
    assert results.keys() == {"tests"}  # a top-level `output` or `score` would be visible at once
    (failed_test,) = (test for test in results["tests"] if test["score"] < test["max_score"])
    assert failed_test["name"] == "spinner_bits" and "five halvings" in failed_test["output"]


def test_the_zip_reads_a_custom_dataset_and_requires_what_it_imports(tmp_path):
    course = create_course(tmp_path / "course")
    write_file(course.root / "datasets/fruit.csv", "voće;masa\nŠljiva;35,25\nTrešnja;8,5\n".encode("cp1250"))
    append_text(course, "checks.py", "fruit = lesson.data('fruit', lambda index: index == 1)")
    append_text(course, "checks.py", "def unused():\n    from sklearn import tree")
    replace_text(course, "checks.py", "    for length", "    yield ([row[1] for row in fruit.held],)\n    for length")
    results = run_otter(course, LESSON, create_solved_notebook(load_or_build_lesson(course, LESSON)), tmp_path)
    assert [test["score"] for test in results["tests"]] == [1, 1]
    archive = zipfile.ZipFile(course.root / "exports" / f"{LESSON}-autograder.zip")
    requirements = set(yaml.safe_load(archive.read("environment.yml"))["dependencies"][-1]["pip"])
    assert {"anyascii", "chardet", "msgspec", "scikit-learn", "tzlocal"} <= requirements
    assert not {"beadbox", "jupyterlab", "nbgrader"} & requirements
