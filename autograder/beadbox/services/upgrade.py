"""Upgrading a course's lessons while the scores that were given under the old versions stay final."""

from beadbox.authoring.upgrade import upgrade_lessons
from beadbox.core.course import Course
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.lesson_key import compute_lesson_key
from beadbox.services.refresh import refresh_course


def upgrade_course(course: Course) -> list[str]:
    """Upgrade, and return a message for each change. The grader key changes, so the next `grade` uses new checks."""
    with Gradebook.open(course) as gradebook:
        graded_lessons = filter(gradebook.results.has_results, course.list_authored_lessons())
        old_keys = {lesson: compute_lesson_key(course, lesson) for lesson in graded_lessons}
        try:
            messages = upgrade_lessons(course)
        finally:  # an interrupted upgrade may have replaced some lessons
            with gradebook.begin_transaction():
                for lesson, old_key in old_keys.items():
                    gradebook.results.replace_lesson_key(lesson, old_key, compute_lesson_key(course, lesson))
    refresh_course(course)
    return messages
