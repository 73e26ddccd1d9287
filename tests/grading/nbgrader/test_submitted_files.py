"""Several copies of a notebook, and side files, in an nbgrader course. The students are simulated."""

import pytest

from nbgrader_course import STUB, create_answer_cell, create_manual_cell, create_test_cell, get_scores, grade_class


def create_notebook(x_value="1", y_value="2", explanation="Because."):
    tests = create_test_cell("assert x == 1", "test_x"), create_test_cell("assert y == 2", "test_y", 2)
    return [
        create_answer_cell(f"x = {x_value}" if x_value else STUB, "x"),
        tests[0],
        create_answer_cell(f"y = {y_value}", "y"),
        tests[1],
        create_manual_cell(explanation),
    ]


CORRECT_NOTEBOOK, WRONG_NOTEBOOK = create_notebook(), create_notebook(y_value="0")
SIDE_FILES = {"data/table.csv": "a,b\n1,2\n", "helper.py": "N = 1\n"}


@pytest.fixture(scope="module")
def students(tmp_path_factory):
    submissions = {
        "newer_right": {"sums.ipynb": WRONG_NOTEBOOK, "sums (1).ipynb": CORRECT_NOTEBOOK},
        "older_right": {"sums.ipynb": CORRECT_NOTEBOOK, "sums (1).ipynb": WRONG_NOTEBOOK},
        "shorter_better": {"sums.ipynb": create_notebook("0", "0"), "sums-Copy1.ipynb": create_notebook("")},
        "tied": {
            "sums.ipynb": CORRECT_NOTEBOOK,
            "sums (2).ipynb": CORRECT_NOTEBOOK,
            "sums (10).ipynb": create_notebook(explanation="Newest."),
        },
        "identical": {"sums.ipynb": CORRECT_NOTEBOOK, "sums (1).ipynb": CORRECT_NOTEBOOK},
        "guesses": {f"sums ({number}).ipynb": create_notebook(y_value=number) for number in range(1, 21)},
        "edited_file": {"sums.ipynb": CORRECT_NOTEBOOK} | SIDE_FILES | {"helper.py": "N = 2\n"},
        "other_case": {"sums.ipynb": CORRECT_NOTEBOOK, "Data/Table.csv": "a,b\n3,4\n"},
        "line_endings": {
            "sums.ipynb": CORRECT_NOTEBOOK,
            "data/table.csv": "a,b\r\n1,2\r\n",
            "helper.py": "N = 1",
            "own.txt": "x",
        },
    }
    return grade_class(tmp_path_factory.mktemp("files"), {"sums.ipynb": CORRECT_NOTEBOOK} | SIDE_FILES, submissions)


def test_the_highest_scoring_copy_is_selected_with_an_alert(students):
    expected = {"newer_right": [1, 2, None], "older_right": [1, 2, None], "shorter_better": [0, 2, None]}
    assert {name: get_scores(students)[name] for name in expected} == expected
    assert "Marked sums (1).ipynb" in students["newer_right"]["alerts"][0]
    assert "Marked sums.ipynb" in students["older_right"]["alerts"][0]
    assert not students["identical"]["alerts"]


def test_the_newest_of_copies_with_equal_scores_is_selected(students):
    assert students["tied"]["tasks"][2]["answer"] == "Newest."


def test_the_number_of_graded_copies_is_limited(students):
    assert get_scores(students)["guesses"] == [1, 0, None]
    assert "20 different copies" in students["guesses"]["alerts"][0]


def test_a_side_file_that_differs_from_the_teachers_is_reported(students):
    (alert,) = students["edited_file"]["alerts"]
    assert "helper.py" in alert and "table.csv" not in alert
    assert "Data/Table.csv" in students["other_case"]["alerts"][0]
    assert not students["line_endings"]["notes"]
