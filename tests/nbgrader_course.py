"""Helpers that write an nbgrader course with one assignment, `ps1`, and grade it through the command line."""

import json

from beadbox.core.files import write_file
from support import run_beadbox

STUB = "# YOUR CODE HERE\nraise NotImplementedError()"

AUTOTEST_TEMPLATES = """
python3:
    setup: ""
    dispatch: "type({{snippet}})"
    normalize: "str({{snippet}})"
    check: 'assert {{snippet}} == "{{value}}", "{{message}}"'
    success: "print('Fine')"
    templates:
        default: [{test: "{{snippet}}", fail: "wrong"}]
"""


def create_cell(source, grade_id=None, cell_type="code", **metadata_overrides):
    metadata = {"schema_version": 3, "grade": False, "solution": False, "locked": False, "grade_id": grade_id}
    outputs = {"outputs": [], "execution_count": None} if cell_type == "code" else {}
    cell_metadata = {"nbgrader": metadata | metadata_overrides} if grade_id else {}
    return {"cell_type": cell_type, "source": source, "metadata": cell_metadata} | outputs


def create_answer_cell(source, grade_id="answer", cell_type="code"):
    return create_cell(source, grade_id, cell_type, solution=True)


def create_test_cell(source, grade_id="check", points=1):
    return create_cell(source, grade_id, grade=True, locked=True, points=points)


def create_manual_cell(source, grade_id="why", cell_type="markdown"):
    return create_cell(source, grade_id, cell_type, solution=True, grade=True, points=4)


def hide_tests(source):
    return f"\n### BEGIN HIDDEN TESTS\n{source}\n### END HIDDEN TESTS"


def wrap_solution(code):
    return f"### BEGIN SOLUTION\n{code}\n### END SOLUTION"


def write_course_files(directory, files):
    """Write `files`, which maps file names to contents or lists of cells. A bare list of cells is `sums.ipynb`."""
    for file_name, content in (files if isinstance(files, dict) else {"sums.ipynb": files}).items():
        if isinstance(content, list):
            kernelspec = {"name": "python3", "language": "python", "display_name": "Python 3"}
            content = {"cells": content, "metadata": {"kernelspec": kernelspec}, "nbformat": 4, "nbformat_minor": 4}
        write_file(directory / file_name, json.dumps(content) if isinstance(content, dict) else content)


def grade_class(root, source_files, submissions, config=""):
    """Write the course and the simulated `submissions`, and return the students of `grade --json` by id."""
    write_file(root / "nbgrader_config.py", config)
    write_course_files(root / "source/ps1", source_files)
    for student, files in submissions.items():
        write_course_files(root / "submitted" / student / "ps1", files)
    students = json.loads(run_beadbox("grade", "ps1", "--json", cwd=root).stdout)["students"]
    return {student["id"]: student for student in students}


def get_scores(students):
    return {student_id: [task["score"] for task in student["tasks"]] for student_id, student in students.items()}
