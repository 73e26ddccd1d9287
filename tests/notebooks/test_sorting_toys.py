from random import Random

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.preprocessing import minmax_scale

from beadbox.lessons.test_suite import TestSuite

LESSON_NAME = "11-sorting-toys"


def test_only_start_b_and_the_farthest_point_start_find_the_four_clusters(solution, pictures):
    starts = pictures["STARTS"] | {"clever": solution.far_apart(solution.toys, 4)}
    clusters = {
        name: solution.assign(solution.toys, solution.k_means(solution.toys, start)) for name, start in starts.items()
    }
    assert [name for name in clusters if list(map(len, clusters[name])) == [15] * 4] == ["B", "clever"]


def test_inertia_has_an_elbow_at_four_clusters(solution, pictures):
    results = [solution.best_of(solution.toys, pictures["sample_starts"](solution.toys, k, 10)) for k in range(1, 8)]
    inertias = [round(solution.mess(solution.toys, centres)) for centres in results]
    assert inertias == [6022, 1686, 852, 192, 166, 152, 128]


@pytest.mark.parametrize(
    ("shade_scale", "shape_count", "shade_count"), [(0.5, 1, 3), (1, 1, 3), (3, 3, 1), (5, 3, 1), (10, 3, 1)]
)
def test_shade_scale_decides_between_clustering_by_shape_and_by_shade(
    solution, pictures, shade_scale, shape_count, shade_count
):
    for cluster in pictures["cluster_blocks"](solution.assign, solution.best_of, shade_scale):
        assert len({toy[0] for toy in cluster}) == shape_count
        assert len({round(2 * toy[1]) for toy in cluster}) == shade_count


def test_penguin_figures_and_question_answer_match_the_solution(solution, pictures):
    versions = solution.penguins, solution.rescale(solution.penguins)
    assignments = [
        pictures["assign_penguin_clusters"](points, solution.best_of, solution.closest) for points in versions
    ]
    assert [pictures["count_majority_matches"](clusters, solution.species) for clusters in assignments] == [232, 307]
    assert len(solution.penguins) == 342
    assert solution.move([[1], [3], [8], [16]], [[0], [5]])[1] == [solution.second_box]


@pytest.mark.parametrize("seed", range(5))
def test_k_means_agrees_with_scikit_learn(solution, seed):
    rng = Random(seed)
    points = [[rng.gauss(0, 1) for _ in range(3)] for _ in range(60)]
    reference_model = KMeans(3, init=points[:3], n_init=1, tol=0).fit(points)
    centres = solution.k_means(points, points[:3])
    assert np.array(centres) == pytest.approx(reference_model.cluster_centers_)
    assert solution.mess(points, centres) == pytest.approx(reference_model.inertia_)


def test_rescale_agrees_with_scikit_learn(lesson):
    for case in TestSuite(lesson, lesson.tasks["rescale"], "oracle").cases:
        assert np.array(case.expected) == pytest.approx(minmax_scale(*case.arguments))
