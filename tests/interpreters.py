"""Virtual environments with other Python versions, and without beadbox."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

import filelock

CACHE_DIRECTORY = Path.home() / ".cache/beadbox-test-interpreters"
# Older than beadbox's own libraries, plus one that beadbox's environment lacks.
OLD_LIBRARIES = ("numpy==1.26.*", "pandas==2.*", "ipython==8.*", "matplotlib", "cowsay")


def create_interpreter(version, *requirements):
    """Return the executable of a Python `version` venv that has only `requirements`. Tests share it: only read it."""
    directory = CACHE_DIRECTORY / f"{version}-{hashlib.sha256(repr(requirements).encode()).hexdigest()[:12]}"
    executable = directory / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    # Without PYENV_VERSION, pyenv's shim of an inactive version fails. uv downloads a version that it does not find.
    environment = os.environ | {"PYENV_VERSION": version}
    uv_command = [sys.executable, "-m", "uv", "--quiet"]
    CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(f"{directory}.lock"):
        if not (executable.exists() and (directory / "complete").exists()):
            venv_options = ["--no-project", "--clear", "--python", version]
            subprocess.run([*uv_command, "venv", *venv_options, directory], env=environment, check=True)
            if requirements:
                install_options = ["--compile-bytecode", "--python", executable]
                subprocess.run([*uv_command, "pip", "install", *install_options, *requirements], check=True)
            (directory / "complete").touch()
    return executable
