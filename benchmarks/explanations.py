"""Diagnose wrong answers to our lessons: `python benchmarks/explanations.py ANSWERS.json [--details]`.

The answers in `wrong_answers/` are model-written and model-labelled, from the students' copies alone.
"""

import itertools
import json
import linecache
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from beadbox.authoring.simulation import fill_in_notebook, get_solved_cells
from beadbox.core.course import Course
from beadbox.core.results import TaskResult
from beadbox.grading.lesson.grader import create_lesson_grader
from beadbox.lessons.lesson import Lesson
from beadbox.notebook.cells import serialize_notebook
from beadkit.notices import Notice, render_notice
from beadkit.self_check import run_self_check


class Measurement(NamedTuple):
    answer: dict
    task: TaskResult
    notice: Notice
    check_seconds: float


def run_check(lesson: Lesson, answer: dict) -> tuple[Notice, float]:
    """Run the self-check as a notebook would, in which every other answer is right."""
    namespace, file_name, code = {"__name__": "__main__"}, f"<answer {id(answer)}>", answer["code"]
    linecache.cache[file_name] = (len(code), None, code.splitlines(keepends=True), file_name)
    with lesson.context.make_current():
        exec("\n".join(statement.text for statement in lesson.solution_statements), namespace)
        exec(compile(code, file_name, "exec"), namespace)
    start_time = time.perf_counter()
    return run_self_check(lesson.context, answer["task"], namespace), time.perf_counter() - start_time


def measure_answers(lesson: Lesson, answers: list[dict]) -> Iterator[Measurement]:
    with create_lesson_grader(lesson, "benchmark") as grader:
        for answer in answers:
            notebook = fill_in_notebook(lesson, get_solved_cells(lesson) | {answer["task"]: answer["code"]})
            graded = grader.grade_submission("student", {f"{lesson.name}.ipynb": serialize_notebook(notebook)})
            assert not grader.diagnose_isolated("student", graded).is_internal_error, answer
            task = next(task for task in graded.result.tasks if task.name == answer["task"])
            yield Measurement(answer, task, *run_check(lesson, answer))


def count_outcomes(measurement: Measurement) -> dict[str, object]:
    answer, task, notice, _ = measurement
    line, codes = task.diagnosis and task.diagnosis.line, {diagnostic.code for diagnostic in notice.details}
    return {
        "wrong": True,
        "feedback: a declared mistake": task.mistake,
        "feedback: named or located": task.mistake or line,
        "feedback: located": line,
        "feedback: on a labelled line": line in answer["lines"],
        "feedback: repaired": task.diagnosis and task.diagnosis.repair,
        "self-check: named or located": notice.title.code == "task-shortcut" or codes & {"hint", "look-at-line"},
        "self-check: passed": notice.status == "passed",
    }


def print_details(number: int, measurement: Measurement) -> None:
    answer, task, notice, _ = measurement
    diagnosis = task.diagnosis
    print(f"#### {number} {answer['lesson']}\n{answer['code'].rstrip()}\nLABEL {answer['lines']} {answer['error']}")
    print(f"FEEDBACK {task.message} {diagnosis.advice if diagnosis else ''}\nCALL {task.call[:150]}")
    new_lines = (
        set(diagnosis.repair.split("\n")) - set(task.answer.split("\n")) if diagnosis and diagnosis.repair else None
    )
    print(f"REPAIR {new_lines}\nSELF-CHECK {render_notice(notice)['text/plain'].partition('\nCall:')[0]!r}")


def main(path: str, *options: str) -> None:
    course, measurements = Course(Path(__file__).parent.parent), []
    for name, answers in itertools.groupby(json.loads(Path(path).read_bytes()), lambda answer: answer["lesson"]):
        measurements += measure_answers(Lesson.load_built(course, name), list(answers))
    wrong = [item for item in measurements if item.task.status != "passed"]
    for number, measurement in enumerate(wrong if "--details" in options else [], 1):
        print_details(number, measurement)
    counts = Counter(label for item in wrong for label, applies in count_outcomes(item).items() if applies)
    print(
        f"{len(measurements)} answers", *(f"{label}: {counts[label]}" for label in count_outcomes(wrong[0])), sep="\n"
    )
    seconds = [item.check_seconds for item in wrong]
    print(f"self-check: median {statistics.median(seconds):.2f} s, longest {max(seconds):.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
