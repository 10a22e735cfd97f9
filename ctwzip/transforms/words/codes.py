"""Replace words by their codes, and back. `docs/methods/words.md` has the rules."""

import functools
import os

from ctwzip.dictionary import Dictionary, is_kept, remembered, use_once
from ctwzip.errors import CorruptError
from ctwzip.kernels import INDEX_WORDS, RESTORE_WORDS, SHORTEN_WORDS
from ctwzip.native import Buffer
from ctwzip.transforms.words.layout import CODES, KEY_SLOTS, Index

VOCABULARY = os.path.join(os.path.dirname(__file__), "vocabulary.txt")
MAX_GROWTH = 2  # if every byte needs an escape
MEMORY = 1 << 20  # a codebook takes less


class Codebook:
    """A vocabulary, indexed in both directions."""

    def __init__(self, vocabulary: bytes) -> None:
        self._index = Index(vocabulary, Buffer(4 * CODES), Buffer(8 * KEY_SLOTS), Buffer(4 * KEY_SLOTS))
        INDEX_WORDS(self._index)

    def shorten(self, plain: bytes | Buffer) -> Buffer:
        coded = Buffer(MAX_GROWTH * len(plain))
        return coded.part(0, SHORTEN_WORDS(self._index, plain, coded))

    def saving(self, plain: bytes) -> int:
        return len(plain) - len(self.shorten(plain))

    def restore(self, coded: bytes | Buffer, plain: Buffer) -> int:
        """Write to the start of `plain`, and return how many bytes that were."""
        if (size := RESTORE_WORDS(self._index, coded, plain)) < 0:
            raise CorruptError("a block's word codes are malformed, or stand for too many bytes")
        return size


@functools.cache
def standard() -> Codebook:
    with open(VOCABULARY, "rb") as file:
        return Codebook(file.read())


def in_word_codes(dictionary: Dictionary | None) -> Dictionary | None:
    """Return the dictionary for a model that reads word codes."""
    if dictionary is None:
        return None
    coded = remembered(
        dictionary, "codes", lambda: Dictionary(bytes(standard().shorten(dictionary.data).view))
    )
    if not is_kept(dictionary):
        use_once(coded)
    return coded
