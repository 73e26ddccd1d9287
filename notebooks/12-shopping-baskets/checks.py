from beadbox.declare import AnyOrder, Checks, Mistake, OneOf
from common.extremes import LENGTH, build_wide_table, chain_inputs, list_names

lesson = Checks()
lesson.data("groceries")
solution = lesson.solution

# "tea" is a substring of "steak", to detect solutions that test for a substring instead of membership.
ITEMS = ["bread", "jam", "milk", "steak", "tea"]


def sample_baskets(rng, basket_count):
    """Return `basket_count` baskets. Each item has its own probability, so item frequencies differ widely."""
    probabilities = {item: rng.uniform(0.25, 0.9) for item in ITEMS}
    return [[item for item in rng.sample(ITEMS, 5) if rng.random() < probabilities[item]] for _ in range(basket_count)]


def generate_baskets_and_items(rng):
    yield from [([], []), ([], ["jam"]), (["steak"], ["tea"]), (["jam", "tea"], ["tea", "jam"])]
    for missing_index in range(3):
        items = rng.sample(ITEMS, 3)
        yield items[:missing_index] + items[missing_index + 1 :], items
    for item_count in (1, 1, 2, 2, 3):
        yield rng.sample(ITEMS, 4), rng.sample(ITEMS, item_count)


def generate_basket_lists_and_items(rng):
    yield [["jam"], ["jam"], []], ["jam"]
    for basket_count, item_count in [(1, 1), (4, 0), (5, 1), (7, 2), (9, 2), (12, 3)]:
        yield sample_baskets(rng, basket_count), rng.sample(ITEMS, item_count)


def generate_association_rules(rng):
    yield sample_baskets(rng, 4), ["rice"], "milk"
    yield sample_baskets(rng, 4), ["milk"], "rice"
    yield [["jam", "tea"], ["tea"], ["tea", "milk"]], ["jam"], "tea"
    for basket_count, item_count in [(1, 1), (5, 0), (6, 1), (8, 1), (9, 2), (12, 2), (14, 3)]:
        item, *cart = rng.sample(ITEMS, item_count + 1)
        yield sample_baskets(rng, basket_count), cart, item


def generate_recommendation_inputs(rng):
    yield [["jam", "tea"], ["tea"], ["jam"]], ["jam"], ["jam", "tea"], 1
    yield sample_baskets(rng, 3), ["milk"], ITEMS, 4
    sizes = [(6, 1, 1), (8, 1, 2), (10, 1, 3), (10, 2, 1), (12, 2, 2), (12, 1, 1), (9, 1, 2)]
    for basket_count, item_count, min_count in sizes:
        baskets = sample_baskets(rng, basket_count)
        yield baskets, rng.sample(ITEMS, item_count), rng.sample([*ITEMS, "rice"], 5), min_count


def compute_expected_recommendations(baskets, cart, shelf, min_count):
    lifts = {item: solution.lift(baskets, cart, item) for item in solution.candidates(baskets, cart, shelf, min_count)}
    return OneOf([item for item in lifts if lifts[item] > max(lifts.values()) - 1e-9] or [None])


def generate_quiz_answers(rng):
    yield [["yes"]], 0
    yield [["yes", "no"], ["no", "no"], ["yes", "no"]], 1
    yield [["yes", "no"], ["no", "yes"]], 2
    for player_count, question_count in [(3, 0), (3, 1), (5, 2), (6, 2), (9, 3), (12, 4)]:
        yield [rng.choices(["yes", "no"], k=4) for _ in range(player_count)], question_count


def generate_long_baskets(_rng):
    items = list_names("item")
    yield from [(items, items[::-1]), (items[:-1], items)]


def generate_large_basket_lists(rng):
    yield [["tea"]] * LENGTH + [["jam"]], ["jam"]
    yield [["tea"]] * LENGTH + [["jam"]], ["tea"]
    for basket, items in generate_long_baskets(rng):
        yield [basket], items


def generate_large_rules(_rng):
    """Yield a support below 0.005, a lift above 100, and a cart of which only the last item excludes a basket."""
    baskets = [["tea"]] * 2 * LENGTH + [["jam", "milk"]]
    yield from [(baskets, ["jam"], "milk"), (baskets, [], "tea")]
    cart = list_names("item")
    yield [cart[:-1], [*cart, "tea"]], cart, "tea"


def generate_large_recommendation_inputs(_rng):
    items = list_names("item")
    yield [["jam", items[-1]]], ["jam"], items, 1
    yield [["jam", *items[:25]], items[:24]], ["jam"], items[:25], 1
    yield [[*items[:-1], "jam"], [*items, "tea"]], items, ["jam", "tea"], 1
    yield [["jam", "tea"]] * 105 + [["milk"], ["tea"]], [], ["jam", "tea"], 106
    # The lifts of "tea" and "milk" differ by 4e-5.
    baskets = [["jam", "tea", "milk"]] * 150 + [["jam", "milk"], ["tea", "milk"]]
    yield baskets, ["jam"], ["tea", "milk"], 1


def generate_large_quizzes(_rng):
    yield [[answer] for answer in list_names("a")] + [["a000"]], 1
    yield [row[:-1] for row in build_wide_table()], LENGTH


lesson.task(
    "has_all",
    examples=[
        'has_all(["milk", "bread", "tea"], ["tea", "milk"])',
        'has_all(["milk", "tea"], ["milk", "jam"])',
        'has_all(["milk", "tea"], ["jam", "milk"])',
        'has_all(["milk"], [])',
        'has_all(["milk"], ["milk"])',
    ],
    inputs=chain_inputs(generate_baskets_and_items, generate_long_baskets),
    hints=[
        "When can you be sure that the answer is False? When can you be sure that it is True?",
        "Go through the items, and use `in` to look for each in the basket. One missing item settles it. Say "
        "True only after the loop.",
    ],
    mistakes=[
        Mistake(
            "any-item",
            "One item is enough for you. All of them must be there.",
            body="return any(item in basket for item in items)",
        ),
        Mistake(
            "first-only",
            "You say True after the first item. You can be sure only when the loop has seen them all.",
            swap=("return True", "    return True"),
        ),
        Mistake(
            "wrong-way",
            "You ask if the whole basket is among the items. The basket may hold other things too.",
            body="return all(thing in items for thing in basket)",
        ),
        Mistake(
            "list-in-list",
            "`items in basket` looks for the whole list as one thing. Look for each item.",
            body="return items in basket",
        ),
        Mistake(
            "if-else",
            "The first item decides alone, because both `if` and `else` return. Say True only after the loop.",
            body="""
            for item in items:
                if item in basket:
                    return True
                else:
                    return False
            return True
            """,
        ),
        Mistake(
            "last-only",
            "Only the last item decides. Once an item is missing, the answer must stay False.",
            body="""
            found = True
            for item in items:
                found = item in basket
            return found
            """,
        ),
    ],
    also_right=["return set(items) <= set(basket)", "return all(item in basket for item in items)"],
)

lesson.task(
    "count_with",
    examples=[
        'count_with(tiny, ["milk"])',
        'count_with(tiny, ["milk", "bread"])',
        'count_with(tiny, ["jam", "tea"])',
        'count_with(tiny, ["tea"])',
        'count_with(tiny, ["jam"])',
    ],
    inputs=chain_inputs(generate_basket_lists_and_items, generate_large_basket_lists),
    hints=[
        "Which function already answers this for one basket?",
        "Start a count at 0. Go through the baskets, and add 1 for each that has all the items.",
    ],
    mistakes=[
        Mistake(
            "swapped", "`has_all` takes the basket first, and then the items.", swap=("basket, items", "items, basket")
        ),
        Mistake(
            "first-basket", "Only the first basket counts. Is `return` inside the loop?", swap=("return", "    return")
        ),
        Mistake(
            "counts-items",
            "You count every item that you find. A basket counts once, and only if it has them all.",
            body="return sum(item in basket for basket in baskets for item in items)",
        ),
    ],
    also_right=["return len([basket for basket in baskets if set(basket).issuperset(items)])"],
)

lesson.task(
    "support",
    examples=['support(tiny, ["milk"])', 'support(tiny, ["milk", "bread"])'],
    inputs=chain_inputs(generate_basket_lists_and_items, generate_large_basket_lists),
    hints=[
        "Milk is in 4 of the 5 tiny baskets. How do these two numbers make 0.8?",
        "Count the baskets with the items. Divide by the number of all baskets.",
    ],
    mistakes=[
        Mistake("percent", "That is a percentage. Return a share from 0 to 1.", swap=("return ", "return 100 * ")),
        Mistake("a-count", "That is still a count. Out of how many?", swap=(" / len(baskets)", "")),
        Mistake(
            "out-of-items",
            "You divide by the number of things sold. Support is a share of the baskets.",
            swap=("len(baskets)", "sum(map(len, baskets))"),
        ),
    ],
    also_right=["return sum(1 / len(baskets) for basket in baskets if has_all(basket, items))"],
)

lesson.task(
    "confidence",
    examples=[
        'confidence(tiny, ["bread"], "jam")',
        'confidence(tiny, ["milk", "bread"], "tea")',
        'confidence(tiny, ["rice"], "tea")',
    ],
    inputs=chain_inputs(generate_association_rules, generate_large_rules),
    keeps_inputs=True,
    hints=[
        "How many tiny baskets hold bread? How many of those hold jam too?",
        "Count the baskets with the cart. Count again for a new list: the cart and the item together. Divide, "
        "unless the first count is 0.",
    ],
    mistakes=[
        Mistake(
            "all-baskets",
            "You divide by all the baskets. Look only at those with the cart.",
            swap=("/ with_cart", "/ len(baskets)"),
        ),
        Mistake(
            "backwards",
            "That is the rule the other way round. Start from the baskets with the cart, not those with the item.",
            swap=("count_with(baskets, cart)", "count_with(baskets, [item])"),
        ),
        Mistake(
            "no-such-cart",
            "When no basket holds the cart, you divide by 0. The task says what to return.",
            swap=("== 0", "< 0"),
        ),
        Mistake(
            "letters",
            "The item has been split into letters. To join it to the cart, put it in a list of its own.",
            swap=("[item]", "list(item)"),
        ),
    ],
    also_right=[
        "mine = [b for b in baskets if has_all(b, cart)]\nreturn support(mine, [item]) if mine else 0.0",
        "return support(baskets, [item, *cart]) / (support(baskets, cart) or 1)",
    ],
)

lesson.task(
    "lift",
    examples=['lift(tiny, ["bread"], "jam")', 'lift(tiny, ["jam"], "milk")', 'lift(tiny, ["milk"], "rice")'],
    inputs=chain_inputs(generate_association_rules, generate_large_rules),
    keeps_inputs=True,
    hints=[
        "You have a function for each part of the formula. Which takes one item, and which takes a list?",
        "Find the support of a list that holds only the item. If it is 0, you are done. If not, divide the "
        "confidence by it.",
    ],
    mistakes=[
        Mistake(
            "cart-support",
            "You divide by the support of the cart. Compare with how common the item is.",
            swap=("[item]", "cart"),
        ),
        Mistake(
            "by-a-count", "You divide by a count of baskets. Divide by their share.", swap=("support", "count_with")
        ),
        Mistake(
            "letters",
            "`support` takes a list of items. Given a word, it looks for each letter.",
            swap=("[item]", "item"),
        ),
        Mistake(
            "unsold-item",
            "When nobody bought the item, you divide by 0. The task says what to return.",
            swap=("== 0", "< 0"),
        ),
    ],
    also_right=[
        """
        by_chance = support(baskets, cart) * support(baskets, [item])
        return support(baskets, cart + [item]) / by_chance if by_chance else 0
        """
    ],
    equivalent_shortcuts=dict.fromkeys(["tolerance", "clamp"], "It differs only above a million baskets."),
)

lesson.task(
    "candidates",
    examples=[
        'candidates(tiny, ["bread"], ["milk", "bread", "jam", "tea"], 2)',
        'candidates(tiny, ["milk", "jam"], ["tea", "bread"], 1)',
    ],
    inputs=chain_inputs(generate_recommendation_inputs, generate_large_recommendation_inputs),
    expect=lambda *arguments: AnyOrder(solution.candidates(*arguments)),
    keeps_inputs=True,
    hints=[
        "In the first example, why is bread left out? Why is tea left out?",
        "Go through the shelf. Skip what is in the cart. Keep an item if enough baskets hold the cart and that "
        "item together.",
    ],
    mistakes=[
        Mistake(
            "has-it-already", "You offer something that is in the cart already.", swap=("item not in cart and ", "")
        ),
        Mistake("more-than", "Exactly `least` baskets are enough too.", swap=(">=", ">")),
        Mistake(
            "without-cart",
            "You count all the baskets with the item. They must hold the cart as well.",
            swap=("cart + ", ""),
        ),
    ],
    also_right=["return sorted(i for i in set(shelf) - set(cart) if not count_with(baskets, [i, *cart]) < least)"],
)

lesson.task(
    "recommend",
    examples=[
        'recommend(tiny, ["bread"], ["milk", "jam", "tea"], 1)',
        'recommend(tiny, ["bread"], ["milk", "tea"], 2)',
        'recommend(tiny, ["milk"], ["bread", "jam", "tea"], 1)',
        'recommend(tiny, ["tea"], ["jam"], 1)',
    ],
    inputs=chain_inputs(generate_recommendation_inputs, generate_large_recommendation_inputs),
    expect=compute_expected_recommendations,
    keeps_inputs=True,
    hints=[
        "Which function gives the items to choose from? Which gives each a score?",
        "Start with no best item. Go through the candidates, and remember the one with the highest lift so far, "
        "and its lift.",
    ],
    mistakes=[
        Mistake(
            "by-confidence",
            "You choose by confidence, which favours what everyone buys. Use lift.",
            swap=("lift(", "confidence("),
        ),
        Mistake(
            "returns-lift",
            "That is the highest lift. Return the item that has it.",
            swap=("items, key=lambda item: lift(baskets, cart, item)", "lift(baskets, cart, item) for item in items"),
        ),
        Mistake(
            "no-candidate",
            "With no candidates there is no highest. The task says what to return.",
            swap=("not items", "False"),
        ),
        Mistake(
            "whole-shelf",
            "You choose from the whole shelf. Choose among the candidates.",
            swap=("candidates(baskets, cart, shelf, least)", "shelf"),
        ),
    ],
    also_right=[
        """
        best, highest = None, 0
        for item in candidates(baskets, cart, shelf, least):
            if lift(baskets, cart, item) >= highest:
                best, highest = item, lift(baskets, cart, item)
        return best
        """
    ],
    equivalent_shortcuts={"sentinel": "A candidate's lift is above 0."},
)

lesson.task(
    "singled_out",
    examples=[
        'singled_out([["cats", "sea"], ["cats", "hills"], ["dogs", "sea"]], 1)',
        'singled_out([["cats", "sea"], ["cats", "hills"], ["dogs", "sea"]], 2)',
        'singled_out([["cats", "sea"], ["cats", "sea"]], 2)',
    ],
    inputs=chain_inputs(generate_quiz_answers, generate_large_quizzes),
    hints=[
        "If a player is one of a kind, how many players start with those answers? Count that player too.",
        "Make a list of the first `n` answers of each player. Count those that appear in it just once. Divide by "
        "the number of players.",
    ],
    mistakes=[
        Mistake(
            "counts-patterns",
            "You count the different patterns. A pattern that two players share singles out neither.",
            swap=("len(alone)", "len(set(map(tuple, starts)))"),
        ),
        Mistake("all-answers", "You compare all the answers. Look only at the first `n`.", swap=("[:n]", "")),
        Mistake(
            "meets-itself",
            "Nobody comes out alone. Remember that every player matches themselves.",
            swap=("== 1", "== 0"),
        ),
        Mistake(
            "skips-twins",
            "Two players with all the same answers are still two players. To skip only oneself, compare positions.",
            body="""
            alone = [p for p in players if not any(p != q and p[:n] == q[:n] for q in players)]
            return len(alone) / len(players)
            """,
        ),
    ],
    also_right=[
        """
        shared = 0
        for i, one in enumerate(players):
            shared += any(one[:n] == other[:n] for j, other in enumerate(players) if i != j)
        return 1 - shared / len(players)
        """
    ],
)

lesson.task(
    "pair_counts",
    examples=[
        'pair_counts([["tea", "jam"], ["jam", "milk", "tea"]])',
        'pair_counts([["milk"], []])',
        "pair_counts(tiny)",
    ],
    inputs=chain_inputs(
        lambda rng: [(sample_baskets(rng, count),) for count in (1, 2, 3, 6, 12)],
        lambda rng: [([["jam", "tea"]] * LENGTH + [list_names("item", 22)],)],
    ),
    hints=[
        "Which pairs can you make from one basket with jam, milk and tea?",
        "In each basket, try every item with every item. Keep the pairs that are in order. A new pair starts at "
        "1, and a known pair gets 1 more.",
    ],
    mistakes=[
        Mistake("both-orders", "Each pair is there twice. Keep only the one in alphabetical order.", swap=("<", "!=")),
        Mistake("with-itself", "An item is paired with itself. A pair has two different items.", swap=("<", "<=")),
        Mistake(
            "basket-order",
            "Your pairs are in the basket's order, so one pair can get two keys. Use alphabetical order.",
            swap=("first < second", "basket.index(first) < basket.index(second)"),
        ),
        Mistake(
            "always-one",
            "Every count is 1. Add to the count when you meet a pair again.",
            swap=("together.get((first, second), 0) + ", ""),
        ),
        Mistake(
            "side-by-side",
            "You pair only items that are next to each other. Pair each item with every later one.",
            body="""
            together = {}
            for basket in map(sorted, baskets):
                for pair in zip(basket, basket[1:]):
                    together[pair] = together.get(pair, 0) + 1
            return together
            """,
        ),
    ],
    also_right=[
        """
        from collections import Counter
        from itertools import combinations
        return Counter(pair for basket in baskets for pair in combinations(sorted(basket), 2))
        """
    ],
)

lesson.number(
    "pasta_lift",
    within=0.01,
    why="The confidence is 30/40 = 0.75, and the support of cheese is 50/200 = 0.25.",
    mistakes={0.75: ("confidence-only", "That is the confidence. Compare it with how common cheese is.")},
)
lesson.choice(
    "apples_and_bags",
    why="A lift of 1 means that the confidence equals the bag's support: 80% of all baskets have one.",
    mistakes={
        "A": ("confidence-is-a-link", "With a lift of 1, apples make no difference."),
        "C": ("rule-backwards", "The confidence is a share of those who buy apples."),
    },
)
lesson.choice(
    "sun_cream",
    why="Lift compares with chance. It gives no cause, and the confidence can still be small.",
    mistakes={
        "A": ("link-is-cause", "Hot weather may cause both. Baskets cannot show what a change would do."),
        "C": ("lift-is-confidence", "Four times a small share can still be a small share."),
    },
)
lesson.written(
    "silly_quiz",
    rubric=[
        "1 point: harmless answers, compared with other people's, can predict something that was never told.",
        "1 point: a pattern of answers can single out one person without a name. Also accept: an app may take more "
        "than the answers, such as friends' data.",
    ],
)
