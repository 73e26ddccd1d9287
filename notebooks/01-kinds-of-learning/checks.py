from beadbox.declare import Checks, Mistake
from common.clouds import cloud
from common.extremes import HUGE, LENGTH, TINY, chain_inputs, generate_long_label_lists, sample_rows

lesson = Checks()
lesson.data("iris")
solution = lesson.solution

FLOWERS = ["daisy", "rose", "tulip"]
# `garden` has two features. This table has three, so that the self-check fails a solution that assumes two.
THREE_FEATURE_TABLE = '[[1, 1, 9, "tulip"], [1, 1, 2, "daisy"], [2, 2, 5, "rose"]]'
TWO_FEATURES_HINT = "Do you always take two measurements? A row can have more or fewer. Use your `measurements`."


def append_labels(rng, points):
    return [[*point, rng.choice(FLOWERS)] for point in points]


def generate_rows(rng):
    return [(row,) for dimension in (1, 2, 3, 4, 6) for row in append_labels(rng, cloud(rng, 1, dimension))]


def generate_point_pairs(rng):
    yield [2.5, 1], [2.5, 1]
    for dimension in (1, 1, 2, 2, 3, 4, 6):
        yield tuple(cloud(rng, 2, dimension))


def generate_searches(rng):
    for row_count in (1, 2, 3, 4, 5, 5, 6, 7, 8, 9):
        point, *other_points = cloud(rng, row_count + 1, rng.randint(1, 4))
        yield append_labels(rng, other_points), point, rng.randint(1, row_count)


def generate_tables_and_points(rng):
    for table, point, _ in generate_searches(rng):
        yield table, point
    yield table, table[0][:-1]
    yield table, table[-1][:-1]


def generate_classifications(rng):
    yield from generate_searches(rng)
    for nearest_label, other_label in (FLOWERS[:2], FLOWERS[:0:-1]):
        yield [[4, other_label], [2, other_label], [1, nearest_label], [3, nearest_label]], [0], 4


def generate_vote_lists(rng):
    first, second, third = rng.sample(FLOWERS, 3)
    yield from [
        ([first],),
        ([first, second],),
        ([second, first],),
        ([first, second, second, first],),
        ([third, second, first, first, second],),
        ([first, first, second, second, second, third],),
    ]
    for vote_count in range(3, 10):
        yield (rng.choices(FLOWERS, k=vote_count),)


def generate_train_test_splits(rng):
    for test_row_count in (1, 2, 3, 4, 5, 6, 7):
        table = append_labels(rng, cloud(rng, 6 + test_row_count, rng.randint(1, 3)))
        yield table[:6], table[6:], rng.choice([1, 3, 4, 5])


def generate_tables_and_starts(rng):
    yield append_labels(rng, cloud(rng, 3, 1)) * 3, rng.randrange(5)  # Real tables repeat rows, as iris does.
    for start, row_count in zip([0, 1, 2, 3, 4, 0], [5, 7, 13, 9, 16, 11], strict=True):
        yield append_labels(rng, cloud(rng, row_count, 1)), start


def generate_regression_searches(rng):
    for table, point, k in generate_searches(rng):
        yield [[*row[:-1], rng.randint(1, 90) / 10] for row in table], point, k


def generate_cross_validations(rng):
    yield [[2**exponent, "rose"] for exponent in range(7)], 2
    for row_count, k in [(5, 1), (6, 4), (8, 3), (9, 1), (11, 3), (12, 5)]:
        yield append_labels(rng, cloud(rng, row_count, 2)), k


def generate_extreme_points(rng):
    for coordinate_count, scale in [(2, TINY), (2, HUGE), (LENGTH, 1)]:
        yield tuple(sample_rows(rng, 2, coordinate_count, scale))


def generate_extreme_searches(_rng):
    for prefix, scale in [([], TINY), ([], HUGE), ([0] * LENGTH, 1)]:
        table = [[*prefix, x * scale, label] for x, label in zip([9, 7, 2, -5], ["iris", *FLOWERS], strict=True)]
        yield table, [*prefix, 0], 2
    # The nearest rows come last.
    table = [[x, "daisy" if x < 20 else "rose" if x < 45 else "tulip"] for x in reversed(range(LENGTH))]
    yield from [(table, [-0.5], 1), (table, [-0.5], 45)]


def generate_extreme_train_test_splits(rng):
    for table, point, k in generate_extreme_searches(rng):
        yield table, [[*point, solution.classify(table, point, k)]], k
    yield [[0, "rose"]], [[x, "rose" if x < 103 else "daisy"] for x in range(LENGTH)], 1


def generate_extreme_estimates(rng):
    for table, point, k in generate_extreme_searches(rng):
        yield [[*row[:-1], rng.uniform(1, 9)] for row in table], point, k
    for scale in (TINY, -HUGE):
        yield [[x, rng.uniform(1, 9) * scale] for x in range(3)], [0], 2


def generate_large_cross_validations(_rng):
    # A row's nearest neighbour is the previous row. The labels alternate, except at indexes 35, 40, ..., 105, so only
    # 15 of the first fold's 22 rows are classified correctly. `int` truncates 15 / 22 * 22 to 14.
    yield [[x**1.5, FLOWERS[(x - max(0, x // 5 - 6)) % 2]] for x in range(106)], 1
    yield [[x**1.5 * HUGE, "daisy" if x < 4 else "rose"] for x in range(8)], 1
    # With k = 23 all training rows vote, and the roses win. Among the 20 nearest to a daisy, the daisies win.
    yield [[x**1.5, "daisy" if x < 13 else "rose"] for x in range(29)], 23


lesson.task(
    "measurements",
    examples=['measurements([5, 4, "tulip"])', 'measurements([5.1, 3.5, 1.4, 0.2, "setosa"])'],
    inputs=chain_inputs(generate_rows, lambda rng: [([*range(LENGTH), HUGE, "rose"],)]),
    keeps_inputs=True,
    hints=[
        "Where does the part that you want start? Before which item does it stop?",
        "Take a slice from the start of the row to just before its last item. Give it back with `return`, not `print`.",
    ],
    mistakes=[
        Mistake("the-label", "That is the label. Return everything that comes before it.", body="return row[-1]"),
        Mistake("drops-first", "You left out the first item. The label is the last one.", body="return row[1:]"),
        Mistake("always-two", "You always take two items. A row can be longer or shorter.", body="return row[:2]"),
        Mistake("always-four", "An iris has four measurements, but other rows do not.", body="return row[:4]"),
        Mistake(
            "removes-label",
            "You take the label out of the row itself, so the table loses it. A slice makes a copy.",
            body="row.pop()\nreturn row",
        ),
    ],
    also_right=["return [row[i] for i in range(len(row) - 1)]", "*numbers, label = row\nreturn tuple(numbers)"],
)

lesson.task(
    "distance",
    examples=["distance([1, 1], [5, 4])", "distance([7], [2])", "distance([3, 0, 1], [1, 3, 7])"],
    inputs=chain_inputs(generate_point_pairs, generate_extreme_points),
    forbid=["dist", "norm", "scipy", "sklearn"],
    hints=[
        "Work out the first example on paper. Which step do you repeat for each position?",
        "Start a total at 0. For each position, add the square of the difference. After the loop, take the "
        "square root.",
    ],
    mistakes=[
        Mistake("no-root", "That is the sum of the squares. One step is left.", swap=("math.sqrt(total)", "total")),
        Mistake(
            "round-the-corner",
            "You add the sides, as if you walked round the corner. Add their squares, and take one root at the end.",
            body="return sum(abs(x - y) for x, y in zip(a, b))",
        ),
        Mistake(
            "last-only",
            "Only the last measurement counts. Add each square to the total, so that the others are not lost.",
            swap=("+=", "="),
        ),
        Mistake(
            "returns-in-loop",
            "Only the first measurement counts. Is `return` inside the loop? Move it left.",
            swap=("return", "    return"),
        ),
        Mistake("two-only", "A point can have more or fewer than two measurements.", swap=("len(a)", "2")),
    ],
    also_right=[
        "return sum((y - x) * (y - x) for x, y in zip(a, b)) ** 0.5",
        "return math.hypot(*[x - y for x, y in zip(a, b)])",
    ],
)

lesson.task(
    "nearest",
    examples=[
        "nearest(garden, [6, 5])",
        "nearest(garden, [0, 0])",
        "nearest(garden, [3, 9])",
        f"nearest({THREE_FEATURE_TABLE}, [1, 1, 1])",
    ],
    inputs=chain_inputs(
        generate_tables_and_points, lambda rng: (search[:2] for search in generate_extreme_searches(rng))
    ),
    keeps_inputs=True,
    hints=[
        "How would you find the shortest person in a queue, if you could see only one at a time?",
        "Call the first row the best. Measure each row without its label. If it is nearer than the best, it "
        "becomes the best.",
    ],
    mistakes=[
        Mistake("farthest", "That row is the farthest. Is your comparison the right way round?", swap=("<", ">")),
        Mistake(
            "label-only", "That is the right label. Return its whole row.", swap=("return best", "return best[-1]")
        ),
        Mistake(
            "returns-distance",
            "That is the smallest distance. Remember which row it belongs to, and return the row.",
            swap=("return best", "return distance(measurements(best), point)"),
        ),
        Mistake(
            "never-updates",
            "You compare every row with the first one. When you find a better row, it becomes the one to beat.",
            swap=("measurements(best)", "measurements(table[0])"),
        ),
        Mistake(
            "returns-in-loop",
            "You always return the first row. Look at all the rows before you `return`.",
            swap=("return", "    return"),
        ),
        Mistake(
            "old-record",
            "You remember the better row, but not its distance. That distance is the new one to beat.",
            body="""
            record = math.inf
            for row in table:
                if distance(measurements(row), point) < record:
                    best = row
            return best
            """,
        ),
        Mistake("two-only", TWO_FEATURES_HINT, body="return min(table, key=lambda row: distance(row[:2], point))"),
    ],
    also_right=["return min(reversed(table), key=lambda row: math.dist(row[:-1], point))"],
)

lesson.task(
    "neighbours",
    examples=[
        "neighbours(garden, [6, 5], 2)",
        "neighbours(garden, [8, 0], 3)",
        "neighbours(garden, [0, 0], 1)",
        f"neighbours({THREE_FEATURE_TABLE}, [1, 1, 8], 2)",
    ],
    inputs=chain_inputs(generate_searches, generate_extreme_searches),
    keeps_inputs=True,
    forbid=["sklearn"],
    hints=[
        "Which number should decide the order of the rows?",
        "Make a pair for each row: its distance, then the row. Sort the pairs. Collect the rows of the first `k` "
        "pairs.",
    ],
    mistakes=[
        Mistake(
            "not-sorted",
            "These are just the first rows of the table. `sorted` gives back a new list: do you use that one?",
            swap=("sorted(pairs)", "pairs"),
        ),
        Mistake("keeps-distances", "The distances are still there. Return only the rows.", swap=("pair[1]", "pair")),
        Mistake("one-short", "One row is missing. A slice stops just before its end.", swap=(":k", ":k - 1")),
        Mistake(
            "sorts-by-row",
            "The rows are sorted by their measurements. Python sorts pairs by their first item.",
            body="return sorted(table)[:k]",
        ),
        Mistake("two-only", TWO_FEATURES_HINT, swap=("measurements(row)", "row[:2]")),
    ],
    also_right=[
        "return sorted(table, key=lambda row: distance(point, measurements(row)))[:k]",
        """
        left, found = list(table), []
        while len(found) < k:
            found.append(nearest(left, point))
            left.remove(found[-1])
        return found
        """,
    ],
)

lesson.task(
    "vote",
    examples=[
        'vote(["tulip", "rose", "rose"])',
        'vote(["rose", "tulip", "tulip", "rose"])',
        'vote(["tulip", "daisy"])',
    ],
    inputs=chain_inputs(generate_vote_lists, generate_long_label_lists),
    forbid=["mode", "multimode", "most_common"],
    hints=[
        "This is like finding the nearest row. What makes one label better than another?",
        "Start with the first label as the winner. Go through the labels. Change the winner only for one with "
        "more votes.",
    ],
    mistakes=[
        Mistake(
            "tie-to-last", "In a tie, a later label takes over. It should need more votes to win.", swap=(">", ">=")
        ),
        Mistake(
            "returns-count",
            "That is the number of votes. Return the label that got them.",
            swap=("return winner", "return votes.count(winner)"),
        ),
        Mistake(
            "alphabet",
            "`max` of words gives the last in the alphabet. Compare how many votes each has.",
            body="return max(votes)",
        ),
    ],
    also_right=[
        """
        winner = votes[-1]
        for label in reversed(votes):
            if votes.count(label) >= votes.count(winner):
                winner = label
        return winner
        """,
        "return max(votes, key=votes.count)",
        "tallies = [votes.count(v) for v in votes]\nreturn votes[tallies.index(max(tallies))]",
    ],
    equivalent_shortcuts={"sentinel": "Every count is at least 1."},
)

lesson.task(
    "classify",
    examples=[
        "classify(garden, [6, 3], 1)",
        "classify(garden, [6, 3], 3)",
        "classify(garden, [3, 9], 1)",
        f"classify({THREE_FEATURE_TABLE}, [1, 1, 1], 1)",
    ],
    inputs=chain_inputs(generate_classifications, generate_extreme_searches),
    forbid=["sklearn"],
    hints=[
        "Which of your functions gives rows? Which one needs labels?",
        "Get the `k` nearest rows. Collect the label of each in a new list. Hold a vote on that list.",
    ],
    mistakes=[
        Mistake("rows-vote", "Whole rows are voting. Give `vote` only their labels.", swap=("row[-1]", "row")),
        Mistake("only-nearest", "Only the nearest row votes. Ask `k` of them.", swap=("point, k", "point, 1")),
        Mistake(
            "everyone-votes",
            "The whole table votes. Only the neighbours should.",
            swap=("neighbours(table, point, k)", "table"),
        ),
        Mistake(
            "garden-only",
            "Is your label always at position 2? That holds only in the garden. Position -1 is the last in any row.",
            swap=("row[-1]", "row[2]"),
        ),
    ],
    also_right=["return vote([label for *_, label in neighbours(table, point, k)])"],
)

lesson.task(
    "accuracy",
    examples=[
        'accuracy(garden, [[0, 0, "daisy"], [6, 3, "rose"]], 1)',
        'accuracy(garden, [[0, 0, "daisy"], [6, 3, "rose"]], 3)',
        'accuracy(garden, [[0, 0, "rose"]], 1)',
        f'accuracy({THREE_FEATURE_TABLE}, [[1, 1, 8, "tulip"], [2, 2, 4, "rose"]], 1)',
    ],
    inputs=chain_inputs(generate_train_test_splits, generate_extreme_train_test_splits),
    hints=[
        "How does a teacher mark an exam? Which part of a row is the question, and which is the answer?",
        "Classify each exam row, without its label, from the known rows. Count the right answers. Divide by the "
        "number of questions.",
    ],
    mistakes=[
        Mistake("a-count", "That is the number of right answers. Make it a share.", swap=(" / len(exam)", "")),
        Mistake(
            "wrong-total",
            "You divide by the number of known rows. How many questions were there?",
            swap=("len(exam)", "len(known)"),
        ),
        Mistake(
            "learns-from-exam",
            "The machine looks for neighbours in the exam, so it sees the answers. It may look only in `known`.",
            swap=("classify(known, measurements(row), k)", "classify(exam, measurements(row), k)"),
        ),
        Mistake("percent", "That is a percentage. Return a share from 0 to 1.", swap=("return ", "return 100 * ")),
        Mistake("two-only", TWO_FEATURES_HINT, swap=("measurements(row)", "row[:2]")),
    ],
    also_right=["return 1 - sum(classify(known, row[:-1], k) != row[-1] for row in exam) / len(exam)"],
)

lesson.task(
    "hold_back",
    examples=[
        "hold_back([[0], [1], [2], [3], [4], [5], [6]], 1)",
        "hold_back(garden, 0)",
        "hold_back(garden, 2)",
        "hold_back([[7], [8], [7], [9], [8]], 2)",
    ],
    inputs=chain_inputs(generate_tables_and_starts, lambda rng: [([[x * HUGE, "rose"] for x in range(LENGTH)], 4)]),
    keeps_inputs=True,
    hints=[
        "Divide 2, 7 and 12 by 5. What is the remainder each time?",
        "Start with two empty lists. Go through the positions of the table. Let the remainder decide which list "
        "gets that row.",
    ],
    mistakes=[
        Mistake(
            "swapped", "The two lists are swapped. The known rows come first.", swap=("known, exam", "exam, known")
        ),
        Mistake("one-row", "The exam gets only one row. It should get every fifth row.", swap=("i % 5", "i")),
        Mistake(
            "still-known",
            "The exam's rows are among the known rows too. Each row belongs in just one list.",
            swap=("return known", "return table"),
        ),
        Mistake("ignores-start", "Your exam always starts at position 0. Use `start`.", swap=("== start", "== 0")),
        Mistake(
            "loses-twins",
            "A known row is lost when it looks the same as an exam row. Choose rows by their position.",
            body="exam = table[start::5]\nreturn [row for row in table if row not in exam], exam",
        ),
    ],
    also_right=["known = list(table)\ndel known[start::5]\nreturn [known, table[start::5]]"],
    equivalent_shortcuts={"min(start": "`start` is at most 4."},
)

lesson.task(
    "estimate",
    examples=["estimate([[1, 10], [2, 15], [9, 80]], [0], 2)", "estimate([[1, 1, 4], [5, 5, 7]], [4, 4], 1)"],
    inputs=chain_inputs(generate_regression_searches, generate_extreme_estimates),
    forbid=["sklearn"],
    hints=[
        "This is like `classify`. What takes the place of the vote?",
        "Get the `k` nearest rows. Add up their labels. Divide by how many you added.",
    ],
    mistakes=[
        Mistake("a-sum", "That is the sum of the labels. Return their mean.", swap=(" / k", "")),
        Mistake(
            "wrong-total",
            "You divide by the size of the table. How many labels did you add?",
            swap=("/ k", "/ len(table)"),
        ),
        Mistake(
            "first-item", "You use the first measurement of each row. The label is the last item.", swap=("-1", "0")
        ),
        Mistake(
            "second-item",
            "Position 1 is the label only in a row with one measurement. Position -1 is the last in any row.",
            swap=("-1", "1"),
        ),
    ],
    also_right=["return sum(row[-1] / k for row in reversed(neighbours(table, point, k)))"],
)

lesson.task(
    "five_exams",
    examples=[
        "five_exams(garden, 1)",
        'five_exams([[1, "a"], [2, "a"], [4, "a"], [8, "b"], [16, "b"], [32, "b"], [64, "b"]], 3)',
        'five_exams([[1, "a"], [2, "a"], [4, "b"], [8, "b"], [16, "b"]], 1)',
    ],
    inputs=chain_inputs(generate_cross_validations, generate_large_cross_validations),
    hints=[
        "An exam has 4 questions, and the accuracy is 0.75. How many answers were right?",
        "For each start from 0 to 4, split the table. Count the right answers in that exam, and add them to one total.",
    ],
    mistakes=[
        Mistake(
            "adds-shares",
            "You add up shares. Count the right answers of each exam.",
            swap=("round(accuracy(known, exam, k) * len(exam))", "accuracy(known, exam, k)"),
        ),
        Mistake("skips-first", "The exam that starts at position 0 is missing.", swap=("range(5)", "range(1, 5)")),
        Mistake(
            "sees-answers",
            "The machine learns from the whole table, so it has seen the answers. Give it only the known rows.",
            swap=("accuracy(known", "accuracy(table"),
        ),
    ],
    also_right=[
        """
        right = 0
        for i, row in enumerate(table):
            right += classify(hold_back(table, i % 5)[0], measurements(row), k) == row[-1]
        return right
        """,
        "return sum(accuracy(*hold_back(table, s), k) * len(table[s::5]) for s in range(5))",
    ],
    equivalent_shortcuts={
        "rounding: accuracy": "The product is a whole number.",
        "clamp: accuracy": "It is at most the number of rows.",
    },
)

lesson.choice(
    "walking_robot",
    why="The robot acts and gets a reward. It is never shown the right movement.",
    mistakes={
        "B": ("points-are-labels", "The points are numbers, but they do not say which movement was the right one."),
        "C": ("no-teacher", "Nobody shows the answer, but the points do say how well it went."),
    },
)
lesson.choice(
    "which_regression",
    why="Minutes are an amount: 6 is close to 7, and a mean of them makes sense.",
    mistakes={"C": ("number-as-name", "A line's number is only its name. The mean of lines 5 and 11 is not line 8.")},
)
lesson.number(
    "everyone_votes",
    within=0.005,
    why="The whole table votes, so the answer is always rose. That is right for 5 of the 20 exam rows.",
    mistakes={
        0.6: ("share-of-table", "That is the share of roses in the table. Accuracy is measured on the exam."),
        25: ("percent", "That is the percentage. The question asks for a number from 0 to 1."),
    },
)
lesson.written(
    "ready_for_the_test",
    rubric=[
        "1 point: full marks on questions already seen can come from memory alone, as with the nonsense table.",
        "1 point: suggests a check on new questions, or on some that were held back.",
    ],
)
