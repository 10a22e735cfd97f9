"""An item's three shapes: its bits, its code (a whole number in the order of the values), and its real."""

import numpy as np

from ctwzip.layers.arrays.kernels.plan import FLOAT, FRACTION, UNSIGNED
from ctwzip.layers.arrays.kernels.primitives import (
    bits_of_double,
    bits_of_single,
    clamp,
    double_of,
    single_of,
)
from ctwzip.native.jit import Array, Struct, kernel

DOUBLE_MANTISSA, DOUBLE_BIAS = 52, 1023
WILD_EXPONENT = 200
WILD = float(1 << WILD_EXPONENT)  # reals stay within this, so that no product overflows
MAX_NUMERATOR = float(1 << 52)


@kernel
def read_bits(data: Array, record: int, form: Struct) -> int:
    """Return the field of the record that starts at byte `record`, as a signed number."""
    bits, first = 0, record + form.start
    for index in range(form.size):
        bits = bits << 8 | data[np.uint64(first + (index if form.big_endian else form.size - 1 - index))]
    spare = 64 - 8 * form.size
    return int(bits << spare >> spare)


@kernel
def write_bits(data: Array, record: int, form: Struct, bits: int) -> None:
    first = record + form.start
    for index in range(form.size):
        data[np.uint64(first + (form.size - 1 - index if form.big_endian else index))] = (
            bits >> 8 * index & 255
        )


@kernel
def magnitude_mask(form: Struct) -> int:
    return int((1 << 63) - 1 >> 64 - 8 * form.size)


@kernel
def float_layout(form: Struct) -> tuple[int, int]:
    """Return what moves a float's magnitude to a double's: a shift, and then an addition."""
    mantissa, bias = (10, 15) if form.size == 2 else (23, 127) if form.size == 4 else (52, DOUBLE_BIAS)
    return DOUBLE_MANTISSA - mantissa, DOUBLE_BIAS - bias << DOUBLE_MANTISSA


@kernel
def code_of(bits: int, form: Struct) -> int:
    """A float's sign and magnitude m become m or -1 - m, so that -0 has a code of its own."""
    if form.kind == FLOAT:
        return bits if bits >= 0 else bits ^ magnitude_mask(form)
    if form.kind == FRACTION:
        value = float(single_of(bits)) if form.size == 4 else double_of(bits)
        return int(clamp(abs(value) * form.step + 0.5, 0.0, MAX_NUMERATOR)) ^ bits >> 63
    if form.kind == UNSIGNED:
        bits &= 2 * magnitude_mask(form) + 1
    return bits if form.step == 1 else int(bits // form.step)


@kernel
def bits_of_code(code: int, form: Struct) -> int:
    if form.kind == FLOAT:
        return code if code >= 0 else code ^ magnitude_mask(form)
    if form.kind == FRACTION:
        value = float(code ^ code >> 63) / form.step
        magnitude = bits_of_single(np.float32(value)) if form.size == 4 else bits_of_double(value)
        return int(magnitude if code >= 0 else magnitude | ~magnitude_mask(form))
    return int(code * form.step + form.remainder)


@kernel
def real_of(code: int, form: Struct) -> float:
    """Return where `code` lies on the axis along which items are predicted. It never falls as codes rise."""
    if form.kind != FLOAT:
        return float(code - form.low) if form.low >= 0 else float(code)
    shift, rebias = float_layout(form)
    bits = ((code ^ code >> 63) << shift) + rebias
    magnitude = double_of(clamp(bits, bits_of_double(1 / WILD), bits_of_double(WILD)))
    return float(magnitude if code >= 0 else -magnitude)


@kernel
def code_near(real: float, form: Struct) -> int:
    """Undo `real_of`, roughly, within the field's range."""
    if form.kind != FLOAT:
        code = int(clamp(real, -float(1 << 62), float(1 << 62)))
        if form.low >= 0:
            code = clamp(code, 0, form.high - form.low) + form.low
    else:
        shift, rebias = float_layout(form)
        code = max(bits_of_double(abs(real)) - rebias, 0) >> shift
        code = ~code if real < 0 else code
    return int(clamp(code, form.low, form.high))


@kernel
def is_wild(code: int, form: Struct) -> bool:
    """Infinities, NaNs and the like say nothing about their neighbours."""
    if form.kind != FLOAT:
        return False
    top = 31 << 10 if form.size == 2 else 240 << 23 if form.size == 4 else bits_of_double(WILD)
    return bool(code ^ code >> 63 >= top)
