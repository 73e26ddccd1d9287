"""Explaining a term grade, and giving bonus points towards it."""

from pathlib import Path
from typing import NamedTuple

from beadbox.core.course import Course
from beadbox.core.errors import StateError
from beadbox.gradebook.decisions import Bonus
from beadbox.gradebook.history import record_bonuses
from beadbox.gradebook.lesson_results import read_course_results
from beadbox.gradebook.terms import compute_terms, select_term
from beadbox.reports.statement import Statement, build_statement
from beadbox.services.lookup import find_student
from beadbox.services.override import parse_points, validate_comment
from beadbox.services.refresh import edit_gradebook, refresh_outputs
from beadbox.services.synchronization import open_gradebook


class TermExplanation(NamedTuple):
    student_name: str
    statement: Statement
    page_path: Path


def explain_term_grade(course: Course, student: str, term_name: str = "", class_name: str = "") -> TermExplanation:
    with course.acquire_lock(), open_gradebook(course) as gradebook:
        student, results = find_student(gradebook, student, class_name), refresh_outputs(gradebook)
    term, name = select_term(results.terms.values(), term_name), results.index.names[student]
    if not (grades := [grade for grade in term.grades if grade.id == student]):
        raise StateError(f"{name} has had no lesson yet, and so has no term grade.")
    return TermExplanation(
        name, build_statement(course, term, grades[0], results.index), course.get_statement_path(student)
    )


def set_bonus(
    course: Course, student: str, points: str, reason: str = "", term_name: str = "", class_name: str = ""
) -> Bonus:
    """Give `points` percentage points in place of the bonus that has the same `reason`. Zero removes that bonus."""
    with edit_gradebook(course) as gradebook:
        terms = compute_terms(gradebook, read_course_results(gradebook))
        student, term = find_student(gradebook, student, class_name), select_term(terms.values(), term_name).name
        bonus = Bonus(student, term, " ".join(validate_comment(reason).split()), parse_points(points.rstrip("% "), 100))
        for old in gradebook.decisions.read_bonuses():
            is_same_term = (old.term if old.term in terms else next(iter(terms))) == term
            if is_same_term and (old.student, old.reason.casefold()) == (student, bonus.reason.casefold()):
                gradebook.decisions.set_bonus(old._replace(points=0))
        gradebook.decisions.set_bonus(bonus)
        record_bonuses(gradebook, student)
    return bonus
