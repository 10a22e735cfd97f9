"""docs/format.md, "Blocks with layers"."""

import zlib

from tests.reference import copies, deflate
from tests.reference.fields import Fields, require

SEGMENTS, EXCERPT, ARRAYS = 1, 2, 4


def decode(block, dictionary, earlier, decode_method):
    """`earlier` has the sharing and the own bytes of the stream's blocks by offset, and gets this block's."""
    layers, fields = block.layers, Fields(block.payload)

    def number():
        return fields.varint(longest=9, shortest_form=False)

    def table():
        require((count := number()) <= 2**15, "a table is too long")
        return [(number(), number(), number()) for _ in range(count)]

    segments = table() if layers.parts & SEGMENTS else []
    tail, longest_gap = (number(), number()) if layers.parts & EXCERPT else (len(dictionary), 0)
    links, code = (table(), fields.take(number())) if layers.copies else ([], b"")
    side = fields.take(number()) if layers.parts & ARRAYS else b""
    require(bool(segments) == bool(layers.parts & SEGMENTS), "there are no segments")
    require(bool(side) == bool(layers.parts & ARRAYS), "there are no arrays")

    sources = [dictionary, *(linked(block, link, earlier) for link in links)]
    require(not links or sum(link[1] for link in links) <= layers.sharing.reach, "the links are too large")
    listed = copies.read_list(code, layers.copies, [layers.plain_size, *map(len, sources)])
    require(
        layers.new_size + sum(copy[1] for copy in listed) == layers.plain_size, "the copies do not add up"
    )
    require(tail <= len(dictionary), "the tail is too long")
    primer = dictionary[len(dictionary) - tail :] + copies.gaps(listed, dictionary, longest_gap)
    require(len(primer) <= 2**24, "the primer is too large")

    if side:
        from tests.reference import arrays

        rest = decode_method(fields.rest(), arrays.rest_size(side, layers.new_size), primer)
        new = arrays.join(side, rest, layers.new_size)
    else:
        new = decode_method(fields.rest(), layers.new_size, primer)
    plain, own = copies.expand(listed, new, sources)
    if sharing := layers.sharing:
        require((len(own), zlib.crc32(own)) == (sharing.size, sharing.check), "the own bytes are wrong")
        earlier[block.offset] = (sharing, own)
    return restore(Fields(plain), segments, block.size)


def linked(block, link, earlier):
    distance, size, check = link
    require(block.layers.sharing and block.offset - distance in earlier, "a link names no block")
    ours, (theirs, own) = block.layers.sharing, earlier[block.offset - distance]
    require(size and (size, check) == (theirs.size, theirs.check), "a link names another block")
    require(size <= ours.offset - theirs.offset <= ours.reach, "a link reaches too far")
    return own


def restore(plain, segments, size):
    data = b""
    for gap, original_size, plain_size in segments:
        require(
            original_size and plain_size and len(data) + gap + original_size <= size, "a segment is misplaced"
        )
        data += plain.take(gap) + deflate.restore(plain.take(plain_size), original_size)
    require(len(data) + plain.left == size, "the segments do not add up")
    return data + plain.rest()
