"""The history of scores. Each refresh records the states that differ, whatever has changed them."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

import msgspec

from beadbox.core.datetimes import parse_timestamp
from beadbox.core.results import TaskResult
from beadbox.gradebook.attempt_selection import State
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.final_results import Basis, FinalResult
from beadbox.gradebook.lesson_results import LessonResults

BONUSES = ""  # in place of a lesson
# The cause of a task's score, by the letter that is stored for it.
TASK_CAUSES = frozendict(a="the grader", m="your mark", c="part credit", d="dropped", b="your bonus")


class ScoreState(msgspec.Struct, array_like=True):
    """A stored format."""

    state: State = State.MISSING
    basis: Basis = Basis.NO_WORK
    score: float | None = None  # so far
    max_score: float = 0
    penalty: float = 0
    attempt_number: int = 0
    attempt_digest: str = ""
    is_shared: bool = False  # the attempt is a partner's or the group's
    tasks: dict[str, tuple[float | None, str]] = {}  # by label: the score, and a key of `TASK_CAUSES`

    def format_score(self) -> str:
        if self.score is None:
            return str(self.state)
        return f"{self.score:g} of {self.max_score:g}{' so far' if self.state is State.WAITING else ''}"


class Change(NamedTuple):
    time: datetime
    lesson: str
    student: str
    item: str  # a task's label, a bonus's reason, or "total"
    old_value: str
    new_value: str
    cause: str


def record_scores(gradebook: Gradebook, lesson: LessonResults) -> None:
    """Record each changed score. One that is not graded keeps its last state, until grading replaces it."""
    last_states = gradebook.history.read_last_states(lesson.lesson)
    finals = {final.id: final for final in lesson.students}
    for student in [*finals, *last_states.keys() - finals.keys()]:
        final = finals.get(student)
        if not final or final.state is not State.NOT_GRADED:
            state = _create_state(lesson.lesson, final) if final else ScoreState()
            _record_if_changed(gradebook, lesson.lesson, student, state, last_states)


def record_bonuses(gradebook: Gradebook, student: str) -> None:
    bonuses = [bonus for bonus in gradebook.decisions.read_bonuses() if bonus.student == student]
    state = ScoreState(tasks={": ".join(filter(None, bonus[1:3])): (bonus.points, "b") for bonus in bonuses})
    _record_if_changed(gradebook, BONUSES, student, state, gradebook.history.read_last_states(BONUSES))


def _record_if_changed(
    gradebook: Gradebook, lesson: str, student: str, state: ScoreState, last: dict[str, bytes]
) -> None:
    if (encoded := msgspec.json.encode(state)) != (last.get(student) or msgspec.json.encode(ScoreState())):
        gradebook.history.record_state(lesson, student, encoded)


def _create_state(lesson: str, final: FinalResult) -> ScoreState:
    state = ScoreState(final.state, final.basis)
    if attempt := final.attempt:
        state.attempt_number, state.attempt_digest = final.attempt_number, attempt.digest
        state.is_shared = attempt.submitter != final.id
    if (result := final.result) and result.score is not None:
        state.score, state.max_score, state.penalty = result.score, result.max_score, result.penalty
        state.tasks = {
            task.name if task.notebook == lesson else f"{task.notebook}/{task.name}": (task.score, _get_cause(task))
            for task in result.tasks
        }
    return state


def _get_cause(task: TaskResult) -> str:
    return "d" if task.is_dropped else "m" if task.overridden else "c" if task.is_credited else "a"


def read_last_scores(gradebook: Gradebook, lesson: str) -> dict[str, float | None]:
    """Return the last recorded score of each student who then had work."""
    encoded = gradebook.history.read_last_states(lesson)
    states = {student: msgspec.json.decode(encoded[student], type=ScoreState) for student in sorted(encoded)}
    return {student: state.score for student, state in states.items() if state.attempt_number}


def read_changes(gradebook: Gradebook) -> Iterator[Change]:
    """Yield every change, oldest first."""
    time_zone, states = gradebook.course.settings.get_time_zone(), defaultdict[tuple[str, ...], ScoreState](ScoreState)
    for lesson, student, former_id, recorded, encoded in gradebook.history.read_entries():
        old, new = states[lesson, student, former_id], msgspec.json.decode(encoded, type=ScoreState)
        states[lesson, student, former_id], time = new, parse_timestamp(recorded).astimezone(time_zone)
        changes = list(_compare_tasks(old, new)) if lesson == BONUSES or (old.tasks and new.tasks) else []
        if old.format_score() != new.format_score() or old.basis is not new.basis:
            cause = _explain_total(old, new, [cause for *_, cause in changes])
            changes.append(("total", old.format_score(), new.format_score(), cause))
        for item, old_value, new_value, cause in changes:
            yield Change(
                time, lesson, student, item, old_value, new_value, f"{cause}, as {former_id}" if former_id else cause
            )


def _compare_tasks(old: ScoreState, new: ScoreState) -> Iterator[tuple[str, str, str, str]]:
    def format_value(score: float | None, cause: str) -> str:
        return "dropped" if cause == "d" else "no mark" if score is None else f"{score:g}"

    for label in old.tasks | new.tasks:
        old_task, new_task = old.tasks.get(label, (None, "a")), new.tasks.get(label, (None, "a"))
        if format_value(*old_task) != format_value(*new_task):
            cause = TASK_CAUSES[new_task[1]]
            if old.attempt_digest != new.attempt_digest:
                cause = f"attempt {new.attempt_number}" + ("" if new_task[1] == "a" else f", with {cause}")
            elif new_task[1] == "a" and old_task[1] != "a":
                cause = f"{TASK_CAUSES[old_task[1]]} no longer applies"
            yield label, format_value(*old_task), format_value(*new_task), cause


def _explain_total(old: ScoreState, new: ScoreState, task_causes: list[str]) -> str:
    if new.basis is Basis.NO_WORK:
        causes = {State.WAITING: "named as a partner", State.MISSING: "no work"}
        return causes[new.state] if new.score is None else "the rule for missing work"
    if new.basis is not Basis.ATTEMPT:
        return "your total" if new.basis is Basis.TOTAL else "your excuse"
    if old.basis is not new.basis or old.attempt_digest != new.attempt_digest:
        task_causes = [f"{'the group’s ' if new.is_shared else ''}attempt {new.attempt_number}"]
    if new.penalty != old.penalty and (not task_causes or old.attempt_digest != new.attempt_digest):
        task_causes = [*task_causes, f"{new.penalty:g} off for lateness" if new.penalty else "not late"]
    return ", ".join(dict.fromkeys(task_causes)) or "the grader"
