"""Enrolling the students that the rosters list.

A row changes a student's name or class only when it is new, so a roster that is out of date undoes no rename or move.
"""

from collections import defaultdict
from dataclasses import replace

from beadbox.core.errors import InputFileError
from beadbox.core.files import compute_digest
from beadbox.core.settings import compute_class_id
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.students import Person
from beadbox.gradebook.tables.students import Listing, StudentRegistry
from beadbox.gradebook.transfers import Transfers
from beadbox.submissions.roster import list_roster_files, read_rosters


def import_rosters(gradebook: Gradebook) -> None:
    """Enrol exactly the students in the course's roster files, if those have changed."""
    registry, paths = gradebook.students, list_roster_files(gradebook.course)
    digest = compute_digest({path.name: path.read_bytes() for path in paths}) if paths else ""
    if digest == registry.read_roster_digest():
        return
    persons, old_listings = read_rosters(paths), registry.read_listings()
    for class_name in {person.class_name: None for person in persons if person.class_name}:
        registry.add_class(class_name)
    students = _match_listed_rows(registry, persons, old_listings)
    listed_names = {(listing.student, listing.name) for listing in old_listings}
    listed_classes = {(listing.student, listing.class_id) for listing in old_listings}
    for class_id in {compute_class_id(person.class_name): None for person in persons}:
        _match_new_rows(registry.select_class(class_id), persons, students)
    listings, new_classes, transfers = [], dict[str, str](), Transfers(gradebook)
    listed_class_ids = {class_id for _, class_id in listed_classes}
    for index, person in enumerate(persons):
        class_id = compute_class_id(person.class_name)
        if not (student := students.get(index) or _find_transferred_student(registry, person, persons, students)):
            number = person.keys.get("roster", "")
            student = registry.add_student(person, "" if number.isdigit() else number)
            if class_id in listed_class_ids:
                transfers.admit_student(student, class_id)
        students[index] = student
        listings.append(_create_listing(student, person))
        registry.record_keys(
            student, {kind: value for kind, value in person.keys.items() if (kind, value) not in registry.owners}
        )
        if (student, person.name) not in listed_names and person.name not in registry.aliases[student]:
            if student in registry.enrolled and registry.names[student] != person.name:
                registry.add_alias(student, registry.names[student])
            registry.set_name(student, person)
        if class_id and (student, class_id) not in listed_classes:
            if new_classes.setdefault(student, class_id) != class_id:
                classes = f"{registry.class_names[new_classes[student]]} and {person.class_name}"
                raise InputFileError(f"The rosters list {person.name} in both {classes}. Keep one row.")
            transfers.move_student(student, class_id)
    registry.set_roster(listings, digest)


def _create_listing(student: str, person: Person) -> Listing:
    return Listing(student, person.name, compute_class_id(person.class_name), person.keys.get("email", ""))


def _match_listed_rows(registry: StudentRegistry, persons: list[Person], listings: list[Listing]) -> dict[int, str]:
    """Return the student of each row that is as it was, by the row's index."""
    listed_students, students = defaultdict[Listing, list[str]](list), {}
    for listing in listings:
        listed_students[listing._replace(student="")].append(listing.student)
    rows = [
        (index, [*filter(None, map(registry.owners.get, person.keys.items()))]) for index, person in enumerate(persons)
    ]
    for index, owners in sorted(rows, key=lambda row: not row[1]):  # keys tell equal rows apart
        if candidates := listed_students[_create_listing("", persons[index])]:
            students[index] = next((owner for owner in owners if owner in candidates), candidates[0])
            candidates.remove(students[index])
    return students


def _match_new_rows(registry: StudentRegistry, persons: list[Person], students: dict[int, str]) -> None:
    """Add to `students` the known student, if any, of each other row of the class that `registry` has selected."""
    indexes = [i for i, person in enumerate(persons) if compute_class_id(person.class_name) == registry.selected_class]
    claimed = {students[index] for index in indexes if index in students}
    indexes = [index for index in indexes if index not in students]
    for index, candidates in zip(indexes, registry.match_persons([persons[i] for i in indexes], claimed), strict=True):
        number = persons[index].keys.get("roster", "")
        if number in registry.names and number in registry.find_students(number):
            candidates = [number]
        elif len(candidates) > 1:  # do not guess which of the students with this name has these keys
            persons[index] = replace(persons[index], keys={})
        if student := next((student for student in candidates if student and student not in claimed), None):
            students[index] = student
            claimed.add(student)


def _find_transferred_student(
    registry: StudentRegistry, person: Person, persons: list[Person], students: dict[int, str]
) -> str | None:
    """Return the one student with the name of `person` whom the roster of their class no longer lists."""
    if not person.class_name:
        return None
    classes = {compute_class_id(name) for name in {person.class_name for person in persons}}
    (candidates,) = registry.match_persons([person], {*students.values()})
    has_left = len(candidates) == 1 and (
        candidates[0] in registry.enrolled or registry.classes.get(candidates[0]) in classes
    )
    return candidates[0] if has_left else None
