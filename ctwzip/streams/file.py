"""`CTWFile` and `open`: an archive as a file object."""

from __future__ import annotations

import builtins
import errno
import functools
import io
import operator
import os
import threading
from typing import IO, TYPE_CHECKING, Any, Literal, TypeAlias, Unpack, overload

from ctwzip.container.source import Source
from ctwzip.streams.cursor import Cursor
from ctwzip.streams.decoder import NO_END
from ctwzip.streams.encoder import Encoder
from ctwzip.streams.exiting import complete_at_exit
from ctwzip.streams.options import (
    DecodeOptions,
    EncodeOptions,
    as_bytes,
    resolve_decoding,
    resolve_encoding,
)

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer, StrOrBytesPath

    PathOrFile: TypeAlias = StrOrBytesPath | IO[bytes] | io.IOBase

_MODES = ("r", "rb", "w", "wb", "a", "ab", "x", "xb")
_WRITING_OPTIONS = EncodeOptions.__optional_keys__ - DecodeOptions.__optional_keys__


class CTWFile(io.BufferedIOBase):
    """A binary file that compresses what is written to it, or decompresses what is read from it.

    `filename` is a path, or a file object, which stays open. `mode` is "r", "w", "a" or "x", with or without
    a "b". The options are those of `ctwzip.compress` or of `ctwzip.decompress`.
    """

    def __init__(self, filename: PathOrFile, mode: str = "r", **options: Unpack[EncodeOptions]) -> None:
        self._lock = threading.RLock()
        self._encoder: Encoder | None = None
        self._cursor: Cursor | None = None
        self._owns_file = False
        if mode not in _MODES:
            raise ValueError(f"invalid mode: {mode!r}")
        # The options are checked before the file is opened, which may empty it.
        if mode.startswith("r"):
            settings = resolve_decoding(_for_reading(options))
            self._open(filename, mode[0], "read")
            self._cursor = Cursor(Source(self._file), settings)
        else:
            plan, settings = resolve_encoding(options)
            settings.admit_encoding(plan.recipe, plan.block_size)
            self._open(filename, mode[0], "write")
            self._encoder = Encoder(plan, settings, functools.partial(_write_all, self._file))
            complete_at_exit(self, self._keep_complete)

    def _open(self, filename: PathOrFile, mode: str, method: str) -> None:
        self._file: Any = filename
        if isinstance(filename, str | bytes | os.PathLike):
            self._file = builtins.open(filename, mode + "b")  # noqa: SIM115 (`close` closes it)
            self._owns_file = True
        elif not hasattr(filename, method) or isinstance(filename, io.TextIOBase):
            raise TypeError(f"filename must be a path, or a binary file object with a {method} method")

    @property
    def name(self) -> Any:
        """The name of the underlying file, if it has one."""
        return self._file.name

    @property
    def mode(self) -> str:
        return "rb" if self._cursor is not None else "wb"

    def close(self) -> None:
        """End the stream, when writing, and close the file if it was opened by its path."""
        with self._lock:
            if self.closed:
                return
            try:
                if self._cursor is not None:
                    self._cursor.close()
                elif self._encoder is not None and not self._encoder.failed:
                    self._encoder.finish()
            finally:
                super().close()
                if self._owns_file:
                    self._file.close()

    def _keep_complete(self) -> None:
        with self._lock:
            if not self.closed and self._encoder is not None and not self._encoder.failed:
                self._encoder.keep_complete()
                if isinstance(self._file, io.IOBase):
                    self._file.flush()

    def fileno(self) -> int:
        self._check_open()
        return operator.index(self._file.fileno())

    def readable(self) -> bool:
        self._check_open()
        return self._cursor is not None

    def writable(self) -> bool:
        return not self.readable()

    def seekable(self) -> bool:
        return self.readable() and self._reading().seekable

    def tell(self) -> int:
        with self._lock:
            self._check_open()
            return self._reading().position if self._encoder is None else self._encoder.size

    def write(self, data: ReadableBuffer, /) -> int:
        with self._lock:
            self._check_open()
            if self._encoder is None:
                raise io.UnsupportedOperation("the file is not open for writing")
            view = as_bytes(data)
            self._encoder.write(view)
            return len(view)

    def read(self, size: int | None = -1, /) -> bytes:
        with self._lock:
            return self._reading().read(_bound(size))

    def read1(self, size: int | None = -1, /) -> bytes:
        """Read from one block only."""
        with self._lock:
            cursor = self._reading()
            return cursor.read(len(cursor.peek(_bound(size))))

    def readline(self, size: int | None = -1, /) -> bytes:
        with self._lock:
            return self._reading().read(_bound(size), line=True)

    def peek(self, size: int = 0, /) -> bytes:
        """Return some of the next bytes without moving: at least one, except at the end."""
        with self._lock:
            return bytes(self._reading().peek(max(size, io.DEFAULT_BUFFER_SIZE)))

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        """Move within the original bytes, decoding nothing. A place past either end means that end."""
        with self._lock:
            cursor = self._reading()
            if not cursor.seekable:
                raise io.UnsupportedOperation("the underlying file cannot seek")
            offset = operator.index(offset)
            if whence == io.SEEK_CUR:
                offset += cursor.position
            elif whence == io.SEEK_END:
                offset += cursor.seek(NO_END)
            elif whence != io.SEEK_SET:
                raise ValueError(f"invalid whence: {whence!r}")
            return cursor.seek(max(offset, 0))

    def _check_open(self) -> None:
        if self.closed:
            raise ValueError("I/O operation on closed file")

    def _reading(self) -> Cursor:
        self._check_open()
        if self._cursor is None:
            raise io.UnsupportedOperation("the file is not open for reading")
        return self._cursor


def _write_all(file: Any, data: bytes) -> None:
    """Write all of `data`, although an unbuffered file may take only a part at a time."""
    if not isinstance(file, io.RawIOBase):
        file.write(data)
        return
    view = memoryview(data)
    while view:
        written = file.write(view)
        if written is None:
            raise BlockingIOError(errno.EAGAIN, "a non-blocking file takes no more data")
        view = view[written:]


def _bound(size: int | None) -> int:
    return NO_END if size is None or operator.index(size) < 0 else operator.index(size)


def _for_reading(options: EncodeOptions) -> DecodeOptions:
    for name in _WRITING_OPTIONS:
        if options.pop(name, None) is not None:  # type: ignore[misc]
            raise ValueError(f"{name} applies only to writing")
    return options


@overload
def open(
    filename: PathOrFile,
    mode: Literal["r", "rb", "w", "wb", "a", "ab", "x", "xb"] = ...,
    **options: Unpack[EncodeOptions],
) -> CTWFile: ...


@overload
def open(
    filename: PathOrFile,
    mode: Literal["rt", "wt", "at", "xt"],
    *,
    encoding: str | None = ...,
    errors: str | None = ...,
    newline: str | None = ...,
    **options: Unpack[EncodeOptions],
) -> io.TextIOWrapper: ...


@overload
def open(
    filename: PathOrFile,
    mode: str,
    *,
    encoding: str | None = ...,
    errors: str | None = ...,
    newline: str | None = ...,
    **options: Unpack[EncodeOptions],
) -> CTWFile | io.TextIOWrapper: ...


def open(
    filename: PathOrFile,
    mode: str = "rb",
    *,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    **options: Unpack[EncodeOptions],
) -> CTWFile | io.TextIOWrapper:
    """Open an archive as a CTWFile or, with a "t" in the mode, as text. The other arguments are CTWFile's."""
    if "t" not in mode:
        if (encoding, errors, newline) != (None, None, None):
            raise ValueError("encoding, errors and newline apply only to text mode")
        return CTWFile(filename, mode, **options)
    if mode not in ("rt", "wt", "at", "xt"):
        raise ValueError(f"invalid mode: {mode!r}")
    encoding = io.text_encoding(encoding)
    io.TextIOWrapper(
        io.BytesIO(), encoding, errors, newline
    )  # fails on a bad argument before a file is emptied
    return io.TextIOWrapper(CTWFile(filename, mode[0], **options), encoding, errors, newline)
