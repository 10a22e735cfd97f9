"""Exact binary CTW with KT estimators and weights of 1/2 (Willems, Shtarkov and Tjalkens, 1995).

Only the nodes where two contexts part are stored, so memory grows with the input and not with the depth.
The n nodes on the unbranching path down to a fork share its counts, and so its P_kt. Unrolled over them,
P_w = 1/2 P_kt + 1/2 P_w0 P_w1 becomes (1 - 2^-n) P_kt + 2^-n P_w0 P_w1. A path that never forks has P_kt.
"""

from typing import Any

import numpy as np

from ctwzip.coding.binary import CERTAIN, code_bit
from ctwzip.coding.checkpoint import CHECKPOINTS, resume, suspend, times
from ctwzip.methods.textbook.kernels.layout import FORK_BYTES, LEAF_BYTES, ROOT_BYTES, STEP_BYTES, Trie
from ctwzip.native.bits import count_ones
from ctwzip.native.jit import BYTES, NUMBER, Array, Entry, Struct, group, kernel, structs

COUNTS = (np.int32, 2)
# A link names fork i by i, and leaf i by ~i.
ROOTS = structs(ROOT_BYTES, link=np.int64, forks=np.int64, context=np.uint64, started=np.int64)
LEAVES = structs(LEAF_BYTES, context=np.uint64, counts=COUNTS)
FORKS = structs(
    FORK_BYTES,
    ratio=np.float64,  # P_kt / (P_w0 P_w1) is ratio * SCALE^exponent
    exponent=np.int32,
    depth=np.int32,  # the context bit that it tests; 0 is the latest
    counts=COUNTS,
    links=(np.int32, 2),
)
STEPS = structs(STEP_BYTES, fork=np.int64, estimate=np.float64, child=np.float64)

# Beyond SCALE a ratio's weight is 0 or 1 to float64, so the exponent matters only for the way back.
SCALE = float(1 << 200)


@kernel
def estimate(counts: Array) -> float:
    """The KT probability of a one."""
    return float((counts[1] + 0.5) / (counts[0] + counts[1] + 1.0))


@kernel
def power_of_two(exponent: int) -> float:
    """Return 2^exponent, for an exponent from 1 to 64."""
    return 2.0 * float(np.uint64(1) << np.uint64(exponent - 1))


@kernel
def set_ratio(fork: Struct, ratio: float, exponent: int) -> None:
    if ratio > SCALE * SCALE or (exponent < 0 and ratio > 1 / SCALE):
        ratio, exponent = ratio / SCALE, exponent + 1
    elif ratio < 1 / (SCALE * SCALE) or (exponent > 0 and ratio < SCALE):
        ratio, exponent = ratio * SCALE, exponent - 1
    fork.ratio, fork.exponent = ratio, exponent


@kernel
def side(context: Any, depth: int) -> int:
    return int(np.int64(context >> np.uint64(depth) & np.uint64(1)))


@kernel
def branch_off(trie: Trie, link: int, depth: int, context: Any) -> int:
    """Put a new fork at `depth` above `link`, with a new leaf for `context`. Return the fork's link."""
    root = trie.root[0]
    number = root.forks
    fork, root.forks = trie.forks[number], number + 1
    trie.leaves[number + 1].context = context
    fork.depth = depth
    fork.links[side(context, depth)], fork.links[1 - side(context, depth)] = ~(number + 1), link
    if link < 0:
        counts, fork.ratio = trie.leaves[~link].counts, 1.0
    else:
        below = trie.forks[link]
        counts, paths = below.counts, power_of_two(below.depth - depth)
        set_ratio(fork, below.ratio * paths / (below.ratio * (paths - 1.0) + 1.0), min(below.exponent, 0))
    fork.counts[0], fork.counts[1] = counts[0], counts[1]
    return int(number)


@kernel
def descend(trie: Trie, context: Any) -> tuple[int, int]:
    """List the forks above `context` in `trie.steps`, adding it if it is new. Return (forks, leaf)."""
    root, length = trie.root[0], 0
    link = root.link
    while link >= 0:
        trie.steps[length].fork, length = link, length + 1
        link = trie.forks[link].links[side(context, trie.forks[link].depth)]
    difference = np.int64(trie.leaves[~link].context ^ context)
    if difference == 0:
        return length, ~link

    depth = count_ones((difference - 1) & ~difference)
    while length > 0 and trie.forks[trie.steps[length - 1].fork].depth > depth:
        length -= 1
        link = trie.steps[length].fork
    link = branch_off(trie, link, depth, context)
    if length == 0:
        root.link = link
    else:
        parent = trie.forks[trie.steps[length - 1].fork]
        parent.links[side(context, parent.depth)] = link
    trie.steps[length].fork = link
    return length + 1, link + 1


@kernel
def weigh(trie: Trie, length: int, leaf: int) -> float:
    """Return the root's P_w of a one, working up from the leaf."""
    weighted = estimate(trie.leaves[leaf].counts)
    for index in range(length - 1, -1, -1):
        step = trie.steps[index]
        fork = trie.forks[step.fork]
        above = trie.forks[trie.steps[index - 1].fork].depth if index else -1
        odds = fork.ratio * (power_of_two(fork.depth - above) - 1.0)
        step.estimate, step.child = estimate(fork.counts), weighted
        weighted = (odds * step.estimate + weighted) / (odds + 1.0)
    return weighted


@kernel
def learn(trie: Trie, length: int, leaf: int, bit: int) -> None:
    trie.leaves[leaf].counts[bit] += 1
    for index in range(length):
        step = trie.steps[index]
        fork = trie.forks[step.fork]
        own, child = (step.estimate, step.child) if bit else (1.0 - step.estimate, 1.0 - step.child)
        set_ratio(fork, fork.ratio * (own / child), fork.exponent)
        fork.counts[bit] += 1


@kernel
def run(
    start: int,
    end: int,
    decoding: bool,
    depth: int,
    data: Array,
    payload: Array,
    checkpoint: Array,
    trie: Trie,
) -> int:
    """Code `data[start:end]`, each byte from its least significant bit."""
    root = trie.root[0]
    if not root.started:
        root.link, root.started = ~0, 1  # the first context is all zeros
    mask = ~np.uint64(0) >> np.uint64(64 - depth) if depth else np.uint64(0)
    coder, likelihood = resume(checkpoint[0], decoding, payload)
    for position in range(start, end):
        byte = 0
        for place in range(8):
            length, leaf = descend(trie, root.context)
            prediction = weigh(trie, length, leaf)
            probability = min(max(int(prediction * CERTAIN), 1), CERTAIN - 1)
            coder, bit = code_bit(decoding, coder, payload, probability, data[position] >> place & 1)
            likelihood = times(likelihood, prediction if bit else 1.0 - prediction)
            learn(trie, length, leaf, bit)
            root.context = (root.context << np.uint64(1) | np.uint64(bit)) & mask
            byte |= bit << place
        data[position] = byte
    return suspend(checkpoint[0], coder, likelihood, not decoding and end == len(data), payload)


def textbook() -> Entry:
    trie = group(Trie(ROOTS, FORKS, LEAVES, STEPS))
    return Entry(run, (NUMBER, NUMBER, NUMBER, NUMBER, BYTES, BYTES, CHECKPOINTS, trie))
