"""Writing a plain nbgrader course with simulated students, and running `grade` under simulated faults."""

import contextlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

from beadbox.core.files import write_file
from support import run_beadbox

# It creates the file by which `find_blocked_worker` recognizes its worker.
BLOCKING_ANSWER = "import time\nx = (open('blocked', 'w').close(), time.sleep(99))"


def create_cell(source, grade_id, **flags):
    metadata = {"schema_version": 3, "grade_id": grade_id, "grade": False, "solution": False, "locked": False} | flags
    cell = {"cell_type": "code", "source": source, "outputs": [], "execution_count": None}
    return cell | {"id": grade_id, "metadata": {"nbgrader": metadata}}


def write_notebook(path, tasks):
    """`tasks` maps a name to the sources of its answer cell and its test cell, which is worth one point."""
    cells = []
    for name, (answer_source, test_source) in tasks.items():
        cells.append(create_cell(answer_source, name, solution=True))
        cells.append(create_cell(test_source, f"test_{name}", grade=True, locked=True, points=1))
    metadata = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}
    write_file(path, json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}))


def write_course(root, tasks, answers_by_student, limits="", timeout=120):
    """Each student submits the master's `tasks`, with the answer sources in `answers_by_student[student]` instead."""
    write_file(root / "nbgrader_config.py", f"c.ExecutePreprocessor.timeout = {timeout}")
    write_file(root / "beadbox.toml", f"[limits]\n{limits}")
    write_notebook(root / "source/ps1/work.ipynb", tasks)
    for student, answers in answers_by_student.items():
        submitted_tasks = {name: (answers.get(name, answer), test) for name, (answer, test) in tasks.items()}
        write_notebook(root / "submitted" / student / "ps1/work.ipynb", submitted_tasks)


def grade_course(root, *arguments, **options):
    return parse_results(run_beadbox("grade", "ps1", "--json", *arguments, cwd=root, **options).stdout)


def parse_results(json_output):
    return {result["id"]: result for result in json.loads(json_output)["students"]}


def get_scores(result):
    return {task["name"]: task["score"] for task in result["tasks"]}


def create_environment(directory, startup_code=""):
    """Return an environment in which Python imports from `directory/modules`, and first runs `startup_code`."""
    write_file(directory / "modules/sitecustomize.py", startup_code)
    search_path = filter(None, [str(directory / "modules"), os.environ.get("PYTHONPATH")])
    return os.environ | {"PYTHONPATH": os.pathsep.join(search_path)}


@contextlib.contextmanager
def start_grading(root, *arguments, assignment="ps1", **options):
    command = [sys.executable, "-m", "beadbox", "grade", assignment, "--json", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=root, **pipes, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(get_value, timeout=60):
    deadline = time.monotonic() + timeout
    while not (value := get_value()):
        assert time.monotonic() < deadline, f"{get_value.__name__} was still false after {timeout} s"
        time.sleep(0.03)
    return value


def find_blocked_worker(ancestor_pid):
    """Wait for the descendant of `ancestor_pid` whose working directory has a file named `blocked`."""

    def get_blocked_worker():
        with contextlib.suppress(psutil.Error):
            descendants = psutil.Process(ancestor_pid).children(recursive=True)
            for process in descendants:
                if process.status() != psutil.STATUS_ZOMBIE and Path(process.cwd(), "blocked").exists():
                    return process
        return None

    return wait_until(get_blocked_worker)
