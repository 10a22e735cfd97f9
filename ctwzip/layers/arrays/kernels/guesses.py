"""Eight guesses at an item: three from regression on its neighbours, and five plain ones."""

from ctwzip.layers.arrays.kernels import echoes
from ctwzip.layers.arrays.kernels.plan import GUESSES, SHORT_TERMS, TERMS, Job
from ctwzip.layers.arrays.kernels.primitives import clamp
from ctwzip.layers.arrays.kernels.regression import predict, regress
from ctwzip.layers.arrays.kernels.values import WILD, real_of
from ctwzip.native.jit import Struct, kernel
from ctwzip.native.simd import (
    Floats,
    Ints,
    gather,
    join,
    least,
    load,
    most,
    store,
    total,
    where,
    with_lane,
    zeros,
)

BEST, LONG, SHORT, WEST = range(4)  # the first guesses
LEVEL_TERM, CONSTANT_TERM = 1, 2
FAR_ECHO, NEAR_ECHO, BY_SHORT, BY_SLOW = range(1, 5)  # the first corrections; plain guesses give the others


@kernel
def reals_at(job: Job, at: int, distances: Ints) -> Floats:
    store(job.scratch[0].places, 0, (at - distances) & (len(job.past.reals) - 1))
    return gather(job.past.reals, job.scratch[0].places, 0, distances)


@kernel
def previous_real(job: Job, at: int) -> float:
    return float(job.past.reals[at - len(job.forms) & len(job.past.reals) - 1])


@kernel
def usual_error(field: Struct) -> float:
    return float(field.slow_error[LONG] + 1 / WILD)


@kernel
def find_terms(job: Job, at: int, number: int) -> Floats:
    like = zeros(TERMS)
    minuends, subtrahends = load(job.taps.minuends, number, like), load(job.taps.subtrahends, number, like)
    terms = reals_at(job, at, minuends) - reals_at(job, at, subtrahends)
    terms = where((at - most(minuends, subtrahends)) >> 31, 0.0, terms)  # these are before the start
    terms = with_lane(terms, LEVEL_TERM, previous_real(job, at) - job.fields[number].level)
    return with_lane(terms, CONSTANT_TERM, 1.0)


@kernel
def plain_guesses(job: Job, at: int, number: int) -> Floats:
    like, taps = zeros(GUESSES), job.taps.guesses
    slopes = reals_at(job, at, load(taps, 3 * number + 1, like))
    slopes = slopes - reals_at(job, at, load(taps, 3 * number + 2, like))
    return reals_at(job, at, load(taps, 3 * number, like)) + slopes


@kernel
def guess(job: Job, at: int, number: int) -> None:
    """Set the experts' centres."""
    field, scratch, form = job.fields[number], job.scratch[0], job.forms[number]
    low, high, previous = real_of(form.low, form), real_of(form.high, form), previous_real(job, at)
    terms = find_terms(job, at, number)
    store(scratch.terms, 0, terms)
    long = clamp(previous + predict(field.long_fit, terms), low, high)
    slow = clamp(previous + predict(field.slow_fit, terms), low, high)
    short = clamp(previous + predict(field.short_fit, load(scratch.terms, 0, zeros(SHORT_TERMS))), low, high)
    guesses = least(most(plain_guesses(job, at, number), low), high)

    # The best guess corrects the long regression by the echoes, and by where the other guesses lie.
    echoes.listen(field, scratch, job.tuning[0])
    corrections = with_lane(guesses - long, FAR_ECHO, scratch.echoes[0] * usual_error(field))
    corrections = with_lane(corrections, NEAR_ECHO, scratch.echoes[1] * usual_error(field))
    corrections = with_lane(with_lane(corrections, BY_SHORT, short - long), BY_SLOW, slow - long)
    store(scratch.corrections, 0, corrections)
    best = clamp(long + predict(field.best_fit, corrections), low, high)
    guesses = with_lane(with_lane(with_lane(guesses, BEST, best), LONG, long), SHORT, short)
    store(scratch.centres, 0, join(guesses, guesses))


@kernel
def learn(job: Job, at: int, number: int, real: float) -> None:
    """Teach the echoes and the regressions the item's real, before the field counts it."""
    field, scratch, tuning, like = job.fields[number], job.scratch[0], job.tuning[0], zeros(TERMS)
    miss, usual = real - scratch.centres[LONG], usual_error(field)
    echoes.adapt(field, scratch, tuning, miss / usual)
    scratch.terms[0], scratch.corrections[0] = real - previous_real(job, at), miss

    # An observation counts for less where errors are large, and no outlier counts for very much.
    terms = with_lane(load(scratch.terms, 0, like), CONSTANT_TERM, 0.0)
    spread = scratch.scales[LONG] + tuning.outlier_share * abs(miss)
    weight = 1 / (spread * (spread + tuning.steady_share * usual) + tuning.term_share * total(terms * terms))
    lesson = weight, field.count + 1, scratch.work
    regress(field.long_fit, tuning.long_pace, scratch.terms, lesson, like, TERMS)
    regress(field.slow_fit, tuning.slow_pace, scratch.terms, lesson, like, TERMS)
    regress(field.short_fit, tuning.short_pace, scratch.terms, lesson, zeros(SHORT_TERMS), SHORT_TERMS)
    regress(field.best_fit, tuning.best_pace, scratch.corrections, lesson, zeros(GUESSES), GUESSES)
