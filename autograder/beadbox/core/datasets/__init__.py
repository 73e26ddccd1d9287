"""Converting a lesson's data set, as a spreadsheet saved it, to the CSV dialect that `beadkit` reads."""

__lazy_modules__ = ["beadbox.core.datasets.layout", "beadbox.core.datasets.values"]

from collections.abc import Sequence
from pathlib import Path

from beadbox.core import tables
from beadbox.core.datasets.layout import read_sheet
from beadbox.core.datasets.values import normalize_values
from beadbox.core.files import compute_digest, read_files, write_file


def find_dataset(csv_path: Path) -> Path:
    """Return `csv_path`, or the workbook of the same name if only that exists."""
    workbook_path = csv_path.with_suffix(".xlsx")
    return workbook_path if workbook_path.is_file() and not csv_path.is_file() else csv_path


def read_dataset(csv_path: Path, raw_columns: Sequence[str]) -> str:
    """Return the data set with commas, decimal points, one header row and empty cells for missing values."""
    if (cache_path := _get_cache_path(csv_path, raw_columns)).is_file():
        return cache_path.read_bytes().decode()
    sheet = read_sheet(find_dataset(csv_path))
    return tables.format_csv([sheet.header, *normalize_values(sheet, raw_columns)])


def cache_dataset(csv_path: Path, raw_columns: Sequence[str]) -> None:
    """Store the result of `read_dataset`, so that grading need not detect the encoding."""
    if not (cache_path := _get_cache_path(csv_path, raw_columns)).is_file():
        write_file(cache_path, read_dataset(csv_path, raw_columns))


def _get_cache_path(csv_path: Path, raw_columns: Sequence[str]) -> Path:
    reader_code = read_files(Path(__file__).parent) | {"tables.py": Path(tables.__file__).read_bytes()}
    key = compute_digest(reader_code | {"": find_dataset(csv_path).read_bytes()}, list(raw_columns))
    return csv_path.parent.parent / ".beadbox" / "datasets" / f"{key}.csv"
