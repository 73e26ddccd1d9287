"""Creating courses and lessons, and building and testing lessons."""

from beadbox.authoring.builder import build_lesson, load_or_build_lesson
from beadbox.authoring.scaffolding import create_lesson, init_course
from beadbox.core.course import Course
lazy from beadbox.authoring import mutation_testing
lazy from beadbox.authoring.mutation_testing import MutationReport
lazy from beadbox.authoring.otter import write_autograder_zip

# `authoring` implements four of these use cases completely.
__all__ = ["build_lesson", "create_lesson", "init_course", "prove_lesson", "select_lessons", "write_autograder_zip"]


def select_lessons(course: Course, lesson: str | None) -> list[str]:
    """Return the lesson that the text `lesson` identifies, or else every authored lesson."""
    return [course.resolve_lesson(lesson)] if lesson else course.list_authored_lessons()


def prove_lesson(course: Course, lesson: str, seed_count: int, mutant_interval: int) -> MutationReport:
    return mutation_testing.prove_lesson(load_or_build_lesson(course, lesson), seed_count, mutant_interval)
