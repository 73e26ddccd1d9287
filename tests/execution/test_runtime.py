"""Installing the pinned runtime from a directory or a loopback server."""

import contextlib
import functools
import http.server
import shutil
import socket
import threading

import pytest

from beadbox.core.errors import ExecutionError
from beadbox.execution import runtime
from support import run_beadbox

LARGE_FILE = "pyodide.asm.wasm"


class MirrorHandler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.requested_names.append(self.path[1:])
        super().do_GET()

    def copyfile(self, source, output):
        content = source.read()
        output.write(self.server.change_content(content) if self.path.endswith(LARGE_FILE) else content)

    def log_message(self, *_):
        pass


@pytest.fixture
def directory(tmp_path, monkeypatch, runtime_mirror):
    """The runtime's directory in an empty cache."""
    monkeypatch.setattr(runtime, "get_cache_directory", lambda: tmp_path / "cache")
    return runtime.get_runtime_directory()


@pytest.fixture
def server(runtime_mirror, monkeypatch):
    handler = functools.partial(MirrorHandler, directory=runtime_mirror)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.requested_names, server.change_content = [], bytes
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv(runtime.SOURCE_VARIABLE, f"http://127.0.0.1:{server.server_port}/")
        yield server
        server.shutdown()


def list_names(directory):
    return sorted(path.name for path in directory.iterdir())


def test_a_download_reports_progress_and_happens_once(directory, server, runtime_mirror):
    reports = []
    runtime.install_runtime(lambda *report: reports.append(report))
    assert list_names(directory) == list_names(runtime_mirror) == sorted(server.requested_names)
    assert reports == sorted(reports, key=lambda report: report[0]) and len(reports) > 500
    assert reports[-1][0] == pytest.approx(runtime.read_manifest().download_mb * 10**6, rel=0.05)
    server.requested_names.clear()
    (directory / LARGE_FILE).write_bytes(b"damaged")
    runtime.install_runtime()
    runtime.install_runtime(pytest.fail)
    assert server.requested_names == [LARGE_FILE]


@pytest.mark.parametrize(
    "change_content", [lambda content: content[:100_000], lambda content: content[::-1]], ids=["cut", "replaced"]
)
def test_a_wrong_file_is_not_stored_and_the_next_run_continues(directory, server, change_content):
    server.change_content = change_content
    with pytest.raises(ExecutionError, match=f"{LARGE_FILE} failed: its SHA-256 hash is wrong"):
        runtime.install_runtime()
    assert list_names(directory) == ["pyodide.asm.mjs", "pyodide.js"]
    server.change_content = bytes
    runtime.install_runtime()
    assert server.requested_names.count("pyodide.js") == 1 and (directory / LARGE_FILE).is_file()


def test_ctrl_c_leaves_no_partial_file(directory, server):
    def interrupt_download(completed, total):
        if completed > 5 * 10**6:
            raise KeyboardInterrupt

    with contextlib.suppress(KeyboardInterrupt):
        runtime.install_runtime(interrupt_download)
    assert list_names(directory) == ["pyodide.asm.mjs", "pyodide.js"]


def test_without_a_network_the_message_says_what_to_do_and_a_copy_works(directory, monkeypatch, runtime_mirror):
    with socket.socket() as unlistening_socket:
        unlistening_socket.bind(("127.0.0.1", 0))
        monkeypatch.setenv(runtime.SOURCE_VARIABLE, f"http://127.0.0.1:{unlistening_socket.getsockname()[1]}")
        with pytest.raises(ExecutionError, match="refused.*`beadbox runtime` on another computer") as raised:
            runtime.install_runtime()
        assert str(directory) in str(raised.value) and runtime.SOURCE_VARIABLE in str(raised.value)
        shutil.copytree(runtime_mirror, directory, dirs_exist_ok=True)
        assert runtime.install_runtime(pytest.fail) == directory


def test_a_directory_as_typed_on_windows_is_a_source(directory, tmp_path, monkeypatch, runtime_mirror):
    copy = shutil.copytree(runtime_mirror, tmp_path / "USB ključ #1 100%")
    monkeypatch.setenv(runtime.SOURCE_VARIABLE, f'"{copy}" ')
    assert list_names(runtime.install_runtime()) == list_names(runtime_mirror)


@pytest.mark.parametrize("source", ["~nobody-here/runtime", "mirror.school:8000"])
def test_an_invalid_source_is_named(directory, monkeypatch, source):
    monkeypatch.setenv(runtime.SOURCE_VARIABLE, source)
    with pytest.raises(ExecutionError, match=f"is {source}, which is neither"):
        runtime.install_runtime()


def test_the_command_prints_a_complete_directory(tmp_path, runtime_mirror):
    assert run_beadbox("runtime", cwd=tmp_path).stdout.strip() == str(runtime.get_runtime_directory())
    assert set(list_names(runtime.get_runtime_directory())) >= set(list_names(runtime_mirror))
