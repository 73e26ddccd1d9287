"""Inspecting a submitted notebook without running it: its author, its master, and whether it has changed."""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass

from beadbox.core.course import TIMESTAMP_FILE, Course
from beadbox.gradebook.versions import remove_timestamp
from beadbox.notebook.identity import combine_file_digests, compute_file_digest, find_author, read_cells_or_nothing
from beadbox.submissions.archive import Files, sanitize_paths


@dataclass(frozen=True)
class NotebookSummary:
    is_notebook: bool
    author: str  # the value of `my_name`
    identifiers: frozenset[str]  # cell ids and function names
    work_digest: str  # independent of outputs and of the editor's metadata


class NotebookInspector:
    def __init__(self, course: Course, lesson: str) -> None:
        self.lesson, self.max_size = lesson, course.settings.limits.notebook_mb * 10**6
        self.summarize_file = functools.cache(self._summarize_file)
        paths = course.get_step_directory("source").glob("*/*.ipynb")
        self.masters = {(path.parent.name, path.name): self.summarize_file(path.read_bytes()) for path in paths}
        self.master_names = [name for directory, name in self.masters if directory == lesson] or [f"{lesson}.ipynb"]

    def _summarize_file(self, content: bytes) -> NotebookSummary:
        cells = read_cells_or_nothing(content) if len(content) <= self.max_size else []
        code = "\n".join(cell.text for cell in cells if cell.kind != "markdown")
        identifiers = frozenset(re.findall(r"(?m)^def (\w+)", code)).union(*(cell.ids for cell in cells))
        is_notebook = bool(cells) and cells[0].kind != "script"
        return NotebookSummary(is_notebook, find_author(cells), identifiers, compute_file_digest(cells, content))

    def find_master(self, content: bytes) -> tuple[str, str]:
        """Return the lesson and the file name of the master most similar to `content`, or empty strings."""
        identifiers = self.summarize_file(content).identifiers
        similarities = {
            key: len(identifiers & master.identifiers) / len(identifiers | master.identifiers)
            for key, master in self.masters.items()
            if identifiers & master.identifiers
        }
        return max(similarities, key=lambda key: (similarities[key], key[0] == self.lesson), default=("", ""))

    def is_notebook(self, name: str, content: bytes) -> bool:
        return name.endswith(".ipynb") or self.summarize_file(content).is_notebook

    def is_lesson_notebook(self, content: bytes) -> bool:
        return self.summarize_file(content).is_notebook and self.find_master(content)[0] == self.lesson

    def list_authors(self, files: Files) -> list[str]:
        return sorted({self.summarize_file(content).author for content in files.values()} - {""})

    def compute_work_digest(self, files: Mapping[str, bytes]) -> str:
        contents = remove_timestamp(files).values()
        return combine_file_digests(self.summarize_file(content).work_digest for content in contents)

    def normalize_layout(self, files: Files) -> dict[str, bytes]:
        """Return a student's `files` as nbgrader expects: no outer directory, and notebooks named as their masters."""
        while len({path[0] for path in files}) == 1 and all(path[1:] for path in files):
            files = {path[1:]: content for path, content in files.items()}
        # The name timestamp.txt is reserved, so that a student cannot set the submission time.
        names = sanitize_paths([(TIMESTAMP_FILE,), *files])
        layout = {names[path]: content for path, content in files.items() if path != (TIMESTAMP_FILE,)}
        notebooks = {name: self.find_master(data) for name, data in layout.items() if self.is_notebook(name, data)}
        is_single = len(notebooks) == len(self.master_names) == 1
        for master_name in self.master_names:
            copies = [name for name, master in notebooks.items() if is_single or master == (self.lesson, master_name)]
            used_names = {name.split("/")[0].casefold() for name in layout if name not in copies}
            if len(copies) == 1 and master_name.casefold() not in used_names:
                layout[master_name] = layout.pop(copies[0])
        return layout
