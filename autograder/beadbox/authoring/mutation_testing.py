"""Testing a lesson's checks: they must kill mutants of each solution, and pass correct answers on every seed."""

import contextlib
import difflib
import re
import textwrap
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field

import msgspec
lazy from cosmic_ray.ast import ast_nodes, get_ast
lazy from cosmic_ray.mutating import mutate_code
lazy from cosmic_ray.plugins import get_operator, operator_names

from beadbox.authoring.shortcut_mutants import derive_shortcuts
from beadbox.authoring.simulation import get_correct_bodies, get_solved_cells
from beadbox.core.errors import UsageError
from beadbox.execution.backends import create_backend
from beadbox.execution.protocol import BackendConfig, CallFunction, WorkerStoppedError
from beadbox.grading.lesson.grader import LessonGrader
from beadbox.grading.lesson.repairs import parse_submission
from beadbox.grading.lesson.scoring import score_in_process
from beadbox.grading.lesson.session import ExecutionHistory, Session
from beadbox.lessons.lesson import Lesson
from beadbox.lessons.test_suite import TestSuite
from beadbox.notebook.reader import SubmittedCell
from beadbox.notebook.statements import parse_code
from beadkit.verdict import check_outcome

# No student makes these mistakes, and counting them would inflate the mutation score.
EXCLUDED_OPERATORS = re.compile(r"Shift|Bit(And|Or|Xor)|_Is(Not)?$|Invert|Variable|Decorator|Exception")
MISTAKE_SEED_COUNT, MUTANT_SEED_COUNT = 20, 40


@dataclass
class MutationReport:
    killed_mutant_count: int = 0  # fail on the first seed
    missed_mutants: list[str] = field(default_factory=list)  # pass on the first seed, and fail on another
    equivalent_mutants: list[str] = field(default_factory=list)  # pass on every seed
    rejected_answers: list[str] = field(default_factory=list)
    misidentified_mistakes: list[str] = field(default_factory=list)
    killed_shortcut_count: int = 0  # fail on every seed
    surviving_shortcuts: list[str] = field(default_factory=list)
    equivalent_shortcuts: list[str] = field(default_factory=list)  # pass on every seed, as the task declares

    @property
    def mutation_score(self) -> float:
        missed_count = len(self.missed_mutants)
        return self.killed_mutant_count / (self.killed_mutant_count + missed_count) if missed_count else 1

    @property
    def is_passed(self) -> bool:
        failures = self.rejected_answers + self.misidentified_mistakes + self.surviving_shortcuts
        return self.mutation_score >= 0.98 and not failures


def prove_lesson(lesson: Lesson, seed_count: int, mutant_interval: int = 1) -> MutationReport:
    """Test each task's checks on several seeds, with every n-th mutant and shortcut."""
    report = MutationReport()
    limits = msgspec.structs.replace(lesson.course.settings.limits, seconds=0.5, memory_mb=256)
    config = BackendConfig([lesson.course.root], limits, name="process", is_trusted=True)
    with contextlib.closing(create_backend(config)) as backend:
        grader = LessonGrader(lesson, "proof 0", backend)
        for task in lesson.tasks.values():
            suites = [TestSuite(lesson, task, f"proof {index}") for index in range(seed_count)]
            _check_declared_answers(suites, report)
            _check_mutants(grader, suites[:MUTANT_SEED_COUNT], mutant_interval, report)
            _check_shortcuts(grader, suites[:MUTANT_SEED_COUNT], mutant_interval, report)
    return report


def _check_declared_answers(suites: list[TestSuite], report: MutationReport) -> None:
    lesson, task = suites[0].lesson, suites[0].task
    for label, body in get_correct_bodies(lesson, task).items():
        namespace = lesson.create_variant_namespace(task.name, body)
        if failures := [result for s in suites if (result := score_in_process(s, namespace)).status != "passed"]:
            example = f"{failures[0].reason} {failures[0].call}"
            report.rejected_answers.append(f"{task.name}: {label}, on {len(failures)} seeds. {example}")
    suites = suites[:MISTAKE_SEED_COUNT]
    for mistake in task.mistakes:
        namespace = lesson.create_variant_namespace(task.name, mistake)
        if count := sum(score_in_process(suite, namespace).mistake != mistake.id for suite in suites):
            report.misidentified_mistakes.append(f"{task.name}: {mistake.id}, on {count} of {len(suites)} seeds")


def _check_mutants(grader: LessonGrader, suites: list[TestSuite], interval: int, report: MutationReport) -> None:
    lesson, name = grader.lesson, suites[0].task.name
    body = lesson.get_solution_body(name)
    for mutant in list(_generate_mutants(body))[::interval]:
        with contextlib.closing(_run_suites(grader, suites, lesson.render_answer_cell(name, mutant))) as passes:
            if not next(passes):
                report.killed_mutant_count += 1
                continue
            diff = difflib.ndiff(body.splitlines(), mutant.splitlines())
            description = f"{name}: " + " ".join(line[2:].strip() for line in diff if line.startswith("+ "))
            (report.equivalent_mutants if all(passes) else report.missed_mutants).append(description)


def _check_shortcuts(grader: LessonGrader, suites: list[TestSuite], interval: int, report: MutationReport) -> None:
    """A shortcut must fail on every seed, or else pass on every seed and be declared equivalent."""
    task = suites[0].task
    for description, source in derive_shortcuts(suites[0])[::interval]:
        passes, label = list(_run_suites(grader, suites, source)), f"{task.name}: {description}"
        reasons = [reason for text, reason in task.equivalent_shortcuts.items() if text in description]
        if not any(passes):
            report.killed_shortcut_count += 1
        elif all(passes) and any(reasons):
            report.equivalent_shortcuts.append(f"{label}. {reasons[0]}")
        else:
            report.surviving_shortcuts.append(f"{label} (passes on {sum(passes)} of {len(passes)} seeds)")


def _generate_mutants(body: str) -> Iterator[str]:
    code = "def f():\n" + textwrap.indent(body, "    ")
    try:
        nodes, seen = list(ast_nodes(get_ast(code))), {code}
    except ImportError:
        message = "Proving needs the mutation library cosmic-ray: install beadbox with its `prove` extra."
        raise UsageError(message) from None
    for name in sorted(name for name in operator_names() if not EXCLUDED_OPERATORS.search(name)):
        operator = get_operator(name)()
        for occurrence in range(sum(len(list(operator.mutation_positions(node))) for node in nodes)):
            mutant = mutate_code(code, operator, occurrence)
            if mutant and mutant not in seen and not parse_code(mutant).syntax_errors:
                seen.add(mutant)
                yield textwrap.dedent(mutant.partition("\n")[2])


def _run_suites(grader: LessonGrader, suites: list[TestSuite], answer_cell: str) -> Generator[bool]:
    """Yield whether `answer_cell` passes each suite. It runs in a worker, since a mutant may never terminate."""
    lesson, task, solved = grader.lesson, suites[0].task, get_solved_cells(grader.lesson)
    cells = [SubmittedCell("code", answer_cell if name == task.name else solved[name]) for name in lesson.tasks]
    session = Session(grader.worker_setup, lesson, parse_submission(lesson, cells).steps, ExecutionHistory())

    def find_failure(suite: TestSuite, start: int = 0, stop: int | None = None) -> int | None:
        request = CallFunction(task.rules, suite.pickled_inputs[start:stop], suite.seed + start, [])
        pairs = enumerate(zip(suite.cases[start:stop], session.send_request(request).outcomes, strict=True), start)
        return next((index for index, pair in pairs if check_outcome(suite.context, task.rules, *pair)), None)

    failed_index = None
    try:
        for suite in suites:
            # The input that failed on the previous seed usually fails again, which saves running the others.
            if failed_index is None or find_failure(suite, failed_index, failed_index + 1) is None:
                failed_index = find_failure(suite)
            yield failed_index is None
    except WorkerStoppedError:  # exceeding a limit fails this suite and skips the remaining ones
        yield False
    finally:
        session.close()
