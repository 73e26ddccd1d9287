import math
from itertools import pairwise

import pytest
from sklearn.neighbors import KNeighborsRegressor, NearestNeighbors

from beadbox.lessons.test_suite import TestSuite

LESSON_NAME = "01-kinds-of-learning"


@pytest.mark.parametrize(
    ("k", "leave_one_out_count", "five_fold_count"), [(1, 144, 144), (3, 144, 144), (5, 145, 144), (15, 146, 146)]
)
def test_iris_cross_validation_counts(solution, k, leave_one_out_count, five_fold_count):
    iris = solution.iris
    scores = [solution.accuracy(iris[:index] + iris[index + 1 :], [row], k) for index, row in enumerate(iris)]
    assert sum(scores) == leave_one_out_count
    assert solution.five_exams(iris, k) == five_fold_count


def test_values_quoted_in_lesson_and_guide(lesson, solution, load_pictures):
    tables = solution.iris, solution.nonsense
    assert [solution.accuracy(table, table, 1) for table in tables] == [1, 1]
    assert [round(solution.accuracy(*solution.hold_back(table, 0), 1), 2) for table in tables] == [0.97, 0.33]
    assert len(solution.iris) == 150
    petals, query_point = [row[2:] for row in solution.iris], load_pictures(lesson)["QUERY_POINT"]
    assert [solution.classify(petals, query_point, k) for k in (1, 5)] == ["virginica", "versicolor"]


def test_accuracy_when_k_equals_the_training_size(solution):
    training_rows, test_rows = (
        [[index, "rose" if index < rose_count else "tulip"] for index in range(row_count)]
        for rose_count, row_count in [(60, 100), (5, 20)]
    )
    assert solution.accuracy(training_rows, test_rows, 100) == solution.everyone_votes


def test_no_example_has_a_distance_tie(lesson):
    for name in ("nearest", "neighbours", "classify", "estimate", "accuracy", "five_exams"):
        for case in TestSuite(lesson, lesson.tasks[name], None).cases:
            table, second_argument, *other_arguments = case.arguments
            query_rows = {"accuracy": second_argument, "five_exams": table}.get(name) or [[*second_argument, None]]
            k = second_argument if name == "five_exams" else other_arguments[0] if other_arguments else 1
            for *point, _ in query_rows:
                distances = sorted(filter(None, (math.dist(row[:-1], point) for row in table)))
                assert all(smaller < larger for smaller, larger in pairwise(distances[: k + 1])), (name, point)


def test_neighbours_and_estimates_agree_with_scikit_learn(lesson, solution):
    for case in TestSuite(lesson, lesson.tasks["estimate"], "oracle").cases:
        table, point, k = case.arguments
        points, labels = [row[:-1] for row in table], [row[-1] for row in table]
        assert case.expected == pytest.approx(KNeighborsRegressor(k).fit(points, labels).predict([point])[0])
        (order,) = NearestNeighbors(n_neighbors=k).fit(points).kneighbors([point], return_distance=False)
        assert solution.neighbours(table, point, k) == [table[index] for index in order]
