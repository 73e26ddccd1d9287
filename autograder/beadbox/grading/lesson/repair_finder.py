"""Searching for the repair of a wrong function in a worker, and verifying it in another."""

import contextlib
from dataclasses import replace

from beadbox.execution.protocol import CallFunction, RepairFunction, WorkerStoppedError
from beadbox.grading.diagnosis.initial import parse_functions
from beadbox.grading.lesson.failed_answers import FailedFunction
from beadbox.grading.lesson.parsed_submission import Step
from beadbox.grading.lesson.scoring import score_task
from beadbox.grading.lesson.session import ExecutionHistory, Session, WorkerSetup
from beadbox.lessons.test_suite import TestSuite
from beadbox.notebook.statements import parse_code
from beadkit.diagnosis.explanation import Repair
from beadkit.diagnosis.messages import EDIT_TEMPLATES
from beadkit.diagnosis.source import Source
from beadkit.serialization import encode_value

SEARCH_SECONDS = 3


class RepairFinder:
    """Serves one task. Equal answers are searched once."""

    def __init__(self, suite: TestSuite, setup: WorkerSetup) -> None:
        self.suite, self.setup = suite, setup
        self._repairs: dict[tuple, Repair | None] = {}

    def find_repair(self, answer: FailedFunction, source: Source) -> Repair | None:
        """Return an edit that passes as in grading: in a new worker, on every input, under the same limits."""
        key = (*(step.statement.text for step in answer.reference_steps), *answer.files.items())
        if key not in self._repairs:
            try:
                repair = self._search_repair(answer, source)
                self._repairs[key] = repair if repair and self._verify_repair(answer, source, repair) else None
            except WorkerStoppedError:
                self._repairs[key] = None
        return self._repairs[key]

    def open_session(self, answer: FailedFunction, repaired_text: str = "") -> contextlib.closing[Session]:
        """Its worker holds solutions, so none of its values or texts may reach a student."""
        steps = [*answer.reference_steps, *map(Step, parse_code(repaired_text).statements)]
        setup = replace(self.setup, files=answer.files)
        return contextlib.closing(Session(setup, self.suite.lesson, steps, ExecutionHistory()))

    def _search_repair(self, answer: FailedFunction, source: Source) -> Repair | None:
        suite, task, lesson = self.suite, self.suite.task, self.suite.lesson
        bodies = [lesson.get_solution_body(task.name), *task.also_right]
        request = RepairFunction(
            task.rules,
            suite.pickled_inputs,
            suite.seed,
            source.text,
            encoded_expected=[encode_value(case.expected) for case in suite.cases],
            reference_steps=suite.reference_steps,
            references=[lesson.render_answer_cell(task.name, body) for body in bodies],
            timeout=SEARCH_SECONDS,
        )
        with self.open_session(answer) as session:
            return session.send_request(request, 2 * SEARCH_SECONDS)

    def _verify_repair(self, answer: FailedFunction, source: Source, repair: Repair) -> bool:
        has_valid_changes = all(
            kind in EDIT_TEMPLATES and 0 < line <= len(source.lines) for line, kind in repair.changes
        )
        if not (has_valid_changes and parse_functions(repair.text)):
            return False
        suite = self.suite
        request = CallFunction(suite.task.rules, suite.pickled_inputs, suite.seed, list(suite.lesson.tasks))
        with self.open_session(answer, repair.text) as session:
            response = session.send_request(request)
        return score_task(suite, response.outcomes, response.shortcut, self.setup.backend.limits).status == "passed"
