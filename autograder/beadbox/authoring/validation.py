"""Validating a lesson before it is written: solutions pass, the blank copy fails, and each mistake is identified."""

from dataclasses import replace

from beadbox.authoring.determinism import check_reproducible_inputs
from beadbox.authoring.simulation import fill_in_notebook, get_correct_bodies, get_solved_cells
from beadbox.core.errors import LessonError
from beadbox.declare import Question, Task, WrittenQuestion
from beadbox.execution.backends import read_backend_config
from beadbox.grading.lesson.grader import create_lesson_grader
from beadbox.grading.lesson.scoring import score_in_process, score_question
from beadbox.lessons.lesson import Lesson, add_error_context
from beadbox.lessons.test_suite import TestSuite
from beadbox.notebook.cells import serialize_notebook
from beadbox.notebook.statements import find_dependencies
from beadkit.diagnostics import create_diagnostic
from beadkit.invocation import Outcome
from beadkit.notices import render_notice
from beadkit.self_check import run_self_check

SEED = "build"  # not the course's secret seed, which only grading reads


def verify_lesson(lesson: Lesson) -> None:
    notebooks = [serialize_notebook(fill_in_notebook(lesson, answers)) for answers in (get_solved_cells(lesson), {})]
    # The teacher's own code needs no sandbox, and so no download. The interpreter may exist only on a cluster.
    config = replace(read_backend_config(lesson.course, "process", is_trusted=True), interpreter="")
    with create_lesson_grader(lesson, SEED, config) as grader:
        solved, blank = (grader.grade_submission("build", {"build.ipynb": content}).result for content in notebooks)
    if not solved.tasks or not blank.tasks:
        raise LessonError(f"notebooks/{lesson.name}: {[*solved.alerts, *blank.alerts, 'It has no task.'][0]}")
    for item, result, blank_result in zip(lesson.items.values(), solved.tasks, blank.tasks, strict=True):
        with add_error_context(f"notebooks/{lesson.name}/checks.py, task {item.name}"):
            if result.status != ("needs_teacher" if isinstance(item, WrittenQuestion) else "passed"):
                raise LessonError(f"the solution does not pass. {result.reason or result.message} {result.call}")
            if blank_result.status != "not_started":
                raise LessonError("the blank copy does not count as not started")
            if isinstance(item, Question):
                for value, (mistake_id, _) in item.mistakes.items():
                    if score_question(item, Outcome(value), lesson.run_solution()[item.name]).mistake != mistake_id:
                        raise LessonError(f"the wrong answer {value!r} does not get its own hint")
        if isinstance(item, Task):
            _verify_task(grader.suites[item.name])
    check_reproducible_inputs(lesson)


def check_given_code(lesson: Lesson) -> None:
    """Raise if given code outside `with when_ready():` depends on an answer, since a blank copy would fail there."""
    declarations = [statement for statement in lesson.setup_statements if statement.is_declaration]
    for statement in lesson.setup_statements:
        required_answers = find_dependencies(statement.read_names, declarations)[0] & lesson.items.keys()
        if required_answers and not statement.is_declaration:
            raise LessonError(
                f"notebooks/{lesson.name}/lesson.md: `{statement.text.splitlines()[0]}` uses the task "
                f"{min(required_answers)}, so it must stand under `with when_ready():`"
            )


def _verify_task(suite: TestSuite) -> None:
    lesson, task = suite.lesson, suite.task
    suite.run_known_mistakes()  # an error in a mistake's code is reported first
    with add_error_context(suite.location):
        for label, body in get_correct_bodies(lesson, task).items():
            namespace = lesson.create_variant_namespace(task.name, body)
            result, notice = score_in_process(suite, namespace), run_self_check(suite.context, task.name, namespace)
            if result.status != "passed" or notice.status != "passed":
                notice_text = " ".join(render_notice(notice)["text/plain"].split())
                reason = f"{result.reason or result.message} {result.call}" if result.message else notice_text
                raise LessonError(f"{label} is rejected. {reason}")
        for mistake in task.mistakes:
            namespace = lesson.create_variant_namespace(task.name, mistake)
            result, notice = score_in_process(suite, namespace), run_self_check(suite.context, task.name, namespace)
            if result.status == "passed":
                raise LessonError(f"the checks let the mistake {mistake.id} through")
            if result.mistake != mistake.id:
                raise LessonError(f"grading takes the mistake {mistake.id} for {result.mistake or 'an unknown one'}")
            if create_diagnostic("hint", text=mistake.hint) not in notice.details:
                raise LessonError(f"no example tells the mistake {mistake.id} from the solution and the other mistakes")
