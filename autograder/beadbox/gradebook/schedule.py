"""Where a lesson stands for each class. While it is open for any, its answers do not leave the course."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

import msgspec

from beadbox.core.datetimes import parse_timestamp
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.deadlines import Deadlines
from beadbox.gradebook.participation import Participation

NO_CLASS_NAME = "no class"


class ClassSchedule(msgspec.Struct):
    name: str  # empty in a course with no classes
    is_released: bool
    released_at: datetime | None
    deadline: datetime | None
    open_period: str  # empty if the lesson is not open for this class
    is_assigned: bool
    has_work: bool


def compute_schedule(deadlines: Deadlines) -> dict[str, ClassSchedule]:
    """Return the schedule by class id."""
    participation, schedule = deadlines.participation, {}
    class_names, settings = participation.index.class_names, participation.course.settings
    for class_id in deadlines.list_classes():
        released = participation.get_class_decisions(class_id).released
        schedule[class_id] = ClassSchedule(
            name=class_names.get(class_id, class_id or (NO_CLASS_NAME if class_names else "")),
            is_released=participation.is_released(class_id),
            released_at=parse_timestamp(released).astimezone(settings.get_time_zone()) if released else None,
            deadline=deadlines.get_class_deadline(class_id),
            open_period=deadlines.describe_open_period(class_id),
            is_assigned=participation.is_assigned(class_id),
            has_work=bool(participation.work_counts[class_id]),
        )
    return schedule


def read_schedule(gradebook: Gradebook, lesson: str) -> dict[str, ClassSchedule]:
    return compute_schedule(Deadlines(Participation(gradebook, lesson)))


def describe_open_period(schedule: Iterable[ClassSchedule]) -> str:
    """Return the words that follow "open", or "" if the lesson is open for no class in `schedule`."""
    names = defaultdict(list)
    for entry in schedule:
        names[entry.open_period].append(entry.name)
    if len(names) == 1:
        return next(iter(names))
    return ", and ".join(f"for {', '.join(names[period])} {period}" for period in names if period)
