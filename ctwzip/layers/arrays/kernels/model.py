"""Code the items of an array, each as answers to yes-or-no questions. Both directions share this loop."""

from typing import cast

import numpy as np
from numba import types

from ctwzip.coding.binary import CERTAIN, code_bit
from ctwzip.coding.checkpoint import CHECKPOINTS, resume, suspend, times
from ctwzip.layers.arrays.kernels import experts, state, trees, values
from ctwzip.layers.arrays.kernels.guesses import BEST, previous_real
from ctwzip.layers.arrays.kernels.mixer import descend, log2, mix
from ctwzip.layers.arrays.kernels.plan import GUESSES, LANES, Grid, Job, Past, Taps
from ctwzip.layers.arrays.kernels.primitives import bits_of_double, blend, clamp
from ctwzip.layers.arrays.kernels.values import code_near
from ctwzip.modelling.nodes import learn, weigh_depths
from ctwzip.native.bits import count_ones, leading_zeros
from ctwzip.native.jit import BYTES, FLOATS, INTS, LONGS, NUMBER, Entry, group, kernel
from ctwzip.native.simd import Floats, Ints, join, lane_bits, load, to_floats, zeros

# The questions that are not steps of the search. Steps are told apart by their width, from FIRST_STEP on.
# They are not plain ints, for each of which numba would compile a copy of `ask`.
IS_DATA, IS_HABIT, IS_INSIDE, IS_ABOVE, FIRST_STEP = cast(list[int], np.arange(5, dtype=np.int64))
NO_CELL = cast(int, np.int64(0))
WIDTHS, FINE = 14, 4  # an interval's width, in octaves of the best expert's scale; FINE is under half of it
# The mixer's rows come in three sets: by the kind of question, by the trees' depths, and by a detail.
BY_DEPTHS, BY_FLAG_DEPTHS, BY_DETAIL, FLAG_DETAILS = 64, 99, 128, 48
# An item's mark: one of these, or from FIRST_DEVIATION on how far it lay from the best guess.
HOLE, HABIT, FIRST_DEVIATION = range(3)
MAX_RUN = 255
LINE_LEVELS = 3  # eight nodes fill a cache line


@kernel
def transmit(job: Job, prediction: Floats, bit: int) -> int:
    """Here model and coder meet: a probability goes in, and a bit comes out."""
    coder, likelihood = resume(job.checkpoint[0], job.decoding, job.payload)
    coder, bit = code_bit(job.decoding, coder, job.payload, int(prediction * np.float32(CERTAIN)), bit)
    suspend(job.checkpoint[0], coder, times(likelihood, abs(1.0 - bit - prediction)), False, job.payload)
    return bit


@kernel
def decide(
    job: Job,
    number: int,
    kind: int,
    detail: int,
    keys: Ints,
    lines: Ints,
    cell: int,
    logits: Floats,
    bit: int,
) -> int:
    """Code one answer, and learn from it."""
    field, tuning, rows, rates = job.fields[number], job.tuning[0], job.scratch[0].rows, trees.rates_of(job)
    nodes, checks = trees.find_nodes(job, keys, lines, cell)
    weighted = weigh_depths(nodes, trees.lanes_in(job, trees.HAS_CHILD) * -1, rates)
    inputs = join(log2(weighted / (1.0 - weighted)), logits)

    seen, is_flag = lane_bits(nodes.seen), kind < IS_ABOVE
    depth, field_depth = count_ones(seen & (1 << trees.FIELDS) - 1), count_ones(seen >> trees.FIELDS & 15)
    rows[0], rows[2] = kind, BY_DETAIL + detail
    rows[1] = BY_FLAG_DEPTHS + 7 * kind + depth if is_flag else BY_DEPTHS + 5 * depth + field_depth
    first = load(tuning.flag_weights, 0, inputs) if is_flag else load(tuning.first_weights, 0, inputs)
    prediction = mix(field, first, rows, inputs)

    bit = transmit(job, prediction, bit)
    error = np.float32(bit) - prediction
    if abs(error) >= tuning.negligible:
        trees.store_nodes(job, learn(nodes, weighted, prediction, np.float32(bit), nodes.seen, rates), checks)
        descend(field, tuning, rows, inputs, error)
    return bit


@kernel
def ask(job: Job, number: int, kind: int, key: int, answer: bool) -> bool:
    """Code a question about which the experts say nothing. `key` tells the trees of values what it asks."""
    detail = FIRST_STEP + top_bit(job.scratch[0].run) if kind == IS_HABIT else kind
    keys = trees.by_tree(job, blend(key, -kind), kind, blend(kind, detail))
    bias = to_floats(zeros(LANES)) + job.tuning[0].flag_logit
    return decide(job, number, kind, FLAG_DETAILS + detail, keys, keys, NO_CELL, bias, int(answer)) == 1


@kernel
def top_bit(number: int) -> int:
    return int(63 - leading_zeros(number | 1))


@kernel
def exponent_of(real: float) -> int:
    return int(bits_of_double(real) >> 52) - values.DOUBLE_BIAS


@kernel
def roundest(low: int, high: int) -> tuple[int, int]:
    """Return how many zero bits end the roundest number above `low` and up to `high`, and that number."""
    level = top_bit(low ^ high)
    return level, high >> level << level if level < 63 else 0


@kernel
def spell_out(job: Job, low: int, high: int, code: int) -> int:
    """Finish a search with even odds at every step."""
    while low < high:
        _, middle = roundest(low, high)
        is_above = transmit(job, np.float32(0.5), int(code >= middle))
        low, high = middle if is_above else low, high if is_above else middle - 1
    return low


@kernel
def search(job: Job, number: int, low: int, high: int, code: int, broke_habit: bool) -> int:
    """Halve the interval that holds the code, always at its roundest number, until one code is left."""
    scratch, form = job.scratch[0], job.forms[number]
    bottom, top = experts.edge_below(low, form), experts.edge_above(high, form)
    below, above = experts.tails(job, bottom), experts.tails(job, top)
    sharpness, reference = scratch.sharpness[BEST], scratch.reference
    coarseness = clamp(exponent_of(scratch.scales[BEST]) + 3, 0, 7)
    while low < high:
        level, middle = roundest(low, high)
        edge = experts.edge_below(middle, form)
        between = experts.tails(job, edge)
        width = clamp(exponent_of((top - bottom) * sharpness) + FINE + 2, 0, WIDTHS - 1)
        # Even in noise, the extremes and the previous item recur.
        is_plain = form.low < low and high < form.high and not low <= scratch.near[0] <= high
        if form.is_noisy and width <= FINE and is_plain:
            return spell_out(job, low, high, code)
        deviation = int(clamp((edge - scratch.centres[BEST]) * sharpness * 2 + 16, 0.0, 31.0))

        salt = int(broke_habit)
        by_value = blend(blend(salt, low), high)
        by_offset = blend(blend(blend(salt, low - reference), high - reference), level)
        by_shape = (
            blend(width, deviation + 32 * salt)
            if width > FINE
            else blend(level + WIDTHS, low >> level >> 1 & 3)
        )
        line, cell = by_value, 0
        if high - low == (2 << level) - 1:  # the usual case: a few steps in a row share a cache line
            floor = level - level % LINE_LEVELS
            line, cell = blend(blend(salt, floor), low >> floor >> LINE_LEVELS), middle >> floor & 7
        keys, lines = (
            trees.by_tree(job, by_value, by_offset, by_shape),
            trees.by_tree(job, line, by_offset, by_shape),
        )

        kind, detail = FIRST_STEP + width + WIDTHS * salt, min(level, 5) * 8 + coarseness
        logits = experts.logits(below, between, above)
        if decide(job, number, kind, detail, keys, lines, cell, logits, int(code >= middle)):
            low, bottom, below = middle, edge, between
        else:
            high, top, above = middle - 1, edge, between
    return low


@kernel
def narrow(job: Job, number: int, code: int) -> tuple[int, int]:
    """Spare the search its first steps: ask whether the code is in a window around the best guess."""
    scratch, form = job.scratch[0], job.forms[number]
    centre, reach = scratch.centres[BEST], scratch.scales[BEST] * job.tuning[0].window
    first, last = code_near(centre - reach, form), code_near(centre + reach, form)
    level = top_bit(last - first) + 1
    if level + 3 > top_bit(form.high - form.low):
        return form.low, form.high
    low = max(first >> level << level, form.low)
    high = min(last | (1 << level) - 1, form.high)
    if ask(job, number, IS_INSIDE, blend(low, high), low <= code <= high):
        return low, high
    if low == form.low or (high < form.high and ask(job, number, IS_ABOVE, blend(low, high), code > high)):
        return high + 1, form.high
    return form.low, low - 1


@kernel
def mark_of(deviation: float) -> int:
    size = int(abs(deviation) > 0.5) + int(abs(deviation) > 1.5) + int(abs(deviation) > 4)
    return FIRST_DEVIATION + 3 + (size if deviation > 0 else -size)


@kernel
def code_item(job: Job, at: int, number: int, record: int) -> None:
    form, field, scratch, past = job.forms[number], job.fields[number], job.scratch[0], job.past
    bits = 0 if job.decoding else values.read_bits(job.data, record, form)
    code, real = values.code_of(bits, form), previous_real(job, at)
    context = trees.find_contexts(job, at, number)
    habit, check = job.habits[context >> 32 & len(job.habits) - 1], np.int32(context)
    run = scratch.run = habit.run if habit.check == check else 0
    trees.size_tables(job, field, run > 0)
    has_habit = run >= job.tuning[0].habit

    if form.has_hole and not ask(job, number, IS_DATA, form.hole, bits != form.hole):
        code, mark = form.low - 1, HOLE
    elif form.low == form.high:
        code, mark = form.low, HABIT
    elif has_habit and ask(job, number, IS_HABIT, habit.code, code == habit.code):
        code, mark = habit.code, HABIT
    else:
        experts.forecast(job, at, number)
        low, high = narrow(job, number, code)
        code, mark = search(job, number, low, high, code, has_habit), FIRST_DEVIATION

    if mark != HOLE:
        habit.run = min(run + 1, MAX_RUN) if code == habit.code else 1
        habit.code, habit.check = code, check
        if not values.is_wild(code, form):
            real = values.real_of(code, form)
    if mark == FIRST_DEVIATION:
        mark = mark_of((real - scratch.centres[BEST]) * scratch.sharpness[BEST])
        experts.learn_from(job, at, number, real)
    else:
        experts.keep_errors(job, at, load(field.fast_error, 0, zeros(GUESSES)))
    place = at & len(past.codes) - 1
    past.codes[place], past.reals[place], past.marks[place] = code, real, mark
    if job.decoding:
        values.write_bits(
            job.data, record, form, form.hole if mark == HOLE else values.bits_of_code(code, form)
        )


@kernel
def code_records(first: int, end: int, finish: bool, job: Job) -> int:
    """Code records `first` to `end`, and return the code's length so far."""
    fields = len(job.forms)
    for lane in range(LANES):
        job.scratch[0].lane_numbers[lane] = lane
    for record in range(first, end):
        for number in range(fields):
            code_item(job, record * fields + number, number, record * job.grid.record_size)
    coder, likelihood = resume(job.checkpoint[0], job.decoding, job.payload)
    return suspend(job.checkpoint[0], coder, likelihood, finish, job.payload)


def model() -> Entry:
    doubles = types.float64[::1]
    job = Job(
        decoding=NUMBER,
        grid=group(Grid(NUMBER, NUMBER)),
        data=BYTES,
        payload=BYTES,
        tuning=state.TUNINGS,
        rates=FLOATS,
        forms=state.FORMS,
        taps=types.NamedUniTuple(INTS, len(Taps._fields), Taps),
        past=group(Past(LONGS, doubles, BYTES, doubles)),
        fields=state.FIELDS,
        nodes=INTS,
        habits=state.HABITS,
        scratch=state.SCRATCH,
        checkpoint=CHECKPOINTS,
    )
    return Entry(code_records, (NUMBER, NUMBER, NUMBER, group(job)))
