"""Capturing the output of a student's code. Lessons in teachers' courses import `quiet` and `PrintedTooMuch`."""

import builtins
import contextlib
import io
import sys
import warnings
from collections.abc import Iterator
from typing import NoReturn

MAX_OUTPUT_LENGTH = 20_000_000
KEPT_OUTPUT_LENGTH = 500
MIN_WRITE_COST = 16  # so that many tiny writes reach the limit as quickly as a few large ones
CHAINED_ASSIGNMENT = "ChainedAssignmentError"


class PrintedTooMuch(BaseException):
    """Not an Exception, so that a student's `except Exception` does not suppress it."""


class CapturedOutput(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, max_length: int) -> None:
        self.prefix, self.remaining_length = "", max_length
        self.warning = ""  # the class name of the last recorded warning

    def write(self, text: str) -> int:
        self.remaining_length -= max(len(text), MIN_WRITE_COST)
        if self.remaining_length < 0:
            raise PrintedTooMuch
        self.prefix += text[: KEPT_OUTPUT_LENGTH - len(self.prefix)]
        return len(text)


@contextlib.contextmanager
def quiet(max_length: int = MAX_OUTPUT_LENGTH) -> Iterator[CapturedOutput]:
    """Capture stdout, stderr and warnings. A write past `max_length` characters raises PrintedTooMuch."""
    output = CapturedOutput(max_length)
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output), warnings.catch_warnings():  # type: ignore[type-var]
        warnings.simplefilter("ignore")
        # pandas 3 reports an assignment that has no effect only with this warning.
        if category := getattr(sys.modules.get("pandas.errors"), CHAINED_ASSIGNMENT, None):
            warnings.simplefilter("always", category)
            warnings.showwarning = lambda *_, **__: setattr(output, "warning", CHAINED_ASSIGNMENT)
        yield output


@contextlib.contextmanager
def refuse_input() -> Iterator[None]:
    """Make `input` fail as it does in grading, instead of waiting for the student."""

    def raise_end_of_file(*_: object) -> NoReturn:
        raise EOFError("EOF when reading a line")

    previous, vars(builtins)["input"] = builtins.input, raise_end_of_file
    try:
        yield
    finally:
        builtins.input = previous
