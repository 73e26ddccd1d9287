"""Telling what refers to the erased student from what refers to a namesake or a classmate."""

from collections.abc import Sequence
from itertools import combinations, pairwise

from beadbox.core.settings import compute_class_id
from beadbox.core.tables import normalize_text
from beadbox.erasure.patterns import WORD, NamePattern
from beadbox.gradebook.students import StudentIndex, compute_spellings, split_words

MAX_NAME_COLUMN = 12


class Traces:
    def __init__(self, index: StudentIndex, student: str, partners: set[str]) -> None:
        self.index, self.student, self.partners = index, student, partners
        self.names = {index.names[student], student, *index.aliases[student]}
        self.spellings = {*compute_spellings(name) for name in self.names}
        others = {
            key: {index.names[key], *index.aliases[key]} for key in index.names.keys() - index.get_groups() - {student}
        }
        self.namesakes = {key for key, names in others.items() if any(self.has_own_name([name]) for name in names)}
        other_names = {*others[key] for key in others.keys() - self.namesakes}
        self._other_words = [words for name in other_names if len(words := {*split_words(name)}) > 1]
        emails = {email for email, owner in index.get_owners("email").items() if owner == student}
        # A single word, such as `sum`, can be anything in another student's notebook.
        full_names = {name for name in self.names if len(WORD.findall(name)) > 1}
        self.exact_pattern = NamePattern(full_names, emails, other_names)
        self.text_pattern = NamePattern(full_names, emails, other_names, is_inflected=True)
        self.email_pattern = NamePattern([], emails)
        # For pages and exports, which can be written again.
        self.broad_pattern = NamePattern({*self.names, *self.spellings}, emails, is_inflected=True)

    def get_pattern(self, owner: str | None) -> NamePattern:
        """Return the pattern for the data of the student `owner`, in which the name may mean a namesake instead."""
        if self.namesakes and owner not in self.partners:
            class_id = self.index.classes.get(owner or "", "")
            is_classmate = self.index.is_member(self.student, class_id)
            if not is_classmate or any(self.index.is_member(other, class_id) for other in self.namesakes):
                return self.email_pattern
        return self.text_pattern

    def redact_text(self, owner: str | None, text: str) -> str:
        return self.get_pattern(owner).redact_text(text)

    def names_another_student(self, text: str) -> bool:
        words = {*split_words(self.exact_pattern.redact_text(text))}
        return any(other_words <= words for other_words in self._other_words)

    def has_own_name(self, cells: Sequence[str]) -> bool:
        """Return whether one of the first `cells`, or two of them, spell a name of the student."""
        texts = [cell for cell in cells[:MAX_NAME_COLUMN] if 0 < len(cell) < 100]
        names = [*texts, *map(" ".join, combinations(texts, 2))]
        return not self.spellings.isdisjoint({*compute_spellings(name) for name in names})

    def is_own_row(self, cells: Sequence[str], class_id: str = "") -> bool:
        """Return whether `cells`, in a table that may be of `class_id`, are of the student and of nobody else."""
        texts = [text for cell in cells if (text := normalize_text(cell))]
        has_email = any(map(self.email_pattern.occurs_in, texts))
        if not (has_email or self.has_own_name(texts)) or any(map(self.names_another_student, texts)):
            return False
        if has_email or not self.namesakes:
            return True
        students = {self.student, *self.namesakes}
        keys = [(kind, text.lower().lstrip("0")) for kind in ("email", "roster", "canvas") for text in texts]
        classes = {class_id, *map(compute_class_id, [*texts, *map(".".join, pairwise(texts))])} - {""}
        owners = students.intersection([*map(self.index.owners.get, keys), *texts])
        return (owners or {key for key in students if any(self.index.is_member(key, item) for item in classes)}) == {
            self.student
        }
