"""The benchmark: `python benchmarks/run.py --help`. `docs/performance.md` has the method and the figures."""

import compileall
import shutil
import sysconfig
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated
from unittest import mock

import ipywidgets
import typer
from measure import Measurement, create_temporary_copy, measure_commands, measure_median

import beadbox
from beadbox.authoring.builder import load_or_build_lesson
from beadbox.authoring.otter import write_autograder_zip
from beadbox.authoring.scaffolding import init_course
from beadbox.authoring.simulation import simulate_submission
from beadbox.core.course import Course, get_shipped_directory
from beadbox.core.files import write_file
from beadbox.notebook.cells import serialize_notebook
from beadkit import resources
from beadkit.calling import quiet
from beadkit.self_check import run_self_check

app = typer.Typer(add_completion=False)
ENTROPY = "02-entropy-box"
TEMPORARY_DIRECTORY = tempfile.TemporaryDirectory()
SampleSize = Annotated[int, typer.Option(help="How many submissions nbgrader grades; its time is extrapolated.")]


@app.callback()
def compile_bytecode() -> None:
    for directory in (sysconfig.get_path("purelib"), Path(beadbox.__file__).parent.parent):
        compileall.compile_dir(directory, quiet=2, workers=0)


def create_simulated_course(name: str, student_count: int) -> Course:
    course = init_course(Path(tempfile.mkdtemp(dir=TEMPORARY_DIRECTORY.name)), [name])
    write_submissions(course, name, range(1, student_count + 1))
    return course


def write_submissions(course: Course, name: str, student_numbers: range) -> None:
    lesson = load_or_build_lesson(course, name)
    for number in student_numbers:
        path = course.get_submitted_directory(f"s{number:04}", name) / f"{name}.ipynb"
        write_file(path, serialize_notebook(simulate_submission(lesson, "", number)))


def measure_beadbox(course: Course, name: str, run_count: int = 3) -> Measurement:
    return measure_median(course.root, ["beadbox", "grade", name], run_count=run_count)


def measure_nbgrader(course: Course, name: str, sample_size: int) -> Measurement:
    """Extrapolate linearly from one submission and from `sample_size` of them, so that start-up counts once."""
    students = course.list_submitters(name)

    def measure_subset(student_count: int) -> Measurement:
        with create_temporary_copy(course.root) as copy:
            for student in students[student_count:]:
                shutil.rmtree(copy / "submitted" / student)
            return measure_commands(copy, ["nbgrader", "autograde", name], ["nbgrader", "generate_feedback", name])

    if sample_size >= len(students):
        return measure_subset(sample_size)
    single, sample = measure_subset(1), measure_subset(sample_size)
    factor = (len(students) - 1) / (sample_size - 1)
    wall_seconds = single.wall_seconds + (sample.wall_seconds - single.wall_seconds) * factor
    cpu_seconds = single.cpu_seconds + (sample.cpu_seconds - single.cpu_seconds) * factor
    return Measurement(wall_seconds, cpu_seconds, sample.megabytes)


def measure_otter(course: Course, name: str) -> Measurement:
    """Multiply the time of one submission by the class size, since each `otter run` grades only one."""
    students = course.list_submitters(name)
    path = course.get_submitted_directory(students[0], name) / f"{name}.ipynb"
    single = measure_commands(course.root, ["otter", "run", "-a", str(write_autograder_zip(course, name)), str(path)])
    return Measurement(single.wall_seconds * len(students), single.cpu_seconds * len(students), single.megabytes)


@app.command("lessons")
def benchmark_lessons(
    names: Annotated[list[str] | None, typer.Argument()] = None, size: int = 30, sample: SampleSize = 4
) -> None:
    """Grade a simulated class for each lesson with beadbox, nbgrader and Otter."""
    shipped_course = Course(get_shipped_directory())
    print("| Lesson | beadbox | nbgrader | Otter | Times faster than nbgrader |\n|---|---|---|---|---|")
    for name in map(shipped_course.resolve_lesson, names or shipped_course.list_authored_lessons()):
        course = create_simulated_course(name, size)
        measurement, baseline = measure_beadbox(course, name), measure_nbgrader(course, name, sample)
        speedup = baseline.wall_seconds / measurement.wall_seconds
        print(f"| {name} | {measurement} | {baseline} | {measure_otter(course, name)} | {speedup:.0f} |", flush=True)


@app.command("wasm")
def benchmark_wasm(
    names: Annotated[list[str] | None, typer.Argument()] = None, size: int = 30, sample: SampleSize = 4
) -> None:
    """Grade a simulated class for each lesson on the wasm back end, and with nbgrader."""
    shipped_course = Course(get_shipped_directory())
    print("| Lesson | Marks | With diagnosis | MB | nbgrader | Times faster |\n|---|---|---|---|---|---|")
    for name in map(shipped_course.resolve_lesson, names or shipped_course.list_authored_lessons()):
        course, command = create_simulated_course(name, size), ["beadbox", "grade", name, "--backend", "wasm"]
        ours = measure_median(course.root, command)  # its first, untimed run builds the snapshots
        baseline_seconds = measure_nbgrader(course, name, sample).wall_seconds
        times = f"{ours.marks_seconds:.1f} | {ours.wall_seconds:.1f} | {ours.megabytes:.0f} | {baseline_seconds:.0f}"
        speedups = f"{baseline_seconds / ours.marks_seconds:.0f}, {baseline_seconds / ours.wall_seconds:.0f}"
        print(f"| {name} | {times} | {speedups} |", flush=True)


@app.command("scale")
def benchmark_scaling(name: str = ENTROPY) -> None:
    """Grade classes of 1, 300 and 3,000, and one late submission added to a graded class of 300."""
    for size, run_count in ((1, 7), (300, 3), (3000, 1)):
        course = create_simulated_course(name, size)
        measurement = measure_beadbox(course, name, run_count)
        print(f"{size} submissions: {measurement}; {1000 * measurement.wall_seconds / size:.1f} ms each", flush=True)
        if size == 300:
            measure_commands(course.root, ["beadbox", "grade", name])
            write_submissions(course, name, range(301, 302))
            print(f"One more: {measure_beadbox(course, name, 7)}", flush=True)


@app.command("commands")
def benchmark_commands(size: int = 30) -> None:
    """Time the other commands on a graded class."""
    course, empty_course = create_simulated_course(ENTROPY, size), create_simulated_course(ENTROPY, 0)
    download = shutil.make_archive(f"{TEMPORARY_DIRECTORY.name}/download", "zip", course.root / "submitted")
    print(f"beadbox collect: {measure_median(empty_course.root, ['beadbox', 'collect', ENTROPY, download])}")
    measure_commands(course.root, ["beadbox", "grade", ENTROPY])
    print(f"nbgrader --help: {measure_median(course.root, ['nbgrader', '--help'])}")
    for command in ("--help", "status", "grade 2", "export 2", "release 2", "build 2", "guide 2", "demo", "init new"):
        print(f"beadbox {command}: {measure_median(course.root, ['beadbox', *command.split()])}", flush=True)


@app.command("student")
def benchmark_kit() -> None:
    """Time the slowest self-check and the slowest redraw of each lesson's solved notebook."""
    course = init_course(Path(TEMPORARY_DIRECTORY.name, "student"))
    for name in course.list_authored_lessons():
        lesson = load_or_build_lesson(course, name)
        namespace = dict(lesson.run_solution())
        resources.current_context.set(lesson.context)
        check_time = max(time_call(run_self_check, lesson.context, task, namespace) for task in lesson.tasks)
        with quiet(), mock.patch("IPython.display.display") as display:
            run_all_time = sum(time_call(exec, statement.text, namespace) for statement in lesson.given_statements)
        boxes = [call.args[0] for call in display.call_args_list if isinstance(call.args[0], ipywidgets.Box)]
        controls = [child for box in boxes for child in box.children if hasattr(child, "continuous_update")]
        redraw_time = max((min(time_redraw(control) for _ in range(3)) for control in controls), default=0)
        print(f"{name}: check {check_time:.3f} s, redraw {redraw_time:.3f} s, Run All {run_all_time:.1f} s")


def time_redraw(control: ipywidgets.Widget) -> float:
    if hasattr(control, "options"):
        return time_call(setattr, control, "index", (control.index + 1) % len(control.options))
    if isinstance(control.value, str):
        return time_call(setattr, control, "value", control.value + "x")
    step = control.step if control.value < control.max else -control.step
    return time_call(setattr, control, "value", control.value + step)


def time_call(function: Callable[..., object], *arguments: object) -> float:
    """Return the wall time of `function(*arguments)` in seconds."""
    start_time = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start_time


if __name__ == "__main__":
    app()
