import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn import metrics

from beadbox.lessons.test_suite import TestSuite
from beadkit import resources

LESSON_NAME = "07-carseats-and-ozone"
FULL_MODEL_TERMS = {
    "Intercept": (5.6606231, 0.6034487),
    "CompPrice": (0.0928153, 0.0041477),
    "Income": (0.0158028, 0.0018451),
    "Advertising": (0.1230951, 0.0111237),
    "Population": (0.0002079, 0.0003705),
    "Price": (-0.0953579, 0.0026711),
    "Age": (-0.0460452, 0.0031817),
    "Education": (-0.0211018, 0.0197205),
    "ShelveLocGood": (4.8501827, 0.1531100),
    "ShelveLocMedium": (1.9567148, 0.1261056),
    "UrbanYes": (0.1228864, 0.1129761),
    "USYes": (-0.1840928, 0.1498423),
}
REDUCED_MODEL_TERMS = {
    "Intercept": (5.475226, 0.505005),
    "CompPrice": (0.092571, 0.004123),
    "Income": (0.015785, 0.001838),
    "Advertising": (0.115903, 0.007724),
    "Price": (-0.095319, 0.002670),
    "Age": (-0.046128, 0.003177),
    "ShelveLocGood": (4.835675, 0.152499),
    "ShelveLocMedium": (1.951993, 0.125375),
}


@pytest.fixture
def solution(lessons, load_pictures):
    """Return the solved notebook's variables, including those that its `when_ready` cells define."""
    lesson = lessons(LESSON_NAME)
    assert lesson.run_solution()
    lesson.checks.solution.pictures = load_pictures(lesson)
    solution = lesson.checks.solution
    solution.facts, solution.sales = solution.shops.drop(columns="Sales"), solution.shops["Sales"].to_numpy()
    for name in ("ShelveLoc", "Urban", "US"):
        solution.facts = solution.with_dummies(solution.facts, name)
    solution.days = solution.complete_rows(solution.air, ["Ozone", "Solar.R", "Wind"])
    return solution


def fit_model(solution, columns, y):
    """Return the weights, R², the RMSE and the predictions."""
    X, y = solution.with_ones(columns), np.array(y)
    weights = solution.least_squares(X, y)
    predicted = solution.predict(X, weights)
    return weights, solution.r_squared(y, predicted), solution.mean_squared_error(y, predicted) ** 0.5, predicted


def extract_summary_numbers(solution, table, y):
    functions = (
        solution.with_ones,
        solution.least_squares,
        solution.standard_errors,
        solution.predict,
        solution.mean_squared_error,
        solution.r_squared,
    )
    return set(re.findall(r"\d+(?:\.\d+)?", solution.pictures["render_summary"](table, np.array(y), *functions).data))


@pytest.mark.parametrize(
    ("terms", "expected_numbers"),
    [
        (FULL_MODEL_TERMS, "0.8734 0.8698 243.4 11 388 1.019 0.575 0.285 0.277 0.220"),
        (REDUCED_MODEL_TERMS, "0.8720 0.8697 381.4 7 392 1.019"),
    ],
)
def test_carseats_regression_summaries(solution, terms, expected_numbers):
    table = solution.facts[list(terms)[1:]]
    X = solution.with_ones(table)
    actual = np.column_stack([solution.least_squares(X, solution.sales), solution.standard_errors(X, solution.sales)])
    assert actual == pytest.approx(np.array(list(terms.values())), abs=6e-7)
    assert set(expected_numbers.split()) <= extract_summary_numbers(solution, table, solution.sales)


def test_dropped_columns_are_jointly_insignificant(solution):
    significant_columns = solution.pictures["select_significant_columns"](
        solution.facts, solution.sales, solution.with_ones, solution.clear_columns
    )
    assert list(significant_columns) == list(REDUCED_MODEL_TERMS)[1:]
    full_mse, reduced_mse = (
        fit_model(solution, table, solution.sales)[2] ** 2 for table in (solution.facts, significant_columns)
    )
    f_value = (reduced_mse - full_mse) / 4 / (full_mse / 388)
    assert (f_value, stats.f.sf(f_value, 4, 388)) == pytest.approx((1.096, 0.358), abs=5e-4)


def test_carseats_values_quoted_in_lesson(solution):
    assert (solution.facts.shape, solution.sales.min()) == ((400, 11), 0)
    assert [
        round(fit_model(solution, solution.facts[name], solution.sales)[0][1], 3) for name in ("CompPrice", "USYes")
    ] == [0.012, 1.044]
    assert round(fit_model(solution, solution.facts[["Price", "Advertising", "Age"]], solution.sales)[1], 3) == 0.360
    describe_correlated_column = solution.pictures["describe_correlated_column"]
    assert "<b>Advertising</b>" in describe_correlated_column(solution.facts, "USYes")
    assert "<b>Price</b>" in describe_correlated_column(solution.facts, "CompPrice")


def test_noise_columns_raise_training_r_squared_and_lower_test_r_squared(solution):
    picture = solution.pictures["junk"](
        solution.facts, solution.sales, solution.with_ones, solution.least_squares, solution.predict, solution.r_squared
    )
    control, view = picture.children
    assert "0.917 on the fitted shops and 0.810 on others" in view.value
    control.value = control.max
    assert "1.000 on the fitted shops and -" in view.value


@pytest.mark.parametrize(
    ("model", "weights", "r2", "rmse", "guide_text"),
    [
        ("Sun", [18.5987, 0.12717], 0.1213, 31.05, "0.121 | 31.1"),
        ("Sun and wind", [77.2460, 0.10035, -5.4018], 0.4495, 24.58, "0.449 | 24.6"),
        ("Wind", [99.0413, -5.7288], 0.3752, 26.19, "0.375 | 26.2"),
        ("ln of wind", [171.0503, -57.9215], 0.4718, 24.08, "0.472 | 24.1"),
        ("Wind and wind²", [166.7663, -19.9586, 0.66207], 0.5055, 23.29, "0.505 | 23.3"),
    ],
)
def test_ozone_model_weights_and_scores(solution, model, weights, r2, rmse, guide_text):
    actual = fit_model(
        solution, solution.pictures["build_ozone_features"](solution.days)[model], solution.days["Ozone"]
    )
    assert actual[0] == pytest.approx(weights, rel=5e-5)
    assert (round(actual[1], 4), round(actual[2], 2)) == (r2, rmse)
    assert f"{actual[1]:.3f} | {actual[2]:.1f}" == guide_text


def test_other_ozone_values_quoted_in_lesson(solution):
    y, wind, sun_and_wind = solution.days["Ozone"].to_numpy(), solution.days["Wind"], solution.days[["Solar.R", "Wind"]]
    june_ozone = solution.air["Ozone"][solution.air["Month"] == 6]
    assert (len(solution.air), len(solution.days), june_ozone.isna().sum()) == (153, 111, 21)
    assert {"0.00018", "0.1133"} <= extract_summary_numbers(solution, solution.days[["Solar.R"]], y)
    assert "0.4393" in extract_summary_numbers(solution, sun_and_wind, y)
    assert (fit_model(solution, sun_and_wind, y)[3] < 0).sum() == 4
    _, linear_weight, quadratic_weight = fit_model(solution, np.column_stack([wind, wind**2]), y)[0]
    assert round(-linear_weight / 2 / quadratic_weight) == 15
    wind_days = solution.complete_rows(solution.air, ["Ozone", "Wind"])
    weights, r2, *_ = fit_model(solution, wind_days["Wind"], wind_days["Ozone"])
    assert [len(wind_days), *weights, r2] == pytest.approx([116, 96.8729, -5.5509, 0.3619], abs=6e-5)
    weights, r2, *_ = fit_model(solution, wind, np.log(y))
    assert [*weights, r2] == pytest.approx([4.7602, -0.13525, 0.3088], abs=6e-5)
    predicted = solution.log_predict(solution.with_ones(wind), y, solution.with_ones(wind))
    assert round(solution.mean_squared_error(y, predicted) ** 0.5, 2) == 26.27


def test_cherry_tree_volume_models(solution):
    sizes, volume = solution.cherries[:, :2], solution.cherries[:, 2]
    weights, r2, rmse, _ = fit_model(solution, sizes, volume)
    assert [len(volume), *weights, r2] == pytest.approx([31, -57.9877, 4.7082, 0.3393, 0.9480], abs=6e-5)
    assert round(rmse, 3) == 3.689
    small_volume, thin_volume = solution.predict(solution.with_ones([[8, 63], [6, 63]]), weights)
    assert round(small_volume, 2) == 1.05 and thin_volume < 0
    weights, r2, *_ = fit_model(solution, np.log(sizes), np.log(volume))
    assert [*weights, r2] == pytest.approx([-6.6316, 1.9826, 1.1171, 0.9777], abs=6e-5)
    assert solution.timber(solution.cherries, np.array([[8, 63], [14, 75]])) == pytest.approx([8.33, 30.69], abs=5e-3)
    cone_feature = sizes[:, :1] ** 2 * sizes[:, 1:]
    form_factor = solution.least_squares(cone_feature, volume)
    assert form_factor == pytest.approx([0.0021081], abs=5e-8)
    for predicted in (solution.timber(solution.cherries, sizes), solution.predict(cone_feature, form_factor)):
        assert round(solution.mean_squared_error(volume, predicted) ** 0.5, 3) == 2.415


def test_reference_solutions_agree_with_statsmodels_sklearn_and_pandas(lessons, solution):
    def list_cases(task):
        return [
            (*case.arguments, case.expected)
            for case in TestSuite(lessons(LESSON_NAME), lessons(LESSON_NAME).tasks[task], "oracle").cases
        ]

    for actual, predicted, expected in list_cases("r_squared"):
        assert expected == pytest.approx(metrics.r2_score(actual, predicted))
        assert solution.mean_squared_error(list(actual), list(predicted)) == pytest.approx(
            metrics.mean_squared_error(actual, predicted)
        )
    for X, y, expected in list_cases("standard_errors"):
        model = sm.OLS(y, X).fit()
        assert (expected, solution.least_squares(X, y)) == (pytest.approx(model.bse), pytest.approx(model.params))
        assert [solution.pictures["p_value"](t_value, model.df_resid) for t_value in model.tvalues] == pytest.approx(
            model.pvalues, abs=1e-6
        )
        leverage, standardised = solution.pictures["compute_residual_diagnostics"](X, model.resid)
        assert leverage == pytest.approx(model.get_influence().hat_matrix_diag)
        assert standardised == pytest.approx(model.get_influence().resid_studentized_internal)
    for table, name, expected in list_cases("with_dummies"):
        assert expected == pd.get_dummies(table, columns=[name], prefix_sep="", drop_first=True).to_dict("list")
    for table, names, _ in list_cases("complete_rows"):
        assert solution.complete_rows(table, names).equals(table.dropna(subset=names))


def test_manifest_preserves_nan_in_expected_values(lessons):
    resources.current_context.set(lessons(LESSON_NAME).context)
    assert "nan" in repr(resources.find_context().read_manifest()["tasks"]["complete_rows"]["wanted"][0])


def test_hard_coded_form_factor_fails_on_other_forests(lessons, solution):
    lesson = lessons(LESSON_NAME)
    suite = TestSuite(lesson, lesson.tasks["timber"], "unseen")
    namespace = lesson.create_variant_namespace("timber", "return 0.00151 * standing[:, 0] ** 2 * standing[:, 1]")
    first_failure, *other_failures = suite.check_outcomes(suite.run_cases(namespace))
    assert first_failure is None
    assert sum(map(bool, other_failures)) >= 3
