"""Matching names and keys to students, so that each has one id across lessons and platforms."""

import copy
import functools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Self

from anyascii import anyascii
lazy from pathvalidate import sanitize_filename

from beadbox.core.collation import compute_sort_key

# Kinds of key that apply to one lesson.
MOODLE_KEY = "moodle {}"  # the number of the student's or group's submission
ROW_KEY = "group row {}"  # the participant number of each member of the group
MEMBER_KEY = "group member {}"  # the student id of each known member of the group
SHARED_WORK_KEY = "shared work {}"  # its own id, for a group's work that an erased member submitted


@dataclass
class Person:
    """A name and keys from a roster or a download, not yet matched to a student."""

    name: str
    keys: dict[str, str] = field(default_factory=dict)  # by kind: email, roster, canvas, or a kind above
    first_name: str = ""
    last_name: str = ""
    class_name: str = ""


@functools.lru_cache(16384)
def split_words(text: str) -> tuple[str, ...]:
    return tuple(re.findall("[a-z0-9]+", anyascii(text).lower().replace("'", "")))


def compute_spellings(name: str) -> set[str]:
    """Return the normalized forms of `name`, which `Ana Ruiz`, `RUIZ, Ána` and Canvas's `ruizana` share."""
    words = split_words(name)[:12]
    return {"".join(words[start:] + words[:start]) for start in range(len(words))} or {name}


def is_same_name(name: str, other_name: str) -> bool:
    return bool(compute_spellings(name) & compute_spellings(other_name))


def format_names(names: Mapping[str, str], students: Iterable[str]) -> list[str]:
    """Return the name of each of `students`, followed by the id if it occurs more than once in `names`."""
    counts = Counter(names.values())
    pairs = ((student, names.get(student, student)) for student in students)
    return [f"{name} ({student})" if student in names and counts[name] > 1 else name for student, name in pairs]


class StudentIndex:
    """The known students and classes, searchable by name and key. It never accesses the gradebook."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        self.surnames: dict[str, str] = {}
        self.aliases: dict[str, set[str]] = defaultdict(set)  # earlier names
        self.enrolled: set[str] = set()  # those on a roster
        self.ever_enrolled: set[str] = set()
        self.class_names: dict[str, str] = {}  # by class id
        self.classes: dict[str, str] = {}  # the class id of each student who has one
        self.former_classes: dict[str, str] = {}
        self.allowances: dict[str, timedelta] = {}
        self.owners: dict[tuple[str, str], str] = {}  # by a key's kind and value
        self.keys: dict[str, dict[str, str]] = defaultdict(dict)  # by student and kind
        self.selected_class = ""
        self._students_by_spelling: dict[str, set[str]] = defaultdict(set)
        self._casefolded_ids: set[str] = set()

    def _index_name(self, student: str, name: str) -> None:
        self._casefolded_ids.add(student.casefold())
        for spelling in compute_spellings(name):
            self._students_by_spelling[spelling].add(student)

    def select_class(self, class_id: str) -> Self:
        """Return a view in which a name means a student of `class_id`, or else one who has no class."""
        view = copy.copy(self)
        view.selected_class = class_id
        return view

    def is_member(self, student: str, class_id: str) -> bool:
        """Return whether `student` is in `class_id`, or was until their last move."""
        return class_id in (self.classes.get(student), self.former_classes.get(student))

    def list_active_students(self) -> set[str]:
        """Return the students on a roster, and the others of each class that has none."""
        classes_with_roster = (
            {self.classes.get(student, "") for student in self.enrolled} | {""} if self.enrolled else ()
        )
        others = {student for student in self.names if self.classes.get(student, "") not in classes_with_roster}
        return self.enrolled | (others and others - self.get_groups())

    def list_members(self, class_id: str) -> list[str]:
        return [student for student in self.list_active_students() if self.classes.get(student, "") == class_id]

    def sort_students(
        self, students: Iterable[str], language: str, get_class: Callable[[str], str] | None = None
    ) -> list[str]:
        """Return `students` by class, by default their present one, and by surname in the alphabet of `language`."""

        def get_key(student: str) -> tuple[object, ...]:
            name = self.names.get(student, student)
            class_id = get_class(student) if get_class else self.classes.get(student, "")
            texts = (class_id, self.surnames.get(student) or name, name, student)
            return tuple(compute_sort_key(text, language) for text in texts)

        return sorted(students, key=get_key)

    @staticmethod
    def sort_classes(class_ids: Iterable[str], language: str) -> list[str]:
        return sorted(class_ids, key=lambda class_id: compute_sort_key(class_id, language))

    def describe_student(self, student: str) -> str:
        """Return the id of `student` and their class, which tell namesakes apart."""
        return f"{student} ({self.class_names[self.classes[student]]})" if student in self.classes else student

    def create_id(self, name: str) -> str:
        """Return an unused student id for `name` that is a valid directory name on every system."""
        if not re.fullmatch(r"[a-z0-9][a-z0-9_.-]{,38}[a-z0-9]", name):
            name = "-".join(split_words(name))[:40].strip("-") or "student"
        student = stem = sanitize_filename(name, platform="windows")
        number = 1
        while student in self._casefolded_ids:
            number += 1
            student = f"{stem}-{number}"
        return student

    def reserve_id(self, student: str) -> str:
        """Return the id `student`, which is from another course, or else a free one like it."""
        student = self.create_id(student) if student.casefold() in self._casefolded_ids else student
        self._casefolded_ids.add(student.casefold())
        return student

    def get_owners(self, kind: str) -> dict[str, str]:
        """Return the student id for each key value of this `kind`."""
        return {value: student for (key_kind, value), student in self.owners.items() if key_kind == kind}

    def get_group_members(self, lesson: str) -> dict[str, str]:
        """Return, by student id, the id under which that student's group submission to `lesson` is stored."""
        return self.get_owners(MEMBER_KEY.format(lesson))

    def get_groups(self) -> set[str]:
        """Return the ids that represent a group in any lesson."""
        prefixes = ROW_KEY.format(""), SHARED_WORK_KEY.format("")
        return {student for (kind, _), student in self.owners.items() if kind.startswith(prefixes)}

    def find_students(self, text: str) -> list[str]:
        """Return every student to whom `text`, a name, id, email address or roster number, can refer."""
        owner = self.owners.get(("email", text.lower())) or self.owners.get(("roster", text.lower().lstrip("0")))
        if students := self._filter_by_class([owner or text] if owner or text in self.names else []):
            return students
        students = sorted({*self._students_by_spelling.get(spelling, ()) for spelling in compute_spellings(text)})
        students = self._filter_by_class(students)
        # The exact spelling decides only within a class, since each class's platform may spell a name its own way.
        exact_matches = [student for student in students if self.names[student] == text]
        return exact_matches if exact_matches and len({*map(self.classes.get, students)}) == 1 else students

    def _filter_by_class(self, students: list[str]) -> list[str]:
        if not self.selected_class:
            return students
        members = [student for student in students if self.is_member(student, self.selected_class)]
        return members or [student for student in students if student not in self.classes]

    def find_named_students(self, text: str) -> set[str]:
        """Return the students, other than groups, whom `text` names in full, in part, or as one of several."""
        words = {*split_words(text)}

        def is_named(name: str) -> bool:
            name_words = {*split_words(name)}
            if len(name_words) == 1:  # Canvas writes `ruizana`
                return all(word in "".join(name_words) for word in words) or name_words <= words
            return bool(name_words) and (words <= name_words or name_words <= words)

        partial_matches = (student for student, name in self.names.items() if words and is_named(name))
        return set(self.find_students(text) or partial_matches) - self.get_groups()

    def infer_class(self, persons: Sequence[Person]) -> str:
        """Return the class of which `persons` are the majority, if they include nobody from another. Else return ""."""
        matches = [students for students in self.match_persons(persons) if any(map(self.classes.get, students))]
        classes = [
            class_id
            for class_id in self.class_names
            if all(any(self.is_member(student, class_id) for student in students) for students in matches)
            and 2 * len(matches) > len(self.list_members(class_id))
        ]
        return classes[0] if len(classes) == 1 else ""

    def match_persons(self, persons: Sequence[Person], excluded: Set[str] = frozenset()) -> list[list[str]]:
        """Return the candidate students for each of the distinct `persons`. More than one means an ambiguity.

        If a person's only candidate is also another person's, an empty id is appended to it.
        """
        owners = [next(filter(None, map(self.owners.get, person.keys.items())), None) for person in persons]
        identified = set(filter(None, owners))
        unavailable = identified | excluded
        pairs = [
            (person, [owner] if owner else self._find_candidates(person, unavailable))
            for person, owner in zip(persons, owners, strict=True)
        ]
        if self.selected_class:
            # The students with no class are either this class, or another that has a namesake or two in it.
            classless = self.names.keys() - self.classes.keys() - self.get_groups()
            match_count = sum(not classless.isdisjoint(students) for _, students in pairs)
            if 2 * match_count <= min(len(persons), len(classless)):
                classless -= identified
                pairs = [(person, sorted({*students} - classless)) for person, students in pairs]
        # A student whose name equals one person's exactly is no candidate for a person with another spelling.
        reserved = {student for person, students in pairs for student in students if self.names[student] == person.name}
        reserved -= identified
        matches = [
            [student for student in students if student not in reserved or self.names[student] == person.name]
            for person, students in pairs
        ]
        counts = Counter(student for students in matches for student in students if student not in identified)
        return [[*students, ""] if len(students) == 1 and counts[students[0]] > 1 else students for students in matches]

    def _find_candidates(self, person: Person, excluded: Set[str]) -> list[str]:
        """Return the students, other than `excluded`, who have the name of `person` and no conflicting key."""
        return [
            student
            for student in self.find_students(person.name)
            if student not in excluded
            and all(self.keys[student].get(kind, value) == value for kind, value in person.keys.items())
        ]
