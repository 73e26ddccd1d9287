"""Finding the modules that code needs, and those that a worker imports before any limit applies."""

import re

# Slow imports, by a substring of the code that needs them.
PRELOAD_MODULES = frozendict(
    {"numpy": "numpy.random", "pandas": "pandas", "frame(": "pandas", "get_ipython": "IPython"}
    | {"matplotlib": "matplotlib.pyplot", "seaborn": "matplotlib.pyplot"}
)
IMPORT = re.compile(r"(?m)(?:^|[;:])[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([\w., \t]+))")


def find_imported_modules(code: str) -> frozenset[str]:
    """Return the top-level modules in the import statements of `code`, which need not be valid Python."""
    clauses = [*(module or names).split(",") for module, names in IMPORT.findall(code)]
    return frozenset(match[1] for clause in clauses if (match := re.match(r"\s*(\w+)", clause)))


def find_preload_modules(code: str) -> list[str]:
    return sorted({module for substring, module in PRELOAD_MODULES.items() if substring in code})
