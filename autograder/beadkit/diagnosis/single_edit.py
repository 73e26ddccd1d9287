"""The self-check's repair search. It has no solution to borrow from, so it tries one edit at a time."""

import re

from .explanation import Change, Repair
from .runner import PASSED, CandidateRunner
from .source import Source
from .statement_edits import list_edits
from .static_checks import find_static_mistakes

# No trace function can interrupt one huge allocation, and here it would freeze the student's kernel. So where a size
# may be large, code that can allocate is given only the edits that keep every value's magnitude.
SIZED_CALL = r"\b(zeros|ones|full|empty|eye|identity|arange|linspace|repeat|tile|factorial)\("
LARGE_SIZE = re.compile(rf"{SIZED_CALL}|(?<![.\d])\d[\d_]{{3}}|\d *\*\*|\b(itertools|cycle|int\(\d)|(?<!\.)\bcount\(")
ALLOCATION = re.compile(rf"{SIZED_CALL}|\*|\b(list|tuple|set|sorted|sum|min|max|fromkeys|extend)\(|\+= *range\(")
MAX_INTEGER = 1000
FILE_ACCESS = re.compile(r"\b(open\(|os\.|shutil\.|Path\(|to_csv\(|save\w*\()")
SAFE_KINDS = frozenset(
    """boundary comparison condition discarded-value indentation inside-loop loop-exit missing-break missing-return
    missing-update name none-assigned off-by-one outside-loop sign statement-order""".split()  # noqa: SIM905
)


def find_single_edit(runner: CandidateRunner, source: Source, failing_index: int) -> Repair | None:
    """Return the cheapest edit that passes every case, or None if there is none or the time is up."""
    if any(finding.line for finding in find_static_mistakes(source)):
        return None  # that is stronger evidence than an edit which passes a few examples
    if FILE_ACCESS.search(source.text):
        return None
    covered_lines = runner.measure_coverage(runner.load_candidate(source.text) or {}, failing_index)
    indexes = sorted(range(len(runner.trials)), key=lambda index: index != failing_index)
    arguments = runner.cases[failing_index].arguments
    is_risky = LARGE_SIZE.search(source.text) or any(type(x) is int and abs(x) > MAX_INTEGER for x in arguments)
    for edit in list_edits(source, runner.known_names, covered_lines):
        if not runner.remaining_seconds:
            break
        text = source.apply_edits(edit)
        if is_risky and edit.kind not in SAFE_KINDS and ALLOCATION.search(text):
            continue
        namespace = runner.load_candidate(text)
        if namespace and all(runner.score_case(namespace, index) == PASSED for index in indexes):
            return Repair(text, [Change(edit.line, edit.kind)], edit.cost)
    return None
