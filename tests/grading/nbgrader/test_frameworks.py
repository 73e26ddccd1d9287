"""unittest and doctest in the test cells of an nbgrader course. The students are simulated."""

import pytest

from nbgrader_course import create_answer_cell, create_cell, create_test_cell, get_scores, grade_class, hide_tests

TEST_CASE_SOURCE = """import doctest, io, sys, unittest
class DoubleTest(unittest.TestCase):
    def test_zero(self):
        self.assertEqual(double(0), 0)
    def test_two(self):
        self.assertEqual(double(2), 4)
def load_suite():
    return unittest.defaultTestLoader.loadTestsFromTestCase(DoubleTest)"""
DOCSTRING = '    """\n    >>> double(2)\n    4\n    """\n'
# The source of each test cell, with the score of the wrong answer out of 2.
WRONG_SCORE_BY_TEST = {
    "unittest.main()": 0,
    "unittest.main(argv=[''], exit=False)": 0,
    "unittest.main(argv=[''], verbosity=2, exit=False, buffer=True);": 0,
    "unittest.TextTestRunner().run(load_suite())": 0,
    "unittest.TextTestRunner(stream=sys.stdout).run(load_suite())": 0,
    "assert unittest.TextTestRunner(stream=io.StringIO()).run(load_suite()).wasSuccessful()": 0,
    "result = unittest.TextTestRunner().run(load_suite())\nresult.testsRun - len(result.failures)": 1,
    "unittest.main(defaultTest='DoubleTest.test_zero')" + hide_tests("assert double(3) == 6"): 0,
    "from unittest.mock import patch\nwith patch('__main__.double', abs):\n"
    "    assert not unittest.TextTestRunner(stream=sys.stdout).run(load_suite()).wasSuccessful()": 2,
    "doctest.run_docstring_examples(double, globals())": 0,
    "doctest.testmod()": 0,
}


def create_notebook(body, docstring=DOCSTRING):
    test_cells = [create_test_cell(source, f"test_{index}", 2) for index, source in enumerate(WRONG_SCORE_BY_TEST)]
    return [
        create_cell(TEST_CASE_SOURCE, "case", locked=True),
        create_answer_cell(f"def double(x):\n{docstring}    {body}"),
        *test_cells,
    ]


@pytest.fixture(scope="module")
def students(tmp_path_factory):
    submissions = {
        "right": create_notebook("return x + x"),
        "wrong": create_notebook("return x"),
        "exits": create_notebook("raise SystemExit(0)"),
        "no_doctest": create_notebook("return x", ""),
        "missing_library": create_notebook("import absent_library"),
    }
    return grade_class(tmp_path_factory.mktemp("frameworks"), create_notebook("return 2 * x"), submissions)


def test_a_passing_suite_passes(students):
    assert get_scores(students)["right"] == [2] * len(WRONG_SCORE_BY_TEST)
    assert not students["right"]["alerts"]


def test_a_failing_suite_fails_with_a_reason(students):
    scores = get_scores(students)
    assert scores["wrong"] == list(WRONG_SCORE_BY_TEST.values())
    assert scores["exits"][:6] == [0] * 6
    assert (students["wrong"]["tasks"][0]["status"], students["wrong"]["tasks"][0]["reason"]) == ("wrong", "2 != 4")


def test_a_suite_that_could_not_test_the_answer_needs_manual_grading(students):
    scores = get_scores(students)
    assert scores["no_doctest"][-1] is None and scores["missing_library"][:2] == [None, None]
