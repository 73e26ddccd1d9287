"""One submission credits each member of a group, and a notebook's claim waits for the teacher."""

import re

import pytest

from beadbox.core.course import Course
from beadbox.notebook.identity import find_author
from beadbox.notebook.reader import SubmittedCell
from beadbox.services.override import create_marking_page
from simulated_class import FIRST, LATE, LATE_RULE, ON_TIME, WRONG

FIRST_NAME, SECOND_NAME, THIRD_NAME = NAMES = "Prva Učenica", "Drugi Đak", "Treći Polaznik"
WAITING = "waits for the teacher", ""


@pytest.fixture(autouse=True)
def roster(school):
    school.write_roster(*NAMES)
    school.write_settings('missing = "zero"')


def submit_claim(school, author, **answers):
    school.collect_directories({FIRST_NAME: school.create_notebook(author=author, **answers)})
    return school.run_command("grade", FIRST)


@pytest.mark.parametrize(
    "author",
    [
        "Prva Učenica i Drugi Đak",
        "drugi dak, prva ucenica",
        "Prva & Drugi",
        "Prva, Drugi",
        "Učenica, Prva; Đak, Drugi",
        "Prva Učenica Drugi Đak",
        "Prva Učenica 3.b + Drugi Đak (3.b)",
    ],
)
def test_a_named_partner_waits_until_the_teacher_confirms(school, author):
    assert "my_name also names" in submit_claim(school, author)
    assert school.export_scores() == {
        "drugi-dak": WAITING,
        "treci-polaznik": ("missing", "0"),
        "prva-ucenica": ("marked", "2"),
    }
    assert f"Next: `beadbox group {FIRST}`" in school.run_command("status")
    school.run_command("group", FIRST, "--confirm")
    assert school.export_scores()["drugi-dak"] == ("marked", "2") and "Not confirmed" not in school.run_command(
        "group", FIRST
    )


@pytest.mark.parametrize("author", ["Učenica, Prva", "Prva Učenica, 3.b", "prva", "Prva M. Učenica (3b)", "Drugi Đak"])
def test_one_name_is_no_claim(school, author):
    assert "my_name also names" not in submit_claim(school, author)


@pytest.mark.parametrize("value", ['["A B", "C D"]', '"A B", "C D"  # both', "'A B' and 'C D'", '("A B",\n  "C D")'])
def test_several_strings_are_several_names(value):
    assert find_author([SubmittedCell("code", f"my_name = {value}\nother = 'x'")]) == "A B & C D"


def test_a_rejected_claim_stays_rejected_and_another_is_still_raised(school):
    submit_claim(school, f"{FIRST_NAME}, {SECOND_NAME} and Nobody Known")
    output = school.run_command("group", FIRST, SECOND_NAME)
    assert re.search(f"(?s)Rejected:.*{SECOND_NAME}.*Not confirmed:.*'Nobody Known': no known student", output)
    assert "Nobody Known" in school.run_command("group", FIRST, "--confirm")
    assert school.export_scores()["drugi-dak"] == ("missing", "0")
    submit_claim(school, f"{FIRST_NAME} and {THIRD_NAME}", body=WRONG)
    assert school.export_scores()["treci-polaznik"] == WAITING


def test_a_loose_file_with_two_names_is_placed_and_raised(school):
    notebook = school.create_notebook(author=f"{SECOND_NAME} i {FIRST_NAME}")
    assert "Not placed" not in school.run_command("collect", FIRST, school.write_download({"Untitled.ipynb": notebook}))
    school.run_command("grade", FIRST)
    assert school.export_scores()["prva-ucenica"] == WAITING


def test_without_a_roster_a_confirmed_partner_becomes_a_student(school):
    (school.root / "roster.csv").unlink()
    submit_claim(school, f"{FIRST_NAME} and {SECOND_NAME}")
    school.run_command("group", FIRST, "--confirm")
    assert school.export_scores() == dict.fromkeys(["drugi-dak", "prva-ucenica"], ("marked", "2"))


def test_a_pair_is_marked_once_is_not_similar_and_can_differ_in_the_total(school):
    answer = " ".join(f"word{number}" for number in range(90))
    school.collect_directories(dict.fromkeys(NAMES[:2], school.create_notebook(written=answer)))
    school.run_command("grade", FIRST)
    assert "Similar hand-ins" in school.read_page("reports", f"{FIRST}.html")
    school.run_command("group", FIRST, *NAMES[:2])
    assert "1 to mark" in school.read_page("reports", f"{FIRST}.html")
    assert "Similar hand-ins" not in school.read_page("reports", f"{FIRST}.html")
    assert re.findall('"line"><h3>(.*?)</h3>', create_marking_page(Course(school.root), FIRST)) == [
        f"{SECOND_NAME} and {FIRST_NAME}"
    ]
    school.run_command("override", FIRST, SECOND_NAME, "misleading", 2)
    school.run_command("override", FIRST, SECOND_NAME, "total", 3)
    scores = school.export_scores()
    assert (scores["prva-ucenica"], scores["drugi-dak"]) == (("marked", "4"), ("marked", "3"))


def test_the_better_of_two_members_files_counts_until_they_are_separated(school):
    school.collect_directories({FIRST_NAME: school.create_notebook(), SECOND_NAME: school.create_notebook(WRONG)})
    school.run_command("grade", FIRST)
    for students, expected in [(NAMES[:2], "2"), ([FIRST_NAME], "1")]:
        school.run_command("group", FIRST, *students)
        assert school.export_scores()["drugi-dak"] == ("marked", expected)


def test_the_copies_of_an_old_moodles_group_are_one_group(school):
    notebook = school.create_notebook(author=" i ".join(NAMES[:2]))
    files = {
        f"Team A-{name}_{number}_assignsubmission_file_/a.ipynb": notebook for number, name in enumerate(NAMES[:2], 1)
    }
    school.run_command("collect", FIRST, school.write_download(files))
    school.run_command("grade", FIRST)
    assert school.run_command("group", FIRST) == f"Groups in {FIRST}:\n  {SECOND_NAME}, {FIRST_NAME}\n"


def test_members_with_copies_of_one_file_get_one_score(school):
    school.write_settings(*LATE_RULE)
    for name, timestamp in zip(NAMES, [ON_TIME, LATE], strict=False):
        school.collect_directories({name: school.create_notebook()}, timestamp=timestamp)
    school.run_command("grade", FIRST)
    school.run_command("override", FIRST, FIRST_NAME, "mean", 0.5)
    school.run_command("group", FIRST, *NAMES[:2])
    scores = school.export_scores()
    assert scores["prva-ucenica"] == scores["drugi-dak"] == ("marked", "1.5")


def test_a_partner_gets_no_zero_while_the_notebook_that_names_them_is_not_graded(school):
    submit_claim(school, f"{FIRST_NAME} i {SECOND_NAME}")
    school.edit_file(f"notebooks/{FIRST}/checks.py", '"mean",', '"mean", points=3,')
    assert school.export_scores()["drugi-dak"] == ("missing", "")


def test_a_moodle_groups_members_get_no_zero_until_they_are_known_and_one_can_leave(school):
    download = school.write_download({"Team A_7_assignsubmission_file/a.ipynb": school.create_notebook()})
    school.run_command("collect", FIRST, download)
    school.run_command("grade", FIRST)
    assert "since the work of Team A, who is on no roster, may be theirs" in school.run_command("export", FIRST)
    rows = [f"Participant {number},{name},Team A,,100" for number, name in enumerate(NAMES, 1)]
    worksheet = school.root.parent / "worksheet.csv"
    worksheet.write_text("\n".join(["Identifier,Full name,Group,Grade,Maximum grade", *rows]), "utf-8")
    school.run_command("collect", FIRST, download, "--worksheet", worksheet)
    school.run_command("group", FIRST, THIRD_NAME)
    assert [score for _, score in school.export_scores().values()] == ["2", "0", "2"]


def test_ending_a_confirmed_pair_rejects_its_claim(school):
    submit_claim(school, f"{FIRST_NAME} i {SECOND_NAME}")
    school.run_command("group", FIRST, "--confirm")
    assert "Rejected" in school.run_command("group", FIRST, FIRST_NAME)
    assert school.export_scores()["drugi-dak"] == ("missing", "0")


def test_a_partner_with_the_submitters_first_name_is_raised(school):
    school.write_roster(FIRST_NAME, "Prva Druga")
    submit_claim(school, f"{FIRST_NAME} i Prva")
    assert school.export_scores()["prva-druga"] == WAITING
