import shutil
from html import escape

import pytest
from playwright.sync_api import expect

from beadbox.core.course import Course
from beadbox.core.results import Result, TaskResult
from beadbox.gradebook.attempt_selection import State
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.final_results import FinalResult
from beadbox.reports.feedback import build_feedback, render_feedback
from beadbox.services.guide import write_guides
from beadbox.services.override import override_score
from beadbox.services.refresh import refresh_course
from downloads import read_results, record_result
from support import ENTROPY, run_beadbox, write_submission


def read_feedback(course, student, lesson=ENTROPY):
    return course.get_feedback_path(student, lesson).read_text(encoding="utf-8")


def test_feedback_has_the_code_the_hint_and_a_failing_input(graded_course, page):
    page.goto(graded_course.get_feedback_path("ana", ENTROPY).as_uri())
    (result,) = [result for result in read_results(graded_course) if result.id == "ana"]
    (task,) = [task for task in result.tasks if task.name == "entropy"]
    task_text = page.locator("#t4").inner_text()
    for part in ("0 / 1", "math.log(1 / p)", "You used the natural logarithm", task.call, task.actual, task.expected):
        assert part and part in task_text
    assert "so far" in page.locator(".total").inner_text()


def test_feedback_omits_solutions_rubrics_and_teacher_notes(graded_course, lessons):
    text, lesson = read_feedback(graded_course, "ana"), lessons(ENTROPY)
    assert "p * surprise(p)" in lesson.get_solution_body("entropy") and "p * surprise(p)" not in text
    assert not any(escape(line) in text for line in lesson.items["rare_bead"].rubric)
    assert "6.6 bits" not in text
    assert "Copy of it" not in text and "Copy of it" in graded_course.get_report_path(ENTROPY).read_text(
        encoding="utf-8"
    )


@pytest.mark.parametrize("reason", ["empty list", "not in the message"])
def test_feedback_shows_the_reason_once_even_if_the_message_quotes_it(course, reason):
    message = "It came from your line `raise ValueError('empty list')`."
    task = TaskResult(name="mean", max_score=1, status="error", message=message, reason=reason)
    final = FinalResult("ana", "Ana Ruiz", State.MARKED, Result(id="ana", score=0, max_score=1, tasks=[task]))
    assert render_feedback(course, build_feedback(ENTROPY, final, is_open=False)).decode().count(reason) == 1


def test_an_unreadable_submission_gets_its_reason_and_no_score(graded_course):
    text = read_feedback(graded_course, "empty")
    assert f"{ENTROPY}.ipynb is empty" in text
    assert "points" not in text


def test_the_report_lists_action_items_and_common_mistakes(graded_course, page):
    page.goto(graded_course.get_report_path(ENTROPY).as_uri())
    action_items = page.locator("#todo").inner_text()
    assert (
        "3 to mark: rare_bead" in action_items
        and "Empty File: Not marked" in action_items
        and "1 not handed in: Not Here" in action_items
    )
    expect(page.locator(".mistake h3")).to_have_text(["entropy natural log"])
    expect(page.locator(".mistake a")).to_have_text(["<b>x</b>", "Ana Ruiz"])
    expect(page.locator("#map td.wrong")).to_have_count(2)


@pytest.mark.parametrize("name", ["=1+1", "<b>x</b>"])
def test_names_and_answers_are_escaped(graded_course, page, name):
    for link in ("th a", "td a"):
        page.goto(graded_course.get_report_path("index").as_uri())
        page.locator("tr", has_text=name).locator(link).click()
        expect(page.locator("h1")).to_have_text(name)
    page.goto(graded_course.get_report_path(ENTROPY).as_uri())
    page.locator("#map").get_by_text(name, exact=True).click()
    assert page.title() == f"{name}: {ENTROPY}"
    assert page.locator(".prose").inner_text().startswith(name)
    expect(page.locator(".prose *, img")).to_have_count(0)


def test_only_changed_pages_are_rewritten(graded_course):
    def read_inodes():
        return {path.parts[-3]: path.stat().st_ino for path in graded_course.root.glob("feedback/*/*/*.html")}

    before = read_inodes()
    override_score(graded_course, ENTROPY, "ana", "entropy", "1")
    assert [student for student, inode in read_inodes().items() if inode != before[student]] == ["ana"]


def test_deleted_or_replaced_pages_are_regenerated(graded_course):
    before = read_feedback(graded_course, "ana"), read_feedback(graded_course, "sum")
    graded_course.get_feedback_path("ana", ENTROPY).unlink()
    graded_course.get_feedback_path("sum", ENTROPY).write_text("stock nbgrader's page", encoding="utf-8")
    refresh_course(graded_course, ENTROPY)
    assert (read_feedback(graded_course, "ana"), read_feedback(graded_course, "sum")) == before
    (graded_course.private_directory / "pages" / f"{ENTROPY}.pages").write_bytes(b"cut sho")
    refresh_course(graded_course, ENTROPY)
    assert (read_feedback(graded_course, "ana"), read_feedback(graded_course, "sum")) == before


def add_plain_assignment(course, name="ps #1"):
    """Two notebooks with the same 20 long-named test cells, and partial scores."""
    names = [f"test_{'a_very_long_name_' * 5}{number}" for number in range(20)]
    cells = [
        {"cell_type": "code", "source": "", "metadata": {"nbgrader": {"grade": True, "grade_id": cell, "points": 2}}}
        for cell in names
    ]
    masters = dict.fromkeys(["one", "two"], {"cells": cells, "metadata": {}})
    tasks = [
        TaskResult(name=cell, cell=cell, notebook=notebook, score=0.5, max_score=2, status="wrong", message="No.")
        for notebook in masters
        for cell in names
    ]
    course.get_source_directory(name).mkdir()
    (course.get_source_directory(name) / "one.ipynb").write_text('{"cells": []}', encoding="utf-8")
    write_submission(course, name, "ana", "{}", "one.ipynb")
    with Gradebook.open(course) as gradebook:
        gradebook.lessons.register_notebooks(name, masters)
        record_result(gradebook, name, Result(id="ana", score=20, max_score=80, tasks=tasks))
    refresh_course(course, name)
    return name, names


def test_a_test_cell_of_a_plain_assignment_accepts_a_manual_score_and_a_comment(graded_course):
    from nbgrader import api

    name, cells = add_plain_assignment(graded_course)
    assert (
        "could mean one/"
        in run_beadbox("override", name, "ana", cells[3], 2, cwd=graded_course.root, expect_success=False).stderr
    )
    final, task = override_score(graded_course, name, "ana", f"two/{cells[3]}", "2", "Fine after all.")
    assert (final.score, task.notebook, task.comment) == (21.5, "two", "Fine after all.")
    assert read_feedback(graded_course, "ana", name).count("Fine after all.") == 1
    with api.Gradebook(f"sqlite:///{graded_course.gradebook_path}") as gradebook:
        notebook = gradebook.find_submission_notebook("two", name, "ana")
        assert [comment.to_dict()["manual_comment"] for comment in notebook.comments] == ["Fine after all."]
        assert gradebook.find_submission(name, "ana").score == 21.5


def test_the_index_shows_each_student_across_lessons(graded_course, page):
    add_plain_assignment(graded_course)
    shutil.rmtree(graded_course.private_directory / "pages")
    refresh_course(graded_course, ENTROPY)
    page.goto(graded_course.get_report_path("index").as_uri())
    expect(page.locator("tr", has_text="Ana Ruiz").locator("td")).to_have_text(["9+?/12", "20/80", "25% so far"])
    expect(page.locator("tr", has_text="Empty File").locator("td")).to_have_text(["?", "–", ""])
    page.get_by_text("20/80").click()
    assert page.title() == "Ana Ruiz: ps #1"


def test_lateness_and_the_schools_grade_are_shown(graded_course):
    settings = f'[deadlines]\n"{ENTROPY}" = "2027-03-15 23:59"\n[late]\npercent = 50\n[grades]\ngood = 50\nweak = 0\n'
    (graded_course.root / "beadbox.toml").write_text(settings, encoding="utf-8")
    (graded_course.get_submitted_directory("sum", ENTROPY) / "timestamp.txt").write_text(
        "2027-03-20 10:00:00 UTC", encoding="utf-8"
    )
    override_score(Course(graded_course.root), ENTROPY, "sum", "rare_bead", "2")
    assert "<b>6</b> of 12 points · grade <b>good</b>" in read_feedback(graded_course, "sum")
    assert "grade good · late −6" in graded_course.get_report_path(ENTROPY).read_text(encoding="utf-8")


def test_no_page_overflows_a_phone_viewport_or_requests_another_file(graded_course, page):
    add_plain_assignment(graded_course)
    list(write_guides(graded_course, ENTROPY))
    paths = [*graded_course.root.glob("reports/**/*.html"), *graded_course.root.glob("feedback/ana/*/*.html")]
    requested_urls = []
    page.on("request", lambda request: requested_urls.append(request.url))
    page.set_viewport_size({"width": 340, "height": 700})
    for path in paths:
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(element => element.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, path
    assert len(requested_urls) == len(paths) == 11


def test_the_guide_has_the_answers_before_the_sheets(course, page):
    run_beadbox("guide", cwd=course.root)
    page.goto((course.root / "reports" / "guides" / f"{ENTROPY}.html").as_uri())
    text = page.inner_text("body")
    parts = [
        "Figures to expect",
        "p * surprise(p)",
        "You used the natural",
        "five halvings",
        "1 point: agrees",
        "Sheet:",
    ]
    assert sorted(parts, key=text.index) == parts
    expect(page.locator(".handout")).to_have_css("break-before", "page")
    expect(page.locator(".handout tbody tr")).to_have_count(7)
    (course.get_authored_directory(ENTROPY) / "guide.md").unlink()
    assert "has no guide" in run_beadbox("guide", "entropy", cwd=course.root, expect_success=False).stderr
