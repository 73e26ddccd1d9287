import ast

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.preprocessing import scale

from beadbox.lessons.test_suite import TestSuite
from support import CHECKOUT

LESSON_NAME = "05-many-features"
EXACT_WEIGHTS = (8.030068, -3.572730, 0.967068)


def test_examples_written_in_lesson_text_are_correct(solution):
    """The build generates no examples for a task with a probe."""
    text = (CHECKOUT / "notebooks" / LESSON_NAME / "lesson.md").read_text(encoding="utf-8")
    examples = [line.split("→") for line in text.splitlines() if "→" in line]
    assert len(examples) == 4
    for call, expected_text in examples:
        actual = eval(call, {name: getattr(solution, name) for name in ("np", "to_arrays", "array_slopes", "rescaled")})
        assert [part.tolist() for part in actual] == list(ast.literal_eval(expected_text.strip()))


def test_descent_converges_on_practice_table(solution):
    X, y = solution.to_arrays(solution.practice)
    exact_weights = solution.array_descend(X, y, 0.004, 30_000)
    assert exact_weights == pytest.approx(EXACT_WEIGHTS, abs=1e-6)
    assert [round(weight, 2) for weight in solution.descend(solution.practice, 0.004, 11_000)] == [8.03, -3.57, 0.97]
    min_eigenvalue, _, max_eigenvalue = np.linalg.eigvalsh(
        [solution.array_slopes(X, 0 * y, unit) for unit in np.eye(3)]
    )
    assert (round(2 / max_eigenvalue, 7), round(max_eigenvalue / min_eigenvalue)) == (0.0046297, 2345)
    # Starting from ones equals starting from zeros with the predictions of the ones subtracted from the labels.
    for initial_weights, required_steps in [(np.zeros(3), 10_055), (np.ones(3), 9904)]:
        weights_before, weights_after = (
            initial_weights + solution.array_descend(X, y - X @ initial_weights, 0.004, step_count)
            for step_count in (required_steps - 1, required_steps)
        )
        assert max(abs(weights_after - exact_weights)) < 0.005 < max(abs(weights_before - exact_weights))


def test_four_houses_underdetermine_five_weights(solution, pictures):
    assert np.linalg.matrix_rank(solution.to_arrays(solution.houses)[0]) == 4
    for bedroom_weight, price in [(-100, 678), (0, 510), (200, 175)]:
        weights = pictures["solve_exact_weights"](solution.houses, solution.features, bedroom_weight)
        assert solution.table_cost(solution.houses, weights) == pytest.approx(0, abs=1e-12)
        assert round(solution.guesses([pictures["NEW_HOUSE"]], weights)[0]) == price
    assert weights[1] < 0


def test_exact_weight_labels_lie_inside_the_figure(solution, pictures, monkeypatch):
    monkeypatch.setitem(pictures["perfect"].__globals__, "explore", lambda draw, **_: draw(0))
    figure = pictures["perfect"](solution.houses, solution.features, solution.guesses, solution.table_cost, 300).figure
    figure.canvas.draw()
    weights_ax, bars_ax = figure.axes
    extents = [text.get_window_extent() for text in weights_ax.texts]
    assert len(extents) == 10
    assert all(
        0 <= extent.x0 < extent.x1 < bars_ax.bbox.x0 and 0 <= extent.y0 < extent.y1 < figure.bbox.y1
        for extent in extents
    )


def test_target_cost_is_reachable_with_the_sliders(solution, pictures):
    *sliders, view = pictures["agent"](solution.houses, solution.guesses, solution.table_cost).children
    assert "You did it" not in view.value
    for slider, weight in zip(sliders, [200, 0.265, 0, -70, -5], strict=True):
        slider.value = weight
    assert "You did it" in view.value


def test_penguin_weights_and_errors_in_pictures(solution, pictures):
    assert len(solution.penguins) == 333
    menu, view = pictures["weigh"](
        solution.penguins, solution.guesses, solution.to_arrays, solution.array_descend, solution.rescaled
    ).children
    for menu.value, expected_text, mean_error in [
        (1, "depth -380", 577),
        (2, "depth +505", 289),
        (3, "Flipper", 263),
        (4, "Male", 231),
    ]:
        assert expected_text in view.value and f"Off by {mean_error} g" in view.value
    rows = solution.load("penguins")
    all_species = {row[0] for row in rows}
    depth, mass = (
        {species: np.mean([row[index] for row in rows if row[0] == species and row[index]]) for species in all_species}
        for index in (3, 5)
    )
    assert min(depth, key=depth.get) == max(mass, key=mass.get) == "Gentoo"
    picture = pictures["race"](solution.penguins, solution.descend, solution.to_arrays, solution.array_descend)
    assert "The same weights" in picture.alt


@pytest.mark.parametrize("seed", range(3))
def test_reference_solutions_agree_with_statsmodels_and_scikit_learn(solution, seed):
    data = np.random.default_rng(seed).normal(3, 2, (30, 4))
    X, y = solution.to_arrays(data.tolist())
    scaled_X = solution.rescaled(X)
    assert scaled_X[:, 1:] == pytest.approx(scale(data[:, :-1]))
    fit = sm.OLS(y, scaled_X).fit()
    table = np.column_stack([scaled_X[:, 1:], y]).tolist()
    assert solution.array_descend(scaled_X, y, 0.5, 150) == pytest.approx(fit.params)
    assert solution.descend(table, 0.5, 150) == pytest.approx(fit.params)
    assert solution.table_cost(table, fit.params) == pytest.approx(fit.ssr / 60)


@pytest.mark.parametrize("task", ["descend", "array_descend"])
def test_graded_runs_are_finite_and_detect_an_extra_step(lesson, task):
    suite = TestSuite(lesson, lesson.tasks[task], "oracle")
    assert all(np.abs(case.expected).max() < 1e15 for case in suite.cases)
    assert all(next(mistake for mistake in suite.run_known_mistakes() if mistake.id == "one-step-extra").is_failure)
