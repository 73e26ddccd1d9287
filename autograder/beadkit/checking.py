"""`check`, as a notebook calls it."""

import os
import sys

from .notices import display_notice, render_notice
from .resources import find_context, is_grading
from .self_check import run_self_check
from .summary import summarize_notebook


def check(name: str | None = None) -> None:
    """Try your answer `name` and say how it went. With no name, list what is done and what is missing."""
    if is_grading():
        return
    namespace = sys._getframe(1).f_globals
    if name is None:
        display_notice(summarize_notebook(find_context(), namespace))
        return
    notice = run_self_check(find_context(), getattr(name, "__name__", str(name)), namespace)
    display_notice(notice)
    # nbgrader's Validate button detects a failure only as an exception.
    if os.environ.get("NBGRADER_VALIDATING") and notice.status != "passed":
        raise AssertionError(render_notice(notice)["text/plain"])
