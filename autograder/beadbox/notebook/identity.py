"""What identifies a submitted notebook: the author that it names, and a digest of the work in it."""

import ast
import contextlib
import re
from collections.abc import Iterable

from beadbox.core.files import compute_digest
from beadbox.core.tables import normalize_text
from beadbox.notebook.reader import SubmittedCell, UnreadableFileError, read_cells

STRING = r""""(?:\\.|[^"\n])*"|'(?:\\.|[^'\n])*'|[“„][^\n]*?[”“]"""
# One string, or several in a list or with any short text between them.
MY_NAME = re.compile(rf"""(?m)^my_name\s*=\s*[\[(]?\s*((?:{STRING})(?:(?:,\s+|[^\n#"']{{0,6}})(?:{STRING})){{0,9}})""")
MAX_AUTHOR_LENGTH = 200


def read_cells_or_nothing(content: bytes) -> list[SubmittedCell]:
    try:
        return read_cells(content)
    except UnreadableFileError:
        return []


def find_author(cells: Iterable[SubmittedCell]) -> str:
    """Return the last non-blank value that `cells` assign to `my_name`. Several strings are joined with `&`."""
    code = "\n".join(cell.text for cell in cells if cell.kind != "markdown")
    for value in reversed(MY_NAME.findall(code)):
        if author := " & ".join(filter(None, map(_parse_string, re.findall(STRING, value)))):
            return author[:MAX_AUTHOR_LENGTH]
    return ""


def _parse_string(literal: str) -> str:
    text = literal[1:-1]
    with contextlib.suppress(SyntaxError, ValueError):
        text = ast.literal_eval(literal).encode(errors="replace").decode()
    return normalize_text(text)


def compute_file_digest(cells: list[SubmittedCell], content: bytes) -> str:
    """Return a digest of the file `content` that ignores outputs and the editor's metadata."""
    texts = [(cell.kind, cell.text.replace("\r\n", "\n").strip()) for cell in cells if cell.text.strip()]
    attachments = [sorted((name, sorted(data.items())) for name, data in cell.attachments.items()) for cell in cells]
    return compute_digest({"": repr(texts).encode() if cells else content}, *filter(None, attachments))


def combine_file_digests(digests: Iterable[str]) -> str:
    """Return an attempt's `work` digest, which also ignores file names."""
    return compute_digest({"": "".join(sorted(set(digests))).encode()})


def compute_work_digest(contents: Iterable[bytes]) -> str:
    return combine_file_digests(compute_file_digest(read_cells_or_nothing(content), content) for content in contents)
