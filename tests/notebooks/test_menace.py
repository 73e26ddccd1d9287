import re
from collections import Counter
from statistics import median

import numpy
import pytest

from beadkit import resources

LESSON_NAME = "14-menace"
EMPTY_BOARD = "." * 9


@pytest.fixture
def pictures(lesson):
    pictures = resources.find_context().load_module("pictures")
    with pictures["same_luck"](0):
        yield pictures


@pytest.fixture
def trainer(solution, pictures):
    names = ["result", "label", "put", "options", "shake", "reinforce", "beginner"]
    return pictures["Trainer"](*(getattr(solution, name) for name in names))


@pytest.fixture
def guide(lesson):
    return (lesson.course.get_authored_directory(LESSON_NAME) / "guide.md").read_text(encoding="utf-8")


def test_box_counts_with_and_without_symmetry(solution, trainer):
    reduced_counts = [len(box_labels) for box_labels in trainer.labels_by_move]
    unreduced_counts = [
        len(boards)
        for boards in trainer.list_unfinished_boards(
            lambda board, player: [solution.put(board, square, player) for square in solution.free(board)]
        )
    ]
    assert (reduced_counts[:8:2], reduced_counts[1::2]) == ([1, 12, 108, 183], [3, 38, 153, 95])
    assert sum(reduced_counts[::2]) == 338
    assert (sum(unreduced_counts[:8:2]), sum(unreduced_counts[::2]), sum(unreduced_counts[1::2])) == (2201, 2423, 2097)
    assert (len(trainer.create_boxes("X")), len(trainer.create_boxes("O"))) == (304, 289)
    assert list(trainer.create_boxes()[EMPTY_BOARD].values()) == [8, 8, 8]


def test_rotations_and_symmetries_agree_with_numpy(solution):
    grid = numpy.array(list("012345678")).reshape(3, 3)
    assert solution.quarter_turn("012345678") == "".join(numpy.rot90(grid, -1).flat)
    assert solution.views("012345678") == {
        "".join(numpy.rot90(orientation, n).flat) for orientation in (grid, grid.T) for n in range(4)
    }


def test_the_perfect_opponent_loses_no_possible_game(solution, trainer):
    boards, outcomes = {EMPTY_BOARD}, set()
    for player in "XOXOXOXOX":
        list_squares = solution.free if player == "X" else trainer.list_best_squares
        successors = {
            trainer.get_next_label(board, square, player) for board in boards for square in list_squares(board)
        }
        outcomes |= set(map(solution.result, successors))
        boards = {board for board in successors if not solution.result(board)}
    assert outcomes == {None, "draw", "O"}


@pytest.mark.parametrize("opponent", ["Random", "Beginner", "Perfect", "Itself"])
def test_guide_figures_match_training_against_each_opponent(solution, trainer, guide, opponent):
    expected_game_count, expected_box_count, *expected_loss_percents = map(
        int, re.search(rf"(?m)^\| {opponent} \|(.*)\|$", guide)[1].split("|")
    )
    runs = [trainer.train_machine(opponent) for _ in range(41)]
    game_counts = [solution.games_needed(results, 20) or 1001 for _, results, _ in runs]
    assert median(game_counts) == pytest.approx(expected_game_count, rel=0.3)
    assert median(len(boxes) for _, _, boxes in runs) == pytest.approx(expected_box_count, rel=0.15)
    loss_percents = [
        median(trainer.measure_loss_percent(boxes, test_opponent, 200) for boxes, _, _ in runs)
        for test_opponent in trainer.policies
    ]
    assert dict(zip(trainer.policies, loss_percents, strict=True)) == pytest.approx(
        dict(zip(["Random", "Beginner", "Perfect"], expected_loss_percents, strict=True)), rel=0.25, abs=1.5
    )


def test_with_no_draw_reward_the_perfect_opponent_empties_the_first_box(trainer, pictures):
    def count_emptied_machines(draw_reward):
        runs = [
            pictures["play_training_series"](trainer, "Perfect", {"win": 3, "draw": draw_reward, "loss": -1})
            for _ in range(21)
        ]
        return sum(not any(history[-1].values()) for _, history in runs)

    assert count_emptied_machines(1) < 8
    assert count_emptied_machines(0) > 18


def test_the_exact_risk_agrees_with_simulated_games(solution, trainer, pictures):
    for boxes in (trainer.create_boxes(), trainer.train_machine("Random")[0]):
        exact_percent = 100 * pictures["compute_initial_risk"](boxes, solution.risk)
        assert trainer.measure_loss_percent(boxes, "Random", 20_000) == pytest.approx(exact_percent, abs=1)


def test_saved_labels_match_the_guide(solution, trainer, pictures, guide, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    _, button, status = pictures["count_boxes"](
        solution.result, solution.label, solution.put, solution.options, 500
    ).children
    button.click()
    assert "Saved" in status.value
    labels = re.findall(r"<svg.*?</svg>", (tmp_path / "menace-labels.html").read_text(encoding="utf-8"))
    assert len(set(labels)) == 304
    assert re.findall(r'<svg role="img" aria-label="Box.*', guide) == labels[:13]
    bead_counts = [sum(box.values()) for box in trainer.create_boxes().values()]
    assert f"{sum(bead_counts[:13])} slips" in guide
    assert f"{sum(bead_counts):,} beads" in guide


def test_interactive_games_update_every_used_box(solution, trainer, pictures):
    duel, outcomes = pictures["MenaceGame"](trainer), Counter()
    for _ in range(30):
        original_boxes = {box_label: dict(box) for box_label, box in duel.boxes.items()}
        while not duel.outcome:
            duel.squares[solution.beginner(duel.board)[-1]].click()
            assert "✗" not in duel.message.value
        assert [button.description for button in duel.squares] == list(duel.board.replace(".", " "))
        changes = [
            duel.boxes[box_label][option] - count
            for box_label, box in original_boxes.items()
            for option, count in box.items()
        ]
        move_count = min(4, duel.board.count("X"))
        assert list(filter(None, changes)) == [{"X": 3, "draw": 1, "O": -1}[duel.outcome]] * move_count
        outcomes[duel.outcome] += 1
        duel.start_game()
    assert set(outcomes) == {"X", "O", "draw"}
