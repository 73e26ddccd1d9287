"""Opening the gradebook for a use case, after updating it from the files that a teacher can edit."""

import contextlib
from collections.abc import Iterator
from datetime import datetime, tzinfo

from beadbox.core.course import TIMESTAMP_FILE, Course
from beadbox.core.datetimes import format_timestamp
from beadbox.core.files import write_file
from beadbox.gradebook.attempts import read_submission
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.history import record_scores
from beadbox.gradebook.lesson_results import read_course_results
from beadbox.submissions.enrolment import import_rosters


@contextlib.contextmanager
def open_gradebook(course: Course) -> Iterator[Gradebook]:
    """Yield the gradebook once it reflects the directories in `submitted/`, the rosters and the time zone."""
    time_zone = course.settings.get_time_zone()  # first, so that invalid settings create no gradebook
    with Gradebook.open(course) as gradebook:
        with gradebook.begin_transaction():
            directories = course.get_step_directory("submitted").glob("*/")
            gradebook.students.add_ids(path.name for path in directories if not path.name.startswith("."))
            for class_name in course.settings.classes:
                gradebook.students.add_class(class_name)
            import_rosters(gradebook)
            _convert_local_times(gradebook, time_zone)
            if gradebook.history.is_empty() and gradebook.results.has_any_result():  # it was just migrated
                for lesson_results in read_course_results(gradebook).values():
                    record_scores(gradebook, lesson_results)
        yield gradebook


def _convert_local_times(gradebook: Gradebook, time_zone: tzinfo) -> None:
    """Reinterpret Moodle's times, which name no zone, after a change of the school's zone, as deadlines are."""
    course = gradebook.course
    for lesson, student, old_timestamp, local_time in gradebook.attempts.read_local_times():
        new_timestamp = format_timestamp(datetime.fromisoformat(local_time).replace(tzinfo=time_zone))
        if new_timestamp != old_timestamp and lesson in course.list_lessons():
            if read_submission(course, student, lesson).timestamp == old_timestamp:
                write_file(course.get_submitted_directory(student, lesson) / TIMESTAMP_FILE, new_timestamp)
            gradebook.attempts.replace_timestamp(lesson, student, old_timestamp, new_timestamp)
