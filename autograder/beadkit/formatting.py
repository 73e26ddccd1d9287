"""Values as a student would type them."""

from collections.abc import Callable, Iterable
from typing import Any

from .serialization import AnyOrder, Between, Odds, OneOf


def format_value(value: Any, max_length: int = 400, digits: int = 7) -> str:
    """Return the source of `value`, truncated to `max_length`. Floats have `digits` significant digits."""
    text = _format_prefix(value, max_length, digits)
    return text if len(text) <= max_length else text[: max_length - 4] + " ..."


def _format_prefix(value: Any, max_length: int, digits: int) -> str:
    def join_items(items: Iterable, separator: str = ", ", format_item: Callable[..., str] = _format_prefix) -> str:
        text = ""
        for item in items:
            text += (separator if text else "") + format_item(item, max_length - len(text), digits)
            if len(text) > max_length:
                break
        return text

    match value:
        case OneOf(options):
            return join_items(options, " or ")
        case AnyOrder(items):
            return f"[{join_items(items)}]" + (" in any order" if len(items) > 1 else "")
        case Between(low, high):
            return f"a number from {low:.6g} to {high:.6g}"
        case Odds(chances):
            parts = (f"{_format_prefix(draw, max_length, digits)} {chance:.0%}" for draw, chance in chances.items())
            return f"at random: {', '.join(parts)}"
        case int() if value.bit_length() > 4000:  # `repr` refuses a much longer one
            return f"<a number of about {value.bit_length() * 0.30103:.0f} digits>"
        case float():
            return repr(float(f"{value:.{digits}g}"))
        case list():
            return f"[{join_items(value)}]"
        case tuple():
            return f"({join_items(value)}{',' if len(value) == 1 else ''})"
        case set() | frozenset() if value:
            return f"{{{join_items(sorted(value, key=repr))}}}"
        case dict():
            return f"{{{join_items(value.items(), format_item=lambda pair, *_: join_items(pair, ': '))}}}"
    return repr(value)
