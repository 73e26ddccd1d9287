"""The teacher's guide to a lesson, with its answers, as a page to print."""

from pathlib import Path

from beadbox.authoring.simulation import get_solved_cells
from beadbox.core.errors import LessonError, NotFoundError
from beadbox.lessons.lesson import Lesson
from beadbox.reports.rendering import render_template

SHEET_SEPARATOR = '<div class="sheet"></div>'


def render_guide(lesson: Lesson, source_path: Path) -> str:
    try:
        text, *sheets = source_path.read_text(encoding="utf-8-sig").split(SHEET_SEPARATOR)
    except FileNotFoundError:
        raise NotFoundError(f"{lesson.name} has no guide: there is no {source_path}.") from None
    except UnicodeError:
        raise LessonError(f"{source_path} is not UTF-8 text. Save it as UTF-8.") from None
    solutions = get_solved_cells(lesson)
    return render_template(lesson.course, "guide.html", lesson=lesson, text=text, sheets=sheets, solutions=solutions)
