"""Failures that come from the grader's libraries and not from the student's code, so that the teacher decides."""

import difflib
import re
import sys
from collections.abc import Sequence

from beadbox.grading.diagnosis.wasm_limits import find_missing_feature
from beadkit.calling import CHAINED_ASSIGNMENT
from beadkit.diagnostics import Diagnostic, create_diagnostic
from beadkit.invocation import Outcome

# The kit's "task-passed" text, as handed-out notebooks have saved it in their outputs.
SAVED_SELF_CHECK = re.compile(rb"`(\w+)` is right on all \d+ examples")
MISSING_MODULE = re.compile(r"No module named '(\w+)'")
# A missing module with a similar name is a typing error, unless it is one of these itself.
COMMON_MODULES = """math random statistics collections itertools functools operator string copy time fractions decimal
    numpy pandas matplotlib beadkit scipy sklearn statsmodels seaborn sympy mpmath""".split()  # noqa: SIM905
# Errors of numpy 2 and pandas 3 for code that earlier versions, which Colab and schools still have, accept.
REMOVED_FEATURES = {
    "numpy": re.compile(
        r"was removed in the NumPy|only 0-dimensional arrays can be converted|"
        r"(?:'numpy' has no attribute|cannot import name) '(?:trapz|product|cumproduct|in1d|row_stack|math|alltrue)'"
    ),
    "pandas": re.compile(
        r"'(?:DataFrame|Series)' object has no attribute '(?:applymap|append|iteritems|ravel|view|swapaxes|bool)'|"
        r"(?:fillna|replace|groupby)\(\) got an unexpected keyword argument '(?:method|downcast|axis)'|"
        r"Invalid value .* for dtype|assignment destination is read-only|a real number, not 'Series'"
    ),
}


def read_passed_self_checks(content: bytes) -> set[str]:
    """Return the tasks whose self-check passed, according to the outputs saved in the notebook `content`."""
    return {name.decode() for name in SAVED_SELF_CHECK.findall(content)}


def find_environment_cause(
    failures: Sequence[Outcome], statement_errors: Sequence[Outcome], is_wasm: bool
) -> Diagnostic | None:
    """Return why a task may pass on the student's computer although it fails here, or None.

    `failures` are the task's failing outcomes, and `statement_errors` those of the statements that it depends on.
    """
    if any(outcome.warning == CHAINED_ASSIGNMENT for outcome in failures):
        return create_diagnostic("chained-assignment")
    errors = [outcome for outcome in failures if outcome.error]
    if any(outcome.error == "NameError" for outcome in errors):
        errors += statement_errors
    return next(filter(None, (_diagnose_error(outcome, is_wasm) for outcome in errors)), None)


def _diagnose_error(outcome: Outcome, is_wasm: bool) -> Diagnostic | None:
    if outcome.error == "ModuleNotFoundError" and (match := MISSING_MODULE.match(outcome.text)):
        return None if _is_misspelt(match[1]) else create_diagnostic("module-missing", module=match[1])
    for library, pattern in REMOVED_FEATURES.items():
        if pattern.search(outcome.text):
            return create_diagnostic("feature-removed", library=library, error=outcome.error, text=outcome.text)
    if not is_wasm:
        return None
    if outcome.error == "SyntaxError" and outcome.text.startswith("invalid syntax") and not outcome.line:
        return create_diagnostic("feature-missing", error=outcome.error, text=outcome.text)  # our Python has parsed it
    return find_missing_feature(outcome.error, outcome.text)


def _is_misspelt(module: str) -> bool:
    if module in COMMON_MODULES or module in sys.stdlib_module_names:
        return False
    is_transposed = any(sorted(module) == sorted(name) for name in COMMON_MODULES)
    is_similar = bool(difflib.get_close_matches(module.lower(), COMMON_MODULES, 1, 0.8))
    return is_transposed or is_similar or module in ("np", "pd")
