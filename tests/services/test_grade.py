"""`grade`: repeated runs, interruptions and failures, and other back ends."""

import contextlib
import functools
import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import typer.testing

from beadbox import cli
from beadbox.authoring.simulation import fill_in_notebook, simulate_submission
from beadbox.core.errors import BeadboxError
from beadbox.core.files import read_files, write_file
from beadbox.core.results import Result
from beadbox.execution import sandbox
from beadbox.execution.backends import launcher
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.tables.results import ResultKey, ResultTables
from beadbox.grading.lesson.grader import LessonGrader
from beadbox.services.grade import grade_lesson
from support import (
    CHECKOUT,
    ENTROPY,
    create_solved_notebook,
    get_cell_index,
    get_task,
    insert_cell,
    run_beadbox,
    write_submission,
)

WRONG = "def entropy(labels):\n    return -sum(p * math.log(p) for p in probabilities(labels).values())"


@pytest.fixture
def lesson(lessons):
    return lessons(ENTROPY)


def write_simulated_class(course, lesson, student_count):
    for number in range(student_count):
        write_submission(course, ENTROPY, f"s{number:02}", simulate_submission(lesson, "", number))


def get_task_outcomes(graded):
    return {result.id: [(task.score, task.status, task.mistake) for task in result.tasks] for result in graded.results}


def dump_gradebook(course):
    with contextlib.closing(sqlite3.connect(course.gradebook_path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        return list(connection.iterdump())


def find_stored_results(course):
    return [
        line
        for line in dump_gradebook(course)
        if line.startswith(('INSERT INTO "beadbox_result"', 'INSERT INTO "grade"'))
    ]


def test_grading_prints_json_writes_feedback_and_leaves_submissions_unchanged(course, lesson, tmp_path):
    write_submission(course, ENTROPY, "s01", create_solved_notebook(lesson, entropy=WRONG))
    write_submission(course, ENTROPY, "s02", b"")
    before = read_files(course.root / "submitted")
    output = json.loads(run_beadbox("grade", "box", "--json", "--course", course.root, cwd=tmp_path).stdout)
    mistaken, empty = output["students"]
    assert (output["lesson"], mistaken["id"], mistaken["score"], mistaken["max_score"]) == (ENTROPY, "s01", 9, 12)
    expected = {"name": "entropy", "score": 0, "max_score": 1, "status": "wrong", "mistake": "natural-log"}
    assert expected.items() <= mistaken["tasks"][3].items()
    assert empty["score"] is None and "is empty" in empty["notes"][0]
    assert read_files(course.root / "submitted") == before
    page = course.get_feedback_path("s01", ENTROPY).read_text(encoding="utf-8")
    assert "You used the natural logarithm" in page and "total += p" not in page and "label_lists" not in page


def test_regrading_skips_unchanged_submissions(course, lesson):
    write_simulated_class(course, lesson, 4)
    write_submission(course, ENTROPY, "unreadable", b"")
    first = grade_lesson(course, ENTROPY)
    assert (first.graded_count, grade_lesson(course, ENTROPY).graded_count) == (5, 0)
    write_submission(course, ENTROPY, "s01", create_solved_notebook(lesson, entropy=WRONG))
    second = grade_lesson(course, ENTROPY)
    assert (second.graded_count, second.changed_scores) == (1, {"s01": (10, 9)})
    (course.root / "beadbox.toml").write_text("[limits]\nseconds = 6")
    third = grade_lesson(type(course)(course.root), ENTROPY)
    assert third.graded_count == 5 and get_task_outcomes(third) == get_task_outcomes(second)


def test_manual_scores_survive_a_changed_check_and_a_removed_and_restored_task(course, lesson):
    write_submission(course, ENTROPY, "s01", create_solved_notebook(lesson, spinner_bits="spinner_bits = 5.1"))
    grade_lesson(course, ENTROPY)
    run_beadbox("override", ENTROPY, "s01", "rare_bead", "1.5", "--comment", "Nearly.", cwd=course.root)
    run_beadbox("override", ENTROPY, "s01", "doubled_box", "0.5", "--comment", "Guessed.", cwd=course.root)
    original = {path: path.read_text(encoding="utf-8") for path in course.get_authored_directory(ENTROPY).glob("*.*")}
    for path, text in original.items():
        path.write_text(text.replace("within=0.01", "within=0.2").replace("doubled_box", "twice"), encoding="utf-8")
    graded = grade_lesson(course, ENTROPY)
    (result,) = graded.results
    assert (get_task(result, "spinner_bits").score, get_task(result, "twice").status) == (1, "not_started")
    assert (get_task(result, "rare_bead").score, get_task(result, "rare_bead").comment) == (1.5, "Nearly.")
    assert graded.changed_scores == {"s01": (10, 10.5)}
    for path, text in original.items():
        path.write_text(text, encoding="utf-8")
    restored_task = get_task(grade_lesson(course, ENTROPY).results[0], "doubled_box")
    assert (restored_task.score, restored_task.comment) == (0.5, "Guessed.")


@pytest.mark.parametrize("error", [KeyboardInterrupt(), sqlite3.OperationalError("database or disk is full")])
def test_an_error_while_recording_stores_no_part_of_a_result(course, lesson, monkeypatch, error):
    write_simulated_class(course, lesson, 3)
    record_result = ResultTables.record_result

    def record_and_fail(*arguments):
        record_result(*arguments)
        raise error

    with monkeypatch.context() as patch, pytest.raises((KeyboardInterrupt, BeadboxError)):
        patch.setattr(ResultTables, "record_result", record_and_fail)
        grade_lesson(course, ENTROPY)
    assert not find_stored_results(course)
    assert grade_lesson(course, ENTROPY).graded_count == 3


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGKILL"])
def test_concurrent_grading_is_refused_and_a_killed_run_leaves_no_process(course, lesson, signal_name):
    (course.root / "beadbox.toml").write_text("[limits]\nseconds = 500")
    write_submission(
        course,
        ENTROPY,
        "s01",
        create_solved_notebook(lesson, counts="def counts(x):\n    import time; time.sleep(500)"),
    )
    command = [sys.executable, "-m", "beadbox", "grade", "2"]
    # A test run in the background inherits an ignored SIGINT.
    reset_sigint = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with psutil.Popen(command, cwd=course.root, stderr=subprocess.PIPE, text=True, preexec_fn=reset_sigint) as process:
        while len(descendants := process.children(recursive=True)) < 2:
            assert process.poll() is None
            time.sleep(0.1)
        assert "Another beadbox command" in run_beadbox("grade", "2", cwd=course.root, expect_success=False).stderr
        process.send_signal(getattr(signal, signal_name))
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in psutil.wait_procs(descendants, timeout=3)[1])
    assert not find_stored_results(course)


def test_an_internal_error_affects_only_its_submission(course, lesson, monkeypatch):
    write_simulated_class(course, lesson, 2)
    grade_submission = LessonGrader.grade_submission

    def grade_or_fail(self, student, files):
        return grade_submission(self, student, files if student == "s01" else 1)

    monkeypatch.setattr(LessonGrader, "grade_submission", grade_or_fail)
    failed_result, graded_result = grade_lesson(course, ENTROPY).results
    assert (failed_result.score, graded_result.score) == (None, 10)
    assert "beadbox itself failed" in failed_result.alerts[0]


def test_grading_without_a_sandbox_asks_once_and_gives_the_same_scores(course, lesson, monkeypatch):
    write_simulated_class(course, lesson, 4)
    sandboxed = get_task_outcomes(grade_lesson(course, ENTROPY))
    monkeypatch.setattr(sandbox, "get_unavailable_reason", lambda: "beadbox has no sandbox for this system")
    monkeypatch.setattr(launcher, "CAN_FORK", False)

    def run_grade(answer):
        arguments = ["grade", "2", "--backend", "process", "--course", str(course.root)]
        return typer.testing.CliRunner().invoke(cli.app, arguments, input=answer)

    assert "Nothing was graded" in str(run_grade("n\n").exception)
    assert "marked 4 of 4" in run_grade("y\n").stdout
    later_run = run_grade("")
    assert later_run.exit_code == 0 and "no sandbox" in later_run.stderr and "[y/N]" not in later_run.stderr
    assert get_task_outcomes(grade_lesson(course, ENTROPY, backend="process", trusted=True)) == sandboxed


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_scores(course, lesson):
    from distributed import LocalCluster

    write_simulated_class(course, lesson, 24)
    carrier = json.loads((CHECKOUT / "release/03-growing-the-tree/03-growing-the-tree.ipynb").read_bytes())
    carried_code = "".join(carrier["cells"][get_cell_index(carrier, "carried")]["source"][1:])
    write_submission(course, ENTROPY, "s00", insert_cell(fill_in_notebook(lesson, {}), carried_code))
    local = get_task_outcomes(grade_lesson(course, ENTROPY))
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options, silence_logs=50) as cluster:
        worker_process = psutil.Process(cluster.workers[0].pid)

        def kill_halfway(completed, total):
            if completed == total // 2:
                worker_process.kill()

        graded = grade_lesson(course, ENTROPY, scheduler=cluster.scheduler_address, progress=kill_halfway)
        assert not psutil.wait_procs([worker_process], timeout=10)[1]
    assert graded.graded_count == 24 and get_task_outcomes(graded) == local


def test_a_file_that_windows_holds_open_is_named_and_kept(tmp_path, monkeypatch):
    def deny_replace(partial, path):
        raise PermissionError(13, "Access is denied", str(partial))

    write_file(tmp_path / "marks.csv", "old")
    monkeypatch.setattr(Path, "replace", deny_replace)
    with pytest.raises(BeadboxError, match="marks.csv cannot be written. If it is open"):
        write_file(tmp_path / "marks.csv", "new")
    assert read_files(tmp_path) == {"marks.csv": b"old"}


def test_the_gradebook_file_is_unchanged_until_the_commit(course):
    before = course.gradebook_path.read_bytes()
    with Gradebook.open(course) as gradebook:
        for number in range(999):
            result = Result(id=str(number), max_score=1, notes=["x" * 10**4])
            gradebook.results.record_result("a", result, ResultKey("", "", ""))
        assert course.gradebook_path.read_bytes() == before


@pytest.mark.skipif(os.name != "posix", reason="fills the disk with an rlimit")
def test_a_full_disk_leaves_an_intact_gradebook(course, lesson):
    import resource

    write_simulated_class(course, lesson, 12)
    size_limit = (course.gradebook_path.stat().st_size + 8192,) * 2
    process = run_beadbox(
        "grade",
        "2",
        cwd=course.root,
        expect_success=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, size_limit),
    )
    assert "was left as it was" in process.stderr
    stored_count = sum("beadbox_result" in line for line in find_stored_results(course))
    assert grade_lesson(course, ENTROPY).graded_count == 12 - stored_count


def test_a_gradebook_that_is_replaced_during_grading_gets_every_result(course, lesson):
    def replace_gradebook(completed_count, total_count):
        write_file(course.gradebook_path, course.gradebook_path.read_bytes())

    write_simulated_class(course, lesson, 3)
    assert len(grade_lesson(course, ENTROPY, progress=replace_gradebook).results) == 3
    assert grade_lesson(course, ENTROPY).graded_count == 0


def test_a_refused_path_with_a_lone_surrogate_fails_only_its_task(course, lesson):
    answer = "def entropy(labels):\n    open('/no-such-directory/' + chr(0xDC80))"
    write_submission(course, ENTROPY, "s01", create_solved_notebook(lesson, entropy=answer))
    (result,) = grade_lesson(course, ENTROPY).results
    assert (result.score, result.alerts) == (9, ["Its code tried to read ?, which was refused."])
