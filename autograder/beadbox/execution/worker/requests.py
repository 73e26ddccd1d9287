"""The requests that a worker serves, and their decoding. `execution.codec` is the grader's side."""

import pickle
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from beadkit.invocation import Rules

if TYPE_CHECKING:
    from beadbox.execution.protocol import CallResult, CellResult, Outcome, Repair, Trace  # noqa: F401

CODEC_VERSION = 1  # the first byte of an encoded request
MAX_REFUSALS = 10  # in one reply
Response = TypeVar("Response")


class Request(Generic[Response]):
    """The base class of requests. `Response` is what `Worker.send_request` returns for it."""


@dataclass(frozen=True)
class RunStatements(Request["list[Outcome | None]"]):
    """Execute top-level statements in order. The response holds the error of each, or None."""

    sources: list[str]


@dataclass(frozen=True)
class CallFunction(Request["CallResult"]):
    """Call the function `rules.name`, or read that variable, once for each tuple of arguments."""

    rules: Rules
    pickled_inputs: list[bytes]
    seed: int
    task_names: list[str]
    reference_steps: int | None = None  # if it is set, an endless loop raises instead of running into the time limit


@dataclass(frozen=True)
class TraceFunction(Request["Trace"]):
    """Record the variables of the first function in `source` on one input."""

    rules: Rules
    pickled_inputs: list[bytes]
    seed: int
    source: str


@dataclass(frozen=True)
class RepairFunction(Request["Repair | None"]):
    """Search for an edit of `source` that passes. The worker then holds solutions, so no student may see its text."""

    rules: Rules
    pickled_inputs: list[bytes]
    seed: int
    source: str
    encoded_expected: list[Any]
    reference_steps: list[int]
    references: list[str]
    timeout: float


@dataclass(frozen=True)
class RunCell(Request["CellResult"]):
    """Execute one cell with IPython's semantics."""

    source: str
    is_teacher_code: bool
    keeps_figures: bool
    student_files: list[str]


def decode_request(message: bytes) -> Request:
    if message[0] != CODEC_VERSION:
        raise ValueError(f"the request has codec version {message[0]}, and the worker has {CODEC_VERSION}")
    return pickle.loads(message[1:])


def restore_frame(frame_class: type, arrays: list[Any], index: Any, columns: Any) -> Any:
    """Return the DataFrame that `codec.PortablePickler` has reduced. Its column labels need not be unique."""
    return frame_class(dict(enumerate(arrays)), index).set_axis(columns, axis=1)
