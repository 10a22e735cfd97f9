"""docs/methods/copies.md: the list of copies, and the bytes that it makes."""

import collections
import itertools

from tests.reference.coder import Decoder
from tests.reference.fields import require

THIS_BLOCK, DICTIONARY = 0, 1


class Numbers:
    def __init__(self, code):
        self.decoder = Decoder(code)
        self.counts = collections.defaultdict(lambda: [0, 0])

    def bit(self, *context):
        counts = self.counts[context]
        bit = self.decoder.decode((2 * counts[1] + 1) * 2**31 // (sum(counts) + 1))
        counts[bit] += 1
        if sum(counts) == 1024:
            counts[:] = counts[0] // 2, counts[1] // 2
        return bit

    def read(self, kind):
        node = 1
        for _ in range(6):
            node = 2 * node + self.bit(kind, node)
        length, value = min(node - 64, 40), 1
        for _ in range(length - 1):
            value = 2 * value + (self.bit(kind, node, value) if value < 4 else self.decoder.decode(2**31))
        return value if length else 0


def read_list(code, count, sizes):
    """Return (start, length, source, place) for each copy. `sizes` are those of the sources."""
    numbers, copies, end, source = Numbers(code), [], 0, THIS_BLOCK
    diagonals, ends = [0] * len(sizes), [0] * len(sizes)
    for _ in range(count):
        start, move = end + numbers.read("gap"), numbers.read("move")
        source = numbers.read("source") if move >= 4 else source
        require(move < 8 and source < len(sizes), "a copy has no source")
        place = ends[source] if move % 4 == 1 else start + diagonals[source]
        if move % 4 == 2:
            shift = numbers.read("shift")
            place += -(shift + 1) // 2 if shift % 2 else shift // 2
        elif move % 4 == 3:
            place = start - numbers.read("place") if source == THIS_BLOCK else numbers.read("place")
        length = 1 + numbers.read("fresh length" if move % 4 == 3 else "length")
        end = start + length
        require(end <= sizes[THIS_BLOCK], "a copy passes the block's end")
        last = start - 1 if source == THIS_BLOCK else sizes[source] - length
        require(0 <= place <= last, "a copy lies outside its source")
        diagonals[source], ends[source] = place - start, place + length
        copies.append((start, length, source, place))
    return copies


def expand(copies, new, sources):
    """Return the plain bytes and the own bytes. `sources` are the dictionary and the linked own bytes."""
    plain, is_own, taken = bytearray(), [], 0
    for start, length, source, place in copies:
        gap = start - len(plain)
        plain += new[taken : taken + gap]
        is_own, taken = is_own + [True] * gap, taken + gap
        for at in range(place, place + length):
            plain.append(plain[at] if source == THIS_BLOCK else sources[source - 1][at])
            is_own.append(is_own[at] if source == THIS_BLOCK else source == DICTIONARY)
    plain += new[taken:]
    is_own += [True] * (len(new) - taken)
    return bytes(plain), bytes(byte for byte, own in zip(plain, is_own, strict=True) if own)


def gaps(copies, dictionary, longest):
    """The bytes of the dictionary that no copy takes, in runs of at most `longest` between taken ones."""
    taken = sorted(
        {
            at
            for _, length, source, place in copies
            if source == DICTIONARY
            for at in range(place, place + length)
        }
    )
    return b"".join(
        dictionary[left + 1 : right]
        for left, right in itertools.pairwise(taken)
        if right - left - 1 <= longest
    )
