"""A later lesson's carried cell, pasted into an earlier lesson, scores zero or raises an alert."""

import json

import pytest

from class_grading import get_failed_tasks, grade_class, strip_cell_metadata
from support import CHECKOUT, ENTROPY, create_solved_notebook, get_cell_index, insert_cell


def read_release(name):
    notebook = json.loads((CHECKOUT / "release" / name / f"{name}.ipynb").read_bytes())
    return notebook | {"cells": [cell | {"source": "".join(cell["source"])} for cell in notebook["cells"]]}


def read_carried_cell(name):
    notebook = read_release(name)
    return notebook["cells"][get_cell_index(notebook, "carried")]["source"]


def paste_cells(name, sources):
    notebook = read_release(name)
    for source in sources:
        insert_cell(notebook, source)
    return notebook


def has_copy_alert(result):
    return any("later lesson" in alert for alert in result["alerts"])


@pytest.mark.parametrize(
    ("earlier_lesson", "later_lesson", "is_certain_copy"),
    [
        (ENTROPY, "03-growing-the-tree", True),
        ("03-growing-the-tree", "10-treat-or-not", True),
        ("01-kinds-of-learning", "11-sorting-toys", False),
        ("13-hexapawn", "14-menace", False),
    ],
)
def test_a_pasted_carried_cell_scores_zero_or_raises_an_alert(course, earlier_lesson, later_lesson, is_certain_copy):
    carried_source = read_carried_cell(later_lesson)
    untitled_source = carried_source.partition("\n")[2]
    blocks = untitled_source.split("\n\n\n")
    results = grade_class(
        course,
        earlier_lesson,
        {
            "whole": paste_cells(earlier_lesson, [carried_source]),
            "untitled": paste_cells(earlier_lesson, [untitled_source]),
            "split": paste_cells(earlier_lesson, blocks[::-1]),
            "unlabelled": strip_cell_metadata(paste_cells(earlier_lesson, blocks)),
        },
    )
    assert [student for student, result in results.items() if not has_copy_alert(result)] == []
    assert results["whole"]["score"] == 0
    assert not is_certain_copy or {result["score"] for result in results.values()} == {0}


def test_original_answers_keep_their_points_and_only_copies_raise_an_alert(course, lessons):
    untitled_source = read_carried_cell("03-growing-the-tree").partition("\n")[2]
    definitions = {block.split("(")[0].removeprefix("def "): block for block in untitled_source.split("\n\n\n")[1:]}
    one_liners = {name: definitions[name] for name in ("surprise", "column")}

    def fill_in_answers(answers):
        notebook = read_release(ENTROPY)
        for name, source in answers.items():
            notebook["cells"][get_cell_index(notebook, name)]["source"] = source
        return notebook

    results = grade_class(
        course,
        ENTROPY,
        {
            "own-in-place": fill_in_answers(one_liners),
            "own-in-new-cells": paste_cells(ENTROPY, one_liners.values()),
            "own-and-pasted": insert_cell(fill_in_answers(one_liners), untitled_source),
            "wrong-and-pasted": insert_cell(
                create_solved_notebook(lessons(ENTROPY), entropy="def entropy(x): return 1"), untitled_source
            ),
            "pasted-in-place": fill_in_answers(definitions),
            "pasted-script": {"work.py": untitled_source},
        },
    )
    for student in ("own-in-place", "own-in-new-cells"):
        assert (results[student]["score"], results[student]["alerts"]) == (2, [])
    assert results["own-and-pasted"]["score"] == 2
    assert get_failed_tasks(results["wrong-and-pasted"]) == {"entropy": "wrong"}
    assert has_copy_alert(results["pasted-in-place"]) and has_copy_alert(results["pasted-script"])


def test_another_lessons_notebook_is_recognised_in_a_configured_source_directory(course):
    (course.root / "source").rename(course.root / "masters")
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write('c.CourseDirectory.source_directory = "masters"\n')
    manifest_path = course.root / "masters" / "17-other" / "lesson.json"
    manifest_path.parent.mkdir()
    manifest_path.write_text(json.dumps({"tasks": {"area": {}}, "questions": {}, "defines": ["surprise"]}))
    files = {"work.py": "def area(x): return x\ndef surprise(p): return p"}
    result = grade_class(course, ENTROPY, {"s01": files})["s01"]
    assert result["score"] is None and "lesson 17-other" in result["alerts"][0]
