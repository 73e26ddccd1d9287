"""Adapting `multiprocessing` to a POSIX sandbox that has no socket and no /dev/shm."""

import _multiprocessing
import contextlib
import ctypes
import mmap
import multiprocessing.context
import sys
from typing import Any

SEMAPHORE_BYTES = 128  # at least sizeof(sem_t) in glibc and musl


class AnonymousSemLock(_multiprocessing.SemLock):  # type: ignore[misc]
    """A semaphore in anonymous shared memory, which only forked children inherit.

    Linux keeps named semaphores in /dev/shm. Landlock can grant that directory only as a whole, which would expose the
    shared memory of the teacher's programs and let submissions exchange files.
    """

    def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
        memory = (ctypes.c_char * SEMAPHORE_BYTES).from_buffer(mmap.mmap(-1, SEMAPHORE_BYTES))
        if value < 0 or ctypes.CDLL(None).sem_init(memory, 1, value):
            raise ValueError(f"invalid initial value for a semaphore: {value}")
        lock = cls._rebuild(ctypes.addressof(memory), kind, maxvalue, None)
        lock.memory = memory
        return lock


def configure_multiprocessing(allows_subprocesses: bool) -> None:
    """Make every start method fork: the others need a socket or named semaphores."""
    contexts = multiprocessing.context._concrete_contexts  # type: ignore[attr-defined]
    contexts.update(dict.fromkeys(contexts, contexts["fork"]))
    multiprocessing.context._default_context._default_context = contexts["fork"]  # type: ignore[attr-defined]
    if sys.platform != "linux":
        return
    _multiprocessing.SemLock = AnonymousSemLock  # type: ignore[misc]
    if allows_subprocesses:
        from multiprocessing import heap

        heap.Arena._dir_candidates = []  # type: ignore[attr-defined]  # `Value` and `Array` then use TMPDIR
        with contextlib.suppress(ImportError):
            import threadpoolctl

            # Landlock's rule for /proc/self/maps names the worker's file, and no child's.
            threadpoolctl._HAS_PROCFS = False
