import functools
from random import Random

from beadkit.draw import BLUE, GREY, INK, ORANGE, YELLOW, Picture, explore, figure, slider, steps
from common.draw_clouds import dots

SPECIES = ["setosa", "versicolor", "virginica"]
QUERY_POINT = [4.57, 1.69]
PETAL_AXIS_LABELS = {"xlabel": "Petal length (cm)", "ylabel": "Petal width (cm)"}


def select_petal_columns(iris):
    return [flower[2:] for flower in iris]


def plot_flowers(ax, iris, query_point, marker_size=22):
    dots(ax, select_petal_columns(iris), [flower[-1] for flower in iris], SPECIES, marker_size)
    ax.plot(*query_point, "*", color=YELLOW, markeredgecolor=INK, markersize=17)
    # An equal aspect ratio keeps on-screen distances proportional to the data's.
    ax.set(xlim=(0.6, 7.2), ylim=(-0.1, 2.8), aspect="equal", **PETAL_AXIS_LABELS)


def three_kinds():
    points = [(1, 1), (1.6, 1.9), (2.1, 1.1), (0.8, 2.1), (4, 3.4), (4.9, 3), (4.4, 4.2), (5.2, 3.9)]
    fig, (supervised_ax, unsupervised_ax, reinforcement_ax) = figure(3, size=(8, 2.7))
    dots(supervised_ax, points, ["cat"] * 4 + ["dog"] * 4, ["cat", "dog"], 90)
    supervised_ax.legend(loc="upper left", handletextpad=0)
    unsupervised_ax.scatter(*zip(*points, strict=True), s=90, color=GREY)
    for ax in (supervised_ax, unsupervised_ax):
        ax.set(xlabel="Size", ylabel="Loudness", xlim=(0, 6), ylim=(0, 5), xticks=[], yticks=[])
    supervised_ax.set_title("Supervised:\nexamples with answers", fontsize=10, y=0.97)
    unsupervised_ax.set_title("Unsupervised:\nexamples only", fontsize=10, y=0.97)
    reinforcement_ax.plot(range(1, 11), [0, 0, 0, 1, 0, 0, 1, 1, 0, 1], "o:", color=INK)
    reinforcement_ax.set(xlabel="Try", ylim=(-0.3, 1.3), xticks=[1, 5, 10])
    reinforcement_ax.set_yticks([0, 1], ["miss", "goal"])
    reinforcement_ax.set_title("Reinforcement:\ntries and rewards", fontsize=10, y=0.97)
    return Picture(
        fig, "Three sketches: animals marked cat or dog, the same animals unmarked, and ten shots at a goal."
    )


def mystery(iris):
    fig, ax = figure(size=(8, 4))
    plot_flowers(ax, iris, QUERY_POINT)
    ax.legend(frameon=False, loc="upper left")
    return Picture(
        fig, "Setosa petals are small, versicolor medium, virginica large. A star lies where the last two meet."
    )


def triangle():
    fig, ax = figure(size=(4.6, 3.2))
    ax.plot([1, 5, 5], [1, 1, 4], "--", color=GREY)
    ax.plot([1, 5], [1, 4], "o-", color=BLUE, linewidth=2.5)
    for x, y, text in [
        (0.6, 1.35, "[1, 1]"),
        (5, 4.3, "[5, 4]"),
        (3, 0.5, "4 across"),
        (5.6, 2.4, "3 up"),
        (2.7, 2.7, "?"),
    ]:
        ax.text(x, y, text, ha="center", fontsize=11)
    ax.set(xlim=(0, 6.5), ylim=(0, 5), aspect="equal", xlabel="First measurement", ylabel="Second measurement")
    return Picture(fig, "A right triangle between the points 1, 1 and 5, 4. It is 4 across and 3 up.")


def plot_neighbour_lines(ax, query_point, rows):
    xs = [x for row in rows for x in (query_point[0], row[0])]
    ys = [y for row in rows for y in (query_point[1], row[1])]
    ax.plot(xs, ys, color=INK, linewidth=0.8, zorder=0)


def first_answer(iris, nearest, my_guess=""):
    row = nearest(select_petal_columns(iris), QUERY_POINT)
    fig, ax = figure(size=(8, 3.6))
    plot_flowers(ax, iris, QUERY_POINT, 70)
    plot_neighbour_lines(ax, QUERY_POINT, [row])
    guess = str(my_guess).strip().lower()
    caption = f"The nearest flower is a {row[-1]}." + (f" You said {guess}." if guess in SPECIES else "")
    ax.set(xlim=(3.7, 5.65), ylim=(1.25, 2.05), title=caption)
    ax.legend(frameon=False, loc="upper left")
    return Picture(fig, f"A close view of the star. {caption}")


def meadow(iris, neighbours, classify):
    def draw_neighbours(length, width, k):
        query_point = [length, width]
        rows = neighbours(select_petal_columns(iris), query_point, k)
        vote_summary = ", ".join(f"{sum(row[-1] == species for row in rows)} {species}" for species in SPECIES)
        caption = f"{vote_summary}: so {classify(select_petal_columns(iris), query_point, k)}"
        fig, ax = figure(size=(8, 4))
        plot_flowers(ax, iris, query_point)
        plot_neighbour_lines(ax, query_point, rows)
        ax.set_title(caption)
        ax.legend(frameon=False, loc="upper left")
        return Picture(fig, f"Lines join the star to its {k} nearest flowers. The votes are {caption}.")

    return explore(
        draw_neighbours,
        length=slider("Petal length", 1, 7, 4.6, 0.05),
        width=slider("Petal width", 0, 2.6, 2.05, 0.05),
        k=slider("Neighbours k", 1, 25, 7),
    )


def two_exams(iris, nonsense, hold_back, accuracy):
    fig, axes = figure(2)
    descriptions = []
    for ax, name, table in zip(axes, ["Real flowers", "Nonsense"], [iris, nonsense], strict=True):
        training_rows, test_rows = hold_back(table, 0)
        training_accuracy, test_accuracy = (
            accuracy(training_rows, training_rows, 1),
            accuracy(training_rows, test_rows, 1),
        )
        bars = ax.bar(
            ["Rows that\nit knows", "Rows\nheld back"],
            [training_accuracy, test_accuracy],
            color=[ORANGE, BLUE],
            hatch=["//", ""],
        )
        ax.bar_label(bars, fmt="%.2f")
        ax.axhline(1 / 3, color=INK, linestyle=":")
        ax.text(1.45, 0.35, "pure\nluck", fontsize=9)
        ax.set(title=name, ylabel="Accuracy with k = 1", ylim=(0, 1.1), xlim=(-0.55, 1.75), xticks=[0, 1])
        descriptions.append(f"{name}: {training_accuracy:.2f} on known rows, {test_accuracy:.2f} on rows held back.")
    return Picture(fig, " ".join(descriptions))


def petal_curve(iris, estimate):
    # Lengths are rounded to 0.1 cm, so many tie. Jitter keeps the narrowest petal from winning every tie.
    rng = Random(0)
    table = [[flower[2] + rng.uniform(-0.04, 0.04), flower[3]] for flower in iris]
    lengths = [1.01 + index / 10 for index in range(60)]

    @functools.cache
    def draw_estimates(k):
        widths = [estimate(table, [length], k) for length in lengths]
        fig, ax = figure()
        ax.scatter(*zip(*table, strict=True), s=16, color=GREY, linewidths=0, label="flowers")
        ax.plot(lengths, widths, color=BLUE, linewidth=2.5, label=f"your estimate, k = {k}")
        ax.set(**PETAL_AXIS_LABELS)
        ax.legend(frameon=False, loc="upper left")
        return Picture(fig, f"With k = {k}, the estimated width goes from {widths[0]:.1f} to {widths[-1]:.1f} cm.")

    return explore(draw_estimates, k=steps("Neighbours k", [1, 2, 3, 5, 10, 20, 40, 75, 110, 150], 1))
