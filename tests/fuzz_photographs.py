"""Fuzz the layer of photographs alone: its reader with spoilt files, and its decoder with spoilt headers.

Inside an archive, a model stands between a mutation and the headers, and few would reach them.
"""

import functools
import random

from ctwzip import CorruptError
from ctwzip.container.steps import PHOTOGRAPHS, Step
from ctwzip.layers.jpeg.layer import Album, Photographs
from ctwzip.layers.jpeg.picture import parse
from ctwzip.layers.jpeg.proving import restorable
from tests import photographs

EXTENT = 1 << 14


def split(file, strength):
    parsed = parse(file)
    proven = parsed and parsed.frame.ring_blocks <= EXTENT and restorable(parsed, file, None)
    return proven and Photographs.split(file, Album(strength, [([range(len(file))], proven)]), None)


def join(size, side, rest):
    layer = Photographs(Step(PHOTOGRAPHS, size, len(rest), EXTENT), side, None)
    return layer.join(rest[: layer.step.rest_size].ljust(layer.step.rest_size), {}, None)


@functools.cache
def files():
    return [make()[2:] for make in photographs.kinds(70, 45).values()]


def run_case(number, mutate_bytes):
    """Return how the case ended. Anything but the right bytes, the right size or a refusal raises."""
    rng = random.Random(f"jpeg {number}")

    def spoilt(data):
        # The frame's and the scans' headers are short, and steer everything.
        heads = [
            at + 3
            for at in range(len(data))
            if data[at : at + 2] in (b"\xff\xc0", b"\xff\xc1", b"\xff\xc2", b"\xff\xda")
        ]
        at = rng.choice([*heads, 0, rng.randrange(len(data))]) + rng.randrange(12)
        return data[:at] + rng.choice([mutate_bytes(data[at:], rng), rng.randbytes(1) + data[at + 1 :]])

    file, strength = rng.choice(files()), int(rng.random() < 0.2)
    if number % 2:
        file = spoilt(file)
        if not (taken := split(file, strength)):
            return "spoilt file left"
        assert join(len(file), taken.side, taken.rest) == file
        return "spoilt file opened"
    side, rest, *_ = split(file, strength)
    side, rest = rng.choice([(spoilt(side), rest), (side, spoilt(rest))])
    try:
        assert len(join(len(file), side, rest)) == len(file)
    except CorruptError:
        return "refused"
    return "right size"
