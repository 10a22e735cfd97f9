"""What the codecs of both Zarr formats share: a chunk is one ordinary stream."""

from typing import TYPE_CHECKING, SupportsIndex

import ctwzip

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

# Arrays name their codec by this in their metadata: never change it.
CODEC_NAME = "ctwzip"
DEFAULT_LEVEL = 6


def checked_level(level: object) -> int:
    """Refuse a bad level when the array is defined, not when its first chunk is written."""
    if isinstance(level, bool) or not isinstance(level, SupportsIndex) or not 1 <= int(level) <= 10:
        raise ValueError(f"level must be a whole number from 1 to 10, not {level!r}")
    return int(level)  # JSON takes no numpy integer


# Zarr and Dask already work on many chunks at once, so a chunk gets one thread.
def encode(chunk: "ReadableBuffer", level: int) -> bytes:
    return ctwzip.compress(chunk, level=level, threads=1)


def decode(chunk: "ReadableBuffer") -> bytes:
    return ctwzip.decompress(chunk, threads=1)
