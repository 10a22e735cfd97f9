"""Recover every intact block of a damaged archive, with zeros in place of the rest."""

import bisect
from collections.abc import Callable
from typing import NamedTuple

from ctwzip.container.foreign import LONGEST_SIGNATURE, not_an_archive
from ctwzip.container.frame import shared_with_magic
from ctwzip.container.salvage.placement import Placer, too_many_to_fill
from ctwzip.container.salvage.scan import find_records
from ctwzip.container.source import Source
from ctwzip.errors import CorruptError
from ctwzip.native.chunked import Progress
from ctwzip.pipeline.decoder import too_much_output
from ctwzip.pipeline.gleaner import Gleaner
from ctwzip.runtime.settings import Settings

_FILL_SIZE = 1 << 20
# A few forged or damaged bytes can claim any gap. Unless a limit is given, all gaps together get this many
# zeros, and so many more for each byte of the archive.
_FREE_ZEROS = 256 << 20
_ZEROS_PER_BYTE = 1000


class _Gap(NamedTuple):
    offsets: range
    shift: int  # the bytes left unfilled before it, by which it lies earlier in the output


class Output:
    """Takes blocks at their offsets, and fills the gaps. With `overwrite`, a late block can close one."""

    def __init__(
        self, write: Callable[[bytes], object], overwrite: Callable[[int, bytes], None] | None = None
    ) -> None:
        self.offset = 0  # in the original, of the next byte
        self.written = 0
        self.zeros = 0
        self._write = write
        self._overwrite = overwrite
        self._gaps: list[_Gap] = []
        self._mended: dict[int, int] = {}  # where each late block starts and stops in the output

    @property
    def lost(self) -> list[range]:
        """The parts of the output that are zeros for want of a block."""
        lost: list[range] = []
        mended = sorted(self._mended.items(), reverse=True)
        for offsets, shift in self._gaps:
            start, stop = offsets.start - shift, offsets.stop - shift
            while mended and mended[-1][0] < stop:
                first, last = mended.pop()
                lost.append(range(start, first))
                start = max(start, last)
            lost.append(range(start, stop))
        return list(filter(None, lost))

    def append(self, data: bytes) -> None:
        self._write(data)
        self.offset += len(data)
        self.written += len(data)

    def fill(self, size: int) -> None:
        self._gaps.append(_Gap(range(self.offset, self.offset + size), self.offset - self.written))
        self.zeros += size
        for start in range(0, size, _FILL_SIZE):
            self.append(bytes(min(size - start, _FILL_SIZE)))

    def mend(self, offset: int, data: bytes) -> None:
        """Put a late block in its place, if that lies in a gap."""
        number = bisect.bisect_right(self._gaps, offset, key=lambda gap: gap.offsets.start)
        if number and self._overwrite is not None:
            offsets, shift = self._gaps[number - 1]
            if offset + len(data) <= offsets.stop and offset - shift not in self._mended:
                self._overwrite(offset - shift, data)
                self._mended[offset - shift] = offset - shift + len(data)


def salvage(
    source: Source,
    settings: Settings,
    output: Output,
    note: Callable[[str], None],
    *,
    progress: Progress | None = None,
    max_output: int | None = None,
) -> None:
    """Raise only for what is no damage: a wrong dictionary, a limit, or no archive at all."""
    length = 0  # of the archive, as far as it is known
    if source.seekable:
        source.jump_to_end()
        length = source.position
        source.jump(0)
    source.fill(LONGEST_SIGNATURE)
    head = source.copy(0, LONGEST_SIGNATURE)

    def room() -> int:
        """The zeros that may still be written."""
        if max_output is None:
            return _FREE_ZEROS + _ZEROS_PER_BYTE * max(length, source.position) - output.zeros
        return max_output - output.written

    def bridge_to(offset: int) -> None:
        """The placer has weighed each gap alone, and knew of no block that would fail to decode."""
        if (gap := offset - output.offset) > max(room(), 0):
            note(too_many_to_fill(gap, output.written))
            output.offset = offset
        elif gap > 0:
            output.fill(gap)

    def put(offset: int, data: bytes) -> None:
        if offset < output.offset:
            output.mend(offset, data)
            return
        bridge_to(offset)
        if max_output is not None and output.written + len(data) > max_output:
            raise too_much_output(max_output)
        output.append(data)

    placer = Placer(note, room)
    Gleaner(settings, put, note, progress, max_output).decode(source, placer.place(find_records(source)))
    if not (placer.records or placer.size):
        raise CorruptError("no intact block is left") if shared_with_magic(head) > 1 else not_an_archive(head)
    bridge_to(placer.size)
