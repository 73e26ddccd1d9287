"""Measuring the time and memory of whole commands from a cold start."""

import contextlib
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

BIN_DIRECTORY = Path(sys.executable).parent
ENVIRONMENT = os.environ | {"PATH": f"{BIN_DIRECTORY}{os.pathsep}{os.environ['PATH']}"}


class Measurement(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    megabytes: float
    marks_seconds: float = 0  # until `beadbox grade` has written the marks and feedback, and starts its diagnosis

    def __str__(self) -> str:
        return f"{self.wall_seconds:.2f} s, {self.cpu_seconds:.1f} s CPU, {self.megabytes:.0f} MB"


def measure_commands(directory: Path, *commands: list[str], sample_interval: float = 0.5) -> Measurement:
    """Run `commands` in `directory`. Their peak memory is sampled every `sample_interval` seconds."""
    start_time, start_usage, peak_bytes, marks_seconds = time.perf_counter(), os.times(), 0, 0.0
    for program, *arguments in commands:
        with tempfile.TemporaryFile() as log:
            command = [BIN_DIRECTORY / program, *arguments]
            process = subprocess.Popen(command, cwd=directory, env=ENVIRONMENT, stdout=log, stderr=log)
            next_sample_time = time.perf_counter() + sample_interval
            while process.poll() is None:
                time.sleep(0.004)
                if not marks_seconds and os.fstat(log.fileno()).st_size:  # the summary is its first output
                    marks_seconds = time.perf_counter() - start_time
                if time.perf_counter() > next_sample_time:
                    peak_bytes = max(peak_bytes, _measure_memory(process.pid))
                    next_sample_time = time.perf_counter() + sample_interval
            if process.returncode:
                log.seek(0)
                sys.exit(f"{program} {arguments} failed:\n{log.read().decode()[-3000:]}")
    wall_seconds, end_usage = time.perf_counter() - start_time, os.times()
    return Measurement(wall_seconds, sum(end_usage[2:4]) - sum(start_usage[2:4]), peak_bytes / 2**20, marks_seconds)


def _measure_memory(pid: int) -> int:
    """Return the proportional set size in bytes, summed over the process `pid` and its descendants."""
    total_bytes = 0
    with contextlib.suppress(psutil.Error):
        for process in [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                sizes = process.memory_full_info()
                total_bytes += getattr(sizes, "pss", sizes.rss)
    return total_bytes


@contextlib.contextmanager
def create_temporary_copy(directory: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as temporary_directory:
        yield shutil.copytree(directory, Path(temporary_directory, "course"))


def measure_median(directory: Path, *commands: list[str], run_count: int = 3) -> Measurement:
    """Return the median of `run_count` runs, each in a new copy of `directory`.

    Memory is measured in an additional run, because frequent sampling takes time.
    """

    def measure_copy(sample_interval: float) -> Measurement:
        with create_temporary_copy(directory) as copy:
            return measure_commands(copy, *commands, sample_interval=sample_interval)

    megabytes = measure_copy(0.03).megabytes
    timings = [measure_copy(60) for _ in range(run_count)]
    wall_seconds, cpu_seconds, _, marks_seconds = map(statistics.median, zip(*timings, strict=True))
    return Measurement(wall_seconds, cpu_seconds, megabytes, marks_seconds)
