"""Grading many submissions at once, in this computer's threads or on a cluster."""

import contextlib
import itertools
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

from beadbox.core.results import GradedSubmission
from beadbox.execution.backends import get_thread_count
from beadbox.grading.pipeline import Assignment, GraderMethod
lazy from beadbox.grading.cluster import open_cluster


@dataclass
class GraderPool:
    submit: Callable[[GraderMethod, str, Any], Future[GradedSubmission]]
    max_pending: int

    def run_jobs[Key, Argument](
        self, method: GraderMethod, jobs: Iterable[tuple[Key, str, Argument]], interval: float
    ) -> Generator[list[tuple[Key, Argument, GradedSubmission]]]:
        """Yield the finished results at least every `interval` seconds. Only a few `jobs` are in memory at once.

        Each job is the caller's key, a student id and the argument of `method`.
        """
        queue = iter(jobs)
        pending: dict[Future[GradedSubmission], tuple[Key, Argument]] = {}
        while True:
            for key, student, argument in itertools.islice(queue, self.max_pending - len(pending)):
                pending[self.submit(method, student, argument)] = key, argument
            if not pending:
                return
            finished, _ = wait(pending, interval, FIRST_COMPLETED)
            yield [(*pending.pop(future), future.result()) for future in finished if not future.exception()]
            for future in finished:
                future.result()  # raises only now that the other results are yielded


@contextlib.contextmanager
def open_pool(assignment: Assignment, scheduler: str | None) -> Iterator[GraderPool]:
    if scheduler:
        with open_cluster(scheduler, assignment.create_remote_factory()) as (submit, max_pending):
            yield GraderPool(submit, max_pending)
        return
    thread_count = get_thread_count(assignment.backend_config)
    # The grader closes first and ends its workers, so that Ctrl-C does not wait for an endless loop.
    with ThreadPoolExecutor(thread_count) as pool, assignment.open_grader() as grader:
        yield GraderPool(lambda method, *arguments: pool.submit(method, grader, *arguments), thread_count + 1)
