"""Fuzz the layer of unwrapping alone: its search with spoilt files, and its decoder with spoilt plain bytes.

Inside an archive, a model stands between a mutation and the corrections, and few would reach them.
"""

import functools
import random

from ctwzip import CorruptError, UnsupportedError
from ctwzip.layers.unwrapping.marks import MARK
from ctwzip.layers.unwrapping.restoring import restore
from tests.archives import noise, text
from tests.deflated import animation, filtered_rows, flushed, gzipped, inexact_gzip, mixed_file, png, zipped
from tests.spelt import STYLES
from tests.unwrapped import through

ROOM = 1 << 16


@functools.cache
def files():
    picture = png(30, 20, filtered_rows(90, 20), chunk=99)
    moving = animation([(20, 14, filtered_rows(60, 14, seed)) for seed in range(3)], chunk=120)
    return [
        *(mixed_file(), picture, gzipped(zipped([text(3000), picture])), inexact_gzip(text(9000))),
        *(moving, flushed(text(5000), 900), STYLES["mail"](picture), STYLES["pdf"](gzipped(text(3000)))),
        b"".join(spell(noise(500, 1)) for spell in STYLES.values()),
    ]


def opened_segments(data):
    return [(piece.original, piece.plain) for piece in through(data, ROOM).opened]


@functools.cache
def sound_segments():
    return [pair for file in files() for pair in opened_segments(file)]


def run_case(number, mutate_bytes):
    """Return how the case ended. Anything but the right size or a refusal raises."""
    rng = random.Random(f"deflate {number}")
    if number % 4 == 0:
        file = rng.choice(files())
        at = rng.randrange(len(file))
        pairs = opened_segments(file[:at] + mutate_bytes(file[at:], rng))
        return "spoilt file opened" if pairs else "spoilt file left"
    original, plain = rng.choice(sound_segments())
    at = rng.choice([rng.randrange(len(plain)), max(plain.find(MARK, rng.randrange(len(plain))), 0)])
    try:
        assert len(restore(plain[:at] + mutate_bytes(plain[at:], rng), len(original))) == len(original)
    except (CorruptError, UnsupportedError):
        return "refused"
    return "right size"
