"""Enforcing limits from outside the worker, where a submission cannot disable them."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

lazy import psutil

from beadbox.core.settings import Limits
from beadbox.execution.backends.launcher import WorkerProcess

SAMPLE_SECONDS = 0.05
# However busy the machine, a request ends after this many times its timeout in wall-clock time.
WALL_TIMEOUT_FACTOR = 60
# Below this share of a CPU a worker may be sleeping. It exceeds 1 / WALL_TIMEOUT_FACTOR, so on an idle machine any
# mixture of sleeping and computing reaches the time limit before the wall-clock timeout.
IDLE_CPU_SHARE = 0.05
# Only Linux reports whether a process is runnable: psutil calls a sleeping one running on macOS and Windows. There the
# CPU share alone decides, so it is averaged over enough time slices to include one for a runnable worker.
AVERAGING_SECONDS = 0.5


@dataclass(eq=False)
class RequestUsage:
    """The resources that one request uses. Time counts while its worker computes or sleeps, not while it is queued."""

    process: WorkerProcess
    limits: Limits
    timeout: float
    memory_baseline: int | None  # None if RLIMIT_AS enforces `memory_mb`
    start_time: float = field(default_factory=time.monotonic)
    charged_seconds: float = 0
    exceeded_limit: str | None = None
    is_killed: bool = False  # without `exceeded_limit`, it has reached the wall-clock timeout
    cpu_seconds: float | None = None
    initial_written_bytes: int = 0
    window_samples: int = 0
    window_cpu_seconds: float = 0

    def enforce_limits(self) -> None:
        wall_seconds = time.monotonic() - self.start_time
        if not self.is_killed and wall_seconds > 2 * SAMPLE_SECONDS:
            self.exceeded_limit = self._find_exceeded_limit()
            if self.exceeded_limit or wall_seconds > WALL_TIMEOUT_FACTOR * max(self.timeout, 2 * SAMPLE_SECONDS):
                self.is_killed = True
                self.process.kill()

    def _find_exceeded_limit(self) -> str | None:
        processes = _list_process_tree(self.process, self.limits)
        cpu_seconds = _sum_metric(processes, lambda process: sum(process.cpu_times()[:4]))  # with reaped children
        written_bytes = _sum_metric(processes, _get_written_bytes)
        if self.cpu_seconds is None:
            self.cpu_seconds, self.initial_written_bytes = cpu_seconds, written_bytes
        self._charge_time(max(cpu_seconds - self.cpu_seconds, 0), processes)
        self.cpu_seconds = max(cpu_seconds, self.cpu_seconds)
        if self.exceeds_memory_limit():
            return "memory_mb"
        if written_bytes - self.initial_written_bytes > 2 * self.limits.output_mb * 10**6:  # files, and the reply
            return "output_mb"
        if len(processes) - 1 - self.process.has_launcher > self.limits.processes:
            return "processes"
        return "seconds" if self.charged_seconds > self.timeout else None

    def exceeds_memory_limit(self) -> bool:
        baseline, limit_bytes = self.memory_baseline, self.limits.memory_mb * 2**20
        return baseline is not None and measure_memory(self.process, self.limits, baseline) > limit_bytes

    def _charge_time(self, cpu_seconds: float, processes: list[psutil.Process]) -> None:
        self.charged_seconds += cpu_seconds
        self.window_cpu_seconds += cpu_seconds
        self.window_samples += 1
        window_seconds = self.window_samples * SAMPLE_SECONDS
        if psutil.LINUX or window_seconds >= AVERAGING_SECONDS:
            is_idle = self.window_cpu_seconds < IDLE_CPU_SHARE * window_seconds
            if is_idle and not (psutil.LINUX and _sum_metric(processes, _is_delayed)):
                self.charged_seconds += window_seconds
            self.window_samples, self.window_cpu_seconds = 0, 0


def measure_memory(worker: WorkerProcess, limits: Limits, baseline: int = 0) -> int:
    """Return the resident bytes of `worker` and its descendants, less the `baseline` that it started with."""

    def get_resident_bytes(process: psutil.Process) -> int:
        if process.pid == worker.pid or psutil.WINDOWS:
            return process.memory_info().rss
        # A forked child shares most of its pages with the worker.
        return process.memory_full_info().pss if psutil.LINUX else max(process.memory_info().rss - baseline, 0)

    return _sum_metric(_list_process_tree(worker, limits), get_resident_bytes) - baseline


def _list_process_tree(worker: WorkerProcess, limits: Limits) -> list[psutil.Process]:
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(worker.pid)
        return [root, *root.children(recursive=True)] if limits.processes or worker.has_launcher else [root]
    return []


def _sum_metric(processes: list[psutil.Process], get_metric: Callable) -> Any:
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error, OSError):  # it has exited meanwhile
            total += get_metric(process)
    return total


def _is_delayed(process: psutil.Process) -> bool:
    """Whether a thread of a Linux `process` waits for a CPU or a disk, or was suspended from outside."""
    stat_files = Path(f"/proc/{process.pid}/task").glob("*/stat")
    return any(path.read_bytes().rpartition(b") ")[2][:1] in (b"R", b"D", b"T") for path in stat_files)


def _get_written_bytes(process: psutil.Process) -> int:
    if not hasattr(process, "io_counters"):  # macOS
        return 0
    counters = process.io_counters()
    return getattr(counters, "write_chars", counters.write_bytes)


class ResourceMonitor:
    """Samples all active requests on one thread."""

    def __init__(self) -> None:
        self._usages: set[RequestUsage] = set()
        self._lock, self._closed = threading.Lock(), threading.Event()
        threading.Thread(target=self._sample_requests, daemon=True).start()

    @contextlib.contextmanager
    def track_request(self, usage: RequestUsage) -> Iterator[None]:
        with self._lock:
            if self._closed.is_set():
                raise InterruptedError("grading was stopped")
            self._usages.add(usage)
        try:
            yield
        finally:
            with self._lock:
                self._usages.remove(usage)

    def _sample_requests(self) -> None:
        while not self._closed.wait(SAMPLE_SECONDS):
            with self._lock:
                for usage in self._usages:
                    usage.enforce_limits()

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            for usage in self._usages:
                usage.process.kill()
