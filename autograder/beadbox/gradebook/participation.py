"""Who takes part in a lesson: each student's class and group, and of whom a submission is expected."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from beadbox.core.course import SECRET_FILE
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.decisions import ALL_CLASSES, ALONE, NO_DECISIONS, ClassDecisions, StudentDecisions
from beadbox.gradebook.students import SHARED_WORK_KEY


class Participation:
    def __init__(self, gradebook: Gradebook, lesson: str) -> None:
        self.gradebook, self.course, self.index, self.lesson = gradebook, gradebook.course, gradebook.students, lesson
        self.submitters = set(self.course.list_submitters(lesson))
        self.class_decisions = gradebook.decisions.read_class_decisions(lesson)
        self.student_decisions = gradebook.decisions.read_student_decisions(lesson)
        self._platform_groups = {
            student: submitter
            for student, submitter in self.index.get_group_members(lesson).items()
            if self.get_decisions(student).group_id != ALONE
        }
        # The ids under which a group's work, or anonymous work, is stored if its students are known.
        self.placeholders = {*self._platform_groups.values()} - self._platform_groups.keys() - self.index.enrolled
        self.placeholders.update(self.index.get_owners(SHARED_WORK_KEY.format(lesson)))
        self._members: defaultdict[str, list[str]] = defaultdict(list)  # by group id, or by a platform's submitter
        for student, decisions in sorted(self.student_decisions.items()):
            if decisions.group_id not in ("", ALONE):
                self._members[decisions.group_id].append(student)
        for student, submitter in sorted(self._platform_groups.items()):
            self._members[submitter].append(student)

    def get_decisions(self, student: str) -> StudentDecisions:
        return self.student_decisions.get(student, NO_DECISIONS)

    def get_class(self, student: str) -> str:
        """Return the class in which `student` has this lesson."""
        if student in self.placeholders:
            student = min(self.get_partners(student), default=student)
        return self.get_decisions(student).former_class_id or self.index.classes.get(student, "")

    def get_sources(self, student: str) -> list[str]:
        """Return the submitters whose work counts for `student`, with the student first."""
        members = [student, *self._members.get(self.get_decisions(student).group_id, [])]
        candidates = dict.fromkeys([*members, *map(self._platform_groups.get, members)])
        return [candidate for candidate in candidates if candidate and candidate in self.submitters]

    def get_partners(self, student: str) -> list[str]:
        keys = (self.get_decisions(student).group_id, self._platform_groups.get(student, student))
        return sorted({*self._members.get(key, []) for key in keys} - {student} - self.placeholders)

    @functools.cached_property
    def credited_students(self) -> set[str]:
        """The students who have work of their own or of their group."""
        members = {student for students in self._members.values() for student in students if self.get_sources(student)}
        return (self.submitters | members) - self.placeholders

    @functools.cached_property
    def work_counts(self) -> Counter[str]:
        """By class, the number of students who have ever had work or a total."""
        students = {student for student, decisions in self.student_decisions.items() if decisions.total is not None}
        students.update(self.credited_students, self.gradebook.attempts.list_students(self.lesson))
        return Counter(map(self.get_class, students - self.placeholders))

    def get_class_decisions(self, class_id: str) -> ClassDecisions:
        own, shared = (vars(self.class_decisions.get(key, ClassDecisions())) for key in (class_id, ALL_CLASSES))
        return ClassDecisions(**shared | {name: value for name, value in own.items() if value is not None})

    @functools.cached_property
    def released_classes(self) -> set[str]:
        """The ids of the classes for which `release` was run. Another route, such as nbgrader's, is for all classes."""
        if classes := {key for key, decisions in self.class_decisions.items() if decisions.released is not None}:
            return classes
        is_closed = any(decisions.is_closed for decisions in self.class_decisions.values())
        paths = (self.course.get_submitted_directory(student, self.lesson) / SECRET_FILE for student in self.submitters)
        is_out = is_closed or self.course.get_handout_path(self.lesson).is_file() or any(map(Path.is_file, paths))
        return {ALL_CLASSES} if is_out else set()

    def is_released(self, class_id: str) -> bool:
        """A class that has work has had the handout, even if that was released for another."""
        is_named = not self.released_classes.isdisjoint({ALL_CLASSES, class_id})
        return is_named or bool(class_id and self.released_classes and self.work_counts[class_id])

    def is_assigned(self, class_id: str) -> bool:
        """Return whether the students of `class_id` who have no work are missing, as opposed to not having begun."""
        if self.work_counts[class_id] or (class_id and class_id in self.released_classes):
            return True
        return self.is_released(class_id) and self.lesson in self.course.term_lessons

    @functools.cached_property
    def absent_students(self) -> list[str]:
        """The students on a roster, or in a class without one and known before this lesson, who have no work."""

        def get_first_lesson(student: str) -> str:
            return min((path.name for path in self.course.get_submitted_directory(student, "").glob("*/")), default="")

        absent = self.index.list_active_students() - self.credited_students - self.placeholders
        return sorted(
            student
            for student in absent
            if not self.get_decisions(student).is_exempt
            and (student in self.index.enrolled or get_first_lesson(student) < self.lesson)
        )

    @functools.cached_property
    def _unreadable_submitters(self) -> set[str]:
        return set(self.gradebook.results.list_unscored_students(self.lesson))

    def is_work_awaited(self, class_id: str) -> bool:
        """Return whether a student of `class_id` has no readable work, no excuse and no total."""

        def has_any(students: Iterable[str]) -> bool:
            classmates = (student for student in students if self.get_class(student) == class_id)
            return any(not self.get_decisions(student).needs_no_submission for student in classmates)

        students = self.credited_students
        unreadable = (
            student for student in students if self._unreadable_submitters.issuperset(self.get_sources(student))
        )
        return has_any(self.absent_students) or has_any(unreadable)
