"""The files beside a lesson's notebook: its manifest, data sets, rules and pictures."""

import contextlib
import csv
import functools
import io
import json
import re
import runpy
import sys
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MANIFEST = "lesson.json"
# In a teacher's course, `build` writes the path of the configured source directory to this file.
SOURCE_POINTER = ".beadbox/source-directory"


@dataclass(frozen=True)
class LessonContext:
    directory: Path
    is_grading: bool = False  # pictures and self-checks are skipped

    @contextlib.contextmanager
    def make_current(self) -> Iterator[None]:
        """Use this context for `load`, `show` and `check`, which notebooks call without one."""
        token = current_context.set(self)
        try:
            yield
        finally:
            current_context.reset(token)

    def read_manifest(self) -> dict[str, Any]:
        return json.loads((self.directory / MANIFEST).read_bytes())

    def load_module(self, name: str) -> dict[str, Any]:
        """Return the globals of `rules.py` or `pictures.py`, which are empty if the lesson has no such file."""
        path = self.directory / f"{name}.py"
        return _run_cached_file(path, path.stat().st_mtime_ns) if path.is_file() else {}


current_context: ContextVar[LessonContext] = ContextVar("current_context")


def is_grading() -> bool:
    context = current_context.get(None)
    return bool(context and context.is_grading)


def find_context() -> LessonContext:
    """Return the current context, or else that of the handout or of the lesson that its author has open."""
    if context := current_context.get(None):
        return context
    course_directory = Path.cwd().parent.parent
    for directory in (Path(__file__).parent.parent, Path.cwd()):
        if (directory / MANIFEST).is_file():
            return LessonContext(directory)
    pointer = course_directory / SOURCE_POINTER
    source_directory = pointer.read_text(encoding="utf-8") if pointer.is_file() else "source"
    if ((directory := course_directory / source_directory / Path.cwd().name) / MANIFEST).is_file():
        return LessonContext(directory)
    raise FileNotFoundError("The lesson's files are missing. Unzip the whole handout and open the notebook there.")


@functools.cache
def _run_cached_file(path: Path, _modified_ns: int) -> dict[str, Any]:
    return run_file(path, path.parent)


def run_file(path: Path, import_directory: Path) -> dict[str, Any]:
    """Return the globals of the script `path`. Each course and handout has its own `common`, so none stays imported."""
    sys.path.insert(0, str(import_directory))
    try:
        return runpy.run_path(str(path), run_name=f"lesson_{path.stem}")
    finally:
        sys.path.remove(str(import_directory))
        for name in [name for name in list(sys.modules) if name.partition(".")[0] == "common"]:
            del sys.modules[name]


def load(name: str) -> list[list[Any]]:
    """The rows of a data set. Numbers are numbers, and an empty cell is None."""
    return [list(row) for row in parse_csv(_read_dataset(name))[1]]


def header(name: str) -> list[str]:
    """The names of a data set's columns."""
    return list(parse_csv(_read_dataset(name))[0])


def frame(name: str) -> Any:
    """A data set as a pandas DataFrame. As in `load`, only an empty cell is missing."""
    import pandas

    return pandas.read_csv(io.StringIO(_read_dataset(name)), keep_default_na=False, na_values=[""])


def _read_dataset(name: str) -> str:
    return (find_context().directory / "data" / f"{name}.csv").read_text(encoding="utf-8")


@functools.lru_cache(maxsize=32)
def parse_csv(text: str) -> tuple[list[str], list[tuple[Any, ...]]]:
    names, *rows = csv.reader(io.StringIO(text))
    return names, list(zip(*map(_convert_column, zip(*rows, strict=True)), strict=True))


def _convert_column(cells: tuple[str, ...]) -> list[Any]:
    """Convert all `cells` to one type, so that "645" in a column of text stays text."""
    values = set(cells) - {""}
    patterns = ((int, r"-?\d+"), (float, r"-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"))
    convert = next((kind for kind, pattern in patterns if all(map(re.compile(pattern).fullmatch, values))), str)
    return [convert(cell) if cell else None for cell in cells]
