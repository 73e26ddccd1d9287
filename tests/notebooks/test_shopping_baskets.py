import math
import re
from collections import Counter
from itertools import combinations

import pytest
from scipy.stats.contingency import expected_freq

from beadbox.lessons.lesson import Lesson
from beadbox.lessons.test_suite import TestSuite
from beadkit import resources

LESSON_NAME = "12-shopping-baskets"
ALCOHOL_PATTERN = r"\b(beer|wine|liquor|liqueur|rum|brandy|whisky|prosecco)\b"


@pytest.fixture(scope="module")
def solution(lessons):
    """Return the solution's namespace with `baskets` and `players`, which grading does not load."""
    lesson = lessons(LESSON_NAME)
    namespace = dict(lesson.run_solution())
    for statement in lesson.given_statements:
        if statement.bound_names & {"baskets", "players"}:
            exec(statement.text, namespace)
    return type(lesson.checks.solution)(**namespace)


def test_grading_does_not_read_the_groceries(lessons, monkeypatch):
    lesson = Lesson.load_built(lessons(LESSON_NAME).course, LESSON_NAME)
    for module in ("beadkit.resources", "beadbox.declare"):
        monkeypatch.setattr(f"{module}.parse_csv", lambda _text: pytest.fail("a data set was read"))
    assert all(TestSuite(lesson, task, "seed").cases for task in lesson.tasks.values())


def test_grocery_counts_are_as_stated_and_no_alcohol_is_shown(solution):
    baskets = solution.baskets
    assert len(baskets) == 9835 and all(baskets)
    best_seller_counts = [
        solution.count_with(baskets, [item]) for item in ("whole milk", "other vegetables", "rolls/buns")
    ]
    assert best_seller_counts == [2513, 1903, 1809]
    assert (len(items := set().union(*baskets)), math.comb(len(items), 2)) == (169, 14196)
    assert sum(bool(re.search(ALCOHOL_PATTERN, item)) for item in items) == 12
    assert not re.search(ALCOHOL_PATTERN, str([solution.shelf, baskets[1:6]]))


@pytest.mark.parametrize(
    ("cart", "item", "counts", "confidence", "lift"),
    [
        (["other vegetables"], "whole milk", [736, 1903], 0.3868, 1.5136),
        (["butter"], "whole milk", [271, 545], 0.4972, 1.9461),
        (["beef"], "root vegetables", [171, 516], 0.3314, 3.0404),
        (["citrus fruit", "root vegetables"], "other vegetables", [102, 174], 0.5862, 3.0296),
        (["tropical fruit", "root vegetables"], "other vegetables", [121, 207], 0.5845, 3.0210),
        (["flour"], "sugar", [49, 171], 0.2865, 8.4631),
        (["soda"], "whole milk", [394, 1715], 0.2297, 0.8991),
    ],
)
def test_rules_have_the_expected_counts_confidence_and_lift(solution, cart, item, counts, confidence, lift):
    assert [solution.count_with(solution.baskets, items) for items in ([*cart, item], cart)] == counts
    actual = [compute_metric(solution.baskets, cart, item) for compute_metric in (solution.confidence, solution.lift)]
    assert actual == pytest.approx([confidence, lift], abs=5e-5)


def test_counts_and_ranking_of_rules_with_one_percent_support(solution):
    baskets, min_count = solution.baskets, len(solution.baskets) / 100
    pairs = {pair: count for pair, count in solution.pair_counts(baskets).items() if count >= min_count}
    assert 2 * len(pairs) == 426
    assert max(pairs, key=pairs.get) == ("other vegetables", "whole milk")
    baskets_by_item = {item: [basket for basket in baskets if item in basket] for item in set().union(*pairs)}
    confidences = {
        (a, b): solution.confidence(baskets_by_item[a], [a], b) for pair in pairs for a, b in (pair, pair[::-1])
    }
    assert max(confidences, key=confidences.get) == ("butter", "whole milk") and max(confidences.values()) < 0.5
    assert set(max(confidences, key=lambda rule: confidences[rule] / len(baskets_by_item[rule[1]]))) == {
        "beef",
        "root vegetables",
    }
    triples = Counter(
        triple for basket in baskets for triple in combinations(sorted(baskets_by_item.keys() & basket), 3)
    )
    rules = [
        ([member for member in triple if member != item], item)
        for triple, count in triples.items()
        if count >= min_count
        for item in triple
    ]
    confident_rules = [
        (cart, item) for cart, item in rules if solution.confidence(baskets_by_item[cart[0]], cart, item) >= 0.5
    ]
    ranked_rules = sorted(confident_rules, key=lambda rule: -solution.lift(baskets, *rule))
    assert len(confident_rules) == 15
    assert [cart for cart, _ in ranked_rules[:2]] == [
        ["citrus fruit", "root vegetables"],
        ["root vegetables", "tropical fruit"],
    ]


def test_counterintuitive_recommendations_are_as_the_lesson_states(lessons, solution):
    lessons(LESSON_NAME)
    baskets, shelf = solution.baskets, solution.shelf
    assert (
        resources.find_context()
        .load_module("pictures")["surest"](baskets, shelf, solution.confidence)
        .data.count("whole milk")
        == 6
    )
    assert solution.recommend(baskets, ["flour"], shelf, 20) == "sugar"
    assert solution.count_with(baskets, ["baby food"]) == solution.count_with(baskets, ["baby food", "soups"]) == 1
    assert solution.confidence(baskets, ["soda"], "popcorn") < solution.confidence(baskets, ["soda"], "whole milk")


def test_quiz_figures_and_question_answer_match_the_solution(solution):
    answers = [first for first, _ in solution.quiz]
    confidences = [solution.confidence(solution.players, answers[:n], "pays") for n in range(5)]
    assert (len(solution.players), confidences[0]) == (600, 0.2) and confidences[3] < 0.5 < confidences[4]
    assert solution.singled_out(solution.players, 10) == 0.53
    baskets = [["pasta", "cheese"]] * 30 + [["pasta"]] * 10 + [["cheese"]] * 20 + [[]] * 140
    assert solution.lift(baskets, ["pasta"], "cheese") == solution.pasta_lift


def test_worksheet_counts_match_the_solution(lessons, solution):
    guide = (lessons(LESSON_NAME).course.get_authored_directory(LESSON_NAME) / "guide.md").read_text(encoding="utf-8")
    players = [re.findall(r"\w+", line) for line in re.findall(r"(?m)^\| \d+ \| (?:night|morning).*", guide)]
    carts = [[], ["night"], ["night", "gold"], ["cats"], ["morning", "silver", "cats"]]
    counts = [(solution.count_with(players, [*cart, "yes"]), solution.count_with(players, cart)) for cart in carts]
    assert counts == [(4, 12), (3, 6), (3, 3), (2, 6), (1, 1)]


def test_lift_is_observed_over_scipy_expected_frequency(lessons):
    lesson = lessons(LESSON_NAME)
    for case in TestSuite(lesson, lesson.tasks["lift"], "oracle").cases:
        baskets, cart, item = case.arguments
        observed = Counter((set(cart) <= set(basket), item in basket) for basket in baskets)
        expected = expected_freq([[observed[a, b] for b in (True, False)] for a in (True, False)])[0, 0]
        assert case.expected * expected == pytest.approx(observed[True, True])
