"""The structures that the kernels share."""

import numpy as np

from ctwzip.layers.copies.kernels.layout import COPY_BYTES
from ctwzip.native.jit import structs

COPIES = structs(
    COPY_BYTES,
    place=np.int64,  # of its first byte within its source
    start=np.int32,  # within the block
    length=np.int32,
    source=np.int32,
    note=np.int32,  # encoding: whether the model could do without it; decoding: the source's previous copy
)
