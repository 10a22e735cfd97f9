"""Read the log loss from a kernel's checkpoint. This module imports no numba."""

import math
import struct

from ctwzip.native import Buffer

CHECKPOINT_BYTES = 64


def log_loss(checkpoint: Buffer) -> float:
    """Read the model's log loss in bits. It is only reported, so libm may compute it."""
    mantissa, exponent = struct.unpack_from("dq", checkpoint.view)
    return float(exponent - math.log2(mantissa)) if mantissa else 0.0
