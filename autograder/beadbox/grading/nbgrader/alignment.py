"""The passes that pair submitted cells with the master's and restore the teacher's. Each mutates the notebook."""

import itertools
import re
from dataclasses import replace
from difflib import SequenceMatcher
from urllib.parse import quote

from beadbox.grading.nbgrader.aligned_notebook import (
    AlignedCell,
    AlignedNotebook,
    normalize_whitespace,
)
from beadbox.grading.nbgrader.masters import MasterCell, MasterNotebook
from beadbox.notebook.cells import get_source, strip_code_fences
from beadbox.notebook.reader import SubmittedCell
from beadbox.notebook.statements import find_bound_names, find_dependencies, parse_code
from beadkit.diagnostics import create_diagnostic

MIN_CELL_SIMILARITY = 0.6


def compute_similarity(master: MasterNotebook, cells: list[SubmittedCell]) -> float:
    """Return the fraction of the master's own cells that `cells` have, by id or by text."""
    ids, texts = {*cell.ids for cell in cells}, {normalize_whitespace(cell.text) for cell in cells} - {""}
    body = [cell for cell in master.cells if not cell.is_shared]
    matches = [c for c in body if c.ids & ids or (not c.is_answer and normalize_whitespace(c.released_source) in texts)]
    return len(matches) / max(len(body), 1)


def align_notebook(name: str, master: MasterNotebook, cells: list[SubmittedCell]) -> AlignedNotebook:
    aligned = [
        AlignedCell(cell.text, cell.kind == "code", ids=cell.ids, attachments=cell.attachments) for cell in cells
    ]
    notebook = AlignedNotebook(name, master, aligned)
    for apply_pass in ALIGNMENT_PASSES:
        apply_pass(notebook)
    return notebook


def match_by_id(notebook: AlignedNotebook) -> None:
    # A grade_id takes precedence over a cell id, which an editor may have replaced.
    for master in sorted(notebook.master.cells, key=lambda master: not master.name):
        unmatched = [cell for cell in notebook.cells if not cell.master]
        copies = [c for c in unmatched if master.name in c.ids] or [c for c in unmatched if master.ids & c.ids]
        if not copies:
            continue
        unedited = [c for c in copies if normalize_whitespace(c.text) == normalize_whitespace(master.released_source)]
        unedited = [cell for cell in unedited if not replace(cell, master=master).student_attachments]
        edited = [cell for cell in copies if cell not in unedited]
        (edited + unedited if master.is_answer else unedited + edited)[0].master = master
        if len(copies) > 1 and master.name:
            notebook.cells = [cell for cell in notebook.cells if cell.master or cell not in unedited]
            notebook.notes.append(create_diagnostic("duplicate-cell-id", count=len(copies), name=master.name))


def match_by_text(notebook: AlignedNotebook) -> None:
    matched, masters = {cell.master for cell in notebook.cells}, notebook.master.cells
    actual = [cell.master or normalize_whitespace(cell.text) for cell in notebook.cells]
    expected = [master if master in matched else normalize_whitespace(master.released_source) for master in masters]
    for start, master_start, size in SequenceMatcher(None, actual, expected, autojunk=False).get_matching_blocks():
        for offset in range(size):
            notebook.cells[start + offset].master = masters[master_start + offset]


def match_by_position(notebook: AlignedNotebook) -> None:
    """Match edited cells that have no id. Given cells go first, so that an answer is chosen from the remaining ones."""
    for master in sorted(notebook.master.cells, key=lambda master: master.is_answer):
        if not notebook.find_cell(master):
            gap = notebook.cells[notebook.find_gap(master)]
            scores = {cell: _score_match(cell, master) for cell in gap if cell.text.strip()}
            if any(scores.values()):
                max(scores, key=scores.__getitem__).master = master
    if any(cell.master and cell.master.name and not cell.master.ids & cell.ids for cell in notebook.cells):
        notebook.notes.append(create_diagnostic("cells-matched-by-text"))


def _score_match(cell: AlignedCell, master: MasterCell) -> float:
    has_same_type = cell.is_code == master.is_code
    if master.is_answer:
        names = master.is_code and find_bound_names(strip_code_fences(cell.text)) & find_bound_names(
            master.solved_source
        )
        return 2 * bool(names) + has_same_type
    # A new code cell that resembles a deleted test may be an answer.
    has_new_names = cell.is_code and find_bound_names(cell.text) - find_bound_names(master.released_source)
    similarity = SequenceMatcher(None, cell.text.split()[:300], master.released_source.split()[:300]).ratio()
    return similarity if similarity > MIN_CELL_SIMILARITY and has_same_type and not has_new_names else 0


def restore_master_cells(notebook: AlignedNotebook) -> None:
    restored_count = 0
    for master in [master for master in notebook.master.cells if master.name]:
        if not (cell := notebook.find_cell(master)):
            cell, gap = AlignedCell(master.released_source, master.is_code, master, True), notebook.find_gap(master)
            notebook.cells.insert(gap.stop if master.is_test else gap.start, cell)  # added cells run after a stub
        if cell.is_locked:
            restored_count += cell.is_missing or _strip_hashes(cell.text) != _strip_hashes(master.released_source)
            cell.text = get_source(master.cell)
        elif master.is_code and not cell.is_code:
            cell.text = strip_code_fences(cell.text)
            notebook.notes.append(create_diagnostic("text-cell-run", name=master.name))
        cell.is_code = master.is_code
    if restored_count:
        notebook.notes.append(create_diagnostic("teacher-cells-restored", count=restored_count))


def _strip_hashes(source: str) -> str:
    """A hashed AUTOTEST gets new salts and hashes each time that it is generated."""
    return re.sub(r'b"[0-9a-f]+"|[0-9a-f]{32,}', "", normalize_whitespace(source))


def recover_moved_answers(notebook: AlignedNotebook) -> None:
    """Fill an unedited answer cell from the student's added cells, if they define what it asks for."""
    for index, cell in enumerate(notebook.cells):
        if not (master := cell.master) or not (cell.is_answer and cell.is_code) or cell.is_edited:
            continue
        answer_names = {*s.bound_names for s in parse_code(master.solved_source).statements if not s.is_import}
        other_cells = [other for other in notebook.master.cells if other is not master and other.is_code]
        other_statements = [*parse_code(other.solved_source).statements for other in other_cells]
        expected_names = answer_names if master.is_graded else answer_names & {*s.read_names for s in other_statements}
        cells_below = itertools.takewhile(lambda other: not other.master, notebook.cells[index + 1 :])
        if any(other.is_code and expected_names & find_bound_names(other.text) for other in cells_below):
            continue
        # Scratch code must not replace what other cells of the master define.
        reserved_names = {*statement.bound_names for statement in other_statements} - answer_names
        added = [*parse_code(other.text).statements for other in notebook.cells if other.is_code and not other.master]
        added = [s for s in added if not s.is_stub and (not s.bound_names & reserved_names or s.is_import)]
        if any(statement.bound_names & expected_names for statement in added):
            required = find_dependencies(expected_names, added)[1]
            given = [statement for statement in parse_code(master.released_source).statements if statement.bound_names]
            cell.text = "\n".join(statement.text for statement in [*given, *(s for s in added if s in required)])
            notebook.notes.append(create_diagnostic("answer-moved", name=master.name))


def link_attachments(notebook: AlignedNotebook) -> None:
    """No page shows an attachment that its cell does not reference."""
    for cell in notebook.cells:
        if not cell.is_code and cell.student_attachments and "attachment:" not in cell.text:
            links = [f"![attachment](attachment:{quote(name)})" for name in cell.student_attachments]
            cell.text = "\n\n".join([cell.text, *links]).strip()


ALIGNMENT_PASSES = (
    match_by_id,
    match_by_text,
    match_by_position,
    restore_master_cells,
    recover_moved_answers,
    link_attachments,
)
