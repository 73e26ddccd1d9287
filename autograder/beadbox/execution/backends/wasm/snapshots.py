"""Memory snapshots of a started worker, and the index of the files that it can import. Both are cached."""

import contextlib
import pickle
import shutil
import time
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
lazy import filelock

import beadbox
import beadkit
from beadbox.core.errors import ExecutionError
from beadbox.core.files import compute_digest, create_zip, read_files, write_file
from beadbox.core.log import logger
from beadbox.core.settings import Limits
from beadbox.execution.backends.launcher import FIXED_VARIABLES
from beadbox.execution.backends.pipe_worker import STARTUP_ERROR
from beadbox.execution.backends.resource_monitor import RequestUsage, ResourceMonitor
from beadbox.execution.backends.wasm.host_process import SCRIPT_DIRECTORY, HostProcess
from beadbox.execution.codec import PICKLE_PROTOCOL
from beadbox.execution.protocol import WorkerStoppedError
from beadbox.execution.runtime import get_cache_directory, read_manifest
from beadbox.execution.worker.config import WorkerConfig

# Paths in the worker. The first two are under /lib.
STDLIB_PATH, PACKAGES_PATH, SCRATCH_DIRECTORY = "python314.zip", "python3.14/site-packages", "/scratch"
SERVER_MODULE = "beadbox.execution.worker.wasm.server"
# All of beadbox that a worker gets. None of it is a solution.
WORKER_PATHS = ("__init__.py", "core/__init__.py", "core/refusal_messages.py", "execution/__init__.py")
WORKER_PACKAGES = ("execution/worker", "execution/sandbox")
BUILD_LIMITS = Limits(seconds=900, output_mb=2000)
# Past this count, the least recently used snapshots are deleted unless they were used within MIN_UNUSED_SECONDS.
MAX_SNAPSHOT_COUNT, MIN_UNUSED_SECONDS = 12, 3600


def _read_worker_code() -> dict[str, bytes]:
    package_directory = Path(beadbox.__file__).parent
    files = {f"beadbox/{name}": (package_directory / name).read_bytes() for name in WORKER_PATHS}
    directories = {f"beadbox/{name}": package_directory / name for name in WORKER_PACKAGES}
    for prefix, directory in (directories | {"beadkit": Path(beadkit.__file__).parent}).items():
        files |= {f"{prefix}/{name}": content for name, content in read_files(directory).items()}
    return files


class SnapshotStore:
    """A snapshot is taken before any submission or lesson is loaded, so all courses share it."""

    def __init__(self, runtime_directory: Path, config: WorkerConfig, monitor: ResourceMonitor) -> None:
        self._config, self._monitor, self._cache_directory = config, monitor, get_cache_directory()
        self._runtime_path = runtime_directory.name
        self._metadata: dict[Path, dict[str, Any]] = {}  # of the snapshots that have been verified
        code, wheels = _read_worker_code(), [runtime_directory / name for name in read_manifest().wheels.files]
        # Either of a wheel's pinned hashes may be installed, and the index depends on which.
        sizes = [wheel.stat().st_size for wheel in wheels]
        key = compute_digest(code | read_files(SCRIPT_DIRECTORY), read_manifest(), sizes, FIXED_VARIABLES)
        self._directory = self._cache_directory / "snapshots" / key[:16]
        self._index_path = self._directory / "index"
        self._write_index(create_zip(code), wheels, runtime_directory / "python_stdlib.zip")

    def _write_index(self, code_archive: bytes, wheels: list[Path], stdlib_path: Path) -> None:
        code_path = self._directory / "code.zip"
        with filelock.FileLock(f"{self._index_path}.lock"):
            if not (code_path.is_file() and code_path.read_bytes() == code_archive):
                write_file(code_path, code_archive)
            paths = [self._get_relative_path(path) for path in (*wheels, code_path, stdlib_path)]
            if not _read_checked_file(self._index_path):
                index = _create_index([*wheels, code_path], stdlib_path) | {"archives": paths}
                _write_checked_file(self._index_path, msgspec.json.encode(index))

    def get_host_config(self, modules: frozenset[str]) -> dict[str, object]:
        """Return the configuration of a host whose workers have imported `modules`. It may have to build a snapshot."""
        config = replace(self._config, preload_modules=sorted(modules))
        path = self._directory / f"{compute_digest({}, config)[:16]}.snapshot"
        with filelock.FileLock(f"{path}.lock"):
            if not (path in self._metadata and path.is_file()):
                self._metadata[path] = _read_metadata(path) or self._build_snapshot(path, config)
            path.touch()
        snapshot = {"snapshot": self._metadata[path], "snapshotPath": self._get_relative_path(path)}
        return self._get_common_config() | snapshot

    def _get_relative_path(self, path: Path) -> str:
        return path.relative_to(self._cache_directory).as_posix()

    def _get_common_config(self) -> dict[str, object]:
        return {
            "runtimePath": self._runtime_path,
            "indexPath": self._get_relative_path(self._index_path),
            "scratchDirectory": SCRATCH_DIRECTORY,
            "environment": dict(FIXED_VARIABLES, HOME=SCRATCH_DIRECTORY),
        }

    def _build_snapshot(self, path: Path, config: WorkerConfig) -> dict[str, Any]:
        encoded_config = pickle.dumps(config, PICKLE_PROTOCOL).hex()
        bootstrap = f"import {SERVER_MODULE}; {SERVER_MODULE}.prepare_worker('{encoded_config}')"
        host = HostProcess(self._get_common_config() | {"bootstrap": bootstrap, "serverModule": SERVER_MODULE})
        try:
            with self._monitor.track_request(RequestUsage(host.process, BUILD_LIMITS, BUILD_LIMITS.seconds, None)):
                metadata, memory = host.receive_reply(), host.receive_reply()
        except EOFError, WorkerStoppedError:
            logger.error("Deno wrote: %s", host.read_errors())
            raise ExecutionError(STARTUP_ERROR) from None
        finally:
            host.close()
        _write_checked_file(path, memory + metadata + len(metadata).to_bytes(4))
        _delete_unused_snapshots(self._directory.parent)
        return msgspec.json.decode(metadata)


def _create_index(archives: list[Path], stdlib_path: Path) -> dict[str, object]:
    """Return what `host.js` needs to read any member of `archives`, so that no wheel is ever unpacked."""
    stdlib_size = stdlib_path.stat().st_size
    members: list[tuple[int, int, int, int | None]] = [(len(archives), 0, stdlib_size, None)]
    tree: dict[str, Any] = {STDLIB_PATH: (stdlib_size, 0)}
    for archive_index, path in enumerate(archives):
        with zipfile.ZipFile(path) as archive:
            for member in (member for member in archive.infolist() if not member.is_dir()):
                *parents, name = f"{PACKAGES_PATH}/{member.filename}".split("/")
                directory = tree
                for parent in parents:
                    directory = directory.setdefault(parent, {})
                directory[name] = (member.file_size, len(members))
                members.append((archive_index, member.header_offset, member.compress_size, member.compress_type))
    return {"members": members, "tree": tree}


def _write_checked_file(path: Path, content: bytes) -> None:
    write_file(path, content + zlib.crc32(content).to_bytes(4))


def _read_checked_file(path: Path) -> memoryview | None:
    """Return the content without its checksum, or None if the file is missing or damaged."""
    data = memoryview(path.read_bytes() if path.is_file() else b"")
    return data[:-4] if len(data) > 4 and zlib.crc32(data[:-4]) == int.from_bytes(data[-4:]) else None


def _read_metadata(path: Path) -> dict[str, Any] | None:
    """A snapshot holds the memory, its metadata as JSON, and the size of that JSON."""
    content = _read_checked_file(path)
    return msgspec.json.decode(content[-4 - int.from_bytes(content[-4:]) : -4]) if content else None


def _delete_unused_snapshots(root: Path) -> None:
    with contextlib.suppress(OSError):  # another command may be deleting or using them
        for path in sorted(root.glob("*/*.snapshot"), key=lambda path: path.stat().st_mtime)[:-MAX_SNAPSHOT_COUNT]:
            if time.time() - path.stat().st_mtime > MIN_UNUSED_SECONDS:
                path.unlink()
                if not any(path.parent.glob("*.snapshot")):
                    shutil.rmtree(path.parent)
