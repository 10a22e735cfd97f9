"""Unbuffered reading and writing of an open file, with errors that name it."""

import errno
import io
import os
import stat

from ctwzip.files.errors import errors_naming


class Channel:
    """It waits where another program has left a shared descriptor non-blocking."""

    def __init__(self, descriptor: int, name: str) -> None:
        self.descriptor = descriptor
        self.name = name
        self.transferred = 0
        with errors_naming(name):
            self.status = os.fstat(descriptor)

    @property
    def is_regular(self) -> bool:
        return stat.S_ISREG(self.status.st_mode)

    def fileno(self) -> int:
        return self.descriptor

    def read(self, size: int, /) -> bytes:
        with errors_naming(self.name):
            while True:
                try:
                    data = os.read(self.descriptor, size)
                except BlockingIOError:
                    self._wait(reading=True)
                else:
                    self.transferred += len(data)
                    return data

    def write(self, data: bytes, /) -> None:
        view = memoryview(data)
        with errors_naming(self.name):
            while view:
                try:
                    view = view[os.write(self.descriptor, view) :]
                except BlockingIOError:
                    self._wait(reading=False)
                except OSError as error:
                    if error.errno == errno.EINVAL and os.name == "nt" and stat.S_ISFIFO(self.status.st_mode):
                        raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None
                    raise
        self.transferred += len(data)

    def overwrite(self, offset: int, data: bytes) -> None:
        self.seek(offset)
        self.write(data)
        self.transferred -= len(data)
        self.seek(0, io.SEEK_END)

    def seekable(self) -> bool:
        return self.is_regular and self.status.st_size > 0  # files under /proc claim to be empty

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        return os.lseek(self.descriptor, offset, whence)

    def tell(self) -> int:
        return self.seek(0, io.SEEK_CUR)

    def _wait(self, reading: bool) -> None:
        import select

        ours = [self.descriptor]
        select.select(ours if reading else [], [] if reading else ours, [])
