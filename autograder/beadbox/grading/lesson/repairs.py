"""The repair passes that turn submitted cells into a program. To add one, list it in `REPAIR_PASSES`.

Each pass returns a new ParsedSubmission, and tells the teacher what it changed through a code in `core/messages.py`.
A search for a missing answer belongs in `ANSWER_RECOVERIES`, and a repair that needs one cell in `cell_repairs.py`.
"""

import difflib
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from beadbox.grading.diagnosis.environment import read_passed_self_checks
from beadbox.grading.lesson.carried_solutions import find_pasted_copies
from beadbox.grading.lesson.cell_repairs import add_cells, format_answer
from beadbox.grading.lesson.parsed_submission import ParsedSubmission, Step
from beadbox.lessons.editions import match_edition, read_release_digest
from beadbox.lessons.lesson import Lesson
from beadbox.notebook.cells import PACKED_CELL_END, PACKED_CELL_START, get_source, strip_code_fences
from beadbox.notebook.reader import SubmittedCell
from beadbox.notebook.statements import find_dependencies
from beadkit.diagnostics import create_diagnostic


def parse_submission(lesson: Lesson, cells: list[SubmittedCell], content: bytes = b"") -> ParsedSubmission:
    """Apply `REPAIR_PASSES` to `cells`, which were read from the file `content`."""
    release_digest, sources = read_release_digest(content), {}
    edition = match_edition(lesson.editions, release_digest, (cell.text for cell in cells))
    for index, cell in enumerate(cells):
        if cell.kind != "markdown":
            before, _, packed_files = cell.text.partition(PACKED_CELL_START)
            sources[index] = before + packed_files.partition(PACKED_CELL_END)[2]
    is_unknown_edition = release_digest not in (None, edition.release_digest)
    submission = ParsedSubmission(lesson, cells, edition, is_unknown_edition, read_passed_self_checks(content), sources)
    submission = add_cells(submission, sources)
    for repair in REPAIR_PASSES:
        submission = repair(submission)
    return submission


def _add_note(submission: ParsedSubmission, code: str, /, **parameters: Any) -> ParsedSubmission:
    return replace(submission, notes=[*submission.notes, create_diagnostic(code, **parameters)])


def recover_missing_answers(submission: ParsedSubmission) -> ParsedSubmission:
    """Try each of `ANSWER_RECOVERIES` for one answer before the next, so that a later answer's drafts do not count."""
    for name in submission.lesson.code_answer_names:
        for recover_answer in ANSWER_RECOVERIES:
            if submission.find_definitions(name):
                break
            submission = recover_answer(submission, name)
    return submission


def recover_from_text_cells(submission: ParsedSubmission, name: str) -> ParsedSubmission:
    pattern = rf"(?m)^(def {name}\(|{name} *= *{'lambda' if name in submission.lesson.tasks else ''})"
    sources = {
        index: strip_code_fences(cell.text)
        for index, cell in enumerate(submission.cells)
        if cell.kind == "markdown" and re.search(pattern, cell.text) and cell.text not in submission.edition.prose
    }
    submission = add_cells(submission, sources)
    return _add_note(submission, "answer-in-text-cell", name=name) if submission.find_definitions(name) else submission


def recover_misspelt_function(submission: ParsedSubmission, name: str) -> ParsedSubmission:
    lesson = submission.lesson
    reserved = {*lesson.code_answer_names, *submission.misspellings.values()}
    reserved.update(*(statement.bound_names for statement in lesson.given_statements))
    functions = {min(step.statement.bound_names): step for step in submission.steps if step.statement.is_function}
    spellings = {f.lower(): f for f, step in functions.items() if f not in reserved and not step.statement.is_stub}
    if name not in lesson.tasks or not (matches := difflib.get_close_matches(name, spellings, 1, 0.8)):
        return submission
    actual = spellings[matches[0]]
    step, statement = functions[actual], functions[actual].statement
    aliased = replace(statement, text=f"{statement.text}\n{name} = {actual}")
    aliased = replace(aliased, bound_names=statement.bound_names | {name}, read_names=statement.read_names | {name})
    steps = [Step(aliased, step.cell_index) if other is step else other for other in submission.steps]
    submission = replace(submission, steps=steps, misspellings=submission.misspellings | {name: actual})
    return _add_note(submission, "name-corrected", actual=actual, expected=name)


def recover_bare_answer(submission: ParsedSubmission, name: str) -> ParsedSubmission:
    """Read a choice or a number that was typed into its cell without an assignment."""
    text = re.sub(rf"\b({name}|None|check|answer)\b", "", submission.get_added_text(name))
    if not (source := format_answer(submission, name, text)):
        return submission
    submission = add_cells(submission, {submission.find_cell_indexes(name, f"check_{name}")[0]: source})
    return _add_note(submission, "bare-answer", name=name, source=source)


def sort_steps(submission: ParsedSubmission) -> ParsedSubmission:
    return replace(submission, steps=sorted(submission.steps, key=lambda step: step.cell_index))


def discard_pasted_solutions(submission: ParsedSubmission) -> ParsedSubmission:
    """Discard what is certainly a later lesson's carried cell, and alert the teacher to what may be."""
    copies, is_certain = find_pasted_copies(submission)
    names, discarded_names = {copy.name for copy in copies}, submission.discarded_names
    if is_certain:
        pasted_steps = {copy.step for copy in copies}
        submission = replace(submission, steps=[step for step in submission.steps if step not in pasted_steps])
        discarded_names |= names
    elif copies:
        submission = _add_note(submission, "carried-solution-suspected", names=sorted(names))
    if discarded_names:
        submission = _add_note(submission, "carried-solution-discarded", names=sorted(discarded_names))
    return submission


def discard_replaced_stubs(submission: ParsedSubmission) -> ParsedSubmission:
    """A stub must not overwrite an answer that was written elsewhere."""
    answered_names = set(submission.answered_names)
    steps = [
        step
        for step in submission.steps
        if not (step.statement.bound_names & answered_names and submission.is_stub(step.statement))
    ]
    return replace(submission, steps=steps)


def report_edited_cells(submission: ParsedSubmission) -> ParsedSubmission:
    """Note the edits that need no repair, since grading goes by statements and runs the teacher's given code."""
    lesson, cells = submission.lesson, submission.cells
    if cells and cells[0].kind == "script":
        return _add_note(submission, "script-submitted")
    required = find_dependencies(lesson.code_answer_names, lesson.solution_statements)[1]
    sources, texts = {step.statement.text for step in submission.steps}, {cell.text.strip() for cell in cells}
    if any(statement in required and statement.text not in sources for statement in lesson.setup_statements):
        submission = _add_note(submission, "given-code-restored")
    check_cells = [cell for cell in submission.edition.cells if cell["metadata"].get("editable") is False]
    if count := sum(get_source(cell).strip() not in texts for cell in check_cells):
        submission = _add_note(submission, "check-cells-restored", count=count)
    for name in lesson.code_answer_names:
        expected, actual = submission.find_cell_indexes(name), [s.cell_index for s in submission.find_definitions(name)]
        if expected and actual and set(expected).isdisjoint(actual):
            submission = _add_note(submission, "answer-in-other-cell", name=name, cell_number=actual[-1] + 1)
    return submission if submission.find_cell_indexes(*lesson.items) else _add_note(submission, "cell-ids-missing")


ANSWER_RECOVERIES = (recover_from_text_cells, recover_misspelt_function, recover_bare_answer)
REPAIR_PASSES: tuple[Callable[[ParsedSubmission], ParsedSubmission], ...] = (
    recover_missing_answers,
    sort_steps,
    discard_pasted_solutions,
    discard_replaced_stubs,
    report_edited_cells,
)
