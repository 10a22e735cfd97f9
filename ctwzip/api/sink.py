"""The file beneath a writer: it gets every byte of the archive, and no other."""

import errno
import io
import os
from typing import Any

from ctwzip.api.paths import is_regular

_RETRY_SIZE = 1 << 16  # offered at a time after a short write, so that the rest is not copied over and over


class Sink:
    """`path` is given if we made the file and are its only writer."""

    def __init__(self, file: Any, path: str | bytes | None = None) -> None:
        self._file = file
        self._path = path
        self._counts = isinstance(file, io.RawIOBase)  # whether `write` is known to return a count
        self._end: int | None = None  # where our bytes end, once the descriptor has been lent

    def write(self, data: bytes) -> None:
        view, offer = memoryview(data), data
        while view:
            taken = self._file.write(offer)
            if type(taken) is int:
                self._counts = True
            elif not self._counts:
                break
            if taken is None:
                raise BlockingIOError(errno.EAGAIN, "a non-blocking file takes no more data")
            if taken <= 0:
                raise OSError(errno.EIO, "the archive's file takes no more data")
            view = view[taken:]
            offer = bytes(view[:_RETRY_SIZE])
        if isinstance(self._file, io.BufferedWriter | io.BufferedRandom):
            self._file.flush()  # or a forked child would write its copy of the buffer as it exits
        if self._end is not None:
            self._end += len(data)
            if self._position() != self._end:
                raise _bypassed()

    def lend_descriptor(self) -> int:
        """Most borrowers only sync or lock the file. Pillow and child processes write to it."""
        descriptor: int = self._file.fileno()
        if not (isinstance(getattr(self._file, "raw", self._file), io.FileIO) and is_regular(descriptor)):
            # A pipe has no position to watch, and that of a file behind other code tells nothing.
            raise io.UnsupportedOperation(
                "bytes written to this fileno() would spoil the archive: use write()"
            )
        if self._end is None:
            self._file.flush()
            self._end = self._position()
        return descriptor

    def take_back_strays(self) -> bytes:
        """Remove and return what was written to the lent descriptor, which belongs in the original."""
        if self._end is None or (count := self._position() - self._end) == 0:
            return b""
        if self._path is None or count < 0:
            raise _bypassed()
        descriptor = self._file.fileno()
        with open(self._path, "rb") as file:
            file.seek(self._end)
            strays = file.read(count)
            if len(strays) != count or not os.path.sameopenfile(file.fileno(), descriptor):
                raise _bypassed()
        os.ftruncate(descriptor, self._end)
        if os.lseek(descriptor, -count, io.SEEK_CUR) != self._end:  # more has come meanwhile
            raise _bypassed()
        return strays

    def _position(self) -> int:
        return os.lseek(self._file.fileno(), 0, io.SEEK_CUR)


def _bypassed() -> OSError:
    return OSError("the archive is spoilt: bytes were written to its fileno(), and not through write()")
