import pytest
from scipy import stats

from beadbox.lessons.test_suite import TestSuite
from support import ENTROPY

LESSON_NAME = ENTROPY


def test_entropies_of_golf_table_and_dice(solution):
    wind_groups = [[row for row in solution.golf if row[3] == wind] for wind in ("Weak", "Strong")]
    bits = [solution.table_entropy(table) for table in (solution.golf, *wind_groups)]
    assert bits == pytest.approx([0.940286, 0.811278, 1], abs=1e-6)
    assert [solution.entropy(solution.loaded_die(sixes)) for sixes in (1, 5)] == pytest.approx(
        [2.584963, 2.160964], abs=1e-6
    )
    assert solution.calmest(solution.golf, 0) == "Overcast"


def test_values_quoted_in_lesson_and_guide(solution):
    islands = [[row for row in solution.penguins if row[0] == name] for name in ("Torgersen", "Biscoe", "Dream")]
    assert [round(solution.table_entropy(rows), 3) for rows in islands] == [0, 0.830, 0.993]
    assert len(solution.penguins) == 344
    assert round(solution.entropy(["red"] * 10 + ["blue"] * 2), 3) == 0.650
    assert (round(solution.surprise(0.01), 1), round(solution.entropy([0] * 99 + [1]), 2)) == (6.6, 0.08)


def test_entropy_agrees_with_scipy(lessons):
    lesson = lessons(ENTROPY)
    for case in TestSuite(lesson, lesson.tasks["entropy"], "oracle").cases:
        (labels,) = case.arguments
        assert case.expected == pytest.approx(stats.entropy([labels.count(label) for label in set(labels)], base=2))
