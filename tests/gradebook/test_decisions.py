"""Totals, excuses, missing work, part credit, dropped tasks, terms, and the history of each."""

import re

import pytest

from downloads import create_moodle_worksheet, read_csv_rows
from simulated_class import FIRST, LATE, LATE_RULE, NAMES, SECOND, WRONG

A, B, C = NAMES
WAITING = "waits for the teacher", ""


@pytest.fixture
def graded(school):
    """A has 1 of 4 with a known mistake, B's file is damaged, and C has handed in nothing."""
    school.write_roster(*NAMES)
    school.collect_directories({A: school.create_notebook(WRONG), B: "{"})
    school.run_command("grade", FIRST)
    return school


def read_history(school, *arguments):
    return [tuple(re.split("  +", line)[3:]) for line in school.run_command("history", *arguments).splitlines()[1:]]


def test_anyone_can_have_a_total(graded):
    for name, points in zip(NAMES, ["3,5", 2, 0], strict=True):
        graded.run_command("override", FIRST, name, "total", points, "--comment", "<i>Oral</i>")
        assert "Your teacher gave this total. <i>Oral</i>" in graded.read_feedback(name)
    graded.run_command("grade", FIRST, "--force")
    assert list(graded.export_scores().values()) == [("marked", "3.5"), ("marked", "2"), ("marked", "0")]
    assert "from 0 to 4" in graded.run_command("override", FIRST, C, "total", 5, expect_success=False)
    for name in NAMES:
        graded.run_command("override", FIRST, name, "total", "auto")
    assert list(graded.export_scores().values()) == [("marked", "1"), ("unreadable", ""), ("missing", "")]


def test_a_total_needs_no_grading(school):
    school.write_roster(A)
    school.run_command("override", SECOND, A, "total", 3)
    assert school.export_rows(None)["student-a"]["percent"] == "75"


def test_a_total_waits_after_new_work_or_a_change_of_points_but_not_after_a_damaged_file(graded):
    for name in NAMES:
        graded.run_command("override", FIRST, name, "total", 1.5)
    graded.collect_directories({A: "{{", C: graded.create_notebook()})
    assert graded.export_scores()["student-c"] == ("not graded", "")
    assert "after you gave the total 1.5 of 4" in graded.run_command("grade", FIRST)
    assert list(graded.export_scores().values()) == [("marked", "1.5"), ("marked", "1.5"), WAITING]
    graded.run_command("drop", FIRST, "further")
    assert set(graded.export_scores().values()) == {WAITING}


@pytest.mark.parametrize("rule, percent, score", [("wait", "", ""), ("zero", "25", "0"), ("Skip", "50", "")])
def test_the_rule_for_missing_work_applies_once_the_lesson_is_over(graded, rule, percent, score):
    graded.write_settings(f'missing = "{rule}"')
    graded.collect_directories({C: graded.create_notebook(lesson=SECOND)}, lesson=SECOND)
    graded.run_command("grade", SECOND)
    graded.run_command("release", FIRST)
    assert graded.export_rows(None)["student-c"]["percent"] == ""
    graded.run_command("close", FIRST)
    assert graded.export_rows(None)["student-c"]["percent"] == percent
    assert list(graded.export_scores().values())[1:] == [("unreadable", ""), ("missing", score)]


def test_an_unplaced_file_holds_back_a_zero(graded):
    graded.write_settings('missing = "zero"')
    graded.run_command(
        "collect", FIRST, graded.write_download({"Untitled.ipynb": graded.create_notebook()}), expect_success=False
    )
    assert graded.export_scores()["student-c"] == ("missing", "")


def test_an_excuse_is_exported_ends_the_wait_and_can_be_taken_back(graded):
    graded.run_command("release", FIRST)
    graded.run_command("excuse", FIRST, B, C, "--reason", "Ill.")
    assert f"{FIRST}: open" not in graded.run_command("status")
    assert (
        graded.export_scores()["student-c"] == ("excused", "")
        and graded.export_rows(None)["student-c"][FIRST] == "excused"
    )
    gradebook = f"Student,ID,Section,{FIRST} (9)\n    Points Possible,,,8\n{A},1,x,\n{C},3,x,\n"
    (path := graded.root.parent / "canvas.csv").write_text(gradebook)
    graded.run_command("export", FIRST, "--worksheet", path)
    assert [row[f"{FIRST} (9)"] for row in read_csv_rows(graded.root / "exports" / f"{FIRST}-canvas.csv")] == [
        "2.00",
        "EX",
    ]
    graded.run_command("excuse", FIRST, C, "--undo")
    assert graded.export_scores()["student-c"] == ("missing", "")


@pytest.mark.parametrize("allowance, score", [("1 day", "1"), ("34,5 h", "2"), ("2 dana", "2")])
def test_an_allowance_moves_every_deadline(school, allowance, score):
    school.write_settings(*LATE_RULE)
    school.collect_directories({A: school.create_notebook()}, timestamp=LATE)
    school.run_command("grade", FIRST)
    school.run_command("student", "allow", A, allowance)
    assert school.export_scores() == {"student-a": ("marked", score)}
    assert "not a duration" in school.run_command("student", "allow", A, "2", expect_success=False)


def test_part_credit_reaches_later_work_and_yields_to_a_manual_score(graded):
    assert "not-divided (1)" in graded.run_command("credit", FIRST, "mean", "other", 1, expect_success=False)
    graded.run_command("credit", FIRST, "mean", "not divided", 0.5)
    graded.collect_directories(dict.fromkeys([B, C], graded.create_notebook(WRONG)))
    graded.run_command("grade", FIRST)
    graded.run_command("override", FIRST, B, "mean", 0.25)
    assert [score for _, score in graded.export_scores().values()] == ["1.5", "1.25", "1.5"]
    assert sorted(graded.read_nbgrader_scores().values()) == [1.25, 1.5, 1.5]
    assert "marked 0 of 3" in graded.run_command("grade", FIRST) and "Part credit" in graded.read_feedback(C)
    graded.run_command("credit", FIRST, "mean", "not-divided", "auto")
    assert sorted(graded.read_nbgrader_scores().values()) == [1, 1, 1.25]


def test_a_task_is_dropped_for_one_class_only(school):
    school.write_class_roster({"3.a": [A], "3.b": [B]})
    school.collect_directories(dict.fromkeys([A, B], school.create_notebook(written="Outliers.")))
    school.run_command("grade", FIRST)
    school.run_command("drop", FIRST, "misleading", "--class", "3.a")
    rows = [(row["status"], row["score"], row["max_score"]) for row in school.export_rows().values()]
    assert rows == [("marked", "2", "2"), (*WAITING, "4")]
    school.run_command("drop", FIRST, "misleading", "--class", "3.a", "--undo")
    assert school.export_scores()["student-a"] == WAITING


def test_each_term_has_its_own_lessons_and_bonuses(graded):
    graded.write_settings("terms.Autumn.lessons = [17]", 'terms.Spring.lessons = ["second"]')
    graded.run_command("bonus", A, 10)
    assert graded.export_rows(None)["student-a"]["percent"] == "35"
    graded.run_command("override", SECOND, A, "total", 3)
    for points in (1, "2,5"):
        graded.run_command("bonus", A, points, "--reason", "Quiz")
    assert graded.export_rows(None)["student-a"]["percent"] == "77.5"
    graded.run_command("export", "--term", "autumn")
    assert read_csv_rows(graded.root / "exports/course-autumn.csv")[0]["percent"] == "35"
    assert "The terms are: Autumn, Spring" in graded.run_command("export", "--term", "x", expect_success=False)


@pytest.mark.parametrize(
    "setting, cause",
    [
        ('missing = "0"', "one of wait, zero, skip"),
        ('terms.x.lessons = [17, "first"]', "each of its lessons once"),
        ("terms.x.lessons = {17 = 0}", "terms"),
        ('terms.x.lessons = ["nothing"]', "no lesson 'nothing'"),
        ('classes = {"3.a" = {}, 3A = {}}', "each class once"),
    ],
)
def test_an_invalid_setting_names_its_cause(graded, setting, cause):
    graded.write_settings(setting)
    assert cause in graded.run_command("export", expect_success=False)


def test_the_history_has_each_change_with_its_old_value_and_cause(graded):
    graded.run_command("credit", FIRST, "mean", "not-divided", 0.5)
    graded.run_command("override", FIRST, A, "further", 0)
    graded.collect_directories({A: graded.create_notebook()}, timestamp=LATE)
    graded.run_command("grade", FIRST)
    graded.write_settings(*LATE_RULE)
    graded.run_command("status")
    graded.run_command("export")
    graded.run_command("excuse", FIRST, A)
    graded.run_command("bonus", A, 2, "--reason", "Quiz")
    assert read_history(graded, "--student", A) == [
        ("total", "missing", "1 of 4", "attempt 1"),
        ("mean", "0", "0.5", "part credit"),
        ("total", "1 of 4", "1.5 of 4", "part credit"),
        ("further", "1", "0", "your mark"),
        ("total", "1.5 of 4", "0.5 of 4", "your mark"),
        ("mean", "0.5", "1", "attempt 2"),
        ("total", "0.5 of 4", "1 of 4", "attempt 2"),
        ("total", "1 of 4", "0.5 of 4", "0.5 off for lateness"),
        ("total", "0.5 of 4", "excused", "your excuse"),
        ("Quiz", "no mark", "2", "your bonus"),
    ]
    assert read_history(graded, FIRST, B) == [("total", "missing", "unreadable", "attempt 1")]


def test_work_that_only_moodles_worksheet_shows_gets_no_zero(graded):
    graded.write_settings('missing = "zero"')
    rows = [(number, name, "", "Monday, 15 March 2021, 2:05 PM") for number, name in enumerate([A, C], 1)]
    (worksheet := graded.root.parent / "worksheet.csv").write_text(create_moodle_worksheet(*rows), "utf-8")
    assert f"not applied to {C}, since Moodle has" in graded.run_command("export", FIRST, "--worksheet", worksheet)
    assert [row["Grade"] for row in read_csv_rows(graded.root / "exports" / f"{FIRST}-moodle.csv")] == ["25.00", ""]


def test_a_student_who_joins_later_owes_no_lesson_that_has_ended(graded):
    graded.write_settings('missing = "zero"')
    graded.run_command("close", FIRST)
    graded.write_roster(*NAMES, "Student D")
    graded.run_command("override", SECOND, "Student D", "total", 3)
    rows = graded.export_rows(None)
    assert (rows["student-c"][FIRST], rows["student-d"][FIRST], rows["student-d"]["percent"]) == ("0", "", "75")
