"""The grader of a plain assignment: it finds each notebook in a submission, runs it and scores its cells."""

import contextlib
import functools
import re
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import msgspec

from beadbox.core.results import TaskResult
from beadbox.execution.backends import create_backend
from beadbox.execution.preloading import find_imported_modules, find_preload_modules
from beadbox.execution.protocol import ExecutionBackend
from beadbox.grading.file_selection import MAX_GRADED_FILES, rank_candidates
from beadbox.grading.limits import diagnose_worker_stop
from beadbox.grading.nbgrader.aligned_notebook import AlignedCell, AlignedNotebook
from beadbox.grading.nbgrader.alignment import align_notebook, compute_similarity
from beadbox.grading.nbgrader.autograded import build_autograded
from beadbox.grading.nbgrader.masters import AssignmentSpec, MasterCell, MasterNotebook
from beadbox.grading.nbgrader.notebook_run import NotebookRun
from beadbox.grading.nbgrader.scoring import TestScorer, describe_failure
from beadbox.grading.nbgrader.side_files import select_images, select_linked_images, select_student_files
from beadbox.grading.nbgrader.tasks import collect_manual_answer, create_tasks
from beadbox.grading.pipeline import MAX_ANSWER_LENGTH, Grader, GradingJob, SubmissionFiles
from beadbox.notebook.reader import UnreadableFileError, read_cells
from beadkit.diagnostics import Diagnostic, create_diagnostic

# Slow to import and safe to fork, so the back end imports them once if a master does.
SLOW_IMPORT = re.compile(r"(?m)^\s*(?:from|import) ((?:scipy|sklearn|seaborn|statsmodels|sympy|networkx)\b[\w.]*)")
# A file with another name counts as a copy of a master if it has this fraction of its cells.
MIN_NOTEBOOK_SIMILARITY = 0.3
MAX_FAILURE_NOTES = 3


@dataclass
class GradedCopy:
    notebook: AlignedNotebook
    tasks: dict[MasterCell, TaskResult]
    run: NotebookRun | None = None
    notes: list[Diagnostic] = field(default_factory=list)

    @property
    def score(self) -> float:
        return sum(task.score or 0 for task in self.tasks.values())

    @property
    def rank(self) -> tuple[float, float]:
        """The points that are earned or await manual grading, then all points that are deferred."""
        deferred = [master for master, task in self.tasks.items() if task.score is None]
        return self.score + sum(m.points for m in deferred if not m.is_test), sum(m.points for m in deferred)


def _list_solved_sources(masters: Mapping[str, MasterNotebook]) -> list[str]:
    return [cell.solved_source for master in masters.values() for cell in master.cells if cell.is_code]


def join_teacher_code(masters: Mapping[str, MasterNotebook], side_files: Mapping[str, bytes]) -> str:
    scripts = [content.decode("latin-1") for name, content in side_files.items() if name.endswith(".py")]
    return "\n".join(_list_solved_sources(masters) + scripts)


@contextlib.contextmanager
def create_nbgrader_grader(spec: AssignmentSpec) -> Iterator[NbgraderGrader]:
    source = join_teacher_code(spec.masters, spec.side_files)
    modules = [*find_preload_modules(source), *sorted(set(SLOW_IMPORT.findall(source)))]
    with contextlib.closing(create_backend(spec.backend_config, modules, runs_cells=True)) as backend:
        yield NbgraderGrader(spec, backend)


class NbgraderGrader(Grader[AlignedNotebook]):
    def __init__(self, spec: AssignmentSpec, backend: ExecutionBackend) -> None:
        self.spec, self.backend = spec, backend
        self.max_score = sum(cell.points for master in spec.masters.values() for cell in master.cells)
        self._imported_modules = find_imported_modules("\n".join(_list_solved_sources(spec.masters)))
        self._teacher_files = {k: content for k, content in spec.side_files.items() if k not in spec.student_file_names}
        self._solution_runs: dict[str, NotebookRun] = {}
        self._solution_lock = threading.Lock()

    def is_candidate(self, name: str, content: bytes | None) -> bool:
        if content is None:
            return ".ipynb" in name or name not in self.spec.side_files
        return name.endswith(".ipynb") or (name not in self.spec.side_files and b'"cell_type"' in content)

    def parse_file(self, name: str, content: bytes) -> AlignedNotebook:
        cells, masters = read_cells(content), self.spec.masters
        similarities = {key: compute_similarity(master, cells) for key, master in masters.items()}
        scores = {
            key: similarities[key] + (MIN_NOTEBOOK_SIMILARITY if name == f"{key}.ipynb" else 0) for key in masters
        }
        best = max(scores, key=scores.__getitem__)
        if cells and cells[0].kind != "script" and scores[best] >= MIN_NOTEBOOK_SIMILARITY:
            notebook = align_notebook(best, masters[best], cells)
            if similarities[best] or not masters[best].cells or notebook.defines_answer:
                return notebook
        raise UnreadableFileError("other-assignment")

    def validate_job(self, job: GradingJob[AlignedNotebook]) -> list[Diagnostic]:
        job.file_errors = {
            name: e for name, e in job.file_errors.items() if ".ipynb" in name or job.files[name] is None
        }
        # A blank copy must not replace a file that could not be read.
        answered = {notebook.name for notebook in job.parsed.values() if notebook.answer_count}
        for file, notebook in list(job.parsed.items()):
            has_error = f"{notebook.name}.ipynb" in job.file_errors or (job.file_errors and len(self.spec.masters) == 1)
            if has_error and notebook.name not in answered:
                del job.parsed[file]
        return [] if job.parsed else list(job.file_errors.values()) or [create_diagnostic("no-notebook")]

    def grade_tasks(self, job: GradingJob[AlignedNotebook]) -> list[TaskResult]:
        student_files, alerts = select_student_files(
            job.files,
            self._teacher_files,
            lambda name: name in self._imported_modules and self.backend.is_installed(name),
        )
        job.notes += alerts
        job.autograded, tasks = select_images(student_files | self._teacher_files), list[TaskResult]()
        for name in self.spec.masters:
            copies = {file: notebook for file, notebook in job.parsed.items() if notebook.name == name}
            graded = (
                self._grade_best_copy(job, name, copies, student_files) if copies else self._grade_missing(job, name)
            )
            tasks += graded.tasks.values()
            job.autograded[f"{name}.ipynb"] = msgspec.json.encode(
                build_autograded(graded.notebook, graded.run, graded.tasks)
            )
            markdown = "\n".join(cell.text for cell in graded.notebook.cells if cell.is_edited and not cell.is_code)
            job.autograded |= select_linked_images(job.files, markdown)
        return tasks

    def _grade_missing(self, job: GradingJob[AlignedNotebook], name: str) -> GradedCopy:
        notebook, file = align_notebook(name, self.spec.masters[name], []), f"{name}.ipynb"
        if tasks := create_tasks(notebook):
            job.notes.append(
                create_diagnostic("notebook-deferred" if job.file_errors else "notebook-missing", file=file)
            )
        for task in tasks.values():
            task.set_status(
                "needs_teacher" if job.file_errors else "not_started",
                create_diagnostic("notebook-not-found", file=file),
            )
        return GradedCopy(notebook, tasks)

    def _grade_best_copy(
        self,
        job: GradingJob[AlignedNotebook],
        name: str,
        copies: dict[str, AlignedNotebook],
        student_files: dict[str, bytes],
    ) -> GradedCopy:
        expected_file = f"{name}.ipynb"
        ranked = rank_candidates(copies, expected_file)
        files = [f for f in ranked if copies[f].answer_count] or [f for f in ranked if copies[f].content] or ranked
        graded = {file: self._grade_copy(copies[file], job.files, student_files) for file in files[:MAX_GRADED_FILES]}
        best = max(graded, key=lambda file: graded[file].rank)
        create_note = functools.partial(create_diagnostic, file=best, expected_file=expected_file)
        if len(files) > 1:
            scores = [create_diagnostic("copy-score", file=file, score=copy.score) for file, copy in graded.items()]
            job.notes.append(create_note("copies-differ", file_count=len(files), scores=scores))
        elif len(copies) > 1:
            job.notes.append(create_note("fullest-copy-selected", file_count=len(copies)))
        elif best != expected_file:
            job.notes.append(create_note("copy-selected"))
        for note in copies[best].notes:
            job.notes.append(
                create_diagnostic("in-notebook", notebook=name, note=note) if len(self.spec.masters) > 1 else note
            )
        job.notes += graded[best].notes
        return graded[best]

    def _grade_copy(
        self, notebook: AlignedNotebook, files: SubmissionFiles, student_files: dict[str, bytes]
    ) -> GradedCopy:
        if not (tasks := create_tasks(notebook)):
            return GradedCopy(notebook, tasks)
        run = NotebookRun(notebook.cells, list(student_files), self.spec.cell_timeout)
        run.run_cells(self.backend, student_files | self._teacher_files)
        run_solution = functools.partial(self._run_solution, notebook.name)
        scorer = TestScorer(self.spec, run, run_solution, files, self.backend.name)
        indexes = {cell.master: index for index, cell in enumerate(notebook.cells)}
        for master, task in tasks.items():
            if master.is_test:
                scorer.score_test(indexes[master], master, task)
            else:
                collect_manual_answer(notebook.cells, indexes[master], task, files)
            task.answer = task.answer[:MAX_ANSWER_LENGTH]
        return GradedCopy(notebook, tasks, run, [*scorer.notes, *self._list_execution_notes(notebook.name, run)])

    def _list_execution_notes(self, name: str, run: NotebookRun) -> Iterator[Diagnostic]:
        failures = [*failures for cell, failures in run.failures.items() if cell.is_edited]
        for failure in [failure for failure in failures if failure.error != "NotImplementedError"][:MAX_FAILURE_NOTES]:
            yield create_diagnostic("failure-outside-tests", failure=describe_failure(failure))
        for cell, limit in run.stops.items():
            if not cell.is_test:
                cause = diagnose_worker_stop(limit, self.backend.limits, self.spec.cell_timeout)
                yield create_diagnostic("code-dropped", line=run.dropped_lines[cell], cause=cause)
        for refusal in run.refusals:
            if refusal not in self._run_solution(name).refusals:
                yield create_diagnostic("operation-refused", refusal=refusal)

    def _run_solution(self, name: str) -> NotebookRun:
        """Run the teacher's solution once, in its own worker. It separates a student's error from the environment's."""
        with self._solution_lock:
            if name not in self._solution_runs:
                cells = [AlignedCell(cell.solved_source, cell.is_code, cell) for cell in self.spec.masters[name].cells]
                run = NotebookRun(cells, self.spec.student_file_names, self.spec.cell_timeout)
                run.run_cells(self.backend, self.spec.side_files)
                self._solution_runs[name] = run
            return self._solution_runs[name]
