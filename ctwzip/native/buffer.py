"""Memory for kernels, fenced by pages that fault: the kernels themselves check no bounds."""

import array
import contextlib
import ctypes
import errno
import mmap
import os
import sys
from collections.abc import Iterable

HUGE_PAGE = 1 << 21
PAGE = mmap.PAGESIZE
_WINDOWS_OUT_OF_MEMORY = (8, 1450, 1455)  # not enough memory, resources, or paging file

if sys.platform == "win32":
    _NO_ACCESS, _WRITABLE, _RUNNABLE, _COMMITTED = 0x01, 0x04, 0x20, 0x3000
    _system = ctypes.WinDLL("kernel32")
    _virtual_alloc, _virtual_protect = _system.VirtualAlloc, _system.VirtualProtect
    _virtual_alloc.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_uint32, ctypes.c_uint32]
    _virtual_alloc.restype = ctypes.c_void_p
    _virtual_protect.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_uint32, ctypes.c_void_p]

    def _protect(address: int, size: int, rights: int) -> bool:
        return bool(_virtual_protect(address, size, rights, ctypes.byref(ctypes.c_uint32())))

    def _lasting_pages(size: int) -> int:
        """Windows never lets the memory of an `mmap` be run."""
        if not (address := _virtual_alloc(None, size, _COMMITTED, _WRITABLE)):
            raise MemoryError(f"cannot allocate {size} bytes")
        return int(address)

else:
    _NO_ACCESS, _RUNNABLE = 0, mmap.PROT_READ | mmap.PROT_EXEC
    _mprotect = ctypes.CDLL(None).mprotect
    _mprotect.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]

    def _protect(address: int, size: int, rights: int) -> bool:
        return not _mprotect(address, size, rights)

    def _lasting_pages(size: int) -> int:
        buffer = Buffer(size + -size % PAGE)
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(buffer))
        return buffer.address


def _map(size: int) -> mmap.mmap:
    try:
        # Private, so that a forked child does not write into its parent's model.
        return mmap.mmap(-1, size, mmap.MAP_PRIVATE) if os.name == "posix" else mmap.mmap(-1, size)
    except OSError as error:
        if error.errno == errno.ENOMEM or getattr(error, "winerror", None) in _WINDOWS_OUT_OF_MEMORY:
            raise MemoryError(f"cannot allocate {size} bytes") from None
        raise


class Buffer:
    """`size` zero bytes. They end where the fence starts, so they are as aligned as `size` is."""

    def __init__(self, size: int) -> None:
        alignment = HUGE_PAGE if size >= HUGE_PAGE else PAGE
        paged = -(-size // PAGE) * PAGE
        memory = _map(paged + alignment + PAGE)
        base = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        start = PAGE + -(base + PAGE) % alignment
        end = start + paged
        if alignment == HUGE_PAGE and hasattr(mmap, "MADV_HUGEPAGE"):
            with contextlib.suppress(OSError):  # only a hint: tables are read at random
                memory.madvise(mmap.MADV_HUGEPAGE)
        _protect(base + start - PAGE, PAGE, _NO_ACCESS)
        _protect(base + end, PAGE, _NO_ACCESS)
        self.address = base + end - size
        self.view = memoryview(memory)[end - size : end]

    @classmethod
    def holding(cls, *parts: bytes | memoryview, room: int = 0) -> "Buffer":
        """Copy `parts` end to end, and leave `room` zero bytes after them."""
        buffer, at = cls(sum(map(len, parts)) + room), 0
        for part in parts:
            buffer.view[at : at + len(part)] = part
            at += len(part)
        return buffer

    @classmethod
    def of(cls, kind: str, numbers: Iterable[float]) -> "Buffer":
        """Store `numbers` as the `array` module's type `kind`."""
        return cls.holding(array.array(kind, numbers).tobytes())

    def part(self, start: int, size: int) -> "Buffer":
        """Return a window on the same memory."""
        part = object.__new__(Buffer)
        part.address, part.view = self.address + start, self.view[start : start + size]
        return part

    def __len__(self) -> int:
        return len(self.view)


def executable(code: bytes) -> int:
    """Put machine code at the start of a page, where it can be run, and neither changed nor freed."""
    address = _lasting_pages(len(code))
    ctypes.memmove(address, code, len(code))
    if not _protect(address, len(code), _RUNNABLE):
        raise PermissionError(errno.EACCES, "the system lets this process run no code from its own memory")
    return address
