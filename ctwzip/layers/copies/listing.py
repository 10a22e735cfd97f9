"""A block's list of copies: to bytes and back, and at work on the block."""

import array
import bisect
import itertools
from collections.abc import Iterable, Mapping, Sequence

from ctwzip.errors import CorruptError
from ctwzip.kernels import BORROW, CODE_COPIES, EXCHANGE, KEEP, MARK, REPEAT
from ctwzip.layers.copies.kernels import layout
from ctwzip.layers.copies.kernels.layout import COPY_BYTES, THIS_BLOCK
from ctwzip.native import Buffer

LONGEST_CODED_COPY = 64  # bytes


class CopyList:
    """Copies in the order of their starts. Each attribute is a column, in which the kernels see changes."""

    def __init__(self, *rows: bytes | memoryview, blank: int = 0) -> None:
        self._rows = Buffer.holding(*rows, room=blank * COPY_BYTES)
        ints, longs = self._rows.view.cast("i"), self._rows.view.cast("q")
        self.places = longs[:: COPY_BYTES // 8]
        self.starts, self.lengths, self.sources, self.notes = (
            ints[at :: COPY_BYTES // 4] for at in range(2, 6)
        )
        self._last_of_source: Sequence[int] = ()

    def __len__(self) -> int:
        return len(self.starts)

    def __reduce__(self) -> tuple[type["CopyList"], tuple[bytes]]:
        return CopyList, (bytes(self._rows.view),)

    def dispensable(self) -> list[int]:
        """Number the copies whose bytes the model has seen, and could repeat by itself."""
        return list(itertools.compress(itertools.count(), self.notes))

    def touching(self, stretch: range) -> range:
        """Number the copies that cover any of a stretch of the block."""
        first = bisect.bisect_left(self.starts, stretch.start)
        first -= first > 0 and self.starts[first - 1] + self.lengths[first - 1] > stretch.start
        return range(first, bisect.bisect_left(self.starts, stretch.stop))

    def rename(self, names: Mapping[int, int]) -> None:
        """Give some sources other numbers."""
        self.sources[:] = memoryview(array.array("i", map(names.get, self.sources, self.sources)))

    def without(self, numbers: Iterable[int]) -> "CopyList":
        edges = itertools.pairwise([-1, *sorted(numbers), len(self)])
        return CopyList(*(self._rows.view[(low + 1) * COPY_BYTES : high * COPY_BYTES] for low, high in edges))

    def pack(self, sizes: Sequence[int]) -> bytes:
        """`sizes` are those of the sources, this block's first."""
        code = Buffer(LONGEST_CODED_COPY * len(self))
        return bytes(code.view[: self._code(False, sizes, code)])

    @classmethod
    def unpack(cls, code: bytes, count: int, sizes: Sequence[int], new_size: int) -> "CopyList":
        copies = cls(blank=count)
        copied = copies._code(True, sizes, code)
        if copied == layout.OUTSIDE_SOURCE:
            raise CorruptError("a copy points forwards, or outside the own bytes of its source")
        if copied == layout.OUTSIDE_BLOCK or copied + new_size != sizes[THIS_BLOCK]:
            raise CorruptError("a block's copies do not add up to its size")
        return copies

    def _code(self, decoding: bool, sizes: Sequence[int], code: bytes | Buffer) -> int:
        latest = Buffer(8 * (3 * len(sizes) + layout.LIST_NUMBERS))
        counts = Buffer(8 * layout.LIST_NUMBERS * layout.NUMBER_CONTEXTS)
        self._last_of_source = latest.view.cast("q")[2::3]
        return CODE_COPIES(decoding, self._rows, Buffer.of("q", sizes), latest, counts, code)

    def new_bytes(self, block: bytes) -> bytes:
        new = Buffer(len(block) - sum(self.lengths))
        EXCHANGE(self._rows, block, new, True)
        return bytes(new.view)

    def place(self, new: bytes, size: int) -> Buffer:
        """Begin to rebuild the block of an unpacked list: `borrow` and `repeat` follow."""
        block = Buffer(size)
        EXCHANGE(self._rows, block, new, False)
        return block

    def borrow(self, block: Buffer, number: int, source: bytes) -> None:
        BORROW(self._rows, self._last_of_source[number], block, source)

    def repeat(self, block: Buffer) -> bytes:
        REPEAT(self._rows, block)
        return bytes(block.view)

    def trace(self, size: int, mark_of_source: bytes) -> Buffer:
        """Give each borrowed byte the mark of its source, and each own byte 0."""
        marks = Buffer(size)
        MARK(self._rows, marks, mark_of_source)
        return marks


def unmarked(block: bytes | Buffer, marks: Buffer) -> bytes:
    kept = Buffer(len(block) + 1)
    return bytes(kept.view[: KEEP(block, marks, kept)])
