"""Buffered access to an archive's bytes, wherever they come from."""

import contextlib
import errno
import io
import os
import stat
import sys
from collections.abc import Callable
from typing import Protocol, TypeVar

from ctwzip.container.waiting import while_starved
from ctwzip.errors import CorruptError

_Result = TypeVar("_Result")

_SHORTEST_READ = 1 << 12
_LONGEST_READ = 1 << 20  # so that memory follows the bytes that arrive, not the length that a header claims


class Readable(Protocol):
    def read(self, size: int, /) -> bytes | None: ...

    def seekable(self) -> bool: ...

    def seek(self, offset: int, whence: int = ..., /) -> int: ...

    def tell(self) -> int: ...


def can_seek(file: Readable | io.IOBase) -> bool:
    """On Windows, a pipe claims that it can, and then ignores every seek."""
    if sys.platform == "win32" and isinstance(raw := getattr(file, "raw", file), io.FileIO):
        return stat.S_ISREG(os.fstat(raw.fileno()).st_mode)
    return file.seekable()


class Source:
    """A window that slides over a file. Without a file, it holds what its owner appends to `buffer`.

    While a pipe has nothing to read, `tend` is called now and then, until it returns False. It may raise an
    exception to give up the wait.
    """

    def __init__(self, file: Readable | None = None) -> None:
        self.buffer = bytearray()
        self.position = 0  # of the buffer's first byte, from where the file stood at first
        self.tend: Callable[[], bool] | None = None
        self.has_records = False  # whether the archive seems to have recovery records
        self.is_beyond_repair = False  # whether a failure, from now on, is one that they have not mended
        self._file = file
        self._origin, self.seekable = 0, False
        with contextlib.suppress(AttributeError, OSError):  # a file object may offer no more than `read`
            if file is not None and can_seek(file):
                self._origin, self.seekable = file.tell(), True

    def mend(self) -> bool:
        """Hear that the bytes are damaged. Return whether they have changed, for a second try."""
        return False

    def mending(self, read: Callable[[], _Result]) -> _Result:
        """Call `read`, and again if it meets damage that can be mended."""
        while True:
            try:
                return read()
            except CorruptError as error:
                if self.mend():
                    continue
                if self.has_records and self.is_beyond_repair:
                    error.args = (f"{error}; that is more than its recovery records can mend",)
                elif self.has_records:
                    error.args = (f"{error}; recovery records may mend that, if it is read from a file",)
                raise

    def fill(self, size: int) -> bool:
        """Try to hold `size` bytes. False means that the input has no more."""
        while len(self.buffer) < size:
            if self._file is None:
                return False
            chunk = self._read(self._file, min(max(size - len(self.buffer), _SHORTEST_READ), _LONGEST_READ))
            if chunk is None:
                raise BlockingIOError(errno.EAGAIN, "a non-blocking file has no data ready")
            if not chunk:
                return False
            self.buffer += chunk
        return True

    def copy(self, start: int, stop: int) -> bytes:
        with memoryview(self.buffer) as view:
            return bytes(view[start:stop])

    def drop(self, size: int) -> None:
        """Move past bytes that the buffer holds."""
        del self.buffer[:size]
        self.position += size

    def skip(self, size: int) -> bool:
        """Move past `size` bytes, unread if the file can seek. If they are not all there, stay."""
        start = self.position
        if self.seekable and size > len(self.buffer):
            self.jump(start + size - 1)
            if self.fill(1):
                self.drop(1)
                return True
            self.jump(start)
            return False
        if not self.fill(size):
            return False
        self.drop(size)
        return True

    def skip_zeros(self) -> None:
        while self.fill(1) and self.buffer[0] == 0:
            window = self.copy(0, _SHORTEST_READ)
            self.drop(len(window) - len(window.lstrip(b"\0")))

    def jump(self, position: int) -> None:
        self._seek(self._origin + position, io.SEEK_SET)

    def jump_to_end(self) -> None:
        self._seek(0, io.SEEK_END)

    def _read(self, file: Readable, size: int) -> bytes | None:
        if not self.seekable:
            if self.tend is not None:
                while_starved(file, self.tend)
            if isinstance(file, io.BufferedReader):  # whose `read` waits for all the bytes
                return file.read1(size) or file.read(1)  # only `read` tells the end from a pause
        return file.read(size)

    def _seek(self, offset: int, whence: int) -> None:
        if self._file is None or not self.seekable:
            raise io.UnsupportedOperation("the archive's file cannot seek")
        self._file.seek(offset, whence)
        self.buffer.clear()
        self.position = self._file.tell() - self._origin
