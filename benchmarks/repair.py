"""Repair real students' wrong programs: `python benchmarks/repair.py QUESTION.json...`.

Each file has a `function` name, `tests` with a `call` each, and lists of `correct` and `wrong` programs. It becomes a
lesson with the first correct program as its solution, the tests as its inputs, and no declared mistake.
"""

import ast
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from beadbox.authoring.builder import build_lesson
from beadbox.authoring.scaffolding import init_course
from beadbox.authoring.simulation import fill_in_notebook
from beadbox.core.course import Course
from beadbox.core.files import write_files
from beadbox.core.results import TaskResult
from beadbox.execution.worker.repair.patch_size import measure_patch, split_tokens
from beadbox.grading.lesson.grader import create_lesson_grader
from beadbox.lessons.lesson import Lesson
from beadbox.notebook.cells import serialize_notebook


class Measurement(NamedTuple):
    task: TaskResult
    seconds: float  # of the diagnosis, by the clock


def create_lesson(course: Course, question: dict) -> Lesson:
    name, module = question["function"], ast.parse(question["correct"][0])
    function = next(node for node in module.body if getattr(node, "name", "") == name)
    function.body.insert(0, ast.Expr(ast.Constant("The task.")))
    given = "\n".join(ast.unparse(node) for node in module.body if node is not function)
    calls = [test["call"] for test in question["tests"]]
    files = {
        "lesson.md": f"# {name}\n\n```python\nfrom collections import OrderedDict\n{given}\n```\n\n"
        f"Write it.\n\n```python\n{ast.unparse(function)}\n```\n",
        "checks.py": "from beadbox.declare import Checks\nlesson = Checks()\n"
        f"def {name}(*arguments): return arguments\n"
        f"lesson.task({name!r}, examples={calls[:1]!r}, inputs=lambda rng: [{', '.join(calls[1:])}])\n",
    }
    write_files(course.get_authored_directory(name), {file: text.encode() for file, text in files.items()})
    return build_lesson(course, name)


def diagnose_programs(lesson: Lesson, programs: list[str]) -> tuple[list[Measurement], float]:
    """Also return the CPU seconds of all diagnoses, with their workers and without the grading before them."""
    measurements, name = [], lesson.name
    notebooks = [serialize_notebook(fill_in_notebook(lesson, {name: program})) for program in programs]
    with create_lesson_grader(lesson, "benchmark") as grader:
        submissions = [grader.grade_submission("student", {f"{name}.ipynb": content}) for content in notebooks]
    start_seconds = sum(os.times()[:4])  # includes the workers, once their server has ended
    with create_lesson_grader(lesson, "benchmark") as grader:
        for graded in submissions:
            start_time = time.perf_counter()
            assert not grader.diagnose_isolated("student", graded).is_internal_error, graded.result
            task = graded.result.tasks[0] if graded.result.tasks else TaskResult(name=name, max_score=1)
            measurements.append(Measurement(task, time.perf_counter() - start_time))
    return measurements, sum(os.times()[:4]) - start_seconds


def compute_patch_fraction(task: TaskResult) -> float:
    assert task.diagnosis and task.diagnosis.repair
    original = task.answer + task.diagnosis.helpers
    return measure_patch(original, task.diagnosis.repair) / len(split_tokens(original))


def print_row(label: str, measurements: list[Measurement], cpu_seconds: float) -> None:
    wrong = [item for item in measurements if item.task.status != "passed"]
    diagnoses = [(item.task, item.task.diagnosis) for item in wrong if item.task.diagnosis]
    fractions = [compute_patch_fraction(task) for task, diagnosis in diagnoses if diagnosis.repair]
    print(
        f"{label}: {len(measurements)} programs, {len(wrong)} wrong here; repaired {len(fractions)} "
        f"({len(fractions) / len(wrong):.1%}); located {sum(bool(diagnosis.line) for _, diagnosis in diagnoses)}; "
        f"mean patch {statistics.mean(fractions):.3f}; {cpu_seconds / len(wrong):.2f} s of CPU each; "
        f"diagnosis median {statistics.median(item.seconds for item in wrong):.2f} s, "
        f"longest {max(item.seconds for item in wrong):.1f} s"
    )


def main(paths: list[str]) -> None:
    all_measurements, all_seconds = [], 0.0
    with tempfile.TemporaryDirectory() as directory:
        course = init_course(Path(directory) / "course", [])
        for path in paths:
            question = json.loads(Path(path).read_bytes())
            lesson = create_lesson(course, question)
            measurements, cpu_seconds = diagnose_programs(lesson, question["wrong"])
            print_row(lesson.name, measurements, cpu_seconds)
            all_measurements, all_seconds = all_measurements + measurements, all_seconds + cpu_seconds
    print_row("all", all_measurements, all_seconds)


if __name__ == "__main__":
    main(sys.argv[1:])
