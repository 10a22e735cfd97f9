"""docs/layers/copies.md: the side, the list of copies, and the bytes that it makes."""

import collections
import itertools
import zlib

from tests.reference.coder import Decoder
from tests.reference.fields import Fields, require

THIS_BLOCK, DICTIONARY = 0, 1


class Side:
    def __init__(self, step, side, dictionary):
        fields = Fields(side)
        head = fields.short()
        excerpt = fields.table(1, 2)[0] if head & 1 else None
        streams = fields.table(fields.short(), 2) if head & 2 else []
        self.dictionary, self.links = extended(dictionary, streams), fields.table(head // 4, 3)
        self.tail, self.longest_gap = excerpt or (len(self.dictionary), 0)
        require(step.rest_size + step.extent <= step.size, "there are too many copies")
        sizes = [step.size, len(self.dictionary), *(size for _, size, _ in self.links)]
        self.copies = read_list(fields.rest(), step.extent, sizes)
        require(
            step.rest_size + sum(copy[1] for copy in self.copies) == step.size, "the copies do not add up"
        )

    def primer(self):
        require(self.tail <= len(self.dictionary), "the tail is too long")
        tail = self.dictionary[len(self.dictionary) - self.tail :]
        return tail + gaps(self.copies, self.dictionary, self.longest_gap)


def extended(dictionary, streams):
    require(sum(size for _, size in streams) <= 2**30, "the streams are too large")
    pieces = [(0, len(dictionary), 0)]  # start, end, depth
    for position, size in streams:
        require(size and position < len(dictionary), "a stream is empty, or lies outside")
        _, end, depth = next(piece for piece in pieces if piece[0] <= position < piece[1])
        require(depth < 3, "the streams are nested too deeply")
        try:
            content = zlib.decompressobj(-15).decompress(dictionary[position:end], size)
        except zlib.error:
            content = b""
        require(len(content) == size, "a stream is damaged or short")
        pieces.append((len(dictionary), len(dictionary) + size, depth + 1))
        dictionary += content
    return dictionary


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
