"""Running one submission's functions and questions in workers. `retries.py` decides which runs to make."""

import contextlib
import itertools
import pickle
from collections.abc import Collection, Mapping

from beadbox.core.results import Status, TaskResult
from beadbox.declare import Question
from beadbox.execution.protocol import CallFunction, WorkerStoppedError
from beadbox.grading.diagnosis.environment import find_environment_cause
from beadbox.grading.diagnosis.wasm_limits import find_divergent_code, find_stop_cause
from beadbox.grading.lesson.parsed_submission import ParsedSubmission, Step
from beadbox.grading.lesson.programs import find_called_tasks, substitute_references
from beadbox.grading.lesson.scoring import create_result, score_question, score_task
from beadbox.grading.lesson.session import ExecutionHistory, Session, WorkerSetup
from beadbox.grading.limits import score_worker_stop
from beadbox.lessons.test_suite import TestSuite
from beadbox.notebook.cells import get_source
from beadbox.notebook.statements import Statement, find_dependencies
from beadkit.diagnostics import Diagnostic, create_diagnostic
from beadkit.invocation import Outcome, Rules
from beadkit.verdict import KnownMistake


class TaskEvaluator:
    def __init__(self, submission: ParsedSubmission, suites: Mapping[str, TestSuite], setup: WorkerSetup) -> None:
        self.submission, self.suites, self.setup, self.limits = submission, suites, setup, setup.backend.limits
        self.history, self._is_wasm = ExecutionHistory(), setup.backend.name == "wasm"
        self.notes: list[Diagnostic] = []
        self.results: dict[str, TaskResult] = {}  # of the answers graded so far
        self.environment_causes: dict[str, Diagnostic] = {}  # why an answer may pass on the student's computer
        self._reference_results: dict[tuple, TaskResult] = {}
        self.main_session = Session(setup, submission.lesson, submission.steps, self.history)

    def close(self) -> None:
        self.main_session.close()

    def open_session(self, steps: list[Step], history: ExecutionHistory) -> contextlib.closing[Session]:
        return contextlib.closing(Session(self.setup, self.submission.lesson, steps, history))

    def run_question(self, session: Session, name: str) -> TaskResult:
        lesson = self.submission.lesson
        question = lesson.items[name]
        assert isinstance(question, Question)
        try:
            (outcome,) = session.send_request(CallFunction(Rules(name), [pickle.dumps(())], 0, [])).outcomes
        except WorkerStoppedError as stop:
            return score_worker_stop(create_result(question), stop.limit, self.limits)
        if session is self.main_session and outcome.error:
            self._diagnose_environment(name, [outcome])
        prompt = get_source(self.submission.get_question_cell(name))
        return score_question(question, outcome, lesson.run_solution()[name], prompt)

    def run_task(self, session: Session, name: str, timeout: float | None = None) -> TaskResult:
        suite = self.suites[name]
        request = CallFunction(suite.task.rules, suite.pickled_inputs, suite.seed, [*self.suites])
        try:
            response = session.send_request(request, timeout)
        except WorkerStoppedError as stop:
            if session is self.main_session and self._is_wasm and not timeout:
                # The recursion limit is global, while only the task's own code can be slow.
                statements = find_dependencies([name], session.program)[1] if stop.limit else session.program
                if cause := find_stop_cause(stop.limit, self._join_own_code(statements)):
                    self.environment_causes[name] = cause
            return score_worker_stop(create_result(suite.task), stop.limit, self.limits)
        result = score_task(suite, response.outcomes, response.shortcut, self.limits, session.program)
        if session is self.main_session and result.call:
            failures = suite.check_outcomes(response.outcomes)
            self._diagnose_environment(name, list(itertools.compress(response.outcomes, failures)))
            # Some changes in pandas 3 give neither an error nor a warning.
            fails_example = any(failures[: len(suite.task.examples)])
            if fails_example and name in self.submission.passed_self_checks and b"pandas" in suite.pickled_inputs[0]:
                self.environment_causes.setdefault(name, create_diagnostic("other-pandas-version"))
        return result

    def _diagnose_environment(self, name: str, failures: list[Outcome]) -> None:
        dependencies = find_dependencies([name], self.main_session.program)[1]
        errors = [error for statement, error in self.main_session.errors.items() if statement in dependencies]
        cause = find_environment_cause(failures, errors, self._is_wasm)
        if not cause and self._is_wasm:
            cause = find_divergent_code(self._join_own_code(dependencies))
        if cause:
            self.environment_causes[name] = cause

    def _join_own_code(self, statements: Collection[Statement]) -> str:
        steps = [step for step in self.submission.steps if not step.is_given and step.statement in statements]
        return "\n".join(step.statement.text for step in steps)

    def defer_answer(self, result: TaskResult, cause: Diagnostic) -> None:
        self.environment_causes[result.name], result.mistake = cause, None
        result.set_status("needs_teacher", create_diagnostic("deferred", cause=cause))

    def run_with_reference_dependencies(self, name: str, steps: list[Step]) -> tuple[bool, KnownMistake | None]:
        """Return whether task `name` passes with the teacher's versions of the tasks that it calls, and its mistake.

        That worker holds solutions, so no value, text or history leaves it.
        """
        if (key := (name, *steps)) not in self._reference_results:
            dropped_statements, elapsed_seconds = dict(self.history.dropped_statements), self.history.elapsed_seconds
            history = ExecutionHistory(dropped_statements, elapsed_seconds=elapsed_seconds)
            with self.open_session(substitute_references(self.submission, name, steps), history) as session:
                self._reference_results[key] = self.run_task(session, name)
        result = self._reference_results[key]
        known_mistakes = self.suites[name].run_known_mistakes() if result.mistake else []
        return result.status == "passed", next((item for item in known_mistakes if item.id == result.mistake), None)

    def get_failed_dependencies(self, name: str, status: Status | None = None) -> list[str]:
        """Return the earlier tasks that `name` calls and that failed, with this `status` if one is given."""
        statuses = {task: self.results[task].status for task in find_called_tasks(self.submission, name)}
        return [task for task, actual in statuses.items() if actual != "passed" and status in (None, actual)]
