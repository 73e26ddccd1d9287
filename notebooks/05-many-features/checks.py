from beadbox.declare import Checks, Mistake
from common.extremes import HUGE, LENGTH, SMALL, TINY, chain_inputs, sample_numbers, sample_rows

lesson = Checks()
lesson.data("houses")
lesson.data("two_features")
lesson.data("penguins")
solution = lesson.solution

FITTING_LIBRARIES = ["lstsq", "scipy", "sklearn", "statsmodels"]
SHAPES = [(1, 1), (1, 3), (2, 1), (2, 4), (3, 2), (3, 3), (4, 2), (5, 1), (6, 5), (9, 2)]  # rows, features


def sample_distinct_numbers(rng, count):
    return [tenths / 10 for tenths in rng.sample(range(-60, 90), count)]


def sample_table(rng, row_count, feature_count):
    """Return a table whose columns hold distinct values, so that each has a nonzero standard deviation."""
    return [
        list(row)
        for row in zip(*(sample_distinct_numbers(rng, row_count) for _ in range(feature_count + 1)), strict=True)
    ]


def generate_tables(rng):
    yield [[0, 2, 1], [1, 1, 1], [1, 1, 1], [3, 0, rng.randint(2, 9)]]  # integers, and duplicates
    for shape in SHAPES:
        yield sample_table(rng, *shape)


def generate_tables_and_weights(rng):
    for rows in generate_tables(rng):
        yield rows, sample_distinct_numbers(rng, len(rows[0]))


def generate_descents(rng):
    """Yield runs at rates so low that each is finite, and its last step moves the weights beyond the tolerance."""
    for rows, step_count in zip(generate_tables(rng), [5, 2, 3, 0, 1, 2, 4, 6, 7, 3, 12], strict=True):
        mean_squared_norm = sum(1 + sum(x * x for x in row[:-1]) for row in rows) / len(rows)
        yield rows, float(f"{rng.uniform(0.1, 0.4) / mean_squared_norm:.2g}"), step_count
    yield sample_table(rng, 2, 1), 0.0001, rng.randint(120, 150)


def generate_arrays_and_weights(rng):
    for rows, weights in [*generate_tables_and_weights(rng), *generate_extreme_weights(rng)]:
        yield *solution.to_arrays(rows), solution.np.array(weights)


def generate_array_descents(rng):
    for rows, rate, step_count in [*generate_descents(rng), *generate_extreme_descents(rng)]:
        yield *solution.to_arrays(rows), rate, step_count


# Rows, features and scale.
EXTREME_SHAPES = [(3, 2, SMALL), (3, 2, HUGE), (LENGTH, 1, 1), (2, LENGTH, 1)]


def generate_extreme_tables(rng):
    for row_count, feature_count, scale in EXTREME_SHAPES:
        yield (sample_rows(rng, row_count, feature_count + 1, scale),)


def generate_extreme_vectors(rng):
    for count, scale in [(3, SMALL), (3, HUGE), (LENGTH, 1)]:
        yield sample_numbers(rng, count, scale), sample_numbers(rng, count, scale)


def generate_extreme_weights(rng):
    for row_count, feature_count, scale in EXTREME_SHAPES:
        yield sample_rows(rng, row_count, feature_count + 1, scale), sample_numbers(rng, feature_count + 1, scale)


def generate_extreme_descents(rng):
    """Yield runs that early stopping on a small step, a small gradient or a rising cost would truncate."""
    # The step count stays below Python's recursion limit.
    yield [[2, 3]], 1.5e-9, 600
    yield [[2, 3 * TINY]], 0.05, 4
    yield [[2, 3 * HUGE]], 0.05, 4
    yield [[1, 2], [2, 7]], 0.9, 4
    yield sample_rows(rng, LENGTH, 2), 0.005, 2
    yield sample_rows(rng, 2, LENGTH), 0.00005, 2


def generate_columns_to_rescale(rng):
    for rows in [
        *generate_tables(rng),
        *(rows for (rows,) in generate_extreme_tables(rng)),
        sample_rows(rng, 3, 2, TINY),
    ]:
        if len(rows) > 1:
            yield (solution.to_arrays(rows)[0] * 1.0,)


lesson.task(
    "features",
    examples=["features([1416, 3, 2, 40, 232])", "features([7, 20])", "features([5, 8, 5])"],
    inputs=chain_inputs(
        lambda rng: [(rows[-1],) for rows in generate_tables(rng)] + [([4, 1, 4],)],
        lambda rng: [(sample_numbers(rng, LENGTH, scale),) for scale in (TINY, HUGE)],
    ),
    keeps_inputs=True,
    hints=[
        "Which positions of the row do you want? Rows can have any length.",
        "Start a new list that holds only the 1. Add every item of the row to it, but stop before the last one.",
    ],
    mistakes=[
        Mistake("keeps-label", "The label is still there. A model must not see the answer.", swap=("[:-1]", "")),
        Mistake("no-one", "The 1 at the front is missing. `+` joins two lists.", swap=("[1] + ", "")),
        Mistake("one-at-the-end", "The 1 belongs at the front.", body="return row[:-1] + [1]"),
        Mistake("houses-only", "Not every row has four features. Count from the end.", swap=("-1", "4")),
        Mistake(
            "changes-the-row",
            "You change the row itself, so the table loses its label. Build a new list.",
            body="row.pop()\nrow.insert(0, 1)\nreturn row",
        ),
    ],
    also_right=["result = [1.0]\nfor i in range(len(row) - 1):\n    result.append(row[i])\nreturn result"],
)

lesson.task(
    "dot",
    examples=["dot([1, 2, 3], [100, 10, 1])", "dot([4], [0.5])", "dot([3, 3], [5, -2])"],
    inputs=chain_inputs(
        lambda rng: (
            [
                (sample_distinct_numbers(rng, length), sample_distinct_numbers(rng, length))
                for length in [1, 2, 2, 3, 4, 5, 8]
            ]
            + [([2, 0, 2], [1, 5, 7])]
        ),
        generate_extreme_vectors,
    ),
    forbid=["numpy", "sumprod"],
    hints=[
        "You need the same position in two lists. Should your loop go over the items, or over the positions?",
        "Start a total at 0. For each position, multiply the two items there, and add that to the total. Return "
        "it after the loop.",
    ],
    mistakes=[
        Mistake("adds-items", "You add the matching items. Multiply them.", swap=(" * ", " + ")),
        Mistake("skips-first", "The first pair is missing. Positions start at 0.", swap=("range(", "range(1, ")),
        Mistake("last-only", "Only the last product is kept. Add each one to the total.", swap=("+=", "=")),
        Mistake(
            "every-pair",
            "You multiply every item with every other. Use one loop, and only items at the same position.",
            body="return sum(a * b for a in u for b in v)",
        ),
        Mistake(
            "returns-in-loop",
            "Only the first pair counts. Is `return` inside the loop? Move it left, so that the loop ends first.",
            body="return u[0] * v[0]",
        ),
    ],
    also_right=["return sum(b * a for a, b in zip(u[::-1], v[::-1]))"],
)

lesson.task(
    "guesses",
    examples=["guesses([[2, 3, 50], [4, 0, 60]], [100, 10, 1])", "guesses(houses, [80, 0.1, 10, 3, -2])"],
    inputs=chain_inputs(generate_tables_and_weights, generate_extreme_weights),
    hints=[
        "Which two of your functions together give the guess for one row?",
        "Start with an empty list. For each row, get its features, take their dot product with the weights, and "
        "add that to the list.",
    ],
    mistakes=[
        Mistake(
            "whole-row",
            "You use the row as it is, with its label and without the 1. Use its `features`.",
            swap=("features(row)", "row"),
        ),
        Mistake(
            "no-base",
            "The first weight is missing from every guess. It belongs to the 1.",
            swap=("features(row), weights", "row[:-1], weights[1:]"),
        ),
        Mistake(
            "first-row-only",
            "That is the guess for one row. Collect the guesses for all the rows in a list.",
            body="return dot(features(table[0]), weights)",
        ),
        Mistake(
            "returns-in-loop",
            "Only the first row counts. Is `return` inside the loop? Move it left, so that the loop ends first.",
            body="return [dot(features(table[0]), weights)]",
        ),
    ],
    also_right=["return np.array(table)[:, :-1] @ weights[1:] + weights[0]"],
)

lesson.task(
    "table_cost",
    examples=[
        "table_cost([[1, 2], [2, 7], [3, 7]], [1, 2])",
        "table_cost([[1, 3], [2, 5]], [1, 2])",
        "table_cost(houses, [80, 0.1, 10, 3, -2])",
    ],
    inputs=chain_inputs(generate_tables_and_weights, generate_extreme_weights),
    forbid=["sklearn"],
    hints=[
        "Each guess belongs to one row. Where in that row is the true answer?",
        "Get all the guesses once. For each position, subtract that row's label from its guess, and add the "
        "square to a total. Then divide by twice the number of rows.",
    ],
    mistakes=[
        Mistake("no-half", "Your cost is twice too big. Divide by 2n, not by n.", swap=("2 * len", "len")),
        Mistake(
            "times-n",
            "`/ 2 * n` divides by 2 and then multiplies by n. Put brackets round all that you divide by.",
            swap=("(2 * len(table))", "2 * len(table)"),
        ),
        Mistake("n-is-weights", "n is the number of rows, not of weights.", swap=("len(table)", "len(weights)")),
        Mistake("not-squared", "Plus and minus errors cancel. Square each error first.", swap=(" ** 2", "")),
    ],
    also_right=[
        "errors = [row[-1] - dot(weights, features(row)) for row in table]\nreturn dot(errors, errors) / len(table) / 2"
    ],
)

FLIPPED_SIGN_HINT = "Every sign is wrong. An error is the guess minus the label."
NOT_AVERAGED_HINT = "These are sums. Divide each by the number of rows."

lesson.task(
    "slopes",
    examples=[
        "slopes([[1, 2], [2, 7], [3, 7]], [1, 2])",
        "slopes(practice, [0, 0, 0])",
        "slopes([[2, 5, 1]], [1, 1, 1])",
    ],
    inputs=chain_inputs(generate_tables_and_weights, generate_extreme_weights),
    hints=[
        "How many slopes are there, and how many rows go into each? You need a loop inside a loop.",
        "First make a list of the errors. Then, for each weight, go through the rows and add up the error times "
        "that weight's feature. Divide by the number of rows, and add the result to your list of slopes.",
    ],
    mistakes=[
        Mistake("flipped-sign", FLIPPED_SIGN_HINT, swap=("guess - row[-1]", "row[-1] - guess")),
        Mistake("not-averaged", NOT_AVERAGED_HINT, swap=(" / len(table)", "")),
        Mistake("no-x", "All your slopes are equal. Multiply each error by that weight's feature.", swap=(" * x", "")),
        Mistake(
            "row-not-features",
            "You multiply by item j of the row. Its `features` have the 1 in front, so they are one place further on.",
            swap=("features(row)", "row"),
        ),
        Mistake("last-row-only", "Only the last row counts. Add up over all the rows.", swap=("+=", "=")),
        Mistake(
            "total-runs-on",
            "Each slope still holds the sums of the slopes before it. Set the total back to 0 for each weight.",
            swap=("return result", "return [sum(result[: j + 1]) for j in range(len(result))]"),
        ),
    ],
    also_right=[
        """
        errors = [dot(features(row), weights) - row[-1] for row in table]
        return [dot(errors, [features(row)[j] for row in table]) / len(table) for j in range(len(weights))]
        """
    ],
)

DESCENT_MISTAKES = [
    Mistake("uphill", "You walk uphill. Step against the slope.", swap=("- rate", "+ rate")),
    Mistake(
        "one-step-short",
        "You take one step too few. How many numbers does your `range` give?",
        swap=("range(steps)", "range(1, steps)"),
    ),
    Mistake(
        "one-step-extra",
        "You take one step too many. With 0 steps, the weights must stay at 0.",
        swap=("range(steps)", "range(steps + 1)"),
    ),
]
STARTS_AT_ONE_HINT = "You start at 1. In this lesson every weight starts at 0."

lesson.task(
    "descend",
    examples=[
        "descend([[1, 2], [2, 7], [3, 7]], 0.1, 0)",
        "descend([[1, 2], [2, 7], [3, 7]], 0.1, 1)",
        "descend(practice, 0.004, 10)",
    ],
    inputs=chain_inputs(generate_descents, generate_extreme_descents),
    forbid=FITTING_LIBRARIES,
    hints=[
        "How many weights do you need? Compare the length of a row with the length of its features.",
        "Make a list of that many zeros. In each step, get all the slopes once. Then go through the positions, "
        "and move each weight against its own slope.",
    ],
    mistakes=[
        *DESCENT_MISTAKES,
        Mistake("starts-at-one", STARTS_AT_ONE_HINT, swap=("[0] *", "[1] *")),
        Mistake(
            "one-after-the-other",
            "You measure a slope after another weight has moved. Call `slopes` once in each step, before you move any.",
            body="""
            weights = [0] * len(table[0])
            for _ in range(steps):
                for j in range(len(weights)):
                    weights[j] -= rate * slopes(table, weights)[j]
            return weights
            """,
        ),
        Mistake(
            "hides-the-function",
            "A variable is used before it has a value. Did you call it `slopes`? Then it hides the function with that"
            " name.",
            swap=("gradient", "slopes"),
        ),
    ],
    also_right=[
        """
        weights = [0.0 for _ in features(table[0])]
        while steps:
            for j, slope in enumerate(slopes(table[::-1], weights)):
                weights[j] -= slope * rate
            steps -= 1
        return weights
        """
    ],
)

lesson.task(
    "to_arrays",
    examples=["to_arrays([[2, 3, 50], [4, 0.5, 60]])", "to_arrays([[7, 20]])"],
    inputs=chain_inputs(lambda rng: [(rows,) for rows in generate_tables(rng)], generate_extreme_tables),
    probe="call_expecting_arrays",
    hints=[
        "How did the cell above turn a list of lists into an array?",
        "Build two ordinary lists in a loop: one of each row's features, and one of the labels. After the loop, "
        "turn each into an array, and return both.",
    ],
    mistakes=[
        Mistake(
            "still-lists", "These are still lists. Turn each into an array with `np.array`.", swap=("np.array", "")
        ),
        Mistake("no-ones", "The column of ones is missing from X.", swap=("features(row)", "row[:-1]")),
        Mistake(
            "tall-y",
            "Each of your labels sits in a list of its own. `y` must be flat: one number for each row.",
            swap=("row[-1]", "row[-1:]"),
        ),
    ],
    also_right=["data = np.array(table, float)\nreturn [np.c_[np.ones(len(data)), data[:, :-1]], data[:, -1]]"],
)

lesson.task(
    "array_slopes",
    examples=[
        "array_slopes(np.array([[1, 2], [1, 3]]), np.array([4, 9]), np.array([1, 2]))",
        "array_slopes(np.array([[1, 1], [1, 2], [1, 3]]), np.array([2, 7, 7]), np.array([1, 2]))",
        "array_slopes(np.array([[1, 2, 5], [1, 3, 0]]), np.array([4, 9]), np.array([1, 2, 1]))",
    ],
    inputs=generate_arrays_and_weights,
    probe="call_expecting_array",
    hints=[
        "In the cell with `small`, which line makes a dot product for each row? Which turns columns into rows?",
        "Get all the guesses with one product, and subtract the labels to get the errors. Turn the columns of X "
        "into rows, and take their dot products with the errors. Divide by the number of rows.",
    ],
    mistakes=[
        Mistake("flipped-sign", FLIPPED_SIGN_HINT, swap=("X @ weights - y", "y - X @ weights")),
        Mistake("not-averaged", NOT_AVERAGED_HINT, swap=(" / len(y)", "")),
        Mistake(
            "rows-not-columns",
            "`@` takes each row of the array on its left. For the slopes you need the columns of X as rows.",
            swap=("X.T", "X"),
        ),
        Mistake(
            "star-not-at",
            "`*` multiplies item by item, but does not add up. `@` makes dot products.",
            swap=("X.T @", "X.T *"),
        ),
        Mistake(
            "two-columns-only",
            "You give two slopes. X can have any number of columns, and each has a slope.",
            swap=("X.T", "X.T[:2]"),
        ),
    ],
    also_right=[
        """
        errors = X @ weights - y
        return np.array([X[:, j] @ errors / len(y) for j in range(X.shape[1])])
        """,
        "return (X * (X.dot(weights) - y)[:, None]).mean(axis=0)",
        "return (X.T @ X @ weights - y @ X) / X.shape[0]",
        "return np.array(slopes([[*x[1:], label] for x, label in zip(X, y)], weights))",
    ],
)

lesson.task(
    "array_descend",
    examples=[
        "array_descend(np.array([[1, 2], [1, 3]]), np.array([4, 9]), 0.1, 0)",
        "array_descend(np.array([[1, 2], [1, 3]]), np.array([4, 9]), 0.1, 1)",
        "array_descend(np.array([[1, 1], [1, 2], [1, 3]]), np.array([2, 7, 7]), 0.1, 5)",
        "array_descend(np.array([[1, 2, 5], [1, 3, 0]]), np.array([4, 9]), 0.01, 2)",
    ],
    inputs=generate_array_descents,
    forbid=FITTING_LIBRARIES,
    hints=[
        "Look at your `descend`. Which of its loops can arithmetic on a whole array replace?",
        "Start with a zero for each column. In each step, get the slopes, and use the formula of task 6 on the whole "
        "array at once.",
    ],
    mistakes=[
        *DESCENT_MISTAKES,
        Mistake("starts-at-one", STARTS_AT_ONE_HINT, swap=("zeros", "ones")),
        Mistake(
            "weight-per-row",
            "`len(X)` counts the rows. You need one weight for each column.",
            swap=("X.shape[1]", "len(X)"),
        ),
        Mistake(
            "always-three",
            "You always start with three weights. You need one for each column of X.",
            swap=("X.shape[1]", "3"),
        ),
        Mistake(
            "always-two",
            "Do you always start with two weights? You need one for each column of X.",
            swap=("X.shape[1]", "2"),
        ),
    ],
    also_right=[
        """
        w = np.array([0.0] * len(X[0]))
        for step in range(steps):
            w -= array_slopes(X, y, w) * rate
        return w
        """,
        "return descend([[*x[1:], label] for x, label in zip(X, y)], rate, steps)",
    ],
    equivalent_shortcuts={"rounding: np.zeros": "Rounding leaves zeros unchanged."},
)

lesson.task(
    "rescaled",
    examples=[
        "rescaled(np.array([[1.0, 60.0], [1.0, 70.0]]))",
        "rescaled(np.array([[1.0, 0.0, 190.0], [1.0, 1.0, 200.0], [1.0, 1.0, 240.0]]))",
    ],
    inputs=generate_columns_to_rescale,
    probe="call_expecting_array",
    keeps_inputs=True,
    forbid=["scipy", "sklearn"],
    hints=[
        "Can you work out the new values for just one column, such as column 1?",
        "Make a copy of X. For each column number from 1 on, take that column, find its mean and deviation, and "
        "put the new values into the same column of the copy.",
    ],
    mistakes=[
        Mistake(
            "one-mean-for-all",
            "You use one mean and one deviation for all the columns together. Each column needs its own.",
            swap=("axis=0", ""),
        ),
        Mistake(
            "rescales-the-ones",
            "The column of ones has deviation 0, and 0 / 0 is `nan`. Leave that column as it is.",
            body="return (X - X.mean(axis=0)) / X.std(axis=0)",
        ),
        Mistake("n-minus-one", "Your deviation divides by n − 1. Here, divide by n.", swap=("std(", "std(ddof=1, ")),
        Mistake(
            "no-copy",
            "`=` gives the same array a second name, so you change the caller's X. Work on a copy.",
            swap=(".copy()", ""),
        ),
    ],
    also_right=[
        """
        result = X.copy()
        for j in range(1, X.shape[1]):
            result[:, j] = (X[:, j] - X[:, j].mean()) / X[:, j].std()
        return result
        """,
        """
        columns = [X[:, 0]]
        for c in X.T[1:]:
            middle = sum(c) / len(c)
            columns.append((c - middle) / (sum((c - middle) ** 2) / len(c)) ** 0.5)
        return np.array(columns).T
        """,
    ],
    equivalent_shortcuts={"rounding: X.copy": "Only the column of ones is kept from the copy."},
)

lesson.number(
    "slope_count",
    why="There is one slope for each weight, and one weight for each column.",
    mistakes={
        200: ("slope-per-row", "Each row has an error. The slopes belong to the weights."),
        5: ("forgets-the-one", "The column of ones has a weight too, and so a slope."),
        7: ("counts-the-one-twice", "The column of ones is already one of the 6."),
    },
)
lesson.choice(
    "zero_cost",
    why="With more weights than rows, many different models have cost 0, and they disagree about new houses.",
    mistakes={
        "A": ("perfect-stays-perfect", "The perfect price lists all had cost 0, yet they gave different prices."),
        "B": ("low-cost-is-enough", "The cost only looks at houses that the model has seen."),
        "D": ("too-high", "Some perfect price lists gave a high price and some a low one. It can miss either way."),
    },
)
lesson.written(
    "negative_bedroom",
    rubric=[
        "1 point: houses with more bedrooms tend to be bigger, and the area accounts for their higher price.",
        "1 point: the weight is the effect of one more bedroom while the area stays the same.",
    ],
)
