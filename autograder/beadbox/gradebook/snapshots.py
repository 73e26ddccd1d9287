"""A copy of each graded attempt's files in `.beadbox/attempts/`.

It preserves an attempt that is overwritten in `submitted/`, and lets `autograded/` show whichever attempt counts.
"""

from pathlib import Path

import msgspec

from beadbox.core.course import Course
from beadbox.core.files import write_file


class Snapshot(msgspec.Struct):
    submitted: dict[str, bytes] = {}
    autograded: dict[str, bytes] = {}


def get_snapshot_path(course: Course, student: str, lesson: str, digest: str) -> Path:
    return course.get_snapshot_directory(student, lesson) / digest


def write_snapshot(path: Path, snapshot: Snapshot) -> None:
    write_file(path, msgspec.msgpack.encode(snapshot))


def read_snapshot(path: Path) -> Snapshot:
    """Return the snapshot at `path`, or an empty one if it is lost."""
    try:
        return msgspec.msgpack.decode(path.read_bytes(), type=Snapshot)
    except FileNotFoundError, msgspec.MsgspecError:
        return Snapshot()
