"""Checking that a task's solution passes on the wasm back end, since `build` runs it only natively."""

import contextlib
import threading
from collections.abc import Mapping

from beadbox.execution.protocol import CallFunction, WorkerStoppedError
from beadbox.grading.lesson.parsed_submission import Step
from beadbox.grading.lesson.session import ExecutionHistory, Session, WorkerSetup
from beadbox.lessons.test_suite import TestSuite


class SolutionCheck:
    def __init__(self, suites: Mapping[str, TestSuite], setup: WorkerSetup) -> None:
        self._suites, self._setup = suites, setup
        self._results: dict[str, bool] = {}
        self._lock = threading.Lock()

    def has_failing_solution(self, name: str) -> bool:
        """Whether a right answer to task `name` could fail only because of the back end."""
        if self._setup.backend.name != "wasm" or name not in self._suites:
            return False
        with self._lock:
            if name not in self._results:
                self._results[name] = self._run_solution(self._suites[name])
            return self._results[name]

    def _run_solution(self, suite: TestSuite) -> bool:
        steps = list(map(Step, suite.lesson.references.values()))
        with contextlib.closing(Session(self._setup, suite.lesson, steps, ExecutionHistory())) as session:
            try:
                response = session.send_request(CallFunction(suite.task.rules, suite.pickled_inputs, suite.seed, []))
            except WorkerStoppedError:
                return True
        return any(suite.check_outcomes(response.outcomes))
