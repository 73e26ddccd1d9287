"""Code that leaves beadbox's environment: the Otter zip on Python 3.13, and students' code and the worker on 3.10."""

import json
import os
import subprocess
import zipfile

import pytest
import yaml

from beadbox.authoring.builder import create_student_files
from beadbox.authoring.otter import write_autograder_zip
from beadbox.core.files import write_files
from beadbox.notebook.cells import get_source, serialize_notebook
from beadbox.services.grade import grade_lesson
from interpreters import create_interpreter
from support import CHECKOUT, ENTROPY, LESSONS, create_solved_notebook, write_submission

PYTHON_310_PATTERNS = [
    "autograder/beadkit/**/*.py",
    "autograder/beadbox/execution/worker/**/*.py",
    "autograder/beadbox/execution/sandbox/**/*.py",
    "autograder/beadbox/core/refusal_messages.py",
    "autograder/beadbox/authoring/shortcut_runtime.py",
    "autograder/beadbox/authoring/starter/*.py",
    "notebooks/**/*.py",
]
FIND_SYNTAX_ERRORS = """
import json, sys
for name, source in json.load(sys.stdin).items():
    try:
        compile(source, name, "exec")
    except SyntaxError as error:
        print(name, error)
"""
# Runs code cells as a kernel does, and prints the MIME bundles of their displayed outputs as JSON.
RUN_CELLS = """
import contextlib, json, sys
from IPython.core.interactiveshell import InteractiveShell
shell, bundles = InteractiveShell.instance(), []
shell.display_pub.publish = lambda data, **options: bundles.append(data)
with contextlib.redirect_stdout(sys.stderr):
    for source in json.load(sys.stdin):
        shell.run_cell(source).raise_error()
print(json.dumps(bundles))
"""


def run_python(interpreter, *arguments, cwd, stdin=None):
    """Return the output of `interpreter`, which has no access to beadbox's environment. `stdin` is sent as JSON."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "JUPYTER"))}
    environment |= {
        "PATH": f"{interpreter.parent}{os.pathsep}{os.environ['PATH']}",
        "IPYTHONDIR": str(cwd / ".ipython"),
    }
    options = {"input": json.dumps(stdin), "capture_output": True, "encoding": "utf-8", "timeout": 600}
    process = subprocess.run([interpreter, *arguments], cwd=cwd, env=environment, **options)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def find_syntax_errors(version, sources, directory):
    return run_python(create_interpreter(version), "-c", FIND_SYNTAX_ERRORS, cwd=directory, stdin=sources).splitlines()


def get_code_sources(notebook):
    return [get_source(cell) for cell in notebook["cells"] if cell["cell_type"] == "code"]


def test_the_zip_contains_only_grading_modules_and_they_compile_on_python_313(course, tmp_path):
    with zipfile.ZipFile(write_autograder_zip(course, ENTROPY)) as archive:
        sources = {name: archive.read(name).decode() for name in archive.namelist() if name.endswith(".py")}
    packages = {name.split("/")[3] for name in sources if name.startswith("files/_grader/beadbox/")}
    assert packages == {
        "__init__.py",
        "core",
        "declare.py",
        "grading",
        "hosted.py",
        "kit_loader.py",
        "lessons",
        "notebook",
    }
    assert find_syntax_errors("3.13", sources, tmp_path) == []


def test_the_zip_gives_beadboxs_scores_in_the_environment_that_it_declares(course, lessons, tmp_path):
    archive_path, lesson = write_autograder_zip(course, ENTROPY), lessons(ENTROPY)
    with zipfile.ZipFile(archive_path) as archive:
        python, *_, pip = yaml.safe_load(archive.read("environment.yml"))["dependencies"]
    assert python == "python=3.13"
    interpreter = create_interpreter("3.13", *pip["pip"])
    mistake = lesson.tasks["calmest"].mistakes[0]
    answers = {"calmest": lesson.render_answer_cell("calmest", mistake), "spinner_bits": "spinner_bits = 4"}
    path = write_submission(course, ENTROPY, "s01", serialize_notebook(create_solved_notebook(lesson, **answers)))
    run_python(interpreter, "-m", "otter", "run", "-a", archive_path, path, cwd=tmp_path)
    tests = {test["name"]: test for test in json.loads((tmp_path / "results.json").read_bytes())["tests"]}
    (result,) = grade_lesson(course, ENTROPY).results
    expected = {task.name: task.score for task in result.tasks if task.kind != "written"}
    assert {name: test["score"] for name, test in tests.items()} == expected
    assert {name for name, score in expected.items() if score == 0} == answers.keys()
    assert mistake.hint in tests["calmest"]["output"]


def test_the_kit_the_worker_and_the_lessons_compile_on_python_310(tmp_path):
    sources = {}
    for pattern in PYTHON_310_PATTERNS:
        assert (paths := list(CHECKOUT.glob(pattern))), pattern
        sources |= {str(path): path.read_text(encoding="utf-8") for path in paths}
    for name in LESSONS:
        master = json.loads((CHECKOUT / "source" / name / f"{name}.ipynb").read_bytes())
        sources |= {f"{name}, code cell {index}": source for index, source in enumerate(get_code_sources(master))}
    assert find_syntax_errors("3.10", sources, tmp_path) == []


@pytest.mark.parametrize("name", [ENTROPY, "07-carseats-and-ozone"])
def test_a_solved_handout_passes_its_self_checks_and_draws_on_python_310(full_course, lessons, name, tmp_path):
    lesson, interpreter = lessons(name), create_interpreter("3.10", "numpy", "pandas", "matplotlib", "ipywidgets")
    write_files(tmp_path, create_student_files(full_course, name))
    sources = get_code_sources(create_solved_notebook(lesson))
    bundles = json.loads(run_python(interpreter, "-c", RUN_CELLS, cwd=tmp_path, stdin=sources))
    *notices, summary = [bundle["text/plain"] for bundle in bundles if "role='status'" in bundle.get("text/html", "")]
    assert summary.count("✓") == len(lesson.code_answer_names)
    assert [notice for notice in notices if not notice.startswith("✓")] == []
    assert len(notices) == len(lesson.code_answer_names)
    assert any("data:image/png;base64," in bundle.get("text/html", "") for bundle in bundles)
