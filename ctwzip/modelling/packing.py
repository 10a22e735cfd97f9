"""A node in 32 bits. One that has never been seen is all zeros."""

from typing import NamedTuple

import numpy as np

from ctwzip.modelling.nodes import Nodes
from ctwzip.native.jit import kernel
from ctwzip.native.simd import Floats, Ints, least, most, to_floats, to_ints, where

GOLDEN_STEP = 40503  # 2^16 over the golden ratio: its multiples spread evenly


class Packing(NamedTuple):
    """The widths of the fields, from the top of the word."""

    estimate: int
    weight: int
    history: int
    visits: int


@kernel
def unpack(words: Ints, bits: Packing) -> Nodes:
    weight = (words >> (bits.history + bits.visits)) & ((1 << bits.weight) - 1)
    return Nodes(
        words,
        to_floats(words >> (32 - bits.estimate)) * (1 / (1 << bits.estimate)),
        to_floats(weight) * (1 / (1 << bits.weight)),
        (words >> bits.visits) & ((1 << bits.history) - 1),
        to_floats(words & ((1 << bits.visits) - 1)),
    )


@kernel
def rounding_for(turn: int) -> Floats:
    """What to add before rounding down. It varies, so that small steps add up where they would be lost."""
    return np.float32(turn * GOLDEN_STEP & 65535) * np.float32(1 / 65536)


@kernel
def quantise(fraction: Floats, bits: int, rounding: Floats) -> Ints:
    """Round to a multiple of 2^-bits that is neither 0 nor 1."""
    return least(most(to_ints(fraction * (1 << bits) + rounding), 1), (1 << bits) - 1)


@kernel
def pack(nodes: Nodes, bits: Packing, rounding: Floats) -> Ints:
    words = quantise(nodes.estimate, bits.estimate, rounding) << bits.weight
    words = (words | quantise(nodes.weight, bits.weight, rounding)) << bits.history
    words = (words | nodes.history) << bits.visits
    return words | least(to_ints(nodes.visits + rounding), (1 << bits.visits) - 1)


@kernel
def remember(history: Ints, bit: int, bits: Packing) -> Ints:
    """Append `bit`, dropping the oldest once the field is full."""
    full = 1 << bits.history
    longer = most(history, 1) * 2 + bit
    return where(longer & full, longer | full // 2, longer) & (full - 1)
