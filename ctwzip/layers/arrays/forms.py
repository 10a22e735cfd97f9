"""The encoder's choice of each field's form."""

from ctwzip.kernels import FIT_FORM
from ctwzip.layers.arrays.kernels.plan import FRACTION, MANTISSA_BITS, Form
from ctwzip.layers.arrays.layout import Item, Layout
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress

# Floats are often decimals, or integer samples scaled to lie between -1 and 1.
DENOMINATORS = sorted({*(10**n for n in range(13)), *(1 << n for n in range(24)), 255, 32767, 65535})
MAX_SEEN_BITS = 16  # of the table in which recurring values are looked for
SPARE_BITS = 1  # with fewer between a numerator and the mantissa, floats are fractions by chance


def fit(data: bytes, layout: Layout, progress: Progress | None = None) -> tuple[Form, ...]:
    """Describe the fields of `data`, which is whole records."""
    forms = []
    for start, item in zip(layout.starts, layout.items, strict=True):
        form = _fit_field(data, layout.record_size, start, item, DENOMINATORS)
        if form.kind == FRACTION and max(form.high, -form.low) >> MANTISSA_BITS[item.size] - SPARE_BITS:
            form = _fit_field(data, layout.record_size, start, item, [])
        forms.append(form)
        if progress:
            progress(0)
    return tuple(forms)


def _fit_field(data: bytes, record_size: int, start: int, item: Item, denominators: list[int]) -> Form:
    form = Buffer.of("q", Form(start, item.size, item.big_endian, item.kind))
    FIT_FORM(
        data,
        record_size,
        form,
        Buffer.of("q", denominators),
        Buffer(16 << min((len(data) // record_size).bit_length(), MAX_SEEN_BITS)),
    )
    return Form(*form.view.cast("q"))
