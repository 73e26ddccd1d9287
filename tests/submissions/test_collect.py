import json
import shutil
import zipfile

import pytest

from beadbox.core.course import Course
from beadbox.core.errors import BeadboxError
from beadbox.core.files import list_files, read_files, write_file, write_files
from beadbox.services.collect import collect_submissions
from beadbox.services.roster import set_roster
from beadbox.submissions.archive import sanitize_paths
from downloads import (
    create_moodle_worksheet,
    create_notebook,
    encode_zip,
    list_absent_names,
    list_unplaced_files,
    read_submitted_files,
    save_file,
    write_download,
)
from support import ENTROPY

LAYOUTS = {
    "moodle": "{name}_40{index}_assignsubmission_file/lesson3.ipynb",
    "old moodle": "{name}_40{index}_assignsubmission_file_/deep/er/Copy of x (1).ipynb",
    "flat moodle": "outer/{name}_40{index}_assignsubmission_file_my_work.ipynb",
    "teams": "Submitted files/{name}/Lesson 3/Version 1/lesson3.ipynb",
    "teams without versions": "Student Work/Submitted files/{name}/Lesson 3/lesson3.ipynb",
    "translated teams": "Predane datoteke/{name}/Lekcija 3/Verzija 2/lesson3.ipynb",
    "teams in an unknown language": "Palautetut/{name}/Tunti 3/Painos 1/lesson3.ipynb",
    "classroom": "Lesson 3/{name} - 02-entropy-box.ipynb",
    "classroom, name last": "Copy of 02-entropy-box - {name}",
    "saved as text": "{name} - lesson3.ipynb.txt",
    "directories": "3.b (jesen) [2027]/{name}/work.ipynb",
    "nbgrader": "submitted/{name}/02-entropy-box/02-entropy-box.ipynb",
    "directories with a Canvas-like name": "{name}/set_1_2_intro.ipynb",
    "files": "{name}.ipynb",
    "backslashes": "week\\{name}\\work.ipynb",
}
STUDENTS = {"ana-kovac": "Ana Kovač", "ivan-petrov": "Иван Петров", "sean-oneil": "Seán O'Neil"}


def create_plain_assignment(course, name="problems", notebooks=("one",)):
    """Write the masters of a plain nbgrader assignment, and return them by file stem."""
    masters = {}
    for stem in notebooks:
        cell = {"cell_type": "code", "source": "", "metadata": {"nbgrader": {"grade_id": f"{stem}_answer"}}}
        masters[stem] = {"cells": [cell]}
        write_file(course.get_source_directory(name) / f"{stem}.ipynb", json.dumps(masters[stem]))
    return masters


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_each_layout_gives_the_same_students(course, layout):
    files = {
        layout.format(name=name, index=index): create_notebook(course, name)
        for index, name in enumerate(STUDENTS.values())
    }
    ignored_files = {
        "__MACOSX/._x.ipynb": "x",
        ".DS_Store": "x",
        "a/.ipynb_checkpoints/x.ipynb": create_notebook(course),
    }
    collect_submissions(course, ENTROPY, write_download(course, files | ignored_files))
    assert read_submitted_files(course) == STUDENTS
    assert len(list_files(course.root / "submitted")) == 3
    assert list_unplaced_files(course, ENTROPY) == []


def test_a_student_is_the_same_on_every_platform(course):
    names = [
        "ruizanamaria_5512_88_a.ipynb",
        "Ana María Ruiz_7_assignsubmission_file/a.ipynb",
        "RUIZ, Ana Maria/a.ipynb",
    ]
    for name in names:
        summary = collect_submissions(course, ENTROPY, write_download(course, {name: create_notebook(course, name)}))
        assert list(summary.students) == ["ruizanamaria"]
    assert read_submitted_files(course) == {"ruizanamaria": names[-1]}
    assert len(list_files(course.root / "versions")) == 2


def test_canvas_late_anonymous_and_group_file_names_are_parsed(course):
    names = ["okaforben_LATE_5513_880377_my_work_2.ipynb", "LATE_anon_x7Yz2_88_a.ipynb", "team_2_red_61_62_a.ipynb"]
    files = {name: create_notebook(course, name) for name in names} | {"okaforben_LATE_5513_text.html": "Sorry"}
    collect_submissions(course, ENTROPY, write_download(course, files))
    assert read_submitted_files(course) == dict(zip(["okaforben", "anon-x7yz2", "team_2_red"], names, strict=True))


def test_a_date_in_a_name_is_not_a_canvas_id(course):
    nested_zip = encode_zip({"lesson3.ipynb": create_notebook(course, "a", "Ana Ruiz")})
    collect_submissions(course, ENTROPY, write_download(course, {"lesson3_2026_10_19T14_05_07_123456.zip": nested_zip}))
    assert read_submitted_files(course) == {"ana-ruiz": "a"}


def test_nested_zips_are_extracted_and_a_damaged_one_is_kept(course):
    nested_zip = encode_zip({f"{ENTROPY}/x.ipynb": create_notebook(course, "a"), f"{ENTROPY}/data/d.csv": "1"})
    files = {
        "Ana_1_assignsubmission_file/w.zip": encode_zip({"w.zip": nested_zip}),
        "Ben_2_assignsubmission_file/w.zip": nested_zip[:99],
    }
    summary = collect_submissions(course, ENTROPY, write_download(course, files))
    assert set(list_files(course.get_submitted_directory("ana", ENTROPY))) == {f"{ENTROPY}.ipynb", "data/d.csv"}
    assert read_files(course.get_submitted_directory("ben", ENTROPY)) == {"w.zip": nested_zip[:99]}
    assert "left packed" in summary.notes[0]


@pytest.mark.parametrize(
    ("name", "code_page"), [("Željka Kovačić", "cp852"), ("Иван Петров", "cp866"), ("Đuro Šimić", "utf-8")]
)
def test_an_undeclared_file_name_encoding_is_detected(course, name, code_page):
    encoded_name = name.encode(code_page)
    content = encode_zip({f"{'X' * len(encoded_name)}/a.ipynb": create_notebook(course)}).replace(
        b"X" * len(encoded_name), encoded_name
    )
    collect_submissions(course, ENTROPY, save_file(course, "windows.zip", content))
    assert list_absent_names(course, "99-later") == [name]


def test_teams_gives_the_highest_version_of_this_assignment_only(course):
    other_master = create_plain_assignment(course)["one"]
    files = {
        f"Predano/Ana Ruiz/Sat 3/Verzija {number}/a.ipynb": create_notebook(course, f"v{number}")
        for number in (1, 10, 9)
    }
    files |= {
        "Predano/Ana Ruiz/Sat 4/Verzija 11/a.ipynb": other_master,
        "Radno/Ben Ito/Sat 3/a.ipynb": create_notebook(course),
    }
    for _ in range(2):
        collect_submissions(course, ENTROPY, write_download(course, files))
        assert read_submitted_files(course) == {"ana-ruiz": "v10"}
        assert len(list_files(course.root / "versions")) == 2
    files["Predano/Ana Ruiz/Ispravak/Verzija 1/a.ipynb"] = create_notebook(course, "resit")
    with pytest.raises(BeadboxError, match="--assignment.*Ispravak, Sat 3"):
        collect_submissions(course, ENTROPY, write_download(course, files))
    collect_submissions(course, ENTROPY, write_download(course, files), assignment="Ispravak")
    assert read_submitted_files(course) == {"ana-ruiz": "resit"}


def test_my_name_identifies_a_student_and_other_files_are_stored_as_unplaced(course):
    files = {
        f"{ENTROPY}.ipynb": create_notebook(course, "a", "Ana Ruiz"),
        f"{ENTROPY}(1).ipynb": create_notebook(course, "b", "Ben Ito"),
    }
    files |= {"Untitled3.ipynb": create_notebook(course, "c"), "Kopija datoteke.ipynb": create_notebook(course, "d")}
    path = write_download(course, files)
    collect_submissions(course, ENTROPY, path)
    assert read_submitted_files(course) == {"ana-ruiz": "a", "ben-ito": "b"}
    assert [line.split(":")[0] for line in list_unplaced_files(course, ENTROPY)] == [
        "Kopija datoteke.ipynb",
        "Untitled3.ipynb",
    ]
    collect_submissions(course, ENTROPY, path, owners={"Untitled3": "Cy Lee"})
    assert read_submitted_files(course)["cy-lee"] == "c"
    assert len(list_unplaced_files(course, ENTROPY)) == len(list_files(course.root / "unplaced")) == 1
    collect_submissions(course, ENTROPY, path)
    assert len(list_unplaced_files(course, ENTROPY)) == 1


def test_with_a_roster_nothing_is_guessed(course):
    set_roster(course, save_file(course, "class.csv", "Name\nAna Ruiz\nBen Ito\nCy Lee\n"))
    files = {"ruiz_ana_hw.ipynb": create_notebook(course, "a"), "Ben Ito.ipynb": create_notebook(course, "b", "Cy Lee")}
    collect_submissions(
        course, ENTROPY, write_download(course, files | {"x.ipynb": create_notebook(course, "c", "Batman")})
    )
    assert read_submitted_files(course) == {"ana-ruiz": "a"}
    assert list_absent_names(course, ENTROPY) == ["Ben Ito", "Cy Lee"]
    assert list_unplaced_files(course, ENTROPY) == [
        "Ben Ito.ipynb: its name says Ben Ito, but my_name says Cy Lee",
        "x.ipynb: Batman is not on the roster",
    ]


def test_namesakes_keep_distinct_ids_across_lessons(course):
    def collect_lesson(lesson, numbers, **options):
        files = {
            f"Ana Ruiz_{number}_assignsubmission_file/a.ipynb": create_notebook(course, student)
            for student, number in numbers.items()
        }
        sheet = create_moodle_worksheet(
            *((number, "Ana Ruiz", f"{student}@example.org", "-") for student, number in numbers.items())
        )
        options = {"worksheet": save_file(course, "sheet.csv", sheet)} | options
        collect_submissions(course, lesson, write_download(course, files), **options)
        return read_submitted_files(course, lesson)

    expected = {"ana-ruiz": "tall", "ana-ruiz-2": "short"}
    assert collect_lesson(ENTROPY, {"tall": 1, "short": 2}) == expected
    assert collect_lesson("next", {"short": 3, "tall": 4}) == expected
    assert collect_lesson("third", {"short": 5, "tall": 6}, worksheet=None) == {}
    assert "ana-ruiz or ana-ruiz-2" in list_unplaced_files(course, "third")[0]
    assert collect_lesson("third", {"short": 5, "tall": 6}, worksheet=None, owners={"_6_": "ana-ruiz"}) == expected
    assert list_unplaced_files(course, "third") == []


def test_entry_names_stay_inside_the_submission_and_are_valid_on_windows(course):
    names = ["../../../up.txt", "/root.txt", "C:\\x\\nul.txt", "a:b?.txt", "A.txt", "a.txt", "a.txt/b", "x" * 300]
    files = {f"Con_1_assignsubmission_file/{name}": name for name in [*names, "timestamp.txt", "d/" * 500 + "f"]}
    path = write_download(course, files)
    with zipfile.ZipFile(path, "a") as archive:
        link = zipfile.ZipInfo("Con_1_assignsubmission_file/link")
        link.external_attr = 0o120777 << 16
        archive.writestr(link, "../../../gradebook.db")
    files_before = set(list_files(course.root.parent))
    collect_submissions(course, ENTROPY, path)
    stored_files = read_files(course.get_submitted_directory("con_", ENTROPY))
    assert set(stored_files.values()) == {name.encode() for name in [*names, "d/" * 500 + "f"]}
    assert len({name.casefold() for name in stored_files}) == len(stored_files)
    assert not any(set(name) & set(":?\\") or "nul.txt" in name or len(name) > 120 for name in stored_files)
    assert len({name for name in list_files(course.root.parent) if ".beadbox" not in name} - files_before) == len(
        stored_files
    )


@pytest.mark.parametrize(
    ("limit", "files"), [("archive_mb", {"a": "0" * 2 * 10**6}), ("archive_files", {"a": "", "b": ""})]
)
def test_a_download_over_a_limit_is_not_extracted(course, limit, files):
    write_file(course.root / "beadbox.toml", f"[limits]\n{limit} = 1\n")
    with pytest.raises(BeadboxError, match=f"{limit} = 1"):
        collect_submissions(Course(course.root), ENTROPY, write_download(course, files))
    assert not (course.root / "submitted").exists()


def test_invalid_downloads_change_nothing(course):
    other_master = create_plain_assignment(course)["one"]
    wrong_lesson = write_download(
        course, {f"S{index}_{index}_assignsubmission_file/a.ipynb": other_master for index in range(1, 4)}
    )
    truncated = save_file(course, "cut.zip", wrong_lesson.read_bytes()[:200])
    for path, message in [
        (wrong_lesson, "for problems, not"),
        (truncated, "Download it again"),
        (course.root, "whole course"),
    ]:
        with pytest.raises(BeadboxError, match=message):
            collect_submissions(course, ENTROPY, path)
    assert not (course.root / "submitted").exists()


def test_a_plain_nbgrader_assignment_gets_its_master_file_names(course):
    masters = create_plain_assignment(course, notebooks=["one", "two"])
    shutil.rmtree(course.root / "notebooks")
    files = {"ruizana_5_6_one-1.ipynb": masters["one"], "ruizana_5_7_Copy.ipynb": masters["two"]}
    collect_submissions(course, "problems", write_download(course, files))
    stored_files = {
        name: json.loads(data)
        for name, data in read_files(course.get_submitted_directory("ruizana", "problems")).items()
    }
    assert stored_files == {"one.ipynb": masters["one"], "two.ipynb": masters["two"]}


@pytest.mark.parametrize("names", [["s01"], ["s01", "s02"], ["Ana Ruiz"], ["student1", "student2"], ["1001", "1002"]])
def test_directory_names_become_student_ids(course, tmp_path, names):
    write_files(
        tmp_path / "in",
        {f"{name}/{ENTROPY}/a.ipynb": json.dumps(create_notebook(course, name)).encode() for name in names},
    )
    collect_submissions(course, ENTROPY, tmp_path / "in")
    assert read_submitted_files(course) == {name.lower().replace(" ", "-"): name for name in names}
    assert not any(name.endswith("timestamp.txt") for name in list_files(course.root / "submitted"))


def test_a_students_directory_of_many_notebooks_is_one_student(course):
    files = {f"Ana Ruiz/{name}.ipynb": create_notebook(course, name) for name in ("scratch", "try", "backup")}
    files |= {f"Ben Ito/{name}.ipynb": create_notebook(course, "", name) for name in ("Ben", "Ben Ito")}
    summary = collect_submissions(course, ENTROPY, write_download(course, files))
    assert course.list_submitters(ENTROPY) == ["ana-ruiz", "ben-ito"]
    assert "Ana Ruiz has 3 different notebooks" in summary.notes[0]


@pytest.mark.parametrize("layout", ["Week 2/{0}/{1}/a.ipynb", "{0}/{1}.ipynb", "Drive/Sat/{0} {1}.zip"])
def test_class_directories_are_split_into_students(course, layout):
    def create_content(name):
        return (
            encode_zip({"a.ipynb": create_notebook(course, name, name)})
            if "zip" in layout
            else create_notebook(course, name, name)
        )

    groups = [("3a", "Ana"), ("3a", "Ben"), ("3b", "Cy"), ("3b", "Di")]
    collect_submissions(
        course,
        ENTROPY,
        write_download(course, {layout.format(group, name): create_content(name) for group, name in groups}),
    )
    assert read_submitted_files(course) == {name.lower(): name for _, name in groups}


def test_one_file_with_a_moodle_name_does_not_replace_a_classmates_submission(course):
    names = {"Ana": "a.ipynb", "Ben": "Ana_1_assignsubmission_file_a.ipynb", "Cy": "a.ipynb"}
    files = {
        f"Submitted files/{student}/Week 2/{name}": create_notebook(course, student) for student, name in names.items()
    }
    collect_submissions(course, ENTROPY, write_download(course, files))
    assert read_submitted_files(course) == {"ana": "Ana", "ben": "Ben", "cy": "Cy"}


def test_deep_paths_are_shortened_for_windows():
    deep_paths = [("My machine learning homework",) * 7 + ("a" * 70, f"{name}.ipynb") for name in ("one", "two")]
    names = sanitize_paths([*deep_paths, ("work", "data", "rows.csv")])
    assert names.pop(("work", "data", "rows.csv")) == "work/data/rows.csv"
    assert [(len(name) < 135, name[-9:]) for name in names.values()] == [(True, "one.ipynb"), (True, "two.ipynb")]
