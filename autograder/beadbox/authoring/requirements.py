"""The modules and distributions that bundled code needs on a machine where beadbox is not installed."""

import importlib.metadata
import re
from collections.abc import Iterable, Mapping

# Also matches inside functions and Markdown fences, where an import may run later.
IMPORT = re.compile(r"(?m)^[ \t]*(?:lazy )?(?:from ([\w.]+) import (\([^)]*|.*)|import (.*))")


def find_requirements(files: Mapping[str, bytes], entry_points: Iterable[bytes]) -> tuple[set[str], set[str]]:
    """Return the paths in `files` and the distributions that the sources `entry_points` transitively import."""
    pending, imported, module_paths = list(entry_points), set[str](), set[str]()
    while pending:
        for package, members, modules in IMPORT.findall(pending.pop().decode(errors="replace")):
            for name in re.findall(r"(?:^|,)[\s(]*([\w.]+)", members or modules):
                parts = f"{package}.{name}".strip(".").split(".")
                for stem in ("/".join(parts[: index + 1]) for index in range(len(parts))):  # with its parent packages
                    imported.add(stem)
                    new_paths = {path for path in (f"{stem}.py", f"{stem}/__init__.py") if path in files} - module_paths
                    module_paths |= new_paths
                    pending += [files[path] for path in new_paths]
    distributions = importlib.metadata.packages_distributions()
    return module_paths, {*distributions.get(stem, []) for stem in imported - {"beadbox", "beadkit", "common"}}
