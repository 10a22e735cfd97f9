"""One step down the decision tree, from its root towards a byte."""

import numpy as np

from ctwzip.kernels.coder import CERTAIN, Coder, code_bit
from ctwzip.kernels.jit import kernel
from ctwzip.kernels.job import Job
from ctwzip.kernels.lanes import Floats


@kernel
def code_decision(job: Job, coder: Coder, prediction: Floats, path: int) -> tuple[Coder, int]:
    """Here model and coder meet: a probability goes in, and a bit comes out."""
    probability = int(prediction * np.float32(CERTAIN))
    return code_bit(job.block.decoding, coder, job.block.payload, probability, path & 1)


@kernel
def chance(prediction: Floats, bit: int) -> float:
    return float(abs(np.float32(1 - bit) - prediction))


@kernel
def step_down(job: Job, node: int, path: int, bit: int) -> tuple[int, int, int]:
    """Return the child, the rest of the path, and the child's cell: 1 means that the slot is done."""
    child = job.tree.children[np.uint64(2 * node + bit)]
    return child, path >> 1, job.tree.cells[np.uint64(child)]
