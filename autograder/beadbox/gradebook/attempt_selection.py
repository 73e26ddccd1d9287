"""Which of a student's attempts counts."""

import enum
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import msgspec

from beadbox.core.results import Result

# An attempt with one of these notes was graded, but a part of it could not be read.
DAMAGE_CODES = frozenset({"file-unreadable", "notebook-missing"})
ON_TIME, UNKNOWN_TIME, LATE, NO_ATTEMPT = range(4)


class State(enum.StrEnum):
    """The values of the `status` column in exports."""

    MARKED = "marked"
    WAITING = "waits for the teacher"
    UNREADABLE = "unreadable"
    NOT_GRADED = "not graded"
    MISSING = "missing"
    EXCUSED = "excused"


class AttemptSummary(msgspec.Struct):
    submitter: str  # the id under which it is stored: the student's, a partner's or a group's
    digest: str
    version: str  # the name of its directory in `versions/`; empty if it is in `submitted/`
    state: State
    submitted_at: datetime | None = None
    days_late: int | None = 0  # None if there is a deadline and the submission time is unknown
    score: float | None = None  # so far, after the late rule
    reachable_score: float = 0  # if each answer that waits gets all its points
    author: str = ""

    @property
    def lateness(self) -> int:
        return UNKNOWN_TIME if self.days_late is None else LATE if self.days_late else ON_TIME


class ScoredAttempt(NamedTuple):
    summary: AttemptSummary
    result: Result | None  # None unless it belongs to the current lesson and limits


def find_candidates(attempts: Sequence[ScoredAttempt], rule: str) -> list[ScoredAttempt]:
    """Return those of one submitter's `attempts` among which the highest score counts, latest first.

    Under the rule "latest", these are the latest attempt and, if it is late or damaged, the latest that is not.
    """
    if rule == "best":
        return list(reversed(attempts))
    candidates, least_lateness = [], NO_ATTEMPT
    for attempt in reversed(attempts):
        if attempt.summary.lateness < least_lateness:
            candidates.append(attempt)
            is_damaged = attempt.result and any(note.code in DAMAGE_CODES for note in attempt.result.diagnostics)
            if attempt.summary.state is not State.UNREADABLE and not is_damaged:
                least_lateness = attempt.summary.lateness
    return candidates


def remove_copies(attempts: Sequence[ScoredAttempt], kept: Sequence[ScoredAttempt] = ()) -> list[ScoredAttempt]:
    """Return `attempts` with one of each set of equal files that score alike: the first, or the one in `kept`."""
    distinct: dict[tuple[object, ...], ScoredAttempt] = {}
    for attempt in attempts:
        key = (attempt.summary.digest, attempt.summary.state, attempt.summary.score, attempt.summary.reachable_score)
        if key not in distinct or any(attempt is other for other in kept):
            distinct[key] = attempt
    return list(distinct.values())


def select_attempts(candidates: Sequence[ScoredAttempt]) -> list[ScoredAttempt]:
    """Return the attempt that counts; the earlier of `candidates` wins a tie.

    While that depends on grading or on the teacher's scores, return the attempts that must be scored first.
    """
    if ungraded := [attempt for attempt in candidates if attempt.summary.state is State.NOT_GRADED]:
        return ungraded[:1]
    if not (readable := [attempt for attempt in candidates if attempt.summary.score is not None]):
        return list(candidates[:1])
    best = max(readable, key=lambda attempt: attempt.summary.score or 0)
    undecided = [
        attempt
        for attempt in readable
        if attempt.summary.state is State.WAITING
        and (attempt is best or attempt.summary.reachable_score > (best.summary.score or 0))
    ]
    return undecided or [best]
