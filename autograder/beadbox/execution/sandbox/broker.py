"""Operations that the grader performs for a Linux worker, whose seccomp filter cannot check their pid or path."""

import contextlib
import json
import os
import signal
import threading
from pathlib import Path
from typing import IO, Any

from beadbox.execution.worker.framing import receive_message, send_message


class BrokerClient:
    """The worker's side. It sends `{"broker": [operation, target, *arguments]}` ahead of the current reply."""

    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._requests, self._replies, self._worker_pid = requests, replies, os.getpid()
        self._send_signal_directly = os.kill

    def send_signal(self, pid: int, signal_number: int, /) -> None:
        """Replaces `os.kill`, so that `Pool.terminate` and `Popen.kill` work."""
        try:
            os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        except OSError:  # not a child
            self._send_signal_directly(pid, signal_number)
        else:
            self._send_operation("os.kill", pid, signal_number)

    def change_metadata(self, event: str, path: Any, *arguments: Any) -> None:
        """Handle an `os.chmod` or `os.utime` audit event. The system call that follows it does nothing."""
        *values, dir_fd = arguments
        if isinstance(path, int) or dir_fd != -1:
            return
        os.lstat(path)  # `Path.touch` creates a file only after FileNotFoundError
        # Only the thread that serves requests may read the acknowledgement.
        if threading.get_native_id() == self._worker_pid:
            self._send_operation(event, os.path.realpath(os.fsdecode(path)), *values)
            receive_message(self._requests)

    def _send_operation(self, *operation: Any) -> None:
        send_message(self._replies, json.dumps({"broker": operation}, default=float).encode())


def perform_operation(operation: Any, worker_pid: int, scratch_directory: Path, requests: IO[bytes]) -> None:
    """The grader's side. `operation` is untrusted: it is ignored unless its target belongs to the worker."""
    import psutil  # which the worker's interpreter need not have

    match operation:
        case ["os.kill", int(pid), int(signal_number)]:
            with contextlib.suppress(psutil.Error, OSError, ValueError, OverflowError):
                # Not SIGSTOP, which the monitor takes for a suspension from outside.
                if signal_number <= signal.SIGTERM and psutil.Process(pid).ppid() == worker_pid:
                    os.kill(pid, signal_number)
        case [_, str(path), *values]:
            with contextlib.suppress(OSError, TypeError, ValueError, OverflowError):
                _change_metadata(path, values, scratch_directory)
            send_message(requests, b"")


def _change_metadata(path: str, values: list[Any], scratch_directory: Path) -> None:
    # Checked and changed through one descriptor, so that a symbolic link swapped in meanwhile has no effect.
    descriptor = os.open(path, os.O_PATH)
    try:
        target = Path(f"/proc/self/fd/{descriptor}")
        if scratch_directory not in target.readlink().parents:
            return
        match values:
            case [int(mode)]:
                target.chmod(mode & 0o777 | (0o700 if target.is_dir() else 0))  # a directory must stay removable
            case [None, list(nanoseconds)]:
                os.utime(target, ns=tuple(nanoseconds))
            case [seconds, None]:
                os.utime(target, seconds and tuple(seconds))
    finally:
        os.close(descriptor)
