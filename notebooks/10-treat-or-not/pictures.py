from itertools import pairwise

from IPython.display import HTML
from matplotlib.colors import ListedColormap

from beadkit.draw import BLUE, GREY, INK, ORANGE, RED, Picture, explore, figure, menu, slider, steps
from common.draw_tables import table_html
from common.draw_trees import tree_svg

ATTRIBUTE_NAMES = ["Sex", "Age", "Months", "Warts", "Type", "Area"]
AXIS_LABELS = [
    "Sex (1 man, 2 woman)",
    "Age (years)",
    "Months before treatment",
    "Number of warts",
    "Type (1 common, 2 on the sole of the foot, 3 both)",
    "Area (mm²)",
]
AGE, MONTHS, TYPE = 1, 2, 4
RESULT_STYLES = [(1, "success", BLUE, "o"), (0, "failure", RED, "X")]
METHODS = {
    "always yes": {"method": "yes"},
    "tree, depth 1": {"method": "tree", "depth": 1},
    "tree, depth 3": {"method": "tree", "depth": 3},
    "naive Bayes": {"method": "bayes"},
}
# The cuts on which the patients of the two treatments are matched. Each entry adds one attribute.
MATCHING_CUTS = {
    "nothing": {},
    "months": {MONTHS: [4, 8]},
    "+ age": {MONTHS: [4, 8], AGE: [25, 40]},
    "+ type": {MONTHS: [4, 8], AGE: [25, 40], TYPE: [1.5, 2.5]},
}


def records(cryo):
    caption = f"The first 5 of your {len(cryo)} cryotherapy records"
    legend = "; ".join(AXIS_LABELS[index] for index in (0, 2, 4, 5))
    return HTML(f"{table_html([*ATTRIBUTE_NAMES, 'Result'], cryo[:5], caption)}<p>{legend}.</p>")


def plot_patients(ax, table, get_x, get_y):
    for result, name, colour, marker in RESULT_STYLES:
        points = [(get_x(row), get_y(i, row)) for i, row in enumerate(table) if row[-1] == result]
        ax.plot(*zip(*points, strict=True), marker, color=colour, markersize=8, markeredgecolor="white", label=name)


def bins(cryo, equal_cuts, bin_of):
    def draw_bins(index, bin_count):
        values = [row[index] for row in cryo]
        cuts = equal_cuts(values, bin_count)
        fig, ax = figure()
        plot_patients(ax, cryo, lambda row: row[index], lambda row_index, row: row[-1] + (row_index * 7 % 11 - 5) / 18)
        bin_summaries, bin_indexes = [], [bin_of(value, cuts) for value in values]
        for bin_index, (left, right) in enumerate(pairwise([min(values), *cuts, max(values)])):
            results = [row[-1] for row, row_bin in zip(cryo, bin_indexes, strict=True) if row_bin == bin_index]
            bin_summaries.append(f"{sum(results)} of {len(results)}" if results else "empty")
            ax.text((left + right) / 2, 1.5, bin_summaries[-1], ha="center")
        ax.vlines(cuts, -0.4, 1.7, color=INK, linestyle="--", linewidth=1)
        ax.set_yticks([0, 1], ["failure", "success"], rotation=90, va="center")
        ax.set(xlabel=AXIS_LABELS[index], ylabel="Result", ylim=(-0.4, 1.7), title="Successes in each bin")
        summary = f"Successes from the lowest bin up: {', '.join(bin_summaries)}."
        return Picture(fig, f"{ATTRIBUTE_NAMES[index]} in {bin_count} bins. {summary}")

    columns = {ATTRIBUTE_NAMES[index]: index for index in (3, 0, 1, 2, 4, 5)}
    return explore(draw_bins, index=menu("Attribute", columns), bin_count=slider("Bins", 1, 8, 3))


def turns():
    fig, ax = figure(size=(8, 2.5))
    for is_test, name, colour, marker in [(False, "learn", GREY, "o"), (True, "test", ORANGE, "s")]:
        points = [(4 * block + offset, fold) for block in range(3) for offset in range(4) for fold in range(4)]
        points = [(row_index, fold) for row_index, fold in points if (row_index in range(fold, 12, 4)) == is_test]
        ax.plot(*zip(*points, strict=True), marker, color=colour, markersize=15, label=name)
    ax.set(xticks=range(12), yticks=range(4), xlim=(-0.6, 13.6), ylim=(3.6, -0.6))
    ax.set(xlabel="Row number", ylabel="Turn", title="12 rows in 4 folds")
    ax.legend(loc="center right", frameon=False, labelspacing=1.2)
    return Picture(
        fig, "Turn 0 tests rows 0, 4 and 8 and learns from the rest. Turn 1 tests rows 1, 5 and 9, and so on."
    )


def format_scores(design, table, predict, cross_validate):
    predictions = predict(design, table, [row[:-1] for row in table])
    training_score = [row[-1] - prediction for row, prediction in zip(table, predictions, strict=True)].count(0)
    validation_score = cross_validate(design, table, 10)
    return f"On its own rows: {training_score} of {len(table)}.   Cross-validated: {validation_score} of {len(table)}."


def clinic_map(cryo, equal_cuts, predict, cross_validate):
    def draw_decision_regions(method, month_bin_count, age_bin_count):
        months, ages = ([row[index] for row in cryo] for index in (MONTHS, AGE))
        cuts = {MONTHS: equal_cuts(months, month_bin_count), AGE: equal_cuts(ages, age_bin_count)}
        design = METHODS[method] | {"cuts": cuts}
        month_edges, age_edges = [0, *cuts[MONTHS], 12.4], [12, *cuts[AGE], 70]
        cell_centres = [[0, sum(y) / 2, sum(x) / 2] for y in pairwise(age_edges) for x in pairwise(month_edges)]
        predictions = predict(design, cryo, cell_centres)
        fig, ax = figure(size=(8, 3.8))
        grid = [predictions[start : start + month_bin_count] for start in range(0, len(predictions), month_bin_count)]
        colour_map = ListedColormap(["white", "#bfdff2"])
        ax.pcolormesh(month_edges, age_edges, grid, cmap=colour_map, vmin=0, vmax=1, edgecolors="#cccccc", lw=0.5)
        plot_patients(ax, cryo, lambda row: row[MONTHS], lambda _, row: row[AGE])
        scores = format_scores(design, cryo, predict, cross_validate)
        ax.set(xlabel=AXIS_LABELS[MONTHS], ylabel=AXIS_LABELS[AGE], title=scores)
        summary = f"It predicts success in {sum(predictions)} of {len(predictions)} cells."
        picture = Picture(fig, f"Patients by months and age. {summary} {scores}")
        return f"{picture._repr_html_()}<p>● success, ✖ failure. In a shaded cell the model says: it will work.</p>"

    method = steps("Method", list(METHODS), "tree, depth 3")
    return explore(
        draw_decision_regions,
        method=method,
        month_bin_count=slider("Bins for months", 1, 10, 2),
        age_bin_count=slider("Bins for age", 1, 10, 3),
    )


def compute_all_cuts(table, equal_cuts, bin_count):
    return {
        index: equal_cuts([row[index] for row in table], bin_count if index else 2)
        for index in range(len(ATTRIBUTE_NAMES))
    }


def race(cryo, immuno, equal_cuts, cross_validate):
    fig, axes = figure(2)
    summaries = []
    for ax, name, table in zip(axes, ["Cryotherapy", "Immunotherapy"], [cryo, immuno], strict=True):
        cuts = compute_all_cuts(table, equal_cuts, 3)
        scores = {
            method_name: cross_validate(method | {"cuts": cuts}, table, 10) for method_name, method in METHODS.items()
        }
        heights = [100 * score / len(table) for score in scores.values()]
        bars = ax.bar(range(4), heights, color=[GREY, BLUE, BLUE, BLUE])
        ax.bar_label(bars, [f"{score}/{len(table)}" for score in scores.values()], padding=-16, color="white")
        ax.axhline(heights[0], color=INK, linestyle="--", linewidth=1)
        ax.set_xticks(range(4), [method_name.replace(" ", "\n", 1) for method_name in scores])
        ax.set(ylim=(0, 100), ylabel="Right in 10 folds (%)", title=name)
        summaries.append(
            f"{name}, of {len(table)}: " + "; ".join(f"{method_name} {score}" for method_name, score in scores.items())
        )
    return Picture(fig, ". ".join(summaries))


def twins(cryo, equal_cuts, cross_validate):
    design = {"method": "tree", "depth": 6, "cuts": compute_all_cuts(cryo, equal_cuts, 6)}
    scores = {fold_count: cross_validate(design, cryo, fold_count) for fold_count in range(4, 13)}
    fig, ax = figure(size=(8, 2.8))
    ax.bar_label(ax.bar(range(len(scores)), list(scores.values())))
    ax.set_xticks(range(len(scores)), list(scores))
    ax.set(xlabel="Number of folds", ylabel="Right, of 60", ylim=(0, 60))
    picture = Picture(
        fig, "Scores of one tree: " + ", ".join(f"{count} folds {score}" for count, score in scores.items())
    )
    rows = [[index, *cryo[index]] for start in (2, 7, 11) for index in (start, start + 20, start + 40)]
    return HTML(picture._repr_html_() + table_html(["Row", *ATTRIBUTE_NAMES, "Result"], rows))


def relabel_tree(tree, cuts):
    """Return `tree` with value ranges instead of bin indexes, and with attribute indexes into the full row."""
    if not isinstance(tree, dict):
        return "works" if tree else "fails"
    index = list(cuts)[tree["ask"]]
    edges = [f"{cut:.3g}" for cut in cuts[index]]
    range_labels = [f"< {edges[0]}", *(f"{low} to {high}" for low, high in pairwise(edges)), f"≥ {edges[-1]}"]
    branches = sorted(tree["branches"].items())
    return {"ask": index, "branches": {range_labels[key]: relabel_tree(branch, cuts) for key, branch in branches}}


def workshop(my_design, cryo, describe, grow, predict, cross_validate):
    scores_html, cuts = f"<p><b>{format_scores(my_design, cryo, predict, cross_validate)}</b></p>", my_design["cuts"]
    if my_design["method"] != "tree":
        return HTML(scores_html)
    tree = grow([[*describe(row, cuts), row[-1]] for row in cryo], my_design["depth"])
    title = "Your tree: ● works, ■ fails"
    return HTML(scores_html + tree_svg(relabel_tree(tree, cuts), ATTRIBUTE_NAMES, ["works", "fails"], title))


def two_treatments(cryo, immuno, look_alikes, likely_range):
    def draw_intervals(matching, age, months, wart_type):
        patient, summaries = [1, age, months, 1, wart_type, 50], []
        fig, ax = figure(size=(8, 2.6))
        for y, name, table, colour, marker in [
            (1, "Cryotherapy", cryo, BLUE, "o"),
            (0, "Immunotherapy", immuno, ORANGE, "s"),
        ]:
            successes, total = look_alikes(table, patient, MATCHING_CUTS[matching])
            low, high = likely_range(successes, total)
            ax.plot([100 * low, 100 * high], [y, y], color=colour, linewidth=12, solid_capstyle="butt")
            if total:
                ax.plot(100 * successes / total, y, marker, color=INK, markersize=9)
            summaries.append(f"{name} worked for {successes} of {total}: probably {low:.0%} to {high:.0%}")
            ax.text(0, y + 0.25, summaries[-1])
        ax.set(xlim=(-2, 102), ylim=(-0.4, 1.6), yticks=[], xlabel="Chance of success (%)", ylabel="Treatment")
        return Picture(fig, ". ".join(summaries))

    return explore(
        draw_intervals,
        matching=steps("Alike in", list(MATCHING_CUTS), "nothing"),
        age=slider("Age", 15, 67, 35),
        months=slider("Months", 1, 12, 5),
        wart_type=menu("Type", {"common": 1, "on the sole": 2, "both": 3}),
    )
