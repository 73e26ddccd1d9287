import functools
import math
from random import Random

from beadkit.draw import BLUE, GREY, INK, Picture, explore, figure, menu, slider, steps
from common.draw_clouds import dots

AXES_STYLE = {"xlabel": "Length (cm)", "ylabel": "Height (cm)", "xlim": (-1, 30), "ylim": (-1, 20), "aspect": "equal"}
CORNER_START = [[8, 6], [1, 1], [9, 9], [0, 6]]
STARTS = {
    "A": [[3, 3], [5, 5], [5, 15], [22, 8]],
    "B": CORNER_START,
    "C": [[5, 10], [17, 5], [21, 4], [25, 12]],
}
# Three shapes in three shades, two of each. The shade runs from 0 to 1.
BLOCKS = [[corner_count, shade] for corner_count in (3, 4, 5) for shade in (0, 0.04, 0.48, 0.52, 0.96, 1)]


def sample_starts(points, k, start_count):
    """Return `start_count` lists of `k` initial centres. The seed is `k`, so the result is deterministic."""
    rng = Random(k)
    return [[list(point) for point in rng.sample(points, k)] for _ in range(start_count)]


def plot_centres(ax, centres):
    ax.scatter(*zip(*centres, strict=True), s=120, marker="X", color=INK, edgecolors="white", zorder=3)


def plot_clusters(ax, clusters, centres):
    points = [point for cluster in clusters for point in cluster]
    dots(ax, points, [index for index, cluster in enumerate(clusters) for _ in cluster], range(len(clusters)), 26)
    plot_centres(ax, centres)
    ax.set(**AXES_STYLE)


def format_cluster_sizes(clusters):
    return ", ".join(str(len(cluster)) for cluster in clusters)


def floor(toys):
    fig, ax = figure(size=(6, 3.8))
    ax.scatter(*zip(*toys, strict=True), s=26, color=GREY)
    ax.set(**AXES_STYLE)
    return Picture(fig, "60 toys by length and height. They lie in four heaps: small, tall, long, and large.")


def dance(toys, assign, move):
    history = [CORNER_START]
    for _ in range(5):
        history.append([list(centre) for centre in move(toys, [list(centre) for centre in history[-1]])])

    def draw_step(step):
        assignment_index, update_index = step // 2, (step + 1) // 2
        clusters = assign(toys, history[assignment_index])
        fig, ax = figure(size=(7, 4.2))
        plot_clusters(ax, clusters, history[update_index])
        for trajectory in zip(*history[: update_index + 1], strict=True):
            ax.plot(*zip(*trajectory, strict=True), ".:", color=INK, linewidth=1)
        if step % 2 == 0:
            segment_points = [
                point
                for centre, cluster in zip(history[update_index], clusters, strict=True)
                for toy in cluster
                for point in (centre, toy, centre, [math.nan] * 2)
            ]
            ax.plot(*zip(*segment_points, strict=True), color=GREY, linewidth=0.4, zorder=0)
        action = "each box moves to its heap's centre" if step % 2 else "each toy picks a box"
        summary = f"Round {assignment_index + 1}: {action}"
        ax.set_title(summary)
        return Picture(fig, f"{summary}. Crosses are boxes. The heaps hold {format_cluster_sizes(clusters)} toys.")

    return explore(draw_step, step=slider("Step", 0, 9, 0))


def three_starts(toys, assign, k_means):
    fig, axes = figure(3, size=(9, 2.6))
    summaries = []
    for ax, (name, start) in zip(axes, STARTS.items(), strict=True):
        centres = k_means(toys, [list(centre) for centre in start])
        plot_clusters(ax, clusters := assign(toys, centres), centres)
        ax.set_title(f"From start {name}")
        summaries.append(f"Start {name} ends with heaps of {format_cluster_sizes(clusters)} toys.")
    return Picture(fig, " ".join(summaries))


def elbow(toys, assign, best_of, mess):
    centres_by_k = {k: best_of(toys, sample_starts(toys, k, 10)) for k in range(1, 8)}
    inertias = {k: mess(toys, centres) for k, centres in centres_by_k.items()}

    def draw_elbow(k):
        fig, (left_ax, right_ax) = figure(2, widths=[3, 2])
        plot_clusters(left_ax, assign(toys, centres_by_k[k]), centres_by_k[k])
        right_ax.plot(list(inertias), list(inertias.values()), ".-", color=GREY)
        right_ax.plot(k, inertias[k], "o", color=BLUE, markersize=10)
        right_ax.set(xlabel="Boxes k", ylabel="Mess", xticks=list(inertias), title=f"Mess: {inertias[k]:.0f}")
        return Picture(fig, f"With {k} boxes the best of ten starts leaves a mess of {inertias[k]:.0f}.")

    return explore(draw_elbow, k=slider("Boxes k", 1, 7, 2))


def cluster_blocks(assign, best_of, shade_scale):
    points = [[corner_count, shade * shade_scale] for corner_count, shade in BLOCKS]
    clusters = assign(points, best_of(points, sample_starts(points, 3, 30)))
    return sorted(
        sorted((corner_count, shade / shade_scale) for corner_count, shade in cluster) for cluster in clusters
    )


def render_polygon(x, y, corner_count, shade):
    angles = [2 * math.pi * (n + 0.5) / corner_count for n in range(int(corner_count))]
    outline = " ".join(f"{x + 25 * math.sin(angle):.0f},{y + 25 * math.cos(angle):.0f}" for angle in angles)
    return f'<polygon points="{outline}" fill="hsl(205,85%,{18 + 72 * shade:.0f}%)" stroke="{INK}"/>'


def quarrel(assign, best_of):
    def draw_clusters(shade_scale):
        clusters = cluster_blocks(assign, best_of, shade_scale)
        is_by_shape = all(len({corner_count for corner_count, _ in cluster}) == 1 for cluster in clusters)
        is_by_shade = all(len({round(2 * shade) for _, shade in cluster}) == 1 for cluster in clusters)
        summary = "Sorted by shape" if is_by_shape else "Sorted by colour" if is_by_shade else "A bit of both"
        parts = [f'<rect width="660" height="235" fill="white"/><text x="10" y="24" font-size="18">{summary}</text>']
        for cluster_index, cluster in enumerate(clusters):
            left = 218 * cluster_index
            parts.append(f'<path d="M{left + 10} 40v185h200v-185" fill="none" stroke="{INK}" stroke-width="2"/>')
            parts += [
                render_polygon(left + 50 + 60 * (i % 3), 190 - 58 * (i // 3), *toy) for i, toy in enumerate(cluster)
            ]
        label = f"Three boxes of toys. {summary}."
        return (
            f'<svg role="img" aria-label="{label}" viewBox="0 0 660 235" style="max-width:660px">{"".join(parts)}</svg>'
        )

    return explore(draw_clusters, shade_scale=steps("Dark to light is", [0.5, 1, 2, 3, 5, 10], 1))


def assign_penguin_clusters(points, best_of, closest):
    centres = best_of(points, sample_starts(points, 3, 4))
    return [closest(point, centres) for point in points]


def count_majority_matches(cluster_indexes, species):
    """Return the number of points that belong to their cluster's majority species. Cluster indexes are arbitrary."""
    pairs = list(zip(cluster_indexes, species, strict=True))
    return sum(max(pairs.count((cluster, name)) for name in set(species)) for cluster in set(cluster_indexes))


def colony(penguins, species, closest, best_of, rescale):
    versions = {"as measured": penguins, "rescaled": rescale(penguins)}
    assignments = {name: assign_penguin_clusters(points, best_of, closest) for name, points in versions.items()}

    @functools.cache
    def draw_penguins(version):
        fig, (left_ax, right_ax) = figure(2, size=(9, 3.8))
        dots(left_ax, penguins, assignments[version], range(3), 14)
        dots(right_ax, penguins, species, sorted(set(species)), 14)
        match_count = count_majority_matches(assignments[version], species)
        summary = f"{match_count} of {len(species)} are in a heap led by their own species"
        for ax, title in [(left_ax, f"Your heaps, {version}"), (right_ax, "The real species")]:
            ax.set(xlabel="Bill length (mm)", ylabel="Body mass (g)", title=title)
        right_ax.legend(frameon=True, loc="upper left", handletextpad=0)  # without a frame, its markers look like data
        picture = Picture(fig, f"Penguins by bill length and mass, in three heaps and by species. {summary}.")
        return f"{picture._repr_html_()}<p>{summary}. The heaps' colours need not match those of the species.</p>"

    return explore(draw_penguins, version=menu("Numbers", list(versions)))


def clever_start(toys, assign, k_means, far_apart):
    start = far_apart(toys, 4)
    fig, (left_ax, right_ax) = figure(2)
    left_ax.scatter(*zip(*toys, strict=True), s=26, color=GREY)
    plot_centres(left_ax, start)
    label_background = {"boxstyle": "circle,pad=0.15", "facecolor": "white"}  # a label may overlap the points
    for number, centre in enumerate(start, 1):
        left_ax.annotate(
            str(number), centre, (10, -12), textcoords="offset points", weight="bold", bbox=label_background
        )
    left_ax.set(title="Your start", **AXES_STYLE)
    centres = k_means(toys, start)
    plot_clusters(right_ax, clusters := assign(toys, centres), centres)
    right_ax.set_title("Where k-means ends")
    return Picture(fig, f"Four starting boxes, far apart, end with heaps of {format_cluster_sizes(clusters)} toys.")
