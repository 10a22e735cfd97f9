"""Join the data of a picture's chunks, which is a zlib stream, and split it again."""

import itertools
import struct
import zlib
from collections.abc import Iterable, Iterator, Sequence

from ctwzip.coding.varint import FieldReader, pack_rows
from ctwzip.errors import CorruptError
from ctwzip.layers.base import Hint
from ctwzip.layers.png import rows
from ctwzip.layers.unwrapping.base import (
    APNG_CHUNKS,
    DEFLATE,
    PNG_CHUNKS,
    PNG_ROWS,
    Note,
    Opening,
    Resumption,
    Unwrapper,
)
from ctwzip.transforms.signatures import Signatures

WORD = 4  # bytes of a chunk's length, name, checksum and sequence number
NAMES = Signatures(b"IHDR", b"IDAT", b"fcTL", b"fdAT")


def _head(length: int, sequence: int | None) -> bytes:
    """What stands before a chunk's `length` bytes of data.

    Those of an animation's later frames are numbered.
    """
    if sequence is None:
        return struct.pack(">I4s", length, b"IDAT")
    return struct.pack(">I4sI", length + WORD & 0xFFFFFFFF, b"fdAT", sequence & 0xFFFFFFFF)


def _checksum(head: bytes, body: bytes) -> int:
    return zlib.crc32(body, zlib.crc32(head[WORD:]))


class Chunks(Unwrapper):
    """IDAT chunks.

    A picture's shape comes from the last header that was seen, which costs only size if wrong.
    """

    id = PNG_CHUNKS
    header: rows.Header | None = None

    def find(self, data: bytes, at: int) -> int:
        found = NAMES.find(data, at + WORD)
        return found - WORD if found < len(data) else found

    def open(self, data: bytes, at: int, resumption: Resumption, limit: int, goes_on: bool) -> Opening:
        if resumption.state:
            return self._join(data, at, resumption.state[0], len(resumption.carry), limit, goes_on)
        name, fields = data[at + WORD : at + 2 * WORD], data[at + 2 * WORD : at + 6 * WORD].ljust(4 * WORD)
        if name == b"IHDR":
            self.header = rows.Header(*struct.unpack_from(">IIBBxxB", fields))
        elif name == b"fcTL" and self.header:
            width, height = struct.unpack_from(">4xII", fields)
            self.header = self.header._replace(width=width, height=height)
        elif self.header:
            images = rows.images_of(self.header)
            inner = Resumption(DEFLATE, inner=Resumption(PNG_ROWS, images) if images else None)
            if name == b"IDAT":
                return self._join(data, at, None, 0, limit, goes_on)._replace(inner=inner)
            return Opening(
                at, following=Resumption(APNG_CHUNKS, (int.from_bytes(fields[:WORD]),), inner=inner)
            )
        return Opening(at)

    def _join(
        self, data: bytes, start: int, sequence: int | None, carried: int, limit: int, goes_on: bool
    ) -> Opening:
        """Join chunks up to the first that is damaged or of another kind.

        A carried one's checksum is not ours.
        """
        at, first, lengths, difference, carry = start, sequence, list[int](), 0, None
        bodies: list[bytes] = []
        while carry is None:
            length = int.from_bytes(data[at : at + WORD]) - WORD * (sequence is not None)
            head = _head(length, sequence)
            body_start, end, horizon = (
                at + len(head),
                at + len(head) + length,
                min(len(data), at + len(head) + limit),
            )
            if body_start > len(data):
                carry, stop = data[at:], len(data)
            elif length < 0 or not data.startswith(head, at):
                break
            elif end + WORD > len(data) or end > horizon:
                # A byte stays behind, so that the decoder sees that the chunk is cut.
                if body := data[body_start : max(min(end - 1, horizon), body_start)]:
                    bodies, lengths, at = [*bodies, body], [*lengths, length], body_start + len(body)
                stop = horizon if end > horizon else len(data)
                carry = _head(length - len(body), sequence) + data[body_start + len(body) : stop]
            else:
                error = _checksum(head, data[body_start:end]) ^ int.from_bytes(data[end : end + WORD])
                if error and (bodies or not carried):
                    break
                bodies.append(data[body_start:end])
                lengths.append(length)
                at, limit, difference = end + WORD, limit - length, difference or error
                sequence = None if sequence is None else sequence + 1
        runs = ((length, len(list(run))) for length, run in itertools.groupby(lengths))
        record = pack_rows([(carried, difference), *([] if first is None else [(first,)]), *runs])
        if carry is None or (stop == len(data) and not goes_on):
            return Opening(at, start, at, b"".join(bodies), record)
        following = Resumption(self.id, (sequence,), carry)
        return Opening(stop, start, at, b"".join(bodies), record, is_cut=True, following=following)

    def describe(self, opening: Opening, original: bytes, gain: float, hints: Sequence[Hint]) -> Note | None:
        return Note(opening.facts, 0) if gain > 0 else None

    def restore(self, content: bytes, record: FieldReader) -> tuple[Iterable[bytes], int]:
        carry, difference = record.varint(), record.varint()
        sequences = itertools.count(record.varint()) if self.id == APNG_CHUNKS else itertools.repeat(None)
        return _split(content, difference, sequences, record), carry


class FrameChunks(Chunks):
    """fdAT chunks. `Chunks` finds them, since it knows the header."""

    id, find = APNG_CHUNKS, Unwrapper.find


def _split(
    content: bytes, difference: int, sequences: Iterator[int | None], record: FieldReader
) -> Iterator[bytes]:
    at = 0
    while record.position < len(record.payload):
        length, count = record.varint(), record.varint()
        for sequence in itertools.islice(sequences, count):
            if at > len(content) or max(length, difference) >> 32:
                raise CorruptError("a PNG's chunks do not fit their data")
            head, body, at = _head(length, sequence), content[at : at + length], at + length
            yield (
                head
                + body
                + ((_checksum(head, body) ^ difference).to_bytes(WORD) if at <= len(content) else b"")
            )
            difference = 0
