"""A course of two small lessons and a simulated class, driven through the commands.

Each lesson is the starter of `beadbox new`: the task `mean` (1 point), the choice `further` (1) and the written
answer `misleading` (2).
"""

import contextlib
import html
import io
import json
import re
import sys
import zipfile
from unittest import mock

from beadbox import cli
from beadbox.authoring.master import NAME_CELL
from downloads import encode_zip, read_csv_rows
from support import run_beadbox

FIRST, SECOND = "17-first", "18-second"
RIGHT, WRONG = "return sum(numbers) / len(numbers)", "return sum(numbers)"
EXPLANATION = "each one"  # a part of the explanation of `further`
LATE_RULE = (f'deadlines = {{"{FIRST}" = "2021-03-15"}}', "late = {percent = 50}")
ON_TIME, LATE = "2021-03-15 10:00:00 UTC", "2021-03-17 10:00:00 UTC"
NAMES = ("Student A", "Student B", "Student C")


class SimulatedClass:
    def __init__(self, root):
        self.root = root

    def run_command(self, *arguments, expect_success=True, **options):
        """Run beadbox, and return its standard output and standard error."""
        process = run_beadbox(*arguments, cwd=self.root, expect_success=expect_success, **options)
        return process.stdout + process.stderr

    def write_settings(self, *lines):
        (self.root / "beadbox.toml").write_text("\n".join(['time_zone = "UTC"', *lines]), encoding="utf-8")

    def write_roster(self, *names):
        (self.root / "roster.csv").write_text("\n".join(["Name", *names]), encoding="utf-8")

    def edit_file(self, name, old, new):
        text = (self.root / name).read_text(encoding="utf-8")
        assert old in text
        (self.root / name).write_text(text.replace(old, new), encoding="utf-8")

    def create_notebook(self, body=RIGHT, choice="B", written="", lesson=FIRST, author=""):
        notebook = json.loads((self.root / "release" / lesson / f"{lesson}.ipynb").read_bytes())
        answers = {"mean": f"def mean(numbers):\n    {body}", "further": f"further = {choice!r}", "misleading": written}
        for cell in notebook["cells"]:
            cell["source"] = answers.get(cell["id"], cell["source"])
            if author and "".join(cell["source"]) == NAME_CELL:
                cell["source"] = f"my_name = {author!r}"
        return json.dumps(notebook)

    def get_directory(self, name, lesson=FIRST):
        return self.root / "submitted" / get_student_id(name) / lesson

    def write_submission(self, name, notebook, lesson=FIRST, timestamp=""):
        """Write `notebook` directly into `submitted/`."""
        directory = self.get_directory(name, lesson)
        directory.mkdir(parents=True, exist_ok=True)
        (directory / f"{lesson}.ipynb").write_text(notebook, encoding="utf-8")
        if timestamp:
            (directory / "timestamp.txt").write_text(timestamp, encoding="utf-8")

    def write_download(self, files):
        (self.root.parent / "download.zip").write_bytes(encode_zip(files))
        return self.root.parent / "download.zip"

    def collect_from_moodle(self, notebooks, *options, lesson=FIRST, **run_options):
        """`notebooks` is keyed by the students' names."""
        files = {f"{name}_{get_number(name)}_assignsubmission_file/a.ipynb": text for name, text in notebooks.items()}
        return self.run_command("collect", lesson, self.write_download(files), *options, **run_options)

    def collect_directories(self, notebooks, *options, lesson=FIRST, timestamp="", **run_options):
        """Collect a directory for each name in `notebooks`, with `timestamp` as its time."""
        files = {f"{name}/a.ipynb": text for name, text in notebooks.items()}
        files |= {f"{name}/timestamp.txt": timestamp for name in notebooks if timestamp}
        return self.run_command("collect", lesson, self.write_download(files), *options, **run_options)

    def write_class_roster(self, classes):
        """`classes` has the students' names by class."""
        rows = [f"{name},{class_name}" for class_name, names in classes.items() for name in names]
        (self.root / "roster.csv").write_text("\n".join(["Name,Class", *rows]), encoding="utf-8")

    def read_nbgrader_scores(self, lesson=FIRST):
        """Return the score that stock nbgrader exports for each submitter, after the late penalty."""
        from nbgrader.api import Gradebook

        with Gradebook(f"sqlite:///{self.root / 'gradebook.db'}") as gradebook:
            submissions = gradebook.assignment_submissions(lesson)
            return {item.student_id: item.score - item.late_submission_penalty for item in submissions}

    def set_formgrader_score(self, score, student="student-a", cell="misleading"):
        from nbgrader.api import Gradebook

        with Gradebook(f"sqlite:///{self.root / 'gradebook.db'}") as gradebook:
            gradebook.find_grade(cell, FIRST, FIRST, student).manual_score = score
            gradebook.db.commit()

    def export_rows(self, lesson=FIRST):
        """Export `lesson`, or the course if it is None, and return the rows by student id."""
        self.run_command("export", *filter(None, [lesson]))
        return {row["id"]: row for row in read_csv_rows(self.root / "exports" / f"{lesson or 'course'}.csv")}

    def export_scores(self, lesson=FIRST):
        return {student: (row["status"], row["score"]) for student, row in self.export_rows(lesson).items()}

    def read_page(self, *parts):
        return self.root.joinpath(*parts).read_text(encoding="utf-8")

    def read_feedback(self, name, lesson=FIRST):
        return extract_text(self.read_page("feedback", get_student_id(name), lesson, f"{lesson}.html"))

    def read_exported_zip(self, name):
        with zipfile.ZipFile(self.root / "exports" / name) as archive:
            return {entry: archive.read(entry).decode() for entry in archive.namelist()}

    def read_table(self, page):
        """Return the cells of each row in the report `page` as pairs of CSS class and text, by student name."""
        rows = re.findall(r"(?s)<tr><th><div>(.*?)</div></th>(.*?)</tr>", self.read_page("reports", f"{page}.html"))
        cell = r'(?s)<td(?: class="([^"]*)")?[^>]*>(.*?)</td>'
        return {extract_text(th): [(css, extract_text(td)) for css, td in re.findall(cell, tds)] for th, tds in rows}


class InProcessClass(SimulatedClass):
    """Starting a process for each command would take most of a test's time."""

    def run_command(self, *arguments, expect_success=True):
        """If `expect_success` is None, either outcome is accepted, and a failure returns None."""
        output, status = io.StringIO(), 0
        command = ["beadbox", *map(str, arguments), "--course", str(self.root)]
        with mock.patch.multiple(sys, argv=command, stdin=io.StringIO()), contextlib.redirect_stdout(output):
            try:
                cli.main()
            except SystemExit as exit_request:
                status = exit_request.code
        assert expect_success in (None, not status), status or output.getvalue()
        return None if status and expect_success is None else f"{output.getvalue()}{status or ''}"


def get_student_id(name):
    return name.lower().replace(" ", "-")


def get_number(name):
    """Return the Moodle participant number of the student `name`."""
    return sum(map(ord, name))


def extract_text(page):
    return " ".join(html.unescape(re.sub(r"(?s)<style>.*</style>|<[^>]+>", "", page)).split())
