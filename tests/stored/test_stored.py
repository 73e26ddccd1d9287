"""A course stored by an earlier release opens without loss. `store.py` says what each course holds."""

import contextlib
import json
import re
import sqlite3
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from beadbox.core.course import Course
from beadbox.core.files import read_files, write_file
from beadbox.core.settings import FORMAT
from downloads import read_csv_rows
from support import run_beadbox

LESSON = "17-mean"
EXPECTED_ROWS = {
    "Simulated A": ("marked", "4", "pass", "", "2027-03-14 13:00"),
    "Simulated B": ("marked", "1.25", "fail", "late", "2027-03-16 13:00"),
    "Simulated C": ("waits for the teacher", "", "", "", "2027-03-14 13:00"),
    "Simulated D": ("missing", "", "", "", ""),
}
SECOND_CLASS_ROWS = {
    "Simulated E": ("marked", "2", "pass", "", "2027-03-16 13:00"),
    "Simulated G": ("marked", "1.5", "pass", "", ""),
    "Simulated H": ("excused", "", "", "", ""),
    "Simulated Renamed": ("marked", "1", "pass", "late", "2027-03-16 13:00"),
}


@pytest.fixture(params=range(1, FORMAT + 1))
def stored_course(request, tmp_path):
    zipfile.ZipFile(Path(__file__).with_name(f"format-{request.param}.zip")).extractall(tmp_path / "course")
    return Course(tmp_path / "course")


def get_expected_rows(course):
    return EXPECTED_ROWS | (SECOND_CLASS_ROWS if course.settings.format >= 3 else {})


def regrade_everyone(course):
    count = len(course.list_submitters(LESSON))
    assert f"marked {count} of {count}" in run_beadbox("grade", LESSON, cwd=course.root).stdout


def export_rows(course):
    run_beadbox("export", LESSON, cwd=course.root)
    columns = ("status", "score", "grade", "late", "handed_in")
    return {
        row["name"]: tuple(map(row.get, columns)) for row in read_csv_rows(course.root / "exports" / f"{LESSON}.csv")
    }


def test_scores_comments_and_submissions_survive_an_upgrade_and_regrading(stored_course, monkeypatch):
    from beadbox.authoring import upgrade

    def read_course_files():
        return [read_files(stored_course.root / name) for name in ("submitted", "versions", "notebooks")]

    before = read_course_files()
    assert all(before) and export_rows(stored_course) == get_expected_rows(stored_course)
    monkeypatch.setattr(upgrade, "read_shipped_files", dict)  # building every shipped lesson is tested elsewhere
    assert upgrade.upgrade_lessons(stored_course) == []
    write_file(stored_course.private_directory / "seed", "another, so that every hand-in is marked again")
    regrade_everyone(stored_course)
    assert (export_rows(stored_course), read_course_files()) == (get_expected_rows(stored_course), before)
    assert b"Well put." in stored_course.get_feedback_path("simulated-a", LESSON).read_bytes()
    assert b"Half of the way." in stored_course.get_feedback_path("simulated-b", LESSON).read_bytes()


@pytest.fixture
def first_format(tmp_path):
    zipfile.ZipFile(Path(__file__).with_name("format-1.zip")).extractall(tmp_path)
    return Course(tmp_path)


@pytest.mark.parametrize("step", ["_create_current_attempts", "compute_lesson_key", "compute_work_digest"])
def test_a_migration_is_backed_up_first_and_an_interrupted_one_changes_nothing(first_format, step):
    before = first_format.gradebook_path.read_bytes()
    script = f"import os; from beadbox.gradebook import migrations as m; m.{step} = lambda *_: os._exit(9)"
    command = [sys.executable, "-c", f"{script}; from beadbox.cli import main; main()", "status"]
    assert subprocess.run(command, cwd=first_format.root).returncode == 9
    backup = first_format.private_directory / "backups" / "gradebook-format-1.db"
    assert first_format.gradebook_path.read_bytes() == backup.read_bytes() == before
    assert export_rows(first_format) == EXPECTED_ROWS
    run_beadbox("restore", backup, cwd=first_format.root)
    assert export_rows(first_format) == EXPECTED_ROWS


@pytest.mark.parametrize(
    "old, new",
    [
        (" / len(numbers)", ""),
        (" / len(numbers)", " / len(numbers) + 1"),
        ("sum(numbers) / len(numbers)", "sum(numbers / len(numbers))"),
        ("throws = [", "def mean(x): return 0\\nthrows = ["),
    ],
)
def test_a_score_that_was_stale_before_the_migration_does_not_become_final(first_format, old, new):
    path = first_format.get_submitted_directory("simulated-a", LESSON) / f"{LESSON}.ipynb"
    write_file(path, path.read_text(encoding="utf-8").replace(old, new))
    assert export_rows(first_format) == EXPECTED_ROWS | {"Simulated A": ("not graded", "", "", "", "")}


def test_the_earlier_attempts_and_the_scores_before_the_first_change_are_kept(stored_course):
    def run_command(*arguments):
        return run_beadbox(*arguments, cwd=stored_course.root).stdout

    run_command("override", LESSON, "Simulated A", "total", "3")
    assert re.search("total +4 of 4 +3 of 4 +your total", run_command("history", LESSON, "Simulated A"))
    run_command("grade", LESSON)
    run_command("override", LESSON, "Simulated A", "total", "auto")
    lines = run_command("attempts", LESSON, "Simulated A", "--count", "1").splitlines()
    assert [line.split()[-4:-1] for line in lines[1:]] == [["2027-03-13", "13:00", "0"], ["2027-03-14", "13:00", "4"]]
    assert export_rows(stored_course)["Simulated A"] == ("marked", "0", "fail", "", "2027-03-13 13:00")


def test_stock_nbgrader_exports_the_scores_of_a_migrated_course(stored_course):
    export_rows(stored_course)
    subprocess.run(
        [sys.executable, "-m", "nbgrader", "export"], cwd=stored_course.root, check=True, capture_output=True
    )
    scores = {row["student_id"]: float(row["score"]) for row in read_csv_rows(stored_course.root / "grades.csv")}
    assert [scores[f"simulated-{letter}"] for letter in "abcd"] == [4, 1.25, 2, 0]


def test_scores_of_a_lesson_that_was_edited_before_the_migration_do_not_become_final(first_format):
    path = first_format.get_authored_directory(LESSON) / "checks.py"
    write_file(path, path.read_text(encoding="utf-8").replace('"mean",', '"mean", points=5,'))
    run_beadbox("build", cwd=first_format.root)
    assert {row[0] for row in export_rows(first_format).values()} == {"not graded", "missing"}


def test_an_upgrade_that_changes_a_lesson_keeps_its_scores_final(stored_course, monkeypatch):
    from beadbox.authoring import upgrade
    from beadbox.services.upgrade import upgrade_course

    files = {f"notebooks/{name}": data for name, data in read_files(stored_course.root / "notebooks").items()}
    upgrade.install_shipped_files(stored_course, files)
    path = f"notebooks/{LESSON}/checks.py"
    monkeypatch.setattr(upgrade, "read_shipped_files", lambda: files | {path: files[path].replace(b"1, 12", b"1, 30")})
    assert upgrade_course(stored_course) == [f"Updated notebooks/{LESSON}."]
    assert export_rows(stored_course) == get_expected_rows(stored_course)
    regrade_everyone(stored_course)


def test_a_handout_of_an_earlier_format_is_collected_and_graded(stored_course, tmp_path):
    handout = stored_course.get_handout_path(LESSON, ".ipynb").read_text(encoding="utf-8")
    write_file(
        tmp_path / "late/Simulated D/mine.ipynb",
        handout.replace("raise NotImplementedError()", "return sum(numbers) / len(numbers)"),
    )
    run_beadbox("collect", LESSON, tmp_path / "late", cwd=stored_course.root)
    students = json.loads(run_beadbox("grade", LESSON, "--json", cwd=stored_course.root).stdout)["students"]
    assert {student["id"]: student["score"] for student in students}["simulated-d"] == 1


def test_stock_nbgrader_grades_a_course_that_still_has_the_kit_of_its_release(first_format):
    def read_scores():
        with contextlib.closing(sqlite3.connect(first_format.gradebook_path)) as connection:
            return dict(connection.execute("SELECT id, auto_score FROM grade WHERE auto_score > 0"))

    expected = read_scores()
    command = [sys.executable, "-m", "nbgrader", "autograde", LESSON, "--force"]
    subprocess.run(command, cwd=first_format.root, check=True, capture_output=True)
    assert read_scores() == expected != {}
