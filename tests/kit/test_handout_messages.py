"""What a student sees when running the handout that `release` writes."""

import ast
import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from beadbox.authoring.builder import create_student_files
from beadbox.authoring.handout import write_handouts
from beadbox.core.course import Course
from beadbox.core.files import write_file
from starter_lesson import LESSON, create_course, replace_text
from support import ENTROPY, run_beadbox

PRINT_DISPLAYS = (
    "import IPython.display\nIPython.display.display = lambda shown, raw=False: raw and print(shown['text/plain'])"
)


@pytest.fixture(scope="module")
def released_course(small_course, tmp_path_factory):
    course = Course(shutil.copytree(small_course.root, tmp_path_factory.mktemp("handout") / "course"))
    run_beadbox("release", ENTROPY, cwd=course.root)
    return course


def run_handout(course, name, extension, directory, prefix_code="", suffix_code=""):
    """Run the handout's cells up to the import of beadkit, between `prefix_code` and `suffix_code`."""
    path = course.get_handout_path(name, extension)
    if extension == ".zip":
        zipfile.ZipFile(path).extractall(directory)
        directory /= name
        path = directory / f"{name}.ipynb"
    cells = ["".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]
    cell_count = next(index for index, cell in enumerate(cells, 1) if "from beadkit import" in cell)
    script = "\n".join([prefix_code, *cells[:cell_count], suffix_code])
    command = [sys.executable, "-X", "utf8", "-E", "-"]
    return subprocess.run(command, input=script, cwd=directory, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize("extension", [".zip", ".ipynb"])
def test_an_old_python_reports_the_required_version(released_course, tmp_path, extension):
    process = run_handout(released_course, ENTROPY, extension, tmp_path, "import sys; sys.version_info = (3, 9, 18)")
    assert "needs Python 3.10 or newer, but this is Python 3.9.18" in process.stderr
    entry_point = zipfile.ZipFile(released_course.get_handout_path(ENTROPY)).read(f"{ENTROPY}/beadkit/__init__.py")
    ast.parse(entry_point, feature_version=(3, 7))


@pytest.mark.parametrize("extension", [".zip", ".ipynb"])
def test_an_old_matplotlib_is_reported_instead_of_a_student_error(released_course, tmp_path, extension):
    old_library = "import matplotlib.figure; matplotlib.__version__ = '3.6.3'; matplotlib.figure.Figure.subplots = None"
    code = f"{PRINT_DISPLAYS}\nshow('four_boxes')"
    output = run_handout(released_course, ENTROPY, extension, tmp_path, old_library, code).stdout
    assert "needs matplotlib 3.7 or newer, but this is 3.6.3" in output and "your functions" not in output


def test_a_missing_drawing_library_is_reported(released_course, tmp_path):
    block_import = "import sys; sys.modules['ipywidgets'] = None"
    code = f"{PRINT_DISPLAYS}\nshow('four_boxes')"
    output = run_handout(released_course, ENTROPY, ".zip", tmp_path, block_import, code).stdout
    assert "needs the library `ipywidgets`" in output


def test_the_self_check_detects_every_form_of_rounding(released_course, tmp_path):
    expressions = ["p", "round(p, 1)", "round(p, 2)", "round(p, 4)", "float(f'{p:.3f}')"]
    definition = "def probabilities(x): return {{k: {} for k in x for p in [x.count(k) / len(x)]}}"
    code = "\n".join(
        f"{definition.format(expression)}\ncheck('probabilities'); print('====')" for expression in expressions
    )
    output = run_handout(released_course, ENTROPY, ".zip", tmp_path, "", f"{PRINT_DISPLAYS}\n{code}").stdout
    exact, *rounded, _ = output.split("====")
    assert exact.startswith("✓")
    assert ["looks rounded" in note for note in rounded] == [True] * 4


def test_the_added_example_contains_no_held_back_row(course):
    name = "17-thirds"
    write_file(course.root / "datasets" / "sizes.csv", "size\n1000\n7001\n")
    write_file(
        course.get_authored_directory(name) / "lesson.md",
        "# Thirds\n\n```python\nfrom beadkit import check\n```\n\nDivide.\n\n```python\ndef third(n):\n"
        '    """A third."""\n    return n / 3\n```\n',
    )
    checks = """from beadbox.declare import Checks
lesson = Checks()
sizes = lesson.data("sizes", hold_back=lambda index: index == 1)
lesson.task("third", examples=["third(3)"], inputs=lambda rng: map(tuple, sizes.held))
"""
    write_file(course.get_authored_directory(name) / "checks.py", checks)
    run_beadbox("release", name, cwd=course.root)
    manifest = json.loads(zipfile.ZipFile(course.get_handout_path(name)).read(f"{name}/lesson.json"))
    assert manifest["tasks"]["third"]["examples"] == ["third(3)", "third(1000)"]


def test_the_self_check_gets_random_inputs_and_an_empty_one_but_no_other_fixed_input(tmp_path):
    course = create_course(tmp_path)
    replace_text(
        course, "checks.py", "    # Tiny numbers", "    yield from [([987654, 3],), ([],)]\n    # Tiny numbers"
    )
    replace_text(course, "lesson.md", "/ len(numbers)", "/ max(len(numbers), 1)")
    manifest = json.loads(create_student_files(course, LESSON)["lesson.json"])
    examples = manifest["tasks"]["mean"]["examples"]
    assert examples[:3] == ["mean([1, 2])", "mean(throws)", "mean([])"]
    assert len(examples) == 15 and "987654" not in str(manifest)


def test_skipping_the_folded_cell_of_the_one_file_handout_says_so(released_course, tmp_path):
    cells = json.loads(released_course.get_handout_path(ENTROPY, ".ipynb").read_bytes())["cells"]
    source = next("".join(cell["source"]) for cell in cells if "from beadkit import" in "".join(cell["source"]))
    process = subprocess.run(
        [sys.executable, "-I", "-S", "-X", "utf8", "-"], input=source, capture_output=True, encoding="utf-8"
    )
    assert "AssertionError: First run the folded cell" in process.stderr


def test_a_task_with_given_lines_is_not_started_until_the_student_adds_one(tmp_path):
    course = create_course(tmp_path)
    body = "    count = len(numbers)\n    ### BEGIN SOLUTION\n    return sum(numbers) / count\n    ### END SOLUTION"
    replace_text(course, "lesson.md", "    return sum(numbers) / len(numbers)", body)
    write_handouts(course, LESSON)
    stub = "def mean(numbers):\\n    count = len(numbers)\\n    raise NotImplementedError()"
    code = f"""{PRINT_DISPLAYS}
shell = IPython.InteractiveShell.instance()
for source in ["{stub}", "{stub}\\n    return 1"]:
    shell.run_cell(source + "\\nfrom beadkit import check\\ncheck('mean')")"""
    blank, started = run_handout(course, LESSON, ".zip", tmp_path / "student", "", code).stdout.split("✗")
    assert "`mean` is not started" in blank and "Delete the line" in started
