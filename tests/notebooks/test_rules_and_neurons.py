import itertools

import numpy as np
import pytest
from scipy.sparse.csgraph import breadth_first_order
from sklearn.linear_model import Perceptron

LESSON_NAME = "16-rules-and-neurons"


def test_added_rules_solve_five_days_but_never_six(solution, pictures):
    def render_week(*causes):
        rules = [([cause], "leave the route") for cause in causes]
        return pictures["driver"](solution.rule_book, rules, solution.applies, solution.infer).children[-1].value

    assert "3 of 6 days" in render_week()
    assert "5 of 6 days" in render_week("road closed", "baby coming")
    assert "5 of 6 days" in render_week("road closed", "baby coming", "heart attack")
    (wednesday, leaves_on_wednesday), (saturday, leaves_on_saturday) = (
        pictures["DAYS"][day] for day in ("Wednesday", "Saturday")
    )
    assert set(wednesday) < set(saturday) and leaves_on_wednesday and not leaves_on_saturday


def test_a_student_rule_is_escaped_and_a_malformed_rule_is_rejected(solution, pictures):
    view = pictures["driver"](solution.rule_book, [([], "<b>late")], solution.applies, solution.infer).children[-1]
    assert "&lt;b&gt;late" in view.value
    with pytest.raises(ValueError, match="write each rule like this"):
        pictures["driver"](solution.rule_book, [("fire", "leave the route")], solution.applies, solution.infer)


def test_one_neuron_fits_doors_and_bell_but_light_needs_a_network(solution, pictures):
    assert solution.count_wrong([-1.5, 1, 1], solution.doors) == solution.count_wrong([-0.5, 1, 1], solution.bell) == 0
    for table in (solution.doors, solution.bell):
        assert solution.count_wrong(solution.train(table, 20), table) == 0
    assert (
        min(solution.count_wrong(neuron, solution.light) for neuron in itertools.product(range(-6, 7), repeat=3)) == 1
    )
    assert solution.count_wrong(solution.train(solution.light, 1000), solution.light) > 0
    *sliders, view = pictures["team"](solution.light, solution.fires, solution.layer, solution.network).children
    assert "4 of 4" not in view.value
    for slider, value in zip(sliders, [-0.5, 1, -1], strict=True):
        slider.value = value
    assert "4 of 4" in view.value
    assert solution.nudge([1, 2, -1], [3, 4, 0])[-1] == solution.last_weight


def test_penguin_test_error_ends_at_one_and_is_not_monotonic(solution):
    test_rows = solution.penguins[240:]
    error_counts = [
        solution.count_wrong(solution.train(solution.penguins[:row_count], 1), test_rows) for row_count in range(1, 241)
    ]
    assert (len(test_rows), error_counts[-1]) == (102, 1)
    assert any(before < after for before, after in itertools.pairwise(error_counts))


def test_a_random_hidden_layer_fits_the_island(solution, pictures):
    _, neuron_count_slider, view = pictures["island"](solution.network, solution.train_last).children
    assert ": 10 of its" in view.value
    neuron_count_slider.value = 30
    assert ": 0 of its" in view.value


@pytest.mark.parametrize("seed", range(3))
def test_training_agrees_with_scikit_learn(solution, seed):
    rng = np.random.default_rng(seed)
    features, labels = rng.normal(size=(30, 3)), rng.integers(0, 2, 30)
    labels[0] = 1  # scikit-learn counts a total of exactly 0 as a misclassification under either label
    model = Perceptron(shuffle=False, max_iter=4, tol=None).fit(features, labels)
    assert solution.train(np.column_stack([features, labels]).tolist(), 4) == pytest.approx(
        [*model.intercept_, *model.coef_[0]]
    )


@pytest.mark.parametrize("seed", range(3))
def test_inference_agrees_with_a_graph_search(solution, seed):
    adjacency = np.random.default_rng(seed).random((12, 12)) < 0.17
    rules = [([condition], conclusion) for condition, conclusion in np.argwhere(adjacency).tolist()]
    assert sorted(solution.infer(rules, [0])) == sorted(breadth_first_order(adjacency, 0)[0])
