"""The final results of a lesson's students, with what the teacher must still settle."""

from collections.abc import Iterable, Iterator
from typing import Self

import msgspec

from beadbox.core.files import list_files
from beadbox.core.results import Result, TaskResult
from beadbox.gradebook.attempt_scoring import LessonRecords
from beadbox.gradebook.attempt_selection import State
from beadbox.gradebook.claims import Claim, find_claims
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.final_results import Basis, FinalResult, compute_final_result, get_or_create_result
from beadbox.gradebook.missing_work import apply_missing_rule
from beadbox.gradebook.schedule import ClassSchedule, compute_schedule, describe_open_period
from beadbox.gradebook.students import format_names
from beadkit.diagnostics import create_diagnostic


class LessonResults(msgspec.Struct):
    lesson: str
    students: list[FinalResult]  # by class and surname
    group_results: list[FinalResult]  # of a platform's groups, whose members are in `students`
    is_graded: bool  # at some time, even if no result is current
    schedule: dict[str, ClassSchedule]  # by class id
    open_period: str  # empty if the lesson is open for no class
    claims: list[Claim]
    unmatched_extensions: list[str]
    unplaced_files: list[str]
    has_late_rule: bool

    @property
    def results(self) -> list[Result]:
        return [student.result for student in self.students if student.result]

    @property
    def untimed_students(self) -> list[str]:
        """The names of those to whom the late rule could not be applied."""
        return [final.name for final in self.students if self.has_late_rule and final.days_late is None]

    def get_unconfirmed_tasks(self) -> list[tuple[Result, TaskResult]]:
        results = [final.result for final in self.students if final.result and final.basis is Basis.ATTEMPT]
        return [(result, task) for result in results for task in result.tasks if task.unconfirmed_score is not None]

    def format_names(self) -> dict[str, str]:
        """Return each student's name by id, with the id appended to a namesake's."""
        names = {student.id: student.name for student in self.students}
        return dict(zip(names, format_names(names, names), strict=True))

    def get_names(self, state: State) -> list[str]:
        names = self.format_names()
        return [names[student.id] for student in self.students if student.state is state]

    def select_class(self, class_id: str) -> Self:
        """Return the results of those who had the lesson in `class_id`, or all if that is empty."""
        if not class_id:
            return self
        students = [final for final in self.students if final.class_id == class_id]
        group_results = [final for final in self.group_results if final.class_id == class_id]
        ids = {final.id for final in (*students, *group_results)}
        return msgspec.structs.replace(
            self,
            students=students,
            group_results=group_results,
            schedule={key: entry for key, entry in self.schedule.items() if key == class_id},
            claims=[claim for claim in self.claims if not ids.isdisjoint([claim.submitter, *claim.candidates])],
        )


def compute_lesson_results(records: LessonRecords) -> LessonResults:
    gradebook, lesson, participation = records.gradebook, records.lesson, records.participation
    schedule, unplaced_files = compute_schedule(records.deadlines), describe_unplaced_files(gradebook, lesson)
    finals = {student: compute_final_result(records, student) for student in _list_students(records, schedule)}
    authors = {(item.submitter, item.author): None for final in finals.values() for item in final.attempts}
    claims = find_claims(participation, authors)
    for claim in claims:
        _raise_claim(records, claim, finals)
    apply_missing_rule(records, finals.values(), schedule, bool(unplaced_files))
    students = gradebook.students.sort_students(finals, records.settings.language, participation.get_class)
    ordered = [finals[student] for student in students]
    has_total = any(final.basis is Basis.TOTAL for final in ordered)
    return LessonResults(
        lesson,
        students=[final for final in ordered if final.id not in participation.placeholders],
        group_results=[final for final in ordered if final.id in participation.placeholders],
        is_graded=bool(records.stored_results) or has_total or gradebook.course.get_report_path(lesson).is_file(),
        schedule=schedule,
        open_period=describe_open_period(schedule.values()),
        claims=claims,
        unmatched_extensions=list(records.deadlines.unmatched_extensions),
        unplaced_files=unplaced_files,
        has_late_rule=records.settings.late.compute_penalty_fraction(1) > 0,
    )


def _list_students(records: LessonRecords, schedule: dict[str, ClassSchedule]) -> list[str]:
    participation, assigned = records.participation, {key for key, entry in schedule.items() if entry.is_assigned}
    students = {
        student for student, decisions in participation.student_decisions.items() if decisions.needs_no_submission
    }
    students |= participation.submitters | participation.credited_students
    students.update(
        student for student in participation.absent_students if participation.get_class(student) in assigned
    )
    # Without a roster, a student whose submission was deleted is still expected to submit.
    students |= (records.attempts.keys() & participation.index.list_active_students()) - participation.index.enrolled
    return sorted(students)


def _raise_claim(records: LessonRecords, claim: Claim, finals: dict[str, FinalResult]) -> None:
    """Alert on the submitter's result, and make each named student who has no work wait."""
    index, identity = records.gradebook.students, None
    if len(claim.candidates) != 1:
        students = [*map(index.describe_student, claim.candidates)]
        identity = (
            create_diagnostic("ambiguous-partner", students=students)
            if students
            else create_diagnostic("unknown-partner")
        )
    submitter = finals[claim.submitter]
    for student in submitter.partners if claim.submitter in records.participation.placeholders else [submitter.id]:
        if result := finals[student].result:
            result.add_notes(create_diagnostic("partner-claimed", name=claim.name, identity=identity))
    for student in claim.candidates:
        final = finals[student] = finals.get(student) or compute_final_result(records, student)
        if final.basis is Basis.NO_WORK:
            final.state = State.WAITING
            get_or_create_result(records, final).add_notes(create_diagnostic("claimed-as-partner", name=submitter.name))


def read_lesson_results(gradebook: Gradebook, lesson: str) -> LessonResults:
    return compute_lesson_results(LessonRecords(gradebook, lesson))


def read_started_lessons(gradebook: Gradebook) -> Iterator[tuple[LessonRecords, LessonResults]]:
    """Yield each lesson that has a submission, a score or an excuse, or that a term lists."""
    course = gradebook.course
    started = {*gradebook.decisions.list_lessons(), *course.term_lessons}
    for lesson in course.list_lessons():
        is_graded = gradebook.results.has_results(lesson) or course.get_report_path(lesson).is_file()
        if is_graded or lesson in started or course.list_submitters(lesson):
            yield (records := LessonRecords(gradebook, lesson)), compute_lesson_results(records)


def read_course_results(gradebook: Gradebook) -> dict[str, LessonResults]:
    return {results.lesson: results for _, results in read_started_lessons(gradebook)}


def list_outcomes(lessons: Iterable[LessonResults]) -> dict[tuple[str, str], str]:
    """Return each final score, or else the state, by lesson and student."""
    finals = {(lesson.lesson, final.id): final for lesson in lessons for final in lesson.students}
    return {key: str(final.state) if final.score is None else f"{final.score:g}" for key, final in finals.items()}


def describe_unplaced_files(gradebook: Gradebook, lesson: str) -> list[str]:
    """Return the origin and the reason for each file that is still in `unplaced/<lesson>/`."""
    paths = list_files(gradebook.course.root / "unplaced" / lesson)
    rows = gradebook.attempts.read_unplaced_files(lesson)
    return [f"{origin}: {reason}" for path, origin, reason in rows if path in paths]
