"""An archive as a text file."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING

from ctwzip.errors import CTWError
from ctwzip.runtime.forking import notice_forks

if TYPE_CHECKING:
    from ctwzip.api.file import CTWFile

_HARMLESS = (TypeError, UnicodeError, io.UnsupportedOperation)  # the caller's mistakes, or the text's


class TextFile(io.TextIOWrapper):
    """A TextIOWrapper drops the text that it holds when a call below it fails, and then carries on.

    This one refuses to carry on: a writer for good, and a reader until a seek. The methods repeat one
    pattern, because a shared wrapper would double the cost of a short line.
    """

    def __init__(self, file: CTWFile, encoding: str, errors: str | None, newline: str | None) -> None:
        self._file = file
        self._failure: BaseException | None = None
        with file._showing_start():
            super().__init__(file, encoding, errors, newline)
        notice_forks(self)

    def read(self, size: int | None = -1, /) -> str:
        if self._failure is not None:
            raise self._refusal()
        try:
            return super().read(size)
        except BaseException as error:
            all_at_once = size is None or size == -1  # then nothing is held when the archive proves damaged
            if not (all_at_once and isinstance(error, CTWError)):
                self._fail(error)
            raise

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        if self._failure is not None:
            raise self._refusal()
        try:
            return super().readline(size)
        except BaseException as error:
            self._fail(error)
            raise

    def readlines(self, hint: int = -1, /) -> list[str]:  # type: ignore[override]
        try:
            return super().readlines(hint)
        except BaseException as error:  # between two lines, it still loses those before
            self._fail(self._failure or error)
            raise

    def write(self, text: str, /) -> int:
        if self._failure is not None:
            raise self._refusal()
        try:
            return super().write(text)
        except BaseException as error:
            self._fail(error)
            raise

    def flush(self) -> None:
        if self._failure is not None:
            return self._file.flush()
        try:
            super().flush()
        except BaseException as error:
            self._fail(error)
            raise

    def seek(self, cookie: int, whence: int = io.SEEK_SET, /) -> int:
        if self._failure is not None:
            if whence == io.SEEK_CUR or self.writable():
                raise self._refusal()
            self._failure = None
        try:
            return super().seek(cookie, whence)
        except BaseException as error:
            if not isinstance(error, ValueError):  # a bad argument moves nothing
                self._fail(error)
            raise

    def seekable(self) -> bool:
        return self._file.seekable()

    def _fail(self, error: BaseException) -> None:
        if not isinstance(error, _HARMLESS) and not self._file.closed:
            self._failure = error
            self._file._abandon_writing()

    def _refusal(self) -> Exception:
        if isinstance(self._failure, CTWError):
            return self._failure
        return self._file._refuse()

    def _after_fork(self) -> None:
        if self._file.mode == "wb":  # the text that is waiting is the parent's to write
            self._failure = ChildProcessError()
