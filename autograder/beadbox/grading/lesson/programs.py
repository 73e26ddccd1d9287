"""Arranging a submission's steps into the programs that workers run."""

from collections.abc import Iterator

from beadbox.grading.lesson.parsed_submission import ParsedSubmission, Step
from beadbox.lessons.lesson import Lesson
from beadbox.notebook.statements import Statement, find_dependencies, parse_code

# Of more definitions of one function, only the last ones are tried.
MAX_DEFINITIONS = 4


def build_program(lesson: Lesson, steps: list[Step]) -> tuple[list[Statement], set[Statement]]:
    """Return the statements to run, and those that the answers depend on.

    Given code comes first, from the teacher's copy, and only if the student's code uses it.
    """
    setup = lesson.setup_statements
    required = find_dependencies(lesson.code_answer_names, [*setup, *(step.statement for step in steps)])[1]
    used = required | find_dependencies({*s.statement.read_names for s in steps if not s.is_given}, setup)[1]
    program, modified_names = [statement for statement in setup if statement in used], set[str]()
    for step in steps:
        statement = step.statement
        if not step.is_given:
            modified_names |= statement.modified_names
            program.append(statement)
        elif statement in used and (statement.is_display_only or statement.bound_names & modified_names):
            program.append(statement)
    return program, required


def _find_dependency_names(lesson: Lesson, name: str, steps: list[Step]) -> set[str]:
    return find_dependencies([name], [*lesson.setup_statements, *(s.statement for s in steps if not s.is_given)])[0]


def _list_earlier_answers(lesson: Lesson, name: str) -> list[str]:
    return lesson.code_answer_names[: lesson.code_answer_names.index(name)]


def find_called_tasks(submission: ParsedSubmission, name: str) -> list[str]:
    """Return the earlier tasks that any definition of `name` uses, directly or not."""
    lesson = submission.lesson
    used_tasks = _find_dependency_names(lesson, name, submission.steps) & lesson.tasks.keys()
    return [task for task in _list_earlier_answers(lesson, name) if task in used_tasks]


def modifies_given_names(submission: ParsedSubmission) -> bool:
    """Whether the student's code changes given data, or rebinds a given or built-in name."""
    setup = submission.lesson.setup_statements
    given_names = {*s.bound_names for s in setup if not s.is_declaration or s.text.startswith("def")}
    return any(
        s.statement.modified_names & given_names or s.shadows_builtin for s in submission.steps if not s.is_given
    )


def list_alternatives(submission: ParsedSubmission, name: str) -> Iterator[tuple[Step, list[Step]]]:
    """Yield each definition of `name` with the steps up to it, and with all others. Its own cell's comes first."""
    definitions = submission.find_definitions(name)
    ranked = sorted(
        definitions, key=lambda step: (step.statement.is_function, name in submission.cells[step.cell_index].ids)
    )
    excluded = set(definitions)
    for definition in ranked[::-1][:MAX_DEFINITIONS]:
        steps = [step for step in submission.steps if step is definition or step not in excluded]
        start, dependency_names = steps.index(definition) + 1, _find_dependency_names(submission.lesson, name, steps)
        for index, step in enumerate(steps[start:], start):
            if not step.is_given and dependency_names & step.statement.modified_names:
                # Stop before the first later statement that may break it, and at the end of its cell.
                yield definition, steps[:index]
                if step.cell_index == definition.cell_index:
                    yield definition, [step for step in steps if step.cell_index <= definition.cell_index]
                break
        if len(definitions) > 1:
            yield definition, steps


def substitute_references(submission: ParsedSubmission, name: str, steps: list[Step]) -> list[Step]:
    """Return `steps` with the teacher's solutions of the earlier tasks that `name` calls, and never of `name`."""
    lesson = submission.lesson
    earlier = [lesson.references[answer] for answer in _list_earlier_answers(lesson, name)]
    required = find_dependencies(find_called_tasks(submission, name), earlier)[1]
    references = [statement for statement in earlier if statement in required]
    replaced = {*statement.bound_names for statement in references}
    aliases = "\n".join(f"{alias} = {task}" for task, alias in submission.misspellings.items() if task in replaced)
    return [
        *map(Step, [*references, *parse_code(aliases).statements]),
        *(step for step in steps if not (step.statement.bound_names & replaced or step.shadows_builtin)),
        *(Step(statement, is_given=True) for statement in lesson.setup_statements),
    ]
