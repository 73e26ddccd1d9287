"""Making next year's course: the teacher's lessons and settings, and nothing of any student."""

import shutil
from pathlib import Path

from beadbox.authoring.upgrade import RECORD_FILE_NAME
from beadbox.core import nbgrader_config
from beadbox.core.course import Course
from beadbox.core.errors import ConfigurationError, UsageError
from beadbox.core.files import list_files, write_file
from beadbox.core.settings import SETTINGS_FILE_NAME
from beadbox.core.settings_editor import edit_settings, set_table
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.students import split_words
from beadbox.services.synchronization import open_gradebook
from beadkit.resources import SOURCE_POINTER

COPIED_DIRECTORIES = ("notebooks", "datasets", "mistakes", "newer", "my-work", ".beadbox/masters")
COPIED_FILES = (
    SETTINGS_FILE_NAME,
    RECORD_FILE_NAME,
    SOURCE_POINTER,
    ".gitignore",
    "autotests.yml",
    *nbgrader_config.FILE_NAMES,
)
YEAR_SETTINGS = ("deadlines", "extensions", "classes")
# beadbox's own, so that nobody misses them.
YEAR_PATHS = {".beadbox", "handouts", "versions", "unplaced", "reports", "exports", "rosters", "roster", "__pycache__"}


def start_new_year(course: Course, directory: Path) -> tuple[Course, list[str]]:
    """Create the course in `directory`. Return it, and the names of the teacher's files that were not copied."""
    root = directory.resolve()
    if root.is_relative_to(course.root) or (root.exists() and (root.is_file() or any(root.iterdir()))):
        raise UsageError(f"{directory} must be a new or empty folder outside this course.")
    staging = Course(root.with_name(f".{root.name}.incomplete"))
    shutil.rmtree(staging.root, ignore_errors=True)
    try:
        with open_gradebook(course) as gradebook:
            paths = _list_copied_paths(course)
            for path in paths:
                write_file(staging.root / path.relative_to(course.root), path.read_bytes())
            _clear_settings(staging, gradebook)
            _require_own_paths(staging)
            staging.get_seed()
            with Gradebook.open(staging) as new_gradebook:
                new_gradebook.records.copy_assignments(gradebook.records)
        if root.exists():
            root.rmdir()
        staging.root.rename(root)
    finally:
        shutil.rmtree(staging.root, ignore_errors=True)
    known_names = {path.relative_to(course.root).parts[0] for path in (*paths, *course.list_protected_paths()[1:])}
    names = [path.name for path in course.root.iterdir() if YEAR_PATHS.isdisjoint({path.name, path.name.split(".")[0]})]
    return Course(root), sorted(set(names) - known_names)


def _list_copied_paths(course: Course) -> list[Path]:
    """Return the lessons, and the files that nbgrader's configuration can need."""
    _require_own_paths(course)
    directories = [
        *(course.root / name for name in COPIED_DIRECTORIES),
        *map(course.get_step_directory, ("source", "release")),
    ]
    names = [
        *COPIED_FILES,
        *(course.nbgrader_config.get(f"IncludeHeaderFooter.{end}", "") for end in ("header", "footer")),
    ]
    files = [path for name in names if (path := course.root / name).is_file() and path.is_relative_to(course.root)]
    return [*(*list_files(directory).values() for directory in directories), *files, *course.root.glob("*.py")]


def _require_own_paths(course: Course) -> None:
    if not all(path.resolve().is_relative_to(course.root.resolve()) for path in course.list_protected_paths()):
        advice = "Two years would share it. Make that path relative, and inside the course."
        raise ConfigurationError(
            f"{nbgrader_config.DISPLAY_NAME} has a path of its own for the course's data. {advice}"
        )


def _clear_settings(course: Course, gradebook: Gradebook) -> None:
    """Remove the year's tables, and each comment that names a student."""
    with edit_settings(course) as document:
        for name in YEAR_SETTINGS:
            if document.get(name):
                set_table(document, name, {})
    index, path = gradebook.students, course.root / SETTINGS_FILE_NAME
    names = [
        words
        for name in (*index.names.values(), *(*aliases for aliases in index.aliases.values()))
        if len(words := {*split_words(name)}) > 1
    ]
    lines = path.read_text("utf-8-sig").splitlines() if path.is_file() else []
    for number, line in enumerate(lines):
        setting, _, comment = line.partition("#")
        if any(words <= {*split_words(comment)} for words in names):
            lines[number] = setting.rstrip()
    write_file(path, "\n".join([*lines, ""]))
