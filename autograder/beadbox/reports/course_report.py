"""The course report: each student's scores across lessons, and their term grades."""

import functools
import itertools
from collections.abc import Mapping
from typing import NamedTuple

from markupsafe import Markup

from beadbox.core.course import Course
from beadbox.gradebook.attempt_selection import State
from beadbox.gradebook.final_results import Basis, FinalResult
from beadbox.gradebook.lesson_results import LessonResults
from beadbox.gradebook.schedule import NO_CLASS_NAME
from beadbox.gradebook.students import format_names
from beadbox.gradebook.terms import CourseResults, TermGrade
from beadbox.reports.rendering import format_number, get_feedback_url, get_reports_url, render_template


class StudentRow(NamedTuple):
    name: str
    cells: Markup
    grades: tuple[TermGrade, ...]  # one for each term


class ClassTable(NamedTuple):
    class_id: str
    name: str
    means: list[str]  # by lesson
    rows: list[StudentRow]


def render_course_report(course: Course, results: CourseResults, class_id: str = "") -> str:
    """Return the page of the class `class_id`, or else one with a table for each class."""
    lessons = {name: lesson for name, lesson in results.lessons.items() if lesson.students}
    finals = {name: {final.id: final for final in lesson.students} for name, lesson in lessons.items()}
    students, tables, root = (
        zip(*(term.grades for term in results.terms.values()), strict=True),
        [],
        get_reports_url(class_id),
    )
    for key, class_grades in itertools.groupby(students, lambda grades: grades[0].class_id):
        if class_id in ("", key):
            grades = {grades[0].id: grades for grades in class_grades}
            names = format_names({student: results.index.names[student] for student in grades}, grades)
            cells = [_render_row(course, student, lessons, finals, root) for student in grades]
            means = [_format_mean([*filter(None, map(by_id.get, grades))]) for by_id in finals.values()]
            rows = list(map(StudentRow, names, cells, grades.values(), strict=True))
            tables.append(ClassTable(key, results.index.class_names.get(key, NO_CLASS_NAME), means, rows))
    context = {"lessons": lessons, "terms": list(results.terms), "tables": tables, "class_id": class_id, "root": root}
    return render_template(course, "index.html", class_pages=results.list_class_pages(), **context)


def _format_mean(finals: list[FinalResult]) -> str:
    """Return "" while scores are pending: the first final ones are of students who skipped the written answers."""
    if any(final.state in (State.WAITING, State.NOT_GRADED) for final in finals):
        return ""
    percentages = [final.scale_score(100) for final in finals if final.score is not None]
    return f"{sum(percentages) / len(percentages):.0f}%" if percentages else ""


def _render_row(
    course: Course,
    student: str,
    lessons: Mapping[str, LessonResults],
    finals: Mapping[str, Mapping[str, FinalResult]],
    root: str,
) -> Markup:
    """Return a student's cells, which hold only numbers and quoted URLs. A template is too slow for thousands."""
    cells = []
    for lesson, results in lessons.items():
        if not (final := finals[lesson].get(student)):
            cells.append("<td></td>")
            continue
        score, max_score = (final.result.score, final.result.max_score) if final.result else (None, 0)
        css_class, text = _describe_score(final.state, score, max_score)
        if results.is_graded and final.basis is not Basis.NO_WORK:
            text = f'<a href="{root}{get_feedback_url(student, lesson, course)}">{text}</a>'
        cells.append(f'<td class="{css_class}" title="{final.state}">{text}</td>')
    return Markup("".join(cells))


@functools.lru_cache(1024)
def _describe_score(state: State, score: float | None, max_score: float) -> tuple[str, str]:
    """Return the CSS class and the text of a table cell."""
    if state in (State.MISSING, State.EXCUSED):
        return "not_started", "excused" if state is State.EXCUSED else "–" if score is None else f"0/{max_score:g}"
    if score is None:
        return "needs_teacher", "?"
    if state is State.WAITING:
        return "needs_teacher", f"{format_number(score)}+?/{format_number(max_score)}"
    percent = round(100 * score / max_score, 6) if max_score else 100
    css_class = "passed" if percent >= 80 else "part" if percent >= 50 else "wrong"
    return css_class, f"{format_number(score)}/{format_number(max_score)}"
