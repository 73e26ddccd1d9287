"""Structural edits never change a score, and no arbitrary file or worker reply crashes the grader or gets points."""

import ast
import contextlib
import json
import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from beadbox.authoring.simulation import simulate_submission
from beadbox.core.settings import Limits
from beadbox.execution import codec
from beadbox.execution.protocol import CallFunction, WorkerStoppedError
from beadbox.grading.lesson.grader import create_lesson_grader
from beadbox.grading.lesson.scoring import score_question, score_task
from beadkit import serialization
from beadkit.compare import differs
from support import ENTROPY, create_solved_notebook, insert_cell

# For a long run: FUZZ=50 pytest tests/grading/lesson/test_properties.py
FUZZ_FACTOR = int(os.environ.get("FUZZ", 1))


def create_deterministic_settings(example_count):
    options = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
    return settings(max_examples=example_count * FUZZ_FACTOR, derandomize=True, **options)


def copy_cell(cells, index, target_index):
    cells.insert(index, dict(cells[index]))


def move_cell(cells, index, target_index):
    if cells[index]["cell_type"] == "code":  # a written answer is found by its index
        cells.insert(target_index, cells.pop(index))


def split_cell(cells, index, target_index):
    with contextlib.suppress(SyntaxError):
        if cells[index]["cell_type"] == "code" and len(statements := ast.parse(cells[index]["source"]).body) > 1:
            lines, split_line = cells[index]["source"].split("\n"), statements[0].end_lineno
            cells[index : index + 1] = [
                cells[index] | {"source": "\n".join(part)} for part in (lines[:split_line], lines[split_line:])
            ]


def merge_cells(cells, index, target_index):
    if [cell["cell_type"] for cell in cells[index : index + 2]] == ["code", "code"]:
        cells[index] = cells[index] | {"source": cells[index]["source"] + "\n" + cells.pop(index + 1)["source"]}


def strip_metadata(cells, index, target_index):
    cells[index:] = [{"cell_type": cell["cell_type"], "source": cell["source"]} for cell in cells[index:]]


def change_cell_id(cells, index, target_index):
    cells[index] = cells[index] | {"id": f"new-{target_index}", "metadata": {"id": "colab"}}


def insert_scratch_cell(cells, index, target_index):
    sources = [
        "print(entropy([1, 2]))",
        "1 / 0",
        "x = [",
        "total = 7",
        "import sys; sys.exit()",
        "labels = input()",
        "",
    ]
    insert_cell({"cells": cells}, sources[target_index % len(sources)], index)


EDITS = st.lists(
    st.tuples(
        st.sampled_from(
            [copy_cell, move_cell, split_cell, merge_cells, strip_metadata, change_cell_id, insert_scratch_cell]
        ),
        st.integers(0, 99),
        st.integers(0, 99),
    ),
    min_size=3,
    max_size=25,
)


@pytest.fixture(scope="module", params=[ENTROPY, "07-carseats-and-ozone", "13-hexapawn"])
def each_grader(request, lessons):
    with create_lesson_grader(lessons(request.param), "tests") as grader:
        yield grader


@create_deterministic_settings(30)
@given(seed=st.integers(0, 20), edits=EDITS, file_name=st.sampled_from(["a.ipynb", "Copy of b (2).txt"]))
def test_structural_edits_never_change_a_score(each_grader, seed, edits, file_name):
    def grade_notebook(file_name):
        result = each_grader.grade_submission("s01", {file_name: json.dumps(notebook).encode()}).result
        return [(task.score, task.status, task.mistake) for task in result.tasks]

    notebook = simulate_submission(each_grader.lesson, "Simulated student", seed)
    expected = grade_notebook("as it was.ipynb")
    cells = notebook["cells"]
    for edit, index, target_index in edits:
        edit(cells, index % len(cells), target_index % len(cells))
    assert grade_notebook(file_name) == expected != []


def create_json_strategy(keys):
    leaves = (
        st.none()
        | st.booleans()
        | st.integers()
        | st.floats()
        | st.text(max_size=8)
        | st.sampled_from([10**400, *keys])
    )
    return st.recursive(
        leaves,
        lambda children: st.lists(children, max_size=3) | st.dictionaries(st.sampled_from(keys), children, max_size=2),
    )


JSON_VALUES = create_json_strategy(["tuple", "set", "dict", "column", "other", "OneOf", "Between", "Odds", "\ud800"])
REPLIES = (
    st.dictionaries(st.sampled_from(["value", "error", "text", "changed", "printed"]), JSON_VALUES, max_size=2)
    | JSON_VALUES
)


def decode_calls(message, rules, input_count):
    result = codec.decode_response(CallFunction(rules, [b""] * input_count, 0, []), codec.parse_reply(message), 100)
    return result.outcomes, result.shortcut


@create_deterministic_settings(400)
@given(reply=REPLIES, shortcut=JSON_VALUES, data=st.data())
def test_an_arbitrary_reply_scores_zero_without_crashing_the_grader(grader, reply, shortcut, data):
    suite = data.draw(st.sampled_from(list(grader.suites.values())))
    message = json.dumps({"replies": [reply] * len(suite.cases), "shortcut": shortcut}).encode()
    with contextlib.suppress(WorkerStoppedError):
        outcomes, decoded_shortcut = decode_calls(message, suite.task.rules, len(suite.cases))
        result = score_task(suite, outcomes, decoded_shortcut, Limits())
        assert result.score == 0 and json.dumps(result.message, ensure_ascii=False).encode()
        assert score_question(grader.lesson.items["spinner_bits"], outcomes[0], 5.4321).score == 0


@create_deterministic_settings(200)
@given(
    st.binary(max_size=40) | create_json_strategy(["replies", "refused"]).map(lambda value: json.dumps(value).encode())
)
def test_a_malformed_worker_message_raises_worker_stopped_error(grader, message):
    with pytest.raises(WorkerStoppedError):
        decode_calls(message, grader.suites["entropy"].task.rules, 20)


@pytest.mark.parametrize("depth", [101, 900, 10**5])
def test_a_reply_nested_too_deeply_is_rejected(grader, depth):
    with pytest.raises(WorkerStoppedError):
        message = b'{"replies": [{"value": %s%s}]}' % (b"[" * depth, b"]" * depth)
        decode_calls(message, grader.suites["entropy"].task.rules, 1)


SOURCE_FRAGMENTS = st.lists(
    st.sampled_from(
        [
            "def entropy(",
            "labels",
            "):",
            "\n",
            "    ",
            "return ",
            "%",
            "!",
            "?",
            "\0",
            "\\",
            '"""',
            "doubled_box =",
            "é",
            "\x0c",
            "\ud800",
            "%%time",
            "@",
        ]
    )
)
CELLS = st.fixed_dictionaries(
    {"source": SOURCE_FRAGMENTS | JSON_VALUES, "cell_type": st.sampled_from(["code", "markdown", 3])},
    optional={"id": JSON_VALUES | st.just("entropy"), "metadata": create_json_strategy(["nbgrader", "grade_id", "id"])},
)


@create_deterministic_settings(250)
@given(
    st.binary(max_size=60) | st.fixed_dictionaries({"cells": st.lists(CELLS | JSON_VALUES, max_size=4) | JSON_VALUES})
)
def test_an_arbitrary_file_gets_no_points_without_crashing_the_reader(grade_file, content):
    result = grade_file(content)
    assert result.score == 0 or (result.score is None and result.alerts)


@create_deterministic_settings(40)
@given(st.data())
def test_a_corrupted_notebook_never_gains_points(lesson, grade_file, data):
    content = bytearray(json.dumps(create_solved_notebook(lesson, entropy="", column="")).encode())
    for _ in range(data.draw(st.integers(1, 4))):
        content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    result = grade_file(bytes(content))
    assert result.alerts if result.score is None else result.score <= 8


HASHABLE_VALUES = st.recursive(
    st.integers() | st.text(max_size=3),
    lambda children: st.tuples(children, children) | st.frozensets(children, max_size=2),
    max_leaves=4,
)


@create_deterministic_settings(200)
@given(
    st.recursive(
        HASHABLE_VALUES | st.floats() | st.none(),
        lambda children: st.lists(children, max_size=3) | st.dictionaries(HASHABLE_VALUES, children, max_size=3),
    )
)
def test_every_value_equals_itself_after_a_serialization_round_trip(value):
    decoded_copies = [
        serialization.decode_value(json.loads(json.dumps(serialization.encode_value(value)))) for _ in range(2)
    ]
    assert differs(*decoded_copies) is None
    assert differs([decoded_copies[0]], decoded_copies[1]) is not None
