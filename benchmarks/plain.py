"""The benchmark of a plain nbgrader course, in which every cell runs: `python benchmarks/plain.py --help`."""

import tempfile
from pathlib import Path

import typer
from measure import measure_commands
from run import TEMPORARY_DIRECTORY, SampleSize, compile_bytecode, measure_beadbox, measure_nbgrader

from beadbox.core.course import Course
from beadbox.core.files import write_file
from beadbox.notebook.cells import KERNELSPEC, Cell, create_cell, serialize_notebook
from beadbox.services.grade import grade_lesson

ASSIGNMENT = "weather"
SETUP = """\
%matplotlib inline
import matplotlib.pyplot as plt
import numpy as np

days = np.arange(120)
warmth = list(10 + 8 * np.sin(days / 20) + np.random.default_rng(1).normal(size=120))"""
# For each task: its signature, a correct and an incorrect answer, a visible and a hidden test, and a figure.
TASKS = [
    (
        "mean(values)",
        "sum(values) / len(values)",
        "sum(values) // len(values)",
        "mean([1, 2, 3]) == 2",
        "mean([1, 2]) == 1.5",
        "plt.plot(days, warmth)\nplt.axhline(mean(warmth))",
    ),
    (
        "spread(values)",
        "max(values) - min(values)",
        "values[-1] - values[0]",
        "spread([1, 4]) == 3",
        "spread([5, 1, 2]) == 4",
        "plt.hist(warmth, bins=12)",
    ),
    (
        "changes(values)",
        "[b - a for a, b in zip(values, values[1:])]",
        "[abs(b - a) for a, b in zip(values, values[1:])]",
        "changes([1, 3, 6]) == [2, 3]",
        "changes([3, 1]) == [-2]",
        "plt.scatter(warmth[1:], changes(warmth))",
    ),
    (
        "above(values, line)",
        "sum(value > line for value in values)",
        "sum(value >= line for value in values)",
        "above([1, 5], 2) == 1",
        "above([2, 2], 2) == 0",
        "",
    ),
    (
        "smooth(values, width)",
        "[sum(values[i : i + width]) / width for i in range(len(values) - width + 1)]",
        "[sum(values[i : i + width]) / width for i in range(len(values) - width)]",
        "smooth([1, 3, 5, 7], 2)[0] == 2",
        "smooth([1, 3, 5], 2) == [2, 4]",
        "plt.plot(smooth(warmth, 3), label='3')\nplt.plot(smooth(warmth, 21), label='21')\nplt.legend()",
    ),
]


def create_nbgrader_cell(cell_type: str, source: str, grade_id: str, solution: bool, points: int = 0) -> Cell:
    metadata = {"schema_version": 3, "grade_id": grade_id, "grade": points > 0, "solution": solution}
    metadata |= {"locked": not solution} | ({"points": points} if points else {})
    return create_cell(cell_type, source, grade_id, {"nbgrader": metadata})


def create_notebook(student: int | None) -> bytes:
    """Return a simulated student's submission, or the master for None. Every third student has one incorrect task."""
    cells = [create_cell("code", SETUP, "setup")]
    for index, (signature, correct, incorrect, visible_test, hidden_test, figure) in enumerate(TASKS):
        if student is None:
            body = f"### BEGIN SOLUTION\n    return {correct}\n    ### END SOLUTION"
            visible_test += f"\n### BEGIN HIDDEN TESTS\nassert {hidden_test}\n### END HIDDEN TESTS"
        else:
            is_incorrect = student % 3 == 0 and student % len(TASKS) == index
            body = f"result_{student} = {incorrect if is_incorrect else correct}\n    return result_{student}"
        cells.append(create_cell("markdown", f"Write `{signature}`.", f"ask-{index}"))
        cells.append(create_nbgrader_cell("code", f"def {signature}:\n    {body}", f"answer-{index}", solution=True))
        cells.append(create_nbgrader_cell("code", f"assert {visible_test}", f"test-{index}", solution=False, points=1))
        if figure:
            cells.append(create_cell("code", f"{figure}\nplt.title('{signature}')\nplt.show()", f"figure-{index}"))
    cells.append(create_cell("markdown", "Which width shows the seasons better, and why?", "ask-why"))
    written_answer = f"The wider one hides the noise ({student})."
    cells.append(create_nbgrader_cell("markdown", written_answer, "why", solution=True, points=1))
    notebook = {"cells": cells, "metadata": {"kernelspec": KERNELSPEC}, "nbformat": 4, "nbformat_minor": 5}
    return serialize_notebook(notebook)


def create_plain_course(student_count: int) -> Course:
    course = Course(Path(tempfile.mkdtemp(dir=TEMPORARY_DIRECTORY.name)))
    write_file(course.root / "nbgrader_config.py", 'c.CourseDirectory.course_id = "benchmark"\n')
    write_file(course.get_source_directory(ASSIGNMENT) / f"{ASSIGNMENT}.ipynb", create_notebook(None))
    for student in range(1, student_count + 1):
        path = course.get_submitted_directory(f"s{student:04}", ASSIGNMENT) / f"{ASSIGNMENT}.ipynb"
        write_file(path, create_notebook(student))
    measure_commands(course.root, ["nbgrader", "generate_assignment", ASSIGNMENT])
    return course


def main(size: int = 30, sample: SampleSize = 30) -> None:
    """Grade an assignment of five tasks, four figures and one written answer with beadbox and nbgrader."""
    compile_bytecode()
    course = create_plain_course(size)
    measurement, baseline = measure_beadbox(course, ASSIGNMENT), measure_nbgrader(course, ASSIGNMENT, sample)
    scores = [result.score for result in grade_lesson(course, ASSIGNMENT).results]
    assert scores == [4 if student % 3 == 0 else 5 for student in range(1, size + 1)], scores
    speedup = baseline.wall_seconds / measurement.wall_seconds
    print(f"beadbox: {measurement}\nnbgrader: {baseline}\n{speedup:.1f} times faster")


if __name__ == "__main__":
    typer.run(main)
