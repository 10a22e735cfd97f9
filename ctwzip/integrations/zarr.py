"""The codec for Zarr format 3, which Zarr finds through an entry point."""

import asyncio
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from ctwzip.integrations import chunks
from ctwzip.integrations.extras import needs_extra

with needs_extra("zarr"):
    from zarr.abc.codec import BytesBytesCodec

if TYPE_CHECKING:
    from zarr.core.array_spec import ArraySpec
    from zarr.core.buffer import Buffer

__all__ = ["CTWCodec"]


def _typed(chunk: "Buffer", spec: "ArraySpec") -> Any:
    """Give a chunk's bytes their item type and shape again, unless another codec has changed their number.

    Zarr does not tell the byte order, so this takes its default. A wrong type costs size, never data.
    """
    data = chunk.as_numpy_array()
    described: Any = spec.dtype  # in Zarr 3.0, NumPy's own type
    item_type = described.to_native_dtype() if hasattr(described, "to_native_dtype") else described
    if item_type.hasobject or data.nbytes != math.prod(spec.shape) * item_type.itemsize:
        return data
    return data.view(item_type.newbyteorder("<")).reshape(spec.shape)


@dataclass(frozen=True)
class CTWCodec(BytesBytesCodec):
    """Compresses each chunk at `level`, from 1 to 10."""

    is_fixed_size = False

    level: int = chunks.DEFAULT_LEVEL

    def __post_init__(self) -> None:
        object.__setattr__(self, "level", chunks.checked_level(self.level))

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        return cls(**data.get("configuration", {}))

    def to_dict(self) -> dict[str, Any]:
        return {"name": chunks.CODEC_NAME, "configuration": {"level": self.level}}

    async def _encode_single(self, chunk: "Buffer", spec: "ArraySpec") -> "Buffer":
        packed = await asyncio.to_thread(chunks.encode, _typed(chunk, spec), self.level)
        return spec.prototype.buffer.from_bytes(packed)

    async def _decode_single(self, chunk: "Buffer", spec: "ArraySpec") -> "Buffer":
        return spec.prototype.buffer.from_bytes(await asyncio.to_thread(chunks.decode, chunk.to_bytes()))

    def compute_encoded_size(self, input_byte_length: int, chunk_spec: "ArraySpec") -> int:
        raise NotImplementedError("a compressed size depends on the data")
