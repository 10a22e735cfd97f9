"""The encoder's look at one field: its extremes, and whether its values lie on a coarser grid."""

from ctwzip.layers.arrays.kernels.plan import FLOAT, FRACTION, INTEGER, MAX_CODE, MAX_STEP, SIGNED, UNSIGNED
from ctwzip.layers.arrays.kernels.primitives import blend
from ctwzip.layers.arrays.kernels.state import FORMS
from ctwzip.layers.arrays.kernels.values import (
    bits_of_code,
    code_of,
    is_wild,
    magnitude_mask,
    read_bits,
    real_of,
)
from ctwzip.native.jit import BYTES, LONGS, NUMBER, Array, Entry, Struct, kernel

GAP_SHARE = 0.5  # an extreme this far from all others, as a share of their range, means "no data"
FAVOUR_SHARE, ODD_SHARE = 0.02, 0.1  # of the items: with more bias than this, fine detail is no noise


@kernel
def find_sign(data: Array, record_size: int, form: Struct) -> None:
    """Take the reading in which fewer items jump by half their range."""
    half, previous, votes = magnitude_mask(form), read_bits(data, 0, form), 0
    for record in range(len(data) // record_size):
        bits = read_bits(data, record * record_size, form)
        if bits ^ previous < 0:
            votes += 1 if 0 <= max(bits, previous) - min(bits, previous) <= half else -1
        previous = bits
    form.kind = SIGNED if votes > 0 or form.size == 8 else UNSIGNED


@kernel
def find_hole(data: Array, record_size: int, form: Struct) -> None:
    """Take the first NaN or infinity, or else an extreme that recurs and stands apart."""
    low = next_low = MAX_CODE
    high = next_high = ~MAX_CODE
    lows = highs = 0
    for record in range(len(data) // record_size):
        bits = read_bits(data, record * record_size, form)
        code = code_of(bits, form)
        if is_wild(code, form):
            form.has_hole, form.hole = 1, bits
            return
        if code != low:
            next_low = min(next_low, max(low, code))
        if code != high:
            next_high = max(next_high, min(high, code))
        lows, highs = 1 if code < low else lows + (code == low), 1 if code > high else highs + (code == high)
        low, high = min(low, code), max(high, code)
    if next_low < next_high:
        gap = (real_of(next_high, form) - real_of(next_low, form)) * GAP_SHARE
        if lows > 2 and real_of(next_low, form) - real_of(low, form) > gap:
            form.has_hole, form.hole = 1, bits_of_code(low, form)
        elif highs > 2 and real_of(high, form) - real_of(next_high, form) > gap:
            form.has_hole, form.hole = 1, bits_of_code(high, form)
        form.hole = form.hole << 64 - 8 * form.size >> 64 - 8 * form.size


@kernel
def is_hole(bits: int, form: Struct) -> bool:
    return bool(form.has_hole and bits == form.hole)


@kernel
def find_step(data: Array, record_size: int, form: Struct) -> None:
    """Take the greatest common divisor of the integers' differences."""
    step, first, has_first = 0, 0, False
    for record in range(len(data) // record_size):
        bits = read_bits(data, record * record_size, form)
        if not is_hole(bits, form):
            code = code_of(bits, form)
            first, has_first = first if has_first else code, True
            rest = max(code, first) - min(code, first)
            if not 0 <= rest < MAX_STEP:
                return
            while rest:
                step, rest = rest, step % rest
            if step == 1:
                return
    if step:
        form.step, form.remainder = step, first % step


@kernel
def first_misfit(data: Array, record_size: int, form: Struct, start: int, end: int) -> int:
    for record in range(start, end):
        bits = read_bits(data, record * record_size, form)
        if not is_hole(bits, form) and bits_of_code(code_of(bits, form), form) != bits:
            return record
    return end


@kernel
def find_denominator(data: Array, record_size: int, form: Struct, denominators: Array) -> None:
    """Take the first over which every float is a whole number."""
    misfit, records, form.kind = 0, len(data) // record_size, FRACTION
    for denominator in denominators:
        form.step = denominator
        if first_misfit(data, record_size, form, misfit, misfit + 1) > misfit:  # the last misfit is likeliest
            found = first_misfit(data, record_size, form, 0, records)
            if found == records:
                return
            misfit = found
    form.kind, form.step = FLOAT, 1


@kernel
def favour(seen: Array, value: int) -> int:
    """Return 1 if `value` was seen before and the next number was not, or -1 the other way round."""
    place, next_place = blend(0, value) & len(seen) - 1, blend(1, value) & len(seen) - 1
    verdict = int(seen[place] == value) - int(seen[next_place] == value + 1)
    seen[place] = value
    return verdict


@kernel
def find_noise(data: Array, record_size: int, form: Struct, seen: Array) -> None:
    """Fine detail is noise unless some codes or steps recur more than their neighbours, or few are odd."""
    codes, steps = seen[: len(seen) // 2], seen[len(seen) // 2 :]
    previous = count = odd = by_code = by_step = 0
    for record in range(min(len(data) // record_size, len(codes))):
        bits = read_bits(data, record * record_size, form)
        code = code_of(bits, form)
        if code != previous and not is_hole(bits, form):
            by_code, by_step = by_code + favour(codes, code), by_step + favour(steps, code - previous)
            previous, count, odd = code, count + 1, odd + ((code ^ code >> 63) & 1)
    form.is_noisy = max(by_code, by_step) < FAVOUR_SHARE * count and abs(2 * odd - count) < ODD_SHARE * count


@kernel
def find_range(data: Array, record_size: int, form: Struct) -> None:
    low, high = MAX_CODE, ~MAX_CODE
    for record in range(len(data) // record_size):
        bits = read_bits(data, record * record_size, form)
        if not is_hole(bits, form):
            code = code_of(bits, form)
            low, high = min(low, code), max(high, code)
    form.low, form.high = (low, high) if low <= high else (0, 0)


@kernel
def fit_form(data: Array, record_size: int, forms: Array, denominators: Array, seen: Array) -> int:
    """Fill in a form that has only its start, size, byte order and kind."""
    form = forms[0]
    if form.kind == INTEGER:
        find_sign(data, record_size, form)
    find_hole(data, record_size, form)
    if form.kind != FLOAT:
        find_step(data, record_size, form)
    elif form.size >= 4:
        find_denominator(data, record_size, form, denominators)
    find_range(data, record_size, form)
    find_noise(data, record_size, form, seen)
    return 0


def fitter() -> Entry:
    return Entry(fit_form, (BYTES, NUMBER, FORMS, LONGS, LONGS))
