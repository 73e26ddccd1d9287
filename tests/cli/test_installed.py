"""beadbox as a teacher installs it, outside the checkout. Its dependencies are linked in from this environment."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

from beadbox.core.course import Course
from support import CHECKOUT, ENTROPY, create_solved_notebook, write_submission

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="tests the Linux sandbox")
NOBODY = 65534


def run_process(*command, **options):
    process = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def install_package(requirement, venv, python=sys.executable):
    run_process(sys.executable, "-m", "uv", "venv", "--python", python, venv)
    run_process(
        sys.executable, "-m", "uv", "pip", "install", "--no-deps", "--link-mode=copy", "--python", venv, requirement
    )
    (packages,) = venv.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return packages


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    directory = tmp_path_factory.mktemp("repository")
    for name in ("autograder", "notebooks", "datasets"):
        shutil.copytree(CHECKOUT / name, directory / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(CHECKOUT / name, directory)
    for arguments in ("init", "add .", "-c user.name=test -c user.email=test@example.org commit -m test"):
        run_process("git", *arguments.split(), cwd=directory)
    return directory


@pytest.fixture(scope="module")
def wheel(repository):
    run_process(sys.executable, "-m", "uv", "build", repository)
    return next((repository / "dist").glob("*.whl"))


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_demo_grades_thirty_different_submissions(origin, wheel, repository, tmp_path):
    install_package(wheel if origin == "wheel" else f"git+{repository.as_uri()}", tmp_path / "venv")
    assert "marked 30 of 30" in run_process(tmp_path / "venv/bin/beadbox", "demo", cwd=tmp_path)
    course = tmp_path / "beadbox-demo"
    students = json.loads(run_process(tmp_path / "venv/bin/beadbox", "grade", "2", "--json", cwd=course))["students"]
    assert {task["status"] for student in students for task in student["tasks"]} >= {"passed", "wrong", "not_started"}
    assert len({str(student["tasks"]) for student in students}) == 30
    assert "Simulated student 30" in Course(course).get_report_path(ENTROPY).read_text(encoding="utf-8")


def create_reading_answer(paths):
    """Return an answer that is correct only if none of `paths` opens. It calls libc, which no audit hook sees."""
    return f"""def surprise(p):
    import ctypes, numpy
    assert [ctypes.CDLL(None).open(path, 0) for path in {list(map(bytes, paths))}] == [-1] * {len(paths)}
    return -numpy.log2(p)"""


@pytest.mark.parametrize("layout", ["side by side", "python in the course", "course in python"])
def test_solutions_cannot_be_read_in_any_installation_layout(layout, wheel, lessons, tmp_path):
    venv = tmp_path / "venv"
    packages = install_package(wheel, venv)
    course = Course(packages / "course" if layout == "course in python" else tmp_path / "course")
    run_process(venv / "bin/beadbox", "demo", course.root)
    shutil.rmtree(course.root / "submitted")
    if layout == "python in the course":
        packages = install_package(wheel, venv := course.root / ".venv")
    secret_paths = [
        packages / "beadbox/shipped/notebooks" / ENTROPY / "lesson.md",
        course.get_authored_directory(ENTROPY) / "checks.py",
    ]
    secret_paths += [
        course.private_directory / "seed",
        course.gradebook_path,
        course.get_source_directory(ENTROPY) / f"{ENTROPY}.ipynb",
    ]
    assert all(path.is_file() for path in secret_paths)
    for student, paths in (("a-spy", secret_paths), ("a-control", [Path(os.__file__)])):
        write_submission(
            course, ENTROPY, student, create_solved_notebook(lessons(ENTROPY), surprise=create_reading_answer(paths))
        )
    students = json.loads(run_process(venv / "bin/beadbox", "grade", "2", "--json", cwd=course.root))["students"]
    assert {student["id"]: student["score"] for student in students if student["id"].startswith("a-")} == {
        "a-spy": 10,
        "a-control": 9,
    }


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="the other tests ran as an ordinary user")
def test_the_guards_hold_for_an_ordinary_user():
    """Run the same guard tests, with no capability but to read a Python that may be in root's home."""
    with tempfile.TemporaryDirectory() as user_directory:
        os.chown(user_directory, NOBODY, NOBODY)
        capabilities = [f"--{kind}-caps=-all,+dac_read_search" for kind in ("inh", "ambient")]
        user = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", *capabilities]
        tests = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "tests/execution/sandbox", "-k", "not hook"]
        assert " passed" in run_process(
            *user, *tests, cwd=CHECKOUT, env=os.environ | {"HOME": user_directory, "TMPDIR": user_directory}
        )
