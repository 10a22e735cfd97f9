"""The structures in the model's state. They all start as zeros."""

from typing import Any

import numpy as np

from ctwzip.layers.arrays.kernels import plan
from ctwzip.layers.arrays.kernels.plan import ECHO_TAPS, GUESSES, LANES, MIXER_ROWS, NEAR, SHORT_TERMS, TERMS
from ctwzip.native.jit import structs


def _members(kind: Any, widths: dict[str, int]) -> dict[str, Any]:
    return {name: (kind, width) if width > 1 else kind for name, width in widths.items()}


FORMS = structs(8 * len(plan.Form._fields), **dict.fromkeys(plan.Form._fields, np.int64))

TUNINGS = structs(
    4 * sum(plan.SINGLES.values()) + 8 * sum(plan.DOUBLES.values()),
    **_members(np.float32, plan.SINGLES),
    **_members(np.float64, plan.DOUBLES),
)

# What has been learnt about one field.
FIELDS = structs(
    plan.FIELD_BYTES,
    long_fit=(np.float64, TERMS * TERMS),
    slow_fit=(np.float64, TERMS * TERMS),
    short_fit=(np.float64, SHORT_TERMS * SHORT_TERMS),
    best_fit=(np.float64, GUESSES * GUESSES),
    fast_error=(np.float64, LANES),
    slow_error=(np.float64, LANES),
    echo_weights=(np.float32, 2 * ECHO_TAPS),
    errors=(np.float32, 2 * ECHO_TAPS),  # a ring, written twice so that it can be read in one piece
    weights=(np.float32, MIXER_ROWS * 2 * LANES),
    squared_errors=(np.float32, MIXER_ROWS),
    familiarity=np.float64,  # how often the deepest context has been seen before
    level=np.float64,
    count=np.int64,  # of the items that were forecast
)

# What followed a context last time, and how often in a row.
HABITS = structs(plan.HABIT_BYTES, code=np.int64, check=np.int32, run=np.int32)

# What is known about the item in hand.
SCRATCH = structs(
    plan.SCRATCH_BYTES,
    work=(np.float64, TERMS * TERMS),
    terms=(np.float64, TERMS),
    centres=(np.float64, LANES),
    scales=(np.float64, LANES),
    sharpness=(np.float64, LANES),  # one over the scale
    surprise=(np.float64, LANES),  # the previous item's errors, over its scales
    corrections=(np.float64, GUESSES),  # the terms of the best guess
    contexts=(np.int32, LANES),
    places=(np.int32, TERMS),
    lane_numbers=(np.int32, LANES),
    rows=(np.int32, 4),
    near=(np.int64, NEAR),  # the neighbours' codes
    marks=(np.int64, NEAR),
    place_masks=(np.int32, LANES),
    run=np.int64,  # of its context's habit
    reference=np.int64,  # the code from which the offset tree measures
    unit=np.float64,  # the distance between codes near the best guess
    echoes=(np.float64, 2),
    energies=(np.float64, 2),
)
