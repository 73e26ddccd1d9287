"""Removing a student from the work of others, whose scores must stay as they are."""

import re
from pathlib import Path

import msgspec

from beadbox.core.files import list_files, read_files, write_files
from beadbox.core.results import Result
from beadbox.erasure.files import decode_losslessly, redact_bytes
from beadbox.erasure.traces import Traces
from beadbox.gradebook.adjustments import compute_answer_digest
from beadbox.gradebook.attempt_scoring import LessonRecords
from beadbox.gradebook.attempt_selection import State
from beadbox.gradebook.attempts import Attempt, read_attempt_files, summarize_submission
from beadbox.gradebook.claims import Claim, find_claims
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.final_results import compute_final_result
from beadbox.gradebook.merging import copy_work
from beadbox.gradebook.participation import Participation
from beadbox.gradebook.students import SHARED_WORK_KEY, Person
from beadbox.gradebook.versions import list_versions, remove_timestamp
from beadbox.notebook.identity import compute_work_digest, find_author, read_cells_or_nothing

SHARED_WORK_NAME = "Group work"
DIGEST = re.compile(r"\b[0-9a-f]{32}\b")


def keep_group_work(gradebook: Gradebook, lesson: str, student: str) -> str | None:
    """Copy the attempts of `student` to a new id in their group, if they can count for a partner. Return that id."""
    records = LessonRecords(gradebook, lesson)
    participation, index = records.participation, gradebook.students
    partners = [key for key in participation.get_partners(student) if student in participation.get_sources(key)]
    finals = [compute_final_result(records, partner) for partner in partners]
    if all(final.state is State.MARKED and final.attempt and final.attempt.submitter != student for final in finals):
        return None
    digests = {key: attempts[-1].submission.digest for key, attempts in records.stored_attempts.items()}
    for placeholder in participation.placeholders.intersection(participation.get_sources(student)):
        if digests[placeholder] == digests[student]:  # an interrupted erasure has copied them
            return placeholder
    placeholder = index.add_student(Person(SHARED_WORK_NAME))
    index.record_key(placeholder, SHARED_WORK_KEY.format(lesson), placeholder)
    copy_work(gradebook, lesson, student, placeholder)
    gradebook.decisions.set_group(lesson, {*partners, *participation.get_sources(student), placeholder})
    return placeholder


def list_open_claims(gradebook: Gradebook, lesson: str, student: str) -> list[Claim]:
    """Return the unreviewed claims on known students in the files of `student`, which need not be graded."""
    course = gradebook.course
    directories = [course.get_submitted_directory(student, lesson), *list_versions(course, student, lesson)]
    contents = {*read_files(directory).values() for directory in directories}
    authors = [(student, find_author(read_cells_or_nothing(content))) for content in contents]
    return [claim for claim in find_claims(Participation(gradebook, lesson), authors) if claim.candidates]


class Redaction:
    """The changes to other students' files and rows. A file's digests change with it, and the rows follow."""

    def __init__(self, gradebook: Gradebook, traces: Traces, erased_ids: set[str]) -> None:
        self.course, self.traces = gradebook.course, traces
        self.digests: dict[tuple[str | None, str], str] = {}  # by student and old digest
        self.files: dict[Path, dict[str, bytes]] = {}  # the new content, by directory
        self.obsolete_paths: list[Path] = []
        self.original_work: list[
            tuple[str, str, str]
        ] = []  # the lesson, student and work digest of each changed attempt
        for owner in gradebook.students.names.keys() - erased_ids:
            self._plan_files(owner)
        for lesson in self.course.list_lessons():
            for owner, results in gradebook.results.read_results(lesson).items():
                for stored in results.values():
                    self._plan_answers(owner, stored.encoded)

    def _plan_files(self, owner: str) -> None:
        course, pattern = self.course, self.traces.get_pattern(owner)
        lessons = {path.name for directory in course.list_student_directories(owner) for path in directory.glob("*/")}
        for lesson in lessons:
            self._plan_directory(owner, course.get_autograded_directory(owner, lesson))
            for directory in (course.get_submitted_directory(owner, lesson), *list_versions(course, owner, lesson)):
                if old_work := self._plan_directory(owner, directory):
                    self.original_work.append((lesson, owner, old_work))
            snapshots = list_files(course.get_snapshot_directory(owner, lesson)).values()
            self.obsolete_paths += [
                path for path in snapshots if pattern.occurs_in(decode_losslessly(path.read_bytes()))
            ]

    def _plan_directory(self, owner: str, directory: Path) -> str | None:
        """Return the old work digest of `directory` if it changes."""
        files = read_files(directory)
        names = {name: self.traces.redact_text(owner, name) for name in files}
        new_files = {names[name]: redact_bytes(self.traces, owner, content) for name, content in files.items()}
        if new_files == files or len(new_files) < len(files):
            return None
        self.files[directory] = {name: data for name, data in new_files.items() if files.get(name) != data}
        self.obsolete_paths += [directory / name for name in files.keys() - new_files.keys()]
        old_digest = summarize_submission(read_attempt_files(self.course, directory)).digest
        old_work, new_work = (compute_work_digest(remove_timestamp(item).values()) for item in (files, new_files))
        for student in (None, owner):  # a partner's rows refer to the attempt too
            self.digests |= {
                (student, old_digest): summarize_submission(new_files).digest,
                (student, old_work): new_work,
            }
        return old_work

    def _plan_answers(self, owner: str, encoded: bytes) -> None:
        if (redacted := redact_bytes(self.traces, owner, encoded)) != encoded:
            old_tasks, new_tasks = (msgspec.json.decode(text, type=Result).tasks for text in (encoded, redacted))
            for old_task, new_task in zip(old_tasks, new_tasks, strict=True):
                self.digests[owner, compute_answer_digest(old_task)] = compute_answer_digest(new_task)

    def rewrite_text(self, owner: str | None, text: str) -> str:
        """Return a value of the gradebook without the name, and with the new digests."""

        def replace_digest(match: re.Match[str]) -> str:
            return self.digests.get((owner, match[0])) or self.digests.get((None, match[0]), match[0])

        text = self.traces.redact_text(owner, text)
        return DIGEST.sub(replace_digest, text) if self.digests else text

    def apply_changes(self, gradebook: Gradebook) -> None:
        gradebook.records.replace_texts(self.rewrite_text)
        for lesson, student, work in self.original_work:  # an old download must not bring it back as new work
            gradebook.attempts.record_attempt(lesson, student, Attempt("", work=work, accepted=False))
        for directory, files in self.files.items():
            for path in filter(Path.is_file, (directory / name for name in files)):
                path.chmod(0o644)  # nbgrader's are read-only, which Windows will not replace
            write_files(directory, files)
        for path in self.obsolete_paths:
            path.unlink()
