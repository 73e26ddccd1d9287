"""Finding submissions that share distinctive work.

An answer's fingerprint is its token n-grams, ignoring comments, layout and variable names. N-grams that occur in the
lesson itself or in many submissions are discarded. The others are matched through an inverted index.
"""

import builtins
import contextlib
import itertools
import keyword
import re
import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Mapping

from beadbox.core.course import Course
from beadbox.core.errors import BeadboxError
from beadbox.core.results import Result, TaskResult
from beadbox.declare import Mistake, Task
from beadbox.lessons.lesson import Lesson
from beadbox.notebook.reader import UnreadableFileError, read_cells

CODE_NGRAM_LENGTH, PROSE_NGRAM_LENGTH = 8, 4
# Two answers can share this many n-grams by chance: a short function can be written in only a few ways.
CHANCE_NGRAM_COUNT = 14
# A pair is reported from this many shared n-grams beyond chance, over all answers. Those of prose count double.
MIN_PAIR_WEIGHT = 70

TOKEN = re.compile(r"""(?s)#[^\n]*|"{3}.*?"{3}|'{3}.*?'{3}|("[^"\n]*"|'[^'\n]*'|\.?\w+|\S)""")
RESERVED_NAMES = {*keyword.kwlist, *dir(builtins)} - {"_"}

type Fingerprint = dict[int, bytes]  # the packed n-gram hashes of each answer, by task index
type SimilarPair = tuple[tuple[str, str], list[int]]  # two student ids, and the indexes of their similar tasks


def _hash_ngrams(text: str, is_prose: bool) -> set[int]:
    if is_prose:
        tokens, length = re.findall(r"\w+", text.casefold()), PROSE_NGRAM_LENGTH
    else:
        tokens, length = [_normalize_token(token) for token in TOKEN.findall(text) if token], CODE_NGRAM_LENGTH
    # Unlike that of a string, the hash of a tuple of integers is the same in every process.
    checksums = [zlib.crc32(token.encode(errors="replace")) for token in tokens]
    return set(map(hash, zip(*(checksums[start:] for start in range(length)), strict=False)))


def _normalize_token(token: str) -> str:
    if token[0] in "'\"":
        return "''"
    return "name" if token.isidentifier() and token not in RESERVED_NAMES else token


def collect_lesson_ngrams(course: Course, name: str) -> set[int]:
    """Return the n-grams of the lesson's text, its solutions, its alternative solutions and its known mistakes."""
    texts = []
    for path in course.get_source_directory(name).glob("*.ipynb"):
        with contextlib.suppress(UnreadableFileError):
            texts += [cell.text for cell in read_cells(path.read_bytes())]
    ngrams = {*_hash_ngrams(text, is_prose) for text in texts for is_prose in (False, True)}
    if name not in course.list_authored_lessons():
        return ngrams
    with contextlib.suppress(BeadboxError, OSError):  # a lesson that is being edited must not block work on another
        lesson = Lesson.load_built(course, name)
        for task in lesson.checks.items.values():
            # The checks may have been edited since the master was built.
            if isinstance(task, Task) and task.name in lesson.answer_cells:
                bodies: list[str | Mistake] = [*task.also_right, *task.mistakes]
                ngrams |= {*_hash_ngrams(lesson.render_answer_cell(task.name, body), is_prose=False) for body in bodies}
    return ngrams


def compute_fingerprint(result: Result, lesson_ngrams: set[int]) -> Fingerprint:
    # Keyed by answer, because several tests of a plain nbgrader assignment can grade the same one.
    answers = {task.answer: (index, task.kind) for index, task in enumerate(result.tasks) if task.kind != "question"}
    ngrams = {index: _hash_ngrams(text, kind == "written") - lesson_ngrams for text, (index, kind) in answers.items()}
    return {index: array("q", hashes).tobytes() for index, hashes in ngrams.items() if len(hashes) > CHANCE_NGRAM_COUNT}


def find_similar_pairs(fingerprints: Mapping[str, Fingerprint], tasks: list[TaskResult]) -> list[SimilarPair]:
    """Return the pairs to report, most similar first. `fingerprints` is by student id; `tasks` are any student's."""
    max_frequency = min(8, max(3, len(fingerprints) // 6))
    prose_indexes = {index for index, task in enumerate(tasks) if task.kind == "written"}
    weights: defaultdict[tuple[str, str], dict[int, int]] = defaultdict(dict)
    for index in sorted({*fingerprint for fingerprint in fingerprints.values()}):
        answers = {student: array("q", packed[index]) for student, packed in fingerprints.items() if index in packed}
        for pair, count in _count_shared_ngrams(answers, max_frequency).items():
            # Require half of the shorter answer, or else two long answers would match by chance.
            if count > CHANCE_NGRAM_COUNT and count >= min(len(answers[student]) for student in pair) / 2:
                weights[pair][index] = (count - CHANCE_NGRAM_COUNT) * (2 if index in prose_indexes else 1)
    totals = {pair: sum(task_weights.values()) for pair, task_weights in weights.items()}
    ranked_pairs = sorted(totals, key=lambda pair: (-totals[pair], pair))
    return [(pair, list(weights[pair])) for pair in ranked_pairs if totals[pair] >= MIN_PAIR_WEIGHT]


def _count_shared_ngrams(answers: Mapping[str, array], max_frequency: int) -> Counter[tuple[str, str]]:
    """Return, for each pair of students, how many n-grams they share that at most `max_frequency` answers have."""
    frequencies = Counter(itertools.chain.from_iterable(answers.values()))
    postings: dict[int, list[str]] = {ngram: [] for ngram, count in frequencies.items() if 1 < count <= max_frequency}
    for student, ngrams in answers.items():
        for ngram in postings.keys() & ngrams:
            postings[ngram].append(student)
    shared_counts: Counter[tuple[str, str]] = Counter()
    for students, count in Counter(map(tuple, postings.values())).items():
        for pair in itertools.combinations(students, 2):
            shared_counts[pair] += count
    return shared_counts
