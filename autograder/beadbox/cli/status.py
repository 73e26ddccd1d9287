"""The `status` command."""

from beadbox.cli.shared import ClassName, CourseDirectory, format_count, open_course, print_table
lazy from beadbox.core.datetimes import format_datetime
lazy from beadbox.services.status import ClassStatus, State, Step, get_course_status

HEADER: tuple[str, ...] = (
    "Lesson",
    "Class",
    "Released",
    "Handed in",
    "Missing",
    "Late",
    "Graded",
    "Waiting for you",
    "Deadline",
)


def show_status(directory: CourseDirectory = None, class_name: ClassName = "") -> None:
    """Show each lesson: released, handed in, graded, waiting for you."""
    status, rows = get_course_status(open_course(directory), class_name), [HEADER]
    for _, classes in status.lessons:
        class_rows = [_format_row(class_status) for class_status in classes]
        is_unused = len(class_rows) > 1 and {*row[2:] for row in class_rows} == {"no", "-"}
        rows += [(class_rows[0][0], "all", *class_rows[0][2:])] if is_unused else class_rows
    print_table(rows if any(row[1] for row in rows[1:]) else [(row[0], *row[2:]) for row in rows])
    for results, _ in status.lessons:
        lesson = results.lesson
        if results.open_period:
            print(f"{lesson}: open {results.open_period}.")
        if results.unplaced_files:
            print(f"{lesson}: {len(results.unplaced_files)} not placed, in unplaced/{lesson}.")
        if results.claims:
            print(f"{lesson}: {format_count(len(results.claims), 'partner')} named in my_name, and not confirmed.")
        for name in results.unmatched_extensions:
            print(f"{lesson}: the extension for {name!r} matches no student so far.")
    for name in status.empty_classes:
        print(f"The class {name} in beadbox.toml has no students so far.")
    next_step = status.find_next_step()
    print(f"Next: {_describe_next_step(next_step)}." if next_step else "Nothing is left to do.")


def _format_row(status: ClassStatus) -> tuple[str, ...]:
    schedule, missing_count = status.schedule, status.state_counts[State.MISSING]
    counts = [status.submitted_count, missing_count, status.late_count, status.graded_count, status.waiting_count]
    cells = [str(count) if status.submitted_count else "-" for count in counts]
    released = "yes" if schedule.is_released else "no"
    if schedule.name and schedule.released_at:
        released = f"{schedule.released_at.day} {schedule.released_at:%b %Y}"
    return (
        status.lesson,
        schedule.name,
        released,
        *cells,
        format_datetime(schedule.deadline) if schedule.deadline else "-",
    )


def _describe_next_step(status: ClassStatus) -> str:
    lesson, scope = status.lesson, f" --class {status.class_id}" if status.class_id else ""
    descriptions: dict[Step | None, str] = {
        Step.RELEASE: f"`beadbox release {lesson}{scope}`",
        Step.COLLECT: f"`beadbox collect {lesson} THE_ZIP{scope}`",
        Step.GRADE: f"`beadbox grade {lesson}`",
        Step.REVIEW_CLAIMS: f"`beadbox group {lesson}` for the partners that wait for you",
        Step.SCORE_MANUALLY: f"`beadbox mark {lesson}{scope}` for the answers that wait for you",
        Step.EXPORT: f"`beadbox export {lesson}{scope}`",
    }
    return descriptions[status.next_step]
