"""The sequential stage: cut the input into ordinary bytes, and segments that can be opened on their own."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

from ctwzip.layers.deflate.kernels import layout
from ctwzip.layers.deflate.limits import MAX_EXPANSION
from ctwzip.layers.deflate.lookout import Lookout
from ctwzip.layers.deflate.parts import ChunksRest, Rest, StreamRest
from ctwzip.layers.deflate.survey import Find, OutOfRoomError, Scope, Survey

SLICE = 1 << 17  # bytes that are searched at a time
SPANS_IN_A_LIMIT, ROOMS_IN_A_LIMIT = 4, 2  # a segment's original bytes, and what they inflate to
LEAST_LIMIT_TO_CUT = 8 * layout.WINDOW  # in smaller segments, the history would outweigh the gain
FIRST_ALLOWANCE = 8  # in limits: what may be inflated before the input has earned any
FILL_PERCENT = 90  # of its room, that the next segment of a long stream aims at


class Segment(NamedTuple):
    original: bytes
    has_streams: bool = False
    rest: Rest | None = None  # of the stream that it starts within
    cut: bool = False  # it ends within a stream
    inflated: int = 0  # about so many bytes come out of its streams

    @property
    def may_hold_pictures(self) -> bool:
        return isinstance(self.rest, ChunksRest) or b"IDAT" in self.original


class Scanner:
    """A segment with streams has at most a quarter of `limit` bytes, which inflate to at most half of it.

    Where those segments start and end depends on the input alone, and not on how it is fed.
    """

    def __init__(self, limit: int) -> None:
        self._limit, self._widest = limit, max(limit // SPANS_IN_A_LIMIT, 1)
        self._lookout = Lookout()
        self._held = bytearray()
        self._span = 0  # bytes that the next survey takes; 0 while there is no stream at the first held byte
        self._rest: Rest | None = None
        self._stops_before_inner = False  # the span was narrowed to that end
        self._allowance = FIRST_ALLOWANCE * limit  # bytes that may still be inflated

    @functools.cached_property
    def _survey(self) -> Survey:
        return Survey(self._limit // ROOMS_IN_A_LIMIT)

    def feed(self, data: bytes | memoryview) -> Iterator[Segment]:
        """Take `data` as the iterator is consumed."""
        view = memoryview(data)
        for start in range(0, len(view), SLICE):
            self._held += view[start : start + SLICE]
            yield from self._segments(final=False)

    def finish(self) -> Iterator[Segment]:
        return self._segments(final=True)

    def _segments(self, final: bool) -> Iterator[Segment]:
        while self._held:
            if self._span:
                if len(self._held) <= self._span and not final:
                    return
                yield from self._surveyed()
            elif size := self._ordinary(final):
                yield Segment(self._take(size))
            elif not self._span:
                return

    def _take(self, size: int) -> bytes:
        taken = self._first(size)
        del self._held[:size]
        self._allowance += MAX_EXPANSION * len(taken)
        return taken

    def _first(self, size: int) -> bytes:
        with memoryview(self._held) as view:
            return bytes(view[:size])

    def _ordinary(self, final: bool) -> int:
        """Return how many of the held bytes come before any stream. If one comes first, plan its survey."""
        if self._allowance < 0:
            return -(self._allowance // MAX_EXPANSION)
        data = self._first(2 * SLICE)
        size, found = self._lookout.search(data, final and len(data) == len(self._held))
        if size == 0 and (found or len(data) == 2 * SLICE):
            self._span = self._widest
        return size

    def _surveyed(self) -> Iterator[Segment]:
        """Survey the span, and yield what it settles. If its first stream does not fit, only narrow it."""
        span, rest, survey = self._span, self._rest, self._survey
        finds = self._gathered(self._first(span), Scope(goes_on=len(self._held) > span))
        self._allowance -= survey.spent
        may_cut = self._limit >= LEAST_LIMIT_TO_CUT and self._allowance >= 0
        if may_cut and (narrower := self._narrower(finds)):
            self._span = narrower
            return
        inner_follows, self._stops_before_inner = self._stops_before_inner, False
        self._span, self._rest = 0, None
        if not finds or (finds[0].cut and not may_cut):
            yield Segment(self._take(1))
        elif finds[0].cut:
            if finds[0].rest:
                fitting = span * survey.room * FILL_PERCENT // (100 * max(survey.spent, 1))
                self._span = self._widest if inner_follows else min(max(fitting, 1), self._widest)
                self._rest = finds[0].rest
            yield Segment(
                self._take(max(finds[0].end, 1)), finds[0].part is not None, rest, True, survey.spent
            )
        else:
            opened = max((find.end for find in finds if find.part), default=0)
            if opened:
                yield Segment(self._take(opened), True, rest, inflated=survey.spent)
            if finds[-1].end > opened:
                yield Segment(self._take(finds[-1].end - opened))

    def _narrower(self, finds: list[Find] | None) -> int:
        """Return a better span, or 0. Inner streams are kept whole if they can be, so that copies match."""
        rest = finds[0].rest if finds else None
        if finds is None or (isinstance(rest, StreamRest) and rest.inner is not None):
            span = self._survey.cut_before_inner()
            if 0 < span < self._span:
                self._stops_before_inner = True
                return span
        return self._span // 2 if finds is None else 0

    def _gathered(self, data: bytes, scope: Scope) -> list[Find] | None:
        """Return the first find and its whole neighbours, or None if there is no room for the first.

        A stream that must be cut starts a segment, so that all copies of a file are cut alike.
        """
        finds: list[Find] = []
        self._survey.spent = 0
        try:
            for find in self._survey.finds(data, self._rest, scope):
                if finds and find.cut:
                    break
                finds.append(find)
                if find.end >= self._widest // 2:
                    break
        except OutOfRoomError:
            return finds or None
        return finds
