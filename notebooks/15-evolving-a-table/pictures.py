import functools
import random

from IPython.display import HTML

from beadkit.draw import BLUE, GREY, INK, ORANGE, Picture, explore, figure, menu, slider, steps

WIDTH, HEIGHT, POPULATION_SIZE, GENERATION_COUNT, MUTATION_RATE = 11, 7, 40, 150, 0.02
RUN_SEEDS = {"1": 1, "2": 2, "3": 3, "4": 4}


def sample_design(density=0.5):
    return [[int(random.random() < density) for _ in range(WIDTH)] for _ in range(HEIGHT)]


def call_with_seed(seed, function):
    """Return `function()` with `random` seeded by `seed`, and restore the notebook's random state afterwards."""
    state = random.getstate()
    random.seed(seed)
    try:
        return function()
    finally:
        random.setstate(state)


def run_evolution(compute_fitness, next_generation, seed, rate=MUTATION_RATE):
    """Return, for each generation, the best score, the best design and four other designs."""

    def run_generations():
        designs, history = [sample_design() for _ in range(POPULATION_SIZE)], []
        for _ in range(GENERATION_COUNT + 1):
            scores = [compute_fitness(design) for design in designs]
            score, best_design = max(zip(scores, designs, strict=True), key=lambda pair: pair[0])
            history.append((score, best_design, designs[-4:]))
            designs = next_generation(designs, scores, rate)
        return history

    return call_with_seed(seed, run_generations)


def render_text(x, y, content, attributes=""):
    return f'<text x="{x}" y="{y}" {attributes}>{content}</text>'


def render_design(design, left, bottom, cell_size, settled=None, highlighted_cells=()):
    """Return the SVG of `design`. Blocks absent from `settled` are hollow, and `highlighted_cells` get a ring."""
    parts = [f'<path d="M{left - 4} {bottom + 2}h{cell_size * len(design[0]) + 8}" stroke="{INK}" stroke-width="3"/>']
    for y, row in enumerate(design):
        for x, block in enumerate(row):
            colour = "#8A4B12" if y == len(design) - 1 else ORANGE
            attributes = f'fill="{colour}" stroke="{INK}"'
            if not block:
                attributes = 'fill="none" stroke="#e8e8e8"'
            elif settled and not settled[y][x]:
                attributes = f'fill="white" stroke="{INK}" stroke-dasharray="2"'
            cell_x, cell_y, side = left + cell_size * x, bottom - cell_size * (y + 1), cell_size - 2
            parts.append(f'<rect x="{cell_x + 1}" y="{cell_y + 1}" width="{side}" height="{side}" {attributes}/>')
            if (x, y) in highlighted_cells:
                geometry = f'cx="{cell_x + cell_size / 2}" cy="{cell_y + cell_size / 2}" r="{cell_size * 0.7}"'
                parts.append(f'<circle {geometry} fill="none" stroke="{BLUE}" stroke-width="2.5"/>')
    return "".join(parts)


def render_svg(parts, height, alt):
    attributes = f'viewBox="0 0 720 {height}" style="max-width:720px;font-size:14px;background:white"'
    return f'<svg role="img" aria-label="{alt}" {attributes}>{"".join(parts)}</svg>'


def world(stool):
    parts = [render_design(stool, 70, 140, 36), render_text(70, 20, "The stool, before we let go")]
    parts += [render_text(15, 127 - 36 * y, f"row {y}") for y in range(len(stool))]
    parts += [render_design([[0, 0, 1, 0, 0], [0, 1, 1, 1, 1]], 380, 140, 36, [[0, 0, 1, 0, 0], [0, 1, 1, 1, 0]])]
    parts += [render_text(380, 20, "One block can hold up three."), render_text(380, 42, "The hollow one falls.")]
    return HTML(
        render_svg(parts, 150, "The stool, and one block that holds up the three above it while a fourth falls.")
    )


def lumps(settle, fitness):
    designs = sorted(call_with_seed(4, lambda: [sample_design(0.4) for _ in range(8)]), key=fitness)
    parts = []
    for index, design in enumerate(designs):
        left, bottom = 10 + 178 * (index % 4), 125 + 140 * (index // 4)
        parts += [
            render_design(design, left, bottom, 14, settle(design)),
            render_text(left, bottom - 105, f"fitness {fitness(design)}"),
        ]
    alt = f"Eight random designs, with fitness from {fitness(designs[0])} to {fitness(designs[-1])}."
    return HTML(render_svg(parts, 275, alt))


def family(crossover, mutate):
    def build_parents():
        mother = [[int(x in (1, 9) or y == HEIGHT - 1) for x in range(WIDTH)] for y in range(HEIGHT)]
        return mother, [[int(abs(x - 5) == y or y == HEIGHT - 1) for x in range(WIDTH)] for y in range(HEIGHT)]

    def draw_family(seed, rate):
        child = call_with_seed(seed, lambda: crossover(*build_parents()))
        mutant = call_with_seed(seed, lambda: mutate([list(row) for row in child], rate))
        flips = [(x, y) for y in range(HEIGHT) for x in range(WIDTH) if child[y][x] != mutant[y][x]]
        names = ["Mother", "Father", "After crossover", f"Flipped cells: {len(flips)}"]
        parts = []
        for index, (name, design) in enumerate(zip(names, [*build_parents(), child, mutant], strict=True)):
            parts += [
                render_design(design, 10 + 178 * index, 130, 14, highlighted_cells=flips * (index == 3)),
                render_text(10 + 178 * index, 20, name),
            ]
        return render_svg(parts, 140, f"Two parents, their child, and the child with {len(flips)} cells flipped.")

    return explore(
        draw_family, seed=slider("Child number", 1, 20, 1), rate=steps("Mutation rate", [0, 0.01, 0.05, 0.2, 0.5], 0.05)
    )


def render_fitness_curve(scores, generation):
    low, high = min(0, *scores), max(120, *scores)
    points = [
        (470 + 235 * n / GENERATION_COUNT, 225 - 185 * (score - low) / (high - low)) for n, score in enumerate(scores)
    ]
    x_labels = [(470, 0), (588, "Generation"), (700, GENERATION_COUNT)]
    line = " ".join(f"{x:.0f},{y:.0f}" for x, y in points)
    return [
        f'<path d="M470 40V225H705" fill="none" stroke="{GREY}"/>',
        f'<polyline points="{line}" fill="none" stroke="{BLUE}" stroke-width="2"/>',
        f'<circle cx="{points[generation][0]:.0f}" cy="{points[generation][1]:.0f}" r="6" fill="{INK}"/>',
        *(render_text(463, y, label, 'text-anchor="end"') for y, label in [(229, low), (45, high)]),
        *(render_text(x, 243, label, 'text-anchor="middle"') for x, label in x_labels),
        render_text(-170, 452, "Best fitness", 'transform="rotate(-90)"'),
    ]


def evolution(fitness, settle, next_generation):
    get_history = functools.cache(lambda seed: run_evolution(fitness, next_generation, seed))

    def draw_generation(seed, generation):
        score, best_design, other_designs = get_history(seed)[generation]
        summary = f"The best of generation {generation}: fitness {score}"
        parts = [
            render_text(10, 20, summary, 'font-size="17"'),
            render_design(best_design, 10, 255, 32, settle(best_design)),
            *render_fitness_curve([record[0] for record in get_history(seed)], generation),
            render_text(10, 285, "Four others of this generation"),
        ]
        parts += [
            render_design(design, 10 + 178 * index, 392, 14, settle(design))
            for index, design in enumerate(other_designs)
        ]
        return render_svg(parts, 400, f"{summary}. It has {sum(settle(best_design)[-1])} top blocks that stay up.")

    return explore(
        draw_generation, seed=menu("Run", RUN_SEEDS), generation=slider("Generation", 0, GENERATION_COUNT, 0)
    )


def winners(judge, settle, next_generation, feet=None):
    parts, summaries = [], []
    for index, (name, seed) in enumerate(RUN_SEEDS.items()):
        score, best_design, _ = run_evolution(judge, next_generation, seed)[-1]
        foot_cells = [(x, 0) for x, foot in enumerate(feet(best_design)) if foot] if feet else []
        left, bottom = 15 + 360 * (index % 2), 215 + 235 * (index // 2)
        summaries.append(f"Run {name}: fitness {score}")
        parts += [
            render_design(best_design, left, bottom, 26, settle(best_design), foot_cells),
            render_text(left, bottom - 192, summaries[-1]),
        ]
    return HTML(render_svg(parts, 465, f"The best table of each of four runs. {'. '.join(summaries)}."))


def rates(fitness, next_generation):
    fig, ax = figure()
    summaries = []
    for rate, line_style in [(0, ":"), (MUTATION_RATE, "-"), (0.3, "--")]:
        scores = [score for score, *_ in run_evolution(fitness, next_generation, RUN_SEEDS["1"], rate)]
        ax.plot(scores, line_style, linewidth=2.5, label=f"rate {rate}")
        summaries.append(f"rate {rate} reaches {scores[-1]}")
    ax.set(xlabel="Generation", ylabel="Best fitness", ylim=(0, 90))
    ax.legend(frameon=False, loc="lower right")
    return Picture(fig, f"Best fitness over {GENERATION_COUNT} generations: {', '.join(summaries)}.")
