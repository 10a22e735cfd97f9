"""The decision tree that splits a byte into bits.

Frequent bytes lie near its root, which saves time. Its leaves keep a fixed order in which like bytes are
neighbours, so that the model can learn about them together: a Huffman tree compresses worse.
A tree is written as the runs of absent and present bytes in that order, then its shape in preorder.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence

from ctwzip.coding.varint import FieldReader, pack_varint
from ctwzip.errors import CorruptError
from ctwzip.modelling.layout import ROOT, SLOT_WORDS, Tree
from ctwzip.native import Buffer

DEEPEST = 32


def design(counts: Sequence[int], order: bytes, alignment: int) -> bytes:
    """Write the tree that halves the bytes' counts at every node.

    For each bit by which a split is rounder in `order`, it may be `alignment` percent further off the middle.
    """
    weights = [counts[byte] for byte in order]
    for rank in (0, 1):  # a tree has at least two leaves
        if sum(map(bool, weights)) < 2:
            weights[rank] = weights[rank] or 1
    ranks = [rank for rank, weight in enumerate(weights) if weight]
    floor = sum(weights) >> 16  # keeps the rarest bytes within DEEPEST
    below = [0, *itertools.accumulate(weights[rank] + floor for rank in ranks)]
    roundness = [0, *((left ^ right).bit_length() for left, right in itertools.pairwise(ranks))]

    def preorder(low: int, high: int) -> Iterator[int]:
        yield high - low > 1
        if high - low > 1:
            middle, total = below[low] + below[high], below[high] - below[low]
            split = min(
                range(low + 1, high),
                key=lambda at: 50 * abs(2 * below[at] - middle) - alignment * total * roundness[at],
            )
            yield from preorder(low, split)
            yield from preorder(split, high)

    runs = [0] * bool(weights[0]) + [len(list(run)) for _, run in itertools.groupby(map(bool, weights))]
    shape = sum(inner << place for place, inner in enumerate(preorder(0, len(ranks))))
    return b"".join(map(pack_varint, runs)) + shape.to_bytes(_shape_bytes(len(ranks)), "little")


def _shape_bytes(leaves: int) -> int:
    return (2 * leaves - 1 + 7) // 8


def _read_ranks(fields: FieldReader) -> list[int]:
    ranks: list[int] = []
    rank, present = 0, False
    while rank < 256:
        run = fields.varint()
        if rank + run > 256 or (run == 0 and (rank or present)):
            raise CorruptError("a block's decision tree lists its bytes wrongly")
        ranks += range(rank, rank + run) if present else ()
        rank, present = rank + run, not present
    return ranks


def cut_out(fields: FieldReader) -> bytes:
    """Return the written tree at `fields`."""
    start = fields.position
    fields.take(_shape_bytes(len(_read_ranks(fields))))
    return fields.payload[start : fields.position]


def _grow(written: bytes, order: bytes) -> tuple[list[int], dict[int, tuple[int, int]]]:
    """Return the children of each node, and each byte's path with its length."""
    fields = FieldReader(written)
    leaves = [order[rank] for rank in _read_ranks(fields)]
    shape = int.from_bytes(written[fields.position :], "little")
    children, next_inner = [0] * (4 * ROOT), ROOT
    paths: dict[int, tuple[int, int]] = {}
    unfilled = [(0, 0, 0)]  # where in `children`, path, depth
    for place in range(2 * len(leaves) - 1):
        if not unfilled or unfilled[-1][2] > DEEPEST or next_inner == 2 * ROOT:
            break
        link, path, depth = unfilled.pop()
        if shape >> place & 1:
            unfilled += [
                (2 * next_inner + 1, path | 1 << depth, depth + 1),
                (2 * next_inner, path, depth + 1),
            ]
            children[link], next_inner = next_inner, next_inner + 1
        else:
            children[link] = leaves[len(paths)]
            paths[children[link]] = path, depth
    if unfilled or len(paths) != len(leaves) or len(leaves) < 2:
        raise CorruptError("a block's decision tree is malformed")
    return children, paths


@functools.lru_cache(maxsize=16)
def depths(written: bytes, order: bytes) -> dict[int, int]:
    """Return the number of decisions that each byte in the tree takes."""
    return {byte: depth for byte, (_, depth) in _grow(written, order)[1].items()}


@functools.lru_cache(maxsize=16)
def tables(written: bytes, order: bytes) -> Tree:
    """Lay a tree out for the kernel. A slot takes the first 15 nodes below its root, breadth first."""
    children, paths = _grow(written, order)
    cells, slots, roots = [1] * (2 * ROOT), [0] * (2 * ROOT), [ROOT]
    for slot, root in enumerate(roots):
        queue = [root]
        for cell, node in enumerate(queue, 1):
            if cell < SLOT_WORDS:
                cells[node], slots[node] = cell, slot
                queue += [child for child in children[2 * node : 2 * node + 2] if child >= ROOT]
            else:
                roots.append(node)
    return Tree(
        children=Buffer.of("i", children),
        cells=Buffer.of("i", cells),
        slots=Buffer.of("i", slots),
        paths=Buffer.of("q", (paths.get(byte, (0, 0))[0] for byte in range(256))),
    )
