"""After an erasure no byte of the course names the student, and nobody else's score has changed."""

import io
import re
import shutil
import zipfile

import openpyxl
import pytest
from openpyxl.chart import BarChart

from beadbox.services import erase
from downloads import create_moodle_worksheet, encode_zip, read_csv_rows
from simulated_class import FIRST, LATE, LATE_RULE, ON_TIME, SECOND, WRONG, InProcessClass
from support import CHECKOUT

NAME, FORMER_NAME, PARTNER, OTHER = "Želimir Izbrisanović", "Želimir Prijašnji", "Druga Ostaje", "Treći Ostaje"
EMAIL, OWN_TEXT = "erased7@example.org", "zebrafish"
# Parts of the names that no escape or encoding changes, the address, and a word of the student's own answer.
TRACE = re.compile(rb"(?i)elimir|izbrisanovi|prija.{1,6}nji|erased7|zebrafish")


def find_traces(root, pattern=TRACE):
    def has_trace(name, content):
        if content.startswith(b"PK"):
            archive = zipfile.ZipFile(io.BytesIO(content))
            return any(has_trace(entry, archive.read(entry)) for entry in archive.namelist())
        return pattern.search(name.encode()) or pattern.search(content.replace(b"\0", b""))

    paths = {path.relative_to(root).as_posix(): path for path in root.rglob("*")}
    return [name for name, path in paths.items() if has_trace(name, path.read_bytes() if path.is_file() else b"")]


@pytest.fixture
def used_course(school):
    """A course in which the student has left every kind of trace."""
    root = school.root
    school.write_settings(*LATE_RULE, f"# Ask {NAME} again.", f'extensions.{FIRST}."{FORMER_NAME}" = "2021-03-20"')
    roster = f"Prezime;Ime;Email\r\nPrijašnji;Želimir;{EMAIL}\r\nOstaje;Druga;\r\nOstaje;Treći;\r\n"
    (root.parent / "list.csv").write_bytes(roster.encode("cp1250"))
    for _ in range(2):
        school.run_command("student", "import", root.parent / "list.csv")
    school.run_command("student", "rename", FORMER_NAME, NAME)
    notebooks = {
        NAME: school.create_notebook(WRONG, written=OWN_TEXT),
        OTHER: school.create_notebook(written=f"As {NAME} says."),
    }
    school.collect_from_moodle(notebooks)
    shutil.copy(root.parent / "download.zip", root / "first download.zip")
    school.collect_directories({NAME: school.create_notebook(written=OWN_TEXT)}, timestamp=LATE)
    pair_notebook = school.create_notebook(lesson=SECOND, written="Ours.", author=f"izbrisanovic zelimir i {PARTNER}")
    school.collect_directories({NAME: pair_notebook}, lesson=SECOND, timestamp=ON_TIME)
    school.run_command("grade")
    school.run_command("group", SECOND, "--confirm")
    school.run_command("override", SECOND, PARTNER, "misleading", 1.5)
    school.run_command("override", FIRST, OTHER, "misleading", 1, "--comment", f"Did {NAME} help?")
    school.run_command("override", FIRST, NAME, "misleading", 2, "--comment", OWN_TEXT)
    school.run_command("bonus", OTHER, 1, "--reason", f"Helped {NAME}")
    for arguments in ([], ["--to", "xlsx"], [FIRST, "--to", "feedback"]):
        school.run_command("export", *arguments)
    unnamed_file = {"Untitled.ipynb": school.create_notebook(author=NAME, written=OWN_TEXT)}
    (root / "nested.zip").write_bytes(encode_zip({"inner.zip": encode_zip(unnamed_file), "other.txt": "Kept."}))
    (root / "Grades.csv").write_text(create_moodle_worksheet((1, NAME, EMAIL, "-"), (2, OTHER, "", "-")), "utf-16")
    workbook = openpyxl.Workbook()
    for row in (["Izbrisanović", "Želimir", 5], ["Ostaje", "Treći", "=2+2"]):
        workbook.active.append(row)
    workbook.save(root / "mine.xlsx")
    shutil.copy(root / "gradebook.db", root / "gradebook copy.db")
    (root / ".beadbox/backups/gradebook-replaced-damaged.db").write_bytes((root / "gradebook.db").read_bytes()[4000:])
    (root / "submitted/treci-ostaje" / FIRST / ".a.ipynb.1-0.partial").write_text(NAME, "utf-8")
    return school


def assert_erased(school):
    assert find_traces(school.root) == []
    assert school.export_scores() == {"druga-ostaje": ("missing", ""), "treci-ostaje": ("marked", "3")}
    assert school.export_scores(SECOND)["druga-ostaje"] == ("marked", "3.5")


def test_no_trace_is_left_and_the_others_keep_their_marks(used_course):
    root = used_course.root
    assert len(find_traces(root)) > 30
    assert "add --yes" in used_course.run_command("student", "erase", NAME, expect_success=False)
    output = used_course.run_command("student", "erase", NAME, "--yes")
    assert "first download.zip" in output and "Check them yourself" not in output
    assert_erased(used_course)
    assert [row["Full name"] for row in read_csv_rows(root / "Grades.csv")] == [OTHER]
    assert list(openpyxl.load_workbook(root / "mine.xlsx").active.values) == [(None,) * 3, ("Ostaje", "Treći", "=2+2")]
    assert len(zipfile.ZipFile(root / "first download.zip").namelist()) == 1
    used_course.run_command("restore")
    for lesson in (FIRST, SECOND):
        assert "my_name also names" not in used_course.run_command("grade", lesson, "--force")
    assert_erased(used_course)


@pytest.mark.parametrize("step", ["erase_from_files", "delete_student_files"])
def test_an_interrupted_erasure_is_completed_by_running_it_again(used_course, monkeypatch, step):
    def raise_error(*arguments):
        raise OSError("interrupted")

    with monkeypatch.context() as patch:
        patch.setattr(erase, step, raise_error)
        used_course.run_command("student", "erase", NAME, "--yes", expect_success=False)
    used_course.run_command("student", "erase", NAME, "--yes")
    assert_erased(used_course)


def test_a_file_that_cannot_be_edited_or_searched_is_named(school):
    school.write_roster(NAME)
    (school.root / "scan.pdf").write_bytes(b"%PDF\0")
    (school.root / "notebooks" / FIRST / "guide.md").write_text(f"An idea of {NAME}.", "utf-8")
    assert school.run_command("student", "erase", NAME, "--yes").endswith(
        f"yourself:\n  scan.pdf\n  notebooks/{FIRST}/guide.md\n"
    )
    assert "no students yet" in school.run_command("student", "list")


@pytest.mark.parametrize("classes", [{"3.a": [NAME, OTHER], "3.b": [NAME]}, {"3.a": [NAME, OTHER, NAME]}])
def test_a_namesake_keeps_their_work_and_their_row(school, classes):
    school.write_class_roster(classes)
    school.run_command("status")
    for student, written in [("zelimir-izbrisanovic", OWN_TEXT), ("zelimir-izbrisanovic-2", "")]:
        school.write_submission(student, school.create_notebook(author=NAME, written=written))
    school.run_command("grade", FIRST)
    kept_file = school.get_directory("zelimir-izbrisanovic-2") / f"{FIRST}.ipynb"
    content = kept_file.read_bytes()
    school.run_command("student", "erase", "zelimir-izbrisanovic", "--yes")
    assert (
        find_traces(school.root, re.compile(rb"zebrafish|izbrisanovic(?!-2)")) == []
        and kept_file.read_bytes() == content
    )
    assert school.read_page("roster.csv").count(NAME) == 1 and school.export_scores()["zelimir-izbrisanovic-2"] == (
        "marked",
        "2",
    )


def test_the_backup_of_an_earlier_format_is_erased_too_and_still_restores(tmp_path):
    zipfile.ZipFile(CHECKOUT / "tests/stored/format-1.zip").extractall(tmp_path)
    school = InProcessClass(tmp_path)
    school.run_command("student", "erase", "Simulated B", "--yes")
    assert find_traces(tmp_path, re.compile(rb"(?i)simulated[ -]b\b|Half of the way")) == []
    school.run_command("restore", tmp_path / ".beadbox/backups/gradebook-format-1.db")
    assert school.export_scores("17-mean")["simulated-a"] == ("marked", "4")


@pytest.mark.parametrize("is_graded", [False, True])
def test_a_partner_keeps_the_better_of_a_pairs_files(school, is_graded):
    school.write_roster(NAME, PARTNER)
    school.collect_directories({NAME: school.create_notebook(author=f"{NAME} i {PARTNER}")}, timestamp=ON_TIME)
    school.collect_directories({NAME: "{", PARTNER: school.create_notebook(WRONG)}, timestamp=LATE)
    assert "also names" in school.run_command("student", "erase", NAME, "--yes", expect_success=False)
    school.run_command("group", FIRST, NAME, PARTNER)
    if is_graded:
        school.run_command("grade", FIRST)
    school.run_command("student", "erase", NAME, "--yes")
    school.run_command("grade", FIRST)
    assert school.export_scores() == {"druga-ostaje": ("marked", "2")} and find_traces(school.root) == []
    assert len(school.run_command("student", "list").splitlines()) == 2


def test_other_students_rows_files_and_words_stay(school):
    short_name, longer_name = "Li Ke", "Ana Li Ke"
    school.write_roster(short_name, longer_name, OTHER)
    answer = f"It looks like an outlier to {longer_name}."
    school.collect_directories({OTHER: school.create_notebook(written=answer)})
    school.run_command("grade", FIRST)
    (school.root / "what-i-like.txt").write_text(answer)
    (school.root / "columns.csv").write_text(f"Date,{short_name},{OTHER}\n1.10.,2,5\n", "utf-8")
    (school.root / "kept.zip").write_bytes(encode_zip({f"{OTHER}/with li_ke.txt": "Mine.", "Li Ke/a.txt": "Hers."}))
    school.run_command("student", "erase", "li-ke", "--yes")
    assert school.read_page("roster.csv").splitlines()[1:] == [longer_name, OTHER]
    assert answer in school.read_feedback("treci-ostaje") and school.read_page("what-i-like.txt") == answer
    assert read_csv_rows(school.root / "columns.csv") == [{"Date": "1.10.", "___": "2", OTHER: "5"}]
    assert zipfile.ZipFile(school.root / "kept.zip").namelist() == [f"{OTHER}/with ___.txt"]


def test_an_inflected_name_goes_and_an_old_download_changes_no_mark(school):
    school.write_roster(NAME, OTHER)
    notebooks = {OTHER: school.create_notebook(written="Radio sam sa Želimirom Izbrisanovićem.")}
    school.collect_directories(notebooks, timestamp=ON_TIME)
    school.run_command("grade", FIRST)
    school.run_command("override", FIRST, OTHER, "misleading", 2)
    school.run_command("student", "erase", NAME, "--yes")
    assert find_traces(school.root) == []
    school.collect_directories(notebooks, timestamp=ON_TIME)
    assert school.export_scores() == {"treci-ostaje": ("marked", "4")}


def test_a_workbook_with_a_chart_is_edited_only_if_it_is_the_roster(school):
    workbook = openpyxl.Workbook()
    for row in (["Name"], [NAME], [OTHER]):
        workbook.active.append(row)
    workbook.active.add_chart(BarChart())
    for name in ("roster.xlsx", "mine.xlsx"):
        workbook.save(school.root / name)
    assert school.run_command("student", "erase", NAME, "--yes").endswith("yourself:\n  mine.xlsx\n")
    assert find_traces(school.root) == ["mine.xlsx"] and OTHER in school.run_command("student", "list")
