"""docs/layers/arrays.md, "Side data" and "Codes": the arrays layer, undone."""

import itertools
import struct

import numpy as np

from tests.reference.array_experts import FLOAT, FRACTION
from tests.reference.array_model import Model
from tests.reference.fields import Fields, require


class Form:
    def __init__(self, side):
        head = side.integer(1)
        self.size, self.kind = (head & 7) + 1, head >> 4 & 3
        self.order, self.is_noisy = "big" if head & 8 else "little", head & 128
        self.step, self.remainder, folded, span = (side.varint(10, False) for _ in range(4))
        self.low = -1 - folded // 2 if folded % 2 else folded // 2
        self.high = self.low + span
        self.hole = int.from_bytes(side.take(self.size), "little", signed=True) if head & 64 else None
        require(self.size in {FLOAT: (2, 4, 8), FRACTION: (4, 8)}.get(self.kind, range(9)), "a float's size")
        require(self.remainder < self.step < 2**62, "a step's range")
        limit = 2 ** (8 * self.size - 1 if self.kind == FLOAT else 63)
        require(-limit <= self.low <= self.high < limit, "the codes' range")

    def item(self, code):
        """The bytes that a code stands for. None is the hole."""
        if code is None:
            bits = self.hole
        elif self.kind < FLOAT:
            bits = code * self.step + self.remainder
        else:
            bits = code if code >= 0 else -1 - code
            if self.kind == FRACTION:
                value = float(bits) / float(self.step)
                packed = struct.pack("<d", value) if self.size == 8 else struct.pack("<f", np.float32(value))
                bits = int.from_bytes(packed, "little")
            bits |= (code < 0) << 8 * self.size - 1
        return (bits % 256**self.size).to_bytes(self.size, self.order)


def read(side, size):
    """For each array its forms, its stretches as (start, end, row, plane), and its patches and code."""
    side, arrays = Fields(side), []
    while side.left:
        is_patched, count = divmod(side.short(), 128)
        require(1 <= count <= 64 and is_patched <= 1, "the number of fields")
        forms, stretches, end = [Form(side) for _ in range(count)], [], 0
        for _ in range(side.short()):
            gap, records, row, plane = (side.short() for _ in range(4))
            start, end = end + gap, end + gap + records * sum(form.size for form in forms)
            require(records >= 16 and start + 256 <= end <= size, "a stretch's size")
            require(not row or (8 <= row < records and row * count <= 2**17), "a row's length")
            require(not plane or (plane > 1 and 0 < plane * row < records), "a plane's length")
            require(plane * row * count <= 2**20, "a plane's length")
            stretches.append((start, end, row, plane))
        require(len({row > 0 for _, _, row, _ in stretches}) == 1, "all stretches have rows, or none")
        code = Fields(side.take(side.short()))
        patches = Fields(code.take(code.short())) if is_patched else None
        arrays.append((forms, stretches, (patches, code.rest())))
    spans = sorted(stretch[:2] for _, stretches, _ in arrays for stretch in stretches)
    require(all(first[1] <= second[0] for first, second in itertools.pairwise(spans)), "stretches overlap")
    return arrays


def rest_size(side, size):
    return size - sum(end - start for _, stretches, _ in read(side, size) for start, end, *_ in stretches)


def patched(stretch, patches):
    old, new = Fields(stretch), b""
    for _ in range(patches.short()):
        number = patches.short()
        new += old.take(number // 8) + patches.take(len(old.take(number % 8 + 1)))
    return new + old.rest()


def join(step, side, rest):
    size = step.size
    require(len(rest) == rest_size(side, size), "the rest's size")
    breadths = [
        len(forms) * row * (plane or 1)
        for forms, stretches, _ in read(side, size)
        for _, _, row, plane in stretches
    ]
    require(step.extent in (0, max([1, *breadths])), "the extent")
    pieces = {}
    for forms, stretches, (patches, code) in read(side, size):
        model = Model(forms, stretches, code)
        for start, end, row, plane in stretches:
            records = (end - start) // sum(form.size for form in forms)
            codes = model.decode(records * len(forms), row, plane)
            pieces[start] = b"".join(map(Form.item, itertools.cycle(forms), codes))
            pieces[start] = patched(pieces[start], patches) if patches else pieces[start]
    block, rest = b"", Fields(rest)
    for start in sorted(pieces):
        block += rest.take(start - len(block)) + pieces[start]
    return block + rest.rest()
