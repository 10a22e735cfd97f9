"""Open the deflate streams of the input on the pool's threads, and pass everything on in order."""

from collections import deque
from collections.abc import Iterable, Iterator

from ctwzip.layers import deflate
from ctwzip.layers.copies.kernels.layout import DICTIONARY
from ctwzip.layers.deflate import Opened, Segment
from ctwzip.methods import Dictionary
from ctwzip.policy.levels import SHORTEST_COPIES
from ctwzip.runtime.pool import Cost, Pool

_SHARE_OF_PROGRESS = 4  # opening a segment counts as a quarter of the work on it
# Where streams are a small share of the input, a few flat pictures could take longer than all the rest.
_SMALL_SHARE, _EXPANSION_OF_RARE_PICTURES = 4, 4  # a quarter; four times


class Opener:
    """Yields (original bytes, their opened form or None). No segment has more than `limit` plain bytes."""

    def __init__(self, limit: int, pool: Pool[None, Opened | None], dictionary: Dictionary | None) -> None:
        self._limit, self._pool, self._dictionary = limit, pool, dictionary
        self._size = self._size_with_streams = 0  # of the input so far
        self._scanner = deflate.Scanner(limit)
        self._waiting: deque[Segment] = deque()
        self._waiting_size = 0

    def feed(self, data: bytes | memoryview) -> Iterator[tuple[bytes, Opened | None]]:
        return self._pass_on(self._scanner.feed(data))

    def finish(self) -> Iterator[tuple[bytes, Opened | None]]:
        yield from self._pass_on(self._scanner.finish())
        while self._waiting:
            yield self._oldest()

    def _pass_on(self, segments: Iterable[Segment]) -> Iterator[tuple[bytes, Opened | None]]:
        for segment in segments:
            size = len(segment.original)
            self._size += size
            self._size_with_streams += size * segment.has_streams
            if segment.has_streams and (
                self._is_rare_and_flat(segment) or self._is_in_dictionary(segment.original)
            ):
                segment = Segment(segment.original)
            if segment.has_streams:
                cost = Cost(
                    deflate.memory_needed(size, self._limit // 2), size, size, size // _SHARE_OF_PROGRESS
                )
                while not self._pool.has_room(cost):
                    yield self._oldest()
                self._pool.submit(None, cost, deflate.open_segment, segment, self._limit, alone=True)
            self._waiting.append(segment)
            self._waiting_size += size
            while self._waiting and (
                not self._waiting[0].has_streams or self._waiting_size > 4 * self._limit
            ):
                yield self._oldest()

    def _is_rare_and_flat(self, segment: Segment) -> bool:
        is_rare = _SMALL_SHARE * self._size_with_streams < self._size
        is_flat = segment.inflated > _EXPANSION_OF_RARE_PICTURES * len(segment.original)
        return is_rare and is_flat and segment.may_hold_pictures

    def _is_in_dictionary(self, data: bytes) -> bool:
        """A dictionary's streams stay closed, so only closed ones can be copied from it."""
        if self._dictionary is None:
            return False
        from ctwzip.pipeline.block.copying import search

        copies = search(data, SHORTEST_COPIES[-1], self._dictionary)
        rows = zip(copies.lengths, copies.sources, strict=True)
        return 2 * sum(length for length, source in rows if source == DICTIONARY) > len(data)

    def _oldest(self) -> tuple[bytes, Opened | None]:
        segment = self._waiting.popleft()
        self._waiting_size -= len(segment.original)
        return segment.original, self._pool.pop() if segment.has_streams else None
