"""Hooks that report the results of unittest and doctest, which print a failure instead of raising it."""

import doctest
import re
import sys
import unittest
from collections.abc import Callable
from typing import Any


def install_suite_hooks(streams: tuple[object, ...], report_suite: Callable[[int, str], None]) -> None:
    """Call `report_suite(test_count, first_failure)` for each suite that prints its results to one of `streams`.

    A suite that prints elsewhere is evaluated by the code that runs it.
    """
    run_suite, run_program = unittest.TextTestRunner.run, unittest.TestProgram.runTests
    run_examples = doctest.DocTestRunner.run

    def run_unittest_suite(runner: Any, suite: Any) -> Any:
        result = run_suite(runner, suite)
        if runner.stream.stream in streams:
            report_suite(result.testsRun, "" if result.wasSuccessful() else _format_first_failure(result))
        return result

    def run_unittest_program(program: Any) -> None:
        """A successful `unittest.main()` does not exit, so the statements after it still run."""
        try:
            run_program(program)
        except SystemExit as error:
            if error.code or not hasattr(program, "result"):  # without a result, the code under test has exited
                raise

    def run_doctest(runner: Any, test: Any, compileflags: Any = None, out: Any = None, clear_globs: bool = True) -> Any:
        result = run_examples(runner, test, compileflags, out, clear_globs)
        if out is None and sys.stdout in streams:
            report_suite(result.attempted, f"AssertionError: a doctest of {test.name} failed" if result.failed else "")
        return result

    unittest.TextTestRunner.run = run_unittest_suite  # type: ignore[method-assign, assignment]
    unittest.TestProgram.runTests = run_unittest_program  # type: ignore[method-assign, assignment]
    doctest.DocTestRunner.run = run_doctest  # type: ignore[method-assign, assignment]


def _format_first_failure(result: Any) -> str:
    """Return the `ErrorType: message` line of the first traceback in a `unittest.TestResult`."""
    tracebacks = "\n".join(text for _, text in result.errors + result.failures)
    match = re.search(r"(?m)^[\w.]+(: .*)?$", tracebacks)
    return match[0][:2000] if match else "AssertionError"
