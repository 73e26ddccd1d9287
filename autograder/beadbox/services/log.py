"""Recording operations and their errors in a course's log file."""

import contextlib
from collections.abc import Iterator

from beadbox.core.course import Course
from beadbox.core.errors import BeadboxError
from beadbox.core.log import LogFileHandler, get_log_path, logger


class InternalError(BeadboxError):
    """An unexpected exception, whose traceback is in the log file."""


def attach_log(course: Course) -> None:
    """Send log records to the log file of `course`. The first record creates the file."""
    detach_log()
    logger.addHandler(LogFileHandler(get_log_path(course.private_directory)))


def detach_log() -> None:
    if handler := _get_handler():
        logger.removeHandler(handler)


def _get_handler() -> LogFileHandler | None:
    return next((handler for handler in logger.handlers if isinstance(handler, LogFileHandler)), None)


@contextlib.contextmanager
def log_errors(operation: str) -> Iterator[None]:
    """Log an error of `operation` and raise it again; an unexpected one as `InternalError`, if it could be logged."""
    try:
        yield
    except BeadboxError, KeyboardInterrupt:
        if (handler := _get_handler()) and handler.path.is_file():  # a refused course gets no new file
            logger.exception("Stopped: %s", operation)
        raise
    except Exception as error:
        logger.exception("Failed: %s", operation)
        if isinstance(error, OSError) or not (handler := _get_handler()) or handler.has_failed:
            raise
        raise InternalError(f"beadbox itself failed ({type(error).__name__}). Details are in {handler.path}") from error
