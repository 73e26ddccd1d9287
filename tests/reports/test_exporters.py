"""From a simulated download to files that meet each platform's rules for import."""

import json
import re
import zipfile

import nbformat
import openpyxl
import pytest

from beadbox.core.course import Course
from beadbox.core.errors import BeadboxError
from beadbox.core.files import write_file
from beadbox.declare import WrittenQuestion
from beadbox.services.collect import collect_submissions
from beadbox.services.export import export_results
from downloads import (
    MOODLE_HEADER,
    create_moodle_worksheet,
    create_notebook,
    read_csv_rows,
    record_scores,
    save_file,
    write_download,
)
from support import ENTROPY, create_solved_notebook, run_beadbox

CANVAS_GRADEBOOK = """\
Student;ID;SIS Login ID;Section;Quiz (9020);Entropy box (9021);Current Score
;;;;;Manual Posting;
    Points Possible;;;;5,00;20,00;(read only)
Ruiz, Ana;5512;ar;3b;4,00;;80
Okafor, Ben;5513;bo;3b;;7,50;
Lee, Cy;5514;cl;3b;;EX;
"""


@pytest.fixture
def submissions(lessons):
    """Return notebooks with blank written answers, with pending ones, and truncated; the first's score; the maximum."""
    lesson = lessons(ENTROPY)
    written = {name: item.points for name, item in lesson.items.items() if isinstance(item, WrittenQuestion)}
    max_score = sum(item.points for item in lesson.items.values())
    blank_notebook = create_solved_notebook(lesson, **dict.fromkeys(written, ""))
    return (
        [blank_notebook, create_solved_notebook(lesson), json.dumps(blank_notebook)[:500]],
        max_score - sum(written.values()),
        max_score,
    )


def collect_grade_and_export(course, files, *export_options):
    def run_command(*arguments):
        return run_beadbox(*arguments, cwd=course.root).stdout

    assert "Next: `beadbox grade" in run_command("collect", "entropy", write_download(course, files))
    run_command("grade", "entropy")
    output = run_command("export", "entropy", *export_options)
    assert "Exported 1 final mark:" in output and "(waits for the teacher)" in output and "(unreadable)" in output
    return course.root / "exports"


def test_a_moodle_export_fills_the_worksheet_and_zips_feedback(course, submissions):
    notebooks, score, max_score = submissions
    participants = [(4071, "Ana Ruiz"), (4072, "Ben Okafor"), (4073, "Cy Lee"), (4074, "Di Absent")]
    sheet = create_moodle_worksheet(
        *((number, name, f"{number}@example.org", "-") for number, name in participants)
    ).replace("-,\n", "-,<p>Old</p>\n", 2)
    files = {
        f"{name}_{number}_assignsubmission_file/a.ipynb": notebook
        for (number, name), notebook in zip(participants, notebooks, strict=False)
    }
    exports = collect_grade_and_export(course, files, "--worksheet", path := save_file(course, "Grades.csv", sheet))
    before, after = read_csv_rows(path), read_csv_rows(exports / f"{ENTROPY}-moodle.csv")
    assert after == [before[0] | {"Grade": f"{100 * score / max_score:.2f}"}, *before[1:]]
    names = zipfile.ZipFile(exports / f"{ENTROPY}-feedback-moodle.zip").namelist()
    assert sorted(name.split("/")[0].split("_")[1:] for name in names) == [
        [str(number), "assignsubmission", "file", ""] for number in (4071, 4072, 4073)
    ]
    page = zipfile.ZipFile(exports / f"{ENTROPY}-feedback-moodle.zip").read(min(names))
    assert "_4071_" in min(names) and page == course.get_feedback_path("ana-ruiz", ENTROPY).read_bytes()
    assert re.search(rf"{ENTROPY} +no +3 +0 +0 +3 +2 ", run_beadbox("status", cwd=course.root).stdout)


def test_a_canvas_export_fills_the_gradebook_and_zips_feedback(course, submissions):
    notebooks, score, max_score = submissions
    names = ["ruizana_5512_881_linkage.ipynb", "okaforben_LATE_5513_882_a_1.ipynb", "leecy_5514_883_a.ipynb"]
    exports = collect_grade_and_export(
        course, dict(zip(names, notebooks, strict=True)), "--worksheet", save_file(course, "g.csv", CANVAS_GRADEBOOK)
    )
    (row,) = read_csv_rows(exports / f"{ENTROPY}-canvas.csv")
    assert list(row) == ["Student", "ID", "Section", "Entropy box (9021)"]
    assert list(row.values()) == ["Ruiz, Ana", "5512", "3b", f"{20 * score / max_score:.2f}"]
    archive = zipfile.ZipFile(exports / f"{ENTROPY}-feedback-canvas.zip")
    ids = {name: [part for part in name.split("_") if part.isdigit()][:2] for name in archive.namelist()}
    assert sorted(ids.values()) == [["5512", "881"], ["5513", "882"], ["5514", "883"]]
    for name, (user, _) in ids.items():
        assert not name.split("_")[-1].startswith("link")
        nbformat.validate(json.loads(archive.read(name)))
        assert (f"{score:g} of {max_score:g} points" in archive.read(name).decode()) == (user == "5512")


@pytest.mark.parametrize(
    "layout", ["Submitted files/{}/Lesson 2/Version 1/a.ipynb", "{} - 02-entropy-box.ipynb", "{}/a.ipynb"]
)
def test_teams_classroom_and_directory_submissions_export_as_csv_and_a_plain_zip(course, submissions, layout):
    notebooks, score, _ = submissions
    names = ["Ana Ruiz", "Ben Okafor", "Cy Lee"]
    exports = collect_grade_and_export(course, dict(zip(map(layout.format, names), notebooks, strict=True)))
    rows = read_csv_rows(exports / f"{ENTROPY}.csv")
    assert [(row["name"], row["score"]) for row in rows] == [(names[2], ""), (names[1], ""), (names[0], f"{score:g}")]
    (path,) = export_results(course, ENTROPY, "feedback").files
    assert [name.split(" (")[0] for name in zipfile.ZipFile(path).namelist()] == names


def collect_from_moodle(course, scores):
    files = {
        f"{name}_{number + 1}_assignsubmission_file/a.ipynb": create_notebook(course)
        for number, name in enumerate(scores)
    }
    students = collect_submissions(course, ENTROPY, write_download(course, files)).students
    record_scores(course, dict(zip(students, scores.values(), strict=True)))


def fill_worksheet(course, sheet, **options):
    return read_csv_rows(
        export_results(course, ENTROPY, worksheet=save_file(course, "sheet.csv", sheet), **options).files[0]
    )


@pytest.mark.parametrize(
    "header", ["ID,Vollständiger Name,Bewertung,Bestwertung", "Identifikator,Ime i prezime,Ocjena,Najviša ocjena"]
)
def test_a_localized_moodle_worksheet_is_filled(course, header):
    collect_from_moodle(course, {"Ana Ruiz": 7.5, "Ben Ito": 0})
    rows = fill_worksheet(course, f'{header}\nTeilnehmer/in2,Ben Ito,,"15,00"\nTeilnehmer/in1,Ana Ruiz,,"15,00"\n')
    assert [list(row.values())[::2] for row in rows] == [["Teilnehmer/in2", "0,00"], ["Teilnehmer/in1", "11,25"]]


def test_a_moodle_group_is_not_the_student_with_its_number(course):
    collect_from_moodle(course, {"Team Red": 8})
    sheet = "Identifier,Full name,Group,Grade,Maximum grade\nParticipant 1,Ana Ruiz,Team Blue,,10.00\n"
    assert [row["Grade"] for row in fill_worksheet(course, sheet + "Participant 9,Ben Ito,Team Red,,10.00\n")] == [
        "",
        "8.00",
    ]


def test_a_moodle_scale_takes_the_schools_grade(course):
    collect_from_moodle(course, {"Ana Ruiz": 8})
    sheet = 'Identifier,Full name,Grade,Scale\nParticipant 1,Ana Ruiz,,"Fail\nPass"\n'
    with pytest.raises(BeadboxError, match="Fail, Pass"):
        fill_worksheet(course, sheet)
    write_file(course.root / "beadbox.toml", "[grades]\nPass = 50\nFail = 0\n")
    assert fill_worksheet(Course(course.root), sheet)[0]["Grade"] == "Pass"


def test_the_wrong_worksheet_or_column_is_rejected(course):
    collect_from_moodle(course, {"Ana Ruiz": 8, "Cy Lee": 3})
    with pytest.raises(BeadboxError, match="not the worksheet"):
        fill_worksheet(course, create_moodle_worksheet((77, "Ana Ruiz", "", "-")))
    with pytest.raises(BeadboxError, match=r"--column.*Quiz \(9020\); Week 2"):
        fill_worksheet(course, sheet := CANVAS_GRADEBOOK.replace("Entropy box", "Week 2"))
    assert [(row["ID"], row["Week 2 (9021)"]) for row in fill_worksheet(course, sheet, column="week 2")] == [
        ("5512", "16.00")
    ]


def test_no_score_is_exported_for_a_submission_that_changed_since_grading(course):
    collect_from_moodle(course, {"Ana Ruiz": 8, "Ben Ito": None, "Cy Lee": "unread", "Di Wu": 0})
    collect_submissions(
        course,
        ENTROPY,
        write_download(course, {"Ana Ruiz_1_assignsubmission_file/a.ipynb": create_notebook(course, "better")}),
    )
    for lesson, columns in [(ENTROPY, ["score", "percent"]), (None, [ENTROPY, "total", "percent"])]:
        rows = read_csv_rows(export_results(course, lesson).files[0])
        assert all([row[column] for row in rows] == ["", "", "", "0"] for column in columns)
        assert rows[2]["status"].endswith("not graded")


def test_names_stay_text_in_every_sheet(course):
    names = ["<b>x</b>", "=1+1"]
    collect_submissions(
        course,
        ENTROPY,
        write_download(
            course, {f"{number}.ipynb": create_notebook(course, "", name) for number, name in enumerate(names)}
        ),
    )
    record_scores(course, dict.fromkeys(course.list_submitters(ENTROPY), 5))
    for lesson in (ENTROPY, None):
        assert [row["name"] for row in read_csv_rows(export_results(course, lesson).files[0])] == ["<b>x</b>", "'=1+1"]
        for sheet in openpyxl.load_workbook(export_results(course, lesson, "xlsx").files[0]):
            assert [(cell.value, cell.data_type) for cell in sheet["B"][1:]] == [(name, "s") for name in names]
    moodle = fill_worksheet(
        course, create_moodle_worksheet(*((number + 1, name, "", "-") for number, name in enumerate(names)))
    )
    assert list(moodle[0]) == MOODLE_HEADER.split(",")
    assert [(row["Full name"], row["Grade"]) for row in moodle] == [("<b>x</b>", "50.00"), ("'=1+1", "50.00")]
    canvas = fill_worksheet(course, CANVAS_GRADEBOOK.replace("Ruiz, Ana", names[0]).replace("Okafor, Ben", names[1]))
    assert [row["Student"] for row in canvas] == ["<b>x</b>", "'=1+1"]
