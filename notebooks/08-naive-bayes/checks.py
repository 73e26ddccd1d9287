import math

from beadbox.declare import Checks, Mistake, OneOf
from common.extremes import (
    HUGE,
    LENGTH,
    TINY,
    chain_inputs,
    generate_large_tables,
    generate_large_tables_and_indexes,
    list_names,
    sample_numbers,
)
from common.tables import table, tables

lesson = Checks()
lesson.data("golf")
sms = lesson.data("sms_screened", hold_back=lambda index: index % 5 == 4)
solution = lesson.solution

WORDS = ["win", "free", "call", "now", "mum", "home", "late", "ok", "cash", "see"]
PETS_TABLE = '[["big", "big", "dog"], ["small", "big", "dog"], ["big", "small", "cat"]]'
TINY_INBOX = '[["win cash", "spam"], ["ok mum", "ham"], ["call mum", "ham"], ["ok", "ham"]]'


def generate_tables_and_labels(rng):
    for (rows,) in tables(rng):
        yield rows, rng.choice(rows)[-1]
    yield table(rng, 3, 2), "Maybe"


def generate_likelihood_queries(rng):
    for (rows,) in tables(rng):
        index = rng.randrange(len(rows[0]) - 1)
        yield rows, index, rng.choice(rows)[index], rng.choice(rows)[-1]
    yield [["Yes", "No"], ["No", "No"], ["No", "Yes"]], 0, "No", "No"
    yield [["a", "No"]], 0, "b", "No"


def generate_tables_and_rows(rng):
    """Yield tables, each with a row to classify. Half of them occur in the table, so that not every score is 0."""
    for (rows,) in tables(rng):
        yield rows, rng.choice(rows)[:-1]
        yield rows, [rng.choice(rows)[index] for index in range(len(rows[0]) - 1)]


def generate_score_queries(rng):
    for rows, row in list(generate_tables_and_rows(rng))[4::2]:
        yield rows, row, next(other_row[-1] for other_row in rows if other_row[:-1] == row)
    yield [["a", "No"], ["b", "Yes"]], ["b"], "No"


def compute_expected_label(rows, row):
    scores = {other_row[-1]: solution.score(rows, row, other_row[-1]) for other_row in rows}
    return OneOf([label for label, score in scores.items() if math.isclose(score, max(scores.values()))])


def generate_smoothing_counts(rng):
    yield 0, 0, 4
    for _ in range(8):
        total = rng.randint(1, 40)
        yield rng.randint(0, total), total, rng.randint(2, 9)


def generate_word_count_pairs(rng):
    for word_count in [1, 2, 2, 3, 4, 6]:
        yield tuple(
            {word: rng.randint(1, 9) for word in rng.sample(WORDS, word_count + extra_count)} for extra_count in (0, 1)
        )


def generate_texts_and_weights(rng):
    yield "", {"win": 2.5}, -1.5
    for word_count in [1, 2, 3, 4, 6, 9]:
        weights = {word: round(rng.uniform(-4, 4), 2) for word in rng.sample(WORDS, 7)}
        yield ", ".join(rng.choices(WORDS, k=word_count)).capitalize() + "!", weights, round(rng.uniform(-3, 1), 2)


def generate_inboxes(rng):
    """Yield synthetic inboxes, on which no fixed list of spam words works, then one with held-back real messages."""
    yield [["win", "spam"], ["mum", "ham"]], ["hello", "win"], 0
    for spam_count, ham_count in [(1, 3), (3, 1), (2, 5), (1, 6), (5, 2)]:
        messages = [[" ".join(rng.choices(WORDS, k=3)), label] for label in ["spam"] * spam_count + ["ham"] * ham_count]
        # No sum of weights is close enough to these thresholds for rounding to matter.
        yield (
            messages,
            [" ".join(rng.choices(WORDS, k=index % 4 + 1)) for index in range(12)],
            rng.choice([-0.789, 0.123, 1.234]),
        )
    training_rows = [[text, label] for label, text in sms.given]
    sample = [
        row
        for label, count in [("spam", 20), ("ham", 80)]
        for row in rng.sample([message for message in training_rows if message[1] == label], count)
    ]
    yield rng.sample(sample, len(sample)), [text for _, text in rng.sample(sms.held, 80)], 0


def compute_expected_labels(messages, texts, threshold):
    """Return the expected labels of `texts` and the number of errors allowed.

    Real messages are compared with their true labels, and synthetic ones with the reference solution's.
    """
    reference_labels = solution.spam_filter(messages, texts, threshold)
    true_labels = {text: label for label, text in sms.given + sms.held}
    if not all(text in true_labels for text in texts):
        return reference_labels, 0
    labels = [true_labels[text] for text in texts]
    return labels, sum(predicted != label for predicted, label in zip(reference_labels, labels, strict=True)) + 2


def generate_label_list_pairs(rng):
    yield from [(["ham"], ["ham"]), (["spam"], ["ham"]), (["ham"], ["spam"]), (["spam"], ["spam"])]
    for length in [3, 5, 7, 9, 12, 20]:
        yield rng.choices(["spam", "ham"], k=length), rng.choices(["spam", "ham"], k=length)


def generate_disguises(rng):
    yield from [(0, {"ok": -1}), (-2, {"ok": -1}), (0.5, {"ok": -1}), (3, {"ok": -1, "mum": -3, "win": 2})]
    for _ in range(8):
        # The weights are distinct multiples of 1/4, whose float sums are exact.
        quarters = rng.sample(range(-20, 0), 5) + rng.sample(range(1, 20), 2)
        weights = dict(sorted(zip(rng.sample(WORDS, 7), [count / 4 for count in quarters], strict=True)))
        yield rng.randint(1, -sum(quarters[:5])) / 4, weights


def generate_large_likelihood_queries(rng):
    for rows, index in generate_large_tables_and_indexes(rng):
        yield rows, index, rows[-1][index], rows[-1][-1]
    yield [["a", "No"]] * LENGTH + [["b", "No"]], 0, "b", "No"


def generate_extreme_tables_and_rows(rng):
    """Yield tables and rows for which the label of the table's last row has the highest score."""
    for (rows,) in generate_large_tables(rng):
        yield rows, rows[-1][:-1]
    # The scores are near 1e-37, and only the last attribute distinguishes them.
    row, other_row = ["a"] * LENGTH, ["b"] * LENGTH
    yield [[*row, "No"], [*other_row, "No"], [*row, "Yes"], [*other_row[:-1], "a", "Yes"]], row


def generate_extreme_scores(rng):
    for rows, row in generate_extreme_tables_and_rows(rng):
        yield rows, row, rows[-1][-1]
    yield [[*"a" * 14, "No"], [*"b" * 14, "No"], [*"b" * 14, "No"]], ["a"] * 14, "No"  # a score of 2e-7


def generate_extreme_counts(_rng):
    yield {"win": 10**8, "ok": 1}, {"mum": 10**8, "ok": 2}
    words = list_names("w")
    yield dict(zip(words, range(1, LENGTH + 1), strict=True)), dict.fromkeys(words[::-2], 3)


def generate_extreme_texts(rng):
    for word_count, scale in [(2, TINY), (2, HUGE), (LENGTH, 1)]:
        weights = dict(zip(list_names("w", word_count), sample_numbers(rng, word_count, scale), strict=True))
        yield " ".join(weights), weights, rng.uniform(1, 9) * scale


def generate_extreme_inboxes(_rng):
    messages = [["win", "spam"]] * 3 + [["mum", "ham"]] * 7
    bits = math.log2(3 / 7) + math.log2((4 / 5) / (1 / 9))
    yield from [(messages, ["win"], bits + offset) for offset in (-TINY, TINY)]
    yield messages, ["win " * 15, "win " * 400, "mum " * 400], 40.5
    yield [["mum", "ham"], ["win", "spam"]] * 50 + [["cash", "ham"]] * 20, ["win", "cash"] * 55, -1


def generate_extreme_disguises(_rng):
    """Yield scores and weights that are scaled by powers of two, so that their float sums are exact."""
    for scale in (2**-26, 2.0**40):
        yield 4 * scale, {"ok": -2 * scale, "mum": -3 * scale, "see": -scale}
    yield 6_990, {word: -index for index, word in enumerate(list_names("w"), 1)}


lesson.task(
    "prior",
    examples=['prior(golf, "Yes")', 'prior([["a", "cat"], ["b", "dog"], ["a", "cat"]], "dog")', 'prior(golf, "Maybe")'],
    inputs=chain_inputs(
        generate_tables_and_labels, lambda rng: [(rows, rows[-1][-1]) for (rows,) in generate_large_tables(rng)]
    ),
    hints=[
        "In 9/14, what does the 9 count, and what does the 14 count?",
        "Count the rows whose last item is the label. Divide by the number of rows.",
    ],
    mistakes=[
        Mistake("not-divided", "That is a count. A prior is a share of all the rows.", swap=(" / len(labels)", "")),
        Mistake(
            "divides-by-kinds",
            "You divide by the number of different labels. Divide by the number of rows.",
            swap=("len(labels)", "len(set(labels))"),
        ),
        Mistake("golf-only", "Position 4 is the label only in the golf table. Take the last item.", swap=("-1", "4")),
        Mistake(
            "ignores-table", "You always look at `golf`. Use the `table` that is passed in.", swap=("table", "golf")
        ),
    ],
    also_right=["return sum(1 / len(table) for *_, last in table if last == label)"],
)

lesson.task(
    "likelihood",
    examples=[
        'likelihood(golf, 0, "Sunny", "No")',
        'likelihood(golf, 3, "Strong", "Yes")',
        'likelihood(golf, 0, "Overcast", "No")',
        'likelihood(golf, 1, "Hot", "Yes")',
        f'likelihood({PETS_TABLE}, 0, "big", "dog")',
    ],
    inputs=chain_inputs(generate_likelihood_queries, generate_large_likelihood_queries),
    hints=[
        "In 3/5, which days are the 5? Which of them are the 3?",
        (
            "Keep two counts: the rows with this label, and those of them that also have the value at this position. "
            "Divide the second count by the first."
        ),
    ],
    mistakes=[
        Mistake(
            "divides-by-all",
            "You divide by all the rows. Only the rows with this label are on its card.",
            swap=("len(values)", "len(table)"),
        ),
        Mistake(
            "turned-round",
            "That is P(label | value). Start from the rows with the label, and ask how many have the value.",
            body="labels = [row[-1] for row in table if row[index] == value]\nreturn labels.count(label) / len(labels)",
        ),
        Mistake(
            "any-column",
            "You look for the value anywhere in the row. Two columns can use the same word: look only at `index`.",
            swap=("[row[index] for", "[value if value in row else None for"),
        ),
        Mistake(
            "ignores-label",
            "You count in the whole table. Keep only the rows with this label.",
            swap=(" if row[-1] == label", ""),
        ),
    ],
    also_right=[
        """
        both = len([row for row in table if row[index] == value and row[-1] == label])
        return both / len(table) / prior(table, label)
        """
    ],
)

lesson.task(
    "score",
    examples=[
        'score(golf, tomorrow, "No")',
        'score(golf, ["Rain", "Mild", "Normal", "Weak"], "Yes")',
        f'score({PETS_TABLE}, ["big", "big"], "dog")',
        f'score({PETS_TABLE}, ["big", "small"], "cat")',
        'score([["a", "a", "No"], ["a", "b", "No"]], ["a", "a"], "No")',
    ],
    inputs=chain_inputs(generate_score_queries, generate_extreme_scores),
    hints=[
        "Look at the five fractions in the formula. Which of your functions gives each of them?",
        (
            "Start with the prior. Go through the positions of the row, and multiply by the likelihood of the value "
            "at each position."
        ),
    ],
    mistakes=[
        Mistake("no-prior", "The prior is missing from the product.", swap=("prior(table, label)", "1")),
        Mistake(
            "adds", "You add the likelihoods. Each clue keeps a share of what is left: multiply.", swap=("*=", "+=")
        ),
        Mistake(
            "skips-last-clue",
            "The last clue is left out. This `row` has no label at its end, so use all of it.",
            swap=("enumerate(row)", "enumerate(row[:-1])"),
        ),
        Mistake(
            "first-position",
            "`row.index(value)` finds the first such value, but two columns can hold the same one.",
            swap=("table, index, value", "table, row.index(value), value"),
        ),
        Mistake(
            "returns-in-loop",
            "Only the first clue counts. Is `return` inside the loop?",
            swap=("return result", "    return result"),
        ),
    ],
    also_right=[
        """
        chances = [likelihood(table, i, row[i], label) for i in range(len(table[0]) - 1)]
        return math.prod(reversed(chances)) * prior(table, label)
        """
    ],
)

lesson.task(
    "bayes",
    examples=[
        "bayes(golf, tomorrow)",
        'bayes(golf, ["Overcast", "Cool", "High", "Strong"])',
        'bayes([["a", "cat"], ["b", "dog"], ["c", "owl"]], ["c"])',
        'bayes([["a", "cat"], ["b", "dog"]], ["c"])',
    ],
    inputs=chain_inputs(generate_tables_and_rows, generate_extreme_tables_and_rows),
    expect=compute_expected_label,
    forbid=["sklearn"],
    hints=[
        "The labels are not always Yes and No. Where can you find them?",
        (
            "Work out the score of each label in the table's last column. Remember the best label so far. Start in "
            "such a way that a score of 0 can win too."
        ),
    ],
    mistakes=[
        Mistake("lowest", "That label has the lowest score. The highest wins.", swap=("max(", "min(")),
        Mistake(
            "returns-score",
            "That is the highest score. Return the label that has it.",
            body="return max(score(table, row, example[-1]) for example in table)",
        ),
        Mistake(
            "yes-or-no",
            "You try only Yes and No. Take the labels from the table.",
            swap=("dict.fromkeys(labels)", '["Yes", "No"]'),
        ),
        Mistake(
            "none-at-zero",
            "When every score is 0, no label beats your starting score. Start with the first label as the best.",
            body="""
            best, highest = None, 0
            for example in table:
                if score(table, row, example[-1]) > highest:
                    best, highest = example[-1], score(table, row, example[-1])
            return best
            """,
        ),
    ],
    also_right=[
        """
        best, highest = None, -1
        for label in sorted({example[-1] for example in table}):
            if score(table, row, label) >= highest:
                best, highest = label, score(table, row, label)
        return best
        """
    ],
)

lesson.task(
    "smoothed",
    examples=["smoothed(0, 5, 3)", "smoothed(3, 5, 3)", "smoothed(3, 8, 2)"],
    inputs=chain_inputs(generate_smoothing_counts, lambda rng: [(0, 10**7, 5_000), (10**7, 3 * 10**7, 10**7)]),
    hints=[
        "Try the first example on paper. What is above the line, and what is below it?",
        "Work out the top and the bottom of the fraction, each by itself. Then divide.",
    ],
    mistakes=[
        Mistake(
            "adds-one-below",
            "Every possible value got one more, so the total grew by more than 1.",
            swap=("total + kinds", "total + 1"),
        ),
        Mistake("same-total", "The pretend sightings belong in the total too.", swap=(" + kinds", "")),
        Mistake(
            "no-brackets",
            "Python divides before it adds. Put brackets round the top and round the bottom.",
            body="return count + 1 / total + kinds",
        ),
    ],
    also_right=["size = kinds + total\nreturn count / size + 1 / size"],
)

lesson.task(
    "word_weights",
    examples=[
        'word_weights({"win": 3}, {"mum": 3})',
        'word_weights({"win": 4, "now": 1}, {"now": 2, "mum": 7})',
    ],
    inputs=chain_inputs(generate_word_count_pairs, generate_extreme_counts),
    forbid=["sklearn"],
    hints=[
        ('Try "win" in the first example on paper. What are its count, the total and the kinds for spam? And for ham?'),
        (
            "Before the main loop, collect the different words of both dictionaries, and add up each dictionary's "
            "counts. Then, for each word, smooth its two likelihoods, divide them, and store the logarithm."
        ),
    ],
    mistakes=[
        Mistake("upside-down", "Every sign is wrong. Spam goes on top.", swap=("in_spam / in_ham", "in_ham / in_spam")),
        Mistake("natural-log", "Bits need base 2: `math.log2`.", swap=("log2", "log")),
        Mistake(
            "spam-words-only",
            "Words that occur only in ham are missing. They need a weight too.",
            swap=("in vocabulary:", "in spam:"),
        ),
        Mistake(
            "shared-words-twice",
            "A word that is in both dictionaries is still one kind of word. You count it twice in `kinds`.",
            swap=("len(vocabulary)", "len(spam) + len(ham)"),
        ),
        Mistake(
            "total-of-kinds",
            "`len` counts the different words. `total` is the sum of their counts.",
            swap=("sum(spam.values()), sum(ham.values())", "len(spam), len(ham)"),
        ),
        Mistake(
            "missing-word",
            "A word can be missing from one of the dictionaries. Its count there is 0.",
            swap=("spam.get(word, 0)", "spam[word]"),
        ),
    ],
    also_right=[
        """
        both = {**ham, **spam}

        def bits(counts, word):
            return math.log((counts.get(word, 0) + 1) / (sum(counts.values()) + len(both)), 2)

        return {word: bits(spam, word) - bits(ham, word) for word in both}
        """
    ],
)

lesson.task(
    "spamminess",
    examples=[
        'spamminess("Win, win!", {"win": 3, "mum": -4}, -2)',
        'spamminess("mum can win", {"win": 3, "mum": -4}, -2)',
        'spamminess("hello", {"win": 3, "mum": -4}, -2)',
    ],
    inputs=chain_inputs(generate_texts_and_weights, generate_extreme_texts),
    hints=[
        "In the first example, which three numbers add up to 4?",
        "Let a total begin at the start. Go through the words of the text. If a word has a weight, add it.",
    ],
    mistakes=[
        Mistake("no-start", "You begin at 0. Begin at `start`.", swap=("= start", "= 0")),
        Mistake("once-each", "A word that comes twice must count twice.", swap=("words(text)", "set(words(text))")),
        Mistake(
            "own-split",
            '`split` leaves "Win," with its capital and its comma. Use the given `words`.',
            swap=("words(text)", "text.split()"),
        ),
        Mistake("unknown-word", "Some words have no weight. Skip them.", swap=(".get(word, 0)", "[word]")),
        Mistake(
            "multiplies",
            "Weights are logarithms, so they are added.",
            swap=("+= weights.get(word, 0)", "*= weights.get(word, 1)"),
        ),
    ],
    also_right=["found = words(text)\nreturn sum(found.count(word) * weights[word] for word in weights) + start"],
)

lesson.task(
    "spam_filter",
    examples=[
        f'spam_filter({TINY_INBOX}, ["win cash", "mum", "hello"], 0)',
        f'spam_filter({TINY_INBOX}, ["hello", "win"], -0.5)',
        f'spam_filter({TINY_INBOX}, ["win cash"], 5)',
        "spam_filter(training[:60], new_texts[:40], 0)",
    ],
    inputs=chain_inputs(generate_extreme_inboxes, generate_inboxes),
    expect=compute_expected_labels,
    accept="check_error_count",
    forbid=["sklearn"],
    hints=[
        "Which things are learned once, and which must be worked out again for each text?",
        (
            "Count the words of spam and of ham, and turn the counts into weights. Work out the start from the two "
            "priors. Then compare each text's spamminess with the line, and append its label."
        ),
    ],
    mistakes=[
        Mistake(
            "no-start",
            "You start at 0, as if spam were as common as ham. Use the priors.",
            swap=("weights, start)", "weights, 0)"),
        ),
        Mistake("ignores-line", "You always compare with 0. Compare with `line`.", swap=("> line", "> 0")),
        Mistake(
            "counts-swapped",
            "Your weights have the wrong sign. `word_weights` takes the spam counts first.",
            swap=('"spam"), word_counts(messages, "ham")', '"ham"), word_counts(messages, "spam")'),
        ),
        Mistake(
            "start-upside-down",
            "Your start has the wrong sign. The prior of spam goes on top.",
            swap=("start = ", "start = -"),
        ),
    ],
    also_right=[
        """
        labels = [label for _, label in messages]
        start = math.log2(labels.count("spam")) - math.log2(labels.count("ham"))
        weights = word_weights(*[word_counts(messages, label) for label in ("spam", "ham")])
        return tuple("ham" if spamminess(text, weights, 0) <= line - start else "spam" for text in texts)
        """
    ],
    equivalent_shortcuts={"clamp": "No text message has a million bits of evidence."},
)

lesson.task(
    "precision_recall",
    examples=[
        'precision_recall(["spam", "spam", "ham"], ["spam", "ham", "ham"])',
        'precision_recall(["spam", "ham"], ["spam", "spam"])',
        'precision_recall(["spam", "ham"], ["ham", "ham"])',
        'precision_recall(["ham", "ham"], ["spam", "ham"])',
    ],
    inputs=chain_inputs(
        generate_label_list_pairs,
        lambda rng: [(["spam"] * LENGTH + ["ham"] * 3, ["ham"] * (LENGTH - 4) + ["spam"] * 7)],
    ),
    forbid=["sklearn"],
    hints=[
        "Both fractions have the same number on top. Which messages does it count?",
        (
            "Count three things: messages that are spam in both lists, messages that were called spam, and messages "
            "that really are spam. Before each division, look if the bottom is 0."
        ),
    ],
    mistakes=[
        Mistake(
            "swapped",
            "The two are swapped. Precision comes first, and is a share of what the filter called spam.",
            swap=("return precision, recall", "return recall, precision"),
        ),
        Mistake(
            "counts-ham-too",
            "You count every right answer. Count only the spam that was called spam.",
            swap=(
                'list(zip(actual, predicted)).count(("spam", "spam"))',
                "sum(a == p for a, p in zip(actual, predicted))",
            ),
        ),
        Mistake(
            "zero-by-zero",
            "When nothing is called spam, or nothing is spam, you divide by 0. That share is 1.",
            swap=(" if blocked else 1\nrecall = caught / spam if spam else 1", "\nrecall = caught / spam"),
        ),
    ],
    also_right=[
        """
        def share(asked, other):
            hits = [other[i] == "spam" for i in range(len(asked)) if asked[i] == "spam"]
            return 1.0 if hits == [] else 1 - hits.count(False) / len(hits)

        return [share(predicted, actual), share(actual, predicted)]
        """
    ],
)

lesson.task(
    "disguise",
    examples=[
        'disguise(4, {"win": 3, "ok": -2, "mum": -3, "see": -1})',
        'disguise(3, {"win": 3, "ok": -2, "see": -3})',
        'disguise(-1, {"win": 3, "ok": -2})',
    ],
    inputs=chain_inputs(generate_disguises, generate_extreme_disguises),
    keeps_inputs=True,
    hints=[
        'In the first example, how many bits are left after "mum"? Which word is the best one now?',
        (
            "Repeat while the bits are above 0: among the words that you have not used, find the one with the lowest "
            "weight. Append it, and add its weight to the bits."
        ),
    ],
    mistakes=[
        Mistake("one-too-many", "At exactly 0 the message already gets through.", swap=("> 0", ">= 0")),
        Mistake(
            "alphabetical", "You sort the words by the alphabet. Sort them by weight.", swap=(", key=weights.get", "")
        ),
        Mistake(
            "never-stops",
            "Each added word changes the bits. Keep track of them.",
            swap=("bits += weights[word]", "pass"),
        ),
        Mistake(
            "same-word-again",
            "You add the same word again and again. Each word may be used only once.",
            body="""
            best = min(weights, key=weights.get)
            return [best] * max(0, math.ceil(bits / -weights[best]))
            """,
        ),
    ],
    also_right=[
        """
        left, added = dict(weights), []
        while bits + sum(weights[word] for word in added) > 0:
            added.append(min(left, key=left.get))
            del left[added[-1]]
        return added
        """
    ],
)

lesson.number(
    "filter_recall",
    within=0.005,
    why="There were 15 + 10 = 25 spam messages, and the filter caught 15 of them.",
    mistakes={
        0.75: ("precision-for-recall", "15 of 20 is the precision. Recall is a share of all the spam."),
        60: ("percent", "That is a percentage. The question asks for a number from 0 to 1."),
    },
)
lesson.choice(
    "copied_column",
    why="It treats each column as a new clue, so the same likelihood is multiplied in again for every copy.",
    mistakes={"A": ("notices-copies", "It never compares one column with another. That is what makes it naive.")},
)
lesson.choice(
    "word_order",
    why="Both messages have the same words, and a sum does not depend on its order.",
    mistakes={"C": ("understands-not", 'To the filter, "not" is one more word with a weight of its own.')},
)
lesson.written(
    "school_line",
    rubric=[
        "1 point: chooses a line by saying which mistake is worse for the school. Any choice can earn this.",
        "1 point: states the trade correctly: a higher line blocks less ham (precision) and misses more spam (recall).",
    ],
)
