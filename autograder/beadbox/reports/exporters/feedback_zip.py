"""The feedback zip for students who submitted through no supported platform. The teacher distributes its pages."""

from pathvalidate import sanitize_filename

from beadbox.core.course import Course
from beadbox.core.files import create_zip
from beadbox.reports.feedback import Feedback, render_feedback


def create_archive(course: Course, class_feedback: list[Feedback]) -> bytes:
    files = {}
    for feedback in class_feedback:
        name = sanitize_filename(feedback.name[:60], "_", platform="windows")
        files[f"{name} ({feedback.student}) - {feedback.lesson}.html"] = render_feedback(course, feedback)
    return create_zip(files)
