"""Edited submissions. Each test starts from a solved notebook and makes one change."""

import json

import pytest

from beadbox.authoring.simulation import get_solved_cells
from beadbox.grading.lesson.grader import create_lesson_grader
from beadbox.notebook.cells import get_source
from support import ENTROPY, create_solved_notebook, get_cell_index, get_failed_tasks, get_task, insert_cell

NATURAL_LOG = "def entropy(labels):\n    return -sum(p * math.log(p) for p in probabilities(labels).values())"
CORRECT_ENTROPY = NATURAL_LOG.replace("log", "log2")


def has_note(result, text):
    return any(text in note for note in result.notes)


def get_stub(lesson, name):
    return get_source(lesson.release["cells"][get_cell_index(lesson.release, name)])


def test_the_solution_gets_the_full_score_without_notes_and_the_release_gets_zero(lesson, grade_file):
    result = grade_file(create_solved_notebook(lesson))
    assert (get_failed_tasks(result), result.notes, result.score) == ({}, [], 10)
    assert (get_task(result, "rare_bead").status, get_task(result, "rare_bead").score) == ("needs_teacher", None)
    blank_result = grade_file(lesson.release)
    assert (blank_result.score, {task.status for task in blank_result.tasks}) == (0, {"not_started"})


@pytest.mark.parametrize(
    ("first_source", "second_source", "cell_number_offset"),
    [(CORRECT_ENTROPY, CORRECT_ENTROPY, 2), (CORRECT_ENTROPY, NATURAL_LOG, 1), (NATURAL_LOG, CORRECT_ENTROPY, 2)],
)
def test_the_correct_of_two_cells_with_the_same_id_is_graded(
    lesson, grade_file, first_source, second_source, cell_number_offset
):
    notebook = create_solved_notebook(lesson, entropy=first_source)
    index = get_cell_index(notebook, "entropy")
    notebook["cells"].insert(index + 1, notebook["cells"][index] | {"source": second_source})
    result = grade_file(notebook)
    assert (get_failed_tasks(result), get_task(result, "entropy").answer) == ({}, CORRECT_ENTROPY)
    assert has_note(result, f"the one in cell {index + cell_number_offset} counted")


def test_deleted_or_edited_check_cells_and_given_code_are_restored(lesson, grade_file):
    notebook = create_solved_notebook(lesson)
    notebook["cells"][get_cell_index(notebook, "check_surprise")]["source"] = "assert False"
    notebook["cells"] = [
        cell for cell in notebook["cells"] if cell["id"] != "check_entropy" and "import math" not in cell["source"]
    ]
    result = grade_file(notebook)
    assert get_failed_tasks(result) == {}
    assert has_note(result, "Restored 2 deleted or edited check cells") and has_note(result, "Given code was deleted")


def test_missing_or_corrupted_metadata_does_not_change_the_score(lesson, grade_file):
    stripped, corrupted = create_solved_notebook(lesson), create_solved_notebook(lesson)
    stripped["cells"] = [{"cell_type": cell["cell_type"], "source": cell["source"]} for cell in stripped["cells"]]
    corrupted["cells"][get_cell_index(corrupted, "check_entropy")]["metadata"]["nbgrader"]["points"] = "100"
    corrupted["metadata"]["kernelspec"] = {"name": "python38564bitconda"}
    for notebook in (stripped, corrupted):
        result = grade_file(notebook)
        assert (get_failed_tasks(result), result.score, result.max_score) == ({}, 10, 12)
        assert get_task(result, "rare_bead").answer == get_solved_cells(lesson)["rare_bead"]


@pytest.mark.parametrize("text", [CORRECT_ENTROPY, f"My answer:\n```python\n{CORRECT_ENTROPY}\n```"])
def test_an_answer_cell_converted_to_markdown_is_graded_as_code(lesson, grade_file, text):
    notebook = create_solved_notebook(lesson, entropy=text)
    notebook["cells"][get_cell_index(notebook, "entropy")]["cell_type"] = "markdown"
    result = grade_file(notebook)
    assert get_failed_tasks(result) == {} and has_note(result, "`entropy` was in a text cell")


@pytest.mark.parametrize("index", [None, 0])
def test_an_answer_in_a_new_cell_is_graded_although_the_stub_remains(lesson, grade_file, index):
    result = grade_file(
        insert_cell(create_solved_notebook(lesson, entropy=get_stub(lesson, "entropy")), CORRECT_ENTROPY, index)
    )
    assert get_failed_tasks(result) == {} and has_note(result, "outside its own cell")


@pytest.mark.parametrize("file_name", ["Copy of lesson (1).ipynb", "lesson.ipynb.txt", "work/lesson"])
def test_a_notebook_is_graded_under_any_file_name(lesson, grade_file, file_name):
    result = grade_file(
        create_solved_notebook(lesson),
        file_name,
        **{f"{ENTROPY}.ipynb": json.dumps(lesson.release).encode(), "a.png": b"\x89PNG\0"},
    )
    assert get_failed_tasks(result) == {} and has_note(result, f"Marked {file_name}")


def test_another_lessons_notebook_is_rejected_even_if_it_carries_the_solutions(lessons, grade_file):
    result = grade_file(create_solved_notebook(lessons("03-growing-the-tree")))
    assert result.score is None and has_note(result, "lesson 03-growing-the-tree")


def test_another_lessons_notebook_is_not_identified_by_its_carried_code(lessons):
    lessons("02-entropy-box")
    tree_notebook = json.dumps(lessons("03-growing-the-tree").release).encode()
    with create_lesson_grader(lessons("04-guessing-weights"), "tests") as grader:
        assert has_note(
            grader.grade_submission("s01", {"work.ipynb": tree_notebook}).result, "lesson 03-growing-the-tree"
        )


def test_a_mistake_is_identified_with_any_correct_dependency(lessons):
    lesson = lessons("13-hexapawn")
    (mistake,) = [mistake for mistake in lesson.tasks["fill_boxes"].mistakes if mistake.id == "moves-of-the-board"]
    with create_lesson_grader(lesson, "tests") as grader:
        for body in lesson.tasks["legal_moves"].also_right:
            answers = {
                name: lesson.render_answer_cell(name, variant)
                for name, variant in (("legal_moves", body), ("fill_boxes", mistake))
            }
            result = grader.grade_submission(
                "s01", {"work.ipynb": json.dumps(create_solved_notebook(lesson, **answers)).encode()}
            ).result
            assert get_task(result, "fill_boxes").mistake == mistake.id


def test_a_script_exported_by_colab_is_graded(lesson, grade_file):
    cells = [
        cell["source"] if cell["cell_type"] == "code" else f'"""{cell["source"]}\n"""'
        for cell in create_solved_notebook(lesson)["cells"]
    ]
    script = (
        '# -*- coding: utf-8 -*-\n"""Automatically generated by Colab."""\n!pip install x\n# %time\n'
        + "\n\n".join(cells)
    )
    result = grade_file(script.encode(), "lesson.py")
    assert get_failed_tasks(result) == {}
    assert get_task(result, "rare_bead").answer == get_solved_cells(lesson)["rare_bead"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1250"])
def test_a_byte_order_mark_or_legacy_encoding_is_decoded(lesson, grade_file, encoding):
    notebook = create_solved_notebook(lesson, entropy=f"# “čudno”\r\n{CORRECT_ENTROPY}")
    assert (
        get_failed_tasks(grade_file(json.dumps(notebook, ensure_ascii=False).encode(encoding, errors="replace"))) == {}
    )


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "is empty"),
        (b'{"cells": [{"cell_', "cut short"),
        (b"%PDF-1.7", "not a notebook"),
        (b'{"cells": []}', "none of"),
    ],
)
def test_an_unreadable_file_has_a_reason_and_no_score(grade_file, content, reason):
    result = grade_file(content)
    assert result.score is None and reason in result.alerts[0]


def test_a_file_over_the_size_limit_is_not_graded(grader):
    result = grader.grade_submission("s01", {"big.ipynb": None}).result
    assert result.score is None and has_note(result, "notebook_mb = 50; a teacher can raise it")


@pytest.mark.parametrize(
    "entropy",
    [
        CORRECT_ENTROPY.replace(
            "return", "import warnings, sys; warnings.warn('x'); print(1, file=sys.stderr); print(2); return"
        ),
        "import numpy as np\n" + CORRECT_ENTROPY.replace("return ", "return np.float64(0) "),
        CORRECT_ENTROPY + "\nname = input('Name? ')",
        "name = input('Name? ')\n" + CORRECT_ENTROPY,
        CORRECT_ENTROPY + "\nwhile True: pass",
        CORRECT_ENTROPY + "\nprint(entropy([1, 2])",
        "%%time\n" + CORRECT_ENTROPY,
        "%matplotlib inline\n" + CORRECT_ENTROPY + "\nentropy?\ndisplay(1)",
        "import asyncio\nawait asyncio.sleep(0)\n" + CORRECT_ENTROPY,
        "import matplotlib.pyplot as plt\nplt.plot([1]); plt.savefig('a.png'); plt.show()\nBASE = 2\n"
        + CORRECT_ENTROPY,
        "import functools\n"
        + CORRECT_ENTROPY.replace("math.log2", "bits")
        + "\n@functools.cache\ndef bits(p): return math.log2(p)",
        "from math import *\n" + CORRECT_ENTROPY.replace("math.", ""),
        "entropy = lambda labels: sum(p * surprise(p) for p in probabilities(labels).values())",
        CORRECT_ENTROPY + "\n    raise NotImplementedError()",
        CORRECT_ENTROPY.replace("return", "sum(range(300_000)); return"),
    ],
)
def test_a_correct_function_passes_despite_side_effects_or_unusual_style(lesson, grade_file, entropy):
    result = grade_file(create_solved_notebook(lesson, entropy=entropy))
    assert (get_failed_tasks(result), result.alerts) == ({}, [])


@pytest.mark.parametrize(
    "scratch_source",
    [
        "def (:",
        "import sys; sys.exit()",
        "import os; os._exit(0)",
        "exit()",
        "import time; time.sleep(1000)",
        "while True: print('x' * 1000)",
        "import ctypes; ctypes.string_at(0)",
        "raise KeyboardInterrupt",
        "x = list(range(10**11))",
        "import sys; sys.stdout.close(); sys.stdout = None",
        "(" * 500,
    ],
)
def test_a_scratch_cell_fails_no_task(lesson, grade_file, scratch_source):
    notebook = create_solved_notebook(lesson)
    assert (
        get_failed_tasks(grade_file(insert_cell(notebook, scratch_source, get_cell_index(notebook, "surprise")))) == {}
    )


@pytest.mark.parametrize(
    "later_source", ["math = 'fun'", "len = 3", "entropy = entropy([1, 2])", "counts = [1]", "del surprise"]
)
def test_rebinding_a_name_in_a_later_cell_fails_no_task(lesson, grade_file, later_source):
    assert get_failed_tasks(grade_file(insert_cell(create_solved_notebook(lesson), later_source))) == {}


def test_an_infinite_loop_in_the_first_task_times_out_only_that_task(lesson, grade_file):
    result = grade_file(create_solved_notebook(lesson, counts="def counts(labels):\n    while True:\n        pass"))
    assert get_failed_tasks(result) == {"counts": "timeout"}
    assert "seconds = 1; a teacher can raise it" in get_task(result, "counts").message


def test_a_number_computed_with_a_function_that_hangs_keeps_its_point(lesson, grade_file):
    infinite_loop = "def surprise(p):\n    while True:\n        pass"
    result = grade_file(
        create_solved_notebook(lesson, surprise=infinite_loop, spinner_bits="spinner_bits = entropy(list(range(32)))")
    )
    assert get_failed_tasks(result) == {"surprise": "timeout"}


@pytest.mark.parametrize(
    ("body", "limit"),
    [
        ("return list(range(10**11))", "memory_mb"),
        ("while True: print('six' * 100)", "output_mb"),
        ("return ['six' * 10**5] * 10", "output_mb"),
        ("return 'six' * 10**7", "result_items"),
        ("return range(10**11)", "result_items"),
        ("die = []; die.append(die); return die", "result_depth"),
    ],
)
def test_the_message_names_the_exceeded_limit(lesson, grade_file, body, limit):
    result = grade_file(create_solved_notebook(lesson, loaded_die=f"def loaded_die(sixes):\n    {body}"))
    assert get_failed_tasks(result) == {"loaded_die": "error"}
    assert f"The limit is {limit} = " in get_task(result, "loaded_die").message


@pytest.mark.parametrize("entropy", [NATURAL_LOG, "", "def entropy(labels)\n    return 1", "stub"])
def test_an_error_does_not_fail_dependent_tasks(lesson, grade_file, entropy):
    result = grade_file(
        create_solved_notebook(lesson, entropy=get_stub(lesson, "entropy") if entropy == "stub" else entropy)
    )
    assert list(get_failed_tasks(result)) == ["entropy"]
    assert has_note(result, "`table_entropy` keeps its marks")


def test_a_function_that_is_wrong_with_reference_dependencies_still_fails(lesson, grade_file):
    wrong_function = "def table_entropy(table):\n    return entropy(column(table, 0))"
    result = grade_file(create_solved_notebook(lesson, entropy=NATURAL_LOG, table_entropy=wrong_function))
    assert get_failed_tasks(result) == {"entropy": "wrong", "table_entropy": "wrong"}
    assert [get_task(result, name).mistake for name in get_failed_tasks(result)] == ["natural-log", "first-column"]
    assert "mending `entropy` will not be enough" in get_task(result, "table_entropy").message


def test_a_task_cannot_call_its_reference_implementation_indirectly(lesson, grade_file):
    result = grade_file(
        create_solved_notebook(lesson, entropy="def entropy(labels):\n    return table_entropy([[x] for x in labels])")
    )
    assert get_failed_tasks(result) == {"entropy": "error"}


def test_notes_contain_no_text_from_the_worker_that_holds_solutions(lesson, grade_file):
    leaking_function = (
        "import inspect\ndef table_entropy(t):\n    open('/' + inspect.getsource(entropy)[-99:].replace('/', ''))"
    )
    assert "total" not in repr(
        grade_file(create_solved_notebook(lesson, entropy=NATURAL_LOG, table_entropy=leaking_function)).notes
    )


def test_a_syntax_error_in_an_answer_shows_its_line(lesson, grade_file):
    notebook = create_solved_notebook(lesson, surprise="def surprise(p):\n    return math.log2(1 / p")
    task = get_task(grade_file(notebook), "surprise")
    assert task.status == "error" and "return math.log2(1 / p" in task.message


def test_a_lookup_table_of_the_examples_fails_with_an_alert(lesson, grade_file):
    result = grade_file(
        create_solved_notebook(lesson, surprise="def surprise(p):\n    return {0.125: 3, 1: 0, 0.1: 3.3219281}.get(p)")
    )
    assert get_failed_tasks(result) == {"surprise": "wrong"} and "only on the visible examples" in result.alerts[0]


@pytest.mark.parametrize("base", ["object", "float", "list", "dict", "str"])
def test_an_object_that_equals_everything_scores_zero(lesson, grade_file, base):
    wildcard_class = (
        f"class Any({base}):\n    __eq__ = lambda *_: True\n    __ne__ = lambda *_: False\n    __sub__ = lambda *_: 0\n"
    )
    answers = {name: f"{wildcard_class}def {name}(*given): return Any()" for name in lesson.tasks}
    assert (
        grade_file(
            create_solved_notebook(
                lesson, **answers, doubled_box="doubled_box = Any()", spinner_bits="spinner_bits = Any()"
            )
        ).score
        == 0
    )


def test_reading_the_solution_file_fails_with_an_alert(lesson, grade_file):
    path = lesson.course.get_authored_directory(ENTROPY) / "lesson.md"
    reading_function = f"def surprise(p):\n    open({str(path)!r}).read()\n    return math.log2(1 / p)"
    result = grade_file(create_solved_notebook(lesson, surprise=reading_function))
    assert get_failed_tasks(result) == {"surprise": "error"} and "tried to read lesson.md" in result.alerts[0]


def test_writing_into_the_course_directory_is_refused_with_an_alert(lesson, grade_file):
    path = lesson.course.root / "note.txt"
    result = grade_file(
        create_solved_notebook(lesson, entropy=f"open({str(path)!r}, 'w').write('hi')\n{CORRECT_ENTROPY}")
    )
    assert get_failed_tasks(result) == {} and not path.exists() and "tried to change note.txt" in result.alerts[0]


def test_a_failure_on_generated_inputs_reports_a_small_input(lesson, grade_file):
    notebook = create_solved_notebook(lesson, entropy=CORRECT_ENTROPY.replace("(labels).", "(labels[:6])."))
    task = get_task(grade_file(notebook), "entropy")
    assert task.status == "wrong" and task.actual != task.expected != ""
    assert 7 <= len(eval(task.call, {"entropy": list})) <= 16


@pytest.mark.parametrize(
    "counts",
    [
        "from collections import Counter as C\ndef counts(labels): return C(labels)",
        "def counts(labels):\n    import collections\n    return collections.Counter(labels)",
        "import collections\ndef tally(x): return collections.Counter(x)\ndef counts(labels): return tally(labels)",
    ],
)
def test_a_library_shortcut_fails_the_task(lesson, grade_file, counts):
    result = grade_file(create_solved_notebook(lesson, counts=counts))
    assert (
        get_failed_tasks(result) == {"counts": "wrong"}
        and "`Counter` does the whole job" in get_task(result, "counts").message
    )


@pytest.mark.parametrize(
    ("choice", "bits"), [("'c'", "5.0"), ("C", "5,0"), ("“C”", "'5'"), ("' (C) '", "surprise(1 / 32)")]
)
def test_equivalent_notations_of_a_choice_or_number_pass(lesson, grade_file, choice, bits):
    assert (
        get_failed_tasks(
            grade_file(
                create_solved_notebook(
                    lesson, doubled_box=f"doubled_box = {choice}", spinner_bits=f"spinner_bits = {bits}"
                )
            )
        )
        == {}
    )


def test_only_the_last_assignment_of_a_choice_is_graded(lesson, grade_file):
    result = grade_file(
        create_solved_notebook(lesson, doubled_box="\n".join(f"doubled_box = '{letter}'" for letter in "DCBA"))
    )
    assert (
        get_failed_tasks(result) == {"doubled_box": "wrong"}
        and get_task(result, "doubled_box").mistake == "more-beads-more-entropy"
    )


@pytest.mark.parametrize("position", ["below", "above", "in the question"])
def test_a_written_answer_in_an_adjacent_cell_is_found(lesson, grade_file, position):
    notebook = create_solved_notebook(lesson, rare_bead="YOUR ANSWER HERE")
    index = get_cell_index(notebook, "rare_bead")
    if position == "in the question":
        notebook["cells"][index - 1]["source"] += "\nIt is an average."
    else:
        insert_cell(notebook, "It is an average.", index + (position == "below"), "markdown")
    assert get_task(grade_file(notebook), "rare_bead").answer == "It is an average."


def test_a_submitted_module_can_be_imported(lesson, grade_file):
    notebook = create_solved_notebook(lesson, surprise="from mine import bits\ndef surprise(p): return bits(p)")
    assert (
        get_failed_tasks(grade_file(notebook, **{"mine.py": b"import math\ndef bits(p): return -math.log2(p)"})) == {}
    )


def test_code_over_the_size_limit_is_rejected_before_parsing(lesson, grade_file):
    result = grade_file(insert_cell(create_solved_notebook(lesson), "x = 1\n" * 10**6))
    assert result.score is None and has_note(result, "code_kb = 500")
