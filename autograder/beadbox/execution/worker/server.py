"""The main loop of a worker: it enters the sandbox, then serves encoded requests."""

import contextlib
import gc
import importlib
import json
import os
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from beadbox.execution.sandbox import Sandbox
from beadbox.execution.sandbox.broker import BrokerClient
from beadbox.execution.worker.framing import receive_message, send_message
from beadbox.execution.worker.handler import RequestHandler
from beadbox.execution.worker.requests import MAX_REFUSALS, CallFunction, decode_request


def import_modules(modules: Sequence[str], runs_cells: bool = False) -> None:
    for module in modules:
        with contextlib.suppress(ImportError):  # the submission's import will report it
            importlib.import_module(module)
    if runs_cells:
        importlib.import_module("beadbox.execution.worker.preload")
    gc.freeze()  # otherwise each worker's garbage collector would visit, and after a fork copy, all these modules


def write_scratch_files(directory: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)


class RequestServer:
    """Creating it confines the current process to `scratch_directory`."""

    def __init__(self, sandbox: Sandbox, scratch_directory: Path, broker: BrokerClient | None = None) -> None:
        config = sandbox.config
        os.chdir(scratch_directory)
        os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), str(scratch_directory)))
        tempfile.tempdir = str(scratch_directory)
        # Python 3.15 lists every directory of `sys.path` to print a traceback, and fails at an unreadable one.
        sys.path[:] = filter(sandbox.path_policy.is_readable, sys.path)
        self._handler = RequestHandler(scratch_directory, config.output_bytes, config.result_depth, config.result_items)
        self._refusal_log = sandbox.confine_process(scratch_directory, broker)

    def serve_request(self, message: bytes) -> bytes:
        request = decode_request(message)
        reply = self._handler.handle_request(request)
        refusals = self._refusal_log.finish_request(reply.content, reply.has_error, isinstance(request, CallFunction))
        return json.dumps(reply.content | {"refused": refusals[:MAX_REFUSALS]}).encode()


def run_worker(request_descriptor: int, reply_descriptor: int, sandbox: Sandbox) -> None:
    """Serve requests until the grader closes the pipe, then exit the process."""
    try:
        _serve_requests(os.fdopen(request_descriptor, "rb"), os.fdopen(reply_descriptor, "wb"), sandbox)
    except EOFError:
        pass
    except BaseException as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
    finally:
        os._exit(0)


def _serve_requests(requests: IO[bytes], replies: IO[bytes], sandbox: Sandbox) -> None:
    scratch_directory = Path(receive_message(requests).decode())
    if sandbox.config.allows_subprocesses and os.name == "posix":
        os.register_at_fork(after_in_child=lambda: _detach_pipes(requests, replies))
    server = RequestServer(sandbox, scratch_directory, BrokerClient(requests, replies))
    send_message(replies, b"{}")  # the grader sends no code before this confirms that the sandbox is active
    while True:
        send_message(replies, server.serve_request(receive_message(requests)))


def _detach_pipes(*pipes: IO[bytes]) -> None:
    """A forked child must neither answer requests nor hide the worker's exit by holding its pipes open."""
    with Path(os.devnull).open("r+b") as null_device:
        for pipe in pipes:
            os.dup2(null_device.fileno(), pipe.fileno(), inheritable=False)
