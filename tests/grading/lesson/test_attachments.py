"""Images in the written answers of beadbox lessons. The students are simulated."""

import json

from support import ENTROPY, create_solved_notebook, run_beadbox, write_submission

IMAGE_LINK = "![image.png](attachment:image.png)"


def test_a_written_answer_keeps_each_attached_image(course, lessons):
    for student, second_image in (("s01", "BBBB"), ("s02", "CCCC")):
        notebook = create_solved_notebook(lessons(ENTROPY))
        cells = notebook["cells"]
        index = next(
            index
            for index, cell in enumerate(cells)
            if cell["cell_type"] == "markdown" and cell["metadata"].get("nbgrader", {}).get("solution")
        )
        cells[index] |= {"source": IMAGE_LINK, "attachments": {"image.png": {"image/png": "AAAA"}}}
        attachments = {"image.png": {"image/png": second_image}}
        cells.insert(
            index + 1, {"cell_type": "markdown", "metadata": {}, "source": IMAGE_LINK, "attachments": attachments}
        )
        write_submission(course, ENTROPY, student, notebook)
    students = json.loads(run_beadbox("grade", ENTROPY, "--json", cwd=course.root).stdout)["students"]
    first_task, second_task = (
        next(task for task in student["tasks"] if task["kind"] == "written") for student in students
    )
    autograded = json.loads((course.root / f"autograded/s01/{ENTROPY}/{ENTROPY}.ipynb").read_bytes())
    images = [mime_bundle["image/png"] for mime_bundle in autograded["cells"][index].get("attachments", {}).values()]
    assert images == ["AAAA", "BBBB"]
    assert (
        first_task["status"] == "needs_teacher" and first_task["attachment_digest"] != second_task["attachment_digest"]
    )
