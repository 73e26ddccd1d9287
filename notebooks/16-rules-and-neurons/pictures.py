import functools
import html
import math
import random

import numpy as np
from IPython.display import HTML
from matplotlib.colors import ListedColormap

from beadkit.draw import BLUE, GREEN, GREY, INK, RED, Picture, explore, figure, menu, slider, steps
from common.draw_tables import table_html

LEAVE_FACT = "leave the route"
# Each day's facts, and whether a sensible person would leave the route.
DAYS = {
    "Monday": (["bell rings", "radio works"], False),
    "Tuesday": (["road closed", "radio works"], True),
    "Wednesday": (["heart attack", "radio works"], True),
    "Thursday": (["road closed"], True),
    "Friday": (["baby coming", "radio works"], True),
    "Saturday": (["heart attack", "radio works", "ambulance at the next stop"], False),
}
REGION_COLOUR_MAP = ListedColormap(["white", "#FBE3B3"])
TRAINING_ROW_COUNT = 240  # the remaining penguins are the test set


def render_street(leaves_route, is_correct):
    route_path, x, y = ("M20 95H220Q260 95 280 65T340 35H400", 345, 17) if leaves_route else ("M20 95H400", 345, 77)
    summary = (
        f"The bus {'leaves' if leaves_route else 'stays on'} the route. That is {'right' if is_correct else 'wrong'}."
    )
    windows = "".join(f'<rect x="{5 + 12 * n}" y="4" width="9" height="8" fill="white"/>' for n in range(4))
    return f"""<svg width="540" height="120" role="img" aria-label="{summary}" fill="currentColor" font-size="14">
<path d="M20 95H410M220 95Q260 95 280 65T340 35H410" stroke="#CCC" stroke-width="18" fill="none"/>
<path d="{route_path}" stroke="{GREEN if is_correct else RED}" stroke-width="4" stroke-dasharray="8 5" fill="none"/>
<g transform="translate({x} {y})"><rect width="56" height="22" rx="4" fill="{BLUE}"/>{windows}
<circle cx="12" cy="23" r="5" fill="{INK}"/><circle cx="44" cy="23" r="5" fill="{INK}"/></g>
<text x="420" y="40">another way</text><text x="420" y="100">the route</text></svg><p><b>{summary}</b></p>"""


def driver(rule_book, my_rules, applies, infer):
    rules = [*rule_book, *my_rules]
    if any(len(rule) != 2 or isinstance(rule[0], str) or not isinstance(rule[1], str) for rule in rules):
        raise ValueError('write each rule like this, inside the square brackets: (["fire"], "leave the route")')
    inferred_facts = {day: infer(rules, list(facts)) for day, (facts, _) in DAYS.items()}
    is_correct = {day: (LEAVE_FACT in inferred_facts[day]) == should_leave for day, (_, should_leave) in DAYS.items()}
    rows = [
        [day, ", ".join(facts), "leave" if should_leave else "stay", "✔ right" if is_correct[day] else "✘ WRONG"]
        for day, (facts, should_leave) in DAYS.items()
    ]
    week_table = table_html(
        ["Day", "Facts", "Should", "Your driver"], rows, f"{sum(is_correct.values())} of 6 days right"
    )

    def draw_day(day):
        applied_rules = [
            f"{' and '.join(rule[0]) or 'always'} → {rule[1]}"
            for rule in rules
            if applies(rule[0], inferred_facts[day])
        ]
        list_items = "".join(f"<li>{html.escape(rule)}</li>" for rule in applied_rules[::-1] or ["none"])
        street_svg = render_street(LEAVE_FACT in inferred_facts[day], is_correct[day])
        rule_list = f"Rules that apply on {day}:<ul>{list_items}</ul>"
        return f"<div style='line-height:1.5'>{week_table}{street_svg}{rule_list}</div>"

    return explore(draw_day, day=steps("Day", list(DAYS), "Tuesday"))


def one_neuron():
    connections = "".join(
        f'<circle cx="95" cy="{y}" r="17" fill="none" stroke="{BLUE}" stroke-width="2"/>'
        f'<text x="95" y="{y + 5}">{value}</text><text x="40" y="{y + 5}">input {number}</text>'
        f'<path d="M112 {y}L262 {(y + 150) / 3:.0f}" stroke="{BLUE}" stroke-width="{2 * abs(weight)}"/>'
        f'<text x="185" y="{y - 3 if number == 1 else y + 15}">weight {weight}</text>'
        for number, y, value, weight in [(1, 25, 1, 3), (2, 125, 1, -1)]
    )
    alt = "Two inputs of 1, with weights 3 and -1, and a bias of -1 make a total of 1, so the neuron fires."
    return HTML(f"""<svg width="620" height="150" role="img" fill="currentColor" font-size="14" text-anchor="middle"
aria-label="{alt}">{connections}
<ellipse cx="345" cy="75" rx="92" ry="45" fill="#FBE3B3" stroke="{INK}"/>
<text x="345" y="65" fill="{INK}">bias -1</text><text x="345" y="90" fill="{INK}">-1 + 3·1 - 1·1 = 1</text>
<path d="M437 75H500m-10 -7l10 7l-10 7" stroke="{RED}" stroke-width="3" fill="none"/>
<text x="555" y="70">above 0,</text><text x="555" y="90">so it fires</text></svg>""")


def shade_positive_region(ax, predict, x_limits, y_limits, resolution=48):
    """Shade the region in which `predict` returns 1."""
    grid = [
        [predict([x, y]) for x in np.linspace(*x_limits, resolution).tolist()]
        for y in np.linspace(*y_limits, resolution).tolist()
    ]
    ax.imshow(
        grid, cmap=REGION_COLOUR_MAP, vmin=0, vmax=1, extent=(*x_limits, *y_limits), origin="lower", aspect="auto"
    )
    ax.set(xlim=x_limits, ylim=y_limits)


def plot_decision_boundary(ax, neuron, colour=INK, width=2):
    bias, *weights = neuron
    if any(weights):
        nearest_point = -bias * np.array(weights) / np.dot(weights, weights)
        ax.axline(nearest_point, nearest_point + [-weights[1], weights[0]], color=colour, linewidth=width, zorder=1)


def plot_examples(ax, table, predict, names=("should not fire", "should fire"), size=13):
    """Plot the rows of `table`, with a ring around each that `predict` misclassifies."""
    classes = [
        ([row for row in table if row[-1] == 0], {"marker": "o", "color": BLUE, "label": names[0]}),
        ([row for row in table if row[-1] == 1], {"marker": "^", "color": RED, "label": names[1]}),
    ]
    for rows, style in classes:
        ax.plot([row[0] for row in rows], [row[1] for row in rows], linestyle="", markersize=size, **style)
    misclassified_rows = [row for row in table if predict(list(row[:2])) != row[-1]]
    ring_style = {"color": INK, "fillstyle": "none", "markersize": size * 2, "label": "wrong"}
    ax.plot([row[0] for row in misclassified_rows], [row[1] for row in misclassified_rows], "o", **ring_style)


def add_legend(fig, ax, marker_scale):
    """Add the legend of `ax` in the right margin of `fig`."""
    handles, labels = ax.get_legend_handles_labels()
    style = {"frameon": False, "markerscale": marker_scale, "labelspacing": 1}
    fig.legend(handles, labels, loc="center right", title="Shaded: fires", **style)


def plot_truth_table(ax, table, predict, names=("Input 1", "Input 2")):
    shade_positive_region(ax, predict, (-0.4, 1.4), (-0.4, 1.4))
    plot_examples(ax, table, predict)
    ax.set(xticks=[0, 1], yticks=[0, 1], xlabel=names[0], ylabel=names[1])


def create_weight_sliders(*neuron):
    labels = {"bias": "Bias", "first_weight": "Weight 1", "second_weight": "Weight 2"}
    return {
        name: slider(labels[name], -3, 3, initial_value, 0.5)
        for name, initial_value in zip(labels, neuron, strict=True)
    }


def format_score(table, predict):
    return f"{sum(predict(row[:2]) == row[-1] for row in table)} of 4 right"


def by_hand(doors, bell, light, fires):
    tables = {"Doors": doors, "Bell": bell, "Light": light}

    def draw_neuron(table_name, bias, first_weight, second_weight):
        neuron = [bias, first_weight, second_weight]
        predict = functools.partial(fires, neuron)
        fig, ax = figure(size=(6, 3.6))
        fig.subplots_adjust(right=0.66)
        plot_truth_table(ax, tables[table_name], predict)
        plot_decision_boundary(ax, neuron)
        ax.set_title(f"{table_name}: {format_score(tables[table_name], predict)}")
        add_legend(fig, ax, 0.6)
        return Picture(fig, f"Four corners, and the line of the neuron {neuron}. {ax.get_title()}.")

    return explore(draw_neuron, table_name=menu("Job", list(tables)), **create_weight_sliders(-0.5, 1, -1))


def learning(penguins, fires, count_wrong, train):
    test_rows = penguins[TRAINING_ROW_COUNT:]

    def draw_training(row_count):
        neuron = train(penguins[:row_count], 1)
        predict = functools.partial(fires, neuron)
        fig, ax = figure(size=(8, 3.8))
        fig.subplots_adjust(right=0.78)
        shade_positive_region(ax, predict, (-32, 35), (-4.6, 5))
        plot_decision_boundary(ax, neuron)
        plot_examples(ax, test_rows, predict, ("not a Gentoo", "Gentoo"), size=5)
        summary = f"After {row_count} met: wrong on {count_wrong(neuron, test_rows)} of the {len(test_rows)} held back"
        ax.set(xlabel="Flipper length − 200 (mm)", ylabel="Bill depth − 17 (mm)", title=summary)
        add_legend(fig, ax, 1.3)
        return Picture(fig, f"The held-back penguins form two clouds, and the neuron draws a line. {summary}.")

    return explore(draw_training, row_count=slider("Penguins met", 1, TRAINING_ROW_COUNT, 1))


def stuck(doors, bell, light, count_wrong, train):
    fig, axes = figure(3, size=(8, 2.6))
    summaries = []
    panels = zip(axes, ["Doors", "Bell", "Light"], [doors, bell, light], [BLUE, GREEN, RED], strict=True)
    for ax, name, table, colour in panels:
        error_counts = [count_wrong(train(table, epoch_count), table) for epoch_count in range(21)]
        ax.plot(error_counts, ".-", color=colour)
        ax.set(title=name, xlabel="Rounds", ylabel="Rows wrong", yticks=range(5), ylim=(-0.3, 4.2))
        summaries.append(f"{name}: {error_counts[-1]} rows wrong after 20 rounds")
    return Picture(fig, ". ".join(summaries))


def team(light, fires, layer, network):
    hidden_layer = [[-0.5, 1, 1], [-1.5, 1, 1]]
    transformed_rows = [[*layer(hidden_layer, row[:2]), row[-1]] for row in light]

    def draw_network(bias, first_weight, second_weight):
        output_neuron = [bias, first_weight, second_weight]
        predict = functools.partial(network, hidden_layer, output_neuron)
        fig, (left_ax, right_ax) = figure(2, size=(8, 3.3))
        fig.subplots_adjust(right=0.78, wspace=0.3)
        axis_labels = ("The bell neuron says", "The door neuron says")
        plot_truth_table(left_ax, transformed_rows, functools.partial(fires, output_neuron), axis_labels)
        plot_decision_boundary(left_ax, output_neuron)
        left_ax.set_title("What the last neuron sees")
        plot_truth_table(right_ax, light, predict)
        for neuron in hidden_layer:
            plot_decision_boundary(right_ax, neuron, GREY)
        right_ax.set_title(f"The network: {format_score(light, predict)}")
        add_legend(fig, left_ax, 0.6)
        return Picture(fig, f"The hidden layer puts both shining corners in one place. {right_ax.get_title()}.")

    return explore(draw_network, **create_weight_sliders(-1, 0.5, 1))


SHAPES = {
    "Island": lambda x, y: math.hypot(x, y) - 0.62,
    "Two lakes": lambda x, y: 0.42 - min(math.hypot(x - 0.45, y - 0.45), math.hypot(x + 0.45, y + 0.45)),
    "Crossroads": lambda x, y: min(abs(x), abs(y)) - 0.27,
}


def simulate_points(shape):
    """Return points with label 1 inside `shape` and 0 outside it, excluding those near its boundary."""
    rng = random.Random(1)
    points = [(rng.uniform(-1, 1), rng.uniform(-1, 1)) for _ in range(170)]
    return [[x, y, int(SHAPES[shape](x, y) < 0)] for x, y in points if abs(SHAPES[shape](x, y)) > 0.06]


def sample_layer(neuron_count):
    rng = random.Random(6)
    lines = [(rng.uniform(-0.8, 0.8), rng.uniform(0, math.tau)) for _ in range(neuron_count)]
    return [[bias, math.cos(angle), math.sin(angle)] for bias, angle in lines]


def island(network, train_last):
    @functools.cache
    def draw_regions(shape, neuron_count):
        table, hidden_layer = simulate_points(shape), sample_layer(neuron_count)
        predict = functools.partial(network, hidden_layer, train_last(hidden_layer, table, 20))
        fig, ax = figure(size=(6.4, 4.4))
        fig.subplots_adjust(right=0.71)
        shade_positive_region(ax, predict, (-1.05, 1.05), (-1.05, 1.05), 30)
        for neuron in hidden_layer:
            plot_decision_boundary(ax, neuron, GREY, 0.5)
        plot_examples(ax, table, predict, size=5)
        summary = f"{sum(predict(row[:2]) != row[-1] for row in table)} of its {len(table)} examples wrong"
        ax.set(xlabel="Input 1", ylabel="Input 2", title=summary)
        add_legend(fig, ax, 1.3)
        return Picture(
            fig, f"{shape}, learned with {neuron_count} random hidden neurons, each a straight line: {summary}."
        )

    return explore(
        draw_regions,
        shape=menu("Shape", list(SHAPES)),
        neuron_count=steps("Hidden neurons", [1, 3, 5, 10, 15, 20, 30], 10),
    )
