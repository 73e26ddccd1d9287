"""Deciding which refused operations a worker reports to the teacher."""

import errno
import json
import linecache
import mmap
import multiprocessing.process
import os
import re
import sys
import traceback
import types
from pathlib import Path
from typing import NamedTuple

from beadbox.core.refusal_messages import REFUSAL_PREFIX, format_refusal_message

# What seccomp and Seatbelt, Landlock, and RLIMIT_FSIZE return.
REFUSAL_ERRNOS = (errno.EPERM, errno.EACCES, errno.EFBIG)
# The only trace of a refusal in a subprocess, or before Python 3.12, is the C library's or the hook's message.
REFUSAL_PATTERN = re.compile(rf"(\]|(?<!Error):) ({'|'.join(map(os.strerror, REFUSAL_ERRNOS))})|{REFUSAL_PREFIX}")
MONITORING_TOOL_ID = 4  # 0, 1, 2 and 5 are reserved for debuggers, coverage, profilers and optimizers
MAX_CHAIN_LENGTH = 10


class Refusal(NamedTuple):
    code: str  # a key of `REFUSAL_TEMPLATES`
    target: str = ""

    def create_error(self) -> PermissionError:
        error = PermissionError(format_refusal_message(self.code, self.target))
        vars(error)["refusal"] = self
        return error


class RefusalLog:
    """The audit hook reports what a notebook attempts deliberately. This class also finds the other refusals.

    One that a library handles is dropped. One whose exception reaches notebook code is pending, and is reported once
    it may have cost points.
    """

    def __init__(self, scratch_directory: Path, allows_subprocesses: bool) -> None:
        self._reported: dict[Refusal, None] = {}
        self._pending: dict[Refusal, None] = {}
        self._recent: dict[Refusal, None] = {}  # those of `_pending` that arose in the current request
        self._probes: dict[tuple[str, int | None], Refusal] = {}  # by the notebook's file name and line number
        # The code that counts as the notebook's. An error that ends a `multiprocessing.Process` stops in its module.
        self._notebook_prefixes = ("<cell ", "<given ", str(scratch_directory), multiprocessing.process.__file__)
        self._worker_pid = os.getpid()
        self._child_refusal_flag = mmap.mmap(-1, 1)  # shared with forked children
        monitoring = getattr(sys, "monitoring", None)  # Python 3.12 and later
        self._scans_replies = allows_subprocesses or not monitoring
        if monitoring:
            monitoring.use_tool_id(MONITORING_TOOL_ID, "beadbox")
            monitoring.register_callback(MONITORING_TOOL_ID, monitoring.events.RAISE, self._inspect_exception)
            monitoring.set_events(MONITORING_TOOL_ID, monitoring.events.RAISE)

    def report_refusal(self, refusal: Refusal) -> None:
        self._reported[refusal] = None

    def record_probe(self, refusal: Refusal) -> None:
        """Record a refusal that a library may handle. It counts if the notebook line that called the library raises."""
        for frame, line_number in traceback.walk_stack(sys._getframe()):
            if frame.f_code.co_filename.startswith(self._notebook_prefixes):
                self._probes[frame.f_code.co_filename, line_number] = refusal
                return

    def finish_request(self, reply_content: object, has_error: bool, is_function_call: bool) -> list[Refusal]:
        """Return all refusals to report so far, given the reply to the request that has just run."""
        if is_function_call:  # only the grader knows whether the return value is correct
            self._reported |= self._recent
        self._recent, self._probes = {}, {}
        if self._child_refusal_flag[0] and not self._pending:
            self._pending[Refusal("refused-in-child")] = None
        has_refusals = self._pending or self._reported
        if self._scans_replies and not has_refusals and REFUSAL_PATTERN.search(json.dumps(reply_content)):
            self._pending[Refusal("refused-unknown")] = None
        if has_error:
            self._reported |= self._pending
        return list(self._reported)

    def _inspect_exception(self, code: types.CodeType, _offset: int, exception: BaseException) -> None:
        """Called for each frame that `exception` enters, innermost first."""
        if not code.co_filename.startswith(self._notebook_prefixes):
            return
        line_number = sys._getframe(1).f_lineno
        refusal = self._probes.pop((code.co_filename, line_number), None)
        if error := _find_refusal_error(exception):
            source_line = linecache.getline(code.co_filename, line_number).strip()
            refusal = vars(error).setdefault("refusal", Refusal("refused-line", source_line[:100]))
        if refusal:
            self._pending[refusal] = self._recent[refusal] = None
            self._child_refusal_flag[0] |= os.getpid() != self._worker_pid


def _find_refusal_error(exception: BaseException | None) -> BaseException | None:
    """Return the refusal in the chain of `exception`, since a library may raise an error of its own instead."""
    for _ in range(MAX_CHAIN_LENGTH):
        if exception is None:
            break
        if isinstance(exception, OSError | ImportError) and (
            getattr(exception, "errno", None) in REFUSAL_ERRNOS
            or "refusal" in vars(exception)
            or str(exception).endswith(": Permission denied")  # dlopen sets no errno
        ):
            return exception
        exception = exception.__cause__ or exception.__context__
    return None
