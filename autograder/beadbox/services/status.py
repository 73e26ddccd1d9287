"""Each lesson's progress in each class, and the teacher's next step."""

import enum
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from beadbox.core.course import Course
from beadbox.gradebook.attempt_selection import State
from beadbox.gradebook.final_results import FinalResult
from beadbox.gradebook.lesson_results import LessonResults, read_lesson_results
from beadbox.gradebook.schedule import ClassSchedule
from beadbox.reports.exporters import get_export_prefix
from beadbox.services.lookup import find_class
from beadbox.services.synchronization import open_gradebook

Step = enum.Enum("Step", ["RELEASE", "COLLECT", "GRADE", "REVIEW_CLAIMS", "SCORE_MANUALLY", "EXPORT"])


@dataclass
class ClassStatus:
    """One lesson in one class, or in a course that has no classes."""

    lesson: str
    class_id: str
    schedule: ClassSchedule
    finals: list[FinalResult]
    has_claims: bool
    is_exported: bool

    @property
    def state_counts(self) -> Counter[State]:
        return Counter(final.state for final in self.finals)

    @property
    def submitted_count(self) -> int:
        return sum(bool(final.attempts) for final in self.finals)

    @property
    def late_count(self) -> int:
        return sum(bool(final.days_late) for final in self.finals)

    @property
    def graded_count(self) -> int:
        return self.submitted_count - self.state_counts[State.NOT_GRADED]

    @property
    def waiting_count(self) -> int:
        return self.state_counts[State.WAITING] + self.state_counts[State.UNREADABLE]

    @property
    def next_step(self) -> Step | None:
        if not self.schedule.has_work or not self.finals:
            is_excused = self.finals and self.state_counts[State.EXCUSED] == len(self.finals)
            return None if is_excused else Step.COLLECT if self.schedule.is_released else Step.RELEASE
        if self.state_counts[State.NOT_GRADED]:
            return Step.GRADE
        if self.has_claims:
            return Step.REVIEW_CLAIMS
        if self.state_counts[State.WAITING]:
            return Step.SCORE_MANUALLY
        return None if self.is_exported else Step.EXPORT


@dataclass
class CourseStatus:
    lessons: list[tuple[LessonResults, list[ClassStatus]]]
    empty_classes: list[str]  # the names of those in the settings that have no students

    def find_next_step(self) -> ClassStatus | None:
        """Return the first status that has a next step. Lessons in progress come before those to be released."""
        unfinished = [*(status for status in statuses if status.next_step) for _, statuses in self.lessons]
        return min(unfinished, key=lambda status: status.next_step is Step.RELEASE, default=None)


def get_course_status(course: Course, class_name: str = "") -> CourseStatus:
    with open_gradebook(course) as gradebook:
        class_id, index = find_class(gradebook, class_name), gradebook.students
        lessons = [read_lesson_results(gradebook, lesson).select_class(class_id) for lesson in course.list_lessons()]
        empty_classes = [
            name for name in course.settings.classes if not index.list_members(find_class(gradebook, name))
        ]
    exports = [(path.name, path.stat().st_mtime) for path in course.root.glob("exports/*")]
    statuses = [[_create_status(course, lesson, key, exports) for key in lesson.schedule] for lesson in lessons]
    return CourseStatus(list(zip(lessons, statuses, strict=True)), empty_classes)


def _create_status(
    course: Course, results: LessonResults, class_id: str, exports: Sequence[tuple[str, float]]
) -> ClassStatus:
    lesson, finals = results.lesson, [final for final in results.students if final.class_id == class_id]
    report_paths = [course.get_report_path(lesson, class_id), course.get_report_path(lesson)]
    changed_at = next((path.stat().st_mtime for path in report_paths if path.is_file()), 0)
    prefixes = tuple(get_export_prefix(key) + stem for key in ("", class_id) for stem in (lesson, "course"))
    is_exported = any(name.startswith(prefixes) and time >= changed_at for name, time in exports)
    has_claims = bool(results.select_class(class_id).claims)
    return ClassStatus(lesson, class_id, results.schedule[class_id], finals, has_claims, is_exported)
