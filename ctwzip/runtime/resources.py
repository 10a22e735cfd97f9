"""The cores and the memory that this process may use, control groups included."""

import contextlib
import functools
import mmap
import os
import sys
from collections.abc import Iterator

_UNKNOWN_MEMORY = 4 << 30  # assumed where the system does not say
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_MAPPED, _RESIDENT, _SHARED, _DATA = 0, 1, 2, 5  # the fields of /proc/self/statm


@functools.cache
def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, cgroup_cores() or cores)


@functools.cache
def usable_memory() -> int:
    """The bytes beyond which the system would refuse memory, swap, or end the process."""
    limits = [_physical_memory(), cgroup_memory(), spare_address_space()]
    return min((limit for limit in limits if limit is not None), default=_UNKNOWN_MEMORY)


def spare_memory() -> int:
    """What is usable, less what the process holds now apart from mapped files."""
    return usable_memory() - (_in_use(_RESIDENT) - _in_use(_SHARED))


def spare_address_space() -> int | None:
    """What `ulimit -v` and `ulimit -d` leave now, if either is set."""
    if sys.platform == "win32":
        return None
    import resource

    spares = [
        max(limit - _in_use(field), 0)
        for kind, field in ((resource.RLIMIT_AS, _MAPPED), (resource.RLIMIT_DATA, _DATA))
        if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY
    ]
    return min(spares, default=None)


def return_freed_blocks() -> None:
    """Have glibc give large buffers back at once. Left alone, it hoards them for each thread.

    This changes the whole process, so it is for the command and not for the library.
    """
    if sys.platform == "linux":
        import ctypes

        with contextlib.suppress(AttributeError, OSError):  # another C library
            for parameter, size in ((_M_MMAP_THRESHOLD, 2 << 20), (_M_TRIM_THRESHOLD, 4 << 20)):
                ctypes.CDLL(None).mallopt(parameter, size)


def cgroup_cores(process: str = "/proc/self") -> int | None:
    shares = []
    for folder in _cgroup_folders(process, "cpu"):
        version_1 = _numbers(f"{folder}/cpu.cfs_quota_us") + _numbers(f"{folder}/cpu.cfs_period_us")
        match _numbers(f"{folder}/cpu.max") or version_1:
            case [quota, period] if quota and period:
                shares.append(-(-quota // period))
    return min(shares, default=None)


def cgroup_memory(process: str = "/proc/self") -> int | None:
    limits = [
        limit
        for folder in _cgroup_folders(process, "memory")
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes")
        for limit in _numbers(f"{folder}/{name}")
    ]
    return min(limits, default=None)


def _cgroup_folders(process: str, controller: str) -> Iterator[str]:
    """Yield the folders of the process's groups and of their ancestors, whose limits bind it too."""
    groups = {}  # by the type of their file system
    for line in _lines(f"{process}/cgroup"):
        _, controllers, path = line.split(":", 2)
        if not controllers:
            groups["cgroup2"] = path
        elif controller in controllers.split(","):
            groups["cgroup"] = path
    for line in _lines(f"{process}/mountinfo"):
        mount, _, system = (part.split(" ") for part in line.partition(" - "))
        if system[0] not in groups or (system[0] == "cgroup" and controller not in system[-1].split(",")):
            continue
        root, folder = mount[3].rstrip("/") + "/", mount[4]
        yield folder
        path = groups[system[0]] + "/"
        if path.startswith(root):  # in a container, the mount may show only a part of the tree
            for name in filter(None, path.removeprefix(root).split("/")):
                folder += "/" + name
                yield folder


def _physical_memory() -> int | None:
    if sys.platform == "win32":
        import ctypes

        # MEMORYSTATUSEX as eight words: the first holds its own size, and the second the physical memory.
        status = (ctypes.c_uint64 * 8)(64)
        return status[1] if ctypes.windll.kernel32.GlobalMemoryStatusEx(status) else None
    with contextlib.suppress(AttributeError, ValueError, OSError):
        pages = os.sysconf("SC_PHYS_PAGES")
        if pages > 0:
            return pages * os.sysconf("SC_PAGE_SIZE")
    return None


def _in_use(field: int) -> int:
    pages = _numbers("/proc/self/statm")
    return pages[field] * mmap.PAGESIZE if pages else 0


def _lines(path: str) -> list[str]:
    try:
        with open(path, "rb") as file:
            return [os.fsdecode(line) for line in file.read().splitlines()]
    except OSError:
        return []


def _numbers(path: str) -> list[int]:
    """The numbers in a file. "max" and "-1", which mean no limit, are not among them."""
    return [int(word) for line in _lines(path) for word in line.split() if word.isdecimal()]
