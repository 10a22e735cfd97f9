"""A context tree for each question, and the mixer that joins it to the network. A lane is a question.

The root's context is the place and the spread. Its child adds all that the block has shown so far, and so
knows blocks that recur, as they do in drawings and screenshots.
"""

import numpy as np

from ctwzip.layers.jpeg.kernels.model.layout import QUESTIONS, Job
from ctwzip.layers.jpeg.kernels.model.network import kind_of
from ctwzip.layers.jpeg.kernels.model.structs import Single
from ctwzip.modelling import nodes
from ctwzip.modelling.layout import SLOT_WORDS, Rates
from ctwzip.modelling.mixer import stretch
from ctwzip.modelling.nodes import Nodes
from ctwzip.modelling.packing import Packing, pack, unpack
from ctwzip.modelling.slots import find_slot
from ctwzip.native.bits import bit_length
from ctwzip.native.jit import Struct, kernel
from ctwzip.native.simd import Floats, Ints, load, store, where, zeros

BITS = Packing(estimate=14, weight=10, history=0, visits=8)
RATES = Rates(
    pseudo_count=0.5, first_pseudo_count=0.5, discount=0.2, patience=8.0, inherit=0.9, first_weight=0.4,
    keep=0.998, share=0.001, beyond=0.9, map_rate=0.0,
)  # fmt: skip


@kernel
def blend(seed: int, value: int) -> int:
    mixed = (seed + value + 1) * -0x61C8864680B583EB  # 2^64 over the golden ratio
    return mixed ^ mixed >> 29


@kernel
def slot_of(job: Job, context: int) -> int:
    place = (context >> 32 & len(job.nodes) // SLOT_WORDS - 1) * SLOT_WORDS
    return int(np.int64(find_slot(job.nodes, place, int(np.int32(context | 1)), 255)) >> 4)


@kernel
def find_contexts(job: Job, forecast: Struct, place: int, history: int) -> None:
    spread = Single(4) / (forecast.precision * job.steps[np.uint64(place)])
    forecast.slots[0] = slot_of(job, blend(place << 4, bit_length(int(min(spread, Single(4095))))))
    forecast.slots[1] = slot_of(job, blend(history, place << 8 | forecast.side & 128))


@kernel
def weigh(job: Job, forecast: Struct) -> tuple[Nodes, Nodes, Floats]:
    """Return the root, the child, and P_w."""
    root = unpack(load(job.nodes, forecast.slots[0], zeros(QUESTIONS)), BITS)
    child = unpack(load(job.nodes, forecast.slots[1], zeros(QUESTIONS)), BITS)
    return root, child, where(root.seen, nodes.weigh(root, nodes.beyond(child, RATES)), 0.5)


@kernel
def mix(job: Job, forecast: Struct, place: int, logits: Floats) -> Floats:
    _, child, weighted = weigh(job, forecast)
    first, second = stretch(weighted) - logits, stretch(nodes.beyond(child, RATES))
    store(forecast.opinions, 0, first)
    store(forecast.opinions, 1, second)
    row, weights = 2 * kind_of(place), job.model.mixer
    return logits + (first * load(weights, row, logits) + second * load(weights, row + 1, logits))


@kernel
def learn(
    job: Job, forecast: Struct, place: int, asked: Ints, answers: Floats, errors: Floats, rounding: Floats
) -> None:
    root, child, weighted = weigh(job, forecast)
    chances, weights = load(forecast.chances, 0, errors), job.model.mixer
    for depth in range(2):
        slot, row = forecast.slots[depth], 2 * kind_of(place) + depth
        words = pack(
            nodes.learn(child if depth else root, weighted, chances, answers, root.history, RATES),
            BITS,
            rounding,
        )
        store(job.nodes, slot, where(asked, words, load(job.nodes, slot, errors)))
        change = errors * load(forecast.opinions, depth, errors) * job.model.rates[0].mixer
        store(weights, row, load(weights, row, errors) + change)
