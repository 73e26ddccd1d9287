"""The student's kit: self-checks, pictures and data. It is copied into every handout and holds no solution."""

import sys

# This file must parse on every Python, so that an old one reports its version instead of a SyntaxError.
if sys.version_info < (3, 10):  # noqa: UP036
    raise ImportError(
        "This lesson needs Python 3.10 or newer, but this is Python " + ".".join(map(str, sys.version_info[:3])) + ". "
        "Install a newer Python, or open the one-file handout in Colab."
    )

from .cell_history import watch_cells
from .checking import check
from .resources import frame, header, load
from .showing import show, when_ready

__all__ = ["check", "frame", "header", "load", "show", "when_ready"]

watch_cells()
