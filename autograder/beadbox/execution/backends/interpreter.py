"""The Python installation in which submissions run: beadbox's own, or the one that the `interpreter` setting names."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from beadbox.core.errors import ExecutionError

MINIMUM_VERSION = (3, 10)
PROBE_TIMEOUT = 60
# The keys of a reply that hold messages. A function's return value has none of them, so it is never changed.
TEXT_FIELDS = {"text", "printed", "stderr", "suite_failure", "evalue", "traceback", "text/plain"}
# It prints the fields of `Interpreter` on any Python, and imports nothing from the working directory.
PROBE = """import sys; sys.path[:] = filter(None, sys.path); import json
print(json.dumps([sys.executable, sys.version, sys.version_info[:2], getattr(sys, "base_prefix", ""), sys.path]))"""


class Interpreter(msgspec.Struct, array_like=True):
    executable: str
    version: str
    version_info: tuple[int, int]
    base_prefix: str
    search_path: list[str]
    setting: str = ""  # empty for the interpreter that runs beadbox

    @property
    def package_directories(self) -> list[Path]:
        return [Path(entry) for entry in self.search_path if entry.endswith("-packages")]

    def list_libraries(self) -> list[str]:
        return sorted(path.name for directory in self.package_directories for path in directory.glob("[!_.]*"))

    def is_installed(self, module: str) -> bool:
        patterns = (f"{module}/__init__.*", f"{module}.*")
        return any(any(directory.glob(pattern)) for directory in self.package_directories for pattern in patterns)

    def require_modules(self, modules: Iterable[str]) -> None:
        """Raise ExecutionError if a configured interpreter lacks the package of one of `modules`."""
        packages = sorted({module.partition(".")[0] for module in modules} - sys.stdlib_module_names)
        if self.setting and (missing := [package for package in packages if not self.is_installed(package)]):
            raise _create_error(self.setting, f"lacks {' and '.join(missing)}, which grading needs")

    def redact_paths(self, fields: dict[str, Any]) -> dict[str, Any]:
        """Remove this interpreter's paths from the text in one object of a reply: an ImportError quotes them."""
        paths = sorted([self.executable, *self.search_path], key=len, reverse=True)
        pattern = "|".join(re.escape(json.dumps(path)[1:-1]) for path in paths)
        for key in fields.keys() & TEXT_FIELDS:
            fields[key] = json.loads(re.sub(pattern, "...", json.dumps(fields[key])))
        return fields


def inspect_interpreter(setting: str) -> Interpreter:
    """Return the interpreter that `setting` names. Raises ExecutionError if it cannot run workers."""
    if not setting:
        search_path = [entry for entry in sys.path if Path(entry).is_absolute()]
        return Interpreter(sys.executable, sys.version, sys.version_info[:2], sys.base_prefix, search_path)
    if not (executable := shutil.which(os.path.expanduser(setting))):  # noqa: PTH111 (`Path.expanduser` can raise)
        raise _create_error(setting, "is not an executable file or a command")
    # A version manager's shim needs the environment, but PYTHONPATH and PYTHONHOME describe beadbox's interpreter.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    options: dict[str, Any] = {"env": environment | {"PYTHONSAFEPATH": "1"}, "stderr": subprocess.DEVNULL}
    try:
        output = subprocess.check_output([executable, "-c", PROBE], input=b"", timeout=PROBE_TIMEOUT, **options)
        interpreter = msgspec.json.decode(output.strip().rpartition(b"\n")[2], type=Interpreter)
    except (OSError, subprocess.SubprocessError, msgspec.DecodeError) as error:
        raise _create_error(setting, "does not run as Python") from error
    if interpreter.version_info < MINIMUM_VERSION:
        raise _create_error(setting, f"is Python {interpreter.version.split()[0]}, but 3.10 or newer is needed")
    return msgspec.structs.replace(interpreter, setting=setting)


def _create_error(setting: str, cause: str) -> ExecutionError:
    """The message names the computer, which may be a cluster's worker."""
    return ExecutionError(f"On {platform.node()}, the interpreter {setting} from beadbox.toml {cause}.")
