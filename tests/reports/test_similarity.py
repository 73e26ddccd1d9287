import re
from random import Random

import pytest
from playwright.sync_api import expect

from beadbox.authoring.simulation import simulate_submission
from beadbox.core.results import Result, TaskResult
from beadbox.declare import Task, WrittenQuestion
from beadbox.notebook.cells import get_nbgrader_metadata, get_source
from beadbox.reports import similarity
from beadbox.services.grade import grade_lesson
from support import ENTROPY, create_solved_notebook, write_submission

# Common solutions that the lesson does not list, the most probable first. Model-written.
COMMON_SOLUTIONS = {
    "counts": [
        "d = {}\nfor x in labels:\n if x in d:\n  d[x] += 1\n else:\n  d[x] = 1\nreturn d",
        "d = {}\nfor x in labels:\n if x not in d:\n  d[x] = 0\n d[x] += 1\nreturn d",
        "d = {}\nfor x in labels:\n d[x] = labels.count(x)\nreturn d",
        "d = {}\nfor x in labels:\n if x in d:\n  d[x] = d[x] + 1\n else:\n  d[x] = 1\nreturn d",
    ],
    "probabilities": [
        "c = counts(labels)\nd = {}\nfor x in c:\n d[x] = c[x] / len(labels)\nreturn d",
        "d = counts(labels)\nfor x in d:\n d[x] = d[x] / len(labels)\nreturn d",
        "n = len(labels)\nd = {}\nfor x, k in counts(labels).items():\n d[x] = k / n\nreturn d",
        "d = {}\nfor x in labels:\n d[x] = labels.count(x) / len(labels)\nreturn d",
    ],
    "entropy": [
        "p = probabilities(labels)\nh = 0\nfor x in p:\n h += p[x] * surprise(p[x])\nreturn h",
        "h = 0\nfor p in probabilities(labels).values():\n h = h + p * surprise(p)\nreturn h",
        "p = probabilities(labels)\nh = 0\nfor x in p:\n h = h + p[x] * math.log2(1 / p[x])\nreturn h",
        "return sum([p * surprise(p) for p in probabilities(labels).values()])",
    ],
    "loaded_die": [
        "d = [1, 2, 3, 4, 5]\nfor i in range(sixes):\n d.append(6)\nreturn d",
        "d = []\nfor i in range(1, 6):\n d.append(i)\nfor i in range(sixes):\n d.append(6)\nreturn d",
        "d = [1, 2, 3, 4, 5]\nwhile sixes > 0:\n d.append(6)\n sixes -= 1\nreturn d",
    ],
    "column": ["c = []\nfor r in table:\n c.append(r[index])\nreturn c"],
    "calmest": [
        "best = None\nlow = 100\nfor v in column(table, index):\n g = []\n for r in table:\n  if r[index] == v:\n"
        "   g.append(r)\n e = table_entropy(g)\n if e < low:\n  low = e\n  best = v\nreturn best",
        "g = {}\nfor r in table:\n if r[index] not in g:\n  g[r[index]] = []\n g[r[index]].append(r)\nbest = None\n"
        "for v in g:\n if best is None or table_entropy(g[v]) < table_entropy(g[best]):\n  best = v\nreturn best",
    ],
}
DISTINCTIVE_SOLUTIONS = {
    "counts": """
        pile, seen = sorted(labels, key=str), {}
        while len(pile) != 0:  # eat the pile
            top = pile.pop()
            seen.update({top: 1 + seen.setdefault(top, 0)})
        return dict(reversed(list(seen.items())))""",
    "entropy": """
        pile, seen = list(counts(labels).values()), 0.0
        for top in range(len(pile) - 1, -1, -1):  # backwards
            seen -= float(pile[top]) * (math.log(pile[top], 2) - math.log(sum(pile), 2))
        return abs(seen / sum(pile))""",
    "column": """
        seen, top = [None] * len(table), 0
        while not top >= len(table):
            seen[top] = list(table[top]).copy().pop(index)
            top += 1
        return seen""",
}
ESSAY = """My friend has a point about the shock of seeing blue, like finding a coin in the street, but you do not find
coins on most walks. Nearly every draw is a boring red one, and when you spread that single shock over a hundred boring
draws there is hardly anything left, so the box is really easy to guess and its entropy stays tiny."""


def disguise_code(body):
    for old, new in {"pile": "stack_1", "seen": "result", "top": "i"}.items():
        body = re.sub(rf"\b{old}\b", new, body)
    return re.sub(" *#.*", "", body).replace(" = ", "=").replace(":\n", ":  # my own idea\n\n")


def render_answers(lesson, bodies):
    return {name: lesson.render_answer_cell(name, body) for name, body in bodies.items()}


def simulate_class(lesson, class_size):
    return {
        f"s{index}": {
            get_nbgrader_metadata(cell).get("grade_id"): get_source(cell)
            for cell in simulate_submission(lesson, "", index)["cells"]
        }
        for index in range(class_size)
    }


def find_pairs(lesson, students):
    lesson_ngrams, kinds = (
        similarity.collect_lesson_ngrams(lesson.course, lesson.name),
        {Task: "function", WrittenQuestion: "written"},
    )
    fingerprints = {}
    for student, answers in students.items():
        tasks = [
            TaskResult(name=name, max_score=1, status="passed", answer=answers[name], kind=kinds[type(item)])
            for name, item in lesson.items.items()
            if type(item) in kinds
        ]
        fingerprints[student] = similarity.compute_fingerprint(
            Result(id=student, max_score=1, tasks=tasks), lesson_ngrams
        )
    return [set(pair) for pair, _ in similarity.find_similar_pairs(fingerprints, tasks)]


@pytest.mark.parametrize("class_size", [2, 5, 30, 300])
def test_only_a_disguised_copy_is_reported(lessons, class_size):
    lesson = lessons(ENTROPY)
    students = simulate_class(lesson, class_size)
    assert find_pairs(lesson, students) == []
    students["s0"] |= render_answers(lesson, DISTINCTIVE_SOLUTIONS)
    assert find_pairs(lesson, students) == []
    students["s1"] |= render_answers(
        lesson, {name: disguise_code(body) for name, body in DISTINCTIVE_SOLUTIONS.items()}
    )
    assert find_pairs(lesson, students) == [{"s0", "s1"}]


@pytest.mark.parametrize("class_size", [12, 30])
def test_common_solutions_that_match_by_chance_are_not_reported(lessons, class_size):
    lesson, pair_count = lessons(ENTROPY), 0
    for seed in range(10):
        rng, students = Random(seed), simulate_class(lesson, class_size)
        for answers in students.values():
            chosen = {
                name: rng.choices(bodies, [4, 3, 2, 1][: len(bodies)])[0] for name, bodies in COMMON_SOLUTIONS.items()
            }
            answers |= render_answers(lesson, {name: body for name, body in chosen.items() if rng.random() < 0.7})
        pair_count += len(find_pairs(lesson, students))
    assert pair_count == 0


def test_a_written_answer_shared_by_three_is_found_and_one_shared_by_many_is_not(lessons):
    lesson = lessons(ENTROPY)
    students = simulate_class(lesson, 30)
    for index, text in enumerate([ESSAY, ESSAY.upper(), ESSAY.replace("tiny", "small")]):
        students[f"s{index}"]["rare_bead"] = text
    assert sorted(map(sorted, find_pairs(lesson, students))) == [["s0", "s1"], ["s0", "s2"], ["s1", "s2"]]
    for index in range(15):
        students[f"s{index}"]["rare_bead"] = ESSAY
    assert find_pairs(lesson, students) == []


def test_a_copy_is_shown_side_by_side_and_keeps_its_score(graded_course, lessons, page):
    lesson = lessons(ENTROPY)
    copy = {name: disguise_code(body) for name, body in DISTINCTIVE_SOLUTIONS.items()}
    for student, bodies in [("first", DISTINCTIVE_SOLUTIONS), ("second", copy)]:
        write_submission(
            graded_course, ENTROPY, student, create_solved_notebook(lesson, **render_answers(lesson, bodies))
        )
        scores = {result.id: result.score for result in grade_lesson(graded_course, ENTROPY).results}
    assert scores["first"] == scores["second"] == 10
    page.goto(graded_course.get_report_path(ENTROPY).as_uri())
    expect(page.locator("#todo")).to_contain_text("1 pair of similar hand-ins")
    expect(page.locator(".comparison").first.locator("pre")).to_contain_text(["eat the pile", "my own idea"])
    assert "imilar" not in graded_course.get_feedback_path("second", ENTROPY).read_text(encoding="utf-8")
