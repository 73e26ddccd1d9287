"""The manual's commands run, in order, and its links resolve."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
import urllib.request

import pytest

from beadbox import cli
from beadbox.services.demo import create_demo_course
from support import CHECKOUT, LESSONS, run_beadbox

PAGES = {path.name: path for path in [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]}


def read_page(page):
    return PAGES[page].read_text(encoding="utf-8")


def find_commands(page):
    lines = "".join(re.findall(r"(?s)```sh\n(.*?)```", read_page(page))).splitlines()
    commands = [shlex.split(line.removeprefix("uv run "), comments=True) for line in lines]
    return [command for command in commands if command[0] in ("beadbox", "cd")]


def assert_serves_page(command, directory, tmp_path):
    """Run a `command` that opens a browser and blocks. The stub browser only writes the URL to a file."""
    url_path = tmp_path / "address"
    url_path.unlink(missing_ok=True)
    (browser := tmp_path / "browser").write_text(
        f'#!/bin/sh\necho "$1" > {url_path}.new; mv {url_path}.new {url_path}\n'
    )
    browser.chmod(0o755)
    settings = "c.ServerApp.allow_root = True\nc.ServerApp.use_redirect_file = False"
    (tmp_path / "jupyter_server_config.py").write_text(settings)
    environment = os.environ | {"BROWSER": str(browser), "JUPYTER_CONFIG_DIR": str(tmp_path)}
    with subprocess.Popen(
        [sys.executable, "-m", *command], cwd=directory, env=environment, start_new_session=True
    ) as process:
        try:
            while not url_path.exists():
                assert process.poll() is None
                time.sleep(0.2)
            with urllib.request.urlopen(url_path.read_text().strip(), timeout=120) as page:
                assert b"<html" in page.read()
        finally:
            os.killpg(process.pid, signal.SIGTERM)


@pytest.mark.skipif(os.name != "posix", reason="its stub browser is a shell script")
@pytest.mark.parametrize("page", [page for page in PAGES if find_commands(page)])
def test_the_commands_run(page, tmp_path, runtime_mirror):
    """A page starts in the demo's course, with its Moodle download copied to hand-ins.zip."""
    directory = create_demo_course(tmp_path / "course").root
    shutil.copy(next(directory.glob("*.zip")), directory / "hand-ins.zip")
    run_beadbox("grade", "entropy", cwd=directory)
    for command in find_commands(page):
        if command[0] == "cd":
            directory /= command[1]
        elif command[1] in ("lab", "mark"):
            assert_serves_page(command, directory, tmp_path)
        else:
            assert run_beadbox(*command[1:], cwd=directory).stdout


@pytest.mark.parametrize("page", PAGES)
def test_the_links_resolve(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read_page(page)):
        target = PAGES[page].parent / (file or page)
        assert target.exists(), file
        titles = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8")) if heading else [""]
        assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_every_command_and_lesson_is_listed():
    names = [command.name for command in cli.app.registered_commands]
    assert [name for name in names if f"| `{name}" not in read_page("commands.md")] == []
    assert [name for name in LESSONS if name not in read_page("course.md") or name not in read_page("README.md")] == []
