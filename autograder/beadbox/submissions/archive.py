"""Reading a zip or a directory, and nested zips, into memory. Only a sanitized entry name may be used as a path."""

import io
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from pathvalidate import sanitize_filename

from beadbox.core.errors import InputFileError, NotFoundError
from beadbox.core.files import IGNORED_NAMES, list_files
from beadbox.core.messages import render_message
from beadbox.core.settings import Limits
from beadbox.core.tables import decode_text

type EntryPath = tuple[str, ...]  # directory names, then a file name; an extracted zip counts as a directory
type Files = dict[EntryPath, bytes]
MAX_ZIP_DEPTH = 4
UTF8_NAME_FLAG = 0x800
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


class ArchiveReader:
    def __init__(self, limits: Limits) -> None:
        self.limits, self.total_size, self.file_count = limits, 0, 0
        self.notes: list[str] = []

    def read_files(self, path: Path) -> Files:
        if not path.exists():
            raise NotFoundError(f"There is no file or folder {path}.")
        if path.is_file() and (path.suffix.lower() == ".zip" or zipfile.is_zipfile(path)):
            try:
                return self._extract_entries(self.read_zip(path), depth=1)
            except ZIP_ERRORS as error:
                raise InputFileError(f"{path} cannot be read as a zip ({error}). Download it again.") from error
        paths = list_files(path) if path.is_dir() else {path.name: path}
        self._count_against_limits([file.stat().st_size for file in paths.values()])
        return self._extract_entries([(name, file.read_bytes()) for name, file in paths.items()], depth=0)

    def _count_against_limits(self, sizes: list[int]) -> None:
        total_size, file_count = self.total_size + sum(sizes), self.file_count + len(sizes)
        if total_size > self.limits.archive_mb * 10**6:
            advice = render_message(self.limits.get_advice("archive_mb"))
            raise InputFileError(f"It unpacks to {total_size / 10**6:,.0f} MB or more. {advice}.")
        if file_count > self.limits.archive_files:
            advice = render_message(self.limits.get_advice("archive_files"))
            raise InputFileError(f"It holds {file_count:,} files or more. {advice}.")
        self.total_size, self.file_count = total_size, file_count

    def read_zip(self, source: Path | IO[bytes]) -> list[tuple[str, bytes]]:
        with zipfile.ZipFile(source) as archive:
            entries = [entry for entry in archive.infolist() if not stat.S_ISLNK(entry.external_attr >> 16)]
            self._count_against_limits([entry.file_size for entry in entries])
            # Only these two methods stop decompressing at the size that an entry declares.
            if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
                raise ValueError("it is packed in an unusual way")
            files = [pair for pair in zip(_decode_names(entries), entries, strict=True) if pair[0][-1:] not in "/\\"]
            return [(name, archive.open(entry).read(entry.file_size + 1)) for name, entry in files]

    def _extract_entries(self, entries: list[tuple[str, bytes]], depth: int) -> Files:
        """Return `entries`, which are inside `depth` zips, without hidden files and with nested zips extracted."""
        files: Files = {}
        for name, content in entries:
            parts = re.split(r"[/\\]", unicodedata.normalize("NFC", name))
            path = tuple(part for part in parts if part not in ("", ".", ".."))
            if not path or any(part in IGNORED_NAMES or part.startswith((".", "~$")) for part in path):
                continue
            while path in files:
                path = (*path[:-1], _add_duplicate_suffix(path[-1]))
            nested_files: Files = {}
            if path[-1].lower().endswith(".zip") and depth < MAX_ZIP_DEPTH:
                try:
                    nested_files = self._extract_entries(self.read_zip(io.BytesIO(content)), depth + 1)
                except (InputFileError, *ZIP_ERRORS) as error:
                    self.notes.append(f"{name} was left packed: {str(error).rstrip('.')}.")
            files |= {path + subpath: data for subpath, data in nested_files.items()} or {path: content}
        return files


def _decode_names(entries: list[zipfile.ZipInfo]) -> list[str]:
    """Return the names of `entries` in their detected encoding, which Windows and macOS do not declare."""
    names = [item.filename for item in entries if not item.flag_bits & UTF8_NAME_FLAG and not item.filename.isascii()]
    encoded = "\n".join(names).encode("cp437", "replace")
    decoded = decode_text(encoded, ["utf-8", "cp850", "cp852", "cp866"]).split("\n") if encoded else []
    replacements = dict(zip(names, decoded, strict=True))
    return [replacements.get(entry.filename, entry.filename) for entry in entries]


def _add_duplicate_suffix(name: str) -> str:
    stem, dot, extension = name.rpartition(".")
    return f"{stem}+.{extension}" if dot else f"{name}+"


def sanitize_paths(paths: Iterable[EntryPath]) -> dict[EntryPath, str]:
    """Return a distinct relative path for each of `paths` that is also valid on Windows."""
    sanitized: dict[tuple[EntryPath, str], str] = {((), "/"): ""}
    used_paths = set()

    def sanitize_path(path: EntryPath, separator: str = "") -> str:
        if (path, separator) not in sanitized:
            encoded = path[-1].encode(errors="replace")
            name = (encoded[:50] + encoded[50:][-30:]).decode(errors="ignore")
            name = sanitize_filename(name, "_", platform="windows").strip(". ") or "_"
            parent = sanitize_path(path[:-1], "/")
            while (parent + name).casefold() in used_paths:
                name = _add_duplicate_suffix(name)
            used_paths.add((parent + name).casefold())
            sanitized[path, separator] = parent + name + separator
        return sanitized[path, separator]

    return {path: sanitize_path(_limit_depth(path)) for path in paths}


def _limit_depth(path: EntryPath) -> EntryPath:
    """Return `path` with its deeper directories joined into the file name, as Windows allows under 260 characters."""
    max_depth = max(depth for depth in range(min(len(path), 9)) if depth < 2 or len("/".join(path[:depth])) <= 50)
    return (*path[:max_depth], "\0".join(path[max_depth:]))
