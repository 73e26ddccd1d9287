from beadbox.declare import AnyOrder, Checks, Mistake
from common.extremes import LENGTH, chain_inputs, list_names

lesson = Checks()
lesson.data("penguins")
solution = lesson.solution

FACTS = ["rain", "train late", "wet road", "ice", "night", "lights on", "slow down", "late", "fog"]


def generate_conditions_and_facts(rng):
    yield from [([], []), ([], ["ice"]), (["ice"], []), (["rain"], ["train late"])]
    for condition_count in (1, 2, 3, 4):
        facts = rng.sample(FACTS, 6)
        absent_fact, conditions = facts.pop(), rng.sample(facts, condition_count)
        yield conditions, facts
        for missing_index in range(condition_count):
            yield [*conditions[:missing_index], absent_fact, *conditions[missing_index + 1 :]], facts


def generate_rules_and_facts(rng):
    fact_a, fact_b, fact_c, fact_d = rng.sample(FACTS, 4)
    yield from [
        ([], [fact_a]),
        ([([], fact_a), ([fact_a], fact_b)], []),
        ([([fact_a], fact_b), ([fact_b], fact_a)], [fact_a]),
        ([([fact_a], fact_c), ([fact_b], fact_c)], [fact_a, fact_b]),
    ]
    yield [([fact_a], fact_b), ([fact_a], fact_c), ([fact_b, fact_c], fact_d)], [fact_a]
    chain = rng.sample(FACTS, len(FACTS))
    chain_rules = [([condition], conclusion) for condition, conclusion in zip(chain, chain[1:], strict=False)]
    yield from [(chain_rules, chain[:1]), (chain_rules[::-1], chain[:1])]
    for rule_count in range(2, 10):
        rules = [(rng.sample(FACTS, rng.randint(1, 2)), rng.choice(FACTS)) for _ in range(rule_count)]
        yield rules, rng.sample(FACTS, rng.randint(2, 4))


def sample_integers(rng, count):
    """Return `count` integers. Their sums are exact, so the order of addition never changes the sign of a total."""
    return [rng.randint(-5, 5) for _ in range(count)]


def sample_table(rng, row_count, input_count):
    return [[*sample_integers(rng, input_count), rng.randint(0, 1)] for _ in range(row_count)]


def generate_neurons_and_inputs(rng):
    """Yield neurons whose total is negative, zero or positive. Multiples of 0.5 are exact as floats."""
    for input_count in (1, 2, 3, 5):
        for total in (-3, -0.5, 0, 0.5, 1, 4):
            weights, inputs = sample_integers(rng, input_count), sample_integers(rng, input_count)
            yield [total - sum(weight * value for weight, value in zip(weights, inputs, strict=True)), *weights], inputs


def generate_neurons_and_tables(rng):
    for row_count in (1, 2, 3, 4, 5, 6, 8, 12):
        input_count = rng.randint(1, 4)
        yield sample_integers(rng, input_count + 1), sample_table(rng, row_count, input_count)


def generate_neurons_and_rows(rng):
    for neuron, inputs in list(generate_neurons_and_inputs(rng))[::2]:
        yield from [(neuron, [*inputs, label]) for label in (0, 1)]


def generate_training_inputs(rng):
    yield solution.light, 5
    for row_count, epoch_count in [(1, 1), (3, 0), (2, 1), (4, 1), (5, 2), (6, 2), (7, 3), (8, 4), (9, 7), (6, 12)]:
        yield sample_table(rng, row_count, rng.randint(1, 4)), epoch_count


def sample_layer(rng, input_count):
    return [sample_integers(rng, input_count + 1) for _ in range(rng.randint(1, 4))]


def generate_layers_and_inputs(rng):
    for input_count in [1, 2, 3, 4] * 3:
        yield sample_layer(rng, input_count), sample_integers(rng, input_count)


def generate_networks_and_inputs(rng):
    """Yield output neurons whose total is 0 or 1, at the threshold, to expose any error in the hidden layer."""
    for hidden_layer, inputs in generate_layers_and_inputs(rng):
        weights = [rng.choice([-3, -2, 2, 3]) for _ in hidden_layer]
        total = sum(weight * value for weight, value in zip(weights, solution.layer(hidden_layer, inputs), strict=True))
        yield from [(hidden_layer, [margin - total, *weights], inputs) for margin in (0, 1)]


def generate_network_training_inputs(rng):
    for rows, epoch_count in generate_training_inputs(rng):
        yield sample_layer(rng, len(rows[0]) - 1), rows, epoch_count


# A perceptron needs 193 epochs to fit these rows.
SLOW_CONVERGENCE_TABLE = [
    list(map(int, row)) for row in ["0011100", "1011011", "1001110", "1101001", "1010000", "1111010", "1111111"]
]


def generate_long_conditions(_rng):
    facts = list_names("f")
    yield from [(facts, facts[::-1]), (facts, facts[:-1])]


def generate_large_rule_sets(_rng):
    facts = list_names("f", 103)
    yield [([], fact) for fact in facts], []
    yield [(facts[-1:], "late"), ([], facts[-1])], facts


def generate_long_chain(_rng):
    """Yield a chain of rules in reverse order, so each of 102 iterations derives one fact."""
    yield [([str(index)], str(index + 1)) for index in reversed(range(102))], ["0"]


def generate_extreme_neurons(_rng):
    """Yield neurons whose total is just above 0. Powers of two add up exactly."""
    yield [-1, 1], [1 + 2**-24]
    yield [1 + 2**-24, -1], [1]
    yield [-(2.0**40), 1], [2.0**40 + 1]
    yield [0.5 - LENGTH, *[1] * LENGTH], [1] * LENGTH


def generate_extreme_rows(rng):
    for neuron, inputs in generate_extreme_neurons(rng):
        yield neuron, [*inputs, 0]


def generate_extreme_tables(rng):
    for neuron, row in generate_extreme_rows(rng):
        yield neuron, [row]
    yield [1, 1], [[1, 0]] * LENGTH


def generate_extreme_training_inputs(rng):
    yield [[31, 1], [30, 0]], 600
    yield [[0, 0]] * LENGTH + [[1, 1]], 1
    yield [[*sample_integers(rng, LENGTH), 1]], 1
    yield [[2**-24, 2.0**40, 1]], 1


def generate_extreme_layers(rng):
    for neuron, inputs in generate_extreme_neurons(rng):
        yield [neuron], inputs
    yield [[1, 0]] * LENGTH, [1]


def generate_extreme_networks(rng):
    """Yield networks whose output neuron fires only if every hidden neuron does."""
    for hidden_layer, inputs in generate_extreme_layers(rng):
        yield hidden_layer, [0.5 - len(hidden_layer), *[1] * len(hidden_layer)], inputs


def generate_extreme_network_training_inputs(rng):
    identity = [[0, *(int(row_index == column_index) for column_index in range(6))] for row_index in range(6)]
    yield identity, SLOW_CONVERGENCE_TABLE, LENGTH
    yield [[0, 1]], [[0, 0]] * LENGTH + [[1, 1]], 1
    for hidden_layer, inputs in generate_extreme_layers(rng):
        yield hidden_layer, [[*inputs, 1]], 1


lesson.task(
    "applies",
    examples=[
        'applies(["rain", "night"], ["night", "fog", "rain"])',
        'applies(["rain", "night"], ["rain"])',
        'applies([], ["fog"])',
        'applies(["rain", "night"], ["night"])',
    ],
    inputs=chain_inputs(generate_conditions_and_facts, generate_long_conditions),
    hints=[
        "How many missing conditions does it take to know that the answer is `False`?",
        "Go through the conditions. As soon as one is not among the facts, answer no. Answer yes only after the "
        "loop has ended.",
    ],
    mistakes=[
        Mistake(
            "any-condition",
            "One true condition is enough for your rule. It needs every one.",
            body="return any(condition in facts for condition in conditions)",
        ),
        Mistake(
            "returns-in-loop",
            "You decide after the first condition. You can only say `True` when you have seen them all.",
            swap=("return True", "    return True"),
        ),
        Mistake(
            "wrong-way-round",
            "You ask whether every fact is a condition. Extra facts do no harm: ask it the other way round.",
            body="return all(fact in conditions for fact in facts)",
        ),
        Mistake(
            "first-only",
            "Both of your answers are inside the loop, so only the first condition counts. Say `True` after the loop.",
            body="return not conditions or conditions[0] in facts",
        ),
    ],
    also_right=[
        "return set(conditions) <= set(facts)",
        "return sum(c in facts for c in conditions) == len(conditions)",
    ],
)

lesson.task(
    "new_facts",
    examples=[
        'new_facts([(["rain"], "wet"), (["wet"], "slow")], ["rain"])',
        'new_facts([(["fog"], "slow"), (["ice"], "slow")], ["fog", "ice"])',
        'new_facts(rule_book, ["road closed", "call the office"])',
    ],
    inputs=chain_inputs(generate_rules_and_facts, generate_large_rule_sets),
    expect=lambda rules, facts: AnyOrder(solution.new_facts(rules, facts)),
    keeps_inputs=True,
    hints=[
        "A conclusion must pass three tests to get into your list. Can you find all three in the task?",
        "Start with an empty list. Add a rule's conclusion if the rule applies, the conclusion is not a fact, and"
        " it is not in your list yet.",
    ],
    mistakes=[
        Mistake("already-known", "You list a conclusion that is already a fact.", swap=("facts + found", "found")),
        Mistake("listed-twice", "Two rules can have the same conclusion. List it once.", swap=(" + found", "")),
        Mistake(
            "thinks-ahead",
            "You use a conclusion in the round that found it. Test the rules against the given facts only.",
            swap=("conditions, facts)", "conditions, facts + found)"),
        ),
    ],
    also_right=["return sorted({rule[1] for rule in rules if applies(rule[0], facts)} - set(facts))"],
)

lesson.task(
    "infer",
    examples=[
        'infer([(["wet"], "slow"), (["rain"], "wet")], ["rain"])',
        'infer(rule_book, ["road closed"])',
        'infer(rule_book, ["road closed", "radio works"])',
    ],
    inputs=chain_inputs(generate_rules_and_facts, generate_large_rule_sets, generate_long_chain),
    expect=lambda rules, facts: AnyOrder(solution.infer(rules, facts)),
    keeps_inputs=True,
    hints=[
        "You do not know how many rounds it takes. Which kind of loop runs until something happens?",
        "Make a copy of the facts. Ask `new_facts` what follows from the copy. While it finds something, add that"
        " to the copy and ask again.",
    ],
    mistakes=[
        Mistake("one-round", "You stop after one round. Go on until a round finds nothing new.", swap=("while", "if")),
        Mistake(
            "loses-the-start",
            "The starting facts are missing. They belong in the answer too.",
            swap=("return known", "return known[len(facts):]"),
        ),
        Mistake(
            "changes-the-facts",
            "You add to the caller's own list. `list(facts)` makes a copy to work on.",
            body="while new_facts(rules, facts):\n    facts += new_facts(rules, facts)\nreturn facts",
        ),
        Mistake(
            "list-in-a-list",
            "You add a whole list as one fact. `append` adds one item; `+` joins two lists.",
            body="known = list(facts)\nknown.append(new_facts(rules, known))\nreturn known",
        ),
    ],
    also_right=[
        "more = new_facts(rules, facts)\nreturn infer(rules, more + facts) if more else facts",
        """
        known = set(facts)
        for _ in rules:
            for conditions, conclusion in rules:
                if applies(conditions, known):
                    known.add(conclusion)
        return known
        """,
    ],
)

lesson.task(
    "fires",
    examples=["fires([-1, 2, 2], [0, 1])", "fires([-4, 3, 1], [1, 1])", "fires([5, -2], [2])", "fires([1, -3], [1])"],
    inputs=chain_inputs(generate_neurons_and_inputs, generate_extreme_neurons),
    hints=[
        "The first input is at position 0. At which position of the neuron is its weight?",
        "Start a total at the bias. For each input, add the input times its weight. After the loop, compare the "
        "total with 0.",
    ],
    mistakes=[
        Mistake("fires-at-zero", "At a total of exactly 0, the neuron must stay quiet.", swap=("> 0", ">= 0")),
        Mistake("no-bias", "The bias is missing from your total.", swap=("neuron[0]", "0")),
        Mistake(
            "bias-as-weight",
            "You multiply the first input by the bias. The weights start at position 1.",
            swap=("i + 1", "i"),
        ),
        Mistake("returns-total", "That is the total. Turn it into 1 or 0.", swap=("1 if total > 0 else 0", "total")),
    ],
    also_right=["bias, *weights = neuron\nreturn sum(w * x for w, x in zip(weights, inputs)) > -bias"],
)

lesson.task(
    "count_wrong",
    examples=["count_wrong([-1, 1, 1], doors)", "count_wrong([-1, 1, 1], bell)", "count_wrong([-1, 1, 1], light)"],
    inputs=chain_inputs(generate_neurons_and_tables, generate_extreme_tables),
    hints=[
        "For one row: what does the neuron say, and what should it say?",
        "Start a count at 0. For each row, ask `fires` about its inputs. Add 1 if the answer is not the label. "
        "Return the count after the loop.",
    ],
    mistakes=[
        Mistake("counts-right", "You count the rows that are right.", swap=("!=", "==")),
        Mistake(
            "a-share", "That is a share. Return the number of rows.", swap=("return wrong", "return wrong / len(table)")
        ),
        Mistake(
            "mistakes-cancel",
            "Firing wrongly and staying quiet wrongly cancel in your sum. Each counts as one mistake.",
            body="return sum(row[-1] - fires(neuron, row[:-1]) for row in table)",
        ),
        Mistake(
            "returns-in-loop",
            "Only the first row counts. Is `return` inside the loop? Move it left, so that the loop ends first.",
            swap=("return wrong", "    return wrong"),
        ),
    ],
    also_right=["return sum(abs(label - fires(neuron, inputs)) for *inputs, label in table)"],
)

lesson.task(
    "nudge",
    examples=["nudge([0, 0, 0], [2, 5, 1])", "nudge([1, 1, 1], [2, 5, 0])", "nudge([1, 1, 1], [2, 5, 1])"],
    inputs=chain_inputs(generate_neurons_and_rows, generate_extreme_rows),
    keeps_inputs=True,
    hints=[
        "Which line of the table fits the first example? Which two things must you compare to know?",
        "Copy the neuron, and ask `fires` about the row's inputs. If it is wrong, change the copy's bias. Then go"
        " through the inputs, and change the weight that belongs to each.",
    ],
    mistakes=[
        Mistake(
            "wrong-way",
            "You push the wrong way. A neuron that should have fired needs a higher total.",
            swap=("+ push", "- push"),
        ),
        Mistake("bias-stays", "The bias must learn too.", swap=("neuron[0] + push", "neuron[0]")),
        Mistake("ignores-input", "Every weight moves by 1. Move each by its own input.", swap=(" * row[i - 1]", "")),
        Mistake(
            "always-nudges",
            "You change the neuron even when it was right. First ask what it answers.",
            swap=("row[-1] - fires(neuron, row[:-1])", "1 if row[-1] else -1"),
        ),
        Mistake(
            "next-input",
            "Each weight gets its neighbour's input. The neuron starts with a bias, but the row does not.",
            swap=("i - 1", "i"),
        ),
    ],
    also_right=[
        """
        if fires(neuron, row[:-1]) == row[-1]:
            return neuron
        return [w + x if row[-1] == 1 else w - x for w, x in zip(neuron, [1] + row)]
        """
    ],
)

lesson.task(
    "train",
    examples=["train(doors, 0)", "train(doors, 1)", "train(doors, 10)", "train([[3, 1], [1, 0]], 2)"],
    inputs=chain_inputs(generate_training_inputs, generate_extreme_training_inputs),
    forbid=["sklearn"],
    hints=[
        "A row has some inputs and one label. How many numbers does its neuron have?",
        "Make a list of that many zeros. Put a loop over the rows inside a loop over the rounds. Each time, keep "
        "the nudged neuron in place of the old one.",
    ],
    mistakes=[
        Mistake("forgets", "The neuron never changes. Keep what `nudge` gives back.", swap=("neuron = nudge", "nudge")),
        Mistake("one-round", "You always train for one round. Use `rounds`.", swap=("range(rounds)", "range(1)")),
        Mistake("starts-at-one", "The bias and the weights must start at 0.", swap=("[0] *", "[1] *")),
        Mistake(
            "two-inputs-only",
            "Not every table has two inputs. The length of a row tells you how long the neuron is.",
            swap=("len(table[0])", "3"),
        ),
    ],
    also_right=[
        """
        neuron = [0] * len(table[0])
        for row in table * rounds:
            neuron = nudge(neuron, row)
        return neuron
        """,
        """
        neuron = [0.0 for _ in table[0]]
        while rounds > 0 and count_wrong(neuron, table) > 0:
            for i in range(len(table)):
                neuron = nudge(neuron, table[i])
            rounds -= 1
        return neuron
        """,
    ],
)

lesson.task(
    "layer",
    examples=["layer([[0, 1, 1], [-1, 1, 1]], [1, 0])", "layer([[0, 1], [0, -1], [9, -1]], [4])"],
    inputs=chain_inputs(generate_layers_and_inputs, generate_extreme_layers),
    hints=[
        "Which of your functions gives the answer of one neuron?",
        "Start with an empty list. For each neuron, add its answer to the list. Return the list after the loop.",
    ],
    mistakes=[
        Mistake(
            "one-answer",
            "That is the first neuron's answer. Collect the answers of all of them in a list.",
            body="return fires(neurons[0], inputs)",
        ),
        Mistake(
            "drops-an-input",
            "These inputs have no label at the end, so do not cut anything off.",
            swap=("inputs", "inputs[:-1]"),
        ),
    ],
    also_right=[
        "answers = []\nfor i in range(len(neurons)):\n    answers += [fires(neurons[i], inputs)]\nreturn answers"
    ],
)

lesson.task(
    "network",
    examples=[
        "network([[0, 1], [5, -1]], [-1, 1, 1], [3])",
        "network([[0, 1], [5, -1]], [-1, 1, 1], [8])",
        "network([[0, 1], [5, -1]], [1, -1, -1], [3])",
    ],
    inputs=chain_inputs(generate_networks_and_inputs, generate_extreme_networks),
    hints=[
        "What are the inputs of the last neuron? Which of your functions works them out?",
        "First get the hidden layer's answers. Then ask whether the last neuron fires when those are its inputs.",
    ],
    mistakes=[
        Mistake(
            "skips-the-layer",
            "Your last neuron sees the raw inputs. It should see only the hidden layer's answers.",
            swap=("layer(hidden, inputs)", "inputs"),
        ),
        Mistake(
            "stops-at-the-layer",
            "These are the hidden layer's answers. Pass them on to the last neuron.",
            body="return layer(hidden, inputs)",
        ),
        Mistake(
            "answer-in-a-list",
            "Your answer is inside a list. `last` is one neuron, so return one number.",
            swap=("fires(last,", "layer([last],"),
        ),
    ],
    also_right=["return layer([last], [fires(neuron, inputs) for neuron in hidden])[0]"],
)

lesson.task(
    "train_last",
    examples=[
        "train_last([[0, 1], [5, -1]], [[-2, 0], [3, 1], [8, 0]], 1)",
        "train_last([[0, 1], [5, -1]], [[-2, 0], [3, 1], [8, 0]], 9)",
        "train_last([[0, 1, -1], [0, -1, 1], [0, 1, 0]], light, 5)",
    ],
    inputs=chain_inputs(generate_network_training_inputs, generate_extreme_network_training_inputs),
    keeps_inputs=True,
    forbid=["sklearn"],
    hints=[
        "What would the table look like to the last neuron? Write it on paper for the first example.",
        "Build a new table. Each new row holds the hidden layer's answers to the old row's inputs, and then the "
        "old label. Task 7 can do the rest.",
    ],
    mistakes=[
        Mistake(
            "skips-the-layer",
            "You train on the raw table. First let the hidden layer answer each row.",
            swap=("train(seen", "train(table"),
        ),
        Mistake(
            "loses-the-label",
            "Your new rows have no label, so the last hidden answer is taken for it.",
            swap=(" + [row[-1]]", ""),
        ),
        Mistake(
            "sized-for-the-row",
            "Check the length of your last neuron. It needs a bias, and one weight for each hidden neuron.",
            body="""
            last = [0] * len(table[0])
            for row in table * rounds:
                last = nudge(last, layer(hidden, row[:-1]) + [row[-1]])
            return last
            """,
        ),
    ],
    also_right=[
        """
        last = [0] * (len(hidden) + 1)
        for *inputs, label in table * rounds:
            last = nudge(last, [*layer(hidden, inputs), label])
        return last
        """
    ],
)

lesson.number(
    "last_weight",
    why="The total is 1 + 6 − 4 = 3, so it fires, but the label is 0. The last input is subtracted: −1 − 4 = −5.",
    mistakes={
        3: ("wrong-way", "It fired, but should not have. So the input is subtracted."),
        -1: ("no-nudge", "The total is 3, so it fires. The label is 0, so it is wrong and must change."),
        -2: ("ignores-input", "Only the bias moves by 1. A weight moves by its own input."),
    },
)
lesson.choice(
    "light_cure",
    why="No straight line separates the four corners, however it is found. A hidden layer moves the corners.",
    mistakes={
        "B": ("more-rounds", "Training only moves the line, and no line is right."),
        "C": ("other-start", "Wherever it starts, one neuron is one straight line."),
        "D": ("other-order", "The order changes which lines it tries, but no line is right."),
    },
)
lesson.written(
    "learned_driver",
    rubric=[
        "1 point: a network knows only what its examples show, so it too can fail on a case that it never met.",
        "1 point: a sensible request, such as examples or tests of emergencies, or a person who can take over.",
    ],
)
