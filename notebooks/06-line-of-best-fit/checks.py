from beadbox.declare import Checks, Mistake, OneOf
from common.extremes import HUGE, TINY, chain_inputs, generate_extreme_pairs, generate_extreme_pairs_and_lines

lesson = Checks()
lesson.data("traffic_lead")
lesson.data("fathers_sons")
lesson.data("kinder")
solution = lesson.solution

FITTING_LIBRARIES = ["scipy", "sklearn", "statsmodels"]
# R² is the correlation squared, so a function that computes either one solves both tasks.
CORRELATION_LIBRARIES = ["corrcoef", "corr", "statistics", *FITTING_LIBRARIES]


def sample_points(rng, point_count, slope):
    """Return shuffled points with distinct x. The noise alternates in sign, so that they are never collinear."""
    xs, intercept = sorted(rng.sample(range(-40, 90), point_count)), rng.uniform(-20, 20)
    points = [
        (x / 4, round(intercept + slope * x / 4 + (-1) ** index * rng.uniform(0.5, 9), 2)) for index, x in enumerate(xs)
    ]
    return rng.sample(points, point_count)


def generate_point_lists(rng):
    yield ([(1, 5), (1, 2), (3, rng.randint(4, 9)), (1, 2)],)  # a duplicate point
    yield ([(-1, 1), (0, -rng.randint(1, 9)), (1, 1)],)  # a slope of 0
    for point_count, sign in zip([3, 4, 5, 6, 7, 9, 12, 20], [1, -1] * 4, strict=True):
        yield (sample_points(rng, point_count, sign * rng.uniform(0.1, 3)),)


def generate_point_lists_to_fit(rng):
    """Yield a list of two points, which has no standard error, and then the longer lists."""
    yield ([(rng.randint(-9, 0), 7), (rng.randint(1, 9), 2)],)
    yield from generate_point_lists(rng)


def generate_points_and_lines(rng):
    yield [(2, 7)], rng.randint(-5, 5), 0
    for (points,) in generate_point_lists(rng):
        yield points, round(rng.uniform(-9, 9), 1), round(rng.uniform(-3, 3), 1)


def generate_coordinate_lists(rng):
    yield [4], [rng.randint(1, 9)]
    for (points,) in generate_point_lists_to_fit(rng):
        yield solution.xs_and_ys(points)


def generate_near_ties(rng):
    """Yield short point lists with several influential points, where a slightly wrong measure selects another one."""
    for point_count in [4, 5, 5, 6, 6, 7] * 4:
        yield (list(zip(rng.sample(range(-9, 20), point_count), rng.sample(range(-20, 20), point_count), strict=True)),)


def compute_expected_most_influential_index(points):
    intercept, slope = solution.best_line(points)
    refitted_lines = [solution.best_line(points[:index] + points[index + 1 :]) for index in range(len(points))]
    influences = [
        sum((intercept - new_intercept + (slope - new_slope) * x) ** 2 for x, _ in points)
        for new_intercept, new_slope in refitted_lines
    ]
    threshold = max(influences) - 1e-10 * sum(y**2 for _, y in points)
    return OneOf([index for index, influence in enumerate(influences) if influence >= threshold])


def generate_extreme_lists(rng):
    for (points,) in generate_extreme_pairs(rng):
        yield solution.xs_and_ys(points)


def generate_tight_fit(_rng):
    """Yield points whose residuals are small enough to expose a tolerance on the error, and whose t exceeds 1,000."""
    yield ([(1, 10), (2, 20.01), (3, 29.99), (4, 40)],)


def generate_extreme_outliers(_rng):
    """Yield point lists in which the last point has the greatest influence."""
    for scale in (TINY, HUGE):
        yield ([(x, y * scale) for x, y in [(1, 1), (2, 2), (3, 3), (4, 4), (5, 9)]],)
    yield ([(-1, 40), *((x, x % 3) for x in range(30)), (30, 50)],)


lesson.task(
    "residuals",
    examples=["residuals([(1, 6), (2, 7), (4, 14)], 2, 3)", "residuals([(10, 0)], 1, -0.5)"],
    inputs=chain_inputs(generate_points_and_lines, generate_extreme_pairs_and_lines),
    hints=[
        "Take the point (1, 6) of the first example. What does the line predict at x = 1, and how far above that is 6?",
        (
            "Start with an empty list. For each point, work out the prediction from its x, take that away from its y, "
            "and append what is left. Return the list after the loop."
        ),
    ],
    mistakes=[
        Mistake(
            "flipped",
            "Every sign is wrong. A residual is the real value minus the prediction.",
            swap=("y - (a + b * x)", "a + b * x - y"),
        ),
        Mistake(
            "no-brackets",
            "You subtract only the intercept. Subtract the whole prediction: brackets help.",
            swap=("(a + b * x)", "a + b * x"),
        ),
        Mistake("swapped", "`a` is the intercept, and `b` is the slope.", swap=("a + b * x", "b + a * x")),
        Mistake(
            "no-signs",
            "Keep the signs: a point below the line has a negative residual.",
            swap=("y - (a + b * x)", "abs(y - a - b * x)"),
        ),
    ],
    also_right=[
        """
        xs, ys = xs_and_ys(points)
        result = []
        for i in range(len(xs)):
            result.append(ys[i] - xs[i] * b - a)
        return result
        """
    ],
)

lesson.task(
    "mae",
    examples=["mae([(1, 6), (2, 4)], 2, 3)", "mae([(0, 1), (1, -2), (2, 6)], 0, 0)"],
    inputs=chain_inputs(generate_points_and_lines, generate_extreme_pairs_and_lines),
    forbid=["sklearn", "statsmodels"],
    hints=[
        "The residuals of the first example are 1 and −4. How do you get 2.5 from them?",
        (
            "Ask your `residuals` for the misses. Make a new list with the size of each one, and return the mean of "
            "that list."
        ),
    ],
    mistakes=[
        Mistake(
            "name-reused",
            "A variable of yours has the name of a function that you call, and hides it. Give it another name.",
            body="residuals = residuals(points, a, b)\nreturn mean([abs(miss) for miss in residuals])",
        ),
        Mistake("signs-kept", "The misses still cancel. Drop the sign of each.", swap=("abs(miss)", "miss")),
        Mistake(
            "abs-too-late",
            "You use `abs` at the end, when the misses have already cancelled. Use it on each residual.",
            body="return abs(mean(residuals(points, a, b)))",
        ),
        Mistake("sum", "That is the sum of the sizes. The task asks for their mean.", swap=("mean", "sum")),
    ],
    also_right=["return sum(max(y - a - b * x, a + b * x - y) / len(points) for x, y in points)"],
)

lesson.task(
    "mse",
    examples=["mse([(1, 6), (2, 4)], 2, 3)", "mse([(0, 1), (1, -2), (2, 5)], 0, 0)"],
    inputs=chain_inputs(generate_points_and_lines, generate_extreme_pairs_and_lines),
    forbid=["sklearn", "statsmodels"],
    hints=[
        "The residuals of the first example are 1 and −4. How do you get 8.5 from them?",
        "It is like your `mae`, with one step changed. Multiply each residual by itself before it goes into the list.",
    ],
    mistakes=[
        Mistake(
            "squares-the-mean",
            "You square the mean size. Square each residual first, and then take the mean.",
            body="return mae(points, a, b) ** 2",
        ),
        Mistake("sum", "That is the sum of the squares. The task asks for their mean.", swap=("mean", "sum")),
        Mistake("doubles", "`* 2` doubles a number. `** 2` squares it.", swap=("**", "*")),
        Mistake(
            "halved",
            "Your answer is half the right one. The mean squared error divides by n, not by 2n.",
            swap=("miss**2", "miss**2 / 2"),
        ),
        Mistake("caret", "In Python `^` is not a power. `** 2` squares a number.", swap=("miss**2", "miss ^ 2")),
    ],
    also_right=["return math.hypot(*residuals(points, a, b)) ** 2 / len(points)"],
)

lesson.task(
    "covariance",
    examples=["covariance([1, 3], [10, 20])", "covariance([1, 2, 6], [7, 4, 1])", "covariance([1, 3], [1, 3])"],
    inputs=chain_inputs(generate_coordinate_lists, generate_extreme_lists),
    forbid=["cov", "statistics", "pandas", "sklearn"],
    hints=[
        "Do the first example on paper. The means are 2 and 15. How wide and how tall is each point's rectangle?",
        (
            "Find both means before the loop. For each pair, multiply x minus its mean by y minus its mean, and keep "
            "the sign. Return the mean of these areas."
        ),
    ],
    mistakes=[
        Mistake(
            "n-minus-one",
            "You divide by n − 1, as some books do. This lesson divides by n.",
            body="return sum((x - mean(xs)) * (y - mean(ys)) for x, y in zip(xs, ys)) / (len(xs) - 1)",
        ),
        Mistake("sum", "That is the sum of the areas. Divide by the number of points.", swap=("mean([", "sum([")),
        Mistake(
            "not-centred",
            "Your rectangles start at (0, 0). Measure each side from its mean.",
            swap=("(x - mean_x) * (y - mean_y)", "x * y"),
        ),
        Mistake(
            "no-signs",
            "Keep the signs. A point that is high in one and low in the other counts as minus.",
            swap=("(x - mean_x) * (y - mean_y)", "abs((x - mean_x) * (y - mean_y))"),
        ),
    ],
    also_right=["return mean([xs[i] * ys[i] for i in range(len(xs))]) - mean(xs) * mean(ys)"],
    equivalent_shortcuts=dict.fromkeys(
        [": mean(xs) ->", ": mean(ys) ->"], "One exact mean is enough: its deviations add up to 0."
    ),
)

lesson.task(
    "best_line",
    examples=["best_line([(0, 1), (1, 3), (2, 5)])", "best_line([(1, 9), (2, 6), (3, 7), (6, 2)])", "best_line(bark)"],
    inputs=chain_inputs(generate_point_lists_to_fit, generate_extreme_pairs),
    forbid=["polyfit", "Polynomial", "lstsq", "statistics", *FITTING_LIBRARIES],
    hints=[
        "Find the slope first. Your `covariance` wants two lists: which two above the line, and which two below it?",
        (
            "Split the points into xs and ys, and get b from the formula. At the mean of x, the line's height must be "
            "the mean of y. Write that down as an equation, and solve it for a."
        ),
    ],
    mistakes=[
        Mistake(
            "slope-first",
            "The two numbers are right, but swapped. The intercept comes first.",
            swap=("mean(ys) - b * mean(xs), b", "b, mean(ys) - b * mean(xs)"),
        ),
        Mistake(
            "spread-of-y",
            "You divide by cov(y, y). The slope divides by the spread of x.",
            swap=("(xs, xs)", "(ys, ys)"),
        ),
        Mistake(
            "intercept-sign",
            "The slope is right. Put the two means into y = a + bx, and solve for a again: check the sign.",
            swap=(" - ", " + "),
        ),
        Mistake(
            "intercept-is-mean",
            "The slope is right. But the intercept is the height at x = 0, not at the mean of x.",
            swap=(" - b * mean(xs)", ""),
        ),
    ],
    also_right=[
        """
        n, sx, sy = len(points), sum(x for x, y in points), sum(y for x, y in points)
        sxx, sxy = sum(x * x for x, y in points), sum(x * y for x, y in points)
        return [(sy * sxx - sx * sxy) / (n * sxx - sx * sx), (n * sxy - sx * sy) / (n * sxx - sx * sx)]
        """
    ],
)

lesson.task(
    "correlation",
    examples=["correlation([(0, 9), (1, 6), (2, 3)])", "correlation([(1, 2), (2, 6), (3, 4)])", "correlation(bark)"],
    inputs=chain_inputs(generate_point_lists_to_fit, generate_extreme_pairs, generate_tight_fit),
    forbid=CORRELATION_LIBRARIES,
    hints=[
        "The formula has three covariances. Which two lists does each of them need?",
        (
            "Split the points into xs and ys, and give each covariance a name. Multiply the two that are below the "
            "line, take the root of that product, and only then divide."
        ),
    ],
    mistakes=[
        Mistake("no-root", "The square root below the line is missing.", swap=("math.sqrt", "")),
        Mistake(
            "half-a-root",
            "The square root covers only cov(x, x). It must cover the whole product.",
            swap=("math.sqrt(covariance(xs, xs) *", "(math.sqrt(covariance(xs, xs)) *"),
        ),
        Mistake(
            "no-brackets",
            "You divide by one root, and then multiply by the other. Put brackets round all that is below the line.",
            swap=("(xs, xs) * ", "(xs, xs)) * math.sqrt("),
        ),
    ],
    also_right=[
        """
        xs, ys = xs_and_ys(points)
        return best_line(points)[1] * covariance(xs, xs) ** 0.5 / covariance(ys, ys) ** 0.5
        """
    ],
)

lesson.task(
    "explained",
    examples=["explained([(0, 9), (1, 6), (2, 3)])", "explained([(1, 2), (2, 6), (3, 4)])", "explained(bark)"],
    inputs=chain_inputs(generate_point_lists_to_fit, generate_extreme_pairs, generate_tight_fit),
    forbid=CORRELATION_LIBRARIES,
    hints=[
        "A flat line is a line too, so your `mse` can score it. What are its intercept and its slope?",
        (
            "Score two lines: the one from `best_line`, and the one with slope 0 at the mean of y. Divide the first "
            "score by the second, and take that away from 1."
        ),
    ],
    mistakes=[
        Mistake("share-left", "That is the share of the error that is left. R² is what is gone.", swap=("1 - ", "")),
        Mistake(
            "flat-at-zero",
            "Your flat line lies at the height 0. It must lie at the mean of y.",
            swap=("mean(ys), 0", "0, 0"),
        ),
        Mistake(
            "not-flat",
            "Your flat line is not flat. The mean of y is its intercept, and its slope is 0.",
            swap=("mean(ys), 0", "0, mean(ys)"),
        ),
    ],
    also_right=[
        "return correlation(points) ** 2",
        """
        ys = [y for x, y in points]
        return (covariance(ys, ys) - mse(points, *best_line(points))) / covariance(ys, ys)
        """,
    ],
    equivalent_shortcuts={"clamp: 1 - mse": "The best line is never worse than the flat one."},
)

lesson.task(
    "slope_error",
    examples=["slope_error([(1, 9), (2, 6), (3, 7), (6, 2)])", "slope_error(bark)"],
    inputs=chain_inputs(generate_point_lists, generate_extreme_pairs, generate_tight_fit),
    forbid=["polyfit", *FITTING_LIBRARIES],
    hints=[
        "You need three numbers: the best line's MSE, n, and cov(x, x). Where can you get each of them?",
        (
            "Fit the line and score it with `mse`. Work out all that is below the line in a step of its own; n is the "
            "number of points. Divide, and take the root last."
        ),
    ],
    mistakes=[
        Mistake("divides-by-n", "It is a little too small. Divide by n − 2, not by n.", swap=(" - 2", "")),
        Mistake("no-root", "That is the square of the standard error. One step is missing.", swap=("math.sqrt", "")),
        Mistake(
            "no-brackets",
            "You multiply by cov(x, x). Put brackets round all that is below the line.",
            swap=("((len(points) - 2) * covariance(xs, xs))", "(len(points) - 2) * covariance(xs, xs)"),
        ),
    ],
    also_right=[
        """
        xs, ys = xs_and_ys(points)
        noise = sum(miss * miss for miss in residuals(points, *best_line(points))) / (len(xs) - 2)
        return (noise / sum((x - mean(xs)) ** 2 for x in xs)) ** 0.5
        """
    ],
)

lesson.task(
    "wald",
    examples=["wald([(1, 9), (2, 6), (3, 7), (6, 2)])", "wald(bark)"],
    inputs=chain_inputs(generate_point_lists, generate_extreme_pairs, generate_tight_fit),
    forbid=["polyfit", *FITTING_LIBRARIES],
    hints=[
        "Say the slope is 6 and its standard error is 2. How many standard errors is that above 0?",
        (
            "Two of your functions do the work. Take the slope, which is the second number of the best line, and "
            "divide it by its standard error."
        ),
    ],
    mistakes=[
        Mistake(
            "upside-down",
            "Your fraction is upside down. Ask how many standard errors fit into the slope.",
            swap=("b / slope_error(points)", "slope_error(points) / b"),
        ),
        Mistake(
            "intercept",
            "You test the intercept. The slope is the second number that `best_line` gives.",
            swap=("b /", "a /"),
        ),
        Mistake("no-sign", "Keep the sign: a falling line has a negative t.", swap=("b /", "abs(b) /")),
    ],
    also_right=[
        """
        r = correlation(points)
        return r * math.sqrt((len(points) - 2) / (1 - r * r))
        """
    ],
    equivalent_shortcuts={"clamp: b /": "At such a t, the rounding errors of correct solutions exceed the tolerance."},
)

lesson.task(
    "loudest",
    examples=[
        "loudest([(1, 1), (2, 2), (3, 3), (4, 9)])",
        "loudest([(9, 2), (1, 1), (2, 7), (3, 3), (4, 4)])",
        "loudest([(1, 0), (2, 1), (3, 9), (4, 3), (5, 4), (6, 5)])",
    ],
    inputs=chain_inputs(generate_near_ties, generate_extreme_outliers),
    expect=compute_expected_most_influential_index,
    forbid=["statsmodels"],
    keeps_inputs=True,
    hints=[
        (
            "Start with just one point. How can you make a new list that has all the others? Which two lines do you "
            "compare?"
        ),
        (
            "Fit the line to all points once. For each position, fit another to a copy without that point. Go through "
            "all the points, and add up the squared gaps between the two lines. Remember the position with the "
            "greatest total."
        ),
    ],
    mistakes=[
        Mistake(
            "biggest-miss",
            "That point is furthest from the line. But a point at the far end can pull the line close to itself.",
            body="""
            sizes = [abs(miss) for miss in residuals(points, *best_line(points))]
            return sizes.index(max(sizes))
            """,
        ),
        Mistake(
            "returns-point",
            "That is the point. Return its position.",
            swap=("pulls.index(max(pulls))", "points[pulls.index(max(pulls))]"),
        ),
        Mistake("quietest", "That point has the least pull. Look for the greatest.", swap=("max(", "min(")),
        Mistake(
            "counts-from-one",
            "You are one too high. Positions start at 0.",
            swap=("max(pulls))", "max(pulls)) + 1"),
        ),
        Mistake(
            "skips-the-missing-x",
            "Compare the two lines at the x of the missing point too. That is often where they differ most.",
            body="""
            a, b = best_line(points)
            pulls = []
            for i in range(len(points)):
                rest = points[:i] + points[i + 1 :]
                c, d = best_line(rest)
                pulls.append(sum((a + b * x - c - d * x) ** 2 for x, y in rest))
            return pulls.index(max(pulls))
            """,
        ),
    ],
    also_right=[
        """
        before, best, most = residuals(points, *best_line(points)), None, -1
        for i in range(len(points)):
            rest = list(points)
            del rest[i]
            pull = sum((old - new) ** 2 for old, new in zip(before, residuals(points, *best_line(rest))))
            if pull >= most:
                best, most = i, pull
        return best
        """
    ],
    equivalent_shortcuts={
        "sentinel": "A pull is never negative.",
        "points[:100]": "It differs only above 100 points, where a slow but correct solution times out.",
    },
)

lesson.choice(
    "single_cars",
    why="The slope is lead for each unit of traffic, so it becomes 1,000 times smaller. The others have no unit.",
    mistakes={
        "B": ("correlation-has-units", "The covariance changes, but the correlation divides the units away."),
        "C": ("t-has-units", "The standard error shrinks just as the slope does, so t stays."),
    },
)
lesson.number(
    "second_score",
    within=0.01,
    why="The line goes through (60, 60). The student is 30 above the mean, so it predicts 15 above.",
    mistakes={
        45: ("no-intercept", "The line does not go through (0, 0). It goes through the two means."),
        90: ("no-regression", "That would need a slope of 1."),
        105: ("mean-as-intercept", "60 is the height of the line at x = 60, not at x = 0."),
    },
)
lesson.choice(
    "zero_correlation",
    why="The covariance is 0, so the slope is 0. There may still be a curve: heating when cold, cooling when hot.",
    mistakes={"A": ("no-line-no-link", "Cloud D has a correlation near 0 too, and a very strong pattern.")},
)
lesson.written(
    "motorway",
    rubric=[
        "1 point: 100 thousand is far outside the data (about 8 to 34 thousand), so this is extrapolation.",
        "1 point: R² describes only the fit to the measured points; the pattern may not go on.",
    ],
)
lesson.written(
    "two_outliers",
    rubric=[
        "1 point: child 18 follows the pattern and hardly moves the line, while child 19 does move it.",
        "1 point: does not just delete: checks the record, or reports the result with and without child 19.",
    ],
)
