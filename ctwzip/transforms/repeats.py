"""Take noise and long repeats out of a block, and put them back. What is left, the residue, is modelled.

How pieces are written is FROZEN since format 1.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ctwzip.coding.varint import FieldReader, pack_varint
from ctwzip.errors import CorruptError
from ctwzip.kernels import FIND_PIECES
from ctwzip.native import Buffer
from ctwzip.transforms.kernels.layout import NOISE_WINDOW
from ctwzip.transforms.kernels.passes import OVERREAD

BYTES_PER_COPY = 64  # on average, at least: this bounds the list of copies
MODELLED, RAW, COPY = range(3)
# Bytes are left raw if they collide less often than this, in percent of what uniform bytes do. A model could
# save about 1% at the first figure, and about 5% at the second, which takes in compressed sound and video.
NOISE, MEDIA = 115, 150


class Span(NamedTuple):
    kind: int
    start: int
    length: int
    distance: int = 0


class Division:
    """How a block divides into spans. They are listed on demand, since there may be very many."""

    def __init__(
        self, data: bytes, shortest_copy: int = 0, record_length: int = 0, flat_percent: int = NOISE
    ) -> None:
        """Without a `shortest_copy`, nothing is taken out."""
        noise, copies, found = (
            Buffer(len(data) // NOISE_WINDOW + 1),
            Buffer(12 * (len(data) // BYTES_PER_COPY + 1)),
            0,
        )
        if shortest_copy:
            scratch = Buffer(4 * 256), Buffer(1 << 16), Buffer(4 << (len(data) // 16).bit_length())
            found = FIND_PIECES(data, shortest_copy, flat_percent, noise, copies, scratch)
        self._data, self._noise, self._copies = data, bytes(noise.view), copies.view.cast("i")[:found]
        self.size, self._unit = len(data), max(record_length, 1)
        self.residue = self._residue()  # a filter may change it in place

    def size_of_copies(self, shorter_than: int) -> int:
        return sum(length for length in self._copies[1::3] if length < shorter_than)

    @property
    def raw_size(self) -> int:
        return sum(span.length for span in self.spans() if span.kind == RAW)

    def _literals(self, start: int, end: int) -> Iterator[Span]:
        first = start // NOISE_WINDOW
        for run in re.finditer(b"\0+|\1+", self._noise[first : -(-end // NOISE_WINDOW)]):
            stop = min((first + run.end()) * NOISE_WINDOW, end)
            if stop > start:
                yield Span(RAW if run.group()[0] else MODELLED, start, stop - start)
            start = stop

    def spans(self) -> Iterator[Span]:
        done = 0
        for index in range(0, len(self._copies), 3):
            start, length, distance = self._copies[index : index + 3]
            if length >= 2 * self._unit and start + length < len(self._data):
                length -= length % self._unit  # whole records, so that the residue's columns stay aligned
            yield from self._literals(done, start)
            yield Span(COPY, start, length, distance)
            done = start + length
        yield from self._literals(done, len(self._data))

    def _residue(self) -> Buffer:
        size, at = sum(span.length for span in self.spans() if span.kind == MODELLED), 0
        residue = Buffer(size + OVERREAD).part(0, size)
        for kind, start, length, _ in self.spans():
            if kind == MODELLED:
                residue.view[at : at + length] = memoryview(self._data)[start : start + length]
                at += length
        return residue

    def written(self, modelled: bool) -> bytes:
        """Write the pieces, if there are any. Unless `modelled`, the residue becomes raw pieces too."""
        pieces, count, gap = bytearray(), 0, 0
        for kind, start, length, distance in self.spans():
            if kind == MODELLED and modelled:
                gap += length
                continue
            pieces += pack_varint(gap) + pack_varint(2 * length + (kind == COPY))
            pieces += (
                pack_varint(distance) if kind == COPY else memoryview(self._data)[start : start + length]
            )
            count, gap = count + 1, 0
        return pack_varint(count) + pieces if count else b""


def _read(fields: FieldReader, size: int) -> Iterator[tuple[int, int, int]]:
    """Yield (modelled bytes before the piece, its length, its distance); raw bytes end at the fields."""
    done = 0
    for _ in range(fields.varint()):
        gap = fields.varint()
        length, is_copy = divmod(fields.varint(), 2)
        distance = fields.varint() if is_copy else 0
        if length == 0 or done + gap + length > size or (is_copy and not 0 < distance <= done + gap):
            raise CorruptError("a piece of a block lies outside it")
        fields.take(0 if is_copy else length)
        done += gap + length
        yield gap, length, distance


def residue_size(fields: FieldReader, size: int) -> int:
    """Check the pieces at `fields` and move past them."""
    return size - sum(length for _, length, _ in _read(fields, size))


def assemble(fields: FieldReader, size: int, residue: memoryview) -> bytes:
    block, done = memoryview(bytearray(size)), 0
    for gap, length, distance in _read(fields, size):
        block[done : done + gap], residue = residue[:gap], residue[gap:]
        done += gap
        source, end = done - distance, done + length
        if distance == 0:
            block[done:end] = memoryview(fields.payload)[fields.position - length : fields.position]
        while distance and done < end:  # a copy may overlap itself: each pass doubles what can be copied
            step = min(done - source, end - done)
            block[done : done + step] = block[source : source + step]
            done += step
        done = end
    block[done:] = residue
    return bytes(block)
