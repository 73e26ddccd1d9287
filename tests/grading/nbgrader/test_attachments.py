"""Images in the written answers of an nbgrader course. The students are simulated."""

import base64
import csv
import json

import nbformat
import pytest
from nbconvert import HTMLExporter

from nbgrader_course import create_cell, create_manual_cell, get_scores, grade_class, wrap_solution, write_course_files
from support import run_beadbox

IMAGE_LINK, PLACEHOLDER = "![image.png](attachment:image.png)", "YOUR ANSWER HERE"


def encode_image(content):
    return {"image/png": base64.b64encode(content.encode()).decode()}


def attach_image(notebook_cell, content, name="image.png"):
    return notebook_cell | {"attachments": {name: encode_image(content)}}


def read_attachments(root, student):
    notebook = json.loads((root / "autograded" / student / "ps1/sums.ipynb").read_bytes())
    return [cell.get("attachments") for cell in notebook["cells"]]


QUESTION = attach_image(create_cell(f"Sketch {IMAGE_LINK}", "question", "markdown", locked=True), "question")
MASTER = [QUESTION, attach_image(create_manual_cell(wrap_solution(IMAGE_LINK)), "solution")]
MALFORMED_ATTACHMENTS = [
    [1],
    "x",
    {"image.png": 1},
    {"image.png": {"image/png": [1]}},
    {"image.png": {'a/b"><x': "AAAA"}},
]
MALFORMED_ATTACHMENTS += [{"image.png": {"image/png": '"><script>'}}]


@pytest.fixture(scope="module")
def graded_class(tmp_path_factory):
    root = tmp_path_factory.mktemp("attachments")
    answers = {
        "same_name": [attach_image(create_manual_cell(IMAGE_LINK), "mine")],
        "own_cell": [
            create_manual_cell(PLACEHOLDER),
            attach_image(create_cell(IMAGE_LINK, cell_type="markdown"), "mine"),
        ],
        "unreferenced": [attach_image(create_manual_cell(PLACEHOLDER), "mine")],
        "blank": [attach_image(create_manual_cell(PLACEHOLDER), "solution")],  # as `generate_assignment` releases it
        "text_only": [attach_image(create_manual_cell("A circle."), "solution")],
        "dangling": [create_manual_cell(IMAGE_LINK)],
    }
    answers |= {
        f"malformed{index}": [create_manual_cell(IMAGE_LINK) | {"attachments": value}]
        for index, value in enumerate(MALFORMED_ATTACHMENTS)
    }
    submissions = {student: [QUESTION | {"attachments": {}}, *cells] for student, cells in answers.items()}
    submissions["linked_file"] = {"sums.ipynb": [QUESTION, create_manual_cell("![](plot.png)")], "plot.png": "mine"}
    return root, grade_class(root, {"sums.ipynb": MASTER, "plot.png": "solution"}, submissions)


def test_autograded_shows_the_students_images_and_never_the_solutions(graded_class):
    root, students = graded_class
    question_image, student_image = ({"image.png": encode_image(content)} for content in ("question", "mine"))
    assert (
        read_attachments(root, "same_name") == read_attachments(root, "unreferenced") == [question_image, student_image]
    )
    assert read_attachments(root, "own_cell") == [question_image, None, student_image]
    assert (root / "autograded/linked_file/ps1/plot.png").read_text() == "mine"
    for student in students:
        assert encode_image("solution")["image/png"] not in str(read_attachments(root, student)), student


def test_an_image_alone_is_an_answer_and_an_inherited_image_is_not(graded_class):
    scores = get_scores(graded_class[1])
    assert scores == dict.fromkeys(scores, [None]) | {"blank": [0]}


def test_malformed_attachments_leave_a_notebook_that_the_formgrader_renders(graded_class):
    root, students = graded_class
    exporter = HTMLExporter(template_name="basic")
    for student in students:
        notebook = nbformat.read(root / "autograded" / student / "ps1/sums.ipynb", 4)
        nbformat.validate(notebook)
        html, _ = exporter.from_notebook_node(notebook)
        assert html.count("<img") == 1 + (student not in ("blank", "text_only")), student


def test_a_changed_image_is_a_new_version_and_withholds_the_manual_score(tmp_path):
    root, download = tmp_path / "course", tmp_path / "download"

    def collect_and_grade(version):
        resaved_image = {"image/png": ["bWlu\n", "ZQ==\n"]} if version == "new" else encode_image("mine")
        submissions = {
            "attached": [QUESTION, attach_image(create_manual_cell(IMAGE_LINK), version)],
            "linked": {"sums.ipynb": [QUESTION, create_manual_cell("![](plot.png)")], "plot.png": version},
            "inlined": [QUESTION, create_manual_cell(f"![](data:image/png;base64,{'A' * 30_000}{version})")],
            "resaved": [QUESTION, create_manual_cell(IMAGE_LINK) | {"attachments": {"image.png": resaved_image}}],
        }
        for student, files in submissions.items():
            write_course_files(download / student, files)
        output = run_beadbox("collect", "ps1", download, cwd=root).stdout
        return output, grade_class(root, MASTER, {})

    write_course_files(root, {"nbgrader_config.py": "", "source/ps1/sums.ipynb": MASTER})
    _, students = collect_and_grade("old")
    for student in students:
        run_beadbox("override", "ps1", student, "why", 3, cwd=root)
    output, _ = collect_and_grade("new")
    assert "3 changed, 1 as before" in output
    run_beadbox("export", "ps1", cwd=root)
    rows = csv.DictReader((root / "exports/ps1.csv").read_text("utf-8-sig").splitlines())
    assert {row["id"]: row["score"] for row in rows} == {"attached": "", "inlined": "", "linked": "", "resaved": "3"}
