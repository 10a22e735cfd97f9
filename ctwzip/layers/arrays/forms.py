"""The encoder's choice of each field's form."""

import collections

from ctwzip.kernels import FIT_FORM
from ctwzip.layers.arrays import patches
from ctwzip.layers.arrays.kernels.plan import FRACTION, MANTISSA_BITS, MAX_CODE, Form
from ctwzip.layers.arrays.layout import Item, Layout
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress

# Floats are often decimals, or integer samples scaled to lie between -1 and 1.
DENOMINATORS = sorted({*(10**n for n in range(13)), *(1 << n for n in range(24)), 255, 32767, 65535})
MAX_SEEN_BITS = 16  # of the table in which recurring values are looked for
VOTERS, VOTER_RECORDS, LEAST_VOTES = 8, 12, 2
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


def fit_most(data: bytes, layout: Layout, exact: tuple[Form, ...]) -> tuple[Form, ...] | None:
    """Return coarser forms than `exact`, if all but a few items fit them. Small samples vote on the steps."""
    size, records = layout.record_size, len(data) // layout.record_size
    if records < VOTERS * VOTER_RECORDS or all(item.size == 1 for item in layout.items):
        return None
    starts = [
        size * (records * number // (VOTERS * VOTER_RECORDS)) for number in range(VOTERS * VOTER_RECORDS)
    ]
    samples = (b"".join(data[at : at + size] for at in starts[number::VOTERS]) for number in range(VOTERS))
    votes = zip(*(fit(sample, layout) for sample in samples), strict=True)
    loose = tuple(map(_commonest, exact, votes))
    mended = patches.mended(data, loose) if loose != exact else None
    return fit(bytes(mended[0].view), layout) if mended and mended[1] else None


def _commonest(exact: Form, votes: tuple[Form, ...]) -> Form:
    grids = collections.Counter(
        (FRACTION, vote.step, 0) if vote.kind == FRACTION else (exact.kind, vote.step, vote.remainder)
        for vote in votes
        if vote.kind == FRACTION or vote.step > 1
    )
    for (kind, step, remainder), count in grids.most_common(1):
        is_coarser = kind != exact.kind or (step < exact.step if kind == FRACTION else step > exact.step)
        if is_coarser and count >= LEAST_VOTES:
            return exact._replace(kind=kind, step=step, remainder=remainder, low=~MAX_CODE, high=MAX_CODE)
    return exact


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
