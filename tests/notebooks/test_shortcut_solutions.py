"""Each lesson's inputs reject shortcuts and accept other correct solutions, whatever the seed."""

import time

import pytest

from beadbox.lessons.test_suite import TestSuite
from beadkit.diagnostics import render_diagnostic
from solution_variants import CORRECT_SOLUTIONS, SHORTCUTS, build_answer_cell
from support import LESSONS


def list_failures_by_seed(lesson, task_name, variant):
    namespace = dict(lesson.run_solution())
    exec(build_answer_cell(lesson, task_name, variant), namespace)
    suites = [TestSuite(lesson, lesson.tasks[task_name], seed) for seed in "abc"]
    failures_by_seed = [suite.check_outcomes(suite.run_cases(namespace)) for suite in suites]
    return [[render_diagnostic(failure) for failure in failures if failure] for failures in failures_by_seed]


@pytest.mark.parametrize("lesson_name", LESSONS)
def test_shortcuts_fail_on_every_seed(lessons, lesson_name):
    for task_name, variant in SHORTCUTS[lesson_name]:
        for failures in list_failures_by_seed(lessons(lesson_name), task_name, variant):
            assert failures, (task_name, variant)
            assert not any("NameError" in failure for failure in failures), failures


@pytest.mark.parametrize("lesson_name", CORRECT_SOLUTIONS)
def test_other_correct_solutions_pass_within_half_the_time_limit(lessons, lesson_name):
    for task_name, variant in CORRECT_SOLUTIONS[lesson_name]:
        lesson = lessons(lesson_name)
        start_time = time.process_time()
        failures_by_seed = list_failures_by_seed(lesson, task_name, variant)
        cpu_seconds_per_seed = (time.process_time() - start_time) / len(failures_by_seed)
        assert not any(failures_by_seed), (task_name, variant)
        assert cpu_seconds_per_seed < lesson.course.settings.limits.seconds / 2, (task_name, variant)
