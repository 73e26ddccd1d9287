"""Moodle's downloads and worksheets in other languages, with groups, and under anonymous grading."""

import csv
import io
import json
import subprocess
import sys
import zipfile
from datetime import datetime

import pytest
from babel.dates import format_datetime

from beadbox.core.files import write_file
from beadbox.declare import WrittenQuestion
from downloads import read_csv_rows
from support import ENTROPY, create_solved_notebook, run_beadbox

SETTINGS = 'time_zone = "Europe/Zagreb"\nlate.percent = 50\ndeadlines.entropy = "20.3.2021. 23:59"\n'
ON_TIME, LATE = "Monday, 15 March 2021, 10:05 AM", "Thursday, 25 March 2021, 10:05 AM"
ENGLISH = "Identifier,Full name,Email address,Status,Group,Grade,Maximum grade,Grade can be changed,"
ENGLISH += "Last modified (submission),Last modified (grade),Feedback comments"
CROATIAN = "Identifikator,Ime i prezime,Adresa e-pošte,Status,Grupa,Ocjena,Maksimalna ocjena,Ocjena se može mijenjati,"
CROATIAN += "Zadnja izmjena (predaja),Zadnja izmjena (ocjena),Povratne informacije"
GRADE, COMMENT = 5, 10
STUDENTS = ["Prvi Učenik", "Drugi Učenik", "Treći Učenik", "Četvrti Učenik"]
ROSTER = "\n".join(["Name", *STUDENTS])


@pytest.fixture(scope="module")
def notebook(lessons):
    """A simulated student's solved notebook, with the written answers blank so that its score is final."""
    lesson = lessons(ENTROPY)
    return create_solved_notebook(
        lesson, **{name: "" for name, item in lesson.items.items() if isinstance(item, WrittenQuestion)}
    )


@pytest.fixture
def run_command(course):
    write_file(course.root / "beadbox.toml", SETTINGS)
    return lambda *arguments, **options: run_beadbox(*arguments, cwd=course.root, **options)


def write_zip(course, directories, notebook):
    with zipfile.ZipFile(path := course.root.parent / "download.zip", "w") as archive:
        for directory in directories:
            archive.writestr(f"{directory}/work.ipynb", json.dumps(notebook))
    return path


def write_worksheet(course, header, rows, name="worksheet.csv"):
    csv.writer(text := io.StringIO()).writerows([header.split(","), *rows])
    write_file(path := course.root.parent / name, "\ufeff" + text.getvalue())
    return path


def create_row(number, name, group, time, changeable="Yes"):
    return [
        f"Participant {number}",
        name,
        f"{number}@example.org",
        "Submitted",
        group,
        "",
        "100.00",
        changeable,
        time,
        "-",
        "",
    ]


def export_worksheet(course, run_command, worksheet):
    """Return the output of `export` and the rows of the filled worksheet."""
    output = run_command("export", "entropy", "--worksheet", worksheet).stdout
    text = (course.root / "exports" / f"{ENTROPY}-moodle.csv").read_text("utf-8-sig")
    return output, list(csv.reader(io.StringIO(text)))[1:]


def get_relative_grades(rows):
    """Return each grade as a share of the first row's: 0.5 is late, and None is no grade."""
    grades = [float(row[GRADE].replace(",", ".")) if row[GRADE] else None for row in rows]
    return [grade and round(grade / grades[0], 2) for grade in grades]


def read_times(course):
    paths = {
        student: course.get_submitted_directory(student, ENTROPY) / "timestamp.txt"
        for student in course.list_submitters(ENTROPY)
    }
    return {student: path.read_text()[:16] if path.exists() else None for student, path in paths.items()}


def test_a_croatian_worksheet_gives_times_and_takes_grades_and_comments(course, run_command, notebook):
    times = ["ponedjeljak, 15. ožujka 2021., 10:05", "četvrtak, 25. ožujka 2021., 10:05"] * 2
    rows = [
        [
            f"Sudionik {index + 1}",
            name,
            f"{index}@example.org",
            "Predano",
            "",
            "",
            "100,00",
            "Ne" if index == 2 else "Da",
            time,
            "-",
            "",
        ]
        for index, (name, time) in enumerate(zip(STUDENTS, times, strict=True))
    ]
    rows[3][COMMENT] = "<p>Bravo!</p>"
    worksheet = write_worksheet(course, CROATIAN, rows)
    directories = [f"{name}_{index + 1}_assignsubmission_file" for index, name in enumerate(STUDENTS)]
    run_command("collect", "entropy", write_zip(course, directories, notebook), "--worksheet", worksheet)
    run_command("grade", "entropy")
    _, filled = export_worksheet(course, run_command, worksheet)
    assert get_relative_grades(filled) == [1, 0.5, None, 0.5]
    assert ["lateness" in filled[1][COMMENT], filled[2][COMMENT], filled[3][COMMENT]] == [True, "", "<p>Bravo!</p>"]
    assert [row[:GRADE] + row[GRADE + 1 : COMMENT] for row in filled] == [
        row[:GRADE] + row[GRADE + 1 : COMMENT] for row in rows
    ]


def test_times_are_read_in_any_language_among_optional_columns(course, run_command, notebook):
    """Croatian's October is November in Polish, and its July resembles the Czech August."""
    patterns = dict.fromkeys(["hr", "sr", "sr_Latn", "sl", "de", "de_AT", "pl", "cs", "mk"], "EEEE, d. MMMM y., HH:mm")
    patterns |= {"el": "EEEE, d MMMM y, h:mm a", "ja": "y年 MM月 dd日(EEEE) HH:mm", "hu": "y. MMMM d., EEEE, H:mm"}
    patterns |= {"pt": "EEEE, d 'de' MMMM 'de' y 'às' HH:mm", "uk": "EEEE d MMMM y HH:mm 'PM'"}
    cases = [(locale, datetime(2021, month, 5, 14, 5)) for locale in patterns for month in (1, 3, 7, 8, 10, 11)]
    other_time = "Freitag, 31. Dezember 2021, 08:00"
    rows = [
        [
            f"Учесник{index}",
            f"Ученик Број{index}",
            index,
            "Предато",
            "",
            other_time,
            "",
            "Наставник Први",
            "",
            "Лоше\nДобро",
            "Нацрт",
        ]
        + ["Да", format_datetime(time, patterns[locale], locale=locale), "<p>42</p>", other_time, ""]
        for index, (locale, time) in enumerate(cases, 1)
    ]
    header = "Ознака,Име,Број,Статус,Од,Рок,До,Оцењивач,Оцена,Скала,Ток,Измењиво,Предаја,Текст,Оцењивање,Коментар"
    directories = [f"Ученик Број{index}_{index}_assignsubmission_file" for index in range(1, len(cases) + 1)]
    write_file(course.root / "beadbox.toml", 'time_zone = "UTC"')
    path = write_zip(course, directories, notebook)
    run_command("collect", "entropy", path, "--worksheet", write_worksheet(course, header, rows))
    assert read_times(course) == {
        f"uchenik-broj{index}": f"{time:%Y-%m-%d %H:%M}" for index, (_, time) in enumerate(cases, 1)
    }


def test_a_translated_worksheet_serves_as_a_roster(course, run_command, notebook):
    header = "Identifiant,Nom complet,Courriel,Statut,Groupe,Note,Note maximale,Modifiable,Travail,Notation,Feedback"
    roster = write_worksheet(
        course, header, [create_row(index, name, "", "-") for index, name in enumerate(STUDENTS[:2])]
    )
    output = run_command("collect", "entropy", write_zip(course, STUDENTS[:1], notebook), "--roster", roster).stdout
    assert "Nothing from 1: Drugi Učenik." in output


def test_a_deadline_is_read_in_any_language_unless_languages_disagree(course, run_command):
    write_file(course.root / "beadbox.toml", 'deadlines.entropy = "15. ožujka 2027. u 20:00"')
    assert "15 Mar 2027, 20:00" in run_command("status").stdout
    write_file(course.root / "beadbox.toml", 'deadlines.entropy = "15. listopada 2027."')
    assert "15 Oct 2027 23:59 or 15 Nov 2027 23:59" in run_command("status", expect_success=False).stderr


def test_numeric_and_english_dates_do_not_import_babel(course):
    write_file(course.root / "beadbox.toml", SETTINGS + 'extensions.entropy.ana = "Monday, 22 March 2021, 2:05 PM"')
    command = [sys.executable, "-X", "importtime", "-m", "beadbox", "status"]
    imports = subprocess.run(command, cwd=course.root, capture_output=True, text=True, check=True).stderr
    assert "dateutil" in imports and "babel" not in imports


@pytest.mark.parametrize("header", [ENGLISH, CROATIAN], ids=["english", "croatian"])
def test_a_group_submission_counts_for_each_member(course, run_command, notebook, header):
    """Each group has the number of a participant in another group."""
    write_file(course.root / "roster.csv", ROSTER + "\nPeti Učenik")
    groups = [("Tim_C: 3.b", ON_TIME), ("Tim_C: 3.b", ON_TIME), ("Tim_Č: 3.b", LATE), ("Tim D", "-")]
    rows = [
        create_row(index + 1, name, *group) for index, (name, group) in enumerate(zip(STUDENTS, groups, strict=True))
    ]
    worksheet = write_worksheet(course, header, [*rows, create_row(5, "Peti Učenik", "Default group", LATE)])
    directories = [f"{name}_assignsubmission_file" for name in ("Tim C 3.b_4", "Tim Č 3.b_1", "Default group")]
    output = run_command(
        "collect", "entropy", write_zip(course, directories, notebook), "--worksheet", worksheet
    ).stdout
    assert "Nothing from 1: Četvrti Učenik." in output and "Not on the roster" not in output
    run_command("grade", "entropy")
    output, filled = export_worksheet(course, run_command, worksheet)
    assert get_relative_grades(filled) == [1, 1, 0.5, None, 0.5]
    assert "(missing): Četvrti Učenik." in output
    run_command("export")
    totals = {row["name"]: row["total"] for row in read_csv_rows(course.root / "exports" / "course.csv")}
    assert "Tim C 3.b" not in totals and float(totals[STUDENTS[1]]) == 2 * float(totals[STUDENTS[2]])
    run_command("override", "entropy", STUDENTS[1], "total", "0")
    assert get_relative_grades(export_worksheet(course, run_command, worksheet)[1]) == [1, 0, 0.5, None, 0.5]


def test_groups_of_one_name_in_two_classes_get_distinct_ids(course, run_command, notebook):
    worksheets = []
    for number, time in [(1, ON_TIME), (2, LATE)]:
        rows = [create_row(number, STUDENTS[number], "Team A", time)]
        worksheets.append(write_worksheet(course, ENGLISH, rows, f"{number}.csv"))
        path = write_zip(course, [f"Team A_{number + 6}_assignsubmission_file"], notebook)
        run_command("collect", "entropy", path, "--worksheet", worksheets[-1])
    run_command("grade", "entropy")
    assert course.list_submitters(ENTROPY) == ["team-a", "team-a-2"]
    assert get_relative_grades([export_worksheet(course, run_command, path)[1][0] for path in worksheets]) == [1, 0.5]


def test_group_and_anonymous_directories_are_matched_by_participant_number(course, run_command, notebook):
    write_file(course.root / "roster.csv", ROSTER)
    names = [*STUDENTS[:3], f"Participant 5004 ({STUDENTS[3]})"]
    rows = [
        create_row(5001 + index, name, "Team A", LATE if index % 2 else ON_TIME) for index, name in enumerate(names)
    ]
    worksheet = write_worksheet(course, ENGLISH, rows)
    for labels in (["Team A-Prvi Učenik_5001", "Team A-Drugi Učenik_5002"], ["Participant_5003", "Participant_5004"]):
        path = write_zip(course, [f"{label}_assignsubmission_file_" for label in labels], notebook)
        run_command("collect", "entropy", path, "--worksheet", worksheet)
    assert course.list_submitters(ENTROPY) == ["cetvrti-ucenik", "drugi-ucenik", "prvi-ucenik", "treci-ucenik"]
    run_command("grade", "entropy")
    assert (
        len({*read_times(course).values()}) == 2
        and read_times(course)["drugi-ucenik"] == read_times(course)["cetvrti-ucenik"]
    )
    # The first two are a group, whose work was there on time.
    assert get_relative_grades(export_worksheet(course, run_command, worksheet)[1]) == [1, 1, 1, 0.5]


def test_a_group_prefix_is_removed_from_a_name_without_a_worksheet(course, run_command, notebook):
    labels = ["3-b Red-Ana-Marija Kos_1", "3-b Red-Ben Ito_2"]
    run_command(
        "collect", "entropy", write_zip(course, [f"{label}_assignsubmission_file_" for label in labels], notebook)
    )
    assert course.list_submitters(ENTROPY) == ["ana-marija-kos", "ben-ito"]


def test_anonymous_work_keeps_its_id_when_a_later_worksheet_names_it(course, run_command, notebook):
    write_file(course.root / "roster.csv", "Name,Email\nPrvi Učenik,6001@example.org")
    path = write_zip(course, [f"Sudionik_{number}_assignsubmission_file" for number in (6001, 6002)], notebook)
    rows = [create_row(6001, STUDENTS[0], "", ON_TIME), create_row(6002, STUDENTS[1], "", ON_TIME)]
    run_command("collect", "entropy", path)
    output = run_command("collect", "entropy", path, "--worksheet", write_worksheet(course, CROATIAN, rows)).stdout
    assert "Nothing from" not in output
    assert read_times(course) == dict.fromkeys(["sudionik-6001", "sudionik-6002"], "2021-03-15 09:05")


def test_export_gives_the_upload_order_and_refuses_another_assignments_worksheet(course, run_command, notebook):
    worksheet = write_worksheet(course, ENGLISH, [create_row(1, STUDENTS[0], "", ON_TIME)])
    path = write_zip(course, [f"{STUDENTS[0]}_1_assignsubmission_file"], notebook)
    run_command("collect", "entropy", path, "--worksheet", worksheet)
    run_command("grade", "entropy")
    output, _ = export_worksheet(course, run_command, worksheet)
    steps = ["first Upload grading worksheet", 'tick "Allow updating records', "then Upload multiple feedback files"]
    assert sorted(steps, key=output.index) == steps
    other_worksheet = write_worksheet(course, ENGLISH, [["Participant 77", *create_row(1, STUDENTS[0], "", LATE)[1:]]])
    assert (
        "not the worksheet"
        in run_command("export", "entropy", "--worksheet", other_worksheet, expect_success=False).stderr
    )
