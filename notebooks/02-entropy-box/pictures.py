from IPython.display import HTML

from beadkit import header
from beadkit.draw import BLUE, GREEN, GREY, INK, RED, Picture, explore, figure, menu, slider
from common.draw_tables import beads, in_words, table_html

BEAD_LABELS, BEAD_COLOURS = ["red", "blue", "green"], [RED, BLUE, GREEN]


def build_labels(*counts):
    return [label for label, count in zip(BEAD_LABELS, counts, strict=False) for _ in range(count)]


BOXES = {"A": build_labels(6, 6), "B": build_labels(12), "C": build_labels(4, 4, 4), "D": build_labels(10, 2)}


def draw_boxes(boxes, titles):
    fig, axes = figure(len(boxes), size=(8, 2.4))
    for ax, labels, title in zip(axes, boxes, titles, strict=True):
        beads(ax, labels, BEAD_LABELS, colours=BEAD_COLOURS, size=230)
        ax.set_title(title)
        ax.set_xlabel(in_words(labels), fontsize=9)
    return Picture(fig, ". ".join(f"Box {title}: {in_words(box)}" for title, box in zip(titles, boxes, strict=True)))


def four_boxes():
    return draw_boxes(BOXES.values(), BOXES)


def verdict(entropy, my_order):
    order = sorted(BOXES, key=lambda name: entropy(BOXES[name]))
    picture = draw_boxes(
        [BOXES[name] for name in order], [f"{name}: {entropy(BOXES[name]):.2f} bits" for name in order]
    )
    guess = "".join(letter for letter in str(my_order).upper() if letter in BOXES)
    feedback = "You were right!" if guess == "".join(order) else f"You guessed {guess}."
    return HTML(f"{picture._repr_html_()}<p>From easiest to hardest: {''.join(order)}. {feedback}</p>")


def halving():
    fig, ax = figure(size=(8, 2.6))
    rounds = [("At the start", range(8)), ("Right-hand half? Yes", range(4, 8))]
    rounds += [("Right-hand half? No", range(4, 6)), ("Right-hand half? Yes", range(5, 6))]
    for round_index, (question, candidates) in enumerate(rounds):
        ax.scatter(
            range(8),
            [-round_index] * 8,
            s=260,
            c=[BLUE if bead in candidates else "white" for bead in range(8)],
            edgecolors=GREY,
        )
        ax.text(-0.7, -round_index, question, ha="right", va="center")
        ax.text(7.7, -round_index, f"{len(candidates)} left", va="center")
    ax.set(xlim=(-3.5, 9), ylim=(-3.5, 0.5), title="Three questions find one bead in eight")
    ax.axis("off")
    return Picture(fig, "Three yes-or-no questions cut 8 beads to 4, then to 2, then to 1.")


def blocks(probabilities, surprise):
    def draw_blocks(red_count):
        labels = build_labels(red_count, 16 - red_count)
        fig, (left_ax, right_ax) = figure(2, widths=[1, 2])
        beads(left_ax, labels, BEAD_LABELS, colours=BEAD_COLOURS)
        left_ax.set_xlabel(in_words(labels))
        left_edge, descriptions = 0, []
        for label, probability in probabilities(labels).items():
            bits = surprise(probability)
            right_ax.bar(
                left_edge,
                bits,
                probability,
                align="edge",
                color=BEAD_COLOURS[BEAD_LABELS.index(label)],
                edgecolor="white",
            )
            right_ax.text(
                left_edge + probability / 2, bits + 0.08, f"{label}\narea {probability * bits:.2f}", ha="center"
            )
            descriptions.append(f"{label} is {probability:.2f} wide and {bits:.2f} bits tall")
            left_edge += probability
        right_ax.set(xlim=(-0.08, 1.08), ylim=(0, 4.9), xlabel="Probability", ylabel="Surprise (bits)")
        return Picture(fig, f"One block for each colour: {'; '.join(descriptions)}.")

    return explore(draw_blocks, red_count=slider("Red beads of 16", 0, 16, 14))


def box(entropy):
    def draw_box(red_count, green_count):
        labels = build_labels(red_count, 12 - red_count, green_count)
        bits = entropy(labels)
        fig, (left_ax, right_ax) = figure(2, widths=[1, 2])
        beads(left_ax, labels, BEAD_LABELS, across=5, size=200, colours=BEAD_COLOURS)
        left_ax.set_xlabel(in_words(labels))
        entropies = [entropy(build_labels(count, 12 - count, green_count)) for count in range(13)]
        right_ax.plot(range(13), entropies, ".-", color=GREY)
        right_ax.plot(red_count, bits, "o", color=INK, markersize=12)
        right_ax.set(xlabel="Red beads", ylabel="Entropy (bits)", title=f"Your entropy: {bits:.3f} bits")
        right_ax.set_ylim(min(0, *entropies) - 0.05, max(1.65, *entropies) + 0.05)
        return Picture(fig, f"A box with {in_words(labels)} has an entropy of {bits:.3f} bits.")

    return explore(
        draw_box, red_count=slider("Red beads of 12", 0, 12, 3), green_count=slider("Add green beads", 0, 8, 0)
    )


def dice(loaded_die, probabilities, entropy):
    def draw_die(six_count):
        face_probabilities, bits = probabilities(loaded_die(six_count)), entropy(loaded_die(six_count))
        fig, (left_ax, right_ax) = figure(2)
        left_ax.bar(range(1, 7), [face_probabilities.get(face, 0) for face in range(1, 7)])
        left_ax.set(xticks=range(1, 7), ylim=(0, 1), xlabel="Face", ylabel="Probability")
        right_ax.plot(range(31), entropies, color=GREY)
        right_ax.plot(six_count, bits, "o", color=INK, markersize=10)
        right_ax.set(xlabel="Sixes", ylabel="Entropy (bits)", title=f"{bits:.3f} bits", ylim=(0, None))
        return Picture(fig, f"A die with {six_count} sixes has an entropy of {bits:.3f} bits.")

    entropies = [entropy(loaded_die(six_count)) for six_count in range(31)]
    return explore(draw_die, six_count=slider("Sixes", 0, 30, 5))


def golf_table(golf):
    return HTML(table_html([f"{index}: {name}" for index, name in enumerate(header("golf")[1:])], golf))


def draw_groups(table, index, table_entropy, title, **style):
    """Draw the labels of `table` as one box, followed by one box for each value in column `index`."""
    groups = {title: table} | {
        row[index]: [other_row for other_row in table if other_row[index] == row[index]] for row in table
    }
    classes = sorted({row[-1] for row in table}, reverse=True)
    fig, axes = figure(len(groups), size=(8, 3))
    descriptions = []
    for ax, (name, rows) in zip(axes, groups.items(), strict=True):
        beads(ax, [row[-1] for row in rows], classes, **style)
        ax.set(xlabel=f"{name}\n{table_entropy(rows):.3f} bits", ylim=axes[0].get_ylim())
        descriptions.append(f"{name}: {in_words([row[-1] for row in rows])}, {table_entropy(rows):.3f} bits")
    fig.legend(*axes[0].get_legend_handles_labels(), loc="upper center", ncols=3, frameon=False)
    return Picture(fig, ". ".join(descriptions))


def window(golf, table_entropy):
    columns = {name: index for index, name in enumerate(header("golf")[1:-1])}
    return explore(
        lambda index: draw_groups(golf, index, table_entropy, "All days", size=170), index=menu("Look at", columns)
    )


def islands(penguins, table_entropy):
    return draw_groups(penguins, 0, table_entropy, "All islands", across=15, size=30)
