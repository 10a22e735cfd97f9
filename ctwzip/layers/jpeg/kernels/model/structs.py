"""The structures of the model, and the arithmetic that its parts share."""

from typing import Any

import numpy as np
from numba import types

from ctwzip.coding.checkpoint import CHECKPOINTS
from ctwzip.layers.jpeg.kernels.model import layout
from ctwzip.layers.jpeg.kernels.model.layout import EDGE_LANES, QUESTIONS, SHEETS, Job, Model, Rates
from ctwzip.layers.jpeg.kernels.structs import PLANES
from ctwzip.modelling.mixer import OCTAVE
from ctwzip.native.jit import BYTES, FLOATS, INTS, NUMBER, group, intrinsic, kernel, structs
from ctwzip.native.simd import INT64, Floats, Lanes, bits_of, least, most, to_floats, to_ints

Single = np.float32
MOST_TAPS, MOST_UNITS, *_ = map(max, zip(*layout.SHAPES, strict=True))
BITS_OF_ONE = 127 * OCTAVE
MAX_LOGIT = 15.0

# What a block leaves for later ones.
TRACES = structs(
    layout.TRACE_BYTES,
    values=(Single, 64),  # coefficients times their steps; the DC less `level`
    usual=(Single, 64),  # magnitudes around here
    edges=(Single, EDGE_LANES),  # the lower and the right one
    level=Single,  # the DC that its upper and left neighbours suggest
    reach=np.int32,  # its last coefficient that is not zero
)
WORKSPACES = structs(layout.WORKSPACE_BYTES, sheets=(Single, 64 * SHEETS), numbers=(np.int32, 64))
# What is expected of one coefficient, and all that learning needs to know of why.
FORECASTS = structs(
    layout.FORECAST_BYTES,
    inputs=(Single, 2 * MOST_TAPS),
    relative=(Single, MOST_TAPS),  # the signed taps, squeezed by the spread
    units=(Single, MOST_UNITS),
    opinions=(Single, 2 * QUESTIONS),  # the tree's
    chances=(Single, QUESTIONS),  # of a yes
    errors=(Single, QUESTIONS),
    slots=(np.int64, 2),
    centre=np.int64,  # the coefficient is coded as (coefficient - centre) * side
    side=np.int64,
    mean=Single,
    precision=Single,  # one over the spread
)
RATES = structs(64, **dict.fromkeys(Rates._fields, Single))
MODEL = group(Model(INTS, FLOATS, FLOATS, FLOATS, RATES, *[FLOATS] * 6))
JOB = group(
    Job(
        NUMBER,
        PLANES,
        types.int16[::1],
        FLOATS,
        TRACES,
        MODEL,
        INTS,
        WORKSPACES,
        FORECASTS,
        BYTES,
        CHECKPOINTS,
    )
)


@intrinsic
def width_of(_: Any, vector: Any) -> Any:
    return types.int64(vector), lambda *_: INT64(vector.width)


@intrinsic
def floats_of(_: Any, bits: Any) -> Any:
    kind = Lanes(types.float32, bits.width)
    return kind(bits), lambda _c, builder, _s, args: builder.bitcast(args[0], kind.llvm)


@kernel
def magnitude(numbers: Floats) -> Floats:
    return floats_of(bits_of(numbers) & 0x7FFFFFFF)


@kernel
def half_log(numbers: Floats) -> Floats:
    """About half the binary logarithm, read off the floats' bit patterns."""
    return to_floats(bits_of(numbers) - BITS_OF_ONE) * (0.5 / OCTAVE)


@kernel
def logistic(logits: Floats) -> Floats:
    """1 / (1 + 2^-logit), with straight lines between the powers of two. A NaN counts as the least logit."""
    bits = BITS_OF_ONE - to_ints(least(most(logits, -MAX_LOGIT), MAX_LOGIT) * OCTAVE)
    return 1.0 / (floats_of(bits) + 1.0)
