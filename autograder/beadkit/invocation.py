"""Calling a student's function on one input, and recording the outcome as JSON data."""

import linecache
import random
import sys
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

from .calling import MAX_OUTPUT_LENGTH, quiet
from .resources import LessonContext
from .serialization import MAX_DEPTH, MAX_ITEMS, decode_value, encode_value

# The exceptions that mean a limit was exceeded, with the name of its setting.
LIMIT_ERRORS = {
    "MemoryError": "memory_mb",
    "PrintedTooMuch": "output_mb",
    "ResultTooBig": "result_items",
    "ResultTooDeep": "result_depth",
}
# After one of these, the remaining inputs would only take as long to fail in the same way.
STOP_ERRORS = {*LIMIT_ERRORS, "EndlessLoop", "ExecutionStopped"}


@dataclass(frozen=True)
class Rules:
    """How a task's function is called and its result compared. Students get these, so they hold no solution."""

    name: str
    probe: str | None = None
    accept: str | None = None
    draws: int = 0
    keeps_inputs: bool = False
    forbid: tuple[str, ...] = ()
    tolerance: tuple[float, float] = (1e-6, 1e-9)


@dataclass
class Outcome:
    """A decoded reply of `invoke_function`."""

    value: Any = None
    error: str = ""  # the exception's class name
    text: str = ""  # the exception's message
    line: str = ""  # the innermost line of the student's in the traceback
    function_name: str = ""  # of the function that holds `line`
    printed: str = ""
    warning: str = ""
    mutates_input: bool = False

    @classmethod
    def from_reply(cls, reply: Any, depth: int = MAX_DEPTH, *, patterns: bool = False) -> "Outcome":
        """Raise ValueError unless the untrusted `reply` has exactly one of `value` and `error`."""
        if not isinstance(reply, dict) or ("value" in reply) == bool(reply.get("error")):
            raise ValueError("reply must have either a value or an error")
        keys = reply.keys() & {"error", "text", "line", "function_name", "printed", "warning"}
        value = decode_value(reply.get("value"), depth, patterns=patterns)
        # An exception's text can hold a lone surrogate, which cannot be stored.
        texts = {key: str(reply[key])[:500].encode(errors="replace").decode() for key in keys}
        return cls(value, mutates_input="mutates_input" in reply, **texts)


def seed_random(seed: int) -> None:
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed)


def call_answer(
    context: LessonContext,
    namespace: dict[str, Any],
    rules: Rules,
    create_arguments: Callable[[], tuple],
    tracer: AbstractContextManager[Any],
    result_limits: tuple[int, ...] = (MAX_DEPTH, MAX_ITEMS),
) -> dict[str, Any]:
    """Like `invoke_function`, but the caller seeds `random`, captures the output and handles exceptions."""
    reply: dict[str, Any] = {}

    def call_once() -> Any:
        if rules.name not in namespace:
            raise NameError(f"name {rules.name!r} is not defined")
        answer = namespace[rules.name]
        if not callable(answer):
            return answer
        arguments = create_arguments()
        result = probe(answer, *arguments) if probe else answer(*arguments)
        if rules.keeps_inputs and repr(encode_value(arguments)) != repr(encode_value(create_arguments())):
            reply["mutates_input"] = True
        return result

    probe = context.load_module("rules")[rules.probe] if rules.probe else None
    with tracer:  # encoding runs the student's code too, if the result is a generator
        result = [call_once() for _ in range(rules.draws)] if rules.draws else call_once()
        reply["value"] = encode_value(result, *result_limits)
    return reply


def invoke_function(
    context: LessonContext,
    namespace: dict[str, Any],
    rules: Rules,
    create_arguments: Callable[[], tuple],
    seed: int,
    limits: tuple[int, int, int] = (MAX_OUTPUT_LENGTH, MAX_DEPTH, MAX_ITEMS),
    tracer: AbstractContextManager[Any] | None = None,
) -> dict[str, Any]:
    """Call the function `rules.name` in `namespace`, or read that variable. Return a reply for `Outcome.from_reply`."""
    seed_random(seed)
    with context.make_current(), quiet(limits[0]) as output:
        try:
            reply = call_answer(context, namespace, rules, create_arguments, tracer or nullcontext(), limits[1:])
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            reply = describe_exception(error, namespace)
    return reply | {key: text for key, text in (("printed", output.prefix), ("warning", output.warning)) if text}


def format_exception_message(error: BaseException) -> str:
    """Return the message of `error`, including Python's "Did you mean" suggestion."""
    if isinstance(error, ModuleNotFoundError):  # for these, Python 3.15 lists directories that a worker may not read
        return str(error)
    return traceback.format_exception_only(error)[-1].partition(": ")[2].strip()


def describe_exception(error: BaseException, namespace: dict[str, Any]) -> dict[str, str]:
    """Return the reply for `error`. It quotes only code whose globals are `namespace`."""
    reply = {"error": type(error).__name__, "text": format_exception_message(error)[:300]}
    for frame, line_number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals is namespace:
            reply["line"] = linecache.getline(frame.f_code.co_filename, line_number).strip()[:200]
            reply["function_name"] = frame.f_code.co_name
    return reply
