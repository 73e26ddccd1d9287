"""Going through every file of a course: editing or deleting each, and then searching for what is left."""

import contextlib
import functools
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from beadbox.core.course import Course
from beadbox.core.errors import InputFileError
from beadbox.core.files import IGNORED_NAMES, PARTIAL_SUFFIX, write_file
from beadbox.core.settings import compute_class_id
from beadbox.erasure.files import SQLITE_SIGNATURE, ZIP_SIGNATURE, FileEraser, UnsearchableFileError, edit_table
from beadbox.erasure.traces import Traces
from beadbox.gradebook.database import Gradebook
from beadbox.submissions.roster import get_roster_class, list_roster_files, read_roster

# In `.beadbox/`: caches, leftovers of an interrupted `collect`, and logs, whose spelling of a name can be any.
DISPOSABLE_PATTERNS = ("pages", "staging", "replaced", "beadbox.log*")
# They are searched and never edited, since an edit would change the lessons.
LESSON_DIRECTORIES = ("notebooks", "datasets", "handouts", "newer", "my-work")


def erase_from_rosters(gradebook: Gradebook, traces: Traces) -> Iterator[str]:
    """Remove the student's rows, and yield each changed path. Of equal rows of namesakes, one is theirs."""
    course, listings = gradebook.course, gradebook.students.read_listings()
    rows = [listing[1:] for listing in listings if listing.student == traces.student]
    shared_classes = {
        listing.class_id for listing in listings if listing.student != traces.student and listing[1:] in rows
    }
    redact_text = functools.partial(traces.redact_text, None)
    for path in list_roster_files(course):
        class_id, content = compute_class_id(get_roster_class(path)), path.read_bytes()
        new_content = edit_table(content, functools.partial(traces.is_own_row, class_id=class_id), redact_text)
        if new_content == content and shared_classes:
            new_content = edit_table(
                content, functools.partial(_is_first_shared_row, traces, class_id, shared_classes), str
            )
        if new_content != content:
            write_file(path, new_content)
            yield course.format_path(path)
            try:
                read_roster(path)
            except InputFileError:  # it lists nobody else
                path.unlink()


def _is_first_shared_row(traces: Traces, class_id: str, shared_classes: set[str], cells: Sequence[str]) -> bool:
    classes = shared_classes & {"", class_id, *map(compute_class_id, cells)} if traces.has_own_name(cells) else set()
    shared_classes -= classes
    return bool(classes)


def _list_all_files(course: Course) -> Iterator[Path]:
    """Yield every file of the course, hidden ones too, except those of a git repository."""
    roots = [
        path for path in course.list_protected_paths() if path == course.root or not path.is_relative_to(course.root)
    ]
    for root in roots:
        for directory, subdirectories, names in root.walk():
            subdirectories[:] = [name for name in subdirectories if name not in (".git", ".venv")]
            yield from (directory / name for name in names if not (directory / name).is_symlink())


def _is_inside(path: Path, directories: Sequence[Path]) -> bool:
    return str(path).startswith(tuple(f"{directory}{path.parser.sep}" for directory in directories))


def _list_lesson_directories(course: Course) -> list[Path]:
    directories = [
        *(course.root / name for name in LESSON_DIRECTORIES),
        *map(course.get_step_directory, ("source", "release")),
    ]
    return directories + [course.private_directory / name for name in ("editions", "masters", "edited", "generated")]


def _list_derived_directories(course: Course) -> list[Path]:
    return [course.root / "reports", course.root / "exports", course.get_step_directory("feedback")]


def erase_from_files(course: Course, eraser: FileEraser) -> Iterator[str]:
    """Delete the pages and exports that name the student, and edit the backups and the teacher's own files.

    Yield the path of each of the teacher's that has changed.
    """
    for path in (path for pattern in DISPOSABLE_PATTERNS for path in course.private_directory.glob(pattern)):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    work_directories, lesson_directories = course.list_student_directories(""), _list_lesson_directories(course)
    derived_directories = _list_derived_directories(course)
    skipped_paths = {course.gradebook_path, course.private_directory / "lock", *list_roster_files(course)}
    for path in list(_list_all_files(course)):
        name, is_leftover = course.format_path(path), path.name.endswith(PARTIAL_SUFFIX)
        is_work = _is_inside(path, work_directories) and IGNORED_NAMES.isdisjoint(path.parts) and not is_leftover
        if is_work or path in skipped_paths or _is_inside(path, lesson_directories):
            continue
        content, is_private = path.read_bytes(), path.is_relative_to(course.private_directory)
        try:
            if is_leftover or _is_inside(path, [*derived_directories, *work_directories]):
                is_named = is_leftover or eraser.search_file(eraser.traces.broad_pattern, name, content)
                new_content = None if is_named and not name.endswith("-autograder.zip") else content
            elif is_private and path.suffix == ".db" and not content.startswith(SQLITE_SIGNATURE):
                new_content = None
            else:
                new_content, new_name = eraser.erase_file(name, content), eraser.traces.redact_text(None, name)
                if (new_content, new_name) != (content, name) and not is_private:
                    yield name
                if new_content is not None and new_name != name and not (course.root / new_name).exists():
                    write_file(course.root / new_name, new_content)
                    new_content = None
        except UnsearchableFileError:
            new_content = None if is_private else content  # a damaged backup
        if new_content is None:
            path.unlink()
            _delete_empty_parents(path, course.root)
        elif new_content != content:
            write_file(path, new_content)


def _delete_empty_parents(path: Path, root: Path) -> None:
    with contextlib.suppress(OSError):  # at the first that is not empty
        for directory in (parent for parent in path.parents if root in parent.parents):
            directory.rmdir()


def find_remaining_files(course: Course, eraser: FileEraser) -> list[str]:
    """Return the files that still hold the name, and those of the teacher's that have no searchable text."""
    work_directories = course.list_student_directories("")
    known_directories = [*_list_lesson_directories(course), *work_directories, course.private_directory]
    remaining, traces = [".git"] if (course.root / ".git").exists() else [], eraser.traces
    # These rightly hold a namesake's name.
    namesake_paths = [
        *known_directories,
        *_list_derived_directories(course),
        course.gradebook_path,
        *list_roster_files(course),
    ]
    for path in _list_all_files(course):
        name, content = course.format_path(path), path.read_bytes()
        if _is_inside(path, work_directories) and (
            b"\0" not in content or path.is_relative_to(course.private_directory)
        ):
            content = b""  # it was searched for the redaction
        may_be_namesake = traces.namesakes and (path in namesake_paths or _is_inside(path, namesake_paths))
        is_opaque = (
            b"\0" in content and not content.startswith((ZIP_SIGNATURE, SQLITE_SIGNATURE)) and path.suffix != ".csv"
        )
        try:
            is_named = eraser.search_file(
                traces.email_pattern if may_be_namesake else traces.text_pattern, name, content
            )
        except UnsearchableFileError:
            is_named = is_opaque = True
        if is_named or (is_opaque and not _is_inside(path, known_directories) and IGNORED_NAMES.isdisjoint(path.parts)):
            remaining.append(name)
    return remaining
