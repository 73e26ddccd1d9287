"""What a back end passes to a new interpreter."""

import enum
from collections.abc import Sequence
from dataclasses import dataclass


class Guard(enum.Flag):
    KERNEL = enum.auto()  # Landlock and seccomp, or Seatbelt
    AUDIT_HOOK = enum.auto()


@dataclass(frozen=True)
class WorkerConfig:
    guards: Guard
    output_bytes: int
    result_depth: int
    result_items: int
    runs_cells: bool
    preload_modules: Sequence[str] = ()
    # Only the process back end sets these.
    protected_paths: Sequence[str] = ()
    seccomp_filter: bytes = b""  # compiled by the grader, since the worker's interpreter need not have pyseccomp
    allows_subprocesses: bool = False
    memory_bytes: int = 0
