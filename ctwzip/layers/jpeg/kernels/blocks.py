"""Code a band's blocks, in either direction."""

from typing import NamedTuple

import numpy as np

from ctwzip.coding.checkpoint import resume, suspend
from ctwzip.layers.jpeg.kernels.layout import LARGEST, ZIGZAG
from ctwzip.layers.jpeg.kernels.model import network, trees
from ctwzip.layers.jpeg.kernels.model.layout import EDGES, QUESTIONS, SHAPES, Job
from ctwzip.layers.jpeg.kernels.model.network import Widths
from ctwzip.layers.jpeg.kernels.model.questions import ENDS, Dialogue, ask, code_value
from ctwzip.layers.jpeg.kernels.model.sheets import lay_out, leave_values, trace_at
from ctwzip.layers.jpeg.kernels.model.structs import JOB, Single, logistic
from ctwzip.layers.jpeg.kernels.structs import at_least, block_at
from ctwzip.modelling.packing import rounding_for
from ctwzip.native.bits import leading_zeros
from ctwzip.native.jit import NUMBER, Entry, Struct, kernel
from ctwzip.native.memory import item
from ctwzip.native.simd import Floats, load, store, to_floats, where, zeros

DIAGONALS = np.sum(np.divmod(ZIGZAG, 8), axis=0)
DIAGONAL_ENDS = np.searchsorted(DIAGONALS, DIAGONALS, "right")


class Known(NamedTuple):
    """What the coefficients so far have shown of a block."""

    level: Floats  # the DC that its neighbours suggest
    gaps: Floats  # between their edges and its own
    edges: Floats  # its lower and its right one
    reach: int  # the last coefficient that is not zero
    history: int  # a hash of them; until the first, of its surroundings


@kernel
def foresee(job: Job, first: int, count: int, known: Known, widths: Widths) -> None:
    """Forecast the places of a diagonal. None waits for another, so the CPU works on several at once."""
    store(job.workspace[0].sheets, 2 * EDGES, known.gaps)
    for at in range(count):
        network.observe(job, job.forecasts[at], first + at, known.level, widths.taps)
    for at in range(count):
        network.activate(job, job.forecasts[at], first + at, widths)
    for at in range(count):
        forecast = job.forecasts[at]
        logits = network.answer(job, forecast, first + at, widths)
        if first & 63 < widths.in_trees:
            trees.find_contexts(job, forecast, first + at, known.history)
            logits = trees.mix(job, forecast, first + at, logits)
        store(forecast.chances, 0, logistic(logits))


@kernel
def note(job: Job, place: int, known: Known, coefficient: int, coded: int) -> Known:
    k, value = place & 63, Single(coefficient) * job.steps[np.uint64(place)]
    job.workspace[0].sheets[np.uint64(k)] = rise = value if k else value - known.level
    gaps = known.gaps - load(job.model.edges, 2 * k, known.gaps) * rise
    edges = known.edges + load(job.model.edges, 2 * k + 1, gaps) * value
    if k == 0 or coefficient == 0:
        return Known(known.level, gaps, edges, known.reach, trees.blend(known.history, coded))
    history = trees.blend(known.history if known.reach else k << 16, coefficient)
    return Known(known.level, gaps, edges, k, history)


@kernel
def learn(job: Job, forecast: Struct, place: int, dialogue: Dialogue, widths: Widths) -> None:
    questions, asked = load(job.workspace[0].numbers, 0, zeros(QUESTIONS)), dialogue.asked & -2
    is_asked, answers = asked >> questions & 1, to_floats(dialogue.answers >> questions & 1)
    errors = where(is_asked, answers - load(forecast.chances, 0, answers), 0.0)
    if place & 63 < widths.in_trees:
        trees.learn(job, forecast, place, is_asked, answers, errors, rounding_for(dialogue.coder.width))
    network.learn(job, forecast, place, asked, errors, widths)


@kernel
def code_block(job: Job, dialogue: Dialogue, number: int, column: int, row: int, widths: Widths) -> Dialogue:
    """Code the coefficients in zigzag order. After the DC, and each that is not zero, the block may end."""
    block = job.ring[np.uint64(block_at(job.planes[number], column, row)) :]
    last = 63 - leading_zeros(at_least(block, 1) | 1)
    above, left = trace_at(job, number, column, row - 1), trace_at(job, number, column - 1, row)
    level, gaps = lay_out(job, number, column, row)
    known = Known(level, gaps, gaps * 0.0, 0, trees.blend(min(above.reach, 7) << 8, min(left.reach, 7)))
    first = end = 0
    for k in range(64):
        place, ends = 64 * number + k, 0
        if k == end:
            first, end = k, item(DIAGONAL_ENDS, k)
            foresee(job, place, end - k, known, widths)
        forecast = job.forecasts[np.uint64(k - first)]
        dialogue = Dialogue(dialogue.coder, dialogue.likelihood, 0, 0)
        if k == known.reach + 1:
            dialogue, ends = ask(job, forecast, dialogue, ENDS, int(k > last))
        if not ends:
            centre, side = forecast.centre, forecast.side
            dialogue, coded = code_value(job, forecast, dialogue, (item(block, k) - centre) * side)
            block[np.uint64(k)] = coefficient = min(max(centre + coded * side, -LARGEST), LARGEST)
            known = note(job, place, known, coefficient, coded)
            network.correct_slopes(job, forecast, place, widths.taps)
        learn(job, forecast, place, dialogue, widths)
        if ends:
            break
    trace = trace_at(job, number, column, row)
    leave_values(job, trace)
    store(trace.edges, 0, known.edges)
    trace.level, trace.reach = level, known.reach
    return dialogue


def band_coder(strength: int) -> Entry:
    taps, units, in_trees, _ = SHAPES[strength]

    @kernel
    def run(band: int, mcus: int, finish: bool, job: Job) -> int:
        """For decoding, the band's blocks must be zero. Return the code's length so far."""
        coder, likelihood = resume(job.checkpoint[0], job.decoding, job.payload)
        dialogue, widths = Dialogue(coder, likelihood, 0, 0), Widths(zeros(taps), zeros(units), in_trees)
        for k in range(64):
            job.workspace[0].numbers[k] = k
        for number in range(len(job.planes)):
            plane = job.planes[number]
            for row in range(band * plane.down, (band + 1) * plane.down):
                for column in range(mcus * plane.across):
                    dialogue = code_block(job, dialogue, number, column, row, widths)
        return suspend(job.checkpoint[0], dialogue.coder, dialogue.likelihood, finish, job.payload)

    return Entry(run, (NUMBER, NUMBER, NUMBER, JOB))
