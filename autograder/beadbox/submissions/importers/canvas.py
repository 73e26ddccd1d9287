"""Canvas: a flat zip of files named `ruizana_LATE_<user id>_<attachment id>_<file name>`."""

import re

from beadbox.gradebook.students import Person, StudentIndex, is_same_name
from beadbox.submissions.archive import Files
from beadbox.submissions.importers.base import Importer, IncomingSubmission, SplitResult

# The ids are not a date, which Otter and students put into file names.
FILE_NAME = re.compile(
    r"(?:(?!anon_)(?P<name>[^\sA-Z]*?)_)?(?P<late>LATE_)?"
    r"(?:anon_(?P<anonymous_id>\w+?)|(?<=_)(?!20\d\d_\d\d?_)(?P<user_id>[1-9]\d*))_"
    r"(?:(?P<attachment_id>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html)"
)


class CanvasImporter(Importer):
    platform = "Canvas"
    reports_lateness = True

    def split_files(self, files: Files) -> SplitResult | None:
        submissions, other_files = self.group_files(files, FILE_NAME, self._parse_match)
        # A name such as `set_1_2_intro.ipynb` in each student's directory is not from Canvas.
        directories = {path[:index] for path in files for index, part in enumerate(path) if FILE_NAME.fullmatch(part)}
        is_flat = len(directories) == 1 or len(directories) < len(submissions)
        return (submissions, other_files) if is_flat and 2 * len(other_files) < len(files) else None

    def _parse_match(self, match: re.Match[str]) -> IncomingSubmission:
        if user_id := match["user_id"]:
            person = Person(match["name"] or user_id, {"canvas": user_id})
        else:
            person = Person(f"anon {match['anonymous_id']}")
        address, is_late = match[0] if match["file"] else "", bool(match["late"])
        return IncomingSubmission(self, person, match[0], address, is_late=is_late, is_anonymous=not user_id)

    def correct_names(self, submissions: list[IncomingSubmission], students: StudentIndex) -> None:
        """Replace a name such as `ruizana` by its full spelling in `my_name`."""
        for submission in submissions:
            for author in self.inspector.list_authors(submission.files):
                if is_same_name(author, submission.person.name):
                    submission.person.name = author

    def parse_upload_number(self, origin: str) -> int:
        match = FILE_NAME.fullmatch(origin)
        return int(match["attachment_id"] or 0) if match else 0


def get_feedback_prefix(address: str) -> str:
    """Return the name and ids in `address`, with which a re-uploaded file's name must start."""
    match = FILE_NAME.fullmatch(address)
    assert match
    return address.removesuffix(match["file"])
