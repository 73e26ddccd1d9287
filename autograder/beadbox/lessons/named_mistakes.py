"""The mistakes that a teacher has taken from submissions, in `mistakes/<lesson>.json`.

Each is stored as its outcomes and never as code, so that `build` runs nothing that a student wrote.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from beadbox.core.course import Course
from beadbox.core.errors import LessonError
from beadbox.core.files import compute_digest, write_file
from beadkit.invocation import Outcome
from beadkit.serialization import encode_value
from beadkit.verdict import Case, KnownMistake


class NamedMistake(msgspec.Struct, forbid_unknown_fields=True):
    task: str
    name: str
    hint: str
    outcomes: dict[str, tuple[bool, dict[str, Any]]]  # by the digest of an input: whether it fails, and its outcome

    def apply_to_cases(self, cases: Sequence[Case]) -> KnownMistake:
        rows = [self.outcomes.get(compute_input_digest(case), (False, {})) for case in cases]
        outcomes = [Outcome.from_reply(reply, patterns=True) if reply else None for _, reply in rows]
        return KnownMistake(self.name, self.hint, outcomes, [is_failure for is_failure, _ in rows])


def compute_input_digest(case: Case) -> str:
    return compute_digest({}, encode_value(case.arguments))[:12]


def encode_outcome(outcome: Outcome) -> dict[str, Any]:
    """Omit an error's line and message: they would quote the mistake's code, which is close to the solution."""
    encoded = {"error": outcome.error} if outcome.error else {"value": encode_value(outcome.value)}
    return encoded | {"mutates_input": True} if outcome.mutates_input else encoded


def get_mistakes_path(course: Course, lesson: str) -> Path:
    return course.root / "mistakes" / f"{lesson}.json"


def read_named_mistakes(course: Course, lesson: str) -> list[NamedMistake]:
    if not (path := get_mistakes_path(course, lesson)).is_file():
        return []
    try:
        return msgspec.convert(json.loads(path.read_bytes()), list[NamedMistake])
    except (ValueError, msgspec.ValidationError) as error:
        raise LessonError(f"{course.format_path(path)} is damaged: {error}. Correct it, or delete it.") from error


def write_named_mistakes(course: Course, lesson: str, mistakes: list[NamedMistake]) -> None:
    # Unlike msgspec, `json` keeps NaN and infinity.
    lines = (json.dumps(msgspec.structs.asdict(mistake), ensure_ascii=False) for mistake in mistakes)
    write_file(get_mistakes_path(course, lesson), "[\n" + ",\n".join(lines) + "\n]\n")
