"""The notebook for `autograded/`, which nbgrader's formgrader shows: the lesson with the graded answers."""

from beadbox.core.results import TaskResult
from beadbox.grading.lesson.parsed_submission import ParsedSubmission
from beadbox.notebook.attachments import replace_attachments
from beadbox.notebook.cells import Notebook, create_cell, create_error_output, get_nbgrader_metadata
from beadbox.notebook.reader import get_answer_attachments


def build_autograded(submission: ParsedSubmission, tasks: list[TaskResult]) -> Notebook:
    answers = {task.name: task.answer for task in tasks if task.answer}
    checks, cells = {task.cell: task for task in tasks if task.kind != "written"}, []
    for cell in submission.lesson.release["cells"]:
        name = get_nbgrader_metadata(cell).get("grade_id", "")
        if answer := answers.get(name):
            cell = replace_attachments(cell | {"source": answer}, get_answer_attachments(submission.cells, answer))
        elif task := checks.get(name):
            # nbgrader reads an error as a failed test, and plain text as a passed one.
            output = {"output_type": "stream", "name": "stdout", "text": f"Passed. {task.message}"}
            if task.status != "passed":
                output = create_error_output(task.status, task.message, task.call)
            cell = cell | {"outputs": [output]}
        cells.append(cell)
    sources = [step.statement.text for step in submission.steps if not step.is_given and not step.statement.is_stub]
    if other_code := "\n\n".join(source for source in sources if source not in answers.values()):
        cells.append(create_cell("code", f"# The student's other code\n{other_code}", "other-code"))
    return submission.lesson.release | {"cells": cells}
