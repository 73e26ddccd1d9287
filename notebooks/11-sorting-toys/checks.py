from beadbox.declare import Checks, Mistake, OneOf
from common.clouds import cloud
from common.extremes import HUGE, LENGTH, SMALL, TINY, chain_inputs, sample_rows

lesson = Checks()
lesson.data("penguins")
lesson.carry("01-kinds-of-learning", "distance")
solution = lesson.solution


def sample_points(rng, point_count, coordinate_count):
    """Return unrounded points, so that no point is equidistant from two centres."""
    return [[rng.uniform(-2, 9) for _ in range(coordinate_count)] for _ in range(point_count)]


def generate_clusters(rng):
    for point_count, coordinate_count in [(1, 2), (2, 1), (2, 3), (3, 2), (5, 4), (7, 2)]:
        yield (cloud(rng, point_count, coordinate_count),)


def generate_points_to_assign(rng):
    yield [3], [[9], [1], [5], [1]]
    yield [0, 0], [[5000, 0], [0, 3000]]
    for centre_count in (1, 2, 2, 3, 3, 4, 5, 6):
        point, *centres = cloud(rng, centre_count + 1, rng.randint(1, 3))
        yield point, centres


def generate_points_and_centres(rng):
    yield [[1, 2], [1, 2], [4, 8]], [[70, 70], [0, 0], [-50, 3]]
    sizes = [(1, 2, 2), (4, 1, 3), (5, 2, 1), (6, 3, 2), (7, 2, 3), (9, 4, 2), (10, 3, 2)]
    for point_count, k, coordinate_count in sizes:
        points = cloud(rng, point_count + k, coordinate_count)
        yield points[k:], points[:k]


def generate_k_means_inputs(rng):
    for point_count, k, coordinate_count in [(1, 2, 2), (4, 1, 3), (6, 2, 1), (8, 3, 2), (10, 3, 2), (12, 4, 2)]:
        yield sample_points(rng, point_count, coordinate_count), sample_points(rng, k, coordinate_count)
    # These centres take over ten iterations to converge: upwards for sign 1, and downwards for sign -1.
    for sign in (1, -1):
        yield [[sign * n**1.5] for n in range(24)], [[sign * n] for n in (0.1, 1.3, 2.9, 5.1)]


def generate_points_and_starts(rng):
    for start_count in (1, 2, 3, 3, 4):
        yield sample_points(rng, 8, 2), [sample_points(rng, 3, 2) for _ in range(start_count)]


def generate_unscaled_points(rng):
    yield from generate_clusters(rng)
    yield ([[rng.randint(2, 9), mass, -n] for n, mass in enumerate([4000, 4000, 4000])],)
    yield ([[0.002, 7], [0.001, 7], [0.004, 7]],)


def generate_points_and_cluster_counts(rng):
    yield [[0], [-4], [4], [0], [1]], 3
    for point_count, k in [(1, 1), (4, 1), (3, 3), (5, 2), (7, 4), (9, 5)]:
        yield sample_points(rng, point_count, rng.randint(1, 3)), k


def compute_expected_centres(points, starts):
    results = [solution.k_means(points, start) for start in starts]
    min_inertia = min(solution.mess(points, centres) for centres in results)
    return OneOf([centres for centres in results if solution.mess(points, centres) <= min_inertia * (1 + 1e-9)])


# k-means needs three iterations on these points, from the centres 0 and 1.
UNEVEN_VALUES = [0, 2.1, 3.2, 5.3, 8.4, 30]


def build_points(values, scale=1, offset=0):
    """Return a point with one coordinate for each of `values`."""
    return [[offset + value * scale] for value in values]


def pad_points(points):
    """Return `points` with LENGTH constant coordinates in front."""
    return [[0] * LENGTH + point for point in points]


def generate_extreme_clusters(rng):
    for point_count, coordinate_count, scale in [(3, 2, TINY), (3, 2, HUGE), (LENGTH, 1, 1), (2, LENGTH, 1)]:
        yield (sample_rows(rng, point_count, coordinate_count, scale),)


def generate_extreme_points_and_centres(_rng):
    for scale, offset in [(TINY / 10, 0), (SMALL, 0), (HUGE, 0), (1, 10**6)]:
        yield build_points(UNEVEN_VALUES, scale, offset), build_points([0, 1], scale, offset)
    yield pad_points(build_points(UNEVEN_VALUES)), pad_points([[0], [1]])
    yield [[100]], build_points(range(101))


def generate_many_points(rng):
    yield sample_rows(rng, LENGTH, 1), [[-3], [4]]


def generate_extreme_points_to_assign(rng):
    for points, centres in generate_extreme_points_and_centres(rng):
        yield points[-1], centres
    yield [3 * HUGE], build_points([9, 2, 7], HUGE)


def generate_slow_convergence(_rng):
    """Yield 104 points that take k-means over 100 iterations: in each, one point changes its cluster."""
    point_count, values = 104, [1000.0]
    for count in range(1, point_count - 1):
        # All the values will add up to 0, so this is the boundary when one centre has the first `count` of them.
        boundary = sum(values) * (1 / count - 1 / (point_count - count)) / 2
        values.append(boundary + 0.001)
    values.append(-sum(values))
    yield build_points(values), [[values[0]], [-values[0] / (point_count - 1)]]


def generate_false_convergence(_rng):
    # The first and the last centre never move.
    yield build_points([-90, *UNEVEN_VALUES, 200]), [[-90], [0], [1], [200]]
    # In the second iteration the clusters exchange points, and keep their sizes.
    yield [[3, 3], [1, 3], [9, 4], [0, 8], [1, 1]], [[8, 1], [5, 7]]


def generate_extreme_starts(rng):
    """Yield lists of starts of which only the last converges to the best clustering."""
    values, poor_start, good_start = [0, 1, 10, 11, 20, 21], [0, 1, 15], [4, 7, 24]
    for scale in (SMALL / 5, HUGE):
        yield build_points(values, scale), [build_points(poor_start, scale), build_points(good_start, scale)]
    yield [[0], [9]], [[[1], [50]]] * 100 + [[[1], [8]]]
    yield sample_rows(rng, LENGTH, 1), [[[0]]]


def generate_extreme_ranges(rng):
    yield from generate_extreme_clusters(rng)
    for scale, offset in [(TINY, 0), (HUGE, HUGE), (HUGE, -9 * HUGE), (1, 10**6)]:
        yield (build_points([1, 0, 3], scale, offset),)
    yield ([[index, -index] for index in range(LENGTH)],)


def generate_extreme_spreads(rng):
    for scale in (SMALL, HUGE):
        yield build_points([0, 1, 4.5, 9, 10], scale), 3
    yield build_points(range(LENGTH)), 2
    yield sample_rows(rng, 22, 1), 22


lesson.task(
    "centre",
    examples=["centre([[0, 0], [2, 1], [7, 5]])", "centre([[1, 2, 3], [2, 4, 9]])"],
    inputs=chain_inputs(generate_clusters, generate_extreme_clusters),
    forbid=["numpy", "pandas"],
    hints=[
        "In the first example, which three numbers make the 3.0?",
        "Use one loop inside another. For each position, add up that coordinate of all the points, and divide by "
        "the number of points.",
    ],
    mistakes=[
        Mistake("sums", "These are the sums. A mean needs one more step.", swap=(" / len(points)", "")),
        Mistake(
            "wrong-count",
            "You divide by the number of coordinates. How many numbers did you add?",
            swap=("/ len(points)", "/ len(points[0])"),
        ),
        Mistake(
            "mean-of-each-point",
            "You take the mean inside each point. Take it across the points, one coordinate at a time.",
            body="return [sum(point) / len(point) for point in points]",
        ),
        Mistake("two-only", "A point can have more or fewer than two coordinates.", swap=("len(points[0])", "2")),
    ],
    also_right=[
        "return tuple(sum(v / len(points) for v in values) for values in zip(*points))",
        "import statistics\nreturn [statistics.fmean(values) for values in zip(*points)]",
    ],
)

lesson.task(
    "closest",
    examples=[
        "closest([5, 5], [[0, 0], [9, 9], [4, 6]])",
        "closest([2], [[9], [1], [3]])",
        "closest([0], [[9000], [4000]])",
    ],
    inputs=chain_inputs(generate_points_to_assign, generate_extreme_points_to_assign),
    forbid=["sklearn", "scipy"],
    hints=[
        "If you had a list of all the distances, what would you look for in it?",
        "Go through the positions in `centres`. Remember the best position so far, and change it only for a "
        "smaller distance.",
    ],
    mistakes=[
        Mistake("farthest", "That centre is the farthest. Look for the smallest distance.", swap=("min(", "max(")),
        Mistake(
            "returns-centre",
            "That is the right centre. Return its position in the list.",
            swap=("distances.index(min(distances))", "centres[distances.index(min(distances))]"),
        ),
        Mistake(
            "returns-distance",
            "That is the smallest distance. Return the position of the centre that has it.",
            swap=("distances.index(min(distances))", "min(distances)"),
        ),
        Mistake(
            "tie-to-last",
            "In a tie you take the last centre. A later one should win only if it is really closer.",
            body="return min(reversed(range(len(centres))), key=lambda i: distance(point, centres[i]))",
        ),
    ],
    also_right=["return sorted((sum((a - b) ** 2 for a, b in zip(point, c)), i) for i, c in enumerate(centres))[0][1]"],
)

lesson.task(
    "assign",
    examples=["assign([[1], [9], [2]], [[0], [7]])", "assign([[1, 1], [2, 0]], [[9, 9], [0, 0]])"],
    inputs=chain_inputs(generate_points_and_centres, generate_extreme_points_and_centres, generate_many_points),
    keeps_inputs=True,
    hints=[
        "How many heaps do you need before you place the first toy?",
        "Make a new empty list for each centre. For each point, `closest` says which of these lists gets it.",
    ],
    mistakes=[
        Mistake(
            "one-shared-heap",
            "Every heap holds every point. `[[]] * 3` is the same list three times: make a new list for each centre.",
            swap=("[[] for _ in centres]", "[[]] * len(centres)"),
        ),
        Mistake(
            "drops-empty",
            "An empty heap is missing, so the heaps no longer match the centres.",
            swap=("return heaps", "return [heap for heap in heaps if heap]"),
        ),
        Mistake(
            "positions",
            "These are the positions of the centres. Use them to put the points themselves into heaps.",
            body="return [closest(point, centres) for point in points]",
        ),
    ],
    also_right=["return [[p for p in points if closest(p, centres) == i] for i in range(len(centres))]"],
)

lesson.task(
    "move",
    examples=["move([[1], [2], [9]], [[0], [3.5]])", "move([[1, 1], [3, 0]], [[9, 9], [0, 0]])"],
    inputs=chain_inputs(generate_points_and_centres, generate_extreme_points_and_centres, generate_many_points),
    keeps_inputs=True,
    hints=[
        "Which of your functions makes the heaps? Which finds the middle of one?",
        "Make the heaps once. Build a new list: for each position, add the middle of that heap, or the old "
        "centre if the heap is empty.",
    ],
    mistakes=[
        Mistake(
            "empty-heap",
            "An empty heap has no middle. Its centre stays where it is.",
            swap=(" if heap else old", ""),
        ),
        Mistake(
            "loses-a-centre",
            "A centre with an empty heap has vanished. Keep it, in its old place.",
            body="return [centre(heap) for heap in assign(points, centres) if heap]",
        ),
        Mistake(
            "all-points",
            "Each centre moves to the middle of all the points. Use only its own heap.",
            swap=("centre(heap)", "centre(points)"),
        ),
    ],
    also_right=[
        """
        new = list(centres)
        for i, heap in enumerate(assign(points, centres)):
            if len(heap) > 0:
                new[i] = centre(heap[::-1])
        return new
        """
    ],
)

lesson.task(
    "k_means",
    examples=[
        "k_means([[0], [1], [10], [12]], [[0], [1]])",
        "k_means([[0], [2], [3], [5], [8], [30]], [[0], [1]])",
        "k_means([[n**1.5] for n in range(30)], [[0.1], [1.3], [2.9], [5.1]])",
    ],
    inputs=chain_inputs(
        generate_k_means_inputs,
        generate_extreme_points_and_centres,
        generate_slow_convergence,
        generate_false_convergence,
    ),
    forbid=["sklearn", "scipy"],
    hints=[
        "Which two things must you compare to see that nothing has changed?",
        "Keep the centres from before a move and from after it. While they differ, the new ones become the old "
        "ones, and you move again.",
    ],
    mistakes=[
        Mistake(
            "one-round", "You stop after one round. Go on until nothing changes.", body="return move(points, centres)"
        ),
        Mistake(
            "two-rounds",
            "You stop after two rounds. Compare the new centres with those just before them, in a loop.",
            swap=("while", "if"),
        ),
        Mistake(
            "ten-rounds",
            "Ten rounds are not always enough. Go on until nothing changes.",
            body="for _ in range(10):\n    centres = move(points, centres)\nreturn centres",
        ),
    ],
    also_right=[
        """
        while move(points, centres) != centres:
            centres[:] = move(points, centres)
        return centres
        """,
        "new = move(points, centres)\nreturn new if new == centres else k_means(points, new)",
        """
        before = None
        while assign(points, centres) != before:
            before = assign(points, centres)
            centres = move(points, centres)
        return centres
        """,
    ],
)

lesson.task(
    "mess",
    examples=["mess([[1], [3], [12]], [[0], [10]])", "mess([[3, 4], [0, 0]], [[0, 0]])"],
    inputs=chain_inputs(generate_points_and_centres, generate_extreme_points_and_centres, generate_many_points),
    hints=[
        "In the first example, 14 is 1 + 9 + 4. Where does each number come from?",
        "For each point, find its closest centre, and measure the distance to it. Add the square of that "
        "distance to a total.",
    ],
    mistakes=[
        Mistake("not-squared", "You add the distances as they are. Square each one first.", swap=(" ** 2", "")),
        Mistake(
            "a-mean",
            "That is the mean. The mess is the total.",
            body="return sum(min(distance(p, c) for c in centres) ** 2 for p in points) / len(points)",
        ),
        Mistake(
            "every-centre",
            "You measure from each point to every centre. Only its closest centre counts.",
            body="return sum(distance(p, c) ** 2 for p in points for c in centres)",
        ),
        Mistake(
            "squares-the-total",
            "You square the total. Square each distance before you add it.",
            body="return sum(min(distance(p, c) for c in centres) for p in points) ** 2",
        ),
    ],
    also_right=[
        "return sum(distance(p, c) ** 2 for c, heap in zip(centres, assign(points, centres)) for p in heap)",
    ],
)

lesson.task(
    "best_of",
    examples=[
        "best_of([[0], [1], [10], [11], [20], [21]], [[[0], [1], [15]], [[4], [7], [24]]])",
        "best_of([[0], [1], [10], [11], [20], [21]], [[[-9], [10], [30]], [[0], [1], [15]]])",
    ],
    inputs=chain_inputs(generate_points_and_starts, generate_extreme_starts),
    expect=compute_expected_centres,
    forbid=["sklearn", "scipy"],
    hints=[
        "Do you judge a start by where it begins, or by where it ends?",
        "Run k-means from each start, and measure the mess of the result. Remember the result with the least "
        "mess so far.",
    ],
    mistakes=[
        Mistake("messiest", "That result has the most mess. Keep the one with the least.", swap=("min(", "max(")),
        Mistake(
            "never-runs",
            "That is one of the starts. Run `k_means` from each, and compare where they end.",
            swap=("k_means(points, start)", "start"),
        ),
        Mistake(
            "judges-starts",
            "You choose by the mess at the start. A start that looks bad can end well.",
            body="return k_means(points, min(starts, key=lambda start: mess(points, start)))",
        ),
        Mistake(
            "returns-mess",
            "That is the least mess. Return the centres that leave it.",
            body="return min(mess(points, k_means(points, start)) for start in starts)",
        ),
    ],
    also_right=[
        """
        best = None
        for start in starts:
            result = k_means(points, start)
            if best is None or mess(points, result) <= mess(points, best):
                best = result
        return best
        """
    ],
)

lesson.task(
    "rescale",
    examples=["rescale([[10, 300], [20, 100], [50, 200]])", "rescale([[7, 1], [7, 3]])"],
    inputs=chain_inputs(generate_unscaled_points, generate_extreme_ranges),
    keeps_inputs=True,
    forbid=["sklearn"],
    hints=[
        "In the first example, why does 20 become 0.25? Which numbers did you need?",
        "First find the lowest and highest value at each position, over all points. Then build each new point "
        "with the formula.",
    ],
    mistakes=[
        Mistake(
            "one-range",
            "You use one range for all the numbers. Each coordinate has its own lowest and highest.",
            swap=("min(values), max(values)", "min(map(min, points)), max(map(max, points))"),
        ),
        Mistake(
            "divides-by-highest",
            "The highest value should become 1. What do you divide by?",
            swap=("(high - low)", "high"),
        ),
        Mistake(
            "no-range",
            "When all values are the same, you divide by 0. The task says what to do then.",
            swap=(" if high != low else 0", ""),
        ),
        Mistake(
            "inside-each-point",
            "You find the lowest and highest inside one point. Look across all points, one coordinate at a time.",
            body="return [[(v - min(p)) / (max(p) - min(p) or 1) for v in p] for p in points]",
        ),
    ],
    also_right=[
        """
        sides = list(zip(*points))
        return [[(v - min(s)) / (max(s) - min(s) or 1) for v, s in zip(point, sides)] for point in points]
        """
    ],
)

lesson.task(
    "far_apart",
    examples=["far_apart([[0], [1], [4], [9], [10]], 3)", "far_apart([[2, 2], [0, 0], [9, 1], [3, 8], [8, 0]], 4)"],
    inputs=chain_inputs(generate_points_and_cluster_counts, generate_extreme_spreads),
    keeps_inputs=True,
    hints=[
        "In the first example, 0 and 10 are chosen. How far is 9 from its closest chosen point? How far is 4?",
        "Until you have `k` points: give every point a score, the distance to its closest chosen point. Choose "
        "the first with the top score.",
    ],
    mistakes=[
        Mistake(
            "from-the-last",
            "You measure only from the point that you chose last. Measure from the closest of all the chosen points.",
            swap=("[point], chosen", "[point], chosen[-1:]"),
        ),
        Mistake(
            "from-the-first",
            "You measure only from the first point. Each new choice changes what is far away.",
            body="return [points[0], *sorted(points, key=lambda p: -distance(p, points[0]))][:k]",
        ),
        Mistake("one-too-many", "There is one point too many. The first one counts too.", swap=("< k", "<= k")),
    ],
    also_right=[
        """
        chosen = points[:1]
        for _ in range(k - 1):
            gaps = [min(distance(point, other) for other in chosen) for point in points]
            chosen.append(points[gaps.index(max(gaps))])
        return chosen
        """
    ],
    equivalent_shortcuts={"sentinel": "Some point is always at a distance above 0."},
)

lesson.number(
    "second_box",
    within=0.01,
    why="The toys at 3, 8 and 16 are closer to 5 than to 0, and their mean is 9.",
    mistakes={12: ("misses-the-three", "The toy at 3 is 3 away from the first box, but only 2 from the second.")},
)
lesson.choice(
    "least_mess",
    why="With a box on every toy the mess is 0, but nothing has been grouped.",
    mistakes={"C": ("more-boxes-more-mess", "A new box can only bring toys closer to a box.")},
)
lesson.choice(
    "dog_heaps",
    why="Masses differ by thousands and heights by less than 1, so mass decides nearly every distance.",
    mistakes={"A": ("big-unit-wins", "A big unit gives small numbers, and distance sees only the numbers.")},
)
lesson.written(
    "five_types",
    rubric=[
        "1 point: one choice (k, the measurements, their units or the start) and how it changes the groups.",
        "1 point: a second, different choice, and how it changes the groups.",
    ],
)
