"""The block method that codes nothing."""

from ctwzip.errors import CorruptError
from ctwzip.methods.base import STORED, Context, Encoded, Recipe
from ctwzip.native.chunked import Progress


class Stored:
    parameters = range(1)

    def describe(self, parameter: int) -> str:
        return "stored"

    def memory_needed(self, parameter: int, size: int, dictionary_size: int) -> int:
        return 2 * size

    def fitted(self, parameter: int, size: int) -> int:
        return parameter

    def choices(self, parameter: int) -> range:
        return self.parameters

    def encode(self, parameter: int, data: bytes, context: Context, progress: Progress | None) -> Encoded:
        if progress:
            progress(len(data))
        return as_stored(data)

    def decode(
        self,
        parameter: int,
        payload: bytes,
        size: int,
        context: Context,
        progress: Progress | None,
    ) -> bytes:
        if len(payload) != size:
            raise CorruptError("a stored block's two sizes differ")
        if progress:
            progress(size)
        return payload


def as_stored(data: bytes) -> Encoded:
    return Encoded(Recipe(STORED, 0), data, 8.0 * len(data))
