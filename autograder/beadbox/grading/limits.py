"""Diagnostics for a worker that exceeded a limit or crashed."""

from beadbox.core.messages import TEMPLATES
from beadbox.core.results import TaskResult
from beadbox.core.settings import Limits
from beadkit.diagnostics import Diagnostic, create_diagnostic


def diagnose_worker_stop(
    limit: str | None, limits: Limits, cell_timeout: float = 0, has_hint: bool = True
) -> Diagnostic:
    """Explain a WorkerStoppedError with this `limit`. nbgrader's `cell_timeout` replaces `limits.seconds`."""
    if limit is None:
        return create_diagnostic("worker-exited")
    advice = limits.get_advice(limit)
    if cell_timeout and limit == "seconds":
        advice = create_diagnostic("raise-cell-timeout", seconds=cell_timeout)
    codes = [f"exceeded-{limit}", f"hint-{limit}"] if has_hint else [f"exceeded-{limit}"]
    sentences = [create_diagnostic(code) for code in codes if code in TEMPLATES]
    return create_diagnostic("limit-exceeded", sentences=sentences, advice=advice)


def score_worker_stop(result: TaskResult, limit: str | None, limits: Limits, cell_timeout: float = 0) -> TaskResult:
    diagnostic = diagnose_worker_stop(limit, limits, cell_timeout) if limit else create_diagnostic("worker-crashed")
    return result.set_status("timeout" if limit == "seconds" else "error", diagnostic)
