"""Shared test helpers that create and submit notebooks, run commands and read results."""

import json
import subprocess
import sys
from pathlib import Path

from beadbox.authoring.simulation import fill_in_notebook, get_solved_cells
from beadbox.core.course import Course
from beadbox.core.files import write_file

CHECKOUT = Path(__file__).parent.parent
LESSONS = Course(CHECKOUT).list_authored_lessons()
ENTROPY = "02-entropy-box"


def create_solved_notebook(lesson, student="", **answers):
    """Return the solved student's copy of `lesson`, with `answers` replacing the answer cells of those names."""
    return json.loads(json.dumps(fill_in_notebook(lesson, get_solved_cells(lesson) | answers, student)))


def write_submission(course, lesson, student, notebook, file_name=None):
    content = notebook if isinstance(notebook, bytes | str) else json.dumps(notebook)
    path = course.get_submitted_directory(student, lesson) / (file_name or f"{lesson}.ipynb")
    write_file(path, content)
    return path


def run_beadbox(*arguments, cwd, expect_success=True, **options):
    command = [sys.executable, "-m", "beadbox", *map(str, arguments)]
    options = {"input": ""} | options
    process = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", timeout=600, **options)
    assert (process.returncode == 0) == expect_success, process.stdout + process.stderr
    assert "Traceback" not in process.stderr, process.stderr
    return process


def get_cell_index(notebook, cell_id):
    return next(index for index, cell in enumerate(notebook["cells"]) if cell.get("id") == cell_id)


def insert_cell(notebook, source, index=None, cell_type="code"):
    """Insert a cell without nbgrader metadata at `index`, by default at the end, and return `notebook`."""
    cell = {"cell_type": cell_type, "metadata": {}, "source": source, "outputs": [], "execution_count": None}
    notebook["cells"].insert(len(notebook["cells"]) if index is None else index, cell)
    return notebook


def get_failed_tasks(result):
    """Return the status of each autograded task in `result` that did not get its maximum score."""
    assert result.tasks, result.notes
    return {task.name: task.status for task in result.tasks if task.kind != "written" and task.score != task.max_score}


def get_task(result, name):
    return next(task for task in result.tasks if task.name == name)
