import html
import math
from collections import Counter

from IPython.display import HTML

from beadkit import header
from beadkit.draw import BLUE, GREY, INK, RED, Picture, explore, figure, menu, slider, text_box
from common.draw_tables import table_html

COLUMN_NAMES = header("golf")[1:]
CLASS_COLOURS = {"Yes": BLUE, "No": RED, "ham": BLUE, "spam": RED}
SAMPLE_SPAM = "You have won a free prize! Call now to claim"


def render_flex_row(*fragments):
    items = "".join(f"<div>{fragment}</div>" for fragment in fragments)
    return f"<div style='display:flex;flex-wrap:wrap;gap:2em;align-items:start'>{items}</div>"


def list_distinct_values(golf, index):
    return list(dict.fromkeys(row[index] for row in golf))


def count_values(golf, label):
    """Return the count of each (column index, value) in the rows of `golf` that have `label`."""
    return Counter(pair for row in golf if row[-1] == label for pair in enumerate(row))


def cards(golf):
    def render_card(label):
        value_counts = count_values(golf, label)
        rows = [
            [f"{COLUMN_NAMES[index]}: {value}", f"{'●' * value_counts[index, value]} {value_counts[index, value]}"]
            for index in range(4)
            for value in list_distinct_values(golf, index)
        ]
        table = table_html(["Clue", "Days"], rows)
        title = f"<b>The {label} card: {value_counts[4, label]} days</b>"
        return (
            f"<div style='border:3px solid {CLASS_COLOURS[label]};border-radius:8px;padding:.5em'>{title}{table}</div>"
        )

    days_table = table_html([f"{index}: {name}" for index, name in enumerate(COLUMN_NAMES)], golf)
    return HTML(render_flex_row(days_table, render_flex_row(render_card("Yes"), render_card("No"))))


def sieve():
    fig, ax = figure(size=(8, 2.8))
    stages = {"No days": 500, "3/5 are Sunny": 300, "1/5 of those are Cool": 60, "4/5 of those are High": 48}
    stages["3/5 of those are Strong"] = 28.8
    ax.bar_label(ax.barh(list(stages), list(stages.values()), color=RED), padding=3)
    ax.set(xlabel="Days left, out of 1,400", title="Each clue is a sieve", yticks=range(5), xlim=(0, 550))
    ax.invert_yaxis()
    fig.subplots_adjust(left=0.27)
    return Picture(fig, "Four clues cut 500 No days down to 300, then 60, then 48, then 28.8.")


def render_probability_bar(yes_score, no_score):
    probabilities = [
        (label, score / (yes_score + no_score)) for label, score in (("Yes", yes_score), ("No", no_score)) if score
    ]
    cells = "".join(
        f"<div style='width:{probability:.1%};background:{CLASS_COLOURS[label]};color:white;text-align:center;"
        f"white-space:nowrap;overflow:hidden'>{f'{label} {probability:.0%}' if probability > 0.12 else ''}</div>"
        for label, probability in probabilities
    )
    return f"<div style='display:flex;width:30em;max-width:55vw;gap:2px'>{cells}</div>"


def forecast(golf, tomorrow, prior, score, bayes, my_guess=""):
    def draw_forecast(**weather):
        row = list(weather.values())
        stages = [("Before any clue", prior(golf, "Yes"), prior(golf, "No"))]
        for feature_count in range(1, 5):
            partial_table = [day[:feature_count] + day[-1:] for day in golf]
            scores = [score(partial_table, row[:feature_count], label) for label in ("Yes", "No")]
            stages.append((f"and {row[feature_count - 1]}", *scores))
        body = "".join(
            f"<tr><td>{name}</td><td>{render_probability_bar(yes_score, no_score)}</td>"
            f"<td>{yes_score:.4f}</td><td>{no_score:.4f}</td></tr>"
            for name, yes_score, no_score in stages
        )
        caption = f"<b>Your forecast: {html.escape(str(bayes(golf, row)))}.</b>"
        if row == tomorrow and guess in ("Yes", "No"):
            caption += f" You guessed {guess}."
        header_cells = "".join(
            f"<th style='padding:0 1em'>{title}</th>"
            for title in ("Clues", "Probability", "Score of Yes", "Score of No")
        )
        return f"<table style='text-align:center'><tr>{header_cells}</tr>{body}</table>{caption}"

    guess = str(my_guess).strip().capitalize()
    menus = {
        COLUMN_NAMES[index]: menu(
            COLUMN_NAMES[index], dict.fromkeys([tomorrow[index], *list_distinct_values(golf, index)]).keys()
        )
        for index in range(4)
    }
    return explore(draw_forecast, **menus)


def smoothing(golf, smoothed):
    fig, axes = figure(2, size=(8, 2.8))
    outlooks, value_counts = list_distinct_values(golf, 0), count_values(golf, "No")
    counts = [value_counts[0, value] for value in outlooks]
    raw_likelihoods, smoothed_likelihoods = [count / 5 for count in counts], [smoothed(count, 5, 3) for count in counts]
    for ax, title, heights in zip(
        axes, ["As counted", "With your smoothing"], [raw_likelihoods, smoothed_likelihoods], strict=True
    ):
        ax.bar_label(ax.bar(outlooks, heights, color=RED), fmt="%.3f")
        ax.set(title=f"{title}: the sum is {sum(heights):.3g}", xlabel="Outlook", ylabel="Likelihood, given No")
        ax.set(xticks=range(3), ylim=(0, max(0.7, *smoothed_likelihoods) * 1.05))
    alt = f"Smoothing lifts the likelihood of Overcast, given No, from 0 to {smoothed_likelihoods[1]:.3f}."
    return Picture(fig, alt)


def inbox(training, testing):
    lines = "".join(
        f"<div style='border-left:5px solid {CLASS_COLOURS[label]};padding:2px 8px;margin:3px 0'>"
        f"<b>{label}:</b> {html.escape(text)}</div>"
        for text, label in training[1:7]
    )
    return HTML(f"{lines}{len(training)} for training, {len(testing)} for testing.")


def compute_weights(training, word_counts, word_weights):
    return word_weights(*(word_counts(training, label) for label in ("spam", "ham")))


def compute_prior_bits(training):
    class_counts = Counter(label for _, label in training)
    return math.log2(class_counts["spam"]) - math.log2(class_counts["ham"])


def telling(training, word_counts, word_weights):
    weights = compute_weights(training, word_counts, word_weights)
    ranked_words = [word for _, word in sorted((bits, word) for word, bits in weights.items())]
    words_by_class = {"ham": ranked_words[:10], "spam": ranked_words[:-11:-1]}
    fig, axes = figure(2)
    for ax, (label, top_words) in zip(axes, words_by_class.items(), strict=True):
        ax.barh(top_words, [weights[word] for word in top_words], color=CLASS_COLOURS[label])
        ax.set(yticks=range(len(top_words)), xlabel="Weight (bits)", title=f"The surest signs of {label}")
        ax.invert_yaxis()
    fig.subplots_adjust(wspace=0.45)
    descriptions = [f"The surest signs of {label}: {', '.join(words)}" for label, words in words_by_class.items()]
    return Picture(fig, ". ".join(descriptions))


def render_evidence(text, weights, prior_bits, words, spamminess):
    """Return HTML with one arrow for each word of `text`, from the total evidence before it to the total after it."""
    tokens = words(text)
    names = ["(start)", *tokens[:30]]
    running_totals = [0] + [spamminess(" ".join(tokens[:index]), weights, prior_bits) for index in range(len(names))]
    bits = spamminess(text, weights, prior_bits)
    if len(tokens) > 30:
        names, running_totals = [*names, "(the rest)"], [*running_totals, bits]
    min_bits, max_bits, height = min(-8, *running_totals), max(8, *running_totals), 20 * len(names) + 52
    xs = [190 + 500 * (total - min_bits) / (max_bits - min_bits) for total in running_totals]
    elements = [
        f"<line x1='{xs[0]}' x2='{xs[0]}' y1='4' y2='{height - 26}' stroke='{GREY}' stroke-dasharray='4'/>",
        f"<text x='{xs[0] - 8}' y='14' text-anchor='end'>← ham</text><text x='{xs[0] + 8}' y='14'>spam →</text>",
        f"<text x='{xs[0]}' y='{height - 10}' text-anchor='middle'>0 bits</text>",
    ]
    for index, name in enumerate(names):
        weight = running_totals[index + 1] - running_totals[index]
        y, tail_x, tip_x = 32 + 20 * index, xs[index], xs[index + 1]
        head_x = tip_x - math.copysign(min(8, abs(tip_x - tail_x)), weight)
        vertices = f"{tail_x},{y - 7} {head_x},{y - 7} {tip_x},{y} {head_x},{y + 7} {tail_x},{y + 7}"
        elements += [
            f"<text x='115' y='{y + 4}' text-anchor='end'>{html.escape(name[:14])}</text>",
            f"<text x='175' y='{y + 4}' text-anchor='end'>{f'{weight:+.1f}' if weight else 'no say'}</text>",
            f"<polygon points='{vertices}' fill='{RED if weight > 0 else BLUE}'/>",
        ]
    caption = f"{'Blocked as spam' if bits > 0 else 'It gets through'}: {bits:+.1f} bits."
    return (
        f"<b>{caption}</b><br><svg role='img' aria-label='One arrow for each word. {caption}' "
        f"viewBox='0 0 700 {height}' width='700' style='max-width:100%' font-size='13' fill='currentColor'>"
        f"{''.join(elements)}</svg>"
    )


def fool(training, words, word_counts, word_weights, spamminess):
    weights, prior_bits = compute_weights(training, word_counts, word_weights), compute_prior_bits(training)
    message_box = text_box("Message", SAMPLE_SPAM)
    message_box.layout.width = "54em"
    return explore(lambda text: render_evidence(text, weights, prior_bits, words, spamminess), text=message_box)


def the_line(training, testing, word_counts, word_weights, spamminess, spam_filter, precision_recall):
    weights, prior_bits = compute_weights(training, word_counts, word_weights), compute_prior_bits(training)
    texts, actual = map(list, zip(*testing, strict=True))
    clipped_scores = [max(-40, min(40, spamminess(text, weights, prior_bits))) for text in texts]

    def draw_threshold(threshold):
        predicted = spam_filter(training, texts, threshold)
        precision, recall = precision_recall(actual, predicted)
        confusion_counts = Counter(zip(actual, predicted, strict=True))
        fig, ax = figure(size=(8, 3))
        for class_index, (label, marker) in enumerate([("ham", "o"), ("spam", "^")]):
            indexes = [index for index, actual_label in enumerate(actual) if actual_label == label]
            ys = [class_index + (index * 0.618 % 1 - 0.5) * 0.7 for index in indexes]
            xs = [clipped_scores[index] for index in indexes]
            ax.plot(xs, ys, marker, color=CLASS_COLOURS[label], markersize=4, alpha=0.7)
        ax.axvline(threshold, color=INK)
        ax.axvspan(threshold, 42, color=GREY, alpha=0.2)
        caption = f"Precision {precision:.1%}, recall {recall:.1%}: "
        caption += f"{confusion_counts['ham', 'spam']} ham blocked, {confusion_counts['spam', 'ham']} spam missed"
        ax.set(title=caption, xlim=(-42, 42), xlabel="Spamminess (bits, cut off at ±40). The grey side is blocked.")
        ax.set_yticks([0, 1], ["Really\nham", "Really\nspam"])
        return Picture(fig, f"With the line at {threshold} bits. {caption}.")

    return explore(draw_threshold, threshold=slider("Line (bits)", -30, 30, 0))


def disguised(training, words, word_counts, word_weights, spamminess, disguise):
    weights, prior_bits = compute_weights(training, word_counts, word_weights), compute_prior_bits(training)
    text = " ".join([SAMPLE_SPAM, *disguise(spamminess(SAMPLE_SPAM, weights, prior_bits), weights)])
    return HTML(f"<p>“{html.escape(text)}”</p>{render_evidence(text, weights, prior_bits, words, spamminess)}")
