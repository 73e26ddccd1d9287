"""Executing requests in the submission's namespace, independently of any transport or sandbox."""

import ast
import builtins
import dataclasses
import functools
import inspect
import itertools
import linecache
import pickle
import sys
import types
from pathlib import Path
from typing import Any, NamedTuple

from beadbox.execution.worker.repair.search import RepairSearch
from beadbox.execution.worker.requests import (
    CallFunction,
    RepairFunction,
    Request,
    RunCell,
    RunStatements,
    TraceFunction,
)
from beadkit.calling import quiet
from beadkit.diagnosis.explanation import Repair
from beadkit.diagnosis.runner import CandidateRunner, Trial
from beadkit.diagnosis.source import Source
from beadkit.diagnosis.trace_table import Trace, record_trace
from beadkit.invocation import STOP_ERRORS, describe_exception, invoke_function, seed_random
from beadkit.resources import LessonContext, current_context
from beadkit.serialization import decode_value
from beadkit.shortcuts import find_shortcut
from beadkit.tracing import LoopGuard

GUARD_TIMEOUT = 2  # in seconds, for one call under a trace function


class Reply(NamedTuple):
    content: dict[str, Any]  # JSON data, which `codec.decode_response` validates
    has_error: bool


class RequestHandler:
    def __init__(self, working_directory: Path, output_bytes: int, result_depth: int, result_items: int) -> None:
        self._output_bytes, self._call_limits = output_bytes, (output_bytes, result_depth, result_items)
        sys.modules["__main__"] = types.ModuleType("__main__")
        self._namespace = vars(sys.modules["__main__"])
        vars(builtins).update(get_ipython=_get_statement_shell, display=lambda *_, **__: None)
        sys.path.append(str(working_directory))
        sys.dont_write_bytecode = True
        self._context = LessonContext(working_directory, is_grading=True)
        current_context.set(self._context)
        seed_random(0)

    def handle_request(self, request: Request) -> Reply:
        match request:
            case RunStatements():
                errors = [self._run_statement(source) for source in request.sources]
                return Reply({"errors": errors}, any(errors))
            case CallFunction():
                return self._call_function(request)
            case TraceFunction():
                return Reply({"trace": dataclasses.asdict(self._trace_function(request))}, False)
            case RepairFunction():
                repair = self._repair_function(request)
                return Reply({"repair": repair and vars(repair)}, False)
            case RunCell():
                from beadbox.execution.worker import shell  # it needs IPython, so it is preloaded only for cells

                content = shell.run_cell(request, self._output_bytes)
                return Reply(content, "error" in content)
        raise TypeError(f"no handler for {type(request).__name__}")

    def _run_statement(self, source: str) -> dict[str, str] | None:
        """Execute `source`, and return the description of its exception, if any."""
        filename = f"<cell {len(linecache.cache)}>"
        linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
        try:
            with quiet(self._output_bytes):
                code = compile(source, filename, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
                coroutine = eval(code, self._namespace)
                if code.co_flags & inspect.CO_COROUTINE:
                    _get_statement_shell().loop_runner(coroutine)
        except BaseException as error:
            return describe_exception(error, self._namespace)
        return None

    def _call_function(self, request: CallFunction) -> Reply:
        calls, invoke = [], functools.partial(invoke_function, self._context, self._namespace, request.rules)
        for seed, pickled_input in enumerate(request.pickled_inputs, request.seed):
            load_arguments = functools.partial(pickle.loads, pickled_input)
            guard = (
                None
                if request.reference_steps is None
                else LoopGuard(self._namespace, request.reference_steps, GUARD_TIMEOUT)
            )
            calls.append(invoke(load_arguments, seed, self._call_limits, guard))
            if calls[-1].get("error") in STOP_ERRORS:
                calls += calls[-1:] * (len(request.pickled_inputs) - len(calls))
                break
        shortcut = find_shortcut(self._namespace, request.rules, request.task_names)
        return Reply({"replies": calls, "shortcut": shortcut}, any("error" in call for call in calls))

    def _trace_function(self, request: TraceFunction) -> Trace:
        source, trials = Source(request.source), [Trial(request.pickled_inputs[0], None, request.seed, 0)]
        runner = CandidateRunner(self._context, self._namespace, request.rules, trials, source)
        with runner.start_session(GUARD_TIMEOUT):
            return record_trace(runner, source, 0)

    def _repair_function(self, request: RepairFunction) -> Repair | None:
        source, expected_values = (
            Source(request.source),
            [decode_value(value, patterns=True) for value in request.encoded_expected],
        )
        seeds = itertools.count(request.seed)
        trials = list(map(Trial, request.pickled_inputs, expected_values, seeds, request.reference_steps))
        runner = CandidateRunner(self._context, self._namespace, request.rules, trials, source)
        with runner.start_session(request.timeout):
            return RepairSearch(runner, source, request.references).find_repair()


@functools.cache
def _get_statement_shell() -> Any:
    """Return the shell for magics and `await`. It is created on first use, since plain Python needs none."""
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    class StatementShell(InteractiveShell):
        def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
            return None, "agg"  # `%matplotlib inline` has no display here

    config = Config(HistoryManager={"enabled": False})
    return StatementShell.instance(user_module=sys.modules["__main__"], config=config)
