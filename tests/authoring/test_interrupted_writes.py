"""A command that stopped at any write completes when it is run again."""

import errno
import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from beadbox.authoring import upgrade
from beadbox.authoring.builder import build_lesson, load_or_build_lesson
from beadbox.core.course import Course
from beadbox.core.files import compute_digest, read_files, write_file, write_files
from starter_lesson import LESSON, append_text, create_course

# The command line with the lessons of argv[1] as the shipped ones. It fails at a file whose name contains argv[3].
LAUNCHER = """
import errno, os, pathlib, runpy, sys
from beadbox.authoring import upgrade
from beadbox.authoring import validation

validation.verify_lesson = lambda lesson: None  # it writes nothing to the course, and takes most of the time
shipped, failure, file_name = sys.argv[1:4]
del sys.argv[1:4]
upgrade.get_shipped_directory = lambda: pathlib.Path(shipped)
method = {"disk_full": "write_bytes", "killed": "replace"}.get(failure)

def fail_at_file(path, argument):
    if file_name not in path.name:
        return original(path, argument)
    if failure == "killed":
        os._exit(9)
    raise OSError(errno.ENOSPC, "No space left on device")

if method:
    original = getattr(pathlib.Path, method)
    setattr(pathlib.Path, method, fail_at_file)
runpy.run_module("beadbox", run_name="__main__")
"""


@pytest.fixture
def shipped(tmp_path):
    return create_course(tmp_path / "shipped")


def run_command(shipped, *arguments, cwd, failure="", file_name=""):
    command = [sys.executable, "-c", LAUNCHER, shipped.root, failure, file_name, *arguments]
    process = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", timeout=600)
    assert bool(process.returncode) == bool(failure), process.stdout + process.stderr
    return process.stdout


def read_shipped_files(shipped):
    return {f"notebooks/{name}": data for name, data in read_files(shipped.root / "notebooks").items()}


def assert_complete(course, shipped):
    assert read_files(course.get_authored_directory(LESSON)) == read_files(shipped.get_authored_directory(LESSON))
    assert (course.get_source_directory(LESSON) / "lesson.json").is_file() and not (course.root / "newer").exists()


@pytest.mark.parametrize("failure", ["disk_full", "killed"])
def test_an_interrupted_upgrade_completes(shipped, tmp_path, failure):
    course = create_course(tmp_path / "course")
    upgrade.install_shipped_files(course, read_shipped_files(shipped))
    for file_name in ("checks.py", "lesson.md", "pictures.py"):
        append_text(shipped, file_name, "# newer")
    run_command(shipped, "upgrade", cwd=course.root, failure=failure, file_name="lesson.md")
    assert f"Updated notebooks/{LESSON}" in run_command(shipped, "upgrade", cwd=course.root)
    assert_complete(course, shipped)


@pytest.mark.parametrize(
    ("arguments", "failure", "file_name"),
    [(["init", "."], "disk_full", "lesson.json"), (["new", LESSON], "killed", "pictures.py")],
)
def test_an_interrupted_init_or_new_completes(shipped, tmp_path, arguments, failure, file_name):
    (root := tmp_path / "course").mkdir()
    if arguments[0] == "new":
        write_file(root / "beadbox.toml", "format = 1")
    run_command(shipped, *arguments, cwd=root, failure=failure, file_name=file_name)
    run_command(shipped, *arguments, cwd=root)
    assert_complete(Course(root), shipped)


def iterate_failures(monkeypatch, template, action):
    """Yield a copy of the course `template` for each file operation at which `action(course)` can fail."""

    def inject_failure(method, counter):
        def fail_once(*arguments, **options):
            if next(counter) == 0:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return method(*arguments, **options)

        return fail_once

    for index in itertools.count():
        course = Course(shutil.copytree(template.root, template.root.with_name(f"copy-{index}")))
        with monkeypatch.context() as patch:
            counter = itertools.count(-index)
            patch.setattr(Path, "replace", inject_failure(Path.replace, counter))
            try:
                action(course)
            except OSError:
                pass
            else:
                assert index > 3
                return
        yield course


def test_installing_shipped_files_completes_after_any_write_and_keeps_edits(tmp_path, monkeypatch):
    names = [f"notebooks/{lesson}/{file}" for lesson in ("a", "edited") for file in ("checks.py", "lesson.md")]
    old = dict.fromkeys([*names, "notebooks/a/obsolete.py", "datasets/a.csv"], b"old")
    new = dict.fromkeys([*names, "notebooks/a/added.py", "notebooks/b/x", "notebooks/b/y", "datasets/a.csv"], b"new")
    newest = dict.fromkeys(new, b"newest")
    edits = {"notebooks/edited/checks.py": b"old", "notebooks/edited/lesson.md": b"the teacher's"}
    upgrade.install_shipped_files(template := Course(tmp_path / "course"), old)
    write_files(template.root, edits)
    for course in iterate_failures(monkeypatch, template, lambda course: upgrade.install_shipped_files(course, new)):
        edited_later = Course(shutil.copytree(course.root, Path(f"{course.root}-edited")))
        upgrade.install_shipped_files(course, newest)
        actual = {name: data for name, data in read_files(course.root).items() if name.startswith(("note", "data"))}
        assert actual == newest | edits
        write_file(path := edited_later.root / "notebooks/a/lesson.md", "edited after the failure")
        upgrade.install_shipped_files(edited_later, new)
        assert path.read_text() == "edited after the failure"


def test_a_build_that_failed_at_any_write_does_not_count_as_built(shipped, monkeypatch):
    expected = build_lesson(shipped, LESSON, verify=False).master
    monkeypatch.setattr("beadbox.authoring.validation.verify_lesson", lambda lesson: None)
    original = read_files(shipped.get_authored_directory(LESSON))
    append_text(shipped, "lesson.md", "An edit that the teacher takes back.")
    for course in iterate_failures(monkeypatch, shipped, lambda course: build_lesson(course, LESSON)):
        write_files(course.get_authored_directory(LESSON), original)
        actual = load_or_build_lesson(course, LESSON).master
        assert [cell["id"] for cell in actual["cells"]] == [cell["id"] for cell in expected["cells"]]
        assert b"takes back" not in (course.get_release_directory(LESSON) / f"{LESSON}.ipynb").read_bytes()


@pytest.mark.parametrize("is_recorded", [False, True])
def test_a_partial_lesson_without_a_journal_is_completed(shipped, tmp_path, is_recorded):
    """The first release kept no journal, and recorded such a lesson as changed on the next `upgrade`."""
    course, part = create_course(tmp_path / "course"), f"notebooks/{LESSON}"
    write_file(
        course.root / upgrade.RECORD_FILE_NAME,
        json.dumps({part: compute_digest(read_shipped_files(shipped))} if is_recorded else {}),
    )
    for file_name in ("lesson.md", "pictures.py"):
        (course.get_authored_directory(LESSON) / file_name).unlink()
    run_command(shipped, "upgrade", cwd=course.root)
    assert_complete(course, shipped)


def test_files_from_an_interrupted_copy_of_the_first_release_are_updated(tmp_path):
    """It wrote its record last, so no record identifies this data set as a shipped one."""
    path = tmp_path / "datasets/houses.csv"
    rows = "2104,5,1,45,460\n1416,3,2,40,232\n1534,3,2,30,315\n852,2,1,36,178\n"
    write_file(path, first_version := f"area_sqft,bedrooms,floors,age_years,price_kusd\n{rows}")
    assert upgrade.install_shipped_files(Course(tmp_path), {"datasets/houses.csv": b"new"}) == [
        "Updated datasets/houses.csv."
    ]
    write_file(path, first_version)  # now it is the teacher's choice
    upgrade.install_shipped_files(Course(tmp_path), {"datasets/houses.csv": b"newer"})
    assert path.read_text() == first_version
