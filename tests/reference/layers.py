"""docs/format.md, "Blocks with layers".

A new layer is a module with `join(step, side, rest)`, and a line in INNER_LAYERS.
"""

import importlib
import zlib

from tests.reference import copies, unwrapping
from tests.reference.fields import Fields, require

UNWRAPPING, COPIES, PHOTOGRAPHS, ARRAYS = range(1, 5)
# Those between the copies and the method. They are imported on first use, since they may need NumPy.
INNER_LAYERS = {PHOTOGRAPHS: "jpeg", ARRAYS: "arrays"}


def inner_layer(number):
    require(number in INNER_LAYERS, "a layer is unsupported")
    return importlib.import_module(f"tests.reference.{INNER_LAYERS[number]}")


def decode(block, dictionary, earlier, decode_method):
    """`earlier` has the sharing and the own bytes of the stream's blocks by offset, and gets this block's."""
    fields, steps = Fields(block.payload), {step.layer: step for step in block.steps or ()}
    require([step.layer for step in block.steps or ()] == sorted(steps), "the layers are out of order")
    inner = {layer: inner_layer(layer) for layer in steps if layer not in (UNWRAPPING, COPIES)}
    if block.parts is None:
        sides = {layer: fields.take(fields.short()) for layer in steps}
    else:
        sides = sides_of_version_2(block.parts, steps, fields)

    primer, size = dictionary, block.steps[-1].rest_size if steps else block.size
    if COPIES in steps:
        side = copies.Side(steps[COPIES], sides[COPIES], dictionary)
        primer = side.primer()
    require(len(primer) <= 2**24, "the primer is too large")
    if size is None:  # in version 2, where only the arrays' side tells it
        size = inner[ARRAYS].rest_size(sides[ARRAYS], steps[ARRAYS].size)

    data = decode_method(fields.rest(), size, primer)
    for layer in reversed(inner):
        data = inner[layer].join(steps[layer], sides[layer], data)
    own = data
    if COPIES in steps:
        sources = [linked(block, link, earlier) for link in side.links]
        require(not sources or sum(map(len, sources)) <= block.sharing.reach, "the links are too large")
        data, own = copies.expand(side.copies, data, [side.dictionary, *sources])
    if sharing := block.sharing:
        require((len(own), zlib.crc32(own)) == (sharing.size, sharing.check), "the own bytes are wrong")
        earlier[block.offset] = (sharing, own)
    return unwrapping.join(steps[UNWRAPPING], sides[UNWRAPPING], data) if UNWRAPPING in steps else data


def linked(block, link, earlier):
    distance, size, check = link
    require(block.sharing and block.offset - distance in earlier, "a link names no block")
    ours, (theirs, own) = block.sharing, earlier[block.offset - distance]
    require(size and (size, check) == (theirs.size, theirs.check), "a link names another block")
    require(size <= ours.offset - theirs.offset <= ours.reach, "a link reaches too far")
    return own


def sides_of_version_2(parts, steps, fields):
    def numbers(count):
        start = fields.position
        for _ in range(count):
            fields.number()
        return fields.data[start : fields.position]

    sides = {}
    if UNWRAPPING in steps:
        sides[UNWRAPPING] = numbers(3 * fields.number())
    if COPIES in steps:
        excerpt, has_copies = numbers(2 if parts & 2 else 0), steps[COPIES].extent
        count = fields.number() if has_copies else 0
        head = 4 * count + bool(excerpt)
        padded = bytes([head & 127 | 128, head >> 7 & 127 | 128, head >> 14])
        sides[COPIES] = (
            padded + excerpt + numbers(3 * count) + fields.take(fields.number() if has_copies else 0)
        )
    if ARRAYS in steps:
        sides[ARRAYS] = fields.take(fields.number())
    return sides
