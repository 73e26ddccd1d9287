"""The files embedded in a Markdown cell, which its text references as `attachment:NAME`."""

import base64
import re
from typing import Any
from urllib.parse import unquote

from beadbox.notebook.cells import Cell, get_source

type Attachments = dict[str, dict[str, str]]  # file name -> MIME type -> base64 data
REFERENCE = re.compile(r"""attachment:((?:[^\s"'<>()]|\([^\s()]*\))+)""")


def read_attachments(value: Any) -> Attachments:
    """Return the well-formed entries of a cell's untrusted `attachments` value, with each data string normalized."""
    attachments: Attachments = {}
    for name, bundle in value.items() if isinstance(value, dict) else ():
        for mime_type, data in bundle.items() if isinstance(bundle, dict) else ():
            if re.fullmatch(r"[\w.+-]+/[\w.+-]+", mime_type) and (encoded := _read_base64(mime_type, data)):
                attachments.setdefault(name.encode(errors="replace").decode(), {})[mime_type] = encoded
    return attachments


def _read_base64(mime_type: str, data: Any) -> str:
    """Return `data` as one line of base64, or "" if it is invalid. nbconvert copies it into a data URL."""
    lines = data if isinstance(data, list) else [data]
    text = "".join(lines) if all(isinstance(line, str) for line in lines) else ""
    if mime_type == "image/svg+xml" and "<" in text:  # nbformat also allows SVG as text
        return base64.b64encode(text.encode(errors="replace")).decode()
    text = "".join(text.split())
    return text if re.fullmatch(r"[A-Za-z0-9+/]+=*", text) else ""


def select_referenced_attachments(attachments: Attachments, text: str) -> Attachments:
    """Return the attachments that the Markdown `text` references."""
    text = f"{text}\n{unquote(text)}" if attachments else ""
    names = [name for name in attachments if re.search(rf"attachment:{re.escape(name)}(?![\w.-])", text)]
    return {name: attachments[name] for name in names}


def replace_attachments(cell: Cell, attachments: Attachments) -> Cell:
    """Return `cell` with only `attachments`. nbconvert rejects a dangling reference, so each gets an empty image."""
    cell = {key: value for key, value in cell.items() if key != "attachments"}
    if cell["cell_type"] == "code":
        return cell
    dangling = [name for name in REFERENCE.findall(get_source(cell)) if unquote(name) not in attachments]
    attachments = {name: {"image/png": ""} for name in dangling} | attachments
    return cell | {"attachments": attachments} if attachments else cell
