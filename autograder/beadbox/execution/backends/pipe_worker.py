"""What the workers of both back ends share: a monitored process that answers requests on a pipe."""

import abc
import time

from beadbox.core.errors import WorkerLostError
from beadbox.core.settings import Limits
from beadbox.execution import codec
from beadbox.execution.backends.launcher import WorkerProcess
from beadbox.execution.backends.resource_monitor import RequestUsage, ResourceMonitor
from beadbox.execution.protocol import Request, WorkerStoppedError
from beadbox.execution.worker.framing import MessageTooLongError
from beadkit.diagnostics import Diagnostic

# SIGHUP, SIGKILL and SIGTERM, by number since Windows lacks two. A worker can send itself none of them.
EXTERNAL_SIGNALS = (1, 9, 15)
POLL_INTERVAL, STARTUP_TIMEOUT = 0.002, 120
STARTUP_ERROR = "The sandbox did not start, so no student's code was run."


class PipeWorker(abc.ABC):
    def __init__(
        self, process: WorkerProcess, monitor: ResourceMonitor, limits: Limits, time_factor: float = 1
    ) -> None:
        """`time_factor` seconds in the worker count as one."""
        self.process, self.limits, self._monitor, self._time_factor = process, limits, monitor, time_factor
        self.refusals: list[Diagnostic] = []
        self.elapsed_seconds = 0.0
        self.memory_baseline: int | None = None  # None if the monitor does not enforce `memory_mb`

    @abc.abstractmethod
    def convert_inputs(self, request: Request) -> Request:
        """Return `request` with inputs that the worker's libraries can unpickle."""

    @abc.abstractmethod
    def transfer_messages(self, message: bytes, usage: RequestUsage) -> dict[str, object]:
        """Send `message`, and return the parsed reply."""

    def send_request[Response](self, request: Request[Response], timeout: float | None = None) -> Response:
        message = codec.encode_request(self.convert_inputs(request))
        reply = self.exchange_messages(message, timeout or self.limits.seconds)
        self.refusals = codec.decode_refusals(reply)
        return codec.decode_response(request, reply, self.limits.result_depth)

    def exchange_messages(self, message: bytes, timeout: float) -> dict[str, object]:
        usage = RequestUsage(self.process, self.limits, timeout * self._time_factor, self.memory_baseline)
        with self._monitor.track_request(usage):
            try:
                reply = self.transfer_messages(message, usage)
            except MessageTooLongError:
                raise WorkerStoppedError("output_mb") from None
            except EOFError, OSError:
                raise self._diagnose_exit(usage) from None
            finally:
                self.elapsed_seconds += usage.charged_seconds / self._time_factor
        if usage.is_killed:  # just as it replied: the next request would mistake that for a signal from outside
            raise self._diagnose_exit(usage)
        if usage.exceeds_memory_limit():  # most requests end before the first sample
            raise WorkerStoppedError("memory_mb")
        return reply

    def is_external_exit(self, returncode: int) -> bool:
        return -returncode in EXTERNAL_SIGNALS

    def _diagnose_exit(self, usage: RequestUsage) -> Exception:
        """Return the exception for a worker whose pipe has closed. One that only closed it runs into its time limit."""
        returncode = None
        while not usage.is_killed and (returncode := self.process.poll()) is None:
            time.sleep(POLL_INTERVAL)
        if usage.is_killed and not usage.exceeded_limit:
            cpu_time = f"{usage.charged_seconds:.1f} s of CPU time"
            return WorkerLostError(f"the computer is overloaded: a worker got only {cpu_time}")
        if not usage.exceeded_limit and returncode is not None and self.is_external_exit(returncode):
            cause = f"by signal {-returncode}" if returncode < 0 else f"with status {returncode}"
            return WorkerLostError(f"a worker was killed from outside {cause}; memory may be low")
        return WorkerStoppedError(usage.exceeded_limit)
