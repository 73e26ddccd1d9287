"""Running a submission's code again in a new worker after a statement has ended the previous one."""

import itertools
from collections.abc import Callable, Mapping, Sequence

from beadbox.execution.protocol import ExecutionBackend, Worker, WorkerStoppedError


def run_with_restarts(
    backend: ExecutionBackend,
    files: Mapping[str, bytes],
    preload_modules: Sequence[str],
    run_program: Callable[[Worker, int], bool],
    max_starts: int | None = None,
) -> Worker:
    """Call `run_program(worker, restart_count)` on new workers until it returns True, and return that open worker."""
    for restart_count in itertools.islice(itertools.count(), max_starts):
        worker, is_complete = backend.start_worker(files, preload_modules), False
        try:
            if is_complete := run_program(worker, restart_count):
                return worker
        finally:
            if not is_complete:
                worker.close()
    raise WorkerStoppedError
