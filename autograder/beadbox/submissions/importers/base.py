"""The interface between a platform's importer and the rest of `collect`."""

import abc
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path

from beadbox.gradebook.attempts import Attempt, get_current_timestamp
from beadbox.gradebook.students import Person, StudentIndex
from beadbox.submissions.archive import Files
from beadbox.submissions.notebooks import NotebookInspector

type SplitResult = tuple[list[IncomingSubmission], Files]  # the submissions, and the files that belong to none
type MatchParser = Callable[[re.Match[str]], IncomingSubmission]


@dataclass
class Download:
    path: Path
    files: Files
    inspector: NotebookInspector
    assignment: str  # the title to select, if the download has several assignments


@dataclass(eq=False)
class IncomingSubmission:
    importer: Importer
    person: Person  # a number that the school's roster also lists goes into its keys as "roster"
    origin: str  # the path in the download
    address: str = ""  # what the platform needs in a feedback file's name
    files: Files = field(default_factory=dict)
    earlier_versions: list[Files] = field(default_factory=list)
    is_late: bool = False
    timestamp: str = ""
    group: str = ""  # if each member of a group has a copy of its files
    is_anonymous: bool = False
    unplaced_reason: str = ""  # why it has no student


class Importer(abc.ABC):
    platform: str  # shown to the teacher, and stored with each attempt
    reports_lateness = False  # whether a false `is_late` means "on time" and not "unknown"; see also `_count_days_late`
    duplicate_name_advice = ""  # appended to the reason for a submission that matches several students

    def __init__(self, download: Download) -> None:
        self.download, self.inspector, self.lesson = download, download.inspector, download.inspector.lesson

    @abc.abstractmethod
    def split_files(self, files: Files) -> SplitResult | None:
        """Split `files` into submissions, or return None if they are not in this platform's format."""

    def correct_names(self, submissions: list[IncomingSubmission], students: StudentIndex) -> None:  # noqa: B027
        """Optionally correct the names in `submissions` before they are matched to `students`."""

    def parse_upload_number(self, origin: str) -> int:
        """Return a number that increases with each upload, from the `origin` of an attempt, or 0 if there is none."""
        return 0

    @staticmethod
    def format_local_time(timestamp: str, time_zone: tzinfo) -> str:
        """Return `timestamp` without a zone if the platform names none, so it follows `time_zone`; else empty."""
        return ""

    def group_files(self, files: Files, pattern: re.Pattern[str], parse_match: MatchParser) -> SplitResult:
        """Group `files` by the first path component that matches `pattern`, whose group `file` may name the file."""
        submissions: dict[str, IncomingSubmission] = {}
        other_files = {}
        for path, content in files.items():
            if not (match := next(filter(None, map(pattern.fullmatch, path)), None)):
                other_files[path] = content
                continue
            parsed = parse_match(match)
            submission = submissions.setdefault(str(parsed.person.keys or parsed.person.name), parsed)
            if ".ipynb" in parsed.address or not submission.address:
                submission.address = parsed.address
            submission.is_late |= parsed.is_late
            subpath = (*filter(None, [match.groupdict().get("file")]), *path[path.index(match[0]) + 1 :]) or (match[0],)
            submission.files[path if subpath in submission.files else subpath] = content  # names can repeat
        return list(submissions.values()), other_files


def is_submitted_after(timestamp: str, attempt: Attempt) -> bool:
    """Return whether a platform's `timestamp` follows the recording of `attempt`. A future one shows a wrong clock."""
    return attempt.recorded < timestamp <= get_current_timestamp()
