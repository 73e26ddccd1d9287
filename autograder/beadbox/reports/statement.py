"""A student's term grade, explained line by line. It shows no other student's score, so a parent may read it."""

from collections.abc import Sequence

import msgspec

from beadbox.core.course import Course
from beadbox.gradebook.attempt_selection import State
from beadbox.gradebook.final_results import Basis, FinalResult
from beadbox.gradebook.students import StudentIndex
from beadbox.gradebook.terms import Effect, Term, TermGrade, TermLine
from beadbox.reports.feedback import describe_attempt
from beadbox.reports.rendering import format_number, render_template

PENDING_REASONS = frozendict(
    {
        State.WAITING: "Waits for the teacher.",
        State.UNREADABLE: "The file could not be read.",
        State.NOT_GRADED: "Not graded yet.",
    }
)


class StatementLine(msgspec.Struct, array_like=True):
    lesson: str
    score: str
    contribution: str  # to the term's sum
    explanation: str


class Statement(msgspec.Struct):
    title: str
    class_name: str
    method: str
    lines: list[StatementLine]
    steps: list[tuple[str, str]]  # the calculation: each step's description and value


def build_statement(course: Course, term: Term, grade: TermGrade, index: StudentIndex) -> Statement:
    method = "The points of the lessons are added up."
    if term.is_weighted:
        method = "Each lesson adds its share of the points, times its weight."
    lines = [_build_line(line, grade, index) for line in grade.lines]
    class_name = index.class_names.get(grade.class_id, "")
    return Statement(term.name or "The course so far", class_name, method, lines, _list_steps(course, grade))


def _build_line(line: TermLine, grade: TermGrade, index: StudentIndex) -> StatementLine:
    if not (final := line.final):
        return StatementLine(line.lesson, "", "left out", "Not set for this student.")
    sentences = [*_explain_result(final, line.effect, index), *filter(None, [final.comment])]
    if final.class_id != grade.class_id:
        sentences.append(f"Set in class {index.class_names[final.class_id]}.")
    if line.effect is not Effect.COUNTS or not final.result:
        contribution = "left out" if line.effect is Effect.LEFT_OUT else "not final"
        return StatementLine(line.lesson, "", contribution, " ".join(sentences))
    score = _format_fraction(final.score or 0, final.result.max_score)
    return StatementLine(line.lesson, score, _format_fraction(line.earned, line.possible), " ".join(sentences))


def _explain_result(final: FinalResult, effect: Effect, index: StudentIndex) -> list[str]:
    if final.state in PENDING_REASONS:
        return [PENDING_REASONS[final.state]]
    if final.basis is Basis.NO_WORK:
        consequence = {Effect.COUNTS: ", so it counts as 0", Effect.LEFT_OUT: ", so it does not count"}
        is_over = final.is_overdue or final.missing_rule_obstacle
        return [f"Not handed in{consequence.get(effect, '' if is_over else ' yet')}."]
    if final.basis is Basis.EXCUSE or not (result := final.result):
        return ["Excused."]
    sentences = [f"With {', '.join(index.names[partner] for partner in final.partners)}."] if final.partners else []
    if dropped := [task.name for task in result.tasks if task.is_dropped]:
        sentences.append(f"Dropped for the class: {', '.join(dropped)}.")
    if final.basis is Basis.TOTAL:
        return [*sentences, "The teacher gave this total."]
    sentences += filter(None, [describe_attempt(final)])
    if credited := [task.name for task in result.tasks if task.is_credited]:
        sentences.append(f"With part credit for {', '.join(credited)}.")
    if final.days_late:
        days, earned = f"{final.days_late} day{'s' * (final.days_late > 1)}", (final.score or 0) + result.penalty
        penalty = f": {format_number(result.penalty)} taken off {format_number(earned)}" if result.penalty else ""
        sentences.append(f"{days} late{penalty}.")
    return sentences


def _list_steps(course: Course, grade: TermGrade) -> list[tuple[str, str]]:
    if grade.percent is None:
        return [("No lesson counts yet", "")]
    suffix = "" if grade.is_final else " so far"
    lesson_percent = _format_percent(course, grade.percent - grade.bonus)
    steps = [(f"Lessons{suffix}: {_format_fraction(grade.earned, grade.possible)}", lesson_percent)]
    steps += [
        (": ".join(filter(None, ["Bonus", reason])), f"+{format_number(points)}") for reason, points in grade.bonuses
    ]
    if grade.bonuses:
        steps.append((f"In all{suffix}", _format_percent(course, grade.percent)))
    if not grade.is_final:
        return [*steps, ("There is no grade until every lesson is final", "")]
    if not grade.grade:
        return steps
    threshold = course.settings.grades[grade.grade]
    next_threshold = min((value for value in course.settings.grades.values() if value > threshold), default=None)
    limit = f" to under {next_threshold:g}%" if next_threshold else " up"
    return [*steps, (f"Grade, from {threshold:g}%{limit}", grade.grade)]


def _format_fraction(earned: float, possible: float) -> str:
    return f"{round(earned, 3):g} of {round(possible, 3):g}"


def _format_percent(course: Course, percent: float) -> str:
    """Return `percent` with two decimals, or with all if rounding would show the threshold of another grade."""
    compute_grade = course.settings.compute_grade
    is_safe = compute_grade(round(percent, 2), 100) == compute_grade(percent, 100)
    return f"{format_number(percent) if is_safe else round(percent, 6)}%"


def render_statements(course: Course, name: str, statements: Sequence[Statement]) -> str:
    return render_template(course, "statement.html", name=name, statements=statements)
