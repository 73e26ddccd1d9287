"""A plain nbgrader assignment as an `Assignment` of the pipeline."""

import contextlib
import fnmatch
import functools
import re
from dataclasses import replace
from pathlib import Path

from beadbox.core.course import Course
from beadbox.core.files import compute_digest
from beadbox.core.nbgrader_config import create_unsupported_error, get_setting
from beadbox.execution.preloading import find_imported_modules
from beadbox.execution.protocol import BackendConfig
from beadbox.grading.nbgrader.grader import create_nbgrader_grader, join_teacher_code
from beadbox.grading.nbgrader.masters import AssignmentSpec, read_master
from beadbox.grading.pipeline import Grader, GraderFactory
from beadbox.notebook.cells import Notebook

# For each nbgrader class that affects scores: the settings that are followed, or that change no score.
SUPPORTED_SETTINGS = {
    "CourseDirectory": r"course_id|root|\w+_directory|directory_structure|db_\w+|ignore|assignment_id|groupshared"
    r"|max_\w+_size|log\w+",
    "Autograde": "exclude_overwriting|force|permissions",
    "GenerateAssignment": "create_assignment|no_database|force|permissions",
    "Execute": r"timeout|\w+_timeout|execute_retries|record_timing|shutdown_kernel|store_widget_state",
    "IncludeHeaderFooter": "header|footer",
    "InstantiateTests": r"autotest_filename|\w+_delimiter|use_salt|enforce_metadata|comment_strs",
    "ClearSolutions": r"\w+_stub|\w+_delimeter|enforce_metadata|comment_mark",
    "ClearHiddenTests": r"\w+_delimeter|enforce_metadata",
    "ClearMarkScheme": r"\w+_delimeter|enforce_metadata|check_attachment_leakage",
    "OverwriteCells": "add_missing_cells|missing_cell_notification",
    "IgnorePattern": "pattern|enabled",
    "LateSubmissionPlugin": "penalty_method",
    "AssignLatePenalties": "",
    "SaveAutoGrades": "",
}
# Other settings of those classes are refused, unless they have nbgrader's default value.
DEFAULT_VALUES = {"student_id": "*", "notebook_id": "*", "student_id_exclude": "", "include": ["*"], "enabled": True}
DEFAULT_VALUES |= {"create_student": True, "allow_errors": True, "kernel_name": "python3"}
DEFAULT_IGNORED_FILES = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"]
DEFAULT_TIMEOUT, MAX_TIMEOUT = 30, 3600


class NbgraderAssignment:
    def __init__(self, course: Course, name: str, backend_config: BackendConfig) -> None:
        self.course, self.name = course, name
        config, directory = course.nbgrader_config, course.get_source_directory(name)
        for setting, value in config.items():
            class_name, key = setting.split(".")
            if not re.fullmatch(SUPPORTED_SETTINGS.get(class_name, ".*"), key) and value != DEFAULT_VALUES.get(
                key, ...
            ):
                raise create_unsupported_error(setting)
        ignored = get_setting(config, "CourseDirectory.ignore", DEFAULT_IGNORED_FILES)
        paths = [path.relative_to(directory) for path in sorted(directory.rglob("*")) if path.is_file()]
        files = {
            path.as_posix(): (directory / path).read_bytes()
            for path in paths
            if path.suffix != ".ipynb" and not any(fnmatch.filter(path.parts, pattern) for pattern in ignored)
        }
        timeout = config.get("Execute.timeout", DEFAULT_TIMEOUT)
        student_files = get_setting(config, "Autograde.exclude_overwriting", {}).get(name, [])
        masters = {path.stem: read_master(course, path, files) for path in sorted(directory.glob("*.ipynb"))}
        required_modules = find_imported_modules(join_teacher_code(masters, files))
        self.backend_config = replace(backend_config, required_modules=required_modules)
        self.spec = AssignmentSpec(
            masters=masters,
            side_files=files,
            student_file_names=sorted(Path(file).as_posix() for file in student_files),
            cell_timeout=timeout if timeout and timeout > 0 else MAX_TIMEOUT,
            ignored_stderr=config.get("IgnorePattern.pattern", "") if config.get("IgnorePattern.enabled") else "",
            backend_config=self.backend_config,
        )

    def compute_digest(self) -> str:
        spec = self.spec
        return compute_digest(
            spec.side_files, spec.masters, spec.student_file_names, spec.cell_timeout, spec.ignored_stderr
        )

    def get_notebooks(self) -> dict[str, Notebook]:
        masters = self.spec.masters.items()
        return {
            name: {"metadata": master.metadata, "cells": [c.cell for c in master.cells]} for name, master in masters
        }

    def open_grader(self) -> contextlib.AbstractContextManager[Grader]:
        return create_nbgrader_grader(self.spec)

    def create_remote_factory(self) -> GraderFactory:
        return functools.partial(create_nbgrader_grader, self.spec)
