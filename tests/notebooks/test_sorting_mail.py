import json
import mailbox
from collections import Counter
from email.message import EmailMessage
from pathlib import Path

import ipywidgets
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import confusion_matrix
from sklearn.naive_bayes import MultinomialNB

from beadbox.grading.lesson.scoring import score_in_process
from beadbox.lessons.test_suite import TestSuite
from beadkit import resources

LESSON_NAME = "09-sorting-mail"
STOP_WORDS = "i my me you the a to for of in on at is it do can and what how need please"


def predict_labels(solution, training_rows, test_rows, extract_features):
    return solution.sort_mail(
        [[extract_features(text), label] for text, label in training_rows],
        [extract_features(text) for text, _ in test_rows],
    )


def count_correct(predicted, test_rows):
    return sum(prediction == label for prediction, (_, label) in zip(predicted, test_rows, strict=True))


@pytest.mark.parametrize(("column", "expected_correct_count"), [(1, 577), (2, 496)])
def test_topics_and_intents_agree_with_the_reference_and_scikit_learn(lesson, solution, column, expected_correct_count):
    dataset = lesson.checks.datasets["message_topics"]
    assert ({row[0] for row in dataset.given}, {row[0] for row in dataset.held}) == ({"train"}, {"test"})
    training_rows, test_rows = ([(row[3], row[column]) for row in rows] for rows in (dataset.given, dataset.held))
    predicted = predict_labels(solution, training_rows, test_rows, solution.words)
    assert (len(training_rows), len(test_rows)) == (2400, 600)
    assert count_correct(predicted, test_rows) == expected_correct_count
    assert len({word for text, _ in training_rows for word in solution.words(text)}) == 1854
    (texts, labels), (test_texts, actual) = zip(*training_rows, strict=True), zip(*test_rows, strict=True)
    vectorizer = CountVectorizer(token_pattern="[a-z0-9]+").fit(texts)
    model = MultinomialNB().fit(vectorizer.transform(texts), labels)
    classes = list(model.classes_)
    for prediction, scores in zip(
        predicted, model.predict_joint_log_proba(vectorizer.transform(test_texts)), strict=True
    ):
        assert scores[classes.index(prediction)] == pytest.approx(max(scores))
    matrix = solution.confusion(actual, predicted, classes)
    assert matrix == confusion_matrix(actual, predicted, labels=classes).tolist()
    assert column == 2 or [matrix[i][i] for i in range(4)] == [148, 141, 143, 145]


def test_figures_in_the_lesson_and_guide_match_the_solution(solution):
    words, practice, stop_words = solution.words, solution.practice, STOP_WORDS.split()
    feature_extractors = [
        words,
        lambda text: words(text) + list(zip(words(text), words(text)[1:], strict=False)),
        lambda text: [word[:4] for word in words(text)],
        lambda text: [word for word in words(text) if word not in stop_words],
        lambda text: [f" {word} "[i : i + 4] for word in words(text) for i in range(len(word) - 1)],
    ]
    scores = [
        count_correct(predict_labels(solution, solution.first_week, practice, extract_features), practice)
        for extract_features in feature_extractors
    ]
    assert [round(score / 6) for score in scores] == [68, 68, 71, 74, 80]
    predicted = solution.my_sorter(solution.first_week, solution.practice_texts)
    matrix = solution.confusion([label for _, label in practice], predicted, solution.folders)
    assert round(count_correct(predicted, practice) / 6) == 78
    assert (len(stop_words), matrix[1][2], sum(matrix[1])) == (21, 33, 150)
    assert solution.worst_mixup(matrix, solution.folders) == ("kitchen_and_dining", "travel")
    assert round(count_correct(predict_labels(solution, solution.training, practice, words), practice) / 6) == 97
    assert Counter(label for _, label in solution.training) == dict.fromkeys(solution.folders, 450)
    assert len(solution.first_week) == 60
    subjects_picture = resources.find_context().load_module("pictures")["sixty_subjects"](
        solution.bag, words, solution.sort_mail, solution.confusion, solution.worst_mixup
    )
    assert "531 of 600 right" in subjects_picture.data


@pytest.mark.parametrize(("endings", "expected_count"), [("", 0), ("a, u", 3), ("-a -e -i -u -OM -em -ima", 9)])
def test_stemming_classifies_the_croatian_messages(solution, endings, expected_count):
    text_box, view = (
        resources.find_context()
        .load_module("pictures")["croatian"](solution.words, solution.stem, solution.sort_mail)
        .children
    )
    text_box.value = endings
    assert f"{expected_count} of 9 sorted" in view.value


def test_lookup_of_practice_labels_fails_without_revealing_held_out_labels(lesson):
    body = "return [dict(practice).get(text, messages[0][1]) for text in texts]"
    result = score_in_process(
        TestSuite(lesson, lesson.tasks["my_sorter"], "seed"), lesson.create_variant_namespace("my_sorter", body)
    )
    assert (result.status, result.expected) == ("wrong", "")
    assert result.reason == "It sorts 150 of these 600 messages correctly, which is less than 68%."


@pytest.fixture
def mail_directory(tmp_path, monkeypatch):
    """Return a directory with two simulated mailboxes, inside a temporary home directory."""
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    (directory := tmp_path / "my-mail").mkdir()
    for name, text in {"secret-club": "tajna šifra", "secret-&": "hidden diary"}.items():
        mbox = mailbox.mbox(directory / f"{name}.mbox")
        for _ in range(8):
            message = EmailMessage()
            message.set_content(text, charset="iso-8859-2", cte="base64")
            mbox.add(message)
        mbox.add(b"Subject: odd\nContent-Type: text/plain; charset=nonsense\n\nodd")
        mbox.add(b"Content-Type: text/html\n\n<p>odd</p>")
        mbox.close()
    return directory


def click_sort_button(sorter, solution, capsys):
    """Run `sorter` through the button, and return all that a notebook could save: widget state and output."""
    picture = resources.find_context().load_module("pictures")["my_mail"](sorter, solution.confusion)
    assert not (Path.home() / "my-mail/report.html").exists()
    picture.children[0].click()
    state = json.dumps(ipywidgets.Widget.get_manager_state(widgets=[picture, *picture.children]))
    return state + "".join(capsys.readouterr())


def test_student_mail_is_written_to_the_report_and_not_to_the_notebook(solution, mail_directory, capsys):
    original_contents = {path: path.read_bytes() for path in mail_directory.iterdir()}
    saved_state = click_sort_button(solution.my_sorter, solution, capsys)
    report = (mail_directory / "report.html").read_text(encoding="utf-8")
    assert "4 of 4 right" in report
    assert "secret-&amp;" in report
    assert "Open report.html" in saved_state
    assert not any(private_text in saved_state for private_text in ("secret", "diary", "4 of 4", str(mail_directory)))
    assert all(path.read_bytes() == content for path, content in original_contents.items())


def test_a_sorter_that_prints_and_fails_leaks_no_mail(solution, mail_directory, capsys):
    def print_and_raise(messages, texts):
        print(messages)
        raise KeyError(texts[0])

    assert "diary" not in click_sort_button(print_and_raise, solution, capsys)
    assert "KeyError" in (mail_directory / "report.html").read_text(encoding="utf-8")


def test_missing_mailboxes_and_directory_are_reported(solution, mail_directory, capsys):
    for path in list(mail_directory.iterdir()):
        path.write_bytes(b"not a mailbox")
    click_sort_button(solution.my_sorter, solution, capsys)
    assert "at least two .mbox files" in (mail_directory / "report.html").read_text(encoding="utf-8")
    mail_directory.rename(mail_directory.with_name("elsewhere"))
    assert "There is no my-mail folder" in click_sort_button(solution.my_sorter, solution, capsys)
