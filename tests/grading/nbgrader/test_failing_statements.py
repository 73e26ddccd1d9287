"""In an nbgrader course, execution continues after a failing statement. The students are simulated."""

import pytest

from nbgrader_course import (
    STUB,
    create_answer_cell,
    create_cell,
    create_test_cell,
    get_scores,
    grade_class,
    hide_tests,
    wrap_solution,
)

COLAB_IMPORT = "from google.colab import files"
CORRECT_DOUBLE, WRONG_DOUBLE = "def double(x):\n    return 2 * x", "def double(x):\n    return x"
GIVEN_PREFIX, GIVEN_SUFFIX = "squares = []", "all_positive = all(square > 0 for square in squares)"
SQUARES_LOOP = "for n in (1, 2):\n    squares.append(n * n)"


def create_notebook(double=CORRECT_DOUBLE, squares=SQUARES_LOOP, scratch=""):
    return [
        create_cell(scratch),
        create_answer_cell(double, "double"),
        create_test_cell("assert double(2) == 4" + hide_tests("assert double(-4321) == -8642"), "test_double"),
        create_cell("assert double(1) == 2\nis_verified = True", "verify", locked=True),
        create_test_cell("assert is_verified", "test_verified"),
        create_answer_cell(f"{GIVEN_PREFIX}\n{squares}\n{GIVEN_SUFFIX}", "squares"),
        create_test_cell("assert all_positive", "test_squares"),
    ]


CORRECT_ANSWERS = {
    "colab": create_notebook(
        f"{COLAB_IMPORT}\n{CORRECT_DOUBLE}", f"{COLAB_IMPORT}\nuploaded = files.upload()\n{SQUARES_LOOP}"
    ),
    "missing_file": create_notebook(
        f"open('/content/data.csv')\n1 / 0\n{CORRECT_DOUBLE}", f"{SQUARES_LOOP}\nprint(squares[9])"
    ),
    "leftover_raise": create_notebook(f"{STUB}\n{CORRECT_DOUBLE}", f"{SQUARES_LOOP}\n{STUB}"),
    "syntax_error": create_notebook(f"pip install numpy\n{CORRECT_DOUBLE}"),
    "compile_error": create_notebook(f"return 1\n{CORRECT_DOUBLE}"),
    "unknown_magic": create_notebook(f"%tensorflow_version 2.x\n{CORRECT_DOUBLE}"),
    "timed": create_notebook(f"%%time\n{COLAB_IMPORT}\n{CORRECT_DOUBLE}"),
    "runs_once": create_notebook(f"calls = []\ncalls.append(1)\n{COLAB_IMPORT}\ndouble = lambda x: 2 * x * len(calls)"),
    "scratch_cell": create_notebook("double = lambda x: TWO * x", scratch=f"{COLAB_IMPORT}\nTWO = 2"),
}
WRONG_ANSWERS = {
    "blank": create_notebook(STUB, STUB),
    "blank_with_import": create_notebook(f"{COLAB_IMPORT}\n{STUB}", f"import math\n{STUB}"),
    "blank_with_input": create_notebook(f"input()\n{STUB}", f"name = input()\n{STUB}"),
    "blank_pasted": create_notebook(STUB, STUB)[:-1]
    + [create_cell(f"import math\n{GIVEN_PREFIX}\n{STUB}\n{GIVEN_SUFFIX}")],
    "wrong": create_notebook(
        f"{COLAB_IMPORT}\n{WRONG_DOUBLE}", "for n in numbers:\n    squares.append(n * n)\nprint('done')"
    ),
    "unparsable": create_notebook("def double(x)\n    return 2 * x", "for n in (1, 2)\n    squares.append(n * n)"),
    "wrong_import": create_notebook("from math import twice\ndouble = twice", "squares = compute()"),
}
MISSING_LIBRARIES = {
    "top_level": create_notebook("import absent_library\ndef double(x):\n    return absent_library.twice(x)"),
    "in_function": create_notebook("def double(x):\n    import absent_library\n    return 2 * x"),
    "other_cell": create_notebook("double = twice", scratch="from absent_library import twice"),
}


@pytest.fixture(scope="module")
def students(tmp_path_factory):
    master = create_notebook(wrap_solution(CORRECT_DOUBLE), wrap_solution(SQUARES_LOOP))
    submissions = CORRECT_ANSWERS | WRONG_ANSWERS | MISSING_LIBRARIES
    submissions["undefined"] = create_notebook("FACTOR = int('two')\ndouble = lambda x: FACTOR * x")
    return grade_class(tmp_path_factory.mktemp("statements"), master, submissions)


def test_a_correct_answer_next_to_a_failing_statement_gets_its_points(students):
    scores = get_scores(students)
    assert {name: scores[name] for name in CORRECT_ANSWERS} == dict.fromkeys(CORRECT_ANSWERS, [1, 1, 1])
    assert not [name for name in ("colab", "timed", "scratch_cell") if students[name]["alerts"]]


def test_a_blank_or_wrong_answer_gains_nothing_from_the_statements_after_a_failure(students):
    scores = get_scores(students)
    assert {name: scores[name] for name in WRONG_ANSWERS} == dict.fromkeys(WRONG_ANSWERS, [0, 0, 0])


def test_the_failing_statement_and_its_error_are_shown(students):
    assert any(COLAB_IMPORT in note and "ModuleNotFoundError" in note for note in students["colab"]["notes"])
    message = students["undefined"]["tasks"][0]["message"]
    assert "FACTOR = int('two')" in message and "ValueError" in message


def test_a_test_that_fails_on_a_missing_library_needs_manual_grading(students):
    for name in MISSING_LIBRARIES:
        assert get_scores(students)[name] == [None, None, 1], name
        assert "absent_library" in students[name]["alerts"][0]


def test_a_given_import_may_fail_and_a_statement_of_a_test_may_not(tmp_path):
    cells = [
        create_cell(f"{COLAB_IMPORT}\nTEN = 10", "given", locked=True),
        create_answer_cell("x = 1"),
        create_test_cell("assert x == 1\nassert TEN"),
    ]
    students = grade_class(tmp_path, cells, {"right": cells, "wrong": [create_answer_cell("x = 2")]})
    assert get_scores(students) == {"right": [1], "wrong": [0]}
