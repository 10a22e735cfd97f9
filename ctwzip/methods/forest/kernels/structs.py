"""The structures that the forest's kernel works on."""

import numpy as np

from ctwzip.methods.forest.kernels import layout
from ctwzip.methods.forest.kernels.layout import GROUP, MAX_EMBEDDINGS, MAX_LANES, UNITS, Rates, Shape
from ctwzip.native.jit import structs

SHAPES = structs(8 * len(Shape._fields), **dict.fromkeys(Shape._fields, np.int64))
RATES = structs(4 * len(Rates._fields), **dict.fromkeys(Rates._fields, np.float32))

# Where the coder stands in the data. It starts as zeros.
PLACES = structs(
    layout.PLACE_BYTES,
    features=(np.int32, len(layout.FEATURES)),
    cell_starts=(np.int32, layout.MAX_PERIOD * layout.CELLS),  # the latest, for each line of a record
    outers=(np.int32, layout.NESTING),
    position=np.int64,
    row_length=np.int64,
    letters=np.int64,  # the last three, five bits each
    width=np.int64,  # of the longest recent line, in half bytes
    nesting=np.int64,
    line=np.int64,  # within its record
    aligned_at=np.int64,
)

# What one byte needs, and the next does not. Vectors come first, so that they are aligned.
SCRATCHES = structs(
    layout.SCRATCH_BYTES,
    hashes=(np.int32, MAX_LANES + MAX_EMBEDDINGS + GROUP),
    places=(np.int32, MAX_LANES),
    ahead=(np.int32, GROUP),
    checks=(np.int32, MAX_LANES),
    slots=(np.int32, MAX_LANES),
    words=(np.int32, MAX_LANES),
    weighted=(np.float32, MAX_LANES),
    inputs=(np.float32, layout.INPUTS_PER_LANE * MAX_LANES),
    expert_rows=(np.int32, GROUP),
    opinions=(np.float32, GROUP),  # the final mixer's inputs
    embedding_rows=(np.int32, MAX_EMBEDDINGS),
    activations=(np.float32, 2 * UNITS),
    gradient=(np.float32, 2 * UNITS),
    cues=(np.int32, len(layout.CUES)),
)
