"""Dates and times as people and platforms write them."""

__lazy_modules__ = ["beadbox.core.localized_dates", "dateutil"]

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from dateutil import parser

from beadbox.core.localized_dates import translate_date

FORMAT_ADVICE = "Write it like 2027-03-15 23:59 or 15.3.2027. 23:59."
WEEKDAY_PREFIX = re.compile(r"^[^\W\d]+, ")  # as Moodle writes it


def parse_datetime(value: object, zone: tzinfo) -> datetime:
    """Return `value` in `zone`; a date with no time means 23:59. Raise ValueError if it is invalid or ambiguous."""
    if not isinstance(value, date):
        value = _parse_text(str(value).strip())
    if not isinstance(value, datetime):
        value = datetime.combine(value, time(23, 59))
    return value.astimezone(zone) if value.tzinfo else value.replace(tzinfo=zone)


def _parse_text(text: str) -> datetime:
    normalized = re.sub(r"^(\d\d?)\. ?(\d\d?)\. ?(\d{4})\.?", r"\3-\2-\1", WEEKDAY_PREFIX.sub("", text))
    if re.match(r"(0?[1-9]|1[0-2])[/-](?!\1[/-])(0?[1-9]|1[0-2])[/-]", normalized):
        raise ValueError(f"{text!r} could have the day or the month first. {FORMAT_ADVICE}")
    if parsed := _parse_english(normalized):
        return parsed
    candidates = sorted({parsed for english in translate_date(text) if (parsed := _parse_english(english))})
    if len(candidates) > 1:
        alternatives = " or ".join(f"{candidate.day} {candidate:%b %Y %H:%M}" for candidate in candidates)
        raise ValueError(f"{text!r} is {alternatives}, depending on the language. {FORMAT_ADVICE}")
    if not candidates:
        raise ValueError(f"{text!r} is not a full date. {FORMAT_ADVICE}")
    return candidates[0]


def _parse_english(text: str) -> datetime | None:
    """Parse a numeric or English date. Return None unless `text` has a day, a month and a four-digit year."""
    defaults = datetime(2001, 1, 1), datetime(2002, 2, 2)  # they fill the omitted fields, so the results then differ
    try:
        parsed, reparsed = (parser.parse(text, default=default, tzinfos=_require_offset) for default in defaults)
    except (ValueError, OverflowError):
        return None
    if parsed != reparsed or not re.search(r"\d{4}", text):
        return None
    has_time = parsed.time() != time() or re.search(r"(?i)\d:\d|\d ?am", text)
    return parsed if has_time else parsed.replace(hour=23, minute=59)


def _require_offset(zone_name: str | None, offset: int | None) -> int | None:
    if zone_name and offset is None:
        raise ValueError(f"the abbreviation {zone_name} can denote several time zones")
    return offset


def parse_timestamp(text: str) -> datetime:
    """Parse the `text` of nbgrader's `timestamp.txt`, which is in UTC unless it names a zone."""
    match = re.fullmatch(r"(.+\d) ([A-Za-z][\w/+-]+)", text.strip())
    local_time, zone_name = match.groups() if match else (text.strip(), "UTC")
    try:
        zone = UTC if zone_name == "UTC" else ZoneInfo(zone_name)
    except (KeyError, OSError):
        raise ValueError(f"{text!r} names no time zone") from None
    is_iso = re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d+", local_time)  # avoids importing dateutil
    return parse_datetime(datetime.fromisoformat(local_time) if is_iso else local_time, zone).astimezone(UTC)


def parse_duration(text: str) -> timedelta:
    """Parse a duration such as `2 days`, `1,5 h` or `0`. Raise ValueError for any other `text`."""
    match = re.fullmatch(
        r"(\d{1,4}(?:[.,]\d+)?) ?(d(?:ays?|ana?)?|h(?:ours?)?|sat[ai]?|min(?:utes?|uta)?)|0", text.strip().lower()
    )
    if not match:
        raise ValueError(f"{text[:40]!r} is not a duration. Write it like `2 days`, `36 hours` or `30 minutes`.")
    unit = {"d": "days", "h": "hours", "s": "hours", "m": "minutes"}[(match[2] or "d")[0]]
    return timedelta(**{unit: float((match[1] or "0").replace(",", "."))})


def format_duration(duration: timedelta) -> str:
    unit = next((unit for unit in ("day", "hour") if not duration % timedelta(**{f"{unit}s": 1})), "minute")
    count = duration / timedelta(**{f"{unit}s": 1})
    return f"{count:g} {unit}" if count == 1 else f"{count:g} {unit}s"


def format_timestamp(value: datetime) -> str:
    return f"{value.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC"


def format_datetime(value: datetime) -> str:
    return f"{value.day} {value:%b %Y, %H:%M} {value.tzinfo}"
