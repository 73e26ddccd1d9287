from collections.abc import Iterator
from random import Random

from beadbox.declare import Checks, Mistake

lesson = Checks()


def generate_number_lists(rng: Random) -> Iterator[tuple]:
    for length in range(1, 12):
        yield ([rng.randint(-20, 50) for _ in range(length)],)
    # Tiny numbers, huge numbers and a long list expose a solution that rounds, clamps or stops early.
    for scale, length in [(1e-7, 3), (1e12, 3), (1, 120)]:
        yield ([rng.uniform(1, 9) * scale for _ in range(length)],)


lesson.task(
    "mean",
    examples=["mean([1, 2])", "mean(throws)"],
    inputs=generate_number_lists,
    hints=["If the friends shared all their metres equally, how many would each get?", "Try `sum` and `len`."],
    forbid=["statistics", "numpy"],
    mistakes=[
        Mistake("not-divided", "That is the sum. Divide it by how many numbers there are.", body="return sum(numbers)"),
        Mistake("whole-division", "`//` throws away the fraction. Divide with `/`.", swap=(" / ", " // ")),
    ],
    also_right=["return sum(number / len(numbers) for number in numbers)"],
)
lesson.choice("further", options="ABC", why="The sum grows by 2 for each friend, so each one's share grows by 2.")
lesson.written("misleading", rubric=["1 point: names extreme values.", "1 point: says that they pull the mean."])
