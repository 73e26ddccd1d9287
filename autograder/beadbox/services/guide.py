"""Preparing to teach a lesson: its printable guide, and its working copy for JupyterLab."""

from collections.abc import Iterator
from pathlib import Path

from beadbox.authoring.builder import load_or_build_lesson
from beadbox.core.course import Course
from beadbox.core.files import write_file
from beadbox.services.build import select_lessons
lazy from beadbox.authoring.handout import create_working_copy
lazy from beadbox.reports.guide import render_guide


def write_guides(course: Course, lesson: str | None) -> Iterator[Path]:
    """Write the guide of `lesson`, or else of each lesson that has one, and yield each path."""
    for name in select_lessons(course, lesson):
        source_path = course.get_authored_directory(name) / "guide.md"
        if lesson or source_path.is_file():
            path = course.get_report_path(f"guides/{name}")
            write_file(path, render_guide(load_or_build_lesson(course, name), source_path))
            yield path


def prepare_lab(course: Course, lesson: str | None, edit: bool) -> tuple[Path, Path]:
    """Return JupyterLab's root directory and the path to open: in the sources if `edit`, else in working copies."""
    root = course.root / ("notebooks" if edit else "my-work")
    names = select_lessons(course, lesson)
    paths = [course.get_authored_directory(name) if edit else create_working_copy(course, name) for name in names]
    return root, paths[0] if lesson else root
