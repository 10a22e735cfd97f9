"""Sort a text's suffixes in linear time. kernels/suffixes.py explains the terms, and holds the loops."""

import ctypes

from ctwzip.kernels import SORT_SUFFIXES
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress
from ctwzip.transforms.kernels.passes import FORWARD, OVERREAD, Pass

ENTRY_SIZE = 4
CHUNK = 1 << 21  # entries between chances to be interrupted; a multiple of OVERREAD


def suffix_array(text: Buffer, progress: Progress | None) -> Buffer:
    """Return where the suffixes start, smallest first, as int32. OVERREAD readable bytes must follow `text`.

    Beside the result, this takes at most 2 bytes for each of the text's.
    """
    order = Buffer(ENTRY_SIZE * (len(text) + OVERREAD + 1)).part(0, ENTRY_SIZE * len(text))
    _Sorter(text, 256, order, len(text), progress).sort()
    return order


def _clear(buffer: Buffer) -> None:
    ctypes.memset(buffer.address, 0, len(buffer))


class _Sorter:
    """One level of the recursion. `order` holds zeros, and `spare` bytes may be spent on saving time."""

    def __init__(
        self, text: Buffer, alphabet: int, order: Buffer, spare: int, progress: Progress | None
    ) -> None:
        self._text, self._order, self._size = text, order, len(order) // ENTRY_SIZE
        self._kernel, self._progress = SORT_SUFFIXES[len(text) // self._size], progress
        self._buckets_size, self._spare = ENTRY_SIZE * (alphabet + 1), spare
        self._buckets: Buffer | None = None
        self._bounds = b""

    def sort(self) -> None:
        # Inducing from valleys in any order sorts them by their symbols up to the next valley.
        self._run_on_buckets(Pass.SCATTER_VALLEYS)
        self._run_on_buckets(Pass.INDUCE_FALLING, carry=False)
        valleys = self._run_on_buckets(Pass.GATHER_VALLEYS)
        self._buckets = None
        self._break_ties(valleys)
        _clear(self._entries(valleys, self._size))
        self._run_on_buckets(Pass.SPREAD_VALLEYS, end=valleys)
        self._run_on_buckets(Pass.INDUCE_FALLING, carry=True)
        self._run_on_buckets(Pass.INDUCE_RISING)

    def _break_ties(self, valleys: int) -> None:
        """Take the roughly sorted valleys from the back of `order`, and leave them sorted at its front."""
        front, back = self._entries(0, valleys), self._entries(self._size - valleys, self._size)
        self._run(Pass.MEASURE_VALLEYS)
        names = self._run(Pass.NAME_VALLEYS, start=self._size - valleys) & 0xFFFFFFFF
        if names == valleys:
            front.view[:] = back.view
            return
        self._run(Pass.LIST_NAMES)
        _clear(front)
        _Sorter(back, names, front, self._spare - len(self._bounds), self._progress).sort()
        self._run(Pass.LIST_VALLEYS)
        self._run(Pass.LOCATE_VALLEYS, end=valleys, carry=valleys)

    def _entries(self, start: int, end: int) -> Buffer:
        return self._order.part(ENTRY_SIZE * start, ENTRY_SIZE * (end - start))

    def _run_on_buckets(self, task: Pass, end: int | None = None, carry: int = 0) -> int:
        """Run a pass that uses up the buckets' bounds. They are counted anew unless a copy was affordable."""
        self._buckets = self._buckets or Buffer(self._buckets_size)
        if self._bounds:
            self._buckets.view[:] = self._bounds
        else:
            _clear(self._buckets)
            self._run(Pass.COUNT)
            if 2 * self._buckets_size <= self._spare:
                self._bounds = bytes(self._buckets.view)
        return self._run(task, end=end, carry=carry)

    def _run(self, task: Pass, start: int = 0, end: int | None = None, carry: int = 0) -> int:
        end = self._size if end is None else end
        firsts = range(start, end, CHUNK)
        for first in firsts if task in FORWARD else reversed(firsts):
            span = first, min(first + CHUNK, end)
            carry = self._kernel(task, span, carry, self._text, self._order, self._buckets or b"")
            if self._progress:
                self._progress(0)
        return carry
