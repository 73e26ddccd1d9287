"""Solutions as simulated students write them, by lesson: some take a shortcut, and some are correct in another way.

A variant is a task name with either a function body, or an `(old, new)` replacement in the reference solution.
"""


def build_k_means(stop_condition, max_rounds=10_000):
    return f"""
    import numpy as np
    for _ in range({max_rounds}):
        old, centres = centres, move(points, centres)
        if {stop_condition}:
            break
    return centres
    """


def build_search(items, score, sentinel, operator):
    return f"""
    best, record = None, {sentinel}
    for item in {items}:
        if {score} {operator} record:
            best, record = item, {score}
    return best
    """


def build_bounded_inference(max_rounds):
    return f"""
    for _ in range({max_rounds}):
        if not new_facts(rules, facts):
            break
        facts = facts + new_facts(rules, facts)
    return facts
    """


def build_early_stop(stop_condition):
    return (
        "    a, b = take_step(points, a, b, rate)",
        f"    old = a, b\n    a, b = take_step(points, a, b, rate)\n    if {stop_condition}:\n        break",
    )


SHORTCUTS = {
    "01-kinds-of-learning": [
        ("nearest", build_search("table", "distance(item[:-1], point)", 999_999_999, "<")),
        ("nearest", ("best = row", "best = row\n        if distance(row[:-1], point) < 0.001:\n            break")),
        ("distance", ("range(len(a))", "range(min(len(a), 10))")),
        ("vote", "return max([v for v in votes if v in ('daisy', 'rose', 'tulip')], key=votes.count)"),
        ("five_exams", ("round(", "int(")),
        ("five_exams", "return int(sum(accuracy(*hold_back(table, s), k) * len(table[s::5]) for s in range(5)))"),
    ],
    "02-entropy-box": [
        ("surprise", ("1 / p", "1 / max(p, 1e-12)")),
        ("entropy", ("surprise(p)", "surprise(p) if p > 0.01 else 0")),
        ("calmest", ("\nreturn", "\n    if entropies[value] < 0.1:\n        break\nreturn")),
        ("calmest", ("min(entropies,", "min([v for v in entropies if entropies[v] < 3],")),
    ],
    "03-growing-the-tree": [
        ("classify", ("while not is_leaf(tree):", "for _ in range(10):\n    if is_leaf(tree):\n        break")),
        ("best_attribute", ("gains.index(max(gains))", "gains.index(next((g for g in gains if g >= 1), max(gains)))")),
        ("grow", ("1e-9", "1e-4")),
        ("grow", ("depth - 1", "min(depth - 1, 4)")),
    ],
    "04-guessing-weights": [
        ("fit_line", build_early_stop("math.dist(old, (a, b)) < 1e-7")),
        ("fit_line", build_early_stop("cost(points, a, b) < 1e-9")),
        ("fit_line", build_early_stop("cost(points, a, b) > cost(points, *old)")),
        ("fit_line", ("range(steps)", "range(min(steps, 500))")),
        ("standardise", ("/ spread", "/ (spread + 1e-9)")),
    ],
    "05-many-features": [
        ("descend", ("    weights = [w", "    if max(map(abs, gradient)) < 1e-6:\n        break\n    weights = [w")),
        ("array_descend", ("range(steps)", "range(min(steps, 200))")),
        ("array_descend", ("array_slopes(X, y, weights)", "array_slopes(X, y, weights).clip(-1e9, 1e9)")),
        ("rescaled", ("/ rest.std(axis=0)", "/ (rest.std(axis=0) + 1e-8)")),
    ],
    "06-line-of-best-fit": [
        ("best_line", ("/ covariance(xs, xs)", "/ max(covariance(xs, xs), 1e-6)")),
        ("correlation", ("covariance(ys, ys))", "covariance(ys, ys) + 1e-12)")),
        ("wald", ("b / slope_error(points)", "max(-100, min(100, b / slope_error(points)))")),
    ],
    "07-carseats-and-ozone": [
        ("least_squares", ("X.T @ X,", "X.T @ X + 1e-8 * np.eye(X.shape[1]),")),
        ("log_predict", ("np.log(y)", "np.log(y + 1e-9)")),
        ("clear_columns", (">= 2", ">= 1.96")),
    ],
    "08-naive-bayes": [
        ("bayes", ("score(table, row, label)", "round(score(table, row, label), 12)")),
        ("word_weights", ("math.log2(in_spam / in_ham)", "max(-10, min(10, math.log2(in_spam / in_ham)))")),
        ("disguise", ("key=weights.get)", "key=weights.get)[:50]")),
    ],
    "09-sorting-mail": [
        ("sort_mail", ("max(scores,", "max([folder for folder in scores if scores[folder] > -9999],")),
        ("stem", ("in endings:", "in [ending for ending in endings if len(ending) <= 5]:")),
    ],
    "10-treat-or-not": [
        ("equal_cuts", ("max(values)", "max(0, *values)")),
        ("bin_of", ("value >= cut", "value > cut - 0.001")),
        ("success_chance", ("+ scores[1])", "+ scores[1] + 1e-15)")),
        ("cross_validate", ("right = 0", "right, folds = 0, min(folds, 10)")),
    ],
    "11-sorting-toys": [
        ("k_means", build_k_means("max(map(distance, old, centres)) < 1")),
        ("k_means", build_k_means("max(map(distance, old, centres)) < 1e-6")),
        ("k_means", build_k_means("np.allclose(old, centres)")),
        ("k_means", build_k_means("mess(points, centres) >= 0.999 * mess(points, old)")),
        ("k_means", build_k_means("old[0] == centres[0]")),
        ("k_means", build_k_means("[*map(len, assign(points, old))] == [*map(len, assign(points, centres))]")),
        ("k_means", build_k_means("old == centres", max_rounds=100)),
        ("closest", build_search("range(len(centres))", "distance(point, centres[item])", 10**9, "<")),
        ("best_of", build_search("[k_means(points, s) for s in starts]", "mess(points, item)", 10**18, "<")),
        ("rescale", ("high != low", "high - low > 1e-6")),
    ],
    "12-shopping-baskets": [
        ("lift", ("usual == 0", "usual < 0.01")),
        ("count_with", ("in baskets:", "in baskets[:100]:")),
        ("singled_out", ("player[:n]", "player[: min(n, 10)]")),
    ],
    "13-hexapawn": [
        ("next_boards", ("in boards:", "in boards[:10]:")),
        ("draw_bead", ("choice(beads)", "choice(beads[:3])")),
        ("can_lose", ("if can_lose(", "if board == START and can_lose(")),
    ],
    "14-menace": [
        ("shake", ("* count", "* min(count, 100)")),
        ("reinforce", ("boxes[lid][option] + change", "min(1000, boxes[lid][option] + change)")),
        ("games_needed", ("results, 1", "results[:500], 1")),
    ],
    "15-evolving-a-table": [
        ("settle", ("design[1:]", "design[1:7]")),
        ("mutate", ("< rate", "< round(rate, 1)")),
        ("mutate", ("random.random() < rate", "random.randint(1, 100) <= rate * 100")),
        ("mutate", ("random.random() < rate", "random.randrange(100) < rate * 100")),
        ("next_generation", ("max(scores)", "max(-1000, *scores)")),
    ],
    "16-rules-and-neurons": [
        ("infer", build_bounded_inference(100)),
        ("fires", ("total > 0", "total > 0.001")),
        ("train", ("range(rounds)", "range(min(rounds, 500))")),
        ("train_last", ("seen, rounds", "seen, min(rounds, 100)")),
    ],
}

CORRECT_SOLUTIONS = {
    "01-kinds-of-learning": [
        ("distance", "import numpy as np\nreturn np.sqrt(np.sum((np.array(a) - np.array(b)) ** 2))"),
        ("nearest", build_search("table", "distance(item[:-1], point)", "math.inf", "<=")),
        ("estimate", "import numpy as np\nreturn np.mean([row[-1] for row in neighbours(table, point, k)])"),
    ],
    "02-entropy-box": [
        ("surprise", "return -math.log(p, 2)"),
        (
            "entropy",
            "n = len(labels)\nreturn math.log2(n) - sum(c * math.log2(c) for c in counts(labels).values()) / n",
        ),
        (
            "calmest",
            build_search("column(table, index)", "table_entropy([r for r in table if r[index] == item])", 999, "<="),
        ),
    ],
    "03-growing-the-tree": [
        ("classify", ("while not is_leaf(tree):", "for _ in range(100):\n    if is_leaf(tree):\n        break")),
        (
            "best_attribute",
            build_search("range(len(table[0]) - 1)", "round(information_gain(table, item), 9)", -1, ">"),
        ),
        # These repeat a recursive call, so their running time is exponential in the tree's depth.
        ("grow", ('in tree["branches"]:', "in column(table, index):")),
        (
            "grow",
            """
            if depth == 0 or information_gain(table, best_attribute(table)) < 1e-9:
                return majority(column(table, -1))
            index, branches = best_attribute(table), {}
            for row in table:
                branches[row[index]] = grow(rows_where(table, index, row[index]), depth - 1)
            return {"ask": index, "otherwise": majority(column(table, -1)), "branches": branches}
            """,
        ),
        (
            "classify",
            """
            if is_leaf(tree):
                return tree
            branch = tree["branches"].get(row[tree["ask"]], tree["otherwise"])
            if classify(branch, row) is not None:
                return classify(branch, row)
            """,
        ),
    ],
    "04-guessing-weights": [
        ("fit_line", "return take_step(points, *fit_line(points, rate, steps - 1), rate) if steps else (1, 1)"),
        ("fit_line", build_early_stop("old == (a, b)")),
        ("fit_fast", ("a - b * mean / spread", "(a * spread - b * mean) / spread")),
    ],
    "05-many-features": [
        ("array_descend", ("array_slopes(X, y, weights)", "(X.T @ X @ weights - X.T @ y) / len(y)")),
        (
            "array_descend",
            """
            if steps == 0:
                return np.zeros(X.shape[1])
            weights = array_descend(X, y, rate, steps - 1)
            return weights - rate * array_slopes(X, y, weights)
            """,
        ),
        ("rescaled", ("rest.std(axis=0)", "np.sqrt(((rest - rest.mean(axis=0)) ** 2).mean(axis=0))")),
    ],
    "06-line-of-best-fit": [
        (
            "explained",
            "xs, ys = xs_and_ys(points)\nreturn best_line(points)[1] * covariance(xs, ys) / covariance(ys, ys)",
        ),
        ("slope_error", ("mse(points, a, b)", "covariance(ys, ys) * (1 - correlation(points) ** 2)")),
    ],
    "07-carseats-and-ozone": [
        ("least_squares", "return np.linalg.pinv(X.T @ X) @ X.T @ y"),
        ("least_squares", "return np.linalg.pinv(X) @ y"),
        ("standard_errors", ("np.linalg.inv", "np.linalg.pinv")),
        ("clear_columns", ("abs(t[j]) >= 2", "t[j] ** 2 > 4 - 1e-9")),
    ],
    "08-naive-bayes": [
        ("word_weights", ("math.log2(in_spam / in_ham)", "math.log2(in_spam) - math.log2(in_ham)")),
        ("disguise", ("bits > 0", "bits > 1e-9")),
    ],
    "09-sorting-mail": [
        ("sort_mail", ("math.log2(prior(table, folder))", "math.log2(prior(table, folder) * len(table))")),
    ],
    "10-treat-or-not": [
        ("equal_cuts", ("low + (high - low) * step / bins", "low * (1 - step / bins) + high * step / bins")),
        ("success_chance", ("/ len(table)", "")),
    ],
    "11-sorting-toys": [
        ("k_means", build_k_means("old == centres", max_rounds=300)),
        ("k_means", build_k_means("max(map(distance, old, centres)) < 1e-9")),
        ("k_means", build_k_means("mess(points, centres) == mess(points, old)")),
        ("closest", "import numpy as np\nreturn np.argmin(((np.array(centres) - point) ** 2).sum(axis=1))"),
    ],
    "12-shopping-baskets": [
        ("lift", ("usual == 0", "usual < 1e-9")),
    ],
    "14-menace": [
        ("shake", "return random.sample(list(box), 1, counts=box.values())[0] if any(box.values()) else None"),
        ("shake", ("beads += [option] * count", "for _ in range(count):\n        beads = beads + [option]")),
        (
            "reinforce",
            """
            for lid, option in drawn:
                for _ in range(abs(change)):
                    boxes[lid][option] = max(0, boxes[lid][option] + (1 if change > 0 else -1))
            """,
        ),
        (
            "games_needed",
            """
            if len(results) < streak:
                return None
            if "O" not in results[:streak]:
                return streak
            game_count = games_needed(results[1:], streak)
            return game_count and game_count + 1
            """,
        ),
    ],
    "15-evolving-a-table": [
        (
            "mutate",
            "import numpy as np\nreturn (np.array(design) ^ (np.random.random(np.shape(design)) < rate)).tolist()",
        ),
    ],
    "16-rules-and-neurons": [
        ("infer", build_bounded_inference(1000)),
        ("fires", "import numpy as np\nreturn int(np.dot(neuron, [1, *inputs]) > 0)"),
    ],
}


def build_answer_cell(lesson, task_name, variant):
    if isinstance(variant, tuple):
        assert variant[0] in lesson.get_solution_body(task_name), variant
        variant = lesson.get_solution_body(task_name).replace(*variant)
    return lesson.render_answer_cell(task_name, variant)
