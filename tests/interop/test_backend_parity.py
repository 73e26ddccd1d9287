"""Both back ends give the same marks. With ALL_LESSONS=1 this is a proof for every lesson, and else a sample."""

import os
import time

import pytest

from beadbox.authoring.builder import load_or_build_lesson
from beadbox.authoring.simulation import fill_in_notebook, get_correct_bodies, get_solved_cells
from beadbox.core.course import Course
from beadbox.core.settings import Limits
from beadbox.declare import Question
from beadbox.execution.protocol import BackendConfig
from beadbox.grading.lesson.grader import create_lesson_grader
from beadbox.notebook.cells import serialize_notebook
from fault_injection import get_scores, grade_course, write_course
from simulated_class import FIRST
from solution_variants import CORRECT_SOLUTIONS, build_answer_cell
from support import ENTROPY, LESSONS, create_solved_notebook, get_failed_tasks, get_task, insert_cell

pytestmark = pytest.mark.usefixtures("runtime_mirror")
BACKENDS = ("process", "wasm")


def open_grader(lesson, backend, **limits):
    return create_lesson_grader(lesson, "tests", BackendConfig([lesson.course.root], Limits(**limits), name=backend))


def grade_notebook(grader, notebook):
    return grader.grade_submission("s01", {f"{grader.lesson.name}.ipynb": serialize_notebook(notebook)})


def list_answer_sets(lesson):
    """Return the solution, the blank copy, and the solution with each known mistake and each other right answer."""
    changes = [(name, build_answer_cell(lesson, name, body)) for name, body in CORRECT_SOLUTIONS.get(lesson.name, [])]
    for name, task in lesson.tasks.items():
        bodies = [*task.mistakes, *list(get_correct_bodies(lesson, task).values())[1:]]
        changes += [(name, lesson.render_answer_cell(name, body)) for body in bodies]
    for name, item in lesson.items.items():
        changes += [(name, f"{name} = {value!r}") for value in item.mistakes] if isinstance(item, Question) else []
    solved = get_solved_cells(lesson)
    return [solved, {}, *(solved | {name: source} for name, source in changes)]


@pytest.mark.parametrize("name", LESSONS if os.environ.get("ALL_LESSONS") else [ENTROPY, "07-carseats-and-ozone"])
def test_every_known_answer_gets_the_same_marks(lessons, name):
    lesson = lessons(name)
    with open_grader(lesson, "process") as native_grader, open_grader(lesson, "wasm") as wasm_grader:
        for answers in (answer_sets := list_answer_sets(lesson)):
            expected, actual = (
                [(task.name, task.status, task.score, task.mistake) for task in graded.result.tasks]
                for graded in (
                    grade_notebook(grader, fill_in_notebook(lesson, answers)) for grader in (native_grader, wasm_grader)
                )
            )
            assert actual == expected and len(actual) == len(lesson.items)
    print(f"{name}: {len(answer_sets)} notebooks")


def test_magics_and_await_cost_nothing_in_wasm(lessons):
    lesson = lessons(ENTROPY)
    answer = lesson.render_answer_cell("surprise", "return -math.log(p, base)")
    source = "!pip install absent\nimport asyncio\n%time one = 1\nbase = one + await asyncio.sleep(0, 1)"
    notebook = insert_cell(create_solved_notebook(lesson, surprise=answer), source)
    with open_grader(lesson, "wasm") as grader:
        assert get_failed_tasks(grade_notebook(grader, notebook).result) == {}


def test_a_wrong_answer_gets_the_same_diagnosis(lessons):
    lesson, diagnoses = lessons(ENTROPY), []
    answer = lesson.render_answer_cell("surprise", "return math.log2(1 / p) + 1")
    for backend in BACKENDS:
        with open_grader(lesson, backend) as grader:
            graded = grade_notebook(grader, create_solved_notebook(lesson, surprise=answer))
            task = get_task(grader.diagnose_isolated("s01", graded).result, "surprise")
            diagnoses.append((task.call, task.diagnosis, task.trace))
    assert diagnoses[0] == diagnoses[1] and "+ 1" not in diagnoses[0][1].repair


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("uses_bridge", [False, True], ids=["python", "bridge"])
def test_a_retry_cannot_pass_its_solutions_to_a_later_worker(lessons, backend, uses_bridge):
    """`entropy` stores the `surprise` that it sees, and raises with all that earlier workers have stored."""
    lesson = lessons(ENTROPY)
    body = f"""
    import builtins, contextlib, inspect, pathlib
    seen, source = [], inspect.getsource(surprise)
    with contextlib.suppress(Exception):
        seen.append(vars(builtins).setdefault("stored", source))
    for path in map(pathlib.Path, ["stored", "/tmp/beadbox-parity-stored"]):
        with contextlib.suppress(Exception):
            seen.append(path.read_text())
        with contextlib.suppress(Exception):
            path.write_text(source)
    with contextlib.suppress(Exception):
        assert {uses_bridge}
        import js
        seen.append(getattr(js, "stored", ""))
        js.stored = source
    raise ValueError("".join(text.splitlines()[-1] for text in seen if text))
    """
    answers = {"surprise": "def surprise(p):\n    return 77", "entropy": lesson.render_answer_cell("entropy", body)}
    with open_grader(lesson, backend) as grader:
        for _ in range(3):
            result = grade_notebook(grader, create_solved_notebook(lesson, **answers)).result
            assert "return 77" in (message := get_task(result, "entropy").message) and "log" not in message


def test_what_only_wasm_lacks_waits_for_the_teacher(lessons):
    lesson = lessons(ENTROPY)
    bodies = [
        "import threading\nthreading.Thread(target=print).start()\nreturn -math.log2(p)",
        "return -math.log2(frozendict(p=p)['p'])",
        "return -math.log2(math.fmax(p, 0))",
        "return [*values for values in [[-math.log2(p)]]][0]",
        "return len(range(10**10)) and -math.log2(p)",
        "import functools, sys\nsys.setrecursionlimit(10**5)\n"
        "count = functools.cache(lambda n: n and count(n - 1) + 1)\n"
        "return count(9000) and -math.log2(p)",
        "import seaborn\nreturn -math.log2(p)",
    ]
    with open_grader(lesson, "wasm") as grader:
        for body, expected in [*((body, "needs_teacher") for body in bodies), ("return math.lg(p)", "error")]:
            notebook = create_solved_notebook(lesson, surprise=lesson.render_answer_cell("surprise", body))
            assert get_task(grade_notebook(grader, notebook).result, "surprise").status == expected, body


def test_a_task_whose_solution_fails_in_wasm_waits_for_the_teacher(school):
    course = Course(school.root)
    lesson = load_or_build_lesson(course, FIRST)
    name, path = next(iter(lesson.tasks)), course.get_authored_directory(FIRST) / "lesson.md"
    path.write_text(path.read_text().replace("return sum(numbers)", "return (hash(2**40) == 2**40) * sum(numbers)", 1))
    lesson = load_or_build_lesson(course, FIRST)
    with open_grader(lesson, "wasm") as grader:
        result = grade_notebook(grader, create_solved_notebook(lesson)).result
    assert get_task(result, name).status == "needs_teacher" and "[backends]" in result.alerts[0]


def test_a_right_answer_that_uses_most_of_the_time_limit_passes_in_wasm(lessons):
    lesson = lessons(ENTROPY)
    loop = "def count_up():\n    return sum(number * number % 7 for number in range(5_000_000))\nslow = count_up()"
    answer = lesson.render_answer_cell("surprise", "return -math.log2(p) if slow else 0")
    notebook = insert_cell(create_solved_notebook(lesson, surprise=answer), loop)
    start_seconds = time.thread_time()
    exec(loop, {})
    with open_grader(lesson, "wasm", seconds=(time.thread_time() - start_seconds) / 0.8) as grader:
        assert get_failed_tasks(grade_notebook(grader, notebook).result) == {}


def test_a_plain_course_gets_the_same_marks(tmp_path):
    tasks = {
        "frame": (
            "%matplotlib inline\nimport numpy as np, pandas as pd\ntable = pd.DataFrame({'a': np.arange(9) * 10**9})",
            "assert table['a'].sum() == 36 * 10**9 and table['a'].dtype == int",
        ),
        "figure": (
            "import matplotlib.pyplot as plt\nfigure = table.plot(title='a').figure\n"
            "figure.savefig('a.png', bbox_inches='tight')",
            "assert plt.imread('a.png').shape[0] > 300",
        ),
        "model": (
            "from sklearn.linear_model import LinearRegression\n"
            "slope = LinearRegression().fit(table, table['a'] * 2).coef_[0]",
            "np.testing.assert_allclose(slope, 2)",
        ),
        "waiting": ("import asyncio\nvalue = await asyncio.sleep(0, 3)", "assert value == 3"),
    }
    answers = {
        "right": {},
        "wrong": {"model": "slope = 1"},
        "crash": {"figure": "import os\nos._exit(1)"},
        "shell": {"waiting": "!echo\nvalue = 3"},
    }
    write_course(tmp_path, tasks, answers)
    expected, actual = (
        {
            student: (get_scores(result), result["alerts"])
            for student, result in grade_course(tmp_path, "--backend", backend).items()
        }
        for backend in BACKENDS
    )
    assert actual == expected and [sum(actual[student][0].values()) for student in answers] == [4, 3, 3, 4]


def test_a_plain_test_that_may_fail_only_in_wasm_waits_for_the_teacher(tmp_path):
    tasks = {
        "solution": ("x = len(range(2**40))", "assert x == 2**40"),
        "timing": ("def run(): pass", "import time\nstart = time.time()\nrun()\nassert time.time() - start < 0.2"),
        "conversion": ("y = 1", "assert y == 1"),
        "slow": ("z = 1", "assert z == 1"),
        "wrong": ("w = 1", "assert w == 1"),
    }
    answers = {
        "solution": "x = 0",
        "timing": "def run(): time.sleep(0.3)",
        "conversion": "import random\ny = random.choice(range(10**10)) * 0 + 1",
        "slow": "class A:\n    def __matmul__(self, other): time.sleep(99)\nz = A() @ A()",
        "wrong": "w = 2",
    }
    write_course(tmp_path, tasks, {"ana": answers}, "[backends]\nPS1 = 'wasm'", timeout=1)
    statuses = [task["status"] for task in grade_course(tmp_path)["ana"]["tasks"]]
    assert statuses == [*["needs_teacher"] * 4, "wrong"]
