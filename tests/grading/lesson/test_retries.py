"""The short first run of a task whose dependency has failed."""

from beadbox.core.settings import Limits
from beadbox.execution.protocol import BackendConfig
from beadbox.grading.lesson import session
from beadbox.grading.lesson.grader import create_lesson_grader
from beadbox.notebook.cells import serialize_notebook
from support import ENTROPY, create_solved_notebook, get_failed_tasks, insert_cell

WRONG_SURPRISE = "def surprise(p):\n    return 77"


def grade_notebook(lesson, notebook, seconds):
    with create_lesson_grader(lesson, "tests", BackendConfig([], Limits(seconds=seconds))) as grader:
        return grader.grade_submission("s01", {f"{ENTROPY}.ipynb": serialize_notebook(notebook)}).result


def change_entropy(lesson, first_lines):
    return lesson.render_answer_cell("entropy", f"{first_lines}\n{lesson.get_solution_body('entropy')}")


def test_a_loop_caused_by_a_wrong_dependency_does_not_take_the_whole_time_limit(lesson, monkeypatch):
    timeouts, send_request = [], session.Session.send_request

    def record_timeout(self, request, timeout=None):
        try:
            return send_request(self, request, timeout)
        except session.WorkerStoppedError:
            timeouts.append(timeout)
            raise

    monkeypatch.setattr(session.Session, "send_request", record_timeout)
    entropy = change_entropy(lesson, "while surprise(1):\n    pass")
    result = grade_notebook(lesson, create_solved_notebook(lesson, surprise=WRONG_SURPRISE, entropy=entropy), 5)
    assert get_failed_tasks(result) == {"surprise": "wrong"} and set(timeouts) == {0.25}


def test_loading_again_after_a_short_run_costs_no_later_answer_its_statements(lesson, monkeypatch):
    monkeypatch.setattr(session, "REQUIRED_BUDGET", 0.3)
    entropy = change_entropy(lesson, "while surprise(1):\n    pass")
    calmest = lesson.render_answer_cell("calmest", f"assert IS_LOADED\n{lesson.get_solution_body('calmest')}")
    notebook = create_solved_notebook(lesson, surprise=WRONG_SURPRISE, entropy=entropy, calmest=calmest)
    insert_cell(notebook, "import time\nPAUSE = time.sleep(0.9)\nIS_LOADED = not PAUSE")
    assert get_failed_tasks(grade_notebook(lesson, notebook, 4)) == {"surprise": "wrong"}
