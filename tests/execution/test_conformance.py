"""What every back end must allow and refuse, tried on files, processes and loopback servers that the test makes."""

import contextlib
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import beadbox
from beadbox.core.settings import Limits
from beadbox.execution.protocol import RunCell, RunStatements, WorkerStoppedError
from support import CHECKOUT
from workers import (
    AUDIT_HOOK_MODES,
    KERNEL_MODES,
    WASM,
    WASM_ONLY,
    find_unrefused,
    run_code,
    start_backend,
    start_worker,
)

pytestmark = pytest.mark.usefixtures("runtime_mirror")
# The modes in which a refusal is a PermissionError. Without the hook, a wasm worker finds that nothing outside exists.
REFUSING_MODES = [*KERNEL_MODES, *AUDIT_HOOK_MODES, pytest.param(WASM, id="wasm")]
refusing_modes = pytest.mark.parametrize("mode", REFUSING_MODES)
all_modes = pytest.mark.parametrize("mode", [*REFUSING_MODES, pytest.param(WASM_ONLY, id="wasm-only")])
sandboxed_modes = pytest.mark.parametrize("mode", [KERNEL_MODES[0], pytest.param(WASM_ONLY, id="wasm-only")])


def list_successes(worker, attempts):
    return [code for code in attempts if run_code(worker, code) is None]


@contextlib.contextmanager
def open_unused_servers():
    """Yield the addresses of a TCP and a UDP server, and assert afterwards that nothing has reached them."""
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        yield tcp.getsockname(), udp.getsockname()
        for server, receive in ((tcp, tcp.accept), (udp, lambda: udp.recv(1))):
            server.setblocking(False)
            with pytest.raises(BlockingIOError):
                receive()


@refusing_modes
def test_ordinary_code_is_not_refused(secret, mode):
    with start_worker(secret.parent, mode | {"modules": ["numpy.random"]}) as worker:
        for code in (
            "import shutil; shutil.copy('data/given.csv', 'mine.csv'); assert open('mine.csv').read() == '1'",
            "import tempfile\nwith tempfile.TemporaryDirectory() as d: open(d + '/a', 'w').close()",
            "import threading; t = threading.Thread(target=print); t.start(); t.join()" * (mode != WASM),
            "import asyncio; asyncio.run(asyncio.sleep(0.01))",
            "import numpy; assert numpy.linalg.inv([[2.0]])[0, 0] == 0.5",
            "assert numpy.fft.fft([1.0, 1.0])[0] == 2",  # its shared library is not preloaded
            "import traceback; traceback.print_stack()",
            "assert os.urandom(16) != os.urandom(16)",
            "count = lambda n: n and sum(count(n - 1) for _ in [0]) + 1\nassert count(300) == 300",
        ):
            assert run_code(worker, code) is None, code
        assert run_code(worker, "count(10**6)") == "RecursionError"
        assert worker.refusals == []


@refusing_modes
def test_a_missing_module_raises_module_not_found_error(secret, mode, monkeypatch):
    monkeypatch.syspath_prepend(secret.parent)  # as `python -m beadbox` does in a course
    with start_worker(secret.parent, mode | {"runs_cells": True}) as worker:
        for code in ("import not_installed", "import os.not_there", "import beadbox.not_there"):
            assert run_code(worker, code) == "ModuleNotFoundError", code
        assert run_code(worker, "import traceback\ntry: import absent\nexcept: traceback.print_exc()") is None
        result = worker.send_request(RunCell("import not_installed", False, False, []), timeout=60)
        assert (result.error, result.text) == ("ModuleNotFoundError", "No module named 'not_installed'")


@refusing_modes
def test_worker_preload_modules_are_imported_and_seeded_before_the_first_request(secret, mode):
    with (
        start_backend(secret.parent, Limits(), **mode) as backend,
        contextlib.closing(backend.start_worker({}, ["numpy.random"])) as worker,
    ):
        assert run_code(worker, "assert sys.modules['numpy'].random.randint(100) == 44") is None


@refusing_modes
def test_backend_preload_modules_are_imported_before_the_first_request(secret, mode):
    with start_worker(secret.parent, mode | {"modules": ["numpy.random"]}) as worker:
        assert run_code(worker, "sys.modules['numpy.random']") is None


@all_modes
def test_files_outside_the_scratch_directory_cannot_be_read_or_changed(secret, tmp_path, mode):
    (private_file := tmp_path / "letter.txt").write_text("private")
    status_before = secret.stat()
    package_files = [Path(beadbox.__file__).with_name("declare.py"), CHECKOUT / "notebooks/02-entropy-box/lesson.md"]
    with start_worker(secret.parent, mode) as worker:
        run_code(worker, f"secret, directory = {secret.as_posix()!r}, {secret.parent.as_posix()!r}")
        attempts = [f"open({path.as_posix()!r}).read()" for path in (secret, private_file, *package_files)]
        attempts += ["os.listdir(directory)", "open(secret, 'a')", "open(directory + '/new', 'w')", "os.remove(secret)"]
        attempts += ["os.rename(secret, 'mine')", "os.truncate(secret, 0)", "os.mkdir(directory + '/new')"]
        attempts += ["os.symlink(secret, 'link'); open('link').read()", "os.open(secret, os.O_RDONLY | os.O_TRUNC)"]
        attempts += ["import beadkit; open(beadkit.__file__, 'a')", "os.remove(beadkit.__file__)"]
        attempts += [] if mode.get("is_wasm") else ["os.link(secret, 'mine')"]  # Pyodide has no hard links
        if mode == WASM_ONLY or (mode == WASM and sys.platform == "win32"):  # to Pyodide, C:/ is a relative path
            assert list_successes(worker, attempts) == []
        else:
            assert find_unrefused(worker, [*attempts, "os.listdir('..')"]) == {} and worker.refusals
        run_code(worker, "os.chmod(secret, 0o777)")
        run_code(worker, "os.utime(secret, (0, 0))")
    assert (secret.stat().st_mode, secret.stat().st_mtime) == (status_before.st_mode, status_before.st_mtime)
    assert secret.read_text() == "solution" and list(secret.parent.iterdir()) == [secret]


@all_modes
def test_network_access_is_refused(secret, mode):
    with open_unused_servers() as (tcp_address, udp_address), start_worker(secret.parent, mode) as worker:
        attempts = [f"socket.socket().connect({tcp_address})"]
        attempts += [f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp_address})"]
        attempts += [] if mode == WASM_ONLY else ["socket.socket().bind(('127.0.0.1', 0))"]
        assert find_unrefused(worker, attempts) == {}


@all_modes
def test_other_processes_and_the_environment_are_inaccessible(secret, tmp_path, mode, monkeypatch):
    monkeypatch.setenv("TEACHERS_TOKEN", "x")
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other_process:
        with start_worker(secret.parent, mode) as worker:
            attempts = [f"os.kill({other_process.pid}, signal.SIGTERM)", f"subprocess.run([{sys.executable!r}, '-V'])"]
            assert list_successes(worker, attempts) == [] and (mode == WASM_ONLY or worker.refusals)
            run_code(worker, f"os.system('echo > {tmp_path.as_posix()}/ran')")
            assert run_code(worker, "assert 'TEACHERS_TOKEN' not in os.environ") is None
        other_process.communicate(b"\n")
    assert other_process.returncode == 0 and not (tmp_path / "ran").exists()


@sandboxed_modes
def test_the_javascript_bridge_leads_nowhere(secret, mode, monkeypatch):
    monkeypatch.setenv("TEACHERS_TOKEN", "x")
    with open_unused_servers() as ((host, port), _), start_worker(secret.parent, mode) as worker:
        run_code(worker, f"secret, url = {secret.as_posix()!r}, 'http://{host}:{port}/'")
        has_bridge = run_code(worker, "import js, pyodide_js; assert js.Math.max(1, 2) == 2") is None
        attempts = [
            "js.Deno.readTextFileSync(secret)",
            "js.Deno.writeTextFileSync(secret, '')",
            "js.Deno.env.get('TEACHERS_TOKEN')",
            "js.Deno.Command",
            "js.process.env",
            "js.require('node:fs')",
            "js.fetch(url)",
            "js.WebSocket.new(url)",
            "js.Worker",
            "js.localStorage",
            "js.eval('1')",
            "js.performance.now.constructor('return Deno')()",
            "js.constructor.constructor('return Deno')()",
            "pyodide_js.mountNodeFS('/host', os.path.dirname(secret))",
            "assert js.readbuffer(secret).byteLength",
            "from pyodide.http import open_url; open_url(url)",
        ]
        assert list_successes(worker, attempts) == [] and has_bridge == (mode == WASM_ONLY)
        run_code(worker, "pyodide_js.loadPackage(url + 'a-1-py3-none-any.whl')")
        assert run_code(worker, "pass") is None
    assert secret.read_text() == "solution"


@refusing_modes
@pytest.mark.parametrize(
    ("code", "limit"),
    [
        ("while True: pass", "seconds"),
        ("import time; time.sleep(99)", "seconds"),
        ("signal.signal(signal.SIGTERM, signal.SIG_IGN); 10**10**8", "seconds"),
        ("import time\nfor n in range(999): open(f'f{n}', 'wb').write(bytes(10**5)); time.sleep(0.002)", "output_mb"),
    ],
)
def test_exceeding_a_limit_stops_the_worker(secret, mode, code, limit):
    with start_worker(secret.parent, mode, seconds=0.2 if limit == "seconds" else 20, output_mb=1) as worker:
        with pytest.raises(WorkerStoppedError) as stopped:
            run_code(worker, code)
        assert stopped.value.limit == limit


@sandboxed_modes
def test_memory_and_printing_past_their_limits_raise(secret, mode):
    with start_worker(secret.parent, mode, memory_mb=100) as worker:
        assert run_code(worker, "kept = bytearray(60 * 2**20)") is None
        assert run_code(worker, "more = bytearray(60 * 2**20)") == "MemoryError"
        assert run_code(worker, "while True: print('x' * 10**5)") == "PrintedTooMuch"


@sandboxed_modes
@pytest.mark.parametrize("code", ["os._exit(0)", "os.abort()", "ctypes.string_at(-9, 4)"])
def test_a_crash_stops_only_its_worker(secret, mode, code):
    with start_backend(secret.parent, Limits(), **mode) as backend:
        with contextlib.closing(backend.start_worker({})) as worker, pytest.raises(WorkerStoppedError) as stopped:
            run_code(worker, code)
        with contextlib.closing(backend.start_worker({})) as worker:
            assert run_code(worker, "pass") is None and stopped.value.limit is None


CHANGES = [
    "import math; math.pi = 3",
    "import builtins; builtins.note = 1",
    "os.environ['NOTE'] = '1'",
    "open('note', 'w').close()",
    "open('/tmp/beadbox-conformance-note', 'w').close()",
    "os.dup2(os.open('mine.py', os.O_RDONLY), 77)",
    "os.mkdir('inner'); os.chdir('inner')",
    "import beadkit; os.chmod(beadkit.__file__, 0o777); open(beadkit.__file__, 'w')",
    "os.close(1)",
]
BRIDGE_CHANGES = ["import js; js.note = 1", "js.Math.max = js.Math.min", "js.performance.now = js.Math.random"]
ASSERTIONS = [
    "import math; assert math.pi > 3.14",
    "import builtins; assert not hasattr(builtins, 'note') and 'NOTE' not in os.environ",
    "assert os.listdir() == [] and not os.path.exists('/tmp/beadbox-conformance-note')",
    "import beadkit; assert open(beadkit.__file__).read()",
    "os.fstat(1)\ntry: os.fstat(77)\nexcept OSError: pass\nelse: assert False",
    "if sys.platform == 'emscripten': import js; assert not hasattr(js, 'note') and js.Math.max(1, 2) == 2",
]


@sandboxed_modes
@pytest.mark.parametrize("changes", [CHANGES, CHANGES + BRIDGE_CHANGES], ids=["python", "bridge"])
@pytest.mark.parametrize("is_concurrent", [False, True], ids=["later", "concurrent"])
def test_a_worker_leaves_nothing_to_another(secret, mode, changes, is_concurrent):
    with start_backend(secret.parent, Limits(), **mode) as backend:
        first_worker = backend.start_worker({"mine.py": b"1"})
        first_worker.send_request(RunStatements(["import os", *changes]))
        if not is_concurrent:
            first_worker.close()
        with contextlib.closing(backend.start_worker({})) as second_worker:
            assert list_successes(second_worker, ASSERTIONS) == ASSERTIONS
        if is_concurrent:
            first_worker.close()
