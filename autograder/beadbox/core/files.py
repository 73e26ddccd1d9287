"""Reading and writing whole files and directories."""

__lazy_modules__ = ["zipfile"]

import hashlib
import io
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path

from beadbox.core.errors import StorageError

IGNORED_NAMES = {"__pycache__", ".ipynb_checkpoints", "__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"}
PARTIAL_SUFFIX = ".partial"  # of a temporary file, which a killed process leaves behind


def write_file(path: Path, content: str | bytes) -> None:
    """Replace `path` atomically: it has the old or the new content, even after Ctrl-C or on a full disk."""
    write_files(path.parent, {path.name: content.encode(errors="replace") if isinstance(content, str) else content})


def write_files(directory: Path, files: Mapping[str, bytes]) -> None:
    """Write all `files` under temporary names, then rename them in order, so that a full disk replaces none."""
    targets: dict[Path, Path] = {}
    try:
        for index, (name, content) in enumerate(files.items()):
            path = directory / name
            path.parent.mkdir(parents=True, exist_ok=True)
            partial_path = path.with_name(f".{path.name}.{os.getpid()}-{index}{PARTIAL_SUFFIX}")
            targets[partial_path] = path
            partial_path.write_bytes(content)
        for partial_path, path in targets.items():
            partial_path.replace(path)
    except PermissionError as error:  # Windows cannot replace a file that a program has open
        raise StorageError(f"{path} cannot be written. If it is open in Excel or another program, close it.") from error
    finally:
        for partial_path in targets:
            partial_path.unlink(missing_ok=True)


def list_files(directory: Path) -> dict[str, Path]:
    """Return the files under `directory` by relative name, except ignored files and links, which may point anywhere."""
    paths: dict[str, Path] = {}
    for entry in sorted(os.scandir(directory), key=lambda entry: entry.name) if directory.is_dir() else []:
        if entry.name in IGNORED_NAMES or (entry.name.startswith(".") and entry.name.endswith(PARTIAL_SUFFIX)):
            continue
        if entry.is_dir(follow_symlinks=False):
            paths |= {f"{entry.name}/{name}": path for name, path in list_files(directory / entry.name).items()}
        elif entry.is_file(follow_symlinks=False):
            paths[entry.name] = directory / entry.name
    return paths


def read_files(directory: Path) -> dict[str, bytes]:
    return {name: path.read_bytes() for name, path in list_files(directory).items()}


def compute_digest(files: Mapping[str, bytes], *values: object) -> str:
    file_hashes = [(name, hashlib.sha256(content).hexdigest()) for name, content in sorted(files.items())]
    return hashlib.sha256(repr((file_hashes, values)).encode()).hexdigest()[:32]


def create_zip(files: dict[str, bytes]) -> bytes:
    """Return a reproducible zip archive: equal `files` give equal bytes."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
