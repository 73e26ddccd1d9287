"""Confining a worker process. `docs/safety.md` says what this protects and what it does not."""

import functools
import os
import signal
import sys
from pathlib import Path

from beadbox.execution.sandbox.audit import AuditHook
from beadbox.execution.sandbox.broker import BrokerClient
from beadbox.execution.sandbox.path_policy import PathPolicy
from beadbox.execution.sandbox.refusals import RefusalLog
from beadbox.execution.worker.config import Guard, WorkerConfig

if sys.platform == "linux":
    from beadbox.execution.sandbox import linux
    from beadbox.execution.sandbox.linux import LandlockSandbox as KernelSandbox
elif sys.platform == "darwin":
    from beadbox.execution.sandbox.macos import SeatbeltSandbox as KernelSandbox


@functools.cache
def get_unavailable_reason() -> str | None:
    """Return why this computer's kernel cannot confine a worker, or None if it can."""
    if sys.platform == "linux":
        return linux.get_unavailable_reason()
    return None if sys.platform == "darwin" else "the process back end has no sandbox on this system"


class Sandbox:
    """Created once in the fork server, and entered by each worker."""

    def __init__(self, config: WorkerConfig) -> None:
        self.config, self.path_policy = config, PathPolicy(config.protected_paths, config.allows_subprocesses)
        self._kernel_sandbox = KernelSandbox(self.path_policy, config) if Guard.KERNEL in config.guards else None
        if os.name == "posix" and sys.platform != "emscripten":
            from beadbox.execution.sandbox.parallelism import configure_multiprocessing

            configure_multiprocessing(config.allows_subprocesses)

    def confine_process(self, scratch_directory: Path, broker: BrokerClient | None) -> RefusalLog:
        """Apply the guards to the current process, irreversibly."""
        if self._kernel_sandbox:
            self._kernel_sandbox.confine_process(scratch_directory)
        os.dup2(1, 2)  # from here on nothing may reach the teacher's terminal
        allows_subprocesses = self.config.allows_subprocesses
        refusal_log = RefusalLog(scratch_directory, allows_subprocesses)
        linux_broker = broker if self._kernel_sandbox and sys.platform == "linux" else None
        if linux_broker and allows_subprocesses:
            os.kill = linux_broker.send_signal
        if Guard.AUDIT_HOOK in self.config.guards:
            hook = AuditHook(self.path_policy, scratch_directory, allows_subprocesses, refusal_log, linux_broker)
            sys.addaudithook(hook.check_event)
            # It has no audit event, and a worker's own SIGKILL would look like one from outside.
            signal.raise_signal = lambda signal_number, /: os.kill(os.getpid(), signal_number)
        return refusal_log
