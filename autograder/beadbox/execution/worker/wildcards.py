"""Detecting classes whose instances match any expected value, and so pass any `assert`."""

import contextlib
import re
from collections.abc import Callable

# Code without a match defines no such class, and is spared the search.
WILDCARD_HINT = re.compile(r"__(eq|r?sub)__|\bANY\b")
# No value matches both members of a pair.
DISTINCT_PAIRS = ((object(), object()), (12345, -678), (0.125, 9876.5), ("first", "second"), ([1], [2, 3]))


def find_wildcard_classes(is_student_file: Callable[[str], bool]) -> list[str]:
    """Return the names of the student's classes that equal, or differ by 0 from, any value; and mock's `ANY`."""
    names, classes, seen = set(), [object], set()
    while classes:
        cls = classes.pop()
        if id(cls) in seen:
            continue
        seen.add(id(cls))
        classes += type.__subclasses__(cls)
        attributes = vars(cls)
        for method_name, expected in (("__eq__", True), ("__sub__", 0), ("__rsub__", 0)):
            code = getattr(attributes.get(method_name), "__code__", None)
            if code and (is_student_file(code.co_filename) or cls.__name__ == "_ANY"):
                with contextlib.suppress(Exception):
                    instance = cls.__new__(cls)
                    if any(_matches_pair(getattr(instance, method_name), pair, expected) for pair in DISTINCT_PAIRS):
                        names.add(cls.__name__.replace("_ANY", "ANY"))
    return sorted(names)


def _matches_pair(method: Callable[[object], object], pair: tuple[object, object], expected: object) -> bool:
    try:
        results = [method(operand) for operand in pair]
    except Exception:
        return False
    return all(isinstance(result, int | float) and result == expected for result in results)
