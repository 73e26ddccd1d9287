"""Importing this module makes `beadkit` the copy that is installed beside beadbox.

In nbgrader's kernel, the notebook has already imported the copy in the course, which an earlier release may have built.
"""

import sys
from importlib import machinery, util
from pathlib import Path

spec = machinery.PathFinder.find_spec("beadkit", [str(Path(__file__).parent.parent)])
if spec and spec.loader and getattr(sys.modules.get("beadkit"), "__file__", None) != spec.origin:
    for name in [name for name in sys.modules if name.partition(".")[0] == "beadkit"]:
        del sys.modules[name]
    sys.modules["beadkit"] = util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["beadkit"])
