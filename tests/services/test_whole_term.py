"""A term of three simulated classes, played through the commands. The expected grades are worked out here by hand."""

import subprocess
import sys
from fractions import Fraction

import pytest

from downloads import read_csv_rows
from simulated_class import FIRST, SECOND, WRONG, extract_text

THIRD = "19-third"
SETTINGS = f"""
language = "hr"
missing = "zero"
late = {{percent_per_day = 10}}
grades = {{5 = 90, 4 = 75, 3 = 60, 2 = 45, 1 = 0}}
terms.Autumn.lessons = {{17 = 1, 18 = 1, 19 = 2}}
deadlines = {{17 = "2021-03-01", 18 = "2021-04-01", 19 = "2021-05-01"}}
classes."3.b".deadlines = {{{FIRST} = "2021-02-25"}}
classes."3.c".deadlines = {{{SECOND} = "2021-04-05"}}
"""
NAMESAKE = "Isti Imenjak"
CLASSES = {
    "3.a": ["Prva Čavić", "Drugi Cvitan", NAMESAKE, "Treća Selić"],
    "3.b": [NAMESAKE, "Peta Staro", "Šesti Ljubić", "Sedma Lukić"],
    "3.c": ["Osmi Šarić", "Deveta Sušić", "Deseti Đurić"],
}
# Each student's share of each lesson's points, in the Croatian alphabet by surname. None is left out.
SHARES = {
    ("3.a", "Drugi Cvitan"): ("1", "2/4", "1/4"),  # one of the pair; a total of his own in the third lesson
    ("3.a", "Prva Čavić"): ("1", "2/4", "2/4"),
    ("3.a", NAMESAKE): ("1/4", "0", "2/4"),  # missed the second lesson
    ("3.b", NAMESAKE): ("2/4", "3/8", "2/4"),  # part credit in the second
    ("3.b", "Sedma Lukić"): ("18/40", "2/4", "2/4"),  # a day late for her class's earlier deadline
    ("3.b", "Šesti Ljubić"): ("2/4", None, "2/4"),  # absent
    ("3.b", "Peta Novo"): ("2/4", "2/4", "1/4"),  # changed her name
    ("3.b", "Treća Selić"): ("2/4", "2/4", "2/4"),  # on time for 3.a in the first, then moved
    ("3.c", "Deseti Đurić"): ("2/4", "2/4", "2/2"),  # a damaged resubmission; an allowance in the third
    ("3.c", "Deveta Sušić"): ("16/40", "2/4", "1/2"),  # a late improvement; a late attempt that is worse
    ("3.c", "Osmi Šarić"): ("3/4", "2/4", "2/2"),  # only a damaged file, and then a total
}
WEIGHTS, BONUSES = (1, 1, 2), {"Osmi Šarić": 5}


def compute_expected_row(class_name, name, shares):
    pairs = [(Fraction(share), weight) for share, weight in zip(shares, WEIGHTS, strict=True) if share]
    percent = 100 * sum(share * weight for share, weight in pairs) / sum(weight for _, weight in pairs)
    percent += BONUSES.get(name, 0)
    grade = 1 + sum(percent >= threshold for threshold in (45, 60, 75, 90))
    return class_name, name, pytest.approx(float(percent), abs=0.006), str(grade), "marked"


def play_term(school):
    run_command = school.run_command

    def collect_work(lesson, class_name, day, work):
        """`work` has the arguments of each student's notebook. Right code and a right choice are 2 of 4 points."""
        notebooks = {
            name: "{" if item is None else school.create_notebook(lesson=lesson, **item) for name, item in work.items()
        }
        school.collect_directories(
            notebooks, "--class", class_name, lesson=lesson, timestamp=f"2021-{day} 12:00:00 UTC"
        )
        run_command("grade", lesson)

    right, wrong, pair = {}, {"body": WRONG}, {"author": "Prva Čavić i Drugi Cvitan"}
    for class_name in CLASSES:
        run_command("release", FIRST, "--class", class_name)
    collect_work(
        FIRST, "3a", "03-01", {"Prva Čavić": pair | {"written": "Outliers."}, NAMESAKE: wrong, "Treća Selić": right}
    )
    assert school.export_scores()["drugi-cvitan"] == ("waits for the teacher", "")
    run_command("group", FIRST, "--confirm")
    run_command("override", FIRST, "Drugi Cvitan", "misleading", 2)
    collect_work(FIRST, "3b", "02-25", dict.fromkeys([NAMESAKE, "Peta Staro", "Šesti Ljubić"], right))
    collect_work(FIRST, "3b", "02-26", {"Sedma Lukić": right})
    collect_work(FIRST, "3c", "02-28", {"Osmi Šarić": None, "Deveta Sušić": wrong, "Deseti Đurić": right})
    collect_work(FIRST, "3c", "03-03", {"Deveta Sušić": right, "Deseti Đurić": None})
    run_command("override", FIRST, "Osmi Šarić", "total", 3, "--comment", "Shown in class.")

    run_command("student", "move", "Treća Selić", "3.b")
    run_command("student", "rename", "Peta Staro", "Peta Novo")
    run_command("excuse", SECOND, "Šesti Ljubić", "--reason", "Ill.")
    collect_work(SECOND, "3a", "04-01", {"Prva Čavić": right})
    run_command("group", SECOND, "Prva Čavić", "Drugi Cvitan")
    collect_work(
        SECOND, "3b", "04-01", {NAMESAKE: wrong} | dict.fromkeys(["Peta Staro", "Sedma Lukić", "Treća Selić"], right)
    )
    run_command("credit", SECOND, "mean", "not-divided", "0,5")
    collect_work(SECOND, "3c", "04-05", dict.fromkeys(CLASSES["3.c"], right))
    collect_work(SECOND, "3c", "04-06", {"Deveta Sušić": wrong})

    run_command("student", "allow", "Deseti Đurić", "2 days")
    run_command("drop", THIRD, "misleading", "--class", "3.c")
    collect_work(THIRD, "3a", "05-01", {"Drugi Cvitan": pair, NAMESAKE: right})
    run_command("group", THIRD, "--confirm")
    run_command("override", THIRD, "Drugi Cvitan", "total", 1)
    others = dict.fromkeys([NAMESAKE, "Šesti Ljubić", "Sedma Lukić", "Treća Selić"], right)
    collect_work(THIRD, "3b", "05-01", others | {"Peta Novo": wrong})
    collect_work(THIRD, "3c", "05-01", {"Osmi Šarić": {"written": "Never read."}, "Deveta Sušić": wrong})
    collect_work(THIRD, "3c", "05-03", {"Deseti Đurić": right})
    run_command("bonus", "Osmi Šarić", 5, "--reason", "A talk")


def test_a_terms_grades_equal_those_worked_out_by_hand(simulated_class):
    school = simulated_class
    school.run_command("new", THIRD)
    school.write_settings(SETTINGS)
    school.write_class_roster(CLASSES)
    play_term(school)

    expected = [compute_expected_row(*key, shares) for key, shares in SHARES.items()]
    for arguments, file_name, class_names in [([], "course", CLASSES), (["--class", "3B"], "3b_course", ["3.b"])]:
        school.run_command("export", *arguments)
        rows = read_csv_rows(school.root / "exports" / f"{file_name}.csv")
        actual = [(row["class"], row["name"], float(row["percent"]), row["grade"], row["status"]) for row in rows]
        assert actual == [row for row in expected if row[0] in class_names]
    assert list(school.read_table("classes/3c/index")) == ["Deseti Đurić", "Deveta Sušić", "Osmi Šarić"]
    assert extract_text(school.read_page("reports", "students", "osmi-saric.html")).endswith(
        f"{FIRST}The teacher gave this total. Shown in class.3 of 40.75 of 1 {SECOND}2 of 40.5 of 1 "
        f"{THIRD}Dropped for the class: misleading.2 of 22 of 2 "
        "Lessons: 3.25 of 481.25% Bonus: A talk+5 In all86.25% Grade, from 75% to under 90%4"
    )
    explanation = school.run_command("term", "Deveta Sušić")
    assert "Attempt 2 of 2 counts: it is the latest. 2 days late: 0.4 taken off 2." in explanation
    assert "Attempt 1 of 2 counts: a late or damaged attempt takes nothing away." in explanation

    for command in (["export"], ["generate_feedback", FIRST]):
        subprocess.run([sys.executable, "-m", "nbgrader", *command], cwd=school.root, check=True, capture_output=True)
    scores = {
        (row["assignment"], row["student_id"]): float(row["score"]) for row in read_csv_rows(school.root / "grades.csv")
    }
    first_scores = [scores[FIRST, student] for student in ("prva-cavic", "sedma-lukic", "deveta-susic", "deseti-duric")]
    assert first_scores == [4, 1.8, 1.6, 2] and (scores[SECOND, "isti-imenjak-2"], scores[SECOND, "deveta-susic"]) == (
        1.5,
        2,
    )
