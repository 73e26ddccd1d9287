"""Running a student's function on its task's examples, in the notebook's own kernel."""

import contextlib
import functools
import pickle
import time
from typing import Any

from .calling import quiet
from .diagnosis.runner import Trial
from .diagnostics import Diagnostic
from .invocation import STOP_ERRORS, Outcome, Rules, invoke_function
from .resources import LessonContext
from .serialization import decode_value
from .tracing import MIN_LOOP_SECONDS, CallBlocker, LoopGuard
from .verdict import Case, KnownMistake, check_outcome, match_mistake

# By task, the latest function that a check had to stop.
_stopped_functions: dict[str, Any] = {}


def guard_stopped_functions(namespace: dict[str, Any]) -> contextlib.AbstractContextManager[Any]:
    """While `namespace` has a function that a check had to stop, make each call to it fail at once."""
    stopped = {name: function for name, function in _stopped_functions.items() if namespace.get(name) is function}
    return (
        CallBlocker(namespace, [getattr(function, "__code__", None) for function in stopped.values()])
        if stopped
        else contextlib.nullcontext()
    )


class ExampleRun:
    """The run ends early at an example that had to be stopped, since the others would take as long."""

    def __init__(self, context: LessonContext, manifest: dict[str, Any], name: str, namespace: dict[str, Any]) -> None:
        self.start_time, self.task = time.perf_counter(), manifest["tasks"][name]
        self.rules = Rules(**self.task["rules"])
        given = _run_given_code(context, "\n".join(manifest["given"]))
        arguments = [evaluate_arguments(call, name, given) for call in self.task["examples"]]
        expected_values = decode_value(self.task["wanted"], patterns=True)
        seeds = range(len(arguments))
        self.trials = list(map(Trial, map(pickle.dumps, arguments), expected_values, seeds, self.task["steps"]))
        _stopped_functions.pop(name, None)
        self.cases: list[Case] = []
        self.outcomes: list[Outcome] = []
        self.failures: list[Diagnostic | None] = []
        for trial, case in zip(self.trials, map(Case, arguments, expected_values), strict=True):
            load_arguments = functools.partial(pickle.loads, trial.pickled_input)
            guard = LoopGuard(namespace, trial.reference_steps)
            reply = invoke_function(context, namespace, self.rules, load_arguments, trial.seed, tracer=guard)
            self.cases.append(case)
            self.outcomes.append(outcome := Outcome.from_reply(reply))
            self.failures.append(check_outcome(context, self.rules, case, outcome))
            is_slow = time.perf_counter() - self.start_time > MIN_LOOP_SECONDS
            if outcome.error in STOP_ERRORS and outcome.function_name not in manifest["tasks"].keys() - {name}:
                _stopped_functions[name] = namespace[name]
            if outcome.error in STOP_ERRORS or (outcome.error == "RecursionError" and is_slow):
                break

    def find_smallest_failure(self) -> tuple[int, Diagnostic] | None:
        """Return the index of the failing example whose input is smallest, and why it fails."""
        failures = [(index, failure) for index, failure in enumerate(self.failures) if failure]
        sizes = [
            len(trial.pickled_input) + len(call) for trial, call in zip(self.trials, self.task["examples"], strict=True)
        ]
        return min(failures, key=lambda item: sizes[item[0]], default=None)

    def find_known_mistake(self) -> KnownMistake | None:
        count, mistakes = len(self.outcomes), []
        for data in self.task["mistakes"]:
            outcomes = [reply and Outcome.from_reply(reply, patterns=True) for reply in data["outcomes"][:count]]
            mistakes.append(
                KnownMistake(data["id"], data["hint"], outcomes, data["is_failure"][:count], data["reason"])
            )
        return match_mistake(self.rules, self.outcomes, self.failures, mistakes)


def evaluate_arguments(call: str, name: str, namespace: dict[str, Any]) -> tuple:
    """Return the arguments of an example `call` such as `entropy(box)`."""
    return eval(call, namespace | {name: lambda *arguments: arguments})


@functools.cache
def _run_given_code(context: LessonContext, source: str) -> dict[str, Any]:
    """Return the lesson's variables as handed out, since the student may have changed the notebook's."""
    namespace: dict[str, Any] = {}
    with context.make_current(), quiet():
        exec(source, namespace)
    return namespace
