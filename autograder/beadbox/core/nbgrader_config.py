"""A course's `nbgrader_config.py` and `nbgrader_config.json`, read without importing nbgrader."""

__lazy_modules__ = ["jupyter_core.paths", "traitlets.config"]

import contextlib
import re
import sys
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_config_path
from traitlets.config import Config, JSONFileConfigLoader, PyFileConfigLoader

from beadbox.core.errors import ConfigurationError

# In traitlets' order of loading: within one directory, the JSON file takes precedence.
FILE_NAMES = ("nbgrader_config.py", "nbgrader_config.json")
DISPLAY_NAME = "nbgrader_config (.py or .json)"
STEPS = ("source", "release", "submitted", "autograded", "feedback")
DIRECTORY_STRUCTURE = "{nbgrader_step}/{student_id}/{assignment_id}"
SQLITE_URL = "sqlite:///"
# Deprecated names, and base classes whose settings nbgrader's classes inherit. The value's section takes precedence.
ALIASES = {"NbGrader": "CourseDirectory", "Assign": "GenerateAssignment", "BaseConverter": "Autograde"}
ALIASES |= {"NotebookClient": "Execute", "ExecutePreprocessor": "Execute"}
LAYOUT_NEUTRAL_LINE = re.compile(r"(?m)^(#.*|c = get_config\(\).*|c\.(Exchange|CourseDirectory\.course_id|Execute).*)$")


def read_config(root: Path, include_shared: bool) -> dict[str, Any]:
    """Return each setting by `Class.name`. `include_shared` reads Jupyter's directories first, as nbgrader does."""
    directories = [root, *map(Path, jupyter_config_path())] if include_shared else [root]
    config: dict[str, Any] = {}
    for directory in reversed(directories):
        config.pop("CourseDirectory.root", None)  # in a shared file, it only selects the course
        for path in filter(Path.is_file, (directory / name for name in FILE_NAMES)):
            config |= _load_file(path, root)
    return config


def _load_file(path: Path, root: Path) -> dict[str, Any]:
    loader_class = JSONFileConfigLoader if path.suffix == ".json" else PyFileConfigLoader
    # As under nbgrader, the file may import modules from the course. Its changes to `sys.path` must not reach workers.
    original_sys_path, sys.path = sys.path, [*sys.path, str(root.resolve())]
    try:
        with contextlib.chdir(root), contextlib.redirect_stdout(sys.stderr):
            config = loader_class(path.name, str(path.parent)).load_config()
    except Exception as error:
        failure = "cannot be read" if path.suffix == ".json" else "does not run"
        raise ConfigurationError(f"{path} {failure}: {type(error).__name__}: {error}") from error
    finally:
        sys.path = original_sys_path
    names = [name for name in (*ALIASES, *sorted(config.keys() - ALIASES)) if isinstance(config.get(name), Config)]
    return {f"{ALIASES.get(name, name)}.{key}": value for name in names for key, value in config[name].items()}


def has_default_layout(root: Path) -> bool:
    """Return whether the text of the files in `root` shows that they move no directory. It saves loading them."""
    python_path, json_path = (root / name for name in FILE_NAMES)
    source = python_path.read_text(encoding="utf-8", errors="replace") if python_path.is_file() else ""
    return not json_path.is_file() and not LAYOUT_NEUTRAL_LINE.sub("", source).strip()


def validate_layout(config: dict[str, Any]) -> None:
    for key in ("root", "db_url", "directory_structure", *(f"{step}_directory" for step in STEPS)):
        if not isinstance(value := config.get(f"CourseDirectory.{key}", ""), str | Path):
            raise create_unsupported_error(f"CourseDirectory.{key} to {value!r}")
    if Path(config.get("CourseDirectory.directory_structure", DIRECTORY_STRUCTURE)) != Path(DIRECTORY_STRUCTURE):
        raise create_unsupported_error("CourseDirectory.directory_structure")
    if not (config.get("CourseDirectory.db_url") or SQLITE_URL).startswith(SQLITE_URL):
        raise create_unsupported_error("CourseDirectory.db_url to a database other than SQLite")


def get_setting(config: dict[str, Any], name: str, default: Any) -> Any:
    """Return the setting `name`. A file may extend a `default` list or dict instead of assigning a value."""
    value = config.get(name, default)
    return value.get_value(default) if hasattr(value, "get_value") else value


def create_unsupported_error(setting: str) -> ConfigurationError:
    advice = "Remove it, or grade this course with nbgrader."
    return ConfigurationError(f"{DISPLAY_NAME} sets {setting}, which beadbox cannot follow. {advice}")
