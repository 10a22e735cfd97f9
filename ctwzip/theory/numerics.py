"""Array arithmetic that several modules share."""

import math
import zlib

import numpy as np
from numpy.typing import ArrayLike

from ctwzip.theory.checks import Floats, Integers

BIT = math.log(2)  # in nats


def log(values: ArrayLike) -> Floats:
    """The natural logarithm, with ln 0 = -inf and no warning."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(np.asarray(values, np.float64)))


def x_log_x(counts: ArrayLike) -> Floats:
    """n ln n for whole numbers, with 0 ln 0 = 0."""
    return np.asarray(np.multiply(counts, np.log(np.maximum(counts, 1))))


def log_sum_exp(values: Floats) -> Floats:
    """ln of the sum of exp(values) along the first axis, without overflow."""
    largest = values.max(axis=0)
    shift = np.where(np.isfinite(largest), largest, 0.0)
    return np.asarray(shift + log(np.exp(values - shift).sum(axis=0)))


def softmax(values: Floats) -> Floats:
    """exp(values), normalised along the last axis."""
    weights = np.exp(values - values.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def log_rising(start: float, counts: Integers) -> Floats:
    """ln of start (start + 1) ... (start + n - 1), for each n in `counts`."""
    distinct, where = np.unique(counts, return_inverse=True)
    return np.array([math.lgamma(start + n) - math.lgamma(start) for n in distinct.tolist()])[where]


def earlier_occurrences(keys: Integers) -> Integers:
    """For each position, how often its key, a whole number, has occurred before it."""
    if not len(keys):
        return keys
    # numpy sorts types of up to 16 bits by radix, several times faster.
    order = np.argsort(keys.astype(np.min_scalar_type(keys.max())), kind="stable")
    ranks = np.arange(len(keys))
    starts_group = np.diff(keys[order], prepend=-1) != 0
    earlier = np.empty_like(keys)
    earlier[order] = ranks - np.maximum.accumulate(ranks * starts_group)
    return earlier


def by_appearance(symbols: Integers) -> Integers:
    """Number the symbols in the order in which they first occur, which no renaming can change."""
    _, firsts, numbers = np.unique(symbols, return_index=True, return_inverse=True)
    return np.asarray(firsts.argsort().argsort()[numbers], np.int64)


def checksum(symbols: Integers) -> int:
    return zlib.crc32(symbols.astype("<u4").data)
