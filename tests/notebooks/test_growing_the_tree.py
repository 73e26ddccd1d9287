import math
from random import Random

import pytest
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeClassifier

from beadbox.lessons.test_suite import TestSuite
from beadkit import load
from beadkit.compare import differs
from support import CHECKOUT

LESSON_NAME = "03-growing-the-tree"


def compute_gains(solution, table):
    return [solution.information_gain(table, index) for index in range(len(table[0]) - 1)]


def test_information_gains_of_golf_table(solution):
    sunny, rainy = (solution.rows_where(solution.golf, 0, outlook) for outlook in ("Sunny", "Rain"))
    assert compute_gains(solution, solution.golf) == pytest.approx([0.246750, 0.029223, 0.151836, 0.048127], abs=1e-6)
    assert compute_gains(solution, sunny) == pytest.approx([0, 0.570951, 0.970951, 0.019973], abs=1e-6)
    assert compute_gains(solution, rainy) == pytest.approx([0, 0.019973, 0.019973, 0.970951], abs=1e-6)


def test_tree_grown_from_golf_table(solution):
    sunny = {"ask": 2, "otherwise": "No", "branches": {"High": "No", "Normal": "Yes"}}
    rainy = {"ask": 3, "otherwise": "Yes", "branches": {"Strong": "No", "Weak": "Yes"}}
    tree = solution.grow(solution.golf, 4)
    assert tree == {"ask": 0, "otherwise": "Yes", "branches": {"Overcast": "Yes", "Sunny": sunny, "Rain": rainy}}
    assert solution.accuracy(tree, solution.golf) == 1
    groups = [solution.rows_where(solution.golf, 0, outlook) for outlook in ("Overcast", "Sunny", "Rain")]
    assert [solution.counts(solution.column(rows, index)) for rows, index in zip(groups, (0, 2, 3), strict=True)] == [
        {"Overcast": 4},
        {"High": 3, "Normal": 2},
        {"Strong": 2, "Weak": 3},
    ]


def test_day_identifier_has_the_highest_gain_and_does_not_generalise(solution):
    days = load("golf")
    tree = solution.grow(days, 4)
    assert compute_gains(solution, days)[0] == pytest.approx(0.940286, abs=1e-6)
    assert (tree["ask"], solution.accuracy(tree, days)) == (0, 1)
    assert solution.classify(tree, ["D15", *days[0][1:-1]]) != days[0][-1]


def test_deep_tree_overfits_simulated_days_and_pruning_improves_accuracy(solution, lessons, load_pictures):
    def compute_percentages(tree, *tables):
        return [round(100 * solution.accuracy(tree, table)) for table in tables]

    simulate_club_days = load_pictures(lessons(LESSON_NAME))["simulate_club_days"]
    training_rows, validation_rows, test_rows = simulate_club_days(solution.golf, solution.grow, solution.classify, 0.2)
    trees = [solution.grow(training_rows, depth) for depth in (2, 5)]
    assert [compute_percentages(tree, training_rows, test_rows) for tree in trees] == [[76, 82], [93, 66]]
    assert compute_percentages(solution.prune(solution.grow(training_rows, 6), validation_rows), test_rows) == [80]
    training_rows, _, test_rows = simulate_club_days(solution.golf, solution.grow, solution.classify, 0)
    assert compute_percentages(solution.grow(training_rows, 6), training_rows, test_rows) == [100, 100]


def test_penguin_tree_training_and_test_accuracy(solution, lessons, load_pictures):
    picture = load_pictures(lessons(LESSON_NAME))["field_guide"](solution.penguins, solution.grow, solution.accuracy)
    assert len(solution.penguins) == 333
    assert "97% of its own penguins, and 95% of new" in picture.children[-1].value


def test_question_answers_match_the_reference_solution(solution):
    table = [list(row) for row in zip("aaabbbcc", "YYYNNNYN", strict=True)]
    assert solution.information_gain(table, 0) == solution.three_groups
    assert solution.is_leaf(solution.grow([[a, b, a != b] for a in (0, 1) for b in (0, 1)], 5))


def test_cards_in_guide_match_golf_table(solution):
    guide = (CHECKOUT / "notebooks" / LESSON_NAME / "guide.md").read_text(encoding="utf-8")
    card_template = "**{}**<br>Outlook: {}<br>Temperature: {}<br>Humidity: {}<br>Wind: {}<br>**Played: {}**"
    assert all(card_template.format(*day) in guide.replace("● ", "").replace("■ ", "") for day in load("golf"))


def test_gain_agrees_with_scikit_learn(lessons):
    lesson = lessons(LESSON_NAME)
    for case in TestSuite(lesson, lesson.tasks["information_gain"], "oracle").cases:
        table, index = case.arguments
        nats = mutual_info_score([row[index] for row in table], [row[-1] for row in table])
        assert case.expected == pytest.approx(nats / math.log(2), abs=1e-9)


def test_scikit_learn_trees_are_accepted_with_any_tie_breaking(lessons):
    def convert_tree(model, node=0):
        label = int(model.classes_[model.tree_.value[node].argmax()])
        children = [model.tree_.children_left[node], model.tree_.children_right[node]]
        if children[0] < 0:
            return label
        branches = {value: convert_tree(model, child) for value, child in enumerate(children)}
        return {"ask": int(model.tree_.feature[node]), "otherwise": label, "branches": branches}

    lesson = lessons(LESSON_NAME)
    assert lesson.run_solution()
    compute_expected_tree, rng = lesson.tasks["grow"].expect, Random(0)
    for seed in range(60):
        table = [rng.choices([0, 1], k=5) for _ in range(rng.randint(3, 14))]
        model = DecisionTreeClassifier(criterion="entropy", max_depth=3, min_impurity_decrease=1e-9, random_state=seed)
        model.fit([row[:-1] for row in table], [row[-1] for row in table])
        assert differs(convert_tree(model), compute_expected_tree(table, 3)) is None
        assert differs(lesson.run_solution()["grow"](table, 3), compute_expected_tree(table, 3)) is None
