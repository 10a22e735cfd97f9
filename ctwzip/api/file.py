"""`CTWFile` and `open`: an archive as a file object."""

from __future__ import annotations

import contextlib
import io
import operator
import os
import sys
import threading
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, Any, Literal, TypeAlias, Unpack, overload

from ctwzip.api import exiting
from ctwzip.api.options import DecodeOptions, EncodeOptions, resolve_decoding, resolve_encoding
from ctwzip.api.paths import Predecessor, privately
from ctwzip.api.sink import Sink
from ctwzip.api.text import TextFile
from ctwzip.buffers import as_bytes
from ctwzip.container.source import can_seek
from ctwzip.dictionary import largest_primer
from ctwzip.pipeline.cursor import Cursor
from ctwzip.pipeline.decoder import NO_END
from ctwzip.recovery.source import Mender, MendingSource, warner
from ctwzip.runtime.forking import notice_forks

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer, StrOrBytesPath

    from ctwzip.pipeline.encoder import Encoder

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
        self._owned = contextlib.ExitStack()  # what `close` closes
        self._predecessor: Predecessor | None = None
        self._refusal: str | None = None  # why a forked child must leave this file alone
        self._has_refused = self._follows_data = self._shows_start = False
        notice_forks(self)
        if mode not in _MODES:
            raise ValueError(f"invalid mode: {mode!r}")
        # The options are checked before the file is opened, which may empty it.
        if mode.startswith("r"):
            settings = resolve_decoding(_for_reading(options))
            path = self._open(filename, "r", "read")
            file = self._file if path is None else privately(self._file)
            self._cursor = Cursor(
                MendingSource(file, Mender(warner(self._file), settings.memlimit)), settings
            )
        else:
            from ctwzip.pipeline.encoder import Encoder
            from ctwzip.policy.plan import refuse_if_hopeless

            plan, settings = resolve_encoding(options)
            refuse_if_hopeless(plan, plan.block_size, largest_primer(settings.dictionary))
            path = self._open(filename, mode[0], "write")
            if mode.startswith("a"):
                self._prepare_to_append(path)
            self._sink = Sink(self._file, None if mode.startswith("a") else path)
            self._encoder = Encoder(plan, settings, self._sink.write)
            exiting.complete_at_exit(self, self._keep_complete, needs=self._encoder)

    def _open(self, filename: PathOrFile, mode: str, method: str) -> str | bytes | None:
        """Return the path, unless a file object was given."""
        self._file: Any = filename
        if isinstance(filename, str | bytes | os.PathLike):
            path = os.fspath(filename)
            self._file = self._owned.enter_context(io.FileIO(path, mode))
            return path
        if not hasattr(filename, method) or isinstance(filename, io.TextIOBase):
            raise TypeError(f"filename must be a path, or a binary file object with a {method} method")
        return None

    def _prepare_to_append(self, path: str | bytes | None) -> None:
        if path is not None:
            self._predecessor = Predecessor(path, self._file)
            self._owned.callback(self._predecessor.close)
            self._follows_data = not self._predecessor.is_empty
        elif isinstance(self._file, io.IOBase):
            with contextlib.suppress(OSError):  # a pipe, or an upload that appends by itself
                self._follows_data = bool(can_seek(self._file) and self._file.seek(0, io.SEEK_END))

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
                elif self._is_writing:
                    self._writing().finish()
                elif self._encoder is not None:
                    self._encoder.abandon()
            finally:
                with self._owned:
                    super().close()
                exiting.forget(self)

    def flush(self) -> None:
        """Write nothing, as in `lzma`. `close` calls it, so neither lets a spoilt stream pass in silence."""
        self._check_open()
        failed = self._encoder is not None and self._encoder.failed and self._refusal is None
        if failed and not self._has_refused and sys.exception() is None:  # or it would mask the cause
            raise self._refuse()

    def _refuse(self) -> ValueError:
        self._has_refused = True
        return ValueError(self._refusal or "the stream cannot go on after an error")

    @property
    def _is_writing(self) -> bool:
        """Whether there is a stream that this process must end."""
        return self._encoder is not None and not self._encoder.failed and self._refusal is None

    def _keep_complete(self) -> None:
        with self._lock:
            if not self.closed and self._is_writing:
                self._writing().keep_complete()
                if isinstance(self._file, io.IOBase):
                    self._file.flush()

    def _abandon_writing(self) -> None:
        """This needs no lock, which Ctrl-C should not have to wait for."""
        if self._encoder is not None:
            self._encoder.failed = True

    def _after_fork(self) -> None:
        if self._encoder is not None:
            self._refusal = "a forked process cannot write to its parent's archive"
        elif not self._lock.acquire(blocking=False):
            self._refusal = "a forked process cannot use an archive that another thread was reading"
        self._lock = threading.RLock()

    @contextlib.contextmanager
    def _showing_start(self) -> Iterator[None]:
        """A new TextIOWrapper writes a byte order mark only if its file claims to seek, and stands at 0."""
        self._shows_start = self._encoder is not None
        yield
        self._shows_start = False

    def fileno(self) -> int:
        """A writer's descriptor, for `os.fsync`, locks and the like, if stray bytes could be noticed."""
        with self._lock:
            if self.readable():
                raise io.UnsupportedOperation(
                    "reading from fileno() would give the compressed bytes: use read()"
                )
            return operator.index(self._sink.lend_descriptor())

    def readable(self) -> bool:
        self._check_open()
        return self._cursor is not None

    def writable(self) -> bool:
        return not self.readable()

    def seekable(self) -> bool:
        return self._reading().seekable if self.readable() else self._shows_start

    def tell(self) -> int:
        with self._lock:
            self._check_open()
            if self._encoder is None:
                return self._reading().position
            if self._shows_start:
                return int(self._follows_data)
            size = (self._encoder if self._encoder.failed else self._writing()).size
            return size if self._predecessor is None else self._predecessor.size + size

    def write(self, data: ReadableBuffer, /) -> int:
        view = as_bytes(data)
        size = len(view)
        try:
            with self._lock:
                self._writing().write(view)
        except BaseException:
            self._abandon_writing()  # the data may be in, and a second try would double it
            raise
        return size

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

    def readlines(self, hint: int | None = -1, /) -> list[bytes]:
        with self._lock:
            cursor = self._reading()
            start = cursor.position
            try:
                return super().readlines(-1 if hint is None else hint)
            except BaseException:
                cursor.position = start  # the lines so far are lost with the list
                raise

    def peek(self, size: int = 0, /) -> bytes:
        """Return some of the next bytes without moving: at least one, except at the end."""
        with self._lock:
            return bytes(self._reading().peek(max(size, io.DEFAULT_BUFFER_SIZE)))

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        """Move within the original bytes, decoding nothing. A place past either end means that end."""
        with self._lock:
            if self.writable():
                raise io.UnsupportedOperation("an archive that is being written cannot seek")
            cursor = self._reading()
            if not cursor.seekable:
                raise io.UnsupportedOperation("the underlying file cannot seek")
            offset = operator.index(offset)
            if whence == io.SEEK_CUR:
                offset += cursor.position
            elif whence == io.SEEK_END:
                offset += cursor.reach(NO_END)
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
        if self._refusal is not None:
            raise self._refuse()
        return self._cursor

    def _writing(self) -> Encoder:
        """Return the encoder, once it has all that was written so far by any way."""
        self._check_open()
        if self._encoder is None:
            raise io.UnsupportedOperation("the file is not open for writing")
        if self._refusal is not None or self._encoder.failed:
            raise self._refuse()
        try:
            if strays := self._sink.take_back_strays():
                self._encoder.write(memoryview(strays))
        except BaseException:
            self._encoder.abandon()
            raise
        return self._encoder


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
    # This fails on a bad argument before a file is emptied.
    io.TextIOWrapper(io.BytesIO(), encoding, errors, newline)
    text = TextFile(CTWFile(filename, mode[0], **options), encoding, errors, newline)
    text.mode = mode  # type: ignore[misc]  # as the built-in `open` sets it
    return text
