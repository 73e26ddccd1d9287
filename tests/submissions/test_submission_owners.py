"""Matching notebooks to students in `collect`, and the notes on ambiguous matches."""

import json

import pytest

from beadbox.core.files import list_files, write_file, write_files
from support import ENTROPY, create_solved_notebook, insert_cell, run_beadbox


@pytest.fixture
def create_notebook(lessons):
    return lambda text, my_name="": insert_cell(create_solved_notebook(lessons(ENTROPY), my_name), f"# {text}")


def write_directory(course, name, notebooks):
    path = course.root.parent / "downloads" / name
    write_files(path, {file_name: json.dumps(notebook).encode() for file_name, notebook in notebooks.items()})
    return path


def run_collect(course, path, *options, lesson=ENTROPY, expect_success=True):
    return run_beadbox("collect", lesson, path, *options, cwd=course.root, expect_success=expect_success)


def test_a_directory_with_each_notebook_of_an_assignment_is_one_student(course):
    masters = {
        f"{stem}.ipynb": {"cells": [{"cell_type": "code", "source": "", "metadata": {"nbgrader": {"grade_id": stem}}}]}
        for stem in ("problem1", "problem2")
    }
    write_files(
        course.get_source_directory("ps1"), {name: json.dumps(master).encode() for name, master in masters.items()}
    )
    renamed = dict(zip(["first.ipynb", "second.ipynb"], masters.values(), strict=True))
    run_collect(course, write_directory(course, "Ana Ruiz", masters), lesson="ps1")
    run_collect(course, write_directory(course, "bito/ps1", renamed), lesson="ps1")
    run_collect(course, write_directory(course, "late/Cy Lee", masters).parent, lesson="ps1")
    assert course.list_submitters("ps1") == ["ana-ruiz", "bito", "cy-lee"]
    assert all(
        list_files(course.get_submitted_directory(student, "ps1")).keys() == masters.keys()
        for student in course.list_submitters("ps1")
    )


def test_a_students_directory_of_drafts_is_one_student_and_a_class_directory_is_not(course, create_notebook):
    for directory, stems in [
        ("Ana Ruiz", ["first", "second"]),
        ("Third Year", ["Ben Ito", "Cy Lee"]),
        ("ben ito", "xy"),
    ]:
        run_collect(
            course, write_directory(course, directory, {f"{stem}.ipynb": create_notebook(stem) for stem in stems})
        )
    file_counts = {
        student: len(list_files(course.get_submitted_directory(student, ENTROPY)))
        for student in course.list_submitters(ENTROPY)
    }
    assert file_counts == {"ana-ruiz": 2, "ben-ito": 2, "cy-lee": 1}


@pytest.mark.parametrize("second_pattern", ["Untitled3", "3.ipynb"])
def test_one_file_assigned_to_two_students_is_an_error(course, create_notebook, second_pattern):
    path = write_directory(course, "in", {"Untitled3.ipynb": create_notebook("a")})
    options = ["--place", "Untitled3=Ana Ruiz", "--place", f"{second_pattern}=Ben Ito"]
    error = run_collect(course, path, *options, expect_success=False).stderr.lower()
    assert "both ana" in error and "and ben" in error
    assert course.list_submitters(ENTROPY) == []


@pytest.mark.parametrize(
    "layout",
    [
        "Submitted files/{name}/Lesson 2/Version 1/a.ipynb",
        "{name}_4{index}_assignsubmission_file/a.ipynb",
        "{canvas_name}_5{index}_8{index}_a.ipynb",
        "{name}/a.ipynb",
    ],
    ids=["teams", "moodle", "canvas", "directories"],
)
def test_a_classmates_my_name_is_reported(course, create_notebook, layout):
    my_names = {
        "Ana Ruiz": "ITO, Ben",
        "Ben Ito": "Ben",
        "Cy Lee": "Batman",
        "Di Wu": "Ana",
        "Ed Kos": "Ed Kos i Di Wu",
    }
    write_file(course.root / "roster.csv", "\n".join(["Name", *my_names]))
    notebooks = {
        layout.format(name=name, canvas_name="".join(name.lower().split()[::-1]), index=index): create_notebook(
            name, my_name
        )
        for index, (name, my_name) in enumerate(my_names.items())
    }
    output = run_collect(course, write_directory(course, "in", notebooks)).stdout
    notes = sorted(line for line in output.splitlines() if "my_name" in line)
    assert [(note.split(":")[0], note.split("which is ")[1]) for note in notes] == [
        ("Check Ana Ruiz", "Ben Ito."),
        ("Check Di Wu", "Ana Ruiz."),
    ]
    assert len(course.list_submitters(ENTROPY)) == len(my_names)


def test_a_copy_of_a_classmates_notebook_is_not_merged_into_the_classmates_submission(course, create_notebook):
    notebooks = dict.fromkeys(["Ana Ruiz.ipynb", "Ben Ito.ipynb"], create_notebook("a", "Ben Ito"))
    notebooks["Moja Zadaća.ipynb"] = create_notebook("c", "Cy Lee")
    output = run_collect(course, write_directory(course, "in", notebooks)).stdout
    assert "Ana Ruiz.ipynb: its name says Ana Ruiz, but my_name says Ben Ito" in output
    assert course.list_submitters(ENTROPY) == ["ben-ito", "cy-lee"]
