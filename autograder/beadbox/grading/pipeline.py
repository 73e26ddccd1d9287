"""The steps from one submission's files to its result, and what a kind of assignment supplies for them."""

import abc
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import msgspec

from beadbox import __version__
from beadbox.core.course import Course
from beadbox.core.errors import BeadboxError, WorkerLostError
from beadbox.core.files import compute_digest, read_files
from beadbox.core.log import logger
from beadbox.core.results import GradedSubmission, Result, TaskResult
from beadbox.execution.backends import describe_environment
from beadbox.execution.protocol import BackendConfig, ExecutionBackend
from beadbox.grading.diagnosis.initial import create_initial_diagnosis
from beadbox.notebook.cells import Notebook
from beadbox.notebook.reader import UnreadableFileError
from beadkit.diagnostics import Diagnostic, create_diagnostic

MAX_ANSWER_LENGTH = 20_000
MAX_FILE_ERRORS = 5
# The packages whose code decides a result.
GRADER_PACKAGES = ("core", "notebook", "lessons", "execution", "grading")

# By name. A file past `limits.notebook_mb` is None.
type SubmissionFiles = Mapping[str, bytes | None]
# It can be pickled, to open the grader on another computer.
type GraderFactory = Callable[[], AbstractContextManager[Grader]]
# `Grader.grade_isolated` or `Grader.diagnose_isolated`.
type GraderMethod = Callable[[Grader, str, Any], GradedSubmission]


@dataclass
class GradingJob[Parsed]:
    """The state of grading one submission."""

    files: SubmissionFiles
    parsed: dict[str, Parsed] = field(default_factory=dict)  # by file name
    file_errors: dict[str, Diagnostic] = field(default_factory=dict)  # by file name
    notes: list[Diagnostic] = field(default_factory=list)
    autograded: dict[str, bytes] = field(default_factory=dict)
    author: str = ""
    failed_answers: list[Any] = field(default_factory=list)  # for `Grader.diagnose_answer`


class Grader[Parsed](abc.ABC):
    """`grade_submission` is the pipeline. A subclass supplies its steps, which may run in several threads at once."""

    backend: ExecutionBackend
    max_score: float

    @abc.abstractmethod
    def is_candidate(self, name: str, content: bytes | None) -> bool:
        """Whether a submitted file may hold answers."""

    @abc.abstractmethod
    def parse_file(self, name: str, content: bytes) -> Parsed:
        """Read and repair a candidate, or raise UnreadableFileError."""

    @abc.abstractmethod
    def validate_job(self, job: GradingJob[Parsed]) -> list[Diagnostic]:
        """Drop the file errors that are irrelevant. Return why nothing can be graded, or an empty list."""

    @abc.abstractmethod
    def grade_tasks(self, job: GradingJob[Parsed]) -> list[TaskResult]:
        """Select among `job.parsed`, run and score the answers, and add to `job.notes` and `job.autograded`."""

    def diagnose_answer(self, answer: Any) -> None:  # noqa: B027
        """Explain one of a job's `failed_answers`, in its task's result. It must change no score."""

    def grade_submission(self, student: str, files: SubmissionFiles) -> GradedSubmission:
        job, result = self._parse_files(files), Result(id=student, max_score=self.max_score)
        if causes := self.validate_job(job):
            result.add_notes(create_diagnostic("not-graded", causes=causes[:MAX_FILE_ERRORS]))
            return GradedSubmission(result)
        errors = list(job.file_errors.values())[:MAX_FILE_ERRORS]
        job.notes += [create_diagnostic("file-unreadable", error=error) for error in errors]
        result.tasks = self.grade_tasks(job)
        result.score, result.author = sum(task.score or 0 for task in result.tasks), job.author
        result.add_notes(*job.notes)
        for task in result.tasks:
            task.diagnosis = task.diagnosis or create_initial_diagnosis(task)
        return GradedSubmission(result, job.autograded, failed_answers=job.failed_answers)

    def _parse_files(self, files: SubmissionFiles) -> GradingJob[Parsed]:
        job = GradingJob[Parsed](files)
        for name, content in files.items():
            try:
                if not self.is_candidate(name, content):
                    continue
                if content is None:
                    advice = self.backend.limits.get_advice("notebook_mb")
                    raise UnreadableFileError("file-too-large", advice=advice)
                job.parsed[name] = self.parse_file(name, content)
            except UnreadableFileError as error:
                job.file_errors[name] = create_diagnostic("file-error", file=name, cause=error.diagnostic)
        return job

    def grade_isolated(self, student: str, files: SubmissionFiles) -> GradedSubmission:
        """Like `grade_submission`, but an internal error fails only this submission."""
        try:
            graded = self.grade_submission(student, files)
            msgspec.json.encode(graded.result)  # a failure here would otherwise abort the commit of other results
            return graded
        except Exception as error:
            if isinstance(error, BeadboxError | OSError) and not isinstance(error, WorkerLostError):
                raise  # an error in the lesson or on this computer, which would affect every submission
            logger.exception("Grading the submission of %r failed", student)
            cause = create_diagnostic("internal-error", error=type(error).__name__, text=str(error)[:200])
            result = Result(id=student, max_score=self.max_score)
            result.add_notes(create_diagnostic("not-graded", causes=[cause]))
            return GradedSubmission(result, is_internal_error=True)

    def diagnose_isolated(self, student: str, graded: GradedSubmission) -> GradedSubmission:
        """Return `graded` with its diagnoses. Its marks are stored already, so an error here is only logged."""
        is_complete = True
        for answer in graded.failed_answers:
            try:
                self.diagnose_answer(answer)
            except Exception:
                logger.exception("Diagnosing an answer of %r failed", student)
                is_complete = False
        return GradedSubmission(graded.result, is_internal_error=not is_complete)


class Assignment(Protocol):
    """One of our lessons, or a plain nbgrader assignment."""

    course: Course
    name: str
    backend_config: BackendConfig

    def compute_digest(self) -> str:
        """Return a digest of the assignment's own files and settings."""

    def get_notebooks(self) -> dict[str, Notebook]:
        """Return the master notebooks by name, without their solutions."""

    def open_grader(self) -> AbstractContextManager[Grader]: ...

    def create_remote_factory(self) -> GraderFactory: ...


def compute_grader_key(assignment: Assignment, scheduler: str | None) -> str:
    """Return the cache key of results: a digest of the assignment, our code, the back end and its libraries."""
    code = [compute_digest(read_files(Path(__file__).parent.with_name(package))) for package in GRADER_PACKAGES]
    environment = describe_environment(assignment.backend_config)
    return compute_digest({}, assignment.compute_digest(), __version__, code, environment, scheduler)
