"""The graded cells of a master as tasks, and the answers to those that the teacher grades manually."""

import itertools

import msgspec

from beadbox.core.files import compute_digest
from beadbox.core.results import TaskResult
from beadbox.grading.nbgrader.aligned_notebook import AlignedCell, AlignedNotebook
from beadbox.grading.nbgrader.masters import MasterCell
from beadbox.grading.nbgrader.side_files import select_linked_images
from beadbox.grading.pipeline import MAX_ANSWER_LENGTH, SubmissionFiles


def create_tasks(notebook: AlignedNotebook) -> dict[MasterCell, TaskResult]:
    """nbgrader stores comments on answer cells, so an answer's first test takes the answer's name."""
    tasks, answer_name, prompt = {}, "", ""
    for master in notebook.master.cells:
        if master.is_graded:
            name = answer_name if master.is_test and answer_name else master.name
            task = tasks[master] = TaskResult(
                name=name, max_score=master.points, notebook=notebook.name, cell=master.name
            )
            if not master.is_test:
                task.prompt = master.released_source if master.has_flag("task") else prompt
                task.kind, task.rubric = "function" if master.is_code else "written", master.rubric
        if master.is_test or (master.is_code and master.is_answer):
            answer_name = "" if master.is_graded else master.name
        if not master.is_code and not master.is_answer:
            prompt = master.released_source
    return tasks


def collect_manual_answer(cells: list[AlignedCell], index: int, task: TaskResult, files: SubmissionFiles) -> None:
    """Set the answer of `task`, which belongs to `cells[index]`, and defer it to the teacher unless it is blank."""
    cell, master = cells[index], cells[index].master
    assert master
    is_task_cell = master.has_flag("task")
    cells_below = itertools.takewhile(lambda c: not c.master or (is_task_cell and not c.is_graded), cells[index + 1 :])
    answer_cells = [other for other in (cell, *cells_below) if other.is_edited]
    if not master.is_code and not is_task_cell and cell.is_edited:
        answer_cells = [other for other in answer_cells if not other.is_code]  # code below is other work
    if not master.is_code and not answer_cells:
        last_cells = list(itertools.takewhile(lambda other: not other.master, reversed(cells)))[::-1]
        answer_cells = [other for other in last_cells if not other.is_code and other.is_edited]
    task.answer = "\n\n".join(other.text.strip() for other in answer_cells)
    # The digest covers what the stored answer omits: linked images, attachments and text past the length limit.
    images = select_linked_images(files, "\n".join(other.text for other in answer_cells if not other.is_code))
    omitted = list(
        filter(None, [*(other.student_attachments for other in answer_cells), task.answer[MAX_ANSWER_LENGTH:]])
    )
    if images or omitted:
        task.attachment_digest = compute_digest(images, msgspec.json.encode(omitted, order="sorted"))
    is_emptied = cell.text.split() != master.released_source.split()  # the answer may be elsewhere
    if task.answer or is_task_cell or cell.is_missing or is_emptied:
        task.set_status("needs_teacher")
