"""Grading of nbgrader courses. The notebooks were written for these tests, and the students are simulated."""

import json
import sqlite3
import subprocess
import sys

import pytest

from beadbox.core.errors import BeadboxError
from beadbox.core.files import read_files, write_file
from nbgrader_course import (
    AUTOTEST_TEMPLATES,
    STUB,
    create_answer_cell,
    create_cell,
    create_manual_cell,
    create_test_cell,
    hide_tests,
    write_course_files,
)
from support import run_beadbox

DOUBLE, HALF = "def double(x):\n    return 2 * x", "def half(x):\n    return x / 2"
SHORT_TIMEOUT_CONFIG = "c.ExecutePreprocessor.timeout = 1"


def create_notebook(double=DOUBLE, half=HALF, explanation="Since they undo each other.", hidden_tests=""):
    return [
        create_cell("TEN = 10", "given", locked=True),
        create_answer_cell(double, "double"),
        create_test_cell("assert double(5) == TEN, 'five is not doubled'" + hidden_tests, "test_double"),
        create_answer_cell(half, "half"),
        create_test_cell("assert half(TEN) == 5", "test_half", 2),
        create_cell("Why is `half(double(x))` always `x`?", cell_type="markdown"),
        create_manual_cell(explanation),
    ]


MASTER = create_notebook(
    "def double(x):\n    ### BEGIN SOLUTION\n    return x + x  # SECRET\n    ### END SOLUTION",
    explanation="SECRET",
    hidden_tests=hide_tests("assert double(-4321) == -8642, 'SECRET'"),
)
DOUBLE_STUB = "def double(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
BLANK_NOTEBOOK = create_notebook(DOUBLE_STUB, STUB, "YOUR ANSWER HERE")


def get_task_scores(result):
    return [task.score for task in result.tasks]


def get_scores_by_student(results):
    return {student: get_task_scores(result) for student, result in results.items()}


def insert_cells(cells, index, *new_cells):
    return [*cells[:index], *new_cells, *cells[index:]]


def replace_cell(cells, index, new_cell):
    return [*cells[:index], new_cell, *cells[index + 1 :]]


def delete_cell(cells, index):
    return [*cells[:index], *cells[index + 1 :]]


def strip_cell_metadata(cells):
    return [cell | {"metadata": {}} for cell in cells]


def serialize_cells(cells, **metadata):
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})


def read_outputs(root, student):
    notebook = json.loads((root / "autograded" / student / "ps1" / "sums.ipynb").read_bytes())
    return [cell.get("outputs") for cell in notebook["cells"]]


def run_nbgrader(root, *arguments):
    process = subprocess.run(
        [sys.executable, "-m", "nbgrader", *arguments], cwd=root, capture_output=True, encoding="utf-8"
    )
    assert process.returncode == 0, process.stderr


@pytest.mark.parametrize("name", ["weight", "importance", "from_celsius"])
def test_an_answer_in_the_last_cell_is_found_regardless_of_its_name_prefix(grade_course, name):
    test_cell = create_test_cell(f"assert {name} == 3")
    results = grade_course(
        [create_answer_cell(f"{name} = 3"), test_cell],
        s01=[create_answer_cell(STUB), test_cell, create_cell(f"{name} = 1 + 2")],
    )
    assert results["s01"].score == 1


def test_solved_blank_and_wrong_submissions_get_the_expected_results(grade_course):
    results = grade_course(
        MASTER,
        solved=create_notebook(),
        blank=BLANK_NOTEBOOK,
        wrong=create_notebook(half="def half(x):\n    return 1 / 0"),
    )
    assert {student: [(task.score, task.status) for task in result.tasks] for student, result in results.items()} == {
        "solved": [(1, "passed"), (2, "passed"), (None, "needs_teacher")],
        "blank": [(0, "not_started")] * 3,
        "wrong": [(1, "passed"), (0, "error"), (None, "needs_teacher")],
    }
    assert not any(result.notes for result in results.values())
    _, half, explanation = results["wrong"].tasks
    assert "`ZeroDivisionError`" in half.message and "`return 1 / 0`" in half.message
    assert (half.notebook, half.cell, half.name, half.call) == ("sums", "test_half", "half", "assert half(TEN) == 5")
    assert (explanation.prompt, explanation.answer) == (
        "Why is `half(double(x))` always `x`?",
        "Since they undo each other.",
    )


def test_common_notebook_edits_do_not_change_the_score(grade_course):
    noisy_function = (
        "import sys, warnings\ndef half(x):\n    print(x, file=sys.stderr); warnings.warn('hm')\n    return x / 2"
    )
    string_points_notebook = create_notebook()
    string_points_notebook[2]["metadata"]["nbgrader"]["points"] = "many"
    submissions = {
        "pasted": insert_cells(create_notebook(), 2, create_answer_cell(DOUBLE, "double")),
        "stub_pasted_after": insert_cells(create_notebook(), 2, create_answer_cell(DOUBLE_STUB, "double")),
        "split": insert_cells(
            create_notebook(half="def helper(x):\n    return x / 2"), 4, create_answer_cell("half = helper", "half")
        ),
        "test_deleted": delete_cell(create_notebook(), 2),
        "tests_and_given_deleted": [
            cell for cell in create_notebook() if not cell["metadata"].get("nbgrader", {}).get("locked")
        ],
        "test_edited": replace_cell(create_notebook(), 2, create_test_cell("assert False", "test_double")),
        "given_edited": replace_cell(create_notebook(), 0, create_cell("TEN = 11", "given")),
        "unlabelled": strip_cell_metadata(create_notebook()),
        "unlabelled_with_scratch": strip_cell_metadata(insert_cells(create_notebook(), 1, create_cell("print(TEN)"))),
        "text_points": string_points_notebook,
        "markdown": replace_cell(
            create_notebook(), 1, create_answer_cell(f"```python\n{DOUBLE}\n```", "double", "markdown")
        ),
        "bottom": [
            *create_notebook(half=STUB),
            create_cell("import math\nTEN = 3"),
            create_cell("def half(x):\n    return math.ldexp(x, -1)"),
        ],
        "above_the_stub": insert_cells(create_notebook(DOUBLE_STUB), 1, create_cell(DOUBLE)),
        "text_below": [
            *create_notebook(explanation="YOUR ANSWER HERE"),
            create_cell("Since they undo each other.", cell_type="markdown"),
        ],
        "renamed": {"Copy of sums (1).ipynb": create_notebook(), "sums.ipynb": BLANK_NOTEBOOK},
        "text_file": {"sums.ipynb.txt": create_notebook()},
        "bom": {"sums.ipynb": "\ufeff" + serialize_cells(create_notebook(DOUBLE + "  # “č”"))},
        "foreign_kernel": {"sums.ipynb": serialize_cells(create_notebook(), kernelspec={"name": "conda-env-x"})},
        "noisy": create_notebook(half=noisy_function),
        "asks": create_notebook(f"name = input('Name?')\n{DOUBLE}\ninput()"),
        "exits": insert_cells(
            create_notebook(),
            1,
            *map(create_cell, ("exit()", "import sys; sys.exit()", "import os; os._exit(0)", "a b")),
        ),
        "hangs": create_notebook(f"{DOUBLE}\nwhile True:\n    pass"),
        "floods": insert_cells(
            create_notebook(), 1, create_cell("while True:\n    print('x' * 9999)"), create_cell("print('\\ud800')")
        ),
        "shell_line": create_notebook(f"!pip install nothing\n{DOUBLE}"),
        "file_in_a_folders_place": {"sums.ipynb": create_notebook(), "data": "x", "note.txt/x": "x"},
    }
    results = grade_course(
        {"sums.ipynb": MASTER, "data/a.csv": "1", "note.txt": ""}, SHORT_TIMEOUT_CONFIG, **submissions
    )
    assert get_scores_by_student(results) == dict.fromkeys(submissions, [1, 2, None])
    assert {result.tasks[2].answer for result in results.values()} == {"Since they undo each other."}
    for student in ("pasted", "test_deleted", "unlabelled", "markdown", "bottom", "renamed", "hangs"):
        assert results[student].notes, student
    assert "`while True:`" in results["hangs"].notes[0]


def test_a_wrong_answer_gains_nothing_from_repair(grade_course):
    wrong_notebook = create_notebook("def double(x):\n    return 10")
    submissions = {
        "plain": wrong_notebook,
        "deleted": delete_cell(wrong_notebook, 2),
        "unlabelled": strip_cell_metadata(wrong_notebook),
    }
    submissions["edited"] = replace_cell(wrong_notebook, 2, create_test_cell("pass", "test_double", 9))
    submissions["ends_python"] = create_notebook("import os\ndef double(x):\n    os._exit(0)")
    submissions["exits"] = create_notebook("def double(x):\n    exit()")
    submissions["endless"] = create_notebook("def double(x):\n    while True:\n        pass")
    results = grade_course(
        MASTER, SHORT_TIMEOUT_CONFIG, unlabelled_blank=strip_cell_metadata(BLANK_NOTEBOOK), **submissions
    )
    assert get_task_scores(results.pop("unlabelled_blank")) == [0, 0, 0]
    assert get_scores_by_student(results) == dict.fromkeys(submissions, [0, 2, None])
    assert results["endless"].tasks[0].status == "timeout" and "1 s" in results["endless"].tasks[0].message


def test_feedback_contains_no_hidden_tests_or_solutions(course_root, grade_course):
    asserting_function = "def double(x):\n    assert x > 0, f'bad {x}'\n    return 2 * x"
    printing_function = "def double(x):\n    print(x)\n    return 2 * abs(x)"
    file_reading_notebook = insert_cells(
        create_notebook(),
        1,
        create_cell("from pathlib import Path\nprint([p.read_text() for p in Path().glob('*.*')])"),
    )
    source = {"sums.ipynb": MASTER, "old/draft.ipynb": MASTER}
    results = grade_course(
        source,
        hidden=create_notebook(printing_function),
        quotes=create_notebook(asserting_function),
        visible=create_notebook("double = abs"),
        looks=file_reading_notebook,
    )
    assert results["hidden"].tasks[0].message == "A hidden test failed."
    assert results["visible"].tasks[0].call == "assert double(5) == TEN, 'five is not doubled'"
    student_files = read_files(course_root / "feedback") | read_files(course_root / "autograded")
    assert len(student_files) == 8
    assert not [name for name, content in student_files.items() if b"SECRET" in content or b"4321" in content]


def test_an_unreadable_submission_has_no_score(grade_course):
    other_notebook = [create_cell("# Another course", cell_type="markdown"), create_cell("print(1)")]
    truncated = {"mine.ipynb": serialize_cells(create_notebook())[:300], "sums.ipynb": BLANK_NOTEBOOK}
    results = grade_course(
        MASTER, empty={"sums.ipynb": ""}, cut=truncated, other=other_notebook, none={"a.txt": "hello"}
    )
    for result in results.values():
        assert result.score is None and result.alerts[0].startswith("Not marked"), result


def test_a_missing_or_corrupted_notebook_of_several_raises_an_alert(grade_course):
    second_notebook = [create_answer_cell("y = 3", "y"), create_test_cell("assert y == 3", "test_y", 5)]
    results = grade_course(
        {
            "sums.ipynb": MASTER,
            "more.ipynb": second_notebook,
            "reading.ipynb": [create_cell("Read this.", cell_type="markdown")],
        },
        both={"sums.ipynb": create_notebook(), "more.ipynb": second_notebook},
        swapped={"more.ipynb": create_notebook(), "sums.ipynb": second_notebook},
        missing={"sums.ipynb": create_notebook()},
        damaged={"sums.ipynb": create_notebook(), "more.ipynb": "{"},
    )
    actual = {
        student: (get_task_scores(result)[0], result.score, bool(result.alerts)) for student, result in results.items()
    }
    assert actual == {
        "both": (5, 8, False),
        "swapped": (5, 8, False),
        "missing": (0, 3, True),
        "damaged": (None, 3, True),
    }


def test_the_last_statement_of_a_test_determines_partial_credit(grade_course):
    last_statements = ["x", "np.float64(x)", "x == 2", "x - 2 or 2", "x;", "str(x)", "np.float64(x * 7)", "2 / x"]
    last_statements += ["if x != 2:\n    print('no', file=sys.stderr)"]

    def create_partial_credit_notebook(value):
        test_cells = [create_test_cell(text, f"t{number}", 2) for number, text in enumerate(last_statements)]
        return [create_cell("import sys\nimport numpy as np"), create_answer_cell(f"x = {value}"), *test_cells]

    master = create_partial_credit_notebook(2)
    results = grade_course(master, right=master, half=create_partial_credit_notebook(0.5))
    assert get_task_scores(results["right"]) == [2, 2, 2, 2, 2, 2, 2, 1, 2]
    assert get_task_scores(results["half"]) == [0.5, 0.5, 0, 0, 2, 2, 2, None, 0]
    assert "4 points of 2" in results["half"].alerts[0]


def test_a_test_that_gives_the_solution_too_many_points_is_capped(grade_course):
    cells = [create_answer_cell("x = 3"), create_test_cell("x", points=2)]
    results = grade_course(cells, right=cells, odd=[create_answer_cell("x = 4")])
    assert (get_task_scores(results["right"]), results["right"].alerts, get_task_scores(results["odd"])) == (
        [2],
        [],
        [None],
    )


def test_an_emptied_answer_needs_manual_grading(grade_course):
    results = grade_course(
        MASTER, emptied=create_notebook(explanation=""), untouched=create_notebook(explanation="YOUR ANSWER HERE\n")
    )
    assert [get_task_scores(result)[2] for result in results.values()] == [None, 0]


def test_a_hash_with_a_new_salt_is_not_an_edit(grade_course):
    def create_salted_notebook(salt, digit, word="x"):
        return [create_answer_cell("x = 1"), create_test_cell(f'assert b"{salt}" != "{digit * 40}", "{word}"')]

    results = grade_course(
        create_salted_notebook("e40df", "a"),
        same=create_salted_notebook("7b1", "2"),
        edited=create_salted_notebook("7b1", "2", "y"),
    )
    assert (len(results["same"].notes), len(results["edited"].notes)) == (0, 1)


def test_a_figure_is_kept_without_the_matplotlib_magic(course_root, grade_course):
    cells = [create_manual_cell("import matplotlib.pyplot as plt\nplt.plot([1, 2]);", "picture", "code")]
    grade_course(cells, ana=cells)
    assert "image/png" in read_outputs(course_root, "ana")[0][0]["data"]


def test_cells_run_with_ipython_semantics_and_keep_their_outputs(course_root, grade_course):
    plot = "plt.plot([1, 2]);"
    cells = [
        create_cell("%matplotlib notebook\nimport os\nimport matplotlib.pyplot as plt\n" + plot),
        create_cell("%%writefile made.py\nSIX = 6"),
        create_answer_cell("%%time\nfrom made import SIX\nawaited = SIX * 7"),
        create_cell("display({'a': 1})\nprint('hello')\nawaited"),
        create_test_cell(
            "assert _ == 42 and not plt.get_fignums() and os.environ['NBGRADER_EXECUTION'] == 'autograde'"
        ),
        create_manual_cell(plot, "picture", "code"),
    ]
    assert get_task_scores(grade_course(cells, ana=cells)["ana"]) == [1, None]
    given_outputs, _, _, display_outputs, _, answer_outputs = read_outputs(course_root, "ana")
    assert [output["output_type"] for output in display_outputs] == ["display_data", "stream", "execute_result"]
    assert "image/png" in answer_outputs[0]["data"] and "image/png" not in given_outputs[0]["data"]


def test_source_files_overwrite_submitted_files_unless_excluded(course_root, grade_course):
    cells = [
        create_cell("import mine, pytest"),
        create_test_cell("assert pytest.N == 1"),
        create_test_cell("assert mine.N == 1", "own"),
    ]
    source = {"sums.ipynb": cells, "pytest.py": "N = 1", "mine.py": "N = 1", "logo.png": "picture"}
    config = "c.Autograde.exclude_overwriting = {'ps1': ['mine.py']}"
    submissions = {
        "right": {"sums.ipynb": cells, "pytest.py": "N = 2", "mine.py": "N = 1"},
        "wrong": {"sums.ipynb": cells, "mine.py": "N = 2"},
        "absent": cells,
    }
    results = grade_course(source, config, **submissions)
    assert [get_task_scores(results[student]) for student in submissions] == [[1, 1], [1, 0], [0, 0]]
    assert (course_root / "autograded/right/ps1/logo.png").is_file()


def test_a_task_cell_has_a_rubric_and_the_following_cells_as_its_answer(course_root, grade_course):
    scheme = "\n=== BEGIN MARK SCHEME ===\n- Two for SECRET\n=== END MARK SCHEME ==="
    task = create_cell("Explore." + scheme, "explore", "markdown", task=True, locked=True, points=3)
    submitted_cells = [
        task | {"source": "Explore."},
        create_cell("print(1)"),
        create_cell("It prints.", cell_type="markdown"),
    ]
    (result,) = grade_course([task], ana=submitted_cells)["ana"].tasks
    assert (result.score, result.max_score, result.prompt, result.rubric) == (None, 3, "Explore.", ["Two for SECRET"])
    assert result.answer == "print(1)\n\nIt prints."
    assert b"SECRET" not in (course_root / "feedback/ana/ps1/ps1.html").read_bytes()


@pytest.mark.parametrize(
    ("code", "expected_text"),
    [("import not_installed", "not_installed"), ("import subprocess\nsubprocess.run(['true'])", "program")],
)
def test_a_test_that_cannot_run_in_the_sandbox_needs_manual_grading(grade_course, code, expected_text):
    cells = [create_answer_cell("x = 1"), create_test_cell(f"{code}\nassert x == 1")]
    result = grade_course(cells, ana=cells)["ana"]
    assert get_task_scores(result) == [None] and expected_text in result.alerts[0]


def test_shell_commands_run_when_the_process_limit_allows_them(course_root, grade_course):
    cells = [
        create_answer_cell("!echo 5 > five.txt"),
        create_test_cell("assert open('five.txt').read().strip() == '5'"),
    ]
    assert get_task_scores(grade_course(cells, ana=cells)["ana"]) == [None]
    write_file(course_root / "beadbox.toml", "[limits]\nprocesses = 2")
    assert get_task_scores(grade_course(cells)["ana"]) == [1]


def test_a_notebook_cannot_read_or_write_the_course_directory(course_root, grade_course):
    master = course_root / "source/ps1/sums.ipynb"
    code = create_cell(f"print(open({str(master)!r}).read())"), create_cell(f"open({str(course_root / 'x')!r}, 'w')")
    result = grade_course(MASTER, ana=insert_cells(create_notebook(), 1, *code))["ana"]
    assert get_task_scores(result) == [1, 2, None] and len(result.alerts) == 2
    assert "SECRET" not in str(read_outputs(course_root, "ana")) and not (course_root / "x").exists()


def test_custom_settings_and_an_old_metadata_schema_are_supported(course_root, grade_course):
    config = """
c = get_config()
c.NbGrader.course_id = "maths"
c.CourseDirectory.root = "/no/such/folder"
c.CourseDirectory.source_directory = "masters"
c.CourseDirectory.submitted_directory = "in"
c.CourseDirectory.feedback_directory = "out"
c.CourseDirectory.db_url = "sqlite:///marks.db"
c.CourseDirectory.ignore.append("*.key")
c.ClearSolutions.begin_solution_delimeter, c.ClearSolutions.end_solution_delimeter = "START", "STOP"
c.ClearSolutions.text_stub = "Write here"
c.ClearHiddenTests.begin_test_delimeter, c.ClearHiddenTests.end_test_delimeter = "HIDE", "SHOW"
c.IncludeHeaderFooter.footer = "footer.ipynb"
"""
    old_schema_cell = create_cell("# HIDE\nassert x == 4321\n# SHOW") | {
        "metadata": {"nbgrader": {"grade": True, "grade_id": "t"}}
    }
    old_schema_cell["metadata"]["nbgrader"]["points"] = "1.5"
    write_course_files(
        course_root, {"footer.ipynb": [create_test_cell("import os\nassert not os.path.exists('a.key')", "footer")]}
    )
    source = {
        "sums.ipynb": [
            create_answer_cell("x = 4321"),
            old_schema_cell,
            create_manual_cell("Because:\nSTART\nSECRET\nSTOP"),
        ],
        "a.key": "",
    }
    submissions = {
        name: [create_answer_cell(f"x = {value}"), create_manual_cell("Because:\nWrite here")]
        for name, value in (("ana", 4321), ("ben", 1))
    }
    results = grade_course(source, config, **submissions)
    assert [get_task_scores(result) for result in results.values()] == [[1.5, 0, 1], [0, 0, 1]]
    assert b"4321" not in (course_root / "out/ben/ps1/ps1.html").read_bytes()
    assert b'"../out/ben/ps1/ps1.html"' in (course_root / "reports/ps1.html").read_bytes()
    assert sqlite3.connect(course_root / "marks.db").execute("SELECT course_id FROM assignment").fetchall() == [
        ("maths",)
    ]
    created_names = {path.name for path in course_root.iterdir()} - {
        "masters",
        "in",
        "footer.ipynb",
        "nbgrader_config.py",
    }
    assert created_names == {"marks.db", "autograded", "out", "reports", ".beadbox"}


def test_the_settings_may_import_a_module_of_the_course(course_root, grade_course):
    write_file(course_root / "our_places.py", "import pathlib, sys\nsys.path.insert(0, pathlib.Path('/'))\nIN = 'in'")
    config = "import our_places\nc.CourseDirectory.submitted_directory = our_places.IN"
    assert get_task_scores(grade_course(MASTER, config, ana=create_notebook())["ana"]) == [1, 2, None]
    assert (course_root / "in/ana").is_dir()


@pytest.mark.parametrize(
    ("config", "expected_text"),
    [
        ("c.CourseDirectory.db_url = 'postgresql:///marks'", "SQLite"),
        ("c.CourseDirectory.directory_structure = '{student_id}/{nbgrader_step}/{assignment_id}'", "structure"),
        ("c.CourseDirectory.root = '..'", "Grade it there"),
        ("c.AssignLatePenalties.plugin_class = 'late.Hourly'", "AssignLatePenalties.plugin_class"),
        ("c.Autograde.sanitize_preprocessors.append('mine.Own')", "sanitize_preprocessors"),
        ("c.ClearHiddenTests.enabled = False", "ClearHiddenTests.enabled"),
        ("c.IncludeHeaderFooter.header = 'gone.ipynb'", "gone.ipynb"),
        ("1 / 0", "does not run: ZeroDivisionError"),
    ],
)
def test_an_unsupported_setting_is_rejected(grade_course, config, expected_text):
    with pytest.raises(BeadboxError, match=expected_text):
        grade_course(MASTER, config, ana=create_notebook())


@pytest.mark.parametrize(
    ("master", "expected_text"),
    [
        (serialize_cells(MASTER, kernelspec={"name": "ir", "language": "R"}), "kernel ir"),
        (serialize_cells(MASTER + MASTER[:1]), "two cells with the id given"),
        (serialize_cells([create_answer_cell("### BEGIN SOLUTION")]), "no END SOLUTION"),
        (serialize_cells([create_cell("", "new", locked=True, schema_version=4)]), "newer nbgrader"),
        ("{", "cannot be used"),
    ],
    ids=["other-kernel", "duplicate-id", "unclosed-solution", "newer-schema", "invalid-json"],
)
def test_an_invalid_master_is_rejected(grade_course, master, expected_text):
    with pytest.raises(BeadboxError, match=expected_text):
        grade_course({"sums.ipynb": master}, ana=create_notebook())


def test_a_gradebook_with_an_old_schema_is_rejected_and_not_modified(course_root, grade_course):
    course_root.mkdir()
    with sqlite3.connect(course_root / "gradebook.db") as connection:
        connection.execute("CREATE TABLE assignment (id, name, duedate)")
    with pytest.raises(BeadboxError, match="nbgrader db upgrade"):
        grade_course(MASTER, ana=create_notebook())
    assert connection.execute("SELECT name FROM sqlite_master").fetchall() == [("assignment",)]


def test_removing_a_source_notebook_keeps_the_other_scores(course_root, grade_course):
    grade_course({"sums.ipynb": MASTER, "more.ipynb": [create_test_cell("pass")]}, ana=create_notebook())
    (course_root / "source/ps1/more.ipynb").unlink()
    assert get_task_scores(grade_course(MASTER)["ana"]) == [1, 2, None]


def test_autotests_are_generated_once_and_cached(course_root, grade_course):
    write_file(course_root / "autotests.yml", AUTOTEST_TEMPLATES)
    master = [create_answer_cell("x = 6 * 7\nopen('litter', 'w').close()"), create_test_cell("### AUTOTEST x")]
    results = grade_course(master, right=[create_answer_cell("x = 42")], wrong=[create_answer_cell("x = 41")])
    assert [result.score for result in results.values()] == [1, 0]
    assert [path.name for path in (course_root / "source/ps1").iterdir()] == ["sums.ipynb"]
    write_course_files(course_root / "submitted/wrong/ps1", [create_answer_cell("x = 84 // 2")])
    command = [sys.executable, "-X", "importtime", "-m", "beadbox", "grade", "ps1", "--json"]
    process = subprocess.run(command, cwd=course_root, capture_output=True, encoding="utf-8")
    assert [student["score"] for student in json.loads(process.stdout)["students"]] == [1, 1]
    assert "beadbox.grading.nbgrader" in process.stderr and "nbformat" not in process.stderr


def test_a_course_survives_a_round_trip_between_nbgrader_and_beadbox(course_root, grade_course):
    from nbgrader.api import Gradebook

    config = "c.LateSubmissionPlugin.penalty_method = 'zero'"
    write_file(course_root / "nbgrader_config.py", config)
    write_course_files(course_root / "source/ps1", MASTER)
    for student, day in (("ana", 1), ("ben", 3)):
        write_course_files(
            course_root / "submitted" / student / "ps1",
            {"sums.ipynb": create_notebook(), "timestamp.txt": f"2027-03-0{day} 9:00"},
        )
    # nbgrader interprets the directory name as a pattern.
    nbgrader_root = course_root.rename(course_root.with_name("stock"))
    run_nbgrader(nbgrader_root, "generate_assignment", "ps1")
    with Gradebook(f"sqlite:///{nbgrader_root}/gradebook.db") as gradebook:
        gradebook.update_or_create_assignment("ps1", duedate="2027-03-02 12:00:00 UTC")
        gradebook.add_student("ana")
        gradebook.add_submission("ps1", "ana")
        gradebook.find_grade("why", "sums", "ps1", "ana").manual_score = 3
        gradebook.find_comment("double", "sums", "ps1", "ana").manual_comment = "Neat."
        gradebook.db.commit()
        sources = [cell.to_dict() for cell in gradebook.find_notebook("sums", "ps1").source_cells]
    nbgrader_root.rename(course_root)
    results = grade_course({}, config)
    assert (results["ana"].score, results["ana"].tasks[0].comment) == (6, "Neat.")
    assert (results["ben"].score, results["ben"].penalty) == (0, 3)
    run_beadbox("export", "ps1", cwd=course_root)
    assert "ps1" in run_beadbox("status", cwd=course_root).stdout
    course_root.rename(nbgrader_root)
    run_nbgrader(nbgrader_root, "generate_feedback", "ps1", "--force")  # it skips a directory with a beadbox page
    assert b"Neat." in (nbgrader_root / "feedback/ana/ps1/sums.html").read_bytes()
    with Gradebook(f"sqlite:///{nbgrader_root}/gradebook.db") as gradebook:
        assert [cell.to_dict() for cell in gradebook.find_notebook("sums", "ps1").source_cells] == sources
        ana, ben = (gradebook.find_submission("ps1", student) for student in results)
        assert (ana.score, ana.needs_manual_grade, ben.score, ben.late_submission_penalty) == (6, False, 3, 3)


def test_a_dask_cluster_gives_the_same_scores(grade_course):
    from distributed import LocalCluster

    options = {"n_workers": 1, "host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(**options) as cluster:
        results = grade_course(
            MASTER, scheduler=cluster.scheduler_address, ana=create_notebook(), ben=create_notebook("double = abs")
        )
    assert [get_task_scores(result) for result in results.values()] == [[1, 2, None], [0, 2, None]]
