"""Checking that a lesson's expected answers depend on neither the student's name nor the grading process."""

import contextlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from beadbox.core.course import LESSON_FILE_NAME, Course
from beadbox.core.errors import LessonError
from beadbox.core.files import compute_digest
from beadbox.lessons.lesson import Lesson, add_error_context, read_checks
from beadbox.lessons.test_suite import TestSuite
from beadbox.notebook.statements import Statement, find_dependencies
from beadkit.calling import quiet
from beadkit.invocation import seed_random
from beadkit.serialization import ResultTooBig, ResultTooDeep, decode_value, encode_value

NAME_VARIABLE = "my_name"
SAMPLE_NAMES = ("Simulated Student", "Other simulated Učenik", "S")
# Values of PYTHONHASHSEED. A set of two strings keeps its order in one more process with a probability of 1/2.
HASH_SEEDS = ("1", "2", "3")


def check_name_independence(lesson: Lesson) -> None:
    """Raise if a reference answer depends on `my_name`, which is empty when the expected answers are computed."""
    readers = [
        statement
        for statement in lesson.solution_statements
        if NAME_VARIABLE in (statement.text if "globals" in statement.read_names else statement.read_names)
    ]
    with add_error_context(f"notebooks/{lesson.name}/{LESSON_FILE_NAME}"):
        if readers and (name := next(_find_dependent_answers(lesson, readers), None)):
            raise LessonError(
                f"task {name}: its answer depends on `my_name` (see `{readers[0].text.splitlines()[0]}`), but every "
                "student is graded against the same answer. Use `my_name` only in code that no answer depends on."
            )


def _find_dependent_answers(lesson: Lesson, readers: list[Statement]) -> Iterator[str]:
    """Yield the answers that depend on the statements `readers`, first by static analysis and then by execution."""
    definitions = [s for s in lesson.solution_statements if not s.may_mutate and "eval" not in s.read_names]
    dependencies = {name: find_dependencies(s.read_names, definitions) for name, s in lesson.references.items()}
    for name, (_, required_statements) in dependencies.items():
        if {lesson.references[name], *required_statements}.intersection(readers):
            yield name
    # Side effects, such as `random.seed(my_name)`, show only in the values.
    expected, control, *samples = (_digest_variables(lesson, student) for student in ("", "", *SAMPLE_NAMES))
    stable_names = {name for name in expected if expected[name] == control.get(name)} - {NAME_VARIABLE}
    changed_names = {name for name in stable_names for actual in samples if actual.get(name) != expected[name]}
    yield from (name for name, (required_names, _) in dependencies.items() if {name, *required_names} & changed_names)


def _digest_variables(lesson: Lesson, student: str) -> dict[str, str]:
    """Run the solved notebook with `my_name` set to `student`, and return a digest of each variable."""
    namespace: dict[str, Any] = {"__name__": "__main__"}
    with lesson.context.make_current(), quiet():
        for statement in lesson.solution_statements:
            exec(statement.text, namespace)
            if statement.is_import or NAME_VARIABLE in statement.bound_names:
                seed_random(0)
            namespace[NAME_VARIABLE] = student
    return {name: _digest_value(value) for name, value in namespace.items() if not name.startswith("__")}


def check_reproducible_inputs(lesson: Lesson) -> None:
    """Raise if other processes generate other inputs from the same seed, or hold back other rows."""
    request = json.dumps([str(lesson.course.root), lesson.name, lesson.master, str(lesson.directory)])
    expected, location = _digest_inputs(lesson), f"notebooks/{lesson.name}/checks.py"
    command = [sys.executable, "-P", "-m", __name__]
    for hash_seed in HASH_SEEDS:
        variables = os.environ | {"PYTHONHASHSEED": hash_seed, "PYTHONPATH": os.pathsep.join(sys.path)}
        child = subprocess.run(command, input=request, env=variables, capture_output=True, text=True, errors="replace")
        if child.returncode:
            cause = child.stderr.strip().rpartition("\n")[2] or f"exit status {child.returncode}"
            raise LessonError(f"{location}: generating the inputs in a second process failed: {cause}")
        actual = json.loads(child.stdout.splitlines()[-1])
        if subject := next((subject for subject in expected if actual[subject] != expected[subject]), None):
            raise LessonError(
                f"{location}, {subject} differ from run to run, and so could the marks. "
                "Loop over `sorted(a_set)` instead of a set, and use only seeded random numbers, such as `rng`'s."
            )


def _digest_inputs(lesson: Lesson) -> dict[str, str]:
    """Return a digest of each data set's held-back rows and of each task's generated inputs, by description."""
    datasets = lesson.checks.datasets.items()
    suites = {name: TestSuite(lesson, task, "reproducibility") for name, task in lesson.tasks.items()}
    values = {f"data set {name}: the held-back rows": dataset.held for name, dataset in datasets if dataset.hold_back}
    for name, suite in suites.items():
        values[f"task {name}: the inputs"] = [list(case.arguments) for case in suite.cases[len(suite.task.examples) :]]
    return {subject: _digest_value(value) for subject, value in values.items()}


def _digest_value(value: Any) -> str:
    """Return a digest of `value` that is independent of the order inside its sets and dicts."""

    def format_item(item: Any) -> str:
        if isinstance(item, dict | set | frozenset):
            return "{" + ",".join(sorted(map(format_item, item.items() if isinstance(item, dict) else item))) + "}"
        if isinstance(item, list | tuple):
            return "[" + ",".join(map(format_item, item)) + "]"
        return f"{item:.10g}" if isinstance(item, float) else repr(item)

    try:
        return compute_digest({}, format_item(decode_value(encode_value(value))))
    except ResultTooBig, ResultTooDeep:
        return ""


if __name__ == "__main__":
    root, name, master, directory = json.load(sys.stdin)
    course = Course(Path(root))
    with contextlib.redirect_stdout(sys.stderr):
        digests = _digest_inputs(Lesson(course, name, read_checks(course, name), master, Path(directory)))
    print(json.dumps(digests))
