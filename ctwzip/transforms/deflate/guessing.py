"""Find the profile that predicts a stream best. This is the encoder's business alone."""

import struct
from collections.abc import Callable, Iterator

from ctwzip.transforms.deflate.corrections import Corrector
from ctwzip.transforms.deflate.kernels import layout
from ctwzip.transforms.deflate.parts import Stream
from ctwzip.transforms.deflate.profiles import FILTERED, MEMORIES, NARROW, RUNS, WIDE, Profile

# The right profile misses a token only around a flush or a cut: a few, and one in this many plain bytes.
FEW_MISSES, BYTES_PER_MISS = 2, 4096
SAMPLE = 1 << 15  # plain bytes on which profiles are compared, beyond where the first guess failed

ZLIB_LEVELS = (6, 9, 1, 5, 4, 7, 8, 3, 2)  # the commonest first
OTHERS = (
    *(Profile(effort, NARROW, 9) for effort in (15, 13, 14, 12, 11, 10)),
    *(Profile(effort, WIDE, 9) for effort in (15, 13, 14, 12, 11, 10, 6, 5)),
    Profile(10, RUNS),
    Profile(0),
)


class Guesser:
    """Neighbouring streams mostly come from one encoder, so the last winner is tried first."""

    def __init__(self, room: int) -> None:
        self._corrector, self._favourite = Corrector(room), Profile(ZLIB_LEVELS[0])

    def corrections(
        self, stream: Stream, plain: bytes, advance: Callable[[int], None]
    ) -> tuple[Profile, bytes | None]:
        corrector = self._corrector
        corrector.load(plain)
        done = stream.history
        for standing in corrector.encoding(stream, self._favourite):
            advance(standing.position - done)
            done = standing.position
            if standing.misses > FEW_MISSES * (done > SAMPLE) + done // BYTES_PER_MISS:
                break
        else:
            return self._favourite, corrector.code(standing)
        self._favourite = self._best(stream, done + SAMPLE + stream.history, advance)
        for standing in corrector.encoding(stream, self._favourite):
            advance(max(standing.position - done, 0))
            done = max(standing.position, done)
        return self._favourite, corrector.code(standing)

    def _best(self, stream: Stream, until: int, advance: Callable[[int], None]) -> Profile:
        """Return the profile with the shortest code up to `until`. A trial ends once it cannot win."""
        best, shortest = self._favourite, float("inf")
        for profile in dict.fromkeys([self._favourite, *_candidates(stream)]):
            for standing in self._corrector.encoding(stream, profile):
                advance(0)
                if standing.position >= until or standing.code_size > shortest:
                    break
            if standing.misses == 0:
                return profile
            if standing.code_size < shortest:
                best, shortest = profile, standing.code_size
        return best


def _candidates(stream: Stream) -> Iterator[Profile]:
    # zlib ends a block when a buffer is full whose size gives its memLevel away. gzip's is that of level 9.
    first_block = struct.unpack_from(f"{layout.SHORT_HEAD}i", stream.script)[layout.SIZE]
    memories = [memory for memory in MEMORIES if first_block == (64 << memory) - 1]
    for memory in dict.fromkeys([*memories, 8, 9]):
        yield from (Profile(level, memory=memory, window_bits=stream.window_bits) for level in ZLIB_LEVELS)
        yield from (Profile(level, FILTERED, memory, stream.window_bits) for level in ZLIB_LEVELS[:2])
    yield from OTHERS
