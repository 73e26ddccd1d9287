"""Installing a newer beadbox's lessons in a course without overwriting the teacher's edits."""

import json
from pathlib import Path
from typing import Any

from beadbox.authoring.builder import load_or_build_lesson
from beadbox.core.course import Course, get_shipped_directory
from beadbox.core.errors import BeadboxError
from beadbox.core.files import compute_digest, read_files, write_file, write_files

# The digest of each part as last installed, which distinguishes the teacher's edits from upstream changes.
RECORD_FILE_NAME = ".beadbox-shipped.json"
# A key of that record while files are being replaced: by part, the digests of its old and its new files.
JOURNAL_KEY = "journal"
# The first release kept no journal. For each of its parts, this lists the digest after each file was written.
FIRST_RELEASE_PATH = Path(__file__).with_name("first_release.json")
type Files = dict[str, bytes]  # by path in the course


def read_shipped_files() -> Files:
    return _read_authored_files(get_shipped_directory())


def _read_authored_files(root: Path) -> Files:
    directories = ("notebooks", "datasets")
    return {f"{name}/{path}": content for name in directories for path, content in read_files(root / name).items()}


def _group_into_parts(files: Files) -> dict[str, Files]:
    """Return the units of an upgrade by path: each lesson's directory, each shared module and each data set."""
    parts: dict[str, Files] = {}
    for path, content in files.items():
        is_standalone = path.startswith(("datasets/", "notebooks/common/"))
        parts.setdefault(path if is_standalone else "/".join(path.split("/")[:2]), {})[path] = content
    return parts


def _digest_each_file(files: Files) -> set[str]:
    return {compute_digest({name: content}) for name, content in files.items()}


def _is_interrupted_copy(part: str, installed: Files, latest: Files, record: dict[str, Any]) -> bool:
    """Return whether `installed` is the result of an interrupted `install_shipped_files`, without any edit."""
    if _digest_each_file(installed) <= set(record[JOURNAL_KEY].get(part, [])):
        return True
    if installed == dict(list(latest.items())[: len(installed)]):  # files are written in this order
        return True
    digests = json.loads(FIRST_RELEASE_PATH.read_bytes()).get(part, [])
    # A complete old version of a recorded part is one that the teacher restored.
    return compute_digest(installed) in (digests[:-1] if part in record else digests)


def install_shipped_files(course: Course, files: Files) -> list[str]:
    """Copy each part of `files` that the teacher has not changed. After an interruption, a second call completes."""
    record_path = course.root / RECORD_FILE_NAME
    record = json.loads(record_path.read_bytes()) if record_path.is_file() else {}
    journal = record.setdefault(JOURNAL_KEY, {})
    installed_parts, latest_parts = _group_into_parts(_read_authored_files(course.root)), _group_into_parts(files)
    updates: Files = {}
    obsolete: list[str] = []
    messages = []
    for part, latest in latest_parts.items():
        installed = installed_parts.get(part, {})
        if installed == latest:
            continue
        is_unedited = (compute_digest(installed) if installed else None) == record.get(part)
        if is_unedited or (installed and _is_interrupted_copy(part, installed, latest, record)):
            journal[part] = sorted(_digest_each_file(installed) | _digest_each_file(latest))
            updates |= latest
            obsolete += installed.keys() - latest.keys()
            messages.append(f"{'Updated' if installed else 'Added'} {part}.")
        elif installed and compute_digest(latest) != record.get(part):
            updates |= {f"newer/{name}": content for name, content in latest.items()}
            messages.append(f"Kept your {part}, which you have changed. The new one is in newer/{part}.")
    write_file(record_path, json.dumps(record))
    write_files(course.root, updates)
    for name in obsolete:
        (course.root / name).unlink()
    del record[JOURNAL_KEY]
    record |= {part: compute_digest(latest) for part, latest in latest_parts.items()}
    write_file(record_path, json.dumps(record, indent=1, sort_keys=True))
    return messages


def upgrade_lessons(course: Course) -> list[str]:
    """Install and build the shipped lessons, and return a message for each change. No score changes."""
    with course.acquire_lock():
        messages = install_shipped_files(course, read_shipped_files())
        for name in course.list_authored_lessons():
            try:
                load_or_build_lesson(course, name)
            except BeadboxError as error:
                messages.append(f"{name} could not be built, and is as it was. {error}")
    return messages
