"""Grading on a Dask cluster. Each Dask worker gets the assignment as bytes, and uses the same grader and sandbox."""

import contextlib
import importlib.util
import logging
import pickle
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, InvalidStateError
from typing import Any

lazy import distributed

from beadbox import __version__
from beadbox.core.errors import BeadboxError, ExecutionError, NoSandboxError
from beadbox.core.results import GradedSubmission
from beadbox.grading.pipeline import Grader, GraderFactory, GraderMethod

# Seconds to wait for the scheduler to respond, and for a worker to return once none is left.
SCHEDULER_TIMEOUT, WORKER_TIMEOUT = 10, 20
POLL_INTERVAL = 1


@contextlib.contextmanager
def open_cluster(address: str, factory: GraderFactory) -> Iterator[tuple[Callable[..., Future[GradedSubmission]], int]]:
    """Yield a function that submits work, and how many submissions to keep pending. Futures raise ExecutionError."""
    if not importlib.util.find_spec("distributed"):
        raise ExecutionError("--scheduler needs Dask: install beadbox with its `dask` extra.")
    client_class = distributed.Client  # the import configures logging
    for logger_name in ("distributed", "distributed.client", "asyncio", "tornado"):
        logging.getLogger(logger_name).setLevel(logging.CRITICAL)  # they log a lost connection with tracebacks
    try:
        client = client_class(address, set_as_default=False, timeout=SCHEDULER_TIMEOUT)
    except (OSError, ValueError) as error:
        raise ExecutionError(f"No Dask scheduler answers at {address}: {error}") from error
    try:
        if not (thread_count := sum(client.nthreads().values())):
            raise ExecutionError(f"The Dask scheduler at {address} has no workers.")
        with contextlib.closing(ClusterSession(client, address, factory)) as session:
            yield session.submit_job, 4 * thread_count
    finally:
        with contextlib.suppress(TimeoutError):
            client.close(timeout=SCHEDULER_TIMEOUT)


class ClusterSession:
    """The futures of one grading. Dask itself would let them wait for a worker indefinitely."""

    def __init__(self, client: Any, address: str, factory: GraderFactory) -> None:
        self._client, self._address = client, address
        self._executor = client.get_executor(pure=False)
        # As a task and not scattered data, so that the scheduler can make it again when a worker dies.
        self._grader = client.submit(RemoteGrader, __version__, pickle.dumps(factory), pure=False)
        self._pending: set[Future[GradedSubmission]] = set()
        self._closed = threading.Event()
        threading.Thread(target=self._monitor_workers, daemon=True).start()

    def submit_job(self, method: GraderMethod, student: str, argument: object) -> Future[GradedSubmission]:
        future: Future[GradedSubmission] = Future()
        self._pending.add(future)
        future.add_done_callback(self._pending.discard)
        try:
            task = self._executor.submit(RemoteGrader.call_method, self._grader, method, student, argument)
        except Exception as error:  # the client has lost its scheduler
            self._fail_future(future, self._describe_error(error, student))
        else:
            task.add_done_callback(lambda _: self._copy_outcome(task, future, student))
        return future

    def _copy_outcome(self, task: Future[GradedSubmission], future: Future[GradedSubmission], student: str) -> None:
        try:
            graded = task.result()
        except Exception as error:
            self._fail_future(future, self._describe_error(error, student))
        else:
            with contextlib.suppress(InvalidStateError):
                future.set_result(graded)

    def _describe_error(self, error: Exception, student: str) -> str:
        if isinstance(error, BeadboxError):
            return str(error)
        if isinstance(error, distributed.KilledWorker):
            return f"Dask workers died repeatedly while grading {student}. Check their memory, then grade again."
        if isinstance(error, CancelledError) or self._client.status != "running":
            return f"The connection to the Dask scheduler at {self._address} was lost. Restart it, then grade again."
        return " ".join(f"The Dask cluster could not grade {student}: {type(error).__name__}: {error!s:.200}".split())

    def _fail_future(self, future: Future[GradedSubmission], message: str) -> None:
        with contextlib.suppress(InvalidStateError):  # already done
            future.set_exception(ExecutionError(message))

    def _monitor_workers(self) -> None:
        last_seen = time.monotonic()
        while not self._closed.wait(POLL_INTERVAL):
            with contextlib.suppress(Exception):  # an unresponsive scheduler has no usable worker
                if self._client.status == "running" and self._client.nthreads(callback_timeout=SCHEDULER_TIMEOUT):
                    last_seen = time.monotonic()
            if time.monotonic() - last_seen > WORKER_TIMEOUT:
                message = f"No worker of the Dask cluster at {self._address} has responded for {WORKER_TIMEOUT} s."
                for future in self._pending.copy():
                    self._fail_future(future, f"{message} Restart the workers, then grade again.")

    def close(self) -> None:
        self._closed.set()
        if self._client.status != "running":
            return
        with contextlib.suppress(Exception):  # a worker that misses this cleans up when it drops the task's result
            self._client.run(_close_grader, self._grader.key, on_error="ignore", callback_timeout=SCHEDULER_TIMEOUT)


class RemoteGrader:
    """A worker's grader, created on first use. It lasts as long as Dask keeps this object for a connected client."""

    def __init__(self, version: str, factory: bytes) -> None:
        self._arguments = version, factory
        self._grader: Grader | None = None
        self._lock, self._resources = threading.Lock(), contextlib.ExitStack()
        weakref.finalize(self, self._resources.close)

    def __reduce__(self) -> tuple[type, tuple[str, bytes]]:
        return RemoteGrader, self._arguments

    def call_method(self, method: GraderMethod, student: str, argument: object) -> GradedSubmission:
        with self._lock:
            self._grader = self._grader or self._open_grader(*self._arguments)
        return method(self._grader, student, argument)

    def _open_grader(self, version: str, factory: bytes) -> Grader:
        if version != __version__:
            raise ExecutionError(
                f"A worker has beadbox {__version__} and this computer has {version}. They must be the same."
            )
        try:
            return self._resources.enter_context(pickle.loads(factory)())
        except NoSandboxError as error:
            raise ExecutionError(f"A worker cannot run students' code safely: {error.reason}.") from None

    def close(self) -> None:
        self._resources.close()


def _close_grader(key: str, dask_worker: Any) -> None:
    if key in dask_worker.data:
        dask_worker.data[key].close()
