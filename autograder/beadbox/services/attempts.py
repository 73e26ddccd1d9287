"""Listing attempts, and choosing the one that counts."""

from beadbox.core.course import Course
from beadbox.core.errors import UsageError
from beadbox.core.settings import ATTEMPT_RULES
from beadbox.gradebook.attempt_scoring import LessonRecords
from beadbox.gradebook.attempt_selection import State
from beadbox.gradebook.final_results import FinalResult, compute_final_result
from beadbox.gradebook.lesson_results import read_lesson_results
from beadbox.services.lookup import find_class, find_student
from beadbox.services.override import AUTOMATIC_SCORE
from beadbox.services.refresh import edit_gradebook
from beadbox.services.synchronization import open_gradebook


def list_attempts(course: Course, lesson: str, student: str = "", class_name: str = "") -> list[FinalResult]:
    """Return the result of `student`, or else those of everyone who has several attempts."""
    with open_gradebook(course) as gradebook:
        if student:
            return [
                compute_final_result(LessonRecords(gradebook, lesson), find_student(gradebook, student, class_name))
            ]
        results = read_lesson_results(gradebook, lesson).select_class(find_class(gradebook, class_name))
        return [final for final in results.students if len(final.attempts) > 1]


def choose_attempt(course: Course, lesson: str, choice: str, student: str = "", class_name: str = "") -> None:
    """Store `choice`: one of `ATTEMPT_RULES`, `AUTOMATIC_SCORE` for the default, or an attempt number of `student`."""
    choice, rules = choice.strip().lower(), {rule: rule for rule in ATTEMPT_RULES} | {AUTOMATIC_SCORE: ""}
    with edit_gradebook(course) as gradebook:
        if not student:
            if choice not in rules:
                raise UsageError(f"For a whole lesson, choose one of {', '.join(rules)}. A number needs a STUDENT.")
            gradebook.decisions.update_class(
                lesson, find_class(gradebook, class_name), attempt_rule=rules[choice] or None
            )
            return
        final = compute_final_result(LessonRecords(gradebook, lesson), find_student(gradebook, student, class_name))
        attempts = enumerate(final.attempts, 1)
        options = {str(number): item.digest for number, item in attempts if item.state is not State.UNREADABLE} | rules
        if choice not in options:
            raise UsageError(f"For {final.name}, choose one of {', '.join(options)}, not {choice[:20]!r}.")
        gradebook.decisions.update_student(lesson, final.id, attempt_choice=options[choice])
