"""Finish a block that copies from earlier ones, and decode only those of them that a read needs."""

import bisect
from collections.abc import Callable, Iterable

from ctwzip.errors import CorruptError, LimitError
from ctwzip.pipeline.admission import admit_block
from ctwzip.pipeline.block_decoder import Undecoded, decode_own
from ctwzip.pipeline.window import Window, is_within_reach
from ctwzip.runtime.pool import Cost, Pool
from ctwzip.runtime.settings import Settings


class Borrower:
    """A block at `offset` whose `new` bytes are decoded. `fetch` reads the block at an offset, if it can."""

    def __init__(
        self, block: Undecoded, offset: int, new: bytes, window: Window, settings: Settings,
        fetch: Callable[[int], Undecoded | None],
    ) -> None:  # fmt: skip
        sharing = block.coding.sharing
        assert sharing is not None  # or it could have no links
        self.offsets = range(offset, offset + block.coding.size)
        self._block, self._new, self._sharing = block, new, sharing
        self._window, self._settings, self._fetch = window, settings, fetch
        self._layered = block.layered()
        self._sources: dict[int, bytes] = {}
        self._runs: list[tuple[int, bytes]] = []  # what earlier reads have made, each after its offset

    def read(self, wanted: range, reserved: int) -> tuple[int, bytes]:
        """Return bytes that include the `wanted` ones, and their offset. Others hold `reserved` memory."""
        if known := self._known(wanted):
            return known
        layered, start = self._layered, self.offsets.start
        links, part = range(len(layered.links)), range(wanted.start - start, wanted.stop - start)
        with self._block.blaming():
            missing = self._take_from_window(links)
            if missing and wanted != self.offsets:
                missing = self._take_from_window(layered.needed(part))
        self._decode_sources(missing, reserved)
        with self._block.blaming():
            if len(self._sources) == len(links):
                return start, self._whole()
            # Each pass costs the whole block's time, so the second makes all that later reads can use.
            self._runs = _joined(self._intact(range(len(self.offsets)) if self._runs else part))
        known = self._known(wanted)
        assert known is not None  # its sources are here
        return known

    def _known(self, wanted: range) -> tuple[int, bytes] | None:
        if number := bisect.bisect_right(self._runs, wanted.start, key=lambda run: run[0]):
            offset, data = self._runs[number - 1]
            if wanted.stop <= offset + len(data):
                return offset, data
        return None

    def _whole(self) -> bytes:
        data, own = self._layered.finish(self._new, self._sources, None)
        self._keep(self.offsets.start, self._block, own)
        return data

    def _intact(self, part: range) -> list[tuple[int, bytes]]:
        """Return the runs, with their offsets, that touch a part of the block and lack no source."""
        plain = self._layered.expand(self._new, self._sources)
        self._keep(
            self.offsets.start, self._block, self._layered.own(plain)
        )  # whose checksum vouches for them
        missing = [number for number in range(len(self._layered.links)) if number not in self._sources]
        return [(self.offsets.start + at, run) for at, run in self._layered.intact(plain, missing, part)]

    def salvage(self) -> list[tuple[int, bytes]]:
        """Return all that the blocks in the window suffice for."""
        with self._block.blaming():
            if self._take_from_window(range(len(self._layered.links))):
                return self._intact(range(len(self.offsets)))
            return [(self.offsets.start, self._whole())]

    def _take_from_window(self, numbers: Iterable[int]) -> list[int]:
        """Return the numbers of those links whose blocks have yet to be decoded."""
        for number in (numbers := list(numbers)):
            sharing, own = self._window.find(self.offsets.start, self._layered.links[number]) or (None, None)
            if sharing and isinstance(own, bytes):
                if not is_within_reach(self._sharing, sharing):
                    raise _outside_window()
                self._sources[number] = own
        return [number for number in numbers if number not in self._sources]

    def _decode_sources(self, numbers: list[int], reserved: int) -> None:
        pool: Pool[tuple[int, Undecoded], bytes] = Pool(self._settings)
        pool.reserved = reserved

        def take_oldest() -> None:
            number, source = pool.oldest
            self._sources[number] = own = pool.pop()
            self._keep(self.offsets.start - self._layered.links[number].distance, source, own)

        try:
            # Looked up first: on a pipe, keeping one block must not push out another.
            for number, source in [(number, self._find(number)) for number in numbers]:
                size = source.coding.size
                cost = Cost(admit_block(source.coding, self._settings), size, size, 0)
                while not pool.has_room(cost):
                    take_oldest()
                pool.submit((number, source), cost, decode_own, source, alone=len(numbers) == 1)
            while pool:
                take_oldest()
        finally:
            pool.close()

    def _find(self, number: int) -> Undecoded:
        link = self._layered.links[number]
        _, kept = self._window.find(self.offsets.start, link) or (None, None)
        source = kept if isinstance(kept, Undecoded) else self._fetch(self.offsets.start - link.distance)
        if source is None and self._window.is_narrowed:
            raise LimitError("a copy reaches further back than memlimit allows for input that cannot seek")
        sharing = source.coding.sharing if source else None
        with self._block.blaming():
            if not (
                source and sharing and sharing[-2:] == link[-2:] and is_within_reach(self._sharing, sharing)
            ):
                raise _outside_window()
        return source

    def _keep(self, offset: int, block: Undecoded, own: bytes) -> None:
        if sharing := block.coding.sharing:
            self._window.keep(offset, sharing, own, admit_block(block.coding, self._settings))


def _joined(runs: list[tuple[int, bytes]]) -> list[tuple[int, bytes]]:
    """Make one of runs that adjoin."""
    groups: list[tuple[int, list[bytes]]] = []
    stop = None
    for offset, data in runs:
        if offset != stop:
            groups.append((offset, []))
        groups[-1][1].append(data)
        stop = offset + len(data)
    return [(offset, b"".join(parts)) for offset, parts in groups]


def _outside_window() -> CorruptError:
    return CorruptError("a copy points outside its window")
