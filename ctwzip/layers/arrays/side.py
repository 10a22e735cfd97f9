"""The layer's side data: each array's description, and its code."""

import itertools

from ctwzip.coding.varint import FieldReader, pack_varint
from ctwzip.errors import CorruptError
from ctwzip.layers.arrays.kernels.plan import FLOAT, FRACTION, MAX_STEP, Form
from ctwzip.layers.arrays.layout import MAX_FIELDS, Array, Item, Layout, Stretch

# A form's first byte holds its size less one, and then these.
BIG_ENDIAN, KIND_SHIFT, HAS_HOLE, IS_NOISY = 1 << 3, 4, 1 << 6, 1 << 7
IS_PATCHED = 1 << 7  # beside the number of fields
WIDE_VARINT = 10


def write(arrays: list[tuple[Array, bytes]]) -> bytes:
    parts = []
    for array, code in arrays:
        parts += [
            pack_varint(len(array.forms) | IS_PATCHED * array.is_patched),
            *map(_write_form, array.forms),
            pack_varint(len(array.stretches)),
        ]
        end = 0
        for stretch in array.stretches:
            layout = stretch.layout
            parts += map(
                pack_varint,
                (stretch.start - end, stretch.size // layout.record_size, layout.row, layout.plane),
            )
            end = stretch.end
        parts += [pack_varint(len(code)), code]
    return b"".join(parts)


def _write_form(form: Form) -> bytes:
    head = form.size - 1 | form.big_endian * BIG_ENDIAN | form.kind << KIND_SHIFT
    head |= form.has_hole * HAS_HOLE | form.is_noisy * IS_NOISY
    numbers = [form.step, form.remainder, 2 * form.low ^ form.low >> 63, form.high - form.low]
    hole = form.hole.to_bytes(form.size, "little", signed=True) * form.has_hole
    return b"".join([bytes([head]), *map(pack_varint, numbers), hole])


def read(side: bytes, size: int) -> list[tuple[Array, bytes]]:
    """Return the arrays of a block of `size` bytes. Every number that a kernel trusts is checked here."""
    reader, arrays, left = FieldReader(side), [], size
    while reader.position < len(side):
        head = reader.varint()
        forms = _read_forms(reader, head & ~IS_PATCHED)
        items = tuple(Item(form.kind, form.size, bool(form.big_endian)) for form in forms)
        stretches, end = [], 0
        for _ in range(reader.varint()):
            start, records, row, plane = (
                end + reader.varint(),
                reader.varint(),
                reader.varint(),
                reader.varint(),
            )
            layout = Layout(items, row, plane)
            stretch = Stretch(start, records * layout.record_size, layout)
            end, left = stretch.end, left - stretch.size
            _require(end <= size and left >= 0, "a stretch passes the block's end")
            _require(
                Stretch.between(start, end, layout) == stretch, "a stretch's shape does not fit its size"
            )
            stretches.append(stretch)
        _require(
            len({bool(stretch.layout.row) for stretch in stretches}) == 1, "it has no one kind of stretch"
        )
        arrays.append(
            (Array(forms, tuple(stretches), bool(head & IS_PATCHED)), bytes(reader.take(reader.varint())))
        )
    pairs = itertools.pairwise(stretches_of(arrays))
    _require(all(first.end <= second.start for first, second in pairs), "two stretches overlap")
    return arrays


def stretches_of(arrays: list[tuple[Array, bytes]]) -> list[Stretch]:
    """Return all stretches in the block's order."""
    return sorted(
        (stretch for array, _ in arrays for stretch in array.stretches), key=lambda stretch: stretch.start
    )


def _read_forms(reader: FieldReader, count: int) -> tuple[Form, ...]:
    forms, start = [], 0
    _require(1 <= count <= MAX_FIELDS, f"a record has {count} fields")
    for _ in range(count):
        head = reader.take(1)[0]
        size, kind = (head & 7) + 1, head >> KIND_SHIFT & 3
        step, remainder, folded, span = (reader.varint(WIDE_VARINT) for _ in range(4))
        low = folded >> 1 ^ -(folded & 1)
        high = low + span
        hole = int.from_bytes(reader.take(size if head & HAS_HOLE else 0), "little", signed=True)
        _require(
            size in (4, 8) if kind == FRACTION else Item(kind, size).is_valid(), "a float has no such size"
        )
        _require(remainder < step < MAX_STEP, "a field's step is out of range")
        limit = 1 << (8 * size if kind == FLOAT else 64) - 1
        _require(-limit <= low <= high < limit, "a field's codes are out of range")
        big_endian, has_hole, is_noisy = (int(head & flag > 0) for flag in (BIG_ENDIAN, HAS_HOLE, IS_NOISY))
        forms.append(
            Form(start, size, big_endian, kind, step, remainder, low, high, has_hole, hole, is_noisy)
        )
        start += size
    return tuple(forms)


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise CorruptError(f"an array's description is wrong: {fault}")
