"""Code one array with the model's kernel."""

import array as arrays
import functools
import itertools
import json
import os
from typing import Any, NamedTuple

from ctwzip.coding.loss import CHECKPOINT_BYTES, log_loss
from ctwzip.coding.varint import FieldReader, pack_varint
from ctwzip.kernels import CODE_ARRAY
from ctwzip.layers.arrays import patches
from ctwzip.layers.arrays.kernels import plan
from ctwzip.layers.arrays.layout import MAX_FIELDS, MAX_PLANE_ITEMS, MAX_ROW_ITEMS, Array, Stretch
from ctwzip.layers.arrays.neighbours import MAX_ROWS_UP, Neighbours
from ctwzip.modelling.layout import Rates
from ctwzip.native import Buffer
from ctwzip.native.chunked import Progress, run_in_chunks

FOLDER = os.path.join(os.path.dirname(__file__), "models")
CHUNK = 32768  # bytes between reports of progress
MAX_NODE_BITS, MAX_HABIT_BITS = 16, 18


class Tuning(NamedTuple):
    record: bytes
    rates: bytes

    @classmethod
    def of(cls, constants: dict[str, Any]) -> "Tuning":
        def packed(kind: str, widths: dict[str, int]) -> bytes:
            values = [(constants[name], width) for name, width in widths.items()]
            lanes = (value if isinstance(value, list) else [value] * width for value, width in values)
            return arrays.array(kind, itertools.chain(*lanes)).tobytes()

        rates = dict.fromkeys(Rates._fields[:-1], plan.LANES)
        return cls(packed("f", plan.SINGLES) + packed("d", plan.DOUBLES), packed("f", rates))


@functools.cache
def tuning_for(name: str) -> Tuning:
    with open(os.path.join(FOLDER, f"{name}.json"), encoding="ascii") as file:
        return Tuning.of(json.load(file))


def memory_needed(size: int, breadth: int) -> int:
    """The most that the model takes for an array of `size` bytes, beside the bytes and their code.

    No row or plane has more than `breadth` items.
    """
    row = min(breadth, MAX_ROW_ITEMS)
    rings = _past_sizes(min(breadth, MAX_PLANE_ITEMS) + MAX_ROWS_UP * row + plan.TERMS * MAX_FIELDS, row)
    return sum(rings) + sum(_table_sizes(size)) + plan.FIELD_BYTES * MAX_FIELDS


def encode(
    array: Array, block: bytes, progress: Progress | None = None, tuning: Tuning | None = None
) -> tuple[bytes, float] | None:
    """Return the code of the array's stretches and its log loss, or None if it is no shorter."""
    code = Buffer(array.size)
    run, length, patched = _Run(array, False, code, progress, tuning), 0, bytearray()
    for stretch in array.stretches:
        records: Buffer | bytes = stretch.cut(block)
        if array.is_patched:
            if not (mended := patches.mended(stretch.cut(block), array.forms)):
                return None
            records = mended[0]
            patched += patches.write(block, stretch, mended[1])
        length = run.advance(stretch, records)
    head = pack_varint(len(patched)) + patched if patched else b""
    if len(head) + length >= array.size:
        return None
    return head + code.view[:length], 8 * len(head) + log_loss(run.checkpoint)


def decode(array: Array, code: bytes, block: Buffer, progress: Progress | None = None) -> None:
    """Write the array's stretches to their places in `block`."""
    fields = FieldReader(code)
    patched = FieldReader(bytes(fields.take(fields.varint()))) if array.is_patched else None
    run = _Run(array, True, code[fields.position :], progress)
    for stretch in array.stretches:
        run.advance(stretch, records := block.part(stretch.start, stretch.size))
        if patched:
            patches.apply(patched, records.view)


def _table_sizes(size: int) -> tuple[int, int]:
    """Return the bytes for nodes, and for habits."""
    bits = size.bit_length()
    return plan.NODE_BYTES * plan.LANES << min(bits + 1, MAX_NODE_BITS), plan.HABIT_BYTES << min(
        bits, MAX_HABIT_BITS
    )


def _past_sizes(reach: int, row: int) -> plan.Past:
    ring = 1 << reach.bit_length()
    return plan.Past(8 * ring, 8 * ring, ring, 8 * plan.GUESSES << (2 * row).bit_length())


@functools.lru_cache(maxsize=64)
def _taps(fields: int, row: int, plane: int) -> tuple[plan.Taps, int]:
    """Return the tables, and the greatest distance in them."""
    neighbours = Neighbours(fields, row, plane)
    pairs = [pair for field in range(fields) for pair in neighbours.differences(field)]
    guesses = [distance for part in zip(*neighbours.guesses(), strict=True) for distance in part]
    tables = (*zip(*pairs, strict=True), guesses * fields, neighbours.near() * fields)
    return plan.Taps(*(Buffer.of("i", table) for table in tables)), max(map(max, tables))


class _Run:
    """What lasts from one stretch of an array to the next: the coder, and all that has been learnt."""

    def __init__(
        self,
        array: Array,
        decoding: bool,
        code: Buffer | bytes,
        progress: Progress | None,
        tuning: Tuning | None = None,
    ) -> None:
        self.progress, self.last, self.checkpoint = progress, array.stretches[-1], Buffer(CHECKPOINT_BYTES)
        nodes, habits = map(Buffer, _table_sizes(array.size))
        tuning = tuning or tuning_for("grid" if self.last.layout.row else "series")
        self.job = plan.Job(
            decoding=decoding,
            grid=None,
            data=None,
            payload=code,
            tuning=tuning.record,
            rates=tuning.rates,
            forms=Buffer.of("q", itertools.chain(*array.forms)),
            taps=None,
            past=None,
            fields=Buffer(plan.FIELD_BYTES * len(array.forms)),
            nodes=nodes,
            habits=habits,
            scratch=Buffer(plan.SCRATCH_BYTES),
            checkpoint=self.checkpoint,
        )

    def advance(self, stretch: Stretch, data: Buffer | bytes) -> int:
        """Code one stretch, and return the code's length so far."""
        layout = stretch.layout
        taps, reach = _taps(len(layout.items), layout.row, layout.plane)
        grid = plan.Grid(layout.record_size, layout.row * len(layout.items))
        past = plan.Past(*map(Buffer, _past_sizes(reach, grid.row)))
        job = self.job._replace(grid=grid, data=data, taps=taps, past=past)

        def step(start: int, end: int) -> int:
            finish = stretch is self.last and end == stretch.size and not job.decoding
            return CODE_ARRAY(start // grid.record_size, end // grid.record_size, finish, job)

        return run_in_chunks(step, stretch.size, CHUNK, self.progress)
