"""What of a dictionary a block's model reads first: its primer. All of the dictionary can be copied from."""

from ctwzip.dictionary import remembered, use_once
from ctwzip.errors import CorruptError
from ctwzip.layers.copies import finder
from ctwzip.layers.copies.kernels.layout import DICTIONARY
from ctwzip.layers.copies.listing import CopyList
from ctwzip.methods import MAX_PRIMER_SIZE, Dictionary
from ctwzip.pipeline.block.payload import Excerpt

TAIL_SIZE = 1 << 20  # a model remembers about so much in detail
LONGEST_GAPS = (1 << 16, 1 << 12, 1 << 8)  # the first that leaves few enough bytes is used
MAX_GAPS_SIZE = 4 << 20


def indexed(dictionary: Dictionary | None) -> finder.IndexedDictionary:
    if dictionary is None:
        return finder.IndexedDictionary()
    table = remembered(dictionary, "anchors", lambda: finder.index(dictionary.data))
    return finder.IndexedDictionary(dictionary.data, table)


def choose_excerpt(dictionary: Dictionary | None, copies: CopyList, size: int) -> Excerpt | None:
    """A block of `size` bytes that is mostly a copy is a new version: its model reads what was replaced."""
    whole = len(dictionary.data) if dictionary else 0
    copied = sum(stop - start for start, stop in _copied(copies))
    if whole > TAIL_SIZE and 2 * copied > size > TAIL_SIZE // 4:
        for longest in LONGEST_GAPS:
            if sum(stop - start for start, stop in _gaps(copies, longest)) <= MAX_GAPS_SIZE:
                return Excerpt(0, longest)
    return Excerpt(TAIL_SIZE, 0) if whole > MAX_PRIMER_SIZE else None


def primer_of(dictionary: Dictionary | None, excerpt: Excerpt | None, copies: CopyList) -> Dictionary | None:
    data = memoryview(dictionary.data if dictionary else b"")
    tail, longest_gap = excerpt or (len(data), 0)
    spans = [(len(data) - tail, len(data)), *(_gaps(copies, longest_gap) if longest_gap else ())]
    size = sum(stop - start for start, stop in spans)
    if tail > len(data) or size > MAX_PRIMER_SIZE:
        raise CorruptError("a block's model reads outside its dictionary, or too much of it")
    if dictionary is None or excerpt is None:
        return dictionary

    def cut_out() -> Dictionary | None:
        return Dictionary(b"".join(data[start:stop] for start, stop in spans)) if size else None

    if not longest_gap:
        return remembered(dictionary, excerpt, cut_out)
    if primer := cut_out():
        use_once(primer)
    return primer


def _copied(copies: CopyList) -> list[tuple[int, int]]:
    rows = zip(copies.sources, copies.places, copies.lengths, strict=True)
    return [(place, place + length) for source, place, length in rows if source == DICTIONARY]


def _gaps(copies: CopyList, longest: int) -> list[tuple[int, int]]:
    """The stretches of the dictionary that lie between copied ones."""
    gaps, covered = [], 0
    for start, stop in sorted(_copied(copies)):
        if covered and 0 < start - covered <= longest:
            gaps.append((covered, start))
        covered = max(covered, stop)
    return gaps
