"""Detecting what stock nbgrader did to a course before or after beadbox graded it."""

import contextlib
import json

from beadbox.core.course import Course
from beadbox.core.files import read_files
from beadbox.gradebook.adjustments import Adjustments, CellKey, ScoreContext
from beadbox.gradebook.attempt_scoring import LessonRecords
from beadbox.notebook.cells import Cell, get_nbgrader_metadata, get_source


def parse_raw_cells(content: bytes) -> list[Cell]:
    """Return a notebook's cells with their metadata, which `notebook.reader` drops. Any other file is one code cell."""
    text, defaults = content.decode(json.detect_encoding(content), "replace"), {"cell_type": "code", "metadata": {}}
    with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        cells = [defaults | cell | {"source": get_source(cell)} for cell in json.loads(text)["cells"]]
        if all(isinstance(get_nbgrader_metadata(cell), dict) for cell in cells):
            return cells
    return [defaults | {"source": text}]


def find_superseded_scores(
    course: Course, lesson: str, student: str, adjustments: Adjustments
) -> dict[CellKey, ScoreContext]:
    """Return a context that requires confirmation for each formgrader score whose answer is no longer submitted.

    `student` has no stored result, so the formgrader showed `autograded/`, which may be an earlier attempt.
    """
    scores = {key: score for key, (score, _) in adjustments.scores.items() if key[0] == student and score is not None}
    if not (keys := scores.keys() - adjustments.contexts.keys()):
        return {}
    submitted_files = read_files(course.get_submitted_directory(student, lesson))
    sources = {cell["source"].strip() for content in submitted_files.values() for cell in parse_raw_cells(content)}
    autograded_files, contexts = read_files(course.get_autograded_directory(student, lesson)), {}
    for key in keys:
        _, notebook, cell_name = key
        cells = parse_raw_cells(autograded_files.get(f"{notebook}.ipynb", b""))
        cells = [cell for cell in cells if get_nbgrader_metadata(cell).get("solution")]
        # A test or a task cell can depend on any answer.
        answers = [cell for cell in cells if get_nbgrader_metadata(cell).get("grade_id") == cell_name] or cells
        if any(cell["source"].strip() not in sources for cell in answers):
            contexts[key] = ScoreContext("", scores[key], None)
    return contexts


def find_diverged_students(records: LessonRecords) -> set[str]:
    """Return the students whose scores in nbgrader's tables differ from ours, or who lack `autograded/` files."""
    gradebook, lesson, students = records.gradebook, records.lesson, set()
    scores = gradebook.results.read_auto_scores(lesson)
    for student, attempt in gradebook.results.read_mirrored_attempts(lesson).items():
        expected = attempt.get_auto_scores(records.stored_results[student][attempt.digest].decode_result())
        has_files = not expected or gradebook.course.get_autograded_directory(student, lesson).is_dir()
        if not has_files or any(scores.get((student, *task)) != score for task, score in expected.items()):
            students.add(student)
    return students
