"""A source that mends its archive once a checksum has failed. Until then it costs nothing."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from ctwzip.container.foreign import foreign_format
from ctwzip.container.frame import MAGIC
from ctwzip.container.records import MARK_TAG
from ctwzip.container.source import Readable, Source
from ctwzip.errors import CorruptError, DamageWarning
from ctwzip.sizes import format_size

if TYPE_CHECKING:
    from ctwzip.recovery.mending import Mending

PIPE_MEMORY = 64 << 20
_MEMLIMIT_SHARE = 4
_MARK = MAGIC + bytes([MARK_TAG])
_Result = TypeVar("_Result")


class MisledError(CorruptError):
    """Damage passed for sound records, and the reader cannot go back. A new source will have it mended."""


def warner(file: object = None) -> Callable[[str], None]:
    """How a program hears of mending. Python shows equal warnings only once, so this names the file."""
    name = getattr(file, "name", None)
    subject = repr(name) if isinstance(name, str | bytes | os.PathLike) else "the archive"
    return lambda line: warnings.warn(f"{subject} is {line}", DamageWarning, stacklevel=2)


class Mender:
    """What all the sources of one archive share. `tell` hears if something was mended."""

    def __init__(self, tell: Callable[[str], object], memlimit: int | None = None) -> None:
        self.pipe_memory = min(PIPE_MEMORY, memlimit // _MEMLIMIT_SHARE) if memlimit else PIPE_MEMORY
        self.mending: Mending | None = None
        self._tell = tell

    def examine(self, read: Callable[[int, int], bytes], length: int) -> None:
        from ctwzip.recovery.mending import Mending

        self.mending = Mending(read, length)
        if self.extent:
            self._tell(
                f"damaged, and was mended as it was read ({self.extent}); 'ctwzip repair' mends the file"
            )

    @property
    def extent(self) -> str | None:
        """What was mended, if anything, in words."""
        if self.mending is None or not self.mending.overlay:
            return None
        margin = min(self.mending.margins)
        left = f"a margin of {format_size(margin)} is left" if margin else "no margin is left"
        return f"{format_size(self.mending.damage)} rebuilt, {left}"


class MendingSource(Source):
    """Of a pipe that begins with a mark, it keeps what has gone by, up to a limit."""

    def __init__(self, file: Readable, mender: Mender) -> None:
        super().__init__(file)
        self._mender = mender
        self._history = None if self.seekable else bytearray()
        self._has_tried = False
        self._has_passed_damage = False  # before that was mended

    def mending(self, read: Callable[[], _Result]) -> _Result:
        try:
            return super().mending(read)
        except CorruptError:
            mending = self._mender.mending
            if mending and self._has_passed_damage and mending.vouches_for(self.position):
                raise MisledError(
                    "damaged: it holds a part of another archive; 'ctwzip repair' can mend that"
                ) from None
            raise

    def mend(self) -> bool:
        if self._has_tried:
            return False
        if is_first := self._mender.mending is None:
            self._examine_file() if self.seekable else self._examine_pipe()
        self._has_tried = True
        if (mending := self._mender.mending) is None:
            return False
        self._has_passed_damage = is_first and mending.overlay.begins_by(self.position)
        self.has_records |= mending.has_records
        self.is_beyond_repair |= self.seekable
        mending.overlay.apply(self.position, self.buffer)
        return bool(mending.overlay)

    def jump_to_end(self) -> None:
        super().jump_to_end()
        if (mending := self._mender.mending) and mending.overlay.stop > self.position:
            self.jump(mending.overlay.stop)

    def _examine_file(self) -> None:
        def read(position: int, size: int) -> bytes:
            self.jump(position)
            self.fill(size)
            return self.copy(0, size)

        position, held = self.position, len(self.buffer)
        try:
            self.jump_to_end()
            self._mender.examine(read, self.position)
        finally:
            self.jump(position)
        self.fill(held)

    def _examine_pipe(self) -> None:
        def read(position: int, size: int) -> bytes:
            first, last = (max(at - len(past), 0) for at in (position, position + size))
            return bytes(past[position : position + size]) + self.copy(first, last)

        # An unprotected archive's error must not wait for the pipe's end.
        if self._history is None or foreign_format(self._history) or not self._is_worth_keeping:
            return
        past, tend = self._history, self.tend
        self._history = self.tend = None
        del past[self.position :]
        try:
            self.is_beyond_repair = not self.fill(self._mender.pipe_memory - self.position)
        finally:
            self.tend = tend
        self.has_records |= not self.is_beyond_repair and MAGIC in self.buffer  # they may be yet to come
        self._mender.examine(read, self.position + len(self.buffer))

    @property
    def _is_worth_keeping(self) -> bool:
        """Until the first record has been passed, it may be a damaged mark."""
        return self._history is not None and (not self.position or self._history.startswith(_MARK))

    def _read(self, file: Readable, size: int) -> bytes | None:
        chunk, at = super()._read(file, size), self.position + len(self.buffer)
        if chunk is None:
            return None
        if self._history is not None and self._is_worth_keeping and at <= self._mender.pipe_memory:
            self._history += chunk
        else:
            self._history = None
        if (mending := self._mender.mending) and mending.overlay:
            return mending.overlay.over(at, chunk or bytes(max(min(size, mending.overlay.stop - at), 0)))
        return chunk
