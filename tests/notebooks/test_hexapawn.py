import copy
import functools
import itertools
import json
import random
import re
import statistics
import sys
from collections import Counter

import pytest

from beadbox.authoring.builder import create_student_files
from beadbox.core.files import write_files
from support import create_solved_notebook

LESSON_NAME = "13-hexapawn"
START = "BBB...WWW"


def list_successors(solution, board, player):
    return [solution.make_move(board, move) for move in solution.legal_moves(board, player)]


def build_design(solution, name):
    """Return White's openings, and the functions from a board to its box label and to its beads' boards."""
    openings = [board for board in list_successors(solution, START, "W") if name != "24 boxes" or board[8] == "W"]
    get_label = solution.label if name in ("mirror", "mirror moves") else str

    def list_bead_boards(board):
        successors = list_successors(solution, board, "B")
        if name == "mirror moves" and board == solution.mirror(board):
            return sorted(set(map(solution.label, successors)))
        if (name, board) == ("24 boxes", "BBB.W.W.W"):
            return [successor for successor in successors if successor[0] == "."]
        return successors

    return openings, get_label, list_bead_boards


def build_machine(solution, name):
    """Return the box count of each round, the opening labels, and the boxes.

    A bead is the list of results of White's replies: a box label, or None for White's win.
    """
    openings, get_label, list_bead_boards = build_design(solution, name)
    box_counts, boxes, box_labels = [], {}, set(map(get_label, openings))
    while box_labels:
        box_counts.append(len(box_labels))
        for board in sorted(box_labels):
            replies = [
                [] if solution.winner(successor, "W") else list_successors(solution, successor, "W")
                for successor in list_bead_boards(board)
            ]
            boxes[board] = [
                [None if solution.winner(successor, "B") else get_label(successor) for successor in reply_boards]
                for reply_boards in replies
            ]
        box_labels = {box for board in box_labels for bead in boxes[board] for box in bead if box}
    return box_counts, [get_label(board) for board in openings], boxes


def is_unbeatable(boxes, box):
    return bool(box and boxes[box]) and all(is_unbeatable(boxes, next_box) for bead in boxes[box] for next_box in bead)


def compute_loss_bounds(openings, boxes):
    """Return the minimum and maximum number of beads that training removes.

    The maximum is every losing bead. The minimum is the losing beads that optimal play reaches,
    plus the beads of the boxes that must be emptied before those can be removed.
    """

    def is_losing_bead(bead):
        return any(box is None or is_losing_box(box) for box in bead)

    is_losing_box = functools.cache(lambda box: all(map(is_losing_bead, boxes[box])))
    reachable = set(openings)
    for box in boxes:
        reachable |= {
            next_box for bead in boxes[box] if box in reachable and not is_losing_bead(bead) for next_box in bead
        }
    required_beads = [bead for box in reachable for bead in boxes[box] if is_losing_bead(bead)]
    losing_boxes = list(filter(is_losing_box, boxes))
    removal_counts = []
    for box_count in range(len(losing_boxes) + 1):
        for emptied in itertools.combinations(losing_boxes, box_count):
            removed_beads = required_beads + [bead for box in emptied for bead in boxes[box]]
            if all({None, *emptied} & set(bead) for bead in removed_beads):
                removal_counts.append(len(removed_beads))
    return min(removal_counts), sum(is_losing_bead(bead) for box in boxes.values() for bead in box)


def simulate_loss_count(openings, initial_boxes, rng):
    boxes = {box: list(beads) for box, beads in initial_boxes.items()}
    while not all(is_unbeatable(boxes, box) for box in openings):
        replies = []
        while not replies:
            replies = openings
            while replies and (box := rng.choice(replies)) and boxes[box]:
                last_beads, replies = boxes[box], rng.choice(boxes[box])
        last_beads.remove(replies)
    return sum(len(initial_boxes[box]) - len(boxes[box]) for box in initial_boxes)


@pytest.mark.parametrize(
    ("name", "expected_box_counts", "bead_count", "min_losses", "max_losses", "mean_losses"),
    [
        ("no symmetry", [3, 20, 14], 90, 18, 32, 22.3),
        ("mirror", [2, 10, 7], 47, 10, 17, 12.5),
        ("mirror moves", [2, 10, 7], 45, 9, 16, 11.2),
        ("24 boxes", [2, 11, 11], 55, 9, 19, 11.4),
    ],
)
def test_box_bead_and_loss_counts_of_each_design(
    solution, name, expected_box_counts, bead_count, min_losses, max_losses, mean_losses
):
    box_counts, openings, boxes = build_machine(solution, name)
    assert (box_counts, sum(map(len, boxes.values()))) == (expected_box_counts, bead_count)
    assert compute_loss_bounds(openings, boxes) == (min_losses, max_losses)
    rng = random.Random(0)
    loss_counts = [simulate_loss_count(openings, boxes, rng) for _ in range(400)]
    assert statistics.mean(loss_counts) == pytest.approx(mean_losses, abs=0.35)
    assert name != "24 boxes" or len(set(map(solution.label, boxes))) == 19


def generate_winners(solution, boxes, board=START):
    """Yield the winner of every game that can be played against `boxes` from `board`."""
    for reply in list_successors(solution, board, "W"):
        beads = [] if solution.winner(reply, "B") else boxes[solution.label(reply)]
        yield from [] if beads else "W"
        for next_board in (solution.follow(reply, bead) for bead in beads):
            assert next_board in list_successors(solution, reply, "B")
            yield from solution.winner(next_board, "W") or generate_winners(solution, boxes, next_board)


def test_a_search_over_all_games_confirms_that_a_trained_machine_cannot_lose(solution, pictures):
    initial_boxes, loss_counts = solution.fill_boxes(solution.black_boards()), []
    assert (len(solution.black_boards()), len(initial_boxes), pictures["count_beads"](initial_boxes)) == (37, 19, 47)
    assert set(generate_winners(solution, initial_boxes)) == {"W", "B"}
    with pictures["same_luck"](0):
        for _ in range(100):
            boxes = copy.deepcopy(initial_boxes)
            loss_counts.append(
                pictures["train_until_unbeatable"](boxes, solution.play, solution.punish, solution.can_lose)[0]
            )
            assert set(generate_winners(solution, boxes)) == {"B"}
            assert pictures["count_beads"](boxes) == 47 - loss_counts[-1]
    assert 10 <= min(loss_counts) < max(loss_counts) <= 17
    assert statistics.mean(loss_counts) == pytest.approx(12.5, abs=0.5)


def test_no_game_has_more_than_seven_moves(solution):
    def compute_max_length(board, player):
        successors = [] if solution.winner(board, player) else list_successors(solution, board, player)
        return max((1 + compute_max_length(successor, solution.OTHER[player]) for successor in successors), default=0)

    assert compute_max_length(START, "W") == compute_max_length(START, "B") == 7


def test_game_values_and_training_results_under_rule_variants(solution, pictures):
    def compute_minimax(board, player, is_stalemate_draw):
        if winner := solution.winner(board, player):
            is_draw = is_stalemate_draw and pictures["is_stalemate"](board, player, solution.legal_moves)
            return 0 if is_draw else {"B": 1, "W": -1}[winner]
        return (max if player == "B" else min)(
            compute_minimax(successor, solution.OTHER[player], is_stalemate_draw)
            for successor in list_successors(solution, board, player)
        )

    assert compute_minimax(START, "W", False) == 1
    assert compute_minimax(START, "B", False) == -1
    assert compute_minimax(START, "W", True) == 0
    boxes = solution.fill_boxes(solution.black_boards("B"))
    with pictures["same_luck"](2):
        results = pictures["play_training_series"](
            boxes, "B", False, solution.play, solution.punish, solution.legal_moves
        )
    assert (boxes[START], set(results[-50:])) == ([], {"W"})
    assert results.count("B") > 30


def test_the_guide_has_the_19_labels_and_their_bead_counts(lesson, solution, pictures):
    guide = (lesson.course.get_authored_directory(LESSON_NAME) / "guide.md").read_text(encoding="utf-8")
    initial_boxes = solution.fill_boxes(solution.black_boards())
    assert re.findall(r'<svg role="img" aria-label="Box.*', guide) == [
        pictures["render_matchbox"](box_label, beads, beads) for box_label, beads in initial_boxes.items()
    ]
    beads = Counter(number for box in initial_boxes.values() for number in range(len(box)))
    assert "{} blue (bead 1), {} orange (2), {} green (3) and {} pink (4)".format(*beads.values()) in guide


def test_an_exception_in_a_click_handler_is_shown_as_a_note(solution, pictures):
    namespace = vars(sys.modules["__main__"])
    failing_draw_bead = eval("lambda boxes, board: boxes['nowhere']", namespace)
    duel = pictures["HexapawnGame"](
        solution.fill_boxes(solution.black_boards()), **vars(solution) | {"draw_bead": failing_draw_bead}
    )
    duel.squares[7].click()
    duel.squares[4].click()
    assert "does not work with your functions yet" in duel.message.value
    assert "KeyError" in duel.message.value


def test_winning_a_game_in_the_browser_removes_a_bead(lesson, browser, tmp_path):
    from browser_support import expect, find_cell, open_jupyter_lab, run_all_cells

    # This student's machine always takes its lowest move, so that the game is deterministic.
    draw_bead_source = "def draw_bead(boxes, board):\n    return min(boxes[label(board)], default=None)"
    notebook = create_solved_notebook(lesson, draw_bead=draw_bead_source)
    duel_cell_index = next(i for i, cell in enumerate(notebook["cells"]) if 'show("duel")' in "".join(cell["source"]))
    del notebook["cells"][duel_cell_index + 1 :]
    write_files(
        tmp_path,
        create_student_files(lesson.course, LESSON_NAME) | {f"{LESSON_NAME}.ipynb": json.dumps(notebook).encode()},
    )
    with open_jupyter_lab(browser, tmp_path / f"{LESSON_NAME}.ipynb") as page:
        run_all_cells(page)
        duel = find_cell(page, 'show("duel")')
        squares = duel.locator(".beadbox-square")
        expect(duel).to_contain_text("19 boxes, 47 beads")
        for start, end, expected_text in [(7, 4, "It drew bead 1"), (4, 2, "You win!")]:
            squares.nth(start).click()
            expect(duel).to_contain_text("Now click a yellow square")
            squares.nth(end).click()
            expect(duel).to_contain_text(expected_text)
        expect(duel).to_contain_text("19 boxes, 46 beads")
        expect(duel.get_by_role("img", name="Box BBB.W.W.W holds 3 of 4 beads")).to_be_visible()
        duel.get_by_role("button", name="New game").click()
        expect(squares).to_have_text([*"●●●", "", "", "", *"○○○"])
        squares.nth(7).click()
        squares.nth(4).click()
        expect(duel).to_contain_text("It drew bead 2")
