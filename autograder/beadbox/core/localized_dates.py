"""Translating a date in any language into English, with the month and weekday names of Babel's locale data."""

import functools
import re
from collections.abc import Iterable

from anyascii import anyascii
from babel import Locale, localedata
from babel.dates import tokenize_pattern

MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
# Loading every locale takes a second, so these are tried first. The last four use Croatian's names for other months.
COMMON_LOCALES = ("de", "hr", "sl", "sr", "sr_Latn", "be", "cs", "pl", "uk")
MAX_FILLER_LENGTH = 3  # of an unknown word that is dropped, such as `um` or `de`
ZONE_SUFFIX = re.compile(r" (?:[A-Z]{3,5}|utc|gmt|[a-z][esd]t)$")
TIME_OF_DAY = re.compile(r"(?:([AP]M) )?(\d\d?)(:\d\d(?::\d\d)?)(?: ([AP]M)$)?")


def translate_date(text: str) -> set[str]:
    """Return the English forms of `text` in the locales that match it best: none, or several if they disagree."""
    zone = "".join(ZONE_SUFFIX.findall(text))
    normalized = _normalize_text(text.removesuffix(zone))
    unknown_count, translations = _find_best_translations(normalized, COMMON_LOCALES)
    if not translations or unknown_count > 1:
        _, translations = _find_best_translations(normalized, localedata.locale_identifiers())
    return {translation + zone for translation in translations}


def _find_best_translations(text: str, locale_ids: Iterable[str]) -> tuple[int, set[str]]:
    """Return the lowest count of unknown letters, and the translations that have it."""
    scored = []
    for locale_id in locale_ids:
        translated = text
        for name, english in _load_vocabulary(locale_id):
            if name in translated:
                end = r"(?!\d)" if len(name) > 3 else r"\b"  # a long name may have a case ending
                translated = re.sub(rf"\b0?{re.escape(name)}{end}", f" {english} ", translated)
        unknown = re.findall("[a-z]+", translated)
        if re.search("|".join(MONTHS), translated) and all(len(word) <= MAX_FILLER_LENGTH for word in unknown):
            scored.append((len("".join(unknown)), _format_for_dateutil(translated)))
    min_count = min(scored, default=(0, ""))[0]
    return min_count, {translation for count, translation in scored if count == min_count}


def _format_for_dateutil(text: str) -> str:
    """Drop unknown words and punctuation, and put AM or PM after a 12-hour time."""
    text = re.sub(r"\b(\d\d?)(?:\.| h ?)(\d\d)\b", r"\1:\2", text)
    text = " ".join(re.findall(r"[A-Z]+|[+-]?\d[\d:+-]*", text)).removeprefix("AM ")  # German `am 5. Mai`
    return TIME_OF_DAY.sub(_format_time, text).strip()


def _format_time(match: re.Match[str]) -> str:
    period_before, hour, minutes, period_after = match.groups("")
    return f"{hour}{minutes} {period_before or period_after if int(hour) <= 12 else ''}"


@functools.cache
def _load_vocabulary(locale_id: str) -> list[tuple[str, str]]:
    """Return pairs of a normalized name and its English replacement, longest name first."""
    locale = Locale.parse(locale_id)
    literals = [str(text) for kind, text in tokenize_pattern(locale.date_formats["full"].pattern) if kind == "chars"]
    vocabulary = {_normalize_text(word): "" for literal in literals for word in re.findall(r"\w+", literal)}
    vocabulary |= {"am": "AM", "pm": "PM"}
    forms = [(context, width) for context in ("format", "stand-alone") for width in ("abbreviated", "wide")]
    for context, width in forms:
        periods = locale.day_periods[context][width]
        vocabulary |= {_normalize_text(periods[key]): key.upper() for key in ("am", "pm") if key in periods}
        vocabulary |= {_normalize_text(name): "" for name in locale.days[context][width].values()}
    for context, width in forms:
        vocabulary |= {_normalize_text(name): MONTHS[n - 1] for n, name in locale.months[context][width].items()}
    # Croatian `studenoga` is also written `studenog`.
    vocabulary |= {name[:-1]: english for name, english in vocabulary.items() if name.endswith("oga")}
    return sorted((pair for pair in vocabulary.items() if re.search("[a-z]", pair[0])), key=lambda pair: -len(pair[0]))


@functools.cache
def _normalize_text(text: str) -> str:
    """Transliterate to lowercase ASCII, with a space before each ideograph and between a digit and a letter."""
    transliterated = re.sub("['`]", "", anyascii(text.casefold()))
    spaced = re.sub(r"(?=[A-Z])|(?<=\d)(?=[a-z])|(?<=[a-z])(?=\d)", " ", transliterated)
    return " ".join(spaced.lower().split()).strip(".")
