"""Converting a data set's numbers and missing values from a locale's or a person's notation to Python's."""

import re
from collections.abc import Sequence

from beadbox.core.datasets.layout import NO_DELIMITER, Sheet, create_line_error
from beadbox.core.errors import InputFileError

MISSING_VALUES = {"n/a", "#n/a", "na", "n.a.", "nan", "null", "?", "-", "–", "—"}
# By delimiter. Excel uses a semicolon in locales with a decimal comma. A tab implies nothing.
DEFAULT_DECIMAL_MARKS = {",": ".", NO_DELIMITER: ".", ";": ","}
NUMBER_PATTERNS = {
    mark: re.compile(
        rf"[-+−]?(?=[{mark}]?[0-9])(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{group_mark} \xa0\u202f'’][0-9]{{3}})+)"
        rf"(?:[{mark}][0-9]*)?(?:[eE][-+]?[0-9]+)?"
    )
    for mark, group_mark in (".,", ",.")
}
RAW_ADVICE = "To keep the column as it is, name it in `raw_columns` of `lesson.data`."
type Column = dict[int, str]  # the non-empty cells, by line


def normalize_values(sheet: Sheet, raw_columns: Sequence[str]) -> list[list[str]]:
    """Return the rows of `sheet`, with decimal points in numeric columns and an empty cell for each missing value."""
    if unknown := [name for name in raw_columns if name not in sheet.header]:
        raise InputFileError(f"{sheet.file_name} has no column {unknown[0]!r} for `raw_columns`.")
    indexes = [index for index, name in enumerate(sheet.header) if name not in raw_columns]
    columns = {index: {line: row[index] for line, row in sheet.rows.items() if row[index]} for index in indexes}
    numeric_columns = {index: column for index, column in columns.items() if _is_numeric(sheet, index, column)}
    numeric_cells = {cell for column in numeric_columns.values() for cell in column.values()}
    # In a text column "NA" may be a value, unless the numeric columns show that this file uses it for a missing one.
    missing_texts = {cell: "" for cell in numeric_cells if cell.lower() in MISSING_VALUES and cell != "-"}
    replacements = [missing_texts if index in columns else {} for index in range(len(sheet.header))]
    for index, column in numeric_columns.items():
        replacements[index] = _convert_numbers(sheet, column, numeric_cells)
    return [[replacements[index].get(cell, cell) for index, cell in enumerate(row)] for row in sheet.rows.values()]


def _parse_number(cell: str) -> dict[str, str]:
    """Return `cell` in Python's notation, for each decimal mark under which it is a number."""
    return {
        mark: re.sub(f"[^-+0-9eE{mark}]", "", cell.replace("−", "-")).replace(mark, ".").removeprefix("+")
        for mark, pattern in NUMBER_PATTERNS.items()
        if pattern.fullmatch(cell)
    }


def _is_numeric(sheet: Sheet, index: int, column: Column) -> bool:
    """Return whether `column` has only numbers and missing values. Raise if it has a few texts among numbers."""
    values = {line: cell for line, cell in column.items() if cell.lower() not in MISSING_VALUES}
    texts = {cell for cell in set(values.values()) if not _parse_number(cell)}
    text_lines = [line for line, cell in values.items() if cell in texts]
    if text_lines and len(text_lines) <= max(1, len(values) // 10) and 2 * len(text_lines) < len(values):
        reason = f"is not a number, unlike the rest of column {sheet.header[index]!r}. Correct or empty it."
        raise create_line_error(sheet.file_name, text_lines[0], values[text_lines[0]], f"{reason} {RAW_ADVICE}")
    return bool(values) and not text_lines


def _convert_numbers(sheet: Sheet, column: Column, numeric_cells: set[str]) -> dict[str, str]:
    """Return the replacement of each cell. `column`, or else all `numeric_cells`, disambiguates one such as 1.234."""
    parsed = {cell: _parse_number(cell) for cell in set(column.values())}
    replacements = {cell: next(iter(by_mark.values()), "") for cell, by_mark in parsed.items()}
    marks: dict[str, str | None] = {}  # by separator
    for line, cell in column.items():
        if len(set(parsed[cell].values())) > 1:
            separator = "." if "." in cell else ","
            if not (mark := marks.get(separator) or _choose_mark(sheet, separator, set(parsed), numeric_cells)):
                reason = f"Write {cell.replace(separator, '')} for a whole number, or {cell}0 for a decimal one."
                raise create_line_error(sheet.file_name, line, cell, f"is ambiguous. {reason} {RAW_ADVICE}")
            marks[separator], replacements[cell] = mark, parsed[cell][mark]
    return replacements


def _choose_mark(sheet: Sheet, separator: str, *contexts: set[str]) -> str | None:
    """Return the decimal mark of numbers with three digits after their only `separator`, or None if it is unknown."""
    default = DEFAULT_DECIMAL_MARKS.get(sheet.delimiter)
    for cells in contexts:
        unambiguous = [(mark, cell) for cell in cells if len(by_mark := _parse_number(cell)) == 1 for mark in by_mark]
        if marks := {mark for mark, cell in unambiguous if separator in cell}:
            return marks.pop() if len(marks) == 1 else None
        if unambiguous:  # only the other separator occurs, so `separator` may be a typing error or digit grouping
            return "." if default == separator == "." else None
    return default if default == separator else None
