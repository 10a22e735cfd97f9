"""Decide where blocks end: after so many original bytes, or after so many new ones."""

from __future__ import annotations

import io
import zlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple, Protocol

from ctwzip.container.records import HAS_ARRAYS, MAX_BLOCK_SIZE, Layers, Sharing
from ctwzip.pipeline.block.draft import Draft, Drafter
from ctwzip.pipeline.block.memory import memory_needed
from ctwzip.pipeline.block.payload import MAX_ROWS, Link
from ctwzip.policy.plan import Plan
from ctwzip.runtime.settings import Settings

if TYPE_CHECKING:
    from ctwzip.layers.copies.finder import Finder
    from ctwzip.layers.deflate import Opened
    from ctwzip.pipeline.opener import Opener
    from ctwzip.runtime.pool import Pool

    OpeningPool = Pool[None, Opened | None]

_SPAN_IN_BLOCKS = 4  # a block's plain bytes, however few are new, are at most so many times the block size
_SEGMENT_LIMITS = (1 << 20, 16 << 20)
_SHORTEST_OPENED = 64
_MAX_COPIES = 1 << 20  # a block ends once it has so many


class Splitter(Protocol):
    """Its blocks depend on the input alone, and not on how that is cut into calls."""

    def feed(self, data: memoryview) -> Iterator[Draft]:
        """Yield the blocks that `data` completes, and that more input follows."""

    def finish(self) -> Iterator[Draft]:
        """Yield the blocks that remain: at least one."""


def _segment_limit(plan: Plan) -> int:
    return min(max(plan.block_size, _SEGMENT_LIMITS[0]), _SEGMENT_LIMITS[1])


def _span(plan: Plan) -> int:
    return min(_SPAN_IN_BLOCKS * plan.block_size, MAX_BLOCK_SIZE - _segment_limit(plan))


def _opener(plan: Plan, settings: Settings, pool: OpeningPool) -> Opener:
    from ctwzip.pipeline.opener import Opener

    return Opener(_segment_limit(plan), pool, settings.dictionary)


class FixedSplitter:
    """Cuts blocks of equal size, each of which needs no other."""

    def __init__(self, plan: Plan, settings: Settings, pool: OpeningPool) -> None:
        self._plan, self._settings, self._pool = plan, settings, pool
        self._block = io.BytesIO()

    def feed(self, data: memoryview) -> Iterator[Draft]:
        while data:
            if self._block.tell() == self._plan.block_size:
                yield from self.finish()
            data = data[self._block.write(data[: self._plan.block_size - self._block.tell()]) :]

    def finish(self) -> Iterator[Draft]:
        block, self._block = self._block.getvalue(), io.BytesIO()
        yield (
            self._opened(block)
            if self._plan.recompresses and len(block) >= _SHORTEST_OPENED
            else Draft.of(block)
        )

    def _opened(self, block: bytes) -> Draft:
        drafter, opener = Drafter(), _opener(self._plan, self._settings, self._pool)
        growth = min(_span(self._plan) + _segment_limit(self._plan), MAX_BLOCK_SIZE) - len(block)
        for pieces in (opener.feed(block), opener.finish()):
            for original, opened in pieces:
                fits = opened and drafter.bulk - drafter.size + len(opened.plain) <= growth
                drafter.add(original, opened if fits and len(drafter.segments) < MAX_ROWS else None)
        return drafter.draft()


class _Kept(NamedTuple):
    """A block in the window."""

    offset: int  # in the original
    sharing: Sharing
    own: bytes


class WindowSplitter:
    """Finds copies over a window of earlier blocks, and ends a block when it has enough new bytes."""

    def __init__(self, plan: Plan, settings: Settings, pool: OpeningPool) -> None:
        self._plan, self._settings = plan, settings
        self._opener = _opener(plan, settings, pool) if plan.recompresses else None
        self._drafter = Drafter()
        self._window, self._span = plan.window, _span(plan)
        self._goal = min(plan.block_size, self._span)  # the bulk at which to look for copies again
        self._finder: Finder[_Kept] | None = None  # short input is left to the worker
        self._offset = self._own_offset = 0

    def feed(self, data: memoryview) -> Iterator[Draft]:
        return self._take(self._opener.feed(data) if self._opener else [(data, None)])

    def finish(self) -> Iterator[Draft]:
        yield from self._take(self._opener.finish() if self._opener else ())
        yield self._drafter.draft() if self._finder is None else self._close(self._search(), is_last=True)

    def _take(self, pieces: Iterable[tuple[bytes | memoryview, Opened | None]]) -> Iterator[Draft]:
        for original, opened in pieces:
            if opened is not None:
                bulk, is_crowded = self._drafter.bulk, len(self._drafter.segments) == MAX_ROWS
                if bulk and (bulk + len(opened.plain) > self._goal or is_crowded):
                    yield from self._review()
                self._drafter.add(original, opened)
                continue
            rest = memoryview(original)
            while rest:
                if self._drafter.bulk >= self._goal:
                    yield from self._review()
                room = self._goal - self._drafter.bulk
                self._drafter.add(rest[:room])
                rest = rest[room:]

    def _review(self) -> Iterator[Draft]:
        """End the block, or set a further goal if copies have left room in it."""
        finder, drafter = self._search(), self._drafter
        room = min(self._plan.block_size + finder.copied, self._span) - drafter.bulk
        if (
            16 * room > self._plan.block_size
            and finder.count < _MAX_COPIES
            and len(drafter.segments) < MAX_ROWS
        ):
            self._goal = drafter.bulk + room
        else:
            self._goal = min(self._plan.block_size, self._span)
            yield self._close(finder, is_last=False)

    def _search(self) -> Finder[_Kept]:
        if self._finder is None:
            from ctwzip.layers.copies.finder import Finder
            from ctwzip.pipeline.block.priming import indexed

            self._fit_into_memory()
            largest = self._span + _segment_limit(self._plan)
            dictionary = indexed(self._settings.dictionary)
            self._finder = Finder(
                max(self._window, self._span), largest, self._plan.shortest_copy, dictionary
            )
        self._finder.search(self._drafter.plain)
        return self._finder

    def _fit_into_memory(self) -> None:
        """Narrow the window to what the limits leave beside the most demanding block, rather than fail."""
        plan, settings = self._plan, self._settings
        layers = Layers(
            HAS_ARRAYS * plan.models_arrays, self._span, min(plan.block_size, self._span), 1, None
        )
        spare = settings.room_for_window(memory_needed(plan.recipe, self._span, layers, settings.primer_size))
        self._window = max(min(self._window, spare), 0)
        if spare < 0:
            self._span = min(self._span, plan.block_size)

    def _close(self, finder: Finder[_Kept], is_last: bool) -> Draft:
        draft, self._drafter = self._drafter.draft(), Drafter()
        copies, earlier, own = finder.close(draft.plain)
        draft = draft._replace(copies=copies)
        if is_last and not earlier:  # it neither lends nor borrows
            return draft
        checksum = zlib.crc32(own) if earlier or draft.segments else draft.checksum
        reach = max((self._own_offset - kept.sharing.offset for kept in earlier), default=0)
        sharing = Sharing(self._window, reach, self._own_offset, len(own), checksum)
        links = [
            Link(self._offset - kept.offset, kept.sharing.size, kept.sharing.checksum) for kept in earlier
        ]
        finder.keep(own, _Kept(self._offset, sharing, own), self._window)
        self._offset, self._own_offset = self._offset + draft.size, self._own_offset + len(own)
        return draft._replace(
            links=links, sharing=sharing, sources=[kept.own for kept in earlier], closed=None
        )
