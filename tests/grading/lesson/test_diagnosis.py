"""Diagnoses of answers to the entropy lesson that match no declared mistake, through real workers."""

import ast
import json
import textwrap

import msgspec
import pytest

from beadbox.execution.worker.repair.patch_size import measure_patch
from beadbox.grading.diagnosis.shrinking import InputShrinker
from beadkit.diagnosis.explanation import Repair, explain_failure
from beadkit.diagnosis.messages import EDIT_TEMPLATES
from beadkit.diagnosis.source import Source
from beadkit.diagnostics import render_diagnostic
from beadkit.invocation import Outcome
from support import CHECKOUT, ENTROPY, create_solved_notebook, get_failed_tasks, get_task


@pytest.fixture
def diagnose_answer(lesson, grader):
    def diagnose_answer(name, code, **other_answers):
        notebook = create_solved_notebook(lesson, **{name: textwrap.dedent(code).strip()}, **other_answers)
        graded = grader.grade_submission("s01", {f"{ENTROPY}.ipynb": json.dumps(notebook).encode()})
        marks = [(task.status, task.score, task.mistake) for task in graded.result.tasks]
        diagnosed = grader.diagnose_isolated("s01", graded)
        assert not diagnosed.is_internal_error
        assert [(task.status, task.score, task.mistake) for task in diagnosed.result.tasks] == marks
        return get_task(diagnosed.result, name)

    return diagnose_answer


SKIPS_FIRST_ROW = """
    def column(table, index):
        found = []  # č
        for i in range(1, len(table)):
            found.append(table[i][index])
        return found
"""


def test_a_diagnosis_has_the_relation_the_line_the_trace_and_a_repair_that_passes(diagnose_answer, lesson, grade_file):
    task = diagnose_answer("column", SKIPS_FIRST_ROW)
    assert (task.diagnosis.code, task.diagnosis.line) == ("edit-loop-range", 3)
    assert task.diagnosis.message.startswith("The first item is missing. Look at line 3.")
    assert task.diagnosis.repair == task.answer.replace("range(1,", "range(0,")
    call_row, *rows = ((row.line, row.values) for row in task.trace.rows)
    assert task.call == "column({table}, {index})".format(**call_row[1])
    assert rows == [(2, {"found": "[]"}), (3, {}), (5, {"return": "[]"})]
    assert get_failed_tasks(grade_file(create_solved_notebook(lesson, column=task.diagnosis.repair))) == {}


def test_the_failing_input_is_shrunk(diagnose_answer):
    task = diagnose_answer("counts", "def counts(labels):\n    return {x: min(labels.count(x), 7) for x in labels}")
    (labels,) = map(ast.literal_eval, ast.parse(task.call).body[0].value.args)
    assert len(labels) == 8 and len(set(labels)) == 1
    assert "is 7, but should be 8" in task.message


def test_shrinking_keeps_what_all_inputs_have_in_common():
    shrinker = InputShrinker([([1, 2, 3], [4, 5, 6], 2), ([1, 2], [3, 4], 0), ([1], [1], 0)])
    assert shrinker.list_variants(([1, 2, 3], [4, 5, 6], 1)) == [
        ([2, 3], [5, 6], 1),
        ([1, 3], [4, 6], 1),
        ([1, 2], [4, 5], 1),
    ]
    assert shrinker.list_variants(([1, 2], [4, 5], 1)) == []  # the index must stay below the length
    assert InputShrinker([([0.5, 0.25, 0.25],), ([1.0],)]).list_variants(([0.5, 0.5],)) == []


def test_two_mistakes_are_repaired_together(diagnose_answer):
    code = """
        def loaded_die(sixes):
            die = []
            for face in range(1, 5):
                die.append(face)
            for _ in range(1, sixes):
                die.append(6)
            return die
    """
    task = diagnose_answer("loaded_die", code)
    assert measure_patch(task.answer, task.diagnosis.repair) == 2
    assert task.diagnosis.line == 3 and "Another line" in task.diagnosis.message


def test_a_missing_step_is_borrowed_in_the_student_s_names(diagnose_answer):
    code = """
        def entropy(beads):
            bits = 0
            for chance in probabilities(beads).values():
                bits += chance * chance
            return bits
    """
    assert "bits += chance * surprise(chance)" in diagnose_answer("entropy", code).diagnosis.repair


def test_an_endless_loop_gets_its_line_and_an_input(diagnose_answer):
    code = """
        def column(table, index):
            found, i = [], 0
            while i < len(table):
                last = table[i][index]
            return found
    """
    task = diagnose_answer("column", code)
    assert (task.status, task.diagnosis.code, task.diagnosis.line) == ("timeout", "constant-condition", 3)
    assert task.call.startswith("column(") and task.trace.is_truncated


def test_a_mistake_in_a_helper_is_located_there(diagnose_answer):
    code = "def invert(p):\n    return 2 / p\n\ndef surprise(p):\n    return math.log2(invert(p))"
    diagnosis = diagnose_answer("surprise", code).diagnosis
    assert "too large by 1. Look at line 2 of `invert`." in diagnosis.message
    assert diagnosis.line is None and diagnosis.repair.endswith("def invert(p):\n    return 1 / p")


def test_a_wrong_dependency_does_not_hide_the_function_s_own_mistake(diagnose_answer):
    code = "def table_entropy(table):\n    labels = column(table, -2)\n    return entropy(labels)"
    task = diagnose_answer("table_entropy", code, surprise="def surprise(p): return 7")
    assert task.diagnosis.line == 2 and task.diagnosis.repair == code.replace("-2", "-1")


def test_a_syntax_error_has_its_line(diagnose_answer):
    diagnosis = diagnose_answer("surprise", "def surprise(p):\n    bits = 1 +\n    return bits").diagnosis
    assert (diagnosis.code, diagnosis.line, diagnosis.repair) == ("syntax-error", 2, None)


def test_the_solution_is_never_offered_for_an_unrelated_program(diagnose_answer):
    task = diagnose_answer("calmest", "def calmest(table, index):\n    return table[len(table) // 3][index]")
    assert task.status == "wrong" and task.diagnosis is None


@pytest.mark.parametrize("body", ["return 7", "bits = 0\n    for _ in range(3):\n        bits += p\n    return bits"])
def test_a_one_line_solution_is_never_offered_as_a_repair(diagnose_answer, body):
    task = diagnose_answer("surprise", f"def surprise(p):\n    {body}")
    repair = (task.diagnosis and task.diagnosis.repair) or ""
    assert task.status == "wrong" and "return math.log2(1 / p)" not in repair and "return -math.log2(p)" not in repair


def test_code_that_reads_the_solution_in_the_search_worker_shows_the_student_nothing(diagnose_answer):
    code = """
        def probabilities(labels):
            import gc
            found = [item.references for item in gc.get_objects() if type(item).__name__ == "RepairFunction"]
            raise ValueError(found)
    """
    task = diagnose_answer("probabilities", code)
    assert "ValueError: []" in task.message
    assert b"len(labels)" not in msgspec.json.encode([task.trace, task.message, task.diagnosis.message])


def test_every_kind_of_edit_has_a_sentence():
    """The kind is the fifth argument of `Edit`, and by convention any other hyphenated literal in these files."""
    paths = [*CHECKOUT.glob("autograder/**/*_edits.py"), *CHECKOUT.glob("autograder/**/tree_diff.py")]
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))]
    literals = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    assert {text for text in literals if "-" in text and text.replace("-", "").isalpha()} <= EDIT_TEMPLATES.keys()
    assert EDIT_TEMPLATES.keys() <= literals


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("d = c\n    e = d", "d = c + 1\n    e = d + 1", "Look at line 4. Read from there to line 5"),
        ("e = d", "e = c * c", "Look at line 4. Read from there to line 5"),  # `d` is no longer used
        ("return e", "return e + 1", None),
        ("b = a\n    c = b\n    d = c\n    e = d", "e = a", None),
    ],
)
def test_a_large_repair_gives_a_range_of_lines_only_if_that_narrows_the_search(old, new, expected):
    text = "def solve(a):\n    b = a\n    c = b\n    d = c\n    e = d\n    return e\n"
    explanation = explain_failure(Source(text), Outcome(0), None, Repair(text.replace(old, new), [], 99), False)
    message = explanation and " ".join(map(render_diagnostic, explanation.diagnostics)).partition(":")[0]
    assert message == expected
