"""`grade --scheduler` against loopback Dask clusters that fail."""

import contextlib
import os
import subprocess
import sys

import psutil
import pytest

from fault_injection import create_environment, find_blocked_worker, start_grading, wait_until
from support import ENTROPY, create_solved_notebook, run_beadbox, write_submission

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="kills Linux processes")

BLOCKING_FUNCTION = "import time\ndef entropy(labels):\n    open('blocked', 'w').close()\n    time.sleep(99)"
SHORT_TIMEOUT = "from beadbox.grading import cluster\ncluster.WORKER_TIMEOUT = 2"


@contextlib.contextmanager
def start_cluster(temporary_directory, allowed_failures=3):
    """Yield the address of a cluster with one worker, and its processes by role. Neither is restarted."""
    from distributed import Client

    temporary_directory.mkdir()
    scheduler_file = str(temporary_directory / "scheduler.json")
    options = [
        "--host=127.0.0.1",
        "--no-dashboard",
        "--dashboard-address=127.0.0.1:0",
        "--scheduler-file",
        scheduler_file,
    ]
    environment = os.environ | {"TMPDIR": str(temporary_directory)}
    environment["DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES"] = str(allowed_failures)
    with contextlib.ExitStack() as stack:
        processes = {}
        for role, role_options in {"scheduler": ["--port=0"], "worker": ["--nthreads=1", "--no-nanny"]}.items():
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *options, *role_options]
            processes[role] = stack.enter_context(subprocess.Popen(command, env=environment))
            stack.callback(processes[role].kill)
        with Client(scheduler_file=scheduler_file, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=60)
            address = client.scheduler.address
        yield address, processes


def find_solution_files(directory):
    return [path for path in directory.rglob("*") if path.is_file() and b"BEGIN SOLUTION" in path.read_bytes()]


@pytest.fixture
def blocking_course(course, lessons):
    write_submission(course, ENTROPY, "ana", create_solved_notebook(lessons(ENTROPY), entropy=BLOCKING_FUNCTION))
    (course.root / "beadbox.toml").write_text("[limits]\nseconds = 99")
    return course


@pytest.mark.parametrize(
    ("failure", "allowed_failures", "expected_message"),
    [("worker", 3, "No worker of"), ("worker", 0, "died repeatedly while grading ana"), ("scheduler", 3, "was lost")],
)
def test_a_cluster_failure_ends_grading_with_a_one_line_error(
    blocking_course, tmp_path, failure, allowed_failures, expected_message
):
    options = {"assignment": ENTROPY, "env": create_environment(tmp_path, SHORT_TIMEOUT)}
    with (
        start_cluster(tmp_path / "worker", allowed_failures) as (address, processes),
        start_grading(blocking_course.root, "--scheduler", address, **options) as command,
    ):
        find_blocked_worker(processes["worker"].pid)
        processes[failure].kill()
        error_output = command.communicate(timeout=40)[1]
    assert command.returncode == 1 and expected_message in error_output and error_output.count("\n") == 1, error_output
    assert find_solution_files(tmp_path / "worker") == []


def test_a_worker_has_no_files_or_children_after_grading_ends_or_is_killed(blocking_course, lessons, tmp_path):
    with start_cluster(tmp_path / "worker") as (address, processes):
        dask_worker = psutil.Process(processes["worker"].pid)

        def is_worker_clean():
            return not list(tmp_path.glob("worker/beadbox-*")) and not dask_worker.children()

        arguments = "--scheduler", address
        (blocking_course.root / "beadbox.toml").write_text("[limits]\nseconds = 1")
        with start_grading(blocking_course.root, *arguments, assignment=ENTROPY) as command:
            find_blocked_worker(dask_worker.pid)
            command.kill()
        wait_until(is_worker_clean)
        write_submission(blocking_course, ENTROPY, "ana", create_solved_notebook(lessons(ENTROPY)))
        run_beadbox("grade", ENTROPY, *arguments, cwd=blocking_course.root)
        assert is_worker_clean()
