"""Reading the class lists: `roster.csv` in the course directory and `rosters/<class>.csv`, or their XLSX forms."""

import contextlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from beadbox.core.course import Course
from beadbox.core.errors import InputFileError
from beadbox.core.settings import compute_class_id
from beadbox.core.tables import Table, read_table
from beadbox.core.worksheets import Participant, find_columns, read_participants, read_worksheet
from beadbox.gradebook.students import Person

CLASS_DIRECTORY, SUFFIXES = "rosters", (".csv", ".xlsx")
# Column headings, as `normalize_heading` returns them.
NAME = "fullname|name|names|student|students|studentname|pupil|vollstandigername|imeiprezime|prezimeiime|ucenik|fio"
FIRST_NAME = "firstname|first|givenname|forename|vorname|ime|imya|nombre|prenom"
LAST_NAME = "lastname|last|surname|familyname|nachname|prezime|familiya|apellidos?|nom"
EMAIL = "e?mail(address|adresse)?|studentemail|eposta|correo"
NUMBER = "id|studentid|studentnumber|idnumber|username"
CLASS = "class|classname|razredniodjel|razrediodj?eljenje|klasse|classe|klasa|razred"
DIVISION = "odjel|odj?eljenje|odelenje|oddelek"  # a whole class, or the `b` beside the `3` under Razred
SURNAME_FIRST = "prezimeiime|fio"
HEADINGS = NAME, FIRST_NAME, LAST_NAME, EMAIL, NUMBER, CLASS, DIVISION
NOT_A_STUDENT = re.compile(r"(?i)(grand |sub)?total\b|ukupno\b|summe\b|points possible$|student, test$|#")


def list_roster_files(course: Course) -> list[Path]:
    """Return the course's roster, and then those of single classes."""
    class_paths = [
        path for path in sorted((course.root / CLASS_DIRECTORY).glob("[!.~]*")) if path.suffix.lower() in SUFFIXES
    ]
    return [
        path for path in (*(course.root / f"roster{suffix}" for suffix in SUFFIXES), *class_paths) if path.is_file()
    ]


def get_roster_class(path: Path) -> str:
    """Return the name of the class that the course's roster file `path` is for, or "" if it can list any."""
    return path.stem if path.parent.name == CLASS_DIRECTORY and path.stem != "roster" else ""


def read_rosters(paths: Sequence[Path]) -> list[Person]:
    """Return the rows of the roster files `paths`. A class's own file replaces its rows in the course's roster."""
    paths_by_class: dict[str, Path] = {}
    for path in paths:
        if (other := paths_by_class.setdefault(compute_class_id(get_roster_class(path)), path)) != path:
            raise InputFileError(f"The course has both {other.name} and {path.name}. Remove one.")
    persons = [
        replace(person, class_name=person.class_name or get_roster_class(path))
        for class_id, path in paths_by_class.items()
        for person in read_roster(path)
        if class_id or not person.class_name or compute_class_id(person.class_name) not in paths_by_class
    ]
    _drop_class_numbers(persons)
    return persons


def _drop_class_numbers(persons: list[Person]) -> None:
    """Remove the numbers of `persons` if each class numbers its own students, since they then identify nobody."""
    rows = {(person.keys["roster"], person.name, person.class_name) for person in persons if "roster" in person.keys}
    if len({row[0] for row in rows}) < min(len({row[:2] for row in rows}), len({row[::2] for row in rows})):
        for person in persons:
            person.keys.pop("roster", None)


def create_person(row: Participant) -> Person:
    return Person(row.name, {"email": row.email} if row.email else {})


def _read_translated_worksheet(path: Path) -> list[Person]:
    """Return the participants if `path` is a Moodle worksheet with names and without English headings."""
    with contextlib.suppress(InputFileError):
        columns = find_columns(table := read_worksheet(path))
        if columns.name and columns.maximum and columns.submission_time and table.find_column("fullname") is None:
            return [create_person(row) for row in read_participants(table)]
    return []


def read_roster(path: Path) -> list[Person]:
    if participants := _read_translated_worksheet(path):
        return participants
    table = read_table(path, f"{NAME}|{FIRST_NAME}|{LAST_NAME}", "Name, or First name and Last name")
    persons: list[Person] = []
    for row in table.rows:
        person = _parse_person(table, row)
        if any(NOT_A_STUDENT.match(text.strip()) for text in (person.name, row[0])):
            continue
        if not person.name and person.keys:
            raise InputFileError(f"{path}: the row with {', '.join(person.keys.values())} has no name.")
        if person.keys or any(map(str.isalnum, person.name)):
            persons.append(person)
    if not persons:
        raise InputFileError(f"{path} lists no students.")
    class_sizes = Counter(person.class_name for person in persons)
    if len(class_sizes) > 1 and 2 * class_sizes[""] > len(persons):  # as when a class is one merged cell
        name = next(person.name for person in persons if not person.class_name)
        raise InputFileError(f"{path}: most rows have no class, such as that of {name}. Write it in every row.")
    if all(person.keys.get("roster") == str(row_number) for row_number, person in enumerate(persons, 1)):
        for person in persons:  # a row number is no id: it changes when a student joins
            del person.keys["roster"]
    _drop_class_numbers(persons)
    owners: dict[tuple[str, str], Person] = {}
    for person in persons:
        for key in person.keys.items():
            if (other := owners.setdefault(key, person)) != person:
                raise InputFileError(f"{path}: {other.name} and {person.name} both have {key[1]}.")
    return [person for person in persons if all(owners[key] is person for key in person.keys.items())]


def _parse_person(table: Table, row: list[str]) -> Person:
    name, first_name, last_name, email, number, year, division = (table.get_cell(row, heading) for heading in HEADINGS)
    # Beside Surname, Name is the first name; beside Vorname, it is the last.
    if bool(first_name) != bool(last_name) and (first_name or last_name) not in name:
        first_name, last_name = first_name or name, last_name or name
    name = f"{first_name} {last_name}" if first_name and last_name else name or first_name or last_name
    if not last_name and table.find_column(SURNAME_FIRST) is not None and "," not in name:
        last_name, _, first_name = name.partition(" ")
    is_split = year and division and not compute_class_id(division).startswith(compute_class_id(year))
    class_name = f"{year.rstrip('.')}.{division}" if is_split else division or year
    kind = "canvas" if table.find_column("sisloginid") is not None else "roster"
    keys = {"email": email.lower() if "@" in email else "", kind: number.lower().lstrip("0").removesuffix(".0")}
    keys = {kind: value for kind, value in keys.items() if value}
    return Person(name, keys, first_name, last_name, class_name if compute_class_id(class_name) else "")
