import math
from collections import Counter
from random import Random

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import precision_score, recall_score
from sklearn.naive_bayes import CategoricalNB, MultinomialNB

from beadbox.authoring.builder import create_student_files
from beadbox.grading.lesson.scoring import score_in_process
from beadbox.lessons.test_suite import TestSuite
from beadkit import resources

LESSON_NAME = "08-naive-bayes"


@pytest.fixture
def weights(solution):
    return solution.word_weights(*(solution.word_counts(solution.training, label) for label in ("spam", "ham")))


def compute_smoothed_score(solution, row, label):
    days = [day for day in solution.golf if day[-1] == label]
    return solution.prior(solution.golf, label) * math.prod(
        solution.smoothed(
            sum(day[index] == value for day in days), len(days), len({day[index] for day in solution.golf})
        )
        for index, value in enumerate(row)
    )


def test_golf_scores_with_and_without_smoothing(solution):
    golf, sunny, overcast = solution.golf, solution.tomorrow, ["Overcast", *solution.tomorrow[1:]]
    yes_score, no_score = (solution.score(golf, sunny, label) for label in ("Yes", "No"))
    assert (yes_score, no_score, no_score / (yes_score + no_score), 1400 * no_score) == pytest.approx(
        (1 / 189, 18 / 875, 0.795417, 28.8)
    )
    assert (solution.bayes(golf, sunny), solution.score(golf, overcast, "No")) == ("No", 0)
    yes_score, no_score = (compute_smoothed_score(solution, sunny, label) for label in ("Yes", "No"))
    assert (yes_score, no_score, no_score / (yes_score + no_score)) == pytest.approx((6 / 847, 25 / 1372, 0.720067))
    yes_score, no_score = (compute_smoothed_score(solution, overcast, label) for label in ("Yes", "No"))
    assert no_score / (yes_score + no_score) == pytest.approx(0.278417, abs=1e-6)
    assert sunny not in [day[:-1] for day in golf]
    assert [day[2] for day in golf if (day[1], day[-1]) == ("Cool", "Yes")] == ["Normal"] * 3


def test_values_quoted_in_lesson_and_guide(lesson, solution, weights):
    actual = [label for _, label in solution.testing]
    default_labels, strict_labels = (
        solution.spam_filter(solution.training, solution.new_texts, threshold) for threshold in (0, 5)
    )
    confusion_counts = Counter(zip(actual, default_labels, strict=True))
    assert (len(solution.training), len(actual), len(lesson.checks.datasets["sms_screened"].held)) == (1275, 425, 425)
    assert (confusion_counts["ham", "spam"], confusion_counts["spam", "ham"], round(actual.count("ham") / 425, 2)) == (
        2,
        7,
        0.81,
    )
    assert solution.precision_recall(actual, default_labels) == pytest.approx((0.974, 0.915), abs=5e-4)
    assert solution.precision_recall(actual, strict_labels)[0] == 1
    ranked_words = sorted(weights, key=weights.get)
    assert (ranked_words[:2], ranked_words[-1]) == (["me", "how"], "phonenumber")


def test_scores_agree_with_scikit_learn(solution):
    rng = Random(8)
    for _ in range(10):
        table = [[rng.randrange(3) for _ in range(4)] for _ in range(40)]
        model = CategoricalNB(alpha=1e-12).fit([row[:-1] for row in table], [row[-1] for row in table])
        scores = [solution.score(table, table[0][:-1], label) for label in model.classes_]
        assert [score / sum(scores) for score in scores] == pytest.approx(
            model.predict_proba([table[0][:-1]])[0], abs=1e-9
        )


def test_filter_agrees_with_scikit_learn_on_held_back_messages(lesson, solution, weights):
    actual, texts = map(list, zip(*lesson.checks.datasets["sms_screened"].held, strict=True))
    training_texts, labels = zip(*solution.training, strict=True)
    vectorizer = CountVectorizer(token_pattern="[a-z0-9]+").fit(training_texts)
    model, counts = MultinomialNB().fit(vectorizer.transform(training_texts), labels), vectorizer.transform(texts)
    ham_bits, spam_bits = model.predict_joint_log_proba(counts).T / math.log(2)
    prior_bits = math.log2(labels.count("spam") / labels.count("ham"))
    assert [solution.spamminess(text, weights, prior_bits) for text in texts] == pytest.approx(spam_bits - ham_bits)
    predicted = solution.spam_filter(solution.training, texts, 0)
    assert predicted == list(model.predict(counts))
    expected = [metric(actual, predicted, pos_label="spam") for metric in (precision_score, recall_score)]
    assert solution.precision_recall(actual, predicted) == pytest.approx(expected)


def test_filter_is_graded_on_held_back_messages_without_revealing_labels(lesson):
    held_back_texts = {text for _, text in lesson.checks.datasets["sms_screened"].held}
    files = create_student_files(lesson.course, LESSON_NAME)
    assert {name for name in files if name.startswith("data/")} == {"data/golf.csv", "data/sms_screened.csv"}
    assert not held_back_texts & {text for _, text in resources.parse_csv(files["data/sms_screened.csv"].decode())[1]}
    suite = TestSuite(lesson, lesson.tasks["spam_filter"], "seed")
    assert set(suite.cases[-1].arguments[1]) <= held_back_texts
    defect = "if len(texts) > 50:\n    return ['ham'] * len(texts)\n"  # affects only the held-back messages
    body = defect + lesson.get_solution_body("spam_filter")
    result = score_in_process(suite, lesson.create_variant_namespace("spam_filter", body))
    assert (result.status, result.expected) == ("wrong", "")
    assert "of the 80 texts wrongly" in result.reason


@pytest.mark.parametrize("text", ["", "<b>&'", "win " * 500, "čšž"])
def test_evidence_picture_renders_any_message(lesson, solution, load_pictures, text):
    picture = load_pictures(lesson)["fool"](
        solution.training, solution.words, solution.word_counts, solution.word_weights, solution.spamminess
    )
    message_box, view = picture.children
    message_box.value = text
    assert ("Blocked as spam" if "win" in text else "It gets through") in view.value
    assert view.value.count("<polygon") <= 32
