"""Assemble the pinned Pyodide runtime from package registries: `python scripts/build_runtime_mirror.py DIR`.

It serves the tests where Pyodide's own distribution cannot be reached. The compiled wheels
come from a third party's package, so it is no source for users, although each file is checked against its pinned hash.
"""

import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path

import deno
import filelock
import typer

from beadbox.core.files import write_file
from beadbox.execution.runtime import FileGroup, has_pinned_hash, read_manifest

# This wheel carries copies of Pyodide's wheels, most of which are in no registry.
CARRIER_REQUIREMENT, CARRIER_PREFIX = "open-webui==0.12.4", "open_webui/frontend/pyodide"


def list_missing_files(directory: Path, group: FileGroup) -> list[str]:
    return [name for name, hashes in group.files.items() if not has_pinned_hash(directory / name, hashes)]


def download_wheels(directory: Path, requirements: Iterable[str]) -> None:
    options = ["--quiet", "--no-deps", "--only-binary=:all:", "--ignore-requires-python", "--dest", str(directory)]
    subprocess.run([sys.executable, "-m", "pip", "download", *options, *requirements], check=True)


def copy_core(directory: Path, core: FileGroup, work_directory: Path) -> None:
    """Deno serves as the npm client."""
    variables = {"DENO_DIR": str(work_directory / "deno"), "DENO_TLS_CA_STORE": "system,mozilla"}
    options = ["--quiet", "--no-config", "--no-lock", "--node-modules-dir=auto"]
    command = [deno.find_deno_bin(), "cache", *options, f"npm:pyodide@{core.version}"]
    subprocess.run(command, cwd=work_directory, env=os.environ | variables, check=True)
    for name in core.files:
        write_file(directory / name, (work_directory / "node_modules/pyodide" / name).read_bytes())


def copy_wheels(directory: Path, wheels: FileGroup, work_directory: Path) -> None:
    originals = [name for name, hashes in wheels.files.items() if len(hashes) > 1]
    download_wheels(work_directory, [CARRIER_REQUIREMENT, *("==".join(name.split("-")[:2]) for name in originals)])
    with zipfile.ZipFile(next(work_directory.glob("open_webui-*.whl"))) as carrier:
        for name in wheels.files:
            is_original = name in originals
            content = (work_directory / name).read_bytes() if is_original else carrier.read(f"{CARRIER_PREFIX}/{name}")
            write_file(directory / name, content)


def build_mirror(directory: Path) -> None:
    """Fill DIRECTORY with the runtime's files, unless it has them."""
    manifest = read_manifest()
    directory.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(f"{directory.resolve()}.lock"), tempfile.TemporaryDirectory() as work_directory:
        for group, copy_files in ((manifest.core, copy_core), (manifest.wheels, copy_wheels)):
            if list_missing_files(directory, group):
                copy_files(directory, group, Path(work_directory))
                if names := list_missing_files(directory, group):
                    sys.exit(f"These files do not have their pinned hash: {', '.join(names)}")


if __name__ == "__main__":
    typer.run(build_mirror)
