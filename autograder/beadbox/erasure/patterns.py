"""Finding a person's name in text: in any order, case and spelling of accents, also as JSON escapes them."""

import functools
import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from anyascii import anyascii

# It is valid in JSON and in a file name, and has no letter, so that `my_name` does not claim it as a partner.
PLACEHOLDER = "___"
WORD = re.compile(r"[^\W_]+")
BASE64_RUN, MAX_CACHED_LINE_LENGTH = re.compile(r"[A-Za-z0-9+/]{200,}"), 2000
SEPARATOR = r"(?:[\s,_.'’+-]|%20|&#39;)"
# A shorter name with nothing between its words can be an ordinary word, as `Li Ke` is.
MIN_JOINED_LENGTH = 10
# Not inside a word, though it may follow JSON's escape of a line break.
START, END = r"(?:(?<![^\W_])|(?<=\\[nt]))", r"(?![^\W_])"
# The endings of Croatian and Serbian cases and possessives, and the stem's vowel that they can replace.
CASE_ENDING, FINAL_VOWEL = (
    r"(?:j?(?:[oe]m|[oe]v[aeiou]?|in[aeiou]?|[aeiou])|[ое]м|[аеиоу])?",
    re.compile("(?<=..)[aeoаео]$"),
)


@functools.cache
def _get_letter_variants() -> dict[str, set[str]]:
    """Return the Latin and Cyrillic letters by their transliteration."""
    variants = defaultdict(set)
    for letter in filter(str.isalpha, map(chr, [*range(0x41, 0x250), *range(0x400, 0x460)])):
        variants[anyascii(letter).lower()].add(letter)
    return variants


def _create_letter_pattern(letter: str) -> str:
    ascii_form = anyascii(letter).lower()
    variants = {letter, *_get_letter_variants().get(ascii_form, ())}
    escapes = sorted(json.dumps(variant)[3:-1] for variant in variants if not variant.isascii())
    spellings = [f"[{re.escape(''.join(sorted(variants)))}][\u0300-\u036f]?", rf"\\u(?:{'|'.join(escapes) or '(?!)'})"]
    spellings += [re.escape(ascii_form)] * (len(ascii_form) > 1) + ["dj"] * (letter in "đĐ")
    return f"(?:{'|'.join(spellings)})"


def _create_name_pattern(name: str, is_inflected: bool) -> str:
    words, patterns = WORD.findall(name)[:12], []
    for word in words:
        stem, ending = (FINAL_VOWEL.sub("", word), CASE_ENDING) if is_inflected and len(word) > 2 else (word, "")
        patterns.append("".join(map(_create_letter_pattern, stem)) + ending)
    separator = SEPARATOR + ("{0,3}" if sum(map(len, words)) >= MIN_JOINED_LENGTH else "{1,3}")
    return "|".join(separator.join(patterns[start:] + patterns[:start]) for start in range(len(patterns))) or "(?!)"


class NamePattern:
    """Matches `names` and `emails`, except within one of `other_names`, such as `Ana Marija Kos` for `Marija Kos`."""

    def __init__(
        self, names: Collection[str], emails: Iterable[str], other_names: Iterable[str] = (), is_inflected: bool = False
    ) -> None:
        own = [_create_name_pattern(name, is_inflected) for name in sorted(names, key=len, reverse=True)]
        own_pattern = "|".join([*(rf"(?<![.+-]){re.escape(email)}" for email in emails), *own]) or "(?!)"
        self._pattern = re.compile(f"{START}(?:{own_pattern}){END}", re.IGNORECASE)
        # Only a longer name is inflected, since `Ivana Kos` would otherwise hide `Ivan Kos`.
        max_length = max((len(WORD.findall(name)) for name in names), default=0)
        others = [
            _create_name_pattern(name, len(WORD.findall(name)) > max_length)
            for name in other_names
            if self._pattern.search(name)
        ]
        self._lines_without_match: set[str] = set()
        if others:
            self._pattern = re.compile(f"{START}(?:(?P<other>{'|'.join(others)})|{own_pattern}){END}", re.IGNORECASE)

    def occurs_in(self, text: str) -> bool:
        """The pattern is slow, so it skips images, and lines that it has seen: notebooks share most of theirs."""
        for line in set(text.replace("\\n", "\n").split("\n")) - self._lines_without_match:
            if any(not match.lastgroup for match in self._pattern.finditer(BASE64_RUN.sub(" ", line))):
                return True
            if len(line) < MAX_CACHED_LINE_LENGTH:
                self._lines_without_match.add(line)
        return False

    def redact_text(self, text: str) -> str:
        if not self.occurs_in(text):
            return text
        return self._pattern.sub(lambda match: match[0] if match.lastgroup else PLACEHOLDER, text)
