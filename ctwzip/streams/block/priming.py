"""What of a dictionary a block's model reads first. All of it can be copied from."""

import itertools
from collections.abc import Sequence

from ctwzip.errors import CorruptError
from ctwzip.methods import MAX_PRIMER_SIZE, Dictionary
from ctwzip.methods.dictionary import remembered
from ctwzip.streams.block.payload import Excerpt
from ctwzip.transforms.copies import finder
from ctwzip.transforms.copies.kernels.layout import DICTIONARY
from ctwzip.transforms.copies.listing import CopyList

PAGE = 1 << 12  # excerpts are made of whole pages
PAGES_AROUND_EDIT = 2
MAX_PAGES = 1 << 10
TAIL_SIZE = 1 << 20
FEWEST_EDITS = 16  # with fewer, the same excerpt serves every block, and so primes only once


def indexed(dictionary: Dictionary | None) -> finder.IndexedDictionary:
    if dictionary is None:
        return finder.IndexedDictionary()
    table = remembered(dictionary, "anchors", lambda: finder.index(dictionary.data))
    return finder.IndexedDictionary(dictionary.data, table, len(dictionary.data) <= MAX_PRIMER_SIZE)


def choose_excerpts(dictionary: Dictionary | None, copies: CopyList) -> list[Excerpt]:
    """Of a dictionary too large to read whole, take the old text around the edits, or else its end."""
    size = len(dictionary.data) if dictionary else 0
    if size <= MAX_PRIMER_SIZE:
        return []
    rows = zip(copies.sources, copies.places, copies.lengths, strict=True)
    edits = {(place + length) // PAGE for source, place, length in rows if source == DICTIONARY}
    if len(edits) < FEWEST_EDITS:
        return [Excerpt(size - TAIL_SIZE, TAIL_SIZE)]
    margin = PAGES_AROUND_EDIT if len(edits) * (2 * PAGES_AROUND_EDIT + 1) <= MAX_PAGES else 0
    near = {page for edit in edits for page in range(edit - margin, edit + margin + 1)}
    pages = sorted(page for page in near if 0 <= page <= (size - 1) // PAGE)[:MAX_PAGES]
    runs = (list(run) for _, run in itertools.groupby(enumerate(pages), lambda pair: pair[1] - pair[0]))
    return [Excerpt(start := run[0][1] * PAGE, min(len(run) * PAGE, size - start)) for run in runs]


def primer_of(dictionary: Dictionary | None, excerpts: Sequence[Excerpt]) -> Dictionary | None:
    data = memoryview(dictionary.data if dictionary else b"")
    size = sum(excerpt.size for excerpt in excerpts) if excerpts else len(data)
    if size > MAX_PRIMER_SIZE or any(excerpt.start + excerpt.size > len(data) for excerpt in excerpts):
        raise CorruptError("a block's model reads outside its dictionary, or too much of it")
    if dictionary is None or not excerpts:
        return dictionary

    def cut_out() -> Dictionary:
        return Dictionary(b"".join(data[start : start + size] for start, size in excerpts))

    return remembered(dictionary, tuple(excerpts), cut_out) if len(excerpts) == 1 else cut_out()
