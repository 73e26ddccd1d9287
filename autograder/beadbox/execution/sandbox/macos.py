"""macOS: a Seatbelt profile. `ResourceMonitor` limits memory, since macOS ignores RLIMIT_AS."""

import ctypes
import json
import resource
from pathlib import Path

from beadbox.execution.sandbox.path_policy import PathPolicy
from beadbox.execution.worker.config import WorkerConfig

# An allowlist, because KERN_PROCARGS2, which returns any process's environment, cannot be denied by name.
SYSCTL_PREFIXES = ("hw.", "machdep.cpu.")
SYSCTL_NAMES = """
kern.argmax kern.hostname kern.maxfilesperproc kern.osproductversion kern.osrelease kern.ostype kern.osvariant_status
kern.osversion kern.secure_kernel kern.sysv.semmns kern.usrstack64 kern.version sysctl.proc_translated vm.loadavg
"""


def format_profile(path_policy: PathPolicy, scratch_directory: Path, allows_subprocesses: bool) -> str:
    def format_subpaths(*paths: Path) -> str:
        return " ".join(f"(subpath {json.dumps(str(path), ensure_ascii=False)})" for path in paths)

    sysctl_filters = [f'(sysctl-name "{name}")' for name in SYSCTL_NAMES.split()]
    sysctl_filters += [f'(sysctl-name-prefix "{prefix}")' for prefix in SYSCTL_PREFIXES]
    # `deny default` does not cover process-info*. multiprocessing unlinks each /mp- semaphore as it creates it.
    return f"""(version 1) (deny default)
        (deny process-info*)
        (allow process-info* (target self))
        (allow sysctl-read {" ".join(sysctl_filters)})
        (allow file-read-metadata)
        (allow ipc-posix-sem (ipc-posix-name-prefix "/mp-"))
        (allow signal (target self))
        (allow file-read* file-map-executable {format_subpaths(*path_policy.list_readable_paths())})
        (allow file-read-data (require-all (vnode-type DIRECTORY) (require-any {format_subpaths(*path_policy.roots)})))
        (allow file-read* file-write-data (literal "/dev/null"))
        (allow file-read* file-write* {format_subpaths(scratch_directory)})
        {"(allow process-fork process-exec) (allow signal (target children))" if allows_subprocesses else ""}"""


class SeatbeltSandbox:
    def __init__(self, path_policy: PathPolicy, config: WorkerConfig) -> None:
        self._path_policy, self._config = path_policy, config

    def confine_process(self, scratch_directory: Path) -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (self._config.output_bytes,) * 2)
        profile = format_profile(self._path_policy, scratch_directory, self._config.allows_subprocesses)
        error = ctypes.c_char_p()
        if ctypes.CDLL(None).sandbox_init(profile.encode(), ctypes.c_uint64(0), ctypes.byref(error)):
            raise OSError(f"Seatbelt refused the profile: {error.value!r}")
