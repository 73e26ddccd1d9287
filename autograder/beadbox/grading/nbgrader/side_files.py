"""The files beside the notebooks: whose version a worker gets, and whose version `autograded/` shows."""

from collections.abc import Callable, Mapping
from pathlib import PurePosixPath
from urllib.parse import unquote

from beadbox.grading.pipeline import SubmissionFiles
from beadkit.diagnostics import Diagnostic, create_diagnostic

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".svg")
MAX_LISTED_FILES = 5


def select_student_files(
    files: SubmissionFiles, teacher_files: Mapping[str, bytes], is_library: Callable[[str], bool]
) -> tuple[dict[str, bytes], list[Diagnostic]]:
    """Return the submitted `files` that replace neither a teacher's file nor a library, and alerts for the others.

    A copy of a teacher's file that differs at most in line endings causes no alert.
    """
    teacher_contents = {name.casefold(): content for name, content in teacher_files.items()}
    directories = {*map(str, PurePosixPath(name).parents) for name in teacher_contents}
    selected, rejected = {}, {"side-files-replaced": list[str](), "library-shadowed": list[str]()}
    for name, content in files.items():
        if content is None:
            continue
        if (key := name.casefold()) in teacher_contents:
            if content != teacher_contents[key] and content.splitlines() != teacher_contents[key].splitlines():
                rejected["side-files-replaced"].append(name)
        elif key in directories or teacher_contents.keys() & map(str, PurePosixPath(key).parents):
            rejected["side-files-replaced"].append(name)
        elif name.endswith(".py") and is_library(name.removesuffix(".py").removesuffix("/__init__")):
            rejected["library-shadowed"].append(name)
        else:
            selected[name] = content
    return selected, [create_diagnostic(code, files=_list_names(names)) for code, names in rejected.items() if names]


def _list_names(names: list[str]) -> Diagnostic:
    listed, omitted_count = sorted(names)[:MAX_LISTED_FILES], len(names) - MAX_LISTED_FILES
    return create_diagnostic(
        "truncated-files" if omitted_count > 0 else "listed-files", files=listed, omitted_count=omitted_count
    )


def select_images(files: SubmissionFiles) -> dict[str, bytes]:
    return {name: content for name, content in files.items() if content and name.lower().endswith(IMAGE_SUFFIXES)}


def select_linked_images(files: SubmissionFiles, markdown: str) -> dict[str, bytes]:
    """Return the image files that `markdown` names, other than as an attachment."""
    text, images = unquote(markdown), select_images(files)
    return {name: content for name, content in images.items() if name in text.replace(f"attachment:{name}", "")}
