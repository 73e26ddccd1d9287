"""Updating everything that is derived from the final results. Each use case that changes them ends with this."""

import contextlib
from collections.abc import Iterable, Iterator

from beadbox.core.course import Course
from beadbox.gradebook.attempt_scoring import LessonRecords
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.history import record_scores
from beadbox.gradebook.lesson_results import LessonResults, read_started_lessons
from beadbox.gradebook.nbgrader_mirror import update_mirror
from beadbox.gradebook.terms import CourseResults, compute_terms
from beadbox.reports.publish import publish_pages
from beadbox.services.synchronization import open_gradebook


def refresh_course(course: Course, verified_lesson: str | None = None) -> CourseResults:
    """Lock `course`, and run `refresh_outputs` as a use case of its own."""
    with course.acquire_lock(), open_gradebook(course) as gradebook:
        return refresh_outputs(gradebook, verified_lesson)


def refresh_outputs(gradebook: Gradebook, verified_lesson: str | None = None) -> CourseResults:
    """Update nbgrader's tables, the history, the backup and every page, and return the results.

    The caller holds the lock. The pages of `verified_lesson` are also rewritten if they were deleted or replaced.
    """
    return write_outputs(gradebook, read_started_lessons(gradebook), verified_lesson)


def write_outputs(
    gradebook: Gradebook,
    started_lessons: Iterable[tuple[LessonRecords, LessonResults]],
    verified_lesson: str | None = None,
) -> CourseResults:
    """Like `refresh_outputs`, for a caller that has read every lesson since it took the lock."""
    lessons = {}
    for records, lesson_results in started_lessons:
        with gradebook.begin_transaction():
            update_mirror(records, lesson_results)
            record_scores(gradebook, lesson_results)
        lessons[records.lesson] = lesson_results
    gradebook.write_backup()
    results = CourseResults(lessons, compute_terms(gradebook, lessons), gradebook.students)
    publish_pages(gradebook.course, results, verified_lesson)
    return results


@contextlib.contextmanager
def edit_gradebook(course: Course) -> Iterator[Gradebook]:
    """Yield the gradebook of the locked `course` in a transaction, and refresh the outputs once that is committed."""
    with course.acquire_lock(), open_gradebook(course) as gradebook:
        with gradebook.begin_transaction():
            yield gradebook
        refresh_outputs(gradebook)
