"""The two parts of diagnosis that run no candidate."""

import pytest

from beadkit.compare import differs
from beadkit.diagnosis.relations import find_relation
from beadkit.diagnosis.source import Source
from beadkit.diagnosis.static_checks import find_static_mistakes
from beadkit.diagnostics import render_diagnostic
from beadkit.invocation import Outcome
from beadkit.verdict import Case

INPUTS = [[4, 1, 2], [9, 5], [7, 3, 3, 10]]


def compute_mean(numbers):
    return sum(numbers) / len(numbers)


def describe_relation(right_function, wrong_function, inputs=INPUTS):
    cases = [Case((numbers,), right_function(numbers)) for numbers in inputs]
    outcomes = [Outcome(wrong_function(numbers)) for numbers in inputs]
    failures = [differs(outcome.value, case.expected) for outcome, case in zip(outcomes, cases, strict=True)]
    relation = find_relation(cases, outcomes, failures)
    return relation and render_diagnostic(relation)


@pytest.mark.parametrize(
    ("right_function", "wrong_function", "expected"),
    [
        (compute_mean, lambda x: 2 * compute_mean(x), "2 times the right ones"),
        (compute_mean, lambda x: compute_mean(x) / 3, "1/3 times"),
        (compute_mean, lambda x: -compute_mean(x), "wrong sign"),
        (compute_mean, lambda x: compute_mean(x) - 1, "too small by 1"),
        (compute_mean, lambda x: sum(x) // len(x), "rounded down"),
        (compute_mean, sum, "times the length of the input"),
        (compute_mean, lambda x: 0, "returns 0 for every input"),
        (compute_mean, lambda x: [compute_mean(x)], "returns a list, but should return a number"),
        (lambda x: {"mean": compute_mean(x)}, lambda x: {"mean": compute_mean(x) ** 2}, "the squares"),
        (sorted, lambda x: sorted(x, reverse=True), "reverse order"),
        (sorted, list, "its input unchanged"),
        (sorted, lambda x: x[::2] + x[1::2], "in the wrong order"),
        (sorted, lambda x: sorted(x)[:-1], "last item is missing"),
        (sorted, lambda x: x[1:], "one item short"),
        (lambda x: len(x) > 2, lambda x: len(x) <= 2, "the other way round"),
    ],
)
def test_a_relation_that_holds_for_every_failing_case_is_named(right_function, wrong_function, expected):
    assert expected in describe_relation(right_function, wrong_function)


def test_a_coincidence_is_no_relation():
    assert describe_relation(compute_mean, sum, [[9, 5]]) is None  # twice as large, but in one case only
    assert describe_relation(compute_mean, max) is None


def list_findings(body):
    source = Source("def solve(items):\n" + "".join(f"    {line}\n" for line in body.split("\n")))
    return [(finding.diagnostic.code, finding.line) for finding in find_static_mistakes(source)]


@pytest.mark.parametrize(
    ("body", "code", "line"),
    [
        ("for x in items:\n    if x:\n        return 1\n    else:\n        return 0", "return-in-loop", 3),
        ("i = 0\nwhile i < len(items):\n    print(items[i])\ni += 1\nreturn i", "constant-condition", 3),
        ("items = items.sort()\nreturn items", "none-result", 2),
        ("sorted(items)\nreturn items", "discarded-value", 2),
        ("items.reverse\nreturn items", "method-not-called", 2),
        ("if items == [] or ():\n    return 0", "incomplete-comparison", 2),
        ("for x in items:\n    total = 0\n    total += x\nreturn total", "reset-in-loop", 3),
        ("return [[0] * 3] * len(items)", "repeated-list", 2),
        ("for x in items:\n    items.remove(x)\nreturn items", "resized-in-loop", 3),
        ("seen.append(items)\nreturn seen", "shared-state", 2),
        ("print(len(items))", "prints-without-return", 2),
        ("return len(golf)", "unused-parameter", None),
    ],
)
def test_a_static_check_names_the_mistake_and_its_line(body, code, line):
    assert list_findings(body) == [(code, line)]


@pytest.mark.parametrize(
    "body",
    [
        "for x in items:\n    if x < 0:\n        continue\n    return x",
        "while items:\n    items.pop()\nreturn items",
        "while random.random() < items:\n    pass\nreturn 1",
        "items = np.append(items, 1)\nreturn np.sort(items)",
        "for row in items:\n    total = 0\n    print(total)\ntotal = 1\nreturn total",
        "return [[0] * 3 for _ in items]",
    ],
)
def test_a_right_idiom_has_no_finding(body):
    assert list_findings(body) == []


def test_no_reference_solution_has_a_finding(lessons):
    lesson = lessons("02-entropy-box")
    for name, task in lesson.tasks.items():
        for body in (lesson.get_solution_body(name), *task.also_right):
            assert find_static_mistakes(Source(lesson.render_answer_cell(name, body))) == []
