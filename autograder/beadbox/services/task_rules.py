"""Rules for one task of a whole class: part credit for a mistake, and dropping the task."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from beadbox.core.course import Course
from beadbox.core.errors import NotFoundError, StateError, UsageError
from beadbox.core.results import TaskResult
from beadbox.gradebook.attempt_scoring import LessonRecords
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.decisions import ALL_CLASSES, TaskRule
from beadbox.gradebook.lesson_results import read_lesson_results
from beadbox.gradebook.students import split_words
from beadbox.services.lookup import find_class, find_task
from beadbox.services.override import AUTOMATIC_SCORE, parse_points, read_records_with_tasks
from beadbox.services.refresh import edit_gradebook


class RuleSummary(NamedTuple):
    task: TaskResult
    student_names: list[str]  # of those whose result the rule now adjusts


def credit_mistake(
    course: Course, lesson: str, task_name: str, mistake: str, points: str, class_name: str = ""
) -> RuleSummary:
    """Give `points`, or `AUTOMATIC_SCORE`, for `mistake` in `task_name`. It also applies to later submissions."""
    with edit_gradebook(course) as gradebook:
        records = read_records_with_tasks(gradebook, lesson)
        task = find_task(_list_tasks(records), task_name)
        counts = Counter(item.mistake for item in _read_tasks(records) if item.mistake and _is_same_task(item, task))
        credited = [rule.mistake for rule in gradebook.decisions.read_task_rules(lesson) if rule.cell == task.cell]
        if not (names := [name for name in (*counts, *credited) if name and split_words(name) == split_words(mistake)]):
            found = ", ".join(f"{name} ({count})" for name, count in counts.most_common()) or "none"
            raise NotFoundError(f"Nobody made the mistake {mistake[:40]!r} in {task.name}. Those made are: {found}.")
        rule = TaskRule(find_class(gradebook, class_name), task.notebook, task.cell, names[0])
        if points == AUTOMATIC_SCORE:
            _delete_rule(gradebook, lesson, rule)
        else:
            gradebook.decisions.set_task_rule(lesson, rule._replace(points=parse_points(points, task.max_score)))
        return _summarize_rule(gradebook, lesson, rule, task)


def drop_task(course: Course, lesson: str, task_name: str, class_name: str = "", undo: bool = False) -> RuleSummary:
    """Leave `task_name` out of the scores and the maximum of one class, or of all."""
    with edit_gradebook(course) as gradebook:
        records = read_records_with_tasks(gradebook, lesson)
        task = find_task(_list_tasks(records), task_name)
        rule = TaskRule(find_class(gradebook, class_name), task.notebook, task.cell)
        if undo:
            _delete_rule(gradebook, lesson, rule)
        elif records.task_points.keys() <= records.get_task_rules(rule.class_id).dropped_tasks | {rule[1:3]}:
            raise UsageError(f"{task.name} is the last task. To leave the whole lesson out, use `beadbox excuse`.")
        else:
            gradebook.decisions.set_task_rule(lesson, rule)
        return _summarize_rule(gradebook, lesson, rule, task)


def _read_tasks(records: LessonRecords) -> Iterator[TaskResult]:
    for results in records.stored_results.values():
        yield from (task for stored in results.values() for task in stored.decode_result().tasks)


def _list_tasks(records: LessonRecords) -> list[TaskResult]:
    """Return the lesson's tasks, which are known from its build even before anything is graded."""
    names = {(task.notebook, task.cell): task.name for task in _read_tasks(records)}
    return [
        TaskResult(
            name=names.get((notebook, cell), cell.removeprefix("check_")), notebook=notebook, cell=cell, max_score=value
        )
        for (notebook, cell), value in records.task_points.items()
    ]


def _is_same_task(task: TaskResult, other: TaskResult) -> bool:
    return (task.notebook, task.cell) == (other.notebook, other.cell)


def _delete_rule(gradebook: Gradebook, lesson: str, rule: TaskRule) -> None:
    if not gradebook.decisions.delete_task_rule(lesson, rule):
        rules = gradebook.decisions.read_task_rules(lesson)
        is_shared = any(other[:4] == (ALL_CLASSES, *rule[1:4]) for other in rules)
        raise StateError(
            "That holds for all classes. Leave out --class." if is_shared else "There is nothing to take back."
        )


def _summarize_rule(gradebook: Gradebook, lesson: str, rule: TaskRule, task: TaskResult) -> RuleSummary:
    def is_adjusted(item: TaskResult) -> bool:
        return item.is_credited and item.mistake == rule.mistake if rule.mistake else item.is_dropped

    results = read_lesson_results(gradebook, lesson).select_class(rule.class_id).results
    names = [
        result.name for result in results for item in result.tasks if _is_same_task(item, task) and is_adjusted(item)
    ]
    return RuleSummary(task, names)
