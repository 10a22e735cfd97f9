"""A block's view of the dictionary: what it can copy from, and the *primer* that its model reads first."""

import bisect
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from ctwzip.dictionary import MAX_PRIMER_SIZE, Dictionary, remembered, use_once
from ctwzip.errors import CorruptError
from ctwzip.layers.copies.kernels.layout import DICTIONARY
from ctwzip.layers.copies.listing import CopyList

MAX_INFLATED, MAX_NESTING = 1 << 30, 3
_CHUNK = 1 << 14


class Excerpt(NamedTuple):
    """The part of the dictionary that primes the model."""

    tail: int  # so many of its last bytes
    longest_gap: int  # and then what lies between the copies from it, in runs of up to so many


def inflate(data: bytes, at: int, limit: int) -> tuple[bytes, int]:
    """Return up to `limit` bytes of the stream at `at`, or none if it is damaged; and where it ends."""
    inflater, pieces = zlib.decompressobj(-zlib.MAX_WBITS), []
    try:
        while limit and not inflater.eof and at < len(data):
            pieces.append(inflater.decompress(chunk := data[at : at + _CHUNK], limit))
            at, limit = at + len(chunk), limit - len(pieces[-1])
    except zlib.error:
        return b"", at
    return b"".join(pieces), at - len(inflater.unused_data)


class Extended:
    """The dictionary, followed by the contents of some deflate streams, given by position and size."""

    def __init__(self, dictionary: Dictionary | None, streams: Sequence[Sequence[int]] = ()) -> None:
        self.dictionary, self.pieces = dictionary, [dictionary.data if dictionary else b""]
        self._ends = [len(self.pieces[0])]
        if streams and (dictionary is None or sum(size for _, size in streams) > MAX_INFLATED):
            raise CorruptError("a block opens too much of its dictionary")
        known: dict[tuple[int, ...], bytes] = (
            remembered(dictionary, "streams", dict) if dictionary and streams else {}
        )
        if sum(map(len, known.copy().values())) > MAX_INFLATED:
            known.clear()
        paths: list[tuple[int, ...]] = [()]
        for position, size in streams:
            number = min(bisect.bisect_right(self._ends, position), len(paths) - 1)
            piece, at = self.pieces[number], position - self._ends[number] + len(self.pieces[number])
            paths.append((*paths[number], at, size))
            if len(paths[-1]) > 2 * MAX_NESTING:
                raise CorruptError("a block opens streams of its dictionary that are nested too deeply")
            content = known[paths[-1]] = known.get(paths[-1]) or inflate(piece, at, size)[0]
            if len(content) != size:
                raise CorruptError("a block opens a stream that its dictionary lacks")
            self.pieces.append(content)
            self._ends.append(len(self) + size)

    def __len__(self) -> int:
        return self._ends[-1]

    def read(self, start: int, stop: int) -> bytes:
        parts, number = [], bisect.bisect_right(self._ends, start)
        while start < stop:
            piece, end = self.pieces[number], self._ends[number]
            parts.append(piece[start - end + len(piece) : stop - end + len(piece)])
            start, number = end, number + 1
        return b"".join(parts)

    def primer(self, excerpt: Excerpt | None, copies: CopyList) -> Dictionary | None:
        tail, longest_gap = excerpt or (len(self), 0)
        spans = [(len(self) - tail, len(self)), *(gaps(copies, longest_gap) if longest_gap else ())]
        size = sum(stop - start for start, stop in spans)
        if tail > len(self) or size > MAX_PRIMER_SIZE:
            raise CorruptError("a block's model reads outside its dictionary, or too much of it")
        if self.dictionary is None or (excerpt is None and len(self.pieces) == 1):
            return self.dictionary

        def cut_out() -> Dictionary | None:
            return Dictionary(b"".join(self.read(*span) for span in spans)) if size else None

        if not longest_gap and len(self.pieces) == 1:
            return remembered(self.dictionary, excerpt, cut_out)
        if primer := cut_out():
            use_once(primer)
        return primer


def copied(copies: CopyList) -> list[tuple[int, int]]:
    """Return the stretches of the dictionary that the copies take."""
    rows = zip(copies.sources, copies.places, copies.lengths, strict=True)
    return [(place, place + length) for source, place, length in rows if source == DICTIONARY]


def gaps(copies: CopyList, longest: int) -> list[tuple[int, int]]:
    """Return those that lie between copied ones."""
    found, covered = [], 0
    for start, stop in sorted(copied(copies)):
        if covered and 0 < start - covered <= longest:
            found.append((covered, start))
        covered = max(covered, stop)
    return found
