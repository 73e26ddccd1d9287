from statistics import median

import pytest
from scipy import stats

from beadbox.grading.lesson.scoring import score_in_process
from beadbox.lessons.test_suite import TestSuite

LESSON_NAME = "15-evolving-a-table"


def compute_min_block_count(width, height):
    """Return the minimum number of blocks in a stable design whose top row is full.

    Rows are bit masks, processed from the top down. `cost` maps a row to the minimum count in it and above it.
    """
    full_row = 2**width - 1
    cost = {full_row: width}
    for _ in range(height - 1):
        supported_masks = {row: (row | row << 1 | row >> 1) & full_row for row in range(1, full_row + 1)}
        min_cost_above = {
            mask: min((row_cost for row, row_cost in cost.items() if not row & ~mask), default=999)
            for mask in set(supported_masks.values())
        }
        cost = {
            row: min_cost_above[supported_mask] + row.bit_count() for row, supported_mask in supported_masks.items()
        }
    return min(cost.values())


def test_minimum_block_counts_of_stable_tables():
    assert (compute_min_block_count(11, 7), compute_min_block_count(6, 4)) == (24, 11)


def test_a_low_mutation_rate_outperforms_zero_and_a_high_rate(solution, pictures):
    def list_final_scores(rate):
        return [
            pictures["run_evolution"](solution.fitness, solution.next_generation, seed, rate)[-1][0]
            for seed in (1, 2, 3)
        ]

    assert max(list_final_scores(0) + list_final_scores(0.3)) < 75
    assert 75 <= median(list_final_scores(pictures["MUTATION_RATE"])) < 86


def test_evolution_exploits_wide_fitness_but_not_honest_fitness(solution, pictures):
    def list_best_designs(compute_fitness):
        return [
            pictures["run_evolution"](compute_fitness, solution.next_generation, seed)[-1][1]
            for seed in pictures["RUN_SEEDS"].values()
        ]

    def compute_real_stance(design):
        return solution.stance(solution.real_feet(design))

    wide_designs, honest_designs = list_best_designs(solution.wide_fitness), list_best_designs(solution.honest_fitness)
    assert sum(solution.stance(design[0]) > compute_real_stance(design) for design in wide_designs) >= 3
    assert sum(map(compute_real_stance, honest_designs)) > sum(map(compute_real_stance, wide_designs))


def test_flip_counts_follow_the_scipy_binomial_distribution(solution, pictures):
    empty_design = [[0] * 10 for _ in range(8)]
    flip_count = pictures["call_with_seed"](
        0, lambda: sum(solution.weight(solution.mutate(empty_design, 0.05)) for _ in range(500))
    )
    assert stats.binomtest(flip_count, 80 * 500, 0.05).pvalue > 0.001
    assert stats.binom(80, 0.05).mean() == solution.average_flips


@pytest.mark.parametrize(
    ("task_name", "old", "new"),
    [
        ("select", "scores[first] > scores[second]", "True"),
        ("crossover", "random.randrange(1, len(mother))", "random.randrange(1, min(4, len(mother)))"),
        ("mutate", "< rate", "< rate / 2"),
        ("mutate", "child = []", "child = []; random.seed(1)"),
        ("next_generation", "select(designs, scores)", "random.choice(designs)"),
        ("next_generation", "select(designs, scores)", "new[0]"),
        ("next_generation", "select(designs, scores)", "select(new, scores[: len(new)])"),
        ("next_generation", "mutate(child, rate)", "new[-1] if len(new) > 1 else mutate(child, rate)"),
    ],
)
def test_solutions_with_a_wrong_distribution_fail(lesson, task_name, old, new):
    assert old in lesson.get_solution_body(task_name)
    namespace = lesson.create_variant_namespace(task_name, lesson.get_solution_body(task_name).replace(old, new))
    for seed in range(3):
        assert score_in_process(TestSuite(lesson, lesson.tasks[task_name], str(seed)), namespace).status != "passed"
