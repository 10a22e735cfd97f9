"""A few odd items would cost all the others their common step. They are kept apart, as patches."""

import itertools
from collections.abc import Sequence

from ctwzip.coding.varint import FieldReader, pack_varint
from ctwzip.errors import CorruptError
from ctwzip.kernels import MEND_ITEMS
from ctwzip.layers.arrays.kernels.plan import Form
from ctwzip.layers.arrays.layout import Stretch
from ctwzip.native import Buffer

BYTES_PER_PATCH = 32  # of a stretch, at least


def mended(records: bytes, forms: Sequence[Form]) -> tuple[Buffer, Sequence[int]] | None:
    """Return records that the forms can express, and the places of the items that differ, if they are few."""
    data, places = Buffer.holding(records), Buffer(4 * (len(records) // BYTES_PER_PATCH))
    count = MEND_ITEMS(
        data, sum(form.size for form in forms), Buffer.of("q", itertools.chain(*forms)), places
    )
    return (data, places.view.cast("i")[:count]) if count >= 0 else None


def write(block: bytes, stretch: Stretch, places: Sequence[int]) -> bytearray:
    layout, written, end = stretch.layout, bytearray(pack_varint(len(places))), 0
    sizes, record_size = (
        dict(zip(layout.starts, (item.size for item in layout.items), strict=True)),
        layout.record_size,
    )
    for place in places:
        size = sizes[place % record_size]
        written += pack_varint((place - end) << 3 | size - 1)
        end = place + size
        written += block[stretch.start + place : stretch.start + end]
    return written


def apply(patches: FieldReader, records: memoryview) -> None:
    """Read one stretch's patches."""
    end = 0
    for _ in range(patches.varint()):
        gap, last = divmod(patches.varint(), 8)
        end += gap + last + 1
        if end > len(records):
            raise CorruptError("an array's patch lies outside its stretch")
        records[end - last - 1 : end] = patches.take(last + 1)
