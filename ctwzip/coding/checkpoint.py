"""What a resumable kernel keeps between calls: its coder, and the probability of all bits so far."""

from typing import NamedTuple

import numpy as np

from ctwzip.coding.binary import Coder, finish_encoder, start_decoder, start_encoder
from ctwzip.coding.loss import CHECKPOINT_BYTES
from ctwzip.native.jit import Array, Struct, kernel, structs

CHECKPOINTS = structs(
    CHECKPOINT_BYTES,
    mantissa=np.float64,  # 0 until the first call
    exponent=np.int64,
    low=np.int64,
    width=np.int64,
    spare=np.int64,
    position=np.int64,
    turns=np.int64,
)
RESCALE_BITS = 512
TINY, HUGE = 1 / (1 << RESCALE_BITS), float(1 << RESCALE_BITS)


class Likelihood(NamedTuple):
    """mantissa * 2^-exponent. It is reported to users, and decides no bit."""

    mantissa: float
    exponent: int


@kernel
def times(likelihood: Likelihood, probability: float) -> Likelihood:
    """Multiply by a probability of at least 2^-500."""
    mantissa = likelihood.mantissa * probability
    if mantissa < TINY:
        return Likelihood(mantissa * HUGE, likelihood.exponent + RESCALE_BITS)
    return Likelihood(mantissa, likelihood.exponent)


@kernel
def resume(checkpoint: Struct, decoding: bool, payload: Array) -> tuple[Coder, Likelihood]:
    if checkpoint.mantissa == 0:
        return start_decoder(payload) if decoding else start_encoder(), Likelihood(1.0, 0)
    coder = Coder(checkpoint.low, checkpoint.width, checkpoint.spare, checkpoint.position)
    return coder, Likelihood(checkpoint.mantissa, checkpoint.exponent)


@kernel
def suspend(checkpoint: Struct, coder: Coder, likelihood: Likelihood, finish: bool, payload: Array) -> int:
    """Save the state, and return the payload's length so far."""
    checkpoint.low, checkpoint.width, checkpoint.spare, checkpoint.position = coder
    checkpoint.mantissa, checkpoint.exponent = likelihood
    return finish_encoder(coder, payload) if finish else coder.position
