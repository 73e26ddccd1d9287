"""A course directory and the paths in it."""

__lazy_modules__ = ["filelock"]

import contextlib
import functools
import os
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import filelock
import msgspec

from beadbox.core import nbgrader_config
from beadbox.core.errors import BeadboxError, ConfigurationError, NotFoundError, StateError, UsageError
from beadbox.core.files import compute_digest, write_file
from beadbox.core.settings import SETTINGS_FILE_NAME, LatePolicy, Settings, read_settings

LESSON_FILE_NAME = "lesson.md"
# nbgrader writes these files beside a submission. They are not part of it.
METADATA_FILES = TIMESTAMP_FILE, SECRET_FILE = "timestamp.txt", "submission_secret.txt"


def get_shipped_directory() -> Path:
    """Return the directory with the shipped `notebooks/` and `datasets/`: in the installed package, or the checkout."""
    package = Path(__file__).resolve().parent.parent
    return package / "shipped" if (package / "shipped").is_dir() else package.parent.parent


@dataclass(frozen=True)
class Course:
    root: Path

    @classmethod
    def find_course(cls, start: Path | None = None) -> Self:
        """Return the course that contains `start`, which defaults to the working directory."""
        start = (start or Path.cwd()).resolve()
        if not start.is_dir():
            raise NotFoundError(f"There is no folder {start}.")
        for directory in (start, *start.parents):
            has_config = any((directory / name).is_file() for name in (SETTINGS_FILE_NAME, *nbgrader_config.FILE_NAMES))
            if has_config or cls(directory).list_authored_lessons():
                return cls(directory)
        if (start / "source").is_dir() and (start / "submitted").is_dir():  # nbgrader needs no configuration file
            return cls(start)
        advice = "Go to one, pass --course, or make one with `beadbox init DIR`."
        raise NotFoundError(f"{start} is not in a course. {advice}")

    @functools.cached_property
    def settings(self) -> Settings:
        settings = read_settings(self.root / SETTINGS_FILE_NAME)
        if self._layout.get("LateSubmissionPlugin.penalty_method") == "zero" and settings.late == LatePolicy():
            return msgspec.structs.replace(settings, late=LatePolicy(percent=100))
        return settings

    @functools.cached_property
    def nbgrader_config(self) -> dict[str, Any]:
        return nbgrader_config.read_config(self.root, include_shared=not self.list_authored_lessons())

    @functools.cached_property
    def _layout(self) -> dict[str, Any]:
        """`nbgrader_config` for the lookups of every command, which do not load it if it cannot affect them."""
        if self.list_authored_lessons() and nbgrader_config.has_default_layout(self.root):
            return {}
        nbgrader_config.validate_layout(self.nbgrader_config)
        return self.nbgrader_config

    @functools.cached_property
    def _nbgrader_root(self) -> Path:
        root = (self.root / self._layout.get("CourseDirectory.root", "")).resolve()
        if not root.is_dir():  # the course's path on another computer
            return self.root
        if not root.is_relative_to(self.root.resolve()):
            advice = "Grade it there, or remove CourseDirectory.root."
            raise ConfigurationError(f"{nbgrader_config.DISPLAY_NAME} puts the course in {root}. {advice}")
        return self.root / root.relative_to(self.root.resolve())

    @property
    def gradebook_path(self) -> Path:
        url = self._layout.get("CourseDirectory.db_url")
        return self.root / url.removeprefix(nbgrader_config.SQLITE_URL) if url else self._nbgrader_root / "gradebook.db"

    @property
    def private_directory(self) -> Path:
        return self.root / ".beadbox"

    def get_step_directory(self, step: str) -> Path:
        return self._step_directories[step]

    @functools.cached_property
    def _step_directories(self) -> dict[str, Path]:
        names = {step: self._layout.get(f"CourseDirectory.{step}_directory", step) for step in nbgrader_config.STEPS}
        return {step: self._nbgrader_root / name for step, name in names.items()}

    def get_authored_directory(self, lesson: str) -> Path:
        return self.root / "notebooks" / lesson

    def get_source_directory(self, lesson: str) -> Path:
        return self.get_step_directory("source") / lesson

    def get_release_directory(self, lesson: str) -> Path:
        return self.get_step_directory("release") / lesson

    def get_handout_path(self, lesson: str, suffix: str = ".zip") -> Path:
        return self.root / "handouts" / f"{lesson}{suffix}"

    def get_submitted_directory(self, student: str, lesson: str) -> Path:
        return self.get_step_directory("submitted").joinpath(student, lesson)

    def get_autograded_directory(self, student: str, lesson: str) -> Path:
        return self.get_step_directory("autograded").joinpath(student, lesson)

    def get_versions_directory(self, student: str, lesson: str) -> Path:
        return self.root.joinpath("versions", student, lesson)

    def get_snapshot_directory(self, student: str, lesson: str) -> Path:
        return self.private_directory.joinpath("attempts", student, lesson)

    def list_student_directories(self, student: str, lesson: str = "") -> list[Path]:
        """Return the directories with the work of `student`, from which the feedback is derived."""
        getters = (self.get_submitted_directory, self.get_versions_directory, self.get_autograded_directory)
        return [get_directory(student, lesson) for get_directory in (*getters, self.get_snapshot_directory)]

    def get_feedback_path(self, student: str, lesson: str) -> Path:
        return self.get_step_directory("feedback").joinpath(student, lesson, f"{lesson}.html")

    def get_report_path(self, lesson: str, class_id: str = "") -> Path:
        return self.root.joinpath("reports", f"classes/{class_id}" if class_id else "", f"{lesson}.html")

    def get_statement_path(self, student: str) -> Path:
        return self.get_report_path(f"students/{student}")

    def list_protected_paths(self) -> list[Path]:
        """Return every path at which the course stores data."""
        return [self.root, self.gradebook_path, *map(self.get_step_directory, nbgrader_config.STEPS)]

    def format_path(self, path: Path) -> str:
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def list_lessons(self) -> list[str]:
        """Return the names of the authored lessons and the plain nbgrader assignments."""
        masters = self.get_step_directory("source").glob("*/*.ipynb")
        return sorted({*self.list_authored_lessons(), *(path.parent.name for path in masters)} - {".ipynb_checkpoints"})

    def list_authored_lessons(self) -> list[str]:
        return sorted(path.parent.name for path in (self.root / "notebooks").glob(f"*/{LESSON_FILE_NAME}"))

    def list_submitters(self, lesson: str) -> list[str]:
        directory = self.get_step_directory("submitted")
        entries = list(os.scandir(directory)) if directory.is_dir() else []
        # pathlib takes five times as long, which counts with several classes and every lesson.
        return sorted(entry.name for entry in entries if os.path.isdir(f"{entry.path}/{lesson}"))  # noqa: PTH112

    def resolve_lesson(self, query: str, names: list[str] | None = None) -> str:
        """Return the name of the lesson that has `query` as its name, its number or a substring of its name."""
        names, text = names or self.list_lessons(), Path(query).name.casefold()
        matches = (
            [name for name in names if name.casefold() == text]
            or [name for name in names if name.startswith(f"{text.zfill(2)}-")]
            or [name for name in names if text in name.casefold()]
        )
        if not matches:
            raise NotFoundError(f"There is no lesson {query!r}. The lessons are: {', '.join(names) or 'none yet'}.")
        if len(matches) > 1:
            raise UsageError(f"{query!r} could mean {' or '.join(matches)}.")
        return matches[0]

    def resolve_setting_key(self, key: str) -> str:
        """Return the lesson that `key` in the settings refers to."""
        try:
            return self.resolve_lesson(key, self._lesson_names)
        except BeadboxError as error:
            raise ConfigurationError(f"{SETTINGS_FILE_NAME}: {error}") from error

    @functools.cached_property
    def _lesson_names(self) -> list[str]:
        """Cached like the settings, whose keys are resolved for every lesson and class."""
        return self.list_lessons()

    @functools.cached_property
    def terms(self) -> dict[str, dict[str, float | None]]:
        """By term, the weight of each of its lessons; None if the lessons count by their points."""
        terms = {}
        for name, term in self.settings.terms.items():
            weights = term.lessons if isinstance(term.lessons, dict) else dict.fromkeys(map(str, term.lessons))
            terms[name] = {self.resolve_setting_key(key): weight for key, weight in weights.items()}
            if len(terms[name]) < max(1, len(term.lessons)):
                raise ConfigurationError(f"{SETTINGS_FILE_NAME}: the term {name} must list each of its lessons once.")
        return terms

    @functools.cached_property
    def term_lessons(self) -> set[str]:
        return {lesson for lessons in self.terms.values() for lesson in lessons}

    def get_seed(self, lesson: str = "") -> str:
        """Return the seed of `lesson`'s test inputs. It hides the course's secret, which is created on first use."""
        path = self.private_directory / "seed"
        if not path.is_file():
            write_file(self.private_directory / ".gitignore", "*\n")
            write_file(path, secrets.token_hex(16))
        return compute_digest({lesson: path.read_bytes().strip()})

    def acquire_lock(self, timeout: float = 2) -> contextlib.AbstractContextManager[object]:
        """Acquire the lock that a command holds, in a `with` block, while it changes scores or submissions."""
        self.private_directory.mkdir(exist_ok=True)
        try:
            return filelock.FileLock(self.private_directory / "lock").acquire(timeout=timeout)
        except filelock.Timeout:
            raise StateError("Another beadbox command is at work on this course. Try again when it ends.") from None
