"""Undo the layers of a block: wholly, or as far as the earlier blocks at hand allow."""

import functools
import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from ctwzip import methods
from ctwzip.errors import CorruptError
from ctwzip.layers.copies.kernels.layout import DICTIONARY, FIRST_EARLIER
from ctwzip.layers.copies.listing import CopyList, unmarked
from ctwzip.methods import Context, Progress
from ctwzip.native import Buffer
from ctwzip.native.chunked import silenced
from ctwzip.pipeline.block import payload
from ctwzip.pipeline.block.decode import Undecoded, checked
from ctwzip.pipeline.block.memory import recipe_of
from ctwzip.pipeline.block.priming import primer_of

_MARKS = 255  # links share a mark if there are more


class _Stretch(NamedTuple):
    original: range
    plain: range
    is_opened: bool


class Layered:
    """Sources are given as the own bytes of earlier blocks, by the numbers of their `links`."""

    def __init__(self, block: Undecoded) -> None:
        assert block.coding.layers is not None
        self._coding, self._layers = block.coding, block.coding.layers
        self._dictionary = None if block.coding.dictionary is None else block.dictionary
        self._sections = payload.unpack(block.payload, self._layers)
        self.links = self._sections.links
        sharing = self._layers.sharing
        if sum(link.size for link in self.links) > (sharing.reach if sharing else 0) or not all(
            link.distance and link.size for link in self.links
        ):
            raise CorruptError("a copy points outside its window")
        self._stretches = self._lay_out()

    @functools.cached_property
    def _copies(self) -> CopyList:
        layers, dictionary = self._layers, self._dictionary.data if self._dictionary else b""
        sizes = [layers.plain_size, len(dictionary), *(link.size for link in self.links)]
        return CopyList.unpack(self._sections.copies, layers.copies, sizes, layers.new_size)

    def decode_new(self, progress: Progress | None) -> bytes:
        sections, size = self._sections, self._layers.new_size
        is_primed = self._dictionary is not None or sections.excerpt is not None
        context = Context(primer_of(self._dictionary, sections.excerpt, self._copies) if is_primed else None)
        if not sections.arrays:
            return methods.decode(recipe_of(self._coding), sections.code, size, context, progress)
        from ctwzip.layers import arrays

        rest_size = arrays.rest_size(sections.arrays, size)
        rest = methods.decode(recipe_of(self._coding), sections.code, rest_size, context, progress)
        return arrays.join(sections.arrays, rest, size, progress)

    def expand(self, new: bytes, sources: Mapping[int, bytes]) -> bytes:
        """Return the plain bytes, with zeros for what comes from a source that is not given."""
        if not self._layers.copies and len(new) == self._layers.plain_size:
            return new
        given = [(FIRST_EARLIER + number, source) for number, source in sources.items()]
        if self._dictionary:
            given.append((DICTIONARY, self._dictionary.data))
        return bytes(self._copies.expand(new, self._layers.plain_size, given).view)

    def own(self, plain: bytes) -> bytes:
        sharing = self._layers.sharing
        if sharing is None:
            return b""
        own = unmarked(plain, self._trace(range(len(self.links)))) if self.links else plain
        if len(own) != sharing.size:
            raise CorruptError("a block's copies do not add up to its size")
        return checked(own, sharing.checksum)

    def finish(
        self, new: bytes, sources: Mapping[int, bytes], progress: Progress | None
    ) -> tuple[bytes, bytes]:
        """Return the checked original and own bytes, given all the sources."""
        data = plain = self.expand(new, sources)
        if self._sections.segments:
            data = b"".join(self._restore(plain, stretch, progress) for stretch in self._stretches)
        checked(data, self._coding.checksum)
        sharing = self._layers.sharing
        if sharing and not self.links and data is plain and sharing[-2:] == self._coding[2:4]:
            return data, data  # one checksum has vouched for both
        return data, self.own(plain)

    def needed(self, wanted: range) -> list[int]:
        """Number the links that some original bytes depend on."""
        marks = bytes(FIRST_EARLIER) + bytes(1 + number % _MARKS for number in range(len(self.links)))
        traced = self._copies.trace(self._layers.plain_size, marks).view
        spans = [self._plain_span(stretch, wanted) for stretch in self._touching(wanted)]
        found = bytes(traced[spans[0].start : spans[-1].stop]) if spans else b""
        present = {mark for mark in set(marks) if mark in found}
        return [number for number, mark in enumerate(marks[FIRST_EARLIER:]) if mark in present]

    def intact(self, plain: bytes, missing: Collection[int], wanted: range) -> Iterator[tuple[int, bytes]]:
        """Yield, with its offset, each run of original bytes that touches `wanted` and lacks no source."""
        marks = self._trace(missing).view
        for stretch in self._touching(wanted):
            shift = stretch.original.start - stretch.plain.start
            for run in re.compile(b"\0+").finditer(marks, stretch.plain.start, stretch.plain.stop):
                if stretch.is_opened and range(*run.span()) == stretch.plain:
                    yield stretch.original.start, self._restore(plain, stretch, None)
                elif (
                    not stretch.is_opened
                    and run.end() + shift > wanted.start
                    and run.start() + shift < wanted.stop
                ):
                    yield run.start() + shift, plain[run.start() : run.end()]

    def _trace(self, links: Collection[int]) -> Buffer:
        marks = bytearray(FIRST_EARLIER + len(self.links))
        for number in links:
            marks[FIRST_EARLIER + number] = 1
        return self._copies.trace(self._layers.plain_size, bytes(marks))

    def _touching(self, wanted: range) -> list[_Stretch]:
        return [
            s for s in self._stretches if s.original.start < wanted.stop and wanted.start < s.original.stop
        ]

    @staticmethod
    def _plain_span(stretch: _Stretch, wanted: range) -> range:
        if stretch.is_opened:
            return stretch.plain
        start = stretch.original.start
        return stretch.plain[max(wanted.start - start, 0) : wanted.stop - start]

    @staticmethod
    def _restore(plain: bytes, stretch: _Stretch, progress: Progress | None) -> bytes:
        part = plain[stretch.plain.start : stretch.plain.stop]
        if not stretch.is_opened:
            return part
        from ctwzip.layers import deflate

        return deflate.restore(part, len(stretch.original), silenced(progress))

    def _lay_out(self) -> list[_Stretch]:
        stretches = [_Stretch(range(0), range(0), False)]

        def add(size: int, plain_size: int, is_opened: bool) -> None:
            start, plain_start = stretches[-1].original.stop, stretches[-1].plain.stop
            stretches.append(
                _Stretch(range(start, start + size), range(plain_start, plain_start + plain_size), is_opened)
            )

        for gap, size, plain_size in self._sections.segments:
            add(gap, gap, False)
            add(size, plain_size, True)
        tail = self._coding.size - stretches[-1].original.stop
        add(tail, tail, False)
        is_empty = any(not (segment.size and segment.plain_size) for segment in self._sections.segments)
        if tail < 0 or stretches[-1].plain.stop != self._layers.plain_size or is_empty:
            raise CorruptError("a block's segments do not add up to its size")
        return [stretch for stretch in stretches if stretch.original]
