"""Opening a lesson by releasing it, and closing it."""

import enum
from pathlib import Path
from typing import NamedTuple

from beadbox.authoring.builder import load_or_build_lesson
from beadbox.authoring.handout import write_handouts
from beadbox.core.course import Course
from beadbox.core.datasets import read_dataset
from beadbox.declare import Checks
from beadbox.gradebook.attempts import get_current_timestamp
from beadbox.gradebook.decisions import ALL_CLASSES
from beadbox.gradebook.participation import Participation
from beadbox.gradebook.schedule import ClassSchedule, describe_open_period, read_schedule
from beadbox.lessons.lesson import read_checks
from beadbox.services.lookup import find_class
from beadbox.services.refresh import refresh_outputs
from beadbox.services.synchronization import open_gradebook


class ExposedContent(enum.StrEnum):
    SOLUTIONS = "solutions"
    HELD_BACK_ROWS = "held-back rows"


class Exposure(NamedTuple):
    """The handout of the lesson `carrier` contains `content` of the lesson `owner`."""

    carrier: str
    content: ExposedContent
    owner: str
    open_period: str = ""  # of `owner`; empty if that is the lesson to be released


def find_exposures(course: Course, lesson: str) -> list[Exposure]:
    """Return each way in which students would hold an open lesson's answers once `lesson` is released."""
    checks, exposures = load_or_build_lesson(course, lesson).checks, []
    with open_gradebook(course) as gradebook:
        schedules = {name: read_schedule(gradebook, name).values() for name in course.list_authored_lessons()}
    is_open = bool(describe_open_period(schedules.pop(lesson)))
    released = {
        name: describe_open_period(schedule)
        for name, schedule in schedules.items()
        if any(entry.open_period or entry.is_released for entry in schedule)
    }
    for other_lesson, open_period in released.items():
        other_checks = read_checks(course, other_lesson)
        if open_period and (content := _find_exposed_content(checks, other_lesson, other_checks)):
            exposures.append(Exposure(lesson, content, other_lesson, open_period))
        if not is_open and (content := _find_exposed_content(other_checks, lesson, checks)):
            exposures.append(Exposure(other_lesson, content, lesson))
    return exposures


def _find_exposed_content(carrier: Checks, owner: str, owner_checks: Checks) -> ExposedContent | None:
    if owner in carrier.carried_functions:
        return ExposedContent.SOLUTIONS
    for name, dataset in owner_checks.datasets.items():
        if dataset.hold_back and (shared := carrier.datasets.get(name)):
            row_count = read_dataset(dataset.path, dataset.raw_columns).count("\n") - 1
            held_back_rows = filter(dataset.hold_back, range(row_count))
            if any(not (shared.hold_back and shared.hold_back(index)) for index in held_back_rows):
                return ExposedContent.HELD_BACK_ROWS
    return None


def release_lesson(course: Course, lesson: str, class_name: str = "") -> tuple[list[Path], str]:
    """Write the handouts and open `lesson`, even if it was closed. Return their paths and the open period."""
    with course.acquire_lock():
        load_or_build_lesson(course, lesson)  # a lesson that does not build must not count as released
        with open_gradebook(course) as gradebook:
            with gradebook.begin_transaction():
                class_id, participation = (
                    find_class(gradebook, class_name, may_add=True),
                    Participation(gradebook, lesson),
                )
                if (
                    participation.is_released(ALL_CLASSES)
                    and participation.get_class_decisions(ALL_CLASSES).released is None
                ):
                    gradebook.decisions.update_class(lesson, ALL_CLASSES, released="")  # by another route
                own_decisions = participation.class_decisions.get(class_id)
                released = (own_decisions and own_decisions.released) or get_current_timestamp()
                gradebook.decisions.update_class(lesson, class_id, released=released, is_closed=False)
                handout_paths = write_handouts(course, lesson)
            refresh_outputs(gradebook)
            return handout_paths, describe_open_period(read_schedule(gradebook, lesson).values())


def close_lesson(course: Course, lesson: str, class_name: str = "") -> list[ClassSchedule]:
    """Close `lesson` for one class or for all, and return where it then stands for each."""
    with course.acquire_lock(), open_gradebook(course) as gradebook:
        with gradebook.begin_transaction():
            class_id, participation = find_class(gradebook, class_name), Participation(gradebook, lesson)
            if class_id and not participation.released_classes:  # its students have had it by another route
                gradebook.decisions.update_class(lesson, class_id, released="")
            gradebook.decisions.update_class(lesson, class_id, is_closed=True)
        refresh_outputs(gradebook, lesson)
        return list(read_schedule(gradebook, lesson).values())
