"""The errors that a user can correct. Each message is one line that names the cause."""

DISK_FULL_ADVICE = "Everything saved so far is kept. Free some space, and run the same command again."


class BeadboxError(Exception):
    """The base class. An interface shows its message instead of a traceback."""


class UsageError(BeadboxError):
    """An argument is invalid, ambiguous or missing."""


class NotFoundError(BeadboxError):
    """The named course, lesson, student, task or file does not exist."""


class StateError(BeadboxError):
    """The course's state does not allow the operation: it is locked, for example, or nothing is graded."""


class InputFileError(BeadboxError):
    """A download, roster, worksheet or data set cannot be read, or exceeds a limit."""


class ConfigurationError(BeadboxError):
    """`beadbox.toml` or nbgrader's configuration is invalid or unsupported."""


class LessonError(BeadboxError):
    """A lesson or a master notebook is invalid."""


class StorageError(BeadboxError):
    """The gradebook or another file cannot be opened or written."""


class ExecutionError(BeadboxError):
    """A back end or a cluster cannot run submissions."""


class NoSandboxError(ExecutionError):
    """Submissions would run without a sandbox, and the teacher has not chosen that."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason

    def __str__(self) -> str:
        return f"Nothing was graded: {self.reason}. To grade without a sandbox, add --trust-students."


class WorkerLostError(ExecutionError):
    """One worker ended for an external cause, so there is no result to score or to cache."""
