"""Term grades, from the final results of a term's lessons and the teacher's bonuses."""

import enum
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import msgspec
from msgspec.structs import replace

from beadbox.core.course import Course
from beadbox.core.errors import NotFoundError
from beadbox.core.settings import SETTINGS_FILE_NAME
from beadbox.gradebook.attempt_selection import State
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.final_results import FinalResult
from beadbox.gradebook.lesson_results import LessonResults
from beadbox.gradebook.students import StudentIndex

WHOLE_COURSE = ""  # the only term of a course whose settings name none


class Effect(enum.Enum):
    """What a lesson does to a student's term grade."""

    COUNTS = "counts"
    LEFT_OUT = "left out"
    PENDING = "pending"


class TermLine(msgspec.Struct):
    lesson: str
    final: FinalResult | None  # None if the lesson was not set for the student
    effect: Effect
    earned: float = 0
    possible: float = 0  # the lesson's weight, or else its points


class TermGrade(msgspec.Struct):
    id: str
    name: str
    class_id: str
    lines: list[TermLine]
    bonuses: list[tuple[str, float]]  # each one's reason and percentage points
    earned: float = 0
    possible: float = 0
    percent: float | None = None  # of the lessons that count so far, with the bonuses
    grade: str = ""  # empty unless `is_final`
    is_final: bool = False

    @property
    def bonus(self) -> float:
        return sum(points for _, points in self.bonuses)

    @property
    def status(self) -> str:
        pending = [
            f"{line.lesson}: {line.final.state}" for line in self.lines if line.final and line.effect is Effect.PENDING
        ]
        return "; ".join(pending) or ("marked" if self.is_final else "no lesson counts")


class Term(msgspec.Struct):
    name: str
    lessons: list[str]
    is_weighted: bool
    grades: list[TermGrade]  # by class and surname


@dataclass
class CourseResults:
    """All that the pages and exports are rendered from."""

    lessons: dict[str, LessonResults]
    terms: dict[str, Term]
    index: StudentIndex

    def list_class_pages(self) -> list[str]:
        """Return the ids of the classes that have pages of their own, which a single class does not need."""
        return list(self.index.class_names) if len(self.index.class_names) > 1 else []

    def select_class(self, class_id: str) -> Self:
        """Return the results of `class_id`, or all if that is empty."""
        lessons = {name: lesson.select_class(class_id) for name, lesson in self.lessons.items()}
        terms = {
            name: replace(term, grades=[grade for grade in term.grades if class_id in ("", grade.class_id)])
            for name, term in self.terms.items()
        }
        return type(self)(lessons, terms, self.index)


def compute_terms(gradebook: Gradebook, lessons: Mapping[str, LessonResults]) -> dict[str, Term]:
    """Return each term by name. `lessons` are the results of the whole course."""
    course, index = gradebook.course, gradebook.students
    finals = {name: {final.id: final for final in lesson.students} for name, lesson in lessons.items()}
    students = index.sort_students({*by_student for by_student in finals.values()}, course.settings.language)
    bonuses = defaultdict(list)
    for student, term, reason, points in gradebook.decisions.read_bonuses():
        bonuses[student, term].append((reason, points))
    definitions = course.terms or {WHOLE_COURSE: {name: None for name in lessons if finals[name]}}
    terms: dict[str, Term] = {}
    for name, weights in definitions.items():
        # A bonus belongs to the first term if its own was since renamed, or was given before any was set.
        keys = [name] if terms else [name, *sorted({term for _, term in bonuses} - definitions.keys())]
        terms[name] = Term(name, list(weights), any(weights.values()), [])
        for student in students:
            lines = [_create_line(course, lesson, finals[lesson].get(student), weights[lesson]) for lesson in weights]
            own_bonuses = [*bonuses.get((student, key), ()) for key in keys]
            grade = TermGrade(student, index.names[student], index.classes.get(student, ""), lines, own_bonuses)
            terms[name].grades.append(_add_up(course, grade))
    return terms


def _create_line(course: Course, lesson: str, final: FinalResult | None, weight: float | None) -> TermLine:
    if not final or final.state is State.EXCUSED or (final.is_overdue and course.settings.missing == "skip"):
        return TermLine(lesson, final, Effect.LEFT_OUT)
    if (score := final.score) is None or not final.result:
        return TermLine(lesson, final, Effect.PENDING)
    max_score = final.result.max_score
    if weight and max_score:
        return TermLine(lesson, final, Effect.COUNTS, weight * score / max_score, weight)
    return (
        TermLine(lesson, final, Effect.LEFT_OUT) if weight else TermLine(lesson, final, Effect.COUNTS, score, max_score)
    )


def _add_up(course: Course, grade: TermGrade) -> TermGrade:
    grade.earned, grade.possible = sum(line.earned for line in grade.lines), sum(line.possible for line in grade.lines)
    if grade.possible:
        grade.percent = round(100 * grade.earned / grade.possible + grade.bonus, 6)
        grade.is_final = all(line.effect is not Effect.PENDING for line in grade.lines)
        grade.grade = course.settings.compute_grade(grade.percent, 100) if grade.is_final else ""
    return grade


def select_term(terms: Iterable[Term], text: str = "") -> Term:
    """Return the term that `text` names, or else the last one in which anybody has work."""
    by_name = {term.name: term for term in terms}
    if text:
        if matches := [term for name, term in by_name.items() if name.casefold() == text.strip().casefold()]:
            return matches[0]
        names = ", ".join(by_name) or f"none yet; set them under [terms] in {SETTINGS_FILE_NAME}"
        raise NotFoundError(f"There is no term {text!r}. The terms are: {names}.")
    first, *later = by_name.values()
    for term in reversed(later):
        own_lessons = set(term.lessons).difference(first.lessons)
        lines = [line for grade in term.grades for line in grade.lines if line.lesson in own_lessons]
        if any(line.final and (line.final.attempts or line.effect is Effect.COUNTS) for line in lines):
            return term
    return first
