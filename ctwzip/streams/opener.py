"""Open the deflate streams of the input on the pool's threads, and pass everything on in order."""

from collections import deque
from collections.abc import Iterable, Iterator

from ctwzip.streams.pool import Cost, Pool
from ctwzip.transforms import deflate
from ctwzip.transforms.deflate import Opened, Segment

_SHARE_OF_PROGRESS = 4  # opening a segment counts as a quarter of the work on it


class Opener:
    """Yields (original bytes, their opened form or None). No segment has more than `limit` plain bytes."""

    def __init__(self, limit: int, pool: Pool[None, Opened | None]) -> None:
        self._limit, self._pool = limit, pool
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

    def _oldest(self) -> tuple[bytes, Opened | None]:
        segment = self._waiting.popleft()
        self._waiting_size -= len(segment.original)
        return segment.original, self._pool.pop() if segment.has_streams else None
