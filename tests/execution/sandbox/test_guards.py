"""The guards that only the process back end has, against files, processes and loopback servers that the test makes."""

import contextlib
import io
import os
import signal
import socket
import subprocess
import sys
import tempfile

import psutil
import pytest

from beadbox.core.errors import WorkerLostError
from beadbox.core.settings import Limits
from beadbox.execution.backends.process import ProcessBackend
from beadbox.execution.protocol import BackendConfig, WorkerStoppedError
from beadbox.execution.sandbox.broker import perform_operation
from workers import (
    AS_ON_WINDOWS,
    KERNEL_ONLY,
    find_unrefused,
    kernel_modes,
    linux_only,
    needs_venv,
    run_code,
    start_backend,
    start_worker,
)


@kernel_modes
def test_the_kernel_refuses_system_calls_without_an_audit_event(secret, mode):
    with (
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as unix,
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other_process,
        start_worker(secret.parent, mode) as worker,
    ):
        unix.bind(address := f"\0beadbox-test-{os.getpid()}")
        run_code(worker, "import fcntl, resource")
        attempts = [
            f"socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).sendto(b'x', {address!r})",
            f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {address!r})",
            f"open('/proc/{other_process.pid}/environ').read()",
            f"resource.prlimit({other_process.pid}, resource.RLIMIT_NOFILE, (9, 9))",
            f"os.setpriority(os.PRIO_PROCESS, {other_process.pid}, 5)",
            f"fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {other_process.pid})",
            f"os.chown({str(secret)!r}, 1, 1)",
            f"os.setxattr({str(secret)!r}, 'user.a', b'1')",
            "os.fork() or os._exit(0)",
            "open('big', 'wb').write(bytes(30_000_000))",
        ]
        # Python built for an old Linux, as conda's is, has neither.
        for name, argument in (("pidfd_open", other_process.pid), ("memfd_create", "more")):
            if run_code(worker, f"os.{name}") is None:
                attempts.append(f"os.{name}({argument!r})")
        assert find_unrefused(worker, attempts) == {}
        assert run_code(worker, f"assert ctypes.CDLL(None).open({bytes(secret)!r}, 0) == -1") is None
        assert run_code(worker, "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))") == "ValueError"
        other_process.communicate(b"\n")


def test_memory_is_limited_without_rlimits(secret):
    with (
        start_worker(secret.parent, AS_ON_WINDOWS, memory_mb=50, seconds=20) as worker,
        pytest.raises(WorkerStoppedError) as stopped,
    ):
        run_code(worker, "import time\nkept = [(b'x' * 10**6, time.sleep(0.005)) for _ in range(1000)]")
    assert stopped.value.limit == "memory_mb"


@linux_only
def test_time_queued_for_a_cpu_is_not_charged(secret):
    """Six busy processes share the worker's core, so its 0.2 s of CPU time exceeds the limit in wall-clock time."""
    core = [min(os.sched_getaffinity(0))]
    with contextlib.ExitStack() as stack, start_worker(secret.parent, KERNEL_ONLY, seconds=0.5) as worker:
        for _ in range(6):
            busy_process = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(busy_process.kill)
            os.sched_setaffinity(busy_process.pid, core)
        os.sched_setaffinity(worker.process.pid, core)
        assert (
            run_code(worker, "import time\nend = time.process_time() + 0.2\nwhile time.process_time() < end: pass")
            is None
        )


@kernel_modes
def test_allowed_subprocesses_are_confined_counted_and_killed(secret, mode):
    with start_worker(secret.parent, mode, processes=2) as worker:
        assert run_code(worker, "assert subprocess.check_output(['/bin/cat', 'data/given.csv']) == b'1'") is None
        assert run_code(worker, f"subprocess.check_output(['/bin/cat', {str(secret)!r}])") == "CalledProcessError"
        assert run_code(worker, "subprocess.Popen(['/bin/sleep', '99'], start_new_session=True)") == "PermissionError"
        assert run_code(worker, "subprocess.Popen(['/bin/sleep', '99'])") is None
        children = psutil.Process(worker.process.pid).children()
        with pytest.raises(WorkerStoppedError) as stopped:
            run_code(worker, "[child.wait() for child in [subprocess.Popen(['/bin/sleep', '99']) for _ in range(3)]]")
    assert stopped.value.limit == "processes" and children
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in psutil.wait_procs(children, timeout=3)[1])


@linux_only
def test_a_worker_cannot_read_anothers_directory_and_leaves_nothing_behind(secret):
    with start_backend(secret.parent, Limits(), **KERNEL_ONLY) as backend:
        first_worker, second_worker = backend.start_worker({"mine.py": b"1"}), backend.start_worker({})
        path = first_worker.scratch_directory / "mine.py"
        assert run_code(second_worker, f"open({str(path)!r})") == "PermissionError"
        first_worker.close()
        second_worker.close()
    assert not first_worker.scratch_directory.exists() and not psutil.pid_exists(first_worker.process.pid)


@linux_only
def test_only_a_workers_own_proc_files_and_no_shared_memory_are_readable(secret):
    with (
        tempfile.NamedTemporaryFile(dir="/dev/shm") as shared_file,
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other_process,
        start_worker(secret.parent, KERNEL_ONLY, processes=2) as worker,
    ):
        assert run_code(worker, "assert open('/proc/self/maps').read()") is None
        paths = [f"/proc/{other_process.pid}/{name}" for name in ("maps", "status", "cmdline")]
        paths += ["/proc/self/environ", "/proc/self/cmdline", shared_file.name]
        attempts = [f"open({path!r}).read()" for path in paths] + [f"open('{shared_file.name}.new', 'w')"]
        assert find_unrefused(worker, [*attempts, f"os.kill({other_process.pid}, signal.SIGTERM)"]) == {}
        other_process.communicate(b"\n")
    assert other_process.returncode == 0


@linux_only
def test_the_broker_ignores_a_target_that_is_not_the_workers(secret, tmp_path):
    (scratch_directory := tmp_path / "scratch").mkdir()
    (scratch_directory / "link").symlink_to(secret)
    status_before = secret.stat()
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other_process:
        operations = [["os.kill", other_process.pid, signal.SIGTERM], ["os.chmod", "\0", 0], "text", ["os.kill", None]]
        for path in (secret, scratch_directory / "link", scratch_directory / "../course/secret.txt"):
            operations += [["os.chmod", str(path), 0o777], ["os.utime", str(path), [0, 0], None]]
        for operation in operations:
            perform_operation(operation, other_process.pid, scratch_directory, io.BytesIO())
        other_process.communicate(b"\n")
    assert other_process.returncode == 0 and secret.stat().st_ctime_ns == status_before.st_ctime_ns


@linux_only
def test_a_killed_fork_server_is_restarted(secret):
    with start_backend(secret.parent, Limits()) as backend:
        with contextlib.closing(backend.start_worker({})) as worker:
            psutil.Process(worker.process.pid).parent().kill()
            with pytest.raises(WorkerLostError, match="fork server"):
                run_code(worker, "import time; time.sleep(4)")
        with contextlib.closing(backend.start_worker({})) as worker:
            assert run_code(worker, "pass") is None


@pytest.mark.parametrize(
    "interpreter", ["", pytest.param(sys.executable, marks=needs_venv)], ids=["default", "configured"]
)
def test_nothing_is_imported_from_the_graders_working_directory(tmp_path, monkeypatch, interpreter):
    for module in ("linecache", "json", "pickle"):
        (tmp_path / f"{module}.py").write_text(f"open({str(tmp_path / 'imported')!r}, 'w').close()")
    monkeypatch.chdir(tmp_path)
    with (
        contextlib.closing(ProcessBackend(BackendConfig([], Limits(), interpreter), (), False)) as backend,
        contextlib.closing(backend.start_worker({})) as worker,
    ):
        assert run_code(worker, "pass") is None
    assert not (tmp_path / "imported").exists()
