"""How much of a program a repair changes, in tokens. Comments, docstrings and line breaks do not count."""

import functools
import re
from collections import Counter, defaultdict

TOKEN = re.compile(
    r"""\#[^\n]*|(?s:\"\"\".*?\"\"\"|'''.*?''')|"(?:\\.|[^"\n])*"|'(?:\\.|[^'\n])*'"""
    r"""|\n[ \t]*(?=[^\s#])|\d*\.\d+|\w+|[-+*/%<>=!]=|\*\*|//|\S"""
)
UNREACHABLE_LINE = re.compile(r"(?m)^([ \t]+)return\b.*\n\s*^\1(?!pass\b)\w")
# A patch above this many tokens may change this fraction of the program, and add this fraction of the solution.
MAX_SMALL_PATCH, MAX_CHANGED_FRACTION, MAX_BORROWED_FRACTION = 10, 0.5, 0.7


@functools.lru_cache(maxsize=4096)
def split_tokens(text: str) -> tuple[str, ...]:
    """A change of indentation outside brackets is one token."""
    tokens: list[str] = []
    depth = indent = 0
    for token in TOKEN.findall(text):
        if token[0] == "\n":
            if not depth and len(token) - 1 != indent:
                tokens.append("<indent>" if len(token) - 1 > indent else "<dedent>")
                indent = len(token) - 1
        elif token[0] != "#" and token[:3] not in ('"""', "'''"):
            depth += (token in "([{") - (token in ")]}")
            tokens.append(token)
    return tuple(tokens)


@functools.lru_cache(maxsize=1024)
def measure_patch(original: str, repaired: str) -> int:
    """Return the Levenshtein distance in tokens, by Myers' bit-parallel algorithm, since a worker has no library."""
    old_tokens, masks = split_tokens(original), defaultdict[str, int](int)
    for index, token in enumerate(old_tokens):
        masks[token] |= 1 << index
    all_bits = (1 << len(old_tokens)) - 1
    increases, decreases = all_bits, 0  # the differences between neighbouring cells in one column of the usual table
    for token in (new_tokens := split_tokens(repaired)):
        matches = masks[token]
        diagonal = (((matches & increases) + increases) ^ increases) | matches | decreases
        row_increases, row_decreases = (decreases | ~(diagonal | increases)) << 1 | 1, (increases & diagonal) << 1
        increases = (row_decreases | ~(diagonal | row_increases)) & all_bits
        decreases = row_increases & diagonal & all_bits
    return len(new_tokens) + increases.bit_count() - decreases.bit_count()


def is_replacement(original: str, repaired: str, references: list[str]) -> bool:
    """Whether `repaired` discards the student's program, or puts the solution beside it, and so is no repair."""
    size, old_tokens = measure_patch(original, repaired), split_tokens(original)
    added_count = (Counter(split_tokens(repaired)) - Counter(old_tokens)).total()
    body_count = min(len(tokens) - tokens.index("<indent>") for tokens in map(split_tokens, references))
    is_large = size > MAX_CHANGED_FRACTION * len(old_tokens) or added_count > MAX_BORROWED_FRACTION * body_count
    skips_code = len(UNREACHABLE_LINE.findall(repaired)) > len(UNREACHABLE_LINE.findall(original))
    return size > MAX_SMALL_PATCH and (is_large or skips_code)


def is_copied_line(original: str, repaired: str, reference: str) -> bool:
    """Whether `repaired` holds a one-line solution that is mostly new to it. `reference` has the student's names."""
    tokens = split_tokens(reference)
    body = tokens[tokens.index("<indent>") + 1 :]
    is_contained = body[0] == "return" and " ".join(body) in " ".join(split_tokens(repaired))
    return is_contained and measure_patch(original, repaired) > MAX_BORROWED_FRACTION * (len(body) - 1)
