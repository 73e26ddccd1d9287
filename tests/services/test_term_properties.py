"""After any sequence of a teacher's actions, pages and exports agree, and a final score is what grading gives now.

The expected scores come from a model that knows each simulated answer's score. At the end of a sequence the final ones
are also compared with a forced grading of a copy. `FUZZ=20` runs twenty times as many sequences.
"""

import contextlib
import errno
import itertools
import os
import shutil
import sys
import tempfile
from collections import defaultdict, namedtuple
from pathlib import Path
from unittest import mock

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from beadbox.core.course import Course
from downloads import read_csv_rows, read_results
from simulated_class import FIRST, NAMES, RIGHT, SECOND, WRONG, InProcessClass, get_student_id

LESSONS = (FIRST, SECOND)
Answers = namedtuple("Answers", "body choice written")
DAMAGED = Answers("damaged", "", "")
WAITING = "waits for the teacher", ""
TIMESTAMPS = {False: "2021-03-15 10:00:00 UTC", True: "2021-03-17 10:00:00 UTC"}

students, lessons = st.sampled_from(NAMES), st.sampled_from([FIRST, FIRST, SECOND])
answer_strategies = map(st.sampled_from, ([RIGHT, WRONG], "BC", ["", "Outliers.", "Never."]))
submissions = st.one_of(*[st.builds(Answers, *answer_strategies)] * 5, st.just(DAMAGED)).map(tuple).map(Answers._make)
# The number of the file operation at which a command fails, and how. A full disk also fails all later ones.
interruptions = st.none() | st.tuples(st.integers(1, 12), st.sampled_from(["Ctrl-C", "full disk"]))


@contextlib.contextmanager
def interrupt_file_operations(interruption):
    counter, (failing_number, kind) = itertools.count(1), interruption or (0, "")

    def wrap_operation(operation):
        def run_or_fail(*arguments):
            number = next(counter)
            if kind == "Ctrl-C" and number == failing_number:
                raise KeyboardInterrupt
            if kind == "full disk" and number >= failing_number:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return operation(*arguments)

        return run_or_fail

    with mock.patch.multiple(Path, replace=wrap_operation(Path.replace), rename=wrap_operation(Path.rename)):
        yield


class Term(RuleBasedStateMachine):
    def __init__(self, starter_course):
        super().__init__()
        self.directory = Path(tempfile.mkdtemp())
        self.simulated_class = InProcessClass(shutil.copytree(starter_course, self.directory / "course"))
        self.simulated_class.write_roster(*NAMES)
        self.notebooks = {}  # each notebook's text, and its answers
        self.right_choices, self.late_percent, self.seconds = dict.fromkeys(LESSONS, "B"), 0, 5
        self.manual_scores = defaultdict(dict)  # by student and lesson: the score given to each written answer
        self.graded = {}  # by student and lesson: the inputs of the last complete grading, if no other has begun
        self.expects_current_pages = False  # the last step was a command that ran to its end

    def create_notebook(self, answers, lesson):
        text = "{" if answers == DAMAGED else self.simulated_class.create_notebook(*answers, lesson)
        self.notebooks[text] = answers
        return text

    def read_answers(self, name, lesson):
        path = self.simulated_class.get_directory(name, lesson) / f"{lesson}.ipynb"
        return self.notebooks[path.read_text(encoding="utf-8")] if path.exists() else None

    def list_attempts(self, name, lesson):
        """Return the answers of each stored attempt and whether it is late, with the current one last."""
        versions = self.simulated_class.root.glob(f"versions/{get_student_id(name)}/{lesson}/*/*.ipynb")
        paths = [*versions, self.simulated_class.get_directory(name, lesson) / f"{lesson}.ipynb"]
        timestamps = [path.with_name("timestamp.txt") for path in paths]
        is_late = [path.exists() and path.read_text().startswith("2021-03-17") for path in timestamps]
        return [
            (self.notebooks[path.read_text(encoding="utf-8")], late) for path, late in zip(paths, is_late, strict=True)
        ]

    def get_inputs(self, name, lesson):
        attempts = self.read_answers(name, lesson) and self.list_attempts(name, lesson)
        return attempts, self.right_choices[lesson], self.seconds

    def compute_row(self, name, lesson, answers, is_late):
        if answers == DAMAGED:
            return "unreadable", ""
        if answers.written and answers.written not in self.manual_scores[name, lesson]:
            return WAITING
        score = (answers.body == RIGHT) + (answers.choice == self.right_choices[lesson])
        score += self.manual_scores[name, lesson].get(answers.written, 0)
        return "marked", f"{score * (1 - is_late * self.late_percent / 100):g}"

    def check_row(self, name, lesson, row):
        """The current attempt counts. If it is damaged or may be late, an earlier one can count, and never for less."""
        if not self.read_answers(name, lesson):
            assert row == ("missing", "")
            return
        *earlier, (answers, is_late) = self.list_attempts(name, lesson)
        current_row = self.compute_row(name, lesson, answers, is_late)
        has_time = (self.simulated_class.get_directory(name, lesson) / "timestamp.txt").exists()
        rows = {current_row}
        if answers == DAMAGED or is_late or not has_time:
            rows |= {self.compute_row(name, lesson, other, late) for other, _ in earlier for late in (False, True)}
        is_unconfirmed = not answers.written and self.manual_scores[name, lesson]
        assert row in rows or (row == WAITING and is_unconfirmed)
        assert float(row[1] or 4) >= float(current_row[1] or 0)
        assert row[0] != "unreadable" or all(other == DAMAGED for other, _ in earlier)

    @initialize(first_answers=st.tuples(submissions, submissions, submissions))
    def start_term(self, first_answers):
        self.edit_settings(0, 5)
        for lesson in LESSONS:
            self.collect_download(lesson, dict(zip(NAMES, first_answers, strict=True)), None, None)
            self.grade_lesson(lesson, None)

    @rule(
        lesson=lessons,
        download=st.dictionaries(students, submissions, min_size=1),
        is_late=st.none() | st.booleans(),
        interruption=interruptions,
    )
    def collect_download(self, lesson, download, is_late, interruption):
        files = {f"{name}/a.ipynb": self.create_notebook(answers, lesson) for name, answers in download.items()}
        files |= {} if is_late is None else {f"{name}/timestamp.txt": TIMESTAMPS[is_late] for name in download}
        previous_answers = {name: self.read_answers(name, lesson) for name in download}
        with interrupt_file_operations(interruption):
            output = self.simulated_class.run_command(
                "collect", lesson, self.simulated_class.write_download(files), expect_success=None
            )
        assert output or interruption
        self.expects_current_pages = bool(output)
        for name, answers in download.items():
            directory = self.simulated_class.root / "versions" / get_student_id(name) / lesson
            archived = [self.notebooks[path.read_text(encoding="utf-8")] for path in directory.glob("*/*.ipynb")]
            stored_answers = {None, self.read_answers(name, lesson), *archived}
            assert previous_answers[name] in stored_answers and (answers in stored_answers or not output)

    @rule(name=students, lesson=lessons, answers=submissions)
    def replace_file(self, name, lesson, answers):
        self.simulated_class.write_submission(name, self.create_notebook(answers, lesson), lesson)
        self.expects_current_pages = False

    @rule(name=students, lesson=lessons)
    def delete_submission(self, name, lesson):
        shutil.rmtree(self.simulated_class.get_directory(name, lesson), ignore_errors=True)
        self.expects_current_pages = False

    @rule(lesson=lessons)
    def edit_lesson(self, lesson):
        old = self.right_choices[lesson]
        new = self.right_choices[lesson] = "C" if old == "B" else "B"
        self.simulated_class.edit_file(f"notebooks/{lesson}/lesson.md", f'further = "{old}"', f'further = "{new}"')
        self.expects_current_pages = False

    @rule(lesson=lessons)
    def reword_question(self, lesson):
        self.simulated_class.edit_file(f"notebooks/{lesson}/lesson.md", "### Question 2", "### Question 2, reworded")
        self.expects_current_pages = False

    @rule(late_percent=st.sampled_from([0, 25, 50]), seconds=st.sampled_from([5, 5, 5, 6]))
    def edit_settings(self, late_percent, seconds):
        self.late_percent, self.seconds, self.expects_current_pages = late_percent, seconds, False
        deadlines = [f'deadlines."{lesson}" = "2021-03-15"' for lesson in LESSONS]
        rules = f"late.percent = {late_percent}", f"limits.seconds = {seconds}", "grades = {good = 50, weak = 0}"
        self.simulated_class.write_settings(*deadlines, *rules)

    @rule(lesson=lessons, interruption=interruptions)
    def grade_lesson(self, lesson, interruption):
        with interrupt_file_operations(interruption):
            self.expects_current_pages = bool(self.simulated_class.run_command("grade", lesson, expect_success=None))
        assert self.expects_current_pages or interruption
        for name in NAMES:
            if self.expects_current_pages or self.graded.get((name, lesson)) != self.get_inputs(name, lesson):
                self.graded[name, lesson] = self.get_inputs(name, lesson) if self.expects_current_pages else None

    @rule(name=students, lesson=lessons, score=st.sampled_from([0, 1, 2]))
    def override_score(self, name, lesson, score):
        result = next(
            (item for item in read_results(Course(self.simulated_class.root), lesson) if item.name == name), None
        )
        answer = result.tasks[2].answer if result and result.tasks else ""  # of the attempt that counts
        if answer and self.simulated_class.run_command(
            "override", lesson, name, "misleading", score, expect_success=None
        ):
            self.manual_scores[name, lesson][answer], self.expects_current_pages = score, True

    def read_pages(self):
        paths = [
            *self.simulated_class.root.glob("reports/*.html"),
            *self.simulated_class.root.glob("feedback/*/*/*.html"),
        ]
        return {path: path.read_text(encoding="utf-8") for path in paths}

    @invariant()
    def check_pages_and_exports(self):
        pages = self.read_pages()
        course_rows = self.simulated_class.export_rows(None)
        assert not self.expects_current_pages or self.read_pages() == pages
        index = self.simulated_class.read_table("index")
        for column, lesson in enumerate(LESSONS):
            rows, report = self.simulated_class.export_rows(lesson), self.simulated_class.read_table(lesson)
            for name in NAMES:
                row, is_final = rows[get_student_id(name)], rows[get_student_id(name)]["status"] == "marked"
                may_be_ungraded = self.graded[name, lesson] != self.get_inputs(name, lesson)
                if not (may_be_ungraded and row["status"] == "not graded"):
                    self.check_row(name, lesson, (row["status"], row["score"]))
                assert course_rows[row["id"]][lesson] == row["score"] and bool(row["grade"]) == is_final
                feedback_exists = (
                    self.simulated_class.root / "feedback" / row["id"] / lesson / f"{lesson}.html"
                ).exists()
                assert feedback_exists == (row["status"] != "missing")
                feedback = self.simulated_class.read_feedback(name, lesson) if feedback_exists else ""
                displayed_scores = index[name][column][1], report[name][0][1] if name in report else "?"
                if is_final:
                    assert displayed_scores == (f"{row['score']}/4", row["score"])
                    assert f"{row['score']} of 4 points · grade {row['grade']}" in feedback
                else:
                    assert all("?" in text or text == "–" for text in displayed_scores) and "· grade" not in feedback
        for name in NAMES:
            percent = course_rows[get_student_id(name)]["percent"]
            cell, grade = index[name][-1][1], course_rows[get_student_id(name)]["grade"]
            assert cell == f"{percent}% · {grade}" if percent else not cell or cell.endswith("so far")

    def teardown(self):
        try:
            if not sys.exception():
                self.compare_with_forced_grading()
        finally:
            shutil.rmtree(self.directory)

    def compare_with_forced_grading(self):
        copy = InProcessClass(shutil.copytree(self.simulated_class.root, self.directory / "copy"))
        for lesson in (lesson for lesson in LESSONS if (NAMES[0], lesson) in self.graded):
            copy.run_command("grade", lesson, "--force")
            fresh_rows = copy.export_rows(lesson)
            for row in read_csv_rows(self.simulated_class.root / "exports" / f"{lesson}.csv"):
                assert row["status"] != "marked" or row == fresh_rows[row["id"]]


def test_pages_and_exports_agree_after_any_sequence(starter_course):
    configuration = settings(
        max_examples=6 * int(os.environ.get("FUZZ", 1)),
        stateful_step_count=25,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(12)(lambda: Term(starter_course)), settings=configuration)
