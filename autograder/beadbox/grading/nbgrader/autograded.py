"""The notebook for `autograded/`. Stock `generate_feedback` shows it to the student, so it holds nothing hidden."""

from beadbox.core.results import TaskResult
from beadbox.grading.nbgrader.aligned_notebook import AlignedNotebook
from beadbox.grading.nbgrader.masters import MasterCell
from beadbox.grading.nbgrader.notebook_run import NotebookRun
from beadbox.notebook.attachments import replace_attachments, select_referenced_attachments
from beadbox.notebook.cells import Notebook, create_cell, create_error_output


def build_autograded(
    notebook: AlignedNotebook, run: NotebookRun | None, tasks: dict[MasterCell, TaskResult]
) -> Notebook:
    cells = []
    for index, aligned in enumerate(notebook.cells):
        master, attachments = aligned.master, aligned.student_attachments
        cell = create_cell("code" if aligned.is_code else "markdown", aligned.text, f"cell-{index}")
        if master and master.is_code == aligned.is_code:
            cell = master.cell | {
                "id": cell["id"],
                "source": master.released_source if aligned.is_locked else aligned.text,
            }
        if aligned.is_code and run:
            cell["outputs"] = run.results[aligned].outputs if aligned in run.results else []
            if master and aligned.is_locked and (master.has_hidden_tests or aligned in run.stops):
                message = tasks[master].message if master in tasks else ""
                cell["outputs"] = [create_error_output("Failed", message)] if message else []
        released = select_referenced_attachments(master.attachments, master.released_source) if master else {}
        cells.append(replace_attachments(cell, select_referenced_attachments(released, aligned.text) | attachments))
        if aligned.is_code and attachments:  # it was submitted as Markdown, and a code cell can hold none
            cells.append(replace_attachments(create_cell("markdown", aligned.text, f"text-{index}"), attachments))
    return {"cells": cells, "metadata": notebook.master.metadata, "nbformat": 4, "nbformat_minor": 5}
