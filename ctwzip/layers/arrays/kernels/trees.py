"""Four context trees in hashed tables. A lane is one depth of one tree, and a node one question in it.

Two trees know a question by its codes, and so learn which values occur. One knows it by its offset
from a neighbour, and learns which steps occur. One knows it by its place within the best expert's
distribution, and learns the true shape of that.
"""

import numpy as np

from ctwzip.layers.arrays.kernels.plan import LANES, NEAR, Job
from ctwzip.layers.arrays.kernels.primitives import blend, gather_pairs, scatter_pairs
from ctwzip.modelling.layout import Rates
from ctwzip.modelling.nodes import Nodes
from ctwzip.native.jit import Struct, kernel
from ctwzip.native.simd import Floats, Ints, least, load, most, store, to_floats, to_ints, where, zeros

# The lanes at which the trees start.
NEIGHBOURS, FIELDS, OFFSETS, SHAPES = 0, 6, 10, 13
DEEPEST = FIELDS - 1
HAS_CHILD = (1 << LANES) - 1 & ~sum(1 << end - 1 for end in (FIELDS, OFFSETS, SHAPES, LANES))

LANE_MULTIPLIER = 0x2F0B4A87
ESTIMATE_UNIT, WEIGHT_UNIT, VISIT_UNIT = 1 << 24, 1 << 16, 16
ESTIMATE_MARGIN = 16
FAMILIARITY_RATE = 1 / 1024


@kernel
def lanes_in(job: Job, lanes: int) -> Ints:
    """Turn a set of lanes, one bit each, into a vector that is not zero in just those."""
    return (lanes >> load(job.scratch[0].lane_numbers, 0, zeros(LANES))) & 1


@kernel
def find_contexts(job: Job, at: int, number: int) -> int:
    """Hash every lane's context, and return the deepest hash in full. `neighbours.py` names the items."""
    scratch, past = job.scratch[0], job.past
    contexts, near, marks = scratch.contexts, scratch.near, scratch.marks
    for which in range(NEAR):
        place = np.uint64(at - job.taps.near[number * NEAR + which] & len(past.codes) - 1)
        near[which], marks[which] = past.codes[place], past.marks[place]
    w, n, nw, ne, p, q, pw, pn = near[0], near[1], near[2], near[3], near[4], near[5], near[6], near[7]
    root = blend(0, number)

    deep = contexts[NEIGHBOURS] = root
    deep = contexts[NEIGHBOURS + 1] = blend(deep, w)
    deep = contexts[NEIGHBOURS + 2] = blend(deep, n)
    deep = contexts[NEIGHBOURS + 3] = blend(blend(blend(deep, nw), ne), p)
    deep = blend(blend(deep, q), near[8])
    deep = contexts[NEIGHBOURS + 4] = blend(deep, near[9])
    for which in range(10, NEAR):
        deep = blend(deep, near[which])
    contexts[DEEPEST] = deep

    seed = contexts[FIELDS] = blend(root, p)
    seed = contexts[FIELDS + 1] = blend(seed, q)
    seed = contexts[FIELDS + 2] = blend(blend(seed, n), pn)
    contexts[FIELDS + 3] = blend(blend(seed, w), pw)

    is_channel = job.grid.row and number
    scratch.reference = w + p - pw if is_channel else w + n - nw if job.grid.row else w
    contexts[OFFSETS] = root
    seed = contexts[OFFSETS + 1] = blend(root, (n + p - pn if is_channel else n) - scratch.reference)
    contexts[OFFSETS + 2] = blend(seed, p - pw if is_channel else ne - n if job.grid.row else n - nw)

    contexts[SHAPES] = root
    seed = blend(root, marks[0] << 4 | marks[4])
    contexts[SHAPES + 1] = seed
    contexts[SHAPES + 2] = blend(seed, marks[1] << 4 | marks[3])
    return deep


@kernel
def by_tree(job: Job, by_value: int, by_offset: int, by_shape: int) -> Ints:
    others = where(lanes_in(job, -1 << SHAPES), zeros(LANES) + by_shape, by_offset)
    return where(lanes_in(job, -1 << OFFSETS), others, by_value)


@kernel
def scramble(contexts: Ints, keys: Ints) -> Ints:
    mixed = (contexts ^ keys) * LANE_MULTIPLIER
    return (mixed ^ (mixed >> 15)) * LANE_MULTIPLIER


@kernel
def find_nodes(job: Job, keys: Ints, line_keys: Ints, cell: int) -> tuple[Nodes, Ints]:
    """Return the nodes and their checks, and leave their places in the scratch. Each lane has a table."""
    scratch, size = job.scratch[0], len(job.nodes) // (2 * LANES)
    contexts = load(scratch.contexts, 0, keys)
    places = (scramble(contexts, line_keys) >> 12) ^ (lanes_in(job, (1 << OFFSETS) - 1) * cell)
    places = (places & load(scratch.place_masks, 0, keys)) + load(scratch.lane_numbers, 0, keys) * size
    store(scratch.places, 0, places * 2)
    checks = scramble(contexts, keys) >> 4 & 255
    first, second = gather_pairs(job.nodes, scratch.places, 0, keys)
    second = where((first & 255) ^ checks, 0, second)
    estimate, weight = (
        to_floats(first >> 8) * (1 / ESTIMATE_UNIT),
        to_floats(second >> 16) * (1 / WEIGHT_UNIT),
    )
    return Nodes(second, estimate, weight, second, to_floats(second & 65535) * (1 / VISIT_UNIT)), checks


@kernel
def fixed(fraction: Floats, unit: int, margin: int) -> Ints:
    return least(most(to_ints(fraction * unit + 0.5), margin), unit - margin)


@kernel
def store_nodes(job: Job, nodes: Nodes, checks: Ints) -> None:
    places, limit = job.scratch[0].places, load(job.tuning[0].max_visits, 0, checks)
    visits = to_ints(least(most(nodes.visits, 1.0), limit) * VISIT_UNIT)
    first = fixed(nodes.estimate, ESTIMATE_UNIT, ESTIMATE_MARGIN) << 8 | checks
    scatter_pairs(job.nodes, places, 0, first, fixed(nodes.weight, WEIGHT_UNIT, 1) << 16 | visits)


@kernel
def size_tables(job: Job, field: Struct, is_familiar: bool) -> None:
    """Where deep contexts seldom recur, their nodes are of little use: keep them within the CPU's cache."""
    field.familiarity += (int(is_familiar) - field.familiarity) * FAMILIARITY_RATE
    like, tuning = zeros(LANES), job.tuning[0]
    sizes = load(
        tuning.familiar_nodes if field.familiarity > tuning.familiar else tuning.novel_nodes, 0, like
    )
    store(job.scratch[0].place_masks, 0, least(to_ints(sizes), len(job.nodes) // (2 * LANES)) - 1)


@kernel
def rates_of(job: Job) -> Rates:
    rows, like = job.rates, zeros(LANES)
    return Rates(
        load(rows, 0, like), load(rows, 1, like), load(rows, 2, like), load(rows, 3, like),
        load(rows, 4, like), load(rows, 5, like), load(rows, 6, like), load(rows, 7, like),
        load(rows, 8, like), 0,
    )  # fmt: skip
