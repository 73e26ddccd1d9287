import functools
from statistics import NormalDist

import numpy as np
from IPython.display import HTML

from beadkit.draw import BLUE, GREEN, GREY, INK, RED, Picture, explore, figure, menu, slider
from common.draw_regression import dots, p_in_words, p_value
from common.draw_tables import table_html

COLUMN_DESCRIPTIONS = {
    "Sales": "Seats sold (thousands)",
    "CompPrice": "The competitor's price",
    "Income": "Local income ($1,000)",
    "Advertising": "Advertising ($1,000)",
    "Population": "People nearby (thousands)",
    "Price": "Our price",
    "ShelveLoc": "Place on the shelf: Bad, Medium or Good",
    "Age": "Average age of local people",
    "Education": "Local level of education",
    "Urban": "Is the shop in a town?",
    "US": "Is the shop in the United States?",
}
OZONE_LABEL, WIND_LABEL = "Ozone (ppb)", "Wind (miles an hour)"


def to_float_array(values):
    """Return `values` as a float array, since a student's function may return a list."""
    return np.array(values, dtype=float)


def fit_and_predict(X, y, least_squares, predict, new_X=None):
    return to_float_array(predict(X if new_X is None else new_X, to_float_array(least_squares(X, y))))


def shops_table(shops):
    rows = [[name, COLUMN_DESCRIPTIONS[name], *shops[name][:4]] for name in shops.columns]
    return HTML(
        table_html(["Column", "Meaning", *(f"Shop {index}" for index in range(4))], rows, "Turned on its side to fit")
    )


def first_look(shops):
    fig, ax = figure()
    dots(ax, shops["Price"], shops["Sales"], 4, alpha=0.5)
    ax.plot([20, 200], [13, 4], color=INK, label="A first model")
    price, max_sales = shops.loc[shops["Sales"].idxmax(), ["Price", "Sales"]]
    ax.plot(
        [price, price], [np.interp(price, [20, 200], [13, 4]), max_sales], ":", color=RED, label="Its miss for one shop"
    )
    ax.set(xlabel=COLUMN_DESCRIPTIONS["Price"], ylabel=COLUMN_DESCRIPTIONS["Sales"])
    ax.legend(loc="lower left", frameon=False)
    return Picture(fig, "Sales of 400 shops fall as the price rises, but scatter widely around a straight line.")


def by_hand(shops, with_ones, predict, mean_squared_error, r_squared):
    # With centred columns, the best intercept is the mean of the sales for all slider values.
    columns, y = shops[["Price", "Advertising", "Age"]], to_float_array(shops["Sales"])
    X = with_ones(columns - columns.mean())

    def draw_predictions(price, advertising, age):
        predicted = to_float_array(predict(X, to_float_array([y.mean(), price, advertising, age])))
        score = f"MSE {mean_squared_error(y, predicted):.2f}     R² {r_squared(y, predicted):.3f}"
        fig, ax = figure(size=(6, 3.6))
        ax.plot([0, 16], [0, 16], color=INK, linewidth=1)
        dots(ax, predicted, y, 4, alpha=0.6)
        ax.set(xlim=(-2, 18), ylim=(-1, 17), title=score)
        ax.set(xlabel="Predicted sales (the intercept is chosen for you)", ylabel="Actual sales (thousands)")
        return Picture(fig, f"Actual against predicted sales for 400 shops. {score}.")

    return explore(
        draw_predictions,
        price=slider("Weight of Price", -0.1, 0.1, 0, 0.01),
        advertising=slider("… of Advertising", -0.3, 0.3, 0, 0.02),
        age=slider("… of Age", -0.1, 0.1, 0, 0.01),
    )


def alone_or_together(facts, sales, with_ones, least_squares, predict):
    X, names = with_ones(facts), ["Intercept", *facts.columns]
    weights = to_float_array(least_squares(X, sales))
    residuals = sales - to_float_array(predict(X, weights))

    def draw_weights(name):
        x, joint_weight = X[:, names.index(name)], weights[names.index(name)]
        single_weight = least_squares(with_ones(x), sales)[1]
        x_range, is_dummy = to_float_array([x.min(), x.max()]), set(x) == {0, 1}
        jitter = np.random.default_rng(0).uniform(-0.08, 0.08, len(x)) * is_dummy
        adjusted_sales = sales.mean() + joint_weight * (x - x.mean()) + residuals
        fig, axes = figure(2)
        panels = [("Alone", sales, single_weight), ("All else equal", adjusted_sales, joint_weight)]
        for ax, (title, ys, weight) in zip(axes, panels, strict=True):
            dots(ax, x + jitter, ys, 3.5, alpha=0.5)
            ax.plot(x_range, sales.mean() + weight * (x_range - x.mean()), color=RED, linewidth=2.5)
            ax.set(xlabel=COLUMN_DESCRIPTIONS.get(name, name), ylim=(-2, 17), title=f"{title}: weight {weight:+.4f}")
            if is_dummy:
                ax.set_xticks([0, 1])
        axes[0].set_ylabel(COLUMN_DESCRIPTIONS["Sales"])
        axes[1].set_ylabel("Sales, evened out")
        alt = f"The weight of {name} is {single_weight:.4f} alone, and {joint_weight:.4f} with all else equal."
        return Picture(fig, alt)._repr_html_() + describe_correlated_column(facts, name)

    return explore(
        draw_weights, name=menu("Column", sorted(facts.columns, key=lambda name: (name != "CompPrice", name)))
    )


def describe_correlated_column(features, name):
    """Return an HTML paragraph on the column of `features` that is most strongly correlated with column `name`."""
    other_name = features.corr()[name].drop(name).abs().idxmax()
    mean = features[name].mean()
    low_mean, high_mean = (
        features[other_name][mask].mean() for mask in (features[name] <= mean, features[name] > mean)
    )
    return (
        f"<p>Where {name} is low, the mean of <b>{other_name}</b> is {low_mean:.2f}. "
        f"Where it is high, it is {high_mean:.2f}.</p>"
    )


def wobble(facts, sales, with_ones, least_squares):
    X = with_ones(facts)
    group_weights = to_float_array(
        [least_squares(X[start : start + 40], sales[start : start + 40]) for start in range(0, 400, 40)]
    )
    fig, axes = figure(2, size=(8, 2.8))
    descriptions = []
    for ax, name in zip(axes, ["Price", "Population"], strict=True):
        weights = group_weights[:, 1 + list(facts.columns).index(name)]
        y_limit = 1.2 * abs(weights).max()
        ax.axhline(0, color=INK, linewidth=1)
        dots(ax, range(1, 11), weights, 8)
        ax.set(xlabel="Group of 40 shops", ylabel="Weight", title=name, ylim=(-y_limit, y_limit), xticks=range(1, 11))
        descriptions.append(f"The weight of {name} runs from {weights.min():.4f} to {weights.max():.4f}")
    fig.subplots_adjust(left=0.11, wspace=0.35)
    return Picture(fig, ". ".join(descriptions))


def render_summary(
    table, y, with_ones, least_squares, standard_errors, predict, mean_squared_error, r_squared, guesses=None
):
    X = with_ones(table)
    row_count, column_count = X.shape
    degrees_of_freedom = row_count - column_count
    rows = []
    for name, weight, error in zip(["(Intercept)", *table], least_squares(X, y), standard_errors(X, y), strict=True):
        probability = p_value(weight / error, degrees_of_freedom)
        stars = "*" * sum(probability < level for level in (0.05, 0.01, 0.001))
        row = [name, f"{weight:.5f}", f"{error:.5f}", f"{weight / error:.2f}", p_in_words(probability), stars]
        rows.append([*row, guesses.get(name, "")] if guesses else row)
    headers = ["Column", "Weight", "Std. error", "t-value", "p-value", "Stars", "Your guess"][: len(rows[0])]
    predicted = fit_and_predict(X, y, least_squares, predict)
    r2 = r_squared(y, predicted)
    residual_error = (mean_squared_error(y, predicted) * row_count / degrees_of_freedom) ** 0.5
    return HTML(
        f"{table_html(headers, rows)}<p><b>R² {r2:.4f}</b>. Adjusted R², which charges for each column: "
        f"{1 - (1 - r2) * (row_count - 1) / degrees_of_freedom:.4f}.<br>"
        f"Residual standard error, the typical miss: {residual_error:.3f}.<br>"
        f"F, which is near 1 if no column helps: {r2 / (column_count - 1) / (1 - r2) * degrees_of_freedom:.1f} "
        f"on {column_count - 1} and {degrees_of_freedom} degrees of freedom.<br>"
        "Stars: * for p below 0.05, ** below 0.01, *** below 0.001.</p>"
    )


def full_model(
    facts, sales, my_signs, with_ones, least_squares, standard_errors, predict, mean_squared_error, r_squared
):
    functions = with_ones, least_squares, standard_errors, predict, mean_squared_error, r_squared
    return render_summary(facts, sales, *functions, my_signs)


def reduced_model(
    facts, sales, clear_columns, with_ones, least_squares, standard_errors, predict, mean_squared_error, r_squared
):
    functions = with_ones, least_squares, standard_errors, predict, mean_squared_error, r_squared
    return render_summary(select_significant_columns(facts, sales, with_ones, clear_columns), sales, *functions)


def select_significant_columns(features, sales, with_ones, clear_columns):
    return features.iloc[:, sorted(int(index) - 1 for index in clear_columns(with_ones(features), sales) if index)]


def junk(facts, sales, with_ones, least_squares, predict, r_squared):
    X = np.column_stack([with_ones(facts), np.random.default_rng(1).normal(size=(len(sales), 28))])
    scores = []
    for noise_column_count in range(29):
        columns = X[:, : 1 + facts.shape[1] + noise_column_count]
        predicted = fit_and_predict(columns[:40], sales[:40], least_squares, predict, columns)
        scores.append([r_squared(sales[rows], predicted[rows]) for rows in (slice(40), slice(40, None))])

    def draw_scores(noise_column_count):
        training_score, test_score = scores[noise_column_count]
        visible_scores = to_float_array(scores[: noise_column_count + 1])
        fig, ax = figure()
        ax.axhline(0, color=GREY, linewidth=1)
        ax.text(0, 0.03, "the lazy model", color=INK, fontsize=9)
        training_label = f"The 40 shops that it learned from: {training_score:.3f}"
        ax.plot(visible_scores[:, 0], "o-", color=BLUE, markersize=4, label=training_label)
        test_label = f"The 360 shops that it never saw: {test_score:.3f}"
        ax.plot(visible_scores[:, 1], "s--", color=RED, markersize=4, label=test_label)
        ax.set(xlim=(-0.5, 28.5), ylim=(-1, 1.1), xlabel="Columns of junk", ylabel="R²")
        ax.legend(loc="lower left", frameon=False)
        alt = (
            f"With {noise_column_count} junk columns, "
            f"R² is {training_score:.3f} on the fitted shops and {test_score:.3f} on others."
        )
        return Picture(fig, alt)

    return explore(draw_scores, noise_column_count=slider("Columns of junk", 0, 28, 0))


def summer(air):
    fig, ax = figure(size=(8, 2.8))
    missing_indexes = np.flatnonzero(air["Ozone"].isna())
    ax.plot(to_float_array(air["Ozone"]), ".-", linewidth=1, label="Measured")
    dots(ax, missing_indexes, np.full(len(missing_indexes), -8), 5, RED, "^", label="No measurement")
    ax.set_xticks(np.flatnonzero(air["Day"] == 1), ["1 May", "1 June", "1 July", "1 August", "1 September"])
    ax.set(xlabel="Day in 1973", ylabel=OZONE_LABEL)
    ax.legend(loc="upper left", frameon=False)
    alt = f"Ozone on {len(air)} days, highest in July and August. {len(missing_indexes)} days have no measurement."
    return Picture(fig, alt)


def build_ozone_features(days):
    sun, wind = to_float_array(days["Solar.R"]), to_float_array(days["Wind"])
    models = {"Sun": [sun], "Sun and wind": [sun, wind], "Wind": [wind]}
    models |= {"ln of wind": [np.log(wind)], "Wind and wind²": [wind, wind**2]}
    return {name: np.column_stack(columns) for name, columns in models.items()}


def ozone(days, with_ones, least_squares, predict, mean_squared_error, r_squared):
    y, models = to_float_array(days["Ozone"]), build_ozone_features(days)

    def draw_model(name):
        predicted = fit_and_predict(with_ones(models[name]), y, least_squares, predict)
        x, label = (days["Solar.R"], "Sunlight (langleys)") if name == "Sun" else (days["Wind"], WIND_LABEL)
        x, is_negative = to_float_array(x), predicted < 0
        score = f"R² {r_squared(y, predicted):.3f}, typical miss (√MSE) {mean_squared_error(y, predicted) ** 0.5:.1f}"
        fig, ax = figure()
        ax.axhline(0, color=INK, linewidth=1)
        dots(ax, x, y, 5, GREY, label="Measured")
        dots(ax, x[~is_negative], predicted[~is_negative], 4, BLUE, "s", label="Predicted")
        dots(
            ax, x[is_negative], predicted[is_negative], 9, RED, "v", label=f"Predicted below zero: {is_negative.sum()}"
        )
        ax.set(xlabel=label, ylabel=OZONE_LABEL, ylim=(-40, 175), title=f"{name}: {score} ppb")
        ax.legend(loc="upper left" if name == "Sun" else "upper right", frameon=False)
        return Picture(fig, f"Ozone predicted from {name}: {score}. {is_negative.sum()} predictions are below zero.")

    return explore(draw_model, name=menu("Model", list(models)))


def compute_residual_diagnostics(X, residuals):
    """Return the leverage and the standardised residual of each row."""
    leverage = np.square(np.linalg.qr(X)[0]).sum(axis=1)
    return leverage, residuals / np.std(residuals, ddof=X.shape[1]) / np.sqrt(1 - leverage)


def plot_trend(ax, xs, ys):
    """Plot a line through the means of seven equal-count bins of the points, ordered by `xs`."""
    bins = np.array_split(np.argsort(xs), 7)
    ax.plot([xs[indexes].mean() for indexes in bins], [ys[indexes].mean() for indexes in bins], color=RED, linewidth=2)


def diagnostics(facts, sales, days, with_ones, least_squares, predict, clear_columns):
    significant_columns = select_significant_columns(facts, sales, with_ones, clear_columns)
    weather, y = with_ones(days[["Solar.R", "Wind"]]), to_float_array(days["Ozone"])
    models = {
        "Car seats, clear columns": (with_ones(significant_columns), sales),
        "Ozone from sun and wind": (weather, y),
        "ln of ozone from sun and wind": (weather, np.log(y)),
    }

    @functools.cache
    def draw_diagnostics(name):
        X, y = models[name]
        predicted = fit_and_predict(X, y, least_squares, predict)
        leverage, scaled = compute_residual_diagnostics(X, y - predicted)
        quantiles = [NormalDist().inv_cdf((rank + 0.5) / len(y)) for rank in range(len(y))]
        panels = [
            (predicted, y - predicted, "Prediction", "Residual", "1. Shape: is the line flat?"),
            (
                quantiles,
                np.sort(scaled),
                "A perfect bell curve",
                "Scaled residual",
                "2. Bell curve: are dots on the line?",
            ),
            (predicted, np.sqrt(abs(scaled)), "Prediction", "√ size of scaled residual", "3. Spread: is it even?"),
            (leverage, scaled, "Leverage: how unusual a row is", "Scaled residual", "4. Any far right and far from 0?"),
        ]
        fig, axes = figure(2, 2, size=(8, 5.6))
        for ax, (xs, ys, x_label, y_label, title) in zip(axes.flat, panels, strict=True):
            dots(ax, xs, ys, 3.5, alpha=0.6)
            ax.set(xlabel=x_label, ylabel=y_label, title=title)
        plot_trend(axes[0, 0], *panels[0][:2])
        plot_trend(axes[1, 0], *panels[2][:2])
        axes[0, 1].plot([-3, 3], [-3, 3], color=RED)
        axes[1, 1].axhline(0, color=RED)
        caption = f"Scaled residuals run from {scaled.min():.1f} to {scaled.max():.1f}"
        return Picture(fig, f"Four diagnostic plots for: {name}. {caption}.")._repr_html_()

    return explore(draw_diagnostics, name=menu("Model", list(models)))


def windy_day(days, with_ones, least_squares, predict, log_predict):
    X, y, winds = with_ones(days["Wind"]), to_float_array(days["Ozone"]), np.arange(26)
    linear_predictions = fit_and_predict(X, y, least_squares, predict, with_ones(winds))
    log_predictions = to_float_array(log_predict(X, y, with_ones(winds)))

    def draw_predictions(wind):
        linear_value, log_value = linear_predictions[wind], log_predictions[wind]
        fig, ax = figure()
        ax.axhline(0, color=INK, linewidth=1)
        dots(ax, X[:, 1], y, 4, GREY)
        ax.plot(linear_predictions, "s--", color=RED, markevery=[wind], label=f"Straight line: {linear_value:.1f} ppb")
        ax.plot(log_predictions, "o-", color=BLUE, markevery=[wind], label=f"Your log_predict: {log_value:.1f} ppb")
        ax.set(xlabel=WIND_LABEL, ylabel=OZONE_LABEL, title=f"A day with a wind of {wind} miles an hour")
        ax.legend(frameon=False)
        return Picture(fig, f"At wind {wind}, the line says {linear_value:.1f} ppb and the curve {log_value:.1f}.")

    return explore(draw_predictions, wind=slider("Wind", 0, 25, 20))


def cherry_trees(cherries, with_ones, least_squares, predict, r_squared):
    diameter, _, volume = cherries.T
    predicted = fit_and_predict(with_ones(cherries[:, :2]), volume, least_squares, predict)
    fig, (left_ax, right_ax) = figure(2)
    dots(left_ax, diameter, volume, 6, GREEN, "^", label="Measured")
    dots(left_ax, diameter, predicted, 4, INK, label="Predicted")
    left_ax.set(xlabel="Diameter (inches)", ylabel="Volume (cubic feet)")
    left_ax.set_title(f"From diameter and height: R² {r_squared(volume, predicted):.3f}")
    left_ax.legend(frameon=False)
    right_ax.axhline(0, color=INK, linewidth=1)
    dots(right_ax, predicted, volume - predicted)
    plot_trend(right_ax, predicted, volume - predicted)
    right_ax.set(xlabel="Prediction", ylabel="Residual", title="Is the line flat?")
    return Picture(fig, "The residuals of 31 cherry trees form a U: above 0 for small and large trees, below between.")


def forester(cherries, timber, with_ones, least_squares, predict):
    diameters = np.arange(6.0, 23)

    def draw_volumes(diameter, height):
        trees, index = np.column_stack([diameters, np.full(len(diameters), height)]), diameter - 6
        linear_volumes = fit_and_predict(
            with_ones(cherries[:, :2]), cherries[:, 2], least_squares, predict, with_ones(trees)
        )
        student_volumes = to_float_array(timber(cherries.copy(), trees))
        linear_volume, student_volume = linear_volumes[index], student_volumes[index]
        fig, ax = figure()
        ax.axhline(0, color=INK, linewidth=1)
        is_similar = abs(cherries[:, 1] - height) <= 5
        dots(ax, cherries[~is_similar, 0], cherries[~is_similar, 2], 3, GREY, label="Other cherry trees")
        similar_trees = cherries[is_similar]
        dots(ax, similar_trees[:, 0], similar_trees[:, 2], 8, GREEN, "^", label="Cherry trees of about this height")
        ax.plot(
            diameters, linear_volumes, "s--", color=RED, markevery=[index], label=f"Linear model: {linear_volume:.1f}"
        )
        ax.plot(
            diameters, student_volumes, "o-", color=BLUE, markevery=[index], label=f"Your model: {student_volume:.1f}"
        )
        ax.set(xlabel="Diameter (inches)", ylabel="Volume (cubic feet)", ylim=(-15, 100))
        ax.set_title(f"A tree {diameter} inches across and {height} feet tall")
        ax.legend(loc="upper left", frameon=False)
        return Picture(
            fig, f"The linear model says {linear_volume:.1f} cubic feet, and yours says {student_volume:.1f}."
        )

    return explore(draw_volumes, diameter=slider("Diameter", 6, 22, 8), height=slider("Height", 60, 90, 63))
