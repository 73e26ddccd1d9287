"""Takes the README's screenshots: `python tests/screenshots.py`."""

import json
import tempfile
import zipfile
from pathlib import Path

from beadbox.authoring.builder import load_or_build_lesson
from beadbox.services.demo import create_demo_course
from browser_support import expect, find_cell, launch_chromium, open_jupyter_lab, run_all_cells
from support import CHECKOUT, ENTROPY, create_solved_notebook, run_beadbox

IMAGE_DIRECTORY = CHECKOUT / "docs" / "images"
INCORRECT_ANSWER = '''\
def entropy(labels):
    """The average surprise of one draw, in bits."""
    total = 0
    for label in set(labels):
        p = labels.count(label) / len(labels)
        total = total - p * math.log(p)
    return total'''


def capture_cells(page, first_cell, last_cell, file_name):
    page.wait_for_timeout(3000)  # Run All ends by scrolling to the bottom
    first_cell.evaluate("cell => cell.scrollIntoView({block: 'center'})")
    page.wait_for_timeout(1000)
    first_box, last_box = first_cell.bounding_box(), last_cell.bounding_box()
    height = last_box["y"] + last_box["height"] - first_box["y"]
    page.screenshot(path=IMAGE_DIRECTORY / file_name, clip=first_box | {"height": height})


def capture_lesson(browser, course, directory):
    zipfile.ZipFile(course.get_handout_path(ENTROPY)).extractall(directory)
    path, lesson = directory / ENTROPY / f"{ENTROPY}.ipynb", load_or_build_lesson(course, ENTROPY)
    for answers, first_text, last_text, file_name in (
        ({"entropy": INCORRECT_ANSWER}, "def entropy(", 'check("entropy")', "hint.png"),
        ({}, 'show("box")', 'show("box")', "lesson.png"),
    ):
        path.write_text(json.dumps(create_solved_notebook(lesson, **answers)), encoding="utf-8")
        with open_jupyter_lab(browser, path) as page:
            page.set_viewport_size({"width": 1100, "height": 1500})
            run_all_cells(page)
            expect(find_cell(page, 'show("box")').get_by_role("img")).to_be_visible()
            capture_cells(page, find_cell(page, first_text), find_cell(page, last_text), file_name)


def capture_report(browser, course):
    run_beadbox("grade", ENTROPY, cwd=course.root)
    with browser.new_page(viewport={"width": 1000, "height": 1420}) as page:
        page.goto(course.get_report_path(ENTROPY).as_uri())
        page.screenshot(path=IMAGE_DIRECTORY / "report.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory, launch_chromium() as browser:
        course = create_demo_course(Path(temporary_directory, "course"))
        capture_lesson(browser, course, Path(temporary_directory, "student"))
        capture_report(browser, course)
