"""Grading several files of one student that each hold answers to the lesson."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from beadbox.core.results import TaskResult
from beadbox.grading.file_selection import MAX_GRADED_FILES, rank_candidates
from beadbox.grading.lesson.failed_answers import FailedFunction
from beadbox.grading.lesson.parsed_submission import ParsedSubmission
from beadbox.grading.lesson.written_answers import find_written_answer
from beadkit.diagnostics import Diagnostic, create_diagnostic


class GradedFile(NamedTuple):
    tasks: list[TaskResult]
    notes: list[Diagnostic]
    failed_functions: list[FailedFunction]

    @property
    def score(self) -> float:
        return sum(task.score or 0 for task in self.tasks)

    @property
    def deferred_count(self) -> int:
        return sum(task.score is None for task in self.tasks if task.kind != "written")


def grade_best_file(
    candidates: Mapping[str, ParsedSubmission], expected_name: str, grade_file: Callable[[ParsedSubmission], GradedFile]
) -> tuple[str, GradedFile]:
    """Grade the most complete files, and others that could score higher. Return the best one's name and result."""
    first, *others = rank_candidates(candidates, expected_name)
    graded, skipped_names = {first: grade_file(candidates[first])}, []
    unanswered = [task.name for task in graded[first].tasks if task.kind == "written" and not task.answer]
    for name in others:
        submission = candidates[name]
        attainable_score = sum(submission.lesson.items[item].points for item in submission.answered_names)
        is_tied = submission.answer_count == candidates[first].answer_count
        could_score_higher = attainable_score > max(file.score for file in graded.values())
        if is_tied or could_score_higher or any(find_written_answer(submission, item) for item in unanswered):
            if len(graded) < MAX_GRADED_FILES:
                graded[name] = grade_file(submission)
            else:
                skipped_names.append(name)
    best = max(graded, key=lambda name: (graded[name].score, graded[name].deferred_count))
    _reconcile_files(graded, best)
    if skipped_names:
        graded[best].notes.append(create_diagnostic("files-skipped", limit=MAX_GRADED_FILES, files=skipped_names[:10]))
    return best, graded[best]


def _reconcile_files(graded: Mapping[str, GradedFile], best_name: str) -> None:
    """Note on the best file how the others differ, and take the written answers that it lacks."""
    tasks, notes, _ = graded[best_name]
    if len({tuple(task.answer for task in file.tasks) for file in graded.values()}) > 1:
        scores = [create_diagnostic("file-score", file=name, score=file.score) for name, file in graded.items()]
        notes.append(create_diagnostic("files-differ", scores=scores, file=best_name))
    for index, task in enumerate(tasks):
        versions = {name: file.tasks[index] for name, file in graded.items() if file.tasks[index].answer}
        answers = sorted({version.answer[:60] for version in versions.values()})
        if task.kind == "written" and versions and not task.answer:
            name, tasks[index] = next(iter(versions.items()))
            notes.append(create_diagnostic("answer-from-other-file", name=task.name, file=name))
        elif task.kind == "question" and len(answers) > 1:
            notes.append(create_diagnostic("answers-differ", name=task.name, count=len(answers), answers=answers))
            if len(answers) > 2 and task.status == "passed":  # two answers may be one correction
                task.set_status("needs_teacher", create_diagnostic("conflicting-answers"))
