"""The entry points of a wasm worker. `prepare_worker` runs once, before the snapshot that every worker starts from."""

import gc
import pickle
import subprocess
import sys
from pathlib import Path

from beadbox.execution.sandbox import Sandbox
from beadbox.execution.worker.server import RequestServer, import_modules, write_scratch_files
from beadbox.execution.worker.wasm.event_loop import install_event_loop
from beadbox.execution.worker.wasm.integers import install_wide_integers

# The runtime has no bytecode, so each worker would compile these again.
COMMON_MODULES = ["bisect", "copy", "csv", "datetime", "decimal", "fractions", "heapq", "statistics", "string"]
COMMON_MODULES += ["encodings.utf_8_sig", "pkgutil", "socket", "textwrap"]

_server: RequestServer
_has_files = False


def prepare_worker(encoded_config: str) -> None:
    global _server
    config = pickle.loads(bytes.fromhex(encoded_config))
    install_event_loop()
    vars(subprocess)["_can_fork_exec"] = True  # so that the audit hook refuses a program, with its usual message
    # Pyodide would read every package's metadata again whenever it loads the snapshot.
    vars(sys.modules["pyodide._package_loader"])["init_loaded_packages"] = lambda: None
    import_modules([*COMMON_MODULES, *config.preload_modules], config.runs_cells)
    install_wide_integers()
    if threadpoolctl := sys.modules.get("threadpoolctl"):  # it would look for thread pools through JavaScript
        threadpoolctl.ThreadpoolController._find_libraries_pyodide = lambda self: None
    _server = RequestServer(Sandbox(config), Path.cwd())
    if config.runs_cells:
        from beadbox.execution.worker.shell import get_shell

        get_shell()
    gc.collect()
    gc.freeze()


def handle_message(message: bytes) -> bytes:
    """A worker's first message holds its files, and each later one a request."""
    global _has_files
    if _has_files:
        return _server.serve_request(message)
    _has_files = True
    write_scratch_files(Path.cwd(), pickle.loads(message))
    return b"{}"
