"""Find the copies of one block after another, over a window of earlier ones."""

import ctypes
import itertools
import struct
from collections import deque
from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, TypeVar

from ctwzip.kernels import FIND_COPIES, INDEX_ANCHORS
from ctwzip.layers.copies.kernels import layout
from ctwzip.layers.copies.kernels.layout import CONTENTS, COPY_BYTES, DICTIONARY, FIRST_EARLIER, THIS_BLOCK
from ctwzip.layers.copies.listing import CopyList, unmarked
from ctwzip.native import Buffer

BYTES_PER_BUCKET = 64  # of the window; there is an anchor in about every 100
CHUNK = 1 << 22  # bytes in one call of a kernel
BORROWING_REACH = 1 << 25
COPIES_AT_ONCE = 1 << 14
MAX_EARLIER = (1 << layout.SOURCE_BITS) - FIRST_EARLIER

Label = TypeVar("Label")


def new_table(size: int) -> Buffer:
    """Make a table for the anchors of `size` bytes."""
    return Buffer(8 << max((size - 1) // BYTES_PER_BUCKET, 255).bit_length())


def index(data: bytes, number: int, table: Buffer, start: int = 0) -> Buffer:
    """Enter the anchors of a source into a table."""
    anchors = Buffer(16 * layout.BATCH)
    for stripe in range(start, len(data), CHUNK):
        INDEX_ANCHORS(data, stripe, stripe + CHUNK, number, table, anchors)
    return table


class IndexedDictionary(NamedTuple):
    data: bytes = b""
    contents: bytes = b""  # of its streams. Copies take them for the dictionary's continuation
    table: Buffer | bytes = b""


class Found(NamedTuple, Generic[Label]):
    copies: CopyList
    earlier: list[Label]  # the blocks that it borrows from, which the list numbers from FIRST_EARLIER
    own: bytes


class Finder(Generic[Label]):
    """For each block call `search` as it grows, then `close`, and `keep` if later blocks may borrow from it.

    `reach` is the number of bytes that its table should cover.
    """

    _marks: Buffer

    def __init__(self, reach: int, shortest_seen: int, dictionary: IndexedDictionary) -> None:
        self._shortest_seen, self._dictionary = shortest_seen, dictionary
        self._table = new_table(reach)
        self._sources = Buffer(16 << layout.SOURCE_BITS)
        self._scratch = Buffer(16 * layout.BATCH), Buffer(256), Buffer(COPY_BYTES * COPIES_AT_ONCE)
        self._numbers = itertools.cycle(range(FIRST_EARLIER, FIRST_EARLIER + MAX_EARLIER))
        self._number = next(self._numbers)  # of the block in hand
        self._window: deque[tuple[int, bytes]] = deque()
        self._labels: dict[int, Label] = {}
        self._kept = 0
        self._offer(DICTIONARY, dictionary.data)
        self._offer(CONTENTS, dictionary.contents)
        self._begin_block()

    @property
    def copied(self) -> int:
        """The bytes that the block's copies cover so far."""
        return self._parse.view.cast("q")[layout.COPIED]

    @property
    def count(self) -> int:
        return len(self._rows) // COPY_BYTES

    @property
    def copies(self) -> CopyList:
        return CopyList(memoryview(self._rows))

    def search(self, block: bytes) -> None:
        """Go on through `block`, which begins with the bytes of the last call."""
        self._offer(self._number, block)
        if self._window and len(self._marks) < len(block):
            self._marks = Buffer.holding(self._marks.view if self._borrows_from else b"", room=2 * len(block))
        tables = layout.Tables(self._table, self._borrowed_table, self._dictionary.table)
        search = layout.Search(
            block, self._marks, self._number, self._sources, tables,
            self._shortest_seen, self._parse, *self._scratch,
        )  # fmt: skip
        while (stripe := self._parse.view.cast("q")[layout.NEXT_STRIPE]) + layout.LOOK_AHEAD < len(block):
            self._rows += search.copies.view[: COPY_BYTES * FIND_COPIES(search, stripe + CHUNK)]

    @property
    def _borrows_from(self) -> int:
        return self._parse.view.cast("q")[layout.BORROWS_FROM]

    def close(
        self, block: bytes, unwanted: Callable[[CopyList], Iterable[int]] = lambda _: ()
    ) -> Found[Label]:
        copies, renamed = self.copies, {self._number: THIS_BLOCK, CONTENTS: DICTIONARY}
        for row in (
            (row for row, number in enumerate(copies.sources) if number == CONTENTS)
            if self._dictionary.contents
            else ()
        ):
            copies.places[row] += len(self._dictionary.data)
        copies.rename(renamed)
        copies = copies.without(unwanted(copies))
        earlier = [number for number in dict.fromkeys(copies.sources) if number >= FIRST_EARLIER]
        copies.rename(dict(zip(earlier, itertools.count(FIRST_EARLIER))))
        own = (
            unmarked(block, copies.trace(len(block), bytes(FIRST_EARLIER) + b"\1" * len(earlier)))
            if earlier
            else block
        )
        if self._borrows_from:
            index(own, self._number, self._table, max(self._borrows_from - 1 - layout.LOOK_AHEAD, 0))
        return Found(copies, [self._labels[number] for number in earlier], own)

    def keep(self, own: bytes, label: Label | None, window: int) -> None:
        """Add a closed block to the window, which then holds at most `window` bytes, and begin the next."""
        self._offer(self._number, own)
        if own and label is not None:
            self._window.append((self._number, own))
            self._labels[self._number], self._number = label, next(self._numbers)
            self._kept += len(own)
        while self._kept > window or len(self._window) == MAX_EARLIER:
            number, oldest = self._window.popleft()
            self._offer(number, b"")
            self._kept -= len(oldest)
            del self._labels[number]
        self._begin_block()

    def _offer(self, number: int, data: bytes) -> None:
        address = ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p).value
        struct.pack_into("qq", self._sources.view, 16 * number, address, len(data))

    def _begin_block(self) -> None:
        self._rows, self._parse = bytearray(), Buffer(layout.PARSE_BYTES)
        self._marks = Buffer(0)
        self._borrowed_table: Buffer = new_table(BORROWING_REACH if self._window else 0)
