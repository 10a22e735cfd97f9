"""Run the corrector: from a stream's script to its corrections, and from those to the stream's bits."""

import struct
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ctwzip.errors import CorruptError
from ctwzip.kernels import CORRECT
from ctwzip.layers.deflate.kernels import layout
from ctwzip.layers.deflate.kernels.layout import Settings, Standing
from ctwzip.layers.deflate.profiles import Profile
from ctwzip.native import Buffer

STANDING = struct.Struct(f"{len(Standing._fields)}q")
START = struct.Struct(f"{len(Standing._fields) + len(Settings._fields)}q")
STEP = 1 << 13  # plain bytes a call: on the worst data, the deepest search takes a fraction of a second
NO_LIMIT = 1 << 62
CUT = 3  # how a stream ends, if not as a BARE, GZIP or ZLIB one


class Stream(NamedTuple):
    """What is known of a stream beside its content, which is the history and then its own bytes."""

    script: bytes
    history: int
    carry_bits: int
    ending: int  # GZIP or ZLIB if that wrapper's checksum is included; BARE; or CUT
    match_bits: int
    window_bits: int
    has_flushes: bool

    @property
    def is_cut(self) -> bool:
        return self.ending == CUT


class Corrector:
    """Works on one stream at a time, of at most `room` bytes in either form."""

    def __init__(self, room: int) -> None:
        self._plain, self._output = Buffer(room + layout.SLACK), Buffer(room + layout.SLACK)
        self._tokens, self._state = Buffer(4 * room + 4), Buffer(layout.STATE_BYTES)
        self._size = 0

    def load(self, plain: bytes) -> None:
        self._size = len(plain)
        self._plain.view[: len(plain)] = plain

    def encoding(self, stream: Stream, profile: Profile, max_misses: int = NO_LIMIT) -> Iterator[Standing]:
        """Code the corrections of the loaded stream in steps. They may be abandoned at any one."""
        start = Standing(False, stream.is_cut, self._size, max_misses, stream.history, 0, 0, 0)
        return self._steps(start, profile, stream.script, self._output, b"")

    def code(self, last: Standing) -> bytes | None:
        """Return the corrections that `encoding` has finished, unless they overflowed."""
        fits = last.code_size <= len(self._output)
        return bytes(self._output.view[: last.code_size]).rstrip(b"\0") if fits else None

    def decode(
        self,
        code: bytes,
        profile: Profile,
        history: int,
        first_bit: int,
        cut: bool,
        advance: Callable[[int], None],
    ) -> bytes:
        """Return the whole bytes of the loaded stream, which starts at `first_bit` of the first."""
        before = Standing(True, cut, self._size, NO_LIMIT, history, 0, 0, first_bit)
        for standing in self._steps(before, profile, self._tokens, code, self._output):
            advance(standing.position - before.position)
            before = standing
        return bytes(self._output.view[: before.output_bit // 8])

    def _steps(
        self,
        standing: Standing,
        profile: Profile,
        script: Buffer | bytes,
        code: Buffer | bytes,
        output: Buffer | bytes,
    ) -> Iterator[Standing]:
        START.pack_into(self._state.view, 0, *standing, *profile.settings())
        status, first = layout.GOING, True
        while status == layout.GOING:
            status = CORRECT(first, standing.position + STEP, self._plain, script, code, output, self._state)
            if status == layout.INVALID:
                raise CorruptError("a deflate stream's corrections do not fit its plain bytes")
            standing, first = Standing(*STANDING.unpack_from(self._state.view)), False
            yield standing
