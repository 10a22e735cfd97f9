"""How a stretch of bytes is read as an array."""

import itertools
from typing import NamedTuple

from ctwzip.layers.arrays.kernels.plan import FLOAT, MANTISSA_BITS, SIGNED, UNSIGNED, Form

MAX_FIELDS = 64
MAX_ROW_ITEMS, MAX_PLANE_ITEMS = 1 << 17, 1 << 20  # they bound the model's memory
MIN_ROW = 8  # shorter rows are the fields of one record
# Every stretch sets up a model, and every field a part of it. These keep that work in proportion.
MIN_STRETCH, MIN_RECORDS = 256, 16


class Item(NamedTuple):
    """The type of a field."""

    kind: int
    size: int
    big_endian: bool = False

    @classmethod
    def parse(cls, item_type: str) -> "list[Item]":
        """Return the fields of a NumPy type such as `<f4`, or none if it is no number."""
        order, letter, digits = item_type[:1], item_type[1:2], item_type[2:].partition("[")[0]
        kind = {"b": UNSIGNED, "u": UNSIGNED, "f": FLOAT, "c": FLOAT, **dict.fromkeys("imM", SIGNED)}.get(
            letter
        )
        if kind is None or digits not in ("1", "2", "4", "8", "16"):
            return []
        parts = 2 if letter == "c" else 1
        item = cls(kind, int(digits) // parts, order == ">")
        return [item] * parts if item.is_valid() else []

    def is_valid(self) -> bool:
        return self.size in MANTISSA_BITS if self.kind == FLOAT else 1 <= self.size <= 8


class Layout(NamedTuple):
    """Records of the same fields, end to end. They may form rows, and the rows planes."""

    items: tuple[Item, ...]
    row: int = 0  # records in a row; 0 in a series
    plane: int = 0  # rows in a plane, or 0

    @classmethod
    def of(cls, items: list[Item], shape: tuple[int, ...]) -> "Layout":
        """Read an array's shape: short last axes are channels, and the next two are rows and planes."""
        axes = [axis for axis in shape if axis > 1]
        while len(axes) > 1 and axes[-1] < MIN_ROW and axes[-1] * len(items) <= MAX_FIELDS:
            items = items * axes.pop()
        row, plane, *_ = *axes[:0:-1], 0, 0
        return cls(tuple(items), row, plane)

    @property
    def record_size(self) -> int:
        return sum(item.size for item in self.items)

    @property
    def starts(self) -> list[int]:
        """Where in a record each field starts."""
        return list(itertools.accumulate((item.size for item in self.items[:-1]), initial=0))

    def within(self, size: int) -> "Layout":
        """Drop the axes that are too long for the model, or to be of use in `size` bytes."""
        records, fields = size // self.record_size, len(self.items)
        if not MIN_ROW <= self.row <= min(records - 1, MAX_ROW_ITEMS // fields):
            return Layout(self.items)
        has_planes = self.plane > 1 and self.plane * self.row <= min(records - 1, MAX_PLANE_ITEMS // fields)
        return Layout(self.items, self.row, self.plane if has_planes else 0)

    def holds(self, size: int) -> bool:
        return size >= max(MIN_STRETCH, MIN_RECORDS * self.record_size)


class Stretch(NamedTuple):
    """Whole records within a block."""

    start: int
    size: int
    layout: Layout
    is_recording: bool = False  # so it has no rows to look for

    @classmethod
    def between(cls, start: int, end: int, layout: Layout, is_recording: bool = False) -> "Stretch | None":
        """Return as many records as fit, or None if they are too few."""
        size = (end - start) // layout.record_size * layout.record_size
        return cls(start, size, layout.within(size), is_recording) if layout.holds(size) else None

    @property
    def end(self) -> int:
        return self.start + self.size

    def cut(self, data: bytes) -> bytes:
        return data[self.start : self.end]


class Array(NamedTuple):
    """Stretches with the same fields, which one model codes in turn. All have rows, or none."""

    forms: tuple[Form, ...]
    stretches: tuple[Stretch, ...]
    is_patched: bool = False  # some items do not fit the forms

    @property
    def size(self) -> int:
        return sum(stretch.size for stretch in self.stretches)
