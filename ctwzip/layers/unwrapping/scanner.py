"""Cut the input into ordinary bytes, and segments whose parts can be restored on their own."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ctwzip.layers.unwrapping.base import LOOKAHEAD, Part, Resumption
from ctwzip.layers.unwrapping.survey import Survey

SLICE = 1 << 17  # bytes that are searched at a time
MAX_EXPANSION = 256  # bytes of content for each original byte; deflate itself reaches 1,032
FIRST_ALLOWANCE = 32  # in rooms: what may be unwrapped before the input has earned any


class Segment(NamedTuple):
    original: bytes
    parts: Sequence[Part] = ()
    contents: int = 0  # their size, at all depths


class Scanner:
    """A segment has at most `room` bytes, and as many of contents at each depth.

    Where segments start and end depends on the input alone, and not on how it is fed.
    """

    def __init__(self, room: int) -> None:
        self._room, self._survey = room, Survey(room)
        self._held = bytearray()
        self._is_at_part = False  # as far as can be told before a whole room is held
        self._resumption: Resumption | None = None
        self._allowance = FIRST_ALLOWANCE * room

    def feed(self, data: bytes | memoryview) -> Iterator[Segment]:
        """Take `data` as the iterator is consumed."""
        view = memoryview(data)
        for start in range(0, len(view), SLICE):
            self._held += view[start : start + SLICE]
            yield from self._segments(is_final=False)

    def finish(self) -> Iterator[Segment]:
        return self._segments(is_final=True)

    def _segments(self, is_final: bool) -> Iterator[Segment]:
        while len(self._held) > (0 if is_final else self._room if self._is_at_part else LOOKAHEAD):
            if self._allowance < 0:
                self._is_at_part, self._resumption = False, None
                yield Segment(self._take(-(self._allowance // MAX_EXPANSION)))
                continue
            with memoryview(self._held) as view:
                data = bytes(view[: self._room if self._is_at_part else SLICE + LOOKAHEAD])
            goes_on = len(data) < len(self._held) or not is_final
            settled = len(data) - LOOKAHEAD * goes_on
            place = 0 if self._resumption else self._survey.first_place(data)
            if place:
                self._is_at_part = place < settled
                yield Segment(self._take(min(place, settled)))
            elif self._is_at_part:
                yield from self._surveyed(data, goes_on, settled)
            else:
                self._is_at_part = True

    def _surveyed(self, data: bytes, goes_on: bool, settled: int) -> Iterator[Segment]:
        parts, stop, self._resumption = self._survey.run(data, self._resumption, goes_on)
        self._allowance -= sum(self._survey.spent)
        self._is_at_part = self._resumption is not None
        end = parts[-1].opening.end if parts else 0
        if parts:
            yield Segment(self._take(end), parts, sum(self._survey.spent))
        if rest := (stop if self._resumption else max(min(stop, settled), end, 1)) - end:
            yield Segment(self._take(rest))

    def _take(self, size: int) -> bytes:
        with memoryview(self._held) as view:
            taken = bytes(view[:size])
        del self._held[:size]
        self._allowance += MAX_EXPANSION * len(taken)
        return taken
