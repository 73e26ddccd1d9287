"""The test cases of one task, with the outcomes of its reference solution and of each known mistake."""

import contextlib
import functools
import pickle
import threading
from random import Random
from typing import Any

from beadbox.core.errors import LessonError
from beadbox.declare import Task
from beadbox.lessons.lesson import Lesson, add_error_context
from beadbox.lessons.named_mistakes import read_named_mistakes
from beadkit.calling import quiet
from beadkit.diagnostics import Diagnostic, render_diagnostic
from beadkit.example_run import evaluate_arguments
from beadkit.formatting import format_value
from beadkit.invocation import Outcome, invoke_function, seed_random
from beadkit.serialization import decode_value, encode_value
from beadkit.tracing import ExecutionStopped, LineTracer
from beadkit.verdict import Case, KnownMistake, check_outcome, convert_to_pattern, diagnose_exception

# An author's code uses the process's one `random` state and standard output.
AUTHOR_CODE_LOCK = threading.RLock()


class TestSuite:
    """The examples come first. With `seed=None` there are only the examples."""

    def __init__(self, lesson: Lesson, task: Task, seed: str | None) -> None:
        self.lesson, self.task, self.context = lesson, task, lesson.context
        self.location = f"notebooks/{lesson.name}/checks.py, task {task.name}"
        self._known_mistakes: list[KnownMistake] | None = None
        namespace, rng = lesson.run_solution(), Random(f"{seed} {task.name}")
        with AUTHOR_CODE_LOCK, add_error_context(self.location), self.context.make_current(), quiet():
            self.seed = 0 if seed is None else rng.randrange(2**31)
            seed_random(self.seed)
            self.pickled_inputs = [
                pickle.dumps(evaluate_arguments(call, task.name, namespace)) for call in task.examples
            ]
            # Each input is pickled as it is yielded, since a generator may go on to change it.
            self.pickled_inputs += [] if seed is None else map(_pickle_arguments, task.inputs(rng))
            self.cases = [
                Case(pickle.loads(pickled), self._compute_expected_value(pickled, case_seed))
                for case_seed, pickled in enumerate(self.pickled_inputs, self.seed)
            ]

    def _compute_expected_value(self, pickled_input: bytes, seed: int, tracer: LineTracer | None = None) -> Any:
        if expect := self.task.expect:
            with tracer or contextlib.nullcontext():
                return decode_value(encode_value(expect(*pickle.loads(pickled_input))), patterns=True)
        if (outcome := self._run_case(self.lesson.run_solution(), pickled_input, seed, tracer)).error:
            reason = render_diagnostic(diagnose_exception(outcome))
            raise LessonError(f"the solution fails on one of its inputs. {reason}")
        return outcome.value

    def create_case(self, arguments: tuple) -> Case | None:
        """Return the case of `arguments` that no generator made, or None if the solution fails on them."""
        tracer = LineTracer(self.lesson.run_solution(), max_steps=2 * max(self.reference_steps) + 100)
        with AUTHOR_CODE_LOCK, self.context.make_current(), quiet(), contextlib.suppress(Exception, ExecutionStopped):
            return Case(arguments, self._compute_expected_value(pickle.dumps(arguments), self.seed, tracer))
        return None

    def _run_case(
        self, namespace: dict[str, Any], pickled: bytes, seed: int, tracer: LineTracer | None = None
    ) -> Outcome:
        load_arguments = functools.partial(pickle.loads, pickled)
        with AUTHOR_CODE_LOCK:
            return Outcome.from_reply(
                invoke_function(self.context, namespace, self.task.rules, load_arguments, seed, tracer=tracer)
            )

    def run_cases(self, namespace: dict[str, Any]) -> list[Outcome]:
        """Call the task's function in this process. Never pass a student's `namespace`, unless this is their kernel."""
        return [self._run_case(namespace, pickled, seed) for seed, pickled in enumerate(self.pickled_inputs, self.seed)]

    @functools.cached_property
    def reference_steps(self) -> list[int]:
        """How many lines the solution runs for each case."""
        namespace = self.lesson.run_solution()
        tracers = [LineTracer(namespace) for _ in self.cases]
        for seed, (pickled, tracer) in enumerate(zip(self.pickled_inputs, tracers, strict=True), self.seed):
            self._run_case(namespace, pickled, seed, tracer)
        return [tracer.step_count for tracer in tracers]

    def format_call(self, index: int) -> str:
        examples = self.task.examples
        return examples[index] if index < len(examples) else format_call(self.task.name, self.cases[index].arguments)

    def check_outcomes(self, outcomes: list[Outcome]) -> list[Diagnostic | None]:
        return [check_outcome(self.context, self.task.rules, *pair) for pair in zip(self.cases, outcomes, strict=True)]

    def run_known_mistakes(self) -> list[KnownMistake]:
        """Return each declared or named mistake with its outcomes, which are computed on the first call."""
        if self._known_mistakes is None:
            known = []
            for mistake in self.task.mistakes:
                with add_error_context(self.location):
                    outcomes = self.run_cases(self.lesson.create_variant_namespace(self.task.name, mistake))
                is_failure = list(map(bool, self.check_outcomes(outcomes)))
                patterns: list[Outcome | None] = list(map(convert_to_pattern, outcomes, self.cases))
                known.append(KnownMistake(mistake.id, mistake.hint, patterns, is_failure, mistake.reason))
            for named in read_named_mistakes(self.lesson.course, self.lesson.name):
                if named.task == self.task.name:
                    known.append(named.apply_to_cases(self.cases))
            self._known_mistakes = known
        return self._known_mistakes


def format_call(name: str, arguments: tuple) -> str:
    # With all digits, or an input next to a boundary would be shown on it.
    return f"{name}({', '.join(format_value(argument, 600, digits=17) for argument in arguments)})"


def _pickle_arguments(arguments: tuple) -> bytes:
    if not isinstance(arguments, tuple):
        raise LessonError("its generator must yield tuples of arguments, such as `(labels,)`")
    return pickle.dumps(arguments)
