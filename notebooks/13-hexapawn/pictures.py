import copy
import itertools
import math
from collections import Counter

from IPython.display import HTML

from beadkit.draw import BLUE, GREEN, GREY, INK, PINK, RED, SKY, YELLOW, Picture, explore, figure, menu, slider
from common.draw_games import Table, at, grid, middle, row, same_luck, svg, words

START = "BBB...WWW"
SQUARE_SIZE = 34
BEAD_COLOURS = [BLUE, RED, GREEN, PINK]
REMOVED_MOVE_COLOUR = "#ccc"


def render_board(board, square_size=SQUARE_SIZE):
    markup = grid(square_size)
    for square, pawn in enumerate(board):
        if pawn != ".":
            (x, y), fill = middle(square, square_size), INK if pawn == "B" else "#fff"
            markup += f'<circle cx="{x:g}" cy="{y:g}" r="{square_size * 0.27:.0f}" fill="{fill}" stroke="{INK}"/>'
    return markup


def render_bead(x, y, number, colour, radius):
    circle = f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{radius}" fill="{colour}"/>'
    return circle + words(round(x), round(y), number, round(radius * 1.6), "#fff")


def render_arrow(move, colour, number=None):
    (x, y), (end_x, end_y) = (middle(square, SQUARE_SIZE) for square in move)
    length, angle = math.hypot(end_x - x, end_y - y), math.degrees(math.atan2(end_y - y, end_x - x))
    shape = f"M8 -1.5H{length - 11:.0f}v-4l9 5.5l-9 5.5v-4H8z"
    markup = f'<path d="{shape}" fill="{colour}" transform="translate({x:g} {y:g}) rotate({angle:.0f})"/>'
    return markup + (render_bead(x + (end_x - x) * 0.34, y + (end_y - y) * 0.34, number, colour, 6) if number else "")


def render_matchbox(box_label, moves, remaining_moves, frame_colour=None, drawn_move=None):
    """Return the SVG of a board with an arrow for each of `moves`, above its beads. A cross is a removed bead."""
    remaining_moves, body = [tuple(move) for move in remaining_moves], render_board(box_label)
    for index, move in enumerate(sorted(map(tuple, moves))):
        x, y, colour = 51 + 24 * index - 12 * (len(moves) - 1), 118, BEAD_COLOURS[index % 4]
        if move in remaining_moves:
            body += render_arrow(move, colour, index + 1) + render_bead(x, y, index + 1, colour, 9)
        else:
            body += render_arrow(move, REMOVED_MOVE_COLOUR) + words(x, y, "×", 22, GREY)
        if move == drawn_move:
            body += f'<circle cx="{x}" cy="{y}" r="11.5" fill="none" stroke="{INK}" stroke-width="2"/>'
    stroke = f'stroke="{frame_colour}" stroke-width="6"' if frame_colour else f'stroke="{GREY}"'
    body = f'<rect x="1" y="1" width="114" height="140" rx="5" fill="none" {stroke}/>' + at(7, 7, body)
    return svg(116, 142, body, f"Box {box_label} holds {len(remaining_moves)} of {len(moves)} beads")


def render_boxes(initial_boxes, boxes, drawn_beads=(), is_lost=False):
    """Return the HTML of `boxes`. Those in `drawn_beads` have a frame, and the last is orange if `is_lost`."""
    drawn_moves = {box_label: tuple(move) for box_label, move in drawn_beads}
    frame_colours = dict.fromkeys(drawn_moves, SKY) | ({drawn_beads[-1][0]: RED} if is_lost and drawn_beads else {})
    images = [
        render_matchbox(box_label, moves, boxes[box_label], frame_colours.get(box_label), drawn_moves.get(box_label))
        for box_label, moves in initial_boxes.items()
    ]
    return f"<p><b>{len(boxes)} boxes, {count_beads(boxes)} beads</b></p><div style='zoom:.87'>{row(images, 5)}</div>"


def count_beads(boxes):
    return sum(map(len, boxes.values()))


def rules():
    numbers = "".join(words(*middle(square, SQUARE_SIZE), square, 16) for square in range(9))
    panels = [
        (grid(SQUARE_SIZE) + numbers, "The squares", "are numbered"),
        (render_board(START) + render_arrow((7, 4), BLUE), "Step forward", "(7, 4)"),
        (render_board("BBB.W.W.W") + render_arrow((0, 4), RED), "Capture diagonally", "(0, 4)"),
        (render_board("B.W.B.W.."), "White wins:", "on the far row"),
        (render_board("B.BWBW.W."), "Black has no move:", "White wins"),
    ]
    images = []
    for body, title, subtitle in panels:
        content = at(22, 4, body) + words(73, 122, title) + words(73, 139, subtitle)
        images.append(svg(146, 150, content, f"{title} {subtitle}"))
    return HTML(row(images))


def every_board(black_boards):
    boards = black_boards()
    images = [svg(64, 64, at(2, 2, render_board(board, 20)), f"The board {board}") for board in boards]
    return HTML(f"<p><b>Black can meet {len(boards)} boards.</b></p>{row(images)}")


def brain(black_boards, fill_boxes):
    boxes = fill_boxes(black_boards())
    return HTML(render_boxes(boxes, boxes))


class HexapawnGame(Table):
    """An interactive game in which the student plays White. Their functions supply the rules, draws and updates."""

    def __init__(self, initial_boxes, **student_functions):
        self.initial_boxes = initial_boxes
        vars(self).update(student_functions)
        self.reset_boxes()
        super().__init__(
            {
                "New game": self.start_game,
                "Let it practise 10 games": self.play_training_games,
                "Refill": self.reset_boxes,
            }
        )

    def reset_boxes(self):
        self.boxes, self.win_counts = copy.deepcopy(self.initial_boxes), Counter()
        self.start_game()

    def start_game(self):
        self.board, self.drawn_beads, self.selected_square, self.winning_player = START, [], None, None
        self.status_text = "Your move. Click a white pawn."

    def play_training_games(self):
        bead_count = count_beads(self.boxes)
        for _ in range(10):
            play_training_game(self.boxes, self.play, self.punish)
        self.start_game()
        self.status_text = (
            f"It played 10 games against random moves. Beads lost: {bead_count - count_beads(self.boxes)}. Your move."
        )

    def list_target_squares(self):
        moves = [] if self.winning_player else self.legal_moves(self.board, "W")
        return [end for start, end in moves if start == self.selected_square]

    def click(self, square):
        if self.winning_player:
            return
        if square in self.list_target_squares():
            self.board, self.selected_square = self.make_move(self.board, (self.selected_square, square)), None
            self.play_machine_move()
        elif self.board[square] == "W":
            self.selected_square = square
            self.status_text = (
                "Now click a yellow square." if self.list_target_squares() else "That pawn cannot move. Try another."
            )

    def play_machine_move(self):
        if winning_player := self.winner(self.board, "B"):
            return self.finish_game(winning_player, "")
        move = self.draw_bead(self.boxes, self.board)
        if move is None:
            return self.finish_game("W", "Its box is empty, so it gives up. ")
        box_label = self.label(self.board)
        bead_number = sorted(map(tuple, self.initial_boxes[box_label])).index(tuple(move)) + 1
        draw_message = (
            f"It drew bead {bead_number}{'' if box_label == self.board else ', and played it in the mirror'}. "
        )
        self.drawn_beads.append((box_label, move))
        self.board, self.status_text = self.follow(self.board, move), draw_message + "Your move."
        winning_player = self.winner(self.board, "W")
        return self.finish_game(winning_player, draw_message) if winning_player else None

    def finish_game(self, winning_player, draw_message):
        self.winning_player = winning_player
        self.win_counts[winning_player] += 1
        if winning_player == "W":
            self.punish(self.boxes, self.drawn_beads)
            self.status_text = (
                f"{draw_message}<b>You win!</b> It loses the ringed bead in the orange frame. Click New game."
            )
        else:
            self.status_text = f"{draw_message}<b>The machine wins</b>, and keeps its beads. Click New game."

    def redraw(self):
        targets = self.list_target_squares()
        for square, pawn in enumerate(self.board):
            colour = (
                SKY if square == self.selected_square else YELLOW if square in targets else ["#eee", "#ddd"][square % 2]
            )
            symbol, description = {"W": ("○", "your pawn"), "B": ("●", "its pawn"), ".": ("", "empty")}[pawn]
            self.paint(square, symbol or ("·" if square in targets else " "), colour, description)
        self.say(self.status_text, f"You ○ {self.win_counts['W']} : {self.win_counts['B']} ● the machine")
        self.view.value = render_boxes(self.initial_boxes, self.boxes, self.drawn_beads, self.winning_player == "W")


def duel(black_boards, fill_boxes, legal_moves, make_move, winner, label, follow, draw_bead, punish, play):
    initial_boxes = fill_boxes(black_boards())
    trial_boxes = copy.deepcopy(initial_boxes)
    punish(trial_boxes, play(trial_boxes)[1])  # a missing function raises here instead of during a game
    game_rules = {"legal_moves": legal_moves, "make_move": make_move, "winner": winner, "label": label}
    return HexapawnGame(
        initial_boxes, follow=follow, draw_bead=draw_bead, punish=punish, play=play, **game_rules
    ).widget


def play_training_game(boxes, play, punish):
    winning_player, drawn_beads, _ = play(boxes)
    if winning_player == "W":
        punish(boxes, drawn_beads)
    return winning_player, drawn_beads


def accumulate_counts(results, counted_result):
    return [0, *itertools.accumulate(result == counted_result for result in results)]


def life(black_boards, fill_boxes, play, punish):
    def draw_progress(game_count):
        boxes, winning_player, drawn_beads = history[game_count]
        fig, ax = figure(size=(9, 2.3))
        ax.step(range(len(history)), losses, where="post", color=RED)
        ax.plot(game_count, losses[game_count], "o", color=INK, markersize=9)
        ax.set(xlabel="Games played", ylabel="Games lost")
        ax.locator_params(integer=True)
        picture = Picture(fig, f"The learning curve: {losses[game_count]} losses in the first {game_count} games.")
        return picture._repr_html_() + render_boxes(initial_boxes, boxes, drawn_beads, winning_player == "W")

    initial_boxes = fill_boxes(black_boards())
    boxes, history = copy.deepcopy(initial_boxes), [(initial_boxes, None, [])]
    with same_luck(3):
        for _ in range(150):
            winning_player, drawn_beads = play_training_game(boxes, play, punish)
            snapshot = copy.deepcopy(boxes) if winning_player == "W" else history[-1][0]
            history.append((snapshot, winning_player, drawn_beads))
    losses = accumulate_counts([winning_player for _, winning_player, _ in history[1:]], "W")
    return explore(draw_progress, game_count=slider("Games played", 0, 150, 20))


def train_until_unbeatable(boxes, play, punish, can_lose):
    """Train `boxes` until they cannot lose. Return the loss count, and whether a loss followed ten consecutive wins."""
    winners = ""
    for _ in range(3000):
        winners += play_training_game(boxes, play, punish)[0]
        if winners[-1] == "W" and not can_lose(boxes, START):
            return winners.count("W"), "B" * 10 in winners
    raise ValueError("after 3000 games, `can_lose` still says that the machine can lose")


def proof(black_boards, fill_boxes, play, punish, can_lose, my_guess):
    initial_boxes = fill_boxes(black_boards())
    with same_luck(1):
        runs = [train_until_unbeatable(copy.deepcopy(initial_boxes), play, punish, can_lose) for _ in range(200)]
    loss_counts, lost_after_streak = zip(*runs, strict=True)
    histogram = Counter(loss_counts)
    fig, ax = figure(size=(8, 2.8))
    ax.bar_label(ax.bar(list(histogram), list(histogram.values())))
    ax.set(xlabel="Games lost before it could not lose", ylabel="Machines", xticks=sorted(histogram))
    title = f"On average {sum(loss_counts) / len(loss_counts):.1f} losses. You guessed {my_guess}."
    ax.set_title(title, pad=12, parse_math=False)
    picture = Picture(fig, f"A bar chart: the machines needed from {min(loss_counts)} to {max(loss_counts)} losses.")
    summary = f"{sum(lost_after_streak)} of the 200 won ten games in a row, and later lost again."
    return HTML(f"{picture._repr_html_()}<p>{summary}</p>")


def is_stalemate(board, loser, legal_moves):
    occupied_rows = {(pawn, square // 3) for square, pawn in enumerate(board)}
    return loser in board and not occupied_rows & {("W", 0), ("B", 2)} and not legal_moves(board, loser)


def play_training_series(boxes, first_player, is_stalemate_draw, play, punish, legal_moves):
    """Train `boxes` for 300 games under a variant of the rules, and return the result of each game."""
    results = []
    for _ in range(300):
        winning_player, drawn_beads, board = play(boxes, first_player)
        if is_stalemate_draw and is_stalemate(board, "B" if winning_player == "W" else "W", legal_moves):
            winning_player = "draw"
        if winning_player == "W":
            punish(boxes, drawn_beads)
        results.append(winning_player)
    return results


def other_rules(black_boards, fill_boxes, play, punish, legal_moves):
    def draw_results(first_player, is_stalemate_draw):
        initial_boxes = fill_boxes(black_boards(first_player))
        boxes = copy.deepcopy(initial_boxes)
        with same_luck(2):
            results = play_training_series(boxes, first_player, is_stalemate_draw, play, punish, legal_moves)
        fig, ax = figure(size=(9, 2.8))
        summaries = []
        for result, name, colour, style in [
            ("B", "Won", BLUE, "-"),
            ("draw", "Drawn", GREEN, ":"),
            ("W", "Lost", RED, "--"),
        ]:
            summaries.append(f"{name}: {results.count(result)}")
            ax.plot(accumulate_counts(results, result), style, color=colour, label=summaries[-1], linewidth=2)
        ax.set(xlabel="Games against random moves", ylabel="The machine's games")
        ax.legend(frameon=False, loc="upper left")
        picture = Picture(fig, f"Its results over 300 games. {', '.join(summaries)}.")
        return picture._repr_html_() + render_boxes(initial_boxes, boxes)

    return explore(
        draw_results,
        first_player=menu("Who starts", {"White": "W", "The machine": "B"}),
        is_stalemate_draw=menu("Stalemate is", {"a loss": False, "a draw": True}),
    )
