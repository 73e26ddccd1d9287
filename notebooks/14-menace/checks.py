from beadbox.declare import AnyOrder, Checks, Mistake, Odds
from common.extremes import LENGTH, chain_inputs

lesson = Checks()
lesson.carry("13-hexapawn", "mirror")
solution = lesson.solution
OPTION_NAMES = ["corner", "edge", "centre", "left", "right", "top"]


def sample_unfinished_board(rng, move_count):
    """Return an unfinished board after `move_count` random moves."""
    while True:
        symbols = ("XO" * 5)[:move_count].ljust(9, ".")
        if not solution.result(board := "".join(rng.sample(symbols, 9))):
            return board


def generate_boards_of_every_result(rng):
    for line in solution.LINES:
        for player, opponent in ("XO", "OX"):
            filler_symbols = rng.sample(opponent * 2 + "....", 6)
            yield ("".join(player if square in line else filler_symbols.pop() for square in range(9)),)
    for move_count in (0, 1, 2, 3, 4, 5, 5, 6, 6, 6, 7, 7, 7, 8, 8):
        yield (sample_unfinished_board(rng, move_count),)
    for full_board in ("XOXXOOOXX", "XOXOXOOXX"):
        yield (rng.choice(sorted(solution.views(full_board))),)


def generate_arbitrary_boards(rng):
    for _ in range(12):
        yield ("".join(rng.sample("XXXOOO...", 9)),)


def generate_boards_of_every_symmetry(rng):
    yield from [(".........",), ("X...O...X",), ("XO.....OX",)]
    for move_count in range(1, 9):
        yield (sample_unfinished_board(rng, move_count),)


def generate_boards_and_players(rng):
    for move_count in range(1, 9):
        yield sample_unfinished_board(rng, move_count), "XO"[move_count % 2]


def generate_boxes(rng):
    yield (dict(zip(rng.sample(OPTION_NAMES, 4), (0, 1, 0, 1), strict=True)),)
    yield (dict(zip(rng.sample(OPTION_NAMES, 3), rng.sample([1, 2, rng.randint(12, 20)], 3), strict=True)),)


def compute_expected_option_distribution(box):
    bead_count = sum(box.values())
    return Odds({option: count / bead_count for option, count in box.items() if count} if bead_count else {None: 1})


def generate_finished_games(rng):
    for move_count, change in [(0, 3), (1, 0), (4, 3), (3, 1), (4, -1), (4, -3), (2, rng.randint(4, 9)), (4, -9)]:
        boxes = {label: {option: rng.randint(1, 5) for option in rng.sample(OPTION_NAMES, 3)} for label in "abcde"}
        yield boxes, [(label, rng.choice(list(boxes[label]))) for label in rng.sample("abcde", move_count)], change


def generate_boards_with_o_to_move(rng):
    for board in ("OO.OXX.XX", "XX.XO...O", "XX.OO..X."):  # two wins, two threats, one of each
        yield (rng.choice(sorted(solution.views(board))),)
    for move_count in (1, 3, 5, 7) * 4:
        yield (sample_unfinished_board(rng, move_count),)


def generate_results_and_streaks(rng):
    yield from [([], 1), (["X"], 1), (["O", "draw", "X"], 2), (["X", "X"], 3)]
    for _ in range(14):
        yield rng.choices(["X", "draw", "O"], k=rng.randint(4, 20)), rng.randint(1, 5)


def generate_boxes_and_risks(rng):
    yield {"OO.XXX...": 1}, {}
    yield {"XXOXO..OX": 1}, {}
    for move_count in (2, 4, 4, 6, 6):
        options = sorted(solution.options(sample_unfinished_board(rng, move_count), "X"))
        box = {option: rng.randint(0, 6) for option in rng.sample(options, min(3, len(options)))}
        unfinished_options = [option for option in box if not solution.result(option)]
        replies = sorted({reply for option in unfinished_options for reply in solution.options(option, "O")})
        yield box, {reply: rng.random() for reply in replies if move_count < 6 and not solution.result(reply)}


def generate_large_changes(_rng):
    # `change` stays small, since a correct solution may add one bead per iteration.
    for change in (1_200, -500):
        boxes = {label: {"corner": 10**7, "edge": 8} for label in "abcde"}
        yield boxes, [(label, "corner") for label in boxes], change


def generate_long_result_lists(_rng):
    yield ["X"] * (LENGTH - 1) + ["O"] + ["draw"] * (LENGTH + 5), LENGTH
    yield ["O"] * 600 + ["X"], 1  # The length stays below Python's recursion limit.


def generate_extreme_risks(_rng):
    """Yield an option with a probability of 1e-6, and a successor with a risk of 1e-6."""
    yield {"XXOXO..OX": 1, "OO.XXX...": 10**6}, {}
    yield {"....X....": 1}, {"....X...O": 1e-6}


lesson.task(
    "result",
    examples=[
        'result("XX.OOOX..")',
        'result("XOXXOOOXX")',
        'result("X...O....")',
        'result("...OO.XXX")',
        'result("XOXOXOOXX")',
        'result("OOX.X.X..")',
    ],
    inputs=generate_boards_of_every_result,
    hints=[
        "Take the line (0, 1, 2). What must be true of those three squares? Do three dots count?",
        (
            "Go through all the lines. If one has the same mark three times, return that mark. Only after the loop, "
            "look whether any square is still free."
        ),
    ],
    mistakes=[
        Mistake("dots-win", "Three free squares in a line are not a win.", swap=('board[a] != "." and ', "")),
        Mistake(
            "draw-too-soon",
            "The last move can fill the board and win. Look for a line before you call it a draw.",
            swap=("for a, b, c in LINES:", 'for a, b, c in LINES if "." in board else []:'),
        ),
        Mistake("no-draw", 'A full board with no line is a `"draw"`.', swap=('return "draw"', "return None")),
        Mistake(
            "first-line-only",
            "You look only at the first line. Decide on a draw or on `None` after the loop, not inside it.",
            swap=("in LINES", "in LINES[:1]"),
        ),
    ],
    also_right=[
        """
        lines = ["".join(board[square] for square in line) for line in LINES]
        for player in "OX":
            if player * 3 in lines:
                return player
        if not free(board):
            return "draw"
        """
    ],
)

lesson.task(
    "quarter_turn",
    examples=['quarter_turn("X........")', 'quarter_turn("XO...X...")'],
    inputs=generate_arbitrary_boards,
    hints=[
        "After the turn, the old left column lies along the top. Which of its ends comes first?",
        (
            "Read all nine numbers off your turned paper, row by row, and put them in a list. Build a new string from "
            "the old board's squares in that order."
        ),
    ],
    mistakes=[
        Mistake(
            "anticlockwise",
            "That turns the other way. Ask where each new square comes from, not where each old one goes.",
            swap=("6, 3, 0, 7, 4, 1, 8, 5, 2", "2, 5, 8, 1, 4, 7, 0, 3, 6"),
        ),
        Mistake(
            "flips-diagonally",
            "Columns become rows, but that is a flip. After a turn, the left column is read from the bottom up.",
            swap=("6, 3, 0, 7, 4, 1, 8, 5, 2", "0, 3, 6, 1, 4, 7, 2, 5, 8"),
        ),
        Mistake("a-list", 'That is a list. `"".join(...)` makes a string of it.', swap=('"".join', "list")),
    ],
    also_right=["return board[6::-3] + board[7::-3] + board[8::-3]"],
)

lesson.task(
    "views",
    examples=['views("....X....")', 'views("X........")', 'views("XO.......")'],
    inputs=generate_boards_of_every_symmetry,
    hints=[
        "How many quarter turns bring a board back to where it began? What else can you do at each stop?",
        (
            "Repeat four times: add the board and its mirror image to a set, and then replace the board with its "
            "quarter turn. The set drops the doubles for you."
        ),
    ],
    mistakes=[
        Mistake("no-mirror", "These are only the turns. Add their mirror images.", swap=("mirror(board)", "board")),
        Mistake(
            "one-mirror",
            "You mirror only the first board. Each of the turned boards has a mirror image too.",
            swap=("    seen.add(mirror(board))", "seen.add(mirror(board))"),
        ),
        Mistake(
            "same-turn-again",
            "You turn the first board again and again. Turn the board that you got last time.",
            body="return {board, mirror(board), quarter_turn(board), mirror(quarter_turn(board))}",
        ),
        Mistake(
            "three-turns",
            "One turn and its mirror image are missing. A board can lie in four ways, counting the way that it came.",
            swap=("range(4)", "range(3)"),
        ),
    ],
    also_right=[
        """
        found = [board]
        for view in found:
            for other in (mirror(view), quarter_turn(view)):
                if other not in found:
                    found.append(other)
        return found
        """
    ],
)

lesson.task(
    "options",
    examples=['options(".........", "X")', 'options("....X....", "O")', 'options("XOXXO.O..", "X")'],
    inputs=generate_boards_and_players,
    hints=[
        "Which given helper says where you can play? Which one makes the board after a move?",
        (
            "Start with an empty set. For each free square, put the player's mark there, and add the label of that "
            "new board."
        ),
    ],
    mistakes=[
        Mistake(
            "no-label",
            "These are the boards themselves. Take the `label` of each, so that equal moves become one.",
            swap=("label(put(board, square, player))", "put(board, square, player)"),
        ),
        Mistake("always-x", "O moves too. Use `player`.", swap=("player", '"X"')),
        Mistake("taken-squares", "You also play on squares that are taken.", swap=("free(board)", "range(9)")),
        Mistake(
            "name-reused",
            "A variable of yours has the name of a function that you call, and hides it. Give it another name.",
            body="""
            found = set()
            for square in free(board):
                label = label(put(board, square, player))
                found.add(label)
            return found
            """,
        ),
    ],
    also_right=['return sorted({min(views(put(board, n, player))) for n, mark in enumerate(board) if mark == "."})'],
    equivalent_shortcuts={"bound": "A board has only 9 squares."},
)

lesson.task(
    "shake",
    examples=['shake({"edge": 0, "corner": 7, "centre": 1})', 'shake({"corner": 0, "edge": 0})'],
    inputs=chain_inputs(generate_boxes, lambda rng: [({"corner": 110, "edge": 700},)]),
    draws=400,
    probe="probe_drawn_option",
    expect=compute_expected_option_distribution,
    forbid=["choices"],
    hints=[
        "Tip the box of the example out on the table. How many beads lie there, and what is written on each?",
        (
            "Make a list with one item for each bead, so that an option with 3 beads is in it 3 times. Deal with an "
            "empty list first. Otherwise pick from it at random."
        ),
    ],
    mistakes=[
        Mistake(
            "ignores-counts",
            "Every option has the same chance here. An option with more beads must come more often.",
            swap=("[option] * count", "[option] * any(box.values())"),
        ),
        Mistake(
            "always-the-most",
            "You always take the option with the most beads. The others need their chance too.",
            swap=("random.choice(beads)", "max(box, key=box.get)"),
        ),
        Mistake(
            "zero-counts",
            "A box can have options and still no beads, when every count is 0.",
            swap=("not beads", "not box"),
        ),
    ],
    also_right=[
        """
        ticket = random.random() * sum(box.values())
        for option in sorted(box):
            ticket -= box[option]
            if ticket < 0:
                return option
        """
    ],
    equivalent_shortcuts={"bound: box.items": "A box has at most 9 options, one for each square."},
)

lesson.task(
    "reinforce",
    examples=[
        'reinforce({"first": {"corner": 8, "edge": 8}, "second": {"left": 1}}, '
        '[("first", "edge"), ("second", "left")], -2)',
        'reinforce({"first": {"corner": 8, "edge": 8}}, [("first", "corner")], 3)',
    ],
    inputs=chain_inputs(generate_finished_games, generate_large_changes),
    probe="probe_updated_boxes",
    hints=[
        "`boxes` is a dictionary of dictionaries. In the example, which two keys lead to the 8 that becomes a 6?",
        (
            "For each pair, use the label to find the box, and the option to find the count. Add the change. If the "
            "count is now below 0, make it 0."
        ),
    ],
    mistakes=[
        Mistake(
            "last-move-only",
            "Only the last move changes. MENACE rewards or punishes every move of the game.",
            swap=("in drawn", "in drawn[-1:]"),
        ),
        Mistake(
            "below-zero",
            "A box cannot hold fewer than 0 beads of an option.",
            swap=("max(0, boxes[lid][option] + change)", "boxes[lid][option] + change"),
        ),
        Mistake(
            "replaces-count",
            "You replace the count. Add `change` to the beads that are already there.",
            swap=("boxes[lid][option] + change", "change"),
        ),
    ],
    also_right=[
        """
        for pair in reversed(drawn):
            box = boxes[pair[0]]
            box[pair[1]] += change
            if box[pair[1]] < 0:
                box[pair[1]] = 0
        return boxes
        """
    ],
    equivalent_shortcuts={"bound: drawn": "X moves at most 5 times in a game."},
)

lesson.task(
    "beginner",
    examples=['beginner("XX.OO..X.")', 'beginner("XX.XO...O")', 'beginner("X...O...X")', 'beginner("OO.OXX.XX")'],
    inputs=generate_boards_with_o_to_move,
    expect=lambda board: AnyOrder(solution.beginner(board)),
    hints=[
        "How can you find out if one square wins for O? Try the move, and ask a function that you have written.",
        (
            "Try an O on each free square, and collect those that win. If you found any, return them. If not, do the "
            "same with an X. If that finds none either, return the free squares."
        ),
    ],
    mistakes=[
        Mistake("blocks-first", "You block when you could win. A win comes first.", swap=('"OX"', '"XO"')),
        Mistake("never-blocks", "When O cannot win, look for the squares where X could.", swap=('"OX"', '"O"')),
        Mistake(
            "first-square-only",
            "There can be two such squares. Collect them all before you return.",
            swap=("return squares", "return squares[:1]"),
        ),
    ],
    also_right=[
        """
        needs = {"X": set(), "O": set()}
        for line in LINES:
            marks = sorted(board[square] for square in line)
            if marks[0] == "." != marks[1] == marks[2]:
                needs[marks[1]] |= {square for square in line if board[square] == "."}
        return list(needs["O"] or needs["X"] or free(board))
        """
    ],
    equivalent_shortcuts={"bound": "A board has only 9 squares."},
)

lesson.task(
    "games_needed",
    examples=[
        'games_needed(["X", "O", "draw", "X", "X"], 2)',
        'games_needed(["X", "X", "O", "X"], 3)',
        'games_needed(["draw", "O"], 1)',
    ],
    inputs=chain_inputs(generate_results_and_streaks, generate_long_result_lists),
    hints=[
        "Go through the first example with your finger, and count aloud. What happens to your count at a loss?",
        (
            "Keep two counters: the games played, and the games since the last loss. A loss sets the second back to "
            "0. As soon as the second reaches `streak`, return the first."
        ),
    ],
    mistakes=[
        Mistake(
            "position", "That is a position, counted from 0. Count the games from 1.", swap=("results, 1", "results")
        ),
        Mistake("never-resets", "A loss ends the run. Start counting again after it.", swap=("0 if", "run if")),
        Mistake("draw-is-a-loss", "A draw is not a loss, so the run goes on.", swap=('== "O"', '!= "X"')),
    ],
    also_right=[
        """
        for end in range(streak, len(results) + 1):
            if "O" not in results[end - streak : end]:
                return end
        """
    ],
)

lesson.task(
    "risk",
    examples=[
        'risk({"XXOXO..OX": 3, "XOXXOO.X.": 1}, {})',
        'risk({"........X": 2}, {"....O...X": 0.8})',
        'risk({"OO.XXX...": 5}, {})',
        'risk({"....X....": 1}, {"....X...O": 0.5, "....X..O.": 0.25})',
        'risk({"....X....": 0}, {})',
    ],
    inputs=chain_inputs(generate_boxes_and_risks, generate_extreme_risks),
    hints=[
        "Draw the two boards of the first example. On each, what share of O's replies win? How likely is each board?",
        (
            "Write a helper for one option: 0 if the game is over, or else the mean risk of an O on each free square. "
            "Then multiply each option's risk by its share of the beads, and add up. Deal with a box of no beads "
            "first."
        ),
    ],
    mistakes=[
        Mistake(
            "not-weighted",
            "Every option counts the same here. One with more beads is played more often.",
            swap=("count / beads", "1 / len(box)"),
        ),
        Mistake(
            "replies-merged",
            "`options` merges replies that look alike, but the random player picks among all free squares.",
            swap=('[put(option, square, "O") for square in free(option)]', 'options(option, "O")'),
        ),
        Mistake(
            "no-label", "The keys of `later` are labels. Look up the reply's `label`.", swap=("label(reply)", "reply")
        ),
        Mistake(
            "replies-after-the-end",
            "O still moves after X has won. An option that ends the game has no risk.",
            swap=("result(option) is None", "True"),
        ),
    ],
    also_right=[
        """
        if not any(box.values()):
            return 1.0
        lost = 0
        for option in box:
            for square in [] if result(option) else free(option):
                reply = label(put(option, square, "O"))
                if result(reply):
                    lost += box[option] / option.count(".")
                elif reply in later:
                    lost += box[option] * later[reply] / option.count(".")
        return lost / sum(box.values())
        """
    ],
    equivalent_shortcuts={"bound": "A board has only 9 squares.", "clamp": "A risk is at most 1."},
)

lesson.number(
    "centre_chance",
    within=0.01,
    why="The centre has 8 + 3 + 1 = 12 beads, and the box now holds 28. That is about 0.43.",
    mistakes={
        0.5: ("old-total", "The new beads are in the box too, so it holds more than 24."),
        0.407: ("draw-earns-nothing", "A draw earns a bead too."),
    },
)
lesson.choice(
    "good_moves",
    why="MENACE cannot tell which move was bad, so all share the blame. Good moves earn it back in other games.",
    mistakes={
        "A": ("hexapawn-rule", "That is the Hexapawn machine's rule. MENACE changes every move of the game."),
        "B": ("knows-good-moves", "MENACE does not know that they were good. It only knows the result."),
    },
)
lesson.written(
    "perfect_drivers",
    rubric=[
        "1 point: it learns only the situations that it meets, like the pupil that left most boxes unopened.",
        "1 point: train it among varied or imperfect drivers, or test it in conditions that it did not train on.",
    ],
)
