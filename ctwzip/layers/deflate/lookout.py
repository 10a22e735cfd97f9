"""Look for the first deflate stream in data that mostly has none."""

import zlib

from ctwzip.kernels import SCREEN_STREAMS
from ctwzip.layers.deflate.inflater import Inflater
from ctwzip.layers.deflate.kernels import layout
from ctwzip.layers.deflate.kernels.layout import CHANCE_BYTES, CHANCE_OUTPUT

# Text has a zlib header by chance now and then, as in "(S". Python may dismiss so many of those.
FREE_DISMISSALS, BYTES_PER_DISMISSAL = 64, 1 << 13


class Lookout:
    """The inflater takes seconds to compile, so it is not loaded until the data calls for it."""

    def __init__(self) -> None:
        self._inflater: Inflater | None = None
        self._passed = self._dismissed = 0

    def search(self, data: bytes, final: bool) -> tuple[int, bool]:
        """Return how many bytes come before any stream, and whether one is known to follow them.

        Unless `final`, the bytes after that many are given again, with more behind them.
        """
        at = 0
        while self._inflater is None:
            at = SCREEN_STREAMS(data, at)
            if len(data) - at < (layout.SIGNATURE_BYTES if final else CHANCE_BYTES):
                self._passed += at
                return len(data) if final else at, False
            affordable = self._dismissed < FREE_DISMISSALS + (self._passed + at) // BYTES_PER_DISMISSAL
            if affordable and _is_chance(data[at : at + CHANCE_BYTES]):
                at, self._dismissed = at + 1, self._dismissed + 1
            else:
                self._inflater = Inflater(CHANCE_OUTPUT)
        status, report = self._inflater.search(data, at)
        if status == layout.NOTHING:
            return len(data) if final else report.signature, False
        return report.signature, status != layout.STARVED or final


def _is_chance(start: bytes) -> bool:
    """Is this a zlib header with no stream behind it? Every zlib agrees on which streams are valid."""
    try:
        if start[0] & 15 == zlib.DEFLATED:
            zlib.decompressobj(-zlib.MAX_WBITS).decompress(start[2:])
    except zlib.error:
        return True
    return False
