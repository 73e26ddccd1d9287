"""Stores a small course of the present format beside this file. Run it once, when the format's number is raised."""

import tempfile
from pathlib import Path

from beadbox.authoring.builder import load_or_build_lesson
from beadbox.authoring.handout import write_handouts
from beadbox.authoring.scaffolding import GITIGNORE, create_lesson
from beadbox.authoring.simulation import fill_in_notebook, get_solved_cells
from beadbox.core import settings
from beadbox.core.course import Course
from beadbox.core.files import create_zip, read_files, write_file, write_files
from beadbox.notebook.cells import serialize_notebook
from beadbox.services.collect import collect_submissions
from beadbox.services.excuse import excuse_students
from beadbox.services.grade import grade_lesson
from beadbox.services.groups import confirm_claims
from beadbox.services.override import override_score
from beadbox.services.students import rename_student, set_allowance
from beadbox.services.task_rules import drop_task
from beadbox.services.term import set_bonus

LESSON = "17-mean"
SETTINGS = f"""\
format = {settings.FORMAT}
time_zone = "Europe/Zagreb"
deadlines = {{ "{LESSON}" = "15.3.2027. 23:59" }}
late = {{ percent = 50 }}
grades = {{ "pass" = 50, "fail" = 0 }}
"""
ROSTER = "Name\nSimulated A\nSimulated B\nSimulated C\nSimulated D\n"


def create_small_course(temporary_directory):
    course = Course(temporary_directory / "course")
    files = {settings.SETTINGS_FILE_NAME: SETTINGS, "roster.csv": ROSTER, ".gitignore": GITIGNORE}
    write_files(course.root, {name: text.encode() for name, text in files.items()})
    create_lesson(course, LESSON)
    write_handouts(course, LESSON)
    lesson = load_or_build_lesson(course, LESSON)
    correct = get_solved_cells(lesson)
    wrong = correct | {"mean": lesson.render_answer_cell("mean", "return sum(numbers)")}
    for student, answers, day in (("A", {}, 13), ("A", correct, 14), ("B", wrong, 16), ("C", correct, 14)):
        directory = temporary_directory / f"download-{student}" / f"Simulated {student}"
        write_file(directory / f"{LESSON}.ipynb", serialize_notebook(fill_in_notebook(lesson, answers)))
        write_file(directory / "timestamp.txt", f"2027-03-{day} 12:00:00 UTC")
        collect_submissions(course, LESSON, directory.parent)
    grade_lesson(course, LESSON)
    override_score(course, LESSON, "Simulated A", "misleading", "2", "Well put.")
    override_score(course, LESSON, "Simulated B", "misleading", "1")
    override_score(course, LESSON, "Simulated B", "mean", "0.5", "Half of the way.")
    add_second_class(course, correct, temporary_directory)
    return course


def add_second_class(course, answers, temporary_directory):
    """Since format 3: a pair with a dropped task, a total, an excuse, a bonus, an allowance and a changed name."""
    write_file(course.root / "rosters/Second.csv", "Name\n" + "".join(f"Simulated {letter}\n" for letter in "EFGH"))
    notebook = fill_in_notebook(load_or_build_lesson(course, LESSON), answers, "Simulated E and Simulated F")
    write_file(temporary_directory / "second/Simulated E/a.ipynb", serialize_notebook(notebook))
    write_file(temporary_directory / "second/Simulated E/timestamp.txt", "2027-03-16 12:00:00 UTC")
    collect_submissions(course, LESSON, temporary_directory / "second", class_name="Second")
    grade_lesson(course, LESSON)
    confirm_claims(course, LESSON)
    drop_task(course, LESSON, "misleading", "Second")
    override_score(course, LESSON, "Simulated G", "total", "1.5", "On paper.")
    excuse_students(course, LESSON, ["Simulated H"], "Ill.")
    set_bonus(course, "Simulated E", "5", "A talk")
    set_allowance(course, "Simulated E", "2 days")
    rename_student(course, "Simulated F", "Simulated Renamed")


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as temporary_directory,
        Path(__file__).with_name(f"format-{settings.FORMAT}.zip").open("xb") as file,
    ):
        files = read_files(create_small_course(Path(temporary_directory)).root)
        # The cache of compiled pages holds this computer's paths, and the backups only repeat the gradebook.
        excluded = (".beadbox/pages/", ".beadbox/backups/", ".beadbox/beadbox.log")
        file.write(create_zip({name: data for name, data in files.items() if not name.startswith(excluded)}))
