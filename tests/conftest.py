import functools
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from beadbox.authoring.builder import load_or_build_lesson
from beadbox.authoring.scaffolding import init_course
from beadbox.core.course import Course
from beadkit import resources
from simulated_class import FIRST, SECOND, InProcessClass, SimulatedClass
from support import CHECKOUT, ENTROPY


@pytest.fixture(scope="session")
def runtime_mirror():
    """The directory from which tests, and the commands that they start, install the Pyodide runtime."""
    directory = Path.home() / ".cache/beadbox-test-runtime"
    subprocess.run([sys.executable, CHECKOUT / "scripts/build_runtime_mirror.py", directory], check=True)
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("BEADBOX_RUNTIME_SOURCE", str(directory))
        yield directory


@pytest.fixture(scope="session")
def full_course(tmp_path_factory):
    """A course that all tests share. Treat it as read-only."""
    return init_course(tmp_path_factory.mktemp("full") / "course", [ENTROPY])


@pytest.fixture(scope="session")
def lessons(full_course):
    """`lessons(name)` returns the built and verified lesson, whose `solved` holds the solved notebook's variables."""
    load_cached = functools.cache(lambda name: load_or_build_lesson(full_course, name))

    def load_lesson(name):
        resources.current_context.set(load_cached(name).context)
        return load_cached(name)

    return load_lesson


@pytest.fixture(scope="session")
def small_course(tmp_path_factory):
    return init_course(tmp_path_factory.mktemp("small") / "course", [ENTROPY])


@pytest.fixture
def course(small_course, tmp_path):
    """A per-test course with the entropy lesson built. Its directory name contains glob and regex metacharacters."""
    return Course(shutil.copytree(small_course.root, tmp_path / "3.b (jesen) [2027]"))


@pytest.fixture(scope="session")
def browser():
    from browser_support import launch_chromium

    with launch_chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def starter_course(tmp_path_factory):
    """The directory of a course with two starter lessons. All tests share it, so copy it before writing."""
    simulated_class = SimulatedClass(tmp_path_factory.mktemp("starter"))
    simulated_class.write_settings()
    for lesson in (FIRST, SECOND):
        simulated_class.run_command("new", lesson)
    return simulated_class.root


@pytest.fixture
def simulated_class(starter_course, tmp_path):
    return SimulatedClass(shutil.copytree(starter_course, tmp_path / "course"))


@pytest.fixture
def school(simulated_class):
    """`simulated_class`, with its commands run in the test's process."""
    return InProcessClass(simulated_class.root)
