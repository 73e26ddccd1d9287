from collections import Counter
from itertools import product
from math import prod

from beadbox.declare import Checks, Mistake, Odds, OneOf
from common.extremes import HUGE, LENGTH, TINY, chain_inputs

lesson = Checks()


def sample_design(rng, height, width, density=0.5):
    return [[int(rng.random() < density) for _ in range(width)] for _ in range(height)]


def freeze_design(design):
    return tuple(map(tuple, design))


def generate_designs(rng):
    yield from [([[0, 0], [0, 0]],), ([[1], [1]],), ([[0, 0, 0], [1, 1, 1], [1, 1, 1]],)]
    yield ([[1, 0, 0, 1, 0], [0, 1, 0, 0, 1], [0, 0, 1, 0, 0], [1, 1, 0, 0, 1]],)
    for height, width in [(2, 3), (2, 6), (3, 4), (3, 7), (4, 5), (4, 8), (5, 6), (7, 11)]:
        yield (sample_design(rng, height, width, rng.uniform(0.3, 0.6)),)


def generate_rows_and_indexes(rng):
    yield from [([1], 0), ([0], 0), ([1, 1, 1], 1)]
    width = rng.randint(5, 6)
    for block_index, x in product(range(width), repeat=2):
        yield [int(index == block_index) for index in range(width)], x


def generate_rows(rng):
    yield from [([0],), ([1],), ([0, 0, 1, 0],), ([0, 0, 1, 1, 0, 0, 0, 1, 0],)]
    for width in range(3, 12):
        yield (sample_design(rng, 1, width)[0],)


def generate_designs_and_scores(rng):
    """Yield distinct scores, so that every correct solution has the same distribution."""
    designs = [[[0], [1]], [[1], [0]], [[1], [1]], [[0], [0]]]
    yield designs[:2], sorted(rng.sample(range(-30, 0), 2))
    yield designs, rng.sample(range(-20, 90), 4)


def compute_selection_probabilities(designs, scores):
    """Return the probability that `select` returns each design. Equal scores must imply equal designs."""
    pair_counts, lower_count = Counter(), 0
    for (_, design), count in sorted(Counter(zip(scores, map(freeze_design, designs), strict=True)).items()):
        pair_counts[design] += (lower_count + count) ** 2 - lower_count**2
        lower_count += count
    return {design: pair_counts[design] / len(designs) ** 2 for design in map(freeze_design, designs)}


def generate_parents(rng):
    mother = sample_design(rng, 5, 2)
    yield mother, [[1 - cell for cell in row] for row in mother]


def compute_crossover_probabilities(mother, father):
    child_counts = Counter(freeze_design([*mother[:cut], *father[cut:]]) for cut in range(1, len(mother)))
    return {child: count / child_counts.total() for child, count in child_counts.items()}


def generate_designs_and_rates(rng):
    yield from [(sample_design(rng, 3, 5), 0), (sample_design(rng, 4, 2), 1)]
    yield sample_design(rng, 30, 30), rng.uniform(0.15, 0.25)


def generate_populations(rng):
    """Yield populations in which equal scores imply equal designs.

    The last is large enough to test the distribution of the children in a single call.
    """
    yield [sample_design(rng, 3, 2)], [4], 0.5
    for design_count, rate in [(2, 1), (4, 0), (5, 1)]:
        yield [sample_design(rng, 3, 2) for _ in range(design_count)], rng.sample(range(-40, 0), design_count), rate
    cells = rng.sample([0] * 200 + [1] * 200, 400)
    yield [[[cell], [cell]] for cell in cells], [3 - 7 * cell for cell in cells], 0.1


def compute_expected_generation(designs, scores, rate):
    selection, weights = compute_selection_probabilities(designs, scores), Counter()
    for mother, father in product(selection, repeat=2):
        for child, probability in compute_crossover_probabilities(mother, father).items():
            for mutant, mutation_probability in enumerate_mutations(child, rate):
                weights[mutant] += selection[mother] * selection[father] * probability * mutation_probability
    total = weights.total()
    best_design = max(zip(scores, map(freeze_design, designs), strict=True))[1]
    return OneOf([best_design]), Odds({child: probability / total for child, probability in weights.items()})


def enumerate_mutations(design, rate):
    cell_outcomes = [(flip, probability) for flip, probability in [(0, 1 - rate), (1, rate)] if probability]
    for outcomes in product(cell_outcomes, repeat=len(design) * len(design[0])):
        flips = (flip for flip, _ in outcomes)
        yield (
            freeze_design([[cell ^ next(flips) for cell in row] for row in design]),
            prod(probability for _, probability in outcomes),
        )


def generate_large_designs(_rng):
    """Yield a wide design and tall ones. Those have one column, so a search of every path of blocks stays fast."""
    yield ([[0] * (LENGTH - 1) + [1], [1] * LENGTH],)
    for gap_index in (None, 5, LENGTH - 5):
        yield ([[int(row_index != gap_index)] for row_index in range(LENGTH)],)


def generate_large_tournament(_rng):
    """Yield designs whose best is beyond index 100, with scores of at most -1e12."""
    designs = [[[0], [1]]] * 20 + [[[1], [0]]] * 80 + [[[1], [1]]] * 30
    yield designs, [-2 * 10**12] * 20 + [-3 * 10**12] * 80 + [-(10**12)] * 30


def generate_tall_parents(_rng):
    """Yield parents that differ only in row 19, so the 5 cuts above it give the mother's design."""
    mother = [[0]] * 25
    yield mother, [*mother[:19], [1], *mother[20:]]


def generate_extreme_mutations(rng):
    yield from [(sample_design(rng, LENGTH, 1), 1), (sample_design(rng, 2, LENGTH), 1)]
    # Rounded down to a whole percentage, the first rate gives 0 flips instead of 25. Rounded up, the second gives 26
    # instead of 0. Two draws of 36 by 36 cells are just enough for either difference to be significant.
    for rate in (0.0095, 0.0001):
        yield sample_design(rng, 36, 36, density=0), rate


def generate_extreme_populations(_rng):
    for scale in (TINY, HUGE):
        yield [[[0], [1]], [[1], [0]]], [-2 * scale, -scale], 0
    yield [[[0], [0]]] * LENGTH + [[[1], [1]]], [0] * LENGTH + [1], 0


lesson.task(
    "weight",
    examples=["weight(stool)", "weight([[0, 1], [0, 0]])"],
    inputs=chain_inputs(generate_designs, generate_large_designs),
    hints=[
        "A row holds only 0 and 1. What does its sum tell you?",
        "Start a total at 0. Go through the rows, and add the blocks of each.",
    ],
    mistakes=[
        Mistake("counts-air", "You count the air too. Only a 1 is a block.", swap=("sum(row)", "len(row)")),
        Mistake(
            "floor-only",
            "Only the first row counts. Add up all the rows before you return.",
            body="return sum(design[0])",
        ),
    ],
    also_right=["return len([cell for row in design for cell in row if cell == 1])"],
)

lesson.task(
    "held_up",
    examples=[
        "held_up([0, 1, 0, 0], 2)",
        "held_up([0, 1, 0, 0], 3)",
        "held_up([0, 0, 0, 1], 0)",
        "held_up([0, 1, 0, 0], 0)",
        "held_up([0, 0, 1, 0], 1)",
    ],
    inputs=chain_inputs(generate_rows_and_indexes, lambda rng: [([0] * LENGTH + [1], LENGTH - 1)]),
    hints=[
        "Which three positions matter? Do all three exist when `x` is at an edge?",
        "Try each of the three positions. Skip one that is below 0 or past the end. One block is enough for True.",
    ],
    mistakes=[
        Mistake(
            "wraps-round",
            "At the left edge you look at position -1, and for Python that is the far right of the row.",
            body="return any(below[i] for i in (x - 1, x, x + 1) if i < len(below))",
        ),
        Mistake(
            "empty-slice",
            "At the left edge your slice starts at -1, which is the far right of the row.",
            swap=("max(x - 1, 0)", "x - 1"),
        ),
        Mistake(
            "no-right", "You miss the block on the right. A slice or a range stops before its end.", swap=("+ 2", "+ 1")
        ),
        Mistake(
            "past-the-edge",
            "At the right edge you look outside the row. Make sure that the position exists first.",
            body="return any(below[i] for i in (x - 1, x, x + 1) if i >= 0)",
        ),
    ],
    also_right=[
        "return any(block and abs(i - x) <= 1 for i, block in enumerate(below))",
        "padded = [0] + below + [0]\nreturn padded[x] or padded[x + 1] or padded[x + 2]",
    ],
)

lesson.task(
    "settle",
    examples=["settle([[1, 0, 0], [0, 1, 1]])", "settle([[1, 0, 0], [0, 0, 1], [0, 0, 1]])", "settle(stool)"],
    inputs=chain_inputs(generate_designs, generate_large_designs),
    keeps_inputs=True,
    hints=[
        "Which row can you be sure of first? Which row comes next?",
        "Start the new design with the floor. Build each next row: a block stays only if the last row of the new "
        "design holds it up.",
    ],
    mistakes=[
        Mistake(
            "fallen-holds",
            "A block that has fallen still holds others up. Look at the row below as it is after the fall.",
            swap=("standing[-1]", "design[len(standing) - 1]"),
        ),
        Mistake(
            "air-becomes-wood",
            "New blocks appear. Air stays air, even where a block would be held up.",
            swap=("[block if", "[1 if"),
        ),
        Mistake(
            "no-floor", "The floor row is missing from your design.", swap=("return standing", "return standing[1:]")
        ),
    ],
    also_right=[
        """
        new = [row[:] for row in design]
        for y in range(1, len(new)):
            for x in range(len(new[y])):
                if not held_up(new[y - 1], x):
                    new[y][x] = 0
        return new
        """
    ],
)

lesson.task(
    "fitness",
    examples=["fitness(stool)", "fitness([[0, 0], [1, 1]])"],
    inputs=chain_inputs(generate_designs, generate_large_designs),
    hints=[
        "The stool scores 22, which is 30 − 8. Where do the 30 and the 8 come from?",
        "Let the design settle, and count the blocks in its last row. For the cost, weigh the design as it was before.",
    ],
    mistakes=[
        Mistake(
            "floating-top",
            "Top blocks that fall earn points too. Let the design settle first.",
            swap=("settle(design)", "design"),
        ),
        Mistake(
            "free-wood",
            "You pay only for the blocks that stay up. Fallen ones cost too.",
            swap=("weight(design)", "weight(settle(design))"),
        ),
        Mistake("floor-for-top", "You reward the floor. The top is the last row.", swap=("[-1]", "[0]")),
    ],
    also_right=["return -weight(design) + sum(10 for block in settle(design).pop() if block)"],
)

lesson.task(
    "select",
    examples=[
        "select([[[1], [1]], [[1], [0]]], [8, -1])",
        "select([[[0], [1]]], [5])",
        "select([[[1], [1]], [[1], [0]]], [2, 7])",
    ],
    inputs=chain_inputs(generate_designs_and_scores, generate_large_tournament),
    draws=300,
    expect=lambda designs, scores: Odds(compute_selection_probabilities(designs, scores)),
    hints=[
        "If you pick a position, you know both a design and its score. How many picks do you need?",
        "Pick two random positions. Compare the scores at those positions. Return the design at the better one.",
    ],
    mistakes=[
        Mistake("loser", "The lower score wins your contest.", swap=(">", "<")),
        Mistake(
            "ignores-scores",
            "The winner does not follow `scores`. Compare the two scores, not the designs.",
            swap=("scores[first] > scores[second]", "designs[first] > designs[second]"),
        ),
        Mistake(
            "never-the-worst",
            "The worst design never wins. Make two separate picks, so that it can meet itself.",
            body="return max(random.sample(list(zip(scores, designs)), min(2, len(designs))))[1]",
            reason="300 times, not about 225",
        ),
        Mistake(
            "returns-position",
            "That is the winner's position. Return the design itself.",
            body="return max(random.choices(range(len(designs)), k=2), key=scores.__getitem__)",
        ),
        Mistake(
            "returns-score",
            "That is the winner's score. Return the design that has it.",
            body="return max(random.choices(scores, k=2))",
        ),
    ],
    also_right=[
        "return max(random.choices(list(zip(scores, designs)), k=2))[1]",
        """
        a, b = random.randint(0, len(scores) - 1), random.randint(0, len(scores) - 1)
        return [row[:] for row in designs[b if scores[b] >= scores[a] else a]]
        """,
    ],
)

lesson.task(
    "crossover",
    examples=["crossover([[1], [1], [1]], [[0], [0], [0]])", "crossover([[1, 0], [1, 0]], [[0, 0], [1, 1]])"],
    inputs=chain_inputs(generate_parents, generate_tall_parents),
    draws=120,
    keeps_inputs=True,
    expect=lambda mother, father: Odds(compute_crossover_probabilities(mother, father)),
    hints=[
        "The parents have 3 rows. How many rows can the mother give, at least and at most?",
        "Choose at random how many rows the mother gives, but never none or all. Take those from her, and the "
        "rest from the father.",
    ],
    mistakes=[
        Mistake(
            "all-father", "Sometimes the mother gives no row. The lowest cut is above row 0.", swap=("(1, ", "(0, ")
        ),
        Mistake(
            "all-mother",
            "Sometimes the father gives no row. `randint` can give its upper end too.",
            swap=("randrange", "randint"),
        ),
        Mistake(
            "swapped",
            "The parents are swapped. The mother gives the rows that start at the floor.",
            swap=("mother[:cut] + father", "father[:cut] + mother"),
        ),
        Mistake(
            "always-middle",
            "You always cut in the same place. Choose the cut at random.",
            swap=("random.randrange(1, len(mother))", "len(mother) // 2"),
        ),
    ],
    also_right=[
        """
        last = random.randint(0, len(father) - 2)
        return [list(mother[y] if y <= last else father[y]) for y in range(len(father))]
        """
    ],
    equivalent_shortcuts={"[:100]": "It differs only above 100 rows, which are too slow to draw 120 times."},
)

lesson.task(
    "mutate",
    examples=[
        "mutate([[1, 0], [0, 0]], 0)",
        "mutate([[1, 0], [0, 0]], 1)",
        "mutate([[0, 1] * 10 for y in range(20)], 0.5)",
    ],
    inputs=chain_inputs(generate_designs_and_rates, generate_extreme_mutations),
    draws=2,
    keeps_inputs=True,
    expect=lambda design, rate: None,
    accept="check_mutation",
    hints=[
        "How can one random number decide whether one cell flips?",
        "Build a new row for each old row. For each cell, get a new random number. If it is below the rate, add "
        "the opposite of the cell.",
    ],
    mistakes=[
        Mistake("backwards", "Cells stay with probability `rate`. They should flip with it.", swap=("<", ">=")),
        Mistake(
            "only-adds", "Air becomes wood, but wood never becomes air.", swap=("1 - cell", "1"), reason="of wood, none"
        ),
        Mistake(
            "one-throw-a-row",
            "One throw decides a whole row. Throw again for every cell.",
            body="return [[1 - cell for cell in row] if random.random() < rate else row for row in design]",
            reason="in one row",
        ),
        Mistake(
            "changes-parent",
            "You change the parent too. A copy of the outer list still shares its rows: build new rows.",
            swap=(
                "child.append([1 - cell if random.random() < rate else cell for cell in row])",
                "row[:] = [1 - cell if random.random() < rate else cell for cell in row]\n    child.append(row)",
            ),
            reason="changed the input",
        ),
    ],
    also_right=[
        "return [[random.choices([cell, 1 - cell], [1 - rate, rate])[0] for cell in row] for row in design]",
        "return [[not cell if random.random() >= 1 - rate else cell for cell in row] for row in design]",
    ],
    equivalent_shortcuts=dict.fromkeys(
        ["rounding", "tolerance"], "A probability changes by under 1e-4, which no sample shows."
    )
    | {"clamp": "`rate` is at most 1."},
)

lesson.task(
    "next_generation",
    examples=[
        "next_generation([[[1], [0]], [[1], [1]]], [-1, 8], 0)",
        "next_generation([[[1], [1]], [[1], [1]]], [8, 8], 1)",
        "next_generation([[[n % 2], [n % 2]] for n in range(400)], [0, 8] * 200, 0)",
    ],
    inputs=chain_inputs(generate_populations, generate_extreme_populations),
    expect=compute_expected_generation,
    accept="check_generation",
    hints=[
        "The old list has 40 designs. How many children do you need?",
        "Start a new list with the best design. Until it is full: select a mother, select a father, cross them, "
        "and add the mutated child.",
    ],
    mistakes=[
        Mistake(
            "grows",
            "The generation grows. The best design takes one of the places.",
            swap=(" - 1", ""),
            reason="has 3 designs, but should have 2",
        ),
        Mistake(
            "loses-best",
            "The best design is not first. Find it by its score, and do not mutate it.",
            swap=("scores.index(max(scores))", "0"),
            reason="The first design",
        ),
        Mistake(
            "one-parent",
            "Mother and father are always the same design. Call `select` once for each.",
            swap=("select(designs, scores), select(designs, scores)", "*[select(designs, scores)] * 2"),
            reason="(0,)) 0 times",
        ),
        Mistake(
            "no-mutation",
            "The children are not mutated. `mutate` gives back a new design: keep that one.",
            swap=("mutate(child, rate)", "child"),
        ),
    ],
    also_right=[
        """
        children = []
        while len(children) + 1 < len(designs):
            father, mother = select(designs, scores), select(designs, scores)
            children.insert(0, mutate(crossover(mother, father), rate))
        return [max(zip(scores, designs))[1]] + children
        """
    ],
    equivalent_shortcuts={"round(rate": "A probability changes by under 1e-4, which no sample shows."},
)

lesson.task(
    "stance",
    examples=["stance([0, 0, 1, 1, 0, 1, 0])", "stance([0, 1, 0])", "stance([0, 0])"],
    inputs=chain_inputs(generate_rows, lambda rng: [([0] + [1] * LENGTH,)]),
    keeps_inputs=True,
    hints=[
        "In the first example, at which positions are the blocks? Which two of them matter?",
        "Collect the positions that hold a block. If there are enough, subtract the first from the last.",
    ],
    mistakes=[
        Mistake(
            "one-too-wide", "That is 1 too many. Blocks side by side are 1 apart.", swap=("places[0]", "places[0] + 1")
        ),
        Mistake(
            "counts-both-ends",
            "You count the places from the first block to the last. The distance is 1 less.",
            swap=("places[0] if places", "places[0] + 1 if len(places) > 1"),
        ),
        Mistake("from-the-wall", "You measure from the wall. Measure from the first block.", swap=(" - places[0]", "")),
        Mistake(
            "empty-row",
            "A row with no blocks has no first block. The task says what to return.",
            swap=(" if places else 0", ""),
        ),
        Mistake(
            "index-finds-first",
            "Your first and last block are the same. `index` always finds the first one: go through the positions.",
            swap=("[x for x, block in enumerate(row) if block]", "[row.index(block) for block in row if block]"),
        ),
    ],
    also_right=["return 0 if sum(row) < 2 else len(row) - 1 - row[::-1].index(1) - row.index(1)"],
)

lesson.task(
    "real_feet",
    examples=[
        "real_feet([[1, 0, 0, 1], [0, 1, 0, 0], [1, 1, 1, 1]])",
        "real_feet([[1, 0, 0, 1], [1, 0, 0, 1], [1, 1, 0, 0]])",
        "real_feet([[1, 0, 0], [0, 1, 0], [0, 0, 1]])",
    ],
    inputs=chain_inputs(generate_designs, generate_large_designs),
    keeps_inputs=True,
    hints=[
        "Is it easier to follow the chains up from the floor, or down from the top?",
        "Start with the top row, and go down. In each row, keep only the blocks that touch a kept block above. "
        "`held_up` can look upwards too.",
    ],
    mistakes=[
        Mistake(
            "one-row-up",
            "You look only one row up. The chain must reach the top.",
            body="return [block if held_up(design[1], x) else 0 for x, block in enumerate(design[0])]",
        ),
        Mistake(
            "straight-legs",
            "You accept only straight legs. A chain may also step left or right.",
            swap=("held_up(carrying, x)", "carrying[x]"),
        ),
        Mistake(
            "air-feet", "Air counts as part of your chains. Every step needs a block.", swap=("[block if", "[1 if")
        ),
    ],
    also_right=[
        """
        feet = []
        for x, block in enumerate(design[0]):
            alone = [block if place == x else 0 for place in range(len(design[0]))]
            feet.append(max(settle([alone] + design[1:])[-1]))
        return feet
        """,
        "return settle(design[::-1])[-1]",
        """
        def climbs(y, x):
            if not (0 <= x < len(design[0]) and design[y][x]):
                return False
            return y == len(design) - 1 or any(climbs(y + 1, x + step) for step in (-1, 0, 1))

        return [int(climbs(0, x)) for x in range(len(design[0]))]
        """,
    ],
)

lesson.number(
    "average_flips",
    within=0.01,
    why="Each of the 80 cells flips with probability 0.05, and 80 times 0.05 is 4.",
    mistakes={0.05: ("one-throw", "The rate is for each cell, and there are 80 of them.")},
)
lesson.choice(
    "new_block",
    why="The other three only copy cells that some design already has in that place.",
    mistakes={"B": ("crossover-invents", "Crossover copies rows. No parent has a row with that block.")},
)
lesson.choice(
    "lightest_wins",
    why="Every block costs a point and nothing earns one, so the empty design is best.",
    mistakes={"B": ("knows-what-we-mean", "Nothing in this fitness asks for a top, or for a table.")},
)
lesson.written(
    "cleaning_robot",
    rubric=[
        "1 point: a way to collect much dust while the room stays dirty, such as spilling it and sucking it up again.",
        "1 point: a fitness under which that trick no longer pays, with the reason.",
    ],
)
