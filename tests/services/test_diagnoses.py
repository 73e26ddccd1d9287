"""Diagnoses through the commands: when they are made, who sees which part, and naming a new mistake."""

import contextlib
import json
import re

import pytest

from beadbox.core.course import Course
from beadbox.grading.lesson import grader
from beadbox.services.grade import GradingRun
from beadbox.services.override import create_marking_page
from beadkit.notices import render_notice
from beadkit.resources import LessonContext
from beadkit.self_check import run_self_check
from simulated_class import FIRST, RIGHT, WRONG, extract_text
from support import run_beadbox

ONE_TOO_MANY = "return sum(numbers) / (len(numbers) + 1)"
ONE_TOO_MANY_IN_A_LOOP = "count = 1\n    for _ in numbers:\n        count += 1\n    return sum(numbers) / count"
BODIES = {
    "Student A": ONE_TOO_MANY,
    "Student B": ONE_TOO_MANY_IN_A_LOOP,
    "Student C": "return max(numbers) / len(numbers)",
}


@pytest.fixture
def school(school):
    for name, body in (BODIES | {"Student D": WRONG, "Student E": RIGHT}).items():
        school.write_submission(name, school.create_notebook(body))
    return school


def test_the_json_has_a_diagnosis_for_each_wrong_answer(school):
    students = json.loads(run_beadbox("grade", FIRST, "--json", cwd=school.root).stdout)["students"]
    first, second, _, known, right = (student["tasks"][0]["diagnosis"] for student in students)
    assert {"code", "message", "line", "repair"} <= first.keys()
    assert (second["line"], second["repair"]) == (
        2,
        f"def mean(numbers):\n    {ONE_TOO_MANY_IN_A_LOOP}".replace("= 1", "= 0", 1),
    )
    assert known["code"] == "known-mistake" and known["message"].startswith("That is the sum.")
    assert right is None


def test_only_the_teacher_sees_the_repair(school):
    school.run_command("grade", FIRST)
    school.run_command("export", FIRST, "--to", "feedback")
    assert "Look at line 2." in school.read_feedback("Student C") and "step by step" in school.read_feedback(
        "Student C"
    )
    paths = [path for name in ("feedback", "autograded") for path in (school.root / name).glob("student-[cd]/*/*")]
    assert len(paths) == 4 and not any(RIGHT in extract_text(path.read_text(encoding="utf-8")) for path in paths)
    page = create_marking_page(Course(school.root), FIRST, "0", "")
    assert 'data-label="+">    return <mark>sum</mark>(numbers) / len(numbers)' in page


def test_marks_can_be_exported_before_the_diagnoses_and_an_override_meanwhile_stays(school):
    with contextlib.closing(GradingRun(Course(school.root), FIRST)) as run:
        run.store_marks()
        assert run.undiagnosed_count == 4 and "Look at line" not in school.read_feedback("Student C")
        school.run_command("override", FIRST, "Student C", "mean", "0.5")
        scores = school.export_scores()
        assert scores["student-a"] == ("marked", "1")
        run.store_diagnoses()
    assert "Look at line" in school.read_feedback("Student C")
    assert school.export_scores() == scores
    assert "marked 0 of 5" in school.run_command("grade", FIRST)


def test_a_diagnosis_that_fails_costs_no_mark_and_is_made_by_the_next_grading(school, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(grader, "diagnose_function", lambda *_: 1 / 0)
        school.run_command("grade", FIRST)
    assert school.export_scores()["student-a"] == ("marked", "1")
    assert "marked 4 of 5" in school.run_command("grade")
    assert "Look at line" in school.read_feedback("Student A")


def test_a_group_of_similar_answers_becomes_a_known_mistake(school):
    school.run_command("grade", FIRST)
    scores, report = school.export_scores(), extract_text(school.read_page("reports", f"{FIRST}.html"))
    (group,) = re.findall(
        r'beadbox mistake 17-first mean NAME --group (\w+) --hint "YOUR HINT" student-a student-b', report
    )
    hint = "You count <one> friend too many."
    output = school.run_command("mistake", FIRST, "mean", "One too many", "--group", group, "--hint", hint)
    assert "One too many is now a known mistake. Feedback, and the self-check" in output
    assert [hint in school.read_feedback(name) for name in BODIES] == [True, True, False]
    assert school.export_scores() == scores
    assert "count" not in school.read_page("mistakes", f"{FIRST}.json").replace(hint, "")

    namespace = {"mean": lambda numbers: sum(numbers) / (1 + len(numbers))}
    notice = run_self_check(LessonContext(school.root / "release" / FIRST), "mean", namespace)
    assert hint in render_notice(notice)["text/plain"]

    school.write_submission("Student F", school.create_notebook("return sum(numbers) / len([0, *numbers])"))
    school.run_command("grade", FIRST)
    assert "3 students" in school.run_command("credit", FIRST, "mean", "one-too-many", "0.5")
    school.run_command("mistake", FIRST, "mean", "one-too-many", "--undo")
    assert hint not in school.read_feedback("Student A")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["mean", "new", "--group", "abcdef", "--hint", "Text"], "has no group 'abcdef'"),
        (["mean", "new", "--hint", "Text"], "--group CODE"),
        (["mean", "new", "--group", "abcdef"], "Give the hint"),
        (["mean", "not divided", "--group", "abcdef", "--hint", "Text"], "has a mistake called not-divided already"),
        (["further", "new", "--group", "abcdef", "--hint", "Text"], "no graded task 'further'"),
        (["mean", "new", "--undo"], "named no mistake new"),
    ],
)
def test_a_wrong_mistake_command_names_the_cause_and_stores_nothing(school, arguments, expected):
    assert expected in school.run_command("mistake", FIRST, *arguments, expect_success=False)
    assert not (school.root / "mistakes").exists()


def test_answers_that_raise_on_every_input_form_no_group(school):
    for name, body in {"Student A": "return numbers.sum()", "Student B": "return numbers.mean"}.items():
        school.write_submission(name, school.create_notebook(body))
    school.run_command("grade", FIRST)
    assert "--group" not in school.read_page("reports", f"{FIRST}.html")
