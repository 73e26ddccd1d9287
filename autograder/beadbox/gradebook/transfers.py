"""Students who change class, or join one, during the term."""

import functools
from typing import NamedTuple

from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.deadlines import Deadlines
from beadbox.gradebook.participation import Participation
from beadbox.gradebook.schedule import compute_schedule


class LessonState(NamedTuple):
    participation: Participation
    finished_classes: set[str]  # the lesson is not open for them, and they have handed it in
    ended_classes: set[str]  # those of them for which a deadline or `close` ended it


class Transfers:
    """Any number of changes, each judged by the lessons as they stood before the first."""

    def __init__(self, gradebook: Gradebook) -> None:
        self.gradebook = gradebook

    @functools.cached_property
    def _lessons(self) -> dict[str, LessonState]:
        lessons = {}
        for lesson in self.gradebook.course.list_lessons():
            participation = Participation(self.gradebook, lesson)
            schedule = compute_schedule(Deadlines(participation))
            finished = {key for key, entry in schedule.items() if entry.has_work and not entry.open_period}
            ended = {
                key for key in finished if schedule[key].deadline or participation.get_class_decisions(key).is_closed
            }
            lessons[lesson] = LessonState(participation, finished, ended)
        return lessons

    def move_student(self, student: str, class_id: str) -> None:
        """Put `student` into `class_id`. Lessons that they have had stay under the old class.

        A lesson that the new class has finished, and that the student never had, is not expected of them.
        """
        old_class_id, tables = self.gradebook.students.classes.get(student, ""), self.gradebook.decisions
        if old_class_id == class_id:
            return
        for lesson, (participation, finished_classes, _) in self._lessons.items() if old_class_id else ():
            decisions = participation.get_decisions(student)
            if decisions.former_class_id or decisions.is_exempt:
                continue
            if participation.get_sources(student) or decisions.needs_no_submission or old_class_id in finished_classes:
                tables.update_student(lesson, student, former_class_id=old_class_id)
            elif class_id in finished_classes:
                tables.update_student(lesson, student, is_exempt=True)
        self.gradebook.students.set_class(student, class_id, old_class_id)

    def admit_student(self, student: str, class_id: str) -> None:
        """Expect of the new `student` none of the lessons that have ended for `class_id`."""
        for lesson, state in self._lessons.items():
            if class_id in state.ended_classes:
                self.gradebook.decisions.update_student(lesson, student, is_exempt=True)


def correct_class(gradebook: Gradebook, student: str, class_id: str) -> None:
    """Treat `student` as having been in `class_id` for every lesson."""
    for lesson in gradebook.course.list_lessons():
        if student in gradebook.decisions.read_student_decisions(lesson):
            gradebook.decisions.update_student(lesson, student, former_class_id="", is_exempt=False)
    gradebook.students.set_class(student, class_id)
