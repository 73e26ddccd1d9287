"""The log file records commands and tracebacks, and never affects a command."""

import logging
import re
import shutil
import subprocess
import sys
import urllib.error
import urllib.request

import pytest

from beadbox.core.course import Course
from beadbox.core.log import MAX_LOG_BYTES, LogFileHandler
from simulated_class import FIRST, NAMES
from support import run_beadbox

# The command line, in which calling the function `module`.`name` raises an exception that includes `detail`.
FAULTY_MAIN = """
import sys, {module}
from beadbox.cli import main

def raise_error(*arguments):
    raise RuntimeError(f"simulated fault {{{detail}}}") from KeyError("simulated cause")

{module}.{name} = raise_error
main()
"""


def create_faulty_command(module, name, *arguments, detail="''"):
    return [sys.executable, "-c", FAULTY_MAIN.format(module=module, name=name, detail=detail), *arguments]


def run_faulty_close(directory, detail="''"):
    command = create_faulty_command("beadbox.services.release", "close_lesson", "close", FIRST, detail=detail)
    return subprocess.run(command, cwd=directory, capture_output=True, encoding="utf-8")


@pytest.fixture
def log_path(simulated_class):
    return simulated_class.root / ".beadbox" / "beadbox.log"


def test_commands_that_change_the_course_are_logged(simulated_class, log_path):
    log_path.unlink()
    simulated_class.run_command("status")
    assert not log_path.exists()
    simulated_class.run_command("close", FIRST)
    assert re.fullmatch(rf"[-\d :,]+ INFO Finished with status 0: beadbox close {FIRST}\n", log_path.read_text())


def test_an_expected_error_is_logged_with_its_cause(simulated_class, log_path):
    simulated_class.write_settings("late = ")
    assert simulated_class.run_command("status", expect_success=False).count("\n") == 1
    assert re.search(r"(?s)Stopped: beadbox status\nTraceback.*DecodeError.*direct cause", log_path.read_text())


def test_an_unexpected_error_prints_one_line_and_is_logged_without_the_seed(simulated_class, log_path):
    course = Course(simulated_class.root)
    seeds = [course.get_seed(FIRST), (course.private_directory / "seed").read_text()]
    process = run_faulty_close(simulated_class.root, detail=repr(" ".join(seeds)))
    assert process.returncode == 1 and process.stderr.count("\n") == 1 and str(log_path) in process.stderr
    log = log_path.read_text()
    assert "RuntimeError: simulated fault" in log and "simulated cause" in log and "in raise_error" in log
    assert not any(seed in log + process.stderr for seed in seeds)


def test_an_unexpected_error_without_a_course_shows_its_traceback(tmp_path):
    command = create_faulty_command("beadbox.services.build", "init_course", "init", "course")
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert "Traceback" in process.stderr and "simulated fault" in process.stderr
    assert not list(tmp_path.iterdir())


def test_a_refused_course_gets_no_file(tmp_path):
    run_beadbox("status", cwd=tmp_path, expect_success=False)
    (tmp_path / "beadbox.toml").write_text("format = 999")
    (tmp_path / "source" / "ps1").mkdir(parents=True)
    paths = set(tmp_path.rglob("*"))
    assert "There is no lesson" in run_beadbox("grade", "ps2", cwd=tmp_path, expect_success=False).stderr
    assert "newer beadbox" in run_beadbox("status", cwd=tmp_path, expect_success=False).stderr
    assert set(tmp_path.rglob("*")) == paths


def test_an_unwritable_log_breaks_no_command_and_hides_no_traceback(simulated_class, log_path):
    log_path.unlink()
    log_path.mkdir()
    assert run_beadbox("close", FIRST, cwd=simulated_class.root).stderr == ""
    assert "RuntimeError: simulated fault" in run_faulty_close(simulated_class.root).stderr


def test_a_full_log_is_rotated_or_else_appended_to(simulated_class, log_path):
    rotated_path = log_path.with_name("beadbox.log.1")
    (rotated_path / "blocked").mkdir(parents=True)  # the rename fails, as for a file that Windows holds open
    log_path.write_bytes(b"x" * MAX_LOG_BYTES)
    simulated_class.run_command("close", FIRST)
    assert log_path.read_text().endswith(f"beadbox close {FIRST}\n")
    shutil.rmtree(rotated_path)
    simulated_class.run_command("close", FIRST)
    assert rotated_path.stat().st_size > MAX_LOG_BYTES and log_path.read_text().count("\n") == 1


def test_an_error_on_the_marking_page_is_logged_without_the_token(simulated_class, log_path):
    simulated_class.write_submission(NAMES[0], simulated_class.create_notebook())
    simulated_class.run_command("grade", FIRST)
    arguments = ["mark", FIRST, "--no-browser"]
    command = create_faulty_command("beadbox.web.marking", "urlsplit", *arguments, detail="arguments")
    with subprocess.Popen(command, cwd=simulated_class.root, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            url = process.stdout.readline().split()[-1]
            with pytest.raises(urllib.error.HTTPError) as caught:
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=60)
            with caught.value as response:
                assert str(log_path) in response.read().decode()
        finally:
            process.kill()
    assert "simulated fault ('/[redacted]/',)" in log_path.read_text()


def test_the_credentials_in_a_url_are_redacted(tmp_path):
    LogFileHandler(tmp_path / "log").handle(logging.makeLogRecord({"msg": "tcp://teacher:secret@scheduler:8786"}))
    assert (tmp_path / "log").read_text().endswith("tcp://[redacted]@scheduler:8786\n")
