"""The worksheets that a teacher downloads from Moodle or Canvas, fills in and uploads."""

import contextlib
import html
import re
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path

from beadbox.core.datetimes import format_timestamp, parse_datetime
from beadbox.core.errors import InputFileError
from beadbox.core.tables import Table, normalize_heading, normalize_text, read_table

IDENTIFIER = re.compile(r"([^\d]+?)(\d+)")
EMAIL = re.compile(r"[^\s<@]+@[\w.-]+")
TIME_CELL = re.compile(r"-|(?=.*\d{4})[^<]*\d[:.h]\d\d[^<]*")
# Babel has no word for "no". In another language a locked row is filled in, and Moodle skips its grade.
WORD_FOR_NO = re.compile("n[oeiu]|n[eo]n|nao|ne[eijmt]|nein|nie|e[iz]|hayir|o[ck]hi")


@dataclass
class Columns:
    """The column indexes of a Moodle worksheet. None means that the column is absent."""

    identifier: int
    name: int | None
    groups: list[int]  # the columns that can be Group
    grade: int | None
    maximum: int | None
    changeable: int | None
    submission_time: int | None
    comments: int | None


@dataclass
class Participant:
    number: str
    anonymous_name: str  # `Participant`, in the worksheet's language
    name: str
    email: str
    groups: list[str]  # the cells of `Columns.groups`
    is_locked: bool
    submission_time: str
    cells: list[str]


def read_worksheet(path: Path) -> Table:
    expected = "Identifier (Moodle's grading worksheet) or Student and ID (Canvas's gradebook)"
    with contextlib.suppress(InputFileError):
        return read_table(path, "id|identifier|identifi[ck]a[a-z]+", expected)
    return read_table(path, ".+", expected)  # in any language, the header is the first of the longest rows


def is_canvas_gradebook(table: Table) -> bool:
    return table.find_column("student|lastname|sisloginid") is not None


def find_columns(table: Table) -> Columns:
    """Find Moodle's columns by their English headings, or else by content and position."""
    if not table.rows:
        raise InputFileError(f"{table.path} lists no participants. Download the worksheet again.")
    identifier, grade, group = map(table.find_column, ("identifier", "grade", "group"))
    if identifier is None or grade is None:
        return _infer_columns(table)
    return Columns(
        identifier=identifier,
        name=table.find_column("fullname"),
        groups=[] if group is None else [group],
        grade=grade,
        maximum=table.find_column("maximumgrade|scale"),
        changeable=table.find_column("gradecanbechanged"),
        submission_time=table.find_column("lastmodifiedsubmission"),
        comments=table.find_column("feedbackcomments"),
    )


def _infer_columns(table: Table) -> Columns:
    """Infer the columns from their order, which is the same in every language. Those in brackets are optional.

    Identifier, [name, email and other user fields], status, [three override dates], [group], [marker], grade,
    maximum or scale, [workflow state], changeable, submission time, [online text], grading time, [comments].
    """
    columns = [[cell.strip() for cell in column] for column in zip(*table.rows, strict=True)]
    identifier = next(index for index, heading in enumerate(table.header) if heading)
    indexes = range(identifier + 1, len(columns))
    maximum = max((index for index in indexes if _is_maximum_column(columns[index], columns[index - 1])), default=None)
    name = indexes[0] if indexes and _is_name_column(columns[indexes[0]], table) else None
    # The override dates precede the maximum, and a single time column could be either time.
    times = [index for index in indexes if index > (maximum or 0) and _is_time_column(columns[index])]
    if len(times) < 2:
        times = []
    elif not maximum:
        times = times[-2:]
    return Columns(
        identifier=identifier,
        name=name,
        groups=[index for index in indexes if maximum and maximum - 3 <= index < maximum - 1 and index != name],
        grade=maximum and maximum - 1,
        maximum=maximum,
        changeable=times[0] - 1 if times else None,
        submission_time=times[0] if times else None,
        comments=times[1] + 1 if times and times[1] + 1 in indexes else None,
    )


def _is_maximum_column(cells: list[str], grades: list[str]) -> bool:
    """Return whether `cells` repeat one number or one scale (a label per line), and `grades` are values of it."""
    labels = [label.strip() for label in cells[0].splitlines()]
    if len(labels) > 1:
        return len({*cells}) == 1 and {*grades} <= {"", *labels}
    are_numbers = all(not grade or parse_decimal(grade) is not None for grade in grades)
    return are_numbers and len({*map(parse_decimal, cells)}) == 1 and bool(parse_decimal(cells[0]))


def _is_time_column(cells: list[str]) -> bool:
    texts = [normalize_text(cell) for cell in cells if cell]
    return any(texts) and 2 * sum(bool(TIME_CELL.fullmatch(cell)) for cell in texts) >= len(texts)


def _is_name_column(cells: list[str], table: Table) -> bool:
    """Return whether `cells` are names, not the repeated status that comes second in an anonymous worksheet."""
    names = {cell for cell in cells if re.fullmatch(r"(?!.* - ).+ \S+", cell) and not cell.split()[-1].islower()}
    return 2 * len(names) > len(cells) or any(map(_find_email, table.rows))


def _find_email(row: list[str]) -> str:
    return next((normalize_text(cell).lower() for cell in row if EMAIL.fullmatch(normalize_text(cell))), "")


def read_participants(table: Table) -> list[Participant]:
    columns, participants = find_columns(table), dict[str, Participant]()
    for row in table.rows:
        identifier, name, changeable, submission_time = (
            "" if index is None else normalize_text(row[index])
            for index in (columns.identifier, columns.name, columns.changeable, columns.submission_time)
        )
        if not (match := IDENTIFIER.fullmatch(identifier)):
            raise InputFileError(
                f"{table.path}: {identifier[:60]!r} under {table.header[columns.identifier]!r} is not an identifier "
                "like `Participant 4071`. Give Moodle's grading worksheet with its rows and column order unchanged."
            )
        if match[2] in participants:
            raise InputFileError(f"{table.path} lists {match[0]} twice. Download the worksheet again.")
        # A teacher with the permission to view anonymized identities gets `Participant 4071 (Ana Ruiz)`.
        revealed = re.fullmatch(rf"\D+{match[2]} \((.+)\)", name)
        participants[match[2]] = Participant(
            number=match[2],
            anonymous_name=match[1].strip(),
            name=revealed[1] if revealed else name,
            email=_find_email(row),
            groups=[normalize_text(html.unescape(row[index])) for index in columns.groups],
            is_locked=bool(WORD_FOR_NO.fullmatch(normalize_heading(changeable))),
            submission_time=submission_time.strip("-"),
            cells=row,
        )
    return list(participants.values())


def read_timestamp(table: Table, rows: list[Participant], time_zone: tzinfo) -> str:
    """Return the latest submission time in `rows`, which are one student's or one group's, or "" if none has one."""
    times = []
    for row in rows:
        try:
            if row.submission_time:
                times.append(parse_datetime(row.submission_time, time_zone))
        except ValueError as error:
            raise InputFileError(f"{table.path}, the row of {row.name or row.number}: {error}") from None
    return format_timestamp(max(times)) if times else ""


def parse_decimal(cell: str) -> float | None:
    """Return the number in `cell`, which may have a decimal point or a decimal comma, or None."""
    return float(cell.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", cell := normalize_text(cell)) else None
