"""Finding the teacher's solutions in a submission, where a later lesson's handout has given them to the student."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from beadbox.grading.lesson.parsed_submission import ParsedSubmission, Step
from beadbox.notebook.cells import get_source, strip_solution_markers

DOCSTRING = re.compile(r'(?s)""".*?"""')


class SolutionCopy(NamedTuple):
    name: str
    step: Step
    is_multiline: bool  # a student's own one-line answer often equals the teacher's
    is_displaced: bool  # it is outside its answer cell, or `name` has a stub or another definition


def find_pasted_copies(submission: ParsedSubmission) -> tuple[list[SolutionCopy], bool]:
    """Return the copies that coincidence does not explain, and whether they are certainly a pasted carried cell."""
    lesson, copies = submission.lesson, list(_find_copies(submission))
    model_answers = {get_source(cell) for cell in lesson.answer_cells.values() if cell["cell_type"] == "markdown"}
    # Text that no handout carries shows a copy of the solved notebook, such as the teacher's trial run.
    is_solved_notebook = any(cell.text.strip() in model_answers for cell in submission.cells)
    if not any(copy.is_displaced or not is_solved_notebook for copy in copies):
        return [], False

    carried_names = {*names for names in lesson.carried_sets}
    uncarried = [copy for copy in copies if copy.is_multiline and copy.name not in carried_names]
    copies = [copy for copy in copies if copy.name in carried_names]
    displaced = [copy for copy in copies if copy.is_displaced]
    complete_sets = [names for names in lesson.carried_sets if names <= {copy.name for copy in copies}]
    if _count_multiline(displaced) >= 2:
        return displaced, bool(complete_sets) and not any(copy.is_displaced for copy in uncarried)
    if is_solved_notebook or uncarried:
        return [], False
    documented_names = {copy.name for copy in displaced if DOCSTRING.search(copy.step.statement.text)}
    if _count_multiline(displaced) or any(names <= documented_names for names in complete_sets):
        return displaced, False
    return copies if _count_multiline(copies) >= 2 or any(len(names) > 1 for names in complete_sets) else [], False


def _count_multiline(copies: list[SolutionCopy]) -> int:
    return len({copy.name for copy in copies if copy.is_multiline})


def _find_copies(submission: ParsedSubmission) -> Iterator[SolutionCopy]:
    for name in submission.lesson.tasks:
        solution = _normalize_code(strip_solution_markers(submission.lesson.references[name].text))
        definitions = [step for step in submission.steps if name in step.statement.bound_names]
        matches = [step for step in definitions if _normalize_code(step.statement.text) == solution]
        answer_indexes = submission.find_cell_indexes(name) if matches else []
        for step in matches:
            is_displaced = step.cell_index not in answer_indexes if answer_indexes else len(matches) < len(definitions)
            yield SolutionCopy(name, step, len(solution) > 2, is_displaced)


@functools.lru_cache(maxsize=256)
def _normalize_code(code: str) -> tuple[str, ...]:
    """Return the lines of `code` without docstrings, blank lines and white space."""
    return tuple(filter(None, ("".join(line.split()) for line in DOCSTRING.sub("", code).splitlines())))
