"""The interface between graders and back ends. Workers import the requests too, so `worker.requests` defines them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

import msgspec

from beadbox.core.settings import Limits
from beadbox.execution.worker.requests import (  # noqa: F401
    CallFunction,
    RepairFunction,
    Request,
    RunCell,
    RunStatements,
    TraceFunction,
)
from beadkit.diagnosis.explanation import Repair  # noqa: F401
from beadkit.diagnosis.trace_table import Trace  # noqa: F401
from beadkit.diagnostics import Diagnostic
from beadkit.invocation import Outcome

type BackendName = Literal["process", "wasm"]


class CallResult(msgspec.Struct):
    outcomes: list[Outcome]  # one for each input
    shortcut: str | None  # the member of `Rules.forbid` that the function uses


class CellResult(msgspec.Struct):
    outputs: list[dict[str, Any]] = []
    value: str = ""  # of the last expression
    stderr: str = ""  # what the teacher's own code wrote to it
    error: str = ""  # the exception's class name
    text: str = ""  # the exception's message
    line: str = ""  # of this cell, through which the exception passed
    student_line: str = ""  # of the student's code, at which it was raised
    completed_count: int = 0  # top-level statements that ran before the error
    test_count: int | None = None  # unittest tests and doctest examples; None if no suite ran
    suite_failure: str = ""  # the first among them, as `ErrorType: message`
    wildcard_classes: list[str] = []  # classes whose instances match any value


class WorkerStoppedError(Exception):
    """The submission ended its worker. `limit` names the exceeded setting; None means a crash or an invalid reply."""

    def __init__(self, limit: str | None = None) -> None:
        self.limit = limit


class Worker(Protocol):
    """One isolated interpreter. Its responses are validated, but their content is the submission's to choose."""

    elapsed_seconds: float  # the time charged to its requests

    @property
    def refusals(self) -> list[Diagnostic]:
        """The operations refused so far, with codes from `core.refusal_messages`."""

    def send_request[Response](self, request: Request[Response], timeout: float | None = None) -> Response:
        """`timeout` replaces `limits.seconds`. Raises WorkerStoppedError, or WorkerLostError for an external cause."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class BackendConfig:
    protected_paths: Sequence[Path]  # no worker may read them
    limits: Limits
    interpreter: str = ""  # a path or a command; empty for the interpreter that runs beadbox
    name: BackendName | None = None  # None for the default of the computer that runs the workers
    is_trusted: bool = False  # whether the code may run where the process back end has no sandbox
    required_modules: frozenset[str] = frozenset()  # the top-level modules that the teacher's code imports


class ExecutionBackend(Protocol):
    name: BackendName
    limits: Limits

    def start_worker(self, files: Mapping[str, bytes], preload_modules: Sequence[str] = ()) -> Worker:
        """Start a worker whose working directory holds `files`. Importing `preload_modules` counts against no limit."""

    def is_installed(self, module: str) -> bool:
        """Whether workers have the third-party package `module`."""

    def close(self) -> None:
        """End every worker, even in the middle of a request."""
