"""What a survey finds: parts within parts, and how to go on with those that the data's end cuts short.

A part that is resumed gets a *carry*: a few made-up bytes which, with the rest of the part, look like a whole
one. So only the survey knows of cuts. The decoder restores the carry too, and drops it.
"""

from typing import NamedTuple, TypeAlias


class Stream(NamedTuple):
    """A deflate stream. Its content is the history, then its plain bytes."""

    script: bytes
    history: int
    carry_bits: int
    cut: bool
    trailer: int  # GZIP or ZLIB if the part includes that wrapper's checksum, else BARE
    match_bits: int
    window_bits: int


class Chunks(NamedTuple):
    """A PNG's IDAT chunks. Its content is their data."""

    record: bytes


class Rows(NamedTuple):
    """Filtered rows of a PNG. Its content is a PNM image."""

    record: bytes
    width: int  # in bytes
    step: int  # bytes in a pixel
    height: int


class Part(NamedTuple):
    start: int
    end: int
    form: Stream | Chunks | Rows
    content: bytes
    inner: tuple["Part", ...] = ()  # the parts within the content


class Image(NamedTuple):
    """A PNG's rows, or those of one pass if it is interlaced."""

    width: int  # in pixels; in bytes where several pixels share one
    height: int
    channels: int
    sample_bytes: int


class RowsRest(NamedTuple):
    images: tuple[Image, ...]  # the first one's height counts the rows in the carry
    carry: bytes = b""


class StreamRest(NamedTuple):
    inner: "Rest | None"
    wrapper: int
    carry: bytes = b""
    first_bit: int = 0  # of the carry
    history: bytes = b""
    window_bits: int = 15


class ChunksRest(NamedTuple):
    inner: "Rest | None"
    carry: bytes = b""
    lead: int = 0  # bytes of the chunks' data that come before `inner`


Rest: TypeAlias = RowsRest | StreamRest | ChunksRest
