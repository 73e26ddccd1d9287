"""Simulated submissions from a lesson's solutions and mistakes, for validation, the demo and the benchmark."""

from collections.abc import Mapping
from random import Random

from beadbox.authoring.master import NAME_CELL
from beadbox.declare import Question, Task
from beadbox.lessons.lesson import Lesson
from beadbox.notebook.cells import Notebook, get_nbgrader_metadata, get_source


def get_correct_bodies(lesson: Lesson, task: Task) -> dict[str, str]:
    """Return the solution of `task` and each `also_right` body, by their label in error messages."""
    alternatives = {f"right answer {number}": body for number, body in enumerate(task.also_right, 1)}
    return {"the solution": lesson.get_solution_body(task.name)} | alternatives


def get_solved_cells(lesson: Lesson) -> dict[str, str]:
    """Return the solved source of each answer cell, by name."""
    answers = {name: get_source(cell) for name, cell in lesson.answer_cells.items()}
    for name in lesson.code_answer_names:
        body = lesson.get_solution_body(name)
        answers[name] = lesson.render_answer_cell(name, body) if name in lesson.tasks else body.strip()
    return answers


def fill_in_notebook(lesson: Lesson, answers: Mapping[str, str], student: str = "") -> Notebook:
    """Return the student's copy with `answers` in its answer cells, and `student` as `my_name`."""
    cells = []
    for cell in lesson.release["cells"]:
        text = answers.get(get_nbgrader_metadata(cell).get("grade_id", ""), get_source(cell))
        cells.append(cell | {"source": f"my_name = {student!r}" if student and text == NAME_CELL else text})
    return lesson.release | {"cells": cells}


def simulate_submission(lesson: Lesson, student: str, number: int) -> Notebook:
    """Return a notebook that is distinct for each `number`. Every third has mistakes, and every tenth is incomplete."""
    rng, answers = Random(f"{lesson.name} {number}"), get_solved_cells(lesson)
    for name, task in lesson.tasks.items():
        source = lesson.render_answer_cell(name, rng.choice(list(get_correct_bodies(lesson, task).values())))
        answers[name] = source.replace('"""\n', f'"""\n    # try {rng.randrange(10**4)}\n', 1)
    if number % 3 == 0:
        tasks = [task for task in lesson.tasks.values() if task.mistakes]
        # As in a real class, a few mistakes are much more frequent than the others.
        for task in rng.choices(tasks, weights=[8 if index == 3 else 1 for index in range(len(tasks))], k=2):
            answers[task.name] = lesson.render_answer_cell(task.name, rng.choice([task.mistakes[0], *task.mistakes]))
        for name, item in lesson.items.items():
            if isinstance(item, Question) and item.mistakes and rng.random() < 0.5:
                answers[name] = f"{name} = {rng.choice(list(item.mistakes))!r}"
    if number % 10 == 7:
        answers = dict(list(answers.items())[: rng.randint(1, max(1, len(answers) // 2))])
    return fill_in_notebook(lesson, answers, student)
