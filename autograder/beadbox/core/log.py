"""The course's log file, which holds the tracebacks that the terminal does not show."""

import contextlib
import logging
import re
from pathlib import Path

MAX_LOG_BYTES = 1_000_000
# The form of the course's seed, each lesson's seed and the marking page's token; and a URL's credentials.
SECRET = re.compile(r"[0-9a-f]{32,}|(?<=://)[^/@\s]+(?=@)")

logger = logging.getLogger("beadbox")
logger.addHandler(logging.NullHandler())
logger.setLevel(logging.INFO)
logger.propagate = False


def get_log_path(private_directory: Path) -> Path:
    return private_directory / "beadbox.log"


class LogFileHandler(logging.Handler):
    """Appends records to `path` without secrets, rotates it at `MAX_LOG_BYTES`, and never raises an error.

    `RotatingFileHandler` keeps its file open, which on Windows prevents another process from rotating it.
    """

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path, self.has_failed = path, False
        self.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))

    def emit(self, record: logging.LogRecord) -> None:
        self.has_failed = True
        with contextlib.suppress(OSError):
            if self.path.stat().st_size >= MAX_LOG_BYTES:
                self.path.replace(f"{self.path}.1")
        with contextlib.suppress(Exception):
            self.path.parent.mkdir(exist_ok=True)
            with self.path.open("a", encoding="utf-8", errors="backslashreplace") as file:
                file.write(SECRET.sub("[redacted]", self.format(record))[:MAX_LOG_BYTES] + "\n")
            self.has_failed = False
