"""An asyncio event loop without I/O. Pyodide's own runs on JavaScript's event loop, which a worker lacks."""

import asyncio
import inspect
import time
from typing import Any


class TimerLoop(asyncio.BaseEventLoop):
    """It is its own selector, which only waits for the next timer."""

    def __init__(self) -> None:
        super().__init__()
        self._selector = self

    def select(self, timeout: "float | None") -> list[Any]:
        time.sleep(1 if timeout is None else timeout)
        return []

    def _process_events(self, events: list[Any]) -> None:
        pass

    def _write_to_self(self) -> None:
        pass


def install_event_loop() -> None:
    """Undo what `pyodide.webloop` has patched, and make new loops TimerLoops."""
    asyncio.run, time.sleep = inspect.unwrap(asyncio.run), inspect.unwrap(time.sleep)
    asyncio.events._set_running_loop(None)
    policy = asyncio.events._BaseDefaultEventLoopPolicy()  # type: ignore[attr-defined]
    vars(policy)["_loop_factory"] = TimerLoop
    asyncio.events._set_event_loop_policy(policy)  # type: ignore[attr-defined]
