"""The class report on one lesson."""

import functools
import statistics
from collections import Counter, defaultdict
from typing import NamedTuple

from markupsafe import Markup
from msgspec.structs import replace

from beadbox.core.course import Course
from beadbox.core.results import Result, TaskResult
from beadbox.gradebook.adjustments import compute_answer_digest
from beadbox.gradebook.attempt_selection import State
from beadbox.gradebook.final_results import Basis, FinalResult
from beadbox.gradebook.lesson_results import LessonResults
from beadbox.reports.rendering import STATUS_LABELS, format_number, get_display_status, get_reports_url, render_template
from beadbox.reports.similarity import SimilarPair


class TaskSummary(NamedTuple):
    label: str
    task: TaskResult  # the first student's, for the fields that are the same for all
    mean_fraction: float | None  # of the task's maximum score
    pending_count: int


class MistakeGroup(NamedTuple):
    label: str
    example: TaskResult
    students: list[Result]
    behavior: str  # if it is an unknown mistake that these students share


def render_class_report(
    course: Course, all_results: LessonResults, similar_pairs: list[SimilarPair], class_id: str = ""
) -> str:
    """Return the report on `class_id`, or else on all classes. A similar pair can span two classes."""
    lesson, root = all_results.select_class(class_id), get_reports_url(class_id)
    names = all_results.format_names() | lesson.format_names()
    results_by_id = {result.id: replace(result, name=names[result.id]) for result in all_results.results}
    finals = {final.id: final for final in lesson.students}
    results = [results_by_id[student] for student in finals if student in results_by_id]
    readable_results = [result for result in results if result.tasks]
    summaries = summarize_tasks(lesson)
    notes = {result.id: [note for note in result.notes if note not in result.alerts] for result in results}
    return render_template(
        course,
        "report.html",
        lesson=lesson,
        class_id=class_id,
        root=root,
        results=results,
        readable_results=readable_results,
        State=State,
        Basis=Basis,
        finals=finals,
        results_by_id=results_by_id,
        median=statistics.median(result.score or 0 for result in readable_results) if readable_results else None,
        summaries=summaries,
        mistakes=_group_mistakes(readable_results, summaries),
        similar_pairs=[pair for pair in similar_pairs if not finals.keys().isdisjoint(pair[0])],
        student_notes=[(result, notes[result.id]) for result in results if notes[result.id]],
        render_task_cells=_render_task_cells,
        list_remarks=_list_remarks,
    )


def format_task_labels(tasks: list[TaskResult]) -> list[str]:
    has_several_notebooks = len({task.notebook for task in tasks}) > 1
    return [f"{task.notebook}: {task.name}" if has_several_notebooks else task.name for task in tasks]


def summarize_tasks(lesson: LessonResults) -> list[TaskSummary]:
    results = [(final.group_key, result) for final in lesson.students for _, result in final.list_candidate_results()]
    examples = results[0][1].tasks if results else next((result.tasks for result in lesson.results if result.tasks), [])
    summaries = []
    for index, label in enumerate(format_task_labels(examples)):
        answers = [(key, task) for key, result in results for task in result.tasks[index : index + 1]]
        tasks = [task for _, task in answers if not task.is_dropped]
        scores, max_total = (
            [task.score for task in tasks if task.score is not None],
            sum(task.max_score for task in tasks),
        )
        pending_count = len({(key, compute_answer_digest(task)) for key, task in answers if task.score is None})
        # While answers are pending, the only scores are the zeros of blank answers.
        mean_fraction = sum(scores) / max_total if max_total and not pending_count else None
        summaries.append(TaskSummary(label, tasks[0] if tasks else examples[index], mean_fraction, pending_count))
    return summaries


def _group_mistakes(results: list[Result], summaries: list[TaskSummary]) -> list[MistakeGroup]:
    """Return the groups, largest first. A task's unknown mistakes that behave like no other form one group."""
    failures = [
        (index, task, result)
        for result in results
        for index, task in enumerate(result.tasks[: len(summaries)])
        if task.has_failed and (task.score or 0) < task.max_score
    ]
    behavior_counts = Counter((index, task.behavior) for index, task, _ in failures)
    groups: defaultdict[tuple[int, str, str], list[Result]] = defaultdict(list)
    for index, task, result in failures:
        groups[index, task.mistake or "", task.behavior if behavior_counts[index, task.behavior] > 1 else ""].append(
            result
        )
    mistakes = []
    for (index, _, behavior), students in sorted(groups.items(), key=lambda item: (-len(item[1]), item[0])):
        # A longer message reports a second error in that submission.
        example = min((result.tasks[index] for result in students), key=lambda task: len(task.message))
        mistakes.append(MistakeGroup(summaries[index].label, example, students, behavior))
    return mistakes


def _list_remarks(final: FinalResult, result: Result) -> list[str]:
    remarks = {
        f"grade {result.grade}": result.grade,
        f"late −{format_number(result.penalty)}" if result.penalty else "late": result.late,
        "in a group": final.partners,
        f"attempt {final.attempt_number} of {len(final.attempts)}": len(final.attempts) > 1,
    }
    return [remark for remark, applies in remarks.items() if applies]


def _render_task_cells(result: Result) -> Markup:
    """Return a student's row of the heat map. A class has thousands of cells, but few distinct ones."""
    cells = [
        _render_cell(get_display_status(task), task.score, task.mistake, task.overridden or task.is_credited)
        for task in result.tasks
    ]
    return Markup("".join(cells))


@functools.lru_cache(1024)
def _render_cell(status: str, score: float | None, mistake: str | None, is_overridden: bool) -> Markup:
    symbol, caption = STATUS_LABELS[status]
    if mistake and status != "passed":
        caption += f": {mistake.replace('-', ' ')}"
    text = format_number(score or 0) if status == "part" else symbol
    css_class = f"{status} overridden" if is_overridden else status
    return Markup('<td class="{}" title="{}">{}</td>').format(css_class, caption, text)
