"""Repairs of answers that are invalid Python or misnamed, but whose intent is unambiguous."""

import pytest

from beadbox.authoring.simulation import get_solved_cells
from beadbox.grading.lesson.grader import create_lesson_grader
from beadbox.notebook.cells import CARRIED_CELL_TITLE, create_cell, get_source, serialize_notebook
from support import create_solved_notebook, get_cell_index, get_failed_tasks, get_task, insert_cell

CORRECT_ENTROPY = "def entropy(labels):\n    return sum(p * surprise(p) for p in probabilities(labels).values())"


@pytest.mark.parametrize(
    "entropy",
    [
        CORRECT_ENTROPY.replace("entropy", "Entropy"),
        CORRECT_ENTROPY.replace("entropy", "entrophy"),
        CORRECT_ENTROPY.replace("    ", "\xa0" * 4),
        CORRECT_ENTROPY.replace("sum(p", "0 − sum(−p"),
        f"```python\n{CORRECT_ENTROPY}\n```",
        CORRECT_ENTROPY.replace("    return", "    raise NotImplementedError()\n    return"),
        CORRECT_ENTROPY.replace("    return", "\ttotal = 0\n    return"),
        f"!pip install numpy\n{CORRECT_ENTROPY}\n%reset -f",
        f"sum = 0\n{CORRECT_ENTROPY}",
        CORRECT_ENTROPY.replace(":\n", ':\n    """\nAt the margin\nand more\n    """\n') + "\nprint(entropy([1, 2)",
        f'note = """never closed\n{CORRECT_ENTROPY}\ndef other():\n    """Closed."""',
        f"{CORRECT_ENTROPY}\nbits = [entropy for entropy in (1, 2)]",
        "\n".join(f"  {line}" for line in CORRECT_ENTROPY.splitlines()),
    ],
)
def test_a_correct_function_passes_after_its_source_is_repaired(lesson, grade_file, entropy):
    result = grade_file(create_solved_notebook(lesson, entropy=entropy))
    assert (get_failed_tasks(result), result.alerts) == ({}, [])


def test_a_wrong_function_with_a_misspelt_name_is_diagnosed_and_fails_only_its_task(lesson, grade_file):
    wrong_function = "def entrophy(labels):\n    return -sum(p * math.log(p) for p in probabilities(labels).values())"
    caller = "def table_entropy(table):\n    return entrophy(column(table, -1))"
    result = grade_file(create_solved_notebook(lesson, entropy=wrong_function, table_entropy=caller))
    assert get_failed_tasks(result) == {"entropy": "wrong"} and get_task(result, "entropy").mistake == "natural-log"


def test_feedback_is_on_the_function_and_not_on_a_variable_of_its_name(lesson, grade_file):
    wrong_function = "def surprise(p):\n    return math.log(1 / p)"
    result = grade_file(
        insert_cell(create_solved_notebook(lesson, surprise=wrong_function), "surprise = surprise(0.5)")
    )
    assert get_failed_tasks(result) == {"surprise": "wrong"} and get_task(result, "surprise").mistake == "natural-log"


def test_a_function_that_calls_input_gets_advice(lesson, grade_file):
    result = grade_file(
        create_solved_notebook(lesson, surprise="def surprise(p):\n    return -math.log2(float(input()))")
    )
    assert "Do not ask with `input()`" in get_task(result, "surprise").message


def test_code_that_defines_no_function_is_shown_with_advice(lesson, grade_file):
    task = get_task(grade_file(create_solved_notebook(lesson, surprise="p = 0.5\nprint(math.log2(1 / p))")), "surprise")
    assert task.score == 0 and "gives no `surprise`" in task.message and "math.log2" in task.answer


def test_solutions_that_a_later_lesson_carries_get_no_points(lessons, lesson, grade_file):
    later_cells = lessons("03-growing-the-tree").release["cells"]
    (carried_source,) = [get_source(cell) for cell in later_cells if CARRIED_CELL_TITLE in get_source(cell)]
    blank = create_solved_notebook(lesson, **dict.fromkeys(lesson.items, ""))
    assert "def entropy" in carried_source and not grade_file(insert_cell(blank, carried_source)).score


@pytest.mark.parametrize("layout", ["script", "one cell", "answers first", "carried code edited"])
def test_an_answer_identical_to_the_solution_passes_next_to_the_lessons_carried_code(lessons, layout):
    lesson = lessons("03-growing-the-tree")
    cells = {
        cell["id"]: cell["source"] for cell in create_solved_notebook(lesson)["cells"] if cell["cell_type"] == "code"
    }
    if layout == "answers first":
        cells = {name: cells[name] for name in ["carried", *lesson.tasks]} | cells
    if layout == "carried code edited":
        cells["carried"] = cells["carried"].replace("tally", "so_far")
    code = "\n\n".join(cells.values())
    content = (
        code.replace("\n", "\r\n").encode()
        if layout == "script"
        else serialize_notebook({"cells": [create_cell("code", code, "a")]})
    )
    with create_lesson_grader(lesson, "tests") as grader:
        assert get_failed_tasks(grader.grade_submission("s01", {"work": content}).result) == {}


def test_removing_a_stub_above_the_code_adds_a_note(lesson, grade_file):
    result = grade_file(
        create_solved_notebook(
            lesson, entropy=CORRECT_ENTROPY.replace("    return", "    raise NotImplementedError()\n    return")
        )
    )
    assert result.notes == ["`entropy` was marked without the `raise NotImplementedError()` above its code."]


@pytest.mark.parametrize(
    ("choice", "bits"),
    [
        ("doubled_box = (c)", "spinner_bits = 5 bits"),
        ("doubled_box = 'C) It stays the same'", "spinner_bits: 5"),
        ("doubled_box == 'C'", "spinner_bits = None # 5"),
        ("C", "5"),
        ("doubled_box = ['C']", "import numpy as np\nspinner_bits = np.log2(32)"),
    ],
)
def test_a_correct_choice_or_number_passes_after_its_source_is_repaired(lesson, grade_file, choice, bits):
    assert get_failed_tasks(grade_file(create_solved_notebook(lesson, doubled_box=choice, spinner_bits=bits))) == {}


@pytest.mark.parametrize("answer_text", ["= 'It stays the same'", "= 'A or C'", "= it stays the same", "= same", "= 3"])
def test_an_unparsable_choice_needs_manual_grading(lesson, grade_file, answer_text):
    result = grade_file(create_solved_notebook(lesson, doubled_box=f"doubled_box {answer_text}"))
    choice = get_task(result, "doubled_box")
    assert (choice.status, choice.score, choice.answer) == ("needs_teacher", None, f"doubled_box {answer_text}")
    assert "waits for your mark" in result.alerts[0]


@pytest.mark.parametrize(
    ("text", "cell_type"),
    [("It is an average.", "markdown"), ("It is an average.", "code"), ("# It is an average.", "code")],
)
@pytest.mark.parametrize("is_adjacent", [True, False])
def test_a_written_answer_in_another_cell_needs_manual_grading(lesson, grade_file, text, cell_type, is_adjacent):
    notebook = create_solved_notebook(lesson, rare_bead="YOUR ANSWER HERE")
    insert_cell(notebook, text, get_cell_index(notebook, "rare_bead") + 1 if is_adjacent else None, cell_type)
    answer = get_task(grade_file(notebook), "rare_bead")
    assert (answer.status, answer.answer) == ("needs_teacher", text)


def test_scratch_code_is_not_read_as_a_written_answer(lesson, grade_file):
    notebook = insert_cell(
        create_solved_notebook(lesson, rare_bead="YOUR ANSWER HERE"), "for bead in golf:\n    print(bead)"
    )
    assert get_task(grade_file(notebook), "rare_bead").status == "not_started"


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("counts = counts([sixes]); return counts", "never the name of a function"),
        ("return 2(sixes)", "is a `*` missing"),
        ("return sixes ^ 2.0", "written `**`"),
        ("return [1].append(6)[0]", "`append` and `sort` return None"),
        ("return [6][sixes + 1]", "one less than the length"),
        ("return loaded_die(sixes)", "When should it stop?"),
    ],
)
def test_a_common_error_is_explained_in_any_task(lesson, grade_file, body, advice):
    result = grade_file(create_solved_notebook(lesson, loaded_die=f"def loaded_die(sixes):\n    {body}"))
    assert advice in get_task(result, "loaded_die").message


def test_a_draft_in_the_text_cell_of_a_later_answer_does_not_replace_a_misspelt_function(lesson, grade_file):
    solved_cells = get_solved_cells(lesson)
    misspelt_function = solved_cells["counts"].replace("def counts", "def count")
    notebook = create_solved_notebook(lesson, counts=misspelt_function, probabilities="")
    text = f"def count(labels):\n    return 0\n\n{solved_cells['probabilities']}"
    result = grade_file(insert_cell(notebook, text, cell_type="markdown"))
    assert get_task(result, "counts").status == "passed" and "return 0" not in get_task(result, "counts").answer


def test_an_exception_with_a_lone_surrogate_fails_only_its_task(lesson, grade_file):
    result = grade_file(
        create_solved_notebook(lesson, entropy='def entropy(labels):\n    raise ValueError("a\\ud800")')
    )
    assert get_failed_tasks(result) == {"entropy": "error"} and "ValueError: a?" in get_task(result, "entropy").message
