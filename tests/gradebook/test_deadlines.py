import re
from datetime import datetime

import pytest

from beadbox.core import settings
from beadbox.core.course import Course
from beadbox.core.errors import BeadboxError
from beadbox.core.files import write_file
from beadbox.services.collect import collect_submissions
from downloads import (
    create_moodle_worksheet,
    create_notebook,
    read_results,
    read_submitted_files,
    record_scores,
    save_file,
    write_download,
)
from support import ENTROPY, run_beadbox, write_submission

LATE_SETTINGS = 'time_zone = "Europe/Zagreb"\nlate = {percent_per_day = 10, at_most = 50}\n'
DEADLINE_SETTINGS = '[deadlines]\nentropy = "15.3.2021. 23:59"\n'


def write_settings(course, text):
    write_file(course.root / settings.SETTINGS_FILE_NAME, text)
    return Course(course.root)


def compute_scores(course, timestamps):
    for student, timestamp in timestamps.items():
        write_submission(course, ENTROPY, student, timestamp, "timestamp.txt")
    record_scores(course, dict.fromkeys(course.list_submitters(ENTROPY), 10))
    return [(result.late, result.score) for result in read_results(course)]


def test_a_deadline_is_read_in_the_schools_zone_and_shown_with_it(course):
    write_settings(course, LATE_SETTINGS + DEADLINE_SETTINGS.replace("2021", "2027"))
    assert "15 Mar 2027, 23:59 Europe/Zagreb" in run_beadbox("status", cwd=course.root).stdout


@pytest.mark.parametrize(
    "toml_value",
    [
        '"5.3.2027. 23:59"',
        '"5. 3. 2027"',
        "2027-03-05",
        "2027-03-05 23:59:00",
        '"5 March 2027 11:59 pm"',
        "2027-03-05T22:59:00Z",
    ],
)
def test_each_deadline_format_is_parsed(course, toml_value):
    parsed = write_settings(course, f"{LATE_SETTINGS}[deadlines]\nx = {toml_value}").settings
    assert parsed.parse_deadline(parsed.deadlines, "x").isoformat() == "2027-03-05T23:59:00+01:00"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('deadlines.x = "03/05/2027"', "day or the month first"),
        ('deadlines.x = "15 March"', "not a full date"),
        ('deadlines.x = "1.13.2027"', "not a full date"),
        ('deadlines.x = "2027-03-05 10:00 CST"', "not a full date"),
        ('time_zone = "Zagreb"', "Europe/Zagreb"),
        ("late.percent = 110", "late.percent"),
        ("late.per_day = 1", "per_day"),
        ("grades = {A = 90, B = 50}", "from 0"),
        ("grades = {A = 0.9, B = 0}", "percentage"),
    ],
)
def test_an_invalid_setting_names_its_cause(course, text, cause):
    with pytest.raises(BeadboxError, match=cause):
        _ = write_settings(course, text).settings


def test_every_setting_in_the_template_is_valid(course):
    parsed = write_settings(course, re.sub(r"(?m)^# (?=.* = )", "", settings.TEMPLATE)).settings
    assert (parsed.limits, parsed.late) == (settings.Limits(), settings.LatePolicy())
    assert [parsed.compute_grade(score, 20) for score in (0, 8.9, 9, 18, 21)] == ["1", "1", "2", "5", "5"]
    assert parsed.parse_deadline(parsed.extensions[ENTROPY], "Ana Ruiz").day == 18


def test_late_penalties_and_extensions_are_shared_with_nbgrader(course):
    from nbgrader.api import Gradebook

    timestamps = {
        "a": "2021-03-15 22:59:59.9 UTC",
        "b": "2021-03-15 23:00:00",
        "c": "2021-03-17 00:00:00 Europe/Berlin",
    }
    timestamps |= {"d": "2021-05-01 00:00:00 UTC", "e": "2021-03-17 00:00:00 UTC", "f": "yesterday"}
    late_flags = [False, True, True, True, True, False]
    course = write_settings(course, LATE_SETTINGS.split("\n")[0] + "\n" + DEADLINE_SETTINGS)
    assert compute_scores(course, timestamps) == [(is_late, 10) for is_late in late_flags]
    course = write_settings(course, LATE_SETTINGS + DEADLINE_SETTINGS + '[extensions]\nentropy.e = "17.3.2021."')
    expected = [(False, 10), (True, 9), (True, 8), (True, 5), (False, 10), (False, 10)]
    assert compute_scores(course, timestamps) == expected
    with Gradebook(f"sqlite:///{course.gradebook_path}") as gradebook:
        submission = gradebook.find_submission(ENTROPY, "c")
        assert (submission.timestamp, submission.late_submission_penalty) == (datetime(2021, 3, 16, 23), 2)
        gradebook.update_or_create_assignment(ENTROPY, duedate="2021-03-16 12:00:00 UTC")
        gradebook.grant_extension(ENTROPY, "c", days=1)
    scores = [score for _, score in compute_scores(write_settings(course, LATE_SETTINGS), timestamps)]
    assert scores == [10, 10, 10, 5, 9, 10]


def test_an_identical_resubmission_after_the_deadline_keeps_its_time(course):
    course = write_settings(course, LATE_SETTINGS + DEADLINE_SETTINGS)

    def submit_notebook(notebook, day):
        sheet = create_moodle_worksheet((1, "Ana Ruiz", "", f"Monday, {day} March 2021, 2:05 PM"))
        files = {f"Ana Ruiz_1_assignsubmission_file/on the {day}.ipynb": notebook}
        collect_submissions(course, ENTROPY, write_download(course, files), save_file(course, "sheet.csv", sheet))
        return compute_scores(course, {})

    assert submit_notebook(create_notebook(course, "one"), 15) == [(False, 10)]
    assert submit_notebook(create_notebook(course, "one") | {"metadata": {"colab": {}}}, 16) == [(False, 10)]
    assert read_results(course)[0].submitted_at.isoformat() == "2021-03-15T14:05:00+01:00"
    assert submit_notebook(create_notebook(course, "two"), 17) == [(False, 10)]  # what was earned on time
    assert submit_notebook(create_notebook(course, "one"), 15) == [(False, 10)]  # an old download
    assert read_submitted_files(course) == {"ana-ruiz": "two"}
    assert submit_notebook(create_notebook(course, "one"), 18) == [(False, 10)]


def test_lateness_comes_from_the_canvas_flag_and_not_from_the_collection_time(course):
    course = write_settings(course, LATE_SETTINGS + DEADLINE_SETTINGS)
    collect_submissions(
        course,
        ENTROPY,
        write_download(course, {"a_1_1_x.ipynb": create_notebook(course), "b_2_2_x.ipynb": create_notebook(course)}),
    )
    assert compute_scores(course, {}) == [(False, 10), (False, 10)]
    files = {"a_LATE_1_3_x.ipynb": create_notebook(course), "b_LATE_2_4_x.ipynb": create_notebook(course, "more")}
    files["c_LATE_3_5_x.ipynb"] = create_notebook(course)
    collect_submissions(course, ENTROPY, write_download(course, files))
    assert compute_scores(course, {}) == [(False, 10), (False, 10), (True, 9)]
