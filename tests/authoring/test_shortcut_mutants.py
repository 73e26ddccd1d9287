"""The shortcut mutation operators, applied to solutions that no shipped lesson has."""

import pytest

from beadbox.authoring.builder import build_lesson
from beadbox.authoring.shortcut_mutants import derive_shortcuts
from beadbox.core.files import write_files
from beadbox.lessons.test_suite import TestSuite

EXPECTED_ERRORS = {"", "IndexError", "RecursionError"}
CHECKS_SOURCE = """from beadbox.declare import Checks

lesson = Checks()
lesson.task("f", examples=["f([1.5, 0.25, 3.0], 2)"], inputs=lambda rng: [([2.0, 4.0], 1)])
"""


@pytest.mark.parametrize(
    ("body", "expected_descriptions"),
    [
        (
            "total = xs[0]\nwhile (half := total / 2) != total and total > 1:\n    total = half\nreturn total",
            ["!= total -> not _is_close(", "total > 1 -> total > 1 + 1e-06", "stops after 20 iterations"],
        ),
        (
            "return xs[-1] if n == 0 else f(xs, n - 1) + 1",
            ["recursion stops at depth 5", "n = min(n, 5)", "constant: xs[-1] -> xs[2]"],
        ),
        (
            "best = float('inf')\nfor x in xs:\n    if x < best:\n        best = x\nreturn best",
            ["float('inf') -> 1000000", "sentinel: best -> min(best, 1000000)", "bound: xs -> list(xs)[:20]"],
        ),
        (
            "return max(*xs, key=abs), min((x for x in xs), key=lambda x: -x), f'{xs[0] / n:.2f}'",
            ["key=abs) starts from 0", "starts from 1000000"],
        ),
        (
            "import numpy as np\ndef g(a, /, *b, c: float = 1.0):\n    return a * c\n"
            "match n:\n    case int() if type(xs) != np.ndarray:\n        return g(np.sqrt(np.array(xs)))",
            ["epsilon: np.array(xs)", "(a * c).round(4)", "xs = xs[:100]"],
        ),
    ],
)
def test_mutants_are_derived_from_any_solution_and_run(course, body, expected_descriptions):
    solution = "\n    ".join(["def f(xs, n):", '"""A task."""', *body.splitlines()])
    lesson_text = f"# Own\n\n```python\nfrom beadkit import check\n```\n\nWrite it.\n\n```python\n{solution}\n```\n"
    write_files(
        course.get_authored_directory("17-own"),
        {"lesson.md": lesson_text.encode(), "checks.py": CHECKS_SOURCE.encode()},
    )
    lesson = build_lesson(course, "17-own", verify=False)
    suite = TestSuite(lesson, lesson.tasks["f"], "seed")
    mutants = derive_shortcuts(suite)
    for expected in expected_descriptions:
        assert any(expected in mutant.description for mutant in mutants), expected
    # A mutant that cannot run would be counted as killed.
    for mutant in mutants:
        exec(mutant.source, namespace := dict(lesson.run_solution()))
        assert {outcome.error for outcome in suite.run_cases(namespace)} <= EXPECTED_ERRORS, mutant.description
