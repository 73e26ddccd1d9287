"""The student's copy of a lesson as a zip, as a single notebook, and as a working copy in the course."""

import base64
import json
from pathlib import Path

from beadbox.authoring.builder import create_student_files
from beadbox.core.course import Course
from beadbox.core.files import create_zip, write_file, write_files
from beadbox.notebook.cells import PACKED_CELL_END, PACKED_CELL_START, create_cell, get_source, serialize_notebook

PACKED_CELL = f"""{PACKED_CELL_START} Run it first.
# @title Run this cell first
import base64, io, sys, tempfile, zipfile
sys.path.insert(0, tempfile.mkdtemp())
zipfile.ZipFile(io.BytesIO(base64.b64decode("{{archive}}"))){PACKED_CELL_END}"""
PACKED_CELL_GUARD = """from importlib.util import find_spec
assert find_spec("beadkit"), "First run the folded cell at the top, or choose Run → Run All Cells."
"""


def write_handouts(course: Course, name: str) -> list[Path]:
    """Write the handout as a zip, and as one notebook with embedded files for Colab. Return both paths."""
    files = create_student_files(course, name)
    zip_path, notebook_path = course.get_handout_path(name), course.get_handout_path(name, ".ipynb")
    write_file(zip_path, create_zip({f"{name}/{file_name}": content for file_name, content in files.items()}))
    notebook = json.loads(files.pop(f"{name}.ipynb"))
    source = PACKED_CELL.format(archive=base64.b64encode(create_zip(files)).decode())
    packed_cell = create_cell("code", source, "packed", {"jupyter": {"source_hidden": True}, "cellView": "form"})
    first_import = next(
        cell for cell in notebook["cells"] if cell["cell_type"] == "code" and "beadkit" in get_source(cell)
    )
    first_import["source"] = f"{PACKED_CELL_GUARD}\n{get_source(first_import)}"
    notebook["cells"].insert([cell["cell_type"] for cell in notebook["cells"]].index("code"), packed_cell)
    write_file(notebook_path, serialize_notebook(notebook))
    return [zip_path, notebook_path]


def create_working_copy(course: Course, name: str) -> Path:
    """Return the notebook's path in `my-work/`. If it exists already, only the files beside it are rewritten."""
    notebook_path = course.root / "my-work" / name / f"{name}.ipynb"
    files = create_student_files(course, name)
    if notebook_path.exists():
        del files[notebook_path.name]
    write_files(notebook_path.parent, files)
    return notebook_path
