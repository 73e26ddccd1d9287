"""Selecting the statements of a cell that still run after one of them has failed."""

import re
from collections.abc import Collection

from beadbox.grading.nbgrader.masters import MasterCell, parse_python
from beadbox.notebook.statements import ParsedCode


def find_copied_master(code: ParsedCode, masters: list[MasterCell]) -> MasterCell | None:
    """Return the answer cell among `masters` with whose given code a student's own cell ends, as a pasted copy does."""
    last_statements = set(code.statements[-1:])
    return next(
        (master for master in masters if master.is_answer and last_statements & set(master.given_statements)), None
    )


def select_statements(
    master: MasterCell | None, code: ParsedCode, failed: Collection[int], dropped: Collection[int]
) -> list[int]:
    """Return the indexes into `code.statements` to run, given those that raised and those that ended the worker.

    The student's statements always run. The teacher's can record success (`done = True`), so two kinds are skipped:
    those after a failed statement of the teacher's, other than an import; and, once anything has failed,
    those below the solution region unless the student's statements have produced what the solution does.
    """
    given, solution = (master.given_statements, master.solution_statements) if master else ((), ())
    released = parse_python(master.released_source) if master else ()
    trailing_statements = (
        set(master.statements[master.statements.index(solution[0]) :]) if master and solution else set()
    )
    expected_names = {*statement.modified_names for statement in solution if not statement.is_import}
    invalid_names = expected_names & {*re.findall(r"\w+", source) for source, _ in code.syntax_errors}
    function_names: set[str] = set()
    has_failure, has_given_failure, has_answer = bool(code.syntax_errors), False, False
    selected = []
    for index, statement in enumerate(code.statements):
        is_given = statement in given
        lacks_answer = has_failure and (invalid_names or not has_answer)
        if is_given and (has_given_failure or (statement in trailing_statements and lacks_answer)):
            continue
        if index not in dropped:
            selected.append(index)
        if index in failed or index in dropped:
            has_failure = True
            has_given_failure |= is_given and index in failed and not statement.is_import
            invalid_names |= statement.modified_names & expected_names - function_names
        elif statement not in released and not statement.is_import and not statement.is_stub:
            has_answer |= bool(statement.modified_names & expected_names)
            invalid_names -= statement.bound_names
            function_names |= statement.bound_names if statement.text.startswith("def ") else set()
    return selected
