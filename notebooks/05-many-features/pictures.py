import itertools
import math
import time

import numpy as np
from IPython.display import HTML
from matplotlib.collections import LineCollection

from beadkit.draw import BLUE, GREEN, GREY, INK, ORANGE, RED, SKY, Picture, explore, figure, menu, slider, steps
from common.draw_tables import table_html

NEW_HOUSE = [1800, 2, 1, 20, 0]  # its label is not known
HOUSE_FEATURES = ["The 1", "Square feet", "Bedrooms", "Floors", "Years old"]
AGENT_WEIGHTS = [80, 0.1, 10, 3, -2]
PENGUIN_FEATURES = ["Bill depth", "Gentoo", "Flipper", "Male"]


def render_advert(name, house, price):
    area, bedrooms, floors, age, _ = house
    width, roof_y = area / floors / 16, 100 - 30 * floors
    left_x, right_x = 75 - width / 2, 75 + width / 2
    windows = "".join(
        f'<rect x="{left_x + width * (index + 0.5) / bedrooms - 4:.0f}" y="{roof_y + 9}" '
        f'width="8" height="11" fill="{INK}"/>'
        for index in range(bedrooms)
    )
    return f"""<div style="border:1px solid {GREY};border-radius:6px;padding:6px;text-align:center"><b>{name}</b><br>
<svg width="150" height="104" role="img" aria-label="A drawing of {name}, with a window for each bedroom">
<path d="M{left_x - 5} {roof_y}L75 {roof_y - 28}L{right_x + 5} {roof_y}Z" fill="{RED}"/>
<rect x="{left_x}" y="{roof_y}" width="{width}" height="{100 - roof_y}" fill="{SKY}"/>{windows}</svg><br>
{area} square feet<br>{bedrooms} bedrooms<br>{floors} floor{"s" * (floors > 1)}<br>{age} years old<br>
<b style="font-size:1.4em">{price}</b></div>"""


def adverts(houses):
    cards = [render_advert(f"House {index}", house, house[-1]) for index, house in enumerate(houses)]
    cards.append(render_advert("New house", NEW_HOUSE, "?"))
    return HTML(f'<div style="display:flex;flex-wrap:wrap;gap:8px">{"".join(cards)}</div>')


def receipt(houses, features):
    def draw_receipt(house):
        feature_values = features(list(house))
        contributions = np.multiply(feature_values, AGENT_WEIGHTS)
        rows = [
            [*cells[:3], f"{cells[3]:.1f}"]
            for cells in zip(HOUSE_FEATURES, feature_values, AGENT_WEIGHTS, contributions, strict=True)
        ]
        rows += [["The agent's guess", "", "", f"{contributions.sum():.1f}"], ["The advert's price", "", "", house[-1]]]
        return table_html(["Feature", "How many", "× weight", "= adds"], rows)

    return explore(
        draw_receipt, house=menu("Receipt for", {f"House {index}": house for index, house in enumerate(houses)})
    )


def plot_prices(ax, houses, prices):
    ax.bar(range(len(houses)), prices, color=SKY, label="guess")
    ax.plot([house[-1] for house in houses], "D", color=INK, label="advert")
    ax.set(xticks=range(len(houses)), xlabel="House", ylabel="Price (thousands of dollars)")


def agent(houses, guesses, table_cost):
    def draw_predictions(**weights):
        prices, cost = guesses(houses, list(weights.values())), table_cost(houses, list(weights.values()))
        fig, ax = figure(size=(8, 3))
        plot_prices(ax, houses, prices)
        ax.set(ylim=(0, 600), title=f"Cost: {cost:,.0f}" + (". You did it!" if cost < 200 else ""))
        ax.legend(frameon=False, ncols=2, loc="upper right")
        return Picture(fig, f"Your guesses for the four houses are {np.round(prices).tolist()}. {ax.get_title()}")

    ranges = [(0, 200, 5), (0, 0.4, 0.005), (-50, 50, 1), (-80, 80, 1), (-6, 6, 0.1)]
    settings = zip(HOUSE_FEATURES, ranges, AGENT_WEIGHTS, strict=True)
    return explore(
        draw_predictions, **{name: slider(name, low, high, start, step) for name, (low, high, step), start in settings}
    )


def solve_exact_weights(houses, features, bedroom_weight):
    """Return the five weights that solve five equations: one for each of the four `houses`, and `bedroom_weight`."""
    equations = [*(features(list(house)) for house in houses), [0, 0, 1, 0, 0]]
    return np.linalg.solve(equations, [*(house[-1] for house in houses), bedroom_weight]).tolist()


def perfect(houses, features, guesses, table_cost, my_price):
    def draw_exact_fit(bedroom_weight):
        weights = solve_exact_weights(houses, features, bedroom_weight)
        *prices, new_price = guesses([*houses, NEW_HOUSE], weights)
        fig, (left_ax, right_ax) = figure(2, widths=[1, 2], size=(8, 3.6))
        left_ax.axis("off")
        left_ax.set(xlim=(0, 1), ylim=(0, 1), title="A perfect price list")
        for index, (name, weight) in enumerate(zip(HOUSE_FEATURES, weights, strict=True)):
            left_ax.text(-0.15, 0.85 - index * 0.15, name)
            left_ax.text(0.95, 0.85 - index * 0.15, f"{weight:+.2f}", ha="right")
        plot_prices(right_ax, houses, prices)
        right_ax.bar(4, new_price, color=ORANGE, hatch="//", edgecolor="white")
        if isinstance(my_price, int | float):
            right_ax.plot(4, my_price, "X", color=GREEN, markersize=10, label="your first guess")
        right_ax.axhline(0, color=GREY, linewidth=1)
        right_ax.set_xticks(range(5), [*"0123", "New"])
        caption = f"Cost: {table_cost(houses, weights):.2f}. The new house: {new_price:.0f}"
        right_ax.set(ylim=(-250, 900), title=caption)
        right_ax.legend(frameon=False, ncols=3, loc="lower left", fontsize=9, columnspacing=0.8, handletextpad=0.3)
        return Picture(fig, f"With bedrooms at {bedroom_weight}, the guesses match all four adverts. {caption}")

    return explore(draw_exact_fit, bedroom_weight=slider("One bedroom", -100, 200, 0, 10))


def sheet(practice, guesses, table_cost, descend):
    weights_by_step_count = {
        step_count: list(descend(practice, 0.004, step_count))
        for step_count in (0, 1, 10, 100, 300, 1000, 3000, 11_000)
    }
    x1_values, x2_values = np.linspace(0, 9, 7), np.linspace(0, 36, 7)
    grid_lines = [[(x1, 0), (x1, 36)] for x1 in x1_values] + [[(0, x2), (9, x2)] for x2 in x2_values]

    def draw_plane(step_count, angle):
        def project_points(points):
            """Return the 2D projection of the 3D `points`. This is far faster than matplotlib's 3D axes."""
            x1, x2, height = ((np.array(points, float) - [4.5, 18, 0]) / [4.5, 18, 32]).T
            cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
            return np.column_stack([x1 * cos - x2 * sin, height + 0.2 * (x1 * sin + x2 * cos)])

        def project_predictions(points):
            heights = guesses([[*point[:2], 0] for point in points], weights_by_step_count[step_count])
            return project_points([[*point[:2], height] for point, height in zip(points, heights, strict=True)])

        fig, ax = figure(size=(8, 4.2))
        fig.subplots_adjust(0, 0, 1, 0.9)
        ax.axis("off")
        for axis_end, name in [((9, 0, 0), "x1 = 9"), ((0, 36, 0), "x2 = 36"), ((0, 0, 35), "label = 35")]:
            ax.plot(*project_points([(0, 0, 0), axis_end]).T, color=GREY)
            ax.text(*project_points([axis_end])[0], name, ha="center", bbox={"color": "white", "pad": 1}, zorder=3.5)
        ax.add_collection(
            LineCollection([project_predictions(grid_line) for grid_line in grid_lines], colors=SKY, linewidths=1.2)
        )
        ax.add_collection(
            LineCollection(np.stack([project_points(practice), project_predictions(practice)], 1), colors=RED, zorder=3)
        )
        ax.plot(*project_points(practice).T, "o", color=BLUE, zorder=4)
        caption = "guess = {:.2f} {:+.2f}·x1 {:+.2f}·x2".format(*weights_by_step_count[step_count])
        caption += f"      Cost: {table_cost(practice, weights_by_step_count[step_count]):.2f}"
        ax.set(xlim=(-1.9, 1.9), ylim=(-1.05, 1.65), title=caption)
        return Picture(fig, f"Eight dots in space, each tied by its error to a sheet of guesses. {caption}")

    step_counts = {f"{step_count:,}": step_count for step_count in weights_by_step_count}
    return explore(
        draw_plane, step_count=steps("Steps", step_counts, 100), angle=slider("Turn (degrees)", -90, 90, -20, 2)
    )


def race(penguins, descend, to_arrays, array_descend):
    def time_descent(function, *data):
        start = time.perf_counter()
        weights = function(*data, 0.00002, 2)  # few steps, since a correct `slopes` can be very slow
        return 1000 * (time.perf_counter() - start), weights

    array_ms, array_weights = min(
        (time_descent(array_descend, *to_arrays(penguins)) for _ in range(3)), key=lambda run: run[0]
    )
    list_ms, list_weights = time_descent(descend, penguins)
    fig, ax = figure(size=(8, 2.2))
    bars = ax.barh([0, 1], [array_ms, list_ms], color=[ORANGE, BLUE])
    ax.set_yticks([0, 1], ["Arrays", "Lists"])
    ax.bar_label(bars, fmt="%.2f ms", padding=4)
    comparison = (
        "The same weights" if np.allclose(list_weights, array_weights) else "The weights differ! Look at the checks"
    )
    caption = f"{comparison}. Arrays are {list_ms / array_ms:.0f} times as fast."
    ax.set(
        xlabel="Time for 2 steps on this computer (milliseconds)", xlim=(0, 1.2 * max(list_ms, array_ms)), title=caption
    )
    return Picture(fig, f"Two bars: lists take {list_ms:.1f} milliseconds, and arrays {array_ms:.2f}. {caption}")


def weigh(penguins, guesses, to_arrays, array_descend, rescaled):
    X, y = to_arrays(penguins)
    X = rescaled(X.astype(float))
    is_gentoo = np.array([row[1] == 1 for row in penguins])

    def draw_fit(feature_count):
        weights = list(array_descend(X[:, : feature_count + 1], y, 0.5, 300))
        masses = np.array(guesses([[*row, 0] for row in X[:, 1 : feature_count + 1].tolist()], weights))
        fig, (left_ax, right_ax) = figure(2, size=(8, 3.6))
        fig.subplots_adjust(left=0.12, wspace=0.35)
        bars = left_ax.barh(
            range(feature_count), weights[1:], color=[BLUE if weight > 0 else RED for weight in weights[1:]]
        )
        left_ax.bar_label(bars, fmt="%+.0f", padding=3)
        left_ax.axvline(0, color=INK, linewidth=1)
        left_ax.set_yticks(range(4), PENGUIN_FEATURES)
        left_ax.set(xlim=(-750, 1450), ylim=(3.6, -0.6), xlabel="Grams for one standard deviation", title="Weights")
        right_ax.plot([2500, 6500], [2500, 6500], color=GREY)
        right_ax.plot(y[~is_gentoo], masses[~is_gentoo], "o", color=SKY, markersize=3, label="others")
        right_ax.plot(y[is_gentoo], masses[is_gentoo], "^", color=ORANGE, markersize=4, label="Gentoo")
        right_ax.legend(frameon=False, loc="upper left")
        caption = f"Off by {abs(masses - y).mean():.0f} g on average"
        right_ax.set(xlabel="True mass (g)", ylabel="Guess (g)", title=caption)
        weight_summary = ", ".join(
            f"{name} {weight:+.0f}" for name, weight in zip(PENGUIN_FEATURES, weights[1:], strict=False)
        )
        return Picture(fig, f"Weights: {weight_summary}. The guesses against the true masses. {caption}.")

    feature_lists = itertools.accumulate(PENGUIN_FEATURES, "{}, {}".format)
    return explore(
        draw_fit,
        feature_count=menu("Features", {names: feature_count for feature_count, names in enumerate(feature_lists, 1)}),
    )
