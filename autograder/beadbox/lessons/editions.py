"""Every edition of a lesson that students may have. A submission is parsed against its edition, not the latest."""

import contextlib
import functools
import itertools
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from beadbox.core.course import Course
from beadbox.core.files import write_file
from beadbox.notebook.cells import (
    PACKED_CELL_START,
    Cell,
    Notebook,
    create_release_cell,
    get_nbgrader_metadata,
    get_source,
    serialize_notebook,
)


@dataclass
class Edition:
    """The student's copy of a lesson as one build wrote it."""

    cells: list[Cell]
    release_digest: str  # the digest of its text, which is stored in its metadata

    @classmethod
    def from_notebook(cls, notebook: Notebook) -> Self:
        cells = [cell for cell in notebook["cells"] if not get_source(cell).startswith(PACKED_CELL_START)]
        return cls(cells, notebook["metadata"]["beadbox"].get("seals", {}).get("release", ""))

    @functools.cached_property
    def answer_cells(self) -> dict[str, Cell]:
        cells = [cell for cell in self.cells if get_nbgrader_metadata(cell).get("solution")]
        return {get_nbgrader_metadata(cell)["grade_id"]: cell for cell in cells}

    @functools.cached_property
    def prose(self) -> list[str]:
        return [get_source(cell) for cell in self.cells if _is_prose(cell)]

    @functools.cached_property
    def lines(self) -> set[str]:
        return {line.strip() for cell in self.cells for line in get_source(cell).splitlines()}

    @functools.cached_property
    def features(self) -> set[tuple[str, ...]]:
        return _extract_features(map(get_source, self.cells))

    def get_question(self, name: str) -> Cell | None:
        """Return the nearest prose cell above the answer cell `name`, or None if this edition has no such answer."""
        preceding = self.cells[: self.cells.index(self.answer_cells[name])] if name in self.answer_cells else []
        return next(filter(_is_prose, reversed(preceding)), None)


def _is_prose(cell: Cell) -> bool:
    return cell["cell_type"] == "markdown" and not get_nbgrader_metadata(cell)


def strip_script_markup(line: str) -> str:
    """Return a Markdown cell's `line` without the comment sign or the quotes that an export to a script adds."""
    return line.strip().removeprefix('"""').removesuffix('"""').lstrip("# ").strip()


def is_cell_separator(line: str) -> bool:
    return line.startswith(("%%", "In["))


def _extract_features(texts: Iterable[str]) -> set[tuple[str, ...]]:
    """Return the lines of `texts` and each pair of adjacent lines, which a notebook and its exported script share."""
    stripped = (strip_script_markup(line) for text in texts for line in text.splitlines())
    lines = [line for line in stripped if line and not is_cell_separator(line)]
    return {*zip(lines), *itertools.pairwise(lines)}


def read_release_digest(content: bytes) -> str | None:
    """Return the release digest in the metadata of the submitted notebook `content`, or None if it was lost."""
    return match[1].decode() if (match := re.search(rb'"release": ?"([0-9a-f]{32})"', content)) else None


def match_edition(editions: Sequence[Edition], digest: str | None, texts: Iterable[str]) -> Edition:
    """Return the edition with the release `digest`, or else the first of those most similar to the cell `texts`."""
    if exact_match := next((edition for edition in editions if edition.release_digest == digest), None):
        return exact_match
    features = _extract_features(texts) if len(editions) > 1 else set()
    return max(editions, key=lambda edition: (len(edition.features & features), -len(edition.features)))


def list_edition_files(course: Course, lesson: str) -> list[Path]:
    """Return the paths of the archived editions, oldest first."""
    return sorted(_get_archive_directory(course, lesson).glob("*.json"))


def archive_editions(course: Course, lesson: str) -> None:
    """Archive the editions of the current handout and master. `build` calls this before and after it writes."""
    master_path = course.get_source_directory(lesson) / f"{lesson}.ipynb"
    for path in (course.get_handout_path(lesson, ".ipynb"), master_path):
        with contextlib.suppress(FileNotFoundError, ValueError, KeyError, TypeError):  # absent, or not built by beadbox
            notebook = json.loads(path.read_bytes())
            if path == master_path:
                notebook["cells"] = [create_release_cell(cell) for cell in notebook["cells"]]
            _archive_edition(course, lesson, notebook)


def copy_editions(source: Course, course: Course, lesson: str) -> None:
    """Archive in `course` every edition that the students of `source` may have."""
    archive_editions(source, lesson)
    for path in list_edition_files(source, lesson):
        _archive_edition(course, lesson, json.loads(path.read_bytes()))


def _archive_edition(course: Course, lesson: str, notebook: Notebook) -> None:
    edition, archived = Edition.from_notebook(notebook), list_edition_files(course, lesson)
    if not any(file.stem.endswith(edition.release_digest) for file in archived):
        target = _get_archive_directory(course, lesson) / f"{len(archived):05}-{edition.release_digest}.json"
        write_file(target, serialize_notebook(notebook | {"cells": edition.cells}))


def _get_archive_directory(course: Course, lesson: str) -> Path:
    return course.private_directory / "editions" / lesson
