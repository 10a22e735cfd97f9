"""The encoders that the matcher can imitate. A stream's record names one in two bytes."""

from typing import NamedTuple

from ctwzip.errors import CorruptError
from ctwzip.layers.deflate.kernels.layout import MIN_MATCH, WINDOW, Settings

# (good, lazy, nice, tries, greedy). The first ten are the levels of zlib and gzip.
EFFORTS = [
    (0, 0, 0, 0, 1),
    (4, 4, 8, 4, 1),
    (4, 5, 16, 8, 1),
    (4, 6, 32, 32, 1),
    (4, 4, 16, 16, 0),
    (8, 16, 32, 32, 0),
    (8, 16, 128, 128, 0),
    (8, 32, 128, 256, 0),
    (32, 128, 258, 1024, 0),
    (32, 258, 258, 4096, 0),
    (258, 0, 258, 1, 1),
    (258, 258, 258, 1, 1),
    (258, 258, 258, 2, 1),
    (258, 258, 258, 4, 1),
    (258, 258, 258, 32, 1),
    (258, 258, 258, 256, 1),
    (258, 258, 258, 32, 0),
    (258, 258, 258, 256, 0),
]

# zlib's default and its strategy for filtered images; runs only; hashes of 3 or 4 bytes in a whole window;
# and zlib with full flushes, after which it has forgotten all.
ZLIB, FILTERED, RUNS, NARROW, WIDE, FLUSHED = STYLES = range(6)
SHORTEST = {FILTERED: 6, WIDE: 4}
LOOKAHEAD = 262  # bytes of its window that zlib keeps free
MEMORIES, WINDOW_BITS = range(1, 10), range(9, 16)


class Profile(NamedTuple):
    effort: int
    style: int = ZLIB
    memory: int = 8  # zlib's memLevel
    window_bits: int = 15

    def packed(self) -> bytes:
        return bytes([self.style << 5 | self.effort, self.window_bits << 4 | self.memory])

    @classmethod
    def unpack(cls, packed: bytes | memoryview) -> "Profile":
        (style, effort), (window_bits, memory) = divmod(packed[0], 32), divmod(packed[1], 16)
        if (
            effort >= len(EFFORTS)
            or style not in STYLES
            or memory not in MEMORIES
            or window_bits not in WINDOW_BITS
        ):
            raise CorruptError("a deflate stream names an unknown encoder")
        return cls(effort, style, memory, window_bits)

    def settings(self) -> Settings:
        like_zlib = self.style in (ZLIB, FILTERED, FLUSHED)
        return Settings(
            *EFFORTS[self.effort],
            shortest=SHORTEST.get(self.style, MIN_MATCH),
            hash_width=4 if self.style == WIDE else MIN_MATCH,
            hash_bits=self.memory + 7,
            reach=(1 << self.window_bits) - LOOKAHEAD if like_zlib else 1 if self.style == RUNS else WINDOW,
            first_hashed=int(like_zlib),
            block_tokens=(64 << self.memory) - 1,
            forgets_at_flush=self.style == FLUSHED,
        )
