"""Replace the items that their forms cannot express, so that the model need not know of them."""

from ctwzip.layers.arrays.kernels.state import FORMS
from ctwzip.layers.arrays.kernels.values import bits_of_code, code_of, read_bits, write_bits
from ctwzip.native.jit import BYTES, INTS, NUMBER, Array, Entry, Struct, kernel


@kernel
def fits(bits: int, form: Struct) -> bool:
    code, spare = code_of(bits, form), 64 - 8 * form.size
    is_exact = (bits_of_code(code, form) ^ bits) << spare == 0
    return bool((is_exact and form.low <= code <= form.high) or (form.has_hole and bits == form.hole))


@kernel
def first_that_fits(data: Array, record_size: int, form: Struct) -> int:
    for record in range(len(data) // record_size):
        bits = read_bits(data, record * record_size, form)
        if fits(bits, form):
            return bits
    return bits_of_code(form.low, form)


@kernel
def mend(data: Array, record_size: int, forms: Array, places: Array) -> int:
    """Give each misfit the value before it. List their places, and count them; or -1 if they are too many."""
    count = 0
    for record in range(len(data) // record_size):
        at = record * record_size
        for field in range(len(forms)):
            form = forms[field]
            if not fits(read_bits(data, at, form), form):
                if count == len(places):
                    return -1
                bits = (
                    read_bits(data, at - record_size, form)
                    if at
                    else first_that_fits(data, record_size, form)
                )
                write_bits(data, at, form, bits)
                places[count] = at + form.start
                count += 1
    return count


def mender() -> Entry:
    return Entry(mend, (BYTES, NUMBER, FORMS, INTS))
