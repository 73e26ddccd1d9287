"""Helpers that grade simulated submissions through the command line and read the JSON results."""

import json

from support import run_beadbox, write_submission


def grade_class(course, lesson, submissions=None):
    """Submit each notebook, or dict of files, and return `grade --json` by student, with the tasks by name."""
    for student, submission in (submissions or {}).items():
        is_single_file = not isinstance(submission, dict) or "cells" in submission
        for file_name, content in ({None: submission} if is_single_file else submission).items():
            write_submission(course, lesson, student, content, file_name)
    results = json.loads(run_beadbox("grade", lesson, "--json", cwd=course.root).stdout)["students"]
    return {result["id"]: result | {"tasks": {task["name"]: task for task in result["tasks"]}} for result in results}


def get_failed_tasks(result):
    """Return the status of each autograded task in the JSON `result` that did not get its maximum score."""
    assert result["tasks"], result["notes"]
    tasks = [task for task in result["tasks"].values() if task["kind"] != "written"]
    return {task["name"]: task["status"] for task in tasks if task["score"] != task["max_score"]}


def strip_cell_metadata(notebook):
    return {"cells": [{"cell_type": cell["cell_type"], "source": cell["source"]} for cell in notebook["cells"]]}
