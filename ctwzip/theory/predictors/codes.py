"""Probabilities as code lengths: Shannon-Fano codes and Kraft's inequality."""

import math
from collections.abc import Iterable
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from ctwzip.theory import checks


def kraft_sum(lengths: Iterable[int]) -> float:
    """Return the sum of 2^-length. A prefix code with these lengths exists just if it is at most 1."""
    return math.fsum(math.ldexp(1.0, -checks.whole_number("a length", length)) for length in lengths)


def shannon_fano_lengths(probabilities: ArrayLike) -> list[int]:
    """Return ceil(-log2 p) for each probability: lengths in bits that satisfy Kraft's inequality."""
    checks.distribution("probabilities", probabilities)
    given = np.asarray(probabilities, np.float64).tolist()
    if 0 in given:
        raise ValueError(f"symbol {given.index(0)} has probability zero, so it has no codeword")
    lengths = [_ceil_bits(Fraction(p)) for p in given]
    if sum(Fraction(1, 1 << length) for length in lengths) > 1:  # rounding made the sum exceed 1
        total = sum(map(Fraction, given))
        lengths = [_ceil_bits(Fraction(p) / total) for p in given]
    return lengths


def shannon_fano_code(probabilities: ArrayLike) -> list[str]:
    """Return a prefix code with `shannon_fano_lengths`: a string of 0s and 1s for each symbol."""
    lengths = shannon_fano_lengths(probabilities)
    codewords = [""] * len(lengths)
    free, previous = 0, 0
    for symbol in sorted(range(len(lengths)), key=lengths.__getitem__):
        free <<= lengths[symbol] - previous
        previous = lengths[symbol]
        codewords[symbol] = f"{free:0{previous}b}" if previous else ""
        free += 1
    return codewords


def _ceil_bits(probability: Fraction) -> int:
    """In integers, since a rounded logarithm can fall on the wrong side of a power of two."""
    return (math.ceil(1 / probability) - 1).bit_length()
