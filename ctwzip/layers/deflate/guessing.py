"""Find the profile that predicts a stream best. This is the encoder's business alone."""

import struct
from collections.abc import Callable, Iterable, Iterator

from ctwzip.layers.deflate.corrections import NO_LIMIT, Corrector, Stream
from ctwzip.layers.deflate.kernels import layout
from ctwzip.layers.deflate.kernels.layout import Standing
from ctwzip.layers.deflate.profiles import FILTERED, FLUSHED, MEMORIES, NARROW, RUNS, WIDE, Profile

# The right profile misses a token only around a flush or a cut: once in this many plain bytes at most.
BYTES_PER_MISS = 4096
RACE_MISSES = 4  # zlib's settings are compared by how far they get with this many
SAMPLE = 1 << 15  # plain bytes on which profiles are compared, beyond where the first guess failed
DEEP_TRIES, DEEP_HANDICAP = 1024, 1.05  # a search this deep is slow to restore, so it must clearly win

ZLIB_LEVELS = (6, 9, 1, 5, 4, 7, 8, 3, 2)  # the commonest first

# For other encoders, one profile of each family is tried, then the relatives of the best.
FAMILIES = {
    Profile(9): [Profile(17, NARROW, 9), Profile(16, NARROW, 9), Profile(15, NARROW, 9)],
    Profile(17, WIDE, 9): [Profile(16, WIDE, 9), Profile(6, WIDE, 9), Profile(5, WIDE, 9)],
    Profile(13, WIDE, 9): [Profile(effort, WIDE, 9) for effort in (14, 12, 11, 10, 1)],
    Profile(1): [Profile(2), Profile(3), Profile(4), Profile(1, WIDE, 9), Profile(10, WIDE, 9)],
}


class Guesser:
    """Neighbouring streams mostly come from one encoder, so the last winner is tried first.

    Unless that is all but perfect, the stream alone decides, so that copies of a file stay copies.
    """

    def __init__(self, room: int, advance: Callable[[int], None]) -> None:
        self._corrector, self._advance = Corrector(room), advance
        self._favourite = Profile(ZLIB_LEVELS[0])

    def corrections(self, stream: Stream, plain: bytes) -> tuple[Profile, bytes | None]:
        self._corrector.load(plain)
        done = stream.history
        for guessed in (False, True):
            for standing in self._corrector.encoding(stream, self._favourite):
                self._advance(max(standing.position - done, 0))
                done = max(standing.position, done)
                if not guessed and standing.misses > done // BYTES_PER_MISS:
                    self._favourite = self._best(stream, done + SAMPLE + stream.history)
                    break
            else:
                break
        return self._favourite, self._corrector.code(standing)

    def _best(self, stream: Stream, until: int) -> Profile:
        reached = {}
        for profile in _settings_of_zlib(stream):
            standing = self._trial(stream, profile, until, max_misses=RACE_MISSES)
            if standing.misses == 0:
                return profile
            reached[profile] = standing.position, -standing.misses
        sizes: dict[Profile, int] = {}
        self._compare(stream, FAMILIES, until, sizes)
        relatives = FAMILIES[min(sizes, key=sizes.__getitem__)]
        self._compare(stream, [max(reached, key=reached.__getitem__), *relatives], until, sizes)
        return min(sizes, key=lambda profile: sizes[profile] * _handicap(profile))

    def _compare(
        self, stream: Stream, profiles: Iterable[Profile], until: int, sizes: dict[Profile, int]
    ) -> None:
        """Add each profile's size of code to `sizes`, or a size from which it could no longer win."""
        for profile in profiles:
            if profile not in sizes:
                shortest = min(sizes.values(), default=NO_LIMIT)
                bound = int(shortest * DEEP_HANDICAP)
                sizes[profile] = self._trial(stream, profile, until, max_code=bound).code_size

    def _trial(
        self,
        stream: Stream,
        profile: Profile,
        until: int,
        max_misses: int = NO_LIMIT,
        max_code: int = NO_LIMIT,
    ) -> Standing:
        for standing in self._corrector.encoding(stream, profile, max_misses):
            self._advance(0)
            if standing.position >= until or standing.misses >= max_misses or standing.code_size > max_code:
                break
        return standing


def _handicap(profile: Profile) -> float:
    return DEEP_HANDICAP if profile.settings().tries >= DEEP_TRIES else 1


def _settings_of_zlib(stream: Stream) -> Iterator[Profile]:
    # zlib ends a block when a buffer is full, whose size gives its memLevel away. gzip's is that of level 9.
    first_block = struct.unpack_from(f"{layout.SHORT_HEAD}i", stream.script)[layout.SIZE]
    memories = [memory for memory in MEMORIES if first_block == (64 << memory) - 1]
    for memory in dict.fromkeys([*memories, 8, 9]):
        yield from (Profile(level, memory=memory, window_bits=stream.window_bits) for level in ZLIB_LEVELS)
        yield from (Profile(level, FILTERED, memory, stream.window_bits) for level in ZLIB_LEVELS[:2])
        yield from (
            Profile(level, FLUSHED, memory, stream.window_bits) for level in ZLIB_LEVELS * stream.has_flushes
        )
        yield from (Profile(11, RUNS, memory), Profile(0, memory=memory))
