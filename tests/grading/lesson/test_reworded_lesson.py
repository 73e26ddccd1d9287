"""Editing a lesson's prose changes no answer and no score of the notebooks that students already have."""

import json
import shutil
import zipfile
from pathlib import Path

import jupytext
import nbformat

from beadbox.core.course import Course
from class_grading import grade_class, strip_cell_metadata
from support import ENTROPY, create_solved_notebook, get_cell_index, insert_cell, run_beadbox

ANSWER = "It is an average.\nRed is almost no surprise."
PLACEHOLDER = "YOUR ANSWER HERE"
EDITS = [
    [("### Question 3", "### Question 3: the rare bead")],
    [
        ("### Question 3: the rare bead", "### Explain"),
        ("A friend says:", "Ana says:"),
        ("Their box has 99 red beads", "It is an average.\nHer box has 99 red beads"),
        ("**To hand in:** check", "Red is almost no surprise.\n\n**Last:** check"),
        ("A spinner has 32 equally likely sectors. What is its entropy, in bits?", "How uncertain are 32 sectors?"),
        ('```python\nshow("verdict")\n```', "A new paragraph."),
        ("```python\nrare_bead", '```python\nshow("box")\n```\n\nNow write.\n\n```python\nrare_bead'),
    ],
]


def edit_lesson(course, name, replacements):
    path = course.get_authored_directory(name) / "lesson.md"
    text = path.read_text(encoding="utf-8")
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    path.write_text(text, encoding="utf-8")


def create_variants(notebook):
    cells = [
        cell["source"] if cell["cell_type"] == "code" else f'"""{cell["source"]}\n"""' for cell in notebook["cells"]
    ]
    return {
        "labelled": notebook,
        "unlabelled": strip_cell_metadata(notebook),
        "colab": {"work.py": "\n\n".join(cells)},
        "percent": {"work.py": jupytext.writes(nbformat.from_dict(notebook), "py:percent")},
    }


def get_answers(results):
    return {
        student: [(task["answer"], task["score"], task["status"]) for task in result["tasks"].values()]
        for student, result in results.items()
    }


def test_no_edit_of_the_prose_changes_an_answer_or_a_score(course, lessons):
    lesson = lessons(ENTROPY)
    in_question = create_solved_notebook(lesson, rare_bead=PLACEHOLDER)
    in_question["cells"][get_cell_index(in_question, "rare_bead") - 1]["source"] += f"\n{ANSWER}"
    notebooks = {
        "answered": create_solved_notebook(lesson, rare_bead=ANSWER, spinner_bits="spinner_bits = 5 bits"),
        "blank": create_solved_notebook(lesson, rare_bead=PLACEHOLDER),
        "in-question": in_question,
    }
    submissions = {
        f"{name}-{format_name}": variant
        for name, notebook in notebooks.items()
        for format_name, variant in create_variants(notebook).items()
    }
    submissions["at-end"] = insert_cell(
        create_solved_notebook(lesson, rare_bead=PLACEHOLDER), ANSWER, cell_type="markdown"
    )
    initial_results = grade_class(course, ENTROPY, submissions)
    for student, result in initial_results.items():
        assert result["tasks"]["rare_bead"]["answer"] == ("" if student.startswith("blank") else ANSWER), student
    run_beadbox("override", ENTROPY, "answered-labelled", "rare_bead", 2, cwd=course.root)
    expected = get_answers(initial_results)
    expected["answered-labelled"][-1] = (ANSWER, 2, "needs_teacher")

    for replacements in EDITS:
        edit_lesson(course, ENTROPY, replacements)
        assert get_answers(grade_class(course, ENTROPY)) == expected
    run_beadbox("export", ENTROPY, cwd=course.root)
    rows = (course.root / "exports" / f"{ENTROPY}.csv").read_text(encoding="utf-8-sig").splitlines()
    assert "marked" in next(row for row in rows if "answered-labelled" in row)

    # A submission based on the new release is compared with that edition.
    current_release = json.loads((course.get_release_directory(ENTROPY) / f"{ENTROPY}.ipynb").read_bytes())
    current_release["cells"][get_cell_index(current_release, "rare_bead")]["source"] = "Blue is rare."
    shutil.rmtree(course.get_step_directory("submitted"))
    results = grade_class(
        course, ENTROPY, {"new": current_release, "new-unlabelled": strip_cell_metadata(current_release)}
    )
    assert {results[student]["tasks"]["rare_bead"]["answer"] for student in ("new", "new-unlabelled")} == {
        "Blue is rare."
    }


def test_only_the_answer_cell_is_read_if_the_submitted_edition_was_never_built(course, lessons):
    shutil.rmtree(course.get_step_directory("source"))
    shutil.rmtree(course.private_directory / "editions", ignore_errors=True)
    edit_lesson(course, ENTROPY, EDITS[0])
    results = grade_class(course, ENTROPY, {"s01": create_solved_notebook(lessons(ENTROPY), rare_bead=ANSWER)})
    assert results["s01"]["tasks"]["rare_bead"]["answer"] == ANSWER


def test_rewording_a_stored_format_1_course_keeps_its_answers(tmp_path):
    zipfile.ZipFile(Path(__file__).parents[2] / "stored" / "format-1.zip").extractall(tmp_path)
    course, name = Course(tmp_path), "17-mean"
    handout = json.loads(course.get_handout_path(name, ".ipynb").read_bytes())
    index = next(index for index, cell in enumerate(handout["cells"]) if "".join(cell["source"]) == PLACEHOLDER)
    question, written_name = "".join(handout["cells"][index - 1]["source"]), handout["cells"][index]["id"]
    handout["cells"][index]["source"] = ANSWER
    edit_lesson(course, name, [(question, "### Something else\n\nAn entirely new wording.")])
    run_beadbox("build", name, cwd=course.root)
    results = grade_class(course, name, {"labelled": handout, "unlabelled": strip_cell_metadata(handout)})
    assert [results[student]["tasks"][written_name]["answer"] for student in ("labelled", "unlabelled")] == [ANSWER] * 2
