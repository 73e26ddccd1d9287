from beadbox.declare import Checks, Mistake
from common.extremes import (
    HUGE,
    LENGTH,
    SMALL,
    TINY,
    chain_inputs,
    generate_extreme_pairs,
    generate_extreme_pairs_and_lines,
    sample_numbers,
)

lesson = Checks()
lesson.data("heights_weights")

FITTING_LIBRARIES = ["polyfit", "lstsq", "linear_regression", "scipy", "sklearn", "statsmodels"]


def sample_number(rng):
    return round(rng.uniform(-9, 9), 2)


def sample_points(rng, point_count):
    """Return points near a line, with distinct x. In half of the samples x is far from 0, as heights are."""
    centre, intercept, slope = rng.choice([1, 60]), sample_number(rng), sample_number(rng)
    xs = [centre + tenths / 10 for tenths in rng.sample(range(-60, 60), point_count)]
    return [(x, round(intercept + slope * x + sample_number(rng), 1)) for x in xs]


def generate_point_lists(rng):
    yield [(-2, 5), (3, -1), (-2, 5), (3, rng.randint(2, 9))]  # integers, and a duplicate point
    for point_count in [2, 2, 3, 3, 4, 5, 6, 7, 12]:
        yield sample_points(rng, point_count)


def sample_stable_rate(rng, points):
    """Return a learning rate below 2 / (1 + mean of x²), under which gradient descent converges.

    No graded run may overflow, since correct solutions differ in how an overflow ends.
    """
    return float(f"{rng.uniform(0.05, 0.3) / (1 + sum(x * x for x, _ in points) / len(points)):.2g}")


def generate_value_lists(rng):
    for points in generate_point_lists(rng):
        yield ([x for x, _ in points],)
    for count, scale in [(5, TINY), (5, SMALL), (5, HUGE), (LENGTH, 1)]:
        yield (sample_numbers(rng, count, scale),)


def generate_points_to_standardise(rng):
    for points in generate_point_lists(rng):
        yield (points,)
    yield ([(x, rng.uniform(1, 9)) for x in sample_numbers(rng, 5, TINY)],)


def generate_lines_and_x(rng):
    yield from [(0, 0, 5), (4, 7, 0)]
    for _ in range(8):
        yield sample_number(rng), sample_number(rng), sample_number(rng)


def generate_points_and_lines(rng):
    yield [(1, 3), (2, 5)], 1, 2
    for points in [sample_points(rng, 1), *generate_point_lists(rng)]:
        yield points, sample_number(rng), sample_number(rng)


def generate_single_steps(rng):
    for points, intercept, slope in generate_points_and_lines(rng):
        yield points, intercept, slope, sample_stable_rate(rng, points)


def generate_descents(rng):
    """Yield short runs at low rates, so that the last step still moves the line by far more than the tolerance."""
    point_lists = [sample_points(rng, 1), *generate_point_lists(rng)]
    for points, step_count in zip(point_lists, [2, 7, 0, 1, 2, 3, 4, 5, 6, 9, 12], strict=True):
        yield points, sample_stable_rate(rng, points), step_count
    points = sample_points(rng, 2)
    yield points, sample_stable_rate(rng, points) / 100, rng.randint(300, 400)


def generate_standardised_descents(rng):
    for points, step_count in zip(generate_point_lists(rng), [3, 0, 1, 2, 3, 4, 5, 7, 10, 20], strict=True):
        yield points, round(rng.uniform(0.05, 0.3), 2), step_count


def generate_extreme_lines(rng):
    for scale in (TINY, HUGE):
        yield *sample_numbers(rng, 2, scale), rng.uniform(1, 9)
        yield 0, *sample_numbers(rng, 1), *sample_numbers(rng, 1, scale)


def generate_extreme_steps(rng):
    for points, intercept, slope in generate_extreme_pairs_and_lines(rng):
        yield points, intercept, slope, sample_stable_rate(rng, points)


def generate_extreme_descents(rng):
    """Yield runs that early stopping on a small step, a small gradient or a rising cost would truncate."""
    # The step count stays below Python's recursion limit.
    yield [(2, 9)], 1.5e-9, 600
    yield [(1, 2.00002)], 0.1, 8
    yield [(1, 2), (2, 7)], 0.9, 4
    for (points,) in generate_extreme_pairs(rng):
        yield points, sample_stable_rate(rng, points), 3


def generate_extreme_fits(rng):
    yield [(1, 2), (3, 9)], 1.2345e-3, 600
    for (points,) in generate_extreme_pairs(rng):
        # With a huge x, a correct slope that is the difference of the predictions at 0 and 1 loses its precision.
        if abs(points[0][0]) < HUGE:
            yield points, rng.uniform(0.05, 0.3), 3


lesson.task(
    "predict",
    examples=["predict(10, 2, 3)", "predict(-200, 5, 70)", "predict(1.5, -0.5, 4)"],
    inputs=chain_inputs(generate_lines_and_x, generate_extreme_lines),
    hints=[
        "In the first example, the line starts at 10 and climbs 2, three times. Where does it end?",
        "Work out how far the line climbs from 0 to x. Add its value at 0, and return the result.",
    ],
    mistakes=[
        Mistake(
            "swapped",
            "a and b have changed places. Here b is the one that is multiplied by x.",
            body="return a * x + b",
        ),
        Mistake("no-start", "Your line always goes through 0. At x = 0 it should give a.", swap=("a + ", "")),
        Mistake("brackets", "You multiply a by x too. Only b is multiplied.", swap=("a + b", "(a + b)")),
    ],
    also_right=["guess = x * b\nreturn float(guess + a)"],
)

lesson.task(
    "line_errors",
    examples=["line_errors([(1, 2), (2, 7), (3, 7)], 1, 2)", "line_errors([(70, 160)], -200, 5)"],
    inputs=chain_inputs(generate_points_and_lines, generate_extreme_pairs_and_lines),
    hints=[
        "Which of your functions gives the guess for one x?",
        "Start with an empty list. For each point, get the guess, subtract the true y, and add the result to the "
        "list. Return the list after the loop.",
    ],
    mistakes=[
        Mistake(
            "truth-minus-guess",
            "The signs are the wrong way round. A guess that is too low has a negative error.",
            swap=("predict(a, b, x) - y", "y - predict(a, b, x)"),
        ),
        Mistake(
            "no-sign",
            "Keep the minus signs. They will tell the machine whether it guessed too high or too low.",
            swap=("predict(a, b, x) - y", "abs(predict(a, b, x) - y)"),
        ),
        Mistake("only-guesses", "These are the guesses. Compare each with the true y.", swap=(" - y", "")),
        Mistake(
            "returns-in-loop",
            "Only the first point counts. Is `return` inside the loop? Move it left, so that the loop ends first.",
            swap=("return errors", "    return errors"),
        ),
    ],
    also_right=[
        "return [a - p[1] + p[0] * b for p in points]",
        "import numpy\nx, y = numpy.array(points).T\nreturn a + b * x - y",
    ],
)

lesson.task(
    "cost",
    examples=["cost([(1, 2), (2, 7), (3, 7)], 1, 2)", "cost([(1, 3), (2, 5)], 1, 2)", "cost(people, 1, 1)"],
    inputs=chain_inputs(generate_points_and_lines, generate_extreme_pairs_and_lines),
    forbid=["sklearn"],
    hints=[
        "The first example has the errors 1, −2 and 0. Can you get 0.833 from them on paper?",
        "Get the errors from task 2. Square each one, and add it to a total. After the loop, divide by twice the "
        "number of points.",
    ],
    mistakes=[
        Mistake("no-half", "Your cost is twice too big. Divide by 2n, not by n.", swap=("2 * len", "len")),
        Mistake(
            "times-n",
            "`/ 2 * n` divides by 2 and then multiplies by n. Put brackets round all that you divide by.",
            swap=("(2 * len(points))", "2 * len(points)"),
        ),
        Mistake("not-averaged", "More points should not mean more cost. Divide by n too.", swap=(" * len(points)", "")),
        Mistake("not-squared", "Plus and minus errors cancel. Square each error first.", swap=("error**2", "error")),
        Mistake(
            "square-of-sum",
            "You square the sum. Square each error, and then add.",
            body="return sum(line_errors(points, a, b)) ** 2 / (2 * len(points))",
        ),
        Mistake("last-only", "Only the last square is kept. Add each one to the total.", swap=("+=", "=")),
    ],
    also_right=[
        "return 0.5 * math.fsum(e * e for e in line_errors(points, a, b)) / len(points)",
        "return sum((y - a - b * x) ** 2 / len(points) / 2 for x, y in reversed(points))",
    ],
)

lesson.task(
    "gradient",
    examples=["gradient([(1, 2), (2, 7), (3, 7)], 1, 2)", "gradient([(1, 3), (2, 5)], 1, 2)", "gradient(people, 1, 1)"],
    inputs=chain_inputs(generate_points_and_lines, generate_extreme_pairs_and_lines),
    hints=[
        "In the first example, the errors are 1, −2 and 0, at x = 1, 2 and 3. Can you get both slopes on paper?",
        "Keep two totals. For each point, add its error to the first, and its error times its x to the second. "
        "After the loop, divide both by the number of points.",
    ],
    mistakes=[
        Mistake(
            "flipped-sign",
            "Both signs are wrong. An error is the guess minus the true y.",
            swap=("predict(a, b, x) - y", "y - predict(a, b, x)"),
        ),
        Mistake("no-x", "Your db is the same as da. In db, each error is multiplied by its x.", swap=(" * x", "")),
        Mistake("times-y", "In db, each error is multiplied by its x, not by its y.", swap=(" * x", " * y")),
        Mistake("not-averaged", "These are sums. Divide both by the number of points.", swap=(" / len(points)", "")),
        Mistake(
            "halved",
            "Both slopes are half as big as they should be. The cost has 2n, but the gradient has only n.",
            swap=("len(points)", "(2 * len(points))"),
        ),
        Mistake(
            "swapped",
            "The two slopes have changed places. Give da first.",
            swap=("da / len(points), db", "db / len(points), da"),
        ),
        Mistake(
            "returns-in-loop",
            "Only the first point counts. Is `return` inside the loop? Move it left, so that the loop ends first.",
            swap=("return da", "    return da"),
        ),
        Mistake("last-only", "Only the last point counts. Add each point's part to the totals.", swap=("+=", "=")),
    ],
    also_right=[
        """
        errors, n = line_errors(points, a, b), len(points)
        return [sum(errors) / n, sum(errors[i] * points[i][0] / n for i in range(n))]
        """,
        """
        import numpy
        x, y = numpy.array(points).T
        return a + b * x.mean() - y.mean(), a * x.mean() + b * (x * x).mean() - (x * y).mean()
        """,
    ],
)

SEQUENTIAL_UPDATE_HINT = (
    "You move a, and then measure the slope for b at the new a. Measure both slopes first, and then move."
)

lesson.task(
    "take_step",
    examples=["take_step([(1, 2), (2, 7), (3, 7)], 1, 2, 0.3)", "take_step(people, 1, 1, 0.00041)"],
    inputs=chain_inputs(generate_single_steps, generate_extreme_steps),
    hints=[
        "Which of your functions gives both slopes at once?",
        "Get the two slopes once, and give each a name. Work out the new a and the new b from the formulas. "
        "Return both, with a comma between them.",
    ],
    mistakes=[
        Mistake("uphill", "You walk uphill. Step against the gradient.", swap=(" - ", " + ")),
        Mistake("no-rate", "The step is the whole slope. Scale it by `rate`.", swap=("rate * ", "")),
        Mistake(
            "one-after-the-other",
            SEQUENTIAL_UPDATE_HINT,
            body="a = a - rate * gradient(points, a, b)[0]\nb = b - rate * gradient(points, a, b)[1]\nreturn a, b",
        ),
        Mistake(
            "only-the-change",
            "That is only how far a and b move. Return where they end up.",
            swap=("a - rate * da, b - rate * db", "-rate * da, -rate * db"),
        ),
        Mistake(
            "hides-the-function",
            "A variable is used before it has a value. Did you call it `gradient`? Then it hides the function with "
            "that name.",
            swap=("da, db = gradient", "gradient = gradient"),
        ),
    ],
    also_right=[
        """
        a_new = a - rate * gradient(points, a, b)[0]
        b_new = b - rate * gradient(points, a, b)[1]
        return [a_new, b_new]
        """,
        "return [old - slope * rate for old, slope in zip((a, b), gradient(points, a, b))]",
        """
        for error, (x, y) in zip(line_errors(points, a, b), points):
            a -= rate / len(points) * error
            b -= rate / len(points) * error * x
        return a, b
        """,
    ],
)

lesson.task(
    "fit_line",
    examples=[
        "fit_line([(1, 2), (2, 7), (3, 7)], 0.1, 0)",
        "fit_line([(1, 2), (2, 7), (3, 7)], 0.1, 1)",
        "fit_line([(1, 2), (2, 7), (3, 7)], 0.1, 3)",
        "fit_line(people, 0.00041, 20)",
    ],
    inputs=chain_inputs(generate_descents, generate_extreme_descents),
    forbid=FITTING_LIBRARIES,
    hints=[
        "`take_step` gives you a new line. How does the next step get to know about it?",
        "Give a and b their starting values. Repeat `steps` times: take a step, and keep its result as the new a "
        "and b. Return them after the loop.",
    ],
    mistakes=[
        Mistake("starts-at-zero", "You start at 0. In this lesson, a and b both start at 1.", swap=("1, 1", "0, 0")),
        Mistake(
            "one-step-short",
            "You take one step too few. How many numbers does your `range` give?",
            swap=("range(steps)", "range(1, steps)"),
        ),
        Mistake(
            "one-step-extra",
            "You take one step too many. With 0 steps, the line must not move.",
            swap=("range(steps)", "range(steps + 1)"),
        ),
        Mistake(
            "stands-still",
            "The line never moves. `take_step` gives a new pair back: store it in a and b.",
            swap=("a, b = take_step", "take_step"),
        ),
        Mistake(
            "returns-in-loop",
            "You stop after one step. Is `return` inside the loop? Move it left, so that the loop ends first.",
            swap=("return a, b", "    return a, b"),
        ),
        Mistake(
            "one-after-the-other",
            SEQUENTIAL_UPDATE_HINT,
            swap=(
                "a, b = take_step(points, a, b, rate)",
                "a = take_step(points, a, b, rate)[0]\n    b = take_step(points, a, b, rate)[1]",
            ),
        ),
    ],
    also_right=[
        """
        line = [1.0, 1.0]
        while steps > 0:
            slopes = gradient(points[::-1], line[0], line[1])
            line = [line[0] - rate * slopes[0], line[1] - rate * slopes[1]]
            steps -= 1
        return line
        """,
        """
        import numpy
        x, y = numpy.array(points).T
        move = numpy.eye(3)
        move[:2] -= rate * numpy.array([x**0, x]) @ numpy.array([x**0, x, -y]).T / len(x)
        return numpy.linalg.matrix_power(move, steps).sum(axis=1)[:2]
        """,
    ],
)

lesson.task(
    "mean_and_spread",
    examples=["mean_and_spread([1, 5])", "mean_and_spread([2, 4, 4, 4, 5, 5, 7, 9])", "mean_and_spread([0, 1, 10])"],
    inputs=generate_value_lists,
    forbid=["std", "var", "statistics", "scipy"],
    hints=[
        "Which of the two numbers do you need before you can start on the other?",
        "First find the mean. Then, in a loop, add up the squared distances from it. Divide by the number of "
        "values, and take the square root last.",
    ],
    mistakes=[
        Mistake(
            "n-minus-one",
            "You divide by n − 1, as some calculators do. Here, divide by n.",
            swap=("total / len(values)", "total / (len(values) - 1)"),
        ),
        Mistake("no-root", "That is the spread squared. The square root is missing.", swap=("math.sqrt", "")),
        Mistake(
            "root-too-early",
            "You take the square root and then divide. The division belongs under the root.",
            swap=("math.sqrt(total / len(values))", "math.sqrt(total) / len(values)"),
        ),
        Mistake(
            "not-centred",
            "You square the values themselves. Square their distances from the mean.",
            swap=("(value - mean)", "value"),
        ),
        Mistake("last-only", "Only the last square is kept. Add each one to the total.", swap=("+=", "=")),
    ],
    also_right=[
        """
        n = len(values)
        return [sum(values) / n, (sum(v * v for v in values) / n - (sum(values) / n) ** 2) ** 0.5]
        """
    ],
)

lesson.task(
    "standardise",
    examples=["standardise([(60, 100), (70, 150)])", "standardise([(4, 7), (0, 1), (4, 2), (12, 30)])"],
    inputs=chain_inputs(generate_points_to_standardise, generate_extreme_pairs),
    keeps_inputs=True,
    forbid=["scipy", "sklearn"],
    hints=[
        "`mean_and_spread` wants a list of numbers, but you have pairs. Which numbers should it get?",
        "Collect all the x values in a list, and get their mean and spread. In a second loop, work out each z, "
        "and add it with its y, as a pair, to a new list.",
    ],
    mistakes=[
        Mistake(
            "no-brackets",
            "Python divides before it subtracts. Put brackets round the subtraction.",
            swap=("(x - mean)", "x - mean"),
        ),
        Mistake("only-centred", "The mean is now 0, but you have not divided by the spread.", swap=(" / spread", "")),
        Mistake(
            "loses-y",
            "These are only the z values. Keep each one in a pair with its y.",
            swap=("((x - mean) / spread, y)", "(x - mean) / spread"),
        ),
        Mistake("spread-of-y", "You use the mean and spread of y. Use those of x.", swap=("[x for", "[y for")),
    ],
    also_right=[
        """
        middle, width = mean_and_spread([point[0] for point in points])
        result = []
        for point in points:
            result.append([point[0] / width - middle / width, point[1]])
        return result
        """
    ],
)

lesson.task(
    "fit_fast",
    examples=["fit_fast([(60, 100), (70, 150)], 1, 1)", "fit_fast(people, 0.1, 5)", "fit_fast(people, 0.5, 30)"],
    inputs=chain_inputs(generate_standardised_descents, generate_extreme_fits),
    forbid=FITTING_LIBRARIES,
    hints=[
        "Your line wants a z. Which z belongs to x = 0? And how much does z grow when x grows by 1?",
        "Fit the line for z, and get the mean and spread of the original x. The new a is that line's guess at the"
        " z of x = 0. The new b is how much its guess grows from x = 0 to x = 1.",
    ],
    mistakes=[
        Mistake(
            "still-in-spreads",
            "That is the line for z. Turn it into a line for the original x.",
            swap=("a - b * mean / spread, b / spread", "a, b"),
        ),
        Mistake(
            "only-the-slope",
            "Your b is right, but your a is still the guess at z = 0. It must be the guess at x = 0.",
            swap=("a - b * mean / spread", "a"),
        ),
        Mistake(
            "old-slope-in-a",
            "Your b is right. In a, the mean is in inches, so it needs the climb for one inch, not for one spread.",
            swap=("mean / spread", "mean"),
        ),
        Mistake(
            "times-spread",
            "The line climbs b in one spread. Is its climb in one inch b times the spread, or b divided by it?",
            swap=("/ spread", "* spread"),
        ),
    ],
    also_right=[
        """
        line = fit_line(standardise(points), rate, steps)
        middle, width = mean_and_spread([p[0] for p in points])
        at_0, at_1 = (predict(line[0], line[1], (x - middle) / width) for x in (0, 1))
        return at_0, at_1 - at_0
        """
    ],
)

lesson.choice(
    "growing_cost",
    why="Each step jumps over the valley and lands higher up. Only shorter steps cure that.",
    mistakes={
        "A": ("more-steps", "Every step makes it worse, so more steps make it much worse."),
        "C": ("higher-rate", "The steps already jump over the valley. Longer ones land higher still."),
        "D": ("closer-start", "A closer start only delays the explosion. Each hop still grows."),
    },
)
lesson.number(
    "next_b",
    within=0.001,
    why="3 − 0.1 × (−10) = 4. The slope is negative, so b goes up.",
    mistakes={
        2: ("uphill", "You subtract a negative number, so b goes up."),
        13: ("no-rate", "Multiply the slope by the rate first."),
        1.6: ("moved-a", "That is the new a."),
    },
)
lesson.choice(
    "shorter_steps",
    why="A step is the rate times the slope, and the slope shrinks to 0 at the bottom.",
    mistakes={
        "A": ("rounding", "The steps would get shorter on paper too. Look at what the rate is multiplied by."),
        "B": ("points-used-up", "Every step uses all the points."),
        "C": ("cost-zero", "No line goes through all ten points, so the cost never reaches 0. Its slope does."),
    },
)
lesson.written(
    "new_ruler",
    rubric=[
        "1 point: the friend is wrong; only the unit changes, so the best line makes the same guesses.",
        "1 point: the thin valley becomes a round bowl, so a higher rate is safe (or: steps point at the bottom).",
    ],
)
