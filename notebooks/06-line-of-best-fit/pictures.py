from random import Random

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection

from beadkit.draw import BLUE, GREY, INK, ORANGE, RED, Picture, explore, figure, menu, slider, steps
from common.draw_regression import dots, p_in_words, p_value

TRAFFIC_AXIS_LABELS = {"xlabel": "Traffic (thousands of cars a day)", "ylabel": "Lead in the bark"}
LEFT_END_X, RIGHT_END_X = 5, 35


def zip_points(xs, ys):
    """Return a list of (x, y) tuples of Python floats, the format that the students' functions expect."""
    return [(float(x), float(y)) for x, y in zip(xs, ys, strict=True)]


def plot_points(ax, points, size=7, colour=BLUE, marker="o", **style):
    dots(ax, *zip(*points, strict=True), size, colour, marker, **style)


def plot_line(ax, line, x_range, line_format="-", colour=INK, **style):
    ax.plot(x_range, np.polyval(line[::-1], x_range), line_format, color=colour, **style)


def format_equation(intercept, slope):
    return f"y = {intercept:.1f} {'−' if slope < 0 else '+'} {abs(slope):.2f}x".replace("-", "−")


def compute_rectangle_corners(x, y, width, height):
    return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]


def roadside(bark):
    fig, ax = figure()
    plot_points(ax, bark)
    ax.axvline(28, color=RED, linestyle=":")
    ax.text(28.4, 150, "How much here?", color=INK)
    ax.set(xlim=(0, 40), ylim=(0, 1500), **TRAFFIC_AXIS_LABELS)
    return Picture(fig, f"Nine points rise from {bark[0]} to {bark[-1]}, nearly in a line.")


def plot_adjustable_line(bark, left_y, right_y):
    """Plot `bark` and the line with end heights `left_y` and `right_y`. Return the figure, the axes and the line."""
    slope = (right_y - left_y) / (RIGHT_END_X - LEFT_END_X)
    fig, ax = figure(size=(8, 3.8))
    ax.plot([LEFT_END_X, RIGHT_END_X], [left_y, right_y], "D-", color=INK)
    plot_points(ax, bark)
    ax.set(xlim=(0, 42), ylim=(-50, 1550), **TRAFFIC_AXIS_LABELS)
    return fig, ax, (left_y - slope * LEFT_END_X, slope)


def create_endpoint_sliders(left_y, right_y):
    return {"left_y": slider("Left end", 0, 1500, left_y, 10), "right_y": slider("Right end", 0, 1500, right_y, 10)}


def thread(bark, residuals):
    def draw_residuals(left_y, right_y):
        fig, ax, line = plot_adjustable_line(bark, left_y, right_y)
        errors = list(residuals(bark, *line))
        segments = [[(x, y), (x, y - error)] for (x, y), error in zip(bark, errors, strict=True)]
        ax.add_collection(LineCollection(segments, colors=RED))
        ax.set_title(caption := f"{format_equation(*line)}      Sum of the residuals: {round(sum(errors))}")
        return Picture(fig, f"A thread, and a stick from it to each point. {caption}.")

    return explore(draw_residuals, **create_endpoint_sliders(400, 900))


def squares(bark, residuals, mae, mse):
    mse_history = []

    def draw_squared_residuals(left_y, right_y):
        fig, ax, line = plot_adjustable_line(bark, left_y, right_y)
        x_per_y = 42 / 1600 * ax.bbox.height / ax.bbox.width  # makes the polygons square on screen
        polygons = [
            compute_rectangle_corners(x, y, abs(error) * x_per_y, -error)
            for (x, y), error in zip(bark, residuals(bark, *line), strict=True)
        ]
        ax.add_collection(PolyCollection(polygons, facecolors=ORANGE, edgecolors=RED, alpha=0.45))
        mse_history.append(mse(bark, *line))
        caption = (
            f"MAE {mae(bark, *line):.1f}      MSE {mse_history[-1]:,.0f}      Your record: {min(mse_history):,.0f}"
        )
        ax.set_title(caption)
        return Picture(fig, f"A square on each residual of {format_equation(*line)}. {caption}.")

    return explore(draw_squared_residuals, **create_endpoint_sliders(400, 900))


def rectangles(bark):
    cocoa_sales = [(2, 46), (5, 33), (9, 38), (12, 22), (16, 30), (19, 19), (24, 14), (27, 6)]
    fig, axes = figure(2)
    for ax, points in zip(axes, [bark, cocoa_sales], strict=True):
        centroid = np.mean(points, axis=0)
        for deviations in np.array(points) - centroid:
            is_positive = (deviations[0] > 0) == (deviations[1] > 0)
            style = {"color": BLUE} if is_positive else {"color": RED, "hatch": "//"}
            ax.fill(*zip(*compute_rectangle_corners(*centroid, *deviations), strict=True), alpha=0.2, **style)
        for x, y, sign in [(0.94, 0.94, "+"), (0.06, 0.06, "+"), (0.06, 0.94, "−"), (0.94, 0.06, "−")]:
            ax.text(x, y, sign, transform=ax.transAxes, size=18, ha="center", va="center")
        ax.axvline(centroid[0], color=INK, linewidth=1)
        ax.axhline(centroid[1], color=INK, linewidth=1)
        plot_points(ax, points, 6, INK)
        ax.margins(0.2)
    axes[0].set(title="The nine trees", **TRAFFIC_AXIS_LABELS)
    axes[1].set(title="An invented café", xlabel="Temperature (°C)", ylabel="Cups of cocoa")
    return Picture(fig, "For the trees most of the area is in the plus corners; for the café, in the minus corners.")


def seesaw(bark, mse):
    centroid = np.mean(bark, axis=0)
    centred, slopes = zip_points(*(np.array(bark) - centroid).T), range(81)
    errors = [mse(centred, 0, slope) for slope in slopes]

    def draw_slope(slope):
        fig, (left_ax, right_ax) = figure(2)
        left_ax.axline(centroid, slope=slope, color=INK)
        plot_points(left_ax, bark)
        plot_points(left_ax, [centroid], 12, RED, "P")
        left_ax.set(xlim=(0, 40), ylim=(0, 1500), **TRAFFIC_AXIS_LABELS)
        right_ax.plot(slopes, np.array(errors) / 1000, "o-", color=GREY, markevery=[slope], mfc=INK, markersize=9)
        right_ax.set(xlabel="Slope", ylabel="MSE (thousands)", title=f"MSE {errors[slope]:,.0f}")
        return Picture(fig, f"Through the two means with slope {slope}, the MSE is {errors[slope]:,.0f}.")

    return explore(draw_slope, slope=slider("Slope", 0, 80, 15))


def beyond(bark, best_line, my_guess):
    line, min_traffic, max_traffic = best_line(bark), min(bark)[0], max(bark)[0]

    def draw_extrapolation(traffic):
        lead, x_limit = np.polyval(line[::-1], traffic), max(40, traffic + 4)
        fig, ax = figure()
        ax.axvspan(min_traffic, max_traffic, color=GREY, alpha=0.2, linewidth=0, label="Where we have data")
        ax.axhline(0, color=GREY, linewidth=1)
        plot_line(ax, line, [0, x_limit], ":")
        plot_line(ax, line, [min_traffic, max_traffic], label=format_equation(*line))
        plot_points(ax, bark, 5)
        plot_points(ax, [(traffic, lead)], 10, RED, "D")
        caption = f"At {traffic} the line says {lead:,.0f}."
        if traffic == 28:
            caption += f" You guessed {my_guess}."
        ax.set(title=caption, **TRAFFIC_AXIS_LABELS)
        ax.legend(loc="upper left", framealpha=1)
        return Picture(fig, f"{caption} The data runs from {min_traffic} to {max_traffic}.")

    return explore(draw_extrapolation, traffic=slider("Traffic", 0, 100, 28))


def simulate_uncorrelated_noise(seed, count):
    """Return two arrays of `count` values with mean 0, standard deviation 1 and a correlation of exactly 0."""
    noise = np.random.default_rng(seed).normal(size=(count, 2))
    return np.linalg.qr(noise - noise.mean(axis=0))[0].T * count**0.5


def simulate_correlated_points(coefficient, seed):
    x, noise = simulate_uncorrelated_noise(seed, 80)
    return zip_points(x, coefficient * x + max(0, 1 - coefficient * coefficient) ** 0.5 * noise)


def simulate_parabola():
    """Return points on y = x², with a little noise."""
    x = np.linspace(-1, 1, 41)
    return zip_points(x, x**2 + np.random.default_rng(0).normal(0, 0.05, 41))


def clouds(correlation):
    samples = {
        "A": simulate_correlated_points(0.9, 1),
        "B": simulate_correlated_points(-0.6, 2),
        "C": simulate_correlated_points(0.35, 3),
        "D": simulate_parabola(),
    }

    def draw_samples(name, guess):
        coefficient = correlation(samples[name])
        caption = f"Yes! r = {coefficient:.2f}" if abs(coefficient - guess) < 0.11 else "r = ?"
        fig, (left_ax, right_ax) = figure(2)
        plot_points(left_ax, samples[name], 5)
        plot_points(right_ax, simulate_correlated_points(guess, 4), 5, RED, "s")
        left_ax.set(title=f"Cloud {name}: {caption}", xlabel="x", ylabel="y", xticks=[], yticks=[])
        right_ax.set(title=f"A cloud with r = {guess:.2f}", xlabel="x", ylabel="y", xticks=[], yticks=[])
        return Picture(fig, f"Cloud {name} has a correlation of {coefficient:.2f}. Your guess is {guess:.2f}.")

    return explore(draw_samples, name=menu("Cloud", list(samples)), guess=slider("Your guess", -1, 1, -1, 0.05))


def parabola(best_line, explained):
    raw_points, squared_points = simulate_parabola(), [(x * x, y) for x, y in simulate_parabola()]
    fig, axes = figure(3, size=(8, 2.9))
    for ax, points, name in zip(axes, [raw_points, squared_points], ["x", "x²"], strict=False):
        plot_points(ax, points, 4)
        plot_line(ax, best_line(points), [min(points)[0], 1], colour=RED)
        ax.set(xlabel=name, ylabel="y", title=f"With {name}: R² = {explained(points):.3f}")
    xs = np.linspace(-1, 1, 41)
    plot_points(axes[2], raw_points, 4)
    axes[2].plot(xs, np.polyval(best_line(squared_points)[::-1], xs**2), color=RED)
    axes[2].set(xlabel="x", ylabel="y", title="That line, drawn over x")
    alt = f"R² is {explained(raw_points):.3f} for a line in x, and {explained(squared_points):.3f} for one in x²."
    return Picture(fig, alt)


def studies(best_line):
    def draw_studies(tree_count, traffic_range):
        rng, xs = np.random.default_rng(2), np.linspace(20 - traffic_range / 2, 20 + traffic_range / 2, tree_count)
        samples = [zip_points(xs, 40 * xs + rng.normal(0, 150, tree_count)) for _ in range(20)]
        lines = [best_line(points) for points in samples]
        fig, ax = figure()
        segments = [[(0, intercept), (40, intercept + 40 * slope)] for intercept, slope in lines]
        ax.add_collection(LineCollection(segments, colors=GREY, linewidths=1))
        plot_line(ax, lines[0], [0, 40], colour=BLUE)
        plot_points(ax, samples[0], 5, label="The trees of one study")
        slopes = [slope for _, slope in lines]
        caption = f"The 20 slopes run from {min(slopes):.0f} to {max(slopes):.0f}"
        ax.set(xlim=(0, 40), ylim=(-200, 1800), title=caption, **TRAFFIC_AXIS_LABELS)
        ax.legend(loc="upper left", frameon=False)
        return Picture(fig, f"{caption}, with {tree_count} trees in each study.")

    return explore(
        draw_studies,
        tree_count=steps("Trees in a study", [3, 5, 9, 20, 50, 100], 9),
        traffic_range=slider("Range of traffic", 4, 36, 12, 4),
    )


def shuffles(bark, best_line, wald):
    rng, (xs, ys) = Random(0), zip(*bark, strict=True)
    samples = [bark] + [zip_points(xs, rng.sample(ys, len(ys))) for _ in range(500)]
    t_values = [wald(points) for points in samples]
    counts, edges = np.histogram(t_values[1:], np.arange(-8, 15, 0.5))
    p_text = p_in_words(p_value(t_values[0], len(bark) - 2))
    explanation = (
        f"<p>The chance that luck alone puts t as far from 0 as the real one is the <b>p-value</b>: {p_text}.</p>"
    )

    def draw_shuffle(index):
        fig, (left_ax, right_ax) = figure(2)
        plot_points(left_ax, samples[index])
        plot_line(left_ax, best_line(samples[index]), [5, 35])
        caption = f"{f'Shuffle {index}' if index else 'The real trees'}: t = {t_values[index]:.2f}"
        left_ax.set(ylim=(0, 1500), title=caption, **TRAFFIC_AXIS_LABELS)
        right_ax.stairs(counts, edges, fill=True, color=GREY)
        right_ax.axvline(t_values[index], color=INK)
        right_ax.annotate(
            "real", (t_values[0], 0), (t_values[0] - 3, 25), ha="center", arrowprops={"arrowstyle": "->", "color": RED}
        )
        right_ax.set(xlabel="t", ylabel="Shuffles", title="500 shuffles")
        alt = f"{caption}. Shuffles give {min(t_values[1:]):.1f} to {max(t_values[1:]):.1f}."
        return Picture(fig, alt)._repr_html_() + explanation

    return explore(draw_shuffle, index=slider("Shuffle (0 is real)", 0, 40, 0))


def sons(families, best_line):
    line = best_line(families)
    fig, ax = figure(size=(6, 3.6))
    plot_line(ax, (0, 1), [150, 190], "--", GREY, label="If sons were as tall as their fathers")
    plot_line(ax, line, [150, 190], label=f"Your line: {format_equation(*line)}")
    plot_points(ax, families)
    ax.set(xlabel="Father's height (cm)", ylabel="Son's height (cm)")
    ax.legend(loc="upper left", frameon=False)
    return Picture(fig, f"The slope is {line[1]:.2f}: short fathers have taller sons, and tall fathers shorter sons.")


def simulate_test_scores(noise_fraction):
    """Return pairs of scores, sorted by the first. `noise_fraction` is the fraction of the variance that is noise."""
    skill, *noises = np.random.default_rng(5).normal(size=(3, 200))
    scores = [50 + 12 * ((1 - noise_fraction) ** 0.5 * skill + noise_fraction**0.5 * noise) for noise in noises]
    return sorted(zip_points(*scores))


def retest(best_line):
    def draw_scores(noise_percent):
        points = simulate_test_scores(noise_percent / 100)
        line, (first_mean, second_mean) = best_line(points), np.mean(points[-20:], axis=0)
        fig, ax = figure(size=(7, 3.8))
        plot_line(ax, (0, 1), [10, 90], "--", GREY, label="The same score twice")
        plot_points(ax, points[:-20], 4, alpha=0.5)
        plot_points(ax, points[-20:], 7, RED, "^", label="The best 20 of the first test")
        plot_line(ax, line, [10, 90], label=f"Your line: slope {line[1]:.2f}")
        caption = f"The best 20 average {first_mean:.0f} on the first test, and {second_mean:.0f} on the second"
        ax.set(xlim=(10, 90), ylim=(10, 105), xlabel="First test", ylabel="Second test", title=caption)
        ax.legend(loc="upper left", frameon=False)
        return Picture(fig, f"{caption}. The slope is {line[1]:.2f}.")

    return explore(draw_scores, noise_percent=slider("Luck (%)", 0, 100, 50, 10))


def tug(children, best_line, explained):
    def draw_fits(excluded_index):
        fig, ax = figure()
        remaining_children = [child for index, child in enumerate(children) if index != excluded_index]
        descriptions = []
        for name, points, style in [
            ("All", children, ("-", GREY)),
            (f"Without {excluded_index}", remaining_children, ("--", RED)),
        ]:
            line = best_line(points)
            prediction = np.polyval(line[::-1], 42)
            descriptions.append(f"{name}: {prediction:.2f} pounds at 42 inches, R² {explained(points):.2f}")
            plot_line(ax, line, [38, 52], *style, label=descriptions[-1])
        plot_points(ax, children, 6)
        for index in (18, 19):
            ax.annotate(str(index), children[index], (-6, 9), textcoords="offset points")
        ax.plot(*children[excluded_index], "x", color=RED, markersize=12, markeredgewidth=2)
        ax.set(xlim=(38, 52), ylim=(25, 67), xlabel="Height (inches)", ylabel="Weight (pounds)")
        ax.legend(loc="lower right", frameon=False)
        alt = f"Child 18 is very tall and heavy; 19 is as heavy, at a usual height. {'. '.join(descriptions)}."
        return Picture(fig, alt)

    return explore(draw_fits, excluded_index=slider("Leave out child", 0, len(children) - 1, 0))
