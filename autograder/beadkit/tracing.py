"""Stopping a student's code from a trace function. A browser's Python has neither signals nor threads."""

import itertools
import linecache
import re
import sys
import time
import traceback
from types import FrameType
from typing import Any

from .formatting import format_value

# After the first time, a loop is stopped if it makes no progress. After the second, a `while` loop is stopped in any
# case, since grading would time out too.
MIN_LOOP_SECONDS, MAX_WHILE_SECONDS, TIMEOUT_SECONDS = 0.1, 1, 10
MIN_ITERATIONS = 500  # beyond those that the reference solution can explain
MAX_SLOW_DEPTH = 200  # of calls, after `MIN_LOOP_SECONDS`
# The time and the sizes of variables are checked this often. A list can double in every iteration of a loop.
CHECK_INTERVAL = 0.001
# So many checks in a row must find no progress.
STALLED_CHECK_COUNT = 10


class ExecutionStopped(BaseException):
    """Not an Exception, so that a student's `except Exception` does not suppress it."""

    def __init__(self, tracer: "LineTracer") -> None:
        self._tracer = tracer

    def __str__(self) -> str:
        return ""

    def __del__(self) -> None:
        # Python unsets a trace function that raises, and a bare `except` may have swallowed this.
        self._tracer.repeat_stop(type(self))


class EndlessLoop(ExecutionStopped):
    pass


class LineTracer:
    """A context manager that counts the lines run by functions whose globals are one of at most two `namespaces`."""

    max_variable_length = 200_000

    def __init__(self, *namespaces: dict[str, Any], max_steps: float = float("inf"), timeout: float = TIMEOUT_SECONDS):
        self.step_count, self.max_steps = 0, max_steps
        self._namespaces, self._timeout, self._is_active = namespaces, timeout, False

    def __enter__(self) -> "LineTracer":
        self._start_time = time.perf_counter()
        self._next_check, self._deadline = self._start_time + CHECK_INTERVAL, self._start_time + self._timeout
        self._previous, self._is_active = sys.gettrace(), True
        sys.settrace(self._trace_call)
        return self

    def __exit__(self, *_: object) -> None:
        self._is_active = False
        sys.settrace(self._previous)

    def repeat_stop(self, error_type: type[ExecutionStopped]) -> None:
        """Raise `error_type` again at the next line of the traced code."""

        def raise_error(_frame: FrameType, event: str, _argument: Any) -> None:
            if event == "line":
                raise error_type(self)

        if self._is_active:
            for frame, _ in traceback.walk_stack(sys._getframe()):
                if self._is_traced(frame):
                    frame.f_trace = raise_error
            sys.settrace(self._trace_call)

    def _is_traced(self, frame: FrameType) -> bool:
        return frame.f_globals is self._namespaces[0] or frame.f_globals is self._namespaces[-1]

    def _trace_call(self, frame: FrameType, _event: str, _argument: Any) -> Any:
        return self.create_frame_tracer(frame) if self._is_traced(frame) else None

    def create_frame_tracer(self, frame: FrameType) -> Any:
        return self.count_step

    def count_step(self, frame: FrameType, event: str, _argument: Any) -> None:
        """Python keeps a frame's trace function if it returns None."""
        self.step_count += 1
        if self.step_count > self.max_steps and event == "line":
            raise ExecutionStopped(self)
        if time.perf_counter() > self._next_check and event == "line":
            self._check_resources(frame)

    def _check_resources(self, frame: FrameType) -> None:
        self._next_check = time.perf_counter() + CHECK_INTERVAL
        max_length = max(map(_get_length, frame.f_locals.values()), default=0)
        if self._next_check > self._deadline or max_length > self.max_variable_length:
            raise ExecutionStopped(self)


class LoopGuard(LineTracer):
    """Raises EndlessLoop at the header of a loop that has run far longer than `reference_steps` can explain."""

    max_variable_length = 5_000_000

    def __init__(self, namespace: dict[str, Any], reference_steps: int, timeout: float = TIMEOUT_SECONDS) -> None:
        super().__init__(namespace, timeout=timeout)
        self._max_iterations, self._depth = MIN_ITERATIONS + 2 * reference_steps, 0
        self._states: list[object] = []
        self._next_state_time = 0.0

    def create_frame_tracer(self, frame: FrameType) -> Any:
        iteration_counts: dict[int, int] = {}  # of the current run of each loop, by the line of its header
        previous_line, self._depth = 0, self._depth + 1
        if self._depth > MAX_SLOW_DEPTH and time.perf_counter() - self._start_time > MIN_LOOP_SECONDS:
            raise RecursionError("maximum recursion depth exceeded")
        if time.perf_counter() > self._next_check:
            self._check_resources(frame)

        def trace_line(frame: FrameType, event: str, _argument: Any) -> None:
            nonlocal previous_line
            if event == "line":
                if (line := frame.f_lineno) <= previous_line:
                    count = iteration_counts[line] = iteration_counts.get(line, 0) + 1
                    if count > self._max_iterations and time.perf_counter() > self._next_state_time:
                        self._check_progress(frame)
                    if time.perf_counter() > self._next_check:
                        self._check_resources(frame)
                elif line in iteration_counts:
                    del iteration_counts[line]
                previous_line = line
            elif event == "return":
                self._depth -= 1

        return trace_line

    def _check_progress(self, frame: FrameType) -> None:
        self._next_state_time = time.perf_counter() + CHECK_INTERVAL
        seconds, variables = self._next_state_time - self._start_time, dict(frame.f_locals)
        header = linecache.getline(frame.f_code.co_filename, frame.f_lineno).strip()
        if is_while := bool(re.match(r"while\b", header)):
            names = [name for name in re.findall(r"\w+", header) if name in variables] or variables
            self._states.append(
                [(_get_length(variables[name]), format_value(variables[name], 200, 17)) for name in names]
            )
        elif (match := re.match(r"for .* in (\w+):", header)) and type(variables.get(match[1])) is list:
            self._states.append(len(variables[match[1]]))
        else:
            return
        del self._states[:-STALLED_CHECK_COUNT]
        # A `while` loop must change what it tests, and a `for` loop must not keep lengthening its list.
        is_stalled = sum((a == b) == is_while for a, b in itertools.pairwise(self._states)) == STALLED_CHECK_COUNT - 1
        if (is_stalled and seconds > MIN_LOOP_SECONDS) or (is_while and seconds > MAX_WHILE_SECONDS):
            raise EndlessLoop(self)


class CallBlocker(LineTracer):
    """Raises EndlessLoop on entering one of `codes`, and limits nothing else."""

    def __init__(self, namespace: dict[str, Any], codes: list[Any]) -> None:
        super().__init__(namespace)
        self._codes = codes

    def create_frame_tracer(self, frame: FrameType) -> Any:
        if frame.f_code in self._codes:
            raise EndlessLoop(self)


def _get_length(value: Any) -> int:
    return len(value) if type(value) in (list, tuple, str) else value.bit_length() if type(value) is int else 0
