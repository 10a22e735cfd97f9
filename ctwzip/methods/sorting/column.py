"""Code a sorted block's column: give the kernels their memory, and write the table that they start from."""

import array
import functools
import json
import os
import re
from typing import NamedTuple

from ctwzip.coding.loss import CHECKPOINT_BYTES, log_loss
from ctwzip.coding.varint import FieldReader, pack_varint
from ctwzip.errors import CorruptError
from ctwzip.kernels import CODE_LINKED_COLUMN, CODE_PLAIN_COLUMN
from ctwzip.methods.sorting.kernels.layout import (
    FREQUENT,
    IMPOSSIBLE,
    MARGIN,
    NARROW,
    NEVER,
    STATE_BYTES,
    SURE,
    VALUES,
    WIDE,
    Extras,
    Job,
)
from ctwzip.native import Buffer, Kernel
from ctwzip.native.chunked import Progress, run_in_chunks
from ctwzip.transforms.histogram import histogram, histogram_of_sample

NETWORKS = {WIDE: "networks.json", NARROW: "narrow.json"}
WEIGHT_UNIT = 1024  # the files hold whole multiples of its inverse
CHUNK = 1 << 18


class Learning(NamedTuple):
    units: int  # of the networks
    rates: tuple[float, float, float]  # of their inputs' weights, their biases, their votes
    least_chance: int


STRENGTHS = {
    1: None,
    2: Learning(WIDE, (0, 1 / 128, 1 / 256), NEVER),
    3: Learning(WIDE, (1 / 128, 1 / 128, 1 / 512), 0),
    4: Learning(NARROW, (0, 1 / 128, 1 / 256), NEVER),
    5: Learning(NARROW, (1 / 64, 1 / 256, 1 / 1024), SURE // 8),
}


def kernel_for(strength: int, decoding: bool) -> Kernel:
    learning = STRENGTHS[strength]
    return CODE_LINKED_COLUMN[learning.units] if learning else CODE_PLAIN_COLUMN[decoding]


def with_margins(size: int) -> Buffer:
    return Buffer(size + 2 * MARGIN).part(MARGIN, size)


@functools.cache
def first_weights(units: int) -> bytes:
    with open(os.path.join(os.path.dirname(__file__), "models", NETWORKS[units]), "rb") as file:
        rows = [row for network in json.load(file).values() for row in network]
    return array.array("f", [weight / WEIGHT_UNIT for row in rows for weight in row]).tobytes()


def most_frequent(counts: list[int]) -> bytes:
    return bytes(sorted(range(256), key=lambda byte: -counts[byte])[:FREQUENT])


def _pack_counts(counts: list[int]) -> bytes:
    """A count of 0 is followed by how many more there are."""
    packed = b"".join(map(pack_varint, counts))  # only a count of 0 holds a zero byte
    return re.sub(b"\0+", lambda zeros: bytes([0, len(zeros[0]) - 1]), packed)


def _read_counts(fields: FieldReader, size: int) -> list[int]:
    counts: list[int] = []
    while len(counts) < 256:
        count = fields.varint()
        counts += [count] if count else [0] * (1 + fields.take(1)[0])
    if len(counts) != 256 or sum(counts) != size:
        raise CorruptError("a sorted block's counts of bytes do not add up to its size")
    return counts


class Coding:
    """One pass of a model over a column, which has margins. Strength 1 needs no `counts`."""

    def __init__(
        self,
        strength: int,
        decoding: bool,
        column: Buffer,
        code: Buffer | bytes,
        frequent: bytes,
        counts: list[int],
    ) -> None:
        self._kernel, self._decoding = kernel_for(strength, decoding), decoding
        self.job = Job(column, code, Buffer(CHECKPOINT_BYTES), Buffer(STATE_BYTES), frequent)
        self.extras = None
        if learning := STRENGTHS[strength]:
            networks, rates = Buffer.holding(first_weights(learning.units)), Buffer.of("f", learning.rates)
            hints, followers = with_margins(len(column)), Buffer(VALUES * VALUES)
            self.extras = Extras(
                hints, followers, Buffer.of("i", counts), networks, rates, learning.least_chance
            )

    def step(self, _start: int, end: int) -> int:
        """Go on to row `end`, and return the code's length so far."""
        length = self._kernel(end, self.job, (self._decoding, self.extras) if self.extras else ())
        if length == IMPOSSIBLE:
            raise CorruptError("a sorted block has a run that does not fit it")
        return length


def encode(strength: int, column: Buffer, progress: Progress | None) -> tuple[bytes, bytes, float] | None:
    """Return the table, the code and its log loss, or None unless the code is shorter than the column."""
    counts = histogram(column) if STRENGTHS[strength] else histogram_of_sample(column)
    frequent, code = most_frequent(counts), Buffer(len(column))
    coding = Coding(strength, False, column, code, frequent, counts)
    length = run_in_chunks(coding.step, len(column), CHUNK, progress)
    if length >= len(column):
        return None
    table = _pack_counts(counts) if STRENGTHS[strength] else frequent
    return table, bytes(code.view[:length]), log_loss(coding.job.checkpoint)


def decode(strength: int, fields: FieldReader, size: int, progress: Progress | None) -> Buffer:
    counts = _read_counts(fields, size) if STRENGTHS[strength] else []
    frequent = most_frequent(counts) if counts else bytes(fields.take(FREQUENT))
    column, code = with_margins(size), fields.payload[fields.position :]
    run_in_chunks(Coding(strength, True, column, code, frequent, counts).step, size, CHUNK, progress)
    return column
