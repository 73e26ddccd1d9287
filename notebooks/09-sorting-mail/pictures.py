import email
import email.policy
import html
import itertools
import mailbox
import math
from collections import Counter
from contextlib import closing
from pathlib import Path

import ipywidgets
from IPython.display import HTML

from beadkit.calling import PrintedTooMuch, quiet
from beadkit.draw import BLUE, GREY, RED, Picture, explore, figure, menu, text_box
from common.draw_tables import table_html

# Written by a language model for this lesson. Every test message has its noun in another form.
CROATIAN_TRAINING = [
    ("Škola počinje sutra", "School starts tomorrow", "school"),
    ("Knjiga je teška", "The book is hard", "school"),
    ("Učitelj je bolestan", "The teacher is ill", "school"),
    ("Vlak kasni", "The train is late", "travel"),
    ("Karta je skupa", "The ticket is expensive", "travel"),
    ("Hotel je pun", "The hotel is full", "travel"),
    ("Juha je vruća", "The soup is hot", "food"),
    ("Kolač je gotov", "The cake is ready", "food"),
    ("Riba je svježa", "The fish is fresh", "food"),
]
CROATIAN_TEST = [
    ("Vidimo se u školi", "See you at school", "school"),
    ("Vrati mi knjigu", "Give me back the book", "school"),
    ("Razgovaraj s učiteljem", "Talk to the teacher", "school"),
    ("Putujemo vlakom", "We travel by train", "travel"),
    ("Kupi dvije karte", "Buy two tickets", "travel"),
    ("Spavamo u hotelu", "We sleep at a hotel", "travel"),
    ("Dodaj sol u juhu", "Add salt to the soup", "food"),
    ("Hvala na kolačima", "Thanks for the cakes", "food"),
    ("Što ćemo s ribom?", "What about the fish?", "food"),
]
MAX_MESSAGES_PER_MAILBOX = 400


def post_bag(training, practice, folders):
    rows = [
        [name, text]
        for name in folders
        for text in [message for message, folder in training if folder == name][70::230]
    ]
    caption = f"{len(training)} for training, {len(practice)} for practice."
    return HTML(table_html(["Folder", "Text"], rows) + caption)


def tokenize_messages(messages, words):
    return [[words(text), folder] for text, folder in messages]


def predict_baseline(training_rows, test_rows, words, sort_mail):
    return sort_mail(tokenize_messages(training_rows, words), [words(text) for text, _ in test_rows])


def pigeonholes(training, folders, words, folder_counts, log_score, sort_mail):
    table = tokenize_messages(training, words)
    counts_by_folder, vocabulary = folder_counts(table), {word for tokens, _ in table for word in tokens}

    def render_row(heading, clues):
        # The four folders have equal priors, which therefore cancel.
        log_scores = [log_score(clues, counts_by_folder[folder], vocabulary) for folder in folders]
        likelihoods = [2 ** (score - max(log_scores)) for score in log_scores]
        cells = "".join(
            f"<td style='text-align:left;background:linear-gradient(to right,{BLUE}77 {probability:.0%},"
            f"transparent 0)'>{probability:.0%}</td>"
            for probability in (likelihood / sum(likelihoods) for likelihood in likelihoods)
        )
        return f"<tr><th style='text-align:right;padding:0 1em'>{html.escape(heading)}</th>{cells}</tr>"

    def draw_word_table(text):
        clues = words(text)
        rows = [render_row(word if word in vocabulary else f"{word} (never seen)", [word]) for word in clues[:15]]
        header_cells = "".join(
            f"<th style='text-align:left'>{heading}</th>" for heading in ["Where each word points", *folders]
        )
        predicted = html.escape(str(sort_mail(table, [clues])[0]))
        # The columns are equally wide, so that bars can be compared.
        return (
            f"<b>It goes to: {predicted}</b><table style='table-layout:fixed;width:64em;max-width:100%'>"
            f"<tr>{header_cells}</tr>{''.join(rows)}{render_row('All together', clues)}</table>"
        )

    return explore(draw_word_table, text=text_box("Message", "Book a table near my hotel"))


def render_matrix(matrix, folders, selected_cell=None):
    def render_cell(row_index, column_index):
        count = matrix[row_index][column_index]
        alpha = min(170, round(170 * math.sqrt(count / max(1, sum(matrix[row_index])))))
        is_selected = (folders[row_index], folders[column_index]) == selected_cell
        outline = "outline:3px solid;outline-offset:-3px;" if is_selected else ""
        style = f"background:{BLUE if row_index == column_index else RED}{alpha:02x};{outline}"
        return f"<td style='{style}text-align:center;padding:.5em'>{count}{' ✓' * (row_index == column_index)}</td>"

    names = [html.escape(name) for name in folders]
    header_cells = "".join(f"<th style='min-width:6em;text-align:center'>Sent to<br>{name}</th>" for name in names)
    rows = "".join(
        f"<tr><th style='text-align:right;padding:0 1em'>Really {name}</th>"
        f"{''.join(render_cell(row_index, column_index) for column_index in range(len(names)))}</tr>"
        for row_index, name in enumerate(names)
    )
    correct_count, total = sum(matrix[row_index][row_index] for row_index in range(len(names))), sum(map(sum, matrix))
    summary = f"<b>{correct_count} of {total} right: {correct_count / max(1, total):.1%}</b>"
    return f"{summary}<table style='line-height:1.3'><tr><td></td>{header_cells}</tr>{rows}</table>"


def render_cell_messages(messages, predicted, cell):
    texts = [
        text
        for (text, actual), prediction in zip(messages, predicted, strict=True)
        if (actual, prediction) == tuple(cell)
    ]
    items = "".join(f"<li>{html.escape(text)}</li>" for text in texts[:6]) or "<li>(none)</li>"
    title = html.escape(f"Really {cell[0]}, sent to {cell[1]}: {len(texts)}")
    return f"<b>{title}</b><ul style='line-height:1.4;margin-top:0'>{items}</ul>"


def create_matrix_viewer(practice, predicted, folders, confusion, initial_cell):
    matrix = confusion([folder for _, folder in practice], predicted, folders)

    def draw_matrix(actual, prediction):
        cell = actual, prediction
        return render_matrix(matrix, folders, cell) + render_cell_messages(practice, predicted, cell)

    controls = {"actual": menu("Really", folders), "prediction": menu("Sent to", folders)}
    controls["actual"].value, controls["prediction"].value = initial_cell
    return explore(draw_matrix, **controls)


def mix_ups(training, practice, folders, words, sort_mail, confusion):
    predicted = predict_baseline(training, practice, words, sort_mail)
    return create_matrix_viewer(practice, predicted, folders, confusion, ("banking", "work"))


def sixty_subjects(bag, words, sort_mail, confusion, worst_mixup):
    worst_mixup([[1, 1], [0, 1]], ["a", "b"])  # raises before the slow computation if the function is missing
    rows = [[text, subject] for _, _, subject, text in bag]
    training_rows, test_rows = [row for index, row in enumerate(rows) if index % 4 != 2], rows[2::4]
    subjects = [subject for _, subject in sorted({(row[1], row[2]) for row in bag})]
    predicted = predict_baseline(training_rows, test_rows, words, sort_mail)
    matrix = confusion([subject for _, subject in test_rows], predicted, subjects)
    worst_cell = worst_mixup(matrix, subjects)
    fig, ax = figure(size=(6, 5))
    for on_diagonal, colour, marker in [(True, BLUE, "s"), (False, RED, "o")]:
        cells = [
            (j, i, count * (3 if i == j else 14))
            for i, row in enumerate(matrix)
            for j, count in enumerate(row)
            if (i == j) == on_diagonal
        ]
        ax.scatter(*zip(*cells, strict=True), color=colour, marker=marker, linewidths=0)
    ax.plot(subjects.index(worst_cell[1]), subjects.index(worst_cell[0]), "ko", markersize=16, fillstyle="none")
    for boundary in (14.5, 29.5, 44.5):
        ax.axhline(boundary, color=GREY, linewidth=0.5)
        ax.axvline(boundary, color=GREY, linewidth=0.5)
    summary = f"{sum(matrix[i][i] for i in range(60))} of {len(test_rows)} right. The ring is the worst mix-up"
    ax.set(xlim=(-1, 60), ylim=(60, -1), xlabel="Chosen subject", ylabel="Real subject", title=summary)
    ax.set_xticks(range(7, 60, 15), names := ["banking", "kitchen", "travel", "work"])
    ax.set_yticks(range(7, 60, 15), names, rotation=90, va="center")
    picture = Picture(fig, f"The confusion matrix of 60 subjects as dots. {summary}.")
    return HTML(f"{picture._repr_html_()}<div>{render_cell_messages(test_rows, predicted, worst_cell)}</div>")


def croatian(words, stem, sort_mail):
    def draw_predictions(endings_text):
        training_clues, test_clues = (
            [[stem(word, words(endings_text)) for word in words(row[0])] for row in rows]
            for rows in (CROATIAN_TRAINING, CROATIAN_TEST)
        )
        predictions = sort_mail(
            [[clues, row[2]] for clues, row in zip(training_clues, CROATIAN_TRAINING, strict=True)], test_clues
        )
        vocabulary, result_rows = {clue for clues in training_clues for clue in clues}, []
        for (text, english, actual), clues, folder in zip(CROATIAN_TEST, test_clues, predictions, strict=True):
            known_clues = [clue for clue in clues if clue in vocabulary]
            verdict = f"{'✓' if folder == actual else '✗'} {folder}" if known_clues else "? only a guess"
            result_rows.append([text, english, " ".join(known_clues) or "none", verdict])
        training_table = table_html(["It learns from", "In English", "Folder"], CROATIAN_TRAINING)
        result_table = table_html(["It must sort", "In English", "Known clues", "Result"], result_rows)
        correct_count = sum(result_row[-1].startswith("✓") for result_row in result_rows)
        style = "display:flex;flex-wrap:wrap;gap:1.5em;line-height:1.5"
        return f"<b>{correct_count} of 9 sorted by a clue</b><div style='{style}'>{training_table}{result_table}</div>"

    return explore(draw_predictions, endings_text=text_box("Endings", "a, u"))


def bench(first_week, training, practice, practice_texts, folders, words, sort_mail, confusion, my_sorter):
    def compute_accuracy_percent(predicted):
        correct_count = sum(prediction == label for prediction, (_, label) in zip(predicted, practice, strict=True))
        return 100 * correct_count / len(practice)

    samples = [first_week, training[::15], training[::6], training[::3], training]
    student_predictions = [list(my_sorter(sample, practice_texts)) for sample in samples]
    baseline_percents = [
        compute_accuracy_percent(predict_baseline(sample, practice, words, sort_mail)) for sample in samples
    ]
    student_percents = list(map(compute_accuracy_percent, student_predictions))
    sizes = list(map(len, samples))
    fig, ax = figure(size=(8, 3))
    ax.plot(sizes, baseline_percents, "o--", color=GREY, label="Plain sorter")
    ax.plot(sizes, student_percents, "s-", color=BLUE, label="Your sorter")
    ax.plot(60, 76, "_", color=RED, markersize=30, markeredgewidth=2, label="To reach in the first week")
    summary = f"First week: plain {baseline_percents[0]:.1f}%, yours {student_percents[0]:.1f}%"
    ax.set(xscale="log", xlabel="Messages to learn from", ylabel="Right in practice (%)", title=summary)
    ax.set_xticks(sizes, sizes)
    ax.minorticks_off()
    ax.legend(frameon=False, loc="lower right")
    error_counts = Counter(
        (actual, prediction)
        for (_, actual), prediction in zip(practice, student_predictions[0], strict=True)
        if actual != prediction
    )
    initial_cell = error_counts.most_common(1)[0][0] if error_counts else folders[:2]
    curve = ipywidgets.HTML(Picture(fig, f"Two learning curves. {summary}.")._repr_html_())
    matrix_viewer = create_matrix_viewer(practice, student_predictions[0], folders, confusion, initial_cell)
    return ipywidgets.VBox([curve, matrix_viewer])


def endings(training, words, find_endings):
    vote_counts = Counter(find_endings({word for text, _ in training for word in words(text)}))
    top_endings = sorted(vote_counts, key=lambda ending: (-vote_counts[ending], ending))[:10]
    fig, ax = figure(size=(8, 2.8))
    ax.bar_label(ax.bar([f"-{suffix}" for suffix in top_endings], [vote_counts[suffix] for suffix in top_endings]))
    ax.set(
        xticks=range(len(top_endings)), xlabel="Ending", ylabel="Votes", title="English grammar, found in the post bag"
    )
    ax.margins(y=0.12)
    return Picture(fig, f"The endings with the most votes: {', '.join(top_endings)}.")


def my_mail(my_sorter, confusion):
    """Return a button that classifies the student's mail and writes the report to a file.

    A notebook saves its outputs and may save its widget state, so both hold only constant text.
    Nothing is read until the button is clicked: a grader that runs every cell reads nobody's mail.
    """
    button, status = ipywidgets.Button(description="Sort my mail"), ipywidgets.HTML()

    def write_report(_button):
        status.value = "Working..."
        try:
            mail_directory = Path.home() / "my-mail"
            page_header = "<!doctype html><meta charset='utf-8'><title>My mail</title>"
            report = render_mail_report(mail_directory, my_sorter, confusion)
            (mail_directory / "report.html").write_text(page_header + report, encoding="utf-8")
            status.value = "Open report.html in your my-mail folder."
        except OSError:
            status.value = "There is no my-mail folder in your home folder, or it cannot be written to."

    button.on_click(write_report)
    return ipywidgets.VBox([button, status])


def render_mail_report(mail_directory, my_sorter, confusion):
    """Return the HTML report on the mailboxes in `mail_directory`.

    Exceptions go into the report and standard output is discarded, since either could quote a message.
    """
    try:
        texts_by_mailbox = {
            path.stem: read_mailbox(path) for path in sorted(mail_directory.glob("*.mbox")) if path.is_file()
        }
        names = [name for name, texts in texts_by_mailbox.items() if len(texts) >= 4]
        if len(names) < 2:
            return "This folder needs at least two .mbox files, with at least four messages in each."
        training_rows = [
            [text, name] for name in names for index, text in enumerate(texts_by_mailbox[name]) if index % 4 != 3
        ]
        test_rows = [(text, name) for name in names for text in texts_by_mailbox[name][3::4]]
        with quiet():
            predicted = my_sorter(training_rows, [text for text, _ in test_rows])
            matrix = confusion([name for _, name in test_rows], predicted, names)
        limit_note = (
            f"<p>Read the first {MAX_MESSAGES_PER_MAILBOX} messages at most of each file with four or more.</p>"
        )
        return render_matrix(matrix, names) + limit_note
    except (Exception, PrintedTooMuch) as error:
        return html.escape(f"It stopped with {error!r}. Do the checks of tasks 5 and 8 pass?")


def read_mailbox(path):
    """Return the subject and the start of the plain-text body of each message in the mbox file at `path`."""
    with closing(mailbox.mbox(path, create=False)) as mbox:
        keys = itertools.islice(mbox.iterkeys(), MAX_MESSAGES_PER_MAILBOX)
        return [
            extract_text(email.message_from_bytes(mbox.get_bytes(key), policy=email.policy.default)) for key in keys
        ]


def extract_text(message):
    body = message.get_body(["plain"])
    try:
        text = body.get_content() if body else ""
    except LookupError:  # spam declares character sets that do not exist
        text = ""
    return f"{message.get('subject', '')} {text[:1000]}"
