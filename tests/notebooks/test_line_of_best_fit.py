import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from beadbox.lessons.test_suite import TestSuite
from beadkit.shortcuts import find_shortcut

LESSON_NAME = "06-line-of-best-fit"


@pytest.fixture
def solution(lessons, load_pictures):
    lesson = lessons(LESSON_NAME)
    assert lesson.run_solution()
    lesson.checks.solution.pictures = load_pictures(lesson)
    return lesson.checks.solution


def format_like(numbers, template):
    """Format each of `numbers` with as many decimals as the corresponding field of `template`."""
    fields = template.split()
    return " ".join(f"{number:.{len(field.partition('.')[2])}f}" for number, field in zip(numbers, fields, strict=True))


def compute_statistics(solution, points):
    """Return the intercept, slope, their standard errors, R², adjusted R², F, the residual standard error and t."""
    count, (intercept, slope) = len(points), solution.best_line(points)
    r2, slope_error, t_value = solution.explained(points), solution.slope_error(points), solution.wald(points)
    intercept_error = slope_error * solution.mean([x * x for x, _ in points]) ** 0.5
    residual_error = (solution.mse(points, intercept, slope) * count / (count - 2)) ** 0.5
    adjusted_r2 = 1 - (1 - r2) * (count - 1) / (count - 2)
    return [intercept, slope, intercept_error, slope_error, r2, adjusted_r2, t_value * t_value, residual_error, t_value]


def predict_values(solution, points, xs):
    return [-residual for residual in solution.residuals([(x, 0) for x in xs], *solution.best_line(points))]


def test_regression_statistics_of_lead_sons_and_parabola_data(solution):
    for points, expected_text in [
        (solution.bark, "-73.356 41.318 58.131 3.008 0.9642 0.9591 188.7 71.35 13.7"),
        (solution.families, "91.38411 0.46455 5.60722 0.03298 0.9612 0.9564 198.4 1.097 14.1"),
        (solution.pictures["simulate_parabola"](), "0.34552 0.00319 0.05149 0.08704 0.0000 -0.0256 0.0013 0.3297 0.0"),
    ]:
        assert format_like(compute_statistics(solution, points), expected_text) == expected_text
    lead = predict_values(solution, solution.bark, [5, 13.3, 28, 30, 100])
    assert lead == pytest.approx([133.2348, 476.1764, 1083.5549, 1166.1914, 4058.4697], abs=5e-5)
    assert round(solution.mse(solution.bark, *solution.best_line(solution.bark))) == 3960
    assert (len(solution.bark), round(min(solution.bark)[0]), round(max(solution.bark)[0])) == (9, 8, 34)
    assert (
        round(predict_values(solution, solution.families, [160])[0], 2),
        round(solution.correlation(solution.families), 2),
    ) == (165.71, 0.98)


def test_linear_fits_in_x_and_x_squared_equal_the_quadratic_fit(solution):
    """x is symmetric about 0, so x and x² are uncorrelated and can be fitted separately."""
    points = solution.pictures["simulate_parabola"]()
    squared_points = [(x * x, y) for x, y in points]
    (intercept, curvature), slope = solution.best_line(squared_points), solution.best_line(points)[1]
    assert (intercept, slope, curvature) == pytest.approx((-0.01162, 0.00319, 1.02039), abs=5e-6)
    assert round(solution.explained(squared_points), 3) == 0.985
    model = sm.OLS([y for _, y in points], [[1, x, x * x] for x, _ in points]).fit()
    assert model.params == pytest.approx([intercept, slope, curvature])
    expected_text = "0.00959 0.01080 0.02044 0.9850 0.9842 1247 0.04093"
    actual = [*model.bse, model.rsquared, model.rsquared_adj, model.fvalue, model.scale**0.5]
    assert format_like(actual, expected_text) == expected_text
    assert solution.best_line([(x, x * x) for x, _ in points]) == pytest.approx((0.35, 0))


def test_influence_of_outliers_in_children_data(solution):
    for count, expected_text in [
        (20, "-68.2285 2.5590 0.6093 5.172 0.483 5.3 39.25"),
        (19, "-68.0543 2.5300 0.9197 1.941 0.181 14.0 38.20"),
        (18, "-62.5874 2.3980 0.8094 1.979"),
    ]:
        intercept, slope, _, slope_error, r2, _, _, residual_error, t_value = compute_statistics(
            solution, solution.children[:count]
        )
        actual = [intercept, slope, r2, residual_error, slope_error, t_value, intercept + 42 * slope]
        assert format_like(actual[: len(expected_text.split())], expected_text) == expected_text
    assert solution.loudest(solution.children) == 19
    assert solution.residuals(solution.children, *solution.best_line(solution.children))[18:] == pytest.approx(
        [-0.56, 19.91], abs=5e-3
    )
    influence = compute_influence(solution.children)
    assert (influence.hat_matrix_diag[18], influence.cooks_distance[0][19]) == pytest.approx((0.61, 0.41), abs=5e-3)


def compute_influence(points):
    return sm.OLS([y for _, y in points], [[1, x] for x, _ in points]).fit().get_influence()


def test_top_scores_regress_to_the_mean_only_with_noise(solution):
    simulate_test_scores = solution.pictures["simulate_test_scores"]
    assert solution.best_line(simulate_test_scores(0)) == pytest.approx((0, 1), abs=1e-9)
    assert solution.best_line(simulate_test_scores(0.5))[1] == pytest.approx(0.5, abs=0.1)
    first_mean, second_mean = np.mean(simulate_test_scores(0.5)[-20:], axis=0)
    assert 50 < second_mean < first_mean - 5
    assert np.std(simulate_test_scores(0.5), axis=0) == pytest.approx([12, 12], abs=1)


def test_reference_solutions_agree_with_scipy_and_statsmodels(lessons, solution):
    lesson = lessons(LESSON_NAME)
    for case in TestSuite(lesson, lesson.tasks["wald"], "oracle").cases:
        (points,) = case.arguments
        xs, ys = solution.xs_and_ys(points)
        line = stats.linregress(xs, ys)
        actual = [
            *solution.best_line(points),
            solution.correlation(points),
            solution.explained(points),
            solution.slope_error(points),
        ]
        assert actual == pytest.approx([line.intercept, line.slope, line.rvalue, line.rvalue**2, line.stderr])
        assert solution.covariance(xs, ys) == pytest.approx(np.cov(xs, ys, ddof=0)[0, 1])
        assert solution.pictures["p_value"](case.expected, len(xs) - 2) == pytest.approx(line.pvalue, abs=1e-6)
    for case in TestSuite(lesson, lesson.tasks["loudest"], "oracle").cases:
        assert compute_influence(*case.arguments).cooks_distance[0].argmax() in case.expected.options


@pytest.mark.parametrize(
    ("name", "imports", "answer", "expected_shortcut"),
    [
        ("covariance", "import statistics", "statistics.covariance(xs, ys)", "statistics"),
        ("best_line", "from statistics import linear_regression as fit", "fit(xs, ys)[::-1]", "statistics"),
        ("best_line", "import numpy as np", "np.polynomial.Polynomial.fit(xs, ys, 1).convert().coef", "Polynomial"),
        ("correlation", "import statistics as st", "st.correlation(xs, ys)", "statistics"),
        ("explained", "from statistics import correlation as r", "r(xs, ys) ** 2", "statistics"),
        ("explained", "import numpy as np", "np.corrcoef(xs, ys)[0, 1] ** 2", "corrcoef"),
        ("slope_error", "import numpy as np", "np.polyfit(xs, ys, 1, cov=True)[1][0, 0] ** 0.5", "polyfit"),
        ("mae", "import statistics", "statistics.mean(map(abs, ys))", None),
        ("correlation", "import numpy as np", "covariance(xs, ys) / np.sqrt(np.var(xs) * np.var(ys))", None),
    ],
)
def test_library_calls_are_forbidden_only_if_they_solve_the_whole_task(
    lessons, name, imports, answer, expected_shortcut
):
    tasks, namespace = lessons(LESSON_NAME).tasks, {}
    exec(f"{imports}\ndef {name}(xs, ys): return {answer}", namespace)
    assert find_shortcut(namespace, tasks[name].rules, list(tasks)) == expected_shortcut
