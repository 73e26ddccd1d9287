"""From the run of a notebook to the score and the feedback of each test cell."""

import builtins
import itertools
import math
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec

from beadbox.core.results import TaskResult
from beadbox.execution.protocol import BackendName, CellResult
from beadbox.grading.diagnosis.initial import add_explanation, parse_functions
from beadbox.grading.diagnosis.wasm_limits import find_divergent_code, find_missing_feature, find_stop_cause
from beadbox.grading.limits import diagnose_worker_stop, score_worker_stop
from beadbox.grading.nbgrader.aligned_notebook import AlignedCell
from beadbox.grading.nbgrader.dependencies import TestDependencies
from beadbox.grading.nbgrader.masters import AssignmentSpec, MasterCell
from beadbox.grading.nbgrader.notebook_run import Failure, NotebookRun
from beadbox.grading.pipeline import SubmissionFiles
from beadkit.diagnosis.explanation import explain_failure
from beadkit.diagnostics import Diagnostic, create_diagnostic, wrap_text
from beadkit.invocation import LIMIT_ERRORS, Outcome

# If the teacher's solution raises one of these, the cause is this computer or the sandbox.
ENVIRONMENT_ERRORS = ("ModuleNotFoundError", "ImportError", "PermissionError", "FileNotFoundError", *LIMIT_ERRORS)
# A test cell that matches evaluates the result of a unittest or doctest suite itself.
READS_SUITE_RESULT = re.compile(r"wasSuccessful|\.(failures|errors|failed)\b")


@dataclass
class TestScorer:
    spec: AssignmentSpec
    run: NotebookRun
    run_solution: Callable[[], NotebookRun]  # called only when a result must be compared with the solution's
    files: SubmissionFiles
    backend_name: BackendName
    notes: list[Diagnostic] = field(default_factory=list)

    def score_test(self, index: int, test: MasterCell, task: TaskResult) -> None:
        cell, earlier_cells = self.run.cells[index], self.run.cells[:index]
        # It tests the answer cells above it, back to the test that precedes them.
        answer_indexes = [i for i, other in enumerate(earlier_cells) if other.is_answer and other.is_code]
        test_indexes = [i for i, other in enumerate(earlier_cells[: max(answer_indexes, default=0)]) if other.is_test]
        tested_cells = earlier_cells[next((i for i in answer_indexes if i > max(test_indexes, default=-1)), index) :]
        task.answer = "\n\n".join(other.text for other in tested_cells if other.is_code and other.is_edited)
        result, dependencies = self._get_result(self.run, cell), TestDependencies(earlier_cells, test)
        if not self._has_failed(self.run, cell):
            self._score_value(result.value, test, task)
        elif environment_cause := self._check_solution(test):
            self.notes.append(create_diagnostic("solution-blocked", cause=environment_cause))
            task.set_status("needs_teacher", create_diagnostic("test-not-run"))
        elif (limit := self.run.stops.get(cell) or LIMIT_ERRORS.get(result.error)) or cell in self.run.stops:
            score_worker_stop(task, limit, self.spec.backend_config.limits, self.spec.cell_timeout)
        elif tested_cells and not task.answer:
            task.set_message(create_diagnostic("not-answered"))
        else:
            self._explain_failure(index, test, task, tested_cells, dependencies)

        cause = self._find_deferral_cause(result, test, tested_cells, dependencies) if task.score else None
        if not cause and task.answer and task.status in ("wrong", "error"):
            cause = self._find_environment_cause(result, dependencies)
        if not cause and task.answer and task.has_failed and self.backend_name == "wasm":
            cause = find_divergent_code(task.answer, cell.text) or self._find_stop_cause([*tested_cells, cell], task)
        if cause:
            self.notes.append(create_diagnostic("test-deferred", name=test.name, cause=cause))
            task.set_status("needs_teacher", *task.diagnostics)

    def _get_result(self, run: NotebookRun, cell: AlignedCell) -> CellResult:
        """Return the result of the test `cell`, with a failed unittest, doctest or pytest suite as its error."""
        result = run.results.get(cell, CellResult())
        failure = result.suite_failure or ("AssertionError" if re.match(r"<ExitCode\.(?!OK)", result.value) else "")
        if not failure or result.error not in ("", "SystemExit") or not cell.master:
            return result
        if not result.error:
            gives_partial_credit = 0 <= (_parse_score(result.value)[0] or -1) < cell.master.points
            # A test of the student's own tests expects them to fail.
            reads_result = READS_SUITE_RESULT.search(cell.text)
            if gives_partial_credit or (reads_result and self._get_solution_result(cell.master).suite_failure):
                return result
        error, _, text = failure.partition(": ")
        return msgspec.structs.replace(result, error=error, text=text, line="")

    def _get_solution_result(self, test: MasterCell) -> CellResult:
        return next(
            (result for cell, result in self.run_solution().results.items() if cell.master is test), CellResult()
        )

    def _has_failed(self, run: NotebookRun, cell: AlignedCell) -> bool:
        result, ignored = self._get_result(run, cell), self.spec.ignored_stderr
        has_stderr = result.stderr and not (ignored and re.search(ignored, result.stderr))
        return bool(cell in run.stops or result.error or has_stderr)

    def _score_value(self, value: str, test: MasterCell, task: TaskResult) -> None:
        """nbgrader passes any `value` that is not a plain number. Here it is a score if the solution returns one."""
        score, is_plain = _parse_score(value)
        if score is not None and not (is_plain and score >= 0):
            expected = self._get_solution_result(test).value
            is_score = (
                expected.endswith(("True", "True_")) if "False" in value else _parse_score(expected)[0] == test.points
            )
            score = (score if score > 0 else 0) if is_score else None
        if score is None or math.isclose(score, test.points):
            task.set_status("passed")
        elif score > test.points and value == self._get_solution_result(test).value:
            task.set_status("passed")  # written for an older nbgrader, which capped it
        elif score > test.points:
            self.notes.append(
                create_diagnostic("score-above-maximum", name=test.name, score=score, max_score=test.points)
            )
            task.set_status("needs_teacher")
        elif task.answer or score:
            task.set_status(
                "wrong", create_diagnostic("partial-credit", score=score, max_score=test.points), partial_score=score
            )

    def _check_solution(self, test: MasterCell) -> Diagnostic | None:
        """If the solution fails `test` too, return the cause in the environment, or else alert the teacher."""
        solution, limits = self.run_solution(), self.spec.backend_config.limits
        if not any(cell.master is test and self._has_failed(solution, cell) for cell in solution.cells):
            return None
        errors: list[CellResult | Failure] = [*failures for failures in solution.failures.values()]
        errors += [self._get_result(solution, cell) for cell in solution.results]
        causes = [
            create_diagnostic("error-text", error=e.error, text=e.text) for e in errors if e.error in ENVIRONMENT_ERRORS
        ]
        causes += [
            diagnose_worker_stop(limit, limits, self.spec.cell_timeout) for limit in solution.stops.values() if limit
        ]
        if any(refusal.code == "refused-subprocess" for refusal in solution.refusals):
            causes.append(create_diagnostic("solution-needs-subprocess", advice=limits.get_advice("processes")))
        causes += [create_diagnostic("solution-refused", refusal=refusal) for refusal in solution.refusals]
        if self.backend_name == "wasm":
            causes.append(create_diagnostic("solution-fails-in-wasm"))
        if not causes:
            self.notes.append(create_diagnostic("solution-fails", name=test.name))
        return causes[0] if causes else None

    def _explain_failure(
        self,
        index: int,
        test: MasterCell,
        task: TaskResult,
        tested_cells: list[AlignedCell],
        dependencies: TestDependencies,
    ) -> None:
        """Once a hidden test has run, any text from the worker may quote it, so only the student's lines are shown."""
        cells, result = self.run.cells, self._get_result(self.run, self.run.cells[index])
        is_secret = any(cell.master and cell.master.has_hidden_tests for cell in cells[: index + 1])
        task.call = result.line if result.line in map(str.strip, test.released_source.splitlines()) else ""
        prefix = "hidden-" if test.has_hidden_tests and not task.call else ""
        is_assertion = result.error in ("", "AssertionError")
        code = f"{prefix}test-failed" if is_assertion else f"{prefix}test-raised"
        diagnostics = [create_diagnostic(code, error=_describe_error_type(result.error))]
        if not is_secret and (text := (result.text or result.stderr).strip()[:300]):
            task.set_reason(wrap_text(text))
        if result.student_line and any(result.student_line in cell.text for cell in cells if not cell.is_locked):
            diagnostics.append(create_diagnostic("raised-at-line", line=result.student_line[:200]))
        earlier_failures = (
            create_diagnostic("earlier-failure", failure=describe_failure(failure, is_secret))
            for cell in cells[:index]
            for failure in (self.run.failures.get(cell, []) if cell.is_edited else [])
            if cell in tested_cells or failure.statement in dependencies.required
        )
        task.set_status("wrong" if is_assertion else "error", *diagnostics, *itertools.islice(earlier_failures, 1))
        # Its tests are opaque cells, so there are no values to relate and no inputs to search for a repair with.
        source, outcome = parse_functions(task.answer), Outcome(line=result.student_line)
        add_explanation(task, explain_failure(source, outcome, None, None, is_known=False))

    def _find_deferral_cause(
        self, result: CellResult, test: MasterCell, tested_cells: list[AlignedCell], dependencies: TestDependencies
    ) -> Diagnostic | None:
        """Return why the points that a test gave are no evidence of a right answer, or None."""
        if name := dependencies.find_replaced_helper():
            return create_diagnostic("helper-replaced", name=name)
        if result.wildcard_classes and not self._get_solution_result(test).wildcard_classes:
            sources = [statement.text for statement in dependencies.required]
            sources += [(data or b"").decode("latin-1") for file, data in self.files.items() if file.endswith(".py")]
            if used := set(result.wildcard_classes) & set(re.findall(r"\w+", "\n".join(sources))):
                return create_diagnostic("wildcard-used", name=min(used))
        if result.test_count is not None:
            expected_count = self._get_solution_result(test).test_count or 0
            has_given_doctests = any(cell.master and ">>>" in cell.master.released_source for cell in tested_cells)
            if result.test_count < expected_count and (has_given_doctests or not result.test_count):
                return create_diagnostic("test-cases-missing", actual=result.test_count, expected=expected_count)
        return None

    def _find_stop_cause(self, cells: list[AlignedCell], task: TaskResult) -> Diagnostic | None:
        """The recursion limit is global, while only the tested code can be slow."""
        all_code = "\n".join(cell.text for cell in self.run.cells if cell.is_code)
        limits = [self.run.stops[cell] for cell in cells if cell in self.run.stops]
        return next(
            filter(None, (find_stop_cause(limit, task.answer if limit else all_code) for limit in limits)), None
        )

    def _find_environment_cause(self, result: CellResult, dependencies: TestDependencies) -> Diagnostic | None:
        """Return the import error or missing feature that a failed test depends on, or None."""
        for failure in [Failure(None, "", result.error, result.text), *(*f for f in self.run.failures.values())]:
            if failure.source and failure.statement not in dependencies.required:
                continue
            if self.backend_name == "wasm" and (cause := find_missing_feature(failure.error, failure.text)):
                return cause
            if failure.error in ("ModuleNotFoundError", "ImportError"):
                module = match[1] if (match := re.search(r"(?:named|from) '(\w+)", failure.text)) else ""
                is_wrong_name = failure.error == "ImportError" and module in sys.stdlib_module_names
                if not is_wrong_name and f"{module}.py" not in self.spec.student_file_names:
                    return create_diagnostic("library-missing", error=failure.error, text=failure.text[:200])
        return None


def describe_failure(failure: Failure, is_secret: bool = False) -> Diagnostic:
    """With `is_secret`, omit the worker's error text, which can quote a hidden test."""
    line, error = failure.source.strip().partition("\n")[0][:100], _describe_error_type(failure.error)
    if not failure.text or (is_secret and failure.statement):
        return create_diagnostic("statement-failed", line=line, error=error)
    return create_diagnostic("statement-failed-with-text", line=line, error=error, text=failure.text[:200].rstrip("."))


def _describe_error_type(name: str) -> Diagnostic:
    """The name of any other class is the worker's text, and may quote a hidden test."""
    return (
        create_diagnostic("builtin-error", name=name) if hasattr(builtins, name) else create_diagnostic("unnamed-error")
    )


def _parse_score(value: str) -> tuple[float | None, bool]:
    """Return the number that a cell shows, and whether nbgrader too would read it as one."""
    number = re.sub(r"^np\.\w+\((.*)\)$", r"\1", re.sub(r"^(np\.)?False_?$", "0", value))
    try:
        return float(number), number == value
    except ValueError:
        return None, False
