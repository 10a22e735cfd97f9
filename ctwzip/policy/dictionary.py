"""What of a dictionary a block opens, and what its model reads."""

import bisect
import itertools
from typing import NamedTuple

from ctwzip.coding.varint import MAX_ROWS
from ctwzip.dictionary import MAX_PRIMER_SIZE, Dictionary, remembered
from ctwzip.layers import Unwrappers
from ctwzip.layers.copies import finder
from ctwzip.layers.copies.dictionary import MAX_NESTING, Excerpt, copied, gaps, inflate
from ctwzip.layers.copies.kernels.layout import CONTENTS, DICTIONARY
from ctwzip.layers.copies.layer import Copying
from ctwzip.layers.copies.listing import CopyList
from ctwzip.layers.unwrapping.base import DEFLATE, Resumption

TAIL_SIZE = 1 << 20  # a model remembers about so much in detail
LONGEST_GAPS = (1 << 16, 1 << 12, 1 << 8)  # the first that leaves few enough bytes is used
MAX_GAPS_SIZE = 4 << 20
SAMPLE = 4096  # of a stream's content, to see where it starts


class Stream(NamedTuple):
    within: int  # the number of the stream whose content holds it, or -1
    position: int  # there, or in the dictionary
    size: int  # of its content


class Prepared(NamedTuple):
    """A dictionary that can be searched, with the contents of its streams end to end."""

    indexed: finder.IndexedDictionary = finder.IndexedDictionary()
    streams: tuple[Stream, ...] = ()


def prepare(dictionary: Dictionary | None, most_inflated: int) -> Prepared:
    def work() -> Prepared:
        streams, contents = _open_streams(data, most_inflated) if most_inflated else ((), b"")
        table = finder.index(data, DICTIONARY, finder.new_table(len(data) + len(contents)))
        return Prepared(
            finder.IndexedDictionary(data, contents, finder.index(contents, CONTENTS, table)), streams
        )

    data = dictionary.data if dictionary else b""
    return remembered(dictionary, ("prepared", most_inflated), work) if dictionary else Prepared()


def _open_streams(data: bytes, limit: int) -> tuple[tuple[Stream, ...], bytes]:
    deflate, streams, pieces = Unwrappers(SAMPLE, lambda _: None)[DEFLATE], list[Stream](), [(data, 0)]
    for within, (piece, depth) in enumerate(pieces, -1):
        at = 0
        while (
            depth < MAX_NESTING
            and limit
            and len(streams) < MAX_ROWS
            and (at := deflate.find(piece, at)) < len(piece)
        ):
            start, end = deflate.open(piece, at, Resumption(DEFLATE), SAMPLE, False)[1:3]
            is_picture = piece[at - 4 : at] == b"IDAT"  # whose rows no block has as they are
            content, end = inflate(piece, start, limit) if end > start and not is_picture else (b"", at)
            if content:
                streams.append(Stream(within, start, len(content)))
                pieces.append((content, depth + 1))
            at, limit = max(end, at + 1), limit - len(content)
    return tuple(streams), b"".join(piece for piece, _ in pieces[1:])


def percent_known(prepared: Prepared, shortest: int, data: bytes) -> float:
    search: finder.Finder[None] = finder.Finder(len(data), shortest, prepared.indexed)
    search.search(data)
    return 100 * sum(stop - start for start, stop in copied(search.close(data).copies)) / len(data)


def settle(prepared: Prepared, whole: int, copies: CopyList, size: int) -> Copying:
    """Choose the streams and the excerpt of a dictionary of `whole` bytes, for a block of `size`."""
    table: list[tuple[int, int]] = []
    if prepared.streams:
        table, whole = _streams_in_use(prepared, copies)
    is_new_version = 2 * sum(stop - start for start, stop in copied(copies)) > size > TAIL_SIZE // 4
    excerpt = Excerpt(TAIL_SIZE, 0) if whole > MAX_PRIMER_SIZE else None
    if whole > TAIL_SIZE and is_new_version:  # its model reads what was replaced
        fitting = (
            n for n in LONGEST_GAPS if sum(stop - start for start, stop in gaps(copies, n)) <= MAX_GAPS_SIZE
        )
        excerpt = next((Excerpt(0, longest) for longest in fitting), excerpt)
    return Copying(copies, (), excerpt, table, whole)


def _streams_in_use(prepared: Prepared, copies: CopyList) -> tuple[list[tuple[int, int]], int]:
    """Return the table of the streams that the copies need, and the size with those alone.

    Move the copies to suit.
    """
    streams, size = prepared.streams, len(prepared.indexed.data)
    starts, used = list(itertools.accumulate((stream.size for stream in streams), initial=size)), set[int]()
    for start, stop in copied(copies):
        used.update(range(max(bisect.bisect_right(starts, start) - 1, 0), bisect.bisect_left(starts, stop)))
    for _ in range(MAX_NESTING):
        used |= {streams[number].within for number in used} - {-1}
    table, moved = [], {-1: 0}
    for number in sorted(used):
        table.append((moved[streams[number].within] + streams[number].position, streams[number].size))
        moved[number], size = size, size + streams[number].size
    for row, (source, place) in enumerate(zip(copies.sources, copies.places, strict=True)):
        if source == DICTIONARY and (number := bisect.bisect_right(starts, place) - 1) >= 0:
            copies.places[row] += moved[number] - starts[number]
    return table, size
