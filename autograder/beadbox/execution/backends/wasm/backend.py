"""Workers in host processes, each of which is reused for as long as it can be reset."""

import pickle
from collections.abc import Mapping, Sequence

from beadbox.core.errors import ExecutionError, WorkerLostError
from beadbox.core.log import logger
from beadbox.execution import codec
from beadbox.execution.backends.pipe_worker import STARTUP_ERROR, STARTUP_TIMEOUT, PipeWorker
from beadbox.execution.backends.resource_monitor import (
    WALL_TIMEOUT_FACTOR,
    RequestUsage,
    ResourceMonitor,
    measure_memory,
)
from beadbox.execution.backends.wasm.host_pool import Host, HostPool
from beadbox.execution.backends.wasm.host_process import HostProcess
from beadbox.execution.backends.wasm.snapshots import SnapshotStore
from beadbox.execution.protocol import BackendConfig, BackendName, Request, WorkerStoppedError
from beadbox.execution.runtime import install_runtime, read_manifest
from beadbox.execution.worker.config import Guard, WorkerConfig

# Python is 2 to 7 times slower in WebAssembly, so this many seconds there count as one against a time limit.
TIME_FACTOR = 8
# A thread uses up to two hosts at once, of 200 to 350 MB each.
MAX_THREADS = 4
# The parts of the standard library that Pyodide omits, or that fail there.
UNSUPPORTED_MODULES = frozenset(
    {"concurrent", "curses", "dbm", "multiprocessing", "resource", "signal", "threading", "tkinter", "turtle"}
)
# V8's compiler and garbage may use this much beyond `memory_mb`. A host that keeps more is not reused.
OVERHEAD_BYTES = 200 * 2**20


IDLE_HOSTS = HostPool()  # of all back ends, since a command keeps one open for each lesson


class WasmBackend:
    name: BackendName = "wasm"

    def __init__(
        self, config: BackendConfig, preload_modules: Sequence[str], runs_cells: bool, guards: Guard = Guard.AUDIT_HOOK
    ) -> None:
        """Without the audit hook in `guards`, a refused operation only lacks its message."""
        self.limits, self._modules = config.limits, frozenset(preload_modules)
        worker_config = WorkerConfig(
            guards=guards,
            output_bytes=self.limits.output_mb * 10**6,
            result_depth=self.limits.result_depth,
            result_items=self.limits.result_items,
            runs_cells=runs_cells,
        )
        self._host_limits = {
            "memoryBytes": self.limits.memory_mb * 2**20,
            "maxReplyBytes": worker_config.output_bytes,
            "maxWrittenBytes": 2 * worker_config.output_bytes,
        }
        runtime_directory = install_runtime()
        self.is_closed, self.monitor = False, ResourceMonitor()
        self._snapshots = SnapshotStore(runtime_directory, worker_config, self.monitor)

    def is_installed(self, module: str) -> bool:
        return module in read_manifest().list_modules()

    def start_worker(self, files: Mapping[str, bytes], preload_modules: Sequence[str] = ()) -> WasmWorker:
        modules = self._modules.union(preload_modules)
        while host := IDLE_HOSTS.take_host(self, modules):
            try:
                return WasmWorker(self, host, files)
            except WorkerStoppedError, WorkerLostError:
                continue  # the host has found that it cannot be reset, or has died meanwhile
        host = Host(HostProcess(self._snapshots.get_host_config(modules) | self._host_limits), self, modules)
        try:
            return WasmWorker(self, host, files)
        except WorkerStoppedError:
            raise ExecutionError(STARTUP_ERROR) from None

    def close(self) -> None:
        self.monitor.close()
        self.is_closed = True
        IDLE_HOSTS.close_hosts(self)


class WasmWorker(PipeWorker):
    def __init__(self, backend: WasmBackend, host: Host, files: Mapping[str, bytes]) -> None:
        super().__init__(host.process.process, backend.monitor, backend.limits, TIME_FACTOR)
        self._backend, self._host, self._is_started = backend, host, False
        self._is_idle = self._is_closed = False
        try:
            self.exchange_messages(pickle.dumps(dict(files), codec.PICKLE_PROTOCOL), STARTUP_TIMEOUT)
        except BaseException:
            if errors := host.process.read_errors():
                logger.error("Deno wrote: %s", errors)
            self.close()
            raise
        self._is_started, self.elapsed_seconds = True, 0
        resident_bytes = measure_memory(self.process, self.limits)
        host.initial_bytes = host.initial_bytes or resident_bytes
        self.memory_baseline = resident_bytes + OVERHEAD_BYTES

    def convert_inputs(self, request: Request) -> Request:
        return codec.convert_inputs(request)[0]

    def transfer_messages(self, message: bytes, usage: RequestUsage) -> dict[str, object]:
        self._is_idle = False
        self._host.process.send_request(message, not self._is_started, 2 * WALL_TIMEOUT_FACTOR * usage.timeout)
        reply = codec.parse_reply(self._host.process.receive_reply(self.limits.output_mb * 10**6))
        self._is_idle = True
        return reply

    def is_external_exit(self, returncode: int) -> bool:
        """The host reports a crash before it exits, so V8 has aborted, as when memory runs out, or it was killed."""
        return self._is_started or super().is_external_exit(returncode)

    def close(self) -> None:
        if self._is_closed:  # the host may have another worker by now
            return
        self._is_closed, host = True, self._host
        is_reusable = self._is_idle and not host.process.is_tainted and self.process.poll() is None
        if is_reusable and measure_memory(self.process, self.limits, host.initial_bytes) < OVERHEAD_BYTES:
            IDLE_HOSTS.add_host(host)
            if self._backend.is_closed:
                IDLE_HOSTS.close_hosts(self._backend)
        else:
            host.process.close()
