"""Commands for a lesson's author."""

from typing import Annotated

import typer

from beadbox.cli.shared import CourseDirectory, LessonName, OptionalLesson, format_count, open_course
lazy from beadbox.services import build


def create_lesson(
    name: Annotated[str, typer.Argument(help="Such as 17-my-lesson.")], directory: CourseDirectory = None
) -> None:
    """Start a lesson of your own from a small one that works."""
    print(f"Made and built {build.create_lesson(open_course(directory), name)}")
    print(f"Next: change its files (`beadbox lab {name} --edit` opens them), then `beadbox build {name}`.")


def build_lessons(
    lesson: OptionalLesson = None,
    directory: CourseDirectory = None,
    force: Annotated[bool, typer.Option("--force", help="Set aside a built notebook that was edited.")] = False,
) -> None:
    """Make and check a lesson's master and the student's copy."""
    course = open_course(directory)
    for name in build.select_lessons(course, lesson):
        built = build.build_lesson(course, name, force=force)
        points = sum(item.points for item in built.items.values())
        counts = {"task": len(built.tasks), "question": len(built.items) - len(built.tasks), "point": points}
        print(f"Built {name}: {', '.join(format_count(count, noun) for noun, count in counts.items())}.")


def prove_lessons(
    lesson: OptionalLesson = None,
    directory: CourseDirectory = None,
    seeds: Annotated[int, typer.Option(min=2, help="How many grading seeds to try.")] = 200,
    every: Annotated[int, typer.Option(min=1, help="Try only one mutant and one shortcut in so many.")] = 1,
) -> int:
    """Test a lesson's checks with mutants and shortcuts, and on many seeds."""
    course, all_passed = open_course(directory), True
    for name in build.select_lessons(course, lesson):
        report = build.prove_lesson(course, name, seeds, every)
        killed_count, score = report.killed_mutant_count, report.mutation_score
        print(
            f"{name}: caught {killed_count} of {killed_count + len(report.missed_mutants)} mutants that change "
            f"behaviour ({score:.1%}); {len(report.equivalent_mutants)} more act like the solution; "
            f"{len(report.rejected_answers)} right answers rejected.\n"
            f"{name}: caught {report.killed_shortcut_count} shortcuts on every seed; "
            f"{len(report.surviving_shortcuts)} survive; {len(report.equivalent_shortcuts)} are declared equivalent."
        )
        sections = {
            "missed": report.missed_mutants,
            "alike": report.equivalent_mutants,
            "rejected": report.rejected_answers,
            "wrong hint": report.misidentified_mistakes,
            "equivalent shortcut": report.equivalent_shortcuts,
            "surviving shortcut": report.surviving_shortcuts,
        }
        for label, lines in sections.items():
            for line in lines:
                print(f"  {label}: {line}", flush=True)
        if report.surviving_shortcuts:
            print("  Add an input that exposes each surviving shortcut on every seed. If the task's text allows no")
            print('  such input, give the task `equivalent_shortcuts={"part of the line above": "the reason"}`.')
        all_passed &= report.is_passed
    return 0 if all_passed else 1


def write_autograder_zip(lesson: LessonName, directory: CourseDirectory = None) -> None:
    """Write a lesson's autograder zip for Otter and Gradescope."""
    course = open_course(directory)
    print(f"Wrote {build.write_autograder_zip(course, course.resolve_lesson(lesson))}")
    print("Upload it to Gradescope, or give it to `otter run -a`. It holds the solutions: keep it from students.")
