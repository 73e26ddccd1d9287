"""Partners that a notebook's `my_name` names. A claim credits nobody until the teacher confirms it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from beadbox.gradebook.participation import Participation
from beadbox.gradebook.students import StudentIndex, split_words

CONJUNCTION = re.compile(r"\s(?:and|AND|with|i|I|te|sa?|и|И|са|und)\s|[&+;/]")


class Claim(NamedTuple):
    submitter: str
    name: str  # as it was typed
    candidates: list[str]  # the students whom `name` can mean


def split_author(author: str, index: StudentIndex) -> list[str]:
    """Return the names in `author`, or else `author` alone. A comma also occurs within a name, as in `Ruiz, Ana`."""
    names: list[str] = []
    for text in [] if index.find_students(author) else CONJUNCTION.split(author):
        parts = [name for part in text.split(",") if (name := _clean_name(part, index))]
        students = [index.find_named_students(part) for part in parts] if len(parts) > 1 else []
        are_different_students = bool(students) and all(students) and not set.intersection(*students)
        is_list = all(" " in part for part in parts) or are_different_students
        names += parts if is_list and not index.find_students(text) else filter(None, [", ".join(parts)])
    return names if len(names) > 1 else [author]


def _clean_name(text: str, index: StudentIndex) -> str:
    """Return `text` without a class such as `(3.b)`, or "" if the rest is no name."""
    if split_words(text) and index.find_students(text.strip()):
        return text.strip()
    name = " ".join(word.strip("():") for word in text.split() if not re.search(r"\d", word)).strip(" -")
    return name if re.fullmatch(r"[^\W\d_][\w .'’-]*", name) else ""


def find_claims(participation: Participation, authors: Iterable[tuple[str, str]]) -> list[Claim]:
    """Return the claims that the teacher has yet to review. `authors` are pairs of a submitter and a `my_name`."""
    index, claims = participation.index, {}
    reviewed = participation.gradebook.decisions.read_reviewed_claims(participation.lesson)
    for submitter, author in authors:
        if not author or set(split_words(author)) <= set(split_words(index.names.get(submitter, submitter))):
            continue
        group, class_id = {submitter, *participation.get_partners(submitter)}, participation.get_class(submitter)
        names = _list_named_students(author, index)
        own_names = [name for name, students in names if submitter in students]
        for name, students in names:
            if len(own_names) > 1 and name != max(own_names, key=len) and students - {submitter}:
                students = students - {submitter}  # a partner who shares a part of the submitter's name
            classmates = {student for student in students if participation.get_class(student) == class_id}
            if group.isdisjoint(students) and (submitter, name) not in reviewed:
                claims[submitter, name] = Claim(submitter, name, sorted(classmates or students))
    return sorted(claims.values())


def _list_named_students(author: str, index: StudentIndex) -> list[tuple[str, set[str]]]:
    """Return each name in `author` with the students whom it can mean, or nothing if it holds only one."""
    names = []
    for name in split_author(author, index):
        students, words = index.find_named_students(name), set(split_words(name))
        full_names = {index.names[student] for student in students if {*split_words(index.names[student])} < words}
        if len(full_names) > 1:  # with nothing between them
            names += [(full_name, {*index.find_students(full_name)}) for full_name in sorted(full_names)]
        else:
            names.append((name, students))
    return names if len(names) > 1 else []
