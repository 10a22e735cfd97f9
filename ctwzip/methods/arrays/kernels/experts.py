"""The experts: each has a guess at the item, a scale for its error, and so a distribution over the codes."""

from ctwzip.methods.arrays.kernels import echoes
from ctwzip.methods.arrays.kernels.mixer import log2
from ctwzip.methods.arrays.kernels.plan import FLOAT, GUESSES, LANES, SHORT_TERMS, TERMS, Job
from ctwzip.methods.arrays.kernels.primitives import (
    clamp,
    inner,
)
from ctwzip.methods.arrays.kernels.regression import PERIOD, regress
from ctwzip.methods.arrays.kernels.values import WILD, code_near, real_of
from ctwzip.native.jit import Array, Struct
from ctwzip.native.simd import (
    Floats,
    Ints,
    bits_of,
    gather,
    join,
    least,
    load,
    most,
    narrowed,
    store,
    total,
    where,
    with_lane,
    zeros,
)

BEST, LONG, SHORT, WEST = range(4)  # the first guesses: three from regression, and the previous item
FAST_LIMIT, SLOW_LIMIT, LEVEL_LIMIT = 4096.0, 256.0, 1024.0
MAX_CODE = (1 << 63) - 1
MAX_SURPRISE = 4.0
MAX_DEVIATION = 4096.0  # in scales: beyond it, all codes are alike to an expert
MASS_NOISE = 1 / (1 << 16)  # a smaller share of a tail is lost in rounding
LEAST_MASS = 1 / (1 << 100)


@inner
def reals_at(job: Job, at: int, distances: Ints) -> Floats:
    store(job.scratch[0].places, 0, (at - distances) & (len(job.past.reals) - 1))
    return gather(job.past.reals, job.scratch[0].places, 0, distances)


@inner
def errors_at(job: Job, at: int) -> Floats:
    errors = load(job.past.errors, at & len(job.past.errors) // GUESSES - 1, zeros(GUESSES))
    return join(errors, errors)


@inner
def keep_errors(job: Job, at: int, errors: Floats) -> None:
    store(job.past.errors, at & len(job.past.errors) // GUESSES - 1, errors)


@inner
def previous_real(job: Job, at: int) -> float:
    return float(job.past.reals[at - len(job.forms) & len(job.past.reals) - 1])


@inner
def tuned(lanes: Array) -> Floats:
    return load(lanes, 0, zeros(LANES))


@inner
def usual_error(field: Struct) -> float:
    return float(field.slow_error[LONG] + 1 / WILD)


@inner
def guess(job: Job, at: int, number: int) -> None:
    field, scratch, form = job.fields[number], job.scratch[0], job.forms[number]
    like, few, previous = zeros(TERMS), zeros(GUESSES), previous_real(job, at)
    minuends, subtrahends = load(job.taps.minuends, number, like), load(job.taps.subtrahends, number, like)
    terms = reals_at(job, at, minuends) - reals_at(job, at, subtrahends)
    terms = where((at - most(minuends, subtrahends)) >> 31, 0.0, terms)  # these are before the start
    store(scratch.terms, 0, with_lane(with_lane(terms, 1, previous - field.level), 2, 1.0))
    long = total(load(scratch.terms, 0, like) * load(field.long_coefficients, 0, like))
    short = total(tuned(scratch.terms) * tuned(field.short_coefficients))

    guesses = reals_at(job, at, load(job.taps.guesses, 3 * number, few)) + (
        reals_at(job, at, load(job.taps.guesses, 3 * number + 1, few))
        - reals_at(job, at, load(job.taps.guesses, 3 * number + 2, few))
    )
    guesses = with_lane(with_lane(guesses, LONG, previous + long), SHORT, previous + short)
    low, high = real_of(form.low, form), real_of(form.high, form)
    guesses = least(most(guesses, low), high)

    # The best guess corrects the long regression by the echoes, and by where the other guesses lie.
    echoes.listen(field, scratch, job.tuning[0])
    base, usual = clamp(previous + long, low, high), usual_error(field)
    corrections = with_lane(guesses - base, WEST, clamp(previous + short, low, high) - base)
    corrections = with_lane(
        with_lane(corrections, 1, scratch.echoes[0] * usual), 2, scratch.echoes[1] * usual
    )
    slow = total(load(scratch.terms, 0, like) * load(field.slow_coefficients, 0, like))
    corrections = with_lane(corrections, WEST + 1, clamp(previous + slow, low, high) - base)
    store(scratch.corrections, 0, corrections)
    best = base + total(corrections * load(field.best_coefficients, 0, few))
    guesses = with_lane(guesses, BEST, clamp(best, low, high))
    store(scratch.centres, 0, join(guesses, guesses))


@inner
def forecast(job: Job, at: int, number: int) -> None:
    """Set each expert's centre and scale."""
    field, scratch, form, tuning = job.fields[number], job.scratch[0], job.forms[number], job.tuning[0]
    guess(job, at, number)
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


@inner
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


@inner
def edge_below(code: int, form: Struct) -> float:
    return real_of(code, form) - (0.0 if form.kind == FLOAT else 0.5)


@inner
def edge_above(code: int, form: Struct) -> float:
    return real_of(min(code, MAX_CODE - 1) + 1, form) if form.kind == FLOAT else real_of(code, form) + 0.5


@inner
def logits(low: tuple[Floats, Floats], middle: tuple[Floats, Floats], high: tuple[Floats, Floats]) -> Floats:
    """Return each expert's log odds for the upper part of an interval, given the `tails` at its edges."""
    noise = most(middle[1], 0.0 - middle[1]) * MASS_NOISE + LEAST_MASS
    upper = most((high[0] - middle[0]) + (high[1] - middle[1]), 0.0) + noise
    lower = most((middle[0] - low[0]) + (middle[1] - low[1]), 0.0) + noise
    return log2(upper / lower)


@inner
def learn_from(job: Job, at: int, number: int, real: float) -> None:
    """Teach the regressions and the scales the item's real."""
    field, scratch, tuning, like = job.fields[number], job.scratch[0], job.tuning[0], zeros(TERMS)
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

    miss, usual = real - scratch.centres[LONG], usual_error(field)
    echoes.adapt(field, scratch, tuning, miss / usual)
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

    # An observation counts for less where errors are large, and no outlier counts for very much.
    scratch.terms[0] = real - previous_real(job, at)
    terms = load(scratch.terms, 0, like)
    spread = scratch.scales[LONG] + tuning.outlier_share * abs(miss)
    weight = 1 / (
        spread * (spread + tuning.steady_share * usual)
        + tuning.term_share * total(with_lane(terms * terms, 2, 0.0))
    )
    work, scratch.corrections[0] = scratch.work, miss
    regress(
        field.long_moments,
        field.long_coefficients,
        scratch.terms,
        weight,
        count,
        tuning.long_pace,
        work,
        like,
    )
    regress(
        field.short_moments,
        field.short_coefficients,
        scratch.terms,
        weight,
        count,
        tuning.short_pace,
        work,
        zeros(SHORT_TERMS),
    )
    regress(
        field.best_moments,
        field.best_coefficients,
        scratch.corrections,
        weight,
        count,
        tuning.best_pace,
        work,
        zeros(GUESSES),
    )
    if tuning.slow_pace[PERIOD]:
        regress(
            field.slow_moments,
            field.slow_coefficients,
            scratch.terms,
            weight,
            count,
            tuning.slow_pace,
            work,
            like,
        )
