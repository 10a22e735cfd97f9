"""Quick estimates, from which the encoder guesses what a stretch of bytes holds. Costs are in 1/256 bits."""

import numpy as np
from numba import types

from ctwzip.layers.arrays.kernels.plan import BIT, BYTE_GAP, FLOAT, IMPLAUSIBLE, MAX_BYTE_GAP
from ctwzip.layers.arrays.kernels.primitives import bits_of_double, double_of
from ctwzip.layers.arrays.kernels.state import FORMS
from ctwzip.layers.arrays.kernels.values import WILD, code_of, is_wild, read_bits, real_of
from ctwzip.native.jit import BYTES, INTS, LONGS, NUMBER, Array, Entry, Struct, kernel

DOUBLES = types.float64[::1]
RESIDUAL_BITS = 3  # what a residual costs beyond its logarithm: its sign, and not knowing its size
AVERAGE_KEEP = 7 / 8
PLAUSIBLE = float(1 << 50)  # measurements lie between this and its inverse
MAX_DENOMINATOR = 10**7
MAX_ROW_MISS = 3.0  # in mean steps


@kernel
def log2(value: float) -> int:
    return int(bits_of_double(value) - bits_of_double(1.0)) // ((1 << 52) // BIT)


@kernel
def compare_bytes(probe: Array, gaps: Array) -> int:
    """For every lag, add up how far the bytes are from those so many before."""
    for lag in range(1, len(gaps)):
        total = np.int32(0)
        for at in range(len(gaps), len(probe)):
            step = np.uint8(probe[np.uint64(at)] - probe[np.uint64(at - lag)])
            gap = min(step, np.uint8(-step), np.uint8(MAX_BYTE_GAP))
            total = np.int32(total + np.uint8(gap + (BYTE_GAP if gap else 0)))
        gaps[lag] = total
    return 0


@kernel
def price_bytes(probe: Array, record_size: int, counts: Array, followers: Array) -> int:
    """Estimate a general method's cost: a byte is free if it followed the same three before.

    Any other costs what its frequency in its column says.
    """
    column = recent = cost = 0
    for byte in probe:
        counts[column * 256 + byte] += 1
        column = column + 1 if column + 1 < record_size else 0
    column, rows = 0, log2(len(probe) / record_size + 1)
    for byte in probe:
        place = (recent * 0x2F0B4A87 >> 16) & len(followers) - 1
        if followers[place] != recent << 8 | byte:
            cost += rows - log2(counts[column * 256 + byte] - 0.5)
        followers[place], recent = recent << 8 | byte, (recent << 8 | byte) & 0xFFFFFF
        column = column + 1 if column + 1 < record_size else 0
    return cost


@kernel
def step_between(earlier: int, later: int, form: Struct) -> int:
    spare = 64 - 8 * form.size
    return int(later - earlier << spare >> spare)


@kernel
def common_step(probe: Array, record_size: int, records: int, form: Struct) -> int:
    step, first = 0, read_bits(probe, 0, form)
    for record in range(1, records):
        rest = abs(step_between(first, read_bits(probe, record * record_size, form), form)) & (1 << 63) - 1
        while rest:
            step, rest = rest, step % rest
        if step == 1:
            break
    return max(step, 1)


@kernel
def is_plausible(probe: Array, record_size: int, records: int, form: Struct) -> bool:
    """Integers, read as floats, are mostly far too small or too large."""
    votes = 0
    for record in range(records):
        code = code_of(read_bits(probe, record * record_size, form), form)
        if code ^ code >> 63 and not is_wild(code, form):
            votes += 1 if 1 / PLAUSIBLE < abs(real_of(code, form)) < PLAUSIBLE else -8
    return votes > 0


@kernel
def power_of_ten(probe: Array, record_size: int, records: int, form: Struct) -> int:
    """Return a small power of ten that makes all the floats nearly whole, or 0."""
    denominator, precision = 1, 1 / (1 << (23 if form.size == 4 else 52))
    for record in range(records):
        code = code_of(read_bits(probe, record * record_size, form), form)
        while not is_wild(code, form):
            scaled = min(abs(real_of(code, form)) * denominator, PLAUSIBLE)
            if abs(scaled - int(scaled + 0.5)) <= scaled * precision + 1 / PLAUSIBLE:
                break
            if denominator == MAX_DENOMINATOR:
                return 0
            denominator *= 10
    return denominator


@kernel
def price_residual(residual: float, unit: int) -> int:
    size = log2(abs(residual)) - unit
    return size + RESIDUAL_BITS * BIT if size >= -BIT else 0


@kernel
def price_field(probe: Array, record_size: int, records: int, form: Struct, each: Array) -> int:
    """Estimate the cost of a field with the best of three predictors.

    If `each` is not empty, add to it every record's cost when predicted by the one before.
    """
    unit = denominator = doubt = 0
    if not len(each):
        if form.kind != FLOAT:
            common = common_step(probe, record_size, records, form)
            unit = log2(float(common))
            # A lowest byte that never changes is more likely the highest of the field before.
            doubt = BIT * (records - 1) if common % 256 == 0 else 0
        elif is_plausible(probe, record_size, records, form):
            denominator = power_of_ten(probe, record_size, records, form)
        else:
            return IMPLAUSIBLE
    previous, slope, lead = read_bits(probe, 0, form), 0.0, 0.0
    by_value = by_slope = by_average = 0
    for record in range(1, records):
        bits = read_bits(probe, record * record_size, form)
        step = float(step_between(previous, bits, form))
        if form.kind == FLOAT:
            code, earlier = code_of(bits, form), code_of(previous, form)
            step = real_of(code, form) - real_of(earlier, form)
            magnitude = max(code ^ code >> 63, earlier ^ earlier >> 63)
            last_bit = magnitude & -magnitude  # trailing zeros are cheap
            unit = log2(real_of(magnitude, form) - real_of(magnitude - last_bit, form) + 1 / WILD) - BIT
            unit = max(unit, -log2(float(denominator))) if denominator else unit
            if is_wild(code, form) or is_wild(earlier, form):
                step, unit = 1.0 if bits != previous else 0.0, -8 * BIT
        cost = price_residual(step, unit)
        if len(each):
            each[record] += cost
        by_value, by_slope = by_value + cost, by_slope + price_residual(step - slope, unit)
        by_average += price_residual(step + lead, unit)
        previous, slope, lead = bits, step, (step + lead) * AVERAGE_KEEP
    return min(by_value, by_slope, by_average) + doubt


@kernel
def price_fields(
    probe: Array, record_size: int, records: int, forms: Array, costs: Array, each: Array
) -> int:
    for number in range(len(forms)):
        costs[number] = price_field(probe, record_size, records, forms[number], each)
    return 0


@kernel
def compare_rows(data: Array, record_size: int, forms: Array, points: int, work: Array, misses: Array) -> int:
    """For every row length, add up how badly the record so many before predicts a field, at some points.

    Both the value and its slope count: the one finds the row in a noisy picture, the other in a smooth one.
    """
    form, records, lags = forms[0], len(data) // record_size, len(misses)
    reals, slopes = work[:records], work[records:]  # both run backwards, so that lags run forwards
    real = moves = total = 0.0
    for record in range(records):
        code, previous = code_of(read_bits(data, record * record_size, form), form), real
        real = real if is_wild(code, form) else real_of(code, form)
        slope = real - previous if record else 0.0
        reals[records - 1 - record], slopes[records - 1 - record] = real, slope
        moves, total = moves + (slope != 0), total + (log2(abs(slope)) if slope else 0)
    usual = double_of(bits_of_double(1.0) + int(total / max(moves, 1.0)) * ((1 << 52) // BIT))
    sharpness, at = 1 / (usual * MAX_ROW_MISS), 0
    for point in range(points):
        at = max(at + 1, (records - lags) * point // points)
        while at < records - lags and slopes[at] == 0:
            at += 1
        if at >= records - lags:
            break
        real, slope = reals[at], slopes[at]
        for lag in range(lags):
            place = np.uint64(at + lag)
            by_value, by_slope = abs(reals[place] - real) * sharpness, abs(slopes[place] - slope) * sharpness
            misses[lag] += (by_value if by_value < 2.0 else 2.0) * 0.25 + (
                by_slope if by_slope < 2.0 else 2.0
            )
    return 0


def byte_gaps() -> Entry:
    return Entry(compare_bytes, (BYTES, INTS))


def byte_price() -> Entry:
    return Entry(price_bytes, (BYTES, NUMBER, INTS, LONGS))


def field_prices() -> Entry:
    return Entry(price_fields, (BYTES, NUMBER, NUMBER, FORMS, LONGS, LONGS))


def row_misses() -> Entry:
    return Entry(compare_rows, (BYTES, NUMBER, FORMS, NUMBER, DOUBLES, DOUBLES))
