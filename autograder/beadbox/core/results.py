"""The result of one submission, which the terminal, JSON, feedback, reports and exports all read.

The JSON keys are a stored format. Each text field is the English rendering of diagnostics that are stored beside it,
except in results of format 1, which have only the text.
"""

from datetime import datetime
from typing import Any, Literal, Self

import msgspec

from beadbox.core.messages import ALERT_TEMPLATES, render_message
from beadkit.diagnosis.trace_table import Trace
from beadkit.diagnostics import Diagnostic

type Status = Literal["passed", "wrong", "not_started", "error", "timeout", "needs_teacher"]


class Diagnosis(msgspec.Struct, kw_only=True):
    """What is known of a failure beyond that the values differ. It never affects a score."""

    code: str
    message: str  # for the student
    line: int | None = None  # in the task's `answer`
    repair: str | None = None  # for the teacher only: `answer` with the smallest edit found that passes every input
    diagnostics: list[Diagnostic] = []  # of the part of `message` that the task's own message lacks
    helpers: str = ""  # the student's helper functions, if `repair` changes them; it then holds them too

    @property
    def advice(self) -> str:
        return " ".join(map(render_message, self.diagnostics))


class TaskResult(msgspec.Struct, kw_only=True):
    name: str
    score: float | None = 0  # None while it waits for the teacher
    max_score: float
    status: Status = "not_started"
    mistake: str | None = None
    message: str = ""  # for the student: the mistake's hint if one matched, else the reason
    kind: Literal["function", "question", "written"] = "function"
    notebook: str = ""  # where nbgrader stores this score: the notebook's name and the cell's grade_id
    cell: str = ""
    prompt: str = ""  # a question's text, as Markdown
    rubric: list[str] = []  # for the teacher only
    answer: str = ""  # the student's code or text that was graded
    attachment_digest: str = ""  # of the answer's images and any other content that `answer` omits
    reason: str = ""  # why the input in `call` fails
    call: str = ""
    actual: str = msgspec.field(default="", name="got")
    expected: str = msgspec.field(default="", name="wanted")
    overridden: bool = False  # the teacher gave this score
    comment: str = ""  # the teacher's
    unconfirmed_score: float | None = None  # the teacher's score for an earlier answer; `score` is then None
    is_credited: bool = False  # the score is the teacher's part credit for `mistake`
    is_dropped: bool = False  # for the student's class; both scores are then 0
    diagnostics: list[Diagnostic] = []  # of `message`
    reason_diagnostic: Diagnostic | None = None
    diagnosis: Diagnosis | None = None
    trace: Trace | None = None  # of the student's variables on `call`
    behavior: str = ""  # a digest of the outcomes of an unknown mistake, equal for answers that fail alike

    @property
    def has_failed(self) -> bool:
        return self.status in ("wrong", "error", "timeout")

    def set_status(self, status: Status, *diagnostics: Diagnostic, partial_score: float = 0) -> Self:
        """Set the status, the score that it earns and the message."""
        self.status, self.score = status, {"passed": self.max_score, "needs_teacher": None}.get(status, partial_score)
        return self.set_message(*diagnostics)

    def set_message(self, *diagnostics: Diagnostic) -> Self:
        self.diagnostics, self.message = list(diagnostics), " ".join(map(render_message, diagnostics))
        return self

    def set_reason(self, diagnostic: Diagnostic) -> None:
        self.reason_diagnostic, self.reason = diagnostic, render_message(diagnostic)


class Result(msgspec.Struct, kw_only=True):
    id: str
    name: str = ""
    score: float | None = None  # the sum so far, less `penalty`; None if the submission is unreadable
    max_score: float
    notes: list[str] = []  # for the teacher: what was repaired, and what was graded
    alerts: list[str] = []  # the notes that the teacher should act on; with no score, the first is the cause
    tasks: list[TaskResult] = []
    submitted_at: datetime | None = msgspec.field(default=None, name="handed_in")  # None if the time is unknown
    penalty: float = 0
    late: bool = False
    grade: str = ""  # on the school's scale; empty while pending, or with no scale
    author: str = ""  # the notebook's `my_name`
    diagnostics: list[Diagnostic] = []  # of `notes`

    @property
    def is_pending(self) -> bool:
        return self.score is None or any(task.score is None for task in self.tasks)

    def add_notes(self, *diagnostics: Diagnostic) -> None:
        """Append each of `diagnostics` once."""
        for text, diagnostic in {render_message(diagnostic): diagnostic for diagnostic in diagnostics}.items():
            self.diagnostics.append(diagnostic)
            self.notes.append(text)
            if diagnostic.code in ALERT_TEMPLATES:
                self.alerts.append(text)


class GradedSubmission(msgspec.Struct):
    result: Result
    autograded: dict[str, bytes] = {}  # the files for `autograded/<student>/<lesson>/`
    is_internal_error: bool = False  # not the submission's failure, so the result is neither final nor cached
    failed_answers: list[Any] = []  # what `Grader.diagnose_answer` needs for each answer that it can explain
