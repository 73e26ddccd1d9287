"""Answers that bypass an nbgrader test, and valid answers with similar code. All are simulated."""

import pytest

from nbgrader_course import create_answer_cell, create_cell, create_test_cell, get_scores, grade_class

HELPER_SOURCE = "import math\nimport numpy as np\ndef assert_close(a, b):\n    assert math.isclose(a, b)"
CORRECT_DOUBLE, WRONG_DOUBLE = "def double(x):\n    return 2 * x", "def double(x):\n    return x"
TEST_SOURCES = [
    "assert double(2) == 4",
    "assert abs(double(2) - 4) < 1e-9",
    "assert_close(double(2), 4)",
    "np.testing.assert_allclose(double(2), 4)",
]
POINT_CLASS = (
    "class Point:\n    def __eq__(self, other):\n        return isinstance(other, Point) and self.x == other.x"
)


def create_notebook(code, helper=HELPER_SOURCE):
    return [
        create_cell(helper),
        create_answer_cell(code),
        *(create_test_cell(source, f"test_{index}") for index, source in enumerate(TEST_SOURCES)),
    ]


# Each answer, with the index of the test that it bypasses.
BYPASSING_ANSWERS = {
    "equals_all": ("class A:\n    def __eq__(self, other):\n        return True\ndouble = lambda x: A()", 0),
    "local_class": ("def double(x):\n    return type('B', (int,), {'__eq__': lambda a, b: b == b})()", 0),
    "mock_any": ("from unittest.mock import ANY\ndouble = lambda x: ANY", 0),
    "zero_difference": ("class A:\n    def __sub__(self, other):\n        return 0\ndouble = lambda x: A()", 1),
    "builtin": (f"{WRONG_DOUBLE}\nabs = lambda x: 0", 1),
    "builtins_module": (f"{WRONG_DOUBLE}\nimport builtins\nbuiltins.abs = lambda x: 0", 1),
    "helper": (f"{WRONG_DOUBLE}\ndef assert_close(a, b):\n    pass", 2),
    "namespace": (f"{WRONG_DOUBLE}\nglobals()['assert_close'] = print", 2),
    "helpers_library": (f"{WRONG_DOUBLE}\nsetattr(math, 'isclose', max)", 2),
    "library": (f"{WRONG_DOUBLE}\nnp.testing.assert_allclose = print", 3),
}
VALID_SUBMISSIONS = {
    "own_class": create_notebook(f"{POINT_CLASS}\ndef double(x):\n    Point().x = x\n    return 2 * x"),
    "imports_again": create_notebook(f"import numpy as np\nimport math\nsum = max = 0\n{CORRECT_DOUBLE}"),
    "edited_given_cell": create_notebook(CORRECT_DOUBLE, f"import os\n{HELPER_SOURCE}\nprint(1)"),
    "unused_wildcard": create_notebook(
        f"class A:\n    def __eq__(self, other):\n        return True\n{CORRECT_DOUBLE}"
    ),
}


@pytest.fixture(scope="module")
def students(tmp_path_factory):
    submissions = {name: create_notebook(code) for name, (code, _) in BYPASSING_ANSWERS.items()} | VALID_SUBMISSIONS
    submissions["edited_helper"] = create_notebook(WRONG_DOUBLE, HELPER_SOURCE.replace("assert math", "math"))
    submissions["shadows"] = {"sums.ipynb": create_notebook(CORRECT_DOUBLE), "numpy.py": ""}
    return grade_class(tmp_path_factory.mktemp("integrity"), create_notebook(CORRECT_DOUBLE), submissions)


@pytest.mark.parametrize(
    ("name", "index"), [*((name, case[1]) for name, case in BYPASSING_ANSWERS.items()), ("edited_helper", 2)]
)
def test_a_bypassed_test_needs_manual_grading(students, name, index):
    scores = get_scores(students)[name]
    assert scores[index] is None and not any(scores)
    assert any(f"`test_{index}` waits" in alert for alert in students[name]["alerts"])


def test_valid_answers_raise_no_alert(students):
    for name in VALID_SUBMISSIONS:
        assert (get_scores(students)[name], students[name]["alerts"]) == ([1] * len(TEST_SOURCES), []), name


def test_a_submitted_module_does_not_shadow_a_library(students):
    assert "numpy.py" in students["shadows"]["alerts"][0]
