"""The normalised compression distance (Cilibrasi and Vitányi, 2005)."""

import functools
import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import ctwzip
from ctwzip.policy.levels import DEFAULT_LEVEL
from ctwzip.sequences.sequence import BYTE_LABELS, Sequence
from ctwzip.theory.checks import Floats, Integers, Progress, TooLargeError
from ctwzip.theory.inference.similarity import log_losses_in_turn

MAX_ITEMS = 256
MAX_ITEM_SIZE = 4 << 20  # a pair must be modelled as one block
MAX_WORK = 1 << 29  # the items' number times their total size


def compression_distances(
    items: Iterable[bytes | Sequence], *, compressor: bool = False, progress: Progress | None = None
) -> Floats:
    """Return the matrix of (C(xy) - min(C(x), C(y))) / max(C(x), C(y)), with C(xy) the mean over both orders.

    It is 0 for copies, and near 1 where neither helps to predict the other. C is the log loss of CTW mixed
    with copying. With `compressor` it is the size under ctwzip, which is too coarse for short items.
    """
    numbers: dict[str, int] = {}
    datas: list[NDArray[Any]] = [_bytes(item) if compressor else _symbols(item, numbers) for item in items]
    work = len(datas) * sum(map(len, datas))
    if len(datas) > MAX_ITEMS or max(map(len, datas), default=0) > MAX_ITEM_SIZE or work > MAX_WORK:
        raise TooLargeError(
            f"too much to compare: the limits are {MAX_ITEMS} items, {MAX_ITEM_SIZE:,} symbols each, "
            f"and {MAX_WORK:,} for their number times their total size"
        )
    distances, alone = np.zeros((len(datas), len(datas))), functools.cache(lambda x: _size(datas[x]))
    for x, y in itertools.combinations(range(len(datas)), 2):
        first, second = datas[x], datas[y]
        if compressor:
            sizes = alone(x), alone(y), (_size(first, second) + _size(second, first)) / 2
        else:
            sizes = (1, 1, 1) if np.array_equal(first, second) else _losses(first, second)
        distances[x, y] = distances[y, x] = max(sizes[2] - min(sizes[:2]), 0) / max(sizes[:2])
        if progress:
            progress((len(first) + len(second)) / max(work - work / len(datas), 1))
    return distances


def _bytes(item: bytes | Sequence) -> NDArray[np.uint8]:
    return np.frombuffer(
        item.to_bytes() if isinstance(item, Sequence) else memoryview(item).tobytes(), np.uint8
    )


def _symbols(item: bytes | Sequence, numbers: dict[str, int]) -> Integers:
    alphabet = item.alphabet if isinstance(item, Sequence) else BYTE_LABELS
    places = np.array([numbers.setdefault(label, len(numbers)) for label in alphabet], np.int64)
    return places[item.symbols if isinstance(item, Sequence) else _bytes(item)]


def _losses(x: Integers, y: Integers) -> tuple[float, float, float]:
    """Return C(x), C(y) and C(xy). Where the first only misleads, the second is coded by itself."""
    (x_alone, y_after), (y_alone, x_after) = log_losses_in_turn(x, y), log_losses_in_turn(y, x)
    return x_alone, y_alone, (x_alone + min(y_after, y_alone) + y_alone + min(x_after, x_alone)) / 2


def _size(*pieces: NDArray[Any]) -> float:
    """Leaves out the container."""
    packed = ctwzip.compress(
        b"".join(each.tobytes() for each in pieces), DEFAULT_LEVEL, block_size=2 * MAX_ITEM_SIZE
    )
    return max(len(packed) - len(ctwzip.compress(b"\0", DEFAULT_LEVEL)) + 1, 1)
