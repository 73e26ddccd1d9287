"""Reading a submitted file, whatever its name and whichever editor saved it."""

import json
import re
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote

from beadbox.notebook.attachments import Attachments, read_attachments, select_referenced_attachments
from beadkit.diagnostics import Diagnostic


class UnreadableFileError(Exception):
    """A submitted file cannot be graded. The text of `diagnostic` follows the file's name."""

    def __init__(self, code: str, /, **parameters: Any) -> None:
        self.diagnostic = Diagnostic(code, parameters)


@dataclass(frozen=True)
class SubmittedCell:
    kind: str
    text: str
    ids: frozenset[str] = frozenset()  # the Jupyter, Colab and nbgrader ids that it still has
    attachments: Attachments = field(default_factory=dict, hash=False)


def read_cells(content: bytes) -> list[SubmittedCell]:
    """Return the cells of the notebook `content`. A script is one cell."""
    text = content.decode(json.detect_encoding(content), errors="replace")
    if not text.strip():
        raise UnreadableFileError("file-empty")
    if not text.lstrip().startswith("{"):
        if "\0" not in text and re.search(r"(?m)^def \w+\(", text) and not text.lstrip().startswith("<"):
            return [SubmittedCell("script", text)]
        raise UnreadableFileError("file-unknown-format")
    try:
        cells = json.loads(text).get("cells")
    except (ValueError, RecursionError):
        raise UnreadableFileError("file-damaged") from None
    if not isinstance(cells, list):
        raise UnreadableFileError("file-not-notebook")
    return [_read_cell(cell) for cell in cells if isinstance(cell, dict)]


def rename_duplicate_attachments(cells: list[SubmittedCell]) -> list[SubmittedCell]:
    """Return `cells` with notebook-wide unique attachment names. Jupyter names every pasted image `image.png`."""
    used_names, renamed = set[str](), []
    for index, cell in enumerate(cells):
        text, attachments = cell.text, dict(cell.attachments)
        for name in used_names & attachments.keys():
            attachments[f"{index}-{name}"] = attachments.pop(name)
            for spelling in {name, quote(name)}:
                text = text.replace(f"attachment:{spelling}", f"attachment:{index}-{spelling}")
        used_names |= attachments.keys()
        renamed.append(replace(cell, text=text, attachments=attachments))
    return renamed


def get_answer_attachments(cells: list[SubmittedCell], answer: str) -> Attachments:
    """Return the attachments of `cells`, whose names are unique, that `answer` references."""
    return select_referenced_attachments(
        {name: data for cell in cells for name, data in cell.attachments.items()}, answer
    )


def _read_cell(cell: dict[str, Any]) -> SubmittedCell:
    source = cell.get("source")
    text = "".join(line for line in (source if isinstance(source, list) else [source]) if isinstance(line, str))
    ids = (cell.get("id"), _get_nested(cell, "metadata", "id"), _get_nested(cell, "metadata", "nbgrader", "grade_id"))
    kind = "code" if cell.get("cell_type") == "code" else "markdown"
    attachments = read_attachments(cell.get("attachments")) if kind == "markdown" else {}
    text = text.encode(errors="replace").decode()  # JSON can hold a lone surrogate, which UTF-8 cannot encode
    return SubmittedCell(kind, text, frozenset(value for value in ids if isinstance(value, str)), attachments)


def _get_nested(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
