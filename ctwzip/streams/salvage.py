"""Recover every intact block of a damaged archive, with zeros in place of the rest."""

from collections.abc import Callable

from ctwzip.container.foreign import LONGEST_SIGNATURE, not_an_archive
from ctwzip.container.frame import shared_with_magic
from ctwzip.container.salvage.placement import Placed, Placer
from ctwzip.container.salvage.scan import find_records
from ctwzip.container.source import Source
from ctwzip.errors import CorruptError, UnsupportedError
from ctwzip.methods import Progress, Recipe
from ctwzip.streams.blocks import admit_block, decode_block, recipe_of
from ctwzip.streams.options import Settings
from ctwzip.streams.pool import Cost, Pool

_FILL_SIZE = 1 << 20


class Output:
    """Takes blocks at their offsets, and fills the gaps. With `overwrite`, a late block can close one."""

    def __init__(
        self, write: Callable[[bytes], object], overwrite: Callable[[int, bytes], None] | None = None
    ) -> None:
        self.lost: list[range] = []
        self._write = write
        self._overwrite = overwrite
        self._size = 0

    def put(self, offset: int, data: bytes) -> None:
        if offset >= self._size:
            self.fill_to(offset)
            self._write(data)
            self._size += len(data)
            return
        stop = offset + len(data)
        for number, gap in enumerate(self.lost):
            if self._overwrite is not None and gap.start <= offset and stop <= gap.stop:
                self._overwrite(offset, data)
                self.lost[number : number + 1] = filter(
                    None, (range(gap.start, offset), range(stop, gap.stop))
                )
                return

    def fill_to(self, offset: int) -> None:
        if offset > self._size:
            self.lost.append(range(self._size, offset))
            for start in range(self._size, offset, _FILL_SIZE):
                self._write(bytes(min(offset - start, _FILL_SIZE)))
            self._size = offset


def salvage(
    source: Source,
    settings: Settings,
    output: Output,
    note: Callable[[str], None],
    *,
    progress: Progress | None = None,
    announce: Callable[[Recipe], None] | None = None,
) -> None:
    """Raise only for what is no damage: a wrong dictionary, too little memory, or no archive at all."""
    source.fill(LONGEST_SIGNATURE)
    head = source.copy(0, LONGEST_SIGNATURE)
    placer = Placer(note)
    pool: Pool[int, bytes] = Pool(settings, progress)

    def put_oldest() -> None:
        offset = pool.oldest
        try:
            output.put(offset, pool.pop())
        except CorruptError as error:
            pool.discard()
            note(str(error))

    def submit(block: Placed) -> None:
        coding, record = block.coding, block.record
        cost = Cost(admit_block(coding, settings), coding.size, coding.size, record.size)
        while not pool.has_room(cost):
            put_oldest()
        if announce is not None:
            announce(recipe_of(coding))
        pool.submit(
            block.offset, cost, decode_block, coding, block.payload, settings.dictionary, record.position
        )

    try:
        for block in placer.place(find_records(source)):
            try:
                submit(block)
            except UnsupportedError as error:
                note(f"the block at offset {block.record.position} is left out: {error}")
        while pool:
            put_oldest()
    finally:
        pool.close()
    if not (placer.records or placer.size):
        raise CorruptError("no intact block is left") if shared_with_magic(head) > 1 else not_an_archive(head)
    output.fill_to(placer.size)
