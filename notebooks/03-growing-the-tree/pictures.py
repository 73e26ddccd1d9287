import functools
import itertools
from random import Random

from IPython.display import HTML

from beadkit import header, load
from beadkit.draw import BLUE, GREY, INK, ORANGE, RED, SKY, Picture, explore, figure, menu, slider, steps
from common.draw_tables import in_words, table_html
from common.draw_trees import leaves, tree_svg

WEATHER_COLUMNS, GOLF_CLASSES = header("golf")[1:-1], ["Yes", "No"]
NOISE_ATTRIBUTES = {"Coin": ["Heads", "Tails"], "Socks": ["Red", "Blue", "Grey"], "Dice": ["1-2", "3-4", "5-6"]}
CLUB_COLUMNS = WEATHER_COLUMNS + list(NOISE_ATTRIBUTES)
PENGUIN_COLUMNS, SPECIES = ["Island", "Bill", "Flipper", "Mass", "Sex", "Year"], ["Adelie", "Chinstrap", "Gentoo"]
DEPTHS = range(7)


def golf_table(golf):
    return HTML(table_html([f"{index}: {name}" for index, name in enumerate(header("golf")[1:])], golf))


def one_tree(tree):
    return HTML(tree_svg(tree, WEATHER_COLUMNS, GOLF_CLASSES, "The tree called windy"))


def render_scored_tree(title, tree, table, accuracy, names=WEATHER_COLUMNS):
    score = f"{round(accuracy(tree, table) * len(table))} of {len(table)} right"
    size = "1 leaf" if leaves(tree) == 1 else f"{leaves(tree)} leaves"
    return tree_svg(tree, names, GOLF_CLASSES, f"{title}: {score}, {size}")


def try_mine(my_tree, golf, classify, accuracy):
    misclassified_rows = [[*row, prediction] for row in golf if (prediction := classify(my_tree, row)) != row[-1]]
    headers = [*WEATHER_COLUMNS, "Played", "Your tree says"]
    error_table = table_html(headers, misclassified_rows, "The days that it gets wrong") if misclassified_rows else ""
    return HTML(render_scored_tree("Yours", my_tree, golf, accuracy) + error_table)


def doubt(golf, rows_where, table_entropy):
    def draw_split(index):
        fig, ax = figure()
        total_entropy, left_edge, descriptions = table_entropy(golf), 0, []
        ax.bar(0, total_entropy, 1, align="edge", color="white", edgecolor="#cccccc", hatch="//")
        for value in dict.fromkeys(row[index] for row in golf):
            group = rows_where(golf, index, value)
            width, bits, labels = len(group) / len(golf), table_entropy(group), sorted(row[-1] for row in group)
            ax.bar(left_edge, bits, width, align="edge", color=SKY, edgecolor=INK)
            descriptions.append(f"{value}\n{in_words(labels[::-1])}\n{bits:.2f} bits")
            ax.text(left_edge + width / 2, 0.1, descriptions[-1], ha="center", bbox={"color": "white"})
            left_edge += width
        ax.axhline(total_entropy, color=INK, linestyle="--")
        ax.text(1.01, total_entropy - 0.03, f"before:\n{total_entropy:.2f} bits", va="top")
        ax.set(xlim=(0, 1.12), ylim=(0, 1.05), xlabel="Share of the days", ylabel="Entropy (bits)")
        return Picture(fig, f"One block for each answer. {'. '.join(descriptions)}.")

    return explore(draw_split, index=menu("Ask about", {WEATHER_COLUMNS[index]: index for index in (1, 3, 2, 0)}))


def draw_gain_bars(table, names, information_gain, title):
    column_gains = [max(0, information_gain(table, index)) for index in range(len(names))]
    fig, ax = figure(size=(8, 2.7))
    colours = [ORANGE if gain == max(column_gains) > 0 else BLUE for gain in column_gains]
    bars = ax.bar(range(len(names)), column_gains, 0.6, color=colours)
    ax.bar_label(bars, fmt="%.3f")
    ax.set_xticks(range(len(names)), names)
    ax.set(ylim=(0, 1.12), xlabel="Question", ylabel="Gain (bits)", title=title)
    summary = ", ".join(f"{name} gains {gain:.3f} bits" for name, gain in zip(names, column_gains, strict=True))
    return Picture(fig, f"{title}. {summary}")


def gains(golf, rows_where, information_gain):
    def draw_gains(outlook):
        table = golf if outlook == "All" else rows_where(golf, 0, outlook)
        title = f"{outlook}: {in_words([row[-1] for row in table])}"
        return draw_gain_bars(table, WEATHER_COLUMNS, information_gain, title)

    return explore(draw_gains, outlook=menu("Days", ["All", "Sunny", "Rain", "Overcast"]))


def contest(my_tree, golf, grow, classify, accuracy):
    columns = [dict.fromkeys(row[index] for row in golf) for index in range(len(WEATHER_COLUMNS))]
    combinations = [list(values) for values in itertools.product(*columns)]

    def draw_trees(depth):
        grown_tree = grow(golf, depth)
        disagreement_count = sum(classify(grown_tree, row) != classify(my_tree, row) for row in combinations)
        trees_html = render_scored_tree("Yours", my_tree, golf, accuracy)
        trees_html += render_scored_tree("Grown", grown_tree, golf, accuracy)
        caption = f"There are {len(combinations)} possible mornings. The two trees disagree on {disagreement_count}."
        return f"{trees_html}<p>{caption}</p>"

    return explore(draw_trees, depth=slider("Depth", 0, 4, 1))


def day_trap(grow, information_gain, classify, accuracy):
    days, names = load("golf"), header("golf")[:-1]
    tree, new_day = grow(days, 4), ["D15", *days[0][1:-1]]
    bars_html = draw_gain_bars(days, names, information_gain, "With the day's number")._repr_html_()
    caption = f"D15 has the same weather as D1, when nobody came. The tree says: <b>{classify(tree, new_day)}</b>."
    return HTML(f"{bars_html}<br>{render_scored_tree('Grown', tree, days, accuracy, names)}<p>{caption}</p>")


def simulate_club_days(golf, grow, classify, noise_rate):
    """Return simulated training, validation and test rows, with the golf tree's labels flipped at `noise_rate`."""
    rng, true_tree, days = Random(3), grow(golf, 4), []
    columns = [sorted({row[index] for row in golf}) for index in range(len(WEATHER_COLUMNS))]
    columns += NOISE_ATTRIBUTES.values()
    for _ in range(800):
        day = [values[int(rng.random() * len(values))] for values in columns]
        plays = (classify(true_tree, day) == "Yes") != (rng.random() < noise_rate)
        days.append([*day, "Yes" if plays else "No"])
    return days[:150], days[150:300], days[300:]


def overfit(golf, grow, classify, accuracy):
    @functools.cache
    def grow_and_score_trees(noise_rate):
        training_rows, _, test_rows = simulate_club_days(golf, grow, classify, noise_rate)
        trees = [grow(training_rows, depth) for depth in DEPTHS]
        return trees, *([100 * accuracy(tree, rows) for tree in trees] for rows in (training_rows, test_rows))

    def draw_accuracy_curves(depth, noise_rate):
        trees, training_scores, test_scores = grow_and_score_trees(noise_rate)
        fig, ax = figure(size=(8, 2.9))
        training_label = f"the 150 days that it grew from: {training_scores[depth]:.0f}%"
        ax.plot(DEPTHS, training_scores, "o-", color=BLUE, label=training_label)
        ax.plot(DEPTHS, test_scores, "s--", color=RED, label=f"500 new days: {test_scores[depth]:.0f}%")
        ax.axvline(depth, color=GREY)
        ax.set(xlabel="Depth", ylabel="Right (%)", xticks=DEPTHS, ylim=(40, 103))
        ax.legend(loc="lower right", ncols=2, framealpha=1)
        alt = (
            f"At depth {depth} the tree is right on {training_scores[depth]:.0f}% of its own days, "
            f"{test_scores[depth]:.0f}% of new ones."
        )
        title = f"Leaves: {leaves(trees[depth])} (● Yes, ■ No)"
        tree_html = tree_svg(trees[depth], CLUB_COLUMNS, GOLF_CLASSES, title, level=50)
        return f"{Picture(fig, alt)._repr_html_()}<br>{tree_html}"

    noise_rate = steps("Odd days", {"none": 0, "10%": 0.1, "20%": 0.2, "30%": 0.3}, 0.2)
    return explore(draw_accuracy_curves, depth=slider("Depth", 0, DEPTHS[-1], 5), noise_rate=noise_rate)


def gardener(golf, grow, prune, classify, accuracy):
    training_rows, validation_rows, test_rows = simulate_club_days(golf, grow, classify, 0.2)
    unpruned_tree = grow(training_rows, DEPTHS[-1])

    def render_tree(title, tree, **style):
        score = f"{leaves(tree)} leaves, right on {accuracy(tree, test_rows):.0%} of 500 new days"
        return tree_svg(tree, CLUB_COLUMNS, GOLF_CLASSES, f"{title}: {score}", **style)

    unpruned_html = render_tree("Wild", unpruned_tree, level=50)
    pruned_html = render_tree("Pruned on 150 other days", prune(unpruned_tree, validation_rows))
    return HTML(f"{unpruned_html}<br>{pruned_html}")


def field_guide(penguins, grow, accuracy):
    # Adjacent rows are often a breeding pair, so the split takes two rows at a time.
    training_rows, test_rows = penguins[0::4] + penguins[1::4], penguins[2::4] + penguins[3::4]

    def draw_tree(depth):
        tree = grow(training_rows, depth)
        score = (
            f"Right on {accuracy(tree, training_rows):.0%} of its own penguins, "
            f"and {accuracy(tree, test_rows):.0%} of new ones."
        )
        return f"<p>{score}</p>" + tree_svg(tree, PENGUIN_COLUMNS, SPECIES, "● Adelie, ■ Chinstrap, ▲ Gentoo")

    return explore(draw_tree, depth=slider("Depth", 0, 5, 2))
