"""One importer for each platform. To add a platform, subclass `base.Importer` in a new module and list it here."""

from beadbox.submissions.importers.base import Download, Importer, SplitResult
from beadbox.submissions.importers.canvas import CanvasImporter
from beadbox.submissions.importers.moodle import MoodleImporter
from beadbox.submissions.importers.teams import TeamsImporter

# The most distinctive format comes first. `directory.DirectoryImporter` gets the files that none of these claims.
IMPORTERS: list[type[Importer]] = [MoodleImporter, CanvasImporter, TeamsImporter]


def split_download(download: Download) -> SplitResult:
    """Return the result of the first importer that recognizes `download`."""
    for importer in IMPORTERS:
        if result := importer(download).split_files(download.files):
            return result
    return [], download.files
