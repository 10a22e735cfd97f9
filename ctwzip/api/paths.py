"""Archives that are opened by their path."""

import contextlib
import io
import os
import stat
import time
from collections.abc import Iterator

from ctwzip.container.source import Readable, Source
from ctwzip.errors import CorruptError, CTWError

_OTHER_WRITER_SECONDS = 0.1  # an end that grows within this time is being appended by somebody else


class PrivatePosition:
    """Reads a file without its descriptor's position, which forked processes share."""

    def __init__(self, file: io.FileIO) -> None:
        self._file = file
        self._position = 0

    def read(self, size: int, /) -> bytes:
        data = os.pread(self._file.fileno(), size, self._position)
        self._position += len(data)
        return data

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        self._position = offset + (os.fstat(self._file.fileno()).st_size if whence == io.SEEK_END else 0)
        return self._position

    def tell(self) -> int:
        return self._position


def privately(file: io.FileIO) -> Readable:
    return PrivatePosition(file) if hasattr(os, "pread") and is_regular(file.fileno()) else file


class Predecessor:
    """What an archive held before a writer began to append to it."""

    def __init__(self, path: str | bytes, appender: io.FileIO) -> None:
        """Refuse a file whose end is no stream's end: no reader would get past it to the new stream."""
        self._file: io.FileIO | None = None
        self._size: int | None = None
        self._length = appender.tell() if is_regular(appender.fileno()) else 0
        self.is_empty = not self._length
        if self._length:
            with contextlib.suppress(PermissionError):  # a log that we may add to, but not read
                self._file = io.FileIO(path)
        if self._file is not None:
            try:
                self.is_empty = not any(self._sizes(self._file))
            except CTWError:
                time.sleep(_OTHER_WRITER_SECONDS)
                if os.fstat(appender.fileno()).st_size > self._length:
                    return
                self.close()
                raise CorruptError(
                    f"cannot append to {os.fsdecode(path)!r}: it is truncated, damaged or no ctwzip file"
                ) from None

    @property
    def size(self) -> int:
        """Of the original. It takes a read for each stream, so it is found only when asked for."""
        if self._size is None:
            self._size = 0 if self._file is None else sum(self._sizes(self._file))
        return self._size

    def close(self) -> None:
        if self._file is not None:
            self._file.close()

    def _sizes(self, file: io.FileIO) -> Iterator[int]:
        from ctwzip.container.seek import streams_before

        file.seek(0)
        return (stream.size for stream in streams_before(Source(privately(file)), self._length))


def is_regular(descriptor: int) -> bool:
    return stat.S_ISREG(os.fstat(descriptor).st_mode)
