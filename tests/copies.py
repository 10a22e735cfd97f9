"""Versions of data, and archives whose blocks copy from one another, sound or forged."""

import random
import struct
import zlib

import ctwzip
from ctwzip import methods
from ctwzip.coding.varint import pack_varint
from ctwzip.container.records import Coding
from ctwzip.container.steps import COPIES, Sharing, Step
from ctwzip.layers.copies.dictionary import Excerpt
from ctwzip.layers.copies.layer import Copies, Copying, Link
from ctwzip.layers.copies.listing import CopyList
from ctwzip.policy.methods import encode
from tests.archives import assemble, noise, text

OWN = noise(100, 9)
SAMPLE = text(2600)[:2000]  # the golden archives' dictionary


def versions(data, count, bytes_per_edit, seed=0):
    """Each is the last with bytes replaced, inserted and deleted."""
    rng, data = random.Random(seed), bytearray(data)
    for _ in range(count):
        yield bytes(data)
        for _ in range(len(data) // bytes_per_edit):
            at, (removed, added) = rng.randrange(len(data)), rng.choice([(1, 1), (1, 1), (0, 1), (1, 0)])
            data[at : at + removed] = rng.choices(data, k=added)


def forged(data, new, copies, *, own=None, links=(), offset=0, reach=0, excerpt=None, streams=(), sample=b""):
    """A block whose new bytes are stored. A copy is (start, length, source, place)."""
    rows = [struct.pack("=qiiii", place, start, length, source, 0) for start, length, source, place in copies]
    side = Copies.split(data, Copying(CopyList(), links, excerpt, streams), None).side
    # The list is coded as if every source were large.
    side += CopyList(*rows).pack([len(data), *[1 << 30] * (1 + len(links))]) if copies else b""
    sharing = None if own is None else Sharing(1000, reach, offset, len(own), zlib.crc32(own))
    name = ctwzip.Dictionary(sample).id if sample else None
    steps = (Step(COPIES, len(data), len(new), len(copies)),)
    return Coding(0, 0, len(data), zlib.crc32(data), name, steps, sharing), pack_varint(
        len(side)
    ) + side + new


def borrowing(place=0, reach=110, own_offset=110):
    """Three blocks: 100 own bytes; 50 borrowed and 10 own; and 10 that are borrowed from the second."""
    first = forged(OWN, OWN, [], own=OWN)
    tail, link = b"0123456789", Link(100, 100, zlib.crc32(OWN))
    second = forged(OWN[:50] + tail, tail, [(0, 50, 2, 0)], own=tail, links=[link], offset=100, reach=100)
    link = Link(60, 10, zlib.crc32(tail))
    third = forged(tail, b"", [(0, 10, 2, place)], own=b"", links=[link], offset=own_offset, reach=reach)
    return OWN + OWN[:50] + 2 * tail, assemble([first, second, third])


def archives():
    """Yield (name, (content, archive)) for the golden archives."""
    edited = b"".join(versions(noise(2000), 5, 30))
    yield "copies-within", (edited, ctwzip.compress(edited, level=1))
    data = noise(3000, 1) + text(500) + edited + noise(3000, 1) + bytes(6000) + text(500)
    yield "copies-between", (data, ctwzip.compress(data, level=1, block_size=4000, long=1 << 20))
    yield "copies-stored", borrowing()
    patch = SAMPLE[:700] + b"an edit" + SAMPLE[760:]
    yield "copies-dictionary", (patch, ctwzip.compress(patch, dictionary=SAMPLE))
    new, copies = text(300, 5), [(0, 500, 1, 0), (800, 500, 1, 700), (1300, 200, 1, 1800)]
    data = SAMPLE[:500] + new + SAMPLE[700:1200] + SAMPLE[1800:]
    coding, head = forged(data, new, copies, excerpt=Excerpt(100, 300), sample=SAMPLE)
    primer = ctwzip.Dictionary(SAMPLE[-100:] + SAMPLE[500:700])
    recipe, code, _ = encode(methods.Recipe(methods.DEFAULT, 16), new, primer)
    coding = coding._replace(method=recipe.method, parameter=recipe.parameter)
    yield "copies-excerpt", (data, assemble([(coding, head.removesuffix(new) + code)]))


def refused_archives():
    coding, _ = forged(OWN * 2, OWN, [(100, 100, 0, 0)])
    # A code of set bits decodes to zeros alone, which is a copy of the very byte that it makes.
    forwards = b"\x09\0" + b"\xff" * 8 + OWN
    yield "bad-copy-forwards", assemble([(coding, forwards)])
    yield "bad-copy-of-copy", borrowing(place=5)[1]
    yield "bad-copy-outside-window", borrowing(own_offset=5000)[1]
