"""Another order of the byte values, for text: contexts that begin with like characters sort side by side."""

from ctwzip.kernels import TRANSLATE
from ctwzip.native import Buffer

LETTERS = b"aeiouyhwrlmnsfbpdtgckqjvxz"  # vowels, then consonants roughly by sound
ENDINGS = b"\t\r\n ,.;:!?)"  # what follows a word


def _others(start: int, end: int) -> bytes:
    return bytes(range(start, end)).translate(None, ENDINGS + LETTERS + LETTERS.upper())


ORDER = (
    _others(0, 32)
    + ENDINGS
    + _others(32, 65)
    + LETTERS.upper()
    + _others(65, 97)
    + LETTERS
    + _others(97, 256)
)
PLACES = bytes.maketrans(ORDER, bytes(range(256)))


def to_places(data: Buffer) -> None:
    TRANSLATE(data, PLACES)


def from_places(data: Buffer) -> None:
    TRANSLATE(data, ORDER)
