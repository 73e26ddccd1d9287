import io

import openpyxl
import pytest

from beadbox.core.errors import BeadboxError
from beadbox.services.roster import set_roster
from downloads import list_absent_names, save_file
from support import ENTROPY

STUDENTS = [("Ana", "Kovač", "a@example.org"), ("Đuro", "Šimić", "d@example.org"), ("Ana", "Kovač", "k@example.org")]
PLAIN_CSV = "Name,Email\n" + "".join(f"{first} {last},{email}\n" for first, last, email in STUDENTS)
EXCEL_CSV = "Popis učenika 3.b;;;\r\n;;;\r\nBr.;Prezime;Ime;E-mail\r\n"
EXCEL_CSV += "".join(f"{n};{last};{first};{email}\r\n" for n, (first, last, email) in enumerate(STUDENTS)) + ";;;\r\n"


def create_workbook():
    workbook = openpyxl.Workbook()
    for row in [["Students"], [], ["Name", "Surname", "Email address"], *STUDENTS, ["Total", 3]]:
        workbook.active.append(row)
    workbook.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        PLAIN_CSV,
        EXCEL_CSV.encode("cp1250"),
        EXCEL_CSV.replace(";", "\t").encode("utf-16"),
        create_workbook(),
        "Name\nAna Kovač\nĐuro Šimić\nAna Kovač",
    ],
    ids=["clean", "excel", "unicode text", "xlsx", "names only"],
)
def test_every_roster_format_enrols_the_same_students(course, content):
    for text in (content, PLAIN_CSV, content):
        set_roster(course, save_file(course, "class", text))
        assert list_absent_names(course, ENTROPY) == ["Ana Kovač (ana-kovac)", "Ana Kovač (ana-kovac-2)", "Đuro Šimić"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Ana Ruiz\nBen Ito\n", "no row of headings"),
        ("Name\n", "no students"),
        ("Name,Email\nAna,a@example.org\nBen,a@example.org\n", "both have a@example.org"),
        ("Name,Email\nRuiz, Ana,a@example.org\n", "more cells"),
        ('Name,Email\n"Ana Ruiz,a@example.org\nBen Ito,b@example.org\n', "quot"),
        (create_workbook()[:900], "as XLSX"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "cut",
)
def test_an_invalid_roster_is_rejected_and_keeps_the_previous_roster(course, content, cause):
    set_roster(course, save_file(course, "class.csv", PLAIN_CSV))
    with pytest.raises(BeadboxError, match=cause):
        set_roster(course, save_file(course, "class.csv", content))
    assert len(list_absent_names(course, ENTROPY)) == 3
