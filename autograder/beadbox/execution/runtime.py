"""The pinned Pyodide runtime: its files, their download, and their verification in the user's cache directory."""

import functools
import hashlib
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
lazy import http.client
lazy import ssl
lazy import urllib.parse
lazy import urllib.request

import msgspec
lazy import filelock
lazy import platformdirs
lazy import truststore

from beadbox import __version__
from beadbox.core.errors import ExecutionError
from beadbox.core.files import write_file

SOURCE_VARIABLE = "BEADBOX_RUNTIME_SOURCE"
NETWORK_TIMEOUT, CHUNK_BYTES, MAX_FILE_BYTES = 30, 2**16, 30 * 10**6
# The import names that differ from their wheel's name.
IMPORT_NAMES = frozendict(
    fonttools=("fontTools",),
    ipython=("IPython",),
    matplotlib=("matplotlib", "mpl_toolkits", "pylab"),
    pillow=("PIL",),
    python_dateutil=("dateutil",),
    scikit_learn=("sklearn",),
)


class FileGroup(msgspec.Struct):
    version: str
    url: str
    files: dict[str, list[str]]  # the accepted SHA-256 hashes, by file name


class Manifest(msgspec.Struct):
    download_mb: int
    core: FileGroup
    wheels: FileGroup

    def list_modules(self) -> set[str]:
        """Return the top-level third-party modules of the runtime."""
        names = [wheel.partition("-")[0] for wheel in self.wheels.files]
        return {*IMPORT_NAMES.get(name, [name]) for name in names}


@functools.cache
def read_manifest() -> Manifest:
    return msgspec.toml.decode(Path(__file__).with_suffix(".toml").read_bytes(), type=Manifest)


def get_cache_directory() -> Path:
    return platformdirs.user_cache_path("beadbox", appauthor=False, opinion=False)


def get_runtime_directory() -> Path:
    return get_cache_directory() / f"pyodide-{read_manifest().core.version}"


def has_pinned_hash(path: Path, hashes: list[str]) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() in hashes


def install_runtime(progress: Callable[[int, int], None] = lambda completed, total: None) -> Path:
    """Download each missing or damaged file, and return the runtime's directory. `progress` gets byte counts."""
    manifest, directory = read_manifest(), get_runtime_directory()
    files = [(group, name) for group in (manifest.core, manifest.wheels) for name in group.files]
    directory.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(f"{directory}.lock"):
        missing = [(group, name) for group, name in files if not has_pinned_hash(directory / name, group.files[name])]
        byte_count = sum((directory / name).stat().st_size for group, name in files if (group, name) not in missing)
        for group, name in missing:
            source, content = _get_source_url(group), bytearray()
            for chunk in _read_chunks(source, name):
                content += chunk
                progress(byte_count + len(content), manifest.download_mb * 10**6)
            if hashlib.sha256(content).hexdigest() not in group.files[name]:
                raise _create_error(source, name, "its SHA-256 hash is wrong, so it is incomplete or was replaced")
            write_file(directory / name, bytes(content))
            byte_count += len(content)
    if missing:
        progress(byte_count, byte_count)
    return directory


def _get_source_url(group: FileGroup) -> str:
    source = os.environ.get(SOURCE_VARIABLE, "").strip().strip('"') or group.url.format(version=group.version)
    if re.match("(?i)(https?|file)://", source):
        return urllib.parse.quote(source, safe="%/:@[]").rstrip("/")
    if not (path := Path(os.path.expanduser(source))).is_dir():  # noqa: PTH111 (`Path.expanduser` can raise)
        raise ExecutionError(f"{SOURCE_VARIABLE} is {source}, which is neither a directory nor an http(s):// address.")
    return path.absolute().as_uri().rstrip("/")


def _read_chunks(source: str, name: str) -> Iterator[bytes]:
    """Yield at most MAX_FILE_BYTES. The system's proxy and certificates apply, as school networks require."""
    try:
        request = urllib.request.Request(f"{source}/{name}", headers={"User-Agent": f"beadbox/{__version__}"})
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if request.type != "file" else None
        with urllib.request.urlopen(request, timeout=NETWORK_TIMEOUT, context=context) as response:
            for _ in range(MAX_FILE_BYTES // CHUNK_BYTES):
                if not (chunk := response.read(CHUNK_BYTES)):
                    return
                yield chunk
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise _create_error(source, name, getattr(cause, "strerror", None) or str(cause)) from error


def _create_error(source: str, name: str, cause: str) -> ExecutionError:
    return ExecutionError(
        f"The sandbox needs a download of {read_manifest().download_mb} MB, once, and {source}/{name} failed: {cause}. "
        "Connect to the internet and run the same command again. Or run `beadbox runtime` on another computer, and "
        f"copy the files from the directory that it prints into {get_runtime_directory()}, or set {SOURCE_VARIABLE} "
        "to a directory or address that has them."
    )
