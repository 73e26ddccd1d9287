"""Progress bars, which appear only on a terminal."""

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator

lazy from rich.console import Console
lazy from rich.progress import Progress

DOWNLOAD_DESCRIPTION = "Downloading the sandbox, which is needed once"


@contextlib.contextmanager
def show_progress(description: str = "Grading") -> Iterator[Callable[[int, int], None]]:
    if not sys.stderr.isatty():
        yield lambda completed, total: None
        return
    with Progress(console=_get_console(), transient=True, redirect_stdout=False, redirect_stderr=False) as bar:
        task = bar.add_task(description, total=None)
        yield lambda completed, total: bar.update(task, completed=completed, total=total)


@functools.cache
def _get_console() -> Console:
    """Nested bars must share a console."""
    return Console(file=sys.stderr)


@contextlib.contextmanager
def show_download_progress() -> Iterator[Callable[[int, int], None]]:
    """Show nothing until a download starts."""
    with contextlib.ExitStack() as resources:

        @functools.cache
        def open_bar() -> Callable[[int, int], None]:
            if not sys.stderr.isatty():
                print(f"{DOWNLOAD_DESCRIPTION}.", file=sys.stderr)
            return resources.enter_context(show_progress(DOWNLOAD_DESCRIPTION))

        def report_progress(completed: int, total: int) -> None:
            open_bar()(completed, total)
            if completed == total:
                resources.close()

        yield report_progress
