"""The codec for Zarr format 2, which numcodecs finds through an entry point."""

from typing import Any

from ctwzip.integrations import chunks
from ctwzip.integrations.extras import needs_extra

with needs_extra("zarr"):
    from numcodecs.abc import Codec
    from numcodecs.compat import ensure_contiguous_ndarray, ndarray_copy

__all__ = ["CTW"]


class CTW(Codec):  # type: ignore[misc]
    """Compresses each chunk at `level`, from 1 to 10."""

    codec_id = chunks.CODEC_NAME

    def __init__(self, level: int = chunks.DEFAULT_LEVEL) -> None:
        self.level = chunks.checked_level(level)

    def encode(self, buf: Any) -> bytes:
        array = ensure_contiguous_ndarray(buf, flatten=False)
        return chunks.encode(array if array.flags.c_contiguous else array.T, self.level)

    def decode(self, buf: Any, out: Any = None) -> Any:
        return ndarray_copy(chunks.decode(ensure_contiguous_ndarray(buf).view("u1")), out)
