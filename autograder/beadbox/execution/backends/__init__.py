"""The implementations of `protocol.ExecutionBackend`, and the choice between them."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
lazy from importlib import metadata

from beadbox.core.course import Course
from beadbox.core.errors import ExecutionError, NoSandboxError
from beadbox.execution import sandbox
from beadbox.execution.backends.interpreter import inspect_interpreter
from beadbox.execution.backends.process import ProcessBackend
from beadbox.execution.protocol import BackendConfig, BackendName, ExecutionBackend
lazy from beadbox.execution.backends.wasm.backend import MAX_THREADS, UNSUPPORTED_MODULES, WasmBackend
lazy from beadbox.execution.runtime import install_runtime, read_manifest


def read_backend_config(course: Course, name: BackendName | None = None, is_trusted: bool = False) -> BackendConfig:
    """Return the course's configuration, unvalidated: `~` and commands are looked up where the back end starts."""
    interpreter = course.settings.interpreter
    if Path(interpreter).name != interpreter and not interpreter.startswith("~"):
        interpreter = str(course.root / interpreter)  # never resolved: a venv's interpreter is a symbolic link
    return BackendConfig(course.list_protected_paths(), course.settings.limits, interpreter, name, is_trusted)


def find_configured_backend(course: Course, lesson: str) -> BackendName | None:
    backends = course.settings.backends
    return next((backends[key] for key in backends if course.resolve_setting_key(key) == lesson), None)


def select_backend(config: BackendConfig) -> BackendName:
    """Return the back end that `config` gets on this computer."""
    has_landlock = sys.platform == "linux" and not sandbox.get_unavailable_reason()
    return config.name or ("process" if has_landlock or _find_wasm_obstacle(config) else "wasm")


def _find_wasm_obstacle(config: BackendConfig) -> str | None:
    if config.interpreter:
        return "beadbox.toml names an interpreter, which the wasm sandbox cannot run"
    if config.limits.processes:
        return "beadbox.toml allows processes, which the wasm sandbox cannot start"
    # A module that this computer lacks too is a file of the assignment, or fails on either back end.
    installed = filter(inspect_interpreter("").is_installed, config.required_modules - read_manifest().list_modules())
    missing = sorted({*installed, *config.required_modules & UNSUPPORTED_MODULES})
    return f"the lesson needs {' and '.join(missing)}, which the wasm sandbox lacks" if missing else None


def require_sandbox(config: BackendConfig) -> None:
    """Raise NoSandboxError if untrusted code would run without a sandbox."""
    if not config.is_trusted and select_backend(config) == "process" and (reason := sandbox.get_unavailable_reason()):
        raise NoSandboxError(reason if config.name else f"{_find_wasm_obstacle(config)}, and {reason}")


def prepare_backend(config: BackendConfig, download_progress: Callable[[int, int], None]) -> None:
    """Download what `create_backend` would otherwise download without a progress report."""
    if select_backend(config) == "wasm":
        install_runtime(download_progress)


def create_backend(
    config: BackendConfig, preload_modules: Sequence[str] = (), *, runs_cells: bool = False
) -> ExecutionBackend:
    """Every worker starts with `preload_modules` imported. Only with `runs_cells` does it serve `RunCell`."""
    require_sandbox(config)
    backend_class = WasmBackend if select_backend(config) == "wasm" else ProcessBackend
    return backend_class(config, preload_modules, runs_cells)


def get_thread_count(config: BackendConfig) -> int:
    """Return how many submissions to grade at once."""
    cpu_count = os.cpu_count() or 1
    if select_backend(config) == "wasm":
        return min(cpu_count, MAX_THREADS)
    return cpu_count + 1  # a thread often waits for a worker to start


def describe_environment(config: BackendConfig) -> object:
    """Return a value whose repr changes with the workers' interpreter, installed libraries or sandbox."""
    if select_backend(config) == "wasm":
        return read_manifest(), metadata.version("deno")
    try:
        interpreter = inspect_interpreter(config.interpreter)
    except ExecutionError:  # it may exist only on a cluster's workers; otherwise `create_backend` reports it
        return config.interpreter
    return config.interpreter, interpreter.version, interpreter.list_libraries(), sandbox.get_unavailable_reason()
