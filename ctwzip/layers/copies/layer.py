"""Take a block's copies out, and carry them out again."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ctwzip.coding.varint import FieldReader, pack_rows, pack_varint
from ctwzip.container.steps import Step
from ctwzip.dictionary import Dictionary
from ctwzip.errors import CorruptError
from ctwzip.layers.base import Split
from ctwzip.layers.copies.dictionary import Excerpt, Extended
from ctwzip.layers.copies.kernels.layout import COPY_BYTES, DICTIONARY, FIRST_EARLIER
from ctwzip.layers.copies.listing import CopyList
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress

HAS_EXCERPT, HAS_STREAMS, FLAG_BITS = 1, 2, 2  # below the number of links


class Link(NamedTuple):
    """Names an earlier block that this one copies from."""

    distance: int  # between their offsets in the original
    size: int  # of its own bytes
    checksum: int  # of those


class Copying(NamedTuple):
    """What the policy has chosen."""

    copies: CopyList
    links: Sequence[Link] = ()
    excerpt: Excerpt | None = None
    streams: Sequence[Sequence[int]] = ()  # that extend the dictionary
    dictionary_size: int = 0  # with those


class Copies:
    @staticmethod
    def split(data: bytes, choice: Copying, progress: Progress | None) -> Split:
        copies, links, excerpt, streams, dictionary_size = choice
        side = pack_varint(
            len(links) << FLAG_BITS | HAS_EXCERPT * bool(excerpt) | HAS_STREAMS * bool(streams)
        )
        side += pack_rows([excerpt or (), *([(len(streams),), *streams] if streams else ()), *links])
        if not copies:
            return Split(side, data)
        code, new = (
            copies.pack([len(data), dictionary_size, *(link.size for link in links)]),
            copies.new_bytes(data),
        )
        if progress:
            progress(len(data) - len(new))
        taken = list(zip(copies.starts, copies.lengths, strict=True))
        return Split(side + code, new, len(copies), taken, 8.0 * len(code))

    @staticmethod
    def memory(step: Step) -> int:
        return (2 * step.size + 2 * COPY_BYTES * step.extent) * bool(step.extent)

    def __init__(self, step: Step, side: bytes, dictionary: Dictionary | None) -> None:
        self.step, fields = step, FieldReader(side)
        count, flags = divmod(fields.varint(), 1 << FLAG_BITS)
        self._excerpt = Excerpt(*fields.rows(2, 1)[0]) if flags & HAS_EXCERPT else None
        self._dictionary = Extended(
            dictionary, fields.rows(2, fields.varint()) if flags & HAS_STREAMS else ()
        )
        self.links = [Link(*row) for row in fields.rows(3, count)]
        if step.rest_size + step.extent > step.size:
            raise CorruptError("a block's copies do not add up to its size")
        self._sizes = [step.size, len(self._dictionary), *(link.size for link in self.links)]
        self._copies = CopyList.unpack(bytes(fields.rest()), step.extent, self._sizes, step.rest_size)

    def primer(self) -> Dictionary | None:
        return self._dictionary.primer(self._excerpt, self._copies)

    def join(self, rest: bytes, sources: Mapping[int, bytes], progress: Progress | None) -> bytes:
        """`sources` are by the numbers of their links. What comes from one that is not given is zeros."""
        if not self._copies:
            return rest
        copies, block = self._copies, self._copies.place(rest, self.step.size)
        for number, source in sources.items():
            copies.borrow(block, FIRST_EARLIER + number, source)
        if len(self._dictionary.pieces) == 1:
            copies.borrow(block, DICTIONARY, self._dictionary.pieces[0])
        else:
            for source_number, place, start, length in zip(
                copies.sources, copies.places, copies.starts, copies.lengths, strict=True
            ):
                if source_number == DICTIONARY:
                    block.view[start : start + length] = self._dictionary.read(place, place + length)
        return copies.repeat(block)

    def trace(self, marks_of_links: Collection[int]) -> Buffer:
        """Give each borrowed byte the mark of its link, and each own byte 0."""
        return self._copies.trace(self.step.size, bytes([0] * FIRST_EARLIER + [*marks_of_links]))
