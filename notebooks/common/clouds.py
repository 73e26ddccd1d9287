"""Random points, for the lessons that measure distances."""

import math
from itertools import pairwise
from random import Random


def cloud(rng: Random, count: int, size: int) -> list[list[float]]:
    """Return `count` points with `size` coordinates. No point is equidistant from two others, so there are no ties."""
    while True:
        points = [[round(rng.uniform(-2, 9), 3) for _ in range(size)] for _ in range(count)]
        distances = [sorted(math.dist(point, other_point) for other_point in points) for point in points]
        if all(larger - smaller > 1e-6 for row in distances for smaller, larger in pairwise(row)):
            return points
