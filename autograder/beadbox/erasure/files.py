"""Removing a student from the teacher's own files in a course: downloads, rosters, worksheets and copies."""

import contextlib
import functools
import io
import itertools
import re
import sqlite3
import unicodedata
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

lazy import openpyxl

from beadbox.core.errors import InputFileError
from beadbox.core.files import create_zip
from beadbox.core.settings import Limits
from beadbox.core.tables import decode_text, parse_rows
from beadbox.erasure.patterns import NamePattern
from beadbox.erasure.traces import Traces
from beadbox.gradebook.tables.records import RecordTables
from beadbox.notebook.identity import find_author, read_cells_or_nothing
from beadbox.submissions.archive import MAX_ZIP_DEPTH, ZIP_ERRORS, ArchiveReader

SQLITE_SIGNATURE, ZIP_SIGNATURE = b"SQLite format 3\0", b"PK\3\4"
# openpyxl would drop these from a workbook that it saves.
UNSUPPORTED_PART = re.compile("xl/(charts|media|pivot|slicer|threadedComments|drawings/drawing)")
type RowFilter = Callable[[Sequence[str]], bool]


class UnsearchableFileError(Exception):
    """A file is damaged, or its format hides its text."""


def decode_losslessly(content: bytes) -> str:
    return content.decode(errors="surrogateescape")


def redact_bytes(traces: Traces, owner: str | None, content: bytes) -> bytes:
    """Return `content` without the student's name. A binary file stays as it is."""
    if b"\0" in content:
        return content
    return traces.redact_text(owner, decode_losslessly(content)).encode(errors="surrogateescape")


def edit_table(content: bytes, is_removed: RowFilter, redact_text: Callable[[str], str]) -> bytes:
    """Return the CSV or XLSX file `content` without the rows for which `is_removed` is true, and redacted."""
    if content.startswith(ZIP_SIGNATURE):
        return _edit_workbook(content, is_removed, redact_text)
    lines = io.StringIO(text := decode_text(content), newline="").readlines()
    parses = [parse_rows(lines, delimiter, "The table") for delimiter in ",;\t|"]
    rows = max(parses, key=lambda rows: sum(map(len, rows.values())))
    ranges = itertools.pairwise([*rows, len(lines) + 1])
    new_text = redact_text(
        "".join([*lines[start - 1 : end - 1] for start, end in ranges if not is_removed(rows[start])])
    )
    return content if new_text == text else new_text.encode("utf-8-sig")


def _edit_workbook(content: bytes, is_removed: RowFilter, redact_text: Callable[[str], str]) -> bytes:
    """Empty the rows instead of deleting them, since openpyxl would not adjust the formulas below."""
    try:
        workbook = openpyxl.load_workbook(io.BytesIO(content))
    except Exception as error:  # openpyxl propagates the exceptions of all its parsers
        raise UnsearchableFileError from error
    is_changed = False
    for row in (row for sheet in workbook.worksheets for row in sheet.iter_rows()):
        cells = [cell for cell in row if cell.value is not None]
        is_own = is_removed([str(cell.value) for cell in cells])
        for cell in cells:
            value = None if is_own else redact_text(cell.value) if isinstance(cell.value, str) else cell.value
            if value != cell.value:
                cell.value, is_changed = value, True
    workbook.save(buffer := io.BytesIO())
    return buffer.getvalue() if is_changed else content


@dataclass
class FileEraser:
    traces: Traces
    limits: Limits
    erase_records: Callable[[RecordTables], None]
    origins: set[str] = field(default_factory=set)  # the paths of the student's submissions in their downloads
    own_contents: set[bytes] = field(default_factory=set)  # of the student's files

    def erase_file(self, path: str, content: bytes, depth: int = 0) -> bytes | None:
        """Return `content` without the student, or None if the file at the relative `path` is theirs."""
        if self._is_own_file(unicodedata.normalize("NFC", path), content):
            return None
        suffixes = {suffix.lower() for suffix in PurePosixPath(path).suffixes}
        if content.startswith(SQLITE_SIGNATURE):
            return self._erase_database(content)
        if suffixes & {".csv", ".tsv", ".xlsx"}:
            if content.startswith(ZIP_SIGNATURE) and any(map(UNSUPPORTED_PART.match, self._read_entries(content))):
                return content
            with contextlib.suppress(InputFileError):
                return edit_table(content, self.traces.is_own_row, functools.partial(self.traces.redact_text, None))
        elif ".zip" in suffixes and depth < MAX_ZIP_DEPTH:
            return self._erase_entries(content, depth)
        return redact_bytes(self.traces, None, content)

    def _is_own_file(self, path: str, content: bytes) -> bool:
        traces = self.traces
        has_origin = any(f"/{origin}" in f"/{path}" for origin in self.origins if not origin.isalnum())
        has_origin |= not self.origins.isdisjoint(path.split("/"))
        is_named = traces.exact_pattern.occurs_in(path) and not traces.names_another_student(path)
        if traces.namesakes:
            return content in self.own_contents and (has_origin or is_named)
        if is_named or (has_origin and content in self.own_contents):
            return True
        author = find_author(read_cells_or_nothing(content)) if b"my_name" in content else ""
        return traces.has_own_name([author]) and not traces.names_another_student(path)

    def _erase_database(self, content: bytes) -> bytes:
        try:
            with contextlib.closing(sqlite3.connect(":memory:")) as connection:
                connection.deserialize(content)
                self.erase_records(RecordTables(connection))
                return connection.serialize()
        except (sqlite3.DatabaseError, UnicodeError) as error:
            raise UnsearchableFileError from error

    def _erase_entries(self, content: bytes, depth: int) -> bytes | None:
        entries, kept = self._read_entries(content), {}
        for name, data in entries.items():
            if (new_data := self.erase_file(name, data, depth + 1)) is not None:
                new_name = self.traces.redact_text(None, name)
                kept[name if new_name in kept else new_name] = new_data
        names = zipfile.ZipFile(io.BytesIO(content)).namelist()  # with those of directories
        if kept == entries and not any(map(self.traces.get_pattern(None).occurs_in, names)):
            return content
        return create_zip(kept) if kept else None

    def _read_entries(self, content: bytes) -> dict[str, bytes]:
        try:
            return dict(ArchiveReader(self.limits).read_zip(io.BytesIO(content)))
        except (InputFileError, *ZIP_ERRORS) as error:
            raise UnsearchableFileError from error

    def search_file(self, pattern: NamePattern, path: str, content: bytes, depth: int = 0) -> bool:
        """Return whether `pattern` occurs in `path` or in `content`, which may be a zip or an Office file."""
        if pattern.occurs_in(unicodedata.normalize("NFC", path)):
            return True
        if content.startswith(ZIP_SIGNATURE) and depth < MAX_ZIP_DEPTH:
            return any(self.search_file(pattern, *entry, depth + 1) for entry in self._read_entries(content).items())
        is_legacy_text = path.lower().endswith((".csv", ".tsv", ".txt", ".old"))
        return pattern.occurs_in(decode_text(content) if is_legacy_text else decode_losslessly(content))
