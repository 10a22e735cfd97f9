"""From the sheets to a logit for each question: a linear guess, and a network with one hidden layer."""

from typing import NamedTuple

import numpy as np

from ctwzip.layers.jpeg.kernels.layout import LARGEST
from ctwzip.layers.jpeg.kernels.model.layout import QUESTIONS, Job
from ctwzip.layers.jpeg.kernels.model.structs import Single, half_log, magnitude, width_of
from ctwzip.native.bits import trailing_zeros
from ctwzip.native.branchless import choose, pointer
from ctwzip.native.jit import Struct, kernel
from ctwzip.native.simd import (
    Floats,
    Ints,
    bits_of,
    gather,
    least,
    load,
    load_column,
    most,
    store,
    to_floats,
    total,
    where,
    with_lane,
    zeros,
)  # fmt: skip

MAX_UNIT, MAX_RELATIVE = 16.0, 4.0


class Widths(NamedTuple):
    """The `Shape`, for the compiler: the first two are vectors of those widths."""

    taps: Ints
    units: Ints
    in_trees: int


@kernel
def kind_of(place: int) -> int:
    return 2 * (place >= 64) + (place & 63 == 0)


@kernel
def row_of(place: int) -> int:
    return 64 * (place >= 64) + (place & 63)


@kernel
def observe(job: Job, forecast: Struct, place: int, level: Floats, like: Ints) -> None:
    """Guess the coefficient, and set the network's inputs."""
    model, sheets, taps, row = job.model, job.workspace[0].sheets, width_of(like), row_of(place)
    magnitudes = magnitude(gather(sheets, model.taps[np.uint64(2 * taps * row) :], 0, like))
    signed = gather(sheets, model.taps[np.uint64(2 * taps * row + taps) :], 0, like)
    step = job.steps[np.uint64(place)]
    mean = forecast.mean = total(load(model.slopes, place, like) * signed)
    spread = total(magnitudes * load(model.pooling, row, like)) + Single(0.4) * step
    precision = forecast.precision = Single(1) / spread
    scale, centre = Single(1) / step, 0
    if place & 63 == 0:
        guess = (mean + level) * scale
        centre = int(guess + Single(LARGEST + 0.5)) - LARGEST if abs(guess) < Single(LARGEST) else 0
        mean = mean + level - Single(centre) * step
    # A coefficient and its mirror image are as likely, so the network sees only those with a positive mean.
    forecast.centre, forecast.side = centre, choose(mean < 0, -1, 1)
    signed = with_lane(signed, taps - 1, mean)
    relative = least(most(signed * precision, -MAX_RELATIVE), MAX_RELATIVE)
    store(forecast.relative, 0, with_lane(relative, taps - 1, Single(0)))
    store(forecast.inputs, 0, half_log(with_lane(magnitudes, taps - 1, abs(mean)) * scale + 0.25))
    store(forecast.inputs, 1, relative * Single(0.75 * forecast.side))


@kernel
def product(weights: Floats, first: int, inputs: Floats, count: int, like: Floats) -> Floats:
    """Sum `count` rows, each times its input. Four sums run side by side, to keep the CPU busy."""
    a = b = c = d = to_floats(like)
    for at in range(0, count, 4):
        a = a + (load(weights, first + at, like) * inputs[at])
        b = b + (load(weights, first + at + 1, like) * inputs[at + 1])
        c = c + (load(weights, first + at + 2, like) * inputs[at + 2])
        d = d + (load(weights, first + at + 3, like) * inputs[at + 3])
    return (a + b) + (c + d)


@kernel
def activate(job: Job, forecast: Struct, place: int, widths: Widths) -> None:
    count, like = 2 * width_of(widths.taps), widths.units
    sums = product(job.model.hidden, count * kind_of(place), pointer(forecast.inputs), count, like)
    store(forecast.units, 0, least(most(sums + load(job.model.biases, row_of(place), like), 0.0), MAX_UNIT))


@kernel
def answer(job: Job, forecast: Struct, place: int, widths: Widths) -> Floats:
    count, like = width_of(widths.units), zeros(QUESTIONS)
    sums = product(job.model.outputs, count * kind_of(place), pointer(forecast.units), count, like)
    return sums + load(job.model.offsets, place, like)


@kernel
def add_rows(weights: Floats, first: int, inputs: Floats, count: int, change: Floats) -> None:
    for at in range(count):
        store(weights, first + at, load(weights, first + at, change) + change * inputs[at])


@kernel
def learn(job: Job, forecast: Struct, place: int, asked: int, errors: Floats, widths: Widths) -> None:
    """Take a gradient step."""
    model, rates, kind, like = job.model, job.model.rates[0], kind_of(place), widths.units
    count, units = 2 * width_of(widths.taps), width_of(like)
    if rates.hidden:
        store(forecast.errors, 0, errors)
        blame, outputs = to_floats(like), model.outputs[np.uint64(QUESTIONS * units * kind) :]
        while asked:
            question, asked = trailing_zeros(asked), asked & asked - 1
            blame = blame + (
                load_column(outputs, question, QUESTIONS, like) * forecast.errors[np.uint64(question)]
            )
        active = load(forecast.units, 0, like)
        blame = where(bits_of(active * (MAX_UNIT - active)), blame, 0.0)
        store(model.biases, row_of(place), load(model.biases, row_of(place), like) + blame * rates.biases)
        add_rows(model.hidden, count * kind, pointer(forecast.inputs), count, blame * rates.hidden)
    add_rows(model.outputs, units * kind, pointer(forecast.units), units, errors * rates.outputs)
    store(model.offsets, place, load(model.offsets, place, errors) + errors * rates.offsets)


@kernel
def correct_slopes(job: Job, forecast: Struct, place: int, like: Ints) -> None:
    """Move the linear guess towards the value that has just been noted, by a bounded step."""
    value = job.workspace[0].sheets[np.uint64(place & 63)]
    miss = min(max((value - forecast.mean) * forecast.precision, Single(-1)), Single(1))
    change = load(forecast.relative, 0, like) * (miss * job.model.rates[0].slopes)
    store(job.model.slopes, place, load(job.model.slopes, place, like) + change)
