import http.client
import json
import signal
import subprocess
import sys
import threading

import pytest
from playwright.sync_api import expect

from beadbox.core.errors import BeadboxError
from beadbox.services.export import export_results
from beadbox.services.grade import grade_lesson
from beadbox.services.override import override_score
from beadbox.web.marking import MAX_REQUEST_BYTES, MarkingServer
from downloads import read_csv_rows, read_results
from support import ENTROPY, create_solved_notebook, run_beadbox, write_submission


def read_task(course, student, name="rare_bead"):
    (result,) = [result for result in read_results(course) if result.id == student]
    return next(task for task in result.tasks if task.name == name)


def read_report(course):
    return course.get_report_path(ENTROPY).read_text(encoding="utf-8")


@pytest.fixture
def server(graded_course):
    with MarkingServer(graded_course, ENTROPY) as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.05])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def test_an_override_updates_every_output_and_survives_regrading(graded_course, lessons):
    from nbgrader.api import Gradebook

    process = run_beadbox(
        "override", "entropy", "ruiz, ANA", "entropy", "0,5", "--comment", "<i>Close</i>", cwd=graded_course.root
    )
    assert "entropy has 0.5 of 1; the lesson has 9.5 of 12 so far" in process.stdout
    override_score(graded_course, ENTROPY, "ana", "rare_bead", "2")
    path = graded_course.get_submitted_directory("ana", ENTROPY) / "Copy of it.ipynb"
    path.write_bytes(path.read_bytes() + b"\n")
    assert grade_lesson(graded_course, ENTROPY).graded_count >= 1
    assert "&lt;i&gt;Close&lt;/i&gt;" in graded_course.get_feedback_path("ana", ENTROPY).read_text(encoding="utf-8")
    assert "<b>11.5</b>" in read_report(graded_course) and "after you marked it" not in read_report(graded_course)
    with Gradebook(f"sqlite:///{graded_course.gradebook_path}") as gradebook:
        assert gradebook.find_grade("check_entropy", ENTROPY, ENTROPY, "ana").manual_score == 0.5
        assert gradebook.find_comment("entropy", ENTROPY, ENTROPY, "ana").manual_comment == "<i>Close</i>"
        assert not gradebook.find_submission(ENTROPY, "ana").needs_manual_grade


def test_auto_removes_a_manual_score(graded_course):
    from nbgrader.api import Gradebook

    for name, automatic_score in [("entropy", 0), ("rare_bead", None)]:
        override_score(graded_course, ENTROPY, "ana", name, "1")
        _, task = override_score(graded_course, ENTROPY, "ana", name, "auto")
        assert (task.score, task.overridden) == (automatic_score, False)
    with Gradebook(f"sqlite:///{graded_course.gradebook_path}") as gradebook:
        assert gradebook.find_submission(ENTROPY, "ana").needs_manual_grade


@pytest.mark.parametrize(
    "student, task, points, comment, expected_error",
    [
        *[("ana", "entropy", points, None, "from 0 to 1") for points in ("1.1", "-1", "nan", "", "1,0,0", "0_1")],
        ("Ana Ruis", "entropy", "1", None, "nearest are: Ana Ruiz"),
        ("ana", "entropi", "1", None, "nearest are: entropy"),
        ("empty", "entropy", "1", None, "could not be read"),
        ("ana", "entropy", "1", "x" * 10_001, "too long"),
    ],
    ids=lambda value: str(value)[:10],
)
def test_an_invalid_override_changes_nothing(graded_course, student, task, points, comment, expected_error):
    with pytest.raises(BeadboxError, match=expected_error):
        override_score(graded_course, ENTROPY, student, task, points, comment)
    assert not read_task(graded_course, "ana", "entropy").overridden


def test_duplicate_names_are_disambiguated(graded_course):
    (graded_course.root / "roster.csv").write_text("id,name\nana,Ana Ruiz\nsum,Ana Ruiz\n", encoding="utf-8")
    grade_lesson(graded_course, ENTROPY)
    assert "Ana Ruiz (ana)" in read_report(graded_course) and "Ana Ruiz (sum)" in read_report(graded_course)
    with pytest.raises(BeadboxError, match="ana or sum"):
        override_score(graded_course, ENTROPY, "Ana Ruiz", "entropy", "1")


def test_a_score_for_a_changed_answer_is_kept_as_unconfirmed(graded_course, lessons, server, page):
    page.goto(server.url)
    write_submission(
        graded_course, ENTROPY, "sum", create_solved_notebook(lessons(ENTROPY), rare_bead="A better answer.")
    )
    grade_lesson(graded_course, ENTROPY)
    form = page.locator("form[data-student=sum]")  # still shows the old answer
    form.get_by_role("button", name="1").click()
    expect(form.locator("output")).to_have_text("✓ Saved")
    server.refresh_pages()
    assert read_task(graded_course, "sum").unconfirmed_score == 1 and "after you marked it" in read_report(
        graded_course
    )
    page.reload()
    expect(form.locator(".note")).to_be_visible()
    form.locator("input").press("Enter")
    expect(form.locator("output")).to_have_text("✓ Saved")
    server.refresh_pages()
    assert read_task(graded_course, "sum").score == 1 and "after you marked it" not in read_report(graded_course)


def test_a_formgrader_score_for_an_earlier_answer_is_not_exported_until_confirmed(graded_course, lessons):
    from nbgrader.api import Gradebook

    def export_score():
        return {row["id"]: row["score"] for row in read_csv_rows(export_results(graded_course, ENTROPY).files[0])}[
            "sum"
        ]

    with Gradebook(f"sqlite:///{graded_course.gradebook_path}") as gradebook:
        gradebook.find_grade("rare_bead", ENTROPY, ENTROPY, "sum").manual_score = 0
        gradebook.db.commit()
    assert export_score() != ""
    write_submission(
        graded_course, ENTROPY, "sum", create_solved_notebook(lessons(ENTROPY), rare_bead="A better answer.")
    )
    grade_lesson(graded_course, ENTROPY)
    assert export_score() == "" and read_task(graded_course, "sum").unconfirmed_score == 0
    override_score(graded_course, ENTROPY, "sum", "rare_bead", "2")
    assert export_score() == "12"


def test_scores_and_comments_can_be_entered_by_keyboard(graded_course, server, page):
    page.goto(server.url)
    expect(page.locator("#pending-count")).to_have_text("3 to mark")
    expect(page.locator("form h3")).to_have_text(["<b>x</b>", "=1+1", "Ana Ruiz"])
    expect(page.locator(".prose")).to_have_text(["<b>x</b> **y** </textarea><img src=x>", "=1+1", "It is low."])
    page.keyboard.type("0\n1,5")
    page.keyboard.press("Tab")
    page.keyboard.type("</textarea>č\n7\n")
    expect(page.locator("output").last).to_contain_text("Not saved. The mark must be a number from 0 to 2")
    expect(page.locator("#pending-count")).to_have_text("1 to mark")
    page.keyboard.press("Backspace")
    page.keyboard.type("2")  # no Enter: a pause saves it too
    expect(page.locator("#pending-count")).to_have_text("✓ All marked")
    assert [read_task(graded_course, student).score for student in ("bold", "sum", "ana")] == [0, 1.5, 2]
    page.reload()
    expect(page.locator("textarea").nth(1)).to_have_value("</textarea>č")


def test_a_manual_score_can_be_set_and_removed_on_a_phone(graded_course, server, page):
    page.set_viewport_size({"width": 340, "height": 640})
    page.goto(server.url)
    page.locator("form").last.scroll_into_view_if_needed()
    expect(page.locator("#rubric")).to_be_in_viewport()
    page.get_by_role("link", name="entropy", exact=True).click()
    form = page.locator("form[data-student=ana]")
    for button, score in [("1", 1), ("Take back", 0)]:
        form.get_by_role("button", name=button).click()
        expect(form.locator("output")).to_have_text("✓ Saved")
        assert read_task(graded_course, "ana", "entropy").score == score
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def post_edit(host, path, headers=None, **changes):
    edit = {"student": "ana", "notebook": ENTROPY, "cell": "rare_bead", "seen": "", "points": "2"} | changes
    connection = http.client.HTTPConnection(host)
    connection.request("POST", path, json.dumps(edit).encode(), headers or {})
    with connection.getresponse() as response:
        return response.status


def test_the_server_rejects_unauthorized_and_invalid_requests(graded_course, server):
    path = f"/{server.token}/"
    assert server.server_address[0] == "127.0.0.1"
    assert post_edit(server.host, "/") == post_edit(server.host, f"/{server.token[:-1]}/") == 403
    assert post_edit(server.host, path, {"Host": "school.invalid"}) == 403
    assert post_edit(server.host, path, {"Content-Length": str(MAX_REQUEST_BYTES + 1)}) == 413
    assert post_edit(server.host, path, student="nobody") == post_edit(server.host, path, points=2) == 400
    assert read_task(graded_course, "ana").score is None
    assert post_edit(server.host, path) == 200


@pytest.mark.skipif(sys.platform == "win32", reason="sends Ctrl-C as a signal")
def test_the_command_prints_its_url_and_refreshes_the_pages_on_exit(graded_course):
    command = [sys.executable, "-m", "beadbox", "mark", "entropy", "--no-browser"]
    # A process started in the background inherits an ignored SIGINT.
    options = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(
        command, cwd=graded_course.root, stdout=subprocess.PIPE, encoding="utf-8", **options
    ) as process:
        try:
            host, token, _ = process.stdout.readline().split("//")[1].split("/")
            assert post_edit(host, f"/{token}/", comment="Well put.") == 200
        finally:
            process.send_signal(signal.SIGINT)
        assert "up to date" in process.stdout.read()
    assert process.returncode == 0
    assert "Well put." in graded_course.get_feedback_path("ana", ENTROPY).read_text(encoding="utf-8")


def test_the_command_fails_before_grading(course):
    assert (
        "First run `beadbox grade"
        in run_beadbox("mark", "entropy", "--no-browser", cwd=course.root, expect_success=False).stderr
    )
