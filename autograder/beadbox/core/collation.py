"""Alphabetical order in each of the course's languages, as in CLDR. No binding of ICU's collator has wheels."""

import functools
import re
import unicodedata

from anyascii import anyascii

# Gaj's alphabet: the letter that each of its additional letters follows, and the position after it.
GAJ_LETTERS = {"č": ("c", 1), "ć": ("c", 2), "dž": ("d", 1), "đ": ("d", 2), "lj": ("l", 1), "nj": ("n", 1)}
GAJ_LETTERS |= {"š": ("s", 1), "ž": ("z", 1)}
CYRILLIC_ALPHABET = "абвгґдђѓеёєжзѕиіїйјклљмнњопрстћќуфхцчџшщъыьэюя"
SPACE, PUNCTUATION, NUMBER, OWN_SCRIPT, OTHER_SCRIPT = range(5)

type SortKey = tuple[tuple[tuple[int, int, int], ...], str]


@functools.lru_cache(16384)
def compute_sort_key(text: str, language: str) -> SortKey:
    """Return the key of `text`. Accents that make no letter of `language` only break ties, and numbers go by value."""
    letters = GAJ_LETTERS if language in ("hr", "sr-Latn") else {}
    latin, cyrillic = (OTHER_SCRIPT, OWN_SCRIPT) if language == "sr-Cyrl" else (OWN_SCRIPT, OTHER_SCRIPT)
    weights = []
    for token in re.findall("|".join([r"\d{1,99}", *letters, "."]), unicodedata.normalize("NFC", text).lower()):
        if token in letters:
            weights.append((latin, ord(letters[token][0]), letters[token][1]))
        elif token in CYRILLIC_ALPHABET:
            weights.append((cyrillic, CYRILLIC_ALPHABET.index(token), 0))
        elif token.isdecimal():
            weights.append((NUMBER, int(token), 0))
        elif token.isalpha():
            weights += [(latin, ord(letter), 0) for letter in anyascii(token).lower()]
        else:
            weights.append((SPACE if token.isspace() else PUNCTUATION, ord(token), 0))
    return tuple(weights), unicodedata.normalize("NFD", text).lower()
