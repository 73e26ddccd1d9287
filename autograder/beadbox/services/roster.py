"""Copying a roster into the course."""

from pathlib import Path

from pathvalidate import sanitize_filename

from beadbox.core.course import Course
from beadbox.core.errors import UsageError
from beadbox.core.files import write_file
from beadbox.core.settings import compute_class_id
from beadbox.core.tables import XLSX_SIGNATURE
from beadbox.services.synchronization import open_gradebook
from beadbox.submissions.roster import CLASS_DIRECTORY, get_roster_class, list_roster_files, read_roster


def set_roster(course: Course, path: Path, class_name: str = "") -> None:
    """Validate the roster at `path` and copy it into `course`, keeping each file that it replaces as `.old`."""
    classes = {compute_class_id(person.class_name): person.class_name for person in read_roster(path)}
    class_id, content = compute_class_id(class_name), path.read_bytes()
    if class_name and (not class_id or classes.keys().isdisjoint({"", class_id})):
        raise UsageError(f"{path} lists {', '.join(classes.values()) or 'students'}, not a class {class_name!r}.")
    with course.acquire_lock():
        old_paths = {path: compute_class_id(get_roster_class(path)) for path in list_roster_files(course)}
        if len(classes) > 1:
            class_name = ""
        elif not (class_name := next(iter(classes.values())) or class_name) and any(old_paths.values()):
            raise UsageError(f"The course has a roster for each class. Say with --class which one {path} lists.")
        # A roster of the whole course stays, unless it is replaced by another.
        replaced_classes = {compute_class_id(class_name), *filter(None, classes)}
        replaced_paths = {old: Path(f"{old}.old") for old, key in old_paths.items() if key in replaced_classes}
        for old_path, backup_path in replaced_paths.items():
            old_path.replace(backup_path)
        target = write_roster(course, class_name, content)
        try:
            with open_gradebook(course):
                pass
        except BaseException:  # it conflicts with another roster
            target.unlink()
            for old_path, backup_path in replaced_paths.items():
                backup_path.replace(old_path)
            raise


def write_roster(course: Course, class_name: str, content: bytes) -> Path:
    """Write `content` as the roster of `class_name`, or else of the course."""
    stem = (
        f"{CLASS_DIRECTORY}/{sanitize_filename(class_name, '-', platform='windows').strip('. ')}"
        if class_name
        else "roster"
    )
    path = course.root / f"{stem}{'.xlsx' if content.startswith(XLSX_SIGNATURE) else '.csv'}"
    if class_name:  # an older course's .gitignore does not list the directory
        write_file(path.with_name(".gitignore"), "*\n")
    write_file(path, content)
    return path
