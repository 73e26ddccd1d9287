"""The process from which workers fork. It is a new interpreter, so it never holds a solution, seed or submission."""

import contextlib
import json
import os
import pickle
import signal
import socket

from beadbox.execution.sandbox import Sandbox
from beadbox.execution.worker.server import import_modules, run_worker

COMMAND_BYTES = 512  # a command is a JSON array, padded to this size
STILL_RUNNING = 256  # above any exit status


def main(mode: str, encoded_config: str) -> None:
    """Serve commands on stdin if `mode` is "fork". On a platform without fork, this process is itself the worker."""
    config = pickle.loads(bytes.fromhex(encoded_config))
    input_descriptor, output_descriptor = os.dup(0), os.dup(1)
    null_descriptor = os.open(os.devnull, os.O_RDWR)
    os.dup2(null_descriptor, 0)
    os.dup2(null_descriptor, 1)
    import_modules(config.preload_modules, config.runs_cells)
    if mode == "fork":
        os.close(output_descriptor)
        _serve_commands(socket.socket(fileno=input_descriptor), Sandbox(config))
        os._exit(0)  # the grader is waiting, and nothing needs finalizing
    run_worker(input_descriptor, output_descriptor, Sandbox(config))


def _serve_commands(connection: socket.socket, sandbox: Sandbox) -> None:
    """A worker is reaped only after the grader has released it, so its pid never names another process."""
    running_pids: set[int] = set()
    released_pids: set[int] = set()
    try:
        while True:
            command, pipes, _, _ = socket.recv_fds(connection, COMMAND_BYTES, 2, socket.MSG_WAITALL)
            match command and json.loads(command):
                case ["fork", modules]:
                    import_modules(modules)
                    if not (pid := os.fork()):
                        connection.close()
                        os.setsid()
                        run_worker(pipes[0], pipes[1], sandbox)
                    running_pids.add(pid)
                    for pipe in pipes:
                        os.close(pipe)
                    connection.sendall(pid.to_bytes(4, "big"))
                case ["poll", pid]:
                    connection.sendall(_get_returncode(pid).to_bytes(4, "big", signed=True))
                case ["release", pid]:
                    running_pids.remove(pid)
                    released_pids = {child for child in released_pids | {pid} if not os.waitpid(child, os.WNOHANG)[0]}
                case _:  # the grader has closed the connection
                    return
    finally:
        for pid in running_pids:
            kill_process_group(pid)
        for pid in running_pids | released_pids:
            os.waitpid(pid, 0)


def _get_returncode(pid: int) -> int:
    """Return the child's exit status, its negated signal number or STILL_RUNNING, without reaping it."""
    if not hasattr(os, "waitid"):  # macOS before Python 3.13
        return 0
    if status := os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        return status.si_status if status.si_code == os.CLD_EXITED else -status.si_status
    return STILL_RUNNING


def kill_process_group(pid: int) -> None:
    for kill in (os.kill, os.killpg):  # a worker has no group until it has called `setsid`
        with contextlib.suppress(ProcessLookupError, PermissionError):
            kill(pid, signal.SIGKILL)
