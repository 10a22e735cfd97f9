"""Gather the input into blocks, and find their copies over a window of earlier ones."""

import functools
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ctwzip.container.steps import Sharing
from ctwzip.dictionary import Dictionary
from ctwzip.layers.base import Hint, Items
from ctwzip.layers.copies.finder import Finder
from ctwzip.layers.copies.kernels.layout import COPY_BYTES
from ctwzip.layers.copies.layer import Link
from ctwzip.layers.copies.listing import CopyList
from ctwzip.pipeline.draft import Draft, Drafter
from ctwzip.pipeline.opener import Opener
from ctwzip.policy import copies as choice
from ctwzip.policy import cuts, dictionary
from ctwzip.policy.plan import Plan
from ctwzip.policy.unwrapping import Opened
from ctwzip.runtime.pool import Pool

_LARGEST_CODED_BOTH_WAYS = 1 << 19  # in more, the few bytes that opening may lose are nothing


class _Kept(NamedTuple):
    """A block in the window."""

    offset: int  # in the original
    sharing: Sharing
    own: bytes


class Splitter:
    """Its blocks depend on the input alone, and not on how that is cut into calls.

    `items` describe all of it.
    """

    def __init__(
        self, plan: Plan, sample: Dictionary | None, pool: Pool[None, Opened], items: Items | None = None
    ) -> None:
        self._plan, self._items = plan, items
        self._prepared = dictionary.prepare(sample if plan.shortest_copy else None, plan.most_inflated)
        self._dictionary_size = len(sample.data) if sample else 0
        self._opener = Opener(plan, pool, self._prepared) if plan.room else None
        self._drafter, self._goal = Drafter(), plan.block_size  # the bulk at which to look at the block again
        self._finder: Finder[_Kept] | None = None
        self._offset = self._own_offset = 0

    def feed(self, data: memoryview) -> Iterator[Draft]:
        """Yield the blocks that `data` completes, and that more input follows."""
        return self._take(self._opener.feed(data) if self._opener else [Opened(data)])

    def finish(self) -> Iterator[Draft]:
        """Yield the blocks that remain: at least one."""
        yield from self._take(self._opener.finish() if self._opener else ())
        yield self._close(is_last=True)

    @property
    def _memory(self) -> int:
        return self._plan.memory - min(self._own_offset, self._plan.window) * self._plan.window_counts

    def _take(self, pieces: Iterable[Opened]) -> Iterator[Draft]:
        for piece in pieces:
            if piece.plain is not None or piece.hints or self._drafter.tally_with(piece).is_in_photograph:
                yield from self._take_whole(piece)
                continue
            rest = memoryview(piece.original)
            while rest:
                if self._drafter.tally.bulk >= self._goal:
                    yield from self._review()
                room = self._goal - self._drafter.tally.bulk
                self._drafter.add(Opened(rest[:room]))
                rest = rest[room:]

    def _take_whole(self, piece: Opened) -> Iterator[Draft]:
        before, after = self._drafter.tally, self._drafter.tally_with(piece)
        if before.size and not cuts.may_grow_to(self._plan, after, self._memory):
            yield self._close(is_last=False)
        elif (
            before.size
            and not before.is_in_photograph
            and (after.bulk > self._goal or cuts.has_enough_photographs(before))
        ):
            yield from self._review()
        self._drafter.add(piece)

    def _review(self) -> Iterator[Draft]:
        """End the block, or set a further goal if copies have left room in it."""
        finder = self._search(is_last=False) if self._plan.window else None
        tally = self._drafter.tally
        copied, count = (finder.copied, finder.count) if finder else (0, 0)
        if finder and choice.cost_more_than_they_save(self._drafter.plain, finder.copies):
            copied = 0
        if room := cuts.room_left(self._plan, tally, copied, count):
            self._goal = tally.bulk + room
        else:
            yield self._close(is_last=False)

    def _search(self, is_last: bool) -> Finder[_Kept]:
        if self._finder is None:
            plan = self._plan
            reach = self._drafter.tally.bulk if is_last else max(plan.window, plan.span)
            self._finder = Finder(reach, plan.shortest_copy, self._prepared.indexed)
        self._finder.search(self._drafter.plain)
        return self._finder

    def _close(self, is_last: bool) -> Draft:
        draft = self._drafter.draft(self._memory)
        if self._items and not draft.segments:
            draft = draft._replace(
                hints=[Hint(0, len(draft.plain), self._items._replace(offset=self._offset))]
            )
        is_searched = self._plan.shortest_copy and (
            self._offset or not is_last or len(draft.plain) >= choice.SHORTEST_SEARCHED
        )
        draft = self._with_copies(draft, self._search(is_last) if is_searched else None, is_last)
        if draft.segments and draft.sharing is None and len(draft.original) <= _LARGEST_CODED_BOTH_WAYS:
            closed, finder = Draft.of(draft.original, draft.memory), None
            if self._plan.shortest_copy:
                finder = Finder[_Kept](len(closed.plain), self._plan.shortest_copy, self._prepared.indexed)
                finder.search(closed.plain)
            draft = draft._replace(closed=self._with_copies(closed, finder, is_last=True))
        self._drafter, self._goal = Drafter(), self._plan.block_size
        self._offset += len(draft.original)
        return draft

    def _with_copies(self, draft: Draft, finder: Finder[_Kept] | None, is_last: bool) -> Draft:
        plan, plain, hints = self._plan, draft.plain, draft.hints
        most = (draft.memory - plan.buffers(len(draft.original), len(plain), bool(draft.segments))) // (
            2 * COPY_BYTES
        )
        unwanted = functools.partial(choice.unwanted, plan, plain, hints, max(most, 0))
        copies, earlier, own = finder.close(plain, unwanted) if finder else (CopyList(), [], plain)
        items = self._items if not draft.segments else None
        if copies and plan.models_arrays and not choice.keep_records_whole(plain, items, copies) and items:
            draft = draft._replace(hints=())
        links = [
            Link(self._offset - kept.offset, kept.sharing.size, kept.sharing.checksum) for kept in earlier
        ]
        copying = dictionary.settle(self._prepared, self._dictionary_size, copies, len(plain))._replace(
            links=links
        )
        draft = draft._replace(copying=copying if copies or copying.excerpt else None)
        if finder is None or (is_last and not earlier):  # it neither lends nor borrows
            return draft
        if not plan.window:
            finder.keep(b"", None, 0)
            return draft
        checksum = zlib.crc32(own) if earlier or draft.segments else draft.checksum
        reach = max((self._own_offset - kept.sharing.offset for kept in earlier), default=0)
        sharing = Sharing(plan.window, reach, self._own_offset, len(own), checksum)
        finder.keep(own, _Kept(self._offset, sharing, own), plan.window)
        self._own_offset += len(own)
        return draft._replace(sharing=sharing, sources=[kept.own for kept in earlier])
