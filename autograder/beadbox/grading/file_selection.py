"""Choosing among several submitted copies of one notebook."""

import re
from collections.abc import Hashable, Mapping
from typing import Protocol

MAX_GRADED_FILES = 4


class Candidate(Protocol):
    @property
    def answer_count(self) -> int: ...

    @property
    def content(self) -> Hashable:
        """Equal for copies that would be graded alike."""


def rank_candidates(candidates: Mapping[str, Candidate], expected_name: str) -> list[str]:
    """Return the file names without duplicates: the most complete first, and among those the newest."""

    def get_rank(name: str) -> tuple[int, bool, int, bool, str]:
        # A browser saves each new download as `name (1)`, `name (2)` and so on.
        download_number = max(map(int, re.findall(r"\((\d{1,3})\)", name)), default=0)
        return candidates[name].answer_count, not name.endswith(".py"), download_number, name == expected_name, name

    distinct: dict[Hashable, str] = {}
    for name in sorted(candidates, key=get_rank, reverse=True):
        distinct.setdefault(candidates[name].content, name)
    return list(distinct.values())
