"""What the teacher has decided about a lesson, for a class or a student. Grading never overwrites it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from beadbox.core.results import Result

ALL_CLASSES = ""
ALONE = "alone"  # in place of a group id: the student has left the platform's group


@dataclass(frozen=True)
class ClassDecisions:
    """None leaves a value to the decisions for `ALL_CLASSES`."""

    released: str | None = None  # the time of the first release; empty if it is unknown
    is_closed: bool | None = None
    attempt_rule: str | None = None


@dataclass(frozen=True)
class StudentDecisions:
    group_id: str = ""  # equal for the members of a group
    excuse: str | None = None  # the reason, which may be empty
    attempt_choice: str = ""  # one of `ATTEMPT_RULES`, or an attempt's digest
    total: float | None = None  # the lesson's score, with no late penalty
    total_maximum: float = 0  # the lesson's points when `total` was given
    total_attempts: str = ""  # the digests of the attempts that existed then
    total_comment: str = ""
    former_class_id: str = ""  # the class in which the student had this lesson, before a move
    is_exempt: bool = False  # the lesson was over in the student's class when they joined it

    @property
    def needs_no_submission(self) -> bool:
        return self.excuse is not None or self.total is not None


NO_DECISIONS = StudentDecisions()


class TaskRule(NamedTuple):
    """Part credit of `points` for `mistake`. With no mistake, the task is dropped."""

    class_id: str
    notebook: str
    cell: str
    mistake: str = ""
    points: float = 0


class Bonus(NamedTuple):
    student: str
    term: str
    reason: str
    points: float


class TaskRules:
    """The rules for one class, whose own part credit replaces that for all classes."""

    def __init__(self, rules: Iterable[TaskRule], class_id: str) -> None:
        own_rules = sorted(rule for rule in rules if rule.class_id in (ALL_CLASSES, class_id))
        self.credits = {(rule.notebook, rule.cell, rule.mistake): rule.points for rule in own_rules if rule.mistake}
        self.dropped_tasks = {(rule.notebook, rule.cell) for rule in own_rules if not rule.mistake}

    def adjust_result(self, result: Result) -> None:
        """Update the tasks and the maximum of `result` in place. A manual score takes precedence over part credit."""
        for task in result.tasks if self.credits or self.dropped_tasks else []:
            credit = min(self.credits.get((task.notebook, task.cell, task.mistake or ""), 0), task.max_score)
            if (task.notebook, task.cell) in self.dropped_tasks:
                result.max_score = round(result.max_score - task.max_score, 6)
                task.score, task.max_score, task.unconfirmed_score, task.is_dropped = 0, 0, None, True
            elif task.score is not None and task.score < credit and not task.overridden:
                task.score, task.is_credited = credit, True
