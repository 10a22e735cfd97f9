"""Validation of what callers pass in. Each function returns its argument in the form used inside."""

import operator
from collections.abc import Callable, Iterable
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ctwzip.errors import LimitError

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]
Symbols: TypeAlias = Iterable[Any]  # integers, or the labels of an alphabet
Context: TypeAlias = tuple[Any, ...]  # most recent symbol first
Progress: TypeAlias = Callable[[float], object]  # is told each further share of the work, out of 1

MAX_ALPHABET = 1 << 26  # a distribution over it takes 512 MiB
MAX_DEPTH = 4096
SUM_TOLERANCE = 1e-6  # admits distributions computed in single precision
BELOW_ZERO = 1e-12  # admits a last probability computed as 1 less the others


class TooLargeError(LimitError, ValueError):
    """The request is valid, but would take too much time or memory."""


def share_of(progress: Progress | None, share: float) -> Progress | None:
    """Return the `progress` for a step that is this share of the work."""
    return progress and (lambda done: progress(done * share))


def whole_number(name: str, value: SupportsIndex, least: int = 0, most: int | None = None) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if number < least:
        raise ValueError(f"{name} must be at least {least}, not {number}")
    if most is not None and number > most:
        raise TooLargeError(f"{name} = {number:,} is too large: the limit is {most:,}")
    return number


def alphabet_size(k: int) -> int:
    return whole_number("the alphabet size k", k, 1, MAX_ALPHABET)


def context_length(name: str, length: int) -> int:
    return whole_number(name, length, 0, MAX_DEPTH)


def positive(name: str, value: float) -> float:
    if not 0 < value < np.inf:
        raise ValueError(f"{name} must be positive and finite, not {value!r}")
    return float(value)


def symbol(value: SupportsIndex, k: int) -> int:
    try:
        number = int(value) if isinstance(value, np.bool_) else operator.index(value)
    except TypeError:
        raise TypeError(f"a symbol must be an integer from 0 to {k - 1}, not {value!r}") from None
    if not 0 <= number < k:
        raise ValueError(f"symbol {number} is out of range: the alphabet is 0 to {k - 1}")
    return number


def symbols(sequence: Symbols, k: int, name: str = "the sequence") -> Integers:
    """Accept any iterable of integers, bytes included."""
    if isinstance(sequence, str):
        raise TypeError(f"{name} is a string, but the symbols are integers: give the labels in place of k")
    items: Any = sequence
    if isinstance(items, bytes | bytearray):
        items = np.frombuffer(items, np.uint8)
    elif not hasattr(items, "__array__"):
        items = list(items)
    array = np.asarray(items)
    if array.ndim != 1:
        raise ValueError(f"{name} must have one dimension, not the shape {array.shape}")
    if len(array) and (array.dtype.kind not in "biu" or array.min() < 0 or array.max() >= k):
        for position, item in enumerate(items):
            try:
                symbol(item, k)
            except (TypeError, ValueError) as error:
                raise type(error)(f"at position {position} of {name}: {error}") from None
    return np.ascontiguousarray(array, np.int64)


def distributions(name: str, values: ArrayLike) -> Floats:
    """Return a copy whose last axis sums to 1, given that it nearly did."""
    try:
        array = np.asarray(values, np.float64)
    except (TypeError, ValueError):
        raise ValueError(f"{name} is not a distribution: it is no array of numbers") from None
    if array.ndim == 0 or array.size == 0:
        raise ValueError(f"{name} is not a distribution: it must list a probability for each outcome")
    if not array.min() >= -BELOW_ZERO:
        raise ValueError(f"{name} is not a distribution: it holds {array.min()}")
    array = np.maximum(array, 0)
    totals = array.sum(axis=-1, keepdims=True)
    worst = totals.flat[np.abs(totals - 1).argmax()]
    if abs(worst - 1) > SUM_TOLERANCE:
        raise ValueError(f"{name} is not a distribution: it sums to {worst}, not 1")
    return np.asarray(array / totals)


def distribution(name: str, values: ArrayLike, size: int | None = None) -> Floats:
    array = distributions(name, values)
    if array.ndim != 1:
        raise ValueError(f"{name} is not a distribution: it has the shape {array.shape}")
    if size is not None and len(array) != size:
        raise ValueError(f"{name} has {len(array)} probabilities, where {size} are needed")
    return array
