"""Building `notebooks/<lesson>/` into `source/<lesson>/` and `release/<lesson>/`."""

import contextlib
import json
import tempfile
from dataclasses import replace
from pathlib import Path

import beadkit
from beadbox import __version__
from beadbox.core import nbgrader_config
from beadbox.core.course import LESSON_FILE_NAME, Course
from beadbox.core.errors import ConfigurationError, StateError, UsageError
from beadbox.core.files import compute_digest, list_files, read_files, write_file, write_files
from beadbox.declare import Checks
from beadbox.gradebook.database import Gradebook
from beadbox.lessons.bundle import read_build_inputs
from beadbox.lessons.editions import archive_editions
from beadbox.lessons.lesson import Lesson, read_checks
from beadbox.lessons.test_suite import TestSuite
from beadbox.notebook import cells
from beadkit.resources import MANIFEST, SOURCE_POINTER
lazy from beadbox.authoring import determinism, extra_examples, leaks, manifest, master, validation

OUTPUT_STEPS = ("release", "source")  # nbgrader's names for the directories that a build writes, in that order
SIDE_FILE_PREFIXES = ("beadkit/", "common/", "data/", "pictures.py", "rules.py")


def load_or_build_lesson(course: Course, name: str) -> Lesson:
    """Return the lesson `name`, rebuilding it first if its build inputs have changed."""
    if name not in course.list_authored_lessons():
        raise UsageError(f"{name} is a plain nbgrader assignment: it has no notebooks/{name}/{LESSON_FILE_NAME}.")
    manifest_path = course.get_source_directory(name) / MANIFEST
    if manifest_path.is_file() and manifest_path.with_name(f"{name}.ipynb").is_file():
        _check_unedited(course, name, "source")
        lesson = Lesson.load_built(course, name)
        if _compute_build_key(course, name, lesson.checks).encode() in manifest_path.read_bytes():
            return lesson
    return build_lesson(course, name)


def build_lesson(course: Course, name: str, *, verify: bool = True, force: bool = False) -> Lesson:
    """Build the lesson `name`, writing nothing if a check fails. `force` backs up and replaces an edited notebook."""
    directories = [course.root / "notebooks", *map(course.get_step_directory, OUTPUT_STEPS)]
    if len({directory.resolve() for directory in directories}) < len(directories):
        raise ConfigurationError(  # the master or `checks.py` would be released with the student's copy
            f"{nbgrader_config.DISPLAY_NAME}: source_directory and release_directory must differ from each other "
            "and from notebooks/."
        )
    if course.gradebook_path.is_file():
        with Gradebook.open(course):  # a migration compares the lesson with its previous build
            pass
    checks = read_checks(course, name)
    side_files = manifest.create_side_files(course, name, checks)
    with tempfile.TemporaryDirectory() as staging_directory:
        lesson = Lesson(course, name, checks, master.create_master(course, name, checks), Path(staging_directory))
        write_files(lesson.directory, side_files)
        leaks.check_for_leaks(lesson)
        validation.check_given_code(lesson)
        determinism.check_name_independence(lesson)
        suites = [TestSuite(lesson, task, None) for task in lesson.tasks.values()]
        manifest.append_examples(lesson, suites)
        suites = extra_examples.add_extra_examples(lesson, suites)
        manifest_content = manifest.create_manifest(lesson, suites, _compute_build_key(course, name, checks))
        write_file(lesson.directory / MANIFEST, manifest_content)
        lesson = replace(lesson)  # discards the properties that were cached before the master changed
        if verify:
            validation.verify_lesson(lesson)
    for step in OUTPUT_STEPS:
        _check_unedited(course, name, step, force)
    _write_lesson(lesson, side_files, manifest_content)
    return replace(lesson, directory=course.get_source_directory(name))


def create_student_files(course: Course, name: str) -> dict[str, bytes]:
    """Return the handout's files, regenerated so that nothing a teacher solved or left in `release/` is among them."""
    lesson = load_or_build_lesson(course, name)
    _check_unedited(course, name, "release")
    files = manifest.create_side_files(course, name, lesson.checks)
    files[f"{name}.ipynb"] = cells.serialize_notebook(lesson.release)
    return files | {MANIFEST: (lesson.directory / MANIFEST).read_bytes()}


def _compute_build_key(course: Course, name: str, checks: Checks) -> str:
    kit_digest = compute_digest(read_files(Path(beadkit.__file__).parent))
    return compute_digest(read_build_inputs(course, name, checks), kit_digest, __version__)


def _write_lesson(lesson: Lesson, side_files: dict[str, bytes], manifest_content: bytes) -> None:
    course, name = lesson.course, lesson.name
    archive_editions(course, name)
    notebooks = {"source": lesson.master, "release": lesson.release}
    lesson.master["metadata"]["beadbox"]["seals"] = {step: _digest_notebook(notebooks[step]) for step in notebooks}
    write_file(leaks.get_master_copy_path(lesson), cells.serialize_notebook(lesson.master))
    write_file(course.root / SOURCE_POINTER, course.format_path(course.get_step_directory("source")))
    # A lesson counts as built if its master has a manifest, so that file is deleted first and written last.
    (course.get_source_directory(name) / MANIFEST).unlink(missing_ok=True)
    for step in OUTPUT_STEPS:
        directory = course.get_step_directory(step) / name
        for file_name, path in list_files(directory).items():
            if file_name.startswith(SIDE_FILE_PREFIXES) and file_name not in side_files:
                path.unlink()  # an obsolete data file may contain rows that are now held back
        write_files(directory, {f"{name}.ipynb": cells.serialize_notebook(notebooks[step])} | side_files)
    archive_editions(course, name)
    if course.gradebook_path.is_file():  # stock `nbgrader autograde` reads the cells from the gradebook
        cleared = {name: lesson.unsolved_master}
        with Gradebook.open(course) as gradebook:  # scores of deleted cells remain until the next grading
            gradebook.lessons.register_notebooks(name, cleared, delete_obsolete=not gradebook.results.has_results(name))
    for step in OUTPUT_STEPS:
        write_file(course.get_step_directory(step) / name / MANIFEST, manifest_content)


def _digest_notebook(notebook: cells.Notebook) -> str:
    """Return a digest of the cells' text and points. Running, saving or releasing with nbgrader does not change it."""
    contents = []
    for cell in notebook["cells"]:
        if text := cells.get_source(cell).removesuffix(cells.QUESTION_STUB).strip():
            contents.append((text, float(cells.get_nbgrader_metadata(cell).get("points", 0))))
    return compute_digest({}, contents)


def _check_unedited(course: Course, name: str, step: str, force: bool = False) -> None:
    """Raise if the notebook in `step` was edited after its build. With `force`, copy it to `.beadbox/edited/`."""
    path = course.get_step_directory(step) / name / f"{name}.ipynb"
    if not path.is_file():
        return
    content = path.read_bytes()
    with contextlib.suppress(ValueError, KeyError, TypeError):
        notebook = json.loads(content)
        if notebook["metadata"]["beadbox"]["seals"][step] == _digest_notebook(notebook):
            return
    if not force:
        raise StateError(
            f"{course.format_path(path)} was edited after it was built. Make the change in "
            f"notebooks/{name}/{LESSON_FILE_NAME}, then `beadbox build {name} --force`, which keeps a copy."
        )
    write_file(course.private_directory / "edited" / f"{name}-{compute_digest({'': content})[:8]}.ipynb", content)
