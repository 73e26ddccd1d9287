"""A lesson's deadlines and extensions, from the settings or else from nbgrader's tables, and its open period."""

import math
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from beadbox.core.datetimes import format_datetime
from beadbox.core.errors import ConfigurationError
from beadbox.core.settings import SETTINGS_FILE_NAME, compute_class_id
from beadbox.gradebook.participation import Participation


class Deadlines:
    def __init__(self, participation: Participation) -> None:
        self.participation, self.course, self.lesson = participation, participation.course, participation.lesson
        gradebook, settings = participation.gradebook, self.course.settings
        time_zone, self.grace_period = settings.get_time_zone(), timedelta(minutes=settings.late.grace_minutes)
        due_date = gradebook.lessons.read_due_date(self.lesson)
        self.default = self._find_deadline(settings.deadlines) or (due_date and due_date.astimezone(time_zone))
        self.class_deadlines = {
            compute_class_id(name): deadline
            for name, class_settings in settings.classes.items()
            if (deadline := self._find_deadline(class_settings.deadlines))
        }
        self.extensions: dict[str, datetime] = {}  # by student id
        self.unmatched_extensions: dict[str, datetime] = {}  # by the name in the settings, which matches no student
        for student, duration in gradebook.lessons.read_extensions(self.lesson).items():
            if deadline := self.get_class_deadline(participation.get_class(student)):
                self.extensions[student] = (deadline.astimezone(UTC) + duration).astimezone(time_zone)
        for key in self._find_keys(settings.extensions):
            for name in settings.extensions[key]:
                self._add_extension(name, settings.parse_deadline(settings.extensions[key], name))

    def _find_keys(self, keys: Iterable[str]) -> list[str]:
        """Return the `keys` that refer to this lesson. The settings may abbreviate a lesson's name."""
        return [key for key in keys if key == self.lesson or self.course.resolve_setting_key(key) == self.lesson]

    def _find_deadline(self, table: dict[str, Any]) -> datetime | None:
        if len(keys := self._find_keys(table)) > 1:
            raise ConfigurationError(f"{SETTINGS_FILE_NAME} gives {self.lesson} two deadlines: {' and '.join(keys)}.")
        return self.course.settings.parse_deadline(table, keys[0]) if keys else None

    def _add_extension(self, name: str, deadline: datetime) -> None:
        index = self.participation.index
        match index.find_students(name):
            case []:
                self.unmatched_extensions[name] = deadline
            case [student]:
                self.extensions[student] = deadline
            case students:
                ambiguity = (
                    f"the extension for {name} could be for {' or '.join(map(index.describe_student, students))}"
                )
                raise ConfigurationError(f"{SETTINGS_FILE_NAME}: {ambiguity}. Write one of these ids.")

    def get_class_deadline(self, class_id: str) -> datetime | None:
        return self.class_deadlines.get(class_id, self.default)

    def get_deadline(self, student: str) -> datetime | None:
        """Return the extension of `student`, or else their class's deadline plus their allowance.

        A student who has moved since the lesson began gets the later of the two classes' deadlines.
        """
        participation, index = self.participation, self.participation.index
        if student in self.extensions or participation.get_decisions(student).is_exempt:
            return self.extensions.get(student)
        class_id = participation.get_class(student)
        if not (deadline := self.get_class_deadline(class_id)):
            return None
        deadline = max(deadline, self.get_class_deadline(index.classes.get(student, class_id)) or deadline)
        return deadline + index.allowances.get(student, timedelta())

    def has_extra_time(self, student: str) -> bool:
        return student in self.extensions or student in self.participation.index.allowances

    def count_days_late(self, submitted_at: datetime, deadline: datetime) -> int:
        """Return the days begun after `deadline` in the school's zone. The whole minute of `deadline` is on time."""
        submitted_at -= self.grace_period
        if submitted_at.timestamp() < deadline.timestamp() + 60:
            return 0
        return max(1, math.floor((submitted_at - deadline - timedelta(minutes=1)) / timedelta(days=1)) + 1)

    def list_classes(self) -> list[str]:
        """Return the ids of the classes that can have this lesson. A course with no classes has the empty id."""
        participation, index = self.participation, self.participation.index
        classes = {*map(participation.get_class, index.list_active_students() - participation.placeholders)}
        classes |= {*self.class_deadlines, *participation.released_classes} - {""}
        return index.sort_classes(classes or {""}, self.course.settings.language)

    def describe_open_period(self, class_id: str) -> str:
        """Return the words that follow "open", such as "until you close it", or "" if it is not open for `class_id`."""
        participation, index = self.participation, self.participation.index
        if participation.get_class_decisions(class_id).is_closed:
            return ""
        is_released, deadline = participation.is_released(class_id), self.get_class_deadline(class_id)
        if is_released and not deadline:
            if not any(index.classes.get(student, "") == class_id for student in index.enrolled):
                return "until you close it"
            if participation.is_work_awaited(class_id):
                return "until everyone on the roster has handed in readable work"
        students = {*self.extensions, *index.allowances, *participation.student_decisions}
        deadlines = [self.get_deadline(student) for student in students if participation.get_class(student) == class_id]
        last_deadline = max(filter(None, [deadline, *deadlines, *self.unmatched_extensions.values()]), default=None)
        # A submission shows that the lesson was distributed by another route.
        if (is_released or participation.submitters) and last_deadline:
            now = datetime.now(UTC).astimezone(last_deadline.tzinfo)
            return "" if self.count_days_late(now, last_deadline) else f"until {format_datetime(last_deadline)}"
        return ""
