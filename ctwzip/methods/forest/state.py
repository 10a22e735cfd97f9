"""The forest's memory, and each model's weights, as they are before the first byte."""

from typing import NamedTuple

from ctwzip.coding.loss import CHECKPOINT_BYTES
from ctwzip.kernels import WIDEN_NETWORK
from ctwzip.methods.forest.kernels import layout
from ctwzip.methods.forest.kernels.layout import GROUP, UNITS, Memory, Mixer, Network
from ctwzip.methods.forest.model import HIDDEN_BYTES, OUTPUT_BYTES, Model
from ctwzip.methods.shared.run import TABLE_BYTES_PER_POSITION
from ctwzip.modelling.layout import FOLLOWER_WORDS, MATCH_BYTES
from ctwzip.native import Buffer

FEWEST_EXPERT_BITS, TABLE_BITS_PER_EXPERT = 10, 12


class Weights(NamedTuple):
    """What one model has learnt."""

    mixer: Mixer
    network: Network


def memory_sizes(table_bits: int) -> Memory:
    """Return the bytes of each member."""
    return Memory(
        checkpoint=CHECKPOINT_BYTES,
        place=layout.PLACE_BYTES,
        scratch=layout.SCRATCH_BYTES,
        matches=layout.MAX_MATCHES * MATCH_BYTES,
        table=1 << table_bits,
        positions=4 * (1 << table_bits) // TABLE_BYTES_PER_POSITION,
        followers=4 * FOLLOWER_WORDS,
        recall=4 << layout.RECALL_BITS,
    )


def weight_sizes(model: Model, table_bits: int) -> Weights:
    experts = 1 << min(max(table_bits - TABLE_BITS_PER_EXPERT, FEWEST_EXPERT_BITS), model.spec["expert_bits"])
    mixer = Mixer(
        base=4 * layout.BASE_ROWS * model.inputs,
        base_errors=4 * layout.BASE_ROWS,
        experts=4 * experts * model.inputs,
        expert_errors=4 * experts,
        final=4 * layout.FINAL_ROWS * GROUP,
        final_errors=4 * layout.FINAL_ROWS,
        trust=4 * layout.MAX_MATCHES * layout.GRADES,
    )
    rows = model.embedding_rows
    return Weights(
        mixer, Network(4 * UNITS * rows, 4 * rows, HIDDEN_BYTES * bool(rows), OUTPUT_BYTES * bool(rows))
    )


def fresh_memory(table_bits: int) -> Memory:
    return Memory(*map(Buffer, memory_sizes(table_bits)))


def fresh_weights(model: Model, table_bits: int) -> Weights:
    sizes = weight_sizes(model, table_bits)
    mixer, network = Mixer(*map(Buffer, sizes.mixer)), Network(*map(Buffer, sizes.network))
    for name, first in model.first_weights.items():
        getattr(mixer, name).view[: len(first)] = first
    if model.network_path:
        with open(model.network_path, "rb") as file:
            WIDEN_NETWORK(file.read(UNITS * model.embedding_rows), network.embeddings)
            network.hidden.view[:], network.outputs.view[:] = file.read(HIDDEN_BYTES), file.read()
    return Weights(mixer, network)
