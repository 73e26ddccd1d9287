from beadbox.declare import AnyOrder, Checks, Mistake, OneOf
from common.extremes import (
    LENGTH,
    TINY,
    build_wide_table,
    chain_inputs,
    generate_large_tables,
    generate_large_tables_and_indexes,
    generate_long_label_lists,
)
from common.tables import label_lists, tables

lesson = Checks()
lesson.data("golf")
lesson.data("penguins")
solution = lesson.solution


def generate_probabilities(rng):
    yield from [(1,), (1e-6,), (0.999,)]
    for _ in range(10):
        yield (rng.uniform(0.01, 1),)


def generate_tables_and_column_indexes(rng):
    for (table,) in tables(rng):
        yield table, rng.randrange(-1, len(table[0]))


def generate_tables_and_attribute_indexes(rng):
    for (table,) in [*tables(rng), *tables(rng)]:
        yield table, rng.randrange(len(table[0]) - 1)


def compute_expected_lowest_entropy_value(table, index):
    groups = {row[index]: [other_row for other_row in table if other_row[index] == row[index]] for row in table}
    entropies = {value: solution.table_entropy(rows) for value, rows in groups.items()}
    return OneOf([value for value, bits in entropies.items() if bits < min(entropies.values()) + 1e-9])


def build_groups(class_counts):
    """Return a table with one group for each key of `class_counts`, whose values give the size of each class."""
    return [
        [value, label]
        for value, counts in class_counts.items()
        for label, count in enumerate(counts)
        for _ in range(count)
    ]


def generate_extreme_groups(_rng):
    yield build_wide_table(), LENGTH - 1
    yield build_groups({f"v{index}": [2, 2] for index in range(30)} | {"last": [2, 1]}), 0
    # A nearly pure group comes before a pure one.
    yield build_groups({"a": [80, 1], "b": [2]}), 0
    # Both entropies are above 3 bits.
    yield build_groups({"a": [1] * 10, "b": [1] * 9}), 0
    # The entropies differ by 3e-7.
    groups = [("a", [2, 4, 4, 7]), ("b", [2, 5, 7, 7])]
    yield from [(build_groups(dict(ordered)), 0) for ordered in (groups, groups[::-1])]


lesson.task(
    "counts",
    examples=['counts(["red", "blue", "red", "red"])', "counts([6, 6, 2])", 'counts(["blue"])'],
    inputs=chain_inputs(label_lists, generate_long_label_lists),
    forbid=["Counter", "value_counts", "numpy"],
    hints=[
        "How would you count beads on paper? What do you do when a colour comes up for the first time?",
        (
            "Start with an empty dictionary and visit each label. If it is new, store 1 for it. If not, store one "
            "more than before. Return the dictionary after the loop."
        ),
    ],
    mistakes=[
        Mistake(
            "always-one",
            "Every count is 1. When you meet a label again, add 1 to the count that it already has.",
            swap=("tally.get(label, 0) + 1", "1"),
        ),
        Mistake(
            "starts-at-zero",
            "Every count is 1 too small. The first time that you meet a label, it has already occurred once.",
            swap=("label, 0", "label, -1"),
        ),
        Mistake(
            "returns-in-loop",
            "Only the first label is counted. Is `return` inside the loop? Move it left, so that the loop ends first.",
            swap=("return tally", "    return tally"),
        ),
        Mistake(
            "no-first-count",
            "You add 1 to a count that is not there yet. Give a new label a count first.",
            swap=("tally[label] = tally.get(label, 0) + 1", "tally[label] += 1"),
        ),
    ],
    also_right=["return {label: labels.count(label) for label in set(labels)}"],
)

lesson.task(
    "probabilities",
    examples=[
        'probabilities(["red", "blue", "red", "red"])',
        "probabilities([1, 2, 2, 6, 6])",
        "probabilities([6])",
    ],
    inputs=chain_inputs(label_lists, generate_long_label_lists),
    forbid=["value_counts"],
    hints=[
        "3 beads of 4 are red. Where can your function get the 3 from, and where the 4?",
        (
            "Make a new dictionary. For each label and its count, store the count divided by the length of the whole "
            "list."
        ),
    ],
    mistakes=[
        Mistake(
            "divides-by-kinds",
            "You divide by the number of different labels. Divide by the number of beads in the box.",
            swap=("len(labels)", "len(set(labels))"),
        ),
        Mistake(
            "not-divided",
            "These are still counts. Divide each by the number of beads.",
            swap=(" / len(labels)", ""),
        ),
        Mistake(
            "percent",
            "These are percentages. A probability is between 0 and 1.",
            swap=("count /", "100 * count /"),
        ),
        Mistake("whole-division", "`//` throws away the fraction. Divide with `/`.", swap=(" / ", " // ")),
    ],
    also_right=[
        "return {label: labels.count(label) / len(labels) for label in labels}",
        """
        result = {}
        for label in labels:
            result[label] = result.get(label, 0) + 1 / len(labels)
        return result
        """,
    ],
)

lesson.task(
    "surprise",
    examples=["surprise(1 / 8)", "surprise(1)", "surprise(0.1)"],
    inputs=chain_inputs(generate_probabilities, lambda rng: [(1e-30,), (TINY / 3,), (1 - TINY,)]),
    hints=[
        "Try it by hand with p = 1/8. Which number do you take the logarithm of?",
        "Divide 1 by the probability. Return the logarithm with base 2 of that number. You need no loop.",
    ],
    mistakes=[
        Mistake(
            "natural-log",
            "`math.log` is the natural logarithm. Bits need base 2: `math.log2`.",
            swap=("log2", "log"),
        ),
        Mistake(
            "log-ten",
            "That is the logarithm with base 10. Bits need base 2: `math.log2`.",
            swap=("log2", "log10"),
        ),
        Mistake("negative", "The sign is wrong. Take the logarithm of 1/p, not of p.", swap=("1 / p", "p")),
    ],
    also_right=["return -math.log2(p)", "return math.log(1 / p) / math.log(2)"],
    equivalent_shortcuts={"clamp": "`p` is at most 1."},
)

lesson.task(
    "entropy",
    examples=[
        'entropy(["red", "blue"])',
        'entropy(["red", "red", "red", "blue"])',
        'entropy(["red", "red"])',
        "entropy([1, 2, 3, 3, 3])",
    ],
    inputs=chain_inputs(label_lists, generate_long_label_lists),
    forbid=["scipy"],
    hints=[
        "Look at the blocks above. What is the area of one block, and how many blocks are there?",
        (
            "Start a total at 0. For each different label, multiply its probability by its surprise, and add that to "
            "the total."
        ),
    ],
    mistakes=[
        Mistake(
            "natural-log",
            "You used the natural logarithm, so your answer is not in bits. Use your `surprise`, or `math.log2`.",
            swap=("surprise(p)", "math.log(1 / p)"),
        ),
        Mistake(
            "not-weighted",
            "You add up the surprises as they are. Multiply each by its probability first: a rare label seldom comes.",
            swap=("p * surprise(p)", "surprise(p)"),
        ),
        Mistake(
            "term-per-bead",
            "You add one term for every bead. Add one term for each different label.",
            swap=("probabilities(labels).values()", "[probabilities(labels)[label] for label in labels]"),
        ),
        Mistake(
            "negative",
            "The sign is wrong: entropy is never below 0. Surprise is the logarithm of 1/p, not of p.",
            swap=("+=", "-="),
        ),
        Mistake(
            "returns-in-loop",
            "Only the first label counts. Is `return` inside the loop? Move it left, so that the loop ends first.",
            swap=("return total", "    return total"),
        ),
    ],
    also_right=[
        "return -sum(p * math.log2(p) for p in probabilities(labels).values())",
        """
        shares = probabilities(labels)
        return sum(surprise(shares[label]) for label in labels) / len(labels)
        """,
    ],
)

lesson.task(
    "loaded_die",
    examples=["loaded_die(1)", "loaded_die(3)", "loaded_die(0)"],
    inputs=lambda rng: [(sixes,) for sixes in [2, 5, *rng.sample(range(4, 30), 4), LENGTH]],
    expect=lambda sixes: AnyOrder(solution.loaded_die(sixes)),
    hints=[
        "Which part of the list is always the same, and which part changes?",
        "Start with a list of the faces 1 to 5. Then append a 6, as many times as you are asked to.",
    ],
    mistakes=[
        Mistake("extra-six", "There is one six too many. Start from the faces 1 to 5.", swap=("4, 5]", "4, 5, 6]")),
        Mistake("no-five", "The face 5 is missing. `range(1, 5)` stops before 5.", swap=("4, 5]", "4]")),
        Mistake(
            "multiplied-face",
            "Sixes are missing. Each needs its own place in the list: `[6 * sixes]` is only one big number.",
            swap=("[6] * sixes", "[6 * sixes]"),
            reason="is missing 6",  # the faces may come in any order
        ),
    ],
    also_right=["return [6 for _ in range(sixes)] + list(range(1, 6))"],
)

lesson.task(
    "column",
    examples=[
        'column([["Sunny", "No"], ["Rain", "Yes"], ["Rain", "No"]], 0)',
        "column([[1, 2, 3], [4, 5, 6]], -1)",
        "column(golf, 2)",
    ],
    inputs=chain_inputs(generate_tables_and_column_indexes, generate_large_tables_and_indexes),
    hints=[
        "Take just one row. How do you get the item that you want from it?",
        (
            "Start with an empty list. Visit each row, and append its item at the given position. Return the list "
            "after the loop."
        ),
    ],
    mistakes=[
        Mistake(
            "takes-a-row",
            "`table[index]` is a row. Take one item from every row.",
            body="return table[index]",
        ),
        Mistake("always-last", "You always take the last column. Use `index`.", swap=("[index]", "[-1]")),
        Mistake("off-by-one", "That is the column before. Positions start at 0.", swap=("[index]", "[index - 1]")),
        Mistake(
            "returns-in-loop",
            "Only the first row is used. Is `return` inside the loop? Move it left, so that the loop ends first.",
            swap=("in table]", "in table[:1]]"),
        ),
    ],
    also_right=[
        """
        values = []
        for i in range(len(table)):
            values.append(table[i][index])
        return values
        """,
        "return list(zip(*table))[index]",
    ],
)

lesson.task(
    "table_entropy",
    examples=['table_entropy([["Sunny", "No"], ["Sunny", "Yes"]])', "table_entropy(golf)"],
    inputs=chain_inputs(tables, generate_large_tables),
    hints=[
        ("Two of your functions do all the work. Which one needs a list of labels, and which one can make that list?"),
        "Take the last column of the table. Return the entropy of that list.",
    ],
    mistakes=[
        Mistake("first-column", "You measure the first column. The label is in the last one.", swap=("-1", "0")),
        Mistake(
            "last-row",
            "`table[-1]` is the last row. You need the last column.",
            body="return entropy(table[-1])",
        ),
        Mistake(
            "golf-only",
            "Position 4 is the label only in the golf table. Position -1 is the last in any table.",
            swap=("-1", "4"),
        ),
        Mistake(
            "ignores-table",
            "You always measure `golf`. Use the `table` that is passed in.",
            swap=("table", "golf"),
        ),
    ],
    also_right=["return entropy([row[len(row) - 1] for row in table])"],
)

lesson.task(
    "calmest",
    examples=[
        'calmest([["Sun", "Yes"], ["Sun", "No"], ["Rain", "No"]], 0)',
        "calmest(golf, 2)",
        "calmest(golf, 3)",
        "calmest(golf, 0)",
        'calmest([["Sun", "red"], ["Sun", "blue"], ["Sun", "green"], ["Rain", "red"], ["Rain", "blue"]], 0)',
    ],
    inputs=chain_inputs(generate_tables_and_attribute_indexes, generate_extreme_groups),
    expect=compute_expected_lowest_entropy_value,
    hints=[
        "Do it by hand for the first example. Which rows are in the group of Sun, and what is their entropy?",
        (
            "For each value in the column, collect the rows that have it, and measure that small table. Remember the "
            "lowest entropy so far, and its value. Return the value."
        ),
    ],
    mistakes=[
        Mistake("highest", "That group has the highest entropy. Look for the lowest.", swap=("min(", "max(")),
        Mistake(
            "returns-entropy",
            "That is the lowest entropy. Return the value whose group has it.",
            swap=("min(entropies, key=entropies.get)", "min(entropies.values())"),
        ),
        Mistake(
            "alphabetical",
            "`min` of a dictionary gives the first key in the alphabet. Compare the entropies instead.",
            swap=(", key=entropies.get", ""),
        ),
        Mistake(
            "forgets-lowest",
            "You always end with the last row's value. When a group is calmer, remember its entropy too.",
            swap=("min(entropies, key=entropies.get)", "table[-1][index]"),
        ),
        Mistake(
            "record-starts-at-one",
            "Does your lowest entropy start at 1? Every group can have 1 bit or more. Start with the first group.",
            body="""
            best, lowest = None, 1
            for value in column(table, index):
                bits = table_entropy([row for row in table if row[index] == value])
                if bits < lowest:
                    best, lowest = value, bits
            return best
            """,
        ),
    ],
    also_right=[
        """
        best, lowest = None, math.inf
        for value in sorted(counts(column(table, index))):
            bits = table_entropy([row for row in table if row[index] == value])
            if bits <= lowest:
                best, lowest = value, bits
        return best
        """
    ],
    equivalent_shortcuts={"sentinel": "An entropy is at most log2 of the number of rows."},
)

lesson.choice(
    "doubled_box",
    why="Entropy depends only on the probabilities, and they are still 3/4 and 1/4.",
    mistakes={
        "A": ("more-beads-more-entropy", "More beads do not make the colour harder to guess."),
        "B": (
            "doubling-adds-a-bit",
            "Doubling the number of equally likely colours adds a bit. Here there are still two.",
        ),
    },
)
lesson.number(
    "spinner_bits",
    within=0.01,
    why="Every sector has probability 1/32, and it takes five halvings to get from 32 to 1.",
    mistakes={1: ("at-most-one", "1 bit is the most for two labels. With more labels, entropy can be higher.")},
)
lesson.written(
    "rare_bead",
    rubric=[
        "1 point: agrees that drawing blue is a big surprise.",
        "1 point: entropy is an average, weighted by probability, so the rare bead counts little and it is low.",
    ],
)
