"""The audit hook, which refuses operations with a clear message and logs them. Determined code can bypass it."""

import os
import re
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from beadbox.execution.sandbox.broker import BrokerClient
from beadbox.execution.sandbox.path_policy import READABLE_PROC_FILES, Access, PathPolicy
from beadbox.execution.sandbox.refusals import Refusal, RefusalLog

EVENTS_BY_CODE = {
    "refused-network": "socket.connect socket.bind socket.sendto socket.sendmsg socket.getaddrinfo",
    "refused-subprocess": "subprocess.Popen os.system os.exec os.spawn os.posix_spawn os.fork os.forkpty os.startfile "
    "_winapi.CreateProcess",
    "refused-signal": "os.kill os.killpg signal.pthread_kill _winapi.TerminateProcess",
    "refused-registry": "winreg.CreateKey winreg.SetValue winreg.DeleteKey winreg.DeleteValue",
}
REFUSED_EVENTS = {event: code for code, events in EVENTS_BY_CODE.items() for event in events.split()}
# How many of an event's first arguments are paths that it changes.
CHANGED_PATH_COUNTS = dict.fromkeys(("os.rename", "os.link", "os.symlink", "_winapi.CopyFile2"), 2) | dict.fromkeys(
    ("os.remove", "os.mkdir", "os.rmdir", "os.chmod", "os.chown", "os.truncate", "os.utime", "sqlite3.connect"), 1
)
WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_TRUNC | os.O_CREAT | os.O_APPEND
# Libraries probe these directories without being asked to.
PROBED_PATTERN = re.compile("/(proc|sys|dev|usr|Library|(private/)?(etc|var/db))/")


@dataclass
class AuditHook:
    path_policy: PathPolicy
    scratch_directory: Path
    allows_subprocesses: bool
    refusal_log: RefusalLog
    broker: BrokerClient | None

    def check_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            self._check_path(arguments[0], is_write=bool(arguments[2] & WRITE_FLAGS))
        elif event in ("os.listdir", "os.scandir"):
            self._check_path(arguments[0] or ".", is_write=False)
        elif event in CHANGED_PATH_COUNTS:
            for path in arguments[: CHANGED_PATH_COUNTS[event]]:
                self._check_path(path, is_write=True)
            if self.broker and event in ("os.chmod", "os.utime"):
                self.broker.change_metadata(event, *arguments)
        elif (code := REFUSED_EVENTS.get(event)) and not self._is_exempt(code):
            is_probe = _is_called_from("_find_and_load") or (code == "refused-subprocess" and self._is_library_call())
            self._raise_refusal(Refusal(code), is_probe)

    def _is_exempt(self, code: str) -> bool:
        if self.allows_subprocesses and code == "refused-subprocess":
            return True
        if self.allows_subprocesses and code == "refused-signal":
            return _is_called_from("send_signal", "terminate")  # how `subprocess` and `multiprocessing` end a child
        return _is_called_from("socketpair")  # on Windows, asyncio's socket pair uses the loopback interface

    def _is_library_call(self) -> bool:
        """Whether a library starts the program for itself, as `platform` does `uname`, and not for the notebook."""
        for frame, _ in traceback.walk_stack(sys._getframe()):
            module_name = frame.f_globals.get("__name__", "")
            if module_name not in (__name__, "subprocess", "os"):
                is_installed = self.path_policy.is_readable(frame.f_code.co_filename)
                return is_installed and not module_name.startswith(("IPython", "pexpect", "ptyprocess"))
        return False

    def _check_path(self, argument: Any, is_write: bool) -> None:
        if isinstance(argument, int) or argument == os.devnull:
            return
        path = Path(os.path.realpath(os.fsdecode(argument)))
        access = self.path_policy.get_access(path)
        is_proc_file = str(path.parent) == f"/proc/{os.getpid()}" and path.name in READABLE_PROC_FILES
        is_readable = access is Access.READABLE or is_proc_file
        if path.is_relative_to(self.scratch_directory) or (is_readable and not is_write):
            return
        # An import tries every directory of `sys.path`, and a traceback opens the source of every frame.
        is_protected = access is Access.PROTECTED
        is_python_probe = _is_called_from("updatecache") or (not is_protected and _is_called_from("_find_and_load"))
        is_library_probe = not is_protected and not is_write and bool(PROBED_PATTERN.match(str(path)))
        if is_library_probe and not os.path.exists(path):  # noqa: PTH110 (before Python 3.14 `Path.exists` can raise)
            return  # the library expects FileNotFoundError
        # Only the file name: the student may see it, and need not learn the teacher's directories.
        refusal = Refusal("refused-write" if is_write else "refused-read", path.name or str(path))
        self._raise_refusal(refusal, is_python_probe or is_library_probe)

    def _raise_refusal(self, refusal: Refusal, is_probe: bool) -> None:
        if not is_probe:
            self.refusal_log.report_refusal(refusal)
        elif not _is_called_from("updatecache", "find_spec"):
            self.refusal_log.record_probe(refusal)
        raise refusal.create_error()


def _is_called_from(*function_names: str) -> bool:
    return any(frame.f_code.co_name.endswith(function_names) for frame, _ in traceback.walk_stack(sys._getframe()))
