"""The index of members, to bytes and back. docs/methods/members.md specifies it."""

import itertools
import struct
from collections.abc import Iterator

from ctwzip.archive.headers import TarError
from ctwzip.archive.member import KINDS, NAME_CODEC, SECTOR, TYPE_FLAGS, Member, sectors
from ctwzip.errors import CorruptError, LimitError
from ctwzip.pipeline.decoder import NO_END

MAX_PAGE_TEXT = 1 << 20
MAX_SHARED = 255  # bounds the names that a page can stand for
MAX_PAYLOAD_SIZE = 1 << 26

_FULL_PAGE_TEXT = 750_000  # with one more member it still fits a block of bzip2
_PAGE_SIZE = struct.Struct("<I")
_COLUMNS = 8
_MAX_DIGITS = 20
_NUMBER_LIMIT = 1 << 63


class MemberIndexWriter:
    """Takes members in order. A page is compressed once it is full, so memory stays small."""

    def __init__(self) -> None:
        self._payload = bytearray()
        self._rows: list[list[bytes]] = []
        self._text_size = 0
        self._name = b""

    def add(self, member: Member, stop: int) -> None:
        """`stop` is where the next member begins, or the tar ends."""
        name, target = member.name.encode(*NAME_CODEC), member.target.encode(*NAME_CODEC)
        shared = _shared_size(self._name[:MAX_SHARED], name)
        extra = (stop - member.offset) // SECTOR - 1 - sectors(member.size)
        numbers = (shared, member.size, extra, member.mode, member.mtime)
        row = b"%b\0%b\0%b\0%d\0%d\0%d\0%d\0%d" % (name[shared:], target, TYPE_FLAGS[member.kind], *numbers)
        self._rows.append(row.split(b"\0"))
        self._text_size += len(row) + 1
        self._name = name
        if self._text_size >= _FULL_PAGE_TEXT:
            self._end_page()

    def payload(self) -> bytes:
        if self._rows:
            self._end_page()
        return bytes(self._payload)

    def _end_page(self) -> None:
        import bz2

        page = bz2.compress(b"\0".join(itertools.chain.from_iterable(zip(*self._rows, strict=True))))
        self._payload += _PAGE_SIZE.pack(len(page)) + page
        self._rows, self._text_size, self._name = [], 0, b""
        if len(self._payload) > MAX_PAYLOAD_SIZE:
            raise LimitError("the tar has too many members for an index")


def _shared_size(one: bytes, other: bytes) -> int:
    size = min(len(one), len(other))
    difference = int.from_bytes(one[:size]) ^ int.from_bytes(other[:size])
    return size - (difference.bit_length() + 7) // 8


def read_index(payload: bytes, tar: range) -> Iterator[Member]:
    """Yield the members of the tar that lies at these offsets, holding one page at a time.

    Where damage hides the tar's size, they end at NO_END.
    """
    return itertools.chain.from_iterable(_pages(payload, tar))


def disagreement(cause: str) -> TarError:
    return TarError(f"the index of members disagrees with the tar: {cause}")


def _pages(payload: bytes, tar: range) -> Iterator[Iterator[Member]]:
    position, offset = 0, tar.start
    while position < len(payload):
        try:
            (size,) = _PAGE_SIZE.unpack_from(payload, position)
            position += _PAGE_SIZE.size + size
            if position > len(payload):
                raise ValueError
            members, offset = _parse_page(_page_text(payload[position - size : position]), offset)
        except (ValueError, KeyError, OSError, struct.error):
            raise CorruptError("the index of members is malformed") from None
        if offset > tar.stop:
            break
        if position < len(payload) or tar.stop in (offset, NO_END):
            yield members
    if tar.stop not in (offset, NO_END):
        raise disagreement("their sizes differ")


def _page_text(page: bytes) -> bytes:
    import bz2

    decompressor = bz2.BZ2Decompressor()
    text = decompressor.decompress(page, MAX_PAGE_TEXT + 1)
    if len(text) > MAX_PAGE_TEXT or not decompressor.eof or decompressor.unused_data:
        raise ValueError
    return text


def _parse_page(text: bytes, offset: int) -> tuple[Iterator[Member], int]:
    """Return the members, and the offset after them. Whole columns at once are what makes listing quick."""
    fields = text.split(b"\0")
    count, rest = divmod(len(fields), _COLUMNS)
    if rest:
        raise ValueError
    endings, targets, flags, *numbers = (fields[at : at + count] for at in range(0, len(fields), count))
    shared = _numbers(numbers[0], range(MAX_SHARED + 1))
    sizes = _numbers(numbers[1], range(_NUMBER_LIMIT))
    extras = _numbers(numbers[2], range(-_NUMBER_LIMIT, _NUMBER_LIMIT))
    modes = _numbers(numbers[3], range(0o10000))
    mtimes = _numbers(numbers[4], range(-_NUMBER_LIMIT, _NUMBER_LIMIT))
    name = b""
    names = [name := name[:length] + ending for length, ending in zip(shared, endings, strict=True)]
    spans = [SECTOR * (1 + extra - -size // SECTOR) for size, extra in zip(sizes, extras, strict=True)]
    if min(spans) <= 0:
        raise ValueError
    *offsets, stop = itertools.accumulate(spans, initial=offset)
    kinds = list(map(KINDS.__getitem__, flags))
    rows = zip(_decoded(names), kinds, sizes, modes, mtimes, _decoded(targets), offsets, strict=True)
    return map(tuple.__new__, itertools.repeat(Member), rows), stop


def _numbers(column: list[bytes], allowed: range) -> list[int]:
    distinct = list(set(column))  # most columns hold few different values
    if b"".join(distinct).strip(b"-0123456789") or max(map(len, distinct)) > _MAX_DIGITS:
        raise ValueError
    repetitive = 4 * len(distinct) < len(column)
    values = list(map(int, distinct if repetitive else column))
    if min(values) not in allowed or max(values) not in allowed:
        raise ValueError
    return list(map(dict(zip(distinct, values, strict=True)).__getitem__, column)) if repetitive else values


def _decoded(column: list[bytes]) -> list[str]:
    return b"\0".join(column).decode(*NAME_CODEC).split("\0")
