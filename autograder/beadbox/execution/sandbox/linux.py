"""Linux: Landlock for files, seccomp for other system calls, and rlimits for sizes. None of them needs root."""

import ctypes
import os
import resource
import signal
import struct
from pathlib import Path

from beadbox.execution.sandbox.path_policy import READABLE_PROC_FILES, PathPolicy
from beadbox.execution.worker.config import WorkerConfig

# From <linux/landlock.h> and <linux/prctl.h>. The worker's interpreter need not have a library that wraps them.
SYS_CREATE_RULESET, SYS_ADD_RULE, SYS_RESTRICT_SELF = 444, 445, 446
CREATE_RULESET_VERSION, RULE_PATH_BENEATH = 1, 1
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, REFER, TRUNCATE, IOCTL_DEV = (1 << bit for bit in (0, 1, 2, 3, 13, 14, 15))
RIGHTS_BY_ABI_VERSION = {1: REFER - 1, 2: REFER, 3: TRUNCATE, 5: IOCTL_DEV}
PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS, SECCOMP_MODE_FILTER = 1, 22, 38, 2
LIBC = ctypes.CDLL(None, use_errno=True)


def get_unavailable_reason() -> str | None:
    try:
        get_supported_rights()
    except OSError:
        return "this Linux has no Landlock, which came with version 5.13"
    try:
        ctypes.CDLL("libseccomp.so.2")
    except OSError:
        return "the library libseccomp is not installed"
    return None


def get_supported_rights() -> int:
    """Return the mask of the file system rights that this kernel's Landlock can restrict."""
    abi_version = _call_libc("syscall", SYS_CREATE_RULESET, 0, 0, CREATE_RULESET_VERSION)
    return sum(rights for version, rights in RIGHTS_BY_ABI_VERSION.items() if version <= abi_version)


class LandlockSandbox:
    def __init__(self, path_policy: PathPolicy, config: WorkerConfig) -> None:
        self._config = config
        read_rights = READ_FILE | EXECUTE if config.allows_subprocesses else READ_FILE
        self._rules = [(str(path), read_rights) for path in path_policy.list_readable_paths()]
        self._rules += [(str(path), READ_DIR) for path in path_policy.roots if path.is_dir()]
        self._rules.append((os.devnull, READ_FILE | WRITE_FILE))

    def confine_process(self, scratch_directory: Path) -> None:
        _call_libc("prctl", PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        _call_libc("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        used_bytes = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
        for limit, size in (
            (resource.RLIMIT_AS, used_bytes + self._config.memory_bytes),
            (resource.RLIMIT_FSIZE, self._config.output_bytes),
            (resource.RLIMIT_NOFILE, 256),
            (resource.RLIMIT_CORE, 0),
        ):
            hard_limit = resource.getrlimit(limit)[1]
            resource.setrlimit(limit, (size if hard_limit == resource.RLIM_INFINITY else min(size, hard_limit),) * 2)
        self._apply_landlock(scratch_directory)
        instructions = ctypes.create_string_buffer(self._config.seccomp_filter)
        program = struct.pack("HP", len(self._config.seccomp_filter) // 8, ctypes.addressof(instructions))
        _call_libc("prctl", PR_SET_SECCOMP, SECCOMP_MODE_FILTER, program, 0, 0)

    def _apply_landlock(self, scratch_directory: Path) -> None:
        all_rights = get_supported_rights()
        ruleset = _call_libc("syscall", SYS_CREATE_RULESET, struct.pack("=Q", all_rights), 8, 0)
        # Never closed: procfs gives an uncached file a new inode, which the rule would not cover.
        proc_descriptors = [os.open(f"/proc/self/{name}", os.O_PATH) for name in READABLE_PROC_FILES]
        proc_rules = [(f"/proc/self/fd/{descriptor}", READ_FILE) for descriptor in proc_descriptors]
        for path, rights in (*self._rules, *proc_rules, (str(scratch_directory), all_rights)):
            descriptor = os.open(path, os.O_PATH)
            _call_libc("syscall", SYS_ADD_RULE, ruleset, RULE_PATH_BENEATH, struct.pack("=Qi", rights, descriptor), 0)
            os.close(descriptor)
        _call_libc("syscall", SYS_RESTRICT_SELF, ruleset, 0)
        os.close(ruleset)


def _call_libc(function_name: str, *arguments: int | bytes) -> int:
    """Call a variadic function, passing each int as a long and each bytes object as a pointer."""
    c_arguments = [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]
    if (result := LIBC[function_name](*c_arguments)) < 0:
        raise OSError(ctypes.get_errno(), f"{function_name}({arguments[0]!r}) failed")
    return result
