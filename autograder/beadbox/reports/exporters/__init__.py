"""One module for each export format or platform. `PLATFORMS` in `services/export.py` registers a platform's module."""

from collections.abc import Callable
from typing import NamedTuple

from beadbox.core.course import Course
from beadbox.core.tables import Table
from beadbox.gradebook.final_results import FinalResult
from beadbox.gradebook.students import Person, StudentIndex
from beadbox.reports.feedback import Feedback

type ScoreSheet = tuple[bytes, set[str]]  # a CSV file for a platform, and the ids of the students with a score in it


class SheetRequest(NamedTuple):
    lesson: str
    finals: dict[str, FinalResult]  # by student id; only those who have a final score or are excused
    student_index: StudentIndex
    worksheet: Table | None  # the platform's file to fill in
    column_title: str


class Platform(NamedTuple):
    create_feedback_files: Callable[[Course, Feedback, str], dict[str, bytes]]  # for one student and address
    create_score_sheet: Callable[[SheetRequest], ScoreSheet] | None = None  # None if it takes back only feedback
    is_worksheet: Callable[[Table], bool] = lambda table: False
    list_persons: Callable[[Table], list[Person]] = lambda table: []  # of a worksheet, which show its class
    import_worksheet: Callable[..., object] | None = (
        None  # takes the gradebook, students, lesson and worksheet; runs first
    )
    missing_worksheet_error: str = ""  # empty if the worksheet is optional


def get_export_prefix(class_id: str) -> str:
    """Return the start of the names of the files that are exported for `class_id`."""
    return f"{class_id}_" if class_id else ""
