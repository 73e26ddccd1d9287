"""Every command follows `nbgrader_config.py` and `nbgrader_config.json`."""

import json
import subprocess
import sys
import zipfile

import pytest

from beadbox.authoring.builder import load_or_build_lesson
from beadbox.core.course import Course
from beadbox.core.files import write_file
from starter_lesson import LESSON, create_course
from support import create_solved_notebook, run_beadbox, write_submission


def test_commands_use_the_directories_that_nbgrader_uses(tmp_path):
    create_course(tmp_path)
    python_config = "c.CourseDirectory.source_directory = 'unused'\nc.CourseDirectory.release_directory = 'out'"
    json_config = {"CourseDirectory": {"source_directory": "staff/masters", "submitted_directory": "in"}}
    write_file(tmp_path / "nbgrader_config.py", python_config)
    write_file(tmp_path / "nbgrader_config.json", json.dumps(json_config))
    run_beadbox("release", LESSON, cwd=tmp_path)
    for directory in ("staff/masters", "out"):
        assert (tmp_path / directory / LESSON / f"{LESSON}.ipynb").is_file()

    course = Course(tmp_path)
    notebook = create_solved_notebook(load_or_build_lesson(course, LESSON))
    assert write_submission(course, LESSON, "s01", notebook).is_relative_to(tmp_path / "in")
    (student,) = json.loads(run_beadbox("grade", LESSON, "--json", cwd=tmp_path).stdout)["students"]
    assert student["score"] == 2
    run_beadbox("otter", LESSON, cwd=tmp_path)
    archive = zipfile.ZipFile(tmp_path / "exports" / f"{LESSON}-autograder.zip")
    assert f"files/_grader/course/source/{LESSON}/{LESSON}.ipynb" in archive.namelist()
    # As the author's `lesson.md` does in JupyterLab.
    code = "from beadkit import resources; print(resources.find_context().directory)"
    output = subprocess.check_output([sys.executable, "-c", code], cwd=course.get_authored_directory(LESSON), text=True)
    assert output.strip() == str(tmp_path / "staff/masters" / LESSON)
    assert not any((tmp_path / name).exists() for name in ("source", "release", "submitted", "unused"))


def test_a_plain_course_with_only_a_json_config_is_found(tmp_path):
    write_file(tmp_path / "nbgrader_config.json", '{"CourseDirectory": {"source_directory": "masters"}}')
    write_file(tmp_path / "masters/ps1/problem.ipynb", "{}")
    assert (
        "The lessons are: ps1" in run_beadbox("grade", "other", cwd=tmp_path / "masters", expect_success=False).stderr
    )


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ('{"CourseDirectory": ', "nbgrader_config.json cannot be read"),
        ('{"CourseDirectory": {"source_directory": null}}', "sets CourseDirectory.source_directory to None"),
        ('{"CourseDirectory": {"release_directory": "source"}}', "release_directory must differ"),
    ],
)
def test_an_invalid_or_unsupported_config_is_rejected(tmp_path, config, expected):
    create_course(tmp_path)
    write_file(tmp_path / "nbgrader_config.json", config)
    assert expected in run_beadbox("build", cwd=tmp_path, expect_success=False).stderr
