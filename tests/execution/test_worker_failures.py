"""Limits and the sandbox on simulated platforms, and whether the submission or an external cause ended a worker."""

import signal
import sys
import time

import pytest

from beadbox.core.files import write_file
from fault_injection import (
    BLOCKING_ANSWER,
    create_environment,
    find_blocked_worker,
    grade_course,
    parse_results,
    start_grading,
    write_course,
)
from support import run_beadbox

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="simulates other platforms on Linux")

NATIVE_OPTIONS = ("--backend", "process", "--trust-students")
TASKS = {"x": ("x = 1", "assert x == 1")}
# A kernel without Landlock, whose first system call is number 444.
WITHOUT_LANDLOCK = """
import errno, platform, pyseccomp
platform.release = lambda: "6.12.47+rpt-rpi-v8"
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), 444)
rules.load()
"""
WITHOUT_SANDBOX = (
    "from beadbox.execution import sandbox\nsandbox.get_unavailable_reason = lambda: 'there is no sandbox'"
)
MACOS_PSUTIL = """
import psutil
psutil.LINUX, psutil.MACOS = False, True
psutil.Process.status = lambda self: psutil.STATUS_RUNNING
"""
OLD_LIBSECCOMP = """
import runpy
globals().update(runpy.run_path({path!r}))
_namespace, _resolve = SyscallFilter.add_rule.__globals__, resolve_syscall
def resolve_syscall(arch, name):
    return -1 if name in ("close_range", "faccessat2", "fchmodat2") else _resolve(arch, name)
_namespace["resolve_syscall"] = resolve_syscall
"""


def test_a_kernel_without_landlock_gets_the_wasm_back_end(tmp_path, runtime_mirror):
    write_course(tmp_path / "course", TASKS, {"ana": {"x": "import sys\nx = int(sys.platform == 'emscripten')"}})
    options = {"cwd": tmp_path / "course", "env": create_environment(tmp_path, WITHOUT_LANDLOCK)}
    process = run_beadbox("grade", "ps1", "--json", **options)
    assert parse_results(process.stdout)["ana"]["score"] == 1 and "Note" not in process.stderr
    process = run_beadbox("grade", "ps1", "--backend", "process", input="n\n", expect_success=False, **options)
    assert "this Linux has no Landlock" in process.stderr and "--trust-students" in process.stderr


def test_system_calls_unknown_to_libseccomp_are_skipped(tmp_path):
    import pyseccomp

    write_course(tmp_path / "course", TASKS, {"ana": {}, "fifo": {"x": "import os\nos.mkfifo('fifo')\nx = 1"}})
    write_file(tmp_path / "modules/pyseccomp.py", OLD_LIBSECCOMP.format(path=pyseccomp.__file__))
    results = grade_course(tmp_path / "course", env=create_environment(tmp_path))
    assert results["ana"]["score"] == 1 and "refused" in results["fifo"]["alerts"][0]


def test_memory_accumulates_across_requests_without_rlimits(tmp_path):
    tasks = {f"x{index}": (f"x{index} = b'x'", f"assert x{index}") for index in range(8)}
    answers = {"large": {name: f"{name} = b'x' * 80_000_000" for name in tasks}}
    answers["released"] = {name: f"{name} = len(b'x' * 60_000_000)" for name in tasks}
    write_course(tmp_path / "course", tasks, answers, "memory_mb = 100")
    results = grade_course(tmp_path / "course", *NATIVE_OPTIONS, env=create_environment(tmp_path, WITHOUT_SANDBOX))
    assert (results["large"]["score"], results["released"]["score"]) == (1, 8)
    assert "memory_mb = 100" in results["large"]["notes"][0]


def test_sleeping_counts_where_psutil_calls_every_process_running(tmp_path):
    sources = {"sleeps": "time.sleep(1000)", "polls": "[time.sleep(0.01) for _ in range(10**5)]"}
    answers = {student: {"x": f"import time\nx = {source}"} for student, source in sources.items()}
    write_course(tmp_path / "course", TASKS, answers, timeout=1)
    start_time = time.monotonic()
    results = grade_course(tmp_path / "course", env=create_environment(tmp_path, MACOS_PSUTIL))
    assert time.monotonic() - start_time < 50  # the wall-clock timeout is 60 s for each request
    assert [(result["score"], "limit is 1 s" in result["notes"][0]) for result in results.values()] == [(0, True)] * 2


@pytest.mark.parametrize(
    ("target", "signal_number", "limits", "cause"),
    [
        ("worker", signal.SIGKILL, "", "killed from outside"),
        ("worker", signal.SIGTERM, "processes = 2", "killed from outside"),
        ("fork_server", signal.SIGKILL, "", "fork server"),
        ("worker", signal.SIGSTOP, "", "overloaded"),
    ],
)
def test_a_worker_ended_from_outside_gives_no_score(tmp_path, target, signal_number, limits, cause):
    # A child that inherits the worker's pipes must not hide its end.
    fork_child = "import os, time\nos.fork() or time.sleep(99)\n" * bool(limits)
    answers = {"ana": {"x": fork_child + BLOCKING_ANSWER}} | {f"other{index}": {} for index in range(3)}
    timeout = 0.5 if signal_number == signal.SIGSTOP else 100
    write_course(
        tmp_path / "course", TASKS, answers if target == "worker" else {"ana": answers["ana"]}, limits, timeout
    )
    # A shorter wall-clock timeout, of ten times the limit.
    environment = create_environment(
        tmp_path, "from beadbox.execution.backends import resource_monitor\nresource_monitor.WALL_TIMEOUT_FACTOR = 10"
    )
    with start_grading(tmp_path / "course", env=environment) as command:
        worker = find_blocked_worker(command.pid)
        (worker if target == "worker" else worker.parent()).send_signal(signal_number)
        results = parse_results(command.communicate(timeout=100)[0])
    interrupted = results.pop("ana")
    assert interrupted["score"] is None and cause in interrupted["alerts"][0]
    assert all(result["score"] == 1 for result in results.values())


@pytest.mark.parametrize("startup_code", ["", WITHOUT_SANDBOX], ids=["sandbox", "audit_hook"])
def test_a_submission_that_ends_its_own_worker_scores_zero(tmp_path, startup_code):
    sources = {
        "exits": "os._exit(137)",
        "segfaults": "ctypes.string_at(0)",
        "aborts": "os.abort()",
        "alarm": "(signal.setitimer(signal.ITIMER_REAL, 0.01), time.sleep(9))",
        "kills": "os.kill(os.getpid(), signal.SIGKILL)",
        "raises_signal": "signal.raise_signal(signal.SIGTERM)",
        "closes_pipes": "(os.closerange(3, 99), time.sleep(99))",
        "spawns": "[subprocess.run('/bin/true') for _ in range(10**6)]",
    }
    imports = "import ctypes, os, signal, subprocess, time"
    tasks = {"setup": (imports, "pass")} | TASKS
    answers = {student: {"x": f"x = {source}"} for student, source in sources.items()}
    write_course(tmp_path / "course", tasks, answers, "processes = 2", timeout=1)
    results = grade_course(tmp_path / "course", *NATIVE_OPTIONS, env=create_environment(tmp_path, startup_code))
    assert {student: result["score"] for student, result in results.items()} == dict.fromkeys(sources, 1)


@pytest.mark.parametrize(("free_bytes", "expected_score"), [(0, None), (10**12, 0)])
def test_a_write_that_fails_on_a_full_disk_gives_no_score(tmp_path, free_bytes, expected_score):
    write_course(tmp_path / "course", TASKS, {"ana": {"x": "raise OSError(28, 'No space left on device')"}})
    startup_code = f"import shutil, types\nshutil.disk_usage = lambda _: types.SimpleNamespace(free={free_bytes})"
    results = grade_course(tmp_path / "course", env=create_environment(tmp_path, startup_code))
    assert results["ana"]["score"] == expected_score
