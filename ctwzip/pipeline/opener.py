"""Open the wrappings of the input on the pool's threads, and pass everything on in order."""

import functools
from collections import deque
from collections.abc import Iterable, Iterator

from ctwzip.layers.unwrapping.restoring import memory_needed
from ctwzip.layers.unwrapping.scanner import Scanner, Segment
from ctwzip.policy import dictionary, unwrapping
from ctwzip.policy.plan import Plan
from ctwzip.policy.unwrapping import Opened
from ctwzip.runtime.pool import Cost, Pool

_SHARE_OF_PROGRESS = 4  # opening a segment counts as a quarter of the work on it
_ROOMS_WAITING = 16


class Opener:
    def __init__(self, plan: Plan, pool: Pool[None, Opened], prepared: dictionary.Prepared) -> None:
        self._room, self._pool, self._scanner = plan.room, pool, Scanner(plan.room)
        self._percent_known = functools.partial(dictionary.percent_known, prepared, plan.shortest_copy)
        self._has_dictionary = bool(prepared.indexed.data and plan.shortest_copy)
        self._size = self._wrapped = 0  # of the input so far
        self._waiting: deque[tuple[bytes, bool]] = deque()  # and whether the pool has it
        self._waiting_size = 0

    def feed(self, data: bytes | memoryview) -> Iterator[Opened]:
        return self._pass_on(self._scanner.feed(data))

    def finish(self) -> Iterator[Opened]:
        yield from self._pass_on(self._scanner.finish())
        while self._waiting:
            yield self._oldest()

    def _pass_on(self, segments: Iterable[Segment]) -> Iterator[Opened]:
        for segment in map(self._worth_opening, segments):
            size = len(segment.original)
            if segment.parts:
                weight = size // _SHARE_OF_PROGRESS * bool(segment.contents)
                cost = Cost(memory_needed(size + segment.contents), size, size, weight)
                while not self._pool.has_room(cost):
                    yield self._oldest()
                self._pool.submit(None, cost, unwrapping.open_segment, segment, self._room, alone=True)
            self._waiting.append((segment.original, bool(segment.parts)))
            self._waiting_size += size
            while self._waiting and (
                not self._waiting[0][1] or self._waiting_size > _ROOMS_WAITING * self._room
            ):
                yield self._oldest()

    def _worth_opening(self, segment: Segment) -> Segment:
        self._size += len(segment.original)
        self._wrapped += sum(part.opening.end - part.opening.start for part in segment.parts)
        parts = unwrapping.without_incidental_pictures(segment.parts, self._size, self._wrapped)
        if self._has_dictionary:
            parts = unwrapping.unknown(segment.original, parts, self._percent_known)
        return segment._replace(parts=parts)

    def _oldest(self) -> Opened:
        original, is_in_pool = self._waiting.popleft()
        self._waiting_size -= len(original)
        return self._pool.pop() if is_in_pool else Opened(original)
