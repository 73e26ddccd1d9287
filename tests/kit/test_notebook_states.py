"""The self-check in an IPython shell, after the things that students do to a notebook."""

import json
import subprocess
import sys
import zipfile

import pytest

from beadbox.authoring.handout import write_handouts
from beadbox.core.course import Course
from support import ENTROPY, create_solved_notebook

# It runs each cell, which is an id and a source, and prints what the last one displays.
SHELL_SCRIPT = """
import contextlib, io, json, sys
import IPython.display
from IPython.core.interactiveshell import InteractiveShell
shell, displays = InteractiveShell.instance(), []
IPython.display.display = lambda bundle, raw=False: displays.append(bundle)
for cell_id, source in json.loads(sys.stdin.read()):
    displays.clear()
    with contextlib.redirect_stdout(io.StringIO()):
        shell.run_cell(source, store_history=True, cell_id=cell_id)
print(json.dumps(displays[-1]))
"""
IMPORTS = ("imports", "import math\nfrom beadkit import check, load")
SURPRISE = "def surprise(p):\n    return math.log2(1 / p)"
ENTROPY_CODE = "def entropy(x):\n    return sum(x.count(k) / len(x) * surprise(x.count(k) / len(x)) for k in set(x))"
COLUMN = "def column(table, index):\n    return [row[index] for row in table]"
REVERSED_COLUMN = """def column(table, index):
    values = []
    for row in table:
        values.append(row[index])
    values.reverse()
    return values"""


@pytest.fixture(scope="module")
def handout_directory(small_course, tmp_path_factory):
    directory = tmp_path_factory.mktemp("notebook")
    course = Course(small_course.root.copy(directory / "course"))
    zipfile.ZipFile(write_handouts(course, ENTROPY)[0]).extractall(directory)
    return directory / ENTROPY


@pytest.fixture
def run_cells(handout_directory):
    def run_cells(*cells):
        command = [sys.executable, "-X", "utf8", "-c", SHELL_SCRIPT]
        options = {"input": json.dumps(cells), "capture_output": True, "encoding": "utf-8", "timeout": 120}
        process = subprocess.run(command, cwd=handout_directory, check=True, **options)
        return json.loads(process.stdout)

    return run_cells


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        (
            "surprise",
            [SURPRISE, SURPRISE.replace("):", ")")],
            "did not run. Mend it, and run it again.\nPython cannot read its line 1",
        ),
        ("surprise", [SURPRISE.replace("def ", "Def ")], "✗ The cell with `surprise` did not run"),
        ("surprise", [SURPRISE.replace("):", ")"), SURPRISE], "✓"),
        ("surprise", [f"{SURPRISE}\nprint(surprise(0))"], "✓"),
        ("surprise", [SURPRISE, f"import mth\n{SURPRISE}"], "did not run"),
        ("surprise", [SURPRISE, ("scratch", "print(surprise(1)")], "✓"),
        ("surprise", [SURPRISE, ("entropy", "def entropy(x)\n    surprise = 0")], "✓"),
        ("surprise", [SURPRISE, f"%%time\n{SURPRISE}"], "✓"),
        ("surprise", [f"from math import {names}\ndef surprise(p): return -log2(p)" for names in ("log2", "*")], "✓"),
        ("surprise", ["async def surprise(p): return 1"], "coroutine"),
        ("surprise", ["def surprise(p): return 10**5000"], "about 5000 digits"),
        ("surprise", [SURPRISE, SURPRISE.replace("surprise", "bits")], "no cell defines any more"),
        (
            "surprise",
            ["two = 2\ndef surprise(p): return -math.log(p, two)", "def surprise(p): return -math.log(p, two)"],
            "It uses `two`, which no cell defines",
        ),
        (
            "surprise",
            ["def surprise(p):\n    raise NotImplementedError()\n    return -math.log2(p)"],
            "Delete the line `raise",
        ),
        ("surprise", ["def surprise(p):\n    return log2(1 / p)"], "`log2` belongs to the module `math`"),
        ("surprise", ["def surprise(p):\n    return float(input())"], "Do not ask with `input()`"),
        ("doubled_box", ["doubled_box = 'A'", "doubled_box = C"], "A letter needs quotes"),
        ("column", [COLUMN, ("scratch", "column = column([[1]], 0)")], "`column` is no longer a function"),
        ("entropy", [("surprise", SURPRISE.replace("log2", "log")), ENTROPY_CODE], "Mend `surprise` first"),
        (
            "entropy",
            [("surprise", SURPRISE), ("surprise", "def surprise(p)"), ENTROPY_CODE],
            "The cell with `surprise` did not run",
        ),
        (
            "column",
            [REVERSED_COLUMN],
            "reverse order.\nLook at line 5.",
        ),
        (
            "surprise",
            ["def half(p):\n    return 1 * p\ndef surprise(p):\n    return math.log2(half(p)) + 0 * 7\n"],
            "Your line: ",
        ),
    ],
)
def test_the_check_reports_the_state_of_the_notebook(run_cells, name, cells, expected):
    cells = [cell if isinstance(cell, tuple) else (name, cell) for cell in cells]
    assert expected in run_cells(IMPORTS, *cells, ("check", f"check({name!r})"))["text/plain"]


@pytest.mark.parametrize(
    "loop",
    [
        "while p < 2:\n        bits += 1",
        "while p < 2:\n        print(bits)",
        "while p < 2:\n        try:\n            while True: pass\n        except BaseException:\n            pass",
        "while True:\n        seen += seen",
        "while bits != -1:\n        bits += 1",
        "for item in seen:\n        seen.append(item)",
    ],
)
def test_an_endless_loop_is_stopped_and_located(run_cells, loop):
    code = f"def surprise(p):\n    bits, seen = 0, [p]\n    {loop}\n    return bits"
    text = run_cells(IMPORTS, ("surprise", code), ("check", "check('surprise')"))["text/plain"]
    assert "It was stopped" in text and len(text) < 1200
    assert "Look at line 3." in text or "Look at line 4." in text


@pytest.mark.parametrize(
    "loop",
    ["for _ in range(400_000):\n        pass", "sum([\n        1\n        for _ in range(400_000)\n    ])"],
)
def test_a_long_loop_that_ends_is_not_stopped(run_cells, loop):
    code = f"def surprise(p):\n    if p == 1:\n        return 0\n    {loop}\n    return -math.log2(p)"
    assert run_cells(IMPORTS, ("surprise", code), ("check", "check('surprise')"))["text/plain"].startswith("✓")


def test_the_search_changes_no_variable_that_an_edit_names(run_cells):
    code = "tally1 = {}\ndef counts(labels):\n    for x in labels:\n        tally[x] = 1\n    return tally"
    assert (
        run_cells(
            IMPORTS, ("counts", code), ("check", "check('counts')\nimport IPython\nIPython.display.display(tally1)")
        )
        == {}
    )


@pytest.mark.skipif(sys.platform != "linux", reason="`ru_maxrss` is in kilobytes only there")
@pytest.mark.parametrize("iterable", ["itertools.count()", "range(10**8)", "range(99999999)"])
def test_the_search_makes_no_huge_allocation(run_cells, iterable):
    code = f"import itertools\ndef column(table, index):\n    for i in {iterable}:\n        break\n    return [i]"
    check = "check('column')\nimport IPython, resource\nIPython.display.display(resource.getrusage(0).ru_maxrss)"
    limit = "import resource\nresource.setrlimit(resource.RLIMIT_AS, (3 * 2**30, 3 * 2**30))"
    start = "import IPython, resource\nIPython.display.display(resource.getrusage(0).ru_maxrss)"
    growth = run_cells(("limit", limit), IMPORTS, ("column", code), ("check", check)) - run_cells(("start", start))
    assert growth < 200_000


def test_the_search_leaves_variables_alone_and_the_table_is_escaped(run_cells):
    code = "log = []\ndef column(table, index):\n    text = '<b>'\n    log.insert(0, index)\n    return table"
    check = "from beadkit.self_check import run_self_check as run\nfrom beadkit.resources import find_context\n"
    check += "run(find_context(), 'column', globals(), explains=False)\nlength = len(log)\ncheck('column')"
    html = run_cells(IMPORTS, ("column", code), ("check", check))["text/html"]
    assert "step by step" in html and "&#x27;&lt;b&gt;&#x27;" in html
    growth = run_cells(
        IMPORTS,
        ("column", code),
        ("check", check),
        ("last", "import IPython\nIPython.display.display(len(log) / length)"),
    )
    assert growth == 2


def test_a_new_kernel_says_to_run_all_cells(run_cells, lessons):
    check_cell = next(cell["source"] for cell in lessons(ENTROPY).release["cells"] if cell["id"] == "check_surprise")
    assert "Run All Cells" in run_cells(("check", check_cell))["text/plain"]
    assert "waits for `math`" in run_cells(("surprise", SURPRISE), ("check", check_cell))["text/plain"]


def test_the_summary_lists_what_is_missing(run_cells, handout_directory, lessons):
    def run_summary(notebook, is_saved=True):
        (handout_directory / "saved.ipynb").write_text(json.dumps(notebook))
        cells = [(cell["id"], cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"]
        cells = [cell for cell in cells if not cell[1].startswith("show(")]
        session = ("session", f"__session__ = {'school/saved.ipynb' if is_saved else ''!r}")
        return run_cells(session, *cells)["text/plain"]

    lesson = lessons(ENTROPY)
    assert run_summary(create_solved_notebook(lesson, "Student A")).startswith("✓ Everything is done")
    assert "? `rare_bead` is a written answer" in run_summary(
        create_solved_notebook(lesson, "Student A"), is_saved=False
    )
    answers = {"loaded_die": "def loaded_die(sixes): return []", "rare_bead": "YOUR ANSWER HERE"}
    lines = run_summary(create_solved_notebook(lesson, **answers)).split("\n")
    assert lines[0] == "… 3 things to do before you hand in."
    assert [line[:19] for line in lines[1:] if line[0] != "✓"] == [
        "✗ Type your name be",
        "✗ `loaded_die` is n",
        "… `rare_bead` is no",
    ]
