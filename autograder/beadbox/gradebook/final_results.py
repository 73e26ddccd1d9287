"""The only module that decides whether a student's score is final. Every page, command and export reads it here.

Nothing is stored: the grader's results, the teacher's decisions, the settings and the submitted files are joined at the
time of reading.
"""

import enum
import math
from datetime import datetime

import msgspec

from beadbox.core.results import Result
from beadbox.core.settings import ATTEMPT_RULES
from beadbox.gradebook.attempt_scoring import LessonRecords
from beadbox.gradebook.attempt_selection import (
    AttemptSummary,
    State,
    find_candidates,
    remove_copies,
    select_attempts,
)
from beadbox.gradebook.decisions import StudentDecisions
from beadkit.diagnostics import Diagnostic, create_diagnostic


class Basis(enum.StrEnum):
    """What a student's state and score come from. The history stores these values."""

    ATTEMPT = "attempt"
    TOTAL = "total"
    EXCUSE = "excuse"
    NO_WORK = "no work"


class FinalResult(msgspec.Struct):
    id: str
    name: str
    state: State
    result: Result | None = None  # None unless it belongs to the current files, lesson and limits
    class_id: str = ""
    basis: Basis = Basis.ATTEMPT
    comment: str = ""  # the teacher's, with a total or an excuse
    partners: list[str] = []  # ids
    attempts: list[AttemptSummary] = []  # the student's own, oldest first, and then the group's
    attempt_number: int = 0  # of the one that counts, from 1
    attempt_reason: Diagnostic | None = None
    rivals: list[tuple[int, Result]] = []  # by number, the other attempts that may count once the teacher scores them
    first_candidate: Result | None = None  # of the latest own attempt, if the scores decide which counts
    is_superseded: bool = False  # the platform has a newer submission than was collected
    is_overdue: bool = False  # the rule for missing work applies
    missing_rule_obstacle: str = ""  # why it does not, although the lesson is over

    @property
    def score(self) -> float | None:
        """The final score, after the late rule."""
        return self.result.score if self.result and self.state in (State.MARKED, State.MISSING) else None

    @property
    def attempt(self) -> AttemptSummary | None:
        return self.attempts[self.attempt_number - 1] if self.attempt_number else None

    @property
    def group_key(self) -> str:
        """Equal for the members of a group."""
        return min([self.id, *self.partners])

    @property
    def days_late(self) -> int | None:
        return self.attempt.days_late if self.attempt and self.basis is Basis.ATTEMPT else 0

    @property
    def submitted_at(self) -> datetime | None:
        return self.attempt.submitted_at if self.attempt else None

    def list_candidate_results(self) -> list[tuple[int, Result]]:
        """Return the number and result of each graded attempt that counts, or may count once it is scored."""
        has_tasks = self.result and self.result.tasks and self.basis is Basis.ATTEMPT
        return [(self.attempt_number, self.result), *self.rivals] if has_tasks and self.result else []

    def scale_score(self, maximum: float) -> float:
        assert self.result and self.score is not None
        return round(self.score * maximum / (self.result.max_score or 1), 2)


def compute_final_result(records: LessonRecords, student: str) -> FinalResult:
    participation = records.participation
    final = FinalResult(student, participation.index.names.get(student, student), State.MISSING, basis=Basis.NO_WORK)
    final.class_id, final.partners = participation.get_class(student), participation.get_partners(student)
    decisions = participation.get_decisions(student)
    if sources := participation.get_sources(student):
        _count_attempt(records, final, sources, decisions.attempt_choice)
    if decisions.excuse is not None:
        final.state, final.basis, final.comment = State.EXCUSED, Basis.EXCUSE, decisions.excuse
        final.result, final.rivals, final.is_superseded = None, [], False
        get_or_create_result(records, final).add_notes(create_diagnostic("excused-with-work" if sources else "excused"))
    elif decisions.total is not None:
        _apply_total(records, final, decisions)
    if result := final.result:
        result.id, result.name = student, final.name
        if final.partners:
            result.add_notes(
                create_diagnostic("group-work", names=[*map(participation.index.names.get, final.partners)])
            )
        if final.score is not None:
            result.grade = records.settings.compute_grade(final.score, result.max_score)
    return final


def get_or_create_result(records: LessonRecords, final: FinalResult) -> Result:
    """Return the result of `final`. One with no tasks holds the score and notes of a student with no graded work."""
    if not final.result or not final.result.tasks:
        final.result = Result(id=final.id, name=final.name, max_score=records.get_max_score(final.id))
        final.result.submitted_at = final.submitted_at
    return final.result


def _count_attempt(records: LessonRecords, final: FinalResult, sources: list[str], choice: str) -> None:
    """Set the attempts of `final`, and the state and result of the one that counts."""
    rule = records.participation.get_class_decisions(final.class_id).attempt_rule or records.settings.attempts
    rule = choice if choice in ATTEMPT_RULES else rule
    scored = [records.score_attempts(final.id, submitter) for submitter in sources]
    chosen = [*(attempt for attempt in attempts if attempt.summary.digest == choice) for attempts in scored]
    candidates = remove_copies(chosen or [*find_candidates(attempts, rule) for attempts in scored])
    counted, *rivals = select_attempts(candidates)
    attempts = remove_copies([*attempts for attempts in scored], kept=[counted, *rivals])
    final.attempts, final.attempt_number = [attempt.summary for attempt in attempts], attempts.index(counted) + 1
    final.state, final.result, final.basis = counted.summary.state, counted.result, Basis.ATTEMPT
    final.rivals = [(attempts.index(rival) + 1, rival.result) for rival in rivals if rival.result]
    if not final.result or final.result.score is None:
        return
    if not chosen and any(map(records.has_uncollected_attempt, sources)):
        final.state, final.is_superseded = State.WAITING, True
        final.result.add_notes(create_diagnostic("submission-superseded"))
    if len(candidates) > 1:
        final.first_candidate = next(item.result for item in candidates if item.summary.score is not None)
    if rivals or any((item.summary.score or 0) > (counted.summary.score or 0) for item in candidates):
        numbers = sorted([final.attempt_number, *(number for number, _ in final.rivals)])
        final.result.add_notes(create_diagnostic("attempts-undecided", numbers=numbers))
    elif len(attempts) > 1:
        final.result.add_notes(*_explain_selection(final, "chosen" if chosen else rule, len(sources) > 1))


def _explain_selection(final: FinalResult, rule: str, has_several_sources: bool) -> list[Diagnostic]:
    counted = final.attempts[final.attempt_number - 1]
    latest = next(item for item in reversed(final.attempts) if item.submitter == counted.submitter)
    best = max(final.attempts, key=lambda attempt: attempt.score or 0)
    if rule == "chosen":
        final.attempt_reason = create_diagnostic("chosen-attempt")
    elif rule == "best" or has_several_sources:
        final.attempt_reason = create_diagnostic("best-attempt")
    else:
        final.attempt_reason = create_diagnostic("latest-attempt" if counted is latest else "protected-attempt")
    number, count = final.attempt_number, len(final.attempts)
    notes = [create_diagnostic("attempt-counted", number=number, count=count, reason=final.attempt_reason)]
    if latest.state is State.UNREADABLE:
        notes.append(create_diagnostic("latest-attempt-unreadable"))
    if best.score and best.score > counted.reachable_score and (rule != "chosen" or best is latest):
        notes.append(create_diagnostic("better-attempt", number=final.attempts.index(best) + 1, score=best.score))
    return notes


def _apply_total(records: LessonRecords, final: FinalResult, decisions: StudentDecisions) -> None:
    """Give `final` the teacher's total. It waits for confirmation after new readable work, or a change of points."""
    new_states = {attempt.state for attempt in final.attempts if attempt.digest not in decisions.total_attempts}
    if State.NOT_GRADED in new_states:
        final.state, final.result = State.NOT_GRADED, None
        return
    final.basis, final.comment, final.rivals, final.is_superseded = Basis.TOTAL, decisions.total_comment, [], False
    result = get_or_create_result(records, final)
    result.score, result.penalty, result.late, final.state = decisions.total, 0, False, State.MARKED
    result.add_notes(create_diagnostic("manual-total"))
    if new_states - {State.UNREADABLE} or not math.isclose(result.max_score, decisions.total_maximum):
        final.state = State.WAITING
        result.add_notes(create_diagnostic("total-unconfirmed", total=decisions.total, maximum=decisions.total_maximum))
