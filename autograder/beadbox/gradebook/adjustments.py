"""Applying manual scores and comments to the grader's results. A manual score belongs to one answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from beadbox.core.files import compute_digest
from beadbox.core.results import Result, TaskResult

type CellKey = tuple[str, str, str]  # student, notebook and cell


class ScoreContext(NamedTuple):
    """The state of a task at the time when it was given the manual `score`."""

    answer_digest: str  # empty if that answer no longer exists
    score: float | None  # None if it was taken back; also in rows from format 1, like `outcome`
    outcome: str | None


def compute_answer_digest(task: TaskResult) -> str:
    return compute_digest({}, task.answer, *filter(None, [task.attachment_digest]))


def describe_outcome(task: TaskResult) -> str:
    return task.status if task.status in ("passed", "needs_teacher") else f"{task.score or 0:g}"


@dataclass
class Adjustments:
    """The manual scores and comments of one lesson. Grading never overwrites them."""

    scores: dict[CellKey, tuple[float | None, float | None]]  # the manual score and extra credit in nbgrader's columns
    comments: dict[CellKey, str]
    contexts: dict[CellKey, ScoreContext]  # of `scores`
    other_scores: dict[CellKey, dict[str, ScoreContext]]  # of other attempts' answers, by answer digest

    def adjust_result(self, result: Result, is_latest: bool, partners: Sequence[str]) -> None:
        """Update the tasks of `result` in place. A score becomes unconfirmed if its outcome or points have changed.

        If the attempt `is_latest`, so does a score that was given to another answer.
        An answer that has no score of its own gets that of the same answer from one of the submitters `partners`.
        """
        for task in result.tasks if self.scores or self.comments or self.other_scores else []:
            key = (result.id, task.notebook, task.cell)
            manual_score, extra_credit = self.scores.get(key, (None, None))
            context = self.find_context(key, task)
            for partner in partners:
                context = context or self.find_context((partner, *key[1:]), task)
            if context and context.score is not None:
                # The same text can have another outcome, as when a function that it calls was corrected.
                has_new_outcome = context.outcome not in (None, describe_outcome(task)) and task.score != context.score
                if has_new_outcome or context.score > task.max_score:
                    task.score, task.unconfirmed_score = None, context.score
                else:
                    task.score, task.overridden = context.score, True
            elif manual_score is not None and is_latest and not context:
                task.score, task.unconfirmed_score = None, manual_score
            if extra_credit and task.score is not None:
                task.score += extra_credit
            task.comment = self.comments.get((result.id, task.notebook, task.name), "")

    def find_context(self, key: CellKey, task: TaskResult) -> ScoreContext | None:
        """Return the manual score of the answer in `task`, if it has one."""
        context = self.contexts.get(key) if self.scores.get(key, (None,))[0] is not None else None
        if not context and key not in self.other_scores:
            return None
        digest = compute_answer_digest(task)
        return context if context and context.answer_digest == digest else self.other_scores.get(key, {}).get(digest)

    def complete_contexts(self, read_mirrored: Callable[[str], Result | None]) -> dict[CellKey, ScoreContext]:
        """Give each score from the formgrader, which stores no context, that of the result which it showed.

        Return those contexts. They must be stored before nbgrader's tables hold another result.
        """
        completed = {}
        for key, (score, _) in self.scores.items():
            context = self.contexts.get(key)
            if score is None or (context and context.score == score and context.outcome):
                continue
            tasks = result.tasks if (result := read_mirrored(key[0])) else []
            task = next((task for task in tasks if (task.notebook, task.cell) == key[1:]), None)
            shown = ScoreContext(compute_answer_digest(task), score, describe_outcome(task)) if task else None
            if context and context.score in (None, score):  # from format 1
                is_shown = shown is not None and shown.answer_digest == context.answer_digest
                shown = shown if is_shown and not context.outcome else context._replace(score=score)
            elif context and shown:
                self.other_scores.setdefault(key, {})[context.answer_digest] = context
            if shown and shown != context:
                completed[key] = shown
        self.contexts |= completed
        return completed
