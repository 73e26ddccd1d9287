"""The marking page, which shows one task of the whole class. A group's answer is shown once."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass

from beadbox.core.course import Course
from beadbox.core.errors import StateError
from beadbox.core.results import TaskResult
from beadbox.gradebook.adjustments import compute_answer_digest
from beadbox.gradebook.final_results import FinalResult
from beadbox.gradebook.lesson_results import LessonResults
from beadbox.reports.class_report import summarize_tasks
from beadbox.reports.rendering import render_template


@dataclass
class Answer:
    submitter: str
    task: TaskResult
    digest: str
    names: list[str]
    attempt_number: int  # 0 unless several attempts may count


def render_marking_page(course: Course, lesson_results: LessonResults, task_index: str) -> str:
    """Return the page for `task_index` or, if that is no index, for the first task that needs a manual score."""
    lesson = lesson_results.lesson
    if not (summaries := summarize_tasks(lesson_results)):
        raise StateError(f"Nothing is graded for {lesson}. First run `beadbox grade {lesson}`.")
    default = min(summaries, key=lambda summary: (not summary.pending_count, summary.task.kind != "written"))
    selected = {str(index): summary for index, summary in enumerate(summaries)}.get(task_index, default)
    names, answers = lesson_results.format_names(), dict[tuple[object, ...], Answer]()
    for final in lesson_results.students:
        for answer in _list_answers(final, selected.task):
            key = (final.group_key, answer.digest, answer.task.score)
            if names[final.id] not in (shown := answers.setdefault(key, answer)).names:
                shown.names.append(names[final.id])
    context = {"lesson": lesson, "summaries": summaries, "selected": selected, "answers": answers.values()}
    return render_template(course, "marking.html", nonce=secrets.token_hex(16), **context)


def _list_answers(final: FinalResult, selected: TaskResult) -> Iterator[Answer]:
    for number, result in final.list_candidate_results():
        for task in result.tasks:
            if (task.notebook, task.cell) == (selected.notebook, selected.cell) and not task.is_dropped:
                submitter = final.attempts[number - 1].submitter
                yield Answer(submitter, task, compute_answer_digest(task), [], number if final.rivals else 0)
