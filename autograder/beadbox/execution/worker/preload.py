"""Imported before the sandbox is entered, to do once what every worker's first cell and first figure would repeat."""

import io
import sys

import IPython.core.completer
import IPython.core.completerlib
import IPython.core.logger
import IPython.core.magics.execution
import IPython.core.magics.pylab
import IPython.core.oinspect  # noqa: F401

from beadbox.execution.worker.shell import INLINE_BACKEND

if pyplot := sys.modules.get("matplotlib.pyplot"):
    pyplot.rcParams["backend"] = INLINE_BACKEND  # its validation reads the entry points of every installed package
    figure = pyplot.Figure()
    figure.add_subplot(title="title").plot([0, 1], label="line")
    figure.legend()
    figure.savefig(io.BytesIO(), format="png", bbox_inches="tight")
