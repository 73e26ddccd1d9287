"""A best-first search over edits, guided by coverage and by how many cases each candidate passes."""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from beadbox.execution.worker.repair.borrowed_edits import BorrowingEditor
from beadbox.execution.worker.repair.minimization import PatchMinimizer
from beadbox.execution.worker.repair.patch_size import is_copied_line, is_replacement, measure_patch
from beadbox.execution.worker.repair.restyling import adapt_references
from beadbox.execution.worker.repair.tree_diff import TreeDiff
from beadkit.diagnosis.explanation import Change, Repair
from beadkit.diagnosis.runner import PASSED, CandidateRunner
from beadkit.diagnosis.source import Edit, Source
from beadkit.diagnosis.statement_edits import list_edits

# The budget is counted in candidates and their steps. Only the runner's timeout depends on the computer's speed.
MAX_WORK, STEPS_PER_CANDIDATE = 7000, 500
# Once there is a repair, the search for a smaller one gets this much work, times the square of its size.
WORK_FACTOR = 8
# A candidate's priority is its mean score, less these for each token changed and for each edit tried on it.
TOKEN_PENALTY, TRY_PENALTY, TWIN_PENALTY = 0.015, 0.0004, 0.15
# Every single edit up to this cost is tried before any combination.
MAX_FIRST_COST = 7.5
MAX_NEUTRAL_COST = 2
BATCH_SIZE, MAX_APPROACH_EDITS = 20, 8
# Only the smallest cases guide the search. The others are run when these pass.
GUIDE_COUNT, MAX_EXTRA_STEPS = 12, 3_000_000


@dataclass
class Candidate:
    text: str
    scores: dict[int, float]  # by case index
    cost: float = 0
    tried_count: int = 0
    source: Source | None = None
    edits: list[Edit] = field(default_factory=list)
    differences: list[Edit] = field(default_factory=list)  # those of `edits` that lead to a reference
    twin_count: int = 0  # earlier candidates with the same scores

    @property
    def next_cost(self) -> float:
        return self.edits[self.tried_count].cost

    @property
    def total_score(self) -> float:
        return sum(self.scores.values())

    @property
    def priority(self) -> float:
        mean_score = self.total_score / len(self.scores)
        return mean_score - TOKEN_PENALTY * self.cost - TRY_PENALTY * self.tried_count - TWIN_PENALTY * self.twin_count

    @property
    def failing_index(self) -> int:
        return next(index for index, score in self.scores.items() if score < PASSED)


class RepairSearch:
    def __init__(self, runner: CandidateRunner, source: Source, references: list[str]) -> None:
        self.runner, self.source, self.references = runner, source, adapt_references(references, source)
        self._borrowing_editors = list(map(BorrowingEditor, self.references[:3]))
        self._reference_texts, self._minimizer = references, PatchMinimizer(source, self._is_passing)
        self.case_order = sorted(range(len(runner.trials)), key=lambda index: len(runner.trials[index].pickled_input))
        for index in self.case_order[GUIDE_COUNT:]:  # a quadratic approach is as right as a linear one
            runner.step_limits[index] += min(runner.trials[index].reference_steps ** 2, MAX_EXTRA_STEPS)
        self.best_text, self.best_size = "", float("inf")
        self.best_edit: Edit | None = None
        self._candidate_count, self._max_work, self._seen = 0, float(MAX_WORK), {source.text}
        self._queue: list[tuple[float, int, Candidate]] = []
        self._counter = itertools.count()
        self._twin_counters: defaultdict[tuple, Iterator[int]] = defaultdict(itertools.count)

    @property
    def _work(self) -> float:
        return self._candidate_count + self.runner.step_count / STEPS_PER_CANDIDATE

    def find_repair(self) -> Repair | None:
        if not (root := self._score_candidate(self.source.text, 0)):
            return None
        while self._expand_candidate(root) and root.next_cost <= MAX_FIRST_COST:
            pass
        if not self.best_text:
            self._approach_references()
        if not self.best_text:
            self._queue_partial_approaches()
        self._queue_candidate(root)
        while self._queue and self._work < self._max_work:
            if self._expand_candidate(candidate := heapq.heappop(self._queue)[2]):
                self._queue_candidate(candidate)
        if not self.best_text:
            return None
        edits = (
            [self.best_edit] if self.best_edit else TreeDiff(self.source, Source(self.best_text)).compare_functions()
        )
        return Repair(self.best_text, [Change(edit.line, edit.kind) for edit in edits], self.best_size)

    def _queue_candidate(self, candidate: Candidate) -> None:
        heapq.heappush(self._queue, (-candidate.priority, next(self._counter), candidate))

    def _expand_candidate(self, parent: Candidate) -> bool:
        """Try the next few edits of `parent`. Return whether it has more that could give a smaller repair."""
        if parent.cost + 0.5 >= self.best_size or not self.runner.remaining_seconds:
            return False
        if not parent.source:
            parent.source = Source(parent.text)
            parent.edits = self._list_edits(parent, parent.source)
        for edit in parent.edits[parent.tried_count : parent.tried_count + BATCH_SIZE]:
            if parent.cost + edit.cost >= self.best_size:
                return False
            self._try_edit(parent, parent.source.apply_edits(edit), edit)
        parent.tried_count += BATCH_SIZE
        return parent.tried_count < len(parent.edits)

    def _list_edits(self, candidate: Candidate, source: Source) -> list[Edit]:
        self._candidate_count += 40  # about the time that the list takes
        namespace = self.runner.load_candidate(candidate.text) or {}
        covered_lines = self.runner.measure_coverage(namespace, candidate.failing_index)
        edits = list_edits(source, self.runner.known_names, covered_lines)
        for rank, editor in enumerate(self._borrowing_editors):
            differences = TreeDiff(source, editor.reference).compare_functions()
            candidate.differences += [edit._replace(cost=edit.cost + rank / 2 - 0.15) for edit in differences]
            edits += editor.generate_edits(source, covered_lines)
        return sorted(edits + candidate.differences)

    def _try_edit(self, parent: Candidate, text: str, edit: Edit) -> None:
        if text in self._seen:
            return
        self._seen.add(text)
        self._candidate_count += 1
        index, namespace = parent.failing_index, self.runner.load_candidate(text)
        if not namespace:
            return
        # Of two mistakes, mending one may bring this case no closer, so the likeliest edits are judged on all cases.
        gain = self.runner.score_case(namespace, index) - parent.scores[index]
        if gain < 0 or (gain == 0 and edit.cost > MAX_NEUTRAL_COST):
            return
        if candidate := self._score_candidate(text, parent.cost + edit.cost, list(parent.scores), namespace):
            if gain or candidate.total_score > parent.total_score or (edit in parent.differences and not parent.cost):
                self._queue_new_candidate(candidate)
        elif parent.source and parent.cost == 0:
            self._record_repair(text, edit if edit.kind != "statement" else None)
        else:
            self._record_repair(self._minimizer.reduce_patch(text))

    def _score_candidate(
        self, text: str, cost: float, indexes: list[int] | None = None, namespace: dict | None = None
    ) -> Candidate | None:
        """Return None if `text` passes every case. Otherwise its scores include a failing one."""
        loaded, indexes = namespace or self.runner.load_candidate(text) or {}, indexes or self.case_order[:GUIDE_COUNT]
        self._candidate_count += len(indexes) // 6
        scores = {index: self.runner.score_case(loaded, index) for index in indexes}
        if all(score == PASSED for score in scores.values()):
            others = (
                (index, self.runner.score_case(loaded, index)) for index in self.case_order if index not in scores
            )
            if not (failure := next((item for item in others if item[1] < PASSED), None)):
                return None
            scores.update([failure])
        return Candidate(text, scores, cost)

    def _is_passing(self, text: str) -> bool:
        self._candidate_count += 1
        namespace = self.runner.load_candidate(text) if self.runner.remaining_seconds else None
        return bool(namespace and all(self.runner.score_case(namespace, index) == PASSED for index in self.case_order))

    def _record_repair(self, text: str, edit: Edit | None = None) -> None:
        size = edit.cost if edit else measure_patch(self.source.text, text)
        if size >= self.best_size or is_replacement(self.source.text, text, self._reference_texts):
            return
        if not any(is_copied_line(self.source.text, text, reference.text) for reference in self.references):
            self.best_text, self.best_size, self.best_edit = text, size, edit
            self._max_work = min(MAX_WORK, self._work + WORK_FACTOR * size**2)

    def _queue_partial_approaches(self) -> None:
        """Queue a few edits towards a reference at once, since none of them may help alone."""
        for reference in self.references[:2]:
            edits = sorted(TreeDiff(self.source, reference).compare_functions())[:MAX_APPROACH_EDITS]
            for subset in (subset for count in (2, 3) for subset in itertools.combinations(edits, count)):
                text, cost = self.source.apply_edits(*subset), sum(edit.cost for edit in subset)
                if self.runner.load_candidate(text) and (candidate := self._score_candidate(text, cost)):
                    self._queue_new_candidate(candidate)

    def _queue_new_candidate(self, candidate: Candidate) -> None:
        behavior = tuple(round(score, 1) for score in candidate.scores.values())
        candidate.twin_count = next(self._twin_counters[behavior])
        self._queue_candidate(candidate)

    def _approach_references(self) -> None:
        texts = [text for reference in self.references for text in self._minimizer.approach_reference(reference)]
        for text in sorted(dict.fromkeys(texts), key=self._minimizer.measure_size)[:2]:
            self._record_repair(self._minimizer.reduce_patch(text))
