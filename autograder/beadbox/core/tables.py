"""Reading and writing the tables that teachers keep in spreadsheets."""

__lazy_modules__ = ["anyascii", "chardet", "openpyxl", "zipfile"]

import csv
import functools
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import chardet
import openpyxl
from anyascii import anyascii

from beadbox.core.errors import InputFileError

MAX_FILE_MB = 20
SAMPLE_ROW_COUNT = 50  # the rows that determine the delimiter and the header
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1250", "cp1251", "cp1252")
XLSX_SIGNATURE = b"PK\3\4"
SENTINEL_LINE = "end"  # appended to a CSV text; after an unclosed quotation mark it is not parsed as a row
type Rows = list[list[str]]
type RowsByLine = dict[int, list[str]]


def normalize_text(text: str) -> str:
    return " ".join(re.sub("[\x00-\x1f\u200b\ufeff]", " ", unicodedata.normalize("NFC", text)).split())


@functools.lru_cache(1000)
def normalize_heading(heading: str) -> str:
    return re.sub("[^a-z0-9]", "", anyascii(heading).lower())


def decode_text(content: bytes, encodings: Sequence[str] = ENCODINGS) -> str:
    return content.decode(chardet.detect(content, include_encodings=encodings)["encoding"] or "utf-8", "replace")


@dataclass
class Table:
    path: Path
    header: list[str]
    rows: Rows  # each as long as the header
    _column_cache: dict[str, int | None] = field(default_factory=dict, compare=False, repr=False)

    def find_column(self, heading_pattern: str) -> int | None:
        """Return the index of the column that matches the earliest `|`-separated alternative of `heading_pattern`."""
        for pattern in re.split(r"\|(?![^(]*\))", heading_pattern):
            indexes = [
                index for index, text in enumerate(self.header) if re.fullmatch(pattern, normalize_heading(text))
            ]
            if len(indexes) > 1 and any(row[indexes[0]] != row[indexes[1]] for row in self.rows):
                raise InputFileError(f"{self.path} has two columns headed {self.header[indexes[0]]}. Remove one.")
            if indexes:
                return indexes[0]
        return None

    def get_cell(self, row: list[str], heading_pattern: str) -> str:
        if heading_pattern not in self._column_cache:
            self._column_cache[heading_pattern] = self.find_column(heading_pattern)
        return "" if (index := self._column_cache[heading_pattern]) is None else normalize_text(row[index])


def read_table(path: Path, heading_pattern: str, expected_headings: str) -> Table:
    """Return the table whose header matches `heading_pattern`. `expected_headings` is for the error message."""
    if path.stat().st_size > MAX_FILE_MB * 10**6:
        raise InputFileError(f"{path} is over {MAX_FILE_MB} MB, too large for a list of students.")
    content = path.read_bytes()
    is_xlsx = content.startswith(XLSX_SIGNATURE)
    sheets = read_workbook(path, content) if is_xlsx else [_read_csv(path, decode_text(content), heading_pattern)]
    tables = [rows[rows.index(header) :] for rows in sheets if (header := _find_header(rows, heading_pattern))]
    if not tables:
        raise InputFileError(f"{path} has no row of headings with {expected_headings}. It must be a CSV or XLSX file.")
    if len(tables) > 1:
        raise InputFileError(f"{path} has several sheets of students. Keep one.")
    header, *rows = tables[0]
    rows, width = [row for row in rows if normalize_text("".join(row)) and row != header], len(header)
    for row in rows:
        if "".join(row[width:]).strip():
            raise InputFileError(f"{path}: the row {', '.join(row)[:60]!r} has more cells than there are headings.")
    return Table(path, list(map(normalize_text, header)), [(row + [""] * width)[:width] for row in rows])


def _read_csv(path: Path, text: str, heading_pattern: str) -> Rows:
    """Return the rows of `text`, split at the delimiter that gives the widest header."""
    sample = [line[:9999] for line in text.splitlines()[:SAMPLE_ROW_COUNT]]
    widths = {option: len(_find_header([*csv.reader(sample, delimiter=option)], heading_pattern)) for option in ",;\t|"}
    lines = io.StringIO(f"{text}\n{SENTINEL_LINE}", newline="")
    *rows, last_row = parse_rows(lines, max(widths, key=widths.__getitem__), str(path)).values()
    if last_row != [SENTINEL_LINE]:
        raise InputFileError(f"{path}: a quotation mark is not closed at {last_row[-1][:30]!r}.")
    return rows


def _find_header(rows: Rows, heading_pattern: str) -> list[str]:
    """Return the first of the fullest `rows` with a cell that matches `heading_pattern`, or an empty list."""
    pattern = re.compile(heading_pattern)
    candidates = [row for row in rows[:SAMPLE_ROW_COUNT] if any(map(pattern.fullmatch, map(normalize_heading, row)))]
    return max(candidates, key=lambda row: sum(map(bool, row)), default=[])


def parse_rows(lines: Iterable[str], delimiter: str, file_name: str) -> RowsByLine:
    """Return the CSV rows of `lines`, each by the number of its first line; a quoted cell may span several."""
    reader, rows, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), {}, 1
    try:
        for row in reader:
            rows[line], line = row, reader.line_num + 1
    except csv.Error as error:
        raise InputFileError(f"{file_name} cannot be read as CSV: {error}.") from error
    return rows


def read_workbook(path: Path, content: bytes) -> list[Rows]:
    try:
        if sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(content)).infolist()) > MAX_FILE_MB * 10**6:
            raise ValueError(f"it unpacks to over {MAX_FILE_MB} MB")
        workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs write wrong dimensions
        return [[["" if cell is None else str(cell) for cell in row] for row in sheet.values] for sheet in sheets]
    except Exception as error:  # openpyxl propagates the exceptions of all its parsers
        raise InputFileError(f"{path} cannot be read as XLSX: {error}.") from error


def escape_formula(cell: str) -> str:
    """Return `cell` with a leading apostrophe if a spreadsheet would otherwise evaluate it as a formula."""
    return f"'{cell}" if re.match(r"\s*[=+@-].", cell, re.DOTALL) else cell


def format_csv(rows: Iterable[Iterable[str]], line_terminator: str = "\n") -> str:
    csv.writer(buffer := io.StringIO(), lineterminator=line_terminator).writerows(rows)
    return buffer.getvalue()


def encode_csv(rows: Iterable[Iterable[str]]) -> bytes:
    return format_csv(rows, "\r\n").encode("utf-8-sig")
