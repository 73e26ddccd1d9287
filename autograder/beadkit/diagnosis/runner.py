"""Running edited versions of a student's functions on a task's cases, under a limit of steps."""

import builtins
import contextlib
import difflib
import functools
import math
import pickle
import re
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType, FrameType
from typing import Any

from ..calling import quiet
from ..formatting import format_value
from ..invocation import Outcome, Rules, call_answer, seed_random
from ..resources import LessonContext
from ..serialization import AnyOrder, OneOf, decode_value
from ..tracing import LineTracer
from ..verdict import Case, is_accepted
from .source import Source

FILE_NAME = "<edited answer>"
# A right answer may take this many times the steps of the reference solution.
STEP_FACTOR = 20
MIN_STEP_LIMIT, MAX_STUDENT_STEPS = 300, 50_000
PASSED = 1.0
# Code that may put a list into itself, directly or under a second name. numpy never finishes converting such a list,
# and no trace function can interrupt it.
STORE = r"(?:\.(?:append|extend|insert)\(|\[[^=\n]*\] *=(?!=)| *\+= *\[)"
CYCLE = re.compile(
    rf"(?m)^\s*(?:(\w+){STORE}.*(?<!len\()\b\1\b(?![.\[])"
    rf"|(\w+) = (\w+)$(?s:.*)\b(?:\2{STORE}.*\b\3|\3{STORE}.*\b\2)\b)"
)


@dataclass
class Trial:
    """A case as the runner needs it."""

    pickled_input: bytes
    expected: Any
    seed: int
    reference_steps: int


class CoverageTracer(LineTracer):
    covered_lines: set[int]

    def count_step(self, frame: FrameType, event: str, argument: Any) -> None:
        if frame.f_code.co_filename == FILE_NAME:
            self.covered_lines.add(frame.f_lineno)
        super().count_step(frame, event, argument)


class CandidateRunner:
    """Runs each candidate in a copy of `namespace`, so that it changes none of the student's variables."""

    def __init__(
        self, context: LessonContext, namespace: dict[str, Any], rules: Rules, trials: list[Trial], source: Source
    ) -> None:
        self.context, self.namespace, self.rules, self.trials = context, namespace, rules, trials
        self.known_names = vars(builtins) | namespace
        self.cases = [Case(pickle.loads(trial.pickled_input), trial.expected) for trial in trials]
        self.step_limits = [MIN_STEP_LIMIT + STEP_FACTOR * trial.reference_steps for trial in trials]
        self.step_count, self.deadline = 0, 0.0
        self._rejects_cycles = "numpy" in sys.modules and not CYCLE.search(source.text)
        self._pickle_variable = functools.cache(lambda name: _pickle_data(namespace[name]))

    @contextlib.contextmanager
    def start_session(self, timeout: float) -> Iterator[None]:
        """Candidates may run only inside this context, and fail once `timeout` seconds have passed."""
        self.deadline = time.perf_counter() + timeout
        with self.context.make_current(), quiet(sys.maxsize):
            yield

    @property
    def remaining_seconds(self) -> float:
        return max(0, self.deadline - time.perf_counter())

    def load_candidate(self, text: str) -> dict[str, Any] | None:
        """Return the namespace that has the functions in `text`, or None if `text` is invalid or unsafe."""
        if self._rejects_cycles and CYCLE.search(text):
            return None
        try:
            code, namespace = compile(text, FILE_NAME, "exec"), dict(self.namespace)
            for name in _collect_names(code) & namespace.keys():
                if data := self._pickle_variable(name):
                    namespace[name] = pickle.loads(data)
            exec(code, namespace)
        except Exception:
            return None
        return namespace

    def measure_coverage(self, namespace: dict[str, Any], index: int) -> set[int]:
        """Return the lines that case `index` runs. Its step limit grows if the student's approach needs more steps."""
        tracer = CoverageTracer(
            self.namespace,
            namespace,
            max_steps=self.step_limits[index] + MAX_STUDENT_STEPS,
            timeout=self.remaining_seconds,
        )
        tracer.covered_lines = set()
        self.score_case(namespace, index, tracer)
        if tracer.step_count <= tracer.max_steps:
            self.step_limits[index] = max(self.step_limits[index], min(4 * tracer.step_count, int(tracer.max_steps)))
        return tracer.covered_lines

    def score_case(self, namespace: dict[str, Any], index: int, tracer: LineTracer | None = None) -> float:
        """Return PASSED, or a lower number that grows as the outcome of case `index` nears the expected one."""
        trial, timeout = self.trials[index], self.remaining_seconds
        tracer = tracer or LineTracer(self.namespace, namespace, max_steps=self.step_limits[index], timeout=timeout)
        load_arguments = functools.partial(pickle.loads, trial.pickled_input)
        seed_random(trial.seed)
        try:
            reply = call_answer(self.context, namespace, self.rules, load_arguments, tracer)
            outcome = Outcome(decode_value(reply["value"]), mutates_input="mutates_input" in reply)
            if is_accepted(self.context, self.rules, self.cases[index], outcome):
                return PASSED
            return 0.2 + 0.5 * _measure_similarity(outcome.value, trial.expected)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return 0 if isinstance(error, NameError) else 0.05 + 0.1 * tracer.step_count / (tracer.step_count + 10)
        finally:
            self.step_count += tracer.step_count


def _collect_names(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_collect_names(item) for item in code.co_consts if isinstance(item, CodeType)))


def _pickle_data(value: Any) -> bytes | None:
    """Return None for a function, a module, or a value that cannot be copied."""
    with contextlib.suppress(Exception):  # any code can run in `pickle`
        return None if callable(value) else pickle.dumps(value)
    return None


def _measure_similarity(actual: Any, expected: Any) -> float:
    if isinstance(expected, OneOf):
        return max((_measure_similarity(actual, option) for option in expected.options[:5]), default=0)
    if isinstance(expected, AnyOrder | set) and isinstance(actual, list | tuple | set):
        expected_items = expected.items if isinstance(expected, AnyOrder) else expected
        return _measure_similarity(sorted(actual, key=repr), sorted(expected_items, key=repr))
    if isinstance(actual, int | float) and isinstance(expected, int | float):
        is_comparable = isinstance(expected, float) and 0 < actual * expected < math.inf
        return 0.4 + (0.2 * min(actual / expected, expected / actual) if is_comparable else 0)
    if (
        isinstance(actual, list)
        and isinstance(expected, list)
        and len(actual) == len(expected) > 0
        and isinstance(expected[0], float)
    ):
        return 0.3 + sum(map(_measure_similarity, actual, expected)) / len(expected)
    if isinstance(actual, list | tuple | dict) and isinstance(expected, list | tuple | dict):
        return 0.3 + 0.7 * difflib.SequenceMatcher(None, _list_items(actual), _list_items(expected)).ratio()
    return 0.4 if type(actual) is type(expected) else 0.1 * (actual is not None)


def _list_items(value: Any) -> list[str]:
    return [format_value(item, 60, 5) for item in list(value.items() if isinstance(value, dict) else value)[:20]]
