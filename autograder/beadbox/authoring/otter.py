"""A lesson's autograder zip for `otter run` and Gradescope."""

import contextlib
import io
import json
import re
import tempfile
from pathlib import Path

lazy from otter.generate import main as generate_autograder

import beadbox
from beadbox.authoring.builder import load_or_build_lesson
from beadbox.authoring.requirements import find_requirements
from beadbox.core.course import Course
from beadbox.core.files import read_files, write_file, write_files
from beadbox.lessons.bundle import create_bundle

TEST_FILE = """\
from otter.test_files import test_case

OK_FORMAT = False
name = {name!r}
points = {points!r}


@test_case(name={name!r}, points={points!r}, hidden=True)
def test(env):
    import pathlib, sys

    grader = pathlib.Path("_grader").resolve()
    sys.path.insert(0, str(grader))
    from beadbox.hosted import get_otter_failure

    failure = get_otter_failure(grader / "course", {lesson!r}, (grader / "seed").read_text(), {name!r}, env)
    assert not failure, failure
"""
PYTHON_VERSION = "3.13"  # Otter's default. Every module that `beadbox.hosted` imports must run on it.
# What students may import in any lesson, and the time zones, which `zoneinfo` loads without an import statement.
BASE_REQUIREMENTS = {"numpy", "pandas", "matplotlib", "ipywidgets", "tzdata"}
# A test's output explains the answer, so it is visible only once the grades are published. Otter's summary of public
# tests is left out: with none public, it would tell every student that all passed.
OTTER_CONFIG = frozendict(show_hidden=True, force_public_test_summary=False)


def write_autograder_zip(course: Course, name: str) -> Path:
    """Write the zip and return its path. Gradescope has no beadbox, so the zip includes the modules that grade."""
    lesson = load_or_build_lesson(course, name)
    files = {path: content for path, content in read_files(lesson.directory).items() if not path.endswith(".ipynb")}
    files |= {f"_grader/course/{path}": content for path, content in create_bundle(lesson).items()}
    files["_grader/seed"] = course.get_seed(name).encode()
    modules = {f"beadbox/{path}": source for path, source in read_files(Path(beadbox.__file__).parent).items()}
    lesson_code = [files[path] for path in files if re.fullmatch(r"(beadkit|_grader/course)/.*\.(py|md)", path)]
    module_paths, requirements = find_requirements(files | modules, [b"import beadbox.hosted", *lesson_code])
    files |= {f"_grader/{path}": modules[path] for path in module_paths & modules.keys()}
    target = course.root / "exports" / f"{name}-autograder.zip"
    with tempfile.TemporaryDirectory() as staging, contextlib.chdir(staging), contextlib.redirect_stdout(io.StringIO()):
        write_files(Path(), files)
        for item in (lesson.items[answer_name] for answer_name in lesson.code_answer_names):
            write_file(Path(f"tests/{item.name}.py"), TEST_FILE.format(name=item.name, points=item.points, lesson=name))
        write_file(Path("requirements.txt"), "\n".join(sorted(BASE_REQUIREMENTS | requirements)))
        write_file(Path("otter_config.json"), json.dumps(OTTER_CONFIG))
        generate_autograder(output_path="autograder.zip", files=sorted(files), python_version=PYTHON_VERSION)
        write_file(target, Path("autograder.zip").read_bytes())
    return target
