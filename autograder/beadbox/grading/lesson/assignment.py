"""A built lesson as an `Assignment` of the pipeline."""

import contextlib
import functools
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from beadbox.core.course import Course
from beadbox.core.files import compute_digest, read_files, write_files
from beadbox.execution.preloading import find_imported_modules
from beadbox.execution.protocol import BackendConfig
from beadbox.grading.lesson.grader import LessonGrader, create_lesson_grader, join_required_code
from beadbox.grading.pipeline import Grader, GraderFactory
from beadbox.lessons.bundle import create_bundle
from beadbox.lessons.lesson import Lesson
from beadbox.notebook.cells import Notebook


class LessonAssignment:
    def __init__(self, lesson: Lesson, backend_config: BackendConfig) -> None:
        self.lesson, self.course, self.name = lesson, lesson.course, lesson.name
        self.seed, rules = lesson.course.get_seed(lesson.name), lesson.directory / "rules.py"
        code = "\n".join([join_required_code(lesson), rules.read_text("utf-8") if rules.is_file() else ""])
        self.backend_config = replace(backend_config, required_modules=find_imported_modules(code) - {"beadkit"})

    def compute_digest(self) -> str:
        return compute_digest(read_files(self.lesson.directory), self.seed)

    def get_notebooks(self) -> dict[str, Notebook]:
        return {self.name: self.lesson.unsolved_master}

    def open_grader(self) -> contextlib.AbstractContextManager[LessonGrader]:
        return create_lesson_grader(self.lesson, self.seed, self.backend_config)

    def create_remote_factory(self) -> GraderFactory:
        bundle = create_bundle(self.lesson)
        return functools.partial(_open_bundled_grader, self.name, bundle, self.seed, self.backend_config)


@contextlib.contextmanager
def _open_bundled_grader(name: str, bundle: dict[str, bytes], seed: str, config: BackendConfig) -> Iterator[Grader]:
    with tempfile.TemporaryDirectory(prefix="beadbox-course-") as directory:
        course = Course(Path(directory).resolve())
        write_files(course.root, bundle)
        lesson = Lesson.load_built(course, name)
        _ = lesson.carried_sets  # read from notebooks/ on first use
        # The solutions are in memory now. A Dask worker that is killed must not leave them on its disk.
        shutil.rmtree(course.get_authored_directory(name).parent)
        (lesson.directory / f"{name}.ipynb").unlink()
        config = replace(config, protected_paths=course.list_protected_paths())
        with create_lesson_grader(lesson, seed, config) as grader:
            yield grader
