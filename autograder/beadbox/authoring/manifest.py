"""The files beside a notebook: data sets, drawing code, beadkit, and the manifest with the self-check's examples."""

import dataclasses
import json
import math
import re
from pathlib import Path
from typing import Any

import beadkit
from beadbox.core.course import LESSON_FILE_NAME, Course
from beadbox.core.datasets import cache_dataset, find_dataset
from beadbox.core.errors import LessonError
from beadbox.core.files import read_files
from beadbox.declare import Checks, Question
from beadbox.lessons.lesson import Lesson, add_error_context
from beadbox.lessons.named_mistakes import encode_outcome
from beadbox.lessons.test_suite import TestSuite
from beadbox.notebook.cells import clear_solution, get_source
from beadbox.notebook.statements import find_dependencies, parse_code
from beadkit.diagnosis.source import Source, count_statements
from beadkit.formatting import format_value
from beadkit.invocation import Rules
from beadkit.serialization import encode_value


def create_side_files(course: Course, lesson: str, checks: Checks) -> dict[str, bytes]:
    """Return the files that students get beside the notebook. It is an allowlist, so no stray file is released."""
    authored_files = read_files(course.get_authored_directory(lesson))
    files = {name: content for name, content in authored_files.items() if name in ("pictures.py", "rules.py")}
    files |= _read_drawing_modules(course, files.get("pictures.py", b""))
    files |= {f"beadkit/{name}": content for name, content in read_files(Path(beadkit.__file__).parent).items()}
    for name, dataset in checks.datasets.items():
        if not find_dataset(dataset.path).is_file():
            raise LessonError(f"notebooks/{lesson}/checks.py: there is no datasets/{name}.csv")
        cache_dataset(dataset.path, dataset.raw_columns)
        with add_error_context(f"notebooks/{lesson}/checks.py, data set {name}"):
            files[f"data/{name}.csv"] = dataset.given_csv.encode()
    return files


def _read_drawing_modules(course: Course, importer_source: bytes) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for module in re.findall(r"(?m)^\s*from common\.(\w+) import", importer_source.decode()):
        if not module.startswith("draw_"):
            raise LessonError(f"common/{module}.py would reach students, and only common/draw_*.py may")
        source = (course.root / "notebooks" / "common" / f"{module}.py").read_bytes()
        files |= {f"common/{module}.py": source, "common/__init__.py": b""} | _read_drawing_modules(course, source)
    return files


def create_manifest(lesson: Lesson, suites: list[TestSuite], build_key: str) -> bytes:
    """Return `lesson.json`. It has the results of the solutions and mistakes on the examples, but never their code."""
    read_names: set[str] = set()
    for suite in suites:
        names = {*statement.read_names for call in suite.task.examples for statement in parse_code(call).statements}
        if other_tasks := (names & lesson.tasks.keys()) - {suite.task.name}:
            raise LessonError(f"{suite.location}: an example may use given data, but not the task `{min(other_tasks)}`")
        read_names |= names
    _, required_statements = find_dependencies(read_names, lesson.setup_statements)
    manifest = {
        "recipe": build_key,
        "given": [statement.text for statement in lesson.setup_statements if statement in required_statements],
        "defines": sorted({*statement.bound_names for statement in lesson.given_statements}),
        "answers": list(lesson.items),
        "tasks": {suite.task.name: _encode_suite(suite) for suite in suites},
        "questions": {name: item.options for name, item in lesson.items.items() if isinstance(item, Question)},
    }
    return json.dumps(_round_floats(manifest), ensure_ascii=False, separators=(",", ":")).encode()


def _encode_suite(suite: TestSuite) -> dict[str, Any]:
    mistakes = suite.run_known_mistakes()
    stub = Source(get_source(clear_solution(suite.lesson.answer_cells[suite.task.name])))  # with any given lines
    return {
        "rules": dataclasses.asdict(suite.task.rules),
        "examples": list(suite.task.examples),
        "stub_length": count_statements(next(node for node in stub.functions if node.name == suite.task.name)),
        "hints": list(suite.task.hints),
        "wanted": [encode_value(case.expected) for case in suite.cases],
        # Rounded up, since the order of a set can change the exact count.
        "steps": [4 ** math.ceil(math.log(count + 1, 4)) for count in suite.reference_steps],
        "mistakes": [
            vars(known) | {"outcomes": [o and encode_outcome(o) for o in known.outcomes]} for known in mistakes
        ],
    }


def _round_floats(data: Any) -> Any:
    """Return `data` with its floats rounded to 10 significant digits, since the last digits differ between machines."""
    if isinstance(data, float):
        return 0.0 if abs(data) <= 1e-12 else float(f"{data:.10g}")  # in this order, so that NaN stays NaN
    if isinstance(data, dict):
        return {key: _round_floats(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return (tuple if isinstance(data, tuple) else list)(map(_round_floats, data))
    return data


def append_examples(lesson: Lesson, suites: list[TestSuite]) -> None:
    """Append each task's short examples and its rules to its prompt in `lesson.master`."""
    cells, location = lesson.master["cells"], f"notebooks/{lesson.name}/{LESSON_FILE_NAME}"
    for suite in suites:
        prompt = cells[cells.index(lesson.answer_cells[suite.task.name]) - 1]
        if prompt["cell_type"] != "markdown":
            raise LessonError(f"{location}: task {suite.task.name}: its text must be just above it")
        paragraphs = [get_source(prompt), _format_examples(suite), _format_rules(suite.task.rules)]
        prompt["source"] = "\n\n".join(filter(None, paragraphs))


def _format_examples(suite: TestSuite) -> str:
    if suite.task.rules.accept or suite.task.rules.probe:
        return ""
    examples = []
    for call, case in zip(suite.task.examples, suite.cases, strict=True):
        expected = format_value(_round_floats(case.expected), 200)
        if len(call) <= 95 and len(expected) <= 90:
            examples.append(f"{call}  →  {expected}" if len(call + expected) < 85 else f"{call}\n    →  {expected}")
    return "\n".join(["```text", *examples[:3], "```"]) if examples else ""


def _format_rules(rules: Rules) -> str:
    sentences = ["Leave the inputs as they were."] if rules.keeps_inputs else []
    if rules.forbid:
        sentences.append(f"Write it yourself, without {' or '.join(f'`{name}`' for name in rules.forbid)}.")
    return f"*{' '.join(sentences)}*" if sentences else ""
