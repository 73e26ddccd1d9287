"""The importer interface, and the names under which a platform accepts feedback."""

import pytest

from beadbox.gradebook.students import Person
from beadbox.reports.exporters import Platform
from beadbox.services import export
from beadbox.services.collect import collect_submissions
from beadbox.services.grade import grade_lesson
from beadbox.submissions import importers
from beadbox.submissions.importers.base import Importer, IncomingSubmission
from beadbox.submissions.importers.canvas import get_feedback_prefix
from downloads import create_notebook, read_submitted_files, write_download
from support import ENTROPY


class ExampleImporter(Importer):
    platform = "Example"

    def split_files(self, files):
        submissions = [
            IncomingSubmission(self, Person(path[1]), "/".join(path), path[1], files={path: content})
            for path, content in files.items()
            if path[0] == "example"
        ]
        other_files = {path: content for path, content in files.items() if path[0] != "example"}
        return (submissions, other_files) if submissions else None


def test_a_listed_importer_gets_its_download_and_other_files_go_to_the_directory_importer(course, monkeypatch):
    monkeypatch.setattr(importers, "IMPORTERS", [*importers.IMPORTERS, ExampleImporter])
    files = {"example/Ana Ruiz": create_notebook(course, "a"), "x.ipynb": create_notebook(course, "b", "Ben Ito")}
    summary = collect_submissions(course, ENTROPY, write_download(course, files))
    assert summary.platform == "Example"
    assert read_submitted_files(course) == {"ana-ruiz": "a", "ben-ito": "b"}


@pytest.mark.parametrize(
    "prefix", ["ruizana_5512_88_", "ruizana_LATE_5512_88_", "LATE_anon_x7Yz2_88_", "team_2_red_61_62_"]
)
def test_the_canvas_feedback_prefix_ends_after_the_attachment_id(prefix):
    assert get_feedback_prefix(f"{prefix}set_1_2_intro.ipynb") == prefix


@pytest.mark.parametrize("has_exporter", [False, True])
def test_a_platform_without_a_score_sheet_gets_only_feedback(course, monkeypatch, has_exporter):
    monkeypatch.setattr(importers, "IMPORTERS", [ExampleImporter])
    if has_exporter:
        platform = Platform(lambda course, feedback, address: {f"{address}.html": b""})
        monkeypatch.setattr(export, "PLATFORMS", {"example": platform})
    collect_submissions(course, ENTROPY, write_download(course, {"example/Ana Ruiz": create_notebook(course, "a")}))
    grade_lesson(course, ENTROPY)
    summary = export.export_results(course, ENTROPY, "feedback")
    expected_name = f"{ENTROPY}-feedback-example.zip" if has_exporter else f"{ENTROPY}-feedback.zip"
    assert ([path.name for path in summary.files], summary.platform) == ([expected_name], "")
