"""The API of a lesson's `checks.py`, which `docs/writing-a-lesson.md` documents."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from random import Random
from types import SimpleNamespace
from typing import Any

from beadbox.core.datasets import read_dataset
from beadbox.core.errors import LessonError
from beadbox.core.tables import format_csv
from beadkit.invocation import Rules
from beadkit.resources import parse_csv
from beadkit.serialization import AnyOrder, Between, Odds, OneOf

__all__ = ["AnyOrder", "Between", "Checks", "Mistake", "Odds", "OneOf"]


@dataclass(frozen=True)
class Mistake:
    """A wrong solution: the reference solution with the substitution `swap`, or a whole `body`."""

    id: str
    hint: str
    swap: tuple[str, str] | None = None
    body: str | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Task:
    name: str
    points: float
    rules: Rules
    examples: Sequence[str]
    inputs: Callable[[Random], Iterable[tuple]]
    expect: Callable[..., Any] | None
    mistakes: Sequence[Mistake]
    also_right: Sequence[str]
    hints: Sequence[str]
    equivalent_shortcuts: dict[str, str]


@dataclass(frozen=True)
class Question:
    name: str
    points: float
    why: str
    options: str = ""  # empty for a numeric question
    within: float = 0
    mistakes: dict[Any, tuple[str, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class WrittenQuestion:
    name: str
    points: float
    rubric: Sequence[str]


@dataclass
class Dataset:
    """A data set. It is read only when a generator asks for its rows, since a large one would slow grading."""

    hold_back: Callable[[int], bool] | None
    raw_columns: Sequence[str] = ()
    path: Path = field(default_factory=Path)  # set by the time a generator runs

    @cached_property
    def given_csv(self) -> str:
        header, *rows = csv.reader(io.StringIO(self._csv))
        return format_csv([header, *(row for index, row in enumerate(rows) if not self._is_held(index))])

    @cached_property
    def given(self) -> list[list[Any]]:
        return [list(row) for row in parse_csv(self.given_csv)[1]]

    @cached_property
    def held(self) -> list[list[Any]]:
        return [list(row) for index, row in enumerate(parse_csv(self._csv)[1]) if self._is_held(index)]

    @cached_property
    def _csv(self) -> str:
        return read_dataset(self.path, self.raw_columns)

    @cached_property
    def _is_held(self) -> Callable[[int], bool]:
        """`hold_back`, called once for each index, since it may draw random numbers."""
        return cache(self.hold_back or (lambda index: False))


class Checks:
    """The declarations of one lesson."""

    def __init__(self) -> None:
        self.items: dict[str, Task | Question | WrittenQuestion] = {}
        self.datasets: dict[str, Dataset] = {}
        self.carried_functions: dict[str, tuple[str, ...]] = {}
        self.solution = SimpleNamespace()  # the solved notebook's variables, set by the time a generator runs

    def data(
        self, name: str, hold_back: Callable[[int], bool] | None = None, raw_columns: Sequence[str] = ()
    ) -> Dataset:
        """Release `datasets/<name>.csv`, except the rows for whose index `hold_back` returns true."""
        dataset = self.datasets.setdefault(name, Dataset(hold_back, raw_columns))
        if hold_back not in (None, dataset.hold_back):
            reason = "it is declared twice, and only the first declaration may set hold_back"
            raise LessonError(f"data set {name}: {reason}")
        return dataset

    def carry(self, lesson: str, *functions: str) -> None:
        """Give students the solutions of `functions` from the earlier `lesson`."""
        self.carried_functions[lesson] = self.carried_functions.get(lesson, ()) + functions

    def task(
        self,
        name: str,
        *,
        examples: Sequence[str],
        inputs: Callable[[Random], Iterable[tuple]],
        mistakes: Sequence[Mistake] = (),
        also_right: Sequence[str] = (),
        hints: Sequence[str] = (),
        points: float = 1,
        expect: Callable[..., Any] | None = None,
        accept: str | None = None,
        probe: str | None = None,
        draws: int = 0,
        keeps_inputs: bool = False,
        forbid: Sequence[str] = (),
        tolerance: tuple[float, float] = Rules.tolerance,
        equivalent_shortcuts: dict[str, str] | None = None,
    ) -> None:
        """Declare a function that students write."""
        if not examples:
            raise LessonError(f"task {name}: it needs at least one example")
        if len({mistake.id for mistake in mistakes}) < len(mistakes):
            raise LessonError(f"task {name}: two mistakes have one id")
        rules = Rules(name, probe, accept, draws, keeps_inputs, tuple(forbid), tolerance)
        shortcuts = equivalent_shortcuts or {}
        self._add_item(Task(name, points, rules, examples, inputs, expect, mistakes, also_right, hints, shortcuts))

    def choice(
        self, name: str, *, why: str, options: str = "ABCD", mistakes: dict | None = None, points: float = 1
    ) -> None:
        """Declare a multiple-choice question. `mistakes` maps a wrong letter to an id and a hint."""
        self._add_item(Question(name, points, why, options, mistakes=mistakes or {}))

    def number(
        self, name: str, *, why: str, within: float = 0, mistakes: dict | None = None, points: float = 1
    ) -> None:
        """Declare a numeric question. `mistakes` maps a wrong number to an id and a hint."""
        self._add_item(Question(name, points, why, within=within, mistakes=mistakes or {}))

    def written(self, name: str, *, rubric: Sequence[str], points: float = 2) -> None:
        """Declare a question that the teacher grades manually."""
        self._add_item(WrittenQuestion(name, points, rubric))

    def _add_item(self, item: Task | Question | WrittenQuestion) -> None:
        if item.name in self.items:
            raise LessonError(f"task {item.name}: it is declared twice")
        self.items[item.name] = item
