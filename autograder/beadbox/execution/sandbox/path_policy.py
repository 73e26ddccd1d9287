"""What a worker may read: its Python installation, less the course and the `beadbox` package wherever those are."""

import enum
import mimetypes
import os
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path

import beadbox
import beadkit

SYSTEM_PATHS = ["/usr/lib", "/usr/lib64", "/lib", "/lib64", "/etc/ld.so.cache", "/System/Library", "/dev/urandom"]
# Public data that libraries read: time zones, fonts, locales, MIME types and the hardware's description.
SYSTEM_PATHS += ["/usr/share/zoneinfo", "/etc/localtime", "/etc/timezone"]
SYSTEM_PATHS += (sysconfig.get_config_var("TZPATH") or "").split(os.pathsep)
SYSTEM_PATHS += ["/usr/share/fonts", "/usr/local/share/fonts", "/Library/Fonts", "/usr/share/locale", "/etc/os-release"]
SYSTEM_PATHS += [
    *map(str, mimetypes.knownfiles),
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/sys/devices/system/cpu",
]
# In /proc/self, for threadpoolctl and psutil. Never `environ`, `cmdline`, `mem` or `fd`.
READABLE_PROC_FILES = ("maps", "stat", "statm", "status")
PROGRAM_PATHS = ["/bin", "/usr/bin", sys.executable, f"{sys.prefix}/pyvenv.cfg"]


class Access(enum.Enum):
    READABLE = enum.auto()
    PROTECTED = enum.auto()
    UNLISTED = enum.auto()  # refused too, but a library's attempt is not reported


class PathPolicy:
    def __init__(self, protected_paths: Sequence[str], allows_subprocesses: bool) -> None:
        # Never all of `sys.path`: an editable install or PYTHONPATH can put any directory there.
        paths = [entry for entry in sys.path if Path(entry).name.endswith("-packages")]
        paths += [f"{sys.base_prefix}/{name}" for name in ("lib", "DLLs", "Library")]
        paths += [sysconfig.get_path("stdlib"), *beadkit.__path__]
        paths += SYSTEM_PATHS if os.name == "posix" else []
        paths += PROGRAM_PATHS if allows_subprocesses else []
        # Unlike `Path.exists`, this is false for an empty path and under a directory that may not be searched.
        self.roots = sorted({Path(path).resolve() for path in filter(os.path.exists, paths)})
        # Any other installed copy of beadbox contains the solutions too.
        patterns = ("beadbox", "python*/*-packages/beadbox")
        copies = [str(path) for root in self.roots for pattern in patterns for path in root.glob(pattern)]
        self._protected = {Path(path).resolve() for path in (*protected_paths, *beadbox.__path__, *copies)}

    def list_readable_paths(self) -> list[Path]:
        """Return the readable trees that contain nothing protected, since a Landlock rule can only allow."""
        return sorted({path for root in self.roots for path in self._exclude_protected(root)})

    def _exclude_protected(self, path: Path) -> Iterator[Path]:
        if path in self._protected:
            return
        if not any(str(protected).startswith(f"{path}{os.sep}") for protected in self._protected):
            yield path
            return
        for entry in path.iterdir():
            if not entry.is_symlink():  # a link is as readable as its target
                yield from self._exclude_protected(entry)

    def get_access(self, real_path: Path) -> Access:
        """The nearest listed ancestor decides, since a root and a protected path can each contain the other."""
        for ancestor in (real_path, *real_path.parents):
            if ancestor in self._protected:
                return Access.PROTECTED
            if ancestor in self.roots:
                return Access.READABLE
        return Access.UNLISTED

    def is_readable(self, path: str) -> bool:
        return self.get_access(Path(os.path.realpath(path))) is Access.READABLE
