"""Helpers that launch Chromium and drive JupyterLab in it."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

TIMEOUT_MS = 180_000
expect.set_options(timeout=TIMEOUT_MS)


@contextlib.contextmanager
def launch_chromium():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=flags)


@contextlib.contextmanager
def open_jupyter_lab(browser, notebook_path, height=1000):
    """Yield a page with the notebook at `notebook_path` open and its kernel idle."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        settings = Path(temporary_directory, "settings/@jupyterlab")
        for plugin, values in {
            "notebook-extension/tracker": {"windowingMode": "none", "autoClosingBrackets": False},
            "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
        }.items():
            (settings / plugin).parent.mkdir(parents=True)
            (settings / f"{plugin}.jupyterlab-settings").write_text(json.dumps(values))
        subdirectories = {
            "JUPYTER_RUNTIME_DIR": "run",
            "JUPYTERLAB_SETTINGS_DIR": "settings",
            "JUPYTERLAB_WORKSPACES_DIR": "w",
        }
        environment = os.environ | {name: f"{temporary_directory}/{path}" for name, path in subdirectories.items()}
        options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--ServerApp.port_retries=200"]
        options += ["--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
        command = [sys.executable, "-m", "jupyterlab", *options]
        server = subprocess.Popen(command, cwd=notebook_path.parent, env=environment, stderr=subprocess.DEVNULL)
        try:
            with browser.new_page(viewport={"width": 1300, "height": height}) as page:
                page.set_default_timeout(TIMEOUT_MS)
                server_info = _wait_for_server_info(Path(temporary_directory, "run"))
                page.goto(f"{server_info['url']}lab/tree/{notebook_path.name}?token={server_info['token']}")
                _wait_until_idle(page)
                yield page
        finally:
            server.terminate()
            server.wait()


def _wait_for_server_info(runtime_directory):
    for _ in range(TIMEOUT_MS // 100):
        for path in runtime_directory.glob("jpserver-*.json"):
            with contextlib.suppress(ValueError):
                server_info = json.loads(path.read_text())
                time.sleep(0.5)  # the file is written just before the server listens
                return server_info
        time.sleep(0.1)
    raise TimeoutError("JupyterLab did not start")


def _wait_until_idle(page):
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'")


def run_lab_command(page, command_id):
    page.evaluate("async name => { await window.jupyterapp.commands.execute(name) }", command_id)


def run_all_cells(page):
    run_lab_command(page, "notebook:run-all-cells")
    _wait_until_idle(page)


def find_cell(page, text):
    """Return the first code cell whose source contains `text`."""
    return page.locator(".jp-CodeCell", has=page.locator(".cm-content", has_text=text)).first
