"""Take the arrays out of a block, and put them back."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ctwzip.errors import CorruptError
from ctwzip.layers.arrays import codec, detection, headers
from ctwzip.layers.arrays import side as sides
from ctwzip.layers.arrays.layout import MIN_STRETCH, Array, Stretch
from ctwzip.layers.arrays.trials import Judge
from ctwzip.methods.base import Context
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress

MAX_POOLED = 1 << 17  # smaller stretches with the same fields share a model, and a trial


class Split(NamedTuple):
    side: bytes  # the arrays, described and coded
    rest: bytes  # all other bytes, end to end
    log_loss: float  # of the arrays, in bits


def declared(data: bytes, context: Context) -> list[range]:
    """Return, quickly, the stretches that the context or headers declare to be arrays."""
    return [range(stretch.start, stretch.end) for stretch in headers.declared_stretches(data, context)]


def split(
    data: bytes, context: Context, rival: Callable[[bytes], int], progress: Progress | None = None
) -> Split | None:
    """Code the stretches that are shorter as arrays than `rival` makes them, or return None if none is.

    `progress` is told of the bytes that leave the block.
    """
    if len(data) < MIN_STRETCH:
        return None
    judge = Judge(data, rival, progress)
    chosen = _choose(judge, headers.declared_stretches(data, context))
    gaps = _gaps([stretch for array in chosen for stretch in array.stretches], len(data))
    chosen += _choose(judge, [found for gap in gaps for found in detection.detect(data, *gap, progress)])

    arrays, log_loss = [], 0.0
    for array in chosen:
        if array not in judge.coded:
            coded = codec.encode(array, data, progress)
        elif (coded := judge.coded[array]) and progress:
            progress(array.size)
        if coded:
            arrays.append((array, coded[0]))
            log_loss += coded[1]
    if not arrays:
        return None
    rest = b"".join(data[start:end] for start, end in _gaps(sides.stretches_of(arrays), len(data)))
    return Split(sides.write(arrays), rest, log_loss)


def rest_size(side: bytes, size: int) -> int:
    """Return how many of a block's `size` bytes are in no array."""
    return size - sum(array.size for array, _ in sides.read(side, size))


def join(side: bytes, rest: bytes, size: int, progress: Progress | None = None) -> bytes:
    """Undo `split`. `progress` is told of the arrays' bytes."""
    arrays, block, taken = sides.read(side, size), Buffer(size), 0
    if len(rest) != size - sum(array.size for array, _ in arrays):
        raise CorruptError("a block's arrays and its other bytes do not add up to its size")
    for start, end in _gaps(sides.stretches_of(arrays), size):
        block.view[start:end] = rest[taken : taken + end - start]
        taken += end - start
    for array, code in arrays:
        codec.decode(array, code, block, progress)
    return bytes(block.view)


def memory_needed(size: int) -> int:
    """Return the most that `split` or `join` takes for a block of `size` bytes, beside the block itself."""
    return codec.memory_needed(size) + 3 * size


def _choose(judge: Judge, stretches: list[Stretch]) -> list[Array]:
    pools: dict[object, list[Stretch]] = {}
    for stretch in stretches:
        kind = stretch.layout.items, bool(stretch.layout.row)
        pools.setdefault(kind if stretch.size < MAX_POOLED else stretch.start, []).append(stretch)
    return [array for pool in pools.values() if (array := judge.choose(pool))]


def _gaps(stretches: list[Stretch], size: int) -> Iterator[tuple[int, int]]:
    start = 0
    for stretch in sorted(stretches, key=lambda stretch: stretch.start):
        yield start, stretch.start
        start = stretch.end
    yield start, size
