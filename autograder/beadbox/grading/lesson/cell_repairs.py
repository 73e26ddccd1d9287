"""Parsing a submission's cells, with the repairs that need only one cell.

List a repair in `SOURCE_REPAIRS` if it edits text, which need not parse, and else in `STATEMENT_REPAIRS`.
"""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import takewhile

from beadbox.declare import Question
from beadbox.grading.lesson.parsed_submission import ParsedSubmission, Step
from beadbox.notebook.cells import CARRIED_CELL_TITLE, get_source, strip_code_fences, strip_solution_markers
from beadbox.notebook.reader import UnreadableFileError
from beadbox.notebook.statements import ParsedCode, Statement, parse_code
from beadkit.diagnostics import Diagnostic, create_diagnostic
from beadkit.questions import check_answer_format

# The characters that a web page, a word processor or a tablet substitutes for ASCII ones.
ASCII_TRANSLATION = str.maketrans("\xa0\u202f“”„‘’−–", '  """\'\'--', "\u200b\ufeff")
# IPython commands that no answer depends on, and that would only raise an alert or delete the answers.
SHELL_COMMAND = re.compile(r"get_ipython\(\)\.(system|run_line_magic)\('(\S+ -m )?(pip3?|conda|ls|dir|pwd|reset)\b")
STUB_ABOVE_CODE = re.compile(r"(?m)^( +)raise NotImplementedError\(\)\s*\n(?=\1[^\s#])")


@dataclass(frozen=True)
class CellCode:
    source: str
    statements: tuple[Statement, ...] = ()  # set after the source repairs
    notes: tuple[Diagnostic, ...] = ()
    discarded_names: frozenset[str] = frozenset()

    @functools.cached_property
    def parsed_source(self) -> ParsedCode:
        return parse_code(self.source)


def quote_answers(submission: ParsedSubmission, cell: CellCode) -> CellCode:
    def rewrite_line(line: re.Match[str]) -> str:
        assignment, value = format_answer(submission, line[1], line[2]), line[2].strip(" \r\t()=")
        is_variable = assignment and value.isidentifier() and value in submission.variable_names
        return assignment if assignment and not is_variable else line[0]

    source = re.sub(r"(?m)^ ?(\w+) *[=:]([^#\n]*).*", rewrite_line, cell.source)
    return cell if source == cell.source else replace(cell, source=source)


def normalize_typography(submission: ParsedSubmission, cell: CellCode) -> CellCode:
    """Use ASCII punctuation, and no fences or tabs, if that gives fewer syntax errors."""
    if not cell.parsed_source.syntax_errors:
        return cell
    source = strip_code_fences(cell.source.translate(ASCII_TRANSLATION).expandtabs(4))
    normalized = quote_answers(submission, replace(cell, source=source))
    return min(cell, normalized, key=lambda candidate: len(candidate.parsed_source.syntax_errors))


def discard_titled_solutions(submission: ParsedSubmission, cell: CellCode) -> CellCode:
    """Discard the teacher's solutions that immediately follow the title of another lesson's carried cell."""
    if CARRIED_CELL_TITLE not in cell.source:
        return cell
    given_blocks = tuple(
        text for text in map(get_source, submission.edition.cells) if text.startswith(CARRIED_CELL_TITLE)
    )
    blocks = [CARRIED_CELL_TITLE + text for text in cell.source.replace("\r\n", "\n").split(CARRIED_CELL_TITLE)[1:]]
    pasted = {
        statement.text
        for block in blocks
        if not block.startswith(given_blocks)
        for statement in takewhile(lambda s: s.is_import or s.text.startswith("def "), parse_code(block).statements)
    } & {strip_solution_markers(reference.text) for reference in submission.lesson.references.values()}
    names = frozenset(
        name for statement in cell.statements if statement.text in pasted for name in statement.bound_names
    )
    return replace(cell, statements=tuple(s for s in cell.statements if s.text not in pasted), discarded_names=names)


def discard_shell_commands(submission: ParsedSubmission, cell: CellCode) -> CellCode:
    statements = tuple(statement for statement in cell.statements if not SHELL_COMMAND.match(statement.text))
    return cell if statements == cell.statements else replace(cell, statements=statements)


def remove_stub_above_code(submission: ParsedSubmission, cell: CellCode) -> CellCode:
    statements, notes = list(cell.statements), list(cell.notes)
    for index, statement in enumerate(statements):
        if not submission.is_stub(statement) and STUB_ABOVE_CODE.search(statement.text):
            statements[index] = replace(statement, text=STUB_ABOVE_CODE.sub("", statement.text))
            notes.append(create_diagnostic("stub-removed", name=min(statement.bound_names, default="A statement")))
    return CellCode(cell.source, tuple(statements), tuple(notes), cell.discarded_names)


SOURCE_REPAIRS = (quote_answers, normalize_typography)
STATEMENT_REPAIRS = (discard_titled_solutions, discard_shell_commands, remove_stub_above_code)


def add_cells(submission: ParsedSubmission, sources: Mapping[int, str]) -> ParsedSubmission:
    """Return `submission` with the repaired statements of `sources`, which are keyed by cell index."""
    lesson, limits = submission.lesson, submission.lesson.course.settings.limits
    code_size = submission.code_size + sum(map(len, sources.values()))
    if code_size > limits.code_kb * 1000:
        raise UnreadableFileError("code-too-large", advice=limits.get_advice("code_kb"))
    steps, syntax_errors, notes = list(submission.steps), list(submission.syntax_errors), list(submission.notes)
    bound_names, discarded_names = set(submission.present_names), submission.discarded_names
    for index, source in sources.items():
        cell = CellCode(source)
        for repair in SOURCE_REPAIRS:
            cell = repair(submission, cell)
        code = cell.parsed_source
        cell = CellCode(source, code.statements, cell.notes)
        for repair in STATEMENT_REPAIRS:
            cell = repair(submission, cell)
        steps += [Step(statement, index, statement.text in lesson.given_sources) for statement in cell.statements]
        syntax_errors += code.syntax_errors
        notes += cell.notes
        bound_names.update(*(statement.bound_names for statement in code.statements))
        discarded_names |= cell.discarded_names
    return replace(
        submission,
        steps=steps,
        code_size=code_size,
        syntax_errors=syntax_errors,
        present_names=frozenset(bound_names.intersection(lesson.code_answer_names)),
        discarded_names=discarded_names,
        notes=notes,
    )


def format_answer(submission: ParsedSubmission, name: str, text: str) -> str | None:
    """Return an assignment to the question `name` for `text` such as `B`, `(b)`, `“B”`, `0,94` or `5 bits`."""
    if not isinstance(question := submission.lesson.items.get(name), Question):
        return None
    text = text.translate(ASCII_TRANSLATION).strip(" \r\n\t\"'()=:#")
    return None if check_answer_format(text, question.options) else f"{name} = {text!r}"
