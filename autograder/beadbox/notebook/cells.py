"""Notebook cells in nbgrader's terms: their metadata, their delimited regions and their released form."""

import hashlib
import json
import re
from typing import Any

from beadbox.notebook.regions import CODE_STUB, replace_regions

type Cell = dict[str, Any]
type Notebook = dict[str, Any]

BEGIN_SOLUTION, END_SOLUTION = "### BEGIN SOLUTION", "### END SOLUTION"
SOLUTION_REGION = re.compile(r"(?ms)^([ \t]*)[^\n]*BEGIN SOLUTION[^\n]*\n(.*?)^[^\n]*END SOLUTION[^\n]*")
GIVEN_MARKER = re.compile(r"(?m)^### GIVEN *$\n?")  # in `lesson.md`: the cell is not an answer, and is released whole
QUESTION_STUB = f"\n{CODE_STUB}"
TEXT_STUB = "YOUR ANSWER HERE"
# Ends a written question. It has the name because an answer in a script is found by the question's last line.
WRITING_INSTRUCTION = "\n\n*To write `{name}`, double-click the text below. Then press Shift + Enter.*"
# The start and the end of the cell that embeds the lesson's files in a one-file handout.
PACKED_CELL_START, PACKED_CELL_END = "# The lesson's files are packed in this cell.", ".extractall(sys.path[0])"
CARRIED_CELL_TITLE = "# Functions from earlier lessons."
KERNELSPEC = {"display_name": "Python 3", "language": "python", "name": "python3"}


def get_source(cell: Cell) -> str:
    return "".join(cell["source"])


def get_nbgrader_metadata(cell: Cell) -> dict[str, Any]:
    return cell["metadata"].get("nbgrader", {})


def create_cell(cell_type: str, source: str, cell_id: str, metadata: dict[str, Any] | None = None) -> Cell:
    cell = {"cell_type": cell_type, "id": cell_id, "metadata": metadata or {}, "source": source}
    return cell | {"execution_count": None, "outputs": []} if cell_type == "code" else cell


def strip_solution_markers(code: str) -> str:
    return re.sub(r"(?m)^ *### (BEGIN|END) SOLUTION\n?", "", code)


def strip_code_fences(text: str) -> str:
    return re.sub(r"(?m)^```.*\n?", "", text)


def clear_solution(cell: Cell) -> Cell:
    """Return `cell` with a stub instead of its solution, as nbgrader's ClearSolutions does."""
    if not get_nbgrader_metadata(cell).get("solution"):
        return cell
    stub = CODE_STUB if cell["cell_type"] == "code" else TEXT_STUB
    source, _ = replace_regions(get_source(cell), "BEGIN SOLUTION", "END SOLUTION", stub)
    return cell | {"source": stub if source == get_source(cell) else source}


def is_locked(cell: Cell) -> bool:
    """Return the same as nbgrader's `is_locked`."""
    metadata = get_nbgrader_metadata(cell)
    return not metadata.get("solution") and bool(metadata.get("grade") or metadata.get("locked"))


def compute_checksum(cell: Cell) -> str:
    """Return the same checksum as nbgrader's `compute_checksum`."""
    metadata = get_nbgrader_metadata(cell)
    grade, solution = metadata.get("grade", False), metadata.get("solution", False)
    fields = [get_source(cell), cell["cell_type"], grade, solution, is_locked(cell), metadata["grade_id"]]
    fields += [float(metadata["points"])] if grade else []
    return hashlib.md5("".join(map(str, fields)).encode(errors="replace"), usedforsecurity=False).hexdigest()


def create_release_cell(cell: Cell) -> Cell:
    """Return the student's version of a `cell` from a lesson's master."""
    if not (metadata := get_nbgrader_metadata(cell)):
        return cell
    source, _ = replace_regions(get_source(clear_solution(cell)), "BEGIN HIDDEN TESTS", "END HIDDEN TESTS")
    cell = cell | {"source": source.removesuffix(QUESTION_STUB).rstrip()}  # the stub would stop Run All
    metadata = metadata | {"checksum": compute_checksum(cell), "cell_type": cell["cell_type"]}
    locks = {"deletable": False} if metadata["solution"] else {"deletable": False, "editable": False}
    return cell | {"metadata": cell["metadata"] | locks | {"nbgrader": metadata}}


def serialize_notebook(notebook: Notebook) -> bytes:
    """Return `notebook` as JSON, formatted as Jupyter saves it."""
    cells = [cell | {"source": get_source(cell).splitlines(keepends=True)} for cell in notebook["cells"]]
    return (json.dumps(notebook | {"cells": cells}, indent=1, sort_keys=True, ensure_ascii=False) + "\n").encode()


def create_error_output(name: str, message: str, detail: str = "") -> dict[str, Any]:
    return {
        "output_type": "error",
        "ename": name,
        "evalue": message,
        "traceback": list(filter(None, [message, detail])),
    }
