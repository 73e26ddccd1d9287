import math

from beadbox.declare import Checks, Mistake, OneOf
from common.extremes import LENGTH, chain_inputs, list_names

lesson = Checks()
mail = lesson.data("message_topics", hold_back=lambda index: index >= 2400)  # the published test split
lesson.carry("08-naive-bayes", "prior", "smoothed")
solution = lesson.solution

# The held-out threshold is lower, since a model that was selected on the practice set overfits that set.
MIN_PRACTICE_PERCENT, MIN_HELD_OUT_PERCENT = 76, 68
FOLDER_ALIASES = {"banking": "desk 1", "kitchen_and_dining": "desk 2", "travel": "desk 3", "work": "desk 4"}
CLUES = ["pay", "bill", "fly", "visa", "soup", "boss", "my"]
FOLDERS = ["work", "bank", "trips", "food"]
ENDINGS = ["a", "e", "u", "om", "ama", "ima", "ma", "ovima"]
EXAMPLE_TABLE = '[[["pay"], "bank"], [["fly"], "trips"], [["fly"], "trips"]]'


def generate_texts(rng):
    yield from [("",), (" ?! ",), ("x",), ("Two\nlines\tand  gaps",)]
    tokens = ["Učitelj", "ŠKOLA", "can't", "w2", "401k", "e-mail", "Привет", "café", "10:30", "“ok”", "pay", "pay"]
    for token_count in range(1, 8):
        yield (
            "".join(token + rng.choice([" ", ", ", "—", "!"]) for token in rng.choices(tokens, k=token_count)) + "end",
        )


def sample_clues(rng, max_count=4):
    return rng.choices(CLUES, k=rng.randint(0, max_count))


def sample_clue_table(rng, row_count):
    return [[sample_clues(rng), folder] for folder in rng.choices(FOLDERS, [4, 3, 2, 1], k=row_count)]


def generate_clue_tables(rng):
    yield ([[[], "bank"]],)
    for row_count in [1, 2, 3, 4, 6, 9]:
        yield (sample_clue_table(rng, row_count),)


def generate_clues_and_counts(rng):
    yield [], {"pay": 1}, {"pay"}
    yield ["pay"], {}, {"pay", "fly"}
    for clue_count in [1, 2, 3, 3, 4, 5]:
        vocabulary = rng.sample(CLUES, clue_count + 1)
        yield (
            [vocabulary[0], *sample_clues(rng, 5)],
            {clue: rng.randint(1, 9) for clue in vocabulary[:clue_count]},
            set(vocabulary),
        )


def generate_tables_and_batches(rng):
    yield [[["pay"], "bank"]], []
    for row_count in [1, 3, 4, 5, 7, 9, 12]:
        yield sample_clue_table(rng, row_count), [sample_clues(rng) for _ in range(row_count)]


def compute_expected_folders(table, batch):
    """Return all tied best folders for each message in `batch`, since rounding error breaks ties."""
    counts_by_folder = solution.folder_counts(table)
    vocabulary = {clue for clues, _ in table for clue in clues}

    def find_best_folders(clues):
        log_scores = {
            folder: math.log2(solution.prior(table, folder)) + solution.log_score(clues, counts, vocabulary)
            for folder, counts in counts_by_folder.items()
        }
        return OneOf([folder for folder in log_scores if log_scores[folder] > max(log_scores.values()) - 1e-9])

    return list(map(find_best_folders, batch))


def generate_predictions(rng):
    for message_count in [0, 1, 2, 4, 7, 12, 20]:
        folders = rng.sample(FOLDERS, rng.randint(2, 4))
        yield rng.choices(folders, k=message_count), rng.choices(folders, k=message_count), folders


def generate_matrices(rng):
    yield [[2, 0], [0, 3]], ["a", "b"]
    for size in [2, 2, 3, 3, 3, 3, 4, 4, 4, 4]:
        matrix = [[rng.randint(0, 9) + rng.choice([0, 20]) * (i == j) for j in range(size)] for i in range(size)]
        yield matrix, rng.sample(FOLDERS, size)


def compute_expected_mixups(matrix, folders):
    error_counts = {
        (actual, predicted): matrix[i][j]
        for i, actual in enumerate(folders)
        for j, predicted in enumerate(folders)
        if actual != predicted
    }
    max_count = max(error_counts.values())
    return OneOf([pair for pair, count in error_counts.items() if count == max_count])


def generate_words_and_endings(rng):
    yield from [("sol", []), ("a", ["a"]), ("zima", ["ima", "ma", "a"]), ("mama", ["a"]), ("banana", ["a", "na"])]
    yield from [("ribama", ["ama", "a"]), ("ribama", ["a", "ama"]), ("kakao", ["a", "o"]), ("omara", ["om"])]
    for _ in range(12):
        yield rng.choice(["knjig", "rib", "vlak", "ok", "škol"]) + rng.choice(ENDINGS), rng.sample(ENDINGS, 6)


def generate_held_out_mail(rng):
    """Yield all held-out messages, so that the score has no sampling variance."""
    training_messages = [[text, FOLDER_ALIASES[folder]] for text, folder in solution.first_week]
    yield training_messages, [row[3] for row in rng.sample(mail.held, len(mail.held))]


def compute_expected_folders_and_threshold(messages, texts):
    if texts == solution.practice_texts:
        return [folder for _, folder in solution.practice], MIN_PRACTICE_PERCENT
    held_out_folders = {text: FOLDER_ALIASES[folder] for _, folder, _, text in mail.held}
    # The threshold of the first example is 0, so only the result's format is checked.
    return [held_out_folders.get(text) for text in texts], MIN_HELD_OUT_PERCENT if texts[0] in held_out_folders else 0


def generate_vocabularies(rng):
    yield from [(set(),), ({"go", "goes", "i", "in"},), ({"pay", "payment", "payday"},)]
    forms = [root + ending for root in ["cook", "pay", "go", "bill"] for ending in ["", "s", "er", "ers", "ing"]]
    for word_count in [4, 8, 12, 16, 18]:
        yield (set(rng.sample(forms, word_count)),)


def generate_large_clue_tables(_rng):
    yield ([[["pay"], folder] for folder in list_names("f")],)
    yield ([[list_names("w") + ["pay"] * LENGTH, "bank"]],)


def generate_extreme_counts(_rng):
    """Yield large counts for which each product of probabilities stays above the smallest float."""
    clues = list_names("w")
    yield clues, dict.fromkeys(clues, 2), set(clues)
    yield ["fly", "pay"], {"pay": 10**8}, {"pay", "fly"}


def repeat_clues(counts):
    return [clue for clue, count in zip(CLUES, counts, strict=False) for _ in range(count)]


def generate_extreme_batches(_rng):
    folders, clues = list_names("f", 25), list_names("w")
    yield [[["pay"], "bank"]] * 80 + [[[folder], folder] for folder in folders], [[folders[-1]] * 9]
    yield [[["pay"], "bank"], [["fly"], "trips"]], [["pay"], ["fly"]] * 55
    # Both scores are below -10,000, and the last clue decides.
    yield [[[*clues, "pay"], "bank"], [[*clues, "fly"], "trips"]], [clues * 13 + ["fly"]]
    # The two scores differ by under 1e-6: first in favour of "bank", then of "trips".
    for bank_counts, trips_counts, message_counts in [
        ([0, 3, 4, 1], [2, 4, 6, 4], [0, 0, 18, 10]),
        ([0, 6, 1, 5], [1, 4, 4, 1], [6, 9, 8, 11]),
    ]:
        rows = [
            [repeat_clues(bank_counts), "bank"],
            [repeat_clues(trips_counts), "trips"],
            *[[[], "bank"]] * 4,
            [[], "trips"],
        ]
        yield from [(table, [repeat_clues(message_counts)]) for table in (rows, rows[::-1])]


def generate_large_predictions(_rng):
    folders = list_names("f", 101)
    yield folders + folders[:1] * LENGTH, folders[::-1] + folders[:1] * LENGTH, folders


def generate_extreme_matrices(_rng):
    yield [[0, 10**7], [10**7 + 1, 0]], ["a", "b"]
    yield [[0] * 101] * 100 + [[0] * 99 + [1, 0]], list_names("f", 101)


def generate_long_endings(_rng):
    yield "anticounterreinternationalisations", ["s", "alisations", "isations"]
    yield "word119", list_names("")


lesson.task(
    "words",
    examples=['words("Učitelj, UČITELJ!")', 'words("it\'s 10:30")', 'words("?!")'],
    inputs=chain_inputs(generate_texts, lambda rng: [(" ".join([*list_names("w"), "long" * 12]),)]),
    hints=[
        'Read "it\'s 10:30" one character at a time. How do you know that a word has ended?',
        (
            "Make a new text in lower case, in which each character that is not a letter or a digit has become a "
            "space. Then split that text at its spaces."
        ),
    ],
    mistakes=[
        Mistake("keeps-capitals", "Capitals are left in. Make the text lower case.", swap=(".lower()", "")),
        Mistake(
            "spaces-only",
            "You cut only at spaces. Commas and other signs end a word too.",
            body="return text.lower().split()",
        ),
        Mistake(
            "glues",
            "You drop the signs, so the words on both sides are glued together.",
            swap=('else " "', 'else " " * character.isspace()'),
        ),
        Mistake("no-digits", "Digits belong in words too. `isalpha` leaves them out.", swap=("isalnum", "isalpha")),
        Mistake(
            "english-only",
            "Letters such as č are lost. Ask `isalnum`.",
            swap=("character.isalnum()", "character.isalnum() and character.isascii()"),
        ),
        Mistake(
            "empty-words",
            "There are empty words in your list. Keep only those with a character.",
            swap=("split()", 'split(" ")'),
        ),
        Mistake(
            "loses-the-last",
            "The last word is lost when nothing comes after it. The end of the text ends a word too.",
            swap=(".split()", ".split()[: -1 if text[-1:].isalnum() else None]"),
        ),
    ],
    also_right=[
        'import re\nreturn re.findall(r"\\w+", text.lower())',
        """
        found, word = [], ""
        for character in text + " ":
            if character.isalnum():
                word += character.lower()
            elif word:
                found, word = found + [word], ""
        return found
        """,
    ],
)

lesson.task(
    "folder_counts",
    examples=[
        'folder_counts([[["pay", "pay"], "bank"], [["fly"], "trips"]])',
        'folder_counts([[["pay"], "bank"], [["pay", "me"], "bank"], [[], "work"]])',
    ],
    inputs=chain_inputs(generate_clue_tables, generate_large_clue_tables),
    hints=[
        ("What must happen when you meet a folder for the first time? And a clue, for the first time in that folder?"),
        (
            "For each row, give its folder an empty dictionary if it has none yet. Then add 1 in that dictionary for "
            "each of the row's clues."
        ),
    ],
    mistakes=[
        Mistake(
            "starts-again",
            "Each row wipes out its folder's tally. Make a new tally only for a new folder.",
            swap=("tallies.setdefault(folder, {})", "tallies[folder] = {}"),
        ),
        Mistake(
            "once-each",
            "A clue that comes twice in a message counts twice.",
            swap=("in clues", "in dict.fromkeys(clues)"),
        ),
        Mistake(
            "one-shared-tally",
            "All the folders share one dictionary. Each needs a new, empty one.",
            swap=("folder, {})", "folder, next(iter(tallies.values()), {}))"),
        ),
    ],
    also_right=[
        """
        from collections import Counter

        return {name: Counter(c for row in table if row[1] == name for c in row[0]) for _, name in table}
        """
    ],
)

lesson.task(
    "log_score",
    examples=[
        'log_score(["pay", "pay"], {"pay": 6}, {"pay", "fly"})',
        'log_score(["fly", "cat"], {"pay": 6}, {"pay", "fly"})',
        'log_score(["cat"], {"pay": 6}, {"pay", "fly"})',
    ],
    inputs=chain_inputs(generate_clues_and_counts, generate_extreme_counts),
    hints=[
        'Try "fly" in the second example on paper. What are its count, the total and the kinds?',
        (
            "Add up the folder's counts once. Then, for each clue that is in the vocabulary, smooth its count, take "
            "the logarithm, and add it to a sum."
        ),
    ],
    mistakes=[
        Mistake(
            "skips-too-much",
            "A clue that only other folders have seen is evidence against this one. Do not skip it.",
            swap=("in vocabulary:", "in counts:"),
        ),
        Mistake("skips-nothing", "Skip a clue that is not in the vocabulary.", swap=("clue in vocabulary", "True")),
        Mistake("own-kinds", "`kinds` counts the clues of all the folders.", swap=("len(vocabulary)", "len(counts)")),
        Mistake("total-of-kinds", "The total is the sum of the counts.", swap=("sum(counts.values())", "len(counts)")),
        Mistake("natural-log", "Use the logarithm with base 2: `math.log2`.", swap=("log2", "log")),
    ],
    also_right=[
        """
        known = [clue for clue in clues if clue in vocabulary]
        size = sum(counts.values()) + len(vocabulary)
        return math.log2(math.prod(counts.get(clue, 0) + 1 for clue in known) / size ** len(known))
        """
    ],
)

lesson.task(
    "sort_mail",
    examples=[
        f'sort_mail({EXAMPLE_TABLE}, [["pay", "pay"], ["fly"], ["cat"]])',
        'sort_mail([[["pay"], "bank"], [["fly"], "trips"]], [["fly"], ["pay"]])',
    ],
    inputs=chain_inputs(generate_tables_and_batches, generate_extreme_batches),
    expect=compute_expected_folders,
    forbid=["sklearn"],
    hints=[
        "What does `log_score` need? Which of those things are the same for every message?",
        (
            "First learn: the tallies, one set with the clues of all folders, and the logarithm of each folder's "
            "prior. Then score every folder for each message, and keep the best. Scores are below 0, so do not start "
            "the best score at 0."
        ),
    ],
    mistakes=[
        Mistake(
            "no-prior", "The prior is missing. With no clue, the biggest folder wins.", swap=("starts[folder] + ", "")
        ),
        Mistake("lowest", "Take the highest score. They are below 0, so -3 beats -8.", swap=("max(", "min(")),
        Mistake(
            "own-vocabulary",
            "You give each folder its own vocabulary. There is one, with the clues of all the folders.",
            swap=("tallies[folder], vocabulary", "tallies[folder], set(tallies[folder])"),
        ),
        Mistake(
            "best-starts-at-zero",
            "No score is above 0, so none beats a best score that starts at 0.",
            swap=("max(scores, key=scores.get)", "None"),
        ),
    ],
    also_right=[
        """
        tallies, vocabulary = folder_counts(table), set(sum((row[0] for row in table), []))
        return [
            max((log_score(clues, tallies[f], vocabulary) - math.log2(1 / prior(table, f)), f) for f in tallies)[1]
            for clues in pile
        ]
        """
    ],
    equivalent_shortcuts={"1000000": "No message is long enough to score a million bits."},
)

lesson.task(
    "confusion",
    examples=[
        'confusion(["a", "a", "a", "b"], ["a", "b", "b", "b"], ["a", "b"])',
        'confusion(["a"], ["b"], ["c", "b", "a"])',
    ],
    inputs=chain_inputs(generate_predictions, generate_large_predictions),
    forbid=["sklearn", "crosstab"],
    hints=[
        'One message really is "a", and was sent to "b". Which cell goes up by 1?',
        (
            "Make a new row of zeros for each folder. For each message, find where its real folder and its chosen "
            "folder stand in the list of folders. Add 1 to the cell in that row and column."
        ),
    ],
    mistakes=[
        Mistake(
            "turned",
            "Rows and columns are swapped. A row is a real folder.",
            swap=("actual, predicted", "predicted, actual"),
        ),
        Mistake(
            "one-shared-row",
            "All your rows are the same list: `[row] * n` does not copy it. Make a new list for each row.",
            swap=("[[0] * len(folders) for _ in folders]", "[[0] * len(folders)] * len(folders)"),
        ),
        Mistake("never-above-one", "A cell never gets above 1. Add to what is there.", swap=("+= 1", "= 1")),
    ],
    also_right=[
        "pairs = list(zip(actual, predicted))\nreturn [[pairs.count((a, b)) for b in folders] for a in folders]"
    ],
)

lesson.task(
    "worst_mixup",
    examples=[
        'worst_mixup([[9, 1], [4, 7]], ["a", "b"])',
        'worst_mixup([[9, 0, 5], [3, 8, 3], [1, 0, 6]], ["a", "b", "c"])',
        'worst_mixup([[3, 0], [0, 2]], ["a", "b"])',
    ],
    inputs=chain_inputs(generate_matrices, generate_extreme_matrices),
    expect=compute_expected_mixups,
    hints=[
        "What do the row number and the column number of a cell on the diagonal have in common?",
        (
            "Use one loop for rows and one for columns, and skip the diagonal. Remember the largest cell so far, and "
            "its two folders. Start in such a way that a cell with 0 can win too."
        ),
    ],
    mistakes=[
        Mistake("diagonal", "The diagonal holds the right answers. Leave it out.", swap=(" if i != j", "")),
        Mistake(
            "turned",
            "The real folder, which is the row, comes first.",
            swap=("folders[i], folders[j]", "folders[j], folders[i]"),
        ),
        Mistake(
            "positions", "Those are positions. Return the folders' names.", swap=("folders[i], folders[j]", "i, j")
        ),
        Mistake(
            "zero-never-wins",
            "When there are no mix-ups, no cell beats a largest count that starts at 0. Start lower.",
            body="""
            most = 0
            for i, real in enumerate(folders):
                for j, chosen in enumerate(folders):
                    if i != j and matrix[i][j] > most:
                        most, pair = matrix[i][j], (real, chosen)
            return pair
            """,
        ),
    ],
    also_right=[
        """
        most = -1
        for real, row in zip(folders, matrix):
            for chosen, count in zip(folders, row):
                if real != chosen and count >= most:
                    most, pair = count, [real, chosen]
        return pair
        """
    ],
)

lesson.task(
    "stem",
    examples=[
        'stem("knjigama", ["a", "om", "ama"])',
        'stem("zima", ["ima", "a"])',
        'stem("vlak", ["a", "om"])',
        'stem("studije", ["e", "j"])',
        'stem("banana", ["na"])',
    ],
    inputs=chain_inputs(generate_words_and_endings, generate_long_endings),
    hints=[
        "In the second example, both endings fit. Why is the longer one not cut off?",
        (
            "Try each ending on the whole word. It counts if the word ends with it and enough letters are left. "
            "Remember the longest such ending, and cut it off after the loop."
        ),
    ],
    mistakes=[
        Mistake(
            "first-that-fits",
            "You take the first ending that fits. A later one may be longer.",
            swap=("shortest = rest", "return rest"),
        ),
        Mistake("too-short", "At least 3 letters must be left.", swap=("3 <= ", "")),
        Mistake("needs-four", "Exactly 3 letters left is enough.", swap=("3 <= ", "3 < ")),
        Mistake(
            "several-endings",
            "You cut more than one ending. Always cut from the whole word.",
            swap=("word.remove", "shortest.remove"),
        ),
        Mistake(
            "cuts-inside",
            "`replace` also cuts from the middle of a word. Cut only at its end.",
            swap=("removesuffix(ending)", 'replace(ending, "")'),
        ),
        Mistake(
            "cuts-every-copy",
            "`replace` takes the ending out wherever it stands in the word. Cut only at the end.",
            body="""
            fitting = [end for end in endings if word.endswith(end) and len(word) - len(end) >= 3]
            return word.replace(max(fitting, key=len), "") if fitting else word
            """,
        ),
        Mistake(
            "strips-letters",
            "`rstrip` goes on cutting while it meets any of the ending's letters. Cut by the ending's length.",
            body="""
            fitting = [end for end in endings if word.endswith(end) and len(word) - len(end) >= 3]
            return word.rstrip(max(fitting, key=len, default=""))
            """,
        ),
    ],
    also_right=[
        """
        for cut in range(3, len(word)):
            if word[cut:] in endings:
                return word[:cut]
        return word
        """
    ],
)

lesson.task(
    "my_sorter",
    points=3,
    examples=[
        'my_sorter([["fresh apples", "fruit"], ["green carrots", "vegetables"]], ["apples"])',
        "my_sorter(first_week, practice_texts)",
    ],
    inputs=generate_held_out_mail,
    expect=compute_expected_folders_and_threshold,
    accept="check_accuracy",
    forbid=["sklearn"],
    hints=[
        "Which words in the post bag say nothing about the folder? Which different words mean nearly the same?",
        (
            "Write a helper that turns one text into a list of clues. Use it on the messages and on the new texts, "
            "and give both to `sort_mail`. Begin with plain words, then try ideas from the table, alone and together."
        ),
    ],
    mistakes=[
        Mistake(
            "plain-words",
            "This sorts just as the plain sorter does. Try an idea from the table.",
            swap=("[word[:4] for word in words(text) if word not in common]", "words(text)"),
        ),
        Mistake(
            "clues-on-one-side",
            "Make clues in the same way for the messages that you learn from and for the new ones.",
            swap=("[clues(text) for text in texts]", "[words(text) for text in texts]"),
        ),
        Mistake(
            "ignores-messages",
            "Learn from the `messages` that are passed in, not from `first_week` or `training`.",
            swap=("in messages", "in first_week"),
            reason="not in `messages`",
        ),
    ],
    also_right=[
        """
        def runs(text):
            return [f" {word} "[i : i + 4] for word in words(text) for i in range(len(word) - 1)]

        return sort_mail([[runs(text), folder] for text, folder in messages], [runs(text) for text in texts])
        """,
        """
        def starts(text):
            return [word[:4] for word in words(text) if len(word) > 3]

        return sort_mail([[starts(row[0]), row[1]] for row in messages], [starts(text) for text in texts])
        """,
        """
        def stems(text):
            dull = "i me my you the a to for of in on at is it do can and what how need please".split()
            return [stem(word, ["ing", "ed", "es", "s", "e"]) for word in words(text) if word not in dull]

        return tuple(sort_mail([[stems(row[0]), row[1]] for row in messages], list(map(stems, texts))))
        """,
    ],
    equivalent_shortcuts={"bound": "Any method that is accurate enough is correct."},
)

lesson.task(
    "find_endings",
    examples=[
        'find_endings({"cook", "cooks", "cooking", "pay", "pays"})',
        'find_endings({"work", "worker", "workers"})',
        'find_endings({"go", "going", "sing"})',
    ],
    inputs=chain_inputs(
        generate_vocabularies,
        lambda rng: [({root + ending for root in list_names("international") for ending in ("", "s")},)],
    ),
    hints=[
        'Cut 1, 2 and 3 letters off "workers" in the second example. Which cuts leave a word of the vocabulary?',
        (
            "For each word and each of the three sizes, split the word into a front and an ending. If the front is "
            "long enough and is in the vocabulary, add 1 to that ending's count."
        ),
    ],
    mistakes=[
        Mistake("no-threes", "Endings of 3 letters are missing. `range(1, 3)` stops before 3.", swap=("2, 3]", "2]")),
        Mistake("short-stems", "What is left must be at least 3 letters long.", swap=("len(rest) >= 3 and ", "")),
        Mistake("any-stem", "What is left must be a word of the vocabulary too.", swap=(" and rest in vocabulary", "")),
        Mistake(
            "one-vote-a-word",
            "One word can vote more than once. Try all three cuts.",
            swap=("0) + 1", "0) + 1\n            break"),
        ),
    ],
    also_right=[
        """
        found = [b[len(a) :] for a in vocabulary for b in vocabulary if len(a) > 2 and b.startswith(a)]
        return {ending: found.count(ending) for ending in found if 0 < len(ending) < 4}
        """
    ],
    equivalent_shortcuts={"min(len(rest)": "The length is only compared with 3."},
)

lesson.number(
    "school_share",
    within=0.005,
    why="The school folder is a column. It holds 6 + 18 + 6 = 30 messages, and 18 of them belong there.",
    mistakes={
        0.9: ("row-for-column", "The row is where school messages went. The folder that you open is the column."),
        0.74: ("accuracy", "That is the share of all messages that were sorted correctly."),
    },
)
lesson.choice(
    "many_tries",
    why="The best of many designs is partly the one that happened to suit those messages. That luck does not last.",
    mistakes={"B": ("choosing-is-free", "The sorter did not learn from them, but the student who chose it did.")},
)
lesson.choice(
    "sick_cat",
    why="It skips the words that it does not know, and one of the folders always has the highest score.",
    mistakes={"B": ("knows-its-limits", 'Nothing in `sort_mail` can say "none of these".')},
)
lesson.written(
    "argument",
    points=4,
    rubric=[
        "1 point: names the chosen clues, with a reason why they help when there are few messages.",
        "1 point: gives practice scores for the plain sorter, their own and one more idea. Honest failures count.",
        "1 point: reads the worst mix-up the right way round, and offers a cause that fits its messages.",
        "1 point: gives advice that follows from the scores, with a reason why new mail may go worse.",
    ],
)
