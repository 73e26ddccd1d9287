"""A whole term of five classes beside one: `python benchmarks/term.py --help`."""

import base64
import random
import statistics
from pathlib import Path
from typing import Annotated

import typer
from measure import measure_commands
from run import TEMPORARY_DIRECTORY, compile_bytecode

from beadbox.authoring.builder import load_or_build_lesson
from beadbox.authoring.scaffolding import init_course
from beadbox.authoring.simulation import simulate_submission
from beadbox.core.course import Course
from beadbox.core.files import write_file
from beadbox.gradebook.adjustments import ScoreContext, compute_answer_digest, describe_outcome
from beadbox.notebook.cells import Notebook, create_cell, serialize_notebook
from beadbox.services.grade import grade_lesson
from beadbox.services.refresh import edit_gradebook

CLASS_SIZE, RUN_COUNT = 30, 7
# `grade` with nothing to grade does little but write the course page, which is deleted before each run.
COMMANDS = {"status": ["status"], "course page": ["grade"], "term export": ["export"]}


def add_image(notebook: Notebook, kilobytes: int) -> Notebook:
    """Return `notebook` with an output of that size, as the pictures in a saved notebook have."""
    image = base64.b64encode(random.Random(0).randbytes(750 * kilobytes)).decode()
    output = {"output_type": "display_data", "metadata": {}, "data": {"image/png": image}}
    return notebook | {"cells": [*notebook["cells"], create_cell("code", "", "image") | {"outputs": [output]}]}


def create_graded_course(directory: Path, class_count: int, output_kb: int) -> None:
    course = init_course(directory)
    students = {f"s{number:03}": number for number in range(class_count * CLASS_SIZE)}
    rows = [f"{student},Simulated {number},3.{'abcde'[number // CLASS_SIZE]}" for student, number in students.items()]
    write_file(course.root / "roster.csv", "\n".join(["ID,Name,Class", *rows]))
    for name in course.list_lessons():
        lesson = load_or_build_lesson(course, name)
        for student, number in students.items():
            notebook = add_image(simulate_submission(lesson, f"Simulated {number}", number), output_kb)
            write_file(course.get_submitted_directory(student, name) / f"{name}.ipynb", serialize_notebook(notebook))
        results = grade_lesson(course, name).results
        with edit_gradebook(course) as gradebook:
            for student, task in [
                (result.id, task) for result in results for task in result.tasks if task.score is None
            ]:
                context = ScoreContext(compute_answer_digest(task), task.max_score, describe_outcome(task))
                gradebook.adjustments.set_score(name, (student, task.notebook, task.cell), context)


def time_command(course: Course, name: str) -> float:
    if name == "course page":
        for path in course.root.glob("reports/**/index.html"):
            path.unlink()
    return measure_commands(course.root, ["beadbox", *COMMANDS[name]], sample_interval=60).wall_seconds


def benchmark_term(
    output_kb: Annotated[int, typer.Option(help="The size of each notebook's saved outputs.")] = 200,
    directory: Annotated[Path | None, typer.Option(help="Keep the graded courses here, and reuse them.")] = None,
) -> None:
    """Time the commands that read every lesson's results, in alternating runs on the two courses."""
    compile_bytecode()
    courses = {
        count: Course((directory or Path(TEMPORARY_DIRECTORY.name)) / f"{count}-{output_kb}") for count in (1, 5)
    }
    for class_count, course in courses.items():
        if not course.root.is_dir():
            create_graded_course(course.root, class_count, output_kb)
    print("| Command | One class | Five classes | Ratio |\n|---|---|---|---|")
    for name in COMMANDS:
        runs = [[time_command(course, name) for course in courses.values()] for _ in range(RUN_COUNT)]
        one, five = map(statistics.median, zip(*runs, strict=True))
        print(f"| {name} | {one:.2f} | {five:.2f} | {five / one:.1f} |", flush=True)


if __name__ == "__main__":
    typer.run(benchmark_term)
