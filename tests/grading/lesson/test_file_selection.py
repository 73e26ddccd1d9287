"""A student submits several notebooks for one lesson."""

from class_grading import get_failed_tasks, grade_class
from support import ENTROPY, create_solved_notebook

WRONG_SURPRISE = "def surprise(p):\n    return math.log(1 / p)"
DEFAULT_NAME, COPY_NAME = f"{ENTROPY}.ipynb", f"{ENTROPY} (1).ipynb"


def test_the_highest_scoring_notebook_is_selected_with_an_alert(course, lessons):
    lesson = lessons(ENTROPY)
    correct, incorrect = create_solved_notebook(lesson), create_solved_notebook(lesson, surprise=WRONG_SURPRISE)
    notebook_per_choice = {
        f"{letter}.ipynb": create_solved_notebook(lesson, doubled_box=f"doubled_box = '{letter}'") for letter in "ABCDE"
    }
    results = grade_class(
        course,
        ENTROPY,
        {
            "newer-right": {DEFAULT_NAME: incorrect, COPY_NAME: correct},
            "older-right": {"a.ipynb": correct, "b.ipynb": incorrect},
            "choice-changed": {DEFAULT_NAME: notebook_per_choice["A.ipynb"], COPY_NAME: correct},
            "shorter-better": {
                DEFAULT_NAME: create_solved_notebook(lesson, surprise=WRONG_SURPRISE, doubled_box="doubled_box = 'A'"),
                COPY_NAME: create_solved_notebook(lesson, calmest=""),
            },
            "text-changed": {
                DEFAULT_NAME: create_solved_notebook(lesson, rare_bead="Old."),
                COPY_NAME: create_solved_notebook(lesson, rare_bead="New."),
            },
            "text-elsewhere": {
                DEFAULT_NAME: create_solved_notebook(lesson, calmest="", rare_bead="Only here."),
                COPY_NAME: create_solved_notebook(lesson, rare_bead=""),
            },
            "identical": {DEFAULT_NAME: correct, COPY_NAME: correct, "blank.ipynb": lesson.release},
            "guesses": notebook_per_choice,
        },
    )
    for student in ("newer-right", "older-right", "choice-changed"):
        assert results[student]["score"] == 10, student
        assert "different answers" in results[student]["alerts"][0]
    assert f"{COPY_NAME} counted" in results["newer-right"]["alerts"][0]
    assert "`doubled_box` in 2 ways" in results["choice-changed"]["alerts"][1]
    assert results["shorter-better"]["score"] == 9
    assert results["text-changed"]["tasks"]["rare_bead"]["answer"] == "New."
    assert results["text-elsewhere"]["tasks"]["rare_bead"]["answer"] == "Only here."
    assert (results["identical"]["score"], results["identical"]["alerts"]) == (10, [])
    assert get_failed_tasks(results["guesses"]) == {"doubled_box": "needs_teacher"}
    assert "Not graded: A.ipynb" in results["guesses"]["alerts"][-1]
