"""The process back end: each worker is a sandboxed process, connected to the grader by two pipes."""

import errno
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from beadbox.core.course import get_shipped_directory
from beadbox.core.errors import ExecutionError, WorkerLostError
from beadbox.execution import codec, sandbox
from beadbox.execution.backends.interpreter import inspect_interpreter
from beadbox.execution.backends.launcher import Launcher
from beadbox.execution.backends.pipe_worker import STARTUP_ERROR, STARTUP_TIMEOUT, PipeWorker
from beadbox.execution.backends.resource_monitor import RequestUsage, ResourceMonitor, measure_memory
from beadbox.execution.protocol import BackendConfig, BackendName, Request, WorkerStoppedError
from beadbox.execution.sandbox.broker import perform_operation
from beadbox.execution.worker.config import Guard, WorkerConfig
from beadbox.execution.worker.framing import receive_message, send_message
from beadbox.execution.worker.server import write_scratch_files
lazy from beadbox.execution.sandbox.seccomp import compile_filter

DISK_FULL_ERROR = f"[Errno {errno.ENOSPC}]".encode()


class ProcessBackend:
    name: BackendName = "process"

    def __init__(
        self, config: BackendConfig, preload_modules: Sequence[str], runs_cells: bool, guards: Guard | None = None
    ) -> None:
        """`guards` defaults to all that this computer supports."""
        self.limits, self.interpreter = config.limits, inspect_interpreter(config.interpreter)
        # A lesson's libraries are required. For cells, the grader reports a missing library test by test.
        self.interpreter.require_modules(("IPython", "matplotlib_inline") if runs_cells else preload_modules)
        self.is_installed = self.interpreter.is_installed
        guards = guards or (Guard.AUDIT_HOOK if sandbox.get_unavailable_reason() else Guard.KERNEL | Guard.AUDIT_HOOK)
        uses_seccomp = sys.platform == "linux" and Guard.KERNEL in guards
        allows_subprocesses = self.limits.processes > 0
        # RLIMIT_AS applies to each process separately, and only Linux enforces it.
        self.has_memory_rlimit = uses_seccomp and not allows_subprocesses
        worker_config = WorkerConfig(
            protected_paths=[str(path) for path in (*config.protected_paths, get_shipped_directory())],
            guards=guards,
            seccomp_filter=compile_filter(allows_subprocesses) if uses_seccomp else b"",
            allows_subprocesses=allows_subprocesses,
            memory_bytes=self.limits.memory_mb * 2**20,
            output_bytes=self.limits.output_mb * 10**6,
            result_depth=self.limits.result_depth,
            result_items=self.limits.result_items,
            preload_modules=list(preload_modules),
            runs_cells=runs_cells,
        )
        self.launcher, self.monitor = Launcher(self.interpreter, worker_config), ResourceMonitor()

    def start_worker(self, files: Mapping[str, bytes], preload_modules: Sequence[str] = ()) -> ProcessWorker:
        self.interpreter.require_modules({"IPython"}.intersection(preload_modules))  # a magic must not cost points
        return ProcessWorker(self, files, preload_modules)

    def close(self) -> None:
        self.monitor.close()
        self.launcher.close()


class ProcessWorker(PipeWorker):
    def __init__(self, backend: ProcessBackend, files: Mapping[str, bytes], preload_modules: Sequence[str]) -> None:
        super().__init__(backend.launcher.start_process(preload_modules), backend.monitor, backend.limits)
        self._interpreter = backend.interpreter
        self.scratch_directory = Path(tempfile.mkdtemp(prefix="beadbox-")).resolve()
        try:
            write_scratch_files(self.scratch_directory, files)
            self.exchange_messages(str(self.scratch_directory).encode(), STARTUP_TIMEOUT)
            if not backend.has_memory_rlimit:
                self.memory_baseline = measure_memory(self.process, self.limits)
        except BaseException as error:
            self.close()
            if isinstance(error, WorkerStoppedError):
                raise ExecutionError(STARTUP_ERROR) from None
            raise

    def convert_inputs(self, request: Request) -> Request:
        if self._interpreter.setting:
            request, libraries = codec.convert_inputs(request)
            self._interpreter.require_modules(libraries)
        return request

    def transfer_messages(self, message: bytes, usage: RequestUsage) -> dict[str, object]:
        send_message(self.process.requests, message)
        while "broker" in (reply := self._receive_reply()) and sys.platform == "linux":
            perform_operation(reply["broker"], self.process.pid, self.scratch_directory, self.process.requests)
        return reply

    def _receive_reply(self) -> dict[str, object]:
        max_bytes = self.limits.output_mb * 10**6
        message = receive_message(self.process.replies, max_bytes)
        if DISK_FULL_ERROR in message and shutil.disk_usage(self.scratch_directory).free < max_bytes:
            raise WorkerLostError(f"the disk that holds {self.scratch_directory.parent} is full")
        return codec.parse_reply(message, self._interpreter.redact_paths if self._interpreter.setting else None)

    def close(self) -> None:
        self.process.close()
        shutil.rmtree(self.scratch_directory, ignore_errors=True)
