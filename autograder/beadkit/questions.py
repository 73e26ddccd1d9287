"""Lenient parsing of the answer to a multiple-choice or numeric question."""

import re
from typing import Any

from .diagnostics import Diagnostic, create_diagnostic

NUMBER = r"(-?(?:\d{1,300}|\d{0,300}[.,]\d+))(?: ([^\W\d]+))?"  # a unit may follow
# A letter that stands alone, other than the article in "a bit" and the end of "it's".
LONE_LETTER = r"(?<![\w'’])(?!a \w\w)([^\W\d])\b(\)?)"


def read_choice(value: Any, options: str) -> str | None:
    """Return the letter in `options` that `value` means, as "b", " B " and "(b)" mean B, or None."""
    if isinstance(value, list | tuple | set) and len(value) == 1:
        (value,) = value
    # The option's words may follow its letter, but no second letter may.
    match = isinstance(value, str) and re.fullmatch(r"[ (]*(\w)(?:[ ).]*|[).:] (?!or )(.+))", value)
    if not match or match[1].upper() not in options:
        return None
    other_letters = re.findall(LONE_LETTER, match[2] or "")
    is_ambiguous = any(bracket or letter.isupper() or letter.upper() in options for letter, bracket in other_letters)
    return None if is_ambiguous else match[1].upper()


def read_number(value: Any) -> float | None:
    if isinstance(value, str) and (match := re.fullmatch(NUMBER, value.strip())):
        return float(match[1].replace(",", "."))
    return float(value) if type(value) in (int, float) and abs(value) < 1e300 else None


def read_unit(value: Any) -> str:
    """Return the word after the number in an answer such as "5 bits", or "" if there is none."""
    match = isinstance(value, str) and re.fullmatch(NUMBER, value.strip())
    return (match[2] or "") if match else ""


def check_answer_format(value: Any, options: str) -> Diagnostic | None:
    """Return why `value` cannot be an answer, or None. A question without `options` asks for a number."""
    if options:
        return None if read_choice(value, options) else create_diagnostic("not-a-choice", options=list(options))
    return create_diagnostic("not-a-number") if read_number(value) is None else None
