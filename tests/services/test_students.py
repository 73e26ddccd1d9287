"""Renaming and merging students, merging courses, and the new year."""

import shutil
import zipfile

import pytest

from beadbox.core.course import Course
from beadbox.core.files import read_files
from beadbox.services import merge
from downloads import read_csv_rows
from fault_injection import write_course
from simulated_class import FIRST, LATE, LATE_RULE, NAMES, ON_TIME, SECOND, WRONG, InProcessClass
from support import CHECKOUT

A, B, C = NAMES


def test_a_new_name_outlasts_an_old_roster_and_an_old_download(school):
    school.write_roster(A, B)
    school.run_command("student", "rename", A, "Van Zed, Student")
    school.write_roster(A, B, C)
    school.collect_directories({A: school.create_notebook()})
    school.run_command("grade", FIRST)
    rows = [(row["id"], row["name"], row["score"]) for row in school.export_rows().values()]
    assert rows == [("student-b", B, ""), ("student-c", C, ""), ("student-a", "Student Van Zed", "2")]


def test_a_roster_with_the_surname_first_sorts_by_it(school):
    (school.root / "roster.csv").write_text("Prezime i ime\nZadnji Ana\nAbecedni Zoran", encoding="utf-8")
    assert [line.split()[0] for line in school.run_command("student", "list").splitlines()[1:]] == [
        "abecedni-zoran",
        "zadnji-ana",
    ]


@pytest.mark.parametrize("duplicate_is_newer", [False, True])
def test_merged_students_keep_all_work_and_marks(school, duplicate_is_newer):
    school.write_settings(LATE_RULE[0], f'extensions.{SECOND}.studnet-a = "2021-03-20"')
    older, newer = (A, "Studnet A") if duplicate_is_newer else ("Studnet A", A)
    school.collect_directories({older: school.create_notebook(written="Outliers.")}, timestamp=ON_TIME)
    school.collect_directories({newer: school.create_notebook(WRONG, written="Never.")}, timestamp=LATE)
    school.collect_directories({"Studnet A": school.create_notebook(lesson=SECOND)}, lesson=SECOND)
    school.run_command("grade")
    school.run_command("override", FIRST, older, "misleading", 2, "--comment", "Good.")
    school.run_command("override", FIRST, newer, "misleading", 1)
    school.run_command("bonus", "Studnet A", 5)
    school.run_command("student", "merge", "Studnet A", A)
    (row,) = school.export_rows(None).values()
    assert (row["id"], row[FIRST], row[SECOND], row["percent"]) == ("student-a", "4", "2", "80")
    assert school.read_nbgrader_scores() == {"student-a": 4} and "Good." in school.read_feedback(A)
    assert not list(school.root.rglob("studnet-a*")) and "matches no student" not in school.run_command("status")
    school.run_command("attempts", FIRST, "Studnet A", "--count", "2")
    assert school.export_scores() == {"student-a": ("marked", "2")}


@pytest.fixture
def other(school, tmp_path):
    """Two graded courses that each have a Student A. Only `other` has a deadline."""
    other = InProcessClass(shutil.copytree(school.root, tmp_path / "other"))
    school.write_settings("# My own comment.", "late.percent = 50")
    other.write_settings(*LATE_RULE, f'extensions.{FIRST}."{C}" = "2021-03-20"')
    for course, names in [(school, [A, B]), (other, [A, C, "Student D"])]:
        course.write_roster(*names)
        course.run_command("release", FIRST)
        course.collect_directories(
            dict.fromkeys(names[:2], course.create_notebook(written="Outliers.")), timestamp=LATE
        )
        course.run_command("grade", FIRST)
        for name in names[:2]:
            course.run_command("override", FIRST, name, "misleading", 1, "--comment", f"From {course.root.name}.")
    other.run_command("group", FIRST, A, "Student D")
    school.run_command("drop", FIRST, "further")
    return other


MERGED_SCORES = {"student-a": "2", "student-b": "2", "student-a-2": "1.5", "student-c": "3", "student-d": "1.5"}


def test_a_merged_course_keeps_its_marks_dates_and_namesakes(school, other):
    other.run_command("new", "19-own")
    before = read_files(other.root)
    assert "with --own-class" in school.run_command("merge", other.root, "--class", "3.b", expect_success=False)
    output = school.run_command("merge", other.root, "--class", "3.b", "--own-class", "3.a")
    assert "Every mark is as it was" in output and "student-a (3.a) and student-a-2 (3.b)" in output
    assert read_files(other.root) == before and "19-own" in Course(school.root).list_lessons()
    school.run_command("grade", FIRST, "--force")
    assert {student: score for student, (_, score) in school.export_scores().items()} == MERGED_SCORES
    assert school.read_nbgrader_scores()["student-a-2"] == 1.5 and "From other." in school.read_feedback("student-a-2")
    assert "My own comment" in school.read_page("beadbox.toml") and "your mark" in school.run_command(
        "history", FIRST, C
    )


@pytest.mark.parametrize("step", ["_copy_work", "_split_rosters"])
def test_an_interrupted_merge_is_completed_by_running_it_again(school, other, monkeypatch, step):
    def raise_error(*arguments):
        raise OSError("interrupted")

    arguments = "merge", other.root, "--class", "3.b", "--own-class", "3.a"
    with monkeypatch.context() as patch:
        patch.setattr(merge, step, raise_error)
        school.run_command(*arguments, expect_success=False)
    school.run_command(*arguments)
    assert "already has the class 3.b" in school.run_command(*arguments, expect_success=False)
    assert {student: score for student, (_, score) in school.export_scores().items()} == MERGED_SCORES


def test_courses_with_different_rules_are_not_merged(school, other):
    other.write_settings("late.percent = 20")
    assert "differ in late" in school.run_command("merge", other.root, "--class", "3.b", expect_success=False)


def test_two_courses_of_the_first_format_merge(tmp_path):
    for name in ("one", "two"):
        zipfile.ZipFile(CHECKOUT / "tests/stored/format-1.zip").extractall(tmp_path / name)
    school = InProcessClass(tmp_path / "one")
    assert "Every mark is as it was" in school.run_command(
        "merge", tmp_path / "two", "--class", "b", "--own-class", "a"
    )
    school.run_command("export", "17", "--class", "b")
    assert [row["score"] for row in read_csv_rows(school.root / "exports/b_17-mean.csv")] == ["4", "1.25", "", ""]


def test_a_new_year_has_the_teachers_edits_and_no_student(school, tmp_path):
    school.write_settings(*LATE_RULE, f'extensions.{FIRST}."{A}" = "2021-03-20"', f"limits.seconds = 7  # for {A}")
    school.edit_file(f"notebooks/{FIRST}/checks.py", '"mean",', '"mean", points=3,')
    school.write_roster(A)
    school.collect_directories({A: school.create_notebook(author=A)})
    school.run_command("grade", FIRST)
    (school.root / "notes.txt").write_text(A)
    assert "notes.txt" in school.run_command("new-year", tmp_path / "next")
    new_year, settings = InProcessClass(tmp_path / "next"), Course(tmp_path / "next").settings
    assert [
        name for name, data in read_files(new_year.root).items() if A.encode() in data or b"student-a" in data
    ] == []
    assert (settings.late.percent, settings.limits.seconds, settings.deadlines) == (50, 7, {})
    assert Course(new_year.root).get_seed() != Course(school.root).get_seed()
    new_year.collect_directories({B: new_year.create_notebook()})
    new_year.run_command("grade", FIRST)
    assert new_year.export_scores() == {"student-b": ("marked", "4")}
    assert "new or empty" in school.run_command("new-year", new_year.root, expect_success=False)


def test_a_duplicates_excuse_or_late_copy_takes_nothing_from_the_student(school):
    school.write_settings(*LATE_RULE)
    for name, timestamp in [(A, ON_TIME), (B, LATE)]:
        school.collect_directories({name: school.create_notebook()}, timestamp=timestamp)
    school.run_command("grade", FIRST)
    school.run_command("override", SECOND, A, "total", 3)
    school.run_command("excuse", SECOND, B)
    assert "Changed results" not in school.run_command("student", "merge", B, A)
    row = school.export_rows(None)["student-a"]
    assert (row[FIRST], row[SECOND]) == ("2", "3")
    assert school.run_command("history", FIRST).count("missing") == 2


def test_plain_nbgrader_courses_merge_and_go_into_a_new_year(tmp_path):
    courses = [InProcessClass(tmp_path / name) for name in ("one", "two", "next")]
    for course, answer in zip(courses, ["x = 1", "x = 2"], strict=False):
        write_course(course.root, {"x": ("x = 1", "assert x == 1")}, {"s01": {"x": answer}})
        course.run_command("grade", "ps1")
    first, second, new_year = courses
    second.run_command("override", "ps1", "s01", "x", 0.5)
    first.run_command("merge", second.root, "--class", "b", "--own-class", "a")
    assert first.export_scores("ps1") == {"s01": ("marked", "1"), "s01-2": ("marked", "0.5")}
    assert first.read_nbgrader_scores("ps1") == {"s01": 1, "s01-2": 0.5}
    first.run_command("new-year", new_year.root)
    shutil.copytree(second.root / "submitted", new_year.root / "submitted")
    new_year.run_command("grade", "ps1")
    assert new_year.export_scores("ps1") == {"s01": ("marked", "0")}
