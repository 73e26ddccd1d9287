"""Collecting a download: identifying each submission's student, and storing it in `submitted/`."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from beadbox.core.course import Course
from beadbox.core.errors import BeadboxError, InputFileError, UsageError
from beadbox.gradebook.attempts import normalize_timestamp
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.lesson_results import describe_unplaced_files
from beadbox.gradebook.participation import Participation
from beadbox.gradebook.students import format_names
from beadbox.services.lookup import find_class
from beadbox.services.refresh import refresh_outputs
from beadbox.services.synchronization import open_gradebook
from beadbox.submissions.archive import ArchiveReader
from beadbox.submissions.identity import check_authors, identify_submissions
from beadbox.submissions.importers import split_download
from beadbox.submissions.importers.base import Download, IncomingSubmission
from beadbox.submissions.importers.directory import DirectoryImporter
from beadbox.submissions.importers.moodle import Worksheet
from beadbox.submissions.membership import assign_class, record_copied_groups, select_download_class
from beadbox.submissions.notebooks import NotebookInspector
from beadbox.submissions.store import StoreOutcome, SubmissionStore


@dataclass
class CollectionSummary:
    platform: str  # empty if no platform named the files
    class_name: str  # empty unless the download is one class's
    students: dict[str, StoreOutcome]  # by id
    notes: list[str]
    absent_students: list[str]  # names
    unplaced_files: list[str]
    refresh_error: Exception | None = None  # the files are stored and the notes valid, but the pages are outdated


def collect_submissions(
    course: Course,
    lesson: str,
    path: Path,
    worksheet: Path | None = None,
    owners: Mapping[str, str] | None = None,
    assignment: str = "",
    class_name: str = "",
) -> CollectionSummary:
    """Collect the zip or directory `path`. `owners` maps a part of an otherwise unidentified file name to a student."""
    if course.root.resolve().is_relative_to(path.resolve()):
        raise UsageError(f"{path} holds the whole course. Give the platform's zip, or a folder of hand-ins.")
    reader, inspector = ArchiveReader(course.settings.limits), NotebookInspector(course, lesson)
    if not (files := reader.read_files(path)):
        raise InputFileError(f"{path} holds no files.")
    download = Download(path, files, inspector, assignment)
    submissions, other_files = split_download(download)
    importer = submissions[0].importer if submissions else None
    moodle_worksheet = Worksheet(worksheet, lesson, course.settings.get_time_zone()) if worksheet else None
    with course.acquire_lock(), open_gradebook(course) as gradebook:
        notes, known_ids = reader.notes, set(gradebook.students.names)
        # Students are committed before their directories exist, so that Ctrl-C leaves no directory without a student.
        with gradebook.begin_transaction():
            students = gradebook.students.select_class(find_class(gradebook, class_name, may_add=True))
            if moodle_worksheet:
                notes += moodle_worksheet.complete_submissions(submissions, students)
            elif importer:
                importer.correct_names(submissions, students)
            fallback = DirectoryImporter(download, students)
            submissions += fallback.split_files(other_files)[0]
            if fallback.guessed_names:
                notes.append(f"Taken from file names, so check them: {', '.join(fallback.guessed_names)}.")
            _check_lesson(submissions, download)
            students = select_download_class(gradebook, students, submissions, moodle_worksheet, lesson)
            identified = identify_submissions(gradebook, students, submissions, owners or {})
            if moodle_worksheet:
                moodle_worksheet.record_groups(identified, students)
            record_copied_groups(gradebook, lesson, identified)
            if students.selected_class:
                assign_class(gradebook, lesson, identified, students.selected_class)
        notes += _describe_new_students(gradebook, identified, known_ids)
        notes += check_authors(identified, students, inspector)
        store, outcomes = SubmissionStore(gradebook, inspector), {}
        with gradebook.begin_transaction():
            for student, submission in identified.items():
                notes += _validate_submission(submission, students.names[student], inspector)
                outcomes[student] = store.add_submission(student, submission)
            for submission in submissions:
                if submission.unplaced_reason:
                    store.add_unplaced(submission)
        store.write_submissions()
        summary = CollectionSummary(
            platform=importer.platform if importer else "",
            students=outcomes,
            notes=notes,
            class_name=students.class_names.get(students.selected_class, ""),
            absent_students=_list_absent_names(gradebook, lesson, identified),
            unplaced_files=describe_unplaced_files(gradebook, lesson),
        )
        try:
            refresh_outputs(gradebook)
        except (BeadboxError, OSError) as error:
            summary.refresh_error = error
    return summary


def _list_absent_names(gradebook: Gradebook, lesson: str, submitters: Iterable[str]) -> list[str]:
    """Return the names of those who have no work and no excuse, in the classes of `submitters`."""
    participation, index = Participation(gradebook, lesson), gradebook.students
    classes = {*map(participation.get_class, submitters)} if index.class_names else {""}
    absent = [student for student in participation.absent_students if participation.get_class(student) in classes]
    absent = [student for student in absent if not participation.get_decisions(student).needs_no_submission]
    return format_names(index.names, index.sort_students(absent, gradebook.course.settings.language))


def _check_lesson(submissions: list[IncomingSubmission], download: Download) -> None:
    """Reject a download of another lesson, which would replace every student's work."""
    inspector, counts = download.inspector, Counter[str]()
    for submission in submissions:
        json_files = [content for content in submission.files.values() if content[:9].strip().startswith(b"{")]
        counts.update({inspector.find_master(content)[0] for content in json_files} - {""})
    lesson, actual = inspector.lesson, max(counts, key=counts.__getitem__, default="")
    if counts[actual] > max(2, 2 * counts[lesson]):
        raise InputFileError(f"{download.path} holds hand-ins for {actual}, not {lesson}. Nothing was collected.")


def _describe_new_students(gradebook: Gradebook, student_ids: Iterable[str], known_ids: set[str]) -> list[str]:
    students = gradebook.students
    expected_ids = known_ids | students.get_groups()
    new_ids = [student for student in student_ids if student not in expected_ids] if known_ids else []
    heading = "Not on the roster" if students.enrolled else "New in the course"
    notes = [f"{heading}: {', '.join(format_names(students.names, new_ids))}."] if new_ids else []
    for student in new_ids:
        namesakes = [other for other in students.find_students(students.names[student]) if other in known_ids]
        for other in (other for other in namesakes if students.classes.get(other) != students.classes.get(student)):
            pair = f"{students.describe_student(student)} has the name of {students.describe_student(other)}"
            notes.append(f"{pair}. If they are one student, run `beadbox student merge {student} {other}`.")
    return notes


def _validate_submission(submission: IncomingSubmission, name: str, inspector: NotebookInspector) -> list[str]:
    """Normalize the timestamp of `submission`, and return notes on an invalid one and on surplus notebooks."""
    notes, text = [], submission.timestamp
    submission.timestamp = normalize_timestamp(text)
    if text and not submission.timestamp:
        notes.append(f"{name}: timestamp.txt holds {text[:40]!r}, which is not a time.")
    notebooks = filter(inspector.is_lesson_notebook, submission.files.values())
    count = len({inspector.summarize_file(content).work_digest for content in notebooks})
    if count > len(inspector.master_names):
        notes.append(f"{name} has {count} different notebooks ({submission.origin}). The best will be marked.")
    return notes
