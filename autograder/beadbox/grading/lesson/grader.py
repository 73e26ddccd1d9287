"""The grader of one lesson. It holds the expected values, which never reach a worker."""

import contextlib
import functools
import json
from collections.abc import Iterator
from dataclasses import replace

import msgspec

from beadbox.core.course import METADATA_FILES
from beadbox.core.files import compute_digest, read_files
from beadbox.core.results import TaskResult
from beadbox.declare import Question, Task, WrittenQuestion
from beadbox.execution.backends import create_backend, read_backend_config
from beadbox.execution.preloading import find_preload_modules
from beadbox.execution.protocol import BackendConfig, ExecutionBackend
from beadbox.grading.lesson.autograded import build_autograded
from beadbox.grading.lesson.copies import GradedFile, grade_best_file
from beadbox.grading.lesson.diagnoser import diagnose_function
from beadbox.grading.lesson.evaluator import TaskEvaluator
from beadbox.grading.lesson.failed_answers import FailedFunction, collect_failed_function
from beadbox.grading.lesson.parsed_submission import ParsedSubmission
from beadbox.grading.lesson.repair_finder import RepairFinder
from beadbox.grading.lesson.repairs import parse_submission
from beadbox.grading.lesson.retries import grade_answer
from beadbox.grading.lesson.scoring import EXAMPLES_ONLY, LIBRARY_SHORTCUT, create_result
from beadbox.grading.lesson.session import WorkerSetup
from beadbox.grading.lesson.solution_check import SolutionCheck
from beadbox.grading.lesson.written_answers import find_written_answer
from beadbox.grading.limits import diagnose_worker_stop
from beadbox.grading.pipeline import MAX_ANSWER_LENGTH, Grader, GradingJob
from beadbox.lessons.lesson import Lesson
from beadbox.lessons.test_suite import TestSuite
from beadbox.notebook.identity import find_author
from beadbox.notebook.reader import (
    UnreadableFileError,
    get_answer_attachments,
    read_cells,
    rename_duplicate_attachments,
)
from beadbox.notebook.statements import find_dependencies
from beadkit.diagnostics import Diagnostic, create_diagnostic
from beadkit.resources import MANIFEST


def join_required_code(lesson: Lesson) -> str:
    """Return the solutions, and the given code that they depend on."""
    return "\n".join(statement.text for statement in find_dependencies(lesson.items, lesson.solution_statements)[1])


@contextlib.contextmanager
def create_lesson_grader(lesson: Lesson, seed: str, config: BackendConfig | None = None) -> Iterator[LessonGrader]:
    modules = find_preload_modules(join_required_code(lesson))
    # The back end starts first, so that it imports while the grader computes the expected values.
    with contextlib.closing(create_backend(config or read_backend_config(lesson.course), modules)) as backend:
        yield LessonGrader(lesson, seed, backend)


class LessonGrader(Grader[ParsedSubmission]):
    def __init__(self, lesson: Lesson, seed: str, backend: ExecutionBackend) -> None:
        self.lesson, self.backend = lesson, backend
        self.suites = {name: TestSuite(lesson, task, seed) for name, task in lesson.tasks.items()}
        self.max_score = sum(item.points for item in lesson.items.values())
        self._prompts = {name: lesson.get_prompt(name) for name in lesson.items if name not in lesson.tasks}
        self._handout = read_files(lesson.directory)
        side_files = [name for name in self._handout if not name.endswith(".ipynb")]
        self._ignored_suffixes = tuple(f"/{name}" for name in (*side_files, *METADATA_FILES))
        files = {name: content for name, content in self._handout.items() if name.startswith(("data/", "rules.py"))}
        inputs = [*suite.pickled_inputs for suite in self.suites.values()]
        modules = find_preload_modules(b"".join([*inputs, files.get("rules.py", b"")]).decode("latin-1"))
        self.worker_setup = WorkerSetup(backend, files, modules)
        self._solution_check = SolutionCheck(self.suites, self.worker_setup)
        self._repair_finders = {name: RepairFinder(suite, self.worker_setup) for name, suite in self.suites.items()}

    def is_candidate(self, name: str, content: bytes | None) -> bool:
        return not f"/{name}".endswith(self._ignored_suffixes)

    def parse_file(self, name: str, content: bytes) -> ParsedSubmission:
        submission = parse_submission(self.lesson, rename_duplicate_attachments(read_cells(content)), content)
        expected_names, present_names = self.lesson.code_answer_names, submission.present_names
        if len(present_names) < len(expected_names) and (other := self._find_other_lesson(submission)):
            raise UnreadableFileError("other-lesson", lesson=other)
        if expected_names and not present_names and not any(map(submission.find_syntax_error, expected_names)):
            raise UnreadableFileError("no-tasks")
        return submission

    def _find_other_lesson(self, submission: ParsedSubmission) -> str | None:
        """Return the lesson whose notebook this is. Its carried functions can be this lesson's answers."""
        defined, present = {*step.statement.bound_names for step in submission.steps}, submission.present_names
        matches = [
            (len(answers - defined), lesson)
            for lesson, (answers, given) in self._names_by_other_lesson.items()
            if len(defined & answers) > max(len(answers) / 2, len(present & answers)) and present <= answers | given
        ]
        return min(matches)[1] if matches else None

    @functools.cached_property
    def _names_by_other_lesson(self) -> dict[str, tuple[set[str], set[str]]]:
        """The names of each one's answers, and of its given code."""
        paths = self.lesson.course.get_step_directory("source").glob(f"*/{MANIFEST}")
        manifests = {p.parent.name: json.loads(p.read_bytes()) for p in paths if p.parent.name != self.lesson.name}
        return {name: ({*m["tasks"], *m["questions"]}, set(m["defines"])) for name, m in manifests.items()}

    def validate_job(self, job: GradingJob[ParsedSubmission]) -> list[Diagnostic]:
        if not job.parsed:
            return list(job.file_errors.values()) or [create_diagnostic("no-file")]
        job.file_errors = {name: error for name, error in job.file_errors.items() if name.endswith(".ipynb")}
        if job.file_errors and not any(submission.answer_count for submission in job.parsed.values()):
            error, blank_file = next(iter(job.file_errors.values())), next(iter(job.parsed))
            return [create_diagnostic("only-blank-readable", error=error, file=blank_file)]
        return []

    def grade_tasks(self, job: GradingJob[ParsedSubmission]) -> list[TaskResult]:
        modules = {
            name: content
            for name, content in job.files.items()
            if content and name.endswith(".py") and "/" not in name and name not in self._handout
        }
        setup = replace(self.worker_setup, files={**modules, **self.worker_setup.files})
        expected_name, file_count = f"{self.lesson.name}.ipynb", len(job.parsed)
        best, (tasks, notes, job.failed_answers) = grade_best_file(
            job.parsed, expected_name, functools.partial(self._grade_file, setup)
        )
        if file_count > 1 or best != expected_name:
            code = "best-file-selected" if file_count > 1 else "file-selected"
            job.notes.insert(0, create_diagnostic(code, file=best, file_count=file_count))
        job.notes += notes
        job.author = find_author(job.parsed[best].cells)
        job.autograded[expected_name] = msgspec.json.encode(build_autograded(job.parsed[best], tasks))
        return tasks

    def _grade_file(self, setup: WorkerSetup, submission: ParsedSubmission) -> GradedFile:
        with contextlib.closing(TaskEvaluator(submission, self.suites, setup)) as evaluator:
            tasks = [self._grade_item(evaluator, item) for item in self.lesson.items.values()]
        for task in tasks:
            if task.has_failed and self._solution_check.has_failing_solution(task.name):
                evaluator.defer_answer(task, create_diagnostic("solution-fails-in-wasm"))
        failed_functions = [
            collect_failed_function(evaluator, task)
            for task in tasks
            if task.kind == "function" and task.has_failed and task.mistake not in (EXAMPLES_ONLY, LIBRARY_SHORTCUT)
            if submission.find_definitions(task.name)
        ]
        notes = [*submission.notes, *evaluator.notes, *_list_execution_notes(evaluator)]
        return GradedFile(tasks, notes, failed_functions)

    def diagnose_answer(self, answer: FailedFunction) -> None:
        diagnose_function(answer, self._repair_finders[answer.task.name])

    def _grade_item(self, evaluator: TaskEvaluator, item: Task | Question | WrittenQuestion) -> TaskResult:
        if isinstance(item, WrittenQuestion):
            answer = find_written_answer(evaluator.submission, item.name)[:MAX_ANSWER_LENGTH]
            result = create_result(item).set_status("needs_teacher" if answer else "not_started")
            result.kind, result.cell, result.answer, result.rubric = "written", item.name, answer, list(item.rubric)
            if attachments := get_answer_attachments(evaluator.submission.cells, answer):
                bundles = sorted((name, sorted(bundle.items())) for name, bundle in attachments.items())
                result.attachment_digest = compute_digest({}, bundles)
        else:
            result = grade_answer(evaluator, item)
            result.kind, result.cell = "function" if isinstance(item, Task) else "question", f"check_{item.name}"
            result.answer = result.answer[:MAX_ANSWER_LENGTH]
        result.notebook, result.prompt = self.lesson.name, self._prompts.get(item.name, "")
        return result


def _list_execution_notes(evaluator: TaskEvaluator) -> Iterator[Diagnostic]:
    for statement, limit in evaluator.history.dropped_statements.items():
        cause = diagnose_worker_stop(limit, evaluator.limits, has_hint=False)
        yield create_diagnostic("statement-dropped", line=statement.text.splitlines()[0][:60], cause=cause)
    for refusal in list(evaluator.history.refusals)[:10]:
        yield create_diagnostic("operation-refused", refusal=refusal)
    for name, result in evaluator.results.items():
        if name in evaluator.environment_causes:
            yield create_diagnostic("task-deferred", name=name, cause=evaluator.environment_causes[name])
        elif result.status == "needs_teacher":
            yield create_diagnostic("answer-unreadable", name=name)
        if result.mistake == EXAMPLES_ONLY:
            yield create_diagnostic("lookup-table-suspected", name=name)
