"""The interface of an unwrapper.

A wrapping may be longer than a segment. It is then *cut*, and *resumed* with a *carry*: a few made-up bytes
which, with the rest, look like a whole one. The decoder restores the carry too and drops it, so it knows of
no cuts.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from ctwzip.coding.varint import FieldReader
from ctwzip.layers.base import Hint, Items, Scans

# Unwrapper ids: the byte that closes a part. Never reuse one. The last marks nothing, and is never written.
DEFLATE, PNG_CHUNKS, PNG_ROWS, APNG_CHUNKS, BASE64, ASCII85, JPEG = *range(2, 8), 256
LOOKAHEAD = 256  # `find` may miss what begins this near the data's end


class Resumption(NamedTuple):
    """Says that a wrapping begins, or goes on, at some place."""

    unwrapper: int
    state: Any = None  # the unwrapper's own. None where it has been found
    carry: bytes = b""
    inner: "Resumption | None" = None  # for the start of its content


class Opening(NamedTuple):
    """What an unwrapper made of some data. With nothing but `stop`, there was no wrapping."""

    stop: int  # of what it has read
    start: int = 0  # of what it can restore
    end: int = 0
    content: bytes = b""
    facts: Any = None  # for `describe`
    lead: int = 0  # bytes of the content that were in the last piece too
    inner: Resumption | None = None
    hint: Items | Scans | None = None  # of the content, which is then not searched
    is_cut: bool = False  # by the limit, or by the end of data that goes on
    following: Resumption | None = None  # at `stop`


class Note(NamedTuple):
    record: bytes | None  # all that `restore` needs beside the content. None leaves the bytes as they are
    gain: float  # a cautious estimate, in bytes
    is_file: bool = False  # the content is worth a look of its own for numbers


class Unwrapper:
    """An instance serves one thread, on contents of at most `room` bytes. It tells `advance` of long work."""

    def __init__(self, room: int, advance: Callable[[int], None]) -> None:
        self.room, self.advance = room, advance

    def find(self, data: bytes, at: int) -> int:
        """Return the first place from `at` on where a wrapping may begin, or else the data's length."""
        return len(data)

    def open(self, data: bytes, at: int, resumption: Resumption, limit: int, goes_on: bool) -> Opening:
        """Undo the wrapping at `at`, where the carry stands. `limit` bounds the content, without the lead."""
        raise NotImplementedError

    def describe(self, opening: Opening, original: bytes, gain: float, hints: Sequence[Hint]) -> Note | None:
        """Return None if opening cannot pay, given the gain and the hints of the parts within."""
        return Note(opening.facts, 0)

    def restore(self, content: bytes, record: FieldReader) -> tuple[Iterable[bytes], int]:
        """Return the original bytes in pieces, and the length of the carry. Or raise CorruptError."""
        raise NotImplementedError


class Part(NamedTuple):
    """A wrapping, with its place in the data around it, and the parts within its content."""

    unwrapper: int
    opening: Opening
    inner: Sequence["Part"] = ()
