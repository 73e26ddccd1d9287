"""A course with a simulated class, as a teacher has it just before grading."""

import itertools
from collections.abc import Callable
from pathlib import Path

from beadbox.authoring.builder import load_or_build_lesson
from beadbox.authoring.handout import write_handouts
from beadbox.authoring.scaffolding import init_course
from beadbox.authoring.simulation import simulate_submission
from beadbox.core.course import Course
from beadbox.core.files import create_zip, write_file
from beadbox.notebook.cells import serialize_notebook
from beadbox.services.collect import collect_submissions
from beadbox.services.grade import GradingSummary, grade_lesson

LESSON, CLASS_SIZE = "02-entropy-box", 30


def create_demo_course(directory: Path | None = None) -> Course:
    candidates = (Path(f"beadbox-demo-{number}" if number > 1 else "beadbox-demo") for number in itertools.count(1))
    course = init_course(directory or next(path for path in candidates if not path.exists()), [LESSON])
    write_handouts(course, LESSON)
    lesson, files = load_or_build_lesson(course, LESSON), {}
    for number in range(1, CLASS_SIZE + 1):
        student = f"Simulated student {number:02}"
        name = f"Copy of {LESSON} (1).ipynb" if number % 8 == 0 else f"{LESSON}.ipynb"
        notebook = simulate_submission(lesson, student, number)
        files[f"{student}_{4000 + number}_assignsubmission_file/{name}"] = serialize_notebook(notebook)
    download = course.root / "ML-The entropy box-1.zip"
    write_file(download, create_zip(files))
    collect_submissions(course, LESSON, download)
    return course


def grade_demo_course(course: Course, progress: Callable[[int, int], None]) -> GradingSummary:
    """Grade the simulated class, which needs no sandbox, and so no download, because beadbox generated its code."""
    return grade_lesson(course, LESSON, progress=progress, backend="process", trusted=True)
