"""Starting workers with chosen guards, and running code in them."""

import contextlib
import os
import sys
from unittest import mock

import pytest

from beadbox.core.settings import Limits
from beadbox.execution.backends import launcher
from beadbox.execution.backends.process import ProcessBackend
from beadbox.execution.backends.wasm.backend import WasmBackend
from beadbox.execution.protocol import BackendConfig, RunStatements
from beadbox.execution.worker.config import Guard
from interpreters import OLD_LIBRARIES, create_interpreter

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="makes Linux system calls")
needs_venv = pytest.mark.skipif(
    os.name == "posix" and os.geteuid() == 65534, reason="`nobody` can neither create a venv nor look one up"
)
KERNEL_ONLY, AS_ON_WINDOWS = {"guards": Guard.KERNEL}, {"guards": Guard.AUDIT_HOOK, "can_fork": False}
KERNEL_MODES = [
    pytest.param(KERNEL_ONLY, marks=linux_only, id="kernel"),
    pytest.param(KERNEL_ONLY | {"python_version": "3.10"}, marks=[linux_only, needs_venv], id="kernel-3.10"),
]
WASM = {"guards": Guard.AUDIT_HOOK, "is_wasm": True}
WASM_ONLY = WASM | {"guards": Guard(0)}  # without the audit hook, which only words the refusals there
AUDIT_HOOK_MODES = [
    pytest.param(AS_ON_WINDOWS, id="hook"),
    pytest.param(AS_ON_WINDOWS | {"python_version": "3.10"}, marks=needs_venv, id="hook-3.10"),
]
kernel_modes = pytest.mark.parametrize("mode", KERNEL_MODES)


def start_backend(
    course_directory, limits, guards=None, can_fork=True, python_version="", modules=(), runs_cells=False, is_wasm=False
):
    if is_wasm:
        return contextlib.closing(WasmBackend(BackendConfig([course_directory], limits), modules, runs_cells, guards))
    interpreter = python_version and str(create_interpreter(python_version, *OLD_LIBRARIES))
    with mock.patch.object(launcher, "CAN_FORK", launcher.CAN_FORK and can_fork):
        backend = ProcessBackend(BackendConfig([course_directory], limits, interpreter), modules, runs_cells, guards)
    return contextlib.closing(backend)


@contextlib.contextmanager
def start_worker(course_directory, mode, **limits):
    with (
        start_backend(course_directory, Limits(**limits), **mode) as backend,
        contextlib.closing(backend.start_worker({"data/given.csv": b"1"})) as worker,
    ):
        yield worker


def run_code(worker, code):
    """Return the class name of the exception that `code` raises, or None."""
    (outcome,) = worker.send_request(RunStatements([f"import ctypes, os, signal, socket, subprocess, sys\n{code}"]))
    return outcome and outcome.error


def find_unrefused(worker, attempts):
    return {code: error for code in attempts if (error := run_code(worker, code)) not in ("PermissionError", "OSError")}
