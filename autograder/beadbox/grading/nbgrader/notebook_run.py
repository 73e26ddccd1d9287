"""Running an aligned notebook from top to bottom, in a worker that is restarted whenever a cell ends it."""

from collections.abc import Mapping
from typing import NamedTuple

from beadbox.execution.preloading import find_preload_modules
from beadbox.execution.protocol import CellResult, ExecutionBackend, RunCell, Worker, WorkerStoppedError
from beadbox.grading.nbgrader.aligned_notebook import AlignedCell
from beadbox.grading.nbgrader.recovery import find_copied_master, select_statements
from beadbox.grading.workers import run_with_restarts
from beadbox.notebook.statements import Statement, parse_code
from beadkit.diagnostics import Diagnostic

# After this many restarts, only answers and declarations of the student's still run.
MAX_RESTARTS = 8
# After this many failed statements, the rest of a cell is not run.
MAX_FAILURES = 50
# A cell that runs in several requests keeps this many outputs.
MAX_OUTPUTS = 100


class Failure(NamedTuple):
    """An error outside a test cell. `statement` is None for source that cannot be parsed."""

    statement: Statement | None
    source: str
    error: str
    text: str


class NotebookRun:
    def __init__(self, cells: list[AlignedCell], student_files: list[str], timeout: float) -> None:
        self.cells, self._student_files, self._timeout = cells, student_files, timeout
        self.results: dict[AlignedCell, CellResult] = {}
        self.stops: dict[AlignedCell, str | None] = {}  # the cells that ended a worker, with the exceeded limit
        self.dropped_lines: dict[AlignedCell, str] = {}  # the first line of what was dropped from each of those
        self.failures: dict[AlignedCell, list[Failure]] = {}
        self.refusals: dict[Diagnostic, None] = {}
        self._figure_cells, self._is_restricted = _find_figure_cells(cells), False
        # The cells that run one statement at a time, each with the indexes of its dropped statements.
        self._dropped_indexes: dict[AlignedCell, set[int]] = {}

    def run_cells(self, backend: ExecutionBackend, files: Mapping[str, bytes]) -> None:
        cells = [cell for cell in self.cells if cell.is_code and not _is_skipped(cell)]

        def run_program(worker: Worker, restart_count: int) -> bool:
            self._is_restricted = restart_count > MAX_RESTARTS
            return all(self._run_cell(worker, cell) for cell in cells)

        run_with_restarts(backend, files, find_preload_modules("\n".join(c.text for c in cells)), run_program).close()

    def _run_cell(self, worker: Worker, cell: AlignedCell) -> bool:
        """Return False if the notebook has to run again."""
        self.failures[cell] = []
        if cell in self._dropped_indexes:
            self.results[cell] = CellResult()
            return self._run_statements(worker, cell, None)
        if (
            self._is_restricted
            and not cell.master
            and not all(s.is_declaration for s in parse_code(cell.text).statements)
        ):
            return True
        if not (result := self._send_source(worker, cell, cell.text)):
            self._drop_statement(cell, list(range(len(parse_code(cell.text).statements))))
            return False
        self.results[cell] = result
        if not result.error or cell.is_test or (cell.is_answer and not cell.is_edited):
            return True
        if (
            cell.text.lstrip().startswith("%%")
            and len(parse_code(cell.text).statements) > 1
            and not self._is_restricted
        ):
            self._dropped_indexes[cell] = set()  # a cell magic does not report which statement failed
            return False
        return self._run_statements(worker, cell, result)

    def _run_statements(self, worker: Worker, cell: AlignedCell, cell_result: CellResult | None) -> bool:
        """Run the statements that the failed `cell_result` did not reach, or all. Return False if the worker ended."""
        code, failures, failed = parse_code(cell.text), self.failures[cell], set[int]()
        failures += [Failure(None, source, "SyntaxError", message) for source, message in code.syntax_errors]
        master = cell.master or find_copied_master(code, [other.master for other in self.cells if other.master])
        dropped = self._dropped_indexes.get(cell, set())
        if self._is_restricted:
            dropped = dropped | {
                index for index, statement in enumerate(code.statements) if not statement.is_declaration
            }
        pending = select_statements(master, code, failed, dropped)
        batch, result = list(range(len(code.statements))), None if code.syntax_errors else cell_result
        while len(failed) < MAX_FAILURES:
            if result and result.error and batch:
                index = batch[min(max(result.completed_count, 0), len(batch) - 1)]
                failed.add(index)
                failures.append(Failure(code.statements[index], code.statements[index].text, result.error, result.text))
                pending = [later for later in select_statements(master, code, failed, dropped) if later > index]
            if not pending:
                break
            # One request where possible, since each request closes the open figures.
            batch_size = 1 if cell in self._dropped_indexes else len(pending)
            batch, pending = pending[:batch_size], pending[batch_size:]
            if not (result := self._send_source(worker, cell, "\n".join(code.statements[i].text for i in batch))):
                self._drop_statement(cell, batch)
                return False
            self.results[cell].outputs += result.outputs[: max(MAX_OUTPUTS - len(self.results[cell].outputs), 0)]
        return True

    def _send_source(self, worker: Worker, cell: AlignedCell, source: str) -> CellResult | None:
        """Run `source`, which is all or part of `cell`. Return None if that ended the worker."""
        request = RunCell(source, not cell.is_edited, cell in self._figure_cells, self._student_files)
        try:
            result = worker.send_request(request, self._timeout)
        except WorkerStoppedError as stop:
            self.stops.setdefault(cell, stop.limit)
            self.dropped_lines[cell] = source.strip().splitlines()[0][:60]
            return None
        self.refusals |= dict.fromkeys(worker.refusals)
        return result

    def _drop_statement(self, cell: AlignedCell, indexes: list[int]) -> None:
        """One of the statements at `indexes` ended the worker. Split the cell, and drop that statement once known."""
        statements = enumerate(parse_code(cell.text).statements)
        unneeded = {index for index, s in statements if not s.bound_names and (cell.is_locked or s.is_display_only)}
        self._dropped_indexes.setdefault(cell, unneeded).update(indexes if len(indexes) == 1 else ())


def _is_skipped(cell: AlignedCell) -> bool:
    tags = cell.master.cell["metadata"].get("tags", []) if cell.master and not cell.is_test else []
    return "skip-execution" in tags or not cell.text.strip()


def _find_figure_cells(cells: list[AlignedCell]) -> set[AlignedCell]:
    """Return the cells whose figures are kept, since drawing takes most of a notebook's time.

    They surround each manually graded cell: from the graded cell before it to the next answer cell.
    """
    selected: set[AlignedCell] = set()
    for index, cell in enumerate(cells):
        if cell.master and cell.is_graded and not cell.is_test:
            start = max((earlier for earlier in range(index) if cells[earlier].is_graded), default=0)
            selected.update(cells[start : index + 1])
            end_flag = "solution" if cell.is_code else "grade"
            for later in cells[index + 1 :] if cell.is_code or cell.master.has_flag("task") else []:
                if later.master and later.master.has_flag(end_flag):
                    break
                selected.add(later)
    return selected
