"""The `interpreter` setting: grading simulated students in a Python that has neither beadbox nor its dependencies."""

import contextlib
import json
import os
import pickle
import platform
import subprocess
import sys
from pathlib import Path

import msgspec
import numpy
import pandas
import pytest
from distributed import LocalCluster

import beadbox
from beadbox.authoring.builder import load_or_build_lesson
from beadbox.authoring.scaffolding import init_course
from beadbox.core.files import write_file
from beadbox.core.settings import Limits
from beadbox.execution import codec
from beadbox.execution.backends import create_backend
from beadbox.execution.protocol import BackendConfig, CallFunction, RunStatements, WorkerStoppedError
from beadbox.execution.worker.requests import decode_request
from beadkit.invocation import Rules
from fault_injection import get_scores, grade_course, parse_results, write_course
from interpreters import OLD_LIBRARIES, create_interpreter
from nbgrader_course import AUTOTEST_TEMPLATES
from support import CHECKOUT, ENTROPY, create_solved_notebook, insert_cell, run_beadbox, write_submission

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses the Linux sandbox")

PANDAS_LESSON, NUMPY_LESSON = "07-carseats-and-ozone", "05-many-features"
TASKS = {"x": ("x = 1", "assert x == 1")}


@pytest.fixture
def old_interpreter():
    return create_interpreter("3.10", *OLD_LIBRARIES)


def set_interpreter(root, interpreter):
    write_file(root / "beadbox.toml", f"interpreter = {json.dumps(str(interpreter))}")


def read_text_files(root, *directories):
    return "".join(path.read_text("utf-8") for directory in directories for path in (root / directory).rglob("*.*"))


def test_a_plain_course_uses_the_libraries_of_the_interpreter(tmp_path, old_interpreter):
    tasks = {
        "library": ("import cowsay\ntext = cowsay.get_output_string('cow', 'hi')", "assert 'hi' in text"),
        "version": ("import sys\nversion = sys.version_info[:2]", "assert version == (3, 10)"),
        "figure": ("%matplotlib inline\nimport matplotlib.pyplot as plt\nlines = plt.plot([1])", "assert lines"),
    }
    answers = {"ana": {}, "ben": {"library": "from cowsay import missing_name"}, "cy": {}}
    write_course(tmp_path, tasks, answers)
    write_file(tmp_path / "submitted/cy/ps1/cowsay.py", "get_output_string = None")
    assert get_scores(grade_course(tmp_path)["ana"])["version"] != 1
    set_interpreter(tmp_path, old_interpreter)
    results = grade_course(tmp_path)
    assert {student: result["score"] for student, result in results.items()} == {"ana": 3, "ben": 2, "cy": 3}
    assert results["ana"]["alerts"] == [] and "cowsay.py" in results["cy"]["alerts"][0]
    returned_text = read_text_files(tmp_path, "feedback", "autograded")
    assert "cannot import name 'missing_name'" in returned_text
    assert old_interpreter.parent.parent.name not in returned_text


def test_the_sandbox_confines_the_interpreter(tmp_path, old_interpreter):
    root = tmp_path / "course"
    paths = {
        "master": root / "source/ps1/work.ipynb",
        "beadbox": Path(beadbox.__file__),
        "dependency": Path(msgspec.__file__),
        "library": next(old_interpreter.parent.parent.glob("lib/*/site-packages/cowsay/__init__.py")),
    }
    # libc's `open` has no audit event, so only the kernel can refuse it.
    answers = {
        student: {"x": f"import ctypes\nx = int(ctypes.CDLL(None).open({bytes(path)!r}, 0) >= 0)"}
        for student, path in paths.items()
    }
    answers["importer"] = {"x": "import importlib.util\nx = int(bool(importlib.util.find_spec('msgspec')))"}
    answers["fifo"] = {"x": "import os\nos.mkfifo('fifo')\nx = os.path.exists('fifo')"}
    answers["subprocess"] = {"x": "import subprocess\nx = 1 + subprocess.call('/bin/true')"}
    answers["memory"] = {"x": "x = int(bool(bytearray(2**31)))"}
    write_course(root, TASKS, answers)
    set_interpreter(root, old_interpreter)
    results = grade_course(root)
    assert {student: result["score"] for student, result in results.items()} == dict.fromkeys(answers, 0) | {
        "library": 1
    }
    assert "system call" in results["fifo"]["alerts"][0]
    assert "start another program" in results["subprocess"]["alerts"][0]


@pytest.mark.parametrize("name", [NUMPY_LESSON, PANDAS_LESSON])
def test_a_lesson_passes_arrays_and_frames_to_older_libraries(tmp_path, old_interpreter, name):
    course = init_course(tmp_path / "course", [name])
    write_submission(course, name, "ana", create_solved_notebook(load_or_build_lesson(course, name)))
    set_interpreter(course.root, old_interpreter)
    result = parse_results(run_beadbox("grade", name, "--json", cwd=course.root).stdout)["ana"]
    assert {task["status"] for task in result["tasks"] if task["kind"] != "written"} == {"passed"}
    set_interpreter(course.root, create_interpreter("3.10"))
    assert "which grading needs" in run_beadbox("grade", name, cwd=course.root, expect_success=False).stderr


def test_a_lesson_needs_ipython_only_for_a_magic(course, lessons):
    set_interpreter(course.root, create_interpreter("3.10"))
    write_submission(course, ENTROPY, "ana", create_solved_notebook(lessons(ENTROPY)))
    assert parse_results(run_beadbox("grade", ENTROPY, "--json", cwd=course.root).stdout)["ana"]["score"] == 10
    write_submission(course, ENTROPY, "ben", insert_cell(create_solved_notebook(lessons(ENTROPY)), "%time x = 1"))
    assert "lacks IPython" in run_beadbox("grade", ENTROPY, cwd=course.root, expect_success=False).stderr


@pytest.mark.parametrize("setting", [".venv/bin/python", "~/course/.venv/bin/python", "course-python"])
def test_the_setting_may_be_relative_or_a_command(tmp_path, old_interpreter, setting):
    root = tmp_path / "course"
    write_course(root, {"x": ("import cowsay\nx = 1", "assert x == 1")}, {"ana": {}})
    (root / ".venv").symlink_to(old_interpreter.parent.parent)
    write_file(shim := tmp_path / "bin/course-python", f'#!/bin/sh\nexec "{old_interpreter}" "$@"\n')
    shim.chmod(0o755)
    set_interpreter(root, setting)
    environment = os.environ | {"HOME": str(tmp_path), "PATH": f"{shim.parent}{os.pathsep}{os.environ['PATH']}"}
    assert grade_course(root / "submitted", env=environment)["ana"]["score"] == 1


def test_an_unusable_interpreter_is_named_and_changes_no_score(tmp_path):
    root = tmp_path / "course"
    write_course(root, TASKS, {"ana": {}})
    grade_course(root)
    feedback = read_text_files(root, "feedback")
    too_old = tmp_path / "python3.9"
    write_file(too_old, """#!/bin/sh\necho '["python", "3.9.18 (main)", [3, 9], "", []]'\n""")
    too_old.chmod(0o755)
    causes = {
        tmp_path / "missing": "is not an executable file",
        tmp_path: "is not an executable file",
        "/bin/true": "does not run as Python",
        too_old: "is Python 3.9.18, but 3.10 or newer is needed",
        create_interpreter("3.10"): "lacks IPython and matplotlib_inline",
    }
    for interpreter, cause in causes.items():
        set_interpreter(root, interpreter)
        message = run_beadbox("grade", "ps1", cwd=root, expect_success=False).stderr
        assert f"{interpreter} from beadbox.toml {cause}" in message and message.count("\n") == 1
        assert read_text_files(root, "feedback") == feedback
    set_interpreter(root, "")
    assert "marked 0 of 1" in run_beadbox("grade", "ps1", cwd=root).stdout


def test_a_library_installed_in_the_interpreter_invalidates_results(course, lessons):
    venv = course.root / ".venv"
    subprocess.run([create_interpreter("3.10"), "-m", "venv", "--without-pip", venv], check=True)
    set_interpreter(course.root, ".venv/bin/python")
    write_submission(course, ENTROPY, "ana", create_solved_notebook(lessons(ENTROPY)))
    assert "marked 1 of 1" in run_beadbox("grade", ENTROPY, cwd=course.root).stdout
    assert "marked 0 of 1" in run_beadbox("grade", ENTROPY, cwd=course.root).stdout
    write_file(venv / "lib/python3.10/site-packages/adder.py", "add = sum")
    assert "marked 1 of 1" in run_beadbox("grade", ENTROPY, cwd=course.root).stdout


def test_converted_inputs_keep_their_values_in_older_libraries(old_interpreter):
    frame = pandas.DataFrame({"text": ["a", None], "count": [1, 2], "day": pandas.to_datetime(["2027-01-02"] * 2)})
    frame = frame.assign(kind=pandas.Categorical(["y", "x"], ["y", "x"], True), size=pandas.array([1, None], "Int64"))
    values = [
        numpy.arange(6.0).reshape(2, 3).T,
        numpy.zeros((0, 2), "int32"),
        numpy.array(["a", None]),
        numpy.array(["a", "bc"]),
        numpy.True_,
        numpy.float32(0.5),
        frame["count"].set_axis(pandas.Index(["a", "b"], name="key")),
        frame["kind"].cat.codes,
        frame.set_index(["count", "kind"]),
        frame[["count", "count"]].set_axis([7, 7]),
        frame.iloc[:0],
        frame,
    ]
    describe = (
        "[value.to_csv() + str(value.iloc[:, 1:].dtypes.tolist()[:1]) if hasattr(value, 'columns') else value.to_csv()"
        " if hasattr(value, 'to_csv') else str((value.tolist(), value.shape, value.dtype.str)) for value in values]"
    )
    code = f"import json, pickle, sys\nvalues = pickle.load(sys.stdin.buffer)\nprint(json.dumps({describe}))"
    pickled_input, libraries = codec.create_portable_pickle(pickle.dumps(values))
    output = subprocess.check_output([old_interpreter, "-c", code], input=pickled_input, cwd=CHECKOUT / "autograder")
    assert (json.loads(output), libraries) == (eval(describe, {"values": values}), {"numpy", "pandas"})


def test_a_request_with_another_codec_version_is_rejected():
    message = codec.encode_request(RunStatements(["x = 1"]))
    assert decode_request(message) == RunStatements(["x = 1"])
    with pytest.raises(ValueError, match="codec version 255"):
        decode_request(b"\xff" + message[1:])


@pytest.mark.parametrize("refusals", ["text", ["use the network"], [["text", "a"]], [["refused-read", 1]]])
def test_an_invalid_refusal_counts_as_a_crash(refusals):
    with pytest.raises(WorkerStoppedError):
        codec.decode_refusals({"refused": refusals})


def test_a_dask_worker_finds_the_interpreter_for_itself(tmp_path, old_interpreter, monkeypatch):
    write_course(root := tmp_path / "course", {"x": ("import cowsay\nx = 1", "assert x == 1")}, {"ana": {}})
    (tmp_path / "venv").symlink_to(old_interpreter.parent.parent)
    options = {"env": os.environ.copy()}
    monkeypatch.setenv("HOME", str(tmp_path))  # only for the cluster
    with LocalCluster(1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        arguments = "--scheduler", cluster.scheduler_address
        set_interpreter(root, "~/missing")
        message = run_beadbox("grade", "ps1", *arguments, cwd=root, expect_success=False, **options).stderr
        assert f"On {platform.node()}, the interpreter ~/missing" in message
        set_interpreter(root, "~/venv/bin/python")
        assert grade_course(root, *arguments, **options)["ana"]["score"] == 1


def test_autotest_lines_are_instantiated_by_the_interpreter(tmp_path):
    tasks = {"x": ("import cowsay\nx = len(cowsay.char_names)", "### AUTOTEST x")}
    write_course(tmp_path, tasks, {"ana": {}, "ben": {"x": "x = 0"}})
    write_file(tmp_path / "autotests.yml", AUTOTEST_TEMPLATES)
    set_interpreter(tmp_path, create_interpreter("3.10", "ipykernel", "cowsay"))
    assert {student: result["score"] for student, result in grade_course(tmp_path).items()} == {"ana": 1, "ben": 0}


def test_a_return_value_that_holds_the_interpreter_path_is_unchanged(old_interpreter):
    path = str(old_interpreter)
    with contextlib.closing(create_backend(BackendConfig([], Limits(), path))) as backend:
        worker = backend.start_worker({})
        worker.send_request(RunStatements(["def echo(text):\n    print(text)\n    return {'text': text}"]))
        (outcome,) = worker.send_request(CallFunction(Rules("echo"), [pickle.dumps((path,))], 0, [])).outcomes
        worker.close()
    assert (outcome.value, outcome.printed) == ({"text": path}, "...\n")
