"""Instantiating a master's AUTOTEST lines. That needs nbgrader and a kernel, so the result is cached."""

import json
import os
import tempfile
from pathlib import Path
lazy from unittest import mock

lazy import nbformat
lazy from nbgrader.preprocessors import InstantiateTests

from beadbox.core.course import Course
from beadbox.core.files import compute_digest, write_file, write_files
from beadbox.execution.backends import describe_environment, read_backend_config
from beadbox.execution.backends.interpreter import inspect_interpreter
from beadbox.notebook.cells import KERNELSPEC, Notebook


def instantiate_tests(course: Course, notebook: Notebook, files: dict[str, bytes]) -> Notebook:
    options = {key.split(".")[1]: value for key, value in course.nbgrader_config.items() if "InstantiateTests." in key}
    delimiter = options.get("autotest_delimiter", "AUTOTEST")
    if not any(cell["cell_type"] == "code" and delimiter in cell["source"] for cell in notebook["cells"]):
        return notebook
    if (template_path := course.root / options.get("autotest_filename", "autotests.yml")).is_file():
        files = {template_path.name: template_path.read_bytes()} | files
    # The tests hold the repr of each value, which depends on the versions of the libraries.
    config = read_backend_config(course)
    key_parts = [describe_environment(config)] if config.interpreter else []
    cache_path = course.private_directory / "generated" / compute_digest(files, notebook, options, *key_parts)
    if not cache_path.is_file():
        generator = InstantiateTests(**options | {"autotest_filename": template_path.name})
        with tempfile.TemporaryDirectory() as directory, mock.patch.dict(os.environ):  # the solution may write files
            write_files(Path(directory), files)
            if config.interpreter:
                _override_kernel(config.interpreter, Path(directory, ".jupyter"))
            try:
                generated, _ = generator.preprocess(nbformat.from_dict(notebook), {"metadata": {"path": directory}})
            except Exception as error:
                raise ValueError(f"nbgrader could not generate its tests ({error!r:.200})") from error
        write_file(course.private_directory / ".gitignore", "*\n")
        write_file(cache_path, json.dumps(generated))
    return json.loads(cache_path.read_bytes())


def _override_kernel(setting: str, directory: Path) -> None:
    """Make Jupyter's `python3` kernel run the interpreter that `setting` names, through a spec in `directory`."""
    interpreter = inspect_interpreter(setting)
    interpreter.require_modules(["ipykernel"])
    command = [interpreter.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    write_file(directory / "kernels/python3/kernel.json", json.dumps(KERNELSPEC | {"argv": command}))
    os.environ["JUPYTER_PATH"] = str(directory)
