"""Files that no platform has named: Google Classroom, Drive or a plain directory.

The files are split into entries, each a file, directory or zip that can be one student's. The evidence for an entry's
owner is a known student's name in its label, which is its file name; the authors, who are the values of `my_name` in
its notebooks; and a guess, which is the label without its common words.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from zipfile import is_zipfile

from beadbox.core.course import TIMESTAMP_FILE
from beadbox.core.tables import normalize_text
from beadbox.gradebook.claims import split_author
from beadbox.gradebook.students import Person, StudentIndex, compute_spellings, is_same_name, split_words
from beadbox.submissions.archive import EntryPath, Files
from beadbox.submissions.importers.base import Download, Importer, IncomingSubmission, SplitResult

COMMON_WORDS = """copy of the my new old final version untitled notebook lesson homework hw assignment task work
    solution submitted submissions files drive download downloads handins in class data test kopie kopija copia
    kopiya problem exercise part question draft zadatak vjezba vezba naloga aufgabe"""
MAX_DRAFT_COUNT = 3  # a directory with more copies of one notebook is a class's, unless it has a known student's name
FILE_SUFFIXES = re.compile(r"(?i)(\s*\(\d+\)|\.(ipynb|zip|txt|json|py|pdf|html|docx))+$")


class DirectoryImporter(Importer):
    platform = "folder"

    def __init__(self, download: Download, students: StudentIndex) -> None:
        super().__init__(download)
        self.find_students, self.has_roster = students.find_students, bool(students.enrolled)
        self.students = students
        self.guessed_names: list[str] = []  # of owners for whom a guess is the only evidence
        self.common_words = {*COMMON_WORDS.split(), *split_words(" ".join([self.lesson, *self.inspector.master_names]))}

    def split_files(self, files: Files) -> SplitResult:
        """Return a submission for each entry. One with no certain owner has an `unplaced_reason`."""
        root = self._get_root_name() if len(files) == len(self.download.files) else ""
        is_single = bool(root) and self._is_student_directory(root, files)
        entries = [((root,), files)] if is_single else self._split_entries(files, ())
        guesses = self._guess_names(path[-1] for path, _ in entries)
        are_labels_names = is_single or 2 * len(guesses) > len(entries) > 1
        submissions: dict[str, IncomingSubmission] = {}
        unplaced = []
        for path, entry_files in entries:
            is_directory = path not in files and not path[-1].lower().endswith(".zip")
            # The collected directory can have any name, so that name is no better evidence than a file's.
            is_trusted = is_directory and (not is_single or bool(self.find_students(root)))
            if is_trusted and self._is_student_label(path[-1], entry_files):
                name, reason = normalize_text(path[-1]), ""
            else:
                name, reason = self._infer_owner(path[-1], entry_files, guesses, is_trusted or are_labels_names)
            submission = IncomingSubmission(self, Person(name), "/".join(path), files=entry_files)
            if is_directory:
                self._read_nbgrader_layout(submission)
            if reason:
                unplaced.append(replace(submission, unplaced_reason=reason))
                continue
            # Two directories are two students, but files that name one student are merged.
            candidates = self.find_students(name) or [_normalize_name(name)]
            owner = submission.origin if is_directory or len(candidates) > 1 else candidates[0]
            if (first := submissions.setdefault(owner, submission)) is not submission:
                first.origin += f", {submission.origin}"
                first.files |= {path + key if key in first.files else key: data for key, data in entry_files.items()}
        return [*submissions.values(), *unplaced], {}

    def _get_root_name(self) -> str:
        """Return the name of the collected directory or zip; in nbgrader's `<student>/<lesson>`, that of its parent."""
        path = self.download.path.resolve()
        return (path.parent if path.name == self.lesson else path).name if path.is_dir() or is_zipfile(path) else ""

    def _read_nbgrader_layout(self, submission: IncomingSubmission) -> None:
        """Read `timestamp.txt` and drop other lessons' directories, which nbgrader keeps in a student's directory."""
        files, other_lessons = submission.files, {lesson for lesson, _ in self.inspector.masters} - {self.lesson}
        timestamp = files.get((TIMESTAMP_FILE,), b"") + files.get((self.lesson, TIMESTAMP_FILE), b"")
        submission.timestamp = timestamp.decode("utf-8-sig", "replace").strip()
        submission.files = {path: content for path, content in files.items() if path[0] not in other_lessons} or files

    def _split_entries(self, files: Files, parent: EntryPath) -> list[tuple[EntryPath, Files]]:
        """Return the path and the files of each entry in the directory `parent`, recursing into class directories."""
        children: dict[tuple[str, bool], Files] = defaultdict(dict)
        for path, content in files.items():
            children[path[0], len(path) > 1][path[1:] or path] = content
        notebook_children = {child for child, child_files in children.items() if self._select_notebooks(child_files)}
        entries = []
        for (label, is_directory), child_files in children.items():
            if is_directory and self._is_class_directory(label, child_files, bool(notebook_children - {(label, True)})):
                entries += self._split_entries(child_files, (*parent, label))
            else:
                entries.append(((*parent, label), child_files))
        return entries

    def _select_notebooks(self, files: Files) -> Files:
        return {path: content for path, content in files.items() if self.inspector.is_notebook(path[-1], content)}

    def _is_class_directory(self, label: str, files: Files, has_sibling_notebooks: bool) -> bool:
        """Return whether the directory `label` has several students' `files`, or only wraps such a directory."""
        if self._find_known_name(label) or self._is_student_directory(label, files):
            return False
        authors, children = self.inspector.list_authors(files), {path[0] for path in self._select_notebooks(files)}
        if any(len(word) > 2 for word in _get_shared_words(label, authors)):
            return False
        if len({*map(_normalize_name, authors)}) > 1 or any(map(self._find_known_name, children)):
            return True
        subdirectories = {child for child in children if (child,) not in files}
        if has_sibling_notebooks:  # the siblings suggest that this is the students' level
            return not authors and len(self._guess_names(subdirectories)) > 2
        is_wrapper = not self._guess_name(label) and (children == subdirectories or len(children) > 1)
        return is_wrapper or len(self._guess_names(children)) >= (1 if subdirectories else 2)

    def _is_student_directory(self, label: str, files: Files) -> bool:
        """Return whether `files`, in the directory or zip `label`, are one student's, whatever their file names."""
        stem, notebooks = FILE_SUFFIXES.sub("", label), self._select_notebooks(files)
        owners = {tuple(self.find_students(self._find_known_name(part))) for path in notebooks for part in path} - {()}
        authors = {*map(_normalize_name, self.inspector.list_authors(notebooks))}
        if (candidates := tuple(self.find_students(stem))) and not stem.isdecimal():
            return owners <= {candidates} and len(authors) <= 2
        parents = {path[:-1] for path in notebooks}
        if owners or len(authors) > 1 or len(parents) != 1 or self._guess_names(min(parents)) - {stem.casefold()}:
            return False
        is_full_name = self._guess_name(stem) == stem and _is_full_name(stem)
        is_person = _normalize_name(stem) in authors if authors else is_full_name
        guesses = {self._guess_name(path[-1]) for path in notebooks} - {"", stem}
        has_other_names = any(guess[0].isupper() or " " in guess for guess in guesses)
        masters = [*map(self.inspector.find_master, filter(self.inspector.is_lesson_notebook, notebooks.values()))]
        if len({*masters}) == len(masters) > 1:  # each is another notebook of the assignment
            return is_person or not has_other_names
        return is_person and not has_other_names and len(notebooks) <= MAX_DRAFT_COUNT

    def _is_student_label(self, label: str, files: Files) -> bool:
        """Return whether a directory's `label` is a known student, or else is neither the lesson nor common words."""
        words, lesson_words = {*split_words(label)}, {word for word in split_words(self.lesson) if not word.isdigit()}
        is_generic = lesson_words <= words or words <= self.common_words
        return bool(self.find_students(label) or (self._select_notebooks(files) and not is_generic))

    def _infer_owner(self, label: str, files: Files, all_guesses: set[str], may_guess: bool) -> tuple[str, str]:
        """Return an entry's owner and "", or "" and the reason. `all_guesses` are those of every entry's label."""
        known_name, guess = self._find_known_name(label), self._guess_name(label)
        authors = [self._select_author(author, known_name or guess) for author in self.inspector.list_authors(files)]
        known_authors = [author for author in authors if self.find_students(author)]
        if known_name:
            candidates = {*self.find_students(known_name)}
            if any(candidates.isdisjoint(self.find_students(author)) for author in known_authors):
                return "", f"its name says {known_name}, but my_name says {known_authors[0]}"
            return known_authors[0] if known_authors else known_name, ""
        if len({*map(_normalize_name, authors)}) > 1:
            return "", f"it holds the work of {' and '.join(authors)}"
        author = authors[0] if authors else ""
        is_classmate = author and any(is_same_name(author, other_guess) for other_guess in all_guesses)
        if is_classmate and _is_full_name(guess) and not _get_shared_words(guess, authors):
            return "", f"its name says {guess}, but my_name says {author}"
        if known_authors:
            return known_authors[0], ""
        # Google Classroom names a student's copy `Ana Ruiz - <title>`.
        has_title = " - " in label and self.common_words & {*split_words(label)} and len(guess.split()) > 1
        if has_title and author and not _get_shared_words(guess, [author]):
            return "", f"its name says {guess}, but my_name says {author}"
        uses_guess = has_title or (not author and may_guess and self._select_notebooks(files))
        if not (name := guess if uses_guess else author):
            return "", "neither its name nor a my_name in it says whose it is"
        if self.has_roster:
            return "", f"{name} is not on the roster"
        if not author:
            self.guessed_names.append(name)
        return name, ""

    def _select_author(self, author: str, label_name: str) -> str:
        """Return the one of the names in `author` under which the work is stored. The others become claims."""
        names = split_author(author, self.students)
        if len(names) < 2:
            return author
        if any({*split_words(name)} <= {*split_words(label_name)} for name in names):
            return label_name
        return next(filter(self.find_students, names), names[0])

    def _find_known_name(self, label: str) -> str:
        """Return the longest part of `label` that is a known student's name or id, or "" if that is ambiguous."""
        if self.find_students(stem := FILE_SUFFIXES.sub("", label)):
            return stem
        words = split_words(stem)[:20]
        for length in range(min(5, len(words)), 0, -1):
            phrases = [" ".join(words[start : start + length]) for start in range(len(words) - length + 1)]
            if names := [phrase for phrase in phrases if not self._is_common(phrase) and self.find_students(phrase)]:
                return names[0] if len({tuple(self.find_students(name)) for name in names}) == 1 else ""
        return ""

    def _guess_name(self, label: str) -> str:
        """Return the part of `label`, split at " - ", that has the fewest common words, without those words."""
        parts = FILE_SUFFIXES.sub("", label).split(" - ")
        name_part = min(parts, key=lambda part: len(self.common_words & {*split_words(part)}))
        name = " ".join(word for word in re.split(r"[\s_]+", name_part) if not self._is_common(word))
        return normalize_text(name) if any(map(str.isalpha, name)) else ""

    def _guess_names(self, labels: Iterable[str]) -> set[str]:
        return {self._guess_name(label).casefold() for label in labels} - {""}

    def _is_common(self, text: str) -> bool:
        """Return whether each word of `text` starts with a digit or is a common word, which digits may follow."""
        words = [word for word in split_words(text) if not word[0].isdigit()]
        return all(self.common_words & {word, word.rstrip("0123456789")} for word in words)


def _normalize_name(name: str) -> str:
    return min(compute_spellings(name))


def _is_full_name(text: str) -> bool:
    return " " in text and all(word[0].isupper() for word in text.split())


def _get_shared_words(text: str, names: list[str]) -> set[str]:
    return {*split_words(text)} & {*split_words(" ".join(names))}
