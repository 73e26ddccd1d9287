"""Failures that may come from WebAssembly and not from the student's code, so that the teacher decides."""

import importlib
import re

from beadkit.diagnostics import Diagnostic, create_diagnostic

# In `ErrorType: message`: 32-bit integers, no threads, optional libraries, and features of Python 3.15.
MISSING_FEATURE = re.compile(
    r"\bint32\b|too large to convert to C (ssize_t|long)|<= sys\.maxsize|'[lL]' format requires|"
    r"can't start new thread|lacks multiprocessing|Missing optional dependency|accessor requires|"
    r"^SyntaxError: (iterable|dict) unpacking cannot be used in|for \^=?: 'Counter' and 'Counter'|"
    r"name '(frozendict|sentinel)' is not defined"
)
# A name that one of these modules lacks is a missing feature if this Python has it.
CHECKED_MODULES = "math|statistics|itertools|functools|collections|random|re|hashlib|os|signal|time"
MISSING_NAME = re.compile(
    rf"module '({CHECKED_MODULES})' has no attribute '(\w+)'|cannot import name '(\w+)' from '({CHECKED_MODULES})'"
)
# Code that can give another result without an error: the remaining 32-bit integers, and floating-point exceptions.
DIVERGENT_CODE = re.compile(r"\b(?:(?:iinfo|dtype|view)\(int\)|np\.ma\.\w+|np\.(?:as)?matrix|errstate|seterr)")
# Without optimized BLAS, these can be slower than the time limit allows for.
SLOW_CODE = re.compile(r"(?<=[\w)\]]) *@|\b(?:dot|matmul|linalg|sklearn|scipy)\b")
TIMING_CODE = re.compile(r"\b(?:time\(\)|perf_counter|process_time|monotonic|timeit)")


def find_missing_feature(error: str, text: str) -> Diagnostic | None:
    """Return the cause if the exception `error` with the message `text` shows something that Pyodide lacks."""
    if match := MISSING_NAME.match(text):
        is_missing = hasattr(importlib.import_module(match[1] or match[4]), match[2] or match[3])
    else:
        is_missing = bool(MISSING_FEATURE.search(f"{error}: {text}"))
    return create_diagnostic("feature-missing", error=error, text=text[:200]) if is_missing else None


def find_divergent_code(answer: str, test: str = "") -> Diagnostic | None:
    """Return the cause if a failed `answer`, or its `test` cell, uses something that behaves differently there."""
    return _describe_match(DIVERGENT_CODE.search(answer) or TIMING_CODE.search(test))


def find_stop_cause(limit: str | None, code: str) -> Diagnostic | None:
    """Return the cause if a submission's `code` may have ended its worker, with this `limit`, only there."""
    if limit is None:  # V8's stack holds about 2,500 calls that pass through C, such as those of `functools.cache`
        return _describe_match(re.search("setrecursionlimit", code))
    return _describe_match(SLOW_CODE.search(code)) if limit == "seconds" else None


def _describe_match(match: re.Match[str] | None) -> Diagnostic | None:
    return create_diagnostic("differs-in-wasm", text=match[0].strip()) if match else None
