import bisect
import functools
import math

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection

from beadkit.draw import BLUE, GREEN, GREY, INK, ORANGE, RED, SKY, Picture, explore, figure, slider, steps

LINE_X_RANGE = (62, 76)
MAX_STABLE_RATE = 0.00041
# A descent has converged when its intercept and slope, in inches and pounds, are both this close to the optimum.
CONVERGENCE_TOLERANCE = 0.005


def plot_people(ax, people):
    ax.plot(*zip(*people, strict=True), "o", color=BLUE, zorder=3)
    ax.set(xlabel="Height (inches)", ylabel="Weight (pounds)", xlim=(61, 77), ylim=(50, 250))


def plot_line(ax, predict, intercept, slope, x_range=LINE_X_RANGE, line_format="-", colour=RED, **style):
    ax.plot(x_range, [predict(intercept, slope, x) for x in x_range], line_format, color=colour, **style)


def cards(people):
    fig, ax = figure()
    plot_people(ax, people)
    ax.axvline(67, color=RED, linestyle="--")
    ax.text(67.2, 215, "The new visitor: ? pounds", color=RED)
    ax.set(ylim=(100, 230), yticks=range(100, 230, 20), xticks=range(62, 77, 2), title="Your ten cards")
    return Picture(fig, f"Ten people as (height, weight): {people}. Taller people tend to be heavier.")


def explore_line_endpoints(draw_line, initial_ys):
    """Return `draw_line(intercept, slope)` with sliders for the line's endpoints, which are far easier to adjust."""

    def draw_from_endpoints(left_y, right_y):
        slope, intercept = np.polyfit(LINE_X_RANGE, [left_y, right_y], 1).round(9) + 0.0
        return draw_line(float(intercept), float(slope))

    return explore(
        draw_from_endpoints,
        left_y=slider("Left end", 80, 220, initial_ys[0], 0.2),
        right_y=slider("Right end", 80, 240, initial_ys[1], 0.2),
    )


def by_eye(people, predict):
    def draw_line(intercept, slope):
        fig, ax = figure()
        plot_people(ax, people)
        plot_line(ax, predict, intercept, slope, line_format="D-")
        ax.set(ylim=(75, 245), title=f"a = {intercept:.1f}, b = {slope:.2f}")
        return Picture(fig, f"The ten people, and the line with a = {intercept:.1f} and b = {slope:.2f}.")

    return explore_line_endpoints(draw_line, (170, 130))


def squares(people, predict, line_errors):
    def draw_squared_errors(intercept, slope):
        errors = list(line_errors(people, intercept, slope))
        fig, ax = figure(size=(8, 3.8))
        plot_people(ax, people)
        ax.set(xlim=(60, 80), ylim=(85, 235))
        inches_per_pound = 20 / ax.bbox.width * ax.bbox.height / 150  # as long as one pound on screen
        corners = []
        for (x, y), error in zip(people, errors, strict=True):
            right_x = x + abs(error) * inches_per_pound
            corners.append([(x, y), (x, y + error), (right_x, y + error), (right_x, y)])
        ax.add_collection(PolyCollection(corners, facecolors=ORANGE + "55", edgecolors=ORANGE))
        plot_line(ax, predict, intercept, slope, line_format="D-")
        caption = f"The errors add up to {round(sum(errors))}. The squares add up to {np.dot(errors, errors):,.0f}."
        ax.set_title(caption)
        return Picture(fig, f"A square hangs between each person and the line. {caption}")

    return explore_line_endpoints(draw_squared_errors, (158.8, 158.8))


def plot_cost_curve(ax, people, cost):
    slopes = np.linspace(-0.5, 5, 45)
    ax.plot(slopes, [cost(people, 1, slope) for slope in slopes], color=GREY)
    ax.set(xlabel="b", ylabel="Cost", xlim=(-0.5, 5), ylim=(-1500, 15000))


def fog(people, predict, cost):
    def draw_tangent(slope):
        current_cost = cost(people, 1, slope)
        gradient = (cost(people, 1, slope + 0.01) - cost(people, 1, slope - 0.01)) / 0.02
        fig, (left_ax, right_ax) = figure(2)
        fig.subplots_adjust(wspace=0.35)
        plot_people(left_ax, people)
        plot_line(left_ax, predict, 1, slope)
        left_ax.set(ylim=(0, 320), title=f"a = 1, b = {slope:.2f}")
        plot_cost_curve(right_ax, people, cost)
        tangent_ys = [current_cost - gradient / 2, current_cost, current_cost + gradient / 2]
        right_ax.plot([slope - 0.5, slope, slope + 0.5], tangent_ys, "o-", color=RED, markevery=[1])
        right_ax.set_title(f"Cost {current_cost:,.0f}, slope {gradient:+,.0f}")
        alt = f"The cost is a U-shaped valley. At b = {slope:.2f} it is {current_cost:.0f}, with slope {gradient:.0f}."
        return Picture(fig, alt)

    return explore(draw_tangent, slope=slider("b", 0.5, 4, 1, 0.01))


def call_if_finite(function, *arguments):
    """Return `function(*arguments)`, or None on overflow: `e ** 2` raises OverflowError, but `e * e` gives infinity."""
    try:
        with np.errstate(all="ignore"):
            result = function(*arguments)
            return result if np.isfinite(result).all() else None
    except OverflowError:
        return None


def hops(people, predict, cost, fit_line):
    @functools.cache
    def compute_state(rate, step_count):
        """Return the intercept, slope and cost after `step_count` steps, or None on overflow."""
        line = call_if_finite(fit_line, people, rate, step_count)
        line_cost = None if line is None else call_if_finite(cost, people, *line)
        return None if line_cost is None else (*line, line_cost)

    def draw_descent(rate, step_count):
        fig, (left_ax, right_ax) = figure(2, size=(8, 3.7))
        fig.subplots_adjust(top=0.82, wspace=0.35)
        plot_people(left_ax, people)
        left_ax.set_ylim(0, 320)
        plot_cost_curve(right_ax, people, cost)
        first_states = [
            state for step in range(min(step_count, 12) + 1) if (state := compute_state(rate, step)) and state[2] < 1e9
        ]
        slopes, costs = [state[1] for state in first_states], [state[2] for state in first_states]
        right_ax.plot(slopes, costs, ".-", color=BLUE, linewidth=1)
        right_ax.set_title("The first hops", fontsize=10)
        final_state = compute_state(rate, step_count)
        has_diverged = final_state is None or final_state[2] > compute_state(rate, 0)[2]
        if final_state is None:
            caption = "It diverges! The numbers are now too big for Python."
        else:
            intercept, slope, line_cost = final_state
            prefix = "It diverges! " if has_diverged else ""
            caption = f"{prefix}a = {intercept:.4g}, b = {slope:.4g}, cost = {line_cost:.5g}"
        if final_state and final_state[2] < 15000:
            plot_line(left_ax, predict, intercept, slope)
            right_ax.plot(slope, line_cost, "D", color=RED)
        else:
            left_ax.text(69, 260, "The line has left the picture", ha="center", color=RED)
        caption = f"After {step_count:,} steps: {caption}"
        fig.suptitle(caption, color=RED if has_diverged else INK)
        return Picture(fig, f"Hops across the valley of the cost, at rate {rate}. {caption}")

    rates = {f"{rate:.5f}": rate for rate in (0.00005, 0.0002, 0.00035, MAX_STABLE_RATE, 0.00042, 0.0005, 0.001)}
    return explore(
        draw_descent,
        rate=steps("Rate", rates, MAX_STABLE_RATE),
        step_count=steps("Steps", [0, 1, 2, 3, 5, 12, 100, 1000], 1000),
    )


class Descent:
    """Gradient descent in closed form, for any number of steps.

    A step is an affine map of (intercept, slope). Three calls of the student's `take_step` determine its matrix, and k
    steps are that matrix to the power k.
    """

    def __init__(self, take_step, points, rate):
        offset, from_unit_intercept, from_unit_slope = (
            np.array(take_step(points, intercept, slope, rate), float) for intercept, slope in [(0, 0), (1, 0), (0, 1)]
        )
        self.step_matrix = np.column_stack([from_unit_intercept - offset, from_unit_slope - offset])
        self.curvature = (np.eye(2) - self.step_matrix) / rate
        self.optimum = np.linalg.solve(np.eye(2) - self.step_matrix, offset)
        self.converges = max(abs(np.linalg.eigvals(self.step_matrix))) < 1 - 1e-12

    def compute_line(self, step_count):
        return self.optimum + np.linalg.matrix_power(self.step_matrix, step_count) @ (1 - self.optimum)

    def count_required_steps(self, convert_to_inches=np.array):
        """Return the number of steps until convergence, or None if the descent does not converge."""

        def has_converged(step_count):
            difference = convert_to_inches(self.compute_line(step_count)) - convert_to_inches(self.optimum)
            return max(abs(difference)) < CONVERGENCE_TOLERANCE

        return bisect.bisect_left(range(10**8), True, key=has_converged) if self.converges else None

    def plot_contours(self, ax, step_count, cost_levels):
        """Plot the contours at `cost_levels` above the minimum cost, and the path of the first `step_count` steps."""
        eigenvalues, eigenvectors = np.linalg.eigh(self.curvature)
        angles = np.linspace(0, math.tau, 241)
        unit_contour = (
            np.column_stack([np.cos(angles), np.sin(angles)]) * np.sqrt(2 / abs(eigenvalues)) @ eigenvectors.T
        )
        contours = [self.optimum + unit_contour * math.sqrt(level) for level in cost_levels]
        ax.add_collection(LineCollection(contours, colors=SKY, linewidths=0.9), autolim=False)
        step_counts = sorted(
            {*range(min(step_count, 25)), *np.geomspace(1, step_count + 1, 30).round().astype(int) - 1}
        )
        path = np.clip([self.compute_line(step) for step in step_counts], -1e4, 1e4)
        ax.plot(*self.optimum, "*", color=GREEN, markersize=16, label="best line")
        ax.plot(*path.T, ".-", color=INK, linewidth=1, markersize=4, label="path")
        ax.plot(*path[-1], "D", color=RED, label="now")
        ax.set(xlabel="a", ylabel="b")


def draw_contours_and_line(people, points, predict, cost, descent, step_count, cost_levels, status):
    """Return the contour axes and a picture of the contours beside the line after `step_count` steps.

    `points` are `people` in the units that `descent` uses.
    """
    intercept, slope = descent.compute_line(step_count)
    fig, (left_ax, right_ax) = figure(2, size=(8, 3.9), widths=[3, 2])
    fig.subplots_adjust(top=0.82)
    descent.plot_contours(left_ax, step_count, cost_levels)
    left_ax.legend(loc="lower left", fontsize=9, ncols=3, columnspacing=1, framealpha=1)
    plot_people(right_ax, people)
    right_ax.plot(
        [x for x, _ in people], np.clip([predict(intercept, slope, x) for x, _ in points], -1e4, 1e4), color=RED
    )
    left_ax.set_title(f"After {step_count:,} steps: a = {intercept:.5g}, b = {slope:.4g}", fontsize=10)
    right_ax.set_title(f"Cost {cost(points, intercept, slope):.5g}", fontsize=10)
    fig.suptitle(status, color=INK if descent.converges else RED)
    return left_ax, Picture(fig, f"Rings of equal cost, and the descent's path. {left_ax.get_title()}. {status}")


def valley(people, predict, cost, take_step):
    descent = Descent(take_step, people, MAX_STABLE_RATE)
    required_steps = descent.count_required_steps()

    def draw_descent(step_count):
        status = "Not there yet. Take more steps." if required_steps else "It diverges!"
        if required_steps and step_count >= required_steps:
            status = f"Arrived! It took about {round(required_steps, -3):,} steps."
        ax, picture = draw_contours_and_line(
            people, people, predict, cost, descent, step_count, [4, 25, 150, 1000, 4000], status
        )
        ax.set(xlim=(-400, 30), ylim=(0, 8.5))
        return picture

    step_counts = [0, 1, 2, 10, 100, 1000, 10_000, 100_000, 300_000, 10**6, 2 * 10**6, 5 * 10**6, 10**7]
    return explore(
        draw_descent, step_count=steps("Steps", {f"{step_count:,}": step_count for step_count in step_counts}, 1000)
    )


def bowl(people, predict, cost, take_step, standardise):
    points = standardise(people)
    unscaled_steps = Descent(take_step, people, MAX_STABLE_RATE).count_required_steps()

    def convert_to_inches(line):
        return np.polyfit([x for x, _ in people], [predict(*line, z) for z, _ in points], 1)

    def draw_descent(rate, step_count):
        descent = Descent(take_step, points, rate)
        required_steps = descent.count_required_steps(convert_to_inches)
        status = "It diverges!" if rate > 2 else "It never arrives."
        if required_steps and unscaled_steps:
            status = f"Steps needed: {required_steps:,}. With the old ruler: about {round(unscaled_steps, -3):,}."
        ax, picture = draw_contours_and_line(
            people, points, predict, cost, descent, step_count, [450 * index * index for index in range(1, 8)], status
        )
        ax.set(xlim=(-20, 340), ylim=(-95, 135), aspect="equal")
        return picture

    return explore(
        draw_descent,
        rate=steps("Rate", [0.01, 0.1, 0.5, 1, 1.5, 1.9, 2, 2.1], 0.1),
        step_count=steps("Steps", [0, 1, 2, 3, 5, 10, 20, 50, 103, 1077], 20),
    )


def stall(people, predict, fit_fast, my_guess):
    intercept, slope = fit_fast(people, 0.1, 200)

    def draw_prediction(height):
        prediction = predict(intercept, slope, height)
        fig, ax = figure()
        plot_people(ax, people)
        ax.axhline(0, color=GREY, linewidth=1)
        plot_line(ax, predict, intercept, slope, (30, 90), "--", GREY)
        plot_line(ax, predict, intercept, slope, (63, 75), label=f"a = {intercept:.2f}, b = {slope:.2f}")
        if isinstance(my_guess, int | float):
            ax.plot(67, my_guess, "X", color=GREEN, markersize=10, label=f"your first guess: {my_guess}")
        ax.plot(height, prediction, "D", color=INK, markersize=8, label="the machine's guess", zorder=4)
        caption = f"{height} inches tall? You weigh {prediction:.1f} pounds!"
        ax.set(xlim=(28, 92), ylim=(-100, 300), title=caption)
        ax.legend(loc="upper left", frameon=False)
        return Picture(fig, f"The fitted line, continued far beyond the ten people. {caption}")

    return explore(draw_prediction, height=slider("Visitor's height", 30, 90, 67))
