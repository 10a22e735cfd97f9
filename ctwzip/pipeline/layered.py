"""Undo a block's method and layers: wholly, or as far as the earlier blocks at hand allow."""

import re
import zlib
from collections.abc import Collection, Iterator, Mapping
from typing import cast

from ctwzip import methods
from ctwzip.coding.varint import FieldReader
from ctwzip.container import version2
from ctwzip.container.records import Coding
from ctwzip.container.steps import COPIES, UNWRAPPING
from ctwzip.dictionary import MAX_PRIMER_SIZE, Dictionary
from ctwzip.errors import CorruptError
from ctwzip.layers import layer_of
from ctwzip.layers.copies.layer import Copies
from ctwzip.layers.copies.listing import unmarked
from ctwzip.layers.unwrapping.layer import Span, Unwrapping
from ctwzip.native.chunked import Progress
from ctwzip.pipeline.admission import admit_memory, reach_of, recipe_of

_MARKS = 255  # links share a mark if there are more


def _checked(data: bytes, checksum: int) -> bytes:
    if zlib.crc32(data) != checksum:
        raise CorruptError("a block's decoded bytes fail their checksum")
    return data


class Layered:
    """Sources are given as the own bytes of earlier blocks, by the numbers of their `links`."""

    def __init__(
        self, coding: Coding, payload: bytes, dictionary: Dictionary | None, memlimit: int | None
    ) -> None:
        fields = FieldReader(payload)
        if coding.parts is None:
            sides = [bytes(fields.take(fields.varint())) for _ in coding.steps]
        else:
            sides = version2.sides_of(coding.parts, coding.steps, fields)
        self._layers = {
            step.layer: layer_of(step.layer)(step, side, dictionary)
            for step, side in zip(coding.steps, sides, strict=True)
        }
        self._coding = coding._replace(steps=tuple(layer.step for layer in self._layers.values()))
        if coding.parts is not None:  # its header gave only bounds
            admit_memory(self._coding, dictionary, memlimit)
        elif self._coding != coding:
            raise CorruptError("a block's layers are not as its header says")
        self._dictionary, self._payload, self._code_start = dictionary, payload, fields.position
        self._copies = cast(Copies | None, self._layers.get(COPIES))
        self.links = self._copies.links if self._copies else []
        if sum(link.size for link in self.links) > reach_of(coding) or not all(
            link.distance and link.size for link in self.links
        ):
            raise CorruptError("a copy points outside its window")

    def decode_new(self, progress: Progress | None) -> bytes:
        """Run the method, and the layers that come after the copies."""
        coding, recipe = self._coding, recipe_of(self._coding)
        primer = self._copies.primer() if self._copies else self._dictionary
        if primer and len(primer.data) > MAX_PRIMER_SIZE:
            raise CorruptError("a block's model reads too much of its dictionary")
        size = coding.steps[-1].rest_size if coding.steps else coding.size
        data = methods.method_of(recipe).decode(
            recipe.parameter, self._payload[self._code_start :], size, primer, progress
        )
        for number, layer in reversed(self._layers.items()):
            data = layer.join(data, {}, progress) if number > COPIES else data
        return data

    def expand(self, new: bytes, sources: Mapping[int, bytes]) -> bytes:
        """Return the plain bytes, with zeros for what comes from a source that is not given."""
        return self._copies.join(new, sources, None) if self._copies else new

    def own(self, plain: bytes) -> bytes:
        if (sharing := self._coding.sharing) is None:
            return b""
        own = (
            unmarked(plain, self._copies.trace([1] * len(self.links)))
            if self._copies and self.links
            else plain
        )
        if len(own) != sharing.size:
            raise CorruptError("a block's copies do not add up to its size")
        return _checked(own, sharing.checksum)

    def finish(
        self, new: bytes, sources: Mapping[int, bytes], progress: Progress | None
    ) -> tuple[bytes, bytes]:
        """Return the checked original and own bytes, given all the sources."""
        data = plain = self.expand(new, sources)
        if UNWRAPPING in self._layers:
            data = self._layers[UNWRAPPING].join(plain, sources, progress)
        _checked(data, self._coding.checksum)
        sharing = self._coding.sharing
        if sharing and not self.links and data is plain and sharing[-2:] == self._coding[2:4]:
            return data, data  # one checksum has vouched for both
        return data, self.own(plain)

    def needed(self, wanted: range) -> list[int]:
        """Number the links that some original bytes depend on."""
        assert self._copies is not None
        marks = [1 + number % _MARKS for number in range(len(self.links))]
        ranges = [_plain_range(span, wanted) for span in self._touching(wanted)]
        found = bytes(self._copies.trace(marks).view[ranges[0].start : ranges[-1].stop]) if ranges else b""
        present = {mark for mark in set(marks) if mark in found}
        return [number for number, mark in enumerate(marks) if mark in present]

    def intact(self, plain: bytes, missing: Collection[int], wanted: range) -> Iterator[tuple[int, bytes]]:
        """Yield, with its offset, each run of original bytes that touches `wanted` and lacks no source."""
        assert self._copies is not None
        marks = self._copies.trace([number in missing for number in range(len(self.links))]).view
        for span in self._touching(wanted):
            shift = span.original.start - span.plain.start
            for run in re.compile(b"\0+").finditer(marks, span.plain.start, span.plain.stop):
                if span.is_opened and range(*run.span()) == span.plain:
                    yield span.original.start, span.restore(plain)
                elif (
                    not span.is_opened
                    and run.end() + shift > wanted.start
                    and run.start() + shift < wanted.stop
                ):
                    yield run.start() + shift, plain[run.start() : run.end()]

    def _touching(self, wanted: range) -> list[Span]:
        whole, unwrapping = range(self._coding.size), cast(Unwrapping | None, self._layers.get(UNWRAPPING))
        spans = unwrapping.spans if unwrapping else [Span(whole, whole, False)]
        return [
            span
            for span in spans
            if max(span.original.start, wanted.start) < min(span.original.stop, wanted.stop)
        ]


def _plain_range(span: Span, wanted: range) -> range:
    start = span.original.start
    return span.plain if span.is_opened else span.plain[max(wanted.start - start, 0) : wanted.stop - start]
