"""The seccomp filter of Linux workers. The grader compiles it once, which takes longer than starting a worker."""

import errno
import os
import socket
import tempfile
import termios

from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arch, Arg, SyscallFilter, resolve_syscall

from beadbox.execution.sandbox.linux import TRUNCATE, get_supported_rights

# Every other system call is refused. Those that take a path are then up to Landlock.
ALLOWED_SYSCALLS = """
read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2 sendfile fsync fdatasync
stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64 getcwd chdir fchdir
mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 symlink symlinkat ftruncate umask fadvise64
mmap munmap mremap mprotect madvise brk futex set_robust_list rseq set_tid_address arch_prctl exit exit_group
rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer getitimer pause
clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage getrlimit sysinfo uname
getpid getppid gettid getuid geteuid getgid getegid getpgrp getrandom sched_getaffinity sched_yield wait4 waitid
poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2 sendto recvfrom getsockname
link linkat flock msync statfs fstatfs preadv preadv2 pwritev pwritev2 copy_file_range getgroups getresuid getresgid
getcpu rt_sigpending rt_sigsuspend rt_sigtimedwait
"""
# Landlock does not cover these. They report success and do nothing; in the scratch directory `broker` does the work.
IGNORED_SYSCALLS = "chmod fchmod fchmodat fchmodat2 utimensat"
# Nor these. They fail as on a file system without extended attributes, which `shutil.copy2` tolerates.
XATTR_SYSCALLS = [f"{prefix}{verb}xattr" for prefix in ("", "l", "f") for verb in ("list", "get", "set", "remove")]
HARMLESS_IOCTLS = ("TCGETS", "TIOCGWINSZ", "FIOCLEX", "FIONCLEX", "FIONBIO", "FIONREAD")
HARMLESS_FCNTLS = (*range(8), 1030)  # duplicating, flags and locks, but not F_SETOWN, which sends signals
CLONE_THREAD, FICLONE = 0x10000, 0x40049409
UNKNOWN_SYSCALL = -1  # libseccomp's __NR_SCMP_ERROR


def compile_filter(allows_subprocesses: bool) -> bytes:
    syscall_filter = SyscallFilter(ERRNO(errno.EPERM))

    def add_rules(action: int, names: str, *conditions: Arg) -> None:
        for name in names.split():
            if resolve_syscall(Arch.NATIVE, name) != UNKNOWN_SYSCALL:  # one newer than libseccomp stays refused
                syscall_filter.add_rule(action, name, *conditions)

    add_rules(ALLOW, ALLOWED_SYSCALLS)
    if allows_subprocesses:
        add_rules(ALLOW, "fork vfork clone execve")
    if get_supported_rights() & TRUNCATE:
        add_rules(ALLOW, "truncate")
    add_rules(ERRNO(0), IGNORED_SYSCALLS)
    add_rules(ERRNO(errno.ENOTSUP), " ".join(XATTR_SYSCALLS))
    add_rules(ERRNO(errno.ENOSYS), "clone3")  # its flags cannot be inspected, so libc must fall back on `clone`
    add_rules(ERRNO(errno.ENOTSUP), "ioctl", Arg(1, EQ, FICLONE))  # `Path.copy` then copies the bytes
    add_rules(ALLOW, "clone", Arg(0, MASKED_EQ, CLONE_THREAD, CLONE_THREAD))
    add_rules(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
    add_rules(ALLOW, "socketpair", Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM))  # asyncio
    for name in HARMLESS_IOCTLS:
        add_rules(ALLOW, "ioctl", Arg(1, EQ, getattr(termios, name)))
    for command in HARMLESS_FCNTLS:
        add_rules(ALLOW, "fcntl", Arg(1, EQ, command))
    # Before Linux 6.2, Landlock lets O_TRUNC empty a file that may only be read.
    for mask, value in ((os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR)):
        add_rules(ALLOW, "open", Arg(1, MASKED_EQ, mask, value))
        add_rules(ALLOW, "openat", Arg(2, MASKED_EQ, mask, value))
    with tempfile.TemporaryFile() as file:
        syscall_filter.export_bpf(file)
        file.seek(0)
        return file.read()
