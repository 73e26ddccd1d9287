from collections import Counter
from functools import cache
from pathlib import Path
from random import choice
from statistics import median

import ipywidgets
from IPython.display import HTML

from beadkit.draw import BLUE, COLOURS, GREY, INK, MARKERS, RED, SKY, Picture, explore, figure, menu, slider
from common.draw_games import Table, at, grid, middle, row, same_luck, svg, words

EMPTY_BOARD = "." * 9
INITIAL_BEAD_COUNTS = [8, 4, 2, 1]
REWARDS = {"win": 3, "draw": 1, "loss": -1}
OPPONENTS = ["Random", "Beginner", "Perfect", "Itself"]
LABELS_PATH = Path("menace-labels.html")


def list_empty_squares(board):
    return [square for square, symbol in enumerate(board) if symbol == "."]


class Trainer:
    """Trains and evaluates machines with the student's functions, and caches their results for each board."""

    def __init__(self, result, label, put, options, shake=None, reinforce=None, beginner=None):
        self.result, self.put, self.shake, self.reinforce = cache(result), put, shake, reinforce
        self.label, self.options = cache(label), cache(lambda board, player: sorted(options(board, player)))
        self.get_next_label = cache(lambda board, square, player: self.label(put(board, square, player)))
        self.get_value = cache(self._compute_value)
        self.policies = {"Random": cache(list_empty_squares), "Perfect": cache(self.list_best_squares)}
        self.policies["Beginner"] = cache(lambda board: sorted(beginner(board)))
        self.labels_by_move = self.list_unfinished_boards(self.options)

    def list_unfinished_boards(self, get_successors):
        """Return, for each of the nine moves, the boards on which it can be made."""
        boards_by_move = [[EMPTY_BOARD]]
        for player in "XO" * 4:
            successors = {successor for board in boards_by_move[-1] for successor in get_successors(board, player)}
            boards_by_move.append(sorted(board for board in successors if not self.result(board)))
        return boards_by_move

    def create_boxes(self, player="X"):
        """Return the initial boxes of `player`. The ninth move is forced, and needs no box."""
        labels_and_counts = zip(self.labels_by_move["XO".index(player) : 8 : 2], INITIAL_BEAD_COUNTS, strict=True)
        return {
            box_label: dict.fromkeys(self.options(box_label, player), bead_count)
            for box_labels, bead_count in labels_and_counts
            for box_label in box_labels
        }

    def _compute_value(self, board, player):
        """Return the minimax value of `board` for X: 1, 0 or -1."""
        if outcome := self.result(board):
            return {"X": 1, "draw": 0, "O": -1}[outcome]
        select_best, next_player = (max, "O") if player == "X" else (min, "X")
        return select_best(self.get_value(option, next_player) for option in self.options(board, player))

    def list_best_squares(self, board):
        best_value = self.get_value(board, "O")
        return [
            square
            for square in list_empty_squares(board)
            if self.get_value(self.get_next_label(board, square, "O"), "X") == best_value
        ]

    def play_game(self, machines, opponent):
        """Play a game on canonical boards, and return its outcome and each player's drawn beads.

        `opponent` moves for O unless O is in `machines`.
        """
        board, drawn_beads = EMPTY_BOARD, {"X": [], "O": []}
        for player, other_player in ["XO", "OX"] * 4:
            if player in machines:
                option = self.shake(machines[player][board])
                if option is None:
                    return other_player, drawn_beads
                drawn_beads[player].append((board, option))
            else:
                option = self.get_next_label(board, choice(self.policies[opponent](board)), "O")
            board = option
            if outcome := self.result(board):
                return outcome, drawn_beads
        return self.result(board.replace(".", "X")), drawn_beads

    def play_training_game(self, machines, opponent, rewards=REWARDS):
        outcome, drawn_beads = self.play_game(machines, opponent)
        for player, boxes in machines.items():
            self.reinforce(boxes, drawn_beads[player], rewards[classify_outcome(outcome, player)])
        return outcome, drawn_beads["X"]

    def train_machine(self, opponent):
        """Return X's boxes after 1,000 games against `opponent`, the outcomes, and the labels of the used boxes."""
        machines = {player: self.create_boxes(player) for player in ("XO" if opponent == "Itself" else "X")}
        games = [self.play_training_game(machines, opponent) for _ in range(1000)]
        used_labels = {box_label for _, drawn_beads in games for box_label, _ in drawn_beads}
        return machines["X"], [outcome for outcome, _ in games], used_labels

    def measure_loss_percent(self, boxes, opponent, game_count):
        """Return the percentage of `game_count` games lost to `opponent`, without updating `boxes`."""
        return 100 * sum(self.play_game({"X": boxes}, opponent)[0] == "O" for _ in range(game_count)) / game_count

    def map_options_to_squares(self, board):
        """Return, for each option, the lowest square of `board` that results in it."""
        return {self.get_next_label(board, square, "X"): square for square in reversed(list_empty_squares(board))}


def classify_outcome(outcome, player):
    return "draw" if outcome == "draw" else "win" if outcome == player else "loss"


def render_board(board, square_size):
    occupied_squares = [(square, symbol) for square, symbol in enumerate(board) if symbol != "."]
    return grid(square_size) + "".join(
        words(*middle(square, square_size), symbol, round(square_size * 0.75), BLUE if symbol == "X" else RED)
        for square, symbol in occupied_squares
    )


def render_card(board, caption, numbers=None, highlighted_square=None, frame_colour=GREY):
    """Return the SVG of `board` and `caption`. `numbers` maps empty squares to the numbers that they show."""
    body = render_board(board, 34)
    for square, number in (numbers or {}).items():
        x, y = middle(square, 34)
        if square == highlighted_square:
            body += f'<circle cx="{x:g}" cy="{y:g}" r="15" fill="{SKY}"/>'
        body += words(x, y, number)
    border = f'<rect x="1" y="1" width="114" height="134" rx="5" fill="none" stroke="{frame_colour}" stroke-width="2"/>'
    numbers_text = "".join(f", {number} on square {square}" for square, number in sorted((numbers or {}).items()))
    return svg(
        116, 136, border + at(7, 7, body) + words(58, 122, caption, 12), f"{caption}: the board {board}{numbers_text}"
    )


def first_look():
    boards = [render_card(board, f'"{board}"') for board in ("X...O....", "XX.OOOX..", "XOXXOOOXX")]
    return HTML(row([render_card(EMPTY_BOARD, "The squares", {square: square for square in range(9)}), *boards]))


def all_views(views, label):
    def draw_views(board):
        box_label = label(board)
        cards = [
            render_card(view, "the label", frame_colour=INK) if view == box_label else render_card(view, "a view")
            for view in sorted(views(board))
        ]
        return f"<p><b>Views that share this box: {len(cards)}</b></p>{row(cards, 4)}"

    boards = {"A corner and an edge": "XO.......", "One corner": "X........", "A diagonal": "X...O...X"}
    return explore(draw_views, board=menu("Board", boards | {"The centre": "....X....", "A busy board": "XO..XOX.."}))


def render_label_cards(trainer):
    cards = []
    for number, (box_label, box) in enumerate(trainer.create_boxes().items(), 1):
        squares = {square: square for square in trainer.map_options_to_squares(box_label).values()}
        cards.append(render_card(box_label, f"Box {number}: {max(box.values())} each", squares))
    return cards


def count_boxes(result, label, put, options, my_boxes):
    def save_labels(_button):
        try:
            LABELS_PATH.write_text(f"<!doctype html><title>MENACE's labels</title>{''.join(cards)}", encoding="utf-8")
            status.value = (
                f"Saved as <code>{LABELS_PATH}</code>, beside this notebook. Open it in a browser to print it."
            )
        except OSError as error:
            status.value = f"The file could not be saved: {error.strerror}."

    trainer = Trainer(result, label, put, options)
    unreduced_boards = trainer.list_unfinished_boards(
        lambda board, player: [put(board, square, player) for square in list_empty_squares(board)]
    )
    counts = {
        "Every board with X to move": sum(map(len, unreduced_boards[::2])),
        "Views share a box": sum(map(len, trainer.labels_by_move[::2])),
        "No box for the forced last move": len(trainer.create_boxes()),
    }
    fig, ax = figure(size=(8, 2.2))
    fig.subplots_adjust(left=0.33)
    ax.bar_label(ax.barh(list(counts)[::-1], list(counts.values())[::-1]), padding=3)
    ax.set(xlabel="Boxes", xlim=(0, 1.1 * max(counts.values())))
    cards = render_label_cards(trainer)
    chart = Picture(fig, ". ".join(f"{name}: {count}" for name, count in counts.items()))._repr_html_()
    guess = "".join(filter(str.isdigit, str(my_boxes)))
    sum_text = " + ".join(str(len(box_labels)) for box_labels in trainer.labels_by_move[:8:2])
    text = (
        f"<p>{sum_text} = <b>{len(cards)} boxes</b>. You guessed {guess}. On a label, a number marks each option.</p>"
    )
    button = ipywidgets.Button(description=f"Save all {len(cards)} labels", layout={"width": "14em"})
    button.on_click(save_labels)
    status = ipywidgets.HTML()
    return ipywidgets.VBox([ipywidgets.HTML(chart + text + row(cards[:3] + cards[60::70], 4)), button, status])


class MenaceGame(Table):
    """An interactive game in which the student plays O. Each box is shown in the orientation of the board."""

    def __init__(self, trainer):
        self.trainer = trainer
        self.reset_boxes()
        super().__init__(
            {
                "New game": self.start_game,
                "Let it practise 200 games": self.play_training_games,
                "Refill": self.reset_boxes,
            }
        )

    def reset_boxes(self):
        self.boxes, self.outcome_counts = self.trainer.create_boxes(), Counter()
        self.start_game()

    def start_game(self):
        self.board, self.drawn_options, self.outcome, self.status_text = EMPTY_BOARD, [], None, "Your move."
        self.play_machine_move()

    def play_training_games(self):
        outcomes = [self.trainer.play_training_game({"X": self.boxes}, "Random")[0] for _ in range(200)]
        self.start_game()
        self.status_text = f"It lost {outcomes.count('O')} of 200 games against random moves. {self.status_text}"

    def click(self, square):
        if not self.outcome and self.board[square] == ".":
            self.status_text = "Your move."
            self.play_move(square, "O")
            if not self.outcome:
                self.play_machine_move()

    def play_machine_move(self):
        if self.board.count(".") == 1:
            self.play_move(self.board.index("."), "X")
            return
        option = self.trainer.shake(self.boxes[self.trainer.label(self.board)])
        self.drawn_options.append((self.board, option))
        if option is None:
            self.finish_game("O")
            self.status_text = f"Its box is empty, so it gives up. {self.status_text}"
        else:
            self.play_move(self.trainer.map_options_to_squares(self.board)[option], "X")

    def play_move(self, square, player):
        self.board = self.trainer.put(self.board, square, player)
        if outcome := self.trainer.result(self.board):
            self.finish_game(outcome)

    def finish_game(self, outcome):
        self.outcome = outcome
        self.outcome_counts[outcome] += 1
        drawn_beads = [(self.trainer.label(board), option) for board, option in self.drawn_options if option]
        self.trainer.reinforce(self.boxes, drawn_beads, REWARDS[classify_outcome(outcome, "X")])
        messages = {
            "X": "<b>MENACE wins.</b> Each of its moves gains 3 beads.",
            "draw": "<b>A draw.</b> Each of its moves gains 1 bead.",
            "O": "<b>You win!</b> Each of its moves loses 1 bead.",
        }
        self.status_text = (
            f"{messages[outcome]} Click {'New game' if any(self.boxes[EMPTY_BOARD].values()) else 'Refill'}."
        )

    def redraw(self):
        for square, symbol in enumerate(self.board):
            colour = SKY if symbol == "X" else "#e6e6e6"
            self.paint(square, symbol.replace(".", " "), colour, symbol.replace(".", "free"))
        counts = self.outcome_counts
        self.say(self.status_text, f"You {counts['O']}, MENACE {counts['X']}, draws {counts['draw']}")
        cards = []
        for move_number, (board, option) in enumerate(self.drawn_options, 1):
            box, squares = self.boxes[self.trainer.label(board)], self.trainer.map_options_to_squares(board)
            bead_counts = {squares[box_option]: count for box_option, count in box.items()}
            cards.append(
                render_card(board, f"Move {move_number}: {sum(box.values())} beads", bead_counts, squares.get(option))
            )
        self.view.value = f"<p>The boxes of this game. A disc marks the option that it drew.</p>{row(cards)}"


def duel(result, label, put, options, shake, reinforce):
    trainer = Trainer(result, label, put, options, shake, reinforce)
    # A missing function raises here instead of during a game.
    trainer.play_training_game({"X": trainer.create_boxes()}, "Random")
    return MenaceGame(trainer).widget


def render_table(headings, rows):
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>" for cells in rows)
    return f"<table><tr>{''.join(f'<th>{name}</th>' for name in headings)}</tr>{body}</table>"


def race(result, label, put, options, shake, reinforce, beginner, games_needed):
    games_needed(["X"], 1)  # raises before the slow computation if the function is missing
    trainer = Trainer(result, label, put, options, shake, reinforce, beginner)
    fig, ax = figure(size=(8, 3.2))
    rows, window_ends = [], range(50, 1001, 50)
    for opponent, marker in zip(OPPONENTS, MARKERS, strict=False):
        with same_luck(1):
            runs = [trainer.train_machine(opponent) for _ in range(15)]
        curve = [median(2 * results[end - 50 : end].count("O") for _, results, _ in runs) for end in window_ends]
        ax.plot(window_ends, curve, marker=marker, markersize=5, label=opponent)
        median_game_count = median(games_needed(results, 20) or float("inf") for _, results, _ in runs)
        empty_box_count = sum(not any(boxes[EMPTY_BOARD].values()) for boxes, _, _ in runs)
        rows.append(
            [opponent, median_game_count if median_game_count <= 1000 else "over 1,000", f"{empty_box_count} of 15"]
        )
    ax.set(xlabel="Games played", ylabel="Last 50 games lost (%)", title="The middle machine of 15")
    ax.legend(title="Teacher", frameon=False, ncols=2)
    chart = Picture(fig, "Four learning curves, one for each teacher. The table below sums them up.")
    headings = ["Teacher", "Games until 20 in a row without a loss (median)", "Machines whose first box ran empty"]
    return HTML(chart._repr_html_() + render_table(headings, rows))


def evaluate_training(trainer, opponent):
    """Train 15 machines against `opponent`.

    Return the median loss percentage against each test opponent, and the set of used labels that has the median size.
    """
    with same_luck(2):
        runs = [trainer.train_machine(opponent) for _ in range(15)]
        loss_percents = [
            median(trainer.measure_loss_percent(boxes, test_opponent, 200) for boxes, _, _ in runs)
            for test_opponent in OPPONENTS[:3]
        ]
    return loss_percents, sorted((used_labels for _, _, used_labels in runs), key=len)[7]


def exams(result, label, put, options, shake, reinforce, beginner):
    trainer = Trainer(result, label, put, options, shake, reinforce, beginner)
    beginner("X........")  # raises before the slow computation if the function is missing
    evaluations = {opponent: evaluate_training(trainer, opponent) for opponent in OPPONENTS}
    fig, ax = figure(size=(8, 3.2))
    for index, (test_opponent, hatch) in enumerate(zip(OPPONENTS, ["", "//", ".."], strict=False)):
        positions = [n + 0.27 * (index - 1) for n in range(4)]
        heights = [loss_percents[index] for loss_percents, _ in evaluations.values()]
        bars = ax.bar(positions, heights, 0.26, hatch=hatch, edgecolor="white", label=f"Exam: {test_opponent}")
        ax.bar_label(bars, fmt="%.0f")
    ax.set_xticks(range(4), OPPONENTS)
    ax.set(xlabel="Who taught the machine", ylabel="Exam games lost (%)", ymargin=0.12)
    fig.legend(loc="upper center", ncols=3, frameon=False)
    summary = "; ".join(
        f"taught by {opponent}: {loss_percents}" for opponent, (loss_percents, _) in evaluations.items()
    )
    chart = Picture(fig, f"Percentage lost to the random, beginner and perfect players; {summary}.")
    usage_grids = [
        render_box_usage(trainer.create_boxes(), used_labels, opponent)
        for opponent, (_, used_labels) in evaluations.items()
    ]
    return HTML(
        f"{chart._repr_html_()}<p>Filled: the boxes that it drew a bead from in training.</p>{row(usage_grids)}"
    )


def render_box_usage(boxes, used_labels, opponent):
    def build_cell_path(is_included):
        return "".join(
            f"M{index % 19 * 9 + 2} {index // 19 * 9 + 2}h7v7h-7z"
            for index, box_label in enumerate(boxes)
            if is_included(box_label)
        )

    body = f'<path d="{build_cell_path(bool)}" fill="none" stroke="#bbb"/>'
    body += f'<path d="{build_cell_path(used_labels.__contains__)}" fill="{BLUE}"/>'
    summary = f"{opponent}: {len(used_labels)} of {len(boxes)}"
    return svg(174, 168, body + words(87, 158, summary), f"Boxes opened with the teacher {summary}")


def play_training_series(trainer, opponent, bead_changes):
    """Train a machine for 300 games. Return the outcome counts, and the history of its first box."""
    boxes, outcome_counts = trainer.create_boxes(), Counter()
    history = [dict(boxes[EMPTY_BOARD])]
    for _ in range(300):
        outcome_counts[trainer.play_training_game({"X": boxes}, opponent, bead_changes)[0]] += 1
        history.append(dict(boxes[EMPTY_BOARD]))
    return outcome_counts, history


def rewards(result, label, put, options, shake, reinforce, beginner):
    def draw_opening_beads(opponent, for_win, for_draw, for_loss):
        bead_changes = {"win": for_win, "draw": for_draw, "loss": for_loss}
        with same_luck(5):
            runs = [play_training_series(trainer, opponent, bead_changes) for _ in range(9)]
        counts, history = sorted(runs, key=lambda run: run[0]["O"])[4]
        fig, ax = figure(size=(8, 3))
        for (name, square), style, colour in zip(openings.items(), ["-", "--", ":"], COLOURS, strict=False):
            option = trainer.get_next_label(EMPTY_BOARD, square, "X")
            ax.plot([box[option] for box in history], style, color=colour, linewidth=2, label=name)
        summary = f"The middle machine of 9 won {counts['X']}, drew {counts['draw']}, lost {counts['O']}"
        summary += "" if any(history[-1].values()) else ", and gave up"
        ax.set(xlabel="Games played", ylabel="Beads in the first box", title=summary)
        ax.legend(frameon=False)
        return Picture(fig, f"The beads for each opening move over 300 games. {summary}")

    trainer = Trainer(result, label, put, options, shake, reinforce, beginner)
    openings = {"Corner": 0, "Edge": 1, "Centre": 4}
    sliders = {f"for_{name}": slider(f"Beads for a {name}", -3, 5, change) for name, change in REWARDS.items()}
    return explore(draw_opening_beads, opponent=menu("Teacher", OPPONENTS[2::-1]), **sliders)


def compute_initial_risk(boxes, risk):
    risks = {}
    for box_label in reversed(boxes):
        risks[box_label] = risk(boxes[box_label], risks)
    return risks[EMPTY_BOARD]


def exact_risk(result, label, put, options, shake, reinforce, beginner, risk):
    trainer = Trainer(result, label, put, options, shake, reinforce, beginner)
    risk({EMPTY_BOARD: 0}, {})  # raises before the slow computation if the function is missing
    with same_luck(3):
        machines = {"Nobody": trainer.create_boxes()}
        for opponent in OPPONENTS:  # the median of five runs, since a machine occasionally runs out of beads
            runs = [trainer.train_machine(opponent) for _ in range(5)]
            machines[opponent] = sorted(runs, key=lambda run: run[1].count("O"))[2][0]
        measured_percents = [trainer.measure_loss_percent(boxes, "Random", 1000) for boxes in machines.values()]
    exact_percents = [100 * compute_initial_risk(boxes, risk) for boxes in machines.values()]
    fig, ax = figure(size=(8, 3))
    ax.bar(range(5), exact_percents, color=SKY, label="Your exact risk")
    ax.set_xticks(range(5), [f"{name}: {percent:.1f}" for name, percent in zip(machines, exact_percents, strict=True)])
    ax.plot(measured_percents, "D", color=INK, label="Lost in 1,000 games")
    ax.set(xlabel="Who taught the machine", ylabel="Lost to Random (%)")
    fig.legend(loc="upper center", ncols=2, frameon=False)
    summary = "; ".join(
        f"{name}: {exact:.1f} and {measured:.1f}"
        for name, exact, measured in zip(machines, exact_percents, measured_percents, strict=True)
    )
    return Picture(fig, f"The exact risk and the share of games lost, in percent, by teacher. {summary}.")
