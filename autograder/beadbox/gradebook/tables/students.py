"""Students' ids, names, classes and identifying keys, and the rosters."""

import sqlite3
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import NamedTuple

from beadbox.core.settings import compute_class_id
from beadbox.core.tables import normalize_text
from beadbox.gradebook.students import Person, StudentIndex
from beadbox.gradebook.tables import TableGroup

STUDENTS = """SELECT id,
    coalesce(name, nullif(trim(coalesce(first_name, '') || ' ' || coalesce(last_name, '')), ''), id),
    last_name, enrolled, ever_enrolled, class_id, former_class_id, allowance_seconds
    FROM student LEFT JOIN beadbox_person ON student = id ORDER BY id"""
KEYS = "SELECT 'email', lower(email), id FROM student WHERE email > '' UNION ALL SELECT * FROM beadbox_key"
MAX_CLASS_NAME_LENGTH = 40


class Listing(NamedTuple):
    """What a roster's row said about `student` when it was last read."""

    student: str
    name: str
    class_id: str
    email: str


class StudentRegistry(StudentIndex, TableGroup):
    """A `StudentIndex` that is loaded from the tables and writes each change to them."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        TableGroup.__init__(self, connection)
        self.load_index()

    def load_index(self) -> None:
        StudentIndex.__init__(self)
        self.class_names |= self._run_query("SELECT id, name FROM beadbox_class")
        for student, name, surname, is_enrolled, was_enrolled, class_id, former_class_id, seconds in self._run_query(
            STUDENTS
        ):
            self.names[student], self.surnames[student] = name, surname or ""
            self._index_name(student, name)
            if is_enrolled:
                self.enrolled.add(student)
            if was_enrolled:
                self.ever_enrolled.add(student)
            if class_id:
                self.classes[student], self.former_classes[student] = class_id, former_class_id
            if seconds:
                self.allowances[student] = timedelta(seconds=seconds)
        for student, alias in self._run_query("SELECT * FROM beadbox_alias WHERE student IN (SELECT id FROM student)"):
            self.aliases[student].add(alias)
            self._index_name(student, alias)
        for kind, value, student in self._run_query(KEYS):
            self.owners[kind, value], self.keys[student][kind] = student, value

    def add_ids(self, students: Iterable[str]) -> None:
        """Add those of the ids `students` that are not yet known."""
        if rows := [[student] for student in students if student not in self.names]:
            self._connection.executemany("INSERT OR IGNORE INTO student (id) VALUES (?)", rows)
            self.load_index()

    def add_student(self, person: Person, preferred_id: str = "") -> str:
        """Add `person` as a new student, in the selected class if there is one, and return the id."""
        student = self.create_id(preferred_id or person.name)
        self.set_name(student, person)
        self.record_keys(student, person.keys)
        if self.selected_class:
            self.set_class(student, self.selected_class)
        return student

    def set_name(self, student: str, person: Person) -> None:
        last_name, comma, first_name = person.name.partition(", ")
        if not comma:
            first_name, _, last_name = person.name.rpartition(" ")
        first_name, last_name = person.first_name or first_name, person.last_name or last_name
        self._upsert_row("student", {"id": student}, first_name=first_name, last_name=last_name)
        query = "INSERT INTO beadbox_person (student, name) VALUES (?, ?) ON CONFLICT (student) DO UPDATE SET name = ?"
        self._run_query(query, student, person.name, person.name)
        self.names[student], self.surnames[student] = person.name, last_name
        self._index_name(student, person.name)

    def add_alias(self, student: str, name: str) -> None:
        self._replace_row("beadbox_alias", student, name)
        self.aliases[student].add(name)
        self._index_name(student, name)

    def add_class(self, name: str) -> str:
        """Return the id of the class `name`, which is added if it is new."""
        if (class_id := compute_class_id(name)) not in self.class_names:
            self.class_names[class_id] = normalize_text(name)[:MAX_CLASS_NAME_LENGTH]
            self._replace_row("beadbox_class", class_id, self.class_names[class_id])
        return class_id

    def set_class(self, student: str, class_id: str, former_class_id: str = "") -> None:
        self._update_person(student, class_id=class_id, former_class_id=former_class_id)
        self.classes[student], self.former_classes[student] = class_id, former_class_id

    def assign_classless_students(self, class_id: str) -> None:
        for student in self.names.keys() - self.classes.keys():
            self.set_class(student, class_id)
        self._run_query("UPDATE beadbox_listing SET class_id = ? WHERE class_id = ''", class_id)

    def set_allowance(self, student: str, allowance: timedelta) -> None:
        self._update_person(student, allowance_seconds=round(allowance.total_seconds()))
        self.load_index()

    def _update_person(self, student: str, **values: object) -> None:
        query = "INSERT OR IGNORE INTO beadbox_person (student, name) VALUES (?, ?)"
        self._run_query(query, student, self.names[student])
        assignments = ", ".join(f"{column} = ?" for column in values)
        self._run_query(f"UPDATE beadbox_person SET {assignments} WHERE student = ?", *values.values(), student)

    def record_keys(self, student: str, keys: Mapping[str, str]) -> None:
        for kind, value in keys.items():
            self.record_key(student, kind, value)
        if "email" in keys:
            self._upsert_row("student", {"id": student}, email=keys["email"])

    def record_key(self, student: str, kind: str, value: str) -> None:
        self._replace_row("beadbox_key", kind, value, student)
        self.owners[kind, value], self.keys[student][kind] = student, value

    def delete_key(self, kind: str, value: str) -> None:
        self._run_query("DELETE FROM beadbox_key WHERE kind = ? AND value = ?", kind, value)
        self.owners.pop((kind, value), None)

    def read_roster_digest(self) -> str:
        return next(iter(self._read_column("SELECT digest FROM beadbox_roster")), "")

    def read_listings(self) -> list[Listing]:
        return [Listing(*row) for row in self._run_query("SELECT * FROM beadbox_listing ORDER BY rowid")]

    def set_roster(self, listings: Iterable[Listing], digest: str) -> None:
        """Enrol exactly the students in `listings`, which are the rows of the roster files with `digest`."""
        for query in (
            "UPDATE beadbox_person SET enrolled = 0",
            "DELETE FROM beadbox_listing",
            "DELETE FROM beadbox_roster",
        ):
            self._run_query(query)
        for listing in listings:
            self._update_person(listing.student, enrolled=True, ever_enrolled=True)
            self._replace_row("beadbox_listing", *listing)
        self._replace_row("beadbox_roster", digest)
        self.load_index()  # drops the names and keys that the roster has replaced
