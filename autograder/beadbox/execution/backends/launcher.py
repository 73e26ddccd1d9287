"""Starting and killing worker processes: forked from a fork server, or spawned on a platform without fork."""

import contextlib
import json
import os
import pickle
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

lazy import psutil

import beadbox
from beadbox.core.errors import ExecutionError, WorkerLostError
from beadbox.execution.backends.interpreter import Interpreter
from beadbox.execution.codec import PICKLE_PROTOCOL
from beadbox.execution.worker.config import WorkerConfig
from beadbox.execution.worker.fork_server import COMMAND_BYTES, STILL_RUNNING, kill_process_group

CAN_FORK = hasattr(os, "fork")
# A worker inherits only these. Python needs the first three to start. On Windows matplotlib finds its font list by the
# others, which the worker replaces before it runs a submission.
INHERITED_VARIABLES = ("SYSTEMROOT", "PYTHONHOME", "LD_LIBRARY_PATH", "USERPROFILE", "TEMP")
FIXED_VARIABLES = frozendict(
    dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
    PYTHONHASHSEED="0",
    PYTHONUTF8="1",
    MPLBACKEND="agg",
    JOBLIB_MULTIPROCESSING="0",  # scikit-learn's `n_jobs` then runs its jobs sequentially
    MALLOC_ARENA_MAX="1",  # glibc reserves 64 MB for each thread's arena, which counts against RLIMIT_AS
    LOGNAME="student",  # for `getpass.getuser`, since /etc/passwd is unreadable
)
# It imports our two packages without adding their parent, which may be our site-packages, to `sys.path`.
BOOTSTRAP = """import sys
parent, mode, config, *sys.path[:] = sys.argv[1:]
del sys.argv[1:]
from importlib import machinery, util
for name in ("beadkit", "beadbox"):
    spec = machinery.PathFinder.find_spec(name, [parent])
    sys.modules[name] = util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
from beadbox.execution.worker.fork_server import main
main(mode, config)"""


@dataclass
class WorkerProcess:
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    kill: Callable[[], None]
    release: Callable[[], object]  # afterwards `pid` may name another process
    poll: Callable[[], int | None]  # as `subprocess.Popen.poll`
    has_launcher: bool = False  # on Windows a venv's python.exe only starts the real interpreter

    def close(self) -> None:
        self.kill()
        for pipe in (self.requests, self.replies):
            with contextlib.suppress(OSError):
                pipe.close()
        self.release()


class ForkServerClient:
    def __init__(self, interpreter: Interpreter, config: WorkerConfig) -> None:
        self._lock = threading.Lock()
        self._socket, server_socket = socket.socketpair()
        with server_socket:
            options = {"stdin": server_socket, "stdout": subprocess.DEVNULL, "start_new_session": True}
            self.process = _start_interpreter(interpreter, "fork", config, **options)

    def fork_worker(self, preload_modules: Sequence[str]) -> WorkerProcess:
        (request_reader, request_writer), (reply_reader, reply_writer) = os.pipe(), os.pipe()
        pipes = os.fdopen(request_writer, "wb"), os.fdopen(reply_reader, "rb")
        try:
            pid = self._send_query(["fork", preload_modules], request_reader, reply_writer)
        finally:
            os.close(request_reader)
            os.close(reply_writer)

        def release_worker() -> None:
            with self._lock, contextlib.suppress(OSError):  # after Ctrl-C the fork server has exited first
                self._send_command(["release", pid])

        def poll_worker() -> int | None:
            returncode = self._send_query(["poll", pid])
            return None if returncode == STILL_RUNNING else returncode

        return WorkerProcess(pid, *pipes, lambda: kill_process_group(pid), release_worker, poll_worker)

    def _send_query(self, command: list[object], *descriptors: int) -> int:
        with self._lock, contextlib.suppress(ConnectionError):
            self._send_command(command, *descriptors)
            if reply := self._socket.recv(4, socket.MSG_WAITALL):
                return int.from_bytes(reply, signed=True)
        if (returncode := self.process.wait()) < 0:
            raise WorkerLostError(f"the fork server was killed by signal {-returncode}")
        raise ExecutionError("The process that runs students' code has stopped. No mark was changed; grade again.")

    def _send_command(self, command: list[object], *descriptors: int) -> None:
        socket.send_fds(self._socket, [json.dumps(command).encode().ljust(COMMAND_BYTES)], descriptors)

    def close(self) -> None:
        with self._lock:
            self._socket.close()
        self.process.wait()


class Launcher:
    def __init__(self, interpreter: Interpreter, config: WorkerConfig) -> None:
        self._interpreter, self._config, self._lock = interpreter, config, threading.Lock()
        self._fork_server = ForkServerClient(interpreter, config) if CAN_FORK else None

    def start_process(self, preload_modules: Sequence[str]) -> WorkerProcess:
        if not self._fork_server:
            config = replace(self._config, preload_modules=[*self._config.preload_modules, *preload_modules])
            return _spawn_worker(self._interpreter, config)
        with self._lock:
            if (self._fork_server.process.poll() or 0) < 0:  # killed by a signal, which costs only its current workers
                self._fork_server = ForkServerClient(self._interpreter, self._config)
        return self._fork_server.fork_worker(preload_modules)

    def close(self) -> None:
        with self._lock:
            if self._fork_server:
                self._fork_server.close()


def _spawn_worker(interpreter: Interpreter, config: WorkerConfig) -> WorkerProcess:
    child = _start_interpreter(interpreter, "spawn", config, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert child.stdin and child.stdout
    pipes, has_launcher = (child.stdin, child.stdout), sys.platform == "win32"
    return WorkerProcess(child.pid, *pipes, lambda: _kill_tree(child), child.wait, child.poll, has_launcher)


def _start_interpreter(interpreter: Interpreter, mode: str, config: WorkerConfig, **options: Any) -> subprocess.Popen:
    environment = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ} | FIXED_VARIABLES
    if interpreter.setting:
        environment.pop("PYTHONHOME", None)  # it describes beadbox's interpreter
    if sys.platform == "win32":  # conda's Python finds its libraries by PATH
        environment["PATH"] = os.pathsep.join([interpreter.base_prefix, f"{interpreter.base_prefix}/Library/bin"])
    arguments = [str(Path(beadbox.__file__).parent.parent), mode, pickle.dumps(config, PICKLE_PROTOCOL).hex()]
    flags = ["-P"] if interpreter.version_info >= (3, 11) else []  # Python 3.13 imports before BOOTSTRAP sets the path
    command = [interpreter.executable, *flags, "-c", BOOTSTRAP, *arguments, *interpreter.search_path]
    return subprocess.Popen(command, env=environment, **options)


def _kill_tree(child: subprocess.Popen) -> None:
    """Kill `child`, which may be only a launcher, and its descendants."""
    if child.returncode is not None:  # reaped, so its pid may name another process
        return
    with contextlib.suppress(psutil.Error):
        for descendant in psutil.Process(child.pid).children(recursive=True):
            descendant.kill()
            if psutil.WINDOWS:  # its working directory cannot be removed until it has exited
                descendant.wait(1)
    child.kill()
