"""Giving manual scores and comments for a task or a whole lesson: by name, or from the marking page."""

import re

import msgspec

from beadbox.core.course import Course
from beadbox.core.errors import NotFoundError, StateError, UsageError
from beadbox.core.log import logger
from beadbox.core.results import TaskResult
from beadbox.gradebook.adjustments import ScoreContext, compute_answer_digest, describe_outcome
from beadbox.gradebook.attempt_scoring import LessonRecords
from beadbox.gradebook.attempt_selection import State
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.final_results import FinalResult, compute_final_result
from beadbox.gradebook.lesson_results import read_lesson_results
from beadbox.gradebook.participation import Participation
from beadbox.reports.marking_page import render_marking_page
from beadbox.services.lookup import find_class, find_student, find_task
from beadbox.services.refresh import refresh_outputs
from beadbox.services.synchronization import open_gradebook
lazy from beadbox.authoring.builder import load_or_build_lesson

AUTOMATIC_SCORE = "auto"
# In place of a task's name. The second also works in an assignment that has a task named `total`.
TOTAL, QUALIFIED_TOTAL = "total", "/total"
MAX_COMMENT_LENGTH = 10_000


class TaskEdit(msgspec.Struct, forbid_unknown_fields=True):
    """A change to one task of one submitter. None leaves a value unchanged. Empty `points` remove the manual score."""

    student: str
    notebook: str
    cell: str
    answer_digest: str = msgspec.field(name="seen")  # of the answer that the teacher read
    points: str | None = None
    comment: str | None = None


def create_marking_page(course: Course, lesson: str, task_index: str = "", class_name: str = "") -> str:
    with open_gradebook(course) as gradebook:
        results = read_lesson_results(gradebook, lesson).select_class(find_class(gradebook, class_name))
        return render_marking_page(course, results, task_index)


def save_edit(course: Course, lesson: str, edit: TaskEdit) -> None:
    """Store `edit` without the course's lock, so that it succeeds during grading. The caller refreshes the course."""
    with Gradebook.open(course) as gradebook:
        _apply_edit(Participation(gradebook, lesson), edit)
    logger.info("Edited %s of %s in %s", edit.cell, edit.student, lesson)


def override_score(
    course: Course, lesson: str, student: str, task: str, points: str, comment: str | None = None, class_name: str = ""
) -> tuple[FinalResult, TaskResult | None]:
    """Give `points`, or `AUTOMATIC_SCORE`, to `task` of `student`. Return the result, and the task unless `TOTAL`."""
    with course.acquire_lock(), open_gradebook(course) as gradebook:
        records = read_records_with_tasks(gradebook, lesson)
        final, old_task = compute_final_result(records, find_student(gradebook, student, class_name)), None
        task_names = {name.removeprefix("check_").casefold() for _, name in records.task_points}
        with gradebook.begin_transaction():
            records.record_formgrader_edits()
            if task.strip().casefold() in {TOTAL, QUALIFIED_TOTAL} - task_names:
                _set_total(records, final, points, comment)
            else:
                old_task = _set_task_score(records, final, task, points, comment)
        refresh_outputs(gradebook, lesson)
        records = LessonRecords(gradebook, lesson)
        new_final = compute_final_result(records, final.id)
    if not old_task or not (edited := final.attempt):
        return new_final, None
    # The score can have made another attempt count.
    attempts = records.score_attempts(final.id, edited.submitter)
    tasks = [*result.tasks for summary, result in attempts if result and summary.digest == edited.digest]
    return new_final, find_task(tasks, f"{old_task.notebook}/{old_task.name}")


def read_records_with_tasks(gradebook: Gradebook, lesson: str) -> LessonRecords:
    """Return the records of `lesson`. One of ours that was built before the gradebook existed is registered first."""
    records, course = LessonRecords(gradebook, lesson), gradebook.course
    if not records.task_points and lesson in course.list_authored_lessons():
        gradebook.lessons.register_notebooks(lesson, {lesson: load_or_build_lesson(course, lesson).unsolved_master})
        records = LessonRecords(gradebook, lesson)
    if not records.task_points:
        raise StateError(f"Nothing is graded for {lesson}. First run `beadbox grade {lesson}`.")
    return records


def _set_total(records: LessonRecords, final: FinalResult, points: str, comment: str | None) -> None:
    tables, lesson = records.gradebook.decisions, records.lesson
    if points == AUTOMATIC_SCORE:
        tables.update_student(lesson, final.id, total=None, total_attempts="", total_comment="")
        return
    maximum, digests = records.get_max_score(final.id), " ".join(attempt.digest for attempt in final.attempts)
    total = parse_points(points, maximum)
    tables.update_student(lesson, final.id, total=total, total_maximum=maximum, total_attempts=digests, excuse=None)
    if comment is not None:
        tables.update_student(lesson, final.id, total_comment=validate_comment(comment))


def _set_task_score(
    records: LessonRecords, final: FinalResult, name: str, points: str, comment: str | None
) -> TaskResult:
    lesson = records.lesson
    advice = f"To give a score all the same, run `beadbox override {lesson} {final.id} {TOTAL} POINTS`."
    if final.state is State.EXCUSED:
        raise StateError(f"{final.name} is excused from {lesson}. {advice}")
    if not final.attempt:
        raise StateError(f"{final.name} has handed in nothing for {lesson}. {advice}")
    if final.attempt.state is State.UNREADABLE:
        raise StateError(f"The hand-in of {final.name} could not be read. Ask for it again, and collect it. {advice}")
    if not final.result or final.attempt.state is State.NOT_GRADED:
        raise StateError(f"The work of {final.name} is not graded. First run `beadbox grade {lesson}`.")
    if (task := find_task(final.result.tasks, name)).is_dropped:
        raise StateError(f"{task.name} is dropped for {final.name}. See `beadbox drop --help`.")
    rival_tasks = [find_task(result.tasks, f"{task.notebook}/{task.name}") for _, result in final.rivals]
    if any(rival.score is None and rival.answer != task.answer for rival in rival_tasks):
        raise StateError(
            f"{final.name} has several answers to {task.name} that can count. Mark them with `beadbox mark {lesson}`."
        )
    if points == AUTOMATIC_SCORE:
        points = ""
    else:
        parse_points(points, task.max_score)  # rejects empty `points` too
    edit = TaskEdit(final.attempt.submitter, task.notebook, task.cell, compute_answer_digest(task), points, comment)
    _apply_edit(records.participation, edit)
    return task


def _apply_edit(participation: Participation, edit: TaskEdit) -> None:
    """Store `edit`, also for each partner who handed in the same answer."""
    gradebook, lesson = participation.gradebook, participation.lesson
    for submitter in dict.fromkeys([edit.student, *participation.get_sources(edit.student)]):
        results = [
            stored.decode_result() for stored in gradebook.results.read_results(lesson, submitter)[submitter].values()
        ]
        tasks = [
            task
            for result in results
            for task in result.tasks
            if (task.notebook, task.cell) == (edit.notebook, edit.cell)
        ]
        same_answers = [task for task in tasks if compute_answer_digest(task) == edit.answer_digest]
        if submitter == edit.student and not tasks:
            raise NotFoundError(f"{edit.student} has no graded task {edit.cell} in {lesson}.")
        if submitter != edit.student and not same_answers:
            continue
        mirrored = gradebook.results.read_mirrored_result(lesson, submitter)
        task = max(same_answers or tasks, key=lambda task: bool(mirrored and task in mirrored.tasks))
        if edit.points is not None:
            score = parse_points(edit.points, task.max_score) if edit.points.strip() else None
            context = ScoreContext(edit.answer_digest, score, describe_outcome(task))
            gradebook.adjustments.set_score(lesson, (submitter, task.notebook, task.cell), context)
        if edit.comment is not None:
            gradebook.adjustments.set_comment(lesson, submitter, task, validate_comment(edit.comment))


def validate_comment(comment: str) -> str:
    if len(comment) > MAX_COMMENT_LENGTH:
        raise UsageError(f"The comment is too long: the limit is {MAX_COMMENT_LENGTH} characters.")
    return comment.encode(errors="replace").decode().strip()


def parse_points(text: str, max_score: float) -> float:
    if re.fullmatch(r"\d+[.,]?\d*|[.,]\d+", text.strip()) and (points := float(text.replace(",", "."))) <= max_score:
        return points
    raise UsageError(f"The mark must be a number from 0 to {max_score:g}, not {text[:20]!r}.")
