import functools
import math

from IPython.display import HTML

from beadkit.draw import BLUE, GREY, INK, ORANGE, Picture, explore, figure, menu, slider, steps
from common.draw_tables import table_html


def create_horizontal_bar_axes(names):
    """Return a figure and axes for one horizontal bar for each of `names`, the first at the top."""
    fig, ax = figure(size=(8, 1.1 + 0.23 * len(names)))
    fig.subplots_adjust(left=0.22)
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(len(names) - 0.4, -0.6)
    return fig, ax


def receipts(baskets):
    style = "border:1px dashed #999;padding:6px 12px;font-family:monospace"
    receipt_divs = [
        f"<div style='{style}'><b>Basket {index}</b><br>{'<br>'.join(baskets[index])}</div>" for index in range(1, 6)
    ]
    return HTML(f"<div style='display:flex;flex-wrap:wrap;gap:10px;align-items:start'>{''.join(receipt_divs)}</div>")


def best_sellers(baskets, shelf, support):
    supports = [support(baskets, [item]) for item in shelf]
    fig, ax = create_horizontal_bar_axes(shelf)
    ax.bar_label(ax.barh(range(len(shelf)), supports), fmt="%.3f", padding=3)
    ax.set(xlabel="Support: share of all baskets", xlim=(0, 1.1 * max(supports) or 1))
    return Picture(
        fig, "Support: " + ", ".join(f"{item} {value:.3f}" for item, value in zip(shelf, supports, strict=True))
    )


def surest(baskets, shelf, confidence):
    rows = []
    for cart_item in ["flour", "beef", "berries", "ham", "butter", "popcorn"]:
        max_confidence, item = max(
            (confidence(baskets, [cart_item], item), item) for item in shelf if item != cart_item
        )
        rows.append([cart_item, item, f"{max_confidence:.2f}"])
    return HTML(table_html(["You have", "We suggest", "Confidence"], rows))


def two_bars(baskets, support, confidence):
    items = ["whole milk", "other vegetables", "soda", "sugar"]
    supports = [support(baskets, [item]) for item in items]
    confidences = [confidence(baskets, ["flour"], item) for item in items]
    fig, ax = figure()
    ax.bar_label(ax.bar([n - 0.2 for n in range(4)], supports, 0.4, color=GREY, label="all baskets"), fmt="%.2f")
    ax.bar_label(
        ax.bar([n + 0.2 for n in range(4)], confidences, 0.4, hatch="//", label="baskets with flour"), fmt="%.2f"
    )
    ax.set_xticks(range(4), items)
    ax.set(ylabel="Share that hold the item")
    ax.legend(frameon=False)
    changes = (
        f"{item} from {before:.2f} to {after:.2f}"
        for item, before, after in zip(items, supports, confidences, strict=True)
    )
    return Picture(fig, f"Flour changes the share of {', '.join(changes)}.")


def shop(baskets, shelf, count_with, lift, recommend):
    @functools.cache
    def rank_by_lift(cart_item):
        other_items = [item for item in shelf if item != cart_item]
        rows = [
            (lift(baskets, [cart_item], item), count_with(baskets, [cart_item, item]), item) for item in other_items
        ]
        return sorted(rows, reverse=True)

    @functools.cache
    def draw_lifts(cart_item, min_count):
        summary = f"You have {cart_item}. We suggest: {recommend(baskets, [cart_item], shelf, min_count) or 'nothing'}"
        parts = [f'<rect width="680" height="385" fill="white"/><text x="10" y="22" font-size="17">{summary}</text>']
        for index, (item_lift, count, item) in enumerate(rank_by_lift(cart_item)):
            y, width = 40 + 22 * index, 42 * item_lift
            parts += [
                f'<text x="150" y="{y + 13}" text-anchor="end">{item}</text>',
                f'<rect x="160" y="{y}" width="{width:.0f}" height="17" stroke="{BLUE}" '
                f'fill="{BLUE if count >= min_count else "white"}"/>',
                f'<text x="{max(width, 42) + 166:.0f}" y="{y + 13}">{item_lift:.1f} (baskets: {count})</text>',
            ]
        parts.append(f'<path d="M202 36V352" stroke="{INK}" stroke-dasharray="3"/>')
        parts.append('<text x="160" y="372">Lift. The dashed line is 1. A hollow bar has too few baskets.</text>')
        attributes = 'viewBox="0 0 680 385" style="max-width:680px;font-size:13px"'
        return f'<svg role="img" aria-label="Bars of lift. {summary}" {attributes}>{"".join(parts)}</svg>'

    cart_items = ["flour", *(item for item in shelf if item != "flour")]
    return explore(
        draw_lifts,
        cart_item=menu("In your cart", cart_items),
        min_count=steps("Least baskets", [1, 10, 20, 50, 100, 200], 20),
    )


def dragon(players, quiz, confidence, count_with):
    new_players = {"Player 1": [0] * 6, "Player 2": [1, 1, 0, 1, 1, 1], "Player 3": [0, 1, 0, 0, 1, 0]}

    def draw_confidences(player, answer_count):
        answer_indexes = new_players[player][:answer_count]
        answers = [question[index] for question, index in zip(quiz, answer_indexes, strict=False)]
        confidences = [confidence(players, answers[:n], "pays") for n in range(answer_count + 1)]
        summary = f"{confidences[-1]:.0%} of the {count_with(players, answers)} players with these answers pay"
        fig, ax = figure()
        ax.axhline(0.5, color=GREY, linestyle=":")
        ax.plot(confidences, "o-", linewidth=2.5, clip_on=False)
        ax.set_xticks(range(7), ["nothing", *(f"+ {answer}" for answer in answers), *["?"] * (6 - answer_count)])
        ax.set(xlim=(-0.3, 6.3), ylim=(0, 1), xlabel="Answers so far", ylabel="Confidence of → pays", title=summary)
        return Picture(fig, f"After {answer_count} answers, {summary}.")

    return explore(
        draw_confidences, player=menu("New player", list(new_players)), answer_count=slider("Answers given", 0, 6, 2)
    )


def crowd(players, quiz, singled_out):
    fractions = [singled_out(players, n) for n in range(len(quiz) + 1)]
    fig, ax = figure()
    ax.bar_label(ax.bar(range(len(fractions)), fractions, color=ORANGE), fmt="{:.0%}")
    ax.set(xticks=range(len(fractions)), ylim=(0, 1), xlabel="Questions answered", ylabel="Share who are one of a kind")
    return Picture(fig, f"After {len(quiz)} questions, {fractions[-1]:.0%} of the players are one of a kind.")


def web(baskets, shelf, pair_counts, lift):
    counts = pair_counts([[item for item in basket if item in shelf] for basket in baskets])
    lifts = {(a, b): lift(baskets, [a], b) for (a, b), count in counts.items() if count >= 20}
    angle_step = 2 * math.pi / len(shelf)
    coordinates = {
        item: (math.sin((n + 0.25) * angle_step), math.cos((n + 0.25) * angle_step)) for n, item in enumerate(shelf)
    }

    def draw_graph(min_lift):
        pairs = [pair for pair in lifts if lifts[pair] >= min_lift]
        fig, ax = figure(size=(8, 4.6))
        for pair in pairs:
            endpoints = [coordinates[item] for item in pair]
            ax.plot(*zip(*endpoints, strict=True), color=BLUE, linewidth=0.6 * lifts[pair], alpha=0.7)
        ax.scatter(*zip(*coordinates.values(), strict=True), color=INK, zorder=3)
        for item, (x, y) in coordinates.items():
            ax.text(1.08 * x, 1.1 * y, item, ha="left" if x > 0 else "right", va="center")
        ax.set(xlim=(-2, 2), ylim=(-1.15, 1.25), title="Pairs in at least 20 baskets. A thicker line is a higher lift.")
        ax.axis("off")
        return Picture(
            fig, f"Lines join the pairs with a lift of {min_lift} or more: " + "; ".join(map(" and ".join, pairs))
        )

    return explore(draw_graph, min_lift=steps("Least lift", [1.5, 2, 2.5, 3, 4, 6], 2.5))
