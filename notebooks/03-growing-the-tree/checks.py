from beadbox.declare import Checks, Mistake, OneOf
from common.extremes import (
    HUGE,
    LENGTH,
    TINY,
    build_wide_table,
    chain_inputs,
    generate_large_tables_and_indexes,
    generate_long_label_lists,
)
from common.tables import label_lists, labels, table, tables

lesson = Checks()
lesson.data("golf")
lesson.data("penguins")
lesson.carry("02-entropy-box", "counts", "probabilities", "surprise", "entropy", "column", "table_entropy")
solution = lesson.solution

GAIN_TOLERANCE = 1e-9
ATTRIBUTE_VALUES = ["a", "b", "c"]
# One level deeper than `windy`.
DEPTH_TWO_TREE = '{"ask": 0, "otherwise": "No", "branches": {"Rain": windy}}'
PETS_TABLE = '[["big", "dog"], ["small", "cat"], ["small", "dog"], ["small", "cat"], ["big", "dog"]]'
# Both groups have the class proportions of the whole table, so the gain is 0 apart from rounding error.
ZERO_GAIN_TABLE = '[[value, label] for value in "abb" for label in ["No", "No", "Yes", "Yes", "Yes"]]'


def sample_tree(rng, column_indexes, classes):
    """Return a random tree that splits on `column_indexes`. Some attribute values have no branch."""
    if not column_indexes:
        return rng.choice(classes)
    index, *remaining_indexes = rng.sample(column_indexes, len(column_indexes))
    values = rng.sample(ATTRIBUTE_VALUES, rng.choice([2, 2, 3]))
    branches = {value: sample_tree(rng, remaining_indexes if rng.random() < 0.6 else [], classes) for value in values}
    return {"ask": index, "otherwise": rng.choice(classes), "branches": branches}


def sample_tree_and_table(rng, attribute_count, row_count):
    """Return a tree and a table. Most labels match the tree's prediction, so that some splits survive pruning."""
    classes = rng.choice([["Yes", "No"], ["cat", "dog", "fox"], [0, 1, 2]])
    tree = sample_tree(rng, list(range(attribute_count)), classes)
    rows = [rng.choices(ATTRIBUTE_VALUES, k=attribute_count) for _ in range(row_count)]
    return tree, [[*row, solution.classify(tree, row) if rng.random() < 0.6 else rng.choice(classes)] for row in rows]


def generate_trees_and_rows(rng):
    yield 0, ["a"]
    for attribute_count in [1, 2, 2, 3, 3, 3, 3, 4]:
        tree, rows = sample_tree_and_table(rng, attribute_count, 3)
        yield from ((tree, row[:-1]) for row in rows)


def generate_trees_and_tables(rng):
    for attribute_count, row_count in [(0, 3), (1, 1), (1, 4), (2, 2), (2, 6), (2, 9), (3, 7), (3, 12), (3, 16)]:
        yield sample_tree_and_table(rng, attribute_count, row_count)


def generate_trees_to_prune(rng):
    yield sample_tree_and_table(rng, 2, 0)
    yield from generate_trees_and_tables(rng)


def generate_tables_and_attribute_indexes(rng):
    for (rows,) in tables(rng):
        yield rows, rng.randrange(len(rows[0]) - 1)


def generate_filters(rng):
    yield [[1000, 2.5, 0], [2.5, 1000, 1], [1000, 1000, 0]], 0, 1000
    for rows, index in generate_tables_and_attribute_indexes(rng):
        yield rows, index, rng.choice(rows)[index]


def generate_attribute_choices(rng):
    yield ([["a", "x", "No"], ["a", "y", "No"]],)
    yield from tables(rng)


def generate_tables_and_depths(rng):
    yield [["off", "off", 0], ["off", "on", 1], ["on", "off", 1], ["on", "on", 0]], 3
    yield [["a", "Yes"]] * 10 + [["a", "No"]] * 9 + [["b", "Yes"]] * 9 + [["b", "No"]] * 8, 1  # a tiny nonzero gain
    # Only a split at depth 3 isolates the single "Yes".
    conjunction_table = [[a, b, c, "Yes" if a == b == c == "x" else "No"] for a in "xy" for b in "xy" for c in "xy"]
    yield from [(conjunction_table, 2), (conjunction_table, 3)]
    for row_count, attribute_count, depth in [
        (1, 2, 2),
        (5, 2, 0),
        (4, 1, 3),
        (6, 2, 1),
        (7, 2, 5),
        (8, 3, 2),
        (10, 3, 3),
    ]:
        yield table(rng, row_count, attribute_count), depth


def generate_label_lists_with_ties(rng):
    yield from label_lists(rng)
    yield (["b", "a", "a", "b", "c"],)
    yield (labels(rng, 2),)


def accept_any(options):
    return options[0] if len(options) == 1 else OneOf(options)


def compute_expected_majority(values):
    counts = solution.counts(values)
    return accept_any([label for label, count in counts.items() if count == max(counts.values())])


def find_best_indexes(rows):
    gains = [solution.information_gain(rows, index) for index in range(len(rows[0]) - 1)]
    return [index for index, gain in enumerate(gains) if gain > max(gains) - GAIN_TOLERANCE]


def build_expected_split(rows, index, build_subtree):
    branches = {
        value: build_subtree(solution.rows_where(rows, index, value))
        for value in dict.fromkeys(row[index] for row in rows)
    }
    return {"ask": index, "otherwise": compute_expected_leaf(rows), "branches": branches}


def compute_expected_leaf(rows):
    return compute_expected_majority([row[-1] for row in rows])


def compute_expected_tree(rows, depth):
    """Return a pattern that matches the tree of every tie-breaking order."""
    best_indexes = find_best_indexes(rows)
    if depth == 0 or solution.information_gain(rows, best_indexes[0]) < GAIN_TOLERANCE:
        return compute_expected_leaf(rows)
    return accept_any(
        [
            build_expected_split(rows, index, lambda group: compute_expected_tree(group, depth - 1))
            for index in best_indexes
        ]
    )


def build_chain(depth):
    """Return a tree of `depth` nested splits on the last attributes of a wide row, and a row that passes them all."""
    tree = "Yes"
    for index in range(LENGTH - depth, LENGTH):
        tree = {"ask": index, "otherwise": "No", "branches": {"a": tree}}
    return tree, ["a"] * LENGTH


def build_wide_stump():
    """Return a tree with 30 branches, of which only the last improves accuracy on the table, and that table."""
    branches = {f"v{index}": "No" for index in range(29)} | {"v29": "Yes"}
    rows = [[f"v{index // 4}", "Yes" if index > 116 else "No"] for index in range(LENGTH)]
    return {"ask": 0, "otherwise": "No", "branches": branches}, rows


def generate_large_trees_and_tables(_rng):
    # At this depth, a solution that recurses twice into each branch still finishes in time.
    tree, row = build_chain(11)
    yield tree, [[*row, "Yes"]]
    yield build_wide_stump()
    # The split and its "otherwise" label tie at 1/3, which rounds down.
    tree = {"ask": 0, "otherwise": "No", "branches": {"a": "Yes"}}
    yield tree, [["a", "Yes"], ["a", "No"], ["a", "Maybe"]]


def generate_extreme_filters(rng):
    for scale in (TINY, HUGE):
        yield [[scale, "No"], [2 * scale, "Yes"], [0, "No"]], 0, scale
    for rows, index in generate_large_tables_and_indexes(rng):
        yield rows, index, rows[-1][index]


def build_tiny_gain_table():
    """Return a table in which column 0 gains nothing, and column 1 gains 3e-7 bits."""
    counts = {("a", "Yes"): 20, ("a", "No"): 19, ("b", "Yes"): 19, ("b", "No"): 18}
    return [["x", *row] for row, count in counts.items() for _ in range(count)]


def generate_extreme_attribute_choices(_rng):
    yield from [(build_wide_table(),), (build_tiny_gain_table(),)]
    yield ([[label // 2, label, label] for label in range(4)],)  # gains of 1 and 2 bits
    yield ([["a", "a", "No"]] * (LENGTH - 1) + [["a", "b", "Yes"]],)


def generate_extreme_tables_and_depths(_rng):
    yield from [(build_tiny_gain_table(), 1), (build_wide_stump()[1], 1)]
    yield [row[-25:] for row in build_wide_table()], 1
    # Only the last of 22 branches needs a second split.
    yield [[f"v{index}", "a", index % 2] for index in range(22)] + [["v21", "b", 0]], 2
    # Each split separates one row, so the tree is 6 deep with the fewest rows possible; only the fifth has a tie.
    # Add no row: a correct solution that recurses once per row, not per distinct value, already makes 3,194 calls.
    rows = ["1000113", "0110111", "0011102", "0001101", "0000112", "0000011", "0000002"]
    yield [list(map(int, row)) for row in rows], 6


lesson.task(
    "classify",
    examples=[
        'classify(windy, ["Rain", "Cool", "High", "Strong"])',
        'classify(windy, ["Rain", "Mild", "High", "Strong"])',
        'classify("No", ["Sunny", "Hot", "High", "Weak"])',
        'classify(windy, ["Sunny", "Hot", "High", "Weak"])',
        'classify(windy, ["Sunny", "Hot", "High", "Strong"])',
        'classify(windy, ["Sunny", "Hot", "High", "Storm"])',
        f'classify({DEPTH_TWO_TREE}, ["Rain", "Cool", "High", "Strong"])',
    ],
    # Just above a bound of 20 iterations, since a correct solution that recurses twice per level is exponential.
    inputs=chain_inputs(generate_trees_and_rows, lambda rng: [build_chain(21)]),
    keeps_inputs=True,
    hints=[
        (
            "Follow the first example in the picture with your finger. After one step, what do you have: a leaf, or "
            "another tree?"
        ),
        (
            "Repeat while the tree is not a leaf: read the row's value in the column that it asks about. If that "
            "value has no branch, return its 'otherwise'. If it has one, that branch is now your tree. At the end,"
            " return the leaf."
        ),
    ],
    mistakes=[
        Mistake(
            "one-step",
            "You stop after one question. A branch can be another question: go on until you reach a leaf.",
            swap=("while not", "if not"),
        ),
        Mistake(
            "unseen-value",
            'A value with no branch stops your function. Give the "otherwise" label then.',
            body='while not is_leaf(tree):\n    tree = tree["branches"][row[tree["ask"]]]\nreturn tree',
        ),
        Mistake(
            "top-otherwise",
            'You give the "otherwise" of the first question. Use that of the question where you got stuck.',
            body="""
            part = tree
            while not is_leaf(part):
                part = part["branches"].get(row[part["ask"]], tree["otherwise"])
            return part
            """,
        ),
        Mistake(
            "position-for-value",
            '"ask" is only the position of a column. The branches are named after what the row has there.',
            swap=('row[tree["ask"]]', 'tree["ask"]'),
        ),
        Mistake(
            "two-steps",
            "You follow at most two questions. A tree can be deeper: go on until you reach a leaf.",
            swap=("while not is_leaf(tree):", "for _ in range(2):\n    if is_leaf(tree):\n        break"),
        ),
    ],
    also_right=[
        """
        if is_leaf(tree):
            return tree
        return classify(tree["branches"].get(row[tree["ask"]], tree["otherwise"]), row)
        """
    ],
)

lesson.task(
    "accuracy",
    examples=["accuracy(windy, golf)", 'accuracy("No", golf)', 'accuracy("cat", [["small", "cat"], ["big", "dog"]])'],
    inputs=chain_inputs(generate_trees_and_tables, generate_large_trees_and_tables),
    hints=[
        "For one row, which two labels must be the same?",
        "Count the rows for which your `classify` gives the row's last item. Divide by the number of rows.",
    ],
    mistakes=[
        Mistake("not-divided", "That is the number of right rows. Make it a share.", swap=(" / len(table)", "")),
        Mistake("percent", "That is a percentage. Give a share from 0 to 1.", swap=("return ", "return 100 * ")),
        Mistake("counts-wrong", "You count the rows that the tree gets wrong.", swap=("==", "!=")),
        Mistake(
            "counts-yes",
            'You count how often the tree says "Yes". It is right when it says the row\'s own label.',
            swap=("row[-1]", '"Yes"'),
        ),
    ],
    also_right=["return 1 - sum(classify(tree, row[:-1]) != row[-1] for row in table) / len(table)"],
)

lesson.task(
    "rows_where",
    examples=[
        'rows_where([["a", "b", "No"], ["b", "a", "Yes"], ["a", "a", "Yes"]], 1, "a")',
        'rows_where(golf, 0, "Snow")',
        'rows_where(golf, 0, "Rain")',
    ],
    inputs=chain_inputs(generate_filters, generate_extreme_filters),
    keeps_inputs=True,
    hints=[
        "Look at one row. How do you decide if it belongs to the group?",
        (
            "Start with an empty list. Append each whole row that has the value at the given position. Return the "
            "list after the loop."
        ),
    ],
    mistakes=[
        Mistake(
            "anywhere-in-row",
            "You look for the value anywhere in the row. Look only at position `index`.",
            swap=("row[index] == value", "value in row"),
        ),
        Mistake("only-labels", "You keep only the labels. Keep each row whole.", swap=("[row for", "[row[-1] for")),
        Mistake(
            "drops-column",
            "You take the column out of each row. Leave it in, so that positions stay the same.",
            swap=("[row for", "[row[:index] + row[index + 1 :] for"),
        ),
        Mistake(
            "first-only",
            "You stop at the first row that matches. Is `return` inside the loop?",
            swap=("== value]", "== value][:1]"),
        ),
    ],
    also_right=[
        """
        found = []
        for i in range(len(table)):
            if column(table, index)[i] == value:
                found.append(list(table[i]))
        return found
        """
    ],
)

lesson.task(
    "entropy_after",
    examples=[
        'entropy_after([["a", "Yes"], ["a", "No"], ["b", "No"], ["c", "No"]], 0)',
        "entropy_after(golf, 0)",
        "entropy_after(golf, 3)",
    ],
    inputs=chain_inputs(generate_tables_and_attribute_indexes, generate_large_tables_and_indexes),
    hints=[
        "In the first example there are three groups. How wide and how tall is the block of each?",
        (
            "Find the different values in the column; `counts` has each of them once. For each, get its group of "
            "rows. Multiply the group's share of the rows by its entropy, and add these up."
        ),
    ],
    mistakes=[
        Mistake(
            "plain-sum",
            "You add the groups' entropies as they are. Each block also has a width: its share of the rows.",
            swap=("len(group) / len(table) * ", ""),
        ),
        Mistake(
            "plain-average",
            "Every group counts the same in your average. A group with more rows must count more.",
            swap=("len(group) / len(table)", "1 / len(set(column(table, index)))"),
        ),
        Mistake(
            "term-per-row",
            "A group is added again for each of its rows. Visit each different value only once.",
            swap=("counts(column(table, index))", "column(table, index)"),
        ),
        Mistake(
            "size-for-share",
            "You multiply by the size of a group. Its share is its size compared with the whole table.",
            swap=(" / len(table)", ""),
        ),
    ],
    also_right=[
        "return sum(table_entropy(rows_where(table, index, row[index])) for row in table) / len(table)",
        "return entropy([(row[index], row[-1]) for row in table]) - entropy(column(table, index))",
    ],
)

lesson.task(
    "information_gain",
    examples=[
        'information_gain([["a", "Yes"], ["b", "No"]], 0)',
        "information_gain(golf, 0)",
        "information_gain(golf, 3)",
    ],
    inputs=chain_inputs(
        generate_tables_and_attribute_indexes,
        generate_large_tables_and_indexes,
        lambda rng: [(build_tiny_gain_table(), 1)],
    ),
    forbid=["sklearn"],
    hints=[
        "You have a function for the doubt before the question, and one for the doubt after it. Which are they?",
        ("Measure the entropy of the whole table. Take away the entropy that is left after asking about this column."),
    ],
    mistakes=[
        Mistake(
            "backwards",
            "The sign is wrong. The doubt is larger before the question than after it.",
            body="return entropy_after(table, index) - table_entropy(table)",
        ),
        Mistake(
            "starts-from-one",
            "The doubt before is not always 1 bit. Measure it on the table.",
            swap=("table_entropy(table)", "1"),
        ),
        Mistake(
            "entropy-of-attribute",
            "You start from the entropy of the attribute. The doubt is about the label.",
            swap=("table_entropy(table)", "entropy(column(table, index))"),
        ),
    ],
    also_right=[
        """
        both = entropy([(row[index], row[-1]) for row in table])
        return entropy(column(table, index)) + table_entropy(table) - both
        """
    ],
    equivalent_shortcuts={"clamp": "A gain is never negative."},
)

lesson.task(
    "best_attribute",
    examples=[
        "best_attribute(golf)",
        'best_attribute([["a", "x", "Yes"], ["a", "y", "No"]])',
        'best_attribute([["a", "x", "Yes"], ["b", "y", "Yes"]])',
        "best_attribute([row[::-1][1:] + row[-1:] for row in golf])",
    ],
    inputs=chain_inputs(generate_attribute_choices, generate_extreme_attribute_choices),
    expect=lambda rows: accept_any(find_best_indexes(rows)),
    hints=[
        "A row has 5 items. Which positions are attributes?",
        (
            "Try each position but the last. Remember the highest gain so far, and its position. Start in such a way "
            "that a gain of 0 can win too."
        ),
    ],
    mistakes=[
        Mistake(
            "asks-the-label",
            "You let the last column compete. It is the label: asking for it would be cheating.",
            swap=(" - 1", ""),
            reason="is 4, but should be 0",  # the label of golf, however ties are broken elsewhere
        ),
        Mistake(
            "returns-gain",
            "That is the highest gain. Return its position.",
            swap=("gains.index(max(gains))", "max(gains)"),
        ),
        Mistake("lowest", "That attribute has the lowest gain. Look for the highest.", swap=("max(", "min(")),
        Mistake(
            "none-at-zero",
            "When every gain is 0, you choose nothing. One of the attributes must still be returned.",
            swap=("return gains.index(max(gains))", "return gains.index(max(gains)) if max(gains) > 0 else None"),
        ),
    ],
    also_right=[
        """
        best, least = None, float("inf")
        for index in range(len(table[0]) - 1):
            if entropy_after(table, index) <= least:
                best, least = index, entropy_after(table, index)
        return best
        """
    ],
    equivalent_shortcuts={"sentinel": "A gain is never negative."},
)

lesson.task(
    "majority",
    examples=['majority(["Yes", "No", "No"])', "majority([1, 5, 5, 2, 6])", 'majority(["cat", "dog"])'],
    inputs=chain_inputs(generate_label_lists_with_ties, generate_long_label_lists),
    expect=compute_expected_majority,
    forbid=["mode", "multimode", "most_common", "value_counts"],
    hints=[
        "Which function from the last lesson tells you how often each label occurs?",
        (
            "Count the labels. Go through them, and remember the one with the highest count so far. Return the label,"
            " not its count."
        ),
    ],
    mistakes=[
        Mistake(
            "largest-label",
            "That is the largest label, or the last in the alphabet. Compare how often they occur.",
            swap=(", key=tally.get", ""),
        ),
        Mistake(
            "returns-count",
            "That is how often the commonest label occurs. Return the label itself.",
            swap=("tally, key=tally.get", "tally.values()"),
        ),
        Mistake("rarest", "That is the rarest label. Look for the commonest.", swap=("max(", "min(")),
    ],
    also_right=["return sorted(labels, key=labels.count)[-1]", "return max(set(labels), key=labels.count)"],
    equivalent_shortcuts={"sentinel": "Every count is at least 1."},
)

lesson.task(
    "stump",
    examples=["stump(golf, 2)", f"stump({PETS_TABLE}, 0)", "stump(golf, 0)", "stump(golf, 3)"],
    inputs=chain_inputs(generate_tables_and_attribute_indexes, generate_large_tables_and_indexes),
    expect=lambda rows, index: build_expected_split(rows, index, compute_expected_leaf),
    hints=[
        'Which rows decide the leaf under High in the first example? Which rows decide the "otherwise"?',
        (
            "Fill a dictionary of branches first: for each value, get its rows, take their last column, and store its"
            " majority. Then put it into a dictionary with the three keys of a question."
        ),
    ],
    mistakes=[
        Mistake(
            "same-leaf-everywhere",
            "Every branch has the majority of the whole table. Each needs the majority of its own group.",
            swap=("rows_where(table, index, value)", "table"),
        ),
        Mistake(
            "majority-of-attribute",
            "You take the majority of the attribute's column. A leaf is a label, from the last column.",
            swap=("-1", "index"),
        ),
        Mistake(
            "first-label",
            "You take the label of a group's first row. Its other rows may disagree: take the majority.",
            swap=("majority(column(rows_where(table, index, value), -1))", "rows_where(table, index, value)[0][-1]"),
        ),
        Mistake(
            "otherwise-of-attribute",
            'Your "otherwise" is a value of the attribute. It must be a label, from the last column.',
            swap=("column(table, -1)", "column(table, index)"),
        ),
    ],
    also_right=[
        """
        def bet(rows):
            found = column(rows, -1)
            return sorted(found, key=found.count)[-1]

        leaves = {row[index]: bet(rows_where(table, index, row[index])) for row in reversed(table)}
        return dict(branches=leaves, ask=index, otherwise=bet(table))
        """
    ],
)

lesson.task(
    "grow",
    examples=[
        "grow(golf, 0)",
        'grow([["a", "No"], ["b", "No"]], 3)',
        'grow([["a", "No"], ["b", "Yes"], ["b", "Yes"]], 3)',
        "grow(golf, 1)",
        "grow(golf, 2)",
        "grow(golf, 4)",
        'grow([["a", "No"], ["a", "Yes"], ["a", "Yes"]], 1)',
        f"grow({ZERO_GAIN_TABLE}, 1)",
    ],
    inputs=chain_inputs(generate_tables_and_depths, generate_extreme_tables_and_depths),
    expect=compute_expected_tree,
    points=2,
    forbid=["sklearn"],
    hints=[
        "Suppose that `grow` already works on smaller tables. What would you ask it for, to fill one branch?",
        (
            "Find the best attribute. If there is a reason to stop, return the majority label. If not, make the "
            "stump. For each of its values, grow a tree from that value's rows with a depth of one less, and store it"
            " as the branch."
        ),
    ],
    mistakes=[
        Mistake(
            "same-depth",
            "Your tree grows deeper than it may. Each branch has one question less to spend.",
            swap=("depth - 1", "depth"),
        ),
        Mistake(
            "only-a-stump",
            "Your tree stops after one question. Grow a tree from each group, in place of its leaf.",
            swap=("depth - 1", "0"),
        ),
        Mistake(
            "never-stops-early",
            "You go on asking when there is nothing to gain. That is a reason to stop, too.",
            swap=(" or information_gain(table, index) < 1e-9", ""),
        ),
        Mistake(
            "exactly-zero",
            "Rounding can leave a tiny gain where there is none. Count any gain below `1e-9` as nothing.",
            swap=("< 1e-9", "<= 0"),
        ),
        Mistake(
            "stops-only-when-pure",
            "You stop only when all labels agree. Stop also when they are mixed, but no attribute gains anything.",
            swap=("information_gain(table, index) < 1e-9", "table_entropy(table) == 0"),
        ),
        Mistake(
            "whole-table-again",
            "Every branch grows from the whole table. Give each branch only the rows of its own group.",
            swap=("rows_where(table, index, value)", "table"),
        ),
    ],
    also_right=[
        """
        found = column(table, -1)
        bet = sorted(found, key=found.count)[-1]
        gain, index = max((information_gain(table, i), i) for i in range(len(table[0]) - 1))
        if depth < 1 or len(set(found)) == 1 or gain <= 1e-9:
            return bet
        groups = {value: rows_where(table, index, value) for value in set(column(table, index))}
        return {"ask": index, "otherwise": bet, "branches": {v: grow(rows, depth - 1) for v, rows in groups.items()}}
        """
    ],
)

lesson.task(
    "prune",
    examples=[
        "prune(windy, [])",
        'prune(windy, [["Rain", "Hot", "High", "Strong", "No"]])',
        'prune(windy, [["Rain", "Hot", "High", "Weak", "Yes"]])',
        "prune(windy, golf)",
        'prune(windy, [["Rain", "Cool", "High", "Strong", "No"]])',
        'prune(windy, [["Rain", "Cool", "High", "Weak", "Yes"], ["Rain", "Hot", "High", "Strong", "No"]])',
        'prune(windy, [["Rain", "Cool", "High", "Strong", "Yes"], ["Rain", "Hot", "High", "Strong", "No"]])',
    ],
    inputs=chain_inputs(generate_trees_to_prune, generate_large_trees_and_tables),
    keeps_inputs=True,
    hints=[
        "It has the same shape as `grow`. Which case needs no more work, and which rows does each branch get?",
        (
            'Return a leaf at once. With no rows, return the "otherwise" label. If not, build a new question from the'
            " pruned branches. Compare its accuracy with that of the label alone: a label is a tree too."
        ),
    ],
    mistakes=[
        Mistake(
            "keeps-on-a-tie",
            "You keep a question that does no better than its label alone. On a tie, the smaller tree wins.",
            swap=(">=", ">"),
        ),
        Mistake(
            "all-rows-everywhere",
            "You prune each branch with all the rows. Use only those that go down that branch.",
            swap=('rows_where(table, tree["ask"], value)', "table"),
        ),
        Mistake(
            "no-rows",
            "With no rows there is no accuracy: it would divide by 0. Deal with that case first.",
            swap=("not table or ", ""),
        ),
        Mistake(
            "compares-unpruned",
            "You compare the label with the old question. Compare it with the question after its branches are pruned.",
            swap=("accuracy(kept,", "accuracy(tree,"),
        ),
    ],
    also_right=[
        """
        import copy

        if is_leaf(tree):
            return tree
        tree = copy.deepcopy(tree)
        for value in tree["branches"]:
            tree["branches"][value] = prune(tree["branches"][value], [r for r in table if r[tree["ask"]] == value])
        right = sum(classify(tree, row) == row[-1] for row in table)
        return tree if right > column(table, -1).count(tree["otherwise"]) else tree["otherwise"]
        """
    ],
    equivalent_shortcuts={"tolerance": "It differs only above a million rows."},
)

lesson.number(
    "three_groups",
    within=0.01,
    why="Before: 1 bit. After: only the mixed group has doubt, 1 bit, and it holds a quarter of the rows.",
    mistakes={
        0: ("plain-sum", "The mixed group has 1 bit, but it holds only a quarter of the rows."),
        0.25: ("entropy-after", "That is the doubt that is left. The gain is the doubt that went away."),
        0.67: ("plain-average", "The three groups do not count the same. Weigh each by its share of the rows."),
    },
)
lesson.choice(
    "two_lamps",
    why="One lamp alone says nothing about the bell, so both gains are 0 and `grow` stops. It never looks ahead.",
    mistakes={
        "A": ("one-lamp-helps", "With one lamp on, the bell still rings in half of the cases. What is the gain?"),
        "C": ("looks-ahead", "That tree exists, but `grow` judges one question at a time. What does the first gain?"),
    },
)
lesson.choice(
    "trusted_tree",
    why="Tomorrow is a new row, so only the score on new rows counts.",
    mistakes={
        "A": ("trusts-own-rows", "A tree can learn its own rows by heart. Tomorrow is not one of them."),
        "C": (
            "smallest-gap",
            "This tree does not overfit, but it has learned too little: others do better on new rows.",
        ),
    },
)
lesson.written(
    "two_trees",
    rubric=[
        "1 point: prefers the smaller tree, because leaves that rest on one or two days may fit accidents.",
        "1 point: would compare the trees on new days, which neither was made from.",
    ],
)
