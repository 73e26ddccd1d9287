"""Every attempt is kept, and the right one counts."""

import json
import re
import shutil

import pytest

from beadbox.core.course import Course
from beadbox.services.override import TaskEdit, create_marking_page, save_edit
from simulated_class import FIRST, LATE, LATE_RULE, NAMES, ON_TIME, RIGHT, WRONG, extract_text

A, B, _ = NAMES
EARLY = "2021-03-14 10:00:00 UTC"
WAITING = "waits for the teacher", ""


def submit_attempt(school, timestamp, *answers, name=A):
    """With no `answers`, the file is damaged."""
    notebook = school.create_notebook(*answers) if answers else '{"cells": ['
    school.collect_directories({name: notebook}, timestamp=timestamp)
    return school.run_command("grade", FIRST)


def get_score(school):
    return school.export_scores()["student-a"]


@pytest.fixture(autouse=True)
def late_rule(school):
    school.write_settings(*LATE_RULE)


@pytest.mark.parametrize("is_graded_between", [False, True])
@pytest.mark.parametrize(
    "attempts, expected",
    [
        ([(EARLY, RIGHT, "B"), (ON_TIME, WRONG, "B")], 1),
        ([(ON_TIME, RIGHT, "B"), (LATE, RIGHT + " + 0", "B")], 2),
        ([(ON_TIME, WRONG, "C"), (LATE, RIGHT, "B")], 1),
        ([(EARLY, RIGHT, "B"), (ON_TIME, WRONG, "B"), (LATE, WRONG, "C")], 1),
        ([(EARLY, RIGHT, "B"), (ON_TIME,)], 2),
        ([(EARLY, RIGHT, "B"), (ON_TIME,), (LATE, WRONG, "B")], 2),
        ([(ON_TIME,), (LATE, RIGHT, "B")], 1),
    ],
    ids=[
        "latest",
        "late and equal",
        "late and better",
        "latest on time",
        "damaged",
        "damaged then late",
        "late repair",
    ],
)
def test_the_attempt_that_counts_is_also_nbgraders(school, attempts, expected, is_graded_between):
    for timestamp, *answers in attempts:
        school.collect_directories({A: school.create_notebook(*answers) if answers else "{"}, timestamp=timestamp)
        if is_graded_between:
            school.run_command("grade", FIRST)
    school.run_command("grade", FIRST)
    assert get_score(school) == ("marked", str(expected)) and school.read_nbgrader_scores() == {"student-a": expected}
    assert len(school.run_command("attempts", FIRST, A).splitlines()) == 1 + len(attempts)
    assert "marked 0 of 1" in school.run_command("grade", FIRST)


def test_the_teacher_chooses_the_best_or_one_attempt(school):
    submit_attempt(school, EARLY, RIGHT, "B")
    submit_attempt(school, "2021-03-14 11:00:00 UTC", WRONG, "C")
    assert "Attempt 1 scores 2, more than" in submit_attempt(school, ON_TIME, WRONG, "B")
    autograded = school.root / "autograded/student-a" / FIRST / f"{FIRST}.ipynb"
    for arguments, expected in [
        ([A, "--count", "2"], 0),
        ([A, "--count", "Best"], 2),
        ([A, "--count", "auto"], 1),
        (["--count", "best"], 2),
    ]:
        school.run_command("attempts", FIRST, *arguments)
        assert get_score(school) == ("marked", str(expected)) and school.read_nbgrader_scores() == {
            "student-a": expected
        }
        assert (RIGHT in autograded.read_text()) == (expected == 2)
    school.run_command("attempts", FIRST, "--count", "auto")
    school.write_settings('attempts = "best"')
    assert get_score(school) == ("marked", "2")
    assert "choose one of 1, 2, 3, latest" in school.run_command(
        "attempts", FIRST, A, "--count", 4, expect_success=False
    )


def test_a_chosen_attempt_outlasts_a_newer_one(school):
    submit_attempt(school, EARLY, WRONG, "B")
    school.run_command("attempts", FIRST, A, "--count", "1")
    assert "Attempt 2 scores 2, more than" in submit_attempt(school, ON_TIME, RIGHT, "B")
    assert get_score(school) == ("marked", "1")


def test_each_attempt_keeps_its_own_manual_score(school):
    school.write_settings(LATE_RULE[0])
    submit_attempt(school, ON_TIME, RIGHT, "B", "Outliers.")
    school.run_command("override", FIRST, A, "misleading", 1.5)
    assert "depends on your marks for attempt 2" in submit_attempt(school, LATE, RIGHT, "B", "Never.")
    assert get_score(school) == WAITING
    school.run_command("override", FIRST, A, "misleading", 0)
    assert get_score(school) == ("marked", "3.5") and school.read_nbgrader_scores() == {"student-a": 3.5}
    school.run_command("attempts", FIRST, A, "--count", "2")
    assert get_score(school) == ("marked", "2") and school.read_nbgrader_scores() == {"student-a": 2}


def test_a_late_attempt_that_cannot_win_needs_no_mark(school):
    submit_attempt(school, ON_TIME, RIGHT, "B", "Outliers.")
    school.run_command("override", FIRST, A, "misleading", 2)
    assert "beadbox mark" not in submit_attempt(school, LATE, RIGHT, "B", "Never.")
    assert get_score(school) == ("marked", "4")


def test_the_marking_page_shows_each_answer_that_can_decide(school):
    school.write_settings(LATE_RULE[0])
    submit_attempt(school, ON_TIME, RIGHT, "B", "Outliers.")
    submit_attempt(school, LATE, RIGHT, "B", "Never.")
    page = create_marking_page(Course(school.root), FIRST)
    assert re.findall('"line"><h3>(.*?)</h3>', page) == [f"{A}, attempt 2", f"{A}, attempt 1"]
    for digest, points in zip(re.findall('data-digest="(.*?)"', page), "12", strict=True):
        save_edit(Course(school.root), FIRST, TaskEdit("student-a", FIRST, "misleading", digest, points))
    assert get_score(school) == ("marked", "4")


def test_an_attempt_that_is_overwritten_in_place_is_kept(school):
    school.write_submission(A, school.create_notebook(), timestamp=ON_TIME)
    school.run_command("grade", FIRST)
    school.write_submission(A, "{")
    assert "could not be read, so an earlier one counts" in school.run_command("grade")
    assert get_score(school) == ("marked", "2")
    shutil.rmtree(school.root / "versions")
    school.run_command("grade", FIRST)
    assert get_score(school) == ("unreadable", "")


def test_the_same_late_work_with_other_outputs_is_no_attempt_on_time(school):
    notebook = json.loads(school.create_notebook())
    for number in (1, 2):
        notebook["metadata"]["saved"] = number
        school.run_command("collect", FIRST, school.write_download({f"studenta_LATE_7_{number}_a.ipynb": notebook}))
    school.run_command("grade", FIRST)
    assert school.export_scores() == {"studenta": ("marked", "1")}


def test_a_score_that_was_removed_in_the_formgrader_does_not_return(school):
    submit_attempt(school, EARLY, WRONG, "B")
    school.run_command("override", FIRST, A, "mean", 1)
    school.set_formgrader_score(None, cell="check_mean")
    submit_attempt(school, ON_TIME, "return 0", "B")
    school.set_formgrader_score(0.5, cell="check_mean")
    assert get_score(school) == ("marked", "1.5")
    school.run_command("attempts", FIRST, A, "--count", "1")
    assert get_score(school) == ("marked", "1")


def test_auto_accepts_the_graders_score_for_a_later_attempt(school):
    school.write_settings(LATE_RULE[0])
    submit_attempt(school, ON_TIME, WRONG, "B")
    school.run_command("override", FIRST, A, "mean", 0.5)
    submit_attempt(school, LATE, "return 0", "B")
    assert get_score(school) == WAITING
    school.run_command("override", FIRST, A, "mean", "auto")
    assert [get_score(school), get_score(school)] == [("marked", "1.5")] * 2
    assert school.read_nbgrader_scores() == {"student-a": 1.5}


def test_override_does_not_guess_among_answers_that_can_count(school):
    school.write_settings('attempts = "best"')
    submit_attempt(school, EARLY, RIGHT, "B", "Outliers.")
    submit_attempt(school, ON_TIME, RIGHT, "B", "Never.")
    assert "several answers" in school.run_command("override", FIRST, A, "misleading", 1, expect_success=False)


def test_an_open_lessons_feedback_does_not_show_which_choice_scored_higher(school):
    school.write_settings('attempts = "best"')
    school.run_command("release", FIRST)
    submit_attempt(school, EARLY, RIGHT, "B")
    submit_attempt(school, ON_TIME, RIGHT, "C")
    school.run_command("export", FIRST, "--to", "feedback")
    (page,) = map(extract_text, school.read_exported_zip(f"{FIRST}-feedback.zip").values())
    assert "further = 'C'" in page and "Attempt" not in page and "of 4" not in page
