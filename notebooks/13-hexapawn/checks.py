import functools

from beadbox.declare import AnyOrder, Checks, Mistake, Odds
from common.extremes import LENGTH, chain_inputs

lesson = Checks()
solution = lesson.solution


@functools.cache
def list_positions():
    """Return every reachable (board, player to move), for either starting player."""
    positions = [(solution.START, "W"), (solution.START, "B")]
    visited = set(positions)
    for board, player in positions:
        for move in [] if solution.winner(board, player) else solution.legal_moves(board, player):
            if (successor := (solution.make_move(board, move), solution.OTHER[player])) not in visited:
                visited.add(successor)
                positions.append(successor)
    return positions


@functools.cache
def list_unfinished_boards(player):
    return [
        board
        for board, next_player in list_positions()
        if next_player == player and not solution.winner(board, next_player)
    ]


def has_pawn_on_last_rank(board):
    return "W" in board[:3] or "B" in board[6:]


def generate_boards_and_moves(rng):
    for player in "WB":
        for board in rng.sample(list_unfinished_boards(player), 6):
            yield board, rng.choice(solution.legal_moves(board, player))


def generate_boards_and_players(rng):
    # A pawn on each square that it can move from, next to the opponent's pawns, its own side's pawns and empty squares.
    for square in range(6):
        for neighbour in "WB.":
            squares = [rng.choice("W.") if n >= 6 else neighbour if n >= 3 else rng.choice("B.") for n in range(9)]
            squares[square] = "B"
            if square >= 3:
                squares[6:] = "..." if neighbour == "." else "WWW"
            board = "".join(squares)
            if neighbour != "." or rng.random() < 0.5:
                yield from [(board, "B"), (board[::-1].translate(str.maketrans("WB", "BW")), "W")]
    yield from rng.sample(
        [(board, player) for board, player in list_positions() if not has_pawn_on_last_rank(board)], 16
    )


def generate_positions(rng):
    """Yield a win on each square of the last ranks, and a sample of every other category of position."""
    positions_by_category = {}
    for board, player in rng.sample(list_positions(), len(list_positions())):
        last_rank_squares = [square for square in (0, 1, 2, 6, 7, 8) if board[square] == "WB"[square // 6]]
        is_terminal = bool(last_rank_squares) or not solution.legal_moves(board, player)
        category = (*last_rank_squares, player, is_terminal, player in board)
        positions_by_category.setdefault(category, []).append((board, player))
    for category, positions in positions_by_category.items():
        yield from positions[: 2 if category[-2] else 8]


def generate_board_lists_and_players(rng):
    yield [solution.START], "B"
    for player in "WB":
        for board_count in (1, 2, 3, 6):
            yield rng.sample(list_unfinished_boards(player), board_count), player


def generate_arbitrary_boards(rng):
    for _ in range(16):
        yield ("".join(rng.sample("BBB...WWW", 9)),)


def generate_boards_with_mirror_images(rng):
    for board_count in (1, 2, 4, 6):
        boards = rng.sample(list_unfinished_boards("B"), board_count)
        yield (boards + [solution.mirror(board) for board in boards[: board_count // 2]],)


def generate_boxes_and_boards(rng):
    for bead_count in (1, 3, 4):  # Black has at most 4 legal moves.
        boards = [board for board in list_unfinished_boards("B") if len(solution.legal_moves(board, "B")) >= bead_count]
        # All the examples use this one box.
        label = rng.choice([label for label in map(solution.label, boards) if label != "BBB..WWW."])
        yield {label: rng.sample(solution.legal_moves(label, "B"), bead_count)}, solution.mirror(label)


def compute_expected_bead_distribution(boxes, board):
    beads = boxes[solution.label(board)] or [None]
    return Odds(dict.fromkeys(beads, 1 / len(beads)))


def generate_lost_games(rng):
    for move_count in (0, 1, 1, 2, 2, 3, 3, 3):
        boxes = solution.fill_boxes(rng.sample(list_unfinished_boards("B"), 6))
        drawn_beads = [(label, rng.choice(boxes[label])) for label in rng.sample(list(boxes), move_count)]
        if move_count == 2:
            boxes[drawn_beads[-1][0]] = [drawn_beads[-1][1]]
        yield boxes, drawn_beads


def compute_expected_boxes(boxes, drawn_beads):
    solution.punish(boxes, drawn_beads)
    return {label: AnyOrder(beads) for label, beads in boxes.items()}


@functools.cache
def can_black_force_win(board, player):
    if winner := solution.winner(board, player):
        return winner == "B"
    moves = solution.legal_moves(board, player)
    return (any if player == "B" else all)(
        can_black_force_win(solution.make_move(board, move), solution.OTHER[player]) for move in moves
    )


def generate_nearly_perfect_boxes(rng):
    """Yield boxes that cannot lose, and variants in which a single box, at any depth, allows a loss."""
    initial_boxes = solution.fill_boxes(solution.black_boards())
    winning_boxes = {
        label: [bead for bead in initial_boxes[label] if can_black_force_win(solution.make_move(label, bead), "W")]
        for label in initial_boxes
    }
    mixed_labels = [
        label for label in initial_boxes if winning_boxes[label] and winning_boxes[label] != initial_boxes[label]
    ]
    yield winning_boxes, solution.START
    yield initial_boxes, solution.START
    for label in mixed_labels:
        losing_beads = [bead for bead in initial_boxes[label] if bead not in winning_boxes[label]]
        yield winning_boxes | {label: winning_boxes[label] + losing_beads}, solution.START
    for label in rng.sample(list(initial_boxes), 3):
        yield winning_boxes | {label: []}, solution.START


def build_long_board_list(player):
    """Return a list in which only the last board differs from the others."""
    return [list_unfinished_boards(player)[0]] * LENGTH + [list_unfinished_boards(player)[1]]


lesson.task(
    "make_move",
    examples=['make_move("BBB...WWW", (7, 4))', 'make_move("BBB.W.W.W", (0, 4))'],
    inputs=generate_boards_and_moves,
    hints=[
        "Which two squares are different after a move? What stands on each of them then?",
        (
            "Turn the board into a list. Copy the pawn to its new square first, and then put a dot on its old one. "
            "Join the list into a string again."
        ),
    ],
    mistakes=[
        Mistake(
            "pawn-stays", "The pawn is now on both squares. Empty the one that it left.", swap=('"."', "board[start]")
        ),
        Mistake(
            "swaps-squares",
            "The two squares change places, so a captured pawn survives. The square that was left must be empty.",
            swap=('"."', "board[end]"),
        ),
        Mistake("always-white", "Black pawns move too. Look at which pawn stands there.", swap=("board[start]", '"W"')),
        Mistake("a-list", "That is a list. Join it into a string.", swap=('"".join(squares)', "squares")),
    ],
    also_right=[
        'return "".join(board[move[0]] if i == move[1] else "." if i == move[0] else c for i, c in enumerate(board))'
    ],
)

lesson.task(
    "legal_moves",
    examples=[
        'legal_moves("BBB...WWW", "W")',
        'legal_moves("BBB.W.W.W", "B")',
        'legal_moves(".B..W....", "W")',
        'legal_moves("B.BW.B.WW", "W")',
        'legal_moves("BB.W.BW.W", "B")',
        'legal_moves("B.BBW.W.W", "B")',
        'legal_moves("B.BW.W.W.", "B")',
    ],
    inputs=generate_boards_and_players,
    expect=lambda board, player: AnyOrder(solution.legal_moves(board, player)),
    hints=[
        (
            "Look at the numbered squares. How does the number change when White steps forward? And Black? Which "
            "squares are diagonal from 3?"
        ),
        (
            "For each square with one of the player's pawns, find the square straight ahead. Then ask three separate "
            "questions. Is it empty? Is there a column to its left, with an enemy on that square? And to its right?"
        ),
    ],
    mistakes=[
        Mistake(
            "over-the-edge",
            "A pawn at the side captures over the edge of the board. Check its column before you look diagonally.",
            body="""
            moves = []
            for square in range(9):
                for side in (-1, 0, 1):
                    end = square + (-3 if player == "W" else 3) + side
                    if board[square] == player and 0 <= end < 9 and board[end] == (OTHER[player] if side else "."):
                        moves.append((square, end))
            return moves
            """,
        ),
        Mistake(
            "captures-forward",
            "A pawn cannot capture straight ahead. That square must be empty.",
            swap=('board[ahead] == "."', "board[ahead] != player"),
        ),
        Mistake(
            "diagonal-to-empty",
            "A pawn goes diagonally only when a pawn of the other colour stands there.",
            swap=("== OTHER[player]", "!= player"),
        ),
        Mistake(
            "one-move-each",
            "A pawn can have more than one move. With `elif`, you stop at the first.",
            swap=("if square % 3", "elif square % 3"),
        ),
        Mistake(
            "over-the-left-edge",
            "A pawn in the left column captures over the edge of the board. It has no square to its left.",
            swap=("square % 3 > 0 and ", ""),
        ),
        Mistake(
            "over-the-right-edge",
            "A pawn in the right column captures over the edge of the board. It has no square to its right.",
            swap=("square % 3 < 2 and ", "ahead < 8 and "),
        ),
    ],
    also_right=[
        """
        forward = -1 if player == "W" else 1
        return {
            (a, b)
            for a in range(9)
            for b in range(9)
            if board[a] == player
            and b // 3 - a // 3 == forward
            and (abs(a % 3 - b % 3), board[b]) in [(0, "."), (1, OTHER[player])]
        }
        """
    ],
)

lesson.task(
    "winner",
    examples=[
        'winner("BBB...WWW", "W")',
        'winner("B.W.B.W..", "B")',
        'winner("B.BWBW.W.", "B")',
        'winner("..B.W.B.W", "W")',
        'winner("..B..W...", "W")',
        'winner("...B.B...", "W")',
    ],
    inputs=generate_positions,
    hints=[
        (
            "Which three squares is White trying to reach, and which three Black? Which of your functions knows if a "
            "player is stuck?"
        ),
        (
            "Look for a white pawn in the top row, and then for a black pawn in the bottom row. If there is neither, "
            "get the moves of the player whose turn it is. If there are none, the other player has won."
        ),
    ],
    mistakes=[
        Mistake(
            "stuck-player-wins",
            "The player who cannot move loses. Return the other one.",
            swap=("OTHER[to_move]", "to_move"),
        ),
        Mistake(
            "only-no-pawns",
            "A player can have pawns and still no move. Ask `legal_moves`.",
            swap=("not legal_moves(board, to_move)", "to_move not in board"),
        ),
        Mistake(
            "short-row",
            "You miss a pawn on square 2. A slice stops before its second number.",
            body="""
            if "W" in board[0:2]:
                return "W"
            if "B" in board[6:8]:
                return "B"
            return None if legal_moves(board, to_move) else OTHER[to_move]
            """,
        ),
    ],
    also_right=[
        """
        last = OTHER[to_move]
        far = [0, 1, 2] if last == "W" else [6, 7, 8]
        if any(board[square] == last for square in far) or len(legal_moves(board, to_move)) == 0:
            return last
        """
    ],
)

lesson.task(
    "next_boards",
    examples=[
        'next_boards(["BBB...WWW"], "W")',
        'next_boards(["B.BBW...W", ".BBB.WW.."], "B")',
        'next_boards(["B.BWB..WW"], "W")',
        'next_boards([".BB.B.W.W", ".BB.B.W.W"], "W")',
    ],
    inputs=chain_inputs(
        generate_board_lists_and_players,
        lambda rng: [(build_long_board_list("W"), "W"), (list_unfinished_boards("B"), "B")],
    ),
    hints=[
        "Each of your three functions does one step here. Whose turn is it after the move?",
        (
            "Use a loop over the boards, and inside it a loop over the moves. Make each move, and ask who has won, "
            "now that the other player is to move. If nobody has, add the new board to your set."
        ),
    ],
    mistakes=[
        Mistake(
            "keeps-finished",
            "Some of these games are over. Leave out a board that has a winner.",
            swap=("winner(after, OTHER[player]) is None", "True"),
        ),
        Mistake(
            "same-player-again",
            "After the move it is the other player's turn. Tell `winner` so.",
            swap=("winner(after, OTHER[player])", "winner(after, player)"),
        ),
        Mistake(
            "first-board-only",
            "Only the first board is used. Is `return` inside the loop?",
            swap=("return found", "    return found"),
        ),
    ],
    also_right=[
        """
        made = [make_move(board, move) for board in boards for move in legal_moves(board, player)]
        return sorted(board for board in set(made) if not winner(board, "B" if player == "W" else "W"))
        """
    ],
    equivalent_shortcuts={"bound: legal_moves": "Three pawns have fewer than 20 moves."},
)

lesson.task(
    "mirror",
    examples=['mirror("BBBW...WW")', 'mirror("B..BW...W")', 'mirror("BBB.W.W.W")'],
    inputs=generate_arbitrary_boards,
    hints=[
        "Write 0 to 8 in three rows, and swap left and right. In which order do you read the numbers now?",
        (
            "Build a new string, one row at a time. From each row take the right square, then the middle one, then "
            "the left one."
        ),
    ],
    mistakes=[
        Mistake(
            "whole-string",
            "Reversing the whole string also turns the board upside down. Reverse each row by itself.",
            body="return board[::-1]",
        ),
        Mistake(
            "top-and-bottom",
            "You swap the top and bottom rows. Swap the left and right columns.",
            body="return board[6:] + board[3:6] + board[:3]",
        ),
    ],
    also_right=['return "".join(board[i] for i in [2, 1, 0, 5, 4, 3, 8, 7, 6])'],
)

lesson.task(
    "fill_boxes",
    examples=['fill_boxes(["BBB.W.W.W"])', 'fill_boxes(["BBBW...WW", "BBB..WWW."])', 'fill_boxes(["B..BW...."])'],
    inputs=chain_inputs(
        generate_boards_with_mirror_images, lambda rng: [(build_long_board_list("B"),), (list_unfinished_boards("B"),)]
    ),
    expect=lambda boards: {label: AnyOrder(beads) for label, beads in solution.fill_boxes(boards).items()},
    hints=[
        "The second example has two boards but only one box. Why? On which board are its beads allowed moves?",
        (
            "Start with an empty dictionary. For each board, find its label. Under that label, store Black's moves on "
            "the label, and not those on the board."
        ),
    ],
    mistakes=[
        Mistake(
            "box-for-each-board",
            "A board and its mirror image share one box. Use `label` for the key.",
            swap=("label(board)", "board"),
        ),
        Mistake(
            "moves-of-the-board",
            "These beads are moves on the mirror image of the label. Find the moves on the label itself.",
            swap=("legal_moves(label(board)", "legal_moves(board"),
        ),
        Mistake("white-moves", "These are White's moves. The machine plays Black.", swap=('"B"', '"W"')),
        Mistake(
            "name-reused",
            "A variable of yours has the name of a function that you call, and hides it. Give it another name.",
            body="""
            boxes = {}
            for board in boards:
                label = label(board)
                boxes[label] = legal_moves(label, "B")
            return boxes
            """,
        ),
    ],
    also_right=['return {lid: sorted(legal_moves(lid, "B"), reverse=True) for lid in set(map(label, boards))}'],
)

lesson.task(
    "draw_bead",
    examples=[
        'draw_bead({"BBB..WWW.": [(0, 3), (1, 4), (1, 5)]}, "BBB..WWW.")',
        'draw_bead({"BBB..WWW.": [(0, 3), (1, 5)]}, "BBBW...WW")',
        'draw_bead({"BBB..WWW.": []}, "BBB..WWW.")',
    ],
    inputs=generate_boxes_and_boards,
    draws=100,
    probe="probe_drawn_bead",
    expect=compute_expected_bead_distribution,
    hints=[
        "In the example, the board is not a key of the dictionary. What is written on the lid of its box?",
        (
            "Use the board's label to get the list of beads. Deal with an empty list first. Otherwise return a random "
            "choice from it."
        ),
    ],
    mistakes=[
        Mistake(
            "always-first", "It is always the first bead. Pick at random.", swap=("random.choice(beads)", "beads[0]")
        ),
        Mistake(
            "no-label",
            "This board's box has the mirror image on its lid. Look for the `label` of the board.",
            swap=("label(board)", "board"),
        ),
        Mistake(
            "empty-box",
            "Nothing can be picked from an empty box. Check for that first.",
            body="return random.choice(boxes[label(board)])",
        ),
        Mistake(
            "takes-it-out",
            "The bead must stay in the box. Only a lost game takes one out.",
            swap=("random.choice(beads)", "beads.pop(random.randrange(len(beads)))"),
        ),
    ],
    also_right=[
        """
        box = boxes[board] if board in boxes else boxes[mirror(board)]
        random.shuffle(box)
        for bead in box:
            return bead
        """
    ],
)

lesson.task(
    "punish",
    examples=[
        'punish({".BBBW...W": [(2, 4), (2, 5), (3, 6)]}, [(".BBBW...W", (2, 5))])',
        'punish({"BBB.W.W.W": [(0, 3), (0, 4)], ".BB.W...W": [(2, 5)]}, '
        '[("BBB.W.W.W", (0, 4)), (".BB.W...W", (2, 5))])',
        'punish({"BBB.W.W.W": [(0, 3)]}, [])',
    ],
    inputs=generate_lost_games,
    probe="probe_updated_boxes",
    expect=compute_expected_boxes,
    hints=[
        "Which one pair in `drawn` matters? What does each half of that pair tell you?",
        (
            "If anything was drawn, take the last pair. Its label finds the box, which is a list. A list has a method "
            "`remove`, which takes out the item that you give it."
        ),
    ],
    mistakes=[
        Mistake(
            "every-bead",
            "You remove every bead of the game. The earlier moves may have been good: remove only the last.",
            body="for lid, bead in drawn:\n    boxes[lid].remove(bead)",
        ),
        Mistake("first-bead", "That is the first bead of the game. Remove the last.", swap=("[-1]", "[0]")),
        Mistake(
            "last-in-the-box",
            "You remove the bead that lies last in the box. Remove the one that was drawn.",
            swap=("remove(bead)", "pop()"),
        ),
        Mistake("nothing-drawn", "`drawn` can be empty. Then there is nothing to do.", swap=("if drawn", "if True")),
    ],
    also_right=[
        """
        for lid, bead in drawn[-1:]:
            boxes[lid] = [other for other in reversed(boxes[lid]) if other != bead]
        return boxes
        """
    ],
    equivalent_shortcuts={"bound": "Black moves at most 4 times in a game."},
)

lesson.task(
    "can_lose",
    examples=[
        'can_lose({"...B.W...": [(3, 6)]}, "...B....W")',
        'can_lose({"...B.W...": []}, "...B....W")',
        'can_lose({".B.B.W...": [(3, 6), (1, 4)]}, ".B.B....W")',
        'can_lose({".B.B.W...": [(3, 6), (1, 5)]}, ".B.B....W")',
        'can_lose({"....WBW..": [(5, 8)], "...B.W.W.": [(3, 6)]}, "...B...WW")',
        'can_lose({}, "....W.B..")',
    ],
    inputs=generate_nearly_perfect_boxes,
    hints=[
        "One way to lose is enough for True. When can you be sure that the answer is False?",
        (
            "If Black has won, the answer is False. Otherwise try each white move. If it wins, or leads to an empty "
            "box, the answer is True. If not, follow each bead, and ask your own function about the new board. Say "
            "False only when everything has been tried."
        ),
    ],
    mistakes=[
        Mistake(
            "empty-box-is-safe",
            "An empty box is a loss too: the machine gives up.",
            swap=(" or not boxes[label(after)]", ""),
        ),
        Mistake(
            "first-bead-only",
            "You try only the first bead of a box. Any bead can be drawn, so go on if this one is safe.",
            swap=("in boxes[label(after)]:", "in boxes[label(after)][:1]:"),
        ),
        Mistake(
            "plays-on",
            "The search goes on after Black has won. Stop there: that game cannot be lost.",
            swap=('if winner(board, "W")', "if False"),
        ),
        Mistake(
            "box-after-the-end",
            "White's move can end the game, and then there is no box. Ask `winner` before you look for one.",
            swap=('winner(after, "B") or ', ""),
        ),
        Mistake(
            "first-move-only",
            "You try only White's first move. Say False after the loop, when every move has been tried.",
            swap=('legal_moves(board, "W")', 'legal_moves(board, "W")[:1]'),
        ),
    ],
    also_right=[
        """
        waiting = [(board, "W")]
        while waiting:
            now, turn = waiting.pop()
            won = winner(now, turn)
            if won == "W" or (not won and turn == "B" and len(boxes[label(now)]) == 0):
                return True
            if not won and turn == "W":
                waiting += [(make_move(now, move), "B") for move in legal_moves(now, "W")]
            elif not won:
                waiting += [(make_move(label(now), bead), "W") for bead in boxes[label(now)]]
        return False
        """
    ],
    equivalent_shortcuts={"bound": "White moves at most 4 times, and no board has 20 moves."},
)

lesson.choice(
    "empty_box",
    why="The bead of move 4 was the last one drawn, and it led to a board where every move loses.",
    mistakes={
        "A": ("giving-up-is-free", "Giving up is a loss, and a loss costs the last bead that was drawn."),
        "D": ("blames-every-move", "The first move may have been good. Only the last bead is known to be bad."),
    },
)
lesson.number(
    "third_time",
    within=0.01,
    why="Each loss took one bad bead away. One good bead and one bad bead are left.",
    mistakes={
        0.25: ("box-never-changes", "That was the chance at the start. Two beads have gone since."),
        1: ("all-bad-beads-gone", "Each loss removes only one bead, and there were three bad ones."),
    },
)
lesson.written(
    "two_teachers",
    rubric=[
        "1 point: the tough player's, because the machine changes only when it loses.",
        "1 point: a bad bead can stay hidden, because its box was not opened or it was not drawn.",
    ],
)
