import math
import re
from random import Random

import pytest
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.preprocessing import KBinsDiscretizer
from sklearn.tree import DecisionTreeClassifier
from statsmodels.stats.proportion import proportion_confint

from beadbox.grading.lesson.grader import create_lesson_grader
from beadbox.grading.lesson.scoring import score_in_process
from beadbox.lessons.test_suite import TestSuite
from beadbox.notebook.cells import get_source, serialize_notebook
from beadkit import resources
from beadkit.compare import differs
from support import CHECKOUT, create_solved_notebook

LESSON_NAME = "10-treat-or-not"
ALWAYS_YES_DESIGN = {"method": "yes", "cuts": {}}


@pytest.fixture
def held_out_rows(lesson):
    return lesson.checks.datasets["cryotherapy"].held


def read_all_rows(name):
    return [
        list(row) for row in resources.parse_csv((CHECKOUT / "datasets" / f"{name}.csv").read_text(encoding="utf-8"))[1]
    ]


def count_correct(predictions, rows):
    return sum(prediction == row[-1] for prediction, row in zip(predictions, rows, strict=True))


def compute_validation_scores(solution, table, build_design, fold_counts=(10, 90)):
    """Return the 10-fold and leave-one-out scores, calling `build_design` on the training rows of each split."""
    splits_by_count = [
        [solution.split(table, fold_count, fold) for fold in range(fold_count)] for fold_count in fold_counts
    ]
    return [
        sum(count_correct(solution.predict(build_design(train), train, test), test) for train, test in splits)
        for splits in splits_by_count
    ]


def list_cases(lesson, task_name):
    return TestSuite(lesson, lesson.tasks[task_name], "oracle").cases


@pytest.mark.parametrize(
    ("name", "baseline_score", "stump_scores", "bayes_scores"),
    [("cryotherapy", 48, [69, 76], [70, 75]), ("immunotherapy", 71, [78, 77], [63, 68])],
)
def test_validation_scores_on_the_full_data_sets(solution, name, baseline_score, stump_scores, bayes_scores):
    def build_stump_design(train):
        index, cut = solution.best_question(train)
        # In these figures a value equal to a cut is in the lower bin, whereas `bin_of` puts it in the upper.
        return {"method": "tree", "depth": 1, "cuts": {index: [math.nextafter(cut, math.inf)]}}

    def build_bayes_design(train):
        columns = enumerate(zip(*solution.without_results(train), strict=True))
        return {"method": "bayes", "cuts": {i: solution.equal_cuts(values, 3 if i else 2) for i, values in columns}}

    table = read_all_rows(name)
    for fold_count in (10, 90):
        assert solution.cross_validate(ALWAYS_YES_DESIGN, table, fold_count) == baseline_score
    assert compute_validation_scores(solution, table, build_stump_design) == stump_scores
    assert compute_validation_scores(solution, table, build_bayes_design) == bayes_scores


@pytest.mark.parametrize(
    ("name", "tree_scores", "gaussian_scores", "score_range"),
    [
        ("cryotherapy", [[74, 83], [70, 80]], [68, 77], [65, 71]),
        ("immunotherapy", [[72, 75], [67, 68]], [69, 71], [65, 70]),
    ],
)
def test_scikit_learn_scores_without_binning_on_the_lesson_folds(
    solution, name, tree_scores, gaussian_scores, score_range
):
    def compute_score(model, fold_count):
        correct_count = 0
        for train, test in (solution.split(read_all_rows(name), fold_count, fold) for fold in range(fold_count)):
            model.fit(solution.without_results(train), solution.column(train, -1))
            correct_count += count_correct(model.predict(solution.without_results(test)), test)
        return correct_count

    def create_tree(depth, seed=0):
        return DecisionTreeClassifier(criterion="entropy", max_depth=depth, random_state=seed)

    assert [
        [compute_score(create_tree(depth), fold_count) for fold_count in (10, 90)] for depth in (3, None)
    ] == tree_scores
    assert [compute_score(GaussianNB(), fold_count) for fold_count in (10, 90)] == gaussian_scores
    scores_by_seed = [compute_score(create_tree(None, seed), 10) for seed in range(20)]
    assert [min(scores_by_seed), max(scores_by_seed)] == score_range


def test_pictures_show_method_scores_and_leakage_from_near_duplicates(lesson, solution, load_pictures):
    pictures, functions = load_pictures(lesson), (solution.equal_cuts, solution.cross_validate)
    race_alt_text = pictures["race"](solution.cryo, solution.immuno, *functions).alt
    assert re.findall(r"(\d+)(?:;|\.|$)", race_alt_text) == ["31", "51", "46", "44", "71", "66", "61", "66"]
    scores_by_fold_count = re.findall(r"(\d+) folds (\d+)", pictures["twins"](solution.cryo, *functions).data)
    grouped_scores, leaked_scores = (
        [int(score) for fold_count, score in scores_by_fold_count if (20 % int(fold_count) == 0) == is_grouped]
        for is_grouped in (True, False)
    )
    assert [min(grouped_scores), max(grouped_scores), min(leaked_scores), max(leaked_scores)] == [39, 42, 47, 52]


def test_near_duplicates_are_twenty_rows_apart_and_none_is_held_out(solution, held_out_rows):
    def get_duplicate_key(row):
        return row[solution.AGE], row[solution.AREA]

    row_pairs = zip(solution.cryo, solution.cryo[20:], strict=False)
    assert sum(get_duplicate_key(row) == get_duplicate_key(later_row) for row, later_row in row_pairs) >= 38
    assert len(held_out_rows) == 30
    assert len(set(map(get_duplicate_key, held_out_rows))) == 9
    assert not set(map(get_duplicate_key, held_out_rows)) & set(map(get_duplicate_key, solution.cryo))


def test_figures_in_the_model_answers_match_the_solution(solution, held_out_rows):
    design = {"method": "tree", "depth": 2, "cuts": {solution.MONTHS: [8.5], solution.AGE: [45]}}
    designs = design, ALWAYS_YES_DESIGN, solution.my_design
    assert [solution.cross_validate(candidate, solution.cryo, 10) for candidate in designs] == [55, 31, 25]
    assert count_correct(solution.my_model(solution.cryo, solution.without_results(held_out_rows)), held_out_rows) == 25
    assert count_correct([1] * 30, held_out_rows) == 17
    assert [solution.best_question(table) for table in (solution.cryo, solution.immuno)] == [(2, 8.375), (2, 10.375)]
    splits = [solution.split(solution.immuno, 10, fold) for fold in range(10)]
    questions = [solution.best_question(train) for train, _ in splits]
    stumps = [{"method": "tree", "depth": 1, "cuts": {index: [cut]}} for index, cut in questions]
    fold_scores = [
        count_correct(solution.predict(stump, train, test), test)
        for stump, (train, test) in zip(stumps, splits, strict=True)
    ]
    assert sum(fold_scores) == 78
    assert [round(end, 2) for end in solution.likely_range(5, 5)] == [0.5, 1]
    assert len(solution.split(list(range(80)), 5, 0)[0]) == solution.rows_learned


def test_counts_in_the_worksheet_and_advice_match_the_solution(lesson, solution, load_pictures):
    def count_matches(age, months, cuts):
        return [
            solution.look_alikes(table, [1, age, months, 1, 1, 50], cuts) for table in (solution.cryo, solution.immuno)
        ]

    *coarser_cuts, finest_cuts = load_pictures(lesson)["MATCHING_CUTS"].values()
    worksheet = (CHECKOUT / "notebooks" / LESSON_NAME / "guide.md").read_text(encoding="utf-8").partition("## Sheet")[2]
    patients = [tuple(map(int, groups)) for groups in re.findall(r"(\d+) years old, (\d+) months", worksheet)]
    printed_counts = [tuple(map(int, groups)) for groups in re.findall(r"(\d+) of (\d+)", worksheet)]
    assert len(patients) == 3
    assert printed_counts == [
        pair for patient in patients for cuts in coarser_cuts for pair in count_matches(*patient, cuts)
    ]
    assert count_matches(35, 5, finest_cuts) == [(5, 5), (5, 5)]


def test_designs_that_reach_the_validation_target_pass_the_held_out_threshold(solution, held_out_rows):
    rng, held_out_scores = Random(1), []
    for _ in range(150):
        attribute_indexes = {solution.MONTHS, *rng.sample(range(6), rng.randint(0, 2))}
        cuts = {i: sorted({rng.choice(solution.cryo)[i] for _ in range(rng.randint(1, 3))}) for i in attribute_indexes}
        design = {"method": rng.choice(["tree", "bayes"]), "depth": rng.randint(1, 3), "cuts": cuts}
        if solution.cross_validate(design, solution.cryo, 10) >= 48:
            held_out_scores.append(count_correct(solution.predict(design, solution.cryo, held_out_rows), held_out_rows))
    assert len(held_out_scores) >= 10
    assert min(held_out_scores) >= 18


def score_model(lesson, body):
    return score_in_process(
        TestSuite(lesson, lesson.tasks["my_model"], "seed"), lesson.create_variant_namespace("my_model", body)
    )


def test_a_design_at_the_validation_target_and_just_above_the_baseline_passes(lesson, solution, held_out_rows):
    cuts = {3: [3, 10], 1: [45, 50], 5: [50, 100, 150], 4: [1.5], 0: [1.5], 2: [3, 6, 8]}
    design = {"method": "tree", "depth": 2, "cuts": cuts}
    assert solution.cross_validate(design, solution.cryo, 10) == 48
    assert count_correct(solution.predict(design, solution.cryo, held_out_rows), held_out_rows) == 18
    assert score_model(lesson, f"return predict({design}, train, patients)").status == "passed"


def test_a_model_that_fails_only_on_held_out_rows_is_not_diagnosed_as_a_lookup(lesson):
    design = {"method": "tree", "depth": 4, "cuts": {0: [1.5], 3: [3, 6, 9], 5: [20, 50, 100]}}
    result = score_model(lesson, f"return predict({design}, train, patients)")
    assert "16 of 30" in result.reason
    assert result.mistake == "weak-design"


@pytest.mark.parametrize("fallback", ["0", "1", "majority(column(train, -1))", "int(p[MONTHS] < 8)"])
def test_a_lookup_fails_with_any_fallback_for_held_out_rows(lesson, fallback):
    body = (
        f"known = {{str(row[:-1]): row[-1] for row in train}}\nreturn [known.get(str(p), {fallback}) for p in patients]"
    )
    result = score_model(lesson, body)
    assert result.status == "wrong"
    assert "of 30 patients" in result.reason


def test_a_model_is_graded_with_the_students_design_on_held_out_rows(lesson):
    def grade_model(grader, body, cuts):
        notebook = create_solved_notebook(lesson, my_model=lesson.render_answer_cell("my_model", body))
        for cell in notebook["cells"]:
            cell["source"] = get_source(cell).replace("{SEX: [1.5], WARTS: [4, 8]}", cuts)
        return next(
            task
            for task in grader.grade_submission("s", {"s.ipynb": serialize_notebook(notebook)}).result.tasks
            if task.name == "my_model"
        )

    lookup_body = "known = {str(row[:-1]): row[-1] for row in train}\nreturn [known.get(str(p), 1) for p in patients]"
    with create_lesson_grader(lesson, "test") as grader:
        assert grade_model(grader, "return predict(my_design, train, patients)", "{MONTHS: [8]}").score == 3
        assert "17 of 30" in grade_model(grader, lookup_body, "{}").reason


def test_bins_agree_with_scikit_learn(lesson, solution):
    for values, bin_count in (case.arguments for case in list_cases(lesson, "equal_cuts") if case.arguments[1] > 1):
        discretizer = KBinsDiscretizer(bin_count, encode="ordinal", strategy="uniform").fit(
            [[value] for value in values]
        )
        cuts = list(discretizer.bin_edges_[0][1:-1])
        assert solution.equal_cuts(values, bin_count) == pytest.approx(cuts)
        assert [solution.bin_of(value, cuts) for value in values + cuts] == [
            discretizer.transform([[value]])[0, 0] for value in values + cuts
        ]


def test_bayes_and_cross_validation_agree_with_scikit_learn(lesson, solution):
    for case in list_cases(lesson, "success_chance"):
        table, row, bin_counts = case.arguments
        model = CategoricalNB(min_categories=bin_counts).fit(
            solution.without_results(table), solution.column(table, -1)
        )
        assert case.expected == pytest.approx(model.predict_proba([row])[0] @ model.classes_)
    cuts = {1: [25, 40], 2: [4, 8], 3: [3, 6]}
    rows, folds = [solution.describe(row, cuts) for row in solution.immuno], PredefinedSplit([i % 7 for i in range(90)])
    predictions = cross_val_predict(
        CategoricalNB(min_categories=3), rows, solution.column(solution.immuno, -1), cv=folds
    )
    assert solution.cross_validate({"method": "bayes", "cuts": cuts}, solution.immuno, 7) == count_correct(
        predictions, solution.immuno
    )


def test_the_best_question_agrees_with_scikit_learn(lesson, solution):
    for case in list_cases(lesson, "best_question"):
        (table,) = case.arguments
        if solution.table_entropy(table):
            model = DecisionTreeClassifier(criterion="entropy", max_depth=1, random_state=0)
            tree = model.fit(solution.without_results(table), solution.column(table, -1)).tree_
            assert differs([int(tree.feature[0]), float(tree.threshold[0])], case.expected) is None


def test_the_confidence_interval_agrees_with_statsmodels(lesson):
    two_sigma_alpha = math.erfc(2 / math.sqrt(2))
    for case in list_cases(lesson, "likely_range"):
        if case.arguments[1]:
            assert case.expected == pytest.approx(proportion_confint(*case.arguments, two_sigma_alpha, "agresti_coull"))
