import numpy as np
import pandas as pd
import pytest

from beadkit import serialization
from beadkit.compare import differs
from beadkit.notices import render_notice
from beadkit.resources import find_context
from beadkit.self_check import run_self_check
from beadkit.serialization import AnyOrder, Between, Odds, OneOf
from support import ENTROPY


def render_self_check(name, namespace):
    return render_notice(run_self_check(find_context(), name, namespace))


@pytest.mark.parametrize(
    ("name", "code", "expected"),
    [
        ("surprise", "del surprise", "There is no `surprise` yet"),
        ("surprise", "def surprise(p): raise NotImplementedError()", "`surprise` is not started"),
        (
            "entropy",
            "def surprise(p): raise NotImplementedError()\ndef entropy(x): return surprise(1)",
            "waits for `surprise`",
        ),
        ("surprise", "def surprise(p): print(3)", "It prints, but returns nothing"),
        ("surprise", "def surprise(p): return round(-math.log2(p), 3)", "looks rounded"),
        ("surprise", "def surprise(p): return 7", "Call: surprise(1)\nYours: 7\nWanted: 0.0"),
        ("surprise", "def surprise(p): return '3'", "is the text '3', but should be the number 0.0"),
        ("column", "def column(table, index): return [None]", "It returns [None] for every input"),
        ("surprise", "def surprise(p): return p / 0", "ZeroDivisionError"),
        ("surprise", "def surprise(p): raise SystemExit", "SystemExit"),
        ("surprise", "def surprise(p): return -math.log(p)", "Hint: `math.log` is the natural logarithm"),
        ("counts", "from collections import Counter\ndef counts(x): return Counter(x)", "`Counter` does the whole job"),
        ("table_entropy", "golf = []", "Grading tries more inputs"),
        ("doubled_box", "doubled_box = 'AB'", "Write one of the letters"),
        ("spinner_bits", "spinner_bits = 5, 0", "Write one number"),
    ],
)
def test_the_self_check_message_names_the_cause(lessons, name, code, expected):
    namespace = dict(lessons(ENTROPY).run_solution())
    exec(code, namespace)
    assert expected in render_self_check(name, namespace)["text/plain"]


def test_a_self_check_does_not_reveal_the_correct_choice(lessons):
    lessons(ENTROPY)
    messages = {render_self_check("doubled_box", {"doubled_box": x})["text/plain"].replace(repr(x), "") for x in "ABCD"}
    assert len(messages) == 1


def test_a_return_value_is_html_escaped(lessons):
    lessons(ENTROPY)
    assert "<script>" not in render_self_check("surprise", {"surprise": lambda p: "<script>"})["text/html"]


def round_trip(value, **options):
    return serialization.decode_value(serialization.encode_value(value), **options)


@pytest.mark.parametrize(
    ("expected", "accepted", "rejected"),
    [
        (
            [1, 2.5],
            [(1, 2.5), np.array([1, 2.5]), pd.Series([1, 2.5], [7, 3]), iter([1, 2.5])],
            [[1], [2.5, 1], {1, 2.5}],
        ),
        (True, [np.True_], [False, "True", None]),
        (0.3, [0.1 + 0.2, np.float32(0.3)], [0.3001, float("nan"), [0.3], 10**400]),
        (10**9, [1e9], [10**9 + 1]),
        ({"a": 0.5}, [pd.Series({"a": 0.5})], [{}, {"a": 0.5, "b": 0}, [0.5]]),
        (
            {(0, 1): 2, frozenset("ab"): 1},
            [{frozenset("ba"): 1, (np.int64(0), 1): 2}],
            [{(1, 0): 2, frozenset("ab"): 1}],
        ),
        (
            pd.DataFrame({"x": [1, 2], "y": [0, 1]}),
            [pd.DataFrame({"y": [False, True], "x": [1, 2]}, [5, 6])],
            [[[1, 0], [2, 1]]],
        ),
        (
            AnyOrder([(1, 2), (3, 4)]),
            [{(3, 4), (1, 2)}, [[3, 4], [1, 2]]],
            [[(1, 2), (1, 2)], [(1, 2), (3, 4), (1, 2)]],
        ),
        ({frozenset("ab")}, [{frozenset("ba")}, [{"a", "b"}]], [{frozenset("a")}]),
        (AnyOrder([{"a", "b"}]), [{frozenset("ba")}], [{frozenset("abc")}]),
        ({"k": OneOf(["a", [Between(1, 2)]])}, [{"k": "a"}, {"k": [1.5]}], [{"k": [3]}]),
        (
            Odds({"a": 0.75, "b": 0.25}),
            [["a"] * 290 + ["b"] * 110],
            [["a", "b"] * 200, ["a"] * 299 + ["b"] * 100 + ["c"]],
        ),
    ],
)
def test_comparison_accepts_only_equivalent_values(expected, accepted, rejected):
    expected = round_trip(expected, patterns=True)
    for actual in accepted:
        assert differs(round_trip(actual), expected) is None
    for actual in rejected:
        assert differs(round_trip(actual), expected)
