from itertools import pairwise

from beadbox.declare import Checks, Mistake, OneOf
from common.extremes import HUGE, LENGTH, TINY, chain_inputs, sample_numbers

lesson = Checks()
# Rows 30 apart are near-duplicates. Holding out every third row keeps each group of them together, so no held-out
# patient has a duplicate in the handout.
cryotherapy = lesson.data("cryotherapy", hold_back=lambda index: index % 3 == 0)
lesson.data("immunotherapy")
lesson.carry("02-entropy-box", "counts", "probabilities", "surprise", "entropy", "column", "table_entropy")
lesson.carry("03-growing-the-tree", "classify", "rows_where", "entropy_after", "information_gain", "best_attribute")
lesson.carry("03-growing-the-tree", "majority", "stump", "grow")
solution = lesson.solution

BINNED_TABLE = "[[0, 1], [0, 1], [1, 1], [1, 0]]"


def sample_values(rng, count):
    return [rng.randint(-8, 48) / 4 for _ in range(count)]


def sample_cuts(rng, max_count=3):
    return sorted(rng.sample(range(1, 10), rng.randint(1, max_count)))


def sample_cuts_by_attribute(rng, attribute_count, max_count=3):
    return {
        index: sample_cuts(rng, max_count)
        for index in rng.sample(range(attribute_count), rng.randint(1, attribute_count))
    }


def simulate_patients(rng, row_count, attribute_count):
    """Return `row_count` rows whose label is usually 1 if the first attribute is below 5, and usually 0 otherwise."""
    feature_rows = [[rng.randint(0, 10) for _ in range(attribute_count)] for _ in range(row_count)]
    return [[*row, int((row[0] < 5) != (rng.random() < 0.25))] for row in feature_rows]


def generate_values_and_bin_counts(rng):
    for bin_count in [1, 2, 3, 4, 5, 7, 10]:
        yield rng.sample([*sample_values(rng, 4), rng.uniform(13, 20)], 5), bin_count


def generate_values_and_cuts(rng):
    yield 3, []
    for _ in range(4):
        cuts = sample_cuts(rng, 4)
        yield from ((value, cuts) for value in [-1, 11, rng.choice(cuts), rng.uniform(1, 9)])


def generate_patients_and_cuts(rng):
    yield [5, 6], {}
    yield [5, 6], {1: [], 0: [5]}
    for attribute_count in [1, 2, 3, 3, 4, 4, 6, 6]:
        yield sample_values(rng, attribute_count), sample_cuts_by_attribute(rng, attribute_count)


def generate_binned_tables(rng):
    yield [[0, 1], [1, 1]], [0], [2]
    yield [[0, 0]], [1], [3]
    for row_count, attribute_count in [(3, 1), (4, 2), (5, 2), (7, 3), (9, 3), (12, 4)]:
        bin_counts = [rng.randint(2, 4) for _ in range(attribute_count)]
        labels = rng.sample([0, 1, *rng.choices([0, 1], k=row_count - 2)], row_count)
        table = [[*map(rng.randrange, bin_counts), label] for label in labels]
        yield table, list(map(rng.randrange, bin_counts)), bin_counts


def generate_tables_and_folds(rng):
    yield [[7, 1], [7, 1], [7, 1], [2, 0]], 2, 1
    for row_count, fold_count in [(2, 2), (5, 2), (6, 3), (7, 3), (7, 7), (11, 4), (13, 10)]:
        yield simulate_patients(rng, row_count, 1), fold_count, rng.randrange(fold_count)


def generate_designs_and_tables(rng):
    yield {"method": "tree", "depth": 1, "cuts": {0: [5]}}, [[1, 1], [9, 0]], 2
    cases = [("yes", 7, 3), ("tree", 6, 6), ("tree", 11, 3), ("bayes", 9, 2), ("bayes", 10, 4)]
    for method, row_count, fold_count in cases:
        design = {"method": method, "depth": 1, "cuts": sample_cuts_by_attribute(rng, 2)}
        yield design, simulate_patients(rng, row_count, 2), fold_count


def invert_labels(table):
    return [[*row[:-1], 1 - row[-1]] for row in table]


def generate_held_out_patients(_rng):
    """Yield the original and the inverted labels: a model that ignores `train` cannot be accurate on both."""
    for train in (cryotherapy.given, invert_labels(cryotherapy.given)):
        yield train, solution.without_results(cryotherapy.held)


def compute_expected_labels(train, rows):
    if rows == solution.without_results(train):
        return solution.column(train, -1)
    has_original_labels = train[0][-1] == cryotherapy.given[0][-1]
    return solution.column(cryotherapy.held if has_original_labels else invert_labels(cryotherapy.held), -1)


def generate_tables_and_patients(rng):
    yield [[1, 1], [2, 0]], [9], {0: [5]}
    for row_count, attribute_count in [(1, 1), (5, 1), (8, 2), (10, 2), (12, 3), (14, 3)]:
        table = simulate_patients(rng, row_count, attribute_count)
        patient = [value + 0.25 for value in rng.choice(table)[:-1]]
        yield table, patient, sample_cuts_by_attribute(rng, attribute_count, 2)


def generate_successes_and_totals(rng):
    yield from [(0, 0), (0, 5), (7, 7)]
    for _ in range(6):
        total = rng.randint(1, 200)
        yield rng.randint(0, total), total


def generate_numeric_tables(rng):
    yield ([[4, 1, 1], [4, 2.5, 1]],)
    yield ([[8, 1], [2, 0], [17, 1], [5, 0]],)  # a set of these values does not iterate in ascending order
    yield ([[1, 0], [2, 1], [4, 1], [7, 1]],)
    for row_count, attribute_count in [(3, 1), (4, 2), (6, 2), (7, 3)]:
        yield ([*simulate_patients(rng, row_count, attribute_count), [10.5] * attribute_count + [0]],)


def compute_expected_questions(table):
    gains = {
        (index, (low + high) / 2): solution.information_gain([[row[index] > low, row[-1]] for row in table], 0)
        for index in range(len(table[0]) - 1)
        for low, high in pairwise(sorted({row[index] for row in table}))
    }
    return OneOf([question for question, gain in gains.items() if gain > max(gains.values()) - 1e-9])


def generate_extreme_ranges(rng):
    for scale in (TINY, HUGE, -HUGE):
        yield [rng.uniform(low, low + 1) * scale for low in (4, 1, 8)], 3
    yield [10**6 + 5, 10**6, 10**6 + 9], 2
    yield [*sample_numbers(rng, LENGTH), -10, 11], LENGTH


def generate_extreme_cuts(_rng):
    yield from [(1.5 * scale, [scale, 2 * scale]) for scale in (TINY, HUGE)]
    yield 5 - TINY, [5]
    yield LENGTH - 1.5, list(range(LENGTH))


def generate_extreme_patients(rng):
    for value, cuts in generate_extreme_cuts(rng):
        yield [value], {0: cuts}
    yield list(range(LENGTH)), {index: [50] for index in range(LENGTH)}


def generate_large_bin_tables(_rng):
    # Both scores are near 1e-36, and only the last column distinguishes them.
    row = [0] * LENGTH
    yield [[*row, 1], [*row[1:], 1, 0]], row, [3] * LENGTH
    yield [[index // 90, int(index > 86)] for index in range(LENGTH)], [1], [LENGTH]
    # The probability is near 1e-6.
    yield [[*[1] * 20, 1], [*row[:20], 0]], row[:20], [2] * 20


def generate_large_validations(_rng):
    yield {"method": "yes", "cuts": {}}, [[1, 1]] * 205, 2
    # Rows 0 and 20 are the only successes. They are predicted correctly only if they are in different folds.
    table = [[9 * HUGE, 1] if index % 20 == 0 else [HUGE, 0] for index in range(21)]
    yield {"method": "tree", "depth": 1, "cuts": {0: [5 * HUGE]}}, table, 21


def generate_extreme_look_alikes(rng):
    for patient, cuts in generate_extreme_patients(rng):
        yield [[*patient, 1], [*patient[:-1], 0, 0], [*patient[:-1], 3 * HUGE, 1]], patient, cuts
    yield [[1, 0]] * 5 + [[1, 1]] * LENGTH, [2], {0: [5]}


def generate_extreme_questions(_rng):
    for scale in (TINY, HUGE):
        yield ([[scale, 0], [2 * scale, 0], [4 * scale, 1]],)
    yield ([[0, 0]] * 80 + [[value, int(value == 22)] for value in range(1, 23)],)
    yield ([[*[0] * 24, value, value] for value in (0, 1)],)
    # Column 0 gains nothing, and column 1 gains 7e-6 bits.
    counts = {(0, 1): 10, (0, 0): 9, (1, 1): 9, (1, 0): 8}
    yield ([[first_value, *row] for first_value in (0, 1) for row, count in counts.items() for _ in range(count)],)


lesson.task(
    "equal_cuts",
    examples=["equal_cuts([20, 50, 35], 3)", "equal_cuts([1, 0], 4)", "equal_cuts([3, 9], 1)"],
    inputs=chain_inputs(generate_values_and_bin_counts, generate_extreme_ranges),
    forbid=["numpy"],
    hints=[
        "From 20 to 50 in three bins: how wide is one bin, and how many cuts are there?",
        (
            "Find the smallest and the largest value, and from them the width of a bin. The first cut is one width "
            "above the smallest value, the next is two widths above it, and so on."
        ),
    ],
    mistakes=[
        Mistake(
            "starts-at-zero", "Your cuts are measured from 0. Start from the smallest value.", swap=("[low + ", "[")
        ),
        Mistake(
            "with-an-end",
            "The smallest value is an end, not a cut. There is one cut fewer than there are bins.",
            swap=("range(1, bins)", "range(bins)"),
        ),
        Mistake(
            "with-the-top",
            "The largest value is an end, not a cut. There is one cut fewer than there are bins.",
            swap=("range(1, bins)", "range(1, bins + 1)"),
        ),
        Mistake(
            "first-and-last",
            "The values are not sorted, so the first and the last need not be the ends.",
            swap=("min(values), max(values)", "values[0], values[-1]"),
        ),
    ],
    also_right=[
        """
        ordered = sorted(values)
        width, cuts, place = (ordered[-1] - ordered[0]) / bins, [], ordered[0]
        while len(cuts) < bins - 1:
            place += width
            cuts.append(place)
        return cuts
        """
    ],
)

lesson.task(
    "bin_of",
    examples=[
        "bin_of(25, [30, 40])",
        "bin_of(30, [30, 40])",
        "bin_of(67, [30, 40])",
        "bin_of(35, [30, 40])",
        "bin_of(5, [])",
    ],
    inputs=chain_inputs(generate_values_and_cuts, generate_extreme_cuts),
    forbid=["bisect", "bisect_right", "digitize", "searchsorted"],
    hints=[
        "Walk along the number line up to the value. How many cuts do you pass?",
        "Count the cuts that the value has reached or passed. That count is the number of the bin.",
    ],
    mistakes=[
        Mistake("on-the-cut", "A value exactly on a cut belongs to the higher bin.", swap=(">=", ">")),
        Mistake("from-one", "Your bins are numbered from 1. The lowest is bin 0.", swap=("return ", "return 1 + ")),
        Mistake(
            "no-top-bin",
            "A value that is past every cut gets no bin. There is one more bin than there are cuts.",
            body="for number, cut in enumerate(cuts):\n    if value < cut:\n        return number",
        ),
    ],
    also_right=["for number, cut in enumerate(cuts):\n    if value < cut:\n        return number\nreturn len(cuts)"],
)

lesson.task(
    "describe",
    examples=[
        "describe([1, 35, 12, 5, 1, 100], {MONTHS: [4, 8], AGE: [30]})",
        "describe([2, 15, 6, 2, 1, 30], {AREA: [10, 20, 50]})",
        "describe([2, 15, 6, 2, 1, 30], {})",
    ],
    inputs=chain_inputs(generate_patients_and_cuts, generate_extreme_patients),
    keeps_inputs=True,
    hints=[
        "In the first example, which of the patient's numbers gives the 2? Which cuts go with it?",
        (
            "A loop over the dictionary gives you its positions. For each, take the patient's value and the list of "
            "cuts, and append the bin that your `bin_of` finds."
        ),
    ],
    mistakes=[
        Mistake(
            "sorted", "Keep the order of the dictionary, not that of the row.", swap=("in cuts]", "in sorted(cuts)]")
        ),
        Mistake(
            "bins-the-position",
            "You find the bin of the position itself. Use the patient's value at that position.",
            swap=("patient[index]", "index"),
        ),
        Mistake(
            "counts-positions",
            "You take the patient's first values. The dictionary's keys say which positions to take.",
            body="return [bin_of(value, edges) for value, edges in zip(patient, cuts.values())]",
        ),
    ],
    also_right=["return tuple(sum(patient[index] >= cut for cut in edges) for index, edges in cuts.items())"],
)

lesson.task(
    "success_chance",
    examples=[
        f"success_chance({BINNED_TABLE}, [0], [2])",
        f"success_chance({BINNED_TABLE}, [2], [3])",
        "success_chance([[0, 1, 1], [1, 1, 0], [0, 0, 1]], [0, 1], [2, 3])",
        "success_chance([[0, 1], [1, 1]], [0], [2])",
    ],
    inputs=chain_inputs(generate_binned_tables, generate_large_bin_tables),
    forbid=["sklearn"],
    hints=[
        "Follow the worked example. Which rows do the 3 and the 2 in the score of success count?",
        (
            "Do the same for both results: collect the rows with that result, start with their share, and multiply by"
            " one fraction for each column. `rows_where` can find the rows and the matches. Then compare the two "
            "scores."
        ),
    ],
    mistakes=[
        Mistake(
            "only-the-score",
            "That is the score of success. Compare it with both scores together to get a probability.",
            swap=(" / (scores[0] + scores[1])", ""),
        ),
        Mistake(
            "no-prior",
            "Both scores start the same. Start each with that result's share of the table.",
            swap=("len(group) / len(table)", "1"),
        ),
        Mistake(
            "adds-one-below",
            "Under the line you add 1. Every bin of the column got an extra 1, so add the column's size.",
            swap=("+ size)", "+ 1)"),
        ),
        Mistake(
            "anywhere-in-row",
            "You look for the bin anywhere in a row. Count it only in its own column.",
            swap=("rows_where(group, index, row[index])", "[other for other in group if row[index] in other]"),
        ),
        Mistake(
            "chance-of-failure",
            "That is the chance of failure. Success is the result 1.",
            swap=("return scores[1]", "return scores[0]"),
        ),
    ],
    also_right=[
        """
        def score(result):
            rows = [other for other in table if other[-1] == result]
            logs = [math.log((column(rows, i).count(row[i]) + 1) / (len(rows) + sizes[i])) for i in range(len(row))]
            return len(rows) * math.exp(sum(logs))

        return 1 - score(0) / (score(0) + score(1))
        """
    ],
    equivalent_shortcuts={": len(table) ->": "It divides both scores, so it cancels."},
)

lesson.task(
    "split",
    examples=[
        'split([["a"], ["b"], ["c"], ["d"], ["e"]], 3, 1)',
        'split([["a"], ["a"], ["b"], ["c"]], 2, 0)',
        "split(cryo[:12], 10, 1)",
    ],
    inputs=chain_inputs(
        generate_tables_and_folds, lambda rng: [([[index * HUGE, 1] for index in range(LENGTH)], 110, 105)]
    ),
    keeps_inputs=True,
    forbid=["sklearn"],
    hints=[
        "With 3 folds, which row numbers are in fold 1? What is left over when you divide each of them by 3?",
        (
            "Start two empty lists. Go through the row numbers, and append each row to one list or the other, by the "
            "remainder of its number. Return both lists."
        ),
    ],
    mistakes=[
        Mistake(
            "swapped",
            "The two lists are swapped. The rows to learn from come first.",
            swap=("train, test", "test, train"),
        ),
        Mistake(
            "test-in-train",
            "The test rows are also among the rows to learn from. Leave them out there.",
            swap=("return train", "return table"),
        ),
        Mistake(
            "by-content",
            "Two rows can be equal, and `in` or `index` cannot tell them apart. Go by the row's number.",
            body="test = table[fold::folds]\nreturn [row for row in table if row not in test], test",
        ),
    ],
    also_right=["train = list(table)\ndel train[fold::folds]\nreturn [train, table[fold::folds]]"],
)

lesson.task(
    "cross_validate",
    examples=[
        'cross_validate({"method": "yes", "cuts": {}}, cryo[:20], 4)',
        'cross_validate({"method": "bayes", "cuts": {AGE: [20, 30]}}, cryo[:12], 3)',
        'cross_validate({"method": "tree", "depth": 1, "cuts": {AREA: [30, 90]}}, cryo[:9], 2)',
    ],
    inputs=chain_inputs(generate_designs_and_tables, generate_large_validations),
    keeps_inputs=True,
    forbid=["sklearn"],
    hints=[
        "In one turn, which rows may the model learn from? With what do you compare its answers?",
        (
            "Start a count at 0. For each fold, split the table, and let `predict` learn from the first part and "
            "judge the second. Add 1 for each answer that equals its row's result."
        ),
    ],
    mistakes=[
        Mistake(
            "learns-from-all",
            "Your model learns from the whole table, so it has seen the answers. Give it only the other folds.",
            swap=("design, train,", "design, table,"),
        ),
        Mistake(
            "a-share",
            "That is a share. Return the number of right rows.",
            swap=("return right", "return right / len(table)"),
        ),
        Mistake(
            "first-fold-only",
            "Only the first fold gets its turn. Is `return` inside the loop?",
            swap=("return right", "    return right"),
        ),
        Mistake(
            "last-fold-only",
            "Only the last fold counts. Do you set your count back to 0 in every turn?",
            swap=("    train, test =", "    right = 0\n    train, test ="),
        ),
        Mistake(
            "skips-fold-zero",
            "Fold 0 never gets its turn. Folds are counted from 0.",
            swap=("range(folds)", "range(1, folds)"),
        ),
    ],
    also_right=[
        """
        wrong = 0
        for i, row in enumerate(table):
            wrong += predict(design, split(table, folds, i % folds)[0], [row])[0] != row[-1]
        return len(table) - wrong
        """
    ],
)

lesson.task(
    "my_model",
    examples=[
        "my_model(cryo, without_results(cryo))",
        "my_model([row[:-1] + [1 - row[-1]] for row in cryo], without_results(cryo))",
    ],
    inputs=generate_held_out_patients,
    expect=compute_expected_labels,
    accept="check_accuracy",
    points=3,
    forbid=["sklearn"],
    hints=[
        (
            "Go back to the picture with the bins. In which attributes are success and failure far apart, and where "
            "would you cut?"
        ),
        (
            "Improve `my_design` until its cross-validated score is good. Then give that design to `predict`, with "
            "the rows and the patients that your function was given, and return its answers."
        ),
    ],
    mistakes=[
        Mistake(
            "always-yes",
            '"Always yes" is the rival to beat. Choose a method that looks at the patient.',
            swap=('"tree"', '"yes"'),
        ),
        Mistake(
            "does-not-learn",
            "Your model does not seem to learn from `train`. Do you use `cryo`, or a fixed rule?",
            swap=("design, train", "design, cryo"),
            reason="far more often than a coin",
        ),
        Mistake(
            "starting-design",
            "This is still the design that you were given, and it is weak. The bins picture shows better attributes.",
            body='return predict({"method": "tree", "depth": 2, "cuts": {SEX: [1.5], WARTS: [4, 8]}}, train, patients)',
        ),
        # Matched by `reason`, so that a trained model that fails only on held-out rows is not diagnosed as a lookup.
        Mistake(
            "weak-design",
            "Your model is right too seldom. Choose it by its cross-validated score, not by the score on its own rows.",
            body='return predict({"method": "bayes", "cuts": {WARTS: [3, 6, 9]}}, train, patients)',
            reason="does not reach",
        ),
    ],
    also_right=[
        'return predict({"method": "bayes", "cuts": {MONTHS: [4, 8], AGE: [45]}}, train, patients)',
        """
        cuts = {index: equal_cuts(column(train, index), 3) for index in range(6)}
        return predict({"method": "tree", "depth": 3, "cuts": cuts}, train, patients)
        """,
        """
        def nearest(patient):
            rows = sorted(train, key=lambda row: abs(row[AGE] - patient[AGE]) / 4 + abs(row[MONTHS] - patient[MONTHS]))
            return sum(column(rows[:7], -1)) > 3

        return [nearest(patient) for patient in patients]
        """,
    ],
    equivalent_shortcuts=dict.fromkeys(["[:100]", "clamp"], "The task is marked on fixed, small records."),
)

lesson.task(
    "look_alikes",
    examples=[
        "look_alikes([[16, 1], [19, 0], [45, 1], [22, 1]], [17], {0: [30]})",
        "look_alikes(cryo, [1, 35, 5, 2, 1, 50], {MONTHS: [8], AGE: [30]})",
        "look_alikes(cryo, [1, 90, 5, 2, 1, 50], {AGE: [80]})",
    ],
    inputs=chain_inputs(generate_tables_and_patients, generate_extreme_look_alikes),
    hints=[
        "In the first example, what does `describe` give for the patient? And for each row?",
        (
            "Describe the patient. Count the rows with an equal description, and count how many of those end in a "
            "success."
        ),
    ],
    mistakes=[
        Mistake(
            "out-of-everyone",
            "The second number counts the whole table. Count only the rows that are like the patient.",
            swap=("len(results)", "len(table)"),
        ),
        Mistake(
            "counts-failures",
            "The second number counts only the failures. Count all the rows that are like the patient.",
            swap=("len(results)", "results.count(0)"),
        ),
        Mistake(
            "exact-values",
            "You ask for exactly the same values. It is enough to be in the same bins.",
            swap=("describe(row, cuts) == describe(patient, cuts)", "all(row[i] == patient[i] for i in cuts)"),
        ),
        Mistake(
            "swapped",
            "The two numbers are swapped. The successes come first.",
            swap=("sum(results), len(results)", "len(results), sum(results)"),
        ),
    ],
    also_right=[
        """
        for index, edges in cuts.items():
            table = [row for row in table if bin_of(row[index], edges) == bin_of(patient[index], edges)]
        return [len(rows_where(table, -1, 1)), len(table)]
        """
    ],
)

lesson.task(
    "likely_range",
    examples=[
        "likely_range(3, 4)",
        "likely_range(300, 400)",
        "likely_range(0, 6)",
        "likely_range(6, 6)",
        "likely_range(0, 0)",
    ],
    inputs=chain_inputs(generate_successes_and_totals, lambda rng: [(10, 10**8), (10**7, 3 * 10**7)]),
    forbid=["statsmodels"],
    hints=[
        "Try the first example on paper. What are n and p?",
        (
            "Work out n, p and the margin, one line for each. Then find the two ends, and move an end back to 0 or 1 "
            "if it is outside."
        ),
    ],
    mistakes=[
        Mistake(
            "not-cut-off",
            "A share cannot be below 0 or above 1. Keep both ends inside.",
            swap=("max(0, p - margin), min(1, p + margin)", "p - margin, p + margin"),
        ),
        Mistake("above-one", "A high end above 1 must become 1.", swap=("min(1, p + margin)", "p + margin")),
        Mistake("below-zero", "A low end below 0 must become 0.", swap=("max(0, p - margin)", "p - margin")),
        Mistake(
            "half-margin",
            "Your range is half as wide as it should be. Look at the front of the root.",
            swap=("2 * math", "math"),
        ),
        Mistake(
            "root-too-short",
            "The range is too narrow. The division by n belongs under the root.",
            swap=("(1 - p) / n)", "(1 - p)) / n"),
        ),
        Mistake(
            "total-for-n",
            "Under the root you divide by `total`. Divide by n, which has the imagined patients in it.",
            swap=("(1 - p) / n)", "(1 - p) / total)"),
        ),
    ],
    also_right=[
        """
        good, bad = successes + 2, total - successes + 2
        spread = (4 * good * bad / (good + bad)) ** 0.5
        return [sorted([0, (good + side * spread) / (good + bad), 1])[1] for side in (-1, 1)]
        """
    ],
    equivalent_shortcuts={"clamp: p - margin": "The task asks for this clamp."},
)

lesson.task(
    "best_question",
    examples=[
        "best_question([[20, 1], [50, 0], [30, 1]])",
        "best_question([[1, 9, 0], [2, 3, 1], [3, 8, 0], [4, 5, 1]])",
        "best_question([[1, 1], [2, 1], [3, 0], [4, 1], [5, 0], [6, 0], [7, 0]])",
        "best_question([[8, 0], [1, 1], [16, 0], [3, 1]])",
    ],
    inputs=chain_inputs(generate_numeric_tables, generate_extreme_questions),
    expect=compute_expected_questions,
    forbid=["sklearn"],
    hints=[
        "In the first example, which two cuts are there to try? What table of bins does each one make?",
        (
            "For each attribute, sort its different values. For each two neighbours, make a small table whose rows "
            "have only a bin and a result, and measure its gain. Remember the best position and cut."
        ),
    ],
    mistakes=[
        Mistake(
            "on-a-value",
            "Your cut is on a value. Put it halfway between two neighbours.",
            swap=("(below + above) / 2", "above"),
        ),
        Mistake(
            "cuts-the-result",
            "You also cut the last column. That is the result, not an attribute.",
            swap=(") - 1)", "))[::-1]"),
        ),
        Mistake(
            "not-sorted",
            "You cut between rows that follow each other. Neighbours are next to each other in size.",
            swap=("sorted(set(column(table, index)))", "column(table, index)"),
        ),
        Mistake("lowest", "That cut has the lowest gain. Look for the highest.", swap=("max(", "min(")),
    ],
    also_right=[
        """
        best, least = None, math.inf
        for index in range(len(table[0]) - 1):
            rows = sorted(table, key=lambda row: row[index])
            for n in range(1, len(rows)):
                left = n * table_entropy(rows[:n]) + (len(rows) - n) * table_entropy(rows[n:])
                if rows[n - 1][index] != rows[n][index] and left <= least:
                    best, least = [index, rows[n - 1][index] / 2 + rows[n][index] / 2], left
        return best
        """
    ],
)

lesson.number(
    "rows_learned",
    why="Each fold has 16 of the 80 rows, and the model learns from the other four folds.",
    mistakes={
        16: ("size-of-test", "That is the fold that is tested. The model learns from the others."),
        80: ("learns-from-all", "The fold that is tested must stay out of the learning."),
    },
)
lesson.choice(
    "best_of_many",
    why="The same 60 rows chose the winner, so its score includes its good luck on them. That luck will not last.",
    mistakes={
        "B": ("choosing-is-learning", "Choosing among 500 designs is learning too, and it used all 60 rows."),
        "C": ("more-rows-outweigh", "A few more rows help a little. Picking the luckiest of 500 flatters much more."),
    },
)
lesson.written(
    "my_defence",
    points=3,
    rubric=[
        "1 point: names the attributes, cuts and method, with a reason from the data for at least one choice.",
        '1 point: gives cross-validated scores for the design, for "always yes" and for a design that was dropped.',
        "1 point: expects the unseen score to be lower or uncertain, because of choosing on the same rows or few rows.",
    ],
)
lesson.written(
    "my_advice",
    points=4,
    rubric=[
        "1 point: takes a side (either one) and backs it with counts or ranges for both treatments.",
        "1 point: gives two limits, such as few similar patients, near-copies, unlike groups, or no untreated group.",
        "1 point: states a fair point of the other side, and answers it.",
        "1 point: names evidence that would change their mind, such as new patients or treatment chosen by lot.",
    ],
)
