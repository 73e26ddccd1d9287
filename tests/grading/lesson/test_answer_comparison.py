"""Answers whose score depends on how they are parsed, compared or diagnosed."""

import shutil

import pytest

from beadbox.authoring.builder import load_or_build_lesson
from beadbox.core.course import Course
from beadbox.core.files import write_file
from class_grading import get_failed_tasks, grade_class
from simulated_class import FIRST
from support import ENTROPY, create_solved_notebook, get_cell_index

OZONE = "07-carseats-and-ozone"
WRONG_SURPRISE = "def surprise(p):\n    return math.log(1 / p)"
COMPUTED_BITS = "spinner_bits = entropy(list(range(32)))"
COUNTING_LOOP = "    for x in labels:\n        result[x] = result.get(x, 0) + 1\n"
NEEDS_TEACHER = "needs_teacher"

# By group and student: the changed answer cells, and the expected status of each task that loses its point.
CASES = {
    "variable": {
        "letter": ({"doubled_box": 'a = "C"\ndoubled_box = a'}, {}),
        "wrong-letter": ({"doubled_box": 'c = "A"\ndoubled_box = (c)'}, {"doubled_box": "wrong"}),
        "quoted": ({"doubled_box": 'c = "A"\ndoubled_box = "c"'}, {}),
    },
    "ambiguous": {
        "two-letters": ({"doubled_box": 'doubled_box = "c) ili a)"'}, {"doubled_box": NEEDS_TEACHER}),
        "bare-letters": ({"doubled_box": "doubled_box = c. ili b"}, {"doubled_box": NEEDS_TEACHER}),
        "bytes": ({"spinner_bits": 'spinner_bits = "5 bytes"'}, {"spinner_bits": NEEDS_TEACHER}),
        "bare-unit": ({"spinner_bits": "spinner_bits = 5 thousand"}, {"spinner_bits": NEEDS_TEACHER}),
        "clear": ({"doubled_box": "doubled_box = (c)", "spinner_bits": "spinner_bits = 5,0 bita"}, {}),
        "article": ({"doubled_box": 'doubled_box = "c) it\'s a constant"'}, {}),
    },
    "dependency": {
        "wrong": ({"surprise": WRONG_SURPRISE, "spinner_bits": COMPUTED_BITS}, {"surprise": "wrong"}),
        "raises": ({"surprise": "def surprise(p): return p / 0", "spinner_bits": COMPUTED_BITS}, {"surprise": "error"}),
        "both-wrong": (
            {"surprise": WRONG_SURPRISE, "spinner_bits": COMPUTED_BITS.replace("32", "16")},
            {"surprise": "wrong", "spinner_bits": "wrong"},
        ),
    },
    "no-shortcut": {
        "own-class": (
            {
                "counts": f"class Counter(dict): pass\ndef counts(labels):\n    result = Counter()\n"
                f"{COUNTING_LOOP}    return result"
            },
            {},
        ),
        "own-attribute": (
            {
                "counts": f"class Box: pass\ndef counts(labels):\n    box = Box()\n"
                f"    result = box.value_counts = {{}}\n{COUNTING_LOOP}    return box.value_counts"
            },
            {},
        ),
        "one-step": (
            {
                "counts": "import numpy as np\ndef counts(labels):\n"
                "    return {x: np.sum([y == x for y in labels]) for x in labels}"
            },
            {},
        ),
        "unused-import": (
            {"counts": f"def counts(labels):\n    import numpy\n    result = {{}}\n{COUNTING_LOOP}    return result"},
            {},
        ),
    },
    "shortcut": {
        "local-import": (
            {
                "counts": "def counts(labels):\n    import numpy as n\n"
                "    return {k: v for k, v in zip(*n.unique(labels, return_counts=True))}"
            },
            {"counts": "wrong"},
        ),
        "method": (
            {"counts": "import pandas as pd\ndef counts(labels): return pd.Series(labels).value_counts()"},
            {"counts": "wrong"},
        ),
        "in-class": (
            {
                "counts": "import collections\nclass Box:\n"
                "    def tally(self, x): return collections.Counter(x)\ndef counts(x): return Box().tally(x)"
            },
            {"counts": "wrong"},
        ),
    },
    "float32": {
        "right": ({"surprise": "import numpy as np\ndef surprise(p): return np.float32(-np.log2(p))"}, {}),
        "wrong": (
            {"surprise": "import numpy as np\ndef surprise(p): return np.float32(-np.log2(p)) * 1.0001"},
            {"surprise": "wrong"},
        ),
    },
    "honest": {
        "rounded": (
            {"probabilities": "def probabilities(x): return {k: round(x.count(k) / len(x), 2) for k in x}"},
            {"probabilities": "wrong"},
        ),
        "narrow": ({"counts": "def counts(x): return {k: min(x.count(k), 3) for k in x}"}, {"counts": "wrong"}),
    },
    "lookup": {
        "by-length": (
            {"counts": "def counts(x): return {4: {'red': 3, 'blue': 1}, 3: {6: 2, 2: 1}}.get(len(x), {'blue': 1})"},
            {"counts": "wrong"},
        ),
    },
    "library": {
        "above": (
            {"surprise": "from absent_library import log2\ndef surprise(p): return -log2(p)"},
            {"surprise": NEEDS_TEACHER},
        ),
        "inside": (
            {"surprise": "def surprise(p):\n    import absent_library\n    return absent_library.f(p)"},
            {"surprise": NEEDS_TEACHER},
        ),
        "question": (
            {"spinner_bits": "import absent_library as a\nspinner_bits = a.log2(32)"},
            {"spinner_bits": NEEDS_TEACHER},
        ),
    },
    "student-error": {
        "misspelt": ({"surprise": "import maths\ndef surprise(p): return -maths.log2(p)"}, {"surprise": "error"}),
        "misspelt-name": (
            {"surprise": "from math import log_2\ndef surprise(p): return -log_2(p)"},
            {"surprise": "error"},
        ),
        "unused": ({"surprise": "import absent_library\ndef surprise(p): return -log2(p)"}, {"surprise": "error"}),
    },
}


@pytest.fixture(scope="module")
def results(small_course, lessons, tmp_path_factory):
    course = Course(shutil.copytree(small_course.root, tmp_path_factory.mktemp("comparison") / "course"))
    submissions = {
        f"{group}-{student}": create_solved_notebook(lessons(ENTROPY), **answers)
        for group, cases in CASES.items()
        for student, (answers, _) in cases.items()
    }
    return grade_class(course, ENTROPY, submissions)


@pytest.mark.parametrize("group", CASES)
def test_each_answer_gets_the_expected_status(results, group):
    actual = {student: get_failed_tasks(results[f"{group}-{student}"]) for student in CASES[group]}
    assert actual == {student: expected for student, (_, expected) in CASES[group].items()}


def test_only_a_lookup_table_of_the_examples_raises_the_lookup_alert(results):
    assert [student for student, result in results.items() if "looked up" in str(result["alerts"])] == [
        "lookup-by-length"
    ]
    assert "rounded" in results["honest-rounded"]["tasks"]["probabilities"]["message"]


def test_a_missing_library_is_named_in_an_alert(results):
    for student in CASES["library"]:
        (alert,) = results[f"library-{student}"]["alerts"]
        assert "`absent_library`, which the grader does not have" in alert


def test_code_for_pandas_2_needs_manual_grading_and_the_alert_names_the_cause(course, lessons):
    pytest.importorskip("pandas", "3")
    function_prefix = "def with_dummies(table, name):\n    result = table.drop(columns=name)\n"
    function_prefix += "    for word in sorted(set(table[name]))[1:]:\n        result[name + word] = 0\n"
    bodies = {
        "chained": "result[name + word][table[name] == word] = 1",
        "removed": "result[name + word] = table[[name]].applymap(lambda x: int(x == word))[name]",
        "view": "column = result[name + word]; column[table[name] == word] = 1",
        "wrong": "pass",
    }
    submissions = {
        student: create_solved_notebook(
            lessons(OZONE), with_dummies=f"{function_prefix}        {body}\n    return result"
        )
        for student, body in bodies.items()
    }
    saved_output = {
        "output_type": "display_data",
        "data": {"text/plain": ["✓ `with_dummies` is right on all 3 examples."]},
    }
    submissions["view"]["cells"][get_cell_index(submissions["view"], "check_with_dummies")]["outputs"] = [saved_output]
    results = grade_class(course, OZONE, submissions)
    for student, cause in {"chained": "chained assignment", "removed": "applymap", "view": "version of pandas"}.items():
        assert get_failed_tasks(results[student]) == {"with_dummies": NEEDS_TEACHER}
        assert cause in results[student]["alerts"][0]
    assert (get_failed_tasks(results["wrong"]), results["wrong"]["alerts"]) == ({"with_dummies": "wrong"}, [])


def test_any_order_accepts_every_assignment_of_items_to_patterns(course):
    lesson_source = (
        "# Pairs\n\n```python\nfrom beadkit import check\n```\n\nReturn a pair.\n\n```python\n"
        'def pair(n):\n    """A pair."""\n    return [n + 1, n]\n```\n'
    )
    checks_source = """from beadbox.declare import AnyOrder, Checks, OneOf
lesson = Checks()
lesson.task("pair", examples=["pair(1)"], inputs=lambda rng: [(5,)], expect=lambda n: AnyOrder([OneOf([n, n + 1]), n]))
"""
    write_file(course.get_authored_directory("17-pairs") / "lesson.md", lesson_source)
    write_file(course.get_authored_directory("17-pairs") / "checks.py", checks_source)
    answers = {"ascending": "[n, n + 1]", "twice": "[n, n]", "missing": "[n + 1, n + 1]", "extra": "[n, n + 1, n]"}
    scripts = {student: {"work.py": f"def pair(n): return {answer}"} for student, answer in answers.items()}
    scores = {student: result["score"] for student, result in grade_class(course, "17-pairs", scripts).items()}
    assert scores == {"ascending": 1, "twice": 1, "missing": 0, "extra": 0}


def test_numpy_may_do_one_step_of_a_task_but_not_its_loop(course):
    lesson = load_or_build_lesson(course, "11-sorting-toys")
    bodies = {
        "own-loop": "[np.average([point[i] for point in points]) for i in range(len(points[0]))]",
        "positional-axis": "[float(x) for x in np.mean(points, 0)]",
        "no-loop": "list(np.array(points).sum(0) / len(points))",
    }
    notebooks = {
        student: create_solved_notebook(lesson, centre=f"import numpy as np\ndef centre(points): return {body}")
        for student, body in bodies.items()
    }
    results = grade_class(course, lesson.name, notebooks)
    mistakes = {student: result["tasks"]["centre"]["mistake"] for student, result in results.items()}
    assert mistakes == {"own-loop": None, "positional-axis": "library-shortcut", "no-loop": "library-shortcut"}


def test_a_failing_input_near_a_boundary_is_shown_at_full_precision(simulated_class):
    simulated_class.edit_file(
        f"notebooks/{FIRST}/checks.py", "    for length in", "    yield ([5.000000001],)\n    for length in"
    )
    simulated_class.write_submission(
        "s01", simulated_class.create_notebook("return 0 if numbers == [5.000000001] else sum(numbers) / len(numbers)")
    )
    simulated_class.run_command("grade", FIRST)
    assert "mean([5.000000001])" in simulated_class.read_feedback("s01")


def test_a_correct_but_slow_dependency_fails_no_task(course, lessons):
    (course.root / "beadbox.toml").write_text("[limits]\nseconds = 1")
    slow_function = (
        "import time\ndef table_entropy(table):\n    time.sleep(0.01)\n    return entropy(column(table, -1))"
    )
    result = grade_class(
        course, ENTROPY, {"s01": create_solved_notebook(lessons(ENTROPY), table_entropy=slow_function)}
    )["s01"]
    assert get_failed_tasks(result) == {} and "slow on large inputs" in result["tasks"]["calmest"]["message"]
