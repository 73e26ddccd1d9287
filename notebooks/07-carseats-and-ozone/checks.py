from random import Random

import numpy as np
import pandas as pd

from beadbox.declare import AnyOrder, Checks, Mistake
from common.extremes import HUGE, LENGTH, SMALL, TINY, chain_inputs, list_names, sample_numbers, sample_rows

lesson = Checks()
lesson.data("carseats")
lesson.data("airquality")
lesson.data("trees")
solution = lesson.solution

FITTING_LIBRARIES = ["lstsq", "polyfit", "sklearn", "statsmodels", "scipy"]
# Rows and columns of X, the column of ones included.
SHAPES = [(4, 2), (6, 3), (9, 2), (10, 4), (14, 5)]
CATEGORIES = {"Shelf": ["Bad", "Good", "Medium"], "Open": ["No", "Yes"], "Coast": ["East", "North", "South", "West"]}


def sample_distinct_numbers(rng, count, low=-9, high=9):
    """Return `count` distinct numbers, so that no column is constant."""
    return np.array(rng.sample(range(100 * low, 100 * high), count)) / 100


def sample_design_matrix(rng, row_count, column_count):
    return np.column_stack(
        [np.ones(row_count), *(sample_distinct_numbers(rng, row_count) for _ in range(column_count - 1))]
    )


def generate_matrices_and_weights(rng):
    for row_count, column_count in [(1, 2), (3, 3), (2, 4), (5, 2), (6, 5)]:
        yield sample_design_matrix(rng, row_count, column_count), sample_distinct_numbers(rng, column_count)


def generate_predictions(rng):
    for count in [2, 3, 4, 7, 12]:
        actual = sample_distinct_numbers(rng, count)
        yield actual, actual + sample_distinct_numbers(rng, count, -2, 2)
    yield actual, actual.copy()
    yield actual, -actual


def generate_regressions(rng):
    for row_count, column_count in SHAPES:
        yield sample_design_matrix(rng, row_count, column_count), sample_distinct_numbers(rng, row_count)


def generate_borderline_t_values(rng):
    """Yield regressions with t-values just below and just above 2 in magnitude, and none exactly 2."""
    for t_values in [
        [0.5, 2.05],
        [-4, 1.95, -2.05],
        [1, -1.95],
        [3, 0.3, 5, -1.2, -3],
        rng.choices([-6, -1, 0.2, 3], k=4),
    ]:
        X, y = (
            sample_design_matrix(rng, len(t_values) + 6, len(t_values)),
            sample_distinct_numbers(rng, len(t_values) + 6),
        )
        yield X, shift_t_values(X, y, t_values)


def shift_t_values(X, y, t_values):
    """Return a `y` with the same residuals, whose fit has the given `t_values`."""
    return y + X @ (t_values * solution.standard_errors(X, y) - solution.least_squares(X, y))


def generate_positive_regressions(rng):
    for row_count, column_count in [(5, 2), (9, 3), (12, 4)]:
        yield (
            sample_design_matrix(rng, row_count, column_count),
            np.exp(sample_distinct_numbers(rng, row_count, -1, 3)),
            sample_design_matrix(rng, rng.randint(1, 3), column_count),
        )


def generate_categorical_tables(rng):
    for name, other_name in [("Coast", "Open"), (rng.choice(["Shelf", "Open"]), "Coast")]:
        values = CATEGORIES[name][::-1] + rng.choices(CATEGORIES[name], k=2)
        yield pd.DataFrame({name: values, other_name: rng.choices(CATEGORIES[other_name], k=len(values))}), name


def generate_tables_with_missing_values(rng):
    for name_count in (1, 3):
        cells = sample_distinct_numbers(rng, 24, 0, 9).reshape(6, 4)
        cells[rng.sample(range(6), 4), range(4)] = np.nan
        names = rng.sample(["Rain", "Sun", "Wind", "Dust"], 4)
        yield pd.DataFrame(cells, columns=names), rng.sample(names, name_count)


def sample_tree_sizes(rng, count):
    """Return `count` rows of diameter and height, each a stratified sample of its range."""
    diameters = [round(8 + 16 * (index + rng.random()) / count, 1) for index in range(count)]
    heights = [round(50 + 50 * (index + rng.random()) / count) for index in range(count)]
    return np.column_stack([rng.sample(diameters, count), rng.sample(heights, count)])


def simulate_volumes(standing, trees=None):
    """Return the volumes of `trees` (default: `standing`) in the simulated forest of the trees `standing`.

    The form factor and the noise are seeded from the tree sizes, so the volumes of `standing` need never be passed.
    """
    rng = Random(str(standing.tolist()))
    form_factor = rng.uniform(0.0015, 0.003)
    if trees is not None:
        rng.seed(str(trees.tolist()))
    trees = standing if trees is None else trees
    return [
        round(form_factor * diameter**2 * height * rng.uniform(0.97, 1.03), 1) for diameter, height in trees.tolist()
    ]


def compute_expected_volumes(felled, standing):
    """Return the volumes of `standing`, scaled by the same factor as `felled`: one example enlarges every trunk."""
    return np.array(simulate_volumes(standing)) * felled[:, 2].sum() / sum(simulate_volumes(standing, felled[:, :2]))


def generate_forests(rng):
    for tree_count in (20, 25, 30, LENGTH):
        standing, felled = sample_tree_sizes(rng, tree_count), sample_tree_sizes(rng, 30)
        yield np.column_stack([felled, simulate_volumes(standing, felled)]), standing


def generate_extreme_weights(rng):
    for row_count, column_count, scale in [(2, 2, TINY), (2, 2, HUGE), (LENGTH, 2, 1), (2, LENGTH, 1)]:
        yield sample_design_matrix(rng, row_count, column_count), np.array(sample_numbers(rng, column_count, scale))


def generate_extreme_predictions(rng):
    for count, scale in [(3, SMALL), (3, HUGE), (LENGTH, 1)]:
        yield np.array(sample_numbers(rng, count, scale)), np.array(sample_numbers(rng, count, scale))
    actual = np.array([1.0, 2.0, 4.0])
    yield actual * SMALL, actual[::-1] * SMALL
    yield from [(actual, actual + 1.4 * SMALL), (actual, actual + [0, 0, 9000]), (actual * HUGE, actual[::-1] * HUGE)]


def generate_extreme_regressions(rng):
    """Yield regressions in which X varies less in scale than y, since `pinv` would treat X.T @ X as singular."""
    yield solution.with_ones([1, 2, 3, 6]), np.array([9, 6, 7, 2]) * SMALL / 10
    for x_scale, y_scale in [(1e-3, SMALL), (100, HUGE)]:
        yield solution.with_ones(sample_numbers(rng, 5, x_scale)), np.array(sample_numbers(rng, 5, y_scale))
    yield solution.with_ones(sample_rows(rng, LENGTH, 24)), np.array(sample_numbers(rng, LENGTH))


def generate_extreme_t_values(rng):
    for X, y in generate_extreme_regressions(rng):
        for last_t in (2 + 3e-7, 2 - 3e-7):
            t_values = [*[1] * (X.shape[1] - 1), last_t]
            yield X, shift_t_values(X, y, t_values)


def generate_extreme_positive_regressions(rng):
    for row_count, scale in [(5, TINY), (5, HUGE), (LENGTH, 1)]:
        X = solution.with_ones(sample_numbers(rng, row_count))
        yield X, np.abs(sample_numbers(rng, row_count, scale)), X[::-1] * [1, 0.5]


def generate_many_categories(_rng):
    yield pd.DataFrame({"Town": ["A"] * 80 + list_names("B", 22)}), "Town"


def generate_large_table_with_missing_value(_rng):
    """Yield a table whose only missing value is in the last row of the last named column."""
    cells, names = np.ones((102, 21), dtype=np.float32), list_names("c", 21)
    cells[-1, -1] = np.nan
    yield pd.DataFrame(cells, columns=names), names


lesson.task(
    "predict",
    examples=[
        "predict(np.array([[1, 100], [1, 120]]), np.array([14, -0.05]))",
        "predict(np.array([[1, 2, 3]]), np.array([5, 10, 100]))",
    ],
    inputs=chain_inputs(generate_matrices_and_weights, generate_extreme_weights),
    hints=[
        "Take the row [1, 100] and the weights [14, −0.05]. How do you get 9 from these four numbers?",
        (
            "For each row, start a total at 0. Add each number times the weight at the same position. Collect the "
            "totals in a list, one for each row."
        ),
    ],
    mistakes=[
        Mistake(
            "not-added",
            "You multiply, but you do not add up. Each row must end as one number.",
            body="return X * weights",
        ),
        Mistake(
            "one-total",
            "You add all rows into one total. Give one prediction for each row.",
            body="return (X * weights).sum()",
        ),
        Mistake(
            "intercept-twice",
            "The intercept is counted twice. The 1 at the start of each row already brings it in.",
            body="return weights[0] + X @ weights",
        ),
        Mistake(
            "no-intercept",
            "The intercept is missing. Use the whole row, with its first 1, and all the weights.",
            body="return X[:, 1:] @ weights[1:]",
        ),
    ],
    also_right=["return X @ weights", "return [sum(x * w for x, w in zip(row, weights)) for row in X]"],
)

lesson.task(
    "mean_squared_error",
    examples=[
        "mean_squared_error(np.array([9, 5]), np.array([8, 8]))",
        "mean_squared_error(np.array([1, 2, 6]), np.array([1, 4, 3]))",
    ],
    inputs=chain_inputs(generate_predictions, generate_extreme_predictions),
    forbid=["sklearn", "statsmodels"],
    hints=[
        "What are the two residuals of the first example? How do you get 5 from them?",
        (
            "Take one array away from the other to get all the residuals at once. Square that array, and then take "
            "its mean. You need no loop."
        ),
    ],
    mistakes=[
        Mistake("sum", "That is the sum of the squares. The task asks for their mean.", swap=("np.mean", "np.sum")),
        Mistake(
            "squares-the-mean",
            "You square at the end, when the misses have already cancelled. Square each residual first.",
            swap=("np.mean(residuals**2)", "np.mean(residuals) ** 2"),
        ),
        Mistake(
            "absolute",
            "That is the mean size of the residuals. Square them instead.",
            swap=("residuals**2", "abs(residuals)"),
        ),
        Mistake(
            "halved",
            "Your answer is half the right one. The mean squared error divides by n, not by 2n.",
            swap=("**2)", "**2) / 2"),
        ),
        Mistake("root", "You took a square root. Leave the mean as it is.", swap=("**2)", "**2) ** 0.5")),
    ],
    also_right=[
        "return sum((p - a) ** 2 for a, p in zip(actual, predicted)) / len(actual)",
        "return (actual - predicted) @ (actual - predicted) / len(actual)",
    ],
)

lesson.task(
    "r_squared",
    examples=[
        "r_squared(np.array([2, 4, 9]), np.array([3, 4, 7]))",
        "r_squared(np.array([2, 4, 6]), np.array([4, 4, 4]))",
        "r_squared(np.array([2, 4, 6]), np.array([6, 4, 2]))",
    ],
    inputs=chain_inputs(generate_predictions, generate_extreme_predictions),
    forbid=["sklearn", "statsmodels"],
    hints=[
        "The actual values are 2, 4 and 9. What are the lazy model's three predictions?",
        (
            "Make an array that is as long as `actual`, with its mean in every place. Score both sets of predictions "
            "with your `mean_squared_error`, and put the two scores into the formula."
        ),
    ],
    mistakes=[
        Mistake(
            "share-left",
            "That is the share of the error that is left. R² is the share that is gone.",
            swap=("1 - ", ""),
        ),
        Mistake(
            "mean-of-predictions",
            "Your lazy model says the mean of the predictions. It must say the mean of the actual values.",
            swap=("np.mean(actual)", "np.mean(predicted)"),
        ),
        Mistake(
            "never-negative",
            "R² can be below 0, when a model is worse than the lazy one. Do not cut it off.",
            body="return max(0, 1 - mean_squared_error(actual, predicted) / np.var(actual))",
        ),
        Mistake(
            "sum-over-mean",
            "You divide a mean by a sum. Use the mean squared error both above and below the line.",
            swap=("mean_squared_error(actual, lazy)", "np.sum((actual - lazy) ** 2)"),
        ),
    ],
    also_right=[
        "return 1 - mean_squared_error(actual, predicted) / np.var(actual)",
        """
        middle = sum(actual) / len(actual)
        total = sum((a - middle) ** 2 for a in actual)
        return (total - sum((a - p) ** 2 for a, p in zip(actual, predicted))) / total
        """,
    ],
)

lesson.task(
    "least_squares",
    examples=[
        "least_squares(np.array([[1, 0], [1, 1], [1, 2]]), np.array([1, 3, 5]))",
        "least_squares(with_ones([1, 2, 3, 6]), np.array([9, 6, 7, 2]))",
    ],
    inputs=chain_inputs(generate_regressions, generate_extreme_regressions),
    forbid=FITTING_LIBRARIES,
    hints=[
        "Write the equation under A w = b. Which part stands where A does, and which part where b does?",
        (
            "Work out the product in the brackets, and give it a name. Do the same for the right-hand side. Then hand "
            "both to the solver, in that order."
        ),
    ],
    mistakes=[
        Mistake(
            "solves-x",
            "`X` has more rows than columns, so no weights hit every row. Solve the equation that has Xᵀ in it.",
            body="return np.linalg.solve(X, y)",
        ),
        Mistake(
            "divides",
            "`/` divides cell by cell, which does not solve equations. Use `np.linalg.solve`.",
            body="return (X.T @ y) / (X.T @ X)",
        ),
        Mistake(
            "shapes",
            "The shapes do not fit. Multiply arrays with `@`, not `*`, and keep the order that the formula has.",
            swap=("X.T @ X", "X.T * X"),
        ),
    ],
    also_right=[
        "return list(np.linalg.inv(X.T.dot(X)).dot(X.T).dot(y))",
        """
        q, r = np.linalg.qr(X)
        return np.linalg.solve(r, y @ q)
        """,
    ],
)

lesson.task(
    "with_dummies",
    examples=[
        'with_dummies(pd.DataFrame({"Shelf": ["Good", "Bad", "Medium"]}), "Shelf")',
        'with_dummies(pd.DataFrame({"Age": [42, 65], "US": ["Yes", "No"]}), "US")',
    ],
    inputs=chain_inputs(generate_categorical_tables, generate_many_categories),
    forbid=["get_dummies", "sklearn"],
    keeps_inputs=True,
    hints=[
        (
            "Which different words does the first example have? Put them in alphabetical order. Which of them get a "
            "column?"
        ),
        (
            "Collect the different words and sort them. Make a copy of the table without the old column. For each "
            "word but the first, add a list of 1s and 0s, named with the old name and the word joined together."
        ),
    ],
    mistakes=[
        Mistake(
            "no-baseline",
            "Every word has a column. The word that is first in the alphabet is the baseline, and gets none.",
            swap=("[1:]", ""),
        ),
        Mistake(
            "first-seen",
            "Your baseline is the word in the top row. It must be the first in the alphabet.",
            swap=("sorted(set(table[name]))", "list(table[name].unique())"),
        ),
        Mistake(
            "keeps-words",
            "The column of words is still there. `drop` gives a new table; keep what it returns.",
            swap=("table.drop(columns=name)", "table.copy()"),
        ),
        Mistake(
            "short-name",
            "A new column's name is the old name followed by the word, such as `ShelfGood`.",
            swap=("name + word", "word"),
        ),
    ],
    also_right=[
        """
        columns = {other: list(table[other]) for other in table.columns if other != name}
        for word in table[name]:
            if word != min(table[name]):
                columns[f"{name}{word}"] = [1.0 if cell == word else 0.0 for cell in table[name]]
        return pd.DataFrame(columns)
        """,
        """
        table = table.copy()
        words = table.pop(name)
        for word in sorted(words.unique())[:0:-1]:
            table.insert(0, name + word, words == word)
        return table
        """,
    ],
)

lesson.task(
    "standard_errors",
    examples=[
        "standard_errors(with_ones([1, 2, 3, 6]), np.array([9, 6, 7, 2]))",
        "standard_errors(with_ones([[1, 0], [2, 1], [3, 0], [4, 1], [7, 1]]), np.array([2, 6, 3, 9, 9]))",
    ],
    inputs=chain_inputs(generate_regressions, generate_extreme_regressions),
    forbid=["sklearn", "statsmodels", "scipy"],
    hints=[
        "Do it in two halves, and print each. The noise is one number, and d has one number for each column.",
        (
            "Fit the weights, predict, and add up the squared residuals to get the noise. For d, take the product "
            "from task 4, then its inverse, then the diagonal of that. Multiply the two, and take the root last."
        ),
    ],
    mistakes=[
        Mistake("no-root", "These are the squares of the standard errors. One step is missing.", swap=("np.sqrt", "")),
        Mistake(
            "divides-by-n",
            "All are a little too small. For the noise, divide the sum of squares by n − k, not by n.",
            swap=("(n - k)", "n"),
        ),
        Mistake(
            "ones-counted-twice",
            "All are a little too big. The k columns already include the ones, so take nothing more from n − k.",
            swap=("(n - k)", "(n - k - 1)"),
        ),
        Mistake(
            "mean-for-sum",
            "You divide the mean of the squared residuals by n − k. The formula has their sum.",
            swap=(" * n / ", " / "),
        ),
        Mistake(
            "no-inverse",
            "You take the diagonal of XᵀX itself. Take the diagonal of its inverse.",
            swap=("np.linalg.inv", ""),
        ),
        Mistake(
            "always-minus-two",
            "n − 2 is right only for two columns. Take away k, the number of columns that `X` has.",
            swap=("(n - k)", "(n - 2)"),
        ),
    ],
    also_right=[
        """
        misses = y - X @ least_squares(X, y)
        inverse = np.linalg.solve(X.T @ X, np.eye(len(X[0])))
        return [(sum(misses**2) / (len(X) - len(X[0])) * inverse[j][j]) ** 0.5 for j in range(len(X[0]))]
        """
    ],
)

lesson.task(
    "clear_columns",
    examples=[
        "clear_columns(with_ones([1, 2, 3, 4]), np.array([2, 5, 5, 9]))",
        "clear_columns(with_ones([[1, 0], [2, 1], [3, 0], [4, 1], [7, 1]]), np.array([9, 8, 8, 7, 4]))",
        "clear_columns(with_ones([1, 2, 3, 4]), np.array([10, 40, 20, 50]))",
    ],
    inputs=chain_inputs(generate_borderline_t_values, generate_extreme_t_values),
    expect=lambda X, y: AnyOrder(solution.clear_columns(X, y)),
    hints=[
        "Which two of your functions give the numbers for a t-value? Is a t-value of −5 clear?",
        (
            "Start with a list that holds 0. For each later position, divide the weight by its standard error. Append "
            "the position if that is 2 or more without its sign."
        ),
    ],
    mistakes=[
        Mistake(
            "positive-only",
            "You drop columns with a negative weight. A t-value of −9 is as far from 0 as one of 9.",
            swap=("abs(t[j])", "t[j]"),
        ),
        Mistake(
            "drops-the-ones",
            "Position 0 is missing. The column of ones always stays, whatever its t-value.",
            swap=("j == 0 or ", ""),
        ),
        Mistake(
            "big-weights",
            "You look at the weight alone, and that depends on the unit. Measure it in standard errors.",
            swap=(" / standard_errors(X, y)", ""),
        ),
    ],
    also_right=[
        """
        weights, errors = least_squares(X, y), standard_errors(X, y)
        return np.array([j for j in range(1, X.shape[1]) if not -2 * errors[j] < weights[j] < 2 * errors[j]] + [0])
        """
    ],
)

lesson.task(
    "complete_rows",
    examples=[
        'complete_rows(pd.DataFrame({"Sun": [190, np.nan], "Wind": [np.nan, 8]}), ["Sun"])',
        'complete_rows(pd.DataFrame({"Sun": [190, np.nan, 149], "Wind": [np.nan, 8, 0]}), ["Sun", "Wind"])',
    ],
    inputs=chain_inputs(generate_tables_with_missing_values, generate_large_table_with_missing_value),
    forbid=["dropna"],
    keeps_inputs=True,
    hints=[
        "Start with just one name. How do you get the flags for that column, and then the rows that they keep?",
        (
            "Go through the names. Each time, keep the rows that have a value in that column, and go on with this "
            "smaller table. Return it after the loop."
        ),
    ],
    mistakes=[
        Mistake(
            "every-column",
            "You drop a row for a gap in any column. Only the columns in `names` matter.",
            swap=("in names", "in table.columns"),
        ),
        Mistake(
            "last-name-only",
            "Only the last name counts. Each round of the loop must go on from the rows that the last round kept.",
            body="return table[table[names[-1]].notna()]",
        ),
        Mistake(
            "first-name-only",
            "Only the first name counts. Is `return` inside the loop?",
            swap=("return table", "    return table"),
        ),
        Mistake(
            "equals-nan",
            "No row is dropped. NaN is not equal to anything, not even to NaN, so `==` and `!=` cannot find it.",
            swap=(".notna()", " != np.nan"),
        ),
    ],
    also_right=[
        "return table[~table[names].isna().any(axis=1)].reset_index(drop=True)",
        "return table.iloc[[i for i in range(len(table)) if all(pd.notna(table[n][i]) for n in names)]]",
    ],
    equivalent_shortcuts={"names[:100]": "It differs only above 100 columns, which are too slow to grade."},
)

lesson.task(
    "log_predict",
    examples=[
        "log_predict(with_ones([0, 1, 2]), np.array([80, 40, 20]), with_ones([3, 4]))",
        "log_predict(with_ones([1, 2, 4]), np.array([2, 9, 30]), with_ones([3]))",
    ],
    inputs=chain_inputs(generate_positive_regressions, generate_extreme_positive_regressions),
    hints=[
        "In the first example y halves at each step. Print its logarithms: what do they do at each step?",
        (
            "Take the logarithm of y, and give that to your `least_squares` with the old rows. Use these weights to "
            "predict for the new rows. Undo the logarithm on the predictions."
        ),
    ],
    mistakes=[
        Mistake("still-logs", "These are still logarithms. Turn them back into the unit of y.", swap=("np.exp", "")),
        Mistake(
            "old-rows",
            "You predict for the rows that the model learned from. Predict for `new_X`.",
            swap=("new_X", "X"),
        ),
        Mistake(
            "two-bases",
            "`np.exp` undoes `np.log`, but not the logarithm with base 10.",
            swap=("np.log", "np.log10"),
        ),
        Mistake(
            "undoes-weights",
            "You use `np.exp` on the weights. Predict first, then use it on the predictions.",
            swap=("np.exp(predict(new_X, weights))", "predict(new_X, np.exp(weights))"),
        ),
    ],
    also_right=["return [10**value for value in new_X @ least_squares(X, np.log10(y))]"],
)

lesson.task(
    "timber",
    examples=["timber(felled, standing)", "timber(felled * [1, 1, 1.5], standing)"],
    inputs=generate_forests,
    expect=compute_expected_volumes,
    accept="check_volume_error",
    hints=[
        "Divide each felled tree's volume by its d²h, and print the results. What do you notice?",
        (
            "The volume is close to one number times d²h, but each forest has its own number. Learn it from the "
            "felled trees, with a mean or with least squares. Then use it on the d²h of each standing tree."
        ),
    ],
    mistakes=[
        Mistake(
            "only-adds",
            "Your model adds a part for the diameter to a part for the height. In a cone's volume they multiply.",
            body="return predict(with_ones(standing), least_squares(with_ones(felled[:, :2]), felled[:, 2]))",
        ),
        Mistake(
            "log-of-volume-only",
            "You take the logarithm of the volume only. Take it of a cone's formula: what happens to d and h?",
            body="return log_predict(with_ones(felled[:, :2]), felled[:, 2], with_ones(standing))",
        ),
        Mistake(
            "no-height",
            "You use only the diameter. A taller tree holds more wood too.",
            body="return log_predict(with_ones(np.log(felled[:, 0])), felled[:, 2], with_ones(np.log(standing[:, 0])))",
        ),
        Mistake(
            "perfect-cone",
            "Trees are not perfect cones, and the units differ. Learn the number before d²h from the felled trees.",
            body="return np.pi / 12 * standing[:, 0] ** 2 * standing[:, 1]",
        ),
        Mistake(
            "new-rows-unchanged",
            "You change the columns of the felled trees only. Change those of the standing trees in the same way.",
            swap=("np.log(standing)", "standing"),
        ),
    ],
    also_right=[
        """
        shape = sum(v / (d * d * h) for d, h, v in felled) / len(felled)
        return [shape * d * d * h for d, h in standing]
        """,
        """
        weights = least_squares(with_ones(felled[:, 0] ** 2 * felled[:, 1]), felled[:, 2])
        return predict(with_ones(standing[:, 0] ** 2 * standing[:, 1]), weights)
        """,
        """
        def columns(trees):
            return with_ones([[d, h, d * d, d * h] for d, h in trees[:, :2]])

        return columns(standing) @ least_squares(columns(felled), felled[:, 2])
        """,
    ],
    equivalent_shortcuts=dict.fromkeys(
        ["felled[:100]", "clamp", "rounding", "epsilon"], "Any method that is accurate enough is correct."
    ),
)

lesson.number(
    "cafe_gap",
    within=0.01,
    why="The station adds 40 and the park adds 15, both against the baseline. The price is the same, so 40 − 15.",
    mistakes={
        40: ("against-baseline", "40 compares the station with the baseline, not with the park."),
        55: ("adds-dummies", "A café is in one place only. Work out both predictions and subtract."),
    },
)
lesson.choice(
    "lucky_numbers",
    why="The fit could give the new column a weight of 0 and do as well as before, so it cannot do worse on its "
    "own rows. What it gains there is luck, which does not come back on new rows.",
    mistakes={
        "A": ("useless-lowers-fit", "Least squares can always give a column the weight 0, so the fit is never worse."),
        "D": ("fit-is-prediction", "The gain comes from luck in the old rows. New rows have other luck."),
    },
)
lesson.written(
    "us_advice",
    rubric=[
        "1 point: with the other columns held equal, the weight of US is small and not clear, so the gap may be "
        "due to something else.",
        "1 point: names advertising as that something, or another way in which the two groups of shops could differ.",
    ],
)
lesson.written(
    "ozone_report",
    rubric=[
        "1 point: sun alone explains little and wind explains more, with at least two figures from the pictures.",
        "1 point: chooses a model and names a real weakness of it, such as negative ozone, a curve that turns "
        "upwards, a large typical miss, or no test on new days.",
    ],
)
