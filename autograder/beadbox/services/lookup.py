"""Finding the class, student or task that a teacher's text names."""

import difflib
from collections.abc import Sequence

from beadbox.core.errors import NotFoundError, UsageError
from beadbox.core.results import TaskResult
from beadbox.core.settings import compute_class_id
from beadbox.gradebook.database import Gradebook


def find_class(gradebook: Gradebook, name: str, may_add: bool = False) -> str:
    """Return the id of the class `name`, or "" for none. `may_add` adds it, unless rosters define the classes."""
    index, class_id = gradebook.students, compute_class_id(name)
    if not name or class_id in index.class_names:
        return class_id
    if may_add and class_id and index.enrolled.isdisjoint(index.classes):
        return index.add_class(name)
    names = [
        index.class_names[key] for key in index.sort_classes(index.class_names, gradebook.course.settings.language)
    ]
    advice = "To add one, run `beadbox student import ROSTER --class NAME`."
    raise NotFoundError(f"There is no class {name[:40]!r}. The classes are: {', '.join(names) or 'none yet'}. {advice}")


def find_student(gradebook: Gradebook, text: str, class_name: str = "") -> str:
    """Return the id of the one student whom `text`, a name, id or email address, identifies."""
    index = gradebook.students.select_class(find_class(gradebook, class_name))
    students = index.find_students(text.strip())
    if len(students) > 1:
        alternatives = " or ".join(map(index.describe_student, students))
        raise UsageError(f"{text!r} could mean {alternatives}. Use one of these ids.")
    if not students:
        scope = f" in {class_name}" if class_name else ""
        raise NotFoundError(
            f"There is no student {text[:80]!r}{scope}. {_suggest_names(text, [*index.names.values()])}"
        )
    return students[0]


def match_tasks(tasks: Sequence[TaskResult], text: str) -> dict[str, TaskResult]:
    """Return the `tasks` that `text` can name, by their unambiguous name."""
    by_path = {f"{task.notebook}/{task.name}": task for task in tasks}
    if text in by_path:
        return {text: by_path[text]}
    text = text.strip().casefold()
    return {path: task for path, task in by_path.items() if text in map(str.casefold, (path, task.name, task.cell))}


def find_task(tasks: Sequence[TaskResult], text: str) -> TaskResult:
    if len(matches := match_tasks(tasks, text)) > 1:
        raise UsageError(f"{text!r} could mean {' or '.join(matches)}. Use one of these.")
    if not matches:
        raise NotFoundError(
            f"There is no graded task {text[:80]!r}. {_suggest_names(text, [task.name for task in tasks])}"
        )
    return next(iter(matches.values()))


def _suggest_names(text: str, names: list[str]) -> str:
    nearest = difflib.get_close_matches(text[:200], names, cutoff=0)
    return f"The nearest are: {', '.join(nearest)}." if nearest else "The course has none yet."
