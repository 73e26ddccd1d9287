"""The course's settings file, `beadbox.toml`."""

__lazy_modules__ = ["tzlocal"]

import re
import unicodedata
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

import msgspec
import tzlocal

from beadbox.core.datetimes import parse_datetime
from beadbox.core.errors import ConfigurationError
from beadkit.diagnostics import Diagnostic, create_diagnostic

SETTINGS_FILE_NAME = "beadbox.toml"
# The version of the course's layout, beadbox's tables in the gradebook and the handouts.
FORMAT = 3
# The values of these settings. The first is the default.
LANGUAGES = ("en", "hr", "sr-Latn", "sr-Cyrl")
ATTEMPT_RULES = ("latest", "best")
MISSING_RULES = ("wait", "zero", "skip")

Positive = Annotated[int, msgspec.Meta(gt=0)]
Percent = Annotated[float, msgspec.Meta(ge=0, le=100)]
Weight = Annotated[float, msgspec.Meta(gt=0, le=10**6)]


def compute_class_id(name: str) -> str:
    """Return the form of `name` that `3.b`, `3B` and `3 b` share. It is a valid file name."""
    text = "-".join(re.findall(r"\d+|[^\W\d_]+", unicodedata.normalize("NFC", name).lower()))
    return re.sub(r"(?<=\d)-(?!\d)|(?<!\d)-(?=\d)", "", text)[:40]


class Limits(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    seconds: Annotated[float, msgspec.Meta(gt=0)] = 5
    memory_mb: Positive = 1024
    output_mb: Positive = 20
    notebook_mb: Positive = 50
    code_kb: Positive = 500
    result_items: Positive = 1_000_000
    result_depth: Annotated[int, msgspec.Meta(gt=0, le=200)] = 100
    processes: Annotated[int, msgspec.Meta(ge=0)] = 0
    archive_mb: Positive = 1000
    archive_files: Positive = 200_000

    def get_advice(self, name: str) -> Diagnostic:
        """Return how to raise the limit `name`."""
        return create_diagnostic("raise-limit", name=name, value=getattr(self, name))


class LatePolicy(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    percent: Percent = 0
    percent_per_day: Percent = 0
    at_most: Percent = 100
    grace_minutes: Annotated[int, msgspec.Meta(ge=0, le=10**6)] = 0

    def compute_penalty_fraction(self, days: int) -> float:
        """Return the fraction of its score that a submission loses for being `days` late."""
        return min(self.percent + self.percent_per_day * days, self.at_most) / 100 if days else 0


class ClassSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    deadlines: dict[str, Any] = {}


class TermSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    lessons: list[str | int] | dict[str, Weight]  # a list adds up points; a table weights each lesson's percentage


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    format: int = FORMAT
    time_zone: str = ""
    backends: dict[str, Literal["process", "wasm"]] = {}  # by lesson
    interpreter: str = ""  # validated only when a back end starts, since other computers read this file too
    language: str = LANGUAGES[0]
    attempts: str = ATTEMPT_RULES[0]
    missing: str = MISSING_RULES[0]
    deadlines: dict[str, Any] = {}
    classes: dict[str, ClassSettings] = {}
    terms: dict[str, TermSettings] = {}
    extensions: dict[str, dict[str, Any]] = {}
    late: LatePolicy = LatePolicy()
    grades: dict[str, Percent] = {}
    limits: Limits = Limits()

    def __post_init__(self) -> None:
        if self.time_zone:
            self.get_time_zone()
        for name, values in {"language": LANGUAGES, "attempts": ATTEMPT_RULES, "missing": MISSING_RULES}.items():
            if not (matches := [value for value in values if value.lower() == getattr(self, name).strip().lower()]):
                raise ValueError(f"{name} must be one of {', '.join(values)}, not {getattr(self, name)!r}.")
            msgspec.structs.force_setattr(self, name, matches[0])
        if len({*map(compute_class_id, self.classes)} - {""}) < len(self.classes):
            raise ValueError(f"Under [classes], name each class once: {', '.join(self.classes)}.")
        class_deadlines = [class_settings.deadlines for class_settings in self.classes.values()]
        for table in (self.deadlines, *class_deadlines, *self.extensions.values()):
            for name in table:
                self.parse_deadline(table, name)
        thresholds = sorted(self.grades.values())
        if thresholds and (thresholds[0] > 0 or len(set(thresholds)) < len(thresholds) or 0 < thresholds[-1] <= 1):
            raise ValueError("Under [grades], give each grade its own least percentage, from 0 for the lowest to 100.")

    def get_time_zone(self) -> tzinfo:
        if not self.time_zone:
            try:
                return tzlocal.get_localzone()
            except (KeyError, ValueError):
                return datetime.now().astimezone().tzinfo or UTC
        try:
            return ZoneInfo(self.time_zone.strip())
        except (KeyError, ValueError, OSError):
            raise ValueError(f'time_zone {self.time_zone!r} is not a zone\'s name, such as "Europe/Zagreb".') from None

    def parse_deadline(self, table: dict[str, Any], name: str) -> datetime:
        try:
            return parse_datetime(table[name], self.get_time_zone())
        except ValueError as error:
            raise ValueError(f"The date for {name}: {error}") from None

    def compute_grade(self, score: float, max_score: float) -> str:
        percent = round(100 * score / max_score, 6) if max_score else -1
        earned_grades = [grade for grade, threshold in self.grades.items() if threshold <= percent]
        return max(earned_grades, key=self.grades.__getitem__, default="")


TEMPLATE = f"""\
# The settings of this course. Remove the # before a line to change it.
format = {FORMAT}  # the version of this folder's layout: leave it as it is
# time_zone = "Europe/Zagreb"   # the school's; this computer's unless you set it
# interpreter = "~/envs/course/bin/python"   # the Python that runs hand-ins; beadbox's own unless you set it
# language = "en"      # its alphabet orders the lists of students: "en", "hr", "sr-Latn" or "sr-Cyrl"
# attempts = "latest"  # which of a student's attempts counts: "latest" or "best"
# missing = "wait"     # a lesson that is over and was not handed in: "wait" for you, count as "zero", or "skip"

[deadlines]
# "02-entropy-box" = "15.3.2027. 23:59"

[classes]   # class.deadlines.lesson = that class's own deadline
# "3.b".deadlines."02-entropy-box" = "17.3.2027. 23:59"

[terms]   # a list of lessons adds up their points, and a table gives each a weight; with no term, all count
# "Autumn".lessons = ["01", "02", "03"]
# "Spring".lessons = {{ "04" = 1, "07" = 1, "09" = 2 }}

[extensions]   # lesson.student = their own deadline
# "02-entropy-box"."Ana Ruiz" = "2027-03-18 23:59"

[late]   # in percent of the marks earned; late work loses nothing unless you say so
# percent = 0              # taken once
# percent_per_day = 0      # taken for each day begun
# at_most = 100            # the most that is taken in all
# grace_minutes = 0        # not late until this long after the deadline

[grades]   # the school's scale: grade = the least percentage that earns it
# "5" = 90
# "4" = 75
# "3" = 60
# "2" = 45
# "1" = 0

[backends]   # lesson = "wasm" or "process": where its hand-ins run; on Windows "process" has no sandbox
# "02-entropy-box" = "wasm"

[limits]
# seconds = 5              # computing time for one task or one statement
# memory_mb = 1024         # memory for one hand-in
# output_mb = 20           # what one call may print, return or write to a file
# notebook_mb = 50         # size of one hand-in
# code_kb = 500            # size of the code in it
# result_items = 1000000   # numbers and other items in one result
# result_depth = 100       # lists inside lists in one result
# processes = 0            # other programs that a hand-in may run at once
# archive_mb = 1000        # all that one `collect` unpacks
# archive_files = 200000   # files in one `collect`
"""


def read_settings(path: Path) -> Settings:
    if not path.is_file():
        return Settings()
    try:
        settings = msgspec.toml.decode(path.read_text("utf-8-sig").replace("\xa0", " "), type=Settings)
    except UnicodeError as error:
        raise ConfigurationError(f"{path} is not UTF-8. Save it again with that encoding.") from error
    except msgspec.MsgspecError as error:
        raise ConfigurationError(f"{path}: {error}") from error
    if settings.format > FORMAT:
        raise ConfigurationError(f"{path} was made by a newer beadbox. Upgrade beadbox to open this course.")
    return settings
