"""A digest of everything in the course that a lesson's scores depend on. Computing it runs no lesson code."""

import contextlib
import json
import re
from pathlib import Path

import msgspec

from beadbox.core.course import LESSON_FILE_NAME, Course
from beadbox.core.files import compute_digest, list_files, read_files
from beadbox.notebook.cells import get_nbgrader_metadata, get_source

# Fenced blocks, and the comments with which jupytext changes their meaning.
CODE_BLOCK = re.compile(rb"(?ms)^ {0,3}(`{3,}|~{3,}).*?^ {0,3}\1|^<!-- *#.*?-->")
DISPLAY_FILE = re.compile(r"(?i)(?!lesson\.md$).*\.(md|png|jpe?g|gif|svg|pdf|docx|pptx)|pictures\.py")
GRADING_SETTING = re.compile(r"(Autograde|Execute|Include|Instantiate|Clear|Overwrite|Ignore)\w*\.|\w+\.ignore$")


def compute_lesson_key(course: Course, lesson: str) -> str:
    """Return the key under which a stored score of `lesson` is current. It excludes prose and pictures."""
    is_authored = (course.get_authored_directory(lesson) / LESSON_FILE_NAME).is_file()
    files = _read_lesson_inputs(course, lesson) if is_authored else _read_assignment_inputs(course, lesson)
    limits = {name: float(value) for name, value in msgspec.structs.asdict(course.settings.limits).items()}
    return compute_digest(files, sorted(limit for limit in limits.items() if not limit[0].startswith("archive_")))


def _find_string_literals(path: Path) -> set[str]:
    source = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
    return set(re.findall(r"""(?<=["'])[^"'\n]+(?=["'])""", source))


def list_lesson_inputs(course: Course, lesson: str) -> list[Path]:
    """Return the files of `lesson`, and the data sets and other lessons (`Checks.carry`) that its checks name."""
    directory = course.get_authored_directory(lesson)
    literals = _find_string_literals(directory / "checks.py")
    dataset_names = literals | {path.stem for path in course.get_source_directory(lesson).glob("data/*.csv")}
    datasets = [path for path in (course.root / "datasets").glob("*.*") if path.stem in dataset_names]
    named_lessons = [name for name in course.list_authored_lessons() if name in literals and name != lesson]
    lesson_texts = [course.get_authored_directory(name) / LESSON_FILE_NAME for name in named_lessons]
    return [*list_files(directory).values(), *datasets, *lesson_texts]


def _read_lesson_inputs(course: Course, lesson: str) -> dict[str, bytes]:
    paths = [path for path in list_lesson_inputs(course, lesson) if not DISPLAY_FILE.fullmatch(path.name)]
    shared_paths, files = set(list_files(course.get_authored_directory("common")).values()), {}
    for path in paths:  # grows by each shared file whose name occurs in a Python file
        content = files[path.relative_to(course.root).as_posix()] = _read_without_prose(path)
        used_paths = {shared for shared in shared_paths if path.suffix == ".py" and shared.stem.encode() in content}
        paths += used_paths
        shared_paths -= used_paths
    return files


def _read_without_prose(path: Path) -> bytes:
    content = path.read_bytes().replace(b"\r\n", b"\n")
    return b"".join(block[0] for block in CODE_BLOCK.finditer(content)) if path.name == LESSON_FILE_NAME else content


def _read_assignment_inputs(course: Course, assignment: str) -> dict[str, bytes]:
    config = {name: value for name, value in course.nbgrader_config.items() if GRADING_SETTING.match(name)}
    names = [config.get(f"IncludeHeaderFooter.{end}", "") for end in ("header", "footer")]
    names.append(config.get("InstantiateTests.autotest_filename", "autotests.yml"))
    files = {f"../{name}": (course.root / name).read_bytes() for name in names if (course.root / name).is_file()}
    files |= read_files(course.get_source_directory(assignment))
    files = {name: _strip_outputs(data) if name.endswith(".ipynb") else data for name, data in files.items()}
    return files | {"": json.dumps(config, sort_keys=True, default=_encode_setting).encode()}


def _encode_setting(value: object) -> object:
    """Return a stable value. traitlets' lazy containers have `to_dict`; another object's repr can hold its address."""
    return value.to_dict() if hasattr(value, "to_dict") else type(value).__name__


def _strip_outputs(notebook: bytes) -> bytes:
    """Return the graded content of `notebook`. Running a master, or rewording its ungraded text, changes no score."""
    with contextlib.suppress(ValueError, KeyError, TypeError):  # `grade` reports a damaged master
        parts = [
            (cell["cell_type"], get_source(cell), get_nbgrader_metadata(cell), cell["metadata"].get("tags"))
            for cell in json.loads(notebook)["cells"]
            if cell["cell_type"] == "code" or get_nbgrader_metadata(cell)
        ]
        return json.dumps(parts, sort_keys=True).encode()
    return notebook
