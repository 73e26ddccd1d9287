"""Nothing that reveals a lesson's answers leaves the course while the lesson is open."""

import shutil

import pandas
import pytest

from simulated_class import EXPLANATION, FIRST, NAMES, SECOND, extract_text

A, B, _ = NAMES
CARRIER = "19-carrier"
FUTURE, PAST = f'deadlines."{FIRST}" = "2999-03-15"', f'deadlines."{FIRST}" = "2021-03-15"'


@pytest.fixture
def simulated_class(simulated_class):
    """Add a lesson that carries the solution of the first."""
    shutil.copytree(simulated_class.root / "notebooks" / FIRST, simulated_class.root / "notebooks" / CARRIER)
    (simulated_class.root / "notebooks" / CARRIER / "pictures.py").unlink()
    cells = [
        "from beadkit import check",
        'def twice(numbers):\n    """Twice the mean."""\n    return 2 * mean(numbers)',
    ]
    (simulated_class.root / "notebooks" / CARRIER / "lesson.md").write_text(
        "".join(f"Text.\n\n```python\n{cell}\n```\n\n" for cell in cells)
    )
    checks = f"""from beadbox.declare import Checks
lesson = Checks()
lesson.carry("{FIRST}", "mean")
lesson.task("twice", examples=["twice([1, 2])"], inputs=lambda rng: [([rng.random()],)])
"""
    (simulated_class.root / "notebooks" / CARRIER / "checks.py").write_text(checks)
    return simulated_class


def has_handout(simulated_class, lesson):
    return (simulated_class.root / "handouts" / f"{lesson}.zip").exists()


def test_grading_an_open_lesson_does_not_allow_releasing_its_solutions(simulated_class):
    simulated_class.write_settings(FUTURE)
    simulated_class.run_command("release", FIRST)
    simulated_class.write_submission(A, simulated_class.create_notebook())
    simulated_class.run_command("grade", FIRST)
    shutil.rmtree(simulated_class.root / "handouts")
    assert f"{FIRST}, which is open until 15 Mar 2999" in simulated_class.run_command(
        "release", CARRIER, expect_success=False
    )
    assert not has_handout(simulated_class, CARRIER)
    simulated_class.run_command("close", FIRST)
    simulated_class.run_command("release", CARRIER)
    assert has_handout(simulated_class, CARRIER)


def test_releasing_a_lesson_whose_solutions_are_released_needs_confirmation(simulated_class):
    simulated_class.run_command("release", CARRIER)
    assert f"{CARRIER} is already released" in simulated_class.run_command("release", FIRST, expect_success=False)
    assert not has_handout(simulated_class, FIRST)
    simulated_class.run_command("release", FIRST, input="y\n")
    assert has_handout(simulated_class, FIRST)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_rows_held_back_by_an_open_lesson_block_the_release_of_another(simulated_class, suffix):
    (simulated_class.root / "datasets").mkdir()
    table = pandas.DataFrame({"metres": [12, 15, 9]})
    (table.to_csv if suffix == "csv" else table.to_excel)(
        simulated_class.root / "datasets" / f"throws.{suffix}", index=False
    )
    for lesson, arguments in [(FIRST, ", hold_back=lambda index: index == 2"), (SECOND, "")]:
        simulated_class.edit_file(
            f"notebooks/{lesson}/checks.py", "Checks()", f'Checks()\nlesson.data("throws"{arguments})'
        )
    simulated_class.run_command("release", FIRST)
    assert f"held-back rows of {FIRST}" in simulated_class.run_command("release", SECOND, expect_success=False)


def test_the_open_period_follows_deadlines_the_roster_and_close(simulated_class):
    def is_open(*settings):
        simulated_class.write_settings(*settings)
        return f"{FIRST}: open" in simulated_class.run_command("status")

    assert not is_open(FUTURE)
    simulated_class.run_command("release", FIRST)
    simulated_class.collect_from_moodle({A: simulated_class.create_notebook()})
    assert is_open() and not is_open(PAST)
    assert is_open(PAST, f'extensions."{FIRST}"."Not yet known" = "2999-01-01"')
    simulated_class.write_roster(A, B)
    assert is_open()
    simulated_class.collect_from_moodle({B: "{"})
    simulated_class.run_command("grade", FIRST)
    assert is_open()
    simulated_class.collect_from_moodle({B: simulated_class.create_notebook()})
    simulated_class.run_command("grade", FIRST)
    assert not is_open() and is_open(FUTURE)
    simulated_class.run_command("close", FIRST)
    assert not is_open(FUTURE)
    assert "is open until" in simulated_class.run_command("release", FIRST)


def test_a_lesson_released_through_nbgrader_is_open(simulated_class):
    simulated_class.write_submission(A, simulated_class.create_notebook())
    (simulated_class.get_directory(A) / "submission_secret.txt").write_text("0123")
    simulated_class.run_command("grade", FIRST)
    assert "which is open" in simulated_class.run_command("release", CARRIER, expect_success=False)


@pytest.mark.parametrize(
    "layout, archive",
    [("{name}/a.ipynb", "feedback"), ("{name}_{number}_9{number}_a.ipynb", "feedback-canvas")],
    ids=["page", "canvas notebook"],
)
def test_feedback_is_the_same_for_a_right_and_a_wrong_choice_until_the_lesson_closes(simulated_class, layout, archive):
    def export_feedback():
        simulated_class.run_command("export", FIRST, "--to", "feedback")
        texts = simulated_class.read_exported_zip(f"{FIRST}-{archive}.zip").values()
        return [extract_text(text).replace("alpha", "").replace("beta", "").replace("'C'", "'B'") for text in texts]

    simulated_class.run_command("release", FIRST)
    choices = {"alpha": "B", "beta": "C"}
    files = {
        layout.format(name=name, number=len(name)): simulated_class.create_notebook(choice=choice)
        for name, choice in choices.items()
    }
    simulated_class.run_command("collect", FIRST, simulated_class.write_download(files))
    simulated_class.run_command("grade", FIRST)
    correct_page, wrong_page = export_feedback()
    assert correct_page == wrong_page and "mean" in correct_page
    assert EXPLANATION not in correct_page + simulated_class.read_feedback("alpha")
    simulated_class.run_command("close", FIRST)
    assert EXPLANATION in simulated_class.read_feedback("alpha")
    correct_page, wrong_page = export_feedback()
    assert "2 of 4 points" in correct_page and "1 of 4 points" in wrong_page and EXPLANATION in wrong_page
