"""Simulated downloads, laid out as each platform lays them out, and simulated students' notebooks."""

import csv
import io
import json
import zipfile

from beadbox.authoring.master import NAME_CELL
from beadbox.core.results import Result, TaskResult
from beadbox.gradebook import lesson_results
from beadbox.gradebook.attempts import read_submission
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.lesson_key import compute_lesson_key
from beadbox.gradebook.participation import Participation
from beadbox.gradebook.students import format_names
from beadbox.gradebook.tables.results import ResultKey
from beadbox.services.refresh import refresh_course
from beadbox.services.synchronization import open_gradebook
from support import ENTROPY

MOODLE_HEADER = "Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,"
MOODLE_HEADER += "Last modified (submission),Last modified (grade),Feedback comments"


def encode_zip(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, json.dumps(data) if isinstance(data, dict) else data)
    return content.getvalue()


def save_file(course, name, content):
    path = course.root.parent / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_download(course, files):
    return save_file(course, "download.zip", encode_zip(files))


def create_notebook(course, text="", name=""):
    """Return the unsolved release notebook of the student `name`, with a last cell of `text` to identify it."""
    notebook = json.loads((course.get_release_directory(ENTROPY) / f"{ENTROPY}.ipynb").read_bytes())
    for cell in notebook["cells"]:
        if "".join(cell["source"]) == NAME_CELL:
            cell["source"] = f"my_name = {name!r}"
    notebook["cells"].append({"cell_type": "markdown", "metadata": {}, "source": text})
    return notebook


def read_submitted_files(course, lesson=ENTROPY):
    """Return the text of the last cell of each student's notebook."""
    paths = {
        student: course.get_submitted_directory(student, lesson) / f"{lesson}.ipynb"
        for student in course.list_submitters(lesson)
    }
    return {student: json.loads(path.read_bytes())["cells"][-1]["source"] for student, path in paths.items()}


def create_moodle_worksheet(*rows):
    """Return the CSV text for `rows` of a participant number, a name, an email address and a submission time."""
    lines = ['Participant {},{},{},Submitted,,100.00,Yes,"{}",-,'.format(*row) for row in rows]
    return "\ufeff" + "\n".join([MOODLE_HEADER, *lines]) + "\n"


def read_csv_rows(path):
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig"), newline="")))


def record_scores(course, scores, lesson=ENTROPY):
    """Store `scores` out of 10 as graded results. None needs a manual score; "unread" is an unreadable submission."""
    role = {"grade": True, "solution": False, "locked": True, "grade_id": "check", "points": 10}
    master = {"metadata": {}, "cells": [{"cell_type": "code", "source": "", "metadata": {"nbgrader": role}}]}
    with Gradebook.open(course) as gradebook:
        gradebook.lessons.register_notebooks(lesson, {lesson: master})
        for student, score in scores.items():
            result = Result(id=student, max_score=10)
            if score != "unread":
                task = TaskResult(
                    name="check", cell="check", notebook=lesson, score=score, max_score=10, status="wrong"
                )
                result.score, result.tasks = score or 0, [task]
            record_result(gradebook, lesson, result)
    refresh_course(course, lesson)


def record_result(gradebook, lesson, result):
    """Store `result` as the result of the student's current files."""
    digest = read_submission(gradebook.course, result.id, lesson).digest
    key = ResultKey(digest, compute_lesson_key(gradebook.course, lesson), "grader")
    gradebook.results.record_result(lesson, result, key)


def read_results(course, lesson=ENTROPY):
    with open_gradebook(course) as gradebook:
        return lesson_results.read_lesson_results(gradebook, lesson).results


def list_absent_names(course, lesson):
    with open_gradebook(course) as gradebook:
        return format_names(gradebook.students.names, Participation(gradebook, lesson).absent_students)


def list_unplaced_files(course, lesson):
    with open_gradebook(course) as gradebook:
        return lesson_results.describe_unplaced_files(gradebook, lesson)
