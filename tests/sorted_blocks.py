"""Blocks that reach every part of the block-sorting method, and payloads that it must refuse."""

import random

from ctwzip import methods
from ctwzip.coding.varint import pack_varint
from ctwzip.policy.methods import encode
from tests import inputs
from tests.archives import noise, text


def long_runs():
    """Too little repeats to be taken out, but the sorted block has runs of every class of length."""
    rng = random.Random(0)
    return b"".join(bytes(rng.randrange(400)) + bytes([rng.choice(b"\1\2\xf0")]) for _ in range(5000))


KINDS = {
    "text": lambda: text(40_000),
    "program": lambda: inputs.program(9000),
    "pieces": lambda: noise(4096) + text(9000) + bytes(70_000) + noise(4096),
    "long-runs": long_runs,
}


def counts(**of_letters):
    """A table of counts, written the long way."""
    numbers = (of_letters.get(chr(byte), 0) for byte in range(256))
    return b"".join(pack_varint(number) if number else b"\0\0" for number in numbers)


def impossible():
    """Return (strength, size, payload) for each fault."""
    data = b"a" * 300
    sound = encode(methods.Recipe(methods.SORTING, 1), data).payload
    assert sound[1:3] == pack_varint(299)
    return {
        "flags": (1, 300, b"\x08" + sound[1:]),
        "entry": (1, 300, sound[:1] + pack_varint(300) + sound[3:]),
        "long-run": (1, 299, sound[:1] + b"\0" + sound[3:]),
        "counts": (2, 9000, b"\0\0" + counts(a=4500, b=4501)),
        "spent-byte": (3, 9000, b"\0\0" + counts(a=4500, b=4500) + b"\x80"),
    }
