"""Several classes in one course."""

import re

import pytest

from downloads import create_moodle_worksheet, read_csv_rows
from simulated_class import EXPLANATION, FIRST, NAMES, ON_TIME, SECOND, WRONG, get_number

A, B, C = NAMES
SAME = "Same Name"
CLASSES = {"3.a": [A, B, SAME], "3.b": [C, SAME]}


def list_students(school):
    """Return the name and the class by id."""
    lines = school.run_command("student", "list").splitlines()[1:]
    return {cells[0]: tuple(cells[1:3]) for line in lines if (cells := re.split("  +", line))}


def import_roster(school, text, *options, **run_options):
    (path := school.root.parent / "list.csv").write_text(text, encoding="utf-8")
    return school.run_command("student", "import", path, *options, **run_options)


@pytest.fixture
def classes(school):
    school.write_class_roster(CLASSES)
    return school


@pytest.mark.parametrize(
    "rosters",
    [
        {"": "Name,Class\nStudent A,3.a\nSame Name,3A\nSame Name,3.b"},
        {"": "Br.;ID;Prezime;Ime;Razred;Odjeljenje\n1;1;A;Student;3;a\n2;2;Name;Same;3.;a\n1;1;Name;Same;3;b"},
        {"3.a": "ID,Name\n2,Student A\n5,Same Name", "3.b": "ID,Name\n2,Same Name"},
    ],
    ids=["class column", "numbered in each class", "a file each"],
)
def test_namesakes_in_two_classes_are_two_students(school, rosters):
    for _ in range(2):
        for class_name, text in rosters.items():
            import_roster(school, text, "--class", class_name)
    expected = {"student-a": (A, "3.a"), "same-name": (SAME, "3.a"), "same-name-2": (SAME, "3.b")}
    assert list_students(school) == expected


@pytest.mark.parametrize(
    "text, options, cause",
    [
        ("Name,Class\nStudent A,3.c\nStudent B,\nStudent C,", [], "Write it in every row"),
        ("Name\nStudent D", [], "Say with --class"),
        ("Name,Class\nStudent D,3.c", ["--class", "3.d"], "lists 3.c, not a class '3.d'"),
    ],
)
def test_an_ambiguous_roster_is_refused(school, text, options, cause):
    import_roster(school, "Name\nStudent A", "--class", "3.a")
    assert cause in import_roster(school, text, *options, expect_success=False)
    assert list_students(school) == {"student-a": (A, "3.a")}


def test_a_namesake_is_placed_by_the_class_of_the_download_or_not_at_all(classes):
    output = classes.collect_directories({SAME: classes.create_notebook()}, expect_success=False)
    assert "could be same-name (3.a) or same-name-2 (3.b); say which with --class" in output
    classes.collect_directories({SAME: classes.create_notebook(WRONG)}, "--class", "3B")
    output = classes.collect_directories(dict.fromkeys([A, SAME], classes.create_notebook()))
    assert "for 3.a" in output and f"Nothing from 1: {B}." in output
    classes.run_command("grade", FIRST)
    scores = classes.export_scores()
    assert (scores["same-name"], scores["same-name-2"]) == (("marked", "2"), ("marked", "1"))
    assert "could mean same-name (3.a) or same-name-2 (3.b)" in classes.run_command(
        "excuse", FIRST, SAME, expect_success=False
    )


def test_namesakes_stay_apart_without_rosters(school):
    school.collect_directories(dict.fromkeys([A, B, SAME], school.create_notebook()))
    school.collect_directories(dict.fromkeys([C, "Student D", SAME], school.create_notebook()), "--class", "3.b")
    school.collect_directories(
        dict.fromkeys([A, SAME], school.create_notebook(lesson=SECOND)), "--class", "3.a", lesson=SECOND
    )
    students = list_students(school)
    assert (students["same-name"], students["same-name-2"], len(students)) == ((SAME, "3.a"), (SAME, "3.b"), 6)


def test_a_wrong_or_misspelt_class_collects_nothing(classes):
    notebooks = dict.fromkeys(CLASSES["3.a"], classes.create_notebook())
    assert "of 3.a, not of 3.b" in classes.collect_directories(notebooks, "--class", "3b", expect_success=False)
    assert "The classes are: 3.a, 3.b" in classes.collect_directories(notebooks, "--class", "3x", expect_success=False)
    assert not (classes.root / "submitted").exists()


def test_answers_stay_back_while_a_lesson_is_open_for_any_class(classes):
    for class_name in CLASSES:
        classes.run_command("release", FIRST, "--class", class_name)
    classes.collect_directories(dict.fromkeys(CLASSES["3.a"], classes.create_notebook(choice="C")))
    classes.run_command("grade", FIRST)
    assert "open for 3.b until everyone" in classes.run_command("close", FIRST, "--class", "3.a")
    assert EXPLANATION not in classes.read_feedback(A)
    assert re.search(
        rf"{FIRST} +3\.a +\d+ \w+ \d+ +3 +0 .*\n{FIRST} +3\.b +\d+ \w+ \d+ +- ", classes.run_command("status")
    )
    classes.run_command("close", FIRST, "--class", "3.b")
    assert EXPLANATION in classes.read_feedback(A)


def test_a_class_that_has_handed_in_nothing_gets_no_zeros(classes):
    classes.write_settings('missing = "zero"', f'deadlines.{FIRST} = "2021-03-15"')
    classes.run_command("release", FIRST)
    classes.collect_directories({A: classes.create_notebook()})
    classes.run_command("grade", FIRST)
    expected = {"student-a": ("marked", "2"), "student-b": ("missing", "0"), "same-name": ("missing", "0")}
    assert classes.export_scores() == expected
    assert "nothing is handed in from 3.b" in classes.run_command("export")
    classes.run_command("release", FIRST, "--class", "3.b")
    assert classes.export_scores()["student-c"] == ("missing", "")


def test_a_worksheet_selects_its_class(classes):
    for names in CLASSES.values():
        offset = 1000 * len(names)
        files = {
            f"{name}_{get_number(name) + offset}_assignsubmission_file/a.ipynb": classes.create_notebook()
            for name in names
            if name != SAME
        }
        classes.run_command("collect", FIRST, classes.write_download(files))
    classes.run_command("grade", FIRST)
    classes.run_command("override", FIRST, SAME, "total", 3, "--class", "3.b")
    rows = [(get_number(name) + 2000, name, "", "-") for name in CLASSES["3.b"]]
    (worksheet := classes.root.parent / "worksheet.csv").write_text(create_moodle_worksheet(*rows), "utf-8")
    assert "Left without" not in classes.run_command("export", FIRST, "--worksheet", worksheet)
    grades = [row["Grade"] for row in read_csv_rows(classes.root / "exports" / f"3b_{FIRST}-moodle.csv")]
    assert grades == ["50.00", "75.00"] and len(classes.read_exported_zip(f"3b_{FIRST}-feedback-moodle.zip")) == 1


@pytest.mark.parametrize("by_roster", [False, True])
def test_a_transfer_keeps_past_lessons_and_owes_none_that_the_new_class_has_finished(classes, by_roster):
    classes.write_settings('missing = "zero"', "late.percent = 50", f'classes.3b.deadlines.{FIRST} = "2021-03-01"')
    classes.collect_directories({A: classes.create_notebook()}, timestamp=ON_TIME)
    classes.collect_directories({C: classes.create_notebook(lesson=SECOND)}, lesson=SECOND)
    classes.run_command("grade")
    if by_roster:
        classes.write_class_roster({"3.a": [B, SAME], "3.b": [C, SAME, A]})
    else:
        classes.run_command("student", "move", A, "3.b")
        classes.write_class_roster(CLASSES | {"3.c": ["Student D"]})  # it still lists the student under 3.a
    row = classes.export_rows(None)["student-a"]
    assert (row["class"], row[FIRST], row[SECOND], row["percent"]) == ("3b", "2", "", "50")
    classes.run_command("student", "move", A, "3.b", "--correction")
    assert classes.export_rows(None)["student-a"]["percent"] == "12.5"


def test_each_class_has_pages_whose_links_resolve(classes):
    for names in CLASSES.values():
        classes.collect_directories(dict.fromkeys(names, classes.create_notebook()))
    classes.run_command("grade", FIRST)
    assert list(classes.read_table(f"classes/3b/{FIRST}")) == [C, SAME]
    pages = list(classes.root.glob("reports/**/*.html"))
    links = [page.parent / link for page in pages for link in re.findall('href="([^#"]+)"', page.read_text("utf-8"))]
    assert len(pages) == 11 and len(links) > 30 and [link for link in links if not link.is_file()] == []


def test_one_students_score_gives_their_class_no_zeros(classes):
    classes.write_settings('missing = "zero"')
    classes.collect_directories(dict.fromkeys(CLASSES["3.b"], classes.create_notebook()))
    classes.run_command("grade", FIRST)
    classes.run_command("override", FIRST, A, "total", 3)
    assert classes.export_scores()["student-b"] == ("missing", "")
    classes.collect_directories({A: classes.create_notebook()})
    classes.run_command("grade", FIRST)
    assert "most of the class is not collected" in classes.run_command("export", FIRST)
    classes.run_command("close", FIRST, "--class", "3.a")
    assert classes.export_scores()["student-b"] == ("missing", "0")


def test_a_lesson_is_open_for_a_class_that_has_work_without_a_release_of_its_own(classes):
    classes.run_command("release", FIRST, "--class", "3.b")
    classes.run_command("close", FIRST, "--class", "3.b")
    classes.collect_directories({A: classes.create_notebook(choice="C")})
    classes.run_command("grade", FIRST)
    assert EXPLANATION not in classes.read_feedback(A) and classes.export_scores()["student-b"] == ("missing", "")


def test_a_download_that_is_already_another_classs_is_refused(school):
    notebook = school.create_notebook()
    school.collect_from_moodle({SAME: notebook, A: notebook}, "--class", "3.a")
    school.collect_directories({SAME: school.create_notebook(WRONG)}, "--class", "3.b")
    assert "of 3.a, not of 3.b" in school.collect_from_moodle(
        {SAME: notebook, A: notebook}, "--class", "3.b", expect_success=False
    )
