"""A score is exported as final only while it belongs to the current files, lesson and settings."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from downloads import create_moodle_worksheet, read_csv_rows
from simulated_class import FIRST, LATE, LATE_RULE, NAMES, ON_TIME, SECOND, WRONG, get_number

A, B, C = NAMES


def write_worksheet(simulated_class, times):
    path = simulated_class.root.parent / "worksheet.csv"
    path.write_text(
        create_moodle_worksheet(*((get_number(name), name, "", time) for name, time in times.items())), "utf-8"
    )
    return path


def test_an_overwritten_submission_is_not_graded(simulated_class):
    simulated_class.collect_from_moodle(dict.fromkeys([A, B], simulated_class.create_notebook(WRONG)))
    simulated_class.run_command("grade", FIRST)
    path = simulated_class.get_directory(A) / f"{FIRST}.ipynb"
    old_stat = path.stat()
    path.write_text(simulated_class.create_notebook(WRONG, choice="C"))
    os.utime(path, ns=(old_stat.st_atime_ns, old_stat.st_mtime_ns))
    assert path.stat().st_size == old_stat.st_size
    assert simulated_class.export_scores() == {"student-a": ("not graded", ""), "student-b": ("marked", "1")}
    assert "not graded yet" in simulated_class.read_feedback(A) and list(simulated_class.read_table(FIRST)) == [B]
    assert "is not graded" in simulated_class.run_command("override", FIRST, A, "mean", 1, expect_success=False)
    assert f"Next: `beadbox grade {FIRST}`" in simulated_class.run_command("status")


INTERRUPTED_COMMAND = """
import os, pathlib, sys
from beadbox.cli import main
rename = pathlib.Path.rename
def rename_or_exit(source, target):
    rename(source, target)
    if "submitted" in pathlib.Path(target).parts:
        os._exit(9)
pathlib.Path.rename = rename_or_exit
main()
"""


def test_an_interrupted_collect_is_completed_and_leaves_no_old_score(simulated_class):
    simulated_class.collect_from_moodle(dict.fromkeys(NAMES, simulated_class.create_notebook(WRONG)))
    simulated_class.run_command("grade", FIRST)
    files = {
        f"{name}_{get_number(name)}_assignsubmission_file/a.ipynb": simulated_class.create_notebook() for name in NAMES
    }
    download = simulated_class.write_download(files)
    command = [sys.executable, "-c", INTERRUPTED_COMMAND, "collect", FIRST, download]
    assert subprocess.run(command, cwd=simulated_class.root).returncode == 9
    simulated_class.run_command("collect", FIRST, download)
    assert set(simulated_class.export_scores().values()) == {("not graded", "")}
    simulated_class.run_command("grade", FIRST)
    assert set(simulated_class.export_scores().values()) == {("marked", "2")}


@pytest.mark.parametrize(
    "name, old, new, status",
    [
        (f"notebooks/{FIRST}/lesson.md", 'further = "B"', 'further = "C"', "not graded"),
        (f"notebooks/{FIRST}/checks.py", '"mean",', '"mean", points=3,', "not graded"),
        ("beadbox.toml", '"UTC"', '"UTC"\nlimits.seconds = 9', "not graded"),
        (f"notebooks/{FIRST}/lesson.md", "Five friends", "<!-- A note. -->\nFive students", "marked"),
        (f"notebooks/{SECOND}/lesson.md", 'further = "B"', 'further = "C"', "marked"),
    ],
    ids=["answer", "points", "limit", "prose", "other lesson"],
)
def test_an_edit_withholds_scores_only_if_it_can_change_them(simulated_class, name, old, new, status):
    simulated_class.write_submission(A, simulated_class.create_notebook())
    simulated_class.run_command("grade", FIRST)
    simulated_class.edit_file(name, old, new)
    (simulated_class.root / "notebooks" / FIRST / "photo.png").write_bytes(b"unrelated")
    assert simulated_class.export_rows()["student-a"]["status"] == status
    assert ("marked 1 of 1" in simulated_class.run_command("grade")) == (status == "not graded")
    assert simulated_class.export_rows()["student-a"]["status"] == "marked"


def test_a_deleted_submission_is_missing_and_regains_its_manual_score_when_restored(simulated_class):
    from nbgrader.api import Gradebook

    notebook = simulated_class.create_notebook(written="Outliers.")
    simulated_class.collect_from_moodle({A: notebook, B: simulated_class.create_notebook()})
    simulated_class.run_command("grade", FIRST)
    simulated_class.run_command("override", FIRST, A, "misleading", 2)
    shutil.rmtree(simulated_class.get_directory(A))
    assert f"{A}: 4 to no mark" in simulated_class.run_command("grade")
    assert simulated_class.export_scores()["student-a"] == ("missing", "")
    assert (
        not list(simulated_class.root.glob("*/student-a/*/*.*")) and simulated_class.read_table("index")[A][0][1] == "–"
    )
    with Gradebook(f"sqlite:///{simulated_class.root / 'gradebook.db'}") as gradebook:
        assert gradebook.find_submission(FIRST, "student-a").code_score == 0
    simulated_class.collect_from_moodle({A: notebook})
    simulated_class.run_command("grade", FIRST)
    assert simulated_class.export_scores()["student-a"] == ("marked", "4")


def test_a_changed_written_answer_has_no_grade_until_it_is_confirmed(simulated_class):
    simulated_class.write_settings("grades = {excellent = 80, weak = 0}")
    simulated_class.collect_from_moodle({A: simulated_class.create_notebook(written="Outliers.")})
    simulated_class.run_command("grade", FIRST)
    simulated_class.run_command("override", FIRST, A, "misleading", 2)
    simulated_class.collect_from_moodle({A: simulated_class.create_notebook(written="Never.")})
    (student,) = json.loads(simulated_class.run_command("grade", FIRST, "--json"))["students"]
    row = simulated_class.export_rows()["student-a"]
    assert (row["status"], row["score"], row["grade"], student["grade"]) == ("waits for the teacher", "", "", "")
    assert "2 of 4 points so far" in simulated_class.read_feedback(A)
    assert "excellent" not in simulated_class.read_feedback(A) + simulated_class.read_page("reports", f"{FIRST}.html")
    simulated_class.run_command("override", FIRST, A, "misleading", 2)
    assert "4 of 4 points · grade excellent" in simulated_class.read_feedback(A)


def test_a_score_from_the_formgrader_belongs_to_the_answer_that_it_showed(simulated_class):
    simulated_class.write_submission(A, simulated_class.create_notebook(written="Outliers."))
    simulated_class.run_command("build", FIRST)
    simulated_class.run_command("status")
    for command in (["generate_assignment", FIRST, "--force"], ["autograde", FIRST]):
        subprocess.run(
            [sys.executable, "-m", "nbgrader", *command], cwd=simulated_class.root, check=True, capture_output=True
        )
    simulated_class.set_formgrader_score(2)
    simulated_class.write_submission(A, simulated_class.create_notebook(written="Never."))
    simulated_class.run_command("grade", FIRST)
    assert simulated_class.export_scores() == {"student-a": ("waits for the teacher", "")}
    simulated_class.set_formgrader_score(1)
    assert simulated_class.export_scores() == {"student-a": ("marked", "3")}
    simulated_class.write_submission(A, simulated_class.create_notebook(written="Always."))
    simulated_class.run_command("grade", FIRST)
    assert simulated_class.export_scores() == {"student-a": ("waits for the teacher", "")}


def test_grading_repairs_what_nbgrader_removed(simulated_class):
    from nbgrader.api import Gradebook

    simulated_class.write_submission(A, simulated_class.create_notebook())
    simulated_class.run_command("grade", FIRST)
    with Gradebook(f"sqlite:///{simulated_class.root / 'gradebook.db'}") as gradebook:
        gradebook.remove_submission(FIRST, "student-a")
    simulated_class.run_command("grade", FIRST)
    with Gradebook(f"sqlite:///{simulated_class.root / 'gradebook.db'}") as gradebook:
        assert gradebook.find_submission(FIRST, "student-a").score == 2


def test_a_manual_score_waits_once_a_corrected_helper_changes_the_outcome(simulated_class):
    notebook = simulated_class.create_notebook("return add(numbers) / len(numbers)\nadd = HELPER")
    simulated_class.write_submission(A, notebook.replace("HELPER", "max"))
    simulated_class.run_command("grade", FIRST)
    simulated_class.run_command("override", FIRST, "student-a", "mean", 0.5)
    simulated_class.write_submission(A, notebook.replace("HELPER", "sum"))
    assert "1.5 to 1 so far" in simulated_class.run_command("grade", FIRST)
    assert simulated_class.export_scores() == {"student-a": ("waits for the teacher", "")}


def test_a_manual_score_above_reduced_points_waits(simulated_class):
    simulated_class.write_submission(A, simulated_class.create_notebook(written="Outliers."))
    simulated_class.run_command("grade", FIRST)
    simulated_class.run_command("override", FIRST, "student-a", "misleading", 2)
    simulated_class.edit_file(f"notebooks/{FIRST}/checks.py", '"misleading",', '"misleading", points=1,')
    simulated_class.run_command("grade", FIRST)
    assert simulated_class.export_scores() == {"student-a": ("waits for the teacher", "")}


@pytest.mark.parametrize(
    "first, second",
    [
        ("Student A_1_assignsubmission_file/a.ipynb", "Student A/better.ipynb"),
        ("studenta_7_100_a.ipynb", "studenta_7_101_a.ipynb"),
    ],
    ids=["moodle", "canvas"],
)
def test_a_previously_collected_version_does_not_replace_the_current_submission(simulated_class, first, second):
    simulated_class.write_roster(A)
    for name, notebook in [
        (first, simulated_class.create_notebook(WRONG)),
        (second, simulated_class.create_notebook()),
    ]:
        simulated_class.run_command("collect", FIRST, simulated_class.write_download({name: notebook}))
    for _ in range(2):
        output = simulated_class.run_command(
            "collect", FIRST, simulated_class.write_download({first: simulated_class.create_notebook(WRONG)})
        )
        assert "1 older than what is here" in output
    simulated_class.run_command("grade", FIRST)
    assert simulated_class.export_scores() == {"student-a": ("marked", "2")}


def test_canvas_upload_numbers_order_submissions_without_times(simulated_class):
    def collect_upload(number, body):
        download = simulated_class.write_download(
            {f"studenta_7_{number}_a.ipynb": simulated_class.create_notebook(body)}
        )
        return simulated_class.run_command("collect", FIRST, download)

    collect_upload(101, "return 1")
    assert "1 older" in collect_upload(100, "return 0")
    assert "1 changed" in collect_upload(102, "return 0")


def test_export_applies_the_worksheets_times_and_shows_an_unknown_one(simulated_class):
    simulated_class.write_settings(*LATE_RULE)
    simulated_class.collect_from_moodle(dict.fromkeys(NAMES, simulated_class.create_notebook()))
    assert "The time is unknown" in simulated_class.run_command("grade", FIRST)
    times = {A: "Monday, 15 March 2021, 2:05 PM", B: "Thursday, 25 March 2021, 2:05 PM", C: "-"}
    output = simulated_class.run_command("export", FIRST, "--worksheet", write_worksheet(simulated_class, times))
    grades = [row["Grade"] for row in read_csv_rows(simulated_class.root / "exports" / f"{FIRST}-moodle.csv")]
    assert grades == ["50.00", "25.00", "50.00"] and "1 whose time is unknown" in output
    assert "1 of 4 points" in simulated_class.read_feedback(B)
    rows = [(row["score"], row["handed_in"]) for row in simulated_class.export_rows().values()]
    assert rows == [("2", "2021-03-15 14:05"), ("1", "2021-03-25 14:05"), ("2", "unknown")]


def test_export_omits_a_row_whose_time_is_of_a_newer_submission(simulated_class):
    times = dict.fromkeys([A, B], "Monday, 15 March 2021, 2:05 PM")
    notebooks = dict.fromkeys(times, simulated_class.create_notebook())
    simulated_class.collect_from_moodle(notebooks, "--worksheet", write_worksheet(simulated_class, times))
    simulated_class.run_command("grade", FIRST)
    worksheet = write_worksheet(simulated_class, times | {B: "Tuesday, 16 March 2021, 2:05 PM"})
    assert f"(handed in again since the download): {B}" in simulated_class.run_command(
        "export", FIRST, "--worksheet", worksheet
    )
    assert [row["Grade"] for row in read_csv_rows(simulated_class.root / "exports" / f"{FIRST}-moodle.csv")] == [
        "50.00",
        "",
    ]
    assert simulated_class.export_scores()["student-b"] == ("waits for the teacher", "")
    simulated_class.collect_from_moodle(notebooks, "--worksheet", worksheet)
    assert simulated_class.export_scores()["student-b"] == ("marked", "2")


def test_moodles_times_follow_a_corrected_time_zone(simulated_class):
    simulated_class.write_settings(*LATE_RULE)
    worksheet = write_worksheet(
        simulated_class, {A: "Monday, 15 March 2021, 11:30 PM", B: "Tuesday, 16 March 2021, 3:00 AM"}
    )
    simulated_class.collect_from_moodle(
        dict.fromkeys([A, B], simulated_class.create_notebook()), "--worksheet", worksheet
    )
    simulated_class.run_command("grade", FIRST)
    for old, new in [("UTC", "Europe/Zagreb"), ("Europe/Zagreb", "America/New_York")]:
        simulated_class.edit_file("beadbox.toml", old, new)
        assert "Exported 2 final marks" in simulated_class.run_command("export", FIRST, "--worksheet", worksheet)
        assert simulated_class.export_scores() == {"student-a": ("marked", "2"), "student-b": ("marked", "1")}


def test_a_misspelt_extension_withholds_that_students_late_score(simulated_class):
    simulated_class.write_roster("Simulated Kovač", "Other Person")
    simulated_class.write_settings(*LATE_RULE, f'extensions."{FIRST}"."Simulated Kovak" = "2021-03-20"')
    for student in ("simulated-kovac", "other-person"):
        simulated_class.write_submission(student, simulated_class.create_notebook(), timestamp=LATE)
    assert "unless the extension" in simulated_class.run_command("grade", FIRST)
    assert simulated_class.export_scores() == {
        "other-person": ("marked", "1"),
        "simulated-kovac": ("waits for the teacher", ""),
    }


def test_installing_a_library_invalidates_cached_results(simulated_class, tmp_path):
    (packages := tmp_path / "site-packages").mkdir()
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(packages)]))
    options = {"env": os.environ | {"PYTHONPATH": path}}
    simulated_class.write_submission(
        A, simulated_class.create_notebook("import adder; return adder.add(numbers) / len(numbers)")
    )
    simulated_class.run_command("grade", FIRST, **options)
    assert "marked 0 of 1" in simulated_class.run_command("grade", FIRST, **options)
    (packages / "adder.py").write_text("add = sum")
    assert "marked 1 of 1" in simulated_class.run_command("grade", FIRST, **options)
    assert simulated_class.export_scores() == {"student-a": ("marked", "2")}
    assert "marked 1 of 1" in simulated_class.run_command("grade", FIRST, "--force", **options)


def test_an_internal_error_is_neither_final_nor_cached(simulated_class):
    simulated_class.write_submission(A, simulated_class.create_notebook())
    script = "from beadbox.grading.lesson.grader import LessonGrader; LessonGrader.grade_submission = None"
    command = [sys.executable, "-c", f"{script}; from beadbox.cli import main; main()", "grade", FIRST]
    subprocess.run(command, cwd=simulated_class.root, check=True, capture_output=True)
    assert simulated_class.export_scores() == {"student-a": ("not graded", "")}
    log_text = (simulated_class.root / ".beadbox/beadbox.log").read_text(encoding="utf-8")
    assert re.search(r"(?s)'student-a' failed.*Traceback.*TypeError", log_text)
    assert "marked 1 of 1" in simulated_class.run_command("grade", FIRST)


def test_a_new_late_rule_reaches_every_lessons_pages(simulated_class):
    simulated_class.write_submission(A, simulated_class.create_notebook(), timestamp=LATE)
    simulated_class.write_submission(A, simulated_class.create_notebook(lesson=SECOND), SECOND)
    simulated_class.run_command("grade", FIRST)
    simulated_class.write_settings(*LATE_RULE)
    simulated_class.run_command("grade", SECOND)
    assert [text for _, text in simulated_class.read_table("index")["student-a"]] == ["1/4", "2/4", "37.5%"]
    assert simulated_class.read_table(FIRST)["student-a"][0][
        1
    ] == "1" and "1 of 4 points" in simulated_class.read_feedback(A)
    assert simulated_class.export_rows(None)["student-a"]["percent"] == "37.5"


def test_changed_scores_are_reported_after_the_late_penalty(simulated_class):
    simulated_class.write_settings(*LATE_RULE)
    simulated_class.write_submission(A, simulated_class.create_notebook(WRONG), timestamp=LATE)
    simulated_class.write_submission(B, simulated_class.create_notebook(WRONG, choice="C"), timestamp=ON_TIME)
    simulated_class.write_submission(C, simulated_class.create_notebook(), timestamp=ON_TIME)
    simulated_class.run_command("grade", FIRST)
    for name in NAMES:
        simulated_class.write_submission(name, simulated_class.create_notebook() + "\n", timestamp=LATE)
    expected = "Changed marks:\n  student-a: 0.5 to 1\n  student-b: 0 to 1\nClass report"
    assert expected in simulated_class.run_command("grade", FIRST)


def test_the_course_page_has_the_rows_and_totals_of_the_course_sheet(simulated_class):
    simulated_class.write_roster(*NAMES)
    simulated_class.edit_file(f"notebooks/{FIRST}/checks.py", '"misleading",', '"misleading", points=10,')
    simulated_class.collect_from_moodle(
        {A: simulated_class.create_notebook(written="Outliers."), B: simulated_class.create_notebook()}
    )
    simulated_class.collect_from_moodle({A: simulated_class.create_notebook(lesson=SECOND)}, lesson=SECOND)
    for lesson in (FIRST, SECOND):
        simulated_class.run_command("grade", lesson)
    simulated_class.run_command("override", FIRST, A, "misleading", 7.6)
    table = simulated_class.read_table("index")
    assert table[A][0] == ("passed", "9.6/12")
    assert {name: cells[-1][1] for name, cells in table.items()} == {A: "72.5%", B: "17% so far", C: ""}
    assert [row["percent"] for row in simulated_class.export_rows(None).values()] == ["72.5", "", ""]


def test_an_unreadable_submission_in_place_of_a_deleted_one_clears_nbgraders_scores(simulated_class):
    simulated_class.write_submission(A, simulated_class.create_notebook())
    simulated_class.run_command("grade", FIRST)
    shutil.rmtree(simulated_class.get_directory(A))
    simulated_class.collect_from_moodle({A: simulated_class.create_notebook()[:200]})
    simulated_class.run_command("grade", FIRST)
    assert simulated_class.export_scores() == {"student-a": ("unreadable", "")}
    with closing(sqlite3.connect(simulated_class.root / "gradebook.db")) as connection:
        assert connection.execute("SELECT DISTINCT auto_score, needs_manual_grade FROM grade").fetchall() == [(None, 1)]
    assert not (simulated_class.root / "autograded" / "student-a" / FIRST).exists()


def test_override_matches_names_as_collect_does(simulated_class):
    (simulated_class.root / "roster.csv").write_text("Name,Email\nTreći Učenik,third@example.org", encoding="utf-8")
    simulated_class.collect_from_moodle({"Treći Učenik": simulated_class.create_notebook()})
    simulated_class.run_command("grade", FIRST)
    for name in ("treci ucenik", "UČENIK, Treći", "Third@example.org"):
        assert "Treći Učenik: mean has 0.5" in simulated_class.run_command("override", FIRST, name, "mean", "0,5")


def test_moodle_feedback_names_have_the_five_parts_that_every_version_reads(simulated_class):
    simulated_class.collect_from_moodle({A: simulated_class.create_notebook()})
    simulated_class.run_command("grade", FIRST)
    simulated_class.run_command("export", FIRST, "--to", "feedback")
    (name,) = simulated_class.read_exported_zip(f"{FIRST}-feedback-moodle.zip")
    assert name.split("/")[0].split("_", 4)[1:] == [str(get_number(A)), "assignsubmission", "file", ""]


def test_collect_prints_its_summary_before_an_error_in_another_lesson(simulated_class):
    simulated_class.write_submission(A, simulated_class.create_notebook(lesson=SECOND), SECOND)
    simulated_class.write_settings("[deadlines]", f'"{SECOND}" = "2027-03-15"', f'"{SECOND[:2]}" = "2027-03-16"')
    output = simulated_class.collect_from_moodle({A: simulated_class.create_notebook()}, expect_success=False)
    assert "Hand-ins: 1 new" in output and "two deadlines" in output
