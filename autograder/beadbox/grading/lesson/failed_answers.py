"""What grading keeps of a wrong function, so that it can be diagnosed once every mark is stored."""

from collections.abc import Mapping
from dataclasses import dataclass

from beadbox.core.results import TaskResult
from beadbox.grading.lesson.evaluator import TaskEvaluator
from beadbox.grading.lesson.parsed_submission import Step
from beadbox.grading.lesson.programs import substitute_references
from beadbox.notebook.statements import find_dependencies


@dataclass
class FailedFunction:
    task: TaskResult
    helpers: list[str]  # the student's other functions that it calls, which are no task
    steps: list[Step]  # those of the submission that it depends on
    reference_steps: list[Step]  # the same, with the teacher's versions of the tasks that it calls
    has_failed_dependency: bool
    files: Mapping[str, bytes]


def collect_failed_function(evaluator: TaskEvaluator, task: TaskResult) -> FailedFunction:
    submission, name = evaluator.submission, task.name
    lesson, dropped = submission.lesson, evaluator.history.dropped_statements

    def select_required(steps: list[Step]) -> list[Step]:
        required = find_dependencies([name], [*lesson.setup_statements, *(step.statement for step in steps)])[1]
        return [step for step in steps if step.statement in required and step.statement not in dropped]

    # The definition that the result describes must be the only one.
    definitions = submission.find_definitions(name)
    steps = [step for step in submission.steps if step not in definitions or step.statement.text == task.answer]
    reference_steps = select_required(substitute_references(submission, name, steps))
    functions = {
        min(s.statement.bound_names): s for s in reference_steps if s.statement.is_function and s.cell_index >= 0
    }
    helpers = [
        s.statement.text
        for s in functions.values()
        if not s.is_given and s.statement.bound_names.isdisjoint(lesson.items)
    ]
    # A repair may borrow a call to given code, or to an earlier task, that the student's function does not make.
    borrowable = find_dependencies([name], lesson.solution_statements)[1] - {lesson.references[name]}
    borrowable_steps = [Step(statement) for statement in lesson.solution_statements if statement in borrowable]
    has_failed_dependency = bool(evaluator.get_failed_dependencies(name))
    return FailedFunction(
        task,
        helpers,
        select_required(steps),
        [*borrowable_steps, *reference_steps],
        has_failed_dependency,
        evaluator.setup.files,
    )
