"""Finding a data set's delimiter, header and rows in a file that a spreadsheet saved."""

import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from beadbox.core import tables
from beadbox.core.errors import InputFileError
from beadbox.core.tables import SAMPLE_ROW_COUNT, SENTINEL_LINE, RowsByLine

DELIMITERS = "\t;|,"  # in order of preference for a tie: a comma also occurs in numbers and in headings
NO_DELIMITER = "\x1f"  # for a file of one column
NUMBER = re.compile(r"[-+]?\d+(?P<fraction>[.,]\d+)?")
SUMMARY_LABEL = re.compile(r"(?i)(grand )?(total|sum|average|mean|ukupno|zbroj|zbir|prosjek|prosek|укупно):?")


@dataclass
class Sheet:
    file_name: str  # for messages
    delimiter: str
    header: list[str]
    rows: RowsByLine  # each as long as the header


def create_line_error(file_name: str, line: int, value: str, reason: str) -> InputFileError:
    return InputFileError(f"{file_name}, line {line}: {value[:60]!r} {reason}")


def read_sheet(path: Path) -> Sheet:
    """Return the table in a CSV or XLSX file, without titles, blank rows, repeated headers and empty outer columns."""
    file_name, content = f"{path.parent.name}/{path.name}", path.read_bytes()
    if content.startswith(tables.XLSX_SIGNATURE):
        sheets = [rows for sheet in tables.read_workbook(path, content) if (rows := _strip_rows(enumerate(sheet, 1)))]
        if len(sheets) > 1:
            raise InputFileError(f"{file_name} has {len(sheets)} sheets with data. Keep one.")
        delimiter, rows = ",", sheets[0] if sheets else {}
    else:
        delimiter, rows = _read_csv(file_name, content)
    if not rows:
        raise InputFileError(f"{file_name} is empty.")
    return _extract_table(file_name, delimiter, rows)


def _extract_table(file_name: str, delimiter: str, all_rows: RowsByLine) -> Sheet:
    def create_row_error(line: int, reason: str) -> InputFileError:
        return create_line_error(file_name, line, delimiter.join(all_rows[line]), reason)

    header_line = _find_header_line(all_rows)
    header, width = all_rows[header_line], _get_width(all_rows[header_line])
    numbers = list(filter(None, map(NUMBER.fullmatch, header)))
    follows_data = any(_get_width(row) > 1 for line, row in all_rows.items() if line < header_line)
    if numbers and (follows_data or any(number["fraction"] for number in numbers)):
        raise create_row_error(header_line, "is data. Put a name above each column.")
    rows = {line: row for line, row in all_rows.items() if line > header_line and (row != header or width == 1)}
    for line, row in rows.items():
        if _get_width(row) > width or len(row) == 1 < width:
            reason = f"has {_get_width(row)} cell(s), but line {header_line} names {width} columns."
            raise create_row_error(line, reason)
    if not rows:
        raise create_row_error(header_line, "has no rows of data below it.")
    if _has_footer(rows, width):
        raise create_row_error(max(rows), "looks like a total or a note, not data. Delete it.")
    start = min(next(index for index, cell in enumerate(row) if cell) for row in [header, *rows.values()])
    rows = {line: (row + [""] * width)[start:width] for line, row in rows.items()}
    return Sheet(file_name, delimiter, header[start:width], rows)


def _has_footer(rows: RowsByLine, width: int) -> bool:
    """Return whether `rows` end with a row of totals, or with a note after a blank line."""
    label, *values = filter(None, rows[max(rows)])
    if SUMMARY_LABEL.fullmatch(label) and any(map(NUMBER.fullmatch, values)):
        return sum(label in row for row in rows.values()) == 1
    return width > 1 and not values and max(rows) - 1 not in rows and not NUMBER.fullmatch(label)


def _read_csv(file_name: str, content: bytes) -> tuple[str, RowsByLine]:
    text = unicodedata.normalize("NFC", tables.decode_text(content)).removeprefix("\ufeff")
    lines = io.StringIO(text, newline=None).readlines()
    for line, value in enumerate(lines, 1):
        if "\0" in value or ("\ufffd" in value and "\ufffd".encode() not in content):
            raise create_line_error(file_name, line, value, "cannot be decoded. Save the file as CSV UTF-8.")
    scores = {option: _score_delimiter(file_name, lines[:SAMPLE_ROW_COUNT], option) for option in DELIMITERS}
    delimiter = max(scores, key=scores.__getitem__) if any(scores.values()) else NO_DELIMITER
    rows = _strip_rows(tables.parse_rows([*lines, SENTINEL_LINE], delimiter, file_name).items())
    line, last_row = rows.popitem()
    if last_row != [SENTINEL_LINE]:
        raise create_line_error(file_name, line, lines[line - 1].strip(), "has a quotation mark that is never closed.")
    return delimiter, rows


def _strip_rows(rows: Iterable[tuple[int, list[str]]]) -> RowsByLine:
    stripped = {line: [cell.replace("\u200b", "").strip() for cell in row] for line, row in rows}
    return {line: row for line, row in stripped.items() if any(row)}


def _score_delimiter(file_name: str, lines: list[str], delimiter: str) -> int:
    """Return the number of rows that `delimiter` splits to fit their header, or 0 if it gives no plausible header."""
    if not (rows := _strip_rows(tables.parse_rows(lines, delimiter, file_name).items())):
        return 0
    header = rows[header_line := _find_header_line(rows)]
    if header_line > min(rows) and all(map(NUMBER.fullmatch, header)):  # one column with decimal commas
        return 0
    return sum(line >= header_line and 1 < len(row) <= len(header) for line, row in rows.items())


def _find_header_line(rows: RowsByLine) -> int:
    """Return the line of the first row that has the most common width or more. Narrower rows above it are titles."""
    widths = Counter(map(_get_width, list(rows.values())[:SAMPLE_ROW_COUNT]))
    common_width = max(widths, key=lambda width: (widths[width], width))
    return next(line for line, row in rows.items() if _get_width(row) >= common_width)


def _get_width(row: list[str]) -> int:
    return max(index for index, cell in enumerate(row, 1) if cell)
