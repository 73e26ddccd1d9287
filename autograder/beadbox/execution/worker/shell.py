"""Running whole cells with IPython's semantics, and recording their outputs in the notebook format."""

import base64
import contextlib
import functools
import gc
import io
import json
import linecache
import os
import re
import subprocess
import sys
import traceback
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from beadbox.execution.worker.requests import RunCell
from beadbox.execution.worker.suites import install_suite_hooks
from beadbox.execution.worker.wildcards import WILDCARD_HINT, find_wildcard_classes
from beadkit.calling import PrintedTooMuch
from beadkit.invocation import format_exception_message

INLINE_BACKEND = "module://matplotlib_inline.backend_inline"
# How much of a cell's output is kept: characters of printed text, and bytes of display data.
MAX_TEXT_LENGTH, MAX_DATA_BYTES = 20_000, 3_000_000
# The functions whose output on stderr does not fail a test.
REPORTERS = re.compile("showwarn|run_unittest_suite")


class CellRecorder:
    """Collects the fields of a `protocol.CellResult` while a cell runs."""

    def __init__(self, filename: str = "", student_files: tuple[str, ...] = (), output_bytes: int = 0) -> None:
        self.filename, self._student_files = filename, student_files
        self._output_budget, self._text_budget, self._data_budget = output_bytes, MAX_TEXT_LENGTH, MAX_DATA_BYTES
        self.result: dict[str, Any] = {"outputs": [], "stderr": "", "completed_count": 0}

    def is_student_file(self, filename: str) -> bool:
        return filename.startswith("<cell ") or filename in self._student_files

    def record_suite(self, test_count: int, first_failure: str) -> None:
        self.result["test_count"] = self.result.get("test_count", 0) + test_count
        self.result["suite_failure"] = self.result.get("suite_failure") or first_failure

    def record_text(self, stream_name: str, text: str) -> None:
        self._output_budget -= max(len(text), 16)
        if self._output_budget < 0:
            raise PrintedTooMuch
        if stream_name == "stderr" and len(self.result["stderr"]) < MAX_TEXT_LENGTH:
            stack = [frame.f_code for frame, _ in traceback.walk_stack(sys._getframe())]
            if not any(self.is_student_file(code.co_filename) or REPORTERS.search(code.co_name) for code in stack):
                self.result["stderr"] += text[:MAX_TEXT_LENGTH]
        if text := text[: self._text_budget]:
            self._text_budget -= len(text)
            if (outputs := self.result["outputs"]) and outputs[-1].get("name") == stream_name:
                outputs[-1]["text"] += text
            else:
                outputs.append({"output_type": "stream", "name": stream_name, "text": text})

    def record_data(self, bundle: dict[str, Any], **fields: Any) -> None:
        images = {key: base64.b64encode(data).decode() for key, data in bundle.items() if isinstance(data, bytes)}
        encoded = json.dumps({**bundle, **images}, default=str)
        self._data_budget -= len(encoded)
        if self._data_budget > 0:
            self.result["outputs"].append({"data": json.loads(encoded), "metadata": {}, **fields})

    def record_error(self, error: BaseException) -> None:
        if "error" in self.result:
            return
        steps = [(frame.f_code.co_filename, number) for frame, number in traceback.walk_tb(error.__traceback__)]
        lines = [(filename, linecache.getline(filename, number or 0).strip()) for filename, number in steps]
        line = next((source for filename, source in lines if filename == self.filename), "")
        student_line = next((source for filename, source in reversed(lines) if self.is_student_file(filename)), "")
        name, text = type(error).__name__, format_exception_message(error)[:2000]
        self.result |= {"error": name, "text": text, "line": line, "student_line": student_line}
        summary = [*filter(None, dict.fromkeys([line, student_line])), f"{name}: {text}"]
        self.result["outputs"].append({"output_type": "error", "ename": name, "evalue": text, "traceback": summary})


class RecordingStream(io.TextIOBase):
    """One instance serves the whole notebook, since a logger keeps the stream with which it was created."""

    encoding = "utf-8"

    def __init__(self, name: str) -> None:
        self.name = name

    def write(self, text: str) -> int:
        get_shell().recorder.record_text(self.name, text)
        return len(text)


STDOUT, STDERR = RecordingStream("stdout"), RecordingStream("stderr")


class CellCompiler(CachingCompiler):
    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        filename = get_shell().recorder.filename  # a magic may run a cell inside a cell
        return filename if filename not in linecache.cache else f"{filename}{len(linecache.cache)}"


class RecordingDisplayHook(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        get_shell().recorder.result.setdefault("value", format_dict.get("text/plain", "")[:100])
        get_shell().recorder.record_data(format_dict, output_type="execute_result", execution_count=None)


class RecordingPublisher(DisplayPublisher):
    def publish(self, data: dict[str, Any], *_: Any, **__: Any) -> None:  # type: ignore[override]
        get_shell().recorder.record_data(data, output_type="display_data")

    def clear_output(self, wait: bool = False) -> None:
        get_shell().recorder.result["outputs"].clear()


class CellShell(InteractiveShell):
    recorder = CellRecorder()
    may_have_wildcard = False

    async def run_code(self, *arguments: Any, **options: Any) -> Any:
        """IPython calls this once for each top-level statement."""
        has_failed = await super().run_code(*arguments, **options)
        self.recorder.result["completed_count"] += "error" not in self.recorder.result
        return has_failed

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        if error := (exc_tuple or sys.exc_info())[1]:
            self.recorder.record_error(error)

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    showindentationerror = showsyntaxerror

    def _format_exception_for_storage(self, *_: Any, **__: Any) -> dict[str, Any]:
        return {}  # there is no history to store it in, and colouring a traceback is slow

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> Any:
        return super().enable_matplotlib("inline")

    def ask_exit(self) -> None:
        raise SystemExit

    def system(self, cmd: str) -> None:  # type: ignore[override]
        """Run a `!` line, whose failure never stops its cell. IPython's implementation needs a terminal."""
        try:
            command = self.var_expand(cmd, depth=1)
            process = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            self.user_ns["_exit_code"], output = process.returncode, process.stdout.decode(errors="replace")
        except PermissionError as error:
            self.user_ns["_exit_code"], output = 126, f"{error}\n"
        print(output, end="")


@functools.cache
def get_shell() -> Any:
    os.environ.update(MPLBACKEND=INLINE_BACKEND, NBGRADER_EXECUTION="autograde")
    if matplotlib := sys.modules.get("matplotlib"):
        matplotlib.rcParams["backend"] = INLINE_BACKEND
    # As in a kernel, the notebook's directory comes after the standard library and before installed packages.
    sys.path.insert(next((index for index, entry in enumerate(sys.path) if entry.endswith("-packages")), 0), "")
    install_suite_hooks((STDOUT, STDERR), lambda *outcome: get_shell().recorder.record_suite(*outcome))
    return CellShell.instance(
        user_module=sys.modules["__main__"],
        config=Config(HistoryManager={"enabled": False}),
        compiler_class=CellCompiler,
        displayhook_class=RecordingDisplayHook,
        display_pub_class=RecordingPublisher,
    )


def run_cell(request: RunCell, output_bytes: int) -> dict[str, Any]:
    shell, student_files = get_shell(), tuple(map(os.path.abspath, request.student_files))
    filename = f"<{'given' if request.is_teacher_code else 'cell'} {shell.execution_count}>"
    recorder = shell.recorder = CellRecorder(filename, student_files, output_bytes)
    for mime_type, formatter in shell.display_formatter.formatters.items():
        formatter.enabled = request.keeps_figures or not mime_type.startswith(("image/", "application/pdf"))
    if not shell.may_have_wildcard and not request.is_teacher_code and WILDCARD_HINT.search(request.source):
        shell.may_have_wildcard = True
        gc.set_threshold(200_000)  # so that a class defined inside a function outlives the test that calls it
    with contextlib.redirect_stdout(STDOUT), contextlib.redirect_stderr(STDERR):  # type: ignore[type-var]
        try:
            shell.run_cell(request.source, store_history=True).raise_error()
            has_student_modules = any(path.endswith(".py") for path in student_files)
            if request.is_teacher_code and (shell.may_have_wildcard or has_student_modules):
                recorder.result["wildcard_classes"] = find_wildcard_classes(recorder.is_student_file)
        except BaseException as error:
            recorder.record_error(error)
    # A lone surrogate can be printed, but not saved.
    return json.loads(json.dumps(recorder.result, ensure_ascii=False).encode(errors="replace"))
