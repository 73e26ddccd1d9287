"""One program of a submission, loaded in a worker that is restarted whenever a statement ends it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from beadbox.execution.preloading import find_preload_modules
from beadbox.execution.protocol import (
    ExecutionBackend,
    Request,
    RunStatements,
    Worker,
    WorkerStoppedError,
)
from beadbox.grading.lesson.parsed_submission import Step
from beadbox.grading.lesson.programs import build_program
from beadbox.grading.workers import run_with_restarts
from beadbox.lessons.lesson import Lesson
from beadbox.notebook.statements import Statement
from beadkit.diagnostics import Diagnostic
from beadkit.invocation import Outcome

MAX_STARTS = 12
# In multiples of `limits.seconds`: the total time after which statements are skipped, and the charge for a restart.
OPTIONAL_BUDGET, REQUIRED_BUDGET, RESTART_COST = 2, 10, 1 / 3


@dataclass
class ExecutionHistory:
    """What the workers of one submission share."""

    dropped_statements: dict[Statement, str | None] = field(default_factory=dict)  # with the limit that each exceeded
    refusals: dict[Diagnostic, None] = field(default_factory=dict)
    elapsed_seconds: float = 0


@dataclass(frozen=True)
class WorkerSetup:
    backend: ExecutionBackend
    files: Mapping[str, bytes]
    preload_modules: Sequence[str]


class Session:
    def __init__(self, setup: WorkerSetup, lesson: Lesson, steps: list[Step], history: ExecutionHistory) -> None:
        self.program, self._required = build_program(lesson, steps)
        self.errors: dict[Statement, Outcome] = {}
        self._setup, self._history = setup, history
        self._worker: Worker | None = None
        self._load_seconds = 0.0

    def send_request[Response](self, request: Request[Response], timeout: float | None = None) -> Response:
        """Load the program if necessary, and send `request`. Raises WorkerStoppedError."""
        try:
            if not self._worker:
                setup, source = self._setup, "\n".join(statement.text for statement in self.program)
                modules = sorted({*setup.preload_modules, *find_preload_modules(source)})
                self._worker = run_with_restarts(setup.backend, setup.files, modules, self._load_program, MAX_STARTS)
                self._load_seconds = self._worker.elapsed_seconds
            return self._exchange_request(self._worker, request, timeout)
        except WorkerStoppedError:
            self.close()
            raise

    def refund_load_time(self) -> None:
        """Call this if the worker ended through no fault of the submission, which must not pay for loading again."""
        self._history.elapsed_seconds -= self._load_seconds

    def _exchange_request[Response](
        self, worker: Worker, request: Request[Response], timeout: float | None = None
    ) -> Response:
        response = worker.send_request(request, timeout)
        self._history.refusals |= dict.fromkeys(worker.refusals)
        return response

    def _load_program(self, worker: Worker, _restart_count: int) -> bool:
        try:
            # A statement that raised NameError may precede the definition of that name.
            unresolved = self._run_statements(worker, self.program)
            last_bindings = {name: statement for statement in self.program for name in statement.bound_names}
            unresolved = [s for s in unresolved if all(last_bindings[name] is s for name in s.bound_names)]
            self._run_statements(worker, [statement for statement in unresolved if statement in self._required])
        except WorkerStoppedError:
            self._history.elapsed_seconds += RESTART_COST * self._setup.backend.limits.seconds
            return False
        return True

    def _run_statements(self, worker: Worker, statements: list[Statement]) -> list[Statement]:
        """Return the `statements` that raised NameError. One that ends the worker is dropped."""
        unresolved, batch = list[Statement](), list[Statement]()
        for number, statement in enumerate(statements, 1):
            if self._should_run(statement):
                batch.append(statement)
            # Only the last statement of a batch can hang, so it is clear which one to drop.
            if not batch or (batch[-1].is_declaration and number < len(statements)):
                continue
            start_seconds = worker.elapsed_seconds
            try:
                outcomes = self._exchange_request(worker, RunStatements([statement.text for statement in batch]))
            except WorkerStoppedError as stop:
                self._history.dropped_statements[batch[-1]] = stop.limit
                raise
            finally:
                self._history.elapsed_seconds += worker.elapsed_seconds - start_seconds
            errors = [(statement, error) for statement, error in zip(batch, outcomes, strict=False) if error]
            self.errors.update(errors)
            unresolved += [statement for statement, outcome in errors if outcome.error == "NameError"]
            batch = []
        return unresolved

    def _should_run(self, statement: Statement) -> bool:
        budget = REQUIRED_BUDGET if statement in self._required else OPTIONAL_BUDGET
        has_time = self._history.elapsed_seconds < budget * self._setup.backend.limits.seconds
        return statement not in self._history.dropped_statements and (statement.is_declaration or has_time)

    def close(self) -> None:
        if self._worker:
            self._worker.close()
            self._worker = None
