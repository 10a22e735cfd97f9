"""Recover every intact block of a damaged archive, with zeros in place of the rest."""

import bisect
from collections.abc import Callable
from typing import NamedTuple

from ctwzip.container.foreign import LONGEST_SIGNATURE, not_an_archive
from ctwzip.container.frame import shared_with_magic
from ctwzip.container.salvage.placement import Placed, Placer, too_many_to_fill
from ctwzip.container.salvage.scan import find_records
from ctwzip.container.source import Source
from ctwzip.errors import CorruptError, UnsupportedError
from ctwzip.native.chunked import Progress
from ctwzip.pipeline.admission import admit_block, hidden_work, new_size_of
from ctwzip.pipeline.block_decoder import Decoded, Undecoded, decode_block
from ctwzip.pipeline.borrowing import Borrower
from ctwzip.pipeline.decoder import too_much_output
from ctwzip.pipeline.window import Window
from ctwzip.runtime.pool import Cost, Pool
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


def _intact_runs(
    offset: int, block: Undecoded, decoded: Decoded, window: Window, settings: Settings
) -> list[tuple[int, bytes]]:
    if decoded.data is None:
        return Borrower(block, offset, decoded.new, window, settings, lambda _: None).salvage()
    if sharing := block.coding.sharing:
        window.keep(offset, sharing, decoded.own, admit_block(block.coding, settings))
    return [(offset, decoded.data)]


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
    claimed = 0  # by the blocks so far, which bounds the work even if none of them decodes
    pool: Pool[tuple[int, Undecoded], Decoded] = Pool(settings, progress)
    window = Window(settings)

    def room() -> int:
        """The zeros that may still be written."""
        if max_output is None:
            return _FREE_ZEROS + _ZEROS_PER_BYTE * max(length, source.position) - output.zeros
        return max_output - output.written

    def bridge_to(offset: int) -> None:
        """The placer has weighed each gap alone, and knew of no block that would fail to decode."""
        if (gap := offset - output.offset) <= 0:
            return
        if gap <= room():
            output.fill(gap)
        else:
            note(too_many_to_fill(gap, output.written))
            output.offset = offset

    def put_oldest() -> None:
        (offset, block), waiting = pool.oldest, len(pool)
        try:
            runs = _intact_runs(offset, block, pool.pop(), window, settings)
        except CorruptError as error:
            if len(pool) == waiting:
                pool.discard()
            note(str(error))
            return
        pool.reserved = window.size
        if sum(len(run) for _, run in runs) < block.coding.size:
            note(f"the block at offset {block.position} copies from a block that is lost")
        for start, run in runs:
            put(start, run)

    def put(offset: int, data: bytes) -> None:
        if offset < output.offset:
            output.mend(offset, data)
            return
        bridge_to(offset)
        if max_output is not None and output.written + len(data) > max_output:
            raise too_much_output(max_output)
        output.append(data)

    def put_ready() -> bool:
        while pool and not pool.is_working():
            put_oldest()
        return bool(pool)

    def submit(block: Placed) -> None:
        nonlocal claimed
        coding, record = block.coding, block.record
        claimed += coding.size + hidden_work(coding)
        if max_output is not None and claimed > max_output:
            raise too_much_output(max_output)
        cost = Cost(admit_block(coding, settings), coding.size, new_size_of(coding), record.size)
        while not pool.has_room(cost):
            put_oldest()
        undecoded = Undecoded(coding, block.payload, settings.dictionary, record.position, settings.memlimit)
        pool.submit((block.offset, undecoded), cost, decode_block, undecoded)

    placer = Placer(note, room)
    try:
        source.tend = put_ready
        for block in placer.place(find_records(source)):
            try:
                submit(block)
            except UnsupportedError as error:
                note(f"the block at offset {block.record.position} is left out: {error}")
        while pool:
            put_oldest()
    finally:
        source.tend = None
        pool.close()
    if not (placer.records or placer.size):
        raise CorruptError("no intact block is left") if shared_with_magic(head) > 1 else not_an_archive(head)
    bridge_to(placer.size)
