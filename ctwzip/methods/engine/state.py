"""The engine's memory: new, or primed with a dictionary."""

from ctwzip.coding.loss import CHECKPOINT_BYTES
from ctwzip.methods.engine.kernels import layout
from ctwzip.methods.engine.kernels.layout import Shape, State
from ctwzip.methods.engine.model import Model
from ctwzip.methods.shared.run import TABLE_BYTES_PER_POSITION
from ctwzip.modelling.layout import FOLLOWER_WORDS, MATCH_BYTES, SLOT_WORDS
from ctwzip.native import Buffer


def sizes(shape: Shape, table_bits: int) -> State:
    """Return the bytes of each member."""
    rows = layout.ROWS_PER_SELECTOR * shape.selectors
    return State(
        checkpoint=CHECKPOINT_BYTES,
        substreams=layout.MAX_SUBSTREAMS * layout.SUBSTREAM_BYTES,
        matches=layout.MAX_SUBSTREAMS * layout.MAX_MATCHES * MATCH_BYTES,
        decisions=(SLOT_WORDS - 1) * layout.DECISION_BYTES if rows else 0,
        weighted=0 if rows else 4 * SLOT_WORDS * shape.width,
        slots=4 * layout.MAX_LANES,
        table=1 << table_bits,
        positions=4 * (1 << table_bits) // TABLE_BYTES_PER_POSITION if shape.matches else 0,
        followers=4 * FOLLOWER_WORDS if rows else 0,
        maps=4 * layout.HISTORY_STATES * shape.lanes if rows else 0,
        weights=4 * layout.INPUTS_PER_LANE * shape.lanes * rows,
        squared_errors=4 * rows,
    )


def fresh(model: Model, table_bits: int) -> State:
    state = State(*map(Buffer, sizes(model.shape, table_bits)))
    state.maps.view[:], state.weights.view[:] = model.first_maps, model.first_weights
    return state


def forget_place(state: State) -> None:
    """Keep what has been learnt, and get ready for another block."""
    for buffer in (state.checkpoint, state.substreams, state.matches):
        buffer.view[:] = bytes(len(buffer))
