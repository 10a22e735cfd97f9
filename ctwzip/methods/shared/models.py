"""What the model files of the engine and of the forest have in common."""

import functools

from ctwzip.modelling.layout import LOGIT_LIMIT, LOGIT_STEPS
from ctwzip.native import Buffer

LANE_SALT = 0x3779B1 * 977
WEIGHT_UNIT = 1 / 4096
HALF_STEP = 1.0054299011128027  # 2^(1/128), as a literal since `**` would call libm
LONGEST_RECORD = 65535


def signed(number: int) -> int:
    return (number + (1 << 31)) % (1 << 32) - (1 << 31)


@functools.cache
def logistic() -> Buffer:
    """Tabulate the probability at the middle of each step of the logit. Steps count outwards from 0."""
    odds, upper, lower = HALF_STEP, [], []
    for _ in range(LOGIT_LIMIT * LOGIT_STEPS):
        odds = odds * HALF_STEP * HALF_STEP
        upper.append(odds / (1 + odds))
        lower.append(1 / (1 + odds))
    return Buffer.of("f", [*reversed(lower), 0.5, *upper])
