from collections.abc import Callable

from beadkit.draw import RED, Picture, explore, figure, slider


def balance(mean: Callable, throws: list) -> object:
    def draw_throws(last_throw: int) -> Picture:
        numbers = [*throws, last_throw]
        fig, ax = figure()
        ax.bar(range(1, len(numbers) + 1), numbers)
        ax.axhline(mean(numbers), color=RED)
        ax.set(xlabel="Friend", ylabel="Metres", ylim=(0, 60), title=f"Your mean: {mean(numbers):.1f}")
        return Picture(fig, alt=f"Six throws as bars, with a line at their mean, {mean(numbers):.1f} metres.")

    return explore(draw_throws, last_throw=slider("The last throw", 0, 60, 14))
