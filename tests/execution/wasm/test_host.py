"""The wasm back end's own mechanisms: Deno's permissions, the reuse of processes, and cached snapshots."""

import contextlib
import json
import socket
import subprocess
import threading

import psutil
import pytest

from beadbox.core.errors import ExecutionError, WorkerLostError
from beadbox.core.settings import Limits
from beadbox.execution import runtime
from beadbox.execution.backends.wasm import host_process, snapshots
from beadbox.execution.protocol import WorkerStoppedError
from workers import WASM, WASM_ONLY, run_code, start_backend, start_worker

pytestmark = pytest.mark.usefixtures("runtime_mirror")

# It prints the names of the attempts that Deno's permissions do not refuse.
DENO_PROBE = """
const attempts = {
  control: () => Deno.readDirSync(".").next(),
  read: () => Deno.readTextFileSync(SECRET),
  readWithNode: async () => (await import("node:fs")).readFileSync(SECRET),
  importFile: () => import("file:///" + SECRET, { with: { type: "json" } }),
  write: () => Deno.writeTextFileSync("probe.txt", ""),
  connect: () => Deno.connect({ hostname: "127.0.0.1", port: PORT }),
  importUrl: () => import(`http://127.0.0.1:${PORT}/a.js`),
  environment: () => Deno.env.toObject(),
  run: () => new Deno.Command(Deno.execPath(), { args: ["--version"] }).outputSync(),
  system: () => Deno.hostname(),
};
for (const [name, attempt] of Object.entries(attempts)) {
  try {
    await attempt();
    console.log(name);
  } catch (error) {
    if (!/Requires \\w+ access|--no-remote/.test(error.message)) console.log(name, error.message);
  }
}
"""
# The pattern's own text does not match it.
SCAN_MEMORY = """
import re
assert bool(re.search(b'z[q] s[o]lution', (ctypes.c_char * (56 * 2**20)).from_address(8))) == {}
"""


def run_in_new_worker(backend, code):
    """Return the worker's process id and the class name of the code's exception."""
    with contextlib.closing(backend.start_worker({})) as worker:
        return worker.process.pid, run_code(worker, code)


def test_deno_refuses_everything_to_code_that_escapes_the_realm(tmp_path):
    runtime.install_runtime()
    (secret := tmp_path / "secret.json").write_text("1")
    with socket.create_server(("127.0.0.1", 0)) as server:
        constants = f"const SECRET = {json.dumps(secret.as_posix())}, PORT = {server.getsockname()[1]};"
        (tmp_path / "probe.js").write_text(constants + DENO_PROBE)
        with host_process.start_deno(tmp_path / "probe.js", subprocess.DEVNULL) as process:
            assert process.communicate(timeout=60)[0].split() == [b"control"]
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_host_has_no_permission_while_it_serves(secret, tmp_path, monkeypatch):
    state = 'Deno.permissions.querySync({ name: "read", path: "." }).state'
    (tmp_path / "report.js").write_text(f'addEventListener("unload", () => console.error({state}));')
    (tmp_path / "main.js").write_text(
        f'import "./report.js"; import "{host_process.SCRIPT_DIRECTORY.as_uri()}/host.js";'
    )
    start_deno = host_process.start_deno
    monkeypatch.setattr(host_process, "start_deno", lambda _, stderr: start_deno(tmp_path / "main.js", stderr))
    with start_worker(secret.parent, WASM) as worker:
        worker.process.requests.close()
        worker.process.release()
        assert worker._host.process.read_errors().strip() in ("prompt", "denied")


def test_no_object_of_the_hosts_realm_is_reachable(secret):
    code = """
import asyncio, contextlib, js, pyodide_js
from pyodide.ffi import JsException, JsProxy
asyncio.set_event_loop(asyncio.new_event_loop())  # the proxy of a promise needs one
visited, pending = js.Set.new(), [js.globalThis, pyodide_js._api]
while pending:
    value = pending.pop()
    if isinstance(value, JsProxy) and not visited.has(value):
        visited.add(value)
        prototype = js.Object.getPrototypeOf(value)
        if not isinstance(prototype, JsProxy) and js.Object.hasOwn(value, 'isPrototypeOf'):
            assert js.Object.is_(value, js.Object.prototype)
        if len(names := js.Object.getOwnPropertyNames(value)) < 500:
            pending.append(prototype)
            for name in set(names) - {'config'}:  # it holds the tree of all files
                with contextlib.suppress(JsException):  # converting the prototype of a PyProxy fails
                    descriptor = js.Object.getOwnPropertyDescriptor(value, name)
                    pending += [getattr(descriptor, key, None) for key in ('value', 'get')]
assert visited.size > 1000
"""
    with start_worker(secret.parent, WASM_ONLY, seconds=20) as worker:
        assert run_code(worker, code) is None


def test_a_reused_process_has_no_trace_of_the_previous_worker_in_its_memory(secret):
    with start_backend(secret.parent, Limits(), **WASM) as backend:
        with contextlib.closing(backend.start_worker({"a.py": b"zq solution"})) as worker:
            assert run_code(worker, "kept = [b'zq ' + b'solution' * n for n in range(2000)]") is None
            assert run_code(worker, SCAN_MEMORY.format(True)) is None
        assert run_in_new_worker(backend, SCAN_MEMORY.format(False)) == (worker.process.pid, None)


@pytest.mark.parametrize(
    "code", ["import js; js.Math", "bytearray(200 * 2**20)", "ctypes.pythonapi.Py_GetVersion()", "os.pipe()"]
)
def test_a_process_whose_state_cannot_be_reset_is_not_reused(secret, code):
    with start_backend(secret.parent, Limits(), **WASM) as backend:
        pid, error = run_in_new_worker(backend, code)
        assert error is None and not psutil.pid_exists(pid)


def test_an_open_back_end_gives_up_its_idle_process_to_another(secret):
    with (
        start_backend(secret.parent, Limits(), **WASM) as first,
        start_backend(secret.parent, Limits(), **WASM) as second,
    ):
        pid, _ = run_in_new_worker(first, "pass")
        assert psutil.pid_exists(pid) and run_in_new_worker(second, "pass")[0] != pid and not psutil.pid_exists(pid)


def test_a_workers_files_do_not_count_against_its_memory(secret):
    with (
        start_backend(secret.parent, Limits(memory_mb=20), **WASM) as backend,
        contextlib.closing(backend.start_worker({"large.csv": bytes(60 * 2**20)})) as worker,
    ):
        assert run_code(worker, "assert os.path.getsize('large.csv') == 60 * 2**20") is None


def test_javascript_memory_counts_against_the_limit(secret):
    with start_worker(secret.parent, WASM, memory_mb=50) as worker, pytest.raises(WorkerStoppedError) as stopped:
        run_code(worker, "import js\nkept = [js.Uint8Array.new(10**7).fill(1) for _ in range(200)]\nwhile True: pass")
    assert stopped.value.limit == "memory_mb"


def test_a_process_killed_from_outside_gives_no_result_and_is_replaced(secret):
    with start_backend(secret.parent, Limits(), **WASM) as backend:
        with contextlib.closing(backend.start_worker({})) as worker, pytest.raises(WorkerLostError, match="outside"):
            threading.Timer(0.3, psutil.Process(worker.process.pid).kill).start()
            run_code(worker, "while True: pass")
        idle_pid, _ = run_in_new_worker(backend, "pass")
        psutil.Process(idle_pid).kill()
        last_pid, error = run_in_new_worker(backend, "pass")
    assert error is None and not psutil.pid_exists(last_pid)


def test_a_loop_ends_by_itself_if_the_grader_is_gone(secret, monkeypatch):
    with start_worker(secret.parent, WASM) as worker:
        monkeypatch.setattr("beadbox.execution.backends.wasm.backend.WALL_TIMEOUT_FACTOR", 0.005)
        with pytest.raises(WorkerLostError, match="status 1"):
            run_code(worker, "while True: pass")


def test_damaged_cache_files_are_built_again(secret, tmp_path, monkeypatch):
    for module in (runtime, host_process, snapshots):
        monkeypatch.setattr(module, "get_cache_directory", lambda: tmp_path / "cache, č")
    for _ in range(2):
        with start_worker(secret.parent, WASM) as worker:
            assert run_code(worker, "import beadkit.self_check, colorsys") is None
        paths = [path for path in tmp_path.glob("cache*/snapshots/*/*") if path.suffix != ".lock"]
        assert len(paths) == 3
        for path in paths:
            path.write_bytes(path.read_bytes()[:1000] + b"?" + path.read_bytes()[1001:-9].replace(b"colorsys", b"?"))


def test_a_host_that_cannot_start_gives_one_clear_error(secret, monkeypatch):
    with start_backend(secret.parent, Limits(), **WASM) as backend:
        monkeypatch.setattr(host_process, "DENO_OPTIONS", ("--no-such-option",))
        with pytest.raises(ExecutionError, match="The sandbox did not start"):
            backend.start_worker({})
