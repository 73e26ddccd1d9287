"""A lost or damaged gradebook, a full disk and Ctrl-C: what happened, what is kept, and what to do."""

import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from simulated_class import FIRST, NAMES

A, B, _ = NAMES


def overwrite_pages(path):
    content = path.read_bytes()
    path.write_bytes(content[:4096] + b"\xff" * (len(content) - 4096))


def recreate_with_nbgrader(path):
    from nbgrader.api import Gradebook

    path.unlink()
    Gradebook(f"sqlite:///{path}").close()


@pytest.mark.parametrize(
    "damage",
    [os.unlink, lambda path: path.write_bytes(b""), overwrite_pages, recreate_with_nbgrader],
    ids=["deleted", "emptied", "overwritten", "recreated"],
)
def test_a_lost_gradebook_stops_the_commands_and_is_restored(simulated_class, damage):
    simulated_class.write_settings("late = {percent = 50}")
    download = simulated_class.write_download(
        {"studenta_LATE_7_100_a.ipynb": simulated_class.create_notebook(written="Outliers.")}
    )
    simulated_class.run_command("collect", FIRST, download)
    simulated_class.run_command("grade", FIRST)
    simulated_class.run_command("override", FIRST, "studenta", "misleading", 1)
    damage(simulated_class.root / "gradebook.db")
    for command in (["grade", FIRST], ["export"]):
        message = simulated_class.run_command(*command, expect_success=False)
        assert "gradebook.db" in message and "`beadbox restore`" in message and message.count("\n") == 1
    simulated_class.run_command("restore")
    assert simulated_class.export_scores() == {"studenta": ("marked", "1.5")}


def test_a_gradebook_older_than_its_backup_stops_the_commands(simulated_class):
    simulated_class.write_submission(A, simulated_class.create_notebook())
    simulated_class.run_command("grade", FIRST)
    older_copy = (simulated_class.root / "gradebook.db").read_bytes()
    simulated_class.run_command("override", FIRST, "student-a", "mean", 0)
    for arguments, expected_score in [((), "1"), (("gradebook.db",), "2")]:
        (simulated_class.root / "gradebook.db").write_bytes(older_copy)
        assert "is older than its backup" in simulated_class.run_command("export", expect_success=False)
        simulated_class.run_command("restore", *arguments)
        assert simulated_class.export_scores() == {"student-a": ("marked", expected_score)}


def test_restoring_keeps_what_it_replaces(simulated_class):
    simulated_class.write_submission(A, simulated_class.create_notebook())
    simulated_class.run_command("grade", FIRST)
    assert "not an intact gradebook" in simulated_class.run_command(
        "restore", simulated_class.root / "beadbox.toml", expect_success=False
    )
    kept = simulated_class.run_command("restore", "--empty").split("is kept as ")[1].splitlines()[0]
    assert "Nothing is graded" in simulated_class.run_command("mark", FIRST, "--no-browser", expect_success=False)
    simulated_class.run_command("restore", kept)
    assert simulated_class.export_scores() == {"student-a": ("marked", "2")}


def test_backups_are_pruned_to_the_latest_hours_and_days(simulated_class):
    directory = simulated_class.root / ".beadbox" / "backups"
    simulated_class.write_submission(A, simulated_class.create_notebook())
    simulated_class.run_command("grade", FIRST)
    for label in [f"2021-03-{day}T{hour}Z" for day in range(10, 20) for hour in (10, 11, 12)] + ["format-1"]:
        (directory / f"gradebook-{label}.db").write_bytes(b"old")
    simulated_class.run_command("override", FIRST, "student-a", "mean", 0)
    expected = sorted([f"{day}T12Z" for day in range(14, 20)] + ["19T11Z"])
    assert [path.stem[-6:] for path in sorted(directory.glob("*-2021-*"))] == expected
    assert (directory / "gradebook-format-1.db").exists()


@pytest.mark.skipif(os.name != "posix", reason="simulates the full disk with an rlimit")
def test_a_full_disk_is_reported(simulated_class):
    import resource

    simulated_class.write_submission(A, simulated_class.create_notebook())
    simulated_class.run_command("grade", FIRST)
    simulated_class.write_submission(A, simulated_class.create_notebook(choice="C"))
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))}
    for command in (["export", FIRST], ["close", FIRST]):
        message = simulated_class.run_command(*command, expect_success=False, **limit)
        assert "disk is full" in message and "is kept" in message and "again" in message
    simulated_class.run_command("grade", FIRST)
    assert simulated_class.export_scores() == {"student-a": ("marked", "1")}


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGKILL"])
def test_finished_results_survive_an_interruption(simulated_class, signal_name):
    def count_results():
        with closing(sqlite3.connect(simulated_class.root / "gradebook.db", timeout=30)) as connection:
            return connection.execute("SELECT count(*) FROM beadbox_result").fetchone()[0]

    simulated_class.write_settings("limits.seconds = 500")
    simulated_class.write_submission(A, simulated_class.create_notebook("import time; time.sleep(500)"))
    simulated_class.write_submission(B, simulated_class.create_notebook())
    simulated_class.run_command("status")
    command = [sys.executable, "-m", "beadbox", "grade", FIRST]
    # A test run in the background inherits an ignored SIGINT.
    options = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=simulated_class.root, text=True, **options) as process:
        deadline = time.monotonic() + 60
        while not count_results() and time.monotonic() < deadline:
            time.sleep(0.1)
        process.send_signal(getattr(signal, signal_name))
        message = process.communicate(timeout=60)[1]
    assert signal_name == "SIGKILL" or "Stopped by Ctrl-C. Everything saved so far is kept" in message
    assert simulated_class.export_scores() == {"student-a": ("not graded", ""), "student-b": ("marked", "2")}
