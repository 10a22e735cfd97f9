"""Method 0, which codes nothing."""

from ctwzip.dictionary import Dictionary
from ctwzip.errors import CorruptError
from ctwzip.methods.base import STORED, Encoded, Recipe
from ctwzip.native.chunked import Progress


class Stored:
    parameters = range(1)

    def describe(self, parameter: int) -> str:
        return "stored"

    def memory_needed(self, parameter: int, size: int, dictionary_size: int) -> int:
        return 2 * size

    def decode(
        self,
        parameter: int,
        payload: bytes,
        size: int,
        dictionary: Dictionary | None,
        progress: Progress | None,
    ) -> bytes:
        if len(payload) != size:
            raise CorruptError("a stored block's two sizes differ")
        if progress:
            progress(size)
        return payload


def as_stored(data: bytes) -> Encoded:
    return Encoded(Recipe(STORED, 0), data, 8.0 * len(data))


METHODS = {STORED: Stored()}
