"""The structures in the engine's state. They all start as zeros."""

import numpy as np

from ctwzip.methods.engine.kernels import layout
from ctwzip.modelling.layout import FEATURES
from ctwzip.native.jit import structs

LANE_INTS, LANE_FLOATS = (np.int32, layout.MAX_LANES), (np.float32, layout.MAX_LANES)

# A substream is one stretch of a block, with all that the model knows about its place in the data.
# Substreams take turns and share the model, so that one computes while the others wait for memory.
SUBSTREAMS = structs(
    layout.SUBSTREAM_BYTES,
    hashes=LANE_INTS,  # of the contexts of this byte
    places=LANE_INTS,  # where in the table the next slots belong
    checks=LANE_INTS,
    features=(np.int32, len(FEATURES)),
    position=np.int64,
    end=np.int64,
    node=np.int64,  # in the decision tree
    path=np.int64,  # when encoding, the decisions that remain in this byte
    row_length=np.int64,
)

# A decision that has been coded, and not yet learnt from.
DECISIONS = structs(
    layout.DECISION_BYTES,
    inputs=(np.float32, layout.INPUTS_PER_LANE * layout.MAX_LANES),
    weighted=LANE_FLOATS,
    recalled=LANE_FLOATS,
    words=LANE_INTS,
    map_places=LANE_INTS,
    rows=(np.int32, layout.MAX_SELECTORS),
    votes=(np.float32, layout.MAX_MATCHES),
    cell=np.int64,
    bit=np.int64,
    prediction=np.float32,
)
