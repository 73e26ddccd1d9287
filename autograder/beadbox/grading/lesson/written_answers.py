"""Finding a student's written answers, by their cell's id or by their position under the question."""

import re
from collections.abc import Iterable

from beadbox.grading.lesson.parsed_submission import ParsedSubmission
from beadbox.lessons.editions import is_cell_separator, strip_script_markup
from beadbox.notebook.cells import PACKED_CELL_START, TEXT_STUB, get_source
from beadbox.notebook.reader import SubmittedCell
from beadbox.notebook.statements import parse_code

THREE_WORDS = re.compile(r"\b[^\W\d]+,? [^\W\d]+,? [^\W\d]")
GIVEN_CELL_ID = re.compile(r"[0-9a-f]{8}-\d+")


def find_written_answer(submission: ParsedSubmission, name: str) -> str:
    """Return the student's text for the question `name`: what differs from the edition that they were given."""
    edition, cells = submission.edition, submission.cells
    if cells[0].kind == "script":
        return _find_in_script(submission, name)
    given_lines, indexes = edition.lines - {""}, _find_answer_indexes(submission, name)
    texts = {i: cells[i].text if name in cells[i].ids else _extract_added_text(cells[i], given_lines) for i in indexes}
    # In an edition that this course never built, a given cell's unknown lines may be the teacher's.
    uncertain = {
        i for i in indexes if submission.is_unknown_edition and any(map(GIVEN_CELL_ID.fullmatch, cells[i].ids))
    }
    if answer := _join_texts(texts[index] for index in indexes if index not in uncertain) or _join_texts(
        texts.values()
    ):
        return answer
    # Fall back on any unclaimed text below, since the alternative is to score 0 for an answer that nobody read.
    answer_cells = (edition if name in edition.answer_cells else submission.lesson.edition).answer_cells
    written_names = [other for other, cell in answer_cells.items() if cell["cell_type"] == "markdown"]
    claimed = {*_find_answer_indexes(submission, other) for other in written_names}
    unclaimed = [cells[index] for index in range(min(indexes, default=0), len(cells)) if index not in claimed]
    return _join_texts(
        _extract_added_text(cell, given_lines) for cell in unclaimed if cell.ids.isdisjoint(answer_cells)
    )


def _find_answer_indexes(submission: ParsedSubmission, name: str) -> list[int]:
    """Return the indexes of the answer's cell, the question's cell, and the student's cells under that."""
    edition, question = submission.edition, submission.get_question_cell(name)
    other_prose = [text for text in edition.prose if text != get_source(question)]
    question_lines = _split_lines(get_source(question)) - _split_lines(*other_prose)
    other_ids = {cell["id"] for cell in edition.cells} - {name}
    prose_prefixes = tuple(text.strip()[:80] for text in edition.prose)
    indexes, is_under_question = [], False
    for index, cell in enumerate(submission.cells):
        if question["id"] in cell.ids or (not cell.ids & other_ids and question_lines & _split_lines(cell.text)):
            is_under_question = True
        elif cell.ids & other_ids or cell.text.lstrip().startswith(prose_prefixes):
            is_under_question = False
        if is_under_question or name in cell.ids:
            indexes.append(index)
    return indexes


def _split_lines(*texts: str) -> set[str]:
    return {line.strip() for text in texts for line in text.splitlines()} - {""}


def _extract_added_text(cell: SubmittedCell, given_lines: set[str]) -> str:
    """Return what the student wrote in `cell`. Code counts if it has words: bare, in a comment or in quotes."""
    if cell.text.startswith(PACKED_CELL_START):
        return ""
    text = "\n".join(line for line in cell.text.splitlines() if line.strip() not in given_lines)
    if cell.kind == "markdown":
        return text
    prose = text if parse_code(cell.text[:20_000]).syntax_errors else "".join(re.split(r"[#\"']", text, maxsplit=1)[1:])
    return (
        text if (THREE_WORDS.search(prose) or text.startswith("#")) and not re.search(r"(?m)^def ", cell.text) else ""
    )


def _join_texts(texts: Iterable[str]) -> str:
    return "\n\n".join(dict.fromkeys(filter(None, (text.replace(TEXT_STUB, "").strip() for text in texts))))


def _find_in_script(submission: ParsedSubmission, name: str) -> str:
    """Return what follows the question's last line. In a script, text cells are comments or strings."""
    given_lines = set(map(strip_script_markup, submission.edition.lines)) - {"", TEXT_STUB}
    lines = [strip_script_markup(line) for line in submission.cells[0].text.splitlines()]
    question_lines = map(strip_script_markup, get_source(submission.get_question_cell(name)).splitlines()[::-1])
    # If the last line is gone, an earlier one is used, so that the teacher reads too much and not nothing.
    anchor, answer_lines = next((line for line in question_lines if line and line in lines), None), []
    for line in lines[lines.index(anchor) + 1 :] if anchor else []:
        if line in given_lines or line.startswith("def "):
            break
        if not is_cell_separator(line):
            answer_lines.append(line.replace(TEXT_STUB, ""))
    return "\n".join(answer_lines).strip()
