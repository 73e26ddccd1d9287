"""Starting the Deno process of `host.js`, and exchanging messages with it."""

import contextlib
import enum
import os
import subprocess
import tempfile
from pathlib import Path

import msgspec
lazy import deno

from beadbox.core.errors import ExecutionError
from beadbox.execution.backends.launcher import WorkerProcess
from beadbox.execution.protocol import WorkerStoppedError
from beadbox.execution.runtime import get_cache_directory
from beadbox.execution.worker.framing import receive_message, send_message

SCRIPT_DIRECTORY = Path(__file__).parent
REALM_SCRIPTS = ("file_system.js", "linker_log.js", "realm.js")
# The working directory is the cache directory. By default Deno would import modules from several hosts.
DENO_OPTIONS = (
    *("--allow-read=.", "--deny-import", "--no-prompt", "--no-remote", "--no-npm"),
    *("--no-config", "--no-lock", "--no-code-cache", "--quiet"),
    # The stack, in KB, allows Python's recursion limit even when each call passes through C. Each process compiles
    # anew, so the other two flags optimize only the hottest functions; the defaults double the time for a class.
    "--v8-flags=--stack-size=3500,--no-wasm-inlining,--wasm-tiering-budget=500000000",
)
DENO_VARIABLES = frozendict(DENO_DIR="deno", DENO_NO_PACKAGE_JSON="1", DENO_NO_UPDATE_CHECK="1", NO_COLOR="1")
INHERITED_VARIABLES = ("SYSTEMROOT", "TZ")


class MessageKind(enum.IntEnum):
    """The first byte of a message from the host."""

    REPLY = 0
    TAINTED = 1  # the worker is about to change state that the host cannot reset
    STOPPED = 2  # followed by the name of the exceeded limit, if any


def start_deno(script: Path, stderr: int) -> subprocess.Popen[bytes]:
    """Start `script` with no permission but to read the cache directory."""
    environment = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ} | DENO_VARIABLES
    try:
        return subprocess.Popen(
            [deno.find_deno_bin(), "run", *DENO_OPTIONS, script],
            cwd=get_cache_directory(),
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            # Ctrl-C must not end it first, which would look like a submission's crash.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    except (OSError, ImportError) as error:
        raise ExecutionError(
            f"Deno, which runs the sandbox, did not start ({error}). Install beadbox again."
        ) from error


class HostProcess:
    def __init__(self, config: dict[str, object]) -> None:
        self.is_tainted = False
        self._error_file = tempfile.TemporaryFile()  # noqa: SIM115 (closed in `close`)
        child = start_deno(SCRIPT_DIRECTORY / "host.js", self._error_file.fileno())
        assert child.stdin and child.stdout
        self.process = WorkerProcess(child.pid, child.stdin, child.stdout, child.kill, child.wait, child.poll)
        scripts = [(SCRIPT_DIRECTORY / name).read_text("utf-8") for name in REALM_SCRIPTS]
        with contextlib.suppress(OSError):  # `receive_reply` reports an early exit
            send_message(child.stdin, msgspec.json.encode(config | {"scripts": scripts}))

    def send_request(self, message: bytes, is_first: bool, wall_timeout: float) -> None:
        """The first message of a worker resets the host. It exits if a request outlasts `wall_timeout` seconds."""
        milliseconds = int(min(1000 * wall_timeout, 2**31 - 1))
        send_message(self.process.requests, bytes([not is_first]) + milliseconds.to_bytes(4) + message)

    def receive_reply(self, max_bytes: int = 2**32) -> bytes:
        while (message := receive_message(self.process.replies, max_bytes + 1))[:1] == bytes([MessageKind.TAINTED]):
            self.is_tainted = True
        if message[:1] != bytes([MessageKind.REPLY]):
            raise WorkerStoppedError("output_mb" if message[1:] == b"output_mb" else None)
        return message[1:]

    def read_errors(self) -> str:
        self._error_file.seek(0)
        return self._error_file.read(10_000).decode(errors="replace")

    def close(self) -> None:
        self.process.close()
        self._error_file.close()
