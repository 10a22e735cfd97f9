"""The normalised compression distance (Cilibrasi and Vitányi, 2005), with ctwzip as the compressor."""

import itertools
from collections.abc import Iterable

import numpy as np

import ctwzip
from ctwzip.policy.levels import DEFAULT_LEVEL
from ctwzip.sequences.sequence import Sequence
from ctwzip.theory.checks import Floats, Progress, TooLargeError

MAX_ITEMS = 256
MAX_ITEM_SIZE = 4 << 20  # a pair must be modelled as one block
MAX_WORK = 1 << 30  # bytes to compress


def compression_distances(items: Iterable[bytes | Sequence], *, progress: Progress | None = None) -> Floats:
    """Return the matrix of (C(xy) - min(C(x), C(y))) / max(C(x), C(y)), with C the compressed size.

    It is near 0 for copies, and near 1 where neither helps to compress the other. C leaves out the
    container, C(xy) is the mean over both orders, and the diagonal is 0 by definition.
    """
    datas = [item.to_bytes() if isinstance(item, Sequence) else memoryview(item).tobytes() for item in items]
    work = (2 * len(datas) - 1) * sum(map(len, datas))
    if len(datas) > MAX_ITEMS or max(map(len, datas), default=0) > MAX_ITEM_SIZE or work > MAX_WORK:
        raise TooLargeError(
            f"too much to compare: the limits are {MAX_ITEMS} items, {MAX_ITEM_SIZE >> 20} MiB each, "
            f"and {MAX_WORK >> 21} MiB for their number times their total size"
        )
    overhead = len(ctwzip.compress(b"\0", DEFAULT_LEVEL)) - 1

    def size(data: bytes) -> int:
        if progress:
            progress(len(data) / max(work, 1))
        return max(len(ctwzip.compress(data, DEFAULT_LEVEL, block_size=2 * MAX_ITEM_SIZE)) - overhead, 1)

    alone, distances = list(map(size, datas)), np.zeros((len(datas), len(datas)))
    for x, y in itertools.combinations(range(len(datas)), 2):
        together = (size(datas[x] + datas[y]) + size(datas[y] + datas[x])) / 2
        smaller, larger = sorted((alone[x], alone[y]))
        distances[x, y] = distances[y, x] = max(together - smaller, 0) / larger
    return distances
