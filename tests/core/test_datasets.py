"""A lesson's data set, as spreadsheets save it, reaches the handout and the checks as the same rows."""

import io
import zipfile

import openpyxl
import pytest

from beadbox.authoring.builder import build_lesson, load_or_build_lesson
from beadbox.authoring.manifest import create_side_files
from beadbox.core.errors import BeadboxError
from beadbox.core.files import write_file
from beadbox.lessons.lesson import read_checks
from beadkit import resources
from starter_lesson import LESSON, append_text, create_course
from support import CHECKOUT, LESSONS, run_beadbox

HEADER = ["masa (g)", "promjer (cm)", "voće"]
ROWS = [
    [150.5, 7.2, "Jabuka"],
    [170, 7.8, "Jabuka"],
    [35.25, None, "Šljiva"],
    [8, 2.1, "Trešnja"],
    [1182, 6.5, "Kruška"],
]
CANONICAL_CSV = (
    "masa (g),promjer (cm),voće\n150.5,7.2,Jabuka\n170,7.8,Jabuka\n35.25,,Šljiva\n8,2.1,Trešnja\n1182,6.5,Kruška\n"
)
EXCEL_CSV = CANONICAL_CSV.replace(",", ";").replace(".", ",").replace("\n", "\r\n")


def create_workbook():
    workbook = openpyxl.Workbook()
    for row in [["Voće"], [], HEADER, *ROWS]:
        workbook.active.append(row)
    workbook.save(content := io.BytesIO())
    return content.getvalue()


VARIANTS = {
    "bom.csv": CANONICAL_CSV.encode("utf-8-sig"),
    "semicolons.csv": EXCEL_CSV.encode("utf-8-sig"),
    "code_page.csv": EXCEL_CSV.encode("cp1250"),
    "tabs.csv": EXCEL_CSV.replace(";", "\t").encode("utf-16"),
    "title.csv": f"Voće, 3.b;;\r\n;;\r\n{EXCEL_CSV}".encode(),
    "separator_line.csv": f"sep=;\r\n{EXCEL_CSV}".encode(),
    "blank_lines.csv": CANONICAL_CSV.replace("\n", "\n\n").encode(),
    "empty_columns.csv": "".join(f";{line};;\n" for line in EXCEL_CSV.splitlines()).encode(),
    "missing.csv": CANONICAL_CSV.replace(",,", ",n/a,").encode(),
    "padded.csv": CANONICAL_CSV.replace(",", " , ").encode(),
    "grouped.csv": EXCEL_CSV.replace("1182", "1\xa0182").encode(),
    "workbook.xlsx": create_workbook(),
}


def test_every_variant_gives_the_same_rows_in_the_handout_and_the_checks(tmp_path):
    course = create_course(tmp_path)
    for file_name, content in VARIANTS.items():
        write_file(tmp_path / "datasets" / file_name, content)
        append_text(course, "checks.py", f"lesson.data({file_name.partition('.')[0]!r}, lambda index: index == 1)")
    run_beadbox("release", LESSON, cwd=tmp_path)
    lesson, handout = load_or_build_lesson(course, LESSON), zipfile.ZipFile(course.get_handout_path(LESSON))
    given = ROWS[:1] + ROWS[2:]
    assert lesson.run_solution() and len(lesson.checks.datasets) == len(VARIANTS)
    resources.current_context.set(lesson.context)
    for name, dataset in lesson.checks.datasets.items():
        released_csv = handout.read(f"{LESSON}/data/{name}.csv").decode()
        assert released_csv == CANONICAL_CSV.replace("170,7.8,Jabuka\n", ""), name
        assert (resources.header(name), resources.load(name)) == (HEADER, given)
        assert (dataset.given, dataset.held) == (given, [ROWS[1]])
        assert resources.frame(name).fillna(0).to_numpy().tolist() == [[cell or 0 for cell in row] for row in given]


def build_with_dataset(directory, text, options=""):
    course = create_course(directory)
    write_file(directory / "datasets/own.csv", text)
    append_text(course, "checks.py", f"lesson.data('own', {options})")
    resources.current_context.set(build_lesson(course, LESSON, verify=False).context)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("masa\n150,5\n35,25\n8\n", "", [[150.5], [35.25], [8]]),
        ("a, g;b, cm\n1,5;2,5\n3,5;4,5\n", "", [[1.5, 2.5], [3.5, 4.5]]),
        ("a;b\n1,234;x\n", "", [[1.234, "x"]]),
        ("a;b\n1.234;2.000,5\n", "", [[1234, 2000.5]]),
        ('a,b\n"1,234.5",1.234\n"2,000",2.5\n', "", [[1234.5, 1.234], [2000, 2.5]]),
        ("a,b\n1,x;y\n2,z;w\n", "", [[1, "x;y"], [2, "z;w"]]),
        ("code,n\nNA,1\nNone,2\nHR,3\n", "", [["NA", 1], ["None", 2], ["HR", 3]]),
        ("sex,n\nNA,NA\nmale,2\n", "", [[None, None], ["male", 2]]),
        ("doors\n2\n3\n4\nmore\n", "raw_columns=['doors']", [["2"], ["3"], ["4"], ["more"]]),
    ],
)
def test_load_and_frame_agree(tmp_path, text, options, expected):
    build_with_dataset(tmp_path, text, options)
    frame = resources.frame("own").astype(object)
    assert resources.load("own") == expected == frame.where(frame.notna(), None).to_numpy().tolist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Title\n\na\tb\n1\t2\n1,234\t3\n", ", line 5: '1,234' is ambiguous"),
        ("a;b\n2,5;x\n1.234;y\n", ", line 3: '1.234' is ambiguous"),
        ("a,b\n1,x\n2,y\n12 kg,z\n", ", line 4: '12 kg' is not a number"),
        ("a,b\n1,x\n2,5,y\n3,z\n", ", line 3: '2,5,y' has 3 cell"),
        ('a,b\n1,x\n2,"y\n3,z\n', ", line 3: '2,\"y' has a quotation mark"),
        ("150,5;x\n170;y\n", ", line 1: '150,5;x' is data"),
        ("a;b\nx;1\ny;2\nUkupno;3\n", ", line 4: 'Ukupno;3' looks like a total"),
        ("a;b\nx;1\ny;2\n;\nIzvor: DZS;\n", ", line 5: 'Izvor: DZS;' looks like a total or a note"),
        ("\n", " is empty"),
    ],
)
def test_ambiguous_data_is_rejected_with_its_file_line_and_value(tmp_path, text, expected):
    with pytest.raises(BeadboxError) as error:
        build_with_dataset(tmp_path, text)
    assert str(error.value).startswith(f"datasets/own.csv{expected}")


def test_the_shipped_datasets_are_released_unchanged(course):
    for lesson in LESSONS:
        checks = read_checks(course, lesson)
        files = create_side_files(course, lesson, checks)
        for name, dataset in checks.datasets.items():
            header, *lines = (CHECKOUT / "datasets" / f"{name}.csv").read_bytes().splitlines(keepends=True)
            given = [line for index, line in enumerate(lines) if not (dataset.hold_back and dataset.hold_back(index))]
            assert files[f"data/{name}.csv"] == b"".join([header, *given]), name
