"""The grader's side of the wire format: a request is a versioned pickle, and a reply is untrusted JSON."""

import contextlib
import functools
import io
import json
import operator
import pickle
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import msgspec
lazy import numpy
lazy import pandas

from beadbox.core.refusal_messages import REFUSAL_TEMPLATES
from beadbox.execution.protocol import (
    CallFunction,
    CallResult,
    CellResult,
    RepairFunction,
    Request,
    RunStatements,
    TraceFunction,
    WorkerStoppedError,
)
from beadbox.execution.worker.requests import CODEC_VERSION, MAX_REFUSALS, restore_frame
from beadkit.diagnosis.explanation import Repair
from beadkit.diagnosis.trace_table import MAX_TRACE_BYTES, Trace
from beadkit.diagnostics import Diagnostic
from beadkit.invocation import Outcome

PICKLE_PROTOCOL = 5  # the newest that Python 3.10 reads


def encode_request(request: Request) -> bytes:
    return bytes([CODEC_VERSION]) + pickle.dumps(request, PICKLE_PROTOCOL)


def convert_inputs(request: Request) -> tuple[Request, set[str]]:
    """Return `request` with portable pickles as its inputs, and the libraries that they need."""
    if not isinstance(request, CallFunction | TraceFunction | RepairFunction):
        return request, set()
    conversions = [create_portable_pickle(pickled_input) for pickled_input in request.pickled_inputs]
    pickled_inputs = [pickled_input for pickled_input, _ in conversions]
    return replace(request, pickled_inputs=pickled_inputs), {*libraries for _, libraries in conversions}


@functools.lru_cache(maxsize=4096)  # every submission gets the same inputs
def create_portable_pickle(pickled_input: bytes) -> tuple[bytes, set[str]]:
    """Return a pickle that other versions of numpy and pandas can load, and which of those libraries it needs."""
    pickler = PortablePickler(buffer := io.BytesIO())
    pickler.dump(pickle.loads(pickled_input))
    return buffer.getvalue(), pickler.libraries


class PortablePickler(pickle.Pickler):
    """Reduces numpy and pandas objects to public constructors. Their own pickles name private modules, which move."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, PICKLE_PROTOCOL)
        self.libraries: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        library = type(value).__module__.partition(".")[0]
        if library not in ("numpy", "pandas"):
            return NotImplemented
        self.libraries.add(library)
        if type(value) is numpy.ndarray:
            return numpy.ndarray, (0,), value.__reduce__()[2]
        if isinstance(value, numpy.generic):
            return operator.getitem, (numpy.asarray(value), ())
        return _reduce_pandas_object(value) if library == "pandas" else NotImplemented


def _reduce_pandas_object(value: Any) -> Any:
    match value:
        case pandas.DataFrame():
            arrays = [column.array for _, column in value.items()]
            return restore_frame, (pandas.DataFrame, arrays, value.index, value.columns)
        case pandas.Series():
            return pandas.Series, (value.array, value.index, None, value.name)
        case pandas.Index() if not isinstance(value, pandas.RangeIndex | pandas.MultiIndex):
            return functools.partial(pandas.Index, name=value.name), (value.array,)
        case pandas.Categorical():
            return pandas.Categorical, (value.tolist(), value.categories, value.ordered)
        # pandas 2 has no `str` dtype, so each version infers the dtype of text as its `read_csv` would.
        case pandas.api.extensions.ExtensionArray() if value.dtype.name in ("str", numpy.asarray(value).dtype.name):
            return numpy.asarray, (numpy.asarray(value),)
        case pandas.api.extensions.ExtensionArray():
            return pandas.array, (value.tolist(), value.dtype.name)
    return NotImplemented


@contextlib.contextmanager
def _reject_invalid_reply() -> Iterator[None]:
    """A submission can make its worker send anything, so an invalid reply counts as a crash."""
    try:
        yield
    except ValueError, KeyError, RecursionError, msgspec.ValidationError:
        raise WorkerStoppedError from None


@_reject_invalid_reply()
def parse_reply(message: bytes, object_hook: Callable[[dict], dict] | None = None) -> dict[str, object]:
    return msgspec.convert(json.loads(message, object_hook=object_hook), dict[str, Any])


@_reject_invalid_reply()
def decode_response(request: Request, reply: dict[str, object], max_depth: int) -> Any:
    """Return the response to `request` that `reply` holds. A function's result may nest to `max_depth`."""
    match request:
        case RunStatements():
            errors = msgspec.convert(reply["errors"], list[dict[str, str] | None])
            return [Outcome.from_reply(error) if error else None for error in errors]
        case CallFunction():
            outcomes = [Outcome.from_reply(call, max_depth) for call in msgspec.convert(reply["replies"], list)]
            if len(outcomes) != len(request.pickled_inputs):
                raise WorkerStoppedError
            shortcut = next((name for name in request.rules.forbid if name == reply.get("shortcut")), None)
            return CallResult(outcomes, shortcut)
        case TraceFunction():
            return _decode_trace(reply["trace"])
        case RepairFunction():
            return msgspec.convert(reply["repair"], Repair | None)
    return msgspec.convert(reply, CellResult)


def _decode_trace(data: object) -> Trace:
    if len(msgspec.json.encode(data)) > MAX_TRACE_BYTES:  # encoding also rejects a lone surrogate
        raise WorkerStoppedError
    return msgspec.convert(data, Trace)


@_reject_invalid_reply()
def decode_refusals(reply: dict[str, object]) -> list[Diagnostic]:
    return [
        Diagnostic(
            code,
            {"target": target[:200].encode(errors="replace").decode()} if "{target}" in REFUSAL_TEMPLATES[code] else {},
        )
        for code, target in msgspec.convert(reply.get("refused", []), list[tuple[str, str]])[:MAX_REFUSALS]
    ]
