"""Pictures and cells that call the student's functions, and show a notice while those are not written."""

import contextlib
import inspect
import re
import sys
from collections.abc import Iterator
from typing import Any

from .diagnostics import Diagnostic, create_diagnostic, render_diagnostic
from .example_run import guard_stopped_functions
from .invocation import Outcome, describe_exception
from .notices import Notice, display_notice, render_notice
from .resources import find_context, is_grading
from .tracing import ExecutionStopped
from .verdict import diagnose_exception

MIN_MATPLOTLIB = (3, 7)


def show(name: str, /, **arguments: Any) -> None:
    """Draw one of the lesson's pictures with your own functions."""
    if is_grading():
        return None
    namespace = sys._getframe(1).f_globals
    try:
        draw_picture, variables = find_context().load_module("pictures")[name], namespace | arguments
        parameters = inspect.signature(draw_picture).parameters
        for key, parameter in parameters.items():
            if key not in variables and parameter.default is parameter.empty:
                return display_notice(Notice("waiting", create_diagnostic("picture-needs-name", name=key)))
        with guard_stopped_functions(namespace):
            picture = draw_picture(**{key: variables[key] for key in parameters if key in variables})
    except (Exception, ExecutionStopped) as error:
        return display_notice(_create_error_notice("picture", error, namespace))
    import IPython.display

    if requirement := _check_matplotlib_version():
        display_notice(Notice("waiting", create_diagnostic("pictures-unsupported"), [requirement]))
    IPython.display.display(picture)
    if hasattr(picture, "model_id"):  # a saved widget shows only an error when the notebook is opened again
        text = render_diagnostic(create_diagnostic("widget-missing"))
        IPython.display.display({"text/html": f"<small style='opacity:.7'>{text}</small>"}, raw=True)
    return None


def when_ready() -> contextlib.AbstractContextManager[None]:
    """`with when_ready():` runs the lines under it, or says which function they wait for."""
    return _report_errors(sys._getframe(1).f_globals)


@contextlib.contextmanager
def _report_errors(namespace: dict[str, Any]) -> Iterator[None]:
    try:
        with guard_stopped_functions(namespace):
            yield
    except (Exception, ExecutionStopped) as error:
        if not is_grading():
            display_notice(_create_error_notice("cell", error, namespace))


def _check_matplotlib_version() -> Diagnostic | None:
    version = getattr(sys.modules.get("matplotlib"), "__version__", "")
    if not version or tuple(map(int, re.findall(r"\d+", version))) >= MIN_MATPLOTLIB:
        return None
    return create_diagnostic("old-matplotlib", minimum=".".join(map(str, MIN_MATPLOTLIB)), version=version)


def _create_error_notice(output: str, error: BaseException, namespace: dict[str, Any]) -> Notice:
    outcome = Outcome.from_reply(describe_exception(error, namespace))
    if isinstance(error, NotImplementedError):
        return Notice("waiting", create_diagnostic("output-needs-function", output=output, name=outcome.function_name))
    if isinstance(error, ExecutionStopped):
        return Notice("waiting", create_diagnostic("output-needs-mending", output=output, name=outcome.function_name))
    if isinstance(error, NameError) and error.name and outcome.function_name == "<module>":
        return Notice("waiting", create_diagnostic("output-needs-name", output=output, name=error.name))
    if not outcome.function_name and isinstance(error, ModuleNotFoundError):
        return Notice("waiting", create_diagnostic("output-needs-library", output=output, name=error.name))
    if not outcome.function_name and (requirement := _check_matplotlib_version()):
        return Notice("waiting", create_diagnostic("output-unsupported", output=output), [requirement])
    details = [diagnose_exception(outcome), create_diagnostic("run-checks")]
    return Notice("wrong", create_diagnostic("output-failed", output=output), details)


def trouble(output: str, error: Exception, namespace: dict[str, Any]) -> dict[str, str]:
    """Return the MIME bundle that explains `error` in a widget. Lessons in teachers' courses import this name."""
    return render_notice(_create_error_notice(output, error, namespace))
