import numpy as np
import pytest
from scipy import optimize, stats

from beadbox.lessons.test_suite import TestSuite

LESSON_NAME = "04-guessing-weights"
RATE = 0.00041


def test_least_squares_line_and_its_predictions(solution):
    intercept, slope = solution.fit_fast(solution.people, 0.1, 300)
    assert (intercept, slope) == pytest.approx((-266.534395, 6.137581), abs=1e-6)
    assert solution.cost(solution.people, intercept, slope) == pytest.approx(29.8693, abs=1e-4)
    assert round(sum(error * error for error in solution.line_errors(solution.people, intercept, slope))) == 597
    assert [round(solution.predict(intercept, slope, x), 1) for x in (67, 36)] == [144.7, -45.6]
    assert sum(solution.line_errors(solution.people, 158.8, 0)) == pytest.approx(0, abs=1e-9)
    assert solution.take_step([(-2.5, -9.5)], 2, 3, 0.1) == pytest.approx((1.6, solution.next_b))


def test_closed_form_descent_matches_iterative_descent(solution, pictures):
    descent = pictures["Descent"](solution.take_step, solution.people, RATE)
    for step_count, line in [(1, (1.036285, 3.543640)), (1000, (0.704242, 2.292379))]:
        assert solution.fit_line(solution.people, RATE, step_count) == pytest.approx(line, abs=1e-6)
        assert descent.compute_line(step_count) == pytest.approx(line, abs=1e-6)
    assert descent.compute_line(10**6) == pytest.approx((-183.9395, 4.949152), rel=1e-6)
    assert descent.compute_line(5 * 10**6) == pytest.approx((-265.7843, 6.126788), rel=1e-6)
    assert round(descent.count_required_steps(), -3) == 9_263_000
    min_eigenvalue, max_eigenvalue = np.linalg.eigvalsh(descent.curvature)
    condition_number = max_eigenvalue / min_eigenvalue
    assert (round(min_eigenvalue, 6), round(max_eigenvalue, 3)) == (0.002867, 4817.297)
    assert round(condition_number, -4) == 1_680_000
    assert round(2 / max_eigenvalue, 8) == 0.00041517


def test_steps_to_convergence_after_standardising(solution, pictures):
    assert solution.mean_and_spread([x for x, _ in solution.people]) == pytest.approx((69.3, 3.716181), abs=1e-6)
    assert solution.fit_line(solution.standardise(solution.people), 1, 1) == pytest.approx((158.8, 22.808363), abs=1e-6)
    optimum = np.array(solution.fit_fast(solution.people, 1, 1))
    widget = pictures["bowl"](
        solution.people, solution.predict, solution.cost, solution.take_step, solution.standardise
    )
    rate, _, view = widget.children
    for rate.value, required_steps in [(0.01, 1077), (0.1, 103), (0.5, 16), (1, 1)]:
        error_before, error_after = (
            max(abs(solution.fit_fast(solution.people, rate.value, step_count) - optimum))
            for step_count in (required_steps - 1, required_steps)
        )
        assert error_after < 0.005 < error_before
        assert f"Steps needed: {required_steps:,}. With the old ruler: about 9,263,000." in view.value
    for rate.value, expected_text in [(1.9, "Steps needed"), (2, "never arrives"), (2.1, "diverges")]:
        assert expected_text in view.value


@pytest.mark.parametrize("square", ["error**2", "error * error"])
def test_overflow_and_infinity_are_both_drawn_as_divergence(lesson, solution, pictures, square):
    cost = lesson.create_variant_namespace("cost", lesson.get_solution_body("cost").replace("error**2", square))["cost"]
    diverged_line = solution.fit_line(solution.people, 0.0005, 1000)
    if square == "error**2":
        pytest.raises(OverflowError, cost, solution.people, diverged_line[0], diverged_line[1] * 1e10)
    assert pictures["call_if_finite"](cost, solution.people, diverged_line[0], diverged_line[1] * 1e10) is None
    rate, _, view = pictures["hops"](solution.people, solution.predict, cost, solution.fit_line).children
    assert "diverges" not in view.value
    for rate.value, expected_text in [(0.00042, "b = -1.25"), (0.0005, "diverges"), (0.001, "too big for Python")]:
        assert "It diverges!" in view.value and expected_text in view.value
    assert solution.fit_line(solution.people, 0.00042, 1000)[1] == pytest.approx(-1.25e10, rel=0.005)


@pytest.mark.parametrize("seed", "abcde")
def test_graded_runs_are_finite_and_detect_every_stepping_mistake(lesson, seed):
    suite = TestSuite(lesson, lesson.tasks["fit_line"], seed)
    assert np.abs([case.expected for case in suite.cases]).max() < 1e15
    failure_counts = {mistake.id: sum(mistake.is_failure) for mistake in suite.run_known_mistakes()}
    for mistake_id in ("one-step-short", "one-step-extra", "one-after-the-other"):
        assert failure_counts[mistake_id] >= len(suite.cases) * 2 / 3


def test_reference_solutions_agree_with_scipy(lesson, solution):
    for case in TestSuite(lesson, lesson.tasks["standardise"], "oracle").cases:
        (points,) = case.arguments
        x, y = np.array(points).T
        fit = stats.linregress(x, y)
        assert [z for z, _ in case.expected] == pytest.approx(stats.zscore(x))
        assert solution.fit_fast(points, 0.5, 60) == pytest.approx((fit.intercept, fit.slope))
        if np.abs(points).max() > 1e6:  # finite differences lose their precision
            continue
        slopes = optimize.approx_fprime([2, 3], lambda line, points=points: solution.cost(points, *line))
        assert solution.gradient(points, 2, 3) == pytest.approx(slopes, rel=1e-4, abs=1e-2)
