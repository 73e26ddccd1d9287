import json
import zipfile

from browser_support import expect, find_cell, open_jupyter_lab, run_all_cells, run_lab_command
from support import ENTROPY, create_solved_notebook, run_beadbox, write_submission


def replace_and_run_cell(page, cell_text, code):
    editor = find_cell(page, cell_text).locator(".cm-content")
    editor.click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(code)
    page.keyboard.press("Shift+Enter")


def test_a_mistake_shows_its_hint_and_the_corrected_answer_is_scored(course, lessons, browser, tmp_path):
    run_beadbox("release", "entropy", cwd=course.root)
    zipfile.ZipFile(course.get_handout_path(ENTROPY)).extractall(tmp_path / "student")
    path = tmp_path / "student" / ENTROPY / f"{ENTROPY}.ipynb"
    code = "def entropy(labels):\n    return sum(-labels.count(x) / len(labels) * math.LOG(labels.count(x) / len(labels)) for x in set(labels))"  # noqa: E501
    with open_jupyter_lab(browser, path) as page:
        run_all_cells(page)
        check_cell, figure_cell = find_cell(page, 'check("entropy")'), find_cell(page, 'show("box")')
        expect(check_cell).to_contain_text("entropy is not started")
        expect(figure_cell).to_contain_text("This picture waits for entropy")
        assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0

        replace_and_run_cell(page, "def entropy(", code.replace("LOG", "log"))
        page.keyboard.press("Shift+Enter")
        expect(check_cell).to_contain_text("Hint: You used the natural logarithm")

        replace_and_run_cell(page, "def entropy(", code.replace("LOG", "log2"))
        page.keyboard.press("Shift+Enter")
        expect(check_cell).to_contain_text("entropy is right on all")

        figure_cell.locator(".cm-content").click()
        page.keyboard.press("Control+Enter")
        expect(figure_cell.get_by_alt_text("3 red, 9 blue has an entropy of 0.811 bits")).to_be_visible()
        figure_cell.get_by_role("slider").first.focus()
        for _ in range(3):
            page.keyboard.press("ArrowRight")
        expect(figure_cell.get_by_alt_text("6 red, 6 blue has an entropy of 1.000 bits")).to_be_visible()
        run_lab_command(page, "docmanager:save")

    write_submission(course, ENTROPY, "s01", path.read_bytes())
    (student,) = json.loads(run_beadbox("grade", "entropy", "--json", cwd=course.root).stdout)["students"]
    assert [task["name"] for task in student["tasks"] if task["score"]] == ["entropy"]
    assert student["notes"] == []


def test_run_all_passes_a_broken_cell_and_an_endless_loop_and_ends_with_the_summary(course, lessons, browser, tmp_path):
    run_beadbox("release", "entropy", cwd=course.root)
    zipfile.ZipFile(course.get_handout_path(ENTROPY)).extractall(tmp_path / "student")
    path = tmp_path / "student" / ENTROPY / f"{ENTROPY}.ipynb"
    answers = {
        "loaded_die": "def loaded_die(sixes)\n    return []",
        "column": "def column(table, index):\n    i = 0\n    while i < len(table):\n        print(table[i][index])",
        "rare_bead": "YOUR ANSWER HERE",
    }
    path.write_text(json.dumps(create_solved_notebook(lessons(ENTROPY), **answers)), encoding="utf-8")
    with open_jupyter_lab(browser, path) as page:
        run_all_cells(page)
        summary_cell, loop_cell = find_cell(page, "check()"), find_cell(page, 'check("column")')
        expect(summary_cell).to_contain_text("rare_bead is not written")
        expect(summary_cell).to_contain_text("Type your name")
        expect(find_cell(page, 'check("loaded_die")')).to_contain_text("The cell with loaded_die did not run")
        expect(loop_cell).to_contain_text("Nothing inside this loop changes its condition")
        expect(find_cell(page, 'show("window")')).to_contain_text("waits for column, which its check had to stop")
        assert loop_cell.bounding_box()["height"] < 500
        loop_cell.get_by_text("Your variables, step by step").click()
        expect(loop_cell.get_by_role("table")).to_be_visible()
