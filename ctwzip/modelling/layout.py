"""What the shared parts of models have in common with their callers. This module imports no numba."""

from typing import Any, NamedTuple

LOGIT_STEPS, LOGIT_LIMIT = 64, 20  # the logistic function is tabulated in 64ths of a bit, to 20 bits


class Rates(NamedTuple):
    """How each lane's nodes learn. `nodes.py` has the formulas."""

    pseudo_count: Any
    first_pseudo_count: Any
    discount: Any
    patience: Any
    inherit: Any
    first_weight: Any
    keep: Any
    share: Any
    beyond: Any
    map_rate: Any
