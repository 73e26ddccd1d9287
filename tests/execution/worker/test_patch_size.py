import functools

from hypothesis import given, settings
from hypothesis import strategies as st

from beadbox.execution.worker.repair.patch_size import is_replacement, measure_patch

SOLUTION = """def total(numbers):
    result = 0
    for number in numbers:
        if number > 0:
            result += number * number
    return result
"""


@functools.cache
def compute_distance(old, new):
    if not old or not new:
        return len(old + new)
    replacement = compute_distance(old[1:], new[1:]) + (old[0] != new[0])
    return min(replacement, compute_distance(old[1:], new) + 1, compute_distance(old, new[1:]) + 1)


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("abc", max_size=12), st.text("abc", max_size=12))
def test_the_patch_size_is_the_levenshtein_distance(old, new):
    assert measure_patch(" ".join(old), " ".join(new)) == compute_distance(old, new)


def test_comments_do_not_count_and_indentation_does():
    assert measure_patch(SOLUTION, SOLUTION.replace("= 0", '= 0  # "start"\n    """Text."""\n')) == 0
    assert measure_patch(SOLUTION, SOLUTION.replace("    return", "            return")) == 1


def test_the_solution_is_no_repair_of_another_program():
    other = "def total(numbers):\n    return max(sorted(numbers)[1:])\n"
    long_other = other + "    print(sorted(numbers), min(numbers), max(numbers), len(numbers), sum(numbers))\n" * 3
    assert is_replacement(other, SOLUTION, [SOLUTION])
    assert is_replacement(long_other, SOLUTION + long_other.partition("\n")[2], [SOLUTION])
    assert not is_replacement(SOLUTION.replace("number * number", "number"), SOLUTION, [SOLUTION])
