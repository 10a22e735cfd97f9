"""The experts: each has a guess at the item, a scale for its error, and so a distribution over the codes."""

from ctwzip.layers.arrays.kernels import guesses
from ctwzip.layers.arrays.kernels.guesses import BEST, WEST
from ctwzip.layers.arrays.kernels.mixer import log2
from ctwzip.layers.arrays.kernels.plan import FLOAT, GUESSES, LANES, MAX_CODE, Job
from ctwzip.layers.arrays.kernels.primitives import clamp
from ctwzip.layers.arrays.kernels.values import WILD, code_near, real_of
from ctwzip.native.jit import Array, Struct, kernel
from ctwzip.native.simd import Floats, bits_of, join, least, load, most, narrowed, store, where, zeros

FAST_LIMIT, SLOW_LIMIT, LEVEL_LIMIT = 4096.0, 256.0, 1024.0
MAX_SURPRISE = 4.0
MAX_DEVIATION = 4096.0  # in scales: beyond it, all codes are alike to an expert
MASS_NOISE = 1 / (1 << 16)  # a smaller share of a tail is lost in rounding
LEAST_MASS = 1 / (1 << 100)


@kernel
def errors_at(job: Job, at: int) -> Floats:
    errors = load(job.past.errors, at & len(job.past.errors) // GUESSES - 1, zeros(GUESSES))
    return join(errors, errors)


@kernel
def keep_errors(job: Job, at: int, errors: Floats) -> None:
    store(job.past.errors, at & len(job.past.errors) // GUESSES - 1, errors)


@kernel
def tuned(lanes: Array) -> Floats:
    return load(lanes, 0, zeros(LANES))


@kernel
def forecast(job: Job, at: int, number: int) -> None:
    """Set each expert's centre and scale."""
    field, scratch, form, tuning = job.fields[number], job.scratch[0], job.forms[number], job.tuning[0]
    guesses.guess(job, at, number)
    stride, above = len(job.forms), at - job.grid.row
    scales = tuned(field.fast_error) * tuned(tuning.fast_share)
    scales = scales + tuned(field.slow_error) * tuned(tuning.slow_share)
    if job.grid.row and above < 0:
        scales = scales + tuned(field.fast_error) * 0.5
    elif job.grid.row:
        corners = errors_at(job, above - stride) + errors_at(job, above + stride)
        far = errors_at(job, above - job.grid.row) + errors_at(job, above + 2 * stride)
        scales = scales + errors_at(job, above) * tuned(tuning.above_share)
        scales = scales + corners * tuned(tuning.corner_share) + far * tuned(tuning.far_share)
    if number:
        scales = scales * ((tuned(scratch.surprise) - 1.0) * tuned(tuning.field_share) + 1.0)
    unit = 1.0
    if form.kind == FLOAT:
        code = code_near(scratch.centres[BEST], form) & -2
        unit = real_of(code + 1, form) - real_of(code, form) + 1 / WILD
    scratch.unit, scales = unit, scales + tuned(tuning.floor) * unit
    store(scratch.scales, 0, scales)
    store(scratch.sharpness, 0, 1.0 / scales)


@kernel
def tails(job: Job, edge: float) -> tuple[Floats, Floats]:
    """Return each expert's distribution function at `edge` as a step, 0 or 1, and what to add to it.

    Apart, the two keep their precision in both tails.
    """
    scratch, tuning = job.scratch[0], job.tuning[0]
    deviation = (edge - tuned(scratch.centres)) * tuned(scratch.sharpness)
    z = narrowed(least(most(deviation, -MAX_DEVIATION), MAX_DEVIATION))
    distance = most(z, 0.0 - z)
    root = 1.0 / ((distance * tuned(tuning.tail_square) + tuned(tuning.tail_linear)) * distance + 1.0)
    tail, is_below = (root * root) * (root * root) * 0.5, bits_of(z) >> 31
    return where(is_below, 0.0, 1.0), where(is_below, tail, 0.0 - tail)


@kernel
def edge_below(code: int, form: Struct) -> float:
    return real_of(code, form) - (0.0 if form.kind == FLOAT else 0.5)


@kernel
def edge_above(code: int, form: Struct) -> float:
    return real_of(min(code, MAX_CODE - 1) + 1, form) if form.kind == FLOAT else real_of(code, form) + 0.5


@kernel
def logits(low: tuple[Floats, Floats], middle: tuple[Floats, Floats], high: tuple[Floats, Floats]) -> Floats:
    """Return each expert's log odds for the upper part of an interval, given the `tails` at its edges."""
    noise = most(middle[1], 0.0 - middle[1]) * MASS_NOISE + LEAST_MASS
    upper = most((high[0] - middle[0]) + (high[1] - middle[1]), 0.0) + noise
    lower = most((middle[0] - low[0]) + (middle[1] - low[1]), 0.0) + noise
    return log2(upper / lower)


@kernel
def learn_from(job: Job, at: int, number: int, real: float) -> None:
    """Teach the regressions and the scales the item's real."""
    field, scratch, tuning = job.fields[number], job.scratch[0], job.tuning[0]
    count = field.count + 1
    field.level += (real - field.level) * max(tuning.level_rate, 1 / count)
    if count == 1:  # nothing could predict the first item, so its errors mean nothing
        field.count = count
        keep_errors(job, at, load(field.fast_error, 0, zeros(GUESSES)))
        return
    misses = real - tuned(scratch.centres)
    errors = most(misses, 0.0 - misses)
    halves = real - load(scratch.centres, 0, zeros(GUESSES))
    keep_errors(job, at, most(halves, 0.0 - halves))
    store(scratch.surprise, 0, least(errors * tuned(scratch.sharpness), MAX_SURPRISE))

    guesses.learn(job, at, number, real)
    field.count = count
    fast, slow, first_rate = tuned(field.fast_error), tuned(field.slow_error), 1 / (count - 1)
    fast = fast + (errors - fast) * most(tuned(tuning.fast_rate), first_rate)
    slow = slow + (errors - slow) * most(tuned(tuning.slow_rate), first_rate)
    # A float can be wrong by a factor of 10^30. These limits keep that from being remembered for long.
    fast = least(fast, (errors + scratch.unit) * FAST_LIMIT)
    store(field.fast_error, 0, fast)
    store(field.slow_error, 0, least(slow, (fast + scratch.unit) * SLOW_LIMIT))
    leash = (field.slow_error[WEST] + scratch.unit) * LEVEL_LIMIT
    field.level = clamp(field.level, real - leash, real + leash)
