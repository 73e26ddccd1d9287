"""The content of a student's feedback. The HTML page and Canvas's notebook are both rendered from it."""

import msgspec

from beadbox.core.course import Course
from beadbox.core.messages import render_message
from beadbox.core.results import TaskResult
from beadbox.gradebook.attempt_selection import State
from beadbox.gradebook.final_results import Basis, FinalResult
from beadbox.gradebook.lesson_results import LessonResults
from beadbox.reports.class_report import format_task_labels
from beadbox.reports.rendering import STATUS_LABELS, get_display_status, render_template

FEEDBACK_LABELS = STATUS_LABELS | {"withheld": ("…", "You will see the result when the lesson closes")}


class Feedback(msgspec.Struct):
    lesson: str
    student: str
    name: str
    state: State
    tasks: list[tuple[TaskResult, str, str]] = []  # each with its label and its key in `FEEDBACK_LABELS`
    score: float | None = None  # None if there is none, or it is withheld
    max_score: float = 0
    penalty: float = 0
    grade: str = ""
    reasons: list[str] = []  # why the submission is unreadable
    remarks: list[str] = []  # on what the score comes from


def describe_attempt(final: FinalResult) -> str:
    """Return which attempt counts and why, or "" if there is only one."""
    if not final.attempt_reason:
        return ""
    return f"Attempt {final.attempt_number} of {len(final.attempts)} counts: {render_message(final.attempt_reason)}."


def build_feedback(lesson: str, final: FinalResult, is_open: bool, include_total: bool = True) -> Feedback:
    """Return the feedback on `final`. While the lesson `is_open`, withhold whether a choice or a number is correct.

    The total would reveal that by subtraction, so a caller that sends no score sets `include_total` to false.
    """
    feedback = Feedback(lesson, final.id, final.name, final.state)
    if not (result := final.result) or final.state is State.NOT_GRADED:
        return feedback
    if final.state is State.UNREADABLE:
        feedback.reasons = result.alerts[:1]
        return feedback
    if (
        is_open
        and not include_total
        and final.first_candidate
        and any(task.kind == "question" for task in result.tasks)
    ):
        # Which attempt scores higher would reveal a choice, as the total would.
        result, final = final.first_candidate, msgspec.structs.replace(final, attempt_reason=None)
    remarks = {Basis.TOTAL: "Your teacher gave this total.", Basis.EXCUSE: "You are excused from this lesson."}
    feedback.remarks = [*filter(None, [remarks.get(final.basis) or describe_attempt(final), final.comment])]
    for task, label in zip(result.tasks, format_task_labels(result.tasks), strict=True):
        if task.is_dropped or (is_open and task.kind == "question" and task.status != "not_started"):
            # An allowlist, so that a new field cannot leak.
            fields = {name: getattr(task, name) for name in ("name", "kind", "max_score", "prompt", "answer")}
            score, status = (0, "dropped") if task.is_dropped else (None, "withheld")
            feedback.tasks.append((TaskResult(**fields, score=score, status="needs_teacher"), label, status))
        else:
            feedback.tasks.append((task, label, get_display_status(task)))
    if include_total or (result is final.result and all(status != "withheld" for _, _, status in feedback.tasks)):
        feedback.score, feedback.max_score = result.score, result.max_score
        feedback.penalty, feedback.grade = result.penalty, result.grade
    return feedback


def build_class_feedback(lesson: LessonResults, exported_ids: set[str]) -> dict[str, Feedback]:
    """Return the feedback to export, by student id. `exported_ids` are those whose score is sent with it."""
    return {
        final.id: build_feedback(lesson.lesson, final, bool(lesson.open_period), final.id in exported_ids)
        for final in (*lesson.students, *lesson.group_results)
        if final.basis is not Basis.NO_WORK and final.state is not State.NOT_GRADED and not final.is_superseded
    }


def render_feedback(course: Course, feedback: Feedback) -> bytes:
    page = render_template(course, "feedback.html", feedback=feedback, State=State, FEEDBACK_LABELS=FEEDBACK_LABELS)
    return page.encode(errors="replace")
